// Gives the entities of several worlds one set of handles, so that the worlds can be compared.
#pragma once

#include <array>
#include <initializer_list>
#include <string>
#include <vector>

#include "delta/delta_data.hpp"
#include "kith/relations/detail/state.hpp"
#include "kith/serialization/detail/bytes.hpp"
#include "save/entity_paths.hpp"

namespace kith::detail::changes {

/// An id that an entity owns. The value is the world's own, with that world's handles in it.
struct OwnedId {
    Id id;
    IdState state;
};

/// What a save would hold of one world, in *common* handles: the built-ins, and those of `made_up_handle` from 0 up.
class AlignedWorld {
public:
    using Earlier = std::initializer_list<const AlignedWorld*>;

    /// A named entity takes the handle of the one at its path in any of `by_path`, and an unnamed one that of its id in
    /// any of `by_id`. The rest are numbered on from the last of `by_path`, in the order of a save.
    explicit AlignedWorld(const State& world_state, Earlier by_path = {}, Earlier by_id = {});

    /// How many handles this world and the earlier ones have taken.
    [[nodiscard]] std::size_t handles() const { return own_.size(); }
    /// Null for a dead entity.
    [[nodiscard]] Entity common(Entity entity) const;
    /// 0 if this world lacks the entity.
    [[nodiscard]] Index own(Entity handle) const;
    [[nodiscard]] bool owns(Entity handle, Id id) const;

    [[nodiscard]] EntityState describe(Entity handle) const;
    /// Replaces `out` with the entity's ids, in order.
    void list_ids(Entity handle, std::vector<OwnedId>& out) const;
    /// The entities with a type. One without reflection counts as none, as in a save.
    [[nodiscard]] const std::vector<Entity>& types() const { return types_; }

    /// Whether one of its values is surely the same as one of another world, whose type has the same definition.
    [[nodiscard]] bool is_same(Value value, const AlignedWorld& other, Value others) const;
    /// Refuses a value that a save would.
    Result<> check(Entity handle, Id id, Value value) const;
    /// A copy of one of its values, with common handles, in a type of the same shape.
    [[nodiscard]] Value copy_out(ValueStore& store, Value value, const Type& type) const;
    /// Lets a delta hold this world's types.
    void lend_types(DeltaBuilder& builder) const;

    const State& state;

private:
    [[nodiscard]] Entity match(Index entity, Earlier by_path, Earlier by_id) const;
    Result<> encode(Value value) const;

    State::Lock lock_{state};  // codecs are the user's code
    IndexMap<Entity> common_;
    std::vector<Index> own_;
    std::vector<Entity> types_;
    IndexSet typed_;
    mutable files::EntityPaths paths_{state};
    mutable ByteWriter bytes_;
};

/// Visits each id that is in any of these sorted lists, with its state in each: an array of `IdState`.
template <std::size_t count>
Result<> each_id_in(const std::array<std::vector<OwnedId>, count>& lists, auto visit) {
    std::array<std::size_t, count> next{};
    while (true) {
        Id least;
        for (std::size_t i = 0; i < count; ++i) {
            if (next[i] < lists[i].size() && (!least || lists[i][next[i]].id < least)) least = lists[i][next[i]].id;
        }
        if (!least) return {};
        std::array<IdState, count> states{};
        for (std::size_t i = 0; i < count; ++i) {
            if (next[i] < lists[i].size() && lists[i][next[i]].id == least) states[i] = lists[i][next[i]++].state;
        }
        KITH_TRY(visit(least, states));
    }
}

/// The common indexes of the entities whose type is not defined alike in two worlds, with those that hold such a type.
[[nodiscard]] IndexSet differing_types(const AlignedWorld& a, const AlignedWorld& b);

}  // namespace kith::detail::changes
