// What every reader of text shares: UTF-8 characters, real numbers, and the place of an error.
#include "kith/query/detail/text.hpp"

#include <fast_float/fast_float.h>
#include <utf8.h>

#include <algorithm>
#include <cmath>

#include "kith/query/detail/spelling.hpp"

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

// What web pages, word processors and input methods put in the place of plain characters.
struct LookAlike {
    std::string_view character;
    std::string_view advice;
};

constexpr LookAlike look_alikes[] = {
    {"\xC2\xA0", "a no-break space, U+00A0: type a plain space"},
    {"\xE2\x80\xAF", "a narrow no-break space, U+202F: type a plain space"},
    {"\xE3\x80\x80", "a wide space, U+3000: type a plain space"},
    {"\xE2\x80\x8B", "an invisible space, U+200B: delete it"},
    {"\xEF\xBB\xBF", "a byte order mark, U+FEFF: delete it"},
    {"\xE2\x80\x9C", "a curly quote, U+201C: a string needs straight double quotes"},
    {"\xE2\x80\x9D", "a curly quote, U+201D: a string needs straight double quotes"},
    {"\xE2\x80\x98", "a curly quote, U+2018: a string needs straight double quotes"},
    {"\xE2\x80\x93", "a dash, U+2013: type '-'"},
    {"\xE2\x88\x92", "a minus sign, U+2212: type '-'"},
    {"\xEF\xBC\x8C", "a wide comma, U+FF0C: type ','"},
};

// Any character past ASCII can be part of a name, so a look-alike shows up as a fault in the word that it sticks to.
// After a curly quote, that is the next word.
std::string advice_on_look_alike(std::string_view text, std::size_t offset) {
    const auto is_in_word = [](char byte) { return is_name_byte(byte) || byte == '.' || byte == '$' || byte == '@'; };
    std::size_t begin = offset;
    std::size_t end = offset;
    while (begin > 0 && text[begin - 1] == ' ') --begin;
    while (begin > 0 && is_in_word(text[begin - 1])) --begin;
    while (end < text.size() && is_in_word(text[end])) ++end;
    const std::string_view word = text.substr(begin, end - begin);
    for (const auto& [character, advice] : look_alikes) {
        if (word.find(character) != std::string_view::npos) return " (the text has " + std::string{advice} + ')';
    }
    return {};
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
    if (code == ErrorCode::syntax || code == ErrorCode::unknown_name || code == ErrorCode::type_mismatch)
        error.message += advice_on_look_alike(text, offset);
    constexpr std::size_t reach = 60;  // bytes shown on each side of the caret
    const std::size_t begin = std::max(line_start(text, offset), cut_to(text, offset - std::min(offset, reach)).size());
    const std::string before = harmless(text.substr(begin, offset - begin));
    const std::string_view after = cut_to(text.substr(offset), reach);
    error.excerpt = before + harmless(after.substr(0, after.find_first_of("\r\n"))) + '\n';
    error.excerpt += std::string(count_characters(before), ' ') + '^';
    return error;
}

}  // namespace kith::detail::syntax
