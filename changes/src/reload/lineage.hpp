// Asks a question of an entity and all its ancestors.
#pragma once

#include <vector>

#include "kith/core/detail/index_map.hpp"
#include "kith/relations/detail/state.hpp"

namespace kith::detail::changes {

/// It remembers its answers, so many questions cost the entities on their ways together, however deep the tree.
class LineageTest {
public:
    LineageTest(const State& state, Callback<bool(Index)> test) : state_{state}, test_{std::move(test)} {}

    /// Whether the entity or an ancestor passes the test.
    [[nodiscard]] bool holds_for(Index entity) {
        way_.clear();
        for (; entity != 0 && !asked_.contains(entity) && !test_(entity); entity = state_.parent(entity))
            way_.push_back(entity);
        const bool holds = entity != 0 && (!asked_.contains(entity) || held_.contains(entity));
        for (const Index below : way_) {
            asked_.insert(below);
            if (holds) held_.insert(below);
        }
        return holds;
    }

private:
    const State& state_;
    Callback<bool(Index)> test_;
    IndexSet asked_;
    IndexSet held_;
    std::vector<Index> way_;
};

}  // namespace kith::detail::changes
