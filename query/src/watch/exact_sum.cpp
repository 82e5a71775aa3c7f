// Long addition, and the one rounding at its end.
#include "watch/exact_sum.hpp"

#include <bit>
#include <cmath>
#include <limits>

namespace kith::detail::engine::watching {
namespace {

/// The bit of the long integer that stands for 1.
constexpr unsigned unit_bit = 1074;
constexpr unsigned fraction_bits = 52;

}  // namespace

void ExactSum::change(const Scalar& number, bool takes_out) {
    if (number.kind == Scalar::Kind::real) return change_real(number.real, takes_out);
    const std::int64_t sign_extension = number.negative_integer() ? -1 : 0;
    if (takes_out) {
        high_ -= sign_extension + (low_ < number.bits ? 1 : 0);
        low_ -= number.bits;
    } else {
        low_ += number.bits;
        high_ += sign_extension + (low_ < number.bits ? 1 : 0);
    }
}

void ExactSum::change_real(double real, bool takes_out) {
    if (!reals_) reals_ = std::make_unique<Reals>();
    const int step = takes_out ? -1 : 1;
    reals_->count += step;
    if (std::isnan(real)) {
        reals_->nans += step;
    } else if (std::isinf(real)) {
        (real > 0 ? reals_->above_all : reals_->below_all) += step;
    } else {
        const auto bits = std::bit_cast<std::uint64_t>(std::abs(real));
        const auto exponent = static_cast<unsigned>(bits >> fraction_bits);
        const std::uint64_t hidden_bit = std::uint64_t{1} << fraction_bits;
        const std::uint64_t mantissa = exponent == 0 ? bits : (bits & (hidden_bit - 1)) | hidden_bit;
        reals_->change(mantissa, exponent == 0 ? 0 : exponent - 1, (real < 0) != takes_out);
    }
}

Scalar ExactSum::value() const {
    const bool has_reals = reals_ && reals_->count != 0;
    const auto narrow = static_cast<std::int64_t>(low_);
    if (!has_reals && high_ == (narrow < 0 ? -1 : 0)) return Scalar::of_signed(narrow);
    if (!has_reals && high_ == 0) return Scalar::of_unsigned(low_);

    Reals all = reals_ ? *reals_ : Reals{};
    all.change(low_, unit_bit, false);
    all.change(static_cast<std::uint64_t>(std::abs(high_)), unit_bit + 64, high_ < 0);
    return Scalar::of_real(all.rounded());
}

void ExactSum::Reals::change(std::uint64_t magnitude, unsigned lowest_bit, bool is_negative) {
    const unsigned shift = lowest_bit % 64;
    std::uint64_t amount = magnitude << shift;
    std::uint64_t next = shift == 0 ? 0 : magnitude >> (64 - shift);  // below 2^63, so a carry fits
    for (std::size_t i = lowest_bit / 64; i < words.size() && (amount | next) != 0; ++i) {
        const std::uint64_t before = words[i];
        words[i] = is_negative ? before - amount : before + amount;
        const bool carries = is_negative ? before < amount : words[i] < amount;
        amount = std::exchange(next, 0) + (carries ? 1 : 0);
    }
}

double ExactSum::Reals::rounded() const {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (nans != 0 || (above_all != 0 && below_all != 0)) return std::numeric_limits<double>::quiet_NaN();
    if (above_all != 0 || below_all != 0) return above_all != 0 ? infinity : -infinity;
    if (words.back() >> 63U != 0) {
        Reals negated;
        for (unsigned i = 0; i < words.size(); ++i) negated.change(words[i], 64 * i, true);
        return -negated.rounded();
    }
    std::size_t top = words.size() - 1;
    while (top != 0 && words[top] == 0) --top;
    if (top == 0) return std::ldexp(static_cast<double>(words[0]), -static_cast<int>(unit_bit));

    // The 64 highest bits. The last of them is set if any below is, which is all that rounding needs to know of those.
    const int shift = std::countl_zero(words[top]);
    std::uint64_t leading = words[top] << shift | (shift == 0 ? 0 : words[top - 1] >> (64 - shift));
    bool has_more = words[top - 1] << shift != 0;
    for (std::size_t i = 0; i + 1 < top; ++i) has_more |= words[i] != 0;
    leading |= has_more ? 1U : 0U;
    return std::ldexp(static_cast<double>(leading), static_cast<int>(64 * top) - shift - static_cast<int>(unit_bit));
}

}  // namespace kith::detail::engine::watching
