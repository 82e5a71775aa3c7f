// What every reader of text shares: UTF-8 characters, real numbers, and the place of an error.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "kith/core/result.hpp"

namespace kith::detail::syntax {

/// How many bytes at the start of a text are whole UTF-8 characters.
[[nodiscard]] std::size_t valid_length(std::string_view text);
/// The longest start of a text that has at most `bytes` bytes and splits no character.
[[nodiscard]] std::string_view cut_to(std::string_view text, std::size_t bytes);
/// Text that is safe in a message: control characters become spaces, and bytes that are not UTF-8 question marks.
[[nodiscard]] std::string harmless(std::string_view text);

enum class RealStatus { ok, not_a_number, too_large, too_small };

/// Reads a whole text as the nearest `float` or `double`, in any locale. It may also be `NaN`, `Inf` or `Infinity`.
/// A number that is too small gives a zero of its sign.
RealStatus parse_real(std::string_view text, float& value);
RealStatus parse_real(std::string_view text, double& value);

/// The line and column of an offset, or no place for one past the text's end. A line ends with LF, CR LF or CR.
[[nodiscard]] TextPosition position_in(std::string_view text, std::size_t offset);
/// An error with the position of an offset, and its line with a caret under the place. It costs the offset.
/// If the place has a character that only looks like a space, a quote or a sign, the message says so.
[[nodiscard]] Error error_at(std::string_view text, std::size_t offset, ErrorCode code, std::string message);

}  // namespace kith::detail::syntax
