// The entries of adjacency lists.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kith/core/entity.hpp"

namespace kith::detail {

/// One end of a pair: the entity at the other end, and the position of the pair in that entity's list.
struct Link {
    Index entity;
    std::uint32_t twin;
};

/// Steps through the entities of a list of links, and over its holes: the links to entity 0.
class LinkIterator {
public:
    using value_type = Index;
    using difference_type = std::ptrdiff_t;

    LinkIterator() = default;
    LinkIterator(const Link* at, const Link* end) : at_{at}, end_{end} {}

    Index operator*() const { return at_->entity; }
    LinkIterator& operator++() {
        do {
            ++at_;
        } while (at_ != end_ && at_->entity == 0);
        return *this;
    }
    LinkIterator operator++(int) {
        const LinkIterator before = *this;
        ++*this;
        return before;
    }
    friend bool operator==(const LinkIterator& a, const LinkIterator& b) { return a.at_ == b.at_; }

private:
    const Link* at_ = nullptr;
    const Link* end_ = nullptr;
};

}  // namespace kith::detail
