// How flecs spells paths, characters and strings.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kith::detail::files {

inline constexpr std::string_view flecs_null_entity = "#0";

/// A flecs path in kith's spelling. Flecs escapes dots only.
[[nodiscard]] std::string path_from_flecs(std::string_view path);

/// Whether a path is of flecs' own machinery. Other modules under `flecs`, such as `flecs.components` and
/// `flecs.game`, hold a game's data.
[[nodiscard]] bool is_flecs_internal(std::string_view path);

/// The byte of a string that stands for one `char`.
[[nodiscard]] std::optional<unsigned char> flecs_char(std::string_view text);

struct MendedText {
    std::string text;
    /// Whether a string of several bytes was not UTF-8.
    bool had_latin_1 = false;
};

/// Flecs writes a `char` raw or with C's escapes, and 4.0 does so with strings and names too. This makes such strings
/// valid JSON. It gives nothing for a text that needs no mending, or that does not start as one from flecs does.
[[nodiscard]] std::optional<MendedText> mend_flecs_strings(std::string_view text);

}  // namespace kith::detail::files
