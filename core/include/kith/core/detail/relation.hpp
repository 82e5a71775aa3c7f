// The pairs of one relation, seen from both ends.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kith/core/callback.hpp"
#include "kith/core/detail/linked.hpp"
#include "kith/core/detail/list_map.hpp"
#include "kith/core/detail/pool.hpp"

namespace kith::detail {

/// Adding, finding and removing a pair take amortised constant time at any degree.
///
///     targets(Moon)  = [ {Earth, 1} ]
///     sources(Earth) = [ {Station, 0}, {Moon, 0} ]
///
/// Removing a pair moves the last of each list into its place, unless the sources' order is to be kept: then it
/// leaves a hole, a link to entity 0, which `sources` skips. A list never ends in a hole, and is at most half holes
/// unless its positions are pinned. An edit that runs out of memory changes nothing.
class Relation : public Allocated {
public:
    static constexpr std::uint32_t absent = ~0U;

    /// How removing a pair treats its target's other sources.
    struct Removal {
        bool keeps_order = false;
        /// Holes are not closed, so that `put_back` can reverse the removal.
        bool pins_positions = false;
    };
    /// Where a pair was, for `put_back`.
    struct Position {
        std::uint32_t in_targets;
        std::uint32_t in_sources;
        std::uint32_t source_links;  // how many its target had, with holes
        bool kept_order;
    };

    /// `type` is that of the pairs' values, or null.
    explicit Relation(const Type* type, Allocator* allocator = nullptr);

    [[nodiscard]] MemoryUse memory_use() const;
    /// The number of pairs.
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t source_count() const { return targets_.size(); }
    [[nodiscard]] std::size_t target_count() const { return sources_.size(); }
    /// Appends each entity that has a pair, in ascending order.
    void all_sources(std::vector<Index>& out) const { targets_.keys(out); }
    /// Appends each entity that is the target of a pair, in ascending order.
    void all_targets(std::vector<Index>& out) const { sources_.keys(out); }

    [[nodiscard]] KITH_INLINE std::span<const Link> targets(Index source) const { return targets_.get(source); }
    [[nodiscard]] KITH_INLINE Linked sources(Index target) const {
        if (KITH_LIKELY(holes_.empty())) return {source_links(target)};
        const Holes holes = holes_.get(target);
        return {source_links(target).subspan(holes.leading), holes.count - holes.leading};
    }
    /// The list behind `sources`, with its holes.
    [[nodiscard]] KITH_INLINE std::span<const Link> source_links(Index target) const { return sources_.get(target); }
    /// The first target, or 0.
    [[nodiscard]] KITH_INLINE Index target(Index source) const {
        const auto links = targets(source);
        return links.empty() ? 0 : links[0].entity;
    }
    /// The target if there is just one, and else 0.
    [[nodiscard]] KITH_INLINE Index only_target(Index source) const {
        const auto links = targets(source);
        return links.size() == 1 ? links[0].entity : 0;
    }

    /// Writes the `only_target` of each source.
    void only_targets(std::span<const Index> sources, Index* out) const;

    /// The pair's position in `targets(source)`, or `absent`.
    [[nodiscard]] KITH_INLINE std::uint32_t find(Index source, Index target) const {
        const auto links = targets(source);
        const std::size_t count = links.size() < scanned ? links.size() : scanned;
        for (std::uint32_t i = 0; i < count; ++i) {
            if (links[i].entity == target) return i;
        }
        const std::uint32_t* position = links.size() > scanned ? overflow_.find(pack(source, target)) : nullptr;
        return position ? *position : absent;
    }

    /// The value of the pair at a position in `targets(source)`, or null if pairs have none.
    [[nodiscard]] void* value(Index source, std::uint32_t position) const {
        return values ? values->at(slots_.at(source, position)) : nullptr;
    }
    /// Its slot in `values`.
    [[nodiscard]] std::uint32_t slot(Index source, std::uint32_t position) const { return slots_.at(source, position); }
    /// Its stamp, or null.
    [[nodiscard]] Stamp* stamp(Index source, std::uint32_t position) const {
        return values ? values->stamp(slots_.at(source, position)) : nullptr;
    }

    /// Starts to load what checking and adding a pair will read.
    KITH_INLINE void prefetch(Index source, Index target) const {
        targets_.prefetch(source);
        sources_.prefetch(source);
        sources_.prefetch(target);
    }
    /// Adds a pair that is not there. Returns the memory in which the caller constructs its value, if it has one.
    void* insert(Index source, Index target, Tick now);
    void erase(Index source, std::uint32_t position, Removal removal);
    /// Gives a source's only pair, which has no value, another target.
    void retarget(Index source, Index target, Removal removal);
    /// After this, a removal of one of the target's sources cannot fail.
    void prepare_removal(Index target, Removal removal) {
        if (KITH_UNLIKELY(removal.keeps_order)) holes_.make_room(target);
    }
    /// Moves a source's newest pair to where it was among its targets before it was erased.
    void put_back_in_targets(Index source, Position position);
    /// The same among its target's sources. It stays last if their list is not as the removal left it.
    void put_back_in_sources(Index target, Position position);
    /// Has the pairs at two positions of a source's targets trade places.
    void swap_targets(Index source, std::uint32_t a, std::uint32_t b);
    /// Closes the holes among a target's sources, and has one trade places with the one at a position.
    void move_among_sources(Index source, Index target, std::uint32_t position);
    /// Closes the holes that pinned positions have kept open, if they are many.
    void unpin(Index target);
    /// Puts a target's sources in the given order, which lists each of them once.
    void reorder(Index target, std::span<const Index> order);
    void shrink();

    // Filling a new relation that has no values, in three steps. If one fails, the relation can only be destroyed.

    /// A hint, beforehand: how many sources and targets there will be, and the highest of each.
    void expect_ends(std::size_t source_total, Index highest_source, std::size_t target_total, Index highest_target) {
        targets_.expect(source_total, highest_source);
        sources_.expect(target_total, highest_target);
    }
    /// First, once for each target: how many sources it will have, which is at least one.
    void expect_sources(Index target, std::uint32_t count);
    /// Then, once for each source: all its pairs, each with its place among the sources of its target. False if a place
    /// is not one that was expected, or is taken, or if a target comes twice. In the end every place must be taken.
    [[nodiscard]] bool fill_targets(Index source, std::span<const Link> links);
    /// Last, if pairs have values: `construct(i, memory)` makes that of the i-th pair of these, all the sources.
    void fill_values(const Type& type, std::span<const Index> in_order,
                     FunctionRef<void(std::size_t, void*)> construct);

    std::optional<Pool> values;
    /// The storage's edit count when a pair last came or went.
    std::uint64_t edited = 0;

private:
    static constexpr std::uint32_t scanned = 32;  // a source's later targets are found by hash

    struct Holes {
        std::uint32_t count;
        std::uint32_t leading;  // those before the first source, so that emptying a queue from its front is linear

        explicit operator bool() const { return count != 0; }
    };

    void remove_source_among_holes(Index target, std::uint32_t position, Removal removal);
    void remove_source(Index target, std::uint32_t position, Removal removal);
    void link(Index source, Index target, std::uint32_t position);
    void note_holes(Index target, Holes holes);
    void close_holes(Index target);

    ListMap<Link> targets_;
    ListMap<Link> sources_;
    ListMap<std::uint32_t> slots_;  // in `values`, parallel to `targets_`
    FlatMap<std::uint64_t, std::uint32_t> overflow_;
    IndexMap<Holes> holes_;
    std::size_t size_ = 0;
};

}  // namespace kith::detail
