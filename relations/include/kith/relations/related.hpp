// A view of the targets or the sources of a relation.
#pragma once

#include <cstddef>
#include <vector>

#include "kith/core/detail/entity_index.hpp"
#include "kith/core/detail/link.hpp"

namespace kith {

/// The entities at the other end of an entity's pairs. A structural edit invalidates it: to edit, take `to_vector()`.
class Related {
public:
    class Iterator {
    public:
        using value_type = Entity;
        using difference_type = std::ptrdiff_t;

        Iterator() = default;
        Iterator(const detail::EntityIndex* entities, detail::Linked::Iterator at) : entities_{entities}, at_{at} {}

        Entity operator*() const { return entities_->handle(*at_); }
        Iterator& operator++() {
            ++at_;
            return *this;
        }
        Iterator operator++(int) { return {entities_, at_++}; }
        friend bool operator==(const Iterator&, const Iterator&) = default;

    private:
        const detail::EntityIndex* entities_ = nullptr;
        detail::Linked::Iterator at_;
    };

    Related() = default;
    Related(const detail::EntityIndex& entities, detail::Linked linked) : entities_{&entities}, linked_{linked} {}

    [[nodiscard]] Iterator begin() const { return {entities_, linked_.begin()}; }
    [[nodiscard]] Iterator end() const { return {entities_, linked_.end()}; }
    [[nodiscard]] std::size_t size() const { return linked_.size(); }
    [[nodiscard]] bool empty() const { return linked_.empty(); }
    /// A copy that survives edits.
    [[nodiscard]] std::vector<Entity> to_vector() const;

private:
    const detail::EntityIndex* entities_ = nullptr;
    detail::Linked linked_;
};

}  // namespace kith
