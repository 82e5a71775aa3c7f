// Whether a new pair would close a cycle.
#include "rules.hpp"

namespace kith::detail {
namespace {

// A search along one direction of a relation that advances one pair at a time.
class Search {
public:
    enum class Status { searching, found, exhausted };
    using Links = std::span<const Link> (Relation::*)(Index) const;

    Search(const Relation& pairs, Links links, Index start, Index goal)
        : pairs_{&pairs}, links_{links}, goal_{goal}, pending_{(pairs.*links)(start)} {}

    Status advance() {
        while (!pending_.empty() && pending_.back().empty()) pending_.pop_back();
        if (pending_.empty()) return Status::exhausted;
        const Index next = pending_.back().front().entity;
        pending_.back() = pending_.back().subspan(1);
        if (next == goal_) return Status::found;
        if (next != 0 && seen_.insert(next)) pending_.push_back((pairs_->*links_)(next));
        return Status::searching;
    }

private:
    const Relation* pairs_;
    Links links_;
    Index goal_;
    std::vector<std::span<const Link>> pending_;
    IndexSet seen_;
};

constexpr int shallow = 32;

}  // namespace

bool closes_cycle(const IdRecord& relation, Index source, Index target) {
    if (source == target) return true;
    if (!relation.relation || relation.relation->sources(source).empty()) return false;
    const Relation& pairs = *relation.relation;

    // Most hierarchies are shallow trees, where the way up is short and has no forks.
    for (int steps = 0; steps < shallow && pairs.targets(target).size() <= 1; ++steps) {
        target = pairs.target(target);
        if (target == 0 || target == source) return target == source;
    }
    Search searches[] = {{pairs, &Relation::targets, target, source}, {pairs, &Relation::sources, source, target}};
    while (true) {
        for (Search& search : searches) {
            const Search::Status status = search.advance();
            if (status != Search::Status::searching) return status == Search::Status::found;
        }
    }
}

}  // namespace kith::detail
