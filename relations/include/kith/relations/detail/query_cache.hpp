// What the query module keeps in a world, which knows nothing of queries.
#pragma once

#include <atomic>
#include <memory>

namespace kith::detail {

/// Dropping it changes no answer.
class QueryCache {
public:
    virtual ~QueryCache() = default;
};

/// Owns a world's cache. Threads that read the world may `get` and `offer` at once.
class QueryCacheHolder {
public:
    QueryCacheHolder() = default;
    QueryCacheHolder(const QueryCacheHolder&) = delete;
    QueryCacheHolder& operator=(const QueryCacheHolder&) = delete;
    ~QueryCacheHolder() { drop(); }

    [[nodiscard]] QueryCache* get() const { return cache_.load(std::memory_order_acquire); }
    /// Keeps this cache unless there is one by now, and returns the one that it has.
    QueryCache* offer(std::unique_ptr<QueryCache> cache) {
        QueryCache* present = nullptr;
        return cache_.compare_exchange_strong(present, cache.get()) ? cache.release() : present;
    }
    /// Gives its memory back. No other thread may be using the world.
    void drop() { delete cache_.exchange(nullptr); }

private:
    std::atomic<QueryCache*> cache_ = nullptr;
};

}  // namespace kith::detail
