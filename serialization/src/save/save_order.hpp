// The order of a file's records: depth first, with siblings by name, and after them unnamed ones by label.
#pragma once

#include <span>
#include <vector>

#include "kith/relations/detail/contents_view.hpp"

namespace kith::detail::files {

/// Every entity but the built-ins.
[[nodiscard]] std::vector<Index> save_order(const ContentsView& world);

/// Some entities, which include all their ancestors. The cost follows their number alone.
[[nodiscard]] std::vector<Index> save_order(const ContentsView& world, std::span<const Index> part);

}  // namespace kith::detail::files
