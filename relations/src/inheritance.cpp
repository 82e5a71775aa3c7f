// Finding what an entity gets from its bases.
#include "rules.hpp"

namespace kith::detail {

std::vector<Index> with_bases(const State& state, Index entity) {
    std::vector<Index> found{entity};
    IndexSet seen;
    for (std::size_t next = 0; next < found.size(); ++next) {
        for (const Link& base : state.targets(found[next], IsA.index)) {
            if (seen.insert(base.entity)) found.push_back(base.entity);
        }
    }
    return found;
}

Index holder_of(const State& state, Index entity, Id pattern) {
    const auto matches = [&](Index holder) {
        bool found = false;
        each_match(state, holder, pattern, [&](const Step& step) {
            found = found || holder == entity || (step.record->traits & bit(Inherit)) != 0;
        });
        return found;
    };
    if (matches(entity)) return entity;
    if (pattern.first != Any && (state.traits(pattern.first.index) & bit(Inherit)) == 0) return 0;

    // Most entities have one line of bases, which needs no list.
    Index base = entity;
    while (state.targets(base, IsA.index).size() == 1) {
        base = state.targets(base, IsA.index)[0].entity;
        if (matches(base)) return base;
    }
    if (state.targets(base, IsA.index).empty()) return 0;
    for (const Index further : with_bases(state, base)) {
        if (matches(further)) return further;
    }
    return 0;
}

}  // namespace kith::detail
