// Parts of the messages about files.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "kith/query/detail/text.hpp"

namespace kith::detail::files {

/// Text in quotes for a message, cut short if it is long.
[[nodiscard]] std::string quote(std::string_view text);

/// The end of a message about an unknown word: the likely one, or else the first few choices.
[[nodiscard]] std::string suggest(std::string_view word, std::span<const std::string_view> choices);

/// The error with `context` before its message.
[[nodiscard]] Error prefixed(std::string_view context, Error error);

}  // namespace kith::detail::files
