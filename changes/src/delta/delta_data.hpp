// The inside of a delta: a table of the entities that it mentions, and a list of the ids that change.
//
// Deleting Pluto, at which the Probe was docked, and hitting the Probe:
//
//     entities    512  "Sol" in both worlds            changes    514 (ChildOf,512)   owned, then not
//                 514  "Pluto" under 512, then gone               515 (DockedTo,514)  owned, then not
//                 515  "Probe" in both; and so on                 515 Health          {80, 100}, then {60, 100}
//
// Where an id is owned on both sides, only what differs between them counts. So `max` above is no part of the delta:
// it is not checked, written or applied, and a delta read from a file has 0 there on both sides.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "delta/value_store.hpp"
#include "kith/changes/delta.hpp"
#include "kith/core/detail/entity_index.hpp"
#include "kith/relations/builtins.hpp"
#include "kith/relations/detail/attachment.hpp"

namespace kith::detail {
class State;
}

namespace kith::detail::changes {

enum class Side { before, after };

inline constexpr Side both_sides[] = {Side::before, Side::after};

template <class T>
struct Sides {
    T before{};
    T after{};

    T& operator[](Side side) { return side == Side::before ? before : after; }
    const T& operator[](Side side) const { return side == Side::before ? before : after; }
};

/// An entity on one side, apart from its ids.
struct EntityState {
    bool exists = false;
    bool is_transient = false;  // as an id
    Entity parent;              // of a named entity, for its path. The pair is a change like any other
    std::string_view name;
    std::optional<std::uint64_t> label;  // if a save would write it
    const Type* type = nullptr;

    [[nodiscard]] bool has_same_path(const EntityState& other) const {
        return exists == other.exists && name == other.name && parent == other.parent && label == other.label;
    }
};

struct DeltaEntity : Sides<EntityState> {
    Entity handle;

    [[nodiscard]] bool changes() const { return !before.has_same_path(after) || before.type != after.type; }
};

/// One id of one entity on one side.
struct IdState {
    bool is_owned = false;
    bool is_off = false;
    /// For a pair whose target is `Ordered`: the source before this one, or `Any` if there is none.
    Entity previous;
    /// Missing on both sides if it does not change, and on either if it could not be copied.
    Value value;
};

struct IdChange : Sides<IdState> {
    Entity entity;
    Id id;

    [[nodiscard]] bool is_kept() const { return before.is_owned && after.is_owned; }
    /// Whether only the leaves that differ count. Otherwise each value counts whole.
    [[nodiscard]] bool is_by_field() const { return before.value && before.value.type == after.value.type; }
};

/// Every `Entity` here, in values too, is a handle of the delta's own: a built-in, or one of `entities`. Any other
/// stands for null, unless the delta is applied to its `origin`.
struct DeltaData final : ValueKeeper {
    /// The types of the world that recorded it, whose handles it then shares; or null.
    std::shared_ptr<const TypeRegistry> origin;
    /// Whether `entities` has all that is mentioned, with its ancestors and the types that it holds. The step of a
    /// history has only those that change, and can be applied only to its origin.
    bool is_portable = true;
    Sides<std::uint32_t> version;  // of the user's data; both are 0 if it stays

    std::vector<DeltaEntity> entities;               // by handle
    std::vector<IdChange> changes;                   // by entity and id
    std::unordered_map<const Type*, Entity> owners;  // of the named types, if it is portable
    std::shared_ptr<const ValueStore> store;

    [[nodiscard]] const DeltaEntity* find(Entity handle) const;
    [[nodiscard]] bool exists(Entity handle, Side side) const;
    /// The type of an id's values, or null.
    [[nodiscard]] const Type* type(Id id, Side side) const;
    /// The entity that stands for a named type, or null.
    [[nodiscard]] Entity owner(const Type& named) const;
    /// An entity's path for people, cut short at its start if it is very deep. Empty if it does not exist.
    [[nodiscard]] std::string path(Entity handle, Side side) const;
    [[nodiscard]] std::string id_text(Id id, Side side) const;

    // The one way in which a delta changes (retype_delta.cpp).
    void each_value(const Retyping& retyping, ValueVisitor visit) const override;
    void retype(const Retyping& retyping) override;
};

/// A handle for the delta's own use, which no world gives out.
[[nodiscard]] constexpr Entity made_up_handle(std::size_t number) {
    return {static_cast<Index>(EntityIndex::low_slots + number), reserved_generation + 1};
}

[[nodiscard]] std::string_view builtin_name(Entity builtin);
/// The built-in of that name, or null.
[[nodiscard]] Entity builtin_named(std::string_view name);

/// A live entity, with its own handles and a view of its name.
[[nodiscard]] EntityState describe_entity(const State& state, Index entity);
/// An id of a live entity, which may lack it. The value is the world's own.
[[nodiscard]] IdState live_state_of(const State& state, Attachment at);

/// The state of an id with its value, if it has or gains one, in a store and in the successor of its type.
[[nodiscard]] IdState retyped(IdState state, Id id, const Retyping& retyping, ValueStore& store);
/// The same for the type of an entity.
[[nodiscard]] EntityState retyped(EntityState state, Entity entity, const Retyping& retyping);

class DeltaBuilder {
public:
    DeltaBuilder() { data.store = store_; }

    [[nodiscard]] ValueStore& values() const { return *store_; }
    /// It is good until the next entity is added.
    [[nodiscard]] DeltaEntity* find(Entity handle);
    /// Adds an entity that is not there, with copies of its names.
    DeltaEntity& add(const DeltaEntity& entity);
    /// Adds a change whose values are in `values`, unless it changes nothing.
    void add(IdChange change);
    /// Makes room for so many changes, and for their entities and the parents of those if it is to mention them.
    void reserve(std::size_t changes);
    /// Adds an entity unless it is there, with all that it takes to find it in another world and to read its values.
    void mention(Entity handle);
    [[nodiscard]] Delta finish();

    DeltaData data;
    /// Gives both states of an entity, for `mention`. If it is set, a change mentions each entity that it refers to.
    Callback<DeltaEntity(Entity)> describe;

private:
    [[nodiscard]] bool is_unlisted(Entity handle) { return handle && !is_builtin(handle) && !find(handle); }
    void mention_entities_in(Value value);

    std::shared_ptr<ValueStore> store_ = std::make_shared<ValueStore>();
    FlatMap<std::uint64_t, std::uint32_t> places_;
    std::vector<Entity> unlisted_;
    FlatMap<std::uintptr_t, bool> holds_entities_;  // by type
};

}  // namespace kith::detail::changes
