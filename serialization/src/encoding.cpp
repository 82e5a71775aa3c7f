// Decodes text in the encodings that editors save.
#include "kith/serialization/detail/encoding.hpp"

#include <utf8.h>

#include <array>
#include <cstdint>
#include <iterator>
#include <vector>

#include "messages.hpp"

namespace kith::detail::files {
namespace {

using namespace std::string_view_literals;

struct Encoding {
    std::string_view mark;
    std::size_t width;
    bool big_endian;
};

constexpr std::array<Encoding, 5> encodings{{{"\xFF\xFE\0\0"sv, 4, false},
                                             {"\0\0\xFE\xFF"sv, 4, true},
                                             {"\xFF\xFE"sv, 2, false},
                                             {"\xFE\xFF"sv, 2, true},
                                             {"\xEF\xBB\xBF"sv, 1, false}}};

std::uint32_t unit_at(std::string_view bytes, std::size_t at, const Encoding& encoding) {
    std::uint32_t unit = 0;
    for (std::size_t i = 0; i < encoding.width; ++i) {
        unit = unit << 8U | static_cast<unsigned char>(bytes[at + (encoding.big_endian ? i : encoding.width - 1 - i)]);
    }
    return unit;
}

// JSON and rules start with an ASCII character, so without a mark the zero bytes around it give the width and byte
// order.
Encoding detect(std::string_view bytes) {
    for (const Encoding& encoding : encodings) {
        if (bytes.starts_with(encoding.mark)) return encoding;
    }
    for (const Encoding& encoding : encodings) {
        const std::uint32_t first = bytes.size() < encoding.width ? 0 : unit_at(bytes, 0, encoding);
        if (first > 0 && first < 0x80) return {"", encoding.width, encoding.big_endian};
    }
    return {"", 1, false};
}

bool is_surrogate(std::uint32_t unit) { return unit >= 0xD800 && unit < 0xE000; }

bool is_surrogate_pair(std::uint32_t lead, std::uint32_t trail) { return lead >> 10U == 0x36 && trail >> 10U == 0x37; }

// How many units at the start are whole characters. utfcpp can say so only by throwing, which some builds forbid.
std::size_t count_valid(const std::vector<std::uint32_t>& units, std::size_t width) {
    for (std::size_t i = 0; i < units.size(); ++i) {
        if (width == 2 && i + 1 < units.size() && is_surrogate_pair(units[i], units[i + 1])) {
            ++i;
        } else if (is_surrogate(units[i]) || units[i] > 0x10FFFF) {
            return i;
        }
    }
    return units.size();
}

}  // namespace

Result<std::string_view> decode_text(std::string_view bytes, std::string& storage) {
    if (bytes.starts_with("\x1F\x8B") || bytes.starts_with("PK\x03\x04")) {
        return Error{ErrorCode::syntax, "the file is compressed: unpack it first"};
    }
    const Encoding encoding = detect(bytes);
    bytes.remove_prefix(encoding.mark.size());
    if (encoding.width == 1) return bytes;

    std::vector<std::uint32_t> units(bytes.size() / encoding.width);
    for (std::size_t i = 0; i < units.size(); ++i) units[i] = unit_at(bytes, i * encoding.width, encoding);
    units.resize(count_valid(units, encoding.width));
    if (encoding.width == 2) {
        utf8::unchecked::utf16to8(units.begin(), units.end(), std::back_inserter(storage));
    } else {
        utf8::unchecked::utf32to8(units.begin(), units.end(), std::back_inserter(storage));
    }
    if (units.size() * encoding.width == bytes.size()) return std::string_view{storage};
    return syntax::error_at(storage, storage.size(), ErrorCode::syntax,
                            "a broken character in UTF-" + std::to_string(encoding.width * 8) + " text");
}

}  // namespace kith::detail::files
