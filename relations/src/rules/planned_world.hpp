// The rulebook's view of a world with some ids added, of which none is a trait.
#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "kith/relations/detail/state.hpp"

namespace kith::detail {

/// Indexes from `first_new` on stand for entities that are yet to be made: those of `origin`, at that offset. The pairs
/// among them have kept to the rules there.
class PlannedWorld {
public:
    /// The additions are one edit's, in which a new exclusive pair displaces the old.
    PlannedWorld(const State& state, std::vector<Attachment> additions)
        : PlannedWorld{state, std::move(additions), nullptr} {}
    /// They come from another world, and displace nothing.
    PlannedWorld(const State& state, std::vector<Attachment> additions, const State* origin)
        : state_{state}, origin_{origin}, additions_{std::move(additions)} {
        std::ranges::sort(additions_, {}, key);
    }

    [[nodiscard]] static Index first_new(const State& state) {
        return static_cast<Index>(state.storage().entities.span());
    }

    /// Sorted. One that was given twice is there twice.
    [[nodiscard]] const std::vector<Attachment>& additions() const { return additions_; }

    [[nodiscard]] const State& before() const { return state_; }
    [[nodiscard]] bool is_new(Index entity) const { return entity >= first_new(state_); }
    [[nodiscard]] Traits traits(Index index) const {
        return is_new(index) ? origin_->traits(index - first_new(state_)) : state_.traits(index);
    }
    [[nodiscard]] bool lingers(Index entity) const { return !is_new(entity) && state_.lingers(entity); }
    [[nodiscard]] bool has(Attachment at) const { return is_added(at) || (is_old(at) && state_.owns(at)); }
    [[nodiscard]] std::size_t target_count(Index entity, Index relation) const {
        const auto first = std::ranges::lower_bound(additions_, key({entity, relation, 1}), {}, key);
        const auto end = std::ranges::upper_bound(additions_, key({entity, relation, ~Index{0}}), {}, key);
        const bool keeps_old = is_old({entity, relation}) && (origin_ || first == end);
        return static_cast<std::size_t>(end - first) + (keeps_old ? state_.targets(entity, relation).size() : 0);
    }
    /// Each pair has been checked against the world alone, or leads out of new entities. What is left is two pairs of
    /// the plan that point at each other.
    [[nodiscard]] bool closes_cycle(Attachment at) const { return is_added(at.reversed()); }

private:
    static std::tuple<Index, Index, Index> key(const Attachment& at) { return {at.entity, at.first, at.second}; }

    [[nodiscard]] bool is_added(Attachment at) const {
        return std::ranges::binary_search(additions_, key(at), {}, key);
    }
    [[nodiscard]] bool is_old(Attachment at) const { return !is_new(std::max({at.entity, at.first, at.second})); }

    const State& state_;
    const State* origin_;
    std::vector<Attachment> additions_;
};

}  // namespace kith::detail
