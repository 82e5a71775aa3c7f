// A sorted sequence that stays cheap to edit: a B-tree of two levels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

#include "kith/core/detail/allocated.hpp"

namespace kith::detail::engine {

/// Elements lie in short sorted leaves, none of which is empty. An edit shifts part of one leaf, and the list of leaves
/// only when one splits or joins. The caller supplies the order, as a test `is_before(element)` that holds of a prefix.
/// All leaves have the same room, and a few are kept in reserve, so a list whose size is steady allocates nothing.
template <class T>
class SortedList {
public:
    /// The place before an element, or the end. Any edit invalidates it.
    struct Position {
        std::size_t leaf;
        std::size_t offset;

        friend constexpr auto operator<=>(Position, Position) = default;
    };

    explicit SortedList(Allocator* allocator) : leaves_(allocator), spare_leaves_(allocator), lasts_(allocator) {}

    [[nodiscard]] MemoryUse memory_use() const {
        const std::size_t in_leaves =
            (leaves_.size() + spare_leaves_.size()) * Allocated::memory_use_of_object(sizeof(Room)).reserved;
        return MemoryUse{size_ * sizeof(T), in_leaves} + memory_use_of(leaves_) + memory_use_of(spare_leaves_) +
               memory_use_of(lasts_);
    }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] Position begin() const { return {0, 0}; }
    [[nodiscard]] Position end() const { return {leaves_.size(), 0}; }
    [[nodiscard]] const T& operator[](Position at) const { return leaves_[at.leaf].begin()[at.offset]; }

    [[nodiscard]] Position next(Position at) const {
        return at.offset + 1 < leaves_[at.leaf].size ? Position{at.leaf, at.offset + 1} : Position{at.leaf + 1, 0};
    }
    [[nodiscard]] Position previous(Position at) const {
        return at.offset != 0 ? Position{at.leaf, at.offset - 1} : Position{at.leaf - 1, leaves_[at.leaf - 1].size - 1};
    }
    /// The number of elements between two places. It costs a step for each leaf.
    [[nodiscard]] std::size_t distance(Position from, Position to) const {
        std::size_t count = to.offset;
        for (std::size_t leaf = from.leaf; leaf < to.leaf; ++leaf) count += leaves_[leaf].size;
        return count - from.offset;
    }

    /// The first element that fails the test.
    template <class IsBefore>
    [[nodiscard]] Position partition_point(IsBefore is_before) const {
        const auto leaf = static_cast<std::size_t>(std::ranges::partition_point(lasts_, is_before) - lasts_.begin());
        if (leaf == leaves_.size()) return end();
        const Leaf& elements = leaves_[leaf];
        return {leaf, static_cast<std::size_t>(std::ranges::partition_point(elements, is_before) - elements.begin())};
    }

    void assign(std::span<const T> sorted) {
        size_ = 0;
        const std::size_t count = (sorted.size() + fresh_leaf - 1) / fresh_leaf;
        while (leaves_.size() > count) remove_leaf(leaves_.size() - 1);
        leaves_.resize(count);
        lasts_.resize(leaves_.size());
        for (std::size_t i = 0; i < leaves_.size(); ++i) {
            Leaf& leaf = leaves_[i];
            if (!leaf.room) leaf = new_leaf();
            leaf.size = 0;
            leaf.append(sorted.subspan(size_, std::min(fresh_leaf, sorted.size() - size_)));
            lasts_[i] = leaf.back();
            size_ += leaf.size;
        }
    }

    void insert(Position at, const T& element) {
        if (leaves_.empty()) {
            leaves_.push_back(new_leaf());
            lasts_.push_back(element);
        } else if (at == end()) {
            at = {at.leaf - 1, leaves_.back().size};
        }
        Leaf& leaf = leaves_[at.leaf];
        std::copy_backward(leaf.begin() + at.offset, leaf.end(), leaf.end() + 1);
        leaf.begin()[at.offset] = element;
        ++leaf.size;
        lasts_[at.leaf] = leaf.back();
        ++size_;
        if (leaf.size == full_leaf) split(at.leaf);
    }

    void erase(Position at) {
        Leaf& leaf = leaves_[at.leaf];
        std::copy(leaf.begin() + at.offset + 1, leaf.end(), leaf.begin() + at.offset);
        --size_;
        if (--leaf.size == 0) return remove_leaf(at.leaf);
        lasts_[at.leaf] = leaf.back();
        if (leaf.size >= thin_leaf || leaves_.size() == 1) return;
        join_with_next(at.leaf + 1 < leaves_.size() ? at.leaf : at.leaf - 1);
    }

private:
    static constexpr std::size_t full_leaf = 128;
    static constexpr std::size_t fresh_leaf = 112;
    static constexpr std::size_t thin_leaf = 32;

    struct Room : Allocated {
        T elements[full_leaf];
    };
    struct Leaf {
        std::unique_ptr<Room> room;
        std::size_t size = 0;

        [[nodiscard]] T* begin() const { return room->elements; }
        [[nodiscard]] T* end() const { return begin() + size; }
        [[nodiscard]] const T& back() const { return begin()[size - 1]; }
        void append(std::span<const T> more) {
            std::ranges::copy(more, end());
            size += more.size();
        }
    };

    template <class List>
    static auto nth(List& list, std::size_t i) {
        return list.begin() + static_cast<std::ptrdiff_t>(i);
    }

    Leaf new_leaf() {
        if (spare_leaves_.empty()) return {std::unique_ptr<Room>{new (lasts_.get_allocator().allocator) Room}};
        Leaf leaf{std::move(spare_leaves_.back().room)};
        spare_leaves_.pop_back();
        return leaf;
    }

    void split(std::size_t leaf) {
        Leaf& lower = leaves_[leaf];
        Leaf upper = new_leaf();
        upper.append({lower.begin() + lower.size / 2, lower.end()});
        lower.size /= 2;
        lasts_.insert(nth(lasts_, leaf), lower.back());
        leaves_.insert(nth(leaves_, leaf + 1), std::move(upper));
    }

    // A thin leaf stays if its neighbour is nearly full.
    void join_with_next(std::size_t leaf) {
        const Leaf& next = leaves_[leaf + 1];
        if (leaves_[leaf].size + next.size >= full_leaf) return;
        leaves_[leaf].append({next.begin(), next.end()});
        lasts_[leaf] = leaves_[leaf].back();
        remove_leaf(leaf + 1);
    }

    void remove_leaf(std::size_t leaf) {
        spare_leaves_.push_back(std::move(leaves_[leaf]));
        leaves_.erase(nth(leaves_, leaf));
        lasts_.erase(nth(lasts_, leaf));
        spare_leaves_.resize(std::min(spare_leaves_.size(), 8 + leaves_.size() / 2));
    }

    Vector<Leaf> leaves_;
    Vector<Leaf> spare_leaves_;
    Vector<T> lasts_;  // a copy of each leaf's last, so that a search touches one leaf only
    std::size_t size_ = 0;
};

}  // namespace kith::detail::engine
