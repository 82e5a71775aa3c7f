// Compares a number field with a constant, many rows at a time.
#include "run/range_test.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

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

// Each byte is 0 or 1. The product moves the low bits of eight bytes into the top byte, without carries.
Bits packed(const std::array<std::uint8_t, block_rows>& bytes) {
    Bits bits = 0;
    for (std::size_t first = 0; first < block_rows; first += 8) {
        const std::uint8_t* b = &bytes[first];
        const Bits eight = Bits{b[0]} | Bits{b[1]} << 8U | Bits{b[2]} << 16U | Bits{b[3]} << 24U | Bits{b[4]} << 32U |
                           Bits{b[5]} << 40U | Bits{b[6]} << 48U | Bits{b[7]} << 56U;
        bits |= (eight * 0x0102040810204080U >> 56U) << first;
    }
    return bits;
}

}  // namespace

RangeTest::RangeTest(const RowTest& test) : offset_{test.place.offset}, flip_{test.outside ? ~Bits{0} : 0} {
    const Type& type = *test.place.type;
    switch ((type.is_enum() ? *type.element() : type).kind()) {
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
    const auto passes = [&](const std::byte* bytes) {
        const T value = load<T>(bytes);
        return static_cast<std::uint8_t>(static_cast<unsigned>(value >= low) & static_cast<unsigned>(value <= high));
    };
    if (count == 1) return passes(field);

    // Fields that lie apart are copied side by side first, and so are the last rows of a table.
    std::array<T, block_rows> copies;  // NOLINT(*-member-init): written before it is read
    if (stride != sizeof(T) || count != block_rows) {
        for (std::size_t row = 0; row < count; ++row) copies[row] = load<T>(field + row * stride);
        std::fill(copies.begin() + count, copies.end(), T{});
        field = reinterpret_cast<const std::byte*>(copies.data());
    }
    std::array<std::uint8_t, block_rows> results;  // NOLINT(*-member-init): likewise
    for (std::size_t row = 0; row < block_rows; ++row) results[row] = passes(field + row * sizeof(T));
    return packed(results);
}

}  // namespace kith::detail::engine
