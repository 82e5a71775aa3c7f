#include "kith/core/detail/pool.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "kith/core/detail/failure.hpp"
#include "values.hpp"

namespace kith::detail {
namespace {
constexpr std::size_t page_bytes = 2048;
}

Pool::Pool(const Type& type, Allocator* from)
    : type_{&type},
      stride_{static_cast<std::uint32_t>(type.size())},
      page_shift_{static_cast<std::uint32_t>(std::bit_width(page_bytes / stride_ / 2))},
      trivial_{type.trivial()},
      pages_(from),
      free_{from},
      vacant_pages_{from},
      stamps_{from} {}

Pool::Pool(const Pool& other)
    : type_{other.type_},
      stride_{other.stride_},
      page_shift_{other.page_shift_},
      trivial_{other.trivial_},
      pages_(other.allocator()),
      free_{other.free_},
      vacant_pages_{other.vacant_pages_},
      stamps_{other.allocator()} {
    const bool as_bytes = trivial_ && type_->copyable();
    for (const Memory& page : other.pages_) {
        pages_.push_back(page.data() ? new_page() : Memory{});
        if (as_bytes && page.data()) std::memcpy(pages_.back().data(), page.data(), page.size());
    }
    free_.reserve(slots_in_memory());
    if (as_bytes) return;
    const std::vector<std::uint32_t> live = live_slots();
    std::size_t copied = 0;
    OnFailure failure{[&] {
        while (copied != 0) type_->destroy(at(live[--copied]));
    }};
    for (; copied < live.size(); ++copied) copy_or_default(*type_, at(live[copied]), other.at(live[copied]));
    failure.succeed();
}

// It takes no memory, as a destructor cannot fail.
Pool::~Pool() {
    if (trivial_) return;
    std::ranges::sort(free_);
    const std::uint32_t* next_free = free_.begin();
    for (std::uint32_t slot = 0; slot < capacity(); ++slot) {
        if (next_free != free_.end() && *next_free == slot) {
            ++next_free;
        } else if (pages_[slot >> page_shift_].data()) {
            type_->destroy(at(slot));
        }
    }
}

void Pool::release_object(std::uint32_t slot) {
    if (slot == spared_) {
        spared_ = no_slot;
        return;
    }
    std::optional<EditLock::ForEditing> held;
    if (lock_) held.emplace(*lock_);
    type_->destroy(at(slot));
    free_.push_back(slot);
}

Memory Pool::new_page() const { return Memory{std::size_t{stride_} << page_shift_, type_->alignment(), allocator()}; }

MemoryUse Pool::memory_use() const {
    const std::size_t live = slots_in_memory() - free_.size();
    const MemoryUse lists =
        memory_use_of(pages_) + free_.memory_use() + vacant_pages_.memory_use() + stamps_.memory_use();
    return {live * (stride_ + (watched_ ? sizeof(Stamp) : 0)), slots_in_memory() * stride_ + lists.reserved};
}

// The free list has room for every slot, so that releasing one cannot fail.
void Pool::add_page() {
    const std::size_t page = vacant_pages_.empty() ? pages_.size() : vacant_pages_.back();
    const std::size_t first = page << page_shift_;
    const std::size_t end = (page + 1) << page_shift_;
    Memory memory = new_page();
    free_.reserve(std::bit_ceil(slots_in_memory() + end - first));
    if (watched_ && stamps_.size() < end) stamps_.resize(end);
    if (page == pages_.size()) {
        pages_.push_back(std::move(memory));
    } else {
        pages_[vacant_pages_.take_back()] = std::move(memory);
    }
    for (std::size_t slot = end; slot > first; --slot) free_.push_back(static_cast<std::uint32_t>(slot - 1));
}

std::vector<std::uint32_t> Pool::live_slots() const {
    std::vector<bool> is_free(capacity());
    for (const std::uint32_t slot : free_) is_free[slot] = true;
    std::vector<std::uint32_t> live;
    for (std::uint32_t slot = 0; slot < is_free.size(); ++slot) {
        if (!is_free[slot] && pages_[slot >> page_shift_].data()) live.push_back(slot);
    }
    return live;
}

void Pool::watch(Tick now) {
    stamps_.resize(capacity());
    std::ranges::fill(stamps_, Stamp{now, now});
    watched_ = true;
}

void Pool::shrink() {
    if (4 * free_.size() < 3 * slots_in_memory() || free_.empty()) return;
    if (free_.size() <= page_mask_) return;  // too few to make up a page
    std::vector<std::uint32_t> free_in_page(pages_.size());
    for (const std::uint32_t slot : free_) ++free_in_page[slot >> page_shift_];
    const auto is_empty = [&](std::size_t page) { return free_in_page[page] > page_mask_ || !pages_[page].data(); };

    std::size_t page_count = pages_.size();
    while (page_count != 0 && is_empty(page_count - 1)) --page_count;
    FlatArray<std::uint32_t> vacant{allocator()};
    for (std::size_t page = page_count; page > 0; --page) {
        if (is_empty(page - 1)) vacant.push_back(static_cast<std::uint32_t>(page - 1));
    }
    FlatArray<std::uint32_t> still_free{allocator()};
    still_free.reserve((page_count - vacant.size()) << page_shift_);
    for (const std::uint32_t slot : free_) {
        if (!is_empty(slot >> page_shift_)) still_free.push_back(slot);
    }

    pages_.resize(page_count);
    for (const std::uint32_t page : vacant) pages_[page] = {};
    vacant_pages_ = std::move(vacant);
    free_ = std::move(still_free);
    pages_.shrink_to_fit();
    if (!watched_) return;
    stamps_.resize(capacity());
    stamps_.shrink();
}

void Pool::retype(const Type& type) {
    const std::vector<std::uint32_t> live = live_slots();
    Vector<Memory> pages(allocator());
    pages.reserve(pages_.size());
    for (const Memory& page : pages_)
        pages.emplace_back(page.data() ? type.size() << page_shift_ : 0, type.alignment(), allocator());
    const Type& old_type = *std::exchange(type_, &type);
    const std::size_t old_stride = std::exchange(stride_, static_cast<std::uint32_t>(type.size()));
    const Vector<Memory> old_pages = std::exchange(pages_, std::move(pages));
    trivial_ = type.trivial();
    for (const std::uint32_t slot : live) {
        std::byte* old = old_pages[slot >> page_shift_].data() + (slot & page_mask_) * old_stride;
        rebuild(type, at(slot), old_type, old);
    }
}

}  // namespace kith::detail
