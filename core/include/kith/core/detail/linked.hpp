// A view of an adjacency list.
#pragma once

#include <cstddef>
#include <span>

#include "kith/core/detail/link.hpp"

namespace kith::detail {

/// The entities of a list of links, in order, without its holes.
class Linked {
public:
    Linked() = default;
    /// `links` has this many holes, and neither starts nor ends with one.
    Linked(std::span<const Link> links, std::size_t holes = 0) : links_{links}, size_{links.size() - holes} {}

    [[nodiscard]] LinkIterator begin() const { return {links_.data(), links_.data() + links_.size()}; }
    [[nodiscard]] LinkIterator end() const { return {links_.data() + links_.size(), nullptr}; }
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
