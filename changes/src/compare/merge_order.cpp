// One side gives the order: the one that moved any source, or else ours. Each source that only the other side has goes
// just before the next that both have, or at the end.
//
//     base   a b c        ours   c a b x        theirs   a y b c z        merged   c a y b x z
#include "compare/merge_order.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace kith::detail::changes {
namespace {

std::vector<Entity> also_in(const SourceList& list, const SourceList& other) {
    const std::unordered_set<Entity> others{other.sources.begin(), other.sources.end()};
    std::vector<Entity> shared = list.sources;
    std::erase_if(shared, [&](Entity source) { return !others.contains(source); });
    return shared;
}

bool agree(const SourceList& a, const SourceList& b) { return also_in(a, b) == also_in(b, a); }

bool has_moved_any(const SourceList& side, const SourceList& base) {
    return side.is_ordered && (!base.is_ordered || !agree(side, base));
}

}  // namespace

std::optional<std::vector<Entity>> merge_order(const SourceList& base, const SourceList& ours,
                                               const SourceList& theirs) {
    const bool ours_moved = has_moved_any(ours, base);
    const bool theirs_moved = has_moved_any(theirs, base);
    if (ours_moved && theirs_moved && !agree(ours, theirs)) return std::nullopt;
    const bool follows_theirs = theirs_moved && !ours_moved;
    const std::vector<Entity>& leading = (follows_theirs ? theirs : ours).sources;

    std::unordered_map<Entity, std::vector<Entity>> just_before;
    for (const Entity source : leading) just_before.try_emplace(source);
    std::vector<Entity> run;
    for (const Entity source : (follows_theirs ? ours : theirs).sources) {
        if (const auto shared = just_before.find(source); shared != just_before.end()) {
            shared->second = std::exchange(run, {});
        } else {
            run.push_back(source);
        }
    }
    std::vector<Entity> merged;
    for (const Entity source : leading) {
        merged.insert(merged.end(), just_before[source].begin(), just_before[source].end());
        merged.push_back(source);
    }
    merged.insert(merged.end(), run.begin(), run.end());
    return merged;
}

}  // namespace kith::detail::changes
