#include "kith/core/detail/row_pages.hpp"

#include <bit>
#include <new>

namespace kith::detail {

RowPages& RowPages::operator=(const RowPages& other) {
    if (this == &other) return *this;
    pages_ = other.pages_;
    free_ = other.free_;
    free_.reserve(pages_.size());
    return *this;
}

std::uint32_t RowPages::take() {
    if (!free_.empty()) return free_.take_back();
    if (pages_.size() > ~RowId{0} / page_rows) throw std::bad_alloc{};
    free_.reserve(std::bit_ceil(pages_.size()));
    pages_.push_back({});
    return static_cast<std::uint32_t>(pages_.size() - 1);
}

}  // namespace kith::detail
