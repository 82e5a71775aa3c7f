// A view of the targets or the sources of a relation.
#pragma once

#include <cstddef>
#include <span>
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
        Iterator(const detail::EntityIndex* entities, const detail::Link* at, const detail::Link* end)
            : entities_{entities}, at_{at}, end_{end} {
            skip_holes();
        }

        Entity operator*() const { return entities_->handle(at_->entity); }
        Iterator& operator++() { return ++at_, skip_holes(), *this; }
        Iterator operator++(int) { return std::exchange(*this, ++Iterator{*this}); }
        friend bool operator==(const Iterator&, const Iterator&) = default;

    private:
        void skip_holes() {
            while (at_ != end_ && at_->entity == 0) ++at_;
        }

        const detail::EntityIndex* entities_ = nullptr;
        const detail::Link* at_ = nullptr;
        const detail::Link* end_ = nullptr;
    };

    Related() = default;
    Related(const detail::EntityIndex& entities, std::span<const detail::Link> links, std::size_t holes)
        : entities_{&entities}, first_{links.data()}, last_{links.data() + links.size()}, size_{links.size() - holes} {}

    [[nodiscard]] Iterator begin() const { return {entities_, first_, last_}; }
    [[nodiscard]] Iterator end() const { return {entities_, last_, last_}; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    /// A copy that survives edits.
    [[nodiscard]] std::vector<Entity> to_vector() const;

private:
    const detail::EntityIndex* entities_ = nullptr;
    const detail::Link* first_ = nullptr;
    const detail::Link* last_ = nullptr;
    std::size_t size_ = 0;
};

}  // namespace kith
