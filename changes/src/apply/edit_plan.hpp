// Raw edits that are listed first, checked together by the rulebook, and then made or dropped as one.
//
// A plan states an outcome, as a file does, and replays no edit: nothing is instantiated, `With` adds nothing, no pair
// displaces another, and a deletion does not cascade. So moving the Moon from Earth to Mars is
//
//     plan.take({moon, ChildOf, earth});
//     plan.put({moon, ChildOf, mars});
//
// in either order. Without the first line `check` says that the Moon would have two parents.
//
// Entities are given by index. Those that the plan makes are numbered on from the world's last.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "delta/mentions.hpp"
#include "delta/value_store.hpp"

namespace kith::detail::changes {

/// What a plan does to one entity, apart from its ids.
struct EntityEdit {
    Index entity = 0;
    bool is_destroyed = false;
    bool is_relabelled = false;
    Entity revived;  // the handle that a new entity must have, or null
    std::optional<std::string_view> name;
    std::optional<std::uint64_t> label;
    std::optional<const Type*> type;
    Type* declared = nullptr;  // `type`, if it is one of `EditPlan::new_types`
    std::optional<Traits> traits;
};

/// What a plan does to one id of one entity. One that is both taken and put is removed, and then added again.
struct IdEdit {
    Attachment at;
    bool was_owned = false;
    bool is_taken = false;
    bool is_put = false;
    std::optional<bool> is_on;
    Index previous = 0;  // see `EditPlan::place_after`
    Value value;

    [[nodiscard]] bool is_owned() const { return is_put || (was_owned && !is_taken); }
    [[nodiscard]] bool is_inserted() const { return is_put && (is_taken || !was_owned); }
};

/// The world must be unlocked, and not change between a plan's making and its commit.
class EditPlan {
public:
    explicit EditPlan(State& state) : state_{state}, first_new_{static_cast<Index>(state.storage().entities.span())} {}

    // ---- Listing. Every entity that is given is alive, or was made by the plan. ----

    /// A new entity. With a handle, a dead one comes back; that is refused while a transaction is open.
    Index make(Entity revived = {});
    /// Deletes an entity of the world, and takes every mention of it off the others.
    void destroy(Index entity) { edit_of(entity).is_destroyed = true; }
    /// Empty text takes the name away.
    void rename(Index entity, std::string_view name) { edit_of(entity).name = values.keep(name); }
    /// Nothing gives the entity its computed label.
    void relabel(Index entity, std::optional<std::uint64_t> label);
    /// Gives an entity a type that the world has had, or none. Each of its values must be taken, or put anew.
    void set_type(Index entity, const Type* type) { edit_of(entity).type = type; }
    /// The same with a new type, which the caller defines in `new_types`.
    Type& declare_type(Index entity);
    /// The same with a new type of another registry, which the world's must absorb before the commit.
    void adopt_type(Index entity, Type& declared);

    /// Adds an id or replaces its value. That is one of `values`, and of the id's `type`; without one, a new id has the
    /// default and an old one keeps its own.
    void put(Attachment at, Value value = {});
    /// Removes an id, if the entity owns it.
    void take(Attachment at);
    void toggle(Attachment at, bool on) { edit_of(at).is_on = on; }
    /// Puts the pair's source just after another among its target's, or first if that is `Any`. Those that followed it
    /// move with it. It does nothing unless the target will be `Ordered`.
    void place_after(Attachment at, Index previous) { edit_of(at).previous = previous; }
    /// What a value must hold to mean an entity, which may be a new one.
    [[nodiscard]] Entity stand_in(Index entity);

    TypeRegistry new_types;
    ValueStore values;
    /// See `Gate::revive`.
    bool rewinds_handles = false;

    // ---- Ending ----

    /// Why the world cannot be left so: at most `most` reasons. Call it once, when all is listed.
    [[nodiscard]] std::vector<Error> check(std::size_t most = 1);
    /// Makes the edits of a plan that passed. The caller then calls `State::finish`. It is irreversible, as a deletion
    /// is, but an open transaction can take it back.
    void commit();
    /// The handle of an entity of the plan that lives, after the commit.
    [[nodiscard]] Entity handle(Index entity) const { return state_.handle(committed(entity)); }

    // ---- The world as the plan would leave it ----

    [[nodiscard]] const State& before() const { return state_; }
    [[nodiscard]] bool is_new(Index entity) const { return entity >= first_new_; }
    [[nodiscard]] bool is_destroyed(Index entity) const;
    [[nodiscard]] const Type* type(Index first, Index second = 0) const;
    [[nodiscard]] bool had(Attachment at) const;
    /// Until `check`, the mentions of a destroyed entity still count.
    [[nodiscard]] bool has(Attachment at) const;
    /// The entity's path in quotes, for a message.
    [[nodiscard]] std::string quoted(Index entity) const;
    [[nodiscard]] std::string quoted(Index first, Index second) const;

private:
    class Check;
    class Commit;

    static constexpr std::uint32_t stand_in_generation = ~0U;

    EntityEdit& edit_of(Index entity);
    IdEdit& edit_of(Attachment at);
    [[nodiscard]] const EntityEdit* find(Index entity) const;
    [[nodiscard]] const IdEdit* find(Attachment at) const;
    [[nodiscard]] std::string_view name(Index entity) const;
    [[nodiscard]] std::string path(Index entity) const;
    [[nodiscard]] Index committed(Index entity) const { return is_new(entity) ? made_[entity - first_new_] : entity; }

    State& state_;
    Index first_new_;
    std::vector<Index> made_;  // by the commit
    std::vector<EntityEdit> entities_;
    IndexMap<std::uint32_t> entity_places_;  // each one more than its place in `entities_`
    std::vector<IdEdit> ids_;
    FlatMap<std::uint64_t, std::uint32_t> id_places_;
    IndexMap<Index> new_parents_;
    bool has_stand_ins_ = false;
};

}  // namespace kith::detail::changes
