// A sum of numbers from which any of them can be taken out again, leaving no trace.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "resolve/values.hpp"

namespace kith::detail::engine::watching {

/// In doubles, (1e20 + 1) - 1e20 is 0, and a sum that was kept up would drift. So floats are added as whole multiples
/// of the smallest double, in an integer wide enough for any, and rounded once when the sum is read.
class ExactSum {
public:
    void add(const Scalar& number) { change(number, false); }
    /// Of a number that was added.
    void subtract(const Scalar& number) { change(number, true); }

    /// An integer while all its numbers are, and it fits 64 bits.
    [[nodiscard]] Scalar value() const;

private:
    struct Reals {
        void change(std::uint64_t magnitude, unsigned lowest_bit, bool is_negative);
        [[nodiscard]] double rounded() const;

        /// Two's complement, lowest first: the 2,098 bits that doubles span, and room for 2^64 of them.
        std::array<std::uint64_t, 34> words{};
        std::int64_t count = 0;
        std::int64_t nans = 0;
        std::int64_t above_all = 0;
        std::int64_t below_all = 0;
    };

    void change(const Scalar& number, bool takes_out);
    void change_real(double real, bool takes_out);

    // The integers, in 128 bits.
    std::uint64_t low_ = 0;
    std::int64_t high_ = 0;
    std::unique_ptr<Reals> reals_;
};

}  // namespace kith::detail::engine::watching
