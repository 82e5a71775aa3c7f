// Raw edits.
#include "kith/relations/detail/gate.hpp"

#include <algorithm>

#include "kith/core/detail/failure.hpp"

namespace kith::detail {
namespace {

bool is_column(Index second, const IdRecord& record) {
    return second == 0 && !record.layout.sparse && !record.layout.shared;
}

bool is_column_of_bytes(const IdRecord& record) {
    return is_column(0, record) && (!record.layout.type || record.layout.type->trivial());
}

// Moving an object cannot fail, and nor can copying bytes.
bool may_throw(const Type* type, const Initializer& value) {
    if (!type) return false;
    if (!type->trivial()) return value.kind != Initializer::Kind::move;
    return !value && type->native() && type->native()->construct_may_throw;
}

// A move constructor that throws would leave a gap in a column, so it ends the program instead.
void move_in(const Type& type, void* at, void* from) noexcept { type.move(at, from); }

void construct_in_place(const Type& type, void* at, const Initializer& value) {
    if (value.kind == Initializer::Kind::move) return move_in(type, at, value.object);
    construct(type, at, value);
}

// Following edges makes a table at each step, which for many ids would cost their square.
constexpr std::size_t most_edges = 32;

// A table on the way to another may never have a row. It counts as edited, or each sweep would delete it, only for the
// next such edit to make it again.
Table& step_towards(Storage& storage, const Table& from, Index id) {
    Table& next = storage.neighbour(from, {id});
    if (next.size() == 0) next.edited = storage.edits();
    return next;
}

}  // namespace

// Makes, outside the world, the values of new columns whose constructors may throw. They can then move in safely.
class Gate::Staging {
public:
    Staging(Gate& gate, std::span<const Addition> additions) : gate_{gate}, additions_{additions} {
        for (std::size_t i = 0; i < additions.size(); ++i) {
            const IdRecord& record = gate.record(additions[i].first);
            if (KITH_UNLIKELY(may_throw(record.layout.type, additions[i].value))) stage(i, record);
        }
    }
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging() {
        if (KITH_LIKELY(values_.empty())) return;
        const EditLock::ForEditing held{gate_.storage().lock};
        values_.clear();
    }

    [[nodiscard]] std::span<const Addition> additions() const { return additions_; }

private:
    KITH_NOINLINE void stage(std::size_t i, const IdRecord& record) {
        const Addition addition = additions_[i];
        const bool keeps_value = !addition.value && addition.entity != 0 && gate_.owns(addition);
        if (!is_column(addition.second, record) || keeps_value) return;
        if (staged_.empty()) staged_.assign(additions_.begin(), additions_.end());
        additions_ = staged_;
        const EditLock::ForEditing held{gate_.storage().lock};
        staged_[i].value = values_.emplace_back(*record.layout.type, addition.value).moving();
    }

    Gate& gate_;
    std::span<const Addition> additions_;
    std::vector<Addition> staged_;
    std::vector<HeldValue> values_;
};

void Contents::assign(const Contents& other) {
    types = other.types;
    storage.assign(other.storage);
    names = other.names;
    labels = other.labels;
}

Gate::Gate(World& owner, Allocator* allocator, Callback<const Type&(const NativeType&)> register_type)
    : contents_{allocator}, world_{owner}, observers_{allocator}, events_{allocator}, journal_{allocator} {
    create_builtins();
    contents_.types = std::make_shared<TypeRegistry>(std::move(register_type));  // last: see `irreversibly`
}

Error Gate::locked_error() const {
    if (is_broken_) {
        return {ErrorCode::limit,
                "an edit failed that could not be taken back, as when memory runs out, so this world can no longer be "
                "used"};
    }
    return {
        ErrorCode::locked,
        "the world cannot be edited during iteration, inside an observer or in a component's destructor, nor can an "
        "observed or Shared value be set: record the edit in a kith::Commands"};
}

KITH_INLINE void Gate::after_edit_of(Attachment at) {
    if (KITH_UNLIKELY(is_builtin(Entity{at.first}) || !base_skips_.empty())) update_what_follows_from(at);
}

// A name follows its entity's parent, cached traits follow its ids, and short cuts along bases follow those bases.
void Gate::update_what_follows_from(Attachment at) {
    if (at.first == ChildOf.index && names().has(at.entity)) contents_.names.move(at.entity, parent(at.entity));
    if (KITH_UNLIKELY(is_trait(at.first))) irreversibly([&] { refresh_traits(at.entity); });
    if (KITH_LIKELY(base_skips_.empty())) return;
    const bool adopts = at.first == ChildOf.index && base_skips_.last_alike(at.second) != 0;
    if (adopts || base_skips_.last_alike(at.entity) != 0) forget_base_skips();
}

// ---- Making entities ----

// Moves a new entity past the generations whose labels a file has taken, and to another slot if that leaves none.
KITH_NOINLINE Index Gate::skip_taken_labels(Index entity) {
    EntityIndex& entities = contents_.storage.entities;
    for (; labels().first_generation(entity) == reserved_generation; entity = entities.allocate()) {
        entities.generation(entity) = reserved_generation - 1;
        entities.release(entity);
    }
    std::uint16_t& generation = entities.generation(entity);
    generation = static_cast<std::uint16_t>(std::max<std::uint32_t>(generation, labels().first_generation(entity)));
    return entity;
}

Index Gate::create_in(Table& table) {
    const bool attended = all_need(attention::to_create);
    if (KITH_UNLIKELY(attended)) make_room_for_notes(1);
    contents_.storage.make_room(table);
    const Index entity = allocate();
    if (KITH_UNLIKELY(attended)) note_creation(entity);
    contents_.storage.place(entity, table);
    return entity;
}

void Gate::create_reserved(Index slot) {
    make_room_for_notes(1);
    contents_.storage.make_room(storage().root());
    contents_.labels.avoid_taken_label({slot, reserved_generation});
    contents_.storage.entities.allocate_reserved(slot);
    note_creation(slot);
    contents_.storage.place(slot, storage().root());
}

Index Gate::create(std::span<const Addition> additions) {
    if (KITH_UNLIKELY(journal_.is_open()) && journal_.savepoints.back().is_transaction) {
        Index made = 0;
        atomically([&] { made = create(additions); });
        return made;
    }
    const Staging staging{*this, additions};
    Table& table = table_for_additions(storage().root(), additions);
    if (has_observers() || journal_.is_open()) make_room_for_notes(additions.size() + 1);
    const std::size_t queued = events_.size();
    const Index entity = create_in(table);
    OnFailure failure{[&] {
        events_.resize(queued);
        if (!journal_.is_open()) contents_.storage.erase(entity);  // or else a savepoint knows of it
    }};
    fill(entity, storage().root(), staging.additions());
    failure.succeed();
    return entity;
}

// ---- Adding and setting ----

void Gate::put(Attachment at, const Initializer& value) {
    if (owns(at)) return overwrite(at, value);
    insert(at, value);
}

// Returns the raw memory of the value, if it has one.
KITH_INLINE void* Gate::attach(Attachment at, IdRecord& record) {
    return at.is_pair() ? contents_.storage.link(at.entity, record, at.second)
                        : contents_.storage.add(at.entity, record);
}

KITH_INLINE void Gate::detach(Attachment at, IdRecord& record) {
    if (!at.is_pair()) return contents_.storage.remove(at.entity, record);
    contents_.storage.unlink(at.entity, record, record.relation->find(at.entity, at.second));
}

Pool& Gate::pool_of(Attachment at, IdRecord& record) {
    return (at.is_pair() ? record.relation->values : record.sparse->values)
        .value();  // NOLINT(bugprone-unchecked-optional-access)
}

std::uint32_t Gate::slot_of(Attachment at, const IdRecord& record) {
    if (!at.is_pair()) return record.sparse->slot(at.entity);
    return record.relation->slot(at.entity, record.relation->find(at.entity, at.second));
}

// Removes an id whose pooled value is raw memory.
void Gate::abandon(Attachment at, IdRecord& record) noexcept {
    const std::uint32_t slot = slot_of(at, record);
    pool_of(at, record).set_aside(slot);
    detach(at, record);
    pool_of(at, record).take_back(slot);
}

// Adds a value whose constructor may throw. It is made first and moved in; one that cannot be moved is made in its
// place, which is given up again if that fails.
KITH_NOINLINE void Gate::attach_object(Attachment at, IdRecord& record, const Initializer& value) {
    const Type& type = *record.layout.type;
    const EditLock::ForEditing held{storage().lock};
    if (type.movable()) {
        ValueRoom room;
        const HeldValue made{type, value, room.bytes};
        return move_in(type, attach(at, record), made.get());
    }
    void* memory = attach(at, record);
    OnFailure failure{[&] { abandon(at, record); }};
    construct(type, memory, value);
    failure.succeed();
}

void Gate::insert(Attachment at, const IdRecord& id, const Initializer& value) {
    auto& record = const_cast<IdRecord&>(id);
    const Type* type = record.value_type(at.second);
    const bool attended = storage().needs(record, attention::to_note_gain);
    if (KITH_UNLIKELY(attended)) {
        tell_witnesses(&Witness::before_edit, at);
        make_room_for_notes(1);
    }
    void* memory = nullptr;
    if (!at.is_pair() && record.layout.shared) {
        put_shared(at.entity, record, value);
    } else if (KITH_UNLIKELY(may_throw(type, value))) {
        attach_object(at, record, value);
    } else {
        memory = attach(at, record);
    }
    if (KITH_UNLIKELY(attended)) note_gain(at, record);
    if (type && memory) construct_in_place(*type, memory, value);
    after_edit_of(at);
}

void Gate::overwrite(Attachment at, const Initializer& value) {
    IdRecord& record = writable(at.first);
    const Type* type = record.value_type(at.second);
    if (!type || !value) return;
    tell_witnesses(&Witness::before_edit, at);
    const bool observed = storage().needs(record, attention::observed_set | attention::observed_edit);
    if (observed) make_room_for_notes(1);
    if (!type->movable() && journals(at)) {
        // The old object must outlive the new one's making, so the new one takes another place.
        return atomically([&] {
            detach_journaled(at, record);
            make_room_for_notes(1);
            attach_object(at, record, value);
            journal_.entries.push_back({at, Journal::Kind::gained});
            queue(at, record, attention::observed_set | attention::observed_edit);
        });
    }
    if (KITH_UNLIKELY(journal_.is_open()) && type->copyable()) write_down_overwritten(at);
    if (!at.is_pair() && record.layout.shared) {
        put_shared(at.entity, record, value);
    } else {
        if (type->trivial() && type->copyable()) {
            construct(*type, this->value(at), value);
        } else {
            overwrite_object(at, record, value);
        }
        storage().touch(at.entity, record, at.second, storage().now());
    }
    if (observed) queue(at, record, attention::observed_set | attention::observed_edit);
}

// The old value is moved out and destroyed last, when the new one is in place.
void Gate::overwrite_object(Attachment at, IdRecord& record, const Initializer& value) {
    const Type& type = *record.layout.type;
    void* place = this->value(at);
    if (!type.movable()) {
        // If the new object cannot be made, the entity is left without one.
        const EditLock::ForEditing held{storage().lock};
        type.destroy(place);
        OnFailure failure{[&] { abandon(at, record); }};
        construct(type, place, value);
        return failure.succeed();
    }
    const EditLock::ForEditing held{storage().lock};
    ValueRoom rooms[2];
    const HeldValue made = may_throw(&type, value) ? HeldValue{type, value, rooms[0].bytes} : HeldValue{};
    const bool moves_to_journal = KITH_UNLIKELY(journal_.is_open()) && !type.copyable();
    if (moves_to_journal) write_down_overwritten(at);
    const HeldValue old{type, Initializer::moving(place), rooms[1].bytes};
    type.destroy(place);
    construct_in_place(type, place, made.get() ? made.moving() : value);
}

void Gate::put_shared(Index entity, IdRecord& record, const Initializer& value) {
    const EditLock::ForEditing held{storage().lock};
    ValueRoom room;
    const HeldValue candidate{*record.layout.type, value, room.bytes};
    contents_.storage.set_shared(entity, record, candidate.get());
}

// ---- Several ids in one move ----

Table& Gate::table_for_additions(Table& start, std::span<const Addition> additions) {
    const auto is_new_column = [&](const Addition& addition) {
        return is_column(addition.second, record(addition.first)) && !start.find(addition.first);
    };
    if (KITH_UNLIKELY(additions.size() > most_edges)) {
        std::vector<KeyPart> key{start.key().begin(), start.key().end()};
        for (const Addition& addition : additions) {
            if (is_new_column(addition)) key.push_back({addition.first});
        }
        std::ranges::sort(key);
        return contents_.storage.table_for(key);
    }
    Table* table = &start;
    for (const Addition& addition : additions) {
        if (is_new_column(addition)) table = &step_towards(contents_.storage, *table, addition.first);
    }
    return *table;
}

// Every new column gets its value before anything else is put, since that may move the row.
inline void Gate::fill(Index entity, const Table& before, std::span<const Addition> additions) {
    const Location place = storage().locate(entity);
    const auto construct_column = [&](const Addition& addition, const Type& type) {
        construct_in_place(type, place.table->find(addition.first)->at(place.row), addition.value);
    };
    // Objects come first. They are only moved in, so they are whole if making some bytes then throws.
    for (const Addition& addition : place.table->has_objects() ? additions : std::span<const Addition>{}) {
        const IdRecord& id = *storage().id(addition.first);
        const bool is_object = id.layout.type && !id.layout.type->trivial();
        if (is_object && is_column(addition.second, id) && !before.find(id.id))
            construct_column(addition, *id.layout.type);
    }
    bool done = !all_need(attention::observed_gain | attention::base_skips);
    for (const Addition& addition : additions) {
        const IdRecord& id = *storage().id(addition.first);
        const bool is_new_column = is_column(addition.second, id) && !before.find(id.id);
        done = done && is_new_column && (id.attention & attention::to_gain) == 0;
        if (is_new_column && id.layout.type && id.layout.type->trivial()) construct_column(addition, *id.layout.type);
    }
    if (!done) put_outside_columns(entity, before, additions);
}

// Also notes the new columns, so that events come in the order of the additions.
void Gate::put_outside_columns(Index entity, const Table& before, std::span<const Addition> additions) {
    for (const Addition& addition : additions) {
        const Attachment at{entity, addition.first, addition.second};
        const IdRecord& id = *storage().id(at.first);
        if (!is_column(at.second, id) || before.find(id.id)) {
            put(at, addition.value);
            continue;
        }
        if (storage().needs(id, attention::to_note_gain)) queue(at, id, attention::observed_gain);
        after_edit_of(at);
    }
}

void Gate::put_all(Index entity, std::span<const Addition> additions, std::span<const Index> removals) {
    if (journal_.is_open()) return atomically([&] { move_and_fill(entity, additions, removals); });
    const Table& table = storage().table_of(entity);
    const auto is_one_move = [&](const Addition& addition) {
        return is_column(addition.second, record(addition.first)) && !table.find(addition.first) &&
               addition.value.kind != Initializer::Kind::build;
    };
    const auto leaves_in_one_move = [&](Index id) { return is_column_of_bytes(record(id)); };
    if (std::ranges::all_of(additions, is_one_move) && std::ranges::all_of(removals, leaves_in_one_move)) {
        return move_and_fill(entity, additions, removals);
    }
    atomically([&] { move_and_fill(entity, additions, removals); });
}

void Gate::move_and_fill(Index entity, std::span<const Addition> additions, std::span<const Index> removals) {
    if (KITH_UNLIKELY(has_witnesses())) {
        for (const Index id : removals) tell_witnesses(&Witness::before_edit, {entity, id});
        for (const Addition& addition : additions) {
            if (!addition.is_pair()) tell_witnesses(&Witness::before_edit, {entity, addition.first});
        }
    }
    const Staging staging{*this, additions};
    // An object's destructor must not run while the new columns are raw memory, and the journal wants each old value.
    const auto leaves_with_move = [&](Index id) { return is_column_of_bytes(record(id)) && !journal_.is_open(); };
    for (const Index id : removals) {
        if (!leaves_with_move(id)) take({entity, id});
    }
    Table& before = storage().table_of(entity);
    Table* table = &table_for_additions(before, additions);
    for (const Index id : removals) {
        if (!leaves_with_move(id)) continue;
        table = &step_towards(contents_.storage, *table, id);
        storage().stamp_loss(entity, record(id));
    }
    if (has_observers() || journal_.is_open()) make_room_for_notes(additions.size() + removals.size());
    contents_.storage.move(entity, *table);
    if (KITH_UNLIKELY(journal_.is_open()) && !journal_.is_fresh(entity)) {
        for (const Addition& addition : additions) {
            const Attachment at{entity, addition.first, addition.second};
            const bool is_new_column = is_column(at.second, record(at.first)) && !before.find(at.first);
            if (is_new_column && journal_.needs_entry(at)) journal_.entries.push_back({at, Journal::Kind::gained});
        }
    }
    fill(entity, before, staging.additions());
    for (const Index id : removals) {
        if (!leaves_with_move(id)) continue;
        after_edit_of({entity, id});
        queue({entity, id}, record(id), attention::observed_edit);
    }
}

// ---- Removing ----

void Gate::take(Attachment at) {
    IdRecord& record = writable(at.first);
    if (KITH_LIKELY(!storage().needs(record, attention::observed_edit | attention::journal))) {
        detach(at, record);
    } else {
        tell_witnesses(&Witness::before_edit, at);
        make_room_for_notes(1);
        detach_journaled(at, record);
        queue(at, record, attention::observed_edit);
    }
    after_edit_of(at);
}

void Gate::detach_journaled(Attachment at, IdRecord& record) {
    if (!journals(at)) return detach(at, record);
    write_down_loss(at, record);
    OnFailure failure{[&] {
        const EditLock::ForEditing held{storage().lock};
        const Journal::OldValue& old = *std::get_if<Journal::OldValue>(&journal_.details.back());
        if (old.slot) pool_of(at, record).keep();
        if (old.held.get() && !(record.layout.shared && !at.is_pair())) {
            record.layout.type->destroy(value(at));
            move_in(*record.layout.type, value(at), old.held.get());
        }
        journal_.details.pop_back();
        journal_.entries.pop_back();
    }};
    detach(at, record);
    failure.succeed();
}

bool Gate::retarget(Attachment at, const IdRecord& id) {
    auto& record = const_cast<IdRecord&>(id);
    if (record.relation->values || record.layout.partitioned) return false;
    if (storage().needs(record, attention::to_note_gain | attention::observed_remove)) return false;
    contents_.storage.retarget(at.entity, record, at.second);
    after_edit_of(at);
    return true;
}

void Gate::erase(Index entity) {
    if (KITH_UNLIKELY(all_need(attention::journal | attention::base_skips))) {
        announce_erasure(entity);
        forget_base_skips();
        if (journal_.is_open()) return erase_journaled(entity);
    }
    contents_.names.erase(entity);
    contents_.labels.forget(entity);
    contents_.storage.erase(entity);
}

void Gate::strip(Index entity, FunctionRef<bool(Index)> stays) {
    announce_erasure(entity);
    forget_base_skips();
    if (journal_.is_open()) return strip_journaled(entity, stays, false);
    contents_.names.erase(entity);
    contents_.storage.note_rename(entity);
    contents_.storage.isolate(entity);
    std::vector<Index> lost;
    storage().each_id(entity, [&](Index first, Index) {
        if (!stays(first)) lost.push_back(first);
    });
    for (const Index id : lost) contents_.storage.remove(entity, writable(id));
}

// ---- The rest ----

void Gate::toggle(Index entity, Index id, bool on) {
    const Attachment at{entity, id};
    const IdRecord& toggled = record(id);
    if (KITH_LIKELY(!storage().needs(toggled, attention::observed_edit | attention::journal))) {
        return contents_.storage.set_enabled(entity, id, on);
    }
    tell_witnesses(&Witness::before_edit, at);
    make_room_for_notes(1);
    const bool changes = storage().enabled(entity, id) != on;
    contents_.storage.set_enabled(entity, id, on);
    if (changes && journals(at)) journal_.entries.push_back({at, Journal::Kind::toggled});
    queue(at, toggled, attention::observed_edit);
}

void Gate::reorder(Index target, Index relation, std::span<const Index> order) {
    tell_witnesses(&Witness::before_reorder, target, relation);
    if (const Attachment at{target, relation}; journals(at)) {
        const Linked old = sources(target, relation);
        write_down(Journal::Kind::reordered, at, std::vector<Index>(old.begin(), old.end()));
    }
    contents_.storage.reorder(writable(relation), target, order);
}

void Gate::rename(Index entity, const std::string& name) {
    tell_witnesses(&Witness::before_entity_edit, entity);
    if (journals({entity})) write_down(Journal::Kind::renamed, {entity}, std::string{names().of(entity)});
    if (name.empty()) {
        contents_.names.erase(entity);
    } else {
        contents_.names.set(entity, parent(entity), name);
    }
    contents_.storage.note_rename(entity);
}

void Gate::assign(const Contents& contents) {
    tell_witnesses(&Witness::before_restore);
    forget_base_skips();
    OnFailure failure{[&] {
        contents_.names.clear();
        contents_.labels = Labels{storage().allocator()};
    }};
    contents_.assign(contents);
    failure.succeed();
    std::vector<Index> ids;
    storage().all_ids(ids);
    for (const Index id : ids) refresh_attention(writable(id));
    if (has_witnesses()) listen_to_moves();  // in the new tables too
    tell_witnesses(&Witness::after_restore);
}

void* Gate::value_for_writing(Attachment at, const IdRecord& id) {
    void* found = at.is_pair() ? value(at) : storage().value(at.entity, id);
    if (!found) return nullptr;
    if (KITH_UNLIKELY(all_need(attention::journal))) copy_before_writing(at);
    storage().touch(at.entity, id, at.second, storage().now());
    return found;
}

}  // namespace kith::detail
