// The checked edits behind World: each asks the rulebook about all that it will do, then does it through the gate. None
// calls `finish`.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kith/relations/detail/deletion.hpp"
#include "kith/relations/detail/rulebook.hpp"
#include "kith/relations/detail/state.hpp"

namespace kith::detail {

Error make_refusal(ErrorCode code, std::initializer_list<std::string_view> parts);

template <class... Text>
Error refusal(ErrorCode code, const Text&... parts) {
    return make_refusal(code, {std::string_view{parts}...});
}

inline rulebook::Case case_of(const State& state, Attachment at) { return {at, state.traits(at.first)}; }

// ---- rules/checks.cpp ----

/// Why an entity cannot be used, or edited.
Result<> refuse_entity(const State& state, Entity entity);

KITH_INLINE Result<> check_alive(const State& state, Entity entity) {
    return state.alive(entity) ? Result<>{} : refuse_entity(state, entity);
}
/// Alive, and not built in.
KITH_INLINE Result<> check_editable(const State& state, Entity entity) {
    return state.alive(entity) && !is_builtin(entity) ? Result<>{} : refuse_entity(state, entity);
}
/// The same, for an edit of this id.
KITH_INLINE Result<> check_editable(const State& state, Entity entity, Id id) {
    const bool is_allowed =
        KITH_LIKELY(!is_builtin(entity)) || is_storage_choice(entity.index, id.first.index, id.second.index);
    return state.alive(entity) && is_allowed ? Result<>{} : refuse_entity(state, entity);
}
KITH_INLINE Result<> check_id(const State& state, Id id) {
    if (!state.alive(id.first)) return refuse_entity(state, id.first);
    return id.is_pair() ? check_alive(state, id.second) : Result<>{};
}
/// As `check_id`, but either half may be `Any`.
Result<> check_pattern(const State& state, Id id);
Result<> check_parent(const State& state, Index parent);
/// Whether `parent` (0 for the root) has room for the entity under this name.
Result<> check_name(const State& state, Index entity, Index parent, std::string_view name);
/// Whether the entities can all move under `parent`, without taking each other's names.
Result<> check_names_apart(const State& state, std::span<const Index> entities, Index parent);

inline constexpr const char* enum_pairs_are_bare = "the pairs of an enum carry no value";

Error cannot_add(const State& state, Attachment at, Breach breach);
/// Whether the entity, which lacks the id, may gain it. What the id brings along is not checked.
Result<> check_gain(State& state, Attachment at, const IdRecord& record, bool has_value);
/// Whether the entity, which owns the id, may lose it.
Result<> check_loss(const State& state, Attachment at);

// ---- edits/add.cpp ----

/// Adds to a plan all that its ids bring along.
void complete(const State& state, std::vector<Addition>& plan);
/// Leaves out of a plan what is there already.
void drop_owned(const State& state, std::vector<Addition>& plan);
Result<> check_plan(State& state, std::span<const Addition> plan);
/// It needs `atomically`.
void apply_plan(State& state, std::span<const Addition> plan);

/// Adds an id or replaces its value.
Result<> put(State& state, Entity entity, Id id, const Initializer& value);
/// Whether no rule bears on gaining this component or tag, with this value.
bool is_unruled(State& state, const Addition& addition);
/// The ids are alive.
Result<> spawn(State& state, std::span<const Addition> additions, Index& entity);

// ---- edits/remove.cpp ----

/// Calls `visit(Attachment)` for each id of the entity that matches a pattern.
void each_match(const State& state, Index entity, Id pattern, FunctionRef<void(Attachment)> visit);
/// Announces and removes an owned id, and its mirror. With a mirror it needs `atomically`.
void drop(State& state, Attachment at);
/// Removes those of these ids that are still owned, if all may go.
Result<> remove(State& state, std::span<const Attachment> ids);

// ---- operations/destroy.cpp ----

/// Ends an entity that lingers, once it has nothing left to linger for.
void reap(State& state, Index entity);
/// Tells observers that everything is about to go.
void announce_end(State& state);

// ---- operations/copy.cpp ----

/// Refuses an instance of a prefab under a parent that is that prefab or one of its descendants.
Result<> check_outside(const State& state, Index parent, Index base);
Result<> check_instance(State& state, Index instance, Index base);
/// Why a value of the id `first` keeps an entity from being copied, for an instance or else for a clone.
Error refuse_uncopyable(const State& state, Index original, Index first, bool for_instance);
/// Adds a pair to a copy, unless it would displace another, or the rules refuse either end of it. A copy that
/// `is_apart` is one that nothing else points at, whose pairs can close no cycle that the original lacks.
void add_copied_pair(State& state, Attachment at, const Initializer& value, bool is_apart);
/// Fills in an instance in one raw edit, if its base is one plain row. Says whether it did.
bool instantiate_row(State& state, Index instance, Index base);
/// It needs `atomically`.
void instantiate(State& state, Index instance, Index base);

// ---- graph/inheritance.cpp ----

/// The entity, then all its bases, nearest first.
std::vector<Index> with_bases(const State& state, Index entity);
/// Whether the entity owns a match of the pattern whose first half has these traits. It scans no list of pairs.
bool owns_match(const State& state, Index entity, Id pattern, Traits required = 0);
/// The entity or the nearest base that owns a match of the pattern and passes it on; 0 if there is none.
Index holder_of(const State& state, Index entity, Id pattern);

}  // namespace kith::detail
