// The entries of adjacency lists.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kith/core/entity.hpp"

namespace kith::detail {

/// One end of a pair: the entity at the other end, and the position of the pair in that entity's list.
struct Link {
    Index entity;
    std::uint32_t twin;
};

/// The entities of a list of links, in order, without its holes: the links to entity 0.
class Linked {
public:
    class Iterator {
    public:
        using value_type = Index;
        using difference_type = std::ptrdiff_t;

        Iterator() = default;
        Iterator(const Link* at, const Link* end) : at_{at}, end_{end} {}

        Index operator*() const { return at_->entity; }
        Iterator& operator++() {
            do {
                ++at_;
            } while (at_ != end_ && at_->entity == 0);
            return *this;
        }
        Iterator operator++(int) {
            const Iterator before = *this;
            ++*this;
            return before;
        }
        friend bool operator==(const Iterator& a, const Iterator& b) { return a.at_ == b.at_; }

    private:
        const Link* at_ = nullptr;
        const Link* end_ = nullptr;
    };

    Linked() = default;
    /// `links` has this many holes, and neither starts nor ends with one.
    Linked(std::span<const Link> links, std::size_t holes = 0) : links_{links}, size_{links.size() - holes} {}

    [[nodiscard]] Iterator begin() const { return {links_.data(), links_.data() + links_.size()}; }
    [[nodiscard]] Iterator end() const { return {links_.data() + links_.size(), nullptr}; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return links_.empty(); }
    [[nodiscard]] Index front() const { return links_.front().entity; }
    [[nodiscard]] Index back() const { return links_.back().entity; }
    /// Removes the first entity from the view, and returns it.
    Index take_front() {
        const Index first = front();
        do {
            links_ = links_.subspan(1);
        } while (!links_.empty() && links_.front().entity == 0);
        --size_;
        return first;
    }
    /// The links themselves, for a loop that copies them in bulk. It has no holes if it is as long as `size()`.
    [[nodiscard]] std::span<const Link> links() const { return links_; }

private:
    std::span<const Link> links_;
    std::size_t size_ = 0;
};

}  // namespace kith::detail
