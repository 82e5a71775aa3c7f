// All that a query reads, and for each thing the way from an edit of it to the rows that may have changed.
//
//     Planet, (RuledBy, $f), !{ DockedTo($s, $this), Health.value($s) > 25 }           the anchors are $this and $f
//
//     an edit of         leads to the rows in which
//     Planet on p        $this = p
//     (RuledBy, f) on p  $this = p and $f = f
//     (DockedTo, p)      $this = p
//     Health on s        $this is a target of DockedTo from s: a route of one step
//
// A route follows the pairs as they are now, though the row that left rested on those that were. That misses nothing.
// If a pair on the old route has gone, the lost pair nearest to the anchor is an edit too, and its own route is intact.
#pragma once

#include <span>
#include <vector>

#include "resolve/values.hpp"
#include "watch/upkeep.hpp"

namespace kith::detail::engine::watching {

using RouteId = std::uint32_t;
/// The route of an edit that may bear on any row.
inline constexpr RouteId no_route = 0;

/// One step from the entities that an edit bears on towards an anchor.
struct Route {
    enum class Kind : std::uint8_t {
        none,
        anchor,     ///< They are values of the variable `anchor`.
        fixed,      ///< They matter only if `entity` is among them, and then to any row.
        sources,    ///< Go on from their sources in the relation `id`.
        targets,    ///< Go on from their targets in it.
        referrers,  ///< Go on from the holders of `id` whose field at `offset` names one.
    };

    Kind kind = Kind::none;
    Variable anchor = 0;
    Index entity = 0;
    Index id = 0;
    std::size_t offset = 0;
    RouteId next = no_route;
    /// Of two routes the shorter is taken. One that ends at a fixed entity counts as longer than any to an anchor.
    std::uint32_t length = UINT32_MAX;
};

/// One kind of edit that a term or a stage must hear of.
struct Read {
    enum class Kind : std::uint8_t {
        id,         ///< An entity gains, loses or toggles `id`.
        value,      ///< The same, or a field that the query reads gets another value.
        existence,  ///< An entity is made or destroyed.
        name,       ///< An entity is renamed.
    };

    Kind kind = Kind::id;
    Index id = 0;
    bool is_pair = false;
    /// If not 0, only an edit with this source, or this target, counts.
    Index only_source = 0;
    Index only_target = 0;
    /// The edit also bears on all that lies below its entity in these relations, down to the next holders of `stop`.
    std::vector<Index> passes_down;
    Index stop = 0;
    /// The routes from the edit's entity and from its pair's target. If both are set, both are anchors, and only the
    /// rows that have the whole pair are affected.
    RouteId from_source = no_route;
    RouteId from_target = no_route;
};

/// The parts of a component's values that the query reads.
struct ReadFields {
    Entity id;
    /// Empty while the id is dead.
    std::vector<Place> places;
};

/// It holds while its `signature_of` stays the same.
struct Reads {
    /// By `RouteId`.
    std::vector<Route> routes{1};
    std::vector<Read> reads;
    std::vector<ReadFields> fields;
    /// The variables at which routes end.
    std::vector<Variable> anchors;
    /// The entities that the query names or is bound to.
    std::vector<Entity> named;
    /// The ids that it reads, with their subtypes.
    std::vector<Entity> ids;
    /// If not empty, why any structural edit may bear on any row.
    std::string_view reads_all_structure;
};

/// `bound` is empty, or has for each variable the entity that the user bound it to, or null.
Reads reads_of(const State& state, const Resolved& query, std::span<const Entity> bound, const Upkeep& upkeep);

/// Replaces `out` by all that `reads_of` assumed: who is alive, and the traits, types and subtypes of ids.
void signature_of(const State& state, const Reads& reads, std::vector<std::uint64_t>& out);

}  // namespace kith::detail::engine::watching
