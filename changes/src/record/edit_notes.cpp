#include "record/edit_notes.hpp"

#include <algorithm>

#include "delta/fields.hpp"

namespace kith::detail::changes {

EditNotes::EditNotes(State& state, bool is_portable) : state_{state}, is_portable_{is_portable} {
    state.world().check(check_at_rest(state));
    start_afresh();
    state.add_witness(*this);
}

Result<> EditNotes::check_at_rest(const State& state) {
    KITH_TRY(state.check_unlocked());
    if (!state.journal().is_open()) return {};
    return Error{ErrorCode::invalid, "a recorder or a history cannot be used while a transaction is open"};
}

// ---- Taking notes ----

EditNotes::EntityNote* EditNotes::Notes::find(Entity handle) {
    const std::uint32_t* place = entity_places.find(handle.bits());
    return place ? &entities[*place] : nullptr;
}

bool EditNotes::Notes::has(Attachment at, Entity entity, Id id) const {
    return id_places.find_if(hash_of(at), [&](std::uint32_t i) { return ids[i].entity == entity && ids[i].id == id; });
}

EditNotes::EntityNote& EditNotes::add_note(EntityNote added) {
    added.before.name = notes_->values.keep(added.before.name);
    notes_->entity_places.make_room();
    notes_->entities.push_back(added);
    notes_->entity_places.insert(added.handle.bits(), static_cast<std::uint32_t>(notes_->entities.size() - 1));
    return notes_->entities.back();
}

EditNotes::EntityNote& EditNotes::note_entity(Index entity) {
    EntityNote* known = notes_->find(state_.handle(entity));
    return known ? *known : add_note({state_.handle(entity), describe_entity(state_, entity)});
}

void EditNotes::note(Attachment at) {
    const Entity entity = state_.handle(at.entity);
    const Id id = state_.handle(at.first, at.second);
    const EntityNote* holder = notes_->find(entity);
    if ((holder && holder->is_complete) || notes_->has(at, entity, id)) return;
    IdState before = live_state_of(state_, at);
    // A query may have written the value already.
    if (const auto copies = copies_.find(at.first); before.value && copies != copies_.end()) {
        if (const Value copy = copies->second.find(at)) before.value = copy;
    }
    before.value = notes_->values.copy(before.value);
    notes_->id_places.make_room();
    notes_->ids.push_back({entity, id, before});
    notes_->id_places.insert(hash_of(at), static_cast<std::uint32_t>(notes_->ids.size() - 1));
}

// An edit of a pair may also change a path, and which source the next one follows.
void EditNotes::before_edit(Attachment at) {
    note(at);
    if (!at.is_pair()) {
        if (at.first == Ordered.index) each_pair_to(state_, at.entity, [&](Attachment pair) { note(pair); });
        return;
    }
    if (at.first == ChildOf.index && state_.names().has(at.entity)) note_entity(at.entity);
    if (!is_ordered(state_, at) || !state_.owns(at)) return;
    if (const Index next = next_source(state_, at)) note({next, at.first, at.second});
}

// One that comes back has had each of its ids noted, when it went.
void EditNotes::after_creation(Index entity) {
    EntityNote* known = notes_->find(state_.handle(entity));
    (known ? *known : add_note({state_.handle(entity)})).is_complete = true;
}

void EditNotes::before_erasure(Index entity) {
    note_entity(entity);
    each_mention(state_, entity, [&](Attachment at) { before_edit(at); });
    copies_.erase(entity);
}

void EditNotes::before_reorder(Index target, Index relation) {
    for (const Index source : state_.sources(target, relation)) note({source, relation, target});
}

// Copies are moved into their pool, so the values of a type that cannot be moved are all noted instead.
void EditNotes::before_run(Index id) {
    const Type* type = state_.storage().type(id);
    if (!type || copies_.contains(id) || !type->copyable()) return;
    if (type->movable()) {
        copies_.try_emplace(id, state_, id);
    } else {
        each_use(state_, id, [&](Attachment at) { note(at); });
    }
}

void EditNotes::before_retype(Index id) {
    const auto copies = copies_.find(id);
    if (copies == copies_.end()) return;
    copies->second.update_all(state_, [&](Attachment at) { note(at); });
    copies_.erase(copies);
}

void EditNotes::before_restore() {
    const EntityIndex& entities = state_.storage().entities;
    for (Index entity = 1; entity < entities.span(); ++entity) {
        if (!entities.occupied(entity)) continue;
        state_.storage().each_id(entity, [&](Index first, Index second) { note({entity, first, second}); });
        note_entity(entity).is_complete = true;
    }
    copies_.clear();
}

void EditNotes::after_restore() {
    const EntityIndex& entities = state_.storage().entities;
    for (Index entity = 1; entity < entities.span(); ++entity) {
        if (entities.occupied(entity)) after_creation(entity);
    }
}

bool EditNotes::may_revive(Entity entity) const {
    const EntityNote* noted = notes_->find(entity);
    return (noted && noted->before.exists) || (is_remembered && is_remembered(entity));
}

void EditNotes::each_value(const Retyping& retyping, ValueVisitor visit) const {
    for (const IdNote& noted : notes_->ids) {
        const Value value = noted.before.value;
        if (retyping.replaces(value.type)) visit(*value.type, value.data);
    }
}

void EditNotes::retype(const Retyping& retyping) {
    auto fresh = std::make_unique<Notes>();
    fresh->version = notes_->version;
    fresh->values.hold(state_.contents().types);
    const std::unique_ptr<Notes> old = std::exchange(notes_, std::move(fresh));
    for (const EntityNote& noted : old->entities)
        add_note({noted.handle, retyped(noted.before, noted.handle, retyping), noted.is_complete});
    notes_->ids = std::move(old->ids);
    notes_->id_places = std::move(old->id_places);
    for (IdNote& noted : notes_->ids) noted.before = retyped(noted.before, noted.id, retyping, notes_->values);
}

// ---- Making a delta of them ----

class EditNotes::Comparison {
public:
    Comparison(const State& state, Notes& notes, bool is_portable) : state_{state}, notes_{notes} {
        builder_.data.origin = state.contents().types;
        builder_.data.is_portable = is_portable;
        builder_.data.version = {notes.version, state.data_version()};
        builder_.values().hold(state.contents().types);
        if (is_portable) builder_.describe = [this](Entity handle) { return both_states_of(handle); };
    }

    Delta run() {
        builder_.reserve(notes_.ids.size());
        for (const IdNote& noted : notes_.ids) compare_id(noted);
        for (const EntityNote& noted : notes_.entities) {
            if (noted.is_complete && state_.alive(noted.handle)) add_unnoted_ids(noted.handle);
            const DeltaEntity entity = both_states_of(noted.handle);
            if (!entity.changes()) continue;
            if (builder_.data.is_portable) {
                builder_.mention(noted.handle);
            } else {
                builder_.add(entity);
            }
        }
        return builder_.finish();
    }

private:
    void add_unnoted_ids(Entity entity) {
        state_.storage().each_id(entity.index, [&](Index first, Index second) {
            const Id id = state_.handle(first, second);
            if (!notes_.has({entity.index, first, second}, entity, id)) compare_id({entity, id});
        });
    }

    void compare_id(const IdNote& noted) {
        const Id id = noted.id;
        const Attachment at{noted.entity.index, id.first.index, id.second.index};
        const bool are_alive =
            state_.alive(noted.entity) && state_.alive(id.first) && (!id.is_pair() || state_.alive(id.second));
        IdChange change{{noted.before, are_alive ? live_state_of(state_, at) : IdState{}}, noted.entity, id};
        if (change.is_by_field() && is_identical(change.before.value, change.after.value))
            change.before.value = change.after.value = {};
        for (const Side side : both_sides) change[side].value = builder_.values().copy(change[side].value);
        builder_.add(change);
    }

    [[nodiscard]] DeltaEntity both_states_of(Entity handle) const {
        const EntityState live = state_.alive(handle) ? describe_entity(state_, handle.index) : EntityState{};
        const EntityNote* noted = notes_.find(handle);
        return {{noted ? noted->before : live, live}, handle};
    }

    const State& state_;
    Notes& notes_;
    DeltaBuilder builder_;
};

void EditNotes::update_copies() {
    for (auto& [id, copies] : copies_) copies.update(state_, [&](Attachment at) { note(at); });
}

// All that can fail comes first. The old notes end last, as their values' destructors may write to the world.
void EditNotes::start_afresh() {
    auto fresh = std::make_unique<Notes>();
    // One frame is much like the next, but a single large step should not keep its memory.
    constexpr std::size_t most_expected = 2048;
    if (notes_) fresh->ids.reserve(std::min(notes_->ids.size(), most_expected));
    fresh->version = state_.data_version();
    fresh->values.hold(state_.contents().types);
    std::swap(notes_, fresh);
}

Result<Delta> EditNotes::take() {
    KITH_TRY(check_at_rest(state_));
    const State::Lock lock{state_};  // copying values runs the user's code
    update_copies();
    Delta delta = Comparison{state_, *notes_, is_portable_}.run();
    start_afresh();
    return delta;
}

void EditNotes::discard() {
    const State::Lock lock{state_};
    update_copies();
    start_afresh();
}

std::size_t EditNotes::bytes() const {
    std::size_t total = notes_->values.bytes() + notes_->entities.capacity() * sizeof(EntityNote) +
                        notes_->ids.capacity() * sizeof(IdNote);
    for (const auto& [id, copies] : copies_) total += copies.bytes();
    return total;
}

}  // namespace kith::detail::changes
