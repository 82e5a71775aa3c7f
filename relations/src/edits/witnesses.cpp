// How the gate tells witnesses of edits, and the raw edits by which they take some back.
#include <algorithm>

#include "kith/core/detail/sort_unique.hpp"
#include "kith/relations/detail/gate.hpp"

namespace kith::detail {

void Gate::add_witness(Witness& witness) {
    listen_to_moves();
    witnesses_.push_back(&witness);
    refresh_attention_to_all();
}

void Gate::listen_to_moves() {
    contents_.storage.listen_to_moves([this](Index entity) {
        for (Witness* witness : witnesses_) witness->before_move(entity);
    });
}

void Gate::remove_witness(Witness& witness) noexcept {
    std::erase(witnesses_, &witness);
    if (witnesses_.empty()) contents_.storage.listen_to_moves({});
    refresh_attention_to_all();
}

// Systems on several threads may be writing values.
KITH_NOINLINE void Gate::tell_each_witness(FunctionRef<void(Witness&)> news) {
    const std::scoped_lock one_at_a_time{among_readers_};
    const EditLock::ForEditing held{storage().lock};  // they copy values, which runs the user's code
    for (Witness* witness : witnesses_) news(*witness);
}

void Gate::take_off_free_list(std::span<const Entity> dead) {
    std::vector<Index> slots;
    for (const Entity entity : dead) {
        if (!EntityIndex::is_reserved(entity.index)) slots.push_back(entity.index);
    }
    sort_unique(slots);
    contents_.storage.entities.take_off_free_list(slots);
}

// A slot may have had later entities since. Its next one must come after those too, so that their handles stay dead.
void Gate::revive(std::span<const Entity> dead, bool rewinds) {
    EntityIndex& entities = contents_.storage.entities;
    take_off_free_list(dead);
    make_room_for_notes(dead.size());
    for (const Entity entity : dead) {
        contents_.storage.make_room(storage().root());
        if (EntityIndex::is_reserved(entity.index)) {
            entities.allocate_reserved(entity.index);
        } else {
            const std::uint32_t next = entities.generation(entity.index);
            if (next > entity.generation + 1 && !rewinds) contents_.labels.skip_generations_below({entity.index, next});
            entities.revive(entity);
        }
        note_creation(entity.index);
        contents_.storage.place(entity.index, storage().root());
    }
}

void Gate::reissue(std::span<const Entity> dead) {
    take_off_free_list(dead);
    for (auto entity = dead.rbegin(); entity != dead.rend(); ++entity) {
        contents_.storage.entities.generation(entity->index) = static_cast<std::uint16_t>(entity->generation);
        contents_.storage.entities.recycle(entity->index);
    }
}

// An entity that leaves its table and comes back has traded rows with the last, and three such trades make any other.
// So the readers of the log see only moves. The table that it visits differs by a tag that means nothing on an entity.
void Gate::swap_rows(Index a, Index b) {
    Storage& edited = contents_.storage;
    Table& table = edited.table_of(a);
    Table& visited = edited.neighbour(table, {record(Override.index).id});
    const auto trade_with_last = [&](std::uint32_t row) {
        const Index entity = table.entities()[row];
        edited.move(entity, visited);
        edited.move(entity, table);
    };
    const auto [lower, higher] = std::minmax({edited.row_of(a), edited.row_of(b)});
    const bool is_last = higher == table.size() - 1;
    if (!is_last) trade_with_last(higher);
    trade_with_last(lower);
    if (!is_last) trade_with_last(higher);
}

void Gate::swap_targets(Attachment at, Index other_target) {
    tell_witnesses(&Witness::before_edit, at);
    tell_witnesses(&Witness::before_edit, {at.entity, at.first, other_target});
    IdRecord& relation = writable(at.first);
    contents_.storage.swap_targets(relation, at.entity, relation.relation->find(at.entity, at.second),
                                   relation.relation->find(at.entity, other_target));
    if (at.first == IsA.index) forget_base_skips();
}

void Gate::move_among_sources(Attachment at, std::uint32_t position) {
    tell_witnesses(&Witness::before_edit, at);
    if (const Index other = storage().relation(at.first)->source_links(at.second)[position].entity)
        tell_witnesses(&Witness::before_edit, {other, at.first, at.second});
    contents_.storage.move_among_sources(writable(at.first), at.entity, at.second, position);
}

void Gate::retire_slots(std::span<const Entity> dead) {
    take_off_free_list(dead);
    for (const Entity entity : dead) {
        if (!EntityIndex::is_reserved(entity.index))
            contents_.storage.entities.generation(entity.index) = reserved_generation;
    }
}

void Gate::relabel(Index entity, std::optional<std::uint64_t> label) {
    tell_witnesses(&Witness::before_entity_edit, entity);
    if (label) contents_.labels.reserve(*label);
    if (journals({entity})) write_down(Journal::Kind::relabelled, {entity}, old_entity(entity));
    contents_.labels.forget(entity);
    if (label) contents_.labels.assign(*label, handle(entity));
}

}  // namespace kith::detail
