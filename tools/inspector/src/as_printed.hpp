// Reads text as the page prints it. Each of these is a second try, for text that has been refused as it stands.
#pragma once

#include <string>
#include <string_view>

#include "kith/relations/world.hpp"

namespace kith::inspector {

/// Puts backticks where the path of an entity needs them: `Ship(Fleet.Black Swan)` gives ``Ship(Fleet.`Black Swan`)``.
[[nodiscard]] std::string with_paths_spelt(const World& world, std::string_view text);

/// The same for a command, in whose value it also quotes bare words: `{stance: Wary}` gives `{"stance": "Wary"}`.
/// The path of `new`, and the name of `rename`, reach to the end of the line.
[[nodiscard]] std::string as_strict_command(const World& world, std::string_view command);

}  // namespace kith::inspector
