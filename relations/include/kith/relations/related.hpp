// A view of the targets or the sources of a relation.
#pragma once

#include <cstddef>
#include <vector>

#include "kith/core/detail/entity_index.hpp"
#include "kith/core/detail/link.hpp"

namespace kith {

namespace detail {
class Linked;
}

/// The entities at the other end of an entity's pairs. A structural edit invalidates it: to edit, take `to_vector()`.
class Related {
public:
    class Iterator {
    public:
        using value_type = Entity;
        using difference_type = std::ptrdiff_t;

        Iterator() = default;
        Iterator(const detail::EntityIndex* entities, detail::LinkIterator at) : entities_{entities}, at_{at} {}

        Entity operator*() const { return entities_->handle(*at_); }
        Iterator& operator++() {
            ++at_;
            return *this;
        }
        Iterator operator++(int) { return {entities_, at_++}; }
        friend bool operator==(const Iterator&, const Iterator&) = default;

    private:
        const detail::EntityIndex* entities_ = nullptr;
        detail::LinkIterator at_;
    };

    Related() = default;
    Related(const detail::EntityIndex& entities, const detail::Linked& linked);

    [[nodiscard]] Iterator begin() const { return {entities_, begin_}; }
    [[nodiscard]] Iterator end() const { return {entities_, end_}; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    /// A copy that survives edits.
    [[nodiscard]] std::vector<Entity> to_vector() const;

private:
    const detail::EntityIndex* entities_ = nullptr;
    detail::LinkIterator begin_;
    detail::LinkIterator end_;
    std::size_t size_ = 0;
};

}  // namespace kith
