#include "record/value_copies.hpp"

#include "delta/fields.hpp"

namespace kith::detail::changes {

ValueCopies::ValueCopies(const State& state, Index id) : id_{id}, pool_{*state.storage().type(id)} {
    update_all(state, [](Attachment) {});
}

std::uint32_t* ValueCopies::slot_of(Attachment at) const {
    return at.is_pair() ? of_pairs_.find(pack(at.entity, at.second)) : of_holders_.find(at.entity);
}

Value ValueCopies::find(Attachment at) const {
    const std::uint32_t* slot = slot_of(at);
    return slot ? Value{&pool_.type(), pool_.at(*slot - 1)} : Value{};
}

// All that can fail comes before a slot is taken or a copy destroyed.
void ValueCopies::update_one(Attachment at, void* live, FunctionRef<void(Attachment)> differs) {
    if (!live) return forget(at);
    const Type& type = pool_.type();
    const Value old = find(at);
    if (old && is_identical(old, {&type, live})) return;
    differs(at);
    ValueRoom room;
    const HeldValue copy{type, Initializer::copying(live), room.bytes};
    if (old) {
        type.destroy(old.data);
        return type.move(old.data, copy.get());
    }
    pool_.make_room();
    std::uint32_t& slot =
        at.is_pair() ? of_pairs_.insert(pack(at.entity, at.second), 0) : of_holders_.ensure(at.entity);
    slot = pool_.allocate(0) + 1;
    type.move(pool_.at(slot - 1), copy.get());
}

void ValueCopies::forget(Attachment at) {
    const std::uint32_t* slot = slot_of(at);
    if (!slot) return;
    pool_.release(*slot - 1);
    if (at.is_pair()) {
        of_pairs_.erase(slot);
    } else {
        of_holders_.erase(at.entity);
    }
}

void ValueCopies::update(State& state, FunctionRef<void(Attachment)> differs) {
    if (!cursor_) cursor_.emplace(state.follow_values(state.handle(id_)));
    touched_.clear();
    if (!cursor_->pull(touched_)) return update_all(state, differs);
    for (const Touched value : touched_) {
        const Attachment at{value.entity, id_, value.target};
        update_one(at, state.storage().entities.occupied(at.entity) ? state.value(at) : nullptr, differs);
    }
}

void ValueCopies::update_all(const State& state, FunctionRef<void(Attachment)> differs) {
    const Storage& storage = state.storage();
    const IdRecord& record = *storage.id(id_);
    std::size_t values = 0;
    const auto update_value = [&](Attachment at, void* live) {
        values += live ? 1 : 0;
        update_one(at, live, differs);
    };
    if (record.sparse || record.relation) {
        each_use(state, id_, [&](Attachment at) { update_value(at, state.value(at)); });
    } else {
        for (const TableId table_id : record.tables()) {
            const Table& table = *storage.tables[table_id];
            const Column& column = *table.find(id_);
            for (std::uint32_t row = 0; row < table.size(); ++row)
                update_value({table.entities()[row], id_}, column.at(row));
        }
    }
    if (values == of_holders_.size() + of_pairs_.size()) return;

    std::vector<Attachment> copied;
    of_holders_.each([&](Index entity, std::uint32_t) { copied.push_back({entity, id_}); });
    of_pairs_.each([&](std::uint64_t ends, std::uint32_t) {
        copied.push_back({static_cast<Index>(ends >> 32U), id_, static_cast<Index>(ends)});
    });
    for (const Attachment at : copied) {
        if (!storage.entities.occupied(at.entity) || !state.owns(at)) forget(at);
    }
}

std::size_t ValueCopies::bytes() const {
    // The pool lists each slot, and a hash table is a quarter to a half full.
    const std::size_t each = pool_.type().size() + sizeof(std::uint32_t);
    return of_holders_.size() * (each + sizeof(std::uint32_t)) + of_pairs_.size() * (each + 6 * sizeof(std::uint64_t)) +
           touched_.capacity() * sizeof(Touched);
}

}  // namespace kith::detail::changes
