// Deletes the entities whose records have gone from a file, but no type or tag that something else still has.
#pragma once

#include <span>
#include <vector>

#include "kith/relations/detail/state.hpp"

namespace kith::detail::changes {

/// A *definition* is a type, or a tag or relation that is in use. Whether one is needed shows only once the other
/// entities have gone, and instances have followed their prefabs. So the deletion has two steps. Neither calls
/// `finish`.
class DroppedEntities {
public:
    explicit DroppedEntities(State& state) : state_{state} {}

    /// Deletes all but the definitions, and what those cannot be without: their ancestors and constants.
    Result<> delete_content(std::span<const Index> doomed);
    /// Deletes those of the rest that nothing else needs.
    Result<> delete_unused_definitions();

private:
    [[nodiscard]] bool is_definition(Index entity) const;
    [[nodiscard]] std::vector<Index> with_descendants(std::span<const Index> doomed) const;
    [[nodiscard]] bool is_needed_elsewhere(Index entity) const;
    void list_constants(Index entity, std::vector<Index>& found) const;
    void list_needs(Index entity, std::vector<Index>& needs) const;

    State& state_;
    IndexSet doomed_;
    IndexSet put_off_;
    std::vector<Entity> put_off_handles_;
};

}  // namespace kith::detail::changes
