// What every reader of text shares: UTF-8 characters, real numbers, and the place of an error.
#include "kith/query/detail/text.hpp"

#include <fast_float/fast_float.h>
#include <utf8.h>

#include <algorithm>
#include <cmath>

namespace kith::detail::syntax {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

std::size_t count_characters(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

bool ends_line(std::string_view text, std::size_t at) {
    return text[at] == '\n' || (text[at] == '\r' && !text.substr(at + 1).starts_with('\n'));
}

std::size_t line_start(std::string_view text, std::size_t offset) {
    while (offset > 0 && !ends_line(text, offset - 1)) --offset;
    return offset;
}

// Whether a digit other than 0 comes before any exponent.
bool has_significant_digit(std::string_view number) {
    for (const char letter : number) {
        if (letter == 'e' || letter == 'E') break;
        if (letter >= '1' && letter <= '9') return true;
    }
    return false;
}

// Releases of fast_float differ in whether a number out of range is an error, but all give an infinity or a zero.
template <class Real>
RealStatus parse_nearest(std::string_view text, Real& value) {
    const char* const end = text.data() + text.size();
    const auto parsed = fast_float::from_chars(text.data(), text.data() + text.size(), value);
    if (parsed.ec == std::errc::invalid_argument || parsed.ptr != end) return RealStatus::not_a_number;
    if (std::isinf(value) && has_significant_digit(text)) return RealStatus::too_large;
    if (value == 0 && has_significant_digit(text)) return RealStatus::too_small;
    return RealStatus::ok;
}

}  // namespace

std::size_t valid_length(std::string_view text) {
    return static_cast<std::size_t>(utf8::find_invalid(text.begin(), text.end()) - text.begin());
}

std::string_view cut_to(std::string_view text, std::size_t bytes) {
    while (bytes > 0 && bytes < text.size() && !starts_character(text[bytes])) --bytes;
    return text.substr(0, bytes);
}

std::string harmless(std::string_view text) {
    std::string shown{text};
    for (std::size_t at = valid_length(text); at < text.size(); at += valid_length(text.substr(at))) shown[at++] = '?';
    std::ranges::replace_if(shown, [](char byte) { return static_cast<unsigned char>(byte) < ' '; }, ' ');
    return shown;
}

RealStatus parse_real(std::string_view text, float& value) { return parse_nearest(text, value); }

RealStatus parse_real(std::string_view text, double& value) { return parse_nearest(text, value); }

TextPosition position_in(std::string_view text, std::size_t offset) {
    if (offset > text.size()) return {};
    std::size_t line = 1;
    for (std::size_t at = 0; at < offset; ++at) line += ends_line(text, at) ? 1 : 0;
    const std::size_t start = line_start(text, offset);
    return {line, 1 + count_characters(text.substr(start, offset - start))};
}

Error error_at(std::string_view text, std::size_t offset, ErrorCode code, std::string message) {
    Error error{code, std::move(message), position_in(text, offset), {}};
    if (offset > text.size()) return error;
    constexpr std::size_t reach = 60;  // bytes shown on each side of the caret
    const std::size_t begin = std::max(line_start(text, offset), cut_to(text, offset - std::min(offset, reach)).size());
    const std::string before = harmless(text.substr(begin, offset - begin));
    const std::string_view after = cut_to(text.substr(offset), reach);
    error.excerpt = before + harmless(after.substr(0, after.find_first_of("\r\n"))) + '\n';
    error.excerpt += std::string(count_characters(before), ' ') + '^';
    return error;
}

}  // namespace kith::detail::syntax
