// Reads of a live world that recording, comparing and applying share.
#pragma once

#include "delta/value_store.hpp"
#include "kith/relations/detail/state.hpp"

namespace kith::detail::changes {

[[nodiscard]] inline std::uint64_t hash_of(Attachment at) {
    return hash_combine(hash_combine(0, pack(at.entity, at.first)), at.second);
}

/// The entity's own value, or nothing.
[[nodiscard]] inline Value value_at(const State& state, Attachment at) {
    void* data = state.value(at);
    return data ? Value{state.storage().type(at.first, at.second), data} : Value{};
}

[[nodiscard]] inline bool is_transient(const State& state, Index id) {
    return (state.traits(id) & bit(Transient)) != 0;
}

/// Whether an id that the entity owns is switched off.
[[nodiscard]] inline bool is_off(const State& state, Attachment at) {
    return !at.is_pair() && (state.traits(at.first) & bit(CanToggle)) != 0 &&
           !state.storage().enabled(at.entity, at.first);
}

/// Whether the pair's target keeps its sources in order.
[[nodiscard]] inline bool is_ordered(const State& state, Attachment at) {
    return at.is_pair() && state.owns({at.second, Ordered.index});
}

/// The sources before and after that of a pair which is there, among those of its target; 0 if there is none.
[[nodiscard]] Index previous_source(const State& state, Attachment at);
[[nodiscard]] Index next_source(const State& state, Attachment at);

/// Visits each id that starts with the entity, on whoever has it.
void each_use(const State& state, Index id, FunctionRef<void(Attachment)> visit);
/// Visits each pair whose target is the entity.
void each_pair_to(const State& state, Index target, FunctionRef<void(Attachment)> visit);
/// Visits both of those and the entity's own ids: all that goes when it is erased. One may come more than once.
void each_mention(const State& state, Index entity, FunctionRef<void(Attachment)> visit);

}  // namespace kith::detail::changes
