// Writes and reads numbers and text as bytes that mean the same on every platform.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "kith/core/detail/flat_array.hpp"
#include "kith/core/result.hpp"

namespace kith::detail {

/// Whether numbers lie in memory as they do in a file, so that a column of them can be copied whole.
inline constexpr bool is_little_endian = std::endian::native == std::endian::little;

/// Stores an unsigned integer at any address, lowest byte first.
template <class Unsigned>
KITH_INLINE void store_fixed(char* at, Unsigned number) {
    if constexpr (is_little_endian) {
        std::memcpy(at, &number, sizeof number);
    } else {
        for (std::size_t i = 0; i < sizeof number; ++i) at[i] = static_cast<char>(number >> (8 * i));
    }
}

/// Loads what `store_fixed` stored.
template <class Unsigned>
KITH_INLINE Unsigned load_fixed(const char* at) {
    Unsigned number = 0;
    if constexpr (is_little_endian) {
        std::memcpy(&number, at, sizeof number);
    } else {
        for (std::size_t i = 0; i < sizeof number; ++i)
            number |= static_cast<Unsigned>(Unsigned{static_cast<unsigned char>(at[i])} << (8 * i));
    }
    return number;
}

/// The 64-bit XXH3 of the bytes. To hash several pieces, pass each result as the next seed.
[[nodiscard]] std::uint64_t xxhash(std::string_view bytes, std::uint64_t seed = 0);

/// Appends to a buffer of its own.
class ByteWriter {
public:
    void u8(std::uint8_t number) { bytes_.push_back(static_cast<char>(number)); }
    void u32(std::uint32_t number) { store_fixed(extend(4), number); }
    void u64(std::uint64_t number) { store_fixed(extend(8), number); }
    void f64(double number) { u64(std::bit_cast<std::uint64_t>(number)); }
    /// Seven bits a byte, lowest first. The top bit says that more follow.
    void varint(std::uint64_t number) {
        for (; number >= 0x80; number >>= 7U) u8(static_cast<std::uint8_t>(number | 0x80U));
        u8(static_cast<std::uint8_t>(number));
    }
    /// A varint in which 0, -1, 1, -2 are 0, 1, 2, 3: one byte from -64 to 63, and two from -8192 to 8191.
    void signed_varint(std::int64_t number) {
        varint(static_cast<std::uint64_t>(number) << 1U ^ (number < 0 ? ~std::uint64_t{0} : 0));
    }
    /// The bytes alone. They must not be this writer's own.
    void raw(std::string_view bytes) {
        if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
    }
    /// Their number as a varint, and then the bytes.
    void string(std::string_view bytes) {
        varint(bytes.size());
        raw(bytes);
    }

    /// Adds bytes for the caller to fill in. Like every pointer into the buffer, it is good until the next write.
    [[nodiscard]] char* extend(std::size_t count) { return bytes_.extend(count); }
    [[nodiscard]] char* at(std::size_t offset) { return bytes_.data() + offset; }
    [[nodiscard]] std::size_t size() const { return bytes_.size(); }
    [[nodiscard]] std::string_view view() const { return {bytes_.data(), bytes_.size()}; }
    /// Forgets all but the first bytes, and keeps the memory.
    void truncate(std::size_t kept) { bytes_.resize(kept); }
    void clear() { bytes_.clear(); }
    void reserve(std::size_t total) { bytes_.reserve(total); }
    /// Gives the bytes away, and is left empty.
    [[nodiscard]] FlatArray<char> take() { return std::move(bytes_); }

private:
    FlatArray<char> bytes_;
};

/// Reads bytes that may be anything. The first fault sticks: from then on no bytes are left, and every read gives 0 or
/// nothing. So a caller can read a whole record, and ask for the `outcome` before it acts on it.
class ByteReader {
public:
    /// `first_offset` is where the bytes are in a larger whole, for `offset` and for messages.
    explicit ByteReader(std::string_view bytes, std::size_t first_offset = 0)
        : start_{bytes.data()}, first_offset_{first_offset}, rest_{bytes} {}

    std::uint8_t u8() { return fixed<std::uint8_t>(); }
    std::uint32_t u32() { return fixed<std::uint32_t>(); }
    std::uint64_t u64() { return fixed<std::uint64_t>(); }
    /// A byte that must be 0 or 1.
    bool boolean();
    /// It refuses one that is longer than it need be, so a number has one spelling.
    std::uint64_t varint() {
        if (KITH_LIKELY(!rest_.empty() && static_cast<unsigned char>(rest_[0]) < 0x80)) return u8();
        return long_varint();
    }
    /// A varint that must fit 32 bits.
    std::uint32_t varint32();
    std::int64_t signed_varint() {
        const std::uint64_t folded = varint();
        return static_cast<std::int64_t>(folded >> 1U ^ (0 - (folded & 1U)));
    }
    /// A varint that counts the things which follow. It refuses more than the bytes left could hold, at so many for
    /// each, so the result is safe to reserve memory for.
    std::size_t count(std::size_t least_bytes_each = 1);
    /// The next bytes, in place.
    std::string_view raw(std::uint64_t length) {
        if (KITH_UNLIKELY(length > rest_.size())) return fail_at_end();
        const std::string_view taken = rest_.substr(0, static_cast<std::size_t>(length));
        rest_.remove_prefix(taken.size());
        return taken;
    }
    /// What `ByteWriter::string` wrote, in place.
    std::string_view string() { return raw(varint()); }
    /// The same, which must be UTF-8.
    std::string_view text();

    /// The bytes that are left.
    [[nodiscard]] std::string_view rest() const { return rest_; }
    [[nodiscard]] bool at_end() const { return rest_.empty(); }
    /// How many bytes have been read.
    [[nodiscard]] std::size_t offset() const { return first_offset_ + static_cast<std::size_t>(rest_.data() - start_); }

    /// Records a fault of the caller's at the present offset, unless there has been one.
    void fail(ErrorCode code, std::string_view why);
    [[nodiscard]] bool failed() const { return fault_.has_value(); }
    /// Success, or the first fault, as in "byte 12: the data ends too soon".
    [[nodiscard]] Result<> outcome() const { return fault_ ? *fault_ : Result<>{}; }

private:
    template <class Unsigned>
    Unsigned fixed() {
        const std::string_view taken = raw(sizeof(Unsigned));
        return KITH_LIKELY(!taken.empty()) ? load_fixed<Unsigned>(&taken.front()) : Unsigned{0};
    }
    std::uint64_t long_varint();
    std::string_view fail_at_end();

    const char* start_;
    std::size_t first_offset_;
    std::string_view rest_;
    std::optional<Error> fault_;
};

}  // namespace kith::detail
