#include "kith/core/detail/memory.hpp"

#include <algorithm>
#include <memory>
#include <new>

#include "kith/core/detail/huge_pages.hpp"
#include "sanitized.hpp"

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace kith::detail {
namespace {

// On Linux a large block is a mapping of its own. It grows by remapping, not copying, and asks for huge pages, which
// make first touches and random reads several times cheaper.
#if defined(__linux__) && !defined(KITH_SANITIZED)
constexpr std::size_t huge_page = std::size_t{2} << 20U;

bool is_mapped(std::size_t bytes, std::size_t alignment) { return bytes >= huge_page && alignment <= 4096; }

void unmap(std::byte* block, std::size_t bytes) { munmap(block, bytes); }

// Maps or remaps. Rounds `bytes` up to what it got.
std::byte* remap(std::byte* old, std::size_t old_bytes, std::size_t& bytes) {
    bytes = (bytes + huge_page - 1) / huge_page * huge_page;
    void* block = old ? mremap(old, old_bytes, bytes, MREMAP_MAYMOVE)
                      : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) throw std::bad_alloc{};
    madvise(block, bytes, MADV_HUGEPAGE);
    return static_cast<std::byte*>(block);
}

// Only whole huge pages can be had.
void advise_huge_pages(void* block, std::size_t bytes) {
    if (std::align(huge_page, huge_page, block, bytes)) madvise(block, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}
#else
bool is_mapped(std::size_t, std::size_t) { return false; }
void unmap(std::byte*, std::size_t) {}
std::byte* remap(std::byte*, std::size_t, std::size_t&) { return nullptr; }
void advise_huge_pages(void*, std::size_t) {}
#endif

}  // namespace

void prefer_huge_pages(void* block, std::size_t bytes) { advise_huge_pages(block, bytes); }

Memory::Memory(std::size_t bytes, std::size_t alignment) : size_{bytes}, alignment_{std::max(alignment, cache_line)} {
    if (is_mapped(size_, alignment_)) {
        data_ = remap(nullptr, 0, size_);
    } else if (size_ != 0) {
        data_ = static_cast<std::byte*>(::operator new(size_, std::align_val_t{alignment_}));
    }
}

Memory::~Memory() {
    if (is_mapped(size_, alignment_)) {
        unmap(data_, size_);
    } else if (data_) {
        ::operator delete(data_, std::align_val_t{alignment_});
    }
}

void Memory::resize(std::size_t bytes, std::size_t used, std::size_t alignment) {
    if (is_mapped(size_, alignment_) && is_mapped(bytes, alignment)) {
        data_ = remap(data_, size_, bytes);
        size_ = bytes;
        return;
    }
    Memory other{bytes, alignment};
    if (used != 0) std::memcpy(other.data_, data_, used);
    swap(other);
}

}  // namespace kith::detail
