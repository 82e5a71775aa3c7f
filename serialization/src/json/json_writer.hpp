// Appends JSON to a buffer, and puts the commas and line breaks in.
#pragma once

#include <charconv>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "json/plain_text.hpp"
#include "kith/core/detail/flat_array.hpp"

namespace kith::detail::files {

/// Each item asks for room once, and then writes through a local pointer.
class JsonWriter {
public:
    /// The items of the outermost `broken_levels` arrays and objects each get a line.
    explicit JsonWriter(std::size_t broken_levels = 0) : broken_levels_{broken_levels} {}
    JsonWriter(const JsonWriter&) = delete;
    JsonWriter& operator=(const JsonWriter&) = delete;

    /// Starts an array or object.
    KITH_INLINE void open(char bracket) {
        char* out = start_item(1);
        *out = bracket;
        end_ = out + 1;
        ++depth_;
        last_ = Last::bracket;
    }
    KITH_INLINE void close(char bracket) {
        --depth_;
        if (depth_ < broken_levels_ && last_ != Last::bracket) break_line();
        put(bracket);
        last_ = Last::value;
    }
    [[nodiscard]] std::size_t depth() const { return depth_; }

    /// Returns whether the text was UTF-8. Bytes that were not become U+FFFD.
    KITH_INLINE bool string(std::string_view text) {
        char* out = start_item(text.size() + 2);
        if (KITH_UNLIKELY(!copy_if_plain(text, out + 1))) return put_escaped(out, text);
        out[0] = '"';
        out[text.size() + 1] = '"';
        end_ = out + text.size() + 2;
        return true;
    }
    /// Returns whether the text was UTF-8.
    KITH_INLINE bool key(std::string_view text) {
        const bool valid = string(text);
        put(':');
        if (depth_ <= broken_levels_) put(' ');
        last_ = Last::key;
        return valid;
    }
    /// Writes a value that is already JSON.
    void raw(std::string_view json) {
        char* out = start_item(json.size());
        end_ = out + json.copy(out, json.size());
    }
    /// Writes the shortest form that reads back the same.
    template <class Number>
    KITH_INLINE void number(Number value) {
        if constexpr (std::is_floating_point_v<Number>) {
            // An integer is several times quicker to write, and up to here no exponent would be shorter.
            const bool is_short = std::abs(value) < 100'000 && static_cast<Number>(static_cast<int>(value)) == value;
            if (is_short && (value != 0 || !std::signbit(value))) return number(static_cast<int>(value));
            // Most readers take "-0" for the integer 0.
            if (is_short) return raw("-0.0");
            if (std::isnan(value)) return raw(R"("NaN")");
            if (std::isinf(value)) return raw(value < 0 ? R"("-Infinity")" : R"("Infinity")");
        }
        constexpr std::size_t longest = 32;
        char* out = start_item(longest);
        end_ = std::to_chars(out, out + longest, value).ptr;
    }

    /// Ends the text with a line break.
    void end_line() { put('\n'); }
    /// The whole text. Each piece is freed as it is copied, so a large file is never in memory twice.
    [[nodiscard]] std::string take_text();
    /// Starts again, in the same memory.
    void clear() {
        full_pieces_.clear();
        end_ = buffer_.data();
        depth_ = 0;
        last_ = Last::key;
    }

private:
    enum class Last { bracket, key, value };

    /// The end of the text, with room for `bytes` more.
    KITH_INLINE char* room(std::size_t bytes) {
        if (KITH_UNLIKELY(static_cast<std::size_t>(limit_ - end_) < bytes)) grow(bytes);
        return end_;
    }
    KITH_INLINE void put(char letter) {
        char* out = room(1);
        *out = letter;
        end_ = out + 1;
    }
    /// Writes what goes before an item, and returns the place for its `bytes`. The caller then sets `end_`.
    KITH_INLINE char* start_item(std::size_t bytes) {
        if (depth_ <= broken_levels_ && last_ != Last::key) start_line();
        char* out = room(bytes + 1);
        const bool needs_comma = last_ == Last::value;
        last_ = Last::value;
        *out = ',';
        return out + (needs_comma ? 1 : 0);
    }

    void grow(std::size_t bytes);
    void start_line();
    void break_line();
    bool put_escaped(char* at, std::string_view text);

    std::vector<FlatArray<char>> full_pieces_;  // the text before that in `buffer_`
    FlatArray<char> buffer_;
    char* end_ = nullptr;    // of the text
    char* limit_ = nullptr;  // of the buffer
    std::size_t broken_levels_;
    std::size_t depth_ = 0;
    Last last_ = Last::key;
};

}  // namespace kith::detail::files
