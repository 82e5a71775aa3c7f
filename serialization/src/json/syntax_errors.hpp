// Says in plain words why a text is not JSON.
#pragma once

#include <cstddef>
#include <string_view>

#include "kith/core/result.hpp"

namespace kith::detail::files {

/// What the grammar allows after the last good token.
enum class Expected { root, end, first_element, next_element, first_key, next_key, member_value };

/// Where the parser gave up.
struct ParseFailure {
    Expected expected;
    char separator;         ///< The comma or colon after the last good token, or 0.
    std::size_t token;      ///< The offset of what follows that.
    std::size_t last_read;  ///< The offset of the last byte that the parser looked at; the text's size at its end.
    bool number_too_large;
};

[[nodiscard]] Error explain_syntax_error(std::string_view text, const ParseFailure& failure);

}  // namespace kith::detail::files
