#include "operations/bases.hpp"

#include <algorithm>
#include <iterator>

#include "checked_edits.hpp"

namespace kith::detail {
namespace {

// 0 unless the entity has just one base.
Index only_base(const State& state, Index entity) {
    const auto bases = state.targets(entity, IsA.index);
    return bases.size() == 1 ? bases[0].entity : 0;
}

// Whether an instance that has all that `nearer` gives can get nothing from `farther`. A pair that points into the tree
// of either would be redirected, and so is not the same pair.
bool gives_nothing_more(const State& state, Index nearer, Index farther) {
    const auto is_in_a_tree = [&](Index target) {
        return target == nearer || target == farther || !state.sources(nearer, ChildOf.index).empty() ||
               !state.sources(farther, ChildOf.index).empty();
    };
    bool is_covered = true;
    state.storage().each_id(farther, [&](Index first, Index second) {
        if (!is_covered || !is_passed_on(state, first, kept_from_instance)) return;
        is_covered = state.owns({nearer, first, second}) && (second == 0 || !is_in_a_tree(second));
    });
    return is_covered;
}

// The farthest base in a line from this one such that each gives nothing more than the one before it.
Index last_alike(State& state, Index base) {
    std::vector<Index> line;
    Index last = state.base_skips().last_alike(base);
    for (Index next = base; last == 0;) {
        line.push_back(next);
        const Index further = only_base(state, next);
        if (further == 0 || !gives_nothing_more(state, next, further)) {
            last = next;
        } else {
            last = state.base_skips().last_alike(further);
            next = further;
        }
    }
    for (const Index alike : line) state.remember_alike(alike, last);
    return last;
}

}  // namespace

bool has_only_columns(const State& state, Index entity, bool bases_count) {
    bool only_columns = true;
    state.storage().each_sparse(entity, [&](const IdRecord&) { only_columns = false; });
    state.storage().each_relation(entity, [&](const IdRecord& record) {
        const bool counts = record.id != ChildOf.index && (bases_count || record.id != IsA.index);
        if (counts && !record.relation->targets(entity).empty()) only_columns = false;
    });
    return only_columns;
}

Bases giving_bases(State& state, Index base) {
    constexpr std::size_t short_line = 16;
    std::size_t depth = 0;
    for (Index next = base; next != 0 && depth <= short_line; next = only_base(state, next)) ++depth;

    Bases giving;
    while (true) {
        giving.push_back(base);
        const Index last = depth <= short_line ? base : last_alike(state, base);
        base = only_base(state, last);
        if (base != 0) continue;
        if (state.targets(last, IsA.index).empty()) return giving;
        const std::vector<Index> above_the_line = with_bases(state, last);
        std::copy(above_the_line.begin() + 1, above_the_line.end(), std::back_inserter(giving));
        return giving;
    }
}

}  // namespace kith::detail
