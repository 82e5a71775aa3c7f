// How deep entities lie in a relation, for `cascade`.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kith/core/detail/relation.hpp"
#include "kith/core/detail/scratch.hpp"

namespace kith::detail::engine {

/// An entity's depth is its longest path to a root. A pair that closes a cycle counts for nothing.
///
/// It remembers the depth of each target that it has passed, and if it knows an entity's, it knows those of all above.
class Depths {
public:
    /// `restart` must follow.
    Depths() = default;
    explicit Depths(const Relation& pairs) : pairs_{&pairs} {}

    /// Forgets all that it knows, and keeps its memory.
    void restart(const Relation& pairs);

    /// Finds the depth of every target. In ascending order that reads memory once through, which rows may not.
    void find_all();
    /// The greatest depth that `find_all` met.
    [[nodiscard]] std::uint32_t deepest() const { return deepest_; }
    /// Writes the depth of each entity.
    void find(std::span<const Index> entities, std::uint32_t* depths);
    /// For a relation without cycles, in which `edited` have gained or lost pairs: forgets the depths that may have
    /// changed, and appends all entities below those to `affected`.
    void forget_below(std::span<const Index> edited, std::vector<Index>& affected);

private:
    struct Frame {
        Index entity;
        std::uint32_t next = 0;
        std::uint32_t depth = 0;
    };
    static constexpr std::uint32_t being_searched = ~0U;

    /// `parent` is the entity's only target, or 0 if it has none or several.
    std::uint32_t depth_below(Index parent, Index entity) {
        const std::uint32_t depth = parent != 0 ? below_.get(parent) : 0;
        return KITH_LIKELY(depth != 0) ? depth : search(entity);
    }
    KITH_NOINLINE std::uint32_t search(Index entity);
    [[nodiscard]] bool agrees_with_targets(Index entity) const;

    const Relation* pairs_ = nullptr;
    IndexMap<std::uint32_t> below_;  // for a target, one more than its depth
    std::vector<Frame> stack_;
    ScratchShelf scratch_;
    std::uint32_t deepest_ = 0;
};

}  // namespace kith::detail::engine
