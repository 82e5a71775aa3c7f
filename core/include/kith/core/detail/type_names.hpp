// The path of a C++ type, and the other ways in which compilers and older files spell it.
//
// g++ on Linux calls a type `lib::v2::Stat<long int>`, and clang on the web `lib::Stat<long long>`. Its literal paths
// are `lib.v2.Stat<long>` and `lib.Stat<long long>`, which is what version 0.1 saved. Its default path is
// `lib.Stat<i64>`.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kith::detail {

using TypePath = std::vector<std::string>;

/// A compiler's name for a type, split at its namespaces, with its keywords and spaces tidied.
[[nodiscard]] TypePath literal_path(std::string_view compilers_name);
/// The path that is the same on every compiler. Two types may share it, as `Stat<long>` and `Stat<long long>` can.
[[nodiscard]] TypePath default_path(std::span<const std::string> literal);

/// How sure it is that a path means a type.
enum class Likeness : std::uint8_t {
    none,
    possible,  ///< If a namespace is inline, or template arguments are defaults, which a name does not show.
    likely,    ///< If `long` had 32 bits, or the type has left a version's namespace.
    same,      ///< It differs in spelling only.
    exact,     ///< It is the literal path.
};

/// Clang leaves inline namespaces out of names. The others show them, just as they do any namespace.
#if defined(__clang__)
inline constexpr bool names_show_inline_namespaces = false;
#else
inline constexpr bool names_show_inline_namespaces = true;
#endif

/// Compares any path with the literal path of a type.
[[nodiscard]] Likeness likeness(std::span<const std::string> written, std::span<const std::string> literal,
                                bool shows_inline_namespaces = names_show_inline_namespaces);

/// What all spellings of one name in a path have in common: its first word, or `int` for an integer.
[[nodiscard]] std::string_view stem_of(std::string_view name);
/// Whether two paths that start with these names can be alike. It is quick, and allocates nothing.
[[nodiscard]] bool may_start_alike(std::string_view first, std::string_view other_first);

}  // namespace kith::detail
