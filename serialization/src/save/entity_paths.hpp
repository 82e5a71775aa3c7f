// The text by which a file refers to each entity.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <string>
#include <string_view>
#include <vector>

#include "kith/relations/detail/contents_view.hpp"

namespace kith::detail::files {

/// Everything is worked out on first use, so the cost follows the entities asked about and their ancestors.
class EntityPaths {
public:
    explicit EntityPaths(const ContentsView& world) : world_{world} {}

    /// Whether the entity is referred to as `#N`: it has no name, or its path would be long.
    [[nodiscard]] bool goes_by_id(Index entity) { return spelling_of(entity).by_id; }
    /// Whether the entity and all its ancestors have names.
    [[nodiscard]] bool is_fully_named(Index entity) { return spelling_of(entity).fully_named; }
    /// The text, which lasts as long as this does.
    [[nodiscard]] std::string_view of(Index entity) {
        const Spelling& spelling = spelling_of(entity);
        return spelling.text ? std::string_view{spelling.text, spelling.length} : spell(entity);
    }

private:
    struct Spelling {
        explicit operator bool() const { return nominal_length != 0; }

        const char* text;  // made on first use
        std::uint16_t length;
        std::uint8_t nominal_length;  // without escapes, and with a fixed length for `#N`
        bool by_id;
        bool fully_named;
    };

    Spelling& spelling_of(Index entity) {
        Spelling* known = spellings_.find(entity);
        return known ? *known : describe_with_ancestors(entity);
    }
    Spelling& describe_with_ancestors(Index entity);
    Spelling& describe(Index entity, Index parent, Spelling of_parent);
    std::string_view spell(Index entity);

    ContentsView world_;
    IndexMap<Spelling> spellings_;
    std::pmr::monotonic_buffer_resource texts_;
    std::vector<Index> undescribed_;
    std::string scratch_;
};

}  // namespace kith::detail::files
