// Asks the rulebook about a fresh world as an image would leave it.
#pragma once

#include "kith/relations/detail/image.hpp"
#include "kith/relations/detail/state.hpp"

namespace kith::detail::files {

/// Whether installing the image keeps every rule, gives none of the world's entities another parent, and, with
/// `keep_traits`, gives no C++ type another trait. Its values are not looked at.
[[nodiscard]] bool keeps_the_rules(const Image& image, const State& state, bool keep_traits);

}  // namespace kith::detail::files
