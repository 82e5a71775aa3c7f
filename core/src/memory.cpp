#include "kith/core/detail/memory.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <new>

#include "kith/core/allocator.hpp"
#include "kith/core/detail/huge_pages.hpp"
#include "sanitized.hpp"

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace kith::detail {
namespace {

// On Linux a large block of a world without an allocator is a mapping of its own. It grows by remapping, not copying,
// and asks for huge pages, which make first touches and random reads several times cheaper.
#if defined(__linux__) && !defined(KITH_SANITIZED)
constexpr std::size_t huge_page = std::size_t{2} << 20U;

bool is_mapped(const Allocator* allocator, std::size_t bytes, std::size_t alignment) {
    return !allocator && bytes >= huge_page && alignment <= 4096;
}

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
bool is_mapped(const Allocator*, std::size_t, std::size_t) { return false; }
void unmap(std::byte*, std::size_t) {}
std::byte* remap(std::byte*, std::size_t, std::size_t&) { return nullptr; }
void advise_huge_pages(void*, std::size_t) {}
#endif

}  // namespace

void prefer_huge_pages(void* block, std::size_t bytes) { advise_huge_pages(block, bytes); }

void* allocate_block(Allocator* allocator, std::size_t bytes, std::size_t alignment) {
    if (allocator) {
        void* block = allocator->allocate(std::max<std::size_t>(bytes, 1), alignment);
        if (!block) throw std::bad_alloc{};
        return block;
    }
    if (alignment <= __STDCPP_DEFAULT_NEW_ALIGNMENT__) return ::operator new(bytes);
    return ::operator new(bytes, std::align_val_t{alignment});
}

void free_block(Allocator* allocator, void* block, std::size_t bytes, std::size_t alignment) noexcept {
    if (allocator) return allocator->deallocate(block, std::max<std::size_t>(bytes, 1), alignment);
    if (alignment <= __STDCPP_DEFAULT_NEW_ALIGNMENT__) return ::operator delete(block);
    ::operator delete(block, std::align_val_t{alignment});
}

Memory::Memory(std::size_t bytes, std::size_t aligned_to, Allocator* allocator) : allocator_{allocator} {
    aligned_to = std::max(aligned_to, cache_line);
    if (is_mapped(allocator, bytes, aligned_to)) {
        data_ = remap(nullptr, 0, bytes);
    } else if (bytes != 0) {
        data_ = static_cast<std::byte*>(allocate_block(allocator, bytes, aligned_to));
    }
    set_shape(bytes, aligned_to);
}

Memory::~Memory() {
    if (!data_) return;
    if (is_mapped(allocator_, size(), alignment())) {
        unmap(data_, size());
    } else {
        free_block(allocator_, data_, size(), alignment());
    }
}

void Memory::set_shape(std::size_t bytes, std::size_t aligned_to) {
    shape_ = std::uint64_t{bytes} << alignment_bits | static_cast<unsigned>(std::countr_zero(aligned_to));
}

void Memory::resize(std::size_t bytes, std::size_t used, std::size_t aligned_to) {
    if (is_mapped(allocator_, size(), alignment()) && is_mapped(allocator_, bytes, aligned_to)) {
        data_ = remap(data_, size(), bytes);
        set_shape(bytes, alignment());
        return;
    }
    Memory other{bytes, aligned_to, allocator_};
    if (used != 0) std::memcpy(other.data_, data_, used);
    swap(other);
}

}  // namespace kith::detail
