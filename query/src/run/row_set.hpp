// Numbers the distinct tuples of entities that it is shown.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "kith/core/detail/hints.hpp"
#include "kith/core/entity.hpp"

namespace kith::detail::engine {

/// All tuples have the same length. It is a hash table with linear probing, at most half full.
class RowSet {
public:
    [[nodiscard]] std::size_t size() const { return size_; }

    /// The tuple's number, which is `size() - 1` if it was new.
    KITH_INLINE std::size_t insert(std::span<const Index> tuple) {
        if (KITH_UNLIKELY(2 * size_ >= buckets_.size())) grow();
        const std::uint32_t hash = hash_of(tuple);
        Bucket& bucket = buckets_[place_of(tuple, hash)];
        if (bucket.number >= first_) return bucket.number - first_;
        if (tuple.size() > 1) tuples_.insert(tuples_.end(), tuple.begin(), tuple.end());
        bucket = {hash, first_ + static_cast<std::uint32_t>(size_)};
        return size_++;
    }

    [[nodiscard]] bool contains(std::span<const Index> tuple) const {
        return size_ != 0 && buckets_[place_of(tuple, hash_of(tuple))].number >= first_;
    }

    /// It takes constant time: the numbers in the buckets go on rising, and those from before count as empty.
    void clear() {
        constexpr std::uint32_t half_of_all = 1U << 31U;
        first_ += static_cast<std::uint32_t>(std::exchange(size_, 0));
        tuples_.clear();
        if (first_ < half_of_all) return;
        buckets_.clear();
        first_ = 1;
    }

private:
    struct Bucket {
        std::uint32_t hash = 0;
        std::uint32_t number = 0;
    };

    // No two tuples of one entity have the same hash, so those need not be stored.
    static std::uint32_t hash_of(std::span<const Index> tuple) {
        constexpr std::uint32_t golden = 0x9E3779B1;
        std::uint32_t hash = 0;
        for (const Index entity : tuple) hash = ((hash ^ hash >> 15U) + entity) * golden;
        return hash;
    }

    [[nodiscard]] std::size_t home_of(std::uint32_t hash) const {
        return static_cast<std::size_t>(std::uint64_t{hash} * buckets_.size() >> 32U);
    }

    // The tuple's bucket, or the empty one where it belongs.
    [[nodiscard]] KITH_INLINE std::size_t place_of(std::span<const Index> tuple, std::uint32_t hash) const {
        for (std::size_t place = home_of(hash);; place = (place + 1) & (buckets_.size() - 1)) {
            const Bucket bucket = buckets_[place];
            if (bucket.number < first_) return place;
            if (bucket.hash != hash) continue;
            if (tuple.size() <= 1) return place;
            if (std::equal(tuple.begin(), tuple.end(), &tuples_[(bucket.number - first_) * tuple.size()])) return place;
        }
    }

    KITH_NOINLINE void grow() {
        constexpr std::size_t least_buckets = 64;
        std::vector<Bucket> old(std::max(least_buckets, 2 * buckets_.size()));
        old.swap(buckets_);
        for (const Bucket bucket : old) {
            if (bucket.number < first_) continue;
            std::size_t place = home_of(bucket.hash);
            while (buckets_[place].number != 0) place = (place + 1) & (buckets_.size() - 1);
            buckets_[place] = bucket;
        }
    }

    std::vector<Bucket> buckets_;
    std::vector<Index> tuples_;
    /// What a bucket holds for the tuple numbered 0.
    std::uint32_t first_ = 1;
    std::size_t size_ = 0;
};

}  // namespace kith::detail::engine
