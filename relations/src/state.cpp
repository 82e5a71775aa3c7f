// Raw edits, and the events that they cause.
#include "kith/relations/detail/state.hpp"

#include <algorithm>

namespace kith::detail {
namespace {

bool is_plain_column(const Item& item) {
    return item.target == 0 && !item.record->layout.sparse && !item.record->layout.shared;
}

// Following edges makes a table at each step, which for many ids would cost their square.
constexpr std::size_t most_edges = 32;

Table& far_table(Storage& storage, const Table& start, std::span<const Item> items) {
    std::vector<KeyPart> key = start.key();
    for (const Item& item : items) {
        if (is_plain_column(item) && !start.find(item.record->id)) key.push_back({item.record->id});
    }
    std::ranges::sort(key);
    return storage.table_for(key);
}

// A constructor that throws here would leave a gap in a column, so it ends the program instead.
void construct(const Type& type, void* at, const Initializer& value) noexcept {
    switch (value.kind) {
        case Initializer::Kind::move: return type.move(at, value.object);
        case Initializer::Kind::copy: return type.copy(at, value.object);
        case Initializer::Kind::build: return value.build(value.object, at);
        case Initializer::Kind::none: return type.construct(at);
    }
}

}  // namespace

void Contents::assign(const Contents& other) {
    storage.assign(other.storage);
    names = other.names;
    labels = other.labels;
    types = other.types;
}

State::State(World& owner) : world_{owner} {
    types = std::make_shared<TypeRegistry>([this](const NativeType& native) -> const Type& {
        return *registration(world().check(register_type(native)))->type;
    });
    create_builtins();
}

// Moves a new entity past the generations whose labels a file has taken, and to another slot if that leaves none.
KITH_NOINLINE Index State::skip_taken_labels(Index entity) {
    for (; labels().first_generation(entity) == reserved_generation; entity = storage().entities.allocate()) {
        storage().entities.generation(entity) = reserved_generation - 1;
        storage().entities.release(entity);
    }
    std::uint16_t& generation = storage().entities.generation(entity);
    generation = static_cast<std::uint16_t>(std::max<std::uint32_t>(generation, labels().first_generation(entity)));
    return entity;
}

Error State::locked_error() {
    return {ErrorCode::locked,
            "the world cannot be edited during iteration or inside an observer, nor can an observed or Shared value be "
            "set: record the edit in a kith::Commands"};
}

void State::put(Index entity, IdRecord& record, Index target, const Initializer& value) {
    if (storage().has(entity, record.id, target)) return overwrite(entity, record, target, value);
    insert(entity, record, target, value);
}

void State::insert(Index entity, IdRecord& record, Index target, const Initializer& value) {
    const Type* type = target != 0 ? record.pair_type() : record.layout.type;
    if (target == 0 && record.layout.shared) {
        put_shared(entity, record, value);
    } else {
        void* at = target != 0 ? storage().link(entity, record, target) : storage().add(entity, record);
        if (type) construct(*type, at, value);
    }
    after_edit_of(entity, record.id, target);
    queue(entity, record.id, target, true, type != nullptr);
}

void State::overwrite(Index entity, IdRecord& record, Index target, const Initializer& value) {
    const Type* type = target != 0 ? record.pair_type() : record.layout.type;
    if (!type || !value) return;
    if (target == 0 && record.layout.shared) {
        put_shared(entity, record, value);
    } else {
        void* at = storage().value(entity, record.id, target);
        if (!type->trivial()) type->destroy(at);
        construct(*type, at, value);
        storage().touch(entity, record, target, storage().now());
    }
    queue(entity, record.id, target, false, true);
}

void State::put_shared(Index entity, IdRecord& record, const Initializer& value) {
    const Type& type = *record.layout.type;
    const Memory candidate{type.size(), type.alignment()};
    construct(type, candidate.data(), value);
    storage().set_shared(entity, record, candidate.data());
    type.destroy(candidate.data());
}

inline Table& State::table_with(Table& start, std::span<const Item> items) {
    if (items.size() > most_edges) return far_table(storage(), start, items);
    Table* table = &start;
    for (const Item& item : items) {
        if (is_plain_column(item) && !start.find(item.record->id))
            table = &storage().neighbour(*table, {item.record->id});
    }
    return *table;
}

// Every new column gets its value before anything else is put, since that may move the row.
inline void State::fill(Index entity, const Table& before, std::span<const Item> items) {
    const Location place = storage().locate(entity);
    const Table& table = *place.table;
    bool done = observers.empty();
    for (const Item& item : items) {
        const Index id = item.record->id;
        const bool is_new_column = is_plain_column(item) && !before.find(id);
        done = done && is_new_column && !is_trait(id);
        if (const Type* type = item.record->layout.type; type && is_new_column) {
            construct(*type, table.find(id)->at(place.row), item.value);
        }
    }
    if (done) return;
    for (const Item& item : items) {
        if (!is_plain_column(item) || before.find(item.record->id)) {
            put(entity, *item.record, item.target, item.value);
        } else {
            after_edit_of(entity, item.record->id, 0);
            queue(entity, item.record->id, 0, true, item.record->layout.type != nullptr);
        }
    }
}

Index State::create(std::span<const Item> items) {
    const Index entity = create(table_with(storage().root(), items));
    fill(entity, storage().root(), items);
    return entity;
}

void State::put_all(Index entity, std::span<const Item> items, std::span<IdRecord* const> removals) {
    const auto in_table = [](const IdRecord* record) { return !record->layout.sparse && !record->layout.shared; };
    for (IdRecord* record : removals) {
        if (!in_table(record)) take(entity, *record);
    }
    Table& before = storage().table_of(entity);
    Table* table = &table_with(before, items);
    for (const IdRecord* record : removals) {
        if (in_table(record)) table = &storage().neighbour(*table, {record->id});
    }
    storage().move(entity, *table);
    fill(entity, before, items);
    for (IdRecord* record : removals) {
        if (!in_table(record)) continue;
        storage().stamp_loss(entity, *record);
        after_edit_of(entity, record->id, 0);
        note_loss(entity, record->id, 0);
    }
}

void State::take(Index entity, IdRecord& record, Index target) {
    if (target != 0) {
        storage().unlink(entity, record, record.relation->find(entity, target));
    } else {
        storage().remove(entity, record);
    }
    after_edit_of(entity, record.id, target);
    note_loss(entity, record.id, target);
}

void State::retarget(Index entity, IdRecord& record, Index target) {
    storage().retarget(entity, record, target);
    after_edit_of(entity, record.id, target);
}

void State::toggle(Index entity, Index id, bool on) {
    storage().set_enabled(entity, id, on);
    queue(entity, id, 0, false, false);
}

inline void State::after_edit_of(Index entity, Index first, Index second) {
    if (first == ChildOf.index && second != 0 && names().has(entity)) names().move(entity, parent(entity));
    if (is_trait(first)) refresh_traits(entity);
}

void State::refresh_traits(Index entity) {
    Traits found = 0;
    storage().each_id(entity, [&](Index first, Index second) { found |= trait_of(first, second); });
    IdRecord& record = storage().ensure_id(entity);
    record.traits = found;
    storage().configure(record, layout_of(found, record.layout.type));
    storage().note_schema_change();
    // A change filter on an inherited id must see an instance get another base.
    if (record.watched && (found & bit(Inherit)) != 0) storage().watch(storage().ensure_id(IsA.index));
    has_cleanup = has_cleanup || (found & bit(Cleanup)) != 0;
}

void State::rename(Index entity, std::string name) {
    if (name.empty()) {
        names().erase(entity);
    } else {
        names().set(entity, parent(entity), std::move(name));
    }
    storage().note_rename(entity);
}

void State::set_type(Index entity, const Type& type) {
    IdRecord& record = storage().ensure_id(entity);
    storage().configure(record, layout_of(record.traits, type.size() != 0 ? &type : nullptr));
}

void State::queue_watched(Index entity, Index first, Index second, bool added, bool set) {
    const auto push = [&](Trigger trigger) { events_.push_back({trigger, handle(entity), handle(first, second)}); };
    if (added) push(Trigger::add);
    if (set) push(Trigger::set);
    push(after_edit);
}

void State::announce_watched_removal(Index entity, Index first, Index second) {
    notify(Trigger::remove, handle(entity), handle(first, second), storage().value(entity, first, second));
}

bool State::notify(Trigger trigger, Entity entity, Id id, const void* value, Entity origin) {
    const Lock lock{*this};
    const Event event{world(), observer_commands_, trigger, entity, id, value, origin ? origin : entity};
    observers.dispatch(event);
    return event.stop;
}

void State::deliver() {
    for (const auto& [trigger, entity, id] : std::exchange(events_, {})) {
        if (!alive(entity)) continue;
        notify(trigger, entity, id,
               trigger == after_edit ? nullptr : storage().value(entity.index, id.first.index, id.second.index));
    }
    // Commands recorded while these run wait their turn, so a chain of reactions does not deepen the stack.
    if (running_observer_commands_) return;
    struct Running {
        bool& flag;
        ~Running() { flag = false; }
    } const running{running_observer_commands_ = true};
    while (!observer_commands_.empty()) observer_commands_.flush(world());
}

}  // namespace kith::detail
