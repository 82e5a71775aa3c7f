// What the steps of a load ask about an earlier load of the same file. Only a reload has one.
#pragma once

#include <cstdint>
#include <string_view>

#include "kith/relations/detail/attachment.hpp"

namespace kith::detail::files {

/// Entities are given by their index in `FileEntities`.
class EarlierLoad {
public:
    /// The world's entity for a name under a parent, which may have been renamed or moved since; or 0.
    [[nodiscard]] virtual Index child(Index parent, std::string_view name) = 0;
    /// The world's entity for the id of an unnamed record, or 0.
    [[nodiscard]] virtual Index unnamed(std::uint64_t id) = 0;
    /// The parent that the file gives one of the world's entities.
    [[nodiscard]] virtual Index parent(Index entity) const = 0;
    /// Whether a new index stands for an entity that the file knew, and that has been deleted since.
    [[nodiscard]] virtual bool was_deleted(Index entity) = 0;
    /// Whether the file's definition of a type is to take the place of the world's.
    [[nodiscard]] virtual bool redefines(Index entity) const = 0;
    /// Whether the world has a trait only because the file gave it.
    [[nodiscard]] virtual bool gave(Attachment trait) const = 0;

protected:
    ~EarlierLoad() = default;
};

}  // namespace kith::detail::files
