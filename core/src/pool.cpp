#include "kith/core/detail/pool.hpp"

#include <algorithm>
#include <bit>

#include "values.hpp"

namespace kith::detail {
namespace {
constexpr std::size_t page_bytes = 2048;
}

Pool::Pool(const Type& type)
    : type_{&type},
      stride_{static_cast<std::uint32_t>(type.size())},
      page_shift_{static_cast<std::uint32_t>(std::bit_width(page_bytes / stride_ / 2))},
      trivial_{type.trivial()} {}

Pool::Pool(const Pool& other)
    : type_{other.type_},
      stride_{other.stride_},
      page_shift_{other.page_shift_},
      trivial_{other.trivial_},
      free_{other.free_} {
    const bool as_bytes = trivial_ && type_->copyable();
    for (const Memory& page : other.pages_) {
        pages_.push_back(new_page());
        if (as_bytes) std::memcpy(pages_.back().data(), page.data(), page.size());
    }
    if (as_bytes) return;
    for (const std::uint32_t slot : live_slots()) copy_or_default(*type_, at(slot), other.at(slot));
}

Pool::~Pool() {
    if (trivial_) return;
    for (const std::uint32_t slot : live_slots()) destroy(slot);
}

void Pool::destroy(std::uint32_t slot) { type_->destroy(at(slot)); }

Memory Pool::new_page() const { return Memory{std::size_t{stride_} << page_shift_, type_->alignment()}; }

void Pool::add_page() {
    const std::size_t first = capacity();
    pages_.push_back(new_page());
    for (std::size_t slot = capacity(); slot > first; --slot) free_.push_back(static_cast<std::uint32_t>(slot - 1));
    if (watched_) stamps_.resize(capacity());
}

std::vector<std::uint32_t> Pool::live_slots() const {
    std::vector<bool> is_free(capacity());
    for (const std::uint32_t slot : free_) is_free[slot] = true;
    std::vector<std::uint32_t> live;
    for (std::uint32_t slot = 0; slot < is_free.size(); ++slot) {
        if (!is_free[slot]) live.push_back(slot);
    }
    return live;
}

void Pool::watch(Tick now) {
    watched_ = true;
    stamps_.resize(capacity());
    std::ranges::fill(stamps_, Stamp{now, now});
}

void Pool::shrink() {
    if (free_.size() != capacity()) return;
    pages_.clear();
    free_ = {};
    stamps_ = {};
}

void Pool::retype(const Type& type) {
    const Type& old_type = *std::exchange(type_, &type);
    const std::size_t old_stride = std::exchange(stride_, static_cast<std::uint32_t>(type.size()));
    const std::vector<Memory> old_pages = std::exchange(pages_, {});
    trivial_ = type.trivial();
    while (pages_.size() < old_pages.size()) pages_.push_back(new_page());
    for (const std::uint32_t slot : live_slots()) {
        std::byte* old = old_pages[slot >> page_shift_].data() + (slot & page_mask_) * old_stride;
        rebuild(type, at(slot), old_type, old);
    }
}

}  // namespace kith::detail
