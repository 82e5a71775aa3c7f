// The step that finds the entities which are in two lists of pairs.
#include "run/graph.hpp"
#include "run/node.hpp"

namespace kith::detail::engine {
namespace {

/// The targets or the sources of one entity at a time.
class Neighbours {
public:
    explicit Neighbours(IntersectionGoal::Side side) : side_{side} {}

    void forget() { anchor_ = 0; }

    void use(const Storage& storage, const Batch& in) {
        const Relation* pairs = &pairs_of(storage, in[side_.relation][0]);
        if (std::exchange(pairs_, pairs) != pairs) forget();
        anchors_ = in[side_.anchor];
        span_ = storage.entities.span();
    }

    KITH_INLINE void move_to(std::size_t row) {
        if (anchors_[row] == anchor_) return;
        anchor_ = anchors_[row];
        list_ = side_.targets ? Linked{pairs_->targets(anchor_)} : pairs_->sources(anchor_);
        questions_ = 0;
        is_marked_ = false;
    }

    [[nodiscard]] Linked list() const { return list_; }

    /// Calls `give` for those of the others that are in the list, in their order. Once it has been asked about a good
    /// part of its length, it marks the list in a set of bits, which answers faster than the relation does.
    template <class Give>
    KITH_INLINE bool give_common(Linked others, Give& give) {
        questions_ += others.size();
        if (!is_marked_ && questions_ > 2 + list_.size() / 4) mark();
        if (is_marked_) {
            return std::ranges::all_of(others.links(),
                                       [&](Link link) { return !marks_.contains(link.entity) || give(link.entity); });
        }
        return std::ranges::all_of(others, [&](Index other) {
            const std::uint32_t place = side_.targets ? pairs_->find(anchor_, other) : pairs_->find(other, anchor_);
            return place == Relation::absent || give(other);
        });
    }

private:
    void mark() {
        marks_.reset(span_);
        for (const Index entity : list_) marks_.insert(entity);
        is_marked_ = true;
    }

    IntersectionGoal::Side side_;
    const Relation* pairs_ = nullptr;
    const Index* anchors_ = nullptr;
    std::size_t span_ = 0;
    Index anchor_ = 0;
    Linked list_;
    std::size_t questions_ = 0;
    bool is_marked_ = false;
    Visited marks_;
};

/// A row costs the length of the shorter list, times a constant. Which list it walks, and so the order of the rows,
/// depends on their lengths alone.
class IntersectNode final : public Node {
public:
    IntersectNode(RunContext& run, const Step& step)
        : Node{run, step}, steady_{goal<IntersectionGoal>().steady}, changing_{goal<IntersectionGoal>().changing} {}

    void begin() override {
        steady_.forget();
        changing_.forget();
    }

    bool push(const Batch& in) override {
        // The steady list is mostly marked already, which makes a walk of the other this much cheaper for each entry.
        constexpr std::size_t bias = 16;
        steady_.use(run_.storage, in);
        changing_.use(run_.storage, in);
        return expand(in, [&](std::size_t row, Out& out) {
            steady_.move_to(row);
            changing_.move_to(row);
            const bool walks_changing = changing_.list().size() / bias <= steady_.list().size();
            const Linked walked = (walks_changing ? changing_ : steady_).list();
            return run_.meter->spend(walked.size()) && (walks_changing ? steady_ : changing_).give_common(walked, out);
        });
    }

private:
    Neighbours steady_;
    Neighbours changing_;
};

}  // namespace

std::unique_ptr<Node> make_intersect_node(RunContext& run, const Step& step) {
    return std::make_unique<IntersectNode>(run, step);
}

}  // namespace kith::detail::engine
