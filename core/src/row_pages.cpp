#include "kith/core/detail/row_pages.hpp"

#include "kith/core/result.hpp"

namespace kith::detail {

std::uint32_t RowPages::take() {
    if (!free_.empty()) return free_.take_back();
    if (pages_.size() > ~RowId{0} / page_rows) abort_with({ErrorCode::limit, "the world has too many tables or rows"});
    pages_.push_back({});
    return static_cast<std::uint32_t>(pages_.size() - 1);
}

}  // namespace kith::detail
