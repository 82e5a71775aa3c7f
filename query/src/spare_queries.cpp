// Lends out and takes back the world's idle queries.
#include "spare_queries.hpp"

#include "query_state.hpp"

namespace kith::detail::engine {

/// The world's share. Idle queries hold shares too, so it deletes them, and marks each place as taken for good.
class SpareQueries::Owner final : public QueryCache {
public:
    Owner() = default;
    Owner(const Owner&) = delete;
    Owner& operator=(const Owner&) = delete;
    ~Owner() override {
        // Any address other than null will do: nothing takes from a place once its world has let go.
        auto* const taken = reinterpret_cast<QueryState*>(spares.get());
        for (Entry& entry : spares->entries_) {
            if (entry.fields.load(std::memory_order_relaxed)) delete entry.idle.exchange(taken);
        }
    }

    const std::shared_ptr<SpareQueries> spares = std::make_shared<SpareQueries>();
};

const std::shared_ptr<SpareQueries>& SpareQueries::of(State& state) {
    QueryCache* cache = state.query_cache().get();
    if (!cache) cache = state.query_cache().offer(std::make_unique<Owner>());
    return static_cast<Owner*>(cache)->spares;
}

std::atomic<QueryState*>* SpareQueries::place_for(std::span<const TypedField> fields) {
    constexpr std::size_t most_probes = 32;
    const std::uint64_t hash = hash_combine(1, reinterpret_cast<std::uintptr_t>(fields.data())) >> 32U;
    for (std::size_t probe = 0; probe < most_probes; ++probe) {
        Entry& entry = entries_[(hash + probe) % entries_.size()];
        const TypedField* known = entry.fields.load(std::memory_order_relaxed);
        if (!known && entry.fields.compare_exchange_strong(known, fields.data())) return &entry.idle;
        if (known == fields.data()) return &entry.idle;
    }
    return nullptr;
}

// The fields are compared too, as an unloaded library's array may have had the same address.
QueryState* SpareQueries::take(std::atomic<QueryState*>& place, std::span<const TypedField> fields) {
    std::unique_ptr<QueryState> query{place.exchange(nullptr, std::memory_order_acquire)};
    if (!query) return nullptr;
    const State& state = query->state();
    const auto is_same = [&](const TypedField& resolved, const TypedField& asked) {
        return resolved.native == asked.native && resolved.writes == asked.writes &&
               resolved.optional == asked.optional && state.alive(resolved.type);
    };
    const bool fits = query->home.schema == state.storage().schema_version() &&
                      std::ranges::equal(query->query().typed, fields, is_same);
    return fits ? query.release() : nullptr;
}

void SpareQueries::put_back(QueryState* query) {
    if (std::atomic<QueryState*>* place = query->home.place; place && query->is_as_compiled()) {
        QueryState* vacant = nullptr;
        if (place->compare_exchange_strong(vacant, query, std::memory_order_release, std::memory_order_relaxed)) return;
    }
    delete query;
}

}  // namespace kith::detail::engine
