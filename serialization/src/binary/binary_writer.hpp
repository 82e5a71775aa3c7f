// Writes a whole world as a binary file.
#pragma once

#include "kith/relations/detail/contents_view.hpp"

namespace kith::detail::files {

/// `version` is that of the user's data. The same state gives the same bytes.
Result<FlatArray<char>> write_binary(const ContentsView& world, std::uint32_t version);

}  // namespace kith::detail::files
