// Finding what an entity gets from its bases.
#include "checked_edits.hpp"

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

bool owns_match(const State& state, Index entity, Id pattern, Traits required) {
    const auto owns = [&](Index first) {
        if (required != 0 && (state.traits(first) & required) != required) return false;
        if (pattern.second == Any) return !state.targets(entity, first).empty();
        return state.storage().has(entity, first, pattern.second.index);
    };
    if (pattern.first != Any) return owns(pattern.first.index);
    bool found = false;
    if (pattern.is_pair()) {
        state.storage().each_relation(entity, [&](const IdRecord& record) { found = found || owns(record.id); });
    } else {
        state.storage().each_id(entity,
                                [&](Index first, Index second) { found = found || (second == 0 && owns(first)); });
    }
    return found;
}

Index holder_of(const State& state, Index entity, Id pattern) {
    if (owns_match(state, entity, pattern)) return entity;
    if (pattern.first != Any && (state.traits(pattern.first.index) & bit(Inherit)) == 0) return 0;
    const auto matches = [&](Index base) { return owns_match(state, base, pattern, bit(Inherit)); };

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
