// The entities that a spatial search finds.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "kith/core/detail/hints.hpp"
#include "kith/core/entity.hpp"

namespace kith::detail::engine {

/// A list that needs no allocation while it is short, so that each search can have its own and threads share nothing.
class FoundEntities {
public:
    static constexpr std::size_t short_list = 256;

    FoundEntities() {}  // NOLINT(*-equals-default): that would zero the buffer
    FoundEntities(const FoundEntities&) = delete;
    FoundEntities& operator=(const FoundEntities&) = delete;
    ~FoundEntities() = default;

    [[nodiscard]] std::span<const Index> entities() const { return {data_, size_}; }
    [[nodiscard]] std::size_t size() const { return size_; }
    void clear() { size_ = 0; }

    /// Room for this many more, of which `keep_up_to` then says how many were written.
    [[nodiscard]] KITH_INLINE Index* room_for(std::size_t count) {
        if (KITH_UNLIKELY(size_ + count > capacity_)) grow(size_ + count);
        return data_ + size_;
    }
    void keep_up_to(const Index* end) { size_ = static_cast<std::size_t>(end - data_); }

    /// Sorts them, given that they are distinct. For a few it counts the smaller ones of each, which takes no branch
    /// and is vectorised.
    void sort() {
        constexpr std::size_t few = 64;
        constexpr std::size_t lanes = 8;
        if (size_ > few) return std::sort(data_, data_ + size_);
        std::array<Index, few> unsorted{};
        std::array<Index, few> ranks;
        std::copy_n(data_, size_, unsorted.begin());
        for (std::size_t first = 0; first < size_; first += lanes) {
            std::array<Index, lanes> smaller{};
            for (std::size_t other = 0; other < size_; ++other) {
                for (std::size_t lane = 0; lane < lanes; ++lane)
                    smaller[lane] += unsorted[other] < unsorted[first + lane] ? 1U : 0U;
            }
            std::ranges::copy(smaller, &ranks[first]);
        }
        for (std::size_t i = 0; i < size_; ++i) data_[ranks[i]] = unsorted[i];
    }

private:
    KITH_NOINLINE void grow(std::size_t capacity) {
        std::vector<Index> larger(std::max(capacity, 2 * capacity_));
        std::copy_n(data_, size_, larger.begin());
        heap_ = std::move(larger);
        data_ = heap_.data();
        capacity_ = heap_.size();
    }

    std::array<Index, short_list> buffer_;
    std::vector<Index> heap_;
    Index* data_ = buffer_.data();
    std::size_t size_ = 0;
    std::size_t capacity_ = buffer_.size();
};

}  // namespace kith::detail::engine
