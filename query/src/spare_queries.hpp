// The queries without text that a world keeps between uses, so that `world.query<A, B>().each(f)` compiles once.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <span>

#include "kith/query/detail/block.hpp"
#include "kith/relations/detail/state.hpp"

namespace kith::detail::engine {

/// It has a place for one idle query of each list of field types. Making such a query takes the idle one if there is
/// one, and destroying it puts it back. Any thread may do either, and a query may be destroyed after its world.
class SpareQueries {
public:
    /// Where a query goes when it is destroyed.
    struct Home {
        std::shared_ptr<SpareQueries> spares;
        /// Null for a query that is just deleted.
        std::atomic<QueryState*>* place = nullptr;
        /// The storage's schema version when the query was resolved.
        std::uint64_t schema = 0;
    };

    /// The world's own, made on first use.
    static const std::shared_ptr<SpareQueries>& of(State& state);

    /// The place for the queries of a `Query<T...>`, whose `fields` are a static array. Null if there is no room.
    std::atomic<QueryState*>* place_for(std::span<const TypedField> fields);
    /// Takes the idle query at a place, if there is one and resolving the fields anew would give the same.
    static QueryState* take(std::atomic<QueryState*>& place, std::span<const TypedField> fields);
    /// Puts a query in its home if that is free, and else deletes it.
    static void put_back(QueryState* query);

private:
    class Owner;

    struct Entry {
        std::atomic<const TypedField*> fields = nullptr;
        std::atomic<QueryState*> idle = nullptr;
    };

    std::array<Entry, 512> entries_;
};

}  // namespace kith::detail::engine
