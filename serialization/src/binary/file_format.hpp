// The constants of a binary world file. docs/binary-files.md gives its whole layout.
#pragma once

#include <cstdint>
#include <string_view>

#include "kith/relations/builtins.hpp"

namespace kith::detail::files {

/// No text starts with the first byte, and a transfer that changes line ends changes the rest.
inline constexpr std::string_view binary_magic{"\x89kith\r\n\x1A"};
inline constexpr std::uint32_t binary_format_version = 1;
/// The magic, the format's version, a word for later features, the body's size, and its checksum.
inline constexpr std::size_t binary_header_size = 32;

static_assert(is_builtin({36}) && !is_builtin({37}),
              "a file knows the built-ins by their slots, so one more needs a new version of the format");

/// The varint that starts a list of values.
namespace value_form {
inline constexpr std::uint64_t absent = 0;
inline constexpr std::uint64_t varying = 1;  // a length for each comes first
inline constexpr std::uint64_t fixed = 2;    // plus the length of each
}  // namespace value_form

[[nodiscard]] inline bool is_binary(std::string_view bytes) { return bytes.starts_with(binary_magic.substr(0, 5)); }

}  // namespace kith::detail::files
