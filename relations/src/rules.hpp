// The checked edits behind World: each checks all that it will do, then does it. None calls `State::finish`.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kith/relations/detail/state.hpp"

namespace kith::detail {

Error make_refusal(ErrorCode code, std::initializer_list<std::string_view> parts);

template <class... Text>
Error refusal(ErrorCode code, const Text&... parts) {
    return make_refusal(code, {std::string_view{parts}...});
}

/// One id on one entity.
struct Step {
    Index entity;
    IdRecord* record;
    Index target;

    /// Whether it is one of the two ends of a symmetric pair.
    [[nodiscard]] bool is_mirrored() const {
        return target != 0 && target != entity && (record->traits & bit(Symmetric)) != 0;
    }
    [[nodiscard]] Step mirror() const { return {target, record, entity}; }
    friend bool operator==(const Step&, const Step&) = default;
};

/// An id that an entity is to gain.
struct Gain {
    Step step;
    Initializer value;
};

// ---- checks.cpp ----

/// Why an entity cannot be used, or edited.
Result<> refuse_entity(const State& state, Entity entity);

KITH_INLINE Result<> check_alive(const State& state, Entity entity) {
    return state.alive(entity) ? Result<>{} : refuse_entity(state, entity);
}
/// Alive, and not built in.
KITH_INLINE Result<> check_editable(const State& state, Entity entity) {
    return state.alive(entity) && !is_builtin(entity) ? Result<>{} : refuse_entity(state, entity);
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

/// Whether the entity, which lacks the id, may gain it. What the id brings along is not checked.
Result<> check_gain(const State& state, const Step& step, bool has_value);
/// Whether the entity, which owns the id, may lose it.
Result<> check_loss(const State& state, const Step& step);

/// The traits that give a component or tag rules to check, or companions.
inline constexpr Traits brings_rules = bit(Relationship, Target, Singleton, With);

/// Whether no rule bears on gaining this component or tag, with this value.
inline bool is_unruled(const IdRecord& record, const Initializer& value) {
    return (record.traits & brings_rules) == 0 && !is_builtin(Entity{record.id}) &&
           (value || !record.layout.type || record.layout.type->default_constructible());
}

// ---- cycles.cpp ----

/// Whether the target is the source or reaches it. Costs the lesser of what is above one and below the other.
bool closes_cycle(const IdRecord& relation, Index source, Index target);

// ---- add.cpp ----

/// Adds all that `With` and `Symmetric` bring along, and leaves out what is there already.
void expand(State& state, std::vector<Gain>& plan);
Result<> check_plan(const State& state, std::span<const Gain> plan);
void apply_plan(State& state, std::span<const Gain> plan);

/// Adds an id or replaces its value.
Result<> put(State& state, Entity entity, Id id, const Initializer& value);
Result<> spawn(State& state, std::span<const Addition> additions, Index& entity);

// ---- remove.cpp ----

/// Calls `visit(Step)` for each id of the entity that matches a pattern.
void each_match(const State& state, Index entity, Id pattern, FunctionRef<void(const Step&)> visit);
/// Announces and removes an owned id, and its mirror.
void drop(State& state, const Step& step);
/// Removes those of these ids that are still owned, if all may go.
Result<> remove(State& state, std::span<const Step> steps);

// ---- destroy.cpp ----

/// Frees an entity that nothing stands in the way of.
inline void erase(State& state, Index entity) {
    state.names().erase(entity);
    state.labels().forget(entity);
    state.storage().erase(entity);
}
Result<> destroy(State& state, std::span<const Index> roots);
/// Ends an entity that lingers, once it has nothing left to linger for.
void reap(State& state, Index entity);
/// Tells observers that everything is about to go.
void announce_end(State& state);

// ---- copy.cpp ----

/// Refuses an instance of a prefab under a parent that is that prefab or one of its descendants.
Result<> check_outside(const State& state, Index parent, Index base);
Result<> check_instance(const State& state, Index instance, Index base);
void instantiate(State& state, Index instance, Index base);

// ---- inheritance.cpp ----

/// The entity, then all its bases, nearest first.
std::vector<Index> with_bases(const State& state, Index entity);
/// Whether the entity owns a match of the pattern whose first half has these traits. It scans no list of pairs.
bool owns_match(const State& state, Index entity, Id pattern, Traits required = 0);
/// The entity or the nearest base that owns a match of the pattern and passes it on; 0 if there is none.
Index holder_of(const State& state, Index entity, Id pattern);

}  // namespace kith::detail
