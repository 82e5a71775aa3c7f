// How the gate tells witnesses of edits, and the raw edits by which they take some back.
#include <algorithm>

#include "kith/relations/detail/gate.hpp"

namespace kith::detail {

void Gate::add_witness(Witness& witness) {
    witnesses_.push_back(&witness);
    refresh_attention_to_all();
}

void Gate::remove_witness(Witness& witness) noexcept {
    std::erase(witnesses_, &witness);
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
    std::ranges::sort(slots);
    slots.erase(std::ranges::unique(slots).begin(), slots.end());
    contents_.storage.entities.take_off_free_list(slots);
}

// A slot may have had later entities since. Its next one must come after those too, so that their handles stay dead.
void Gate::revive(std::span<const Entity> dead) {
    EntityIndex& entities = contents_.storage.entities;
    take_off_free_list(dead);
    make_room_for_notes(dead.size());
    for (const Entity entity : dead) {
        contents_.storage.make_room(storage().root());
        if (EntityIndex::is_reserved(entity.index)) {
            entities.allocate_reserved(entity.index);
        } else {
            const std::uint32_t next = entities.generation(entity.index);
            if (next > entity.generation + 1) contents_.labels.skip_generations_below({entity.index, next});
            entities.revive(entity);
        }
        note_creation(entity.index);
        contents_.storage.place(entity.index, storage().root());
    }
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
