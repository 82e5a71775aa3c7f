// Compares a number field with a constant, many rows at a time.
#include "run/range_test.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#include "kith/core/detail/underlying_type.hpp"

namespace kith::detail::engine {
namespace {

// The lowest and highest values of T in a range of doubles. If there is none, the first is above the second.
template <class T>
std::pair<T, T> bounds_within(double low, double high) {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_integral_v<T>) {
        low = std::ceil(low);
        high = std::floor(high);
        const auto min = static_cast<double>(Limits::min());
        const auto max = static_cast<double>(Limits::max());
        if (low > max || high < min) return {1, 0};
        return {low <= min ? Limits::min() : static_cast<T>(low), high >= max ? Limits::max() : static_cast<T>(high)};
    } else {
        const auto nearest = [](double bound) {
            if (std::abs(bound) <= Limits::max()) return static_cast<T>(bound);
            return bound < 0 ? -Limits::infinity() : Limits::infinity();
        };
        const T lowest = nearest(low);
        const T highest = nearest(high);
        return {lowest < low ? std::nextafter(lowest, Limits::infinity()) : lowest,
                highest > high ? std::nextafter(highest, -Limits::infinity()) : highest};
    }
}

// Integers take one comparison: below `low`, their distance from it wraps round to a large number.
template <class T>
bool is_within(T value, T low, T high) {
    if constexpr (std::is_integral_v<T>) {
        using Distance = std::make_unsigned_t<T>;
        const auto from_low = [low](T to) {
            return static_cast<Distance>(static_cast<Distance>(to) - static_cast<Distance>(low));
        };
        return from_low(value) <= from_low(high);
    } else {
        return (static_cast<unsigned>(value >= low) & static_cast<unsigned>(value <= high)) != 0;
    }
}

constexpr std::size_t half_block = block_rows / 2;

// A table of bits, because not every processor can shift each lane of a vector by its own amount.
constexpr std::array<std::uint32_t, half_block> bit_of_row = [] {
    std::array<std::uint32_t, half_block> bits{};
    for (std::size_t row = 0; row < half_block; ++row) bits[row] = std::uint32_t{1} << row;
    return bits;
}();

// Tests half a block of values that lie side by side. Its bits fit the lanes of 32-bit values, the commonest.
template <class T>
std::uint32_t half_within(const std::byte* values, T low, T high) {
    std::uint32_t bits = 0;
    for (std::size_t row = 0; row < half_block; ++row) {
        const auto passes = static_cast<std::uint32_t>(is_within(load<T>(values + row * sizeof(T)), low, high));
        bits |= bit_of_row[row] & (0U - passes);
    }
    return bits;
}

}  // namespace

RangeTest::RangeTest(const RowTest& test) : offset_{test.place.offset}, flip_{test.outside ? ~Bits{0} : 0} {
    const Type& type = *test.place.type;
    switch (underlying_type_of(type).kind()) {
        case TypeKind::i8: use_type<std::int8_t>(test); break;
        case TypeKind::i16: use_type<std::int16_t>(test); break;
        case TypeKind::i32: use_type<std::int32_t>(test); break;
        case TypeKind::i64: use_type<std::int64_t>(test); break;
        case TypeKind::u16: use_type<std::uint16_t>(test); break;
        case TypeKind::u32: use_type<std::uint32_t>(test); break;
        case TypeKind::u64: use_type<std::uint64_t>(test); break;
        case TypeKind::f32: use_type<float>(test); break;
        case TypeKind::f64: use_type<double>(test); break;
        default: use_type<std::uint8_t>(test);
    }
}

template <class T>
void RangeTest::use_type(const RowTest& test) {
    const auto [low, high] = bounds_within<T>(test.low, test.high);
    std::memcpy(&low_, &low, sizeof low);
    std::memcpy(&high_, &high, sizeof high);
    in_range_ = &in_range<T>;
}

template <class T>
Bits RangeTest::in_range(const RangeTest& test, const std::byte* field, std::size_t stride, std::uint32_t count) {
    const T low = load<T>(&test.low_);
    const T high = load<T>(&test.high_);
    if (low > high) return 0;
    if (count == 1) return is_within(load<T>(field), low, high) ? 1 : 0;

    // Fields that lie apart are copied side by side first, and so are the last rows of a table.
    std::array<T, block_rows> copies;  // NOLINT(*-member-init): written before it is read
    if (stride != sizeof(T) || count != block_rows) {
        for (std::size_t row = 0; row < count; ++row) copies[row] = load<T>(field + row * stride);
        std::fill(copies.begin() + count, copies.end(), T{});
        field = reinterpret_cast<const std::byte*>(copies.data());
    }
    return half_within(field, low, high) | Bits{half_within(field + half_block * sizeof(T), low, high)} << half_block;
}

}  // namespace kith::detail::engine
