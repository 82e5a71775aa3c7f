// What it takes to fill in many instances, some of which are in the prefabs of others.
#pragma once

#include <span>
#include <vector>

#include "kith/relations/detail/contents_view.hpp"
#include "kith/relations/detail/state.hpp"

namespace kith::detail::prefabs {

/// An order in which nothing is copied before it is complete.
struct FillOrder {
    /// Each entity comes after its ancestors, and after all that is in the trees of the bases that it awaits.
    std::vector<Index> entities;
    /// The bases that are awaited. Each comes after those that anything in its own tree awaits.
    std::vector<Index> bases;
    /// There is no such order, and this one is the nearest.
    bool has_cycle = false;
    /// If not 0, an instance on such a cycle: it is inside its own prefab, however indirectly.
    Index inside_itself = 0;
};

/// Whether an entity is yet to get what one of its bases gives.
using Awaits = FunctionRef<bool(Index entity, Index base)>;

/// The order for these instances and bases, and all that they depend on.
[[nodiscard]] FillOrder fill_order(const ContentsView& world, std::span<const Index> instances,
                                   std::span<const Index> bases, Awaits awaits);

/// Lets a load have a say in the parts of an instance.
class PartChooser {
public:
    static constexpr Index left_out = ~Index{0};

    /// Which child of `parent`, an entity that is there already, is to be the copy of a part; 0 for a new one, or
    /// `left_out`. `namesake` is the child that has the part's name, or 0.
    virtual Index choose(Index parent, Index original, Index namesake) = 0;

protected:
    ~PartChooser() = default;
};

/// Gives an entity that has `(IsA, base)` what adding that pair brings. It needs `atomically`.
Result<> fill_instance(State& state, Index instance, Index base, PartChooser& chooser);

/// Runs edits, and takes them back if they give an error or throw. The caller then calls `finish`.
Result<> all_or_nothing(State& state, FunctionRef<Result<>()> edits);

}  // namespace kith::detail::prefabs
