// Orders paths without spelling them out, which on a chain would take space in the square of its length.
//
// All paths below an entity start with its own and a dot, so they are neighbours in the order. They need not follow the
// entity itself: `a`, `a-b`, `a.x`. So an entity has two entries among its siblings, `a` for itself and `a.` for all
// below it. Each list of siblings is sorted, and a walk through the lists gives the order.
#include "run/path_order.hpp"

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

namespace kith::detail::engine {
namespace {

struct PathEntry {
    /// The entity whose list it is in; 0 for the top list.
    Index list;
    std::string text;
    Index entity;
    bool for_descendants;
};

// Labels and the names of built-ins make special cases, but only at the start of a path. So an entity whose path is
// that short goes in the top list with its whole path.
PathEntry entry_of(const State& state, Index entity) {
    const Index parent = state.parent(entity);
    const std::string_view name = state.names().of(entity);
    if (name.empty() || state.parent(parent) == 0) return {0, state.world().path(state.handle(entity)), entity, false};
    PathEntry entry{parent, {}, entity, false};
    append_escaped(entry.text, name);
    return entry;
}

std::vector<PathEntry> sorted_entries(const State& state, std::span<const Index> entities) {
    std::vector<PathEntry> entries;
    IndexSet listed;
    IndexSet opened;
    for (const Index entity : entities) {
        if (entity == 0 || !listed.insert(entity)) continue;
        entries.push_back(entry_of(state, entity));
        while (entries.back().list != 0 && opened.insert(entries.back().list)) {
            PathEntry ancestor = entry_of(state, entries.back().list);
            ancestor.text += '.';
            ancestor.for_descendants = true;
            entries.push_back(std::move(ancestor));
        }
    }
    std::ranges::sort(entries, {}, [](const PathEntry& entry) { return std::tie(entry.list, entry.text); });
    return entries;
}

}  // namespace

IndexMap<std::uint32_t> rank_paths(const State& state, std::span<const Index> entities) {
    const std::vector<PathEntry> entries = sorted_entries(state, entities);
    const auto list_of = [&](Index entity) {
        return std::span<const PathEntry>{std::ranges::equal_range(entries, entity, {}, &PathEntry::list)};
    };
    IndexMap<std::uint32_t> ranks;
    std::uint32_t rank = 0;
    std::vector<std::span<const PathEntry>> unfinished{list_of(0)};
    while (!unfinished.empty()) {
        std::span<const PathEntry>& rest = unfinished.back();
        if (rest.empty()) {
            unfinished.pop_back();
            continue;
        }
        const PathEntry& entry = rest.front();
        rest = rest.subspan(1);
        if (entry.for_descendants) {
            unfinished.push_back(list_of(entry.entity));
        } else {
            ranks.ensure(entry.entity) = ++rank;
        }
    }
    return ranks;
}

}  // namespace kith::detail::engine
