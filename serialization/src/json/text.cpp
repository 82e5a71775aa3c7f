// Unicode for files: decoding what editors save, and finding the place of an error.
#include "json/text.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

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

// Without a mark, the zeros around the first character tell, as that is ASCII in any JSON.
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

void append_character(std::string& text, std::uint32_t code) {
    const unsigned extra = unsigned{code >= 0x80} + unsigned{code >= 0x800} + unsigned{code >= 0x10000};
    constexpr std::array<std::uint32_t, 4> leads{0, 0xC0, 0xE0, 0xF0};
    text += static_cast<char>(leads[extra] | code >> (6 * extra));
    for (unsigned i = extra; i-- > 0;) text += static_cast<char>(0x80U | (code >> (6 * i) & 0x3FU));
}

bool is_surrogate(std::uint32_t code) { return code >= 0xD800 && code < 0xE000; }

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

// Text that is safe to print: control characters become spaces, and malformed bytes question marks.
std::string printable(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        const std::size_t length = character_length(text);
        shown += length == 0 ? "?" : static_cast<unsigned char>(text[0]) < ' ' ? " " : text.substr(0, length);
        text.remove_prefix(std::max(length, std::size_t{1}));
    }
    return shown;
}

std::size_t count_characters(std::string_view text) {
    return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_continuation));
}

std::size_t character_start(std::string_view text, std::size_t at) {
    while (at > 0 && at < text.size() && is_continuation(text[at])) --at;
    return at;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 0; j < b.size(); ++j) {
            const bool same = (letter | ' ') == (b[j] | ' ');
            diagonal = std::exchange(row[j + 1], std::min({row[j] + 1, row[j + 1] + 1, diagonal + (same ? 0 : 1)}));
        }
    }
    return row.back();
}

}  // namespace

Result<std::string_view> decode_text(std::string_view bytes, std::string& storage) {
    if (bytes.starts_with("\x1F\x8B") || bytes.starts_with("PK\x03\x04")) {
        return Error{ErrorCode::syntax, "the file is compressed: unpack it first"};
    }
    const Encoding encoding = detect(bytes);
    bytes.remove_prefix(encoding.mark.size());
    if (encoding.width == 1) return bytes;
    for (std::size_t at = 0; at < bytes.size(); at += encoding.width) {
        std::uint32_t code = at + encoding.width <= bytes.size() ? unit_at(bytes, at, encoding) : ~0U;
        if (encoding.width == 2 && code >> 10U == 0x36 && at + 4 <= bytes.size()) {
            const std::uint32_t low = unit_at(bytes, at += 2, encoding);
            if (low >> 10U == 0x37) code = 0x10000 + ((code & 0x3FFU) << 10U | (low & 0x3FFU));
        }
        if (code > 0x10FFFF || is_surrogate(code)) {
            return error_at(storage, storage.size(), ErrorCode::syntax,
                            "a broken character in UTF-" + std::to_string(encoding.width * 8) + " text");
        }
        append_character(storage, code);
    }
    return std::string_view{storage};
}

std::size_t character_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) return 1;
    const std::size_t length = lead < 0xC2 || lead > 0xF4 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (length == 0 || length > text.size()) return 0;
    std::uint32_t code = lead & (0x7FU >> length);
    for (const char byte : text.substr(1, length - 1)) {
        if (!is_continuation(byte)) return 0;
        code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
    }
    const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
    return overlong || is_surrogate(code) || code > 0x10FFFF ? 0 : length;
}

Error error_at(std::string_view text, std::size_t offset, ErrorCode code, std::string message) {
    constexpr std::size_t context = 50;
    offset = std::min(offset, text.size());
    std::size_t line = 1;
    std::size_t start = 0;
    for (std::size_t i = 0; i < offset; ++i) {
        if (text[i] != '\n' && (text[i] != '\r' || text.substr(i + 1).starts_with('\n'))) continue;
        ++line;
        start = i + 1;
    }
    const std::size_t from = character_start(text, offset - std::min(offset - start, context));
    const std::string_view rest = text.substr(offset, character_start(text.substr(offset), context));
    const std::string before = printable(text.substr(from, offset - from));
    std::string excerpt = "  " + before + printable(rest.substr(0, rest.find_first_of("\r\n"))) + '\n';
    excerpt += std::string(2 + count_characters(before), ' ') + '^';
    return {code, std::move(message), {line, 1 + count_characters(text.substr(start, offset - start))}, excerpt};
}

std::string quote(std::string_view text) {
    constexpr std::size_t longest = 120;
    return '"' + printable(text.substr(0, character_start(text, longest))) + (text.size() > longest ? "...\"" : "\"");
}

std::string suggest(std::string_view word, std::span<const std::string_view> choices) {
    constexpr std::size_t longest = 64;
    constexpr std::size_t listed = 16;
    std::optional<std::string_view> nearest;
    std::size_t least = word.size() < 3 ? 1 : word.size() < 4 ? 2 : 3;
    std::string list;
    for (std::size_t i = 0; i < choices.size(); ++i) {
        if (i <= listed) list += (i == 0 ? "; expected one of " : ", ") + (i < listed ? quote(choices[i]) : "...");
        const std::size_t distance = edit_distance(word.substr(0, longest), choices[i].substr(0, longest));
        if (distance >= least) continue;
        least = distance;
        nearest = choices[i];
    }
    return nearest ? "; did you mean " + quote(*nearest) + "?" : list;
}

}  // namespace kith::detail::files
