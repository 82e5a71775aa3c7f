// What an index could be asked in place of a step that lists entities.
//
// A plan never depends on which indexes there are, as its steps decide the order of its rows. Take this one:
//
//     scan $p in tables with Planet
//     scan $this in tables with Ship, Position
//     test distance(Position, Position($p)) < 4
//
// The second step lists ships only for the third to drop nearly all. The point and the radius are known by then, so it
// may ask an index which entities can pass, and list just those ships, in its usual order. The test still runs, so the
// index may name too many.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "plan/plan.hpp"

namespace kith::detail::engine {

/// A value that is known before the step runs.
struct KnownValue {
    enum class Kind : std::uint8_t {
        literal,
        expression,
        entity,    ///< The one in `slot`.
        sort_bar,  ///< That of the run, if it has one: see sort_bar.hpp.
    };

    Kind kind = Kind::literal;
    Scalar literal = {};
    /// Its place in `Lookups::expressions`.
    std::size_t expression = 0;
    Slot slot = 0;
};

/// A field of the listed entity, with all that it must be equal to, below or above.
struct FieldLookup {
    struct Limit {
        Compare compare;
        KnownValue value;
    };

    Index component;
    Place place;
    /// For the value of a pair, the slot of its target.
    Slot target;
    std::vector<Limit> limits;
};

/// The listed entity must be within a distance of a point.
struct RadiusLookup {
    /// Each is a `FieldRef`.
    std::span<const Bound> coordinates;
    std::vector<KnownValue> center;
    KnownValue radius;
};

struct Lookups {
    std::vector<FieldLookup> fields;
    std::vector<RadiusLookup> radii;
    std::vector<const Bound*> expressions;
    /// Whether a listed entity may be `Prefab` or `Disabled`.
    bool sees_hidden = true;
};

/// Whether the step lists entities in an order that can be restored for any few of them.
bool can_be_shortlisted(const Step& step);
/// For such a step, or for a hash join on a field of the entities that its body lists.
Lookups lookups_for(const Plan& plan, const Step& step);
/// The step of a hash join's body that lists the entities which have one of its keys as a field; or null.
const Step* listing_of_join(const Step& join);
/// Whether it rules out both `Prefab` and `Disabled`.
bool hides_as_an_index_does(const TableFilter& filter);

/// The two points of a `distance`; both are empty for any other expression.
std::array<std::span<const Bound>, 2> points_of(const Bound& expression);

}  // namespace kith::detail::engine
