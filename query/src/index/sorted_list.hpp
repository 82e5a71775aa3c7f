// A sorted sequence that stays cheap to edit: a B-tree of two levels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace kith::detail::engine {

/// Elements lie in short sorted leaves, none of which is empty. An edit shifts part of one leaf, and the list of leaves
/// only when one splits or joins. The caller supplies the order, as a test `is_before(element)` that holds of a prefix.
template <class T>
class SortedList {
public:
    /// The place before an element, or the end. Any edit invalidates it.
    struct Position {
        std::size_t leaf;
        std::size_t offset;

        friend constexpr auto operator<=>(Position, Position) = default;
    };

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] Position begin() const { return {0, 0}; }
    [[nodiscard]] Position end() const { return {leaves_.size(), 0}; }
    [[nodiscard]] const T& operator[](Position at) const { return leaves_[at.leaf][at.offset]; }

    [[nodiscard]] Position next(Position at) const {
        return at.offset + 1 < leaves_[at.leaf].size() ? Position{at.leaf, at.offset + 1} : Position{at.leaf + 1, 0};
    }
    [[nodiscard]] Position previous(Position at) const {
        return at.offset != 0 ? Position{at.leaf, at.offset - 1}
                              : Position{at.leaf - 1, leaves_[at.leaf - 1].size() - 1};
    }
    /// The number of elements between two places. It costs a step for each leaf.
    [[nodiscard]] std::size_t distance(Position from, Position to) const {
        std::size_t count = to.offset;
        for (std::size_t leaf = from.leaf; leaf < to.leaf; ++leaf) count += leaves_[leaf].size();
        return count - from.offset;
    }

    /// The first element that fails the test.
    template <class IsBefore>
    [[nodiscard]] Position partition_point(IsBefore is_before) const {
        const auto leaf = static_cast<std::size_t>(std::ranges::partition_point(lasts_, is_before) - lasts_.begin());
        if (leaf == leaves_.size()) return end();
        const std::vector<T>& elements = leaves_[leaf];
        return {leaf, static_cast<std::size_t>(std::ranges::partition_point(elements, is_before) - elements.begin())};
    }

    void assign(std::span<const T> sorted) {
        *this = {};
        for (std::size_t first = 0; first < sorted.size(); first += fresh_leaf) {
            const std::span<const T> part = sorted.subspan(first, std::min(fresh_leaf, sorted.size() - first));
            leaves_.emplace_back(part.begin(), part.end());
            lasts_.push_back(part.back());
        }
        size_ = sorted.size();
    }

    void insert(Position at, const T& element) {
        if (leaves_.empty()) return assign({&element, 1});
        if (at == end()) at = {at.leaf - 1, leaves_.back().size()};
        std::vector<T>& leaf = leaves_[at.leaf];
        leaf.insert(nth(leaf, at.offset), element);
        lasts_[at.leaf] = leaf.back();
        ++size_;
        if (leaf.size() == full_leaf) split(at.leaf);
    }

    void erase(Position at) {
        std::vector<T>& leaf = leaves_[at.leaf];
        leaf.erase(nth(leaf, at.offset));
        --size_;
        if (leaf.empty()) return remove_leaf(at.leaf);
        lasts_[at.leaf] = leaf.back();
        if (leaf.size() >= thin_leaf || leaves_.size() == 1) return;
        join_with_next(at.leaf + 1 < leaves_.size() ? at.leaf : at.leaf - 1);
    }

private:
    static constexpr std::size_t full_leaf = 128;
    static constexpr std::size_t fresh_leaf = 96;
    static constexpr std::size_t thin_leaf = 16;

    template <class Vector>
    static auto nth(Vector& vector, std::size_t i) {
        return vector.begin() + static_cast<std::ptrdiff_t>(i);
    }

    void split(std::size_t leaf) {
        std::vector<T>& lower = leaves_[leaf];
        std::vector<T> upper(nth(lower, lower.size() / 2), lower.end());
        lower.resize(lower.size() / 2);
        lasts_.insert(nth(lasts_, leaf), lower.back());
        leaves_.insert(nth(leaves_, leaf + 1), std::move(upper));
    }

    void join_with_next(std::size_t leaf) {
        leaves_[leaf].insert(leaves_[leaf].end(), leaves_[leaf + 1].begin(), leaves_[leaf + 1].end());
        lasts_[leaf] = leaves_[leaf].back();
        remove_leaf(leaf + 1);
        if (leaves_[leaf].size() >= full_leaf) split(leaf);
    }

    void remove_leaf(std::size_t leaf) {
        leaves_.erase(nth(leaves_, leaf));
        lasts_.erase(nth(lasts_, leaf));
    }

    std::vector<std::vector<T>> leaves_;
    std::vector<T> lasts_;  // a copy of each leaf's last, so that a search touches one leaf only
    std::size_t size_ = 0;
};

}  // namespace kith::detail::engine
