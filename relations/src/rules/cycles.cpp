// Whether a new pair would close a cycle.
#include "checked_edits.hpp"

namespace kith::detail {
namespace {

// A search along one direction of a relation that advances one pair at a time.
class Search {
public:
    enum class Status { searching, found, exhausted };
    enum class Way { up, down };

    Search(const Relation& pairs, Way way, Index start, Index goal)
        : pairs_{&pairs}, way_{way}, goal_{goal}, pending_{neighbours(start)} {}

    Status advance() {
        while (!pending_.empty() && pending_.back().empty()) pending_.pop_back();
        if (pending_.empty()) return Status::exhausted;
        const Index next = pending_.back().take_front();
        if (next == goal_) return Status::found;
        if (seen_.insert(next)) pending_.push_back(neighbours(next));
        return Status::searching;
    }

private:
    [[nodiscard]] Linked neighbours(Index entity) const {
        return way_ == Way::up ? Linked{pairs_->targets(entity)} : pairs_->sources(entity);
    }

    const Relation* pairs_;
    Way way_;
    Index goal_;
    std::vector<Linked> pending_;
    IndexSet seen_;
};

constexpr int shallow = 32;

KITH_NOINLINE bool search_both_ways(const Relation& pairs, Index source, Index target) {
    Search searches[] = {{pairs, Search::Way::up, target, source}, {pairs, Search::Way::down, source, target}};
    while (true) {
        for (Search& search : searches) {
            const Search::Status status = search.advance();
            if (status != Search::Status::searching) return status == Search::Status::found;
        }
    }
}

}  // namespace

bool LiveView::closes_cycle(Attachment at) const {
    const Index source = at.entity;
    Index target = at.second;
    if (source == target) return true;
    const Relation* relation = state_.storage().relation(at.first);
    if (!relation || relation->source_links(source).empty()) return false;
    const Relation& pairs = *relation;

    // Most hierarchies are shallow trees, where the way up is short and has no forks.
    for (int steps = 0; steps < shallow && pairs.targets(target).size() <= 1; ++steps) {
        target = pairs.target(target);
        if (target == 0 || target == source) return target == source;
    }
    return search_both_ways(pairs, source, target);
}

}  // namespace kith::detail
