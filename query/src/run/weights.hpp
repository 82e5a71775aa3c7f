// The weight of a row: how many rows of the answer it stands for, in a plan that only counts them.
#pragma once

#include <bit>
#include <cstdint>

#include "run/node.hpp"

namespace kith::detail::engine {

/// A number of rows. It is exact below 2^63, and a double from there on, as twenty hops can have more paths than that.
class Weight {
public:
    Weight() = default;
    /// `rows` is below 2^63.
    explicit Weight(std::uint64_t rows) : bits_{rows} {}

    [[nodiscard]] bool is_exact() const { return bits_ < real_mark; }
    /// The largest `uint64_t` if it is not exact.
    [[nodiscard]] std::uint64_t to_integer() const { return is_exact() ? bits_ : UINT64_MAX; }
    [[nodiscard]] double to_real() const {
        return is_exact() ? static_cast<double>(bits_) : std::bit_cast<double>(bits_ - real_mark);
    }

    Weight& operator+=(Weight other) {
        const std::uint64_t sum = bits_ + other.bits_;
        return *this = KITH_LIKELY((bits_ | other.bits_ | sum) < real_mark) ? Weight{sum}
                                                                            : of_real(to_real() + other.to_real());
    }
    /// `factor` is not 0.
    Weight operator*(std::uint32_t factor) const {
        const bool fits = bits_ >> 31U == 0 || bits_ <= (real_mark - 1) / factor;
        return KITH_LIKELY(fits) ? Weight{bits_ * factor} : of_real(to_real() * factor);
    }

    // Two columns of a batch hold its bits less one, so that a row which no step has weighed counts once.
    static Weight load(Index low, Index high) { return Weight{(std::uint64_t{high} << 32U | low) + 1}; }
    void store(Index& low, Index& high) const {
        low = static_cast<Index>(bits_ - 1);
        high = static_cast<Index>((bits_ - 1) >> 32U);
    }

private:
    /// It takes the place of the double's sign.
    static constexpr std::uint64_t real_mark = std::uint64_t{1} << 63U;

    static Weight of_real(double rows) { return Weight{std::bit_cast<std::uint64_t>(rows) + real_mark}; }

    std::uint64_t bits_ = 0;
};

/// The weights of a batch.
class Weights {
public:
    /// Each row counts once.
    Weights() = default;
    Weights(WeightSlots slots, const Batch& batch)
        : low_{slots.low != 0 ? batch[slots.low] : nullptr}, high_{slots.low != 0 ? batch[slots.high] : nullptr} {}

    Weight operator[](std::size_t row) const { return low_ ? Weight::load(low_[row], high_[row]) : Weight{1}; }

    [[nodiscard]] Weight total(std::size_t rows) const {
        if (!low_) return Weight{rows};
        Weight sum;
        for (std::size_t row = 0; row < rows; ++row) sum += (*this)[row];
        return sum;
    }

private:
    const Index* low_ = nullptr;
    const Index* high_ = nullptr;
};

}  // namespace kith::detail::engine
