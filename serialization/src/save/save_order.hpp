// The entities of a world in the order of a file, and the text that refers to each.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <string_view>
#include <vector>

#include "kith/relations/detail/state.hpp"

namespace kith::detail::files {

class SaveOrder {
public:
    explicit SaveOrder(const State& state);

    /// Depth first, without built-ins. Siblings go by name, and after them unnamed ones by label.
    [[nodiscard]] std::span<const Index> entities() const { return order_; }
    /// Whether the entity is referred to as `#N`: it has no name, or its path would be long.
    [[nodiscard]] bool goes_by_id(Index entity) const { return members_[entity].by_id; }
    /// Whether the entity and all its ancestors have names.
    [[nodiscard]] bool is_fully_named(Index entity) const { return members_[entity].fully_named; }
    /// The text, which lasts as long as this does.
    std::string_view reference(Index entity) {
        const Member& member = members_[entity];
        return member.text ? std::string_view{member.text, member.length} : spell(entity);
    }

private:
    struct Member {
        const char* text = nullptr;  // made on first use
        std::uint16_t length = 0;    // until then, an estimate
        bool by_id = false;
        bool fully_named = false;
    };
    struct Sibling {
        std::string_view name;
        Index entity;
    };

    void add_trees(std::vector<Sibling>& pending);
    void sort_for_popping(std::span<Sibling> siblings) const;
    void add(const Sibling& sibling);
    std::string_view spell(Index entity);

    const State& state_;
    std::vector<Index> order_;
    std::vector<Member> members_;  // by index
    std::pmr::monotonic_buffer_resource texts_;
};

}  // namespace kith::detail::files
