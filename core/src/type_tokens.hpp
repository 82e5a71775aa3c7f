// The name of a type as tokens, in which most differences between compilers are gone.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kith::detail {

struct TypeToken {
    enum class Kind : std::uint8_t {
        mark,     // such as `<` or `*`; `::` only after a template's arguments
        word,     // a name with its `scopes`
        integer,  // an integer type by width, such as `u8`
        number,   // in decimal, even if it was a character
    };

    Kind kind;
    std::string text;
    std::vector<std::string> scopes = {};  // outermost first, without the standard library's inner ones
    bool is_long = false;                  // an integer spelt `long`, whose `text` has the width that it has here
};

/// Takes any text. It drops casts, the functions around local types, and the default arguments of standard templates.
[[nodiscard]] std::vector<TypeToken> type_tokens(std::string_view name);

/// Whether a word is, or is part of, the name of an integer type. A plain `char` is not one.
[[nodiscard]] bool is_integer_word(std::string_view word);

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

inline bool is_word(char letter) {
    return letter == '_' || is_digit(letter) || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           static_cast<unsigned char>(letter) >= 0x80;
}

}  // namespace kith::detail
