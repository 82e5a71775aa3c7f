// Unicode for files: decoding what editors save, and finding the place of an error.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kith/core/result.hpp"

namespace kith::detail::files {

/// The text as UTF-8 without a byte order mark. UTF-16 and UTF-32 are converted into `storage`.
Result<std::string_view> decode_text(std::string_view bytes, std::string& storage);

/// The length of the UTF-8 character that a text starts with, or 0 if it is malformed.
[[nodiscard]] std::size_t character_length(std::string_view text);

/// An error at a byte of a text, with its line, column and an excerpt.
[[nodiscard]] Error error_at(std::string_view text, std::size_t offset, ErrorCode code, std::string message);

/// Text in quotes for a message, cut short if it is long.
[[nodiscard]] std::string quote(std::string_view text);

/// The end of a message about an unknown word: the likely one, or else the first few choices.
[[nodiscard]] std::string suggest(std::string_view word, std::span<const std::string_view> choices);

}  // namespace kith::detail::files
