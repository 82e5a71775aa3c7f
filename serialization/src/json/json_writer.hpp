// Appends JSON to a string, and puts the commas and line breaks in.
#pragma once

#include <charconv>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

#include "kith/core/detail/flat_array.hpp"

namespace kith::detail::files {

/// Whether a byte of a string is written as it is, with no further look.
inline bool is_plain(char letter) { return static_cast<signed char>(letter) >= ' ' && letter != '"' && letter != '\\'; }

/// Appends text with JSON's escapes, without quotes. Returns false if some bytes were not UTF-8, and became U+FFFD.
bool append_json_text(std::string& out, std::string_view text);

class JsonWriter {
public:
    /// The items of the outermost `broken_levels` arrays and objects each get a line.
    explicit JsonWriter(std::size_t broken_levels = 0) : broken_levels_{broken_levels} {}

    /// Starts an array or object.
    void open(char bracket) {
        start_item();
        put(bracket);
        ++depth_;
        last_ = Last::bracket;
    }
    void close(char bracket) {
        if (depth_-- <= broken_levels_ && last_ != Last::bracket) break_line();
        put(bracket);
        last_ = Last::value;
    }
    [[nodiscard]] std::size_t depth() const { return depth_; }

    /// Returns whether the text was UTF-8.
    bool string(std::string_view text) {
        start_item();
        char* out = text_.extend(text.size() + 2);
        bool plain = true;
        *out++ = '"';
        for (const char letter : text) plain &= is_plain(*out++ = letter);
        *out = '"';
        return plain || escape_last(text);
    }
    /// Returns whether the text was UTF-8.
    bool key(std::string_view text) {
        const bool valid = string(text);
        put(':');
        if (depth_ <= broken_levels_) put(' ');
        last_ = Last::key;
        return valid;
    }
    /// Writes a value that is already JSON.
    void raw(std::string_view json) {
        start_item();
        put(json);
    }
    /// Writes the shortest form that reads back the same.
    template <class Number>
    void number(Number value) {
        if constexpr (std::is_floating_point_v<Number>) {
            if (std::isnan(value)) return raw(R"("NaN")");
            if (std::isinf(value)) return raw(value < 0 ? R"("-Infinity")" : R"("Infinity")");
            if (value == 0 && std::signbit(value)) return raw("-0.0");  // Most readers take "-0" for the integer 0.
            // An integer is several times quicker to write, and up to here no exponent would be shorter.
            if (std::abs(value) < 100'000 && static_cast<Number>(static_cast<int>(value)) == value) {
                return number(static_cast<int>(value));
            }
        }
        char digits[32];
        raw({digits, std::to_chars(digits, digits + sizeof digits, value).ptr});
    }

    /// Ends the text with a line break.
    void end_line() { put('\n'); }
    [[nodiscard]] std::string text() const { return {text_.begin(), text_.end()}; }

private:
    enum class Last { bracket, key, value };

    void put(char letter) { text_.push_back(letter); }
    void put(std::string_view part) { part.copy(text_.extend(part.size()), part.size()); }
    /// Writes the string that was just written again, with escapes. Returns whether it was UTF-8.
    bool escape_last(std::string_view text);

    void start_item() {
        if (last_ == Last::value) put(',');
        if (last_ != Last::key && depth_ <= broken_levels_) break_line();
        last_ = Last::value;
    }
    void break_line() {
        put('\n');
        std::memset(text_.extend(2 * depth_), ' ', 2 * depth_);
    }

    FlatArray<char> text_;  // which, unlike a string, grows without copying
    std::size_t broken_levels_;
    std::size_t depth_ = 0;
    Last last_ = Last::key;
};

}  // namespace kith::detail::files
