// The indexes of a world, where queries look for them.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "kith/relations/detail/state.hpp"

namespace kith::detail::engine {

class WorldIndex;

/// Each index lists itself for as long as it lives. It shares the list, as it may outlive the world.
struct IndexList {
    /// Null if the world has never had an index.
    [[nodiscard]] static const IndexList* of(const State& state) {
        const QueryCache* owner = state.indexes().get();
        return owner ? static_cast<const Owner*>(owner)->list.get() : nullptr;
    }
    [[nodiscard]] static std::shared_ptr<IndexList> ensure(State& state) {
        return static_cast<Owner*>(state.indexes().offer(std::make_unique<Owner>()))->list;
    }

    std::vector<WorldIndex*> indexes;
    /// Grows when one comes or goes.
    std::uint64_t version = 0;

private:
    struct Owner final : QueryCache {
        std::shared_ptr<IndexList> list = std::make_shared<IndexList>();
    };
};

}  // namespace kith::detail::engine
