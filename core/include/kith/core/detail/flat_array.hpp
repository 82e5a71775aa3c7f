// A vector of plain data over `Memory`, for the arrays that grow with the number of entities.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstring>

#include "kith/core/detail/memory.hpp"

namespace kith::detail {

/// T is copied as bytes, and new elements are zero bytes. Assignment reuses the capacity.
template <class T>
class FlatArray {
public:
    FlatArray() = default;
    explicit FlatArray(Allocator* from) : memory_{from} {}
    FlatArray(const FlatArray& other) : memory_{other.allocator()} { *this = other; }
    FlatArray(FlatArray&& other) noexcept : memory_{std::move(other.memory_)}, size_{std::exchange(other.size_, 0)} {}
    FlatArray& operator=(const FlatArray& other) {
        if (this == &other) return *this;
        size_ = 0;
        reserve(other.size_);
        size_ = other.size_;
        if (size_ != 0) std::memcpy(memory_.data(), other.data(), size_ * element_size);
        return *this;
    }
    FlatArray& operator=(FlatArray&& other) noexcept {
        memory_ = std::move(other.memory_);
        size_ = std::exchange(other.size_, 0);
        return *this;
    }
    ~FlatArray() = default;

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t capacity() const { return memory_.size() / element_size; }
    [[nodiscard]] Allocator* allocator() const { return memory_.allocator(); }
    [[nodiscard]] MemoryUse memory_use() const { return {size_ * element_size, memory_.size()}; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] T* data() const { return reinterpret_cast<T*>(memory_.data()); }
    [[nodiscard]] T* begin() const { return data(); }
    [[nodiscard]] T* end() const { return data() + size_; }
    [[nodiscard]] T& back() const { return (*this)[size_ - 1]; }
    T& operator[](std::size_t i) const {
        assert(i < size_);
        return data()[i];
    }

    KITH_INLINE void push_back(T value) {
        reserve(size_ + 1);
        data()[size_++] = value;
    }
    /// Adds elements for the caller to write, and returns the first.
    KITH_INLINE T* extend(std::size_t count) {
        reserve(size_ + count);
        T* first = data() + size_;
        size_ += count;
        return first;
    }
    void pop_back() { --size_; }
    [[nodiscard]] T take_back() {
        const T last = back();
        pop_back();
        return last;
    }
    void clear() { size_ = 0; }

    void resize(std::size_t size) {
        reserve(size);
        if (size > size_) std::memset(memory_.data() + size_ * element_size, 0, (size - size_) * element_size);
        size_ = size;
    }
    KITH_INLINE void reserve(std::size_t size) {
        if (KITH_UNLIKELY(size * element_size > memory_.size())) grow(size);
    }
    /// Gives back the room past the last element.
    void shrink() { memory_.resize(size_ * element_size, size_ * element_size); }

private:
    static constexpr std::size_t element_size = sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer

    // An array that is emptied and filled again gets some room to spare too, so that it settles.
    KITH_NOINLINE void grow(std::size_t size) {
        const std::size_t ample = capacity() + capacity() / 4;
        const std::size_t least = 2 * size_ > ample ? 2 * size_ : ample;
        memory_.resize((size > least ? size : least) * element_size, size_ * element_size);
    }

    Memory memory_;
    std::size_t size_ = 0;
};

}  // namespace kith::detail
