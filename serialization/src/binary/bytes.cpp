// The rarer reads, the faults, and the hash.
#include "kith/serialization/detail/bytes.hpp"

#include <string>

#include "binary/inline_xxhash.hpp"
#include "kith/relations/detail/names.hpp"

namespace kith::detail {

std::uint64_t xxhash(std::string_view bytes, std::uint64_t seed) {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

KITH_NOINLINE void ByteReader::fail(ErrorCode code, std::string_view why) {
    if (!fault_) fault_ = Error{code, "byte " + std::to_string(offset()) + ": " + std::string{why}};
    rest_ = rest_.substr(0, 0);
}

std::string_view ByteReader::fail_at_end() {
    fail(ErrorCode::syntax, "the data ends too soon");
    return {};
}

bool ByteReader::boolean() {
    const std::uint8_t byte = u8();
    if (byte > 1) fail(ErrorCode::syntax, "a bool is neither 0 nor 1");
    return byte == 1;
}

std::uint64_t ByteReader::long_varint() {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const std::uint64_t byte = u8();
        if ((byte == 0 && shift != 0) || (shift == 63 && byte > 1)) break;
        number |= (byte & 0x7FU) << shift;
        if (byte < 0x80) return number;
    }
    fail(ErrorCode::syntax, "a number is malformed");
    return 0;
}

std::uint32_t ByteReader::varint32() {
    const std::uint64_t number = varint();
    if (number <= UINT32_MAX) return static_cast<std::uint32_t>(number);
    fail(ErrorCode::syntax, "a number does not fit 32 bits");
    return 0;
}

std::size_t ByteReader::count(std::size_t least_bytes_each) {
    const std::uint64_t number = varint();
    if (number <= rest_.size() / least_bytes_each) return static_cast<std::size_t>(number);
    fail_at_end();
    return 0;
}

std::string_view ByteReader::text() {
    const std::string_view bytes = string();
    if (is_utf8(bytes)) return bytes;
    fail(ErrorCode::syntax, "the text is not UTF-8");
    return {};
}

}  // namespace kith::detail
