// A list that keeps its first elements inside the component, so that short ones cost no allocation.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <new>
#include <type_traits>
#include <utility>

namespace kith {

/// A growable list with room for `N` elements inline. Growing or moving it invalidates pointers to elements.
template <class T, std::size_t N>
class Buffer {
    static_assert(N > 0, "without inline room, use std::vector");

public:
    using value_type = T;

    Buffer() = default;
    Buffer(std::initializer_list<T> elements) { append(elements); }
    Buffer(const Buffer& other) { append(other); }
    Buffer(Buffer&& other) noexcept { take(other); }
    Buffer& operator=(Buffer other) noexcept {
        release();
        take(other);
        return *this;
    }
    ~Buffer() { release(); }

    /// The number of elements.
    [[nodiscard]] std::size_t size() const { return size_; }
    /// Whether there are no elements.
    [[nodiscard]] bool empty() const { return size_ == 0; }
    /// How many elements fit without growing; `N` while they are inline.
    [[nodiscard]] std::size_t capacity() const { return capacity_; }

    /// The elements, which are contiguous.
    [[nodiscard]] T* data() { return capacity_ > N ? heap_ : reinterpret_cast<T*>(inline_); }
    [[nodiscard]] const T* data() const { return capacity_ > N ? heap_ : reinterpret_cast<const T*>(inline_); }
    [[nodiscard]] T* begin() { return data(); }
    [[nodiscard]] T* end() { return data() + size_; }
    [[nodiscard]] const T* begin() const { return data(); }
    [[nodiscard]] const T* end() const { return data() + size_; }
    T& operator[](std::size_t index) { return data()[index]; }
    const T& operator[](std::size_t index) const { return data()[index]; }
    /// The first element, of a buffer that has one.
    [[nodiscard]] T& front() { return *data(); }
    [[nodiscard]] const T& front() const { return *data(); }
    /// The last element, of a buffer that has one.
    [[nodiscard]] T& back() { return data()[size_ - 1]; }
    [[nodiscard]] const T& back() const { return data()[size_ - 1]; }

    /// Adds an element at the end, in amortised constant time.
    void push_back(T element) {
        if (size_ == capacity_) reserve(capacity_ * 2);
        ::new (static_cast<void*>(end())) T(std::move(element));
        ++size_;
    }
    /// As `push_back`, from a constructor's arguments.
    template <class... Args>
    T& emplace_back(Args&&... args) {
        push_back(T(std::forward<Args>(args)...));
        return back();
    }
    /// Removes the last element, of a buffer that has one.
    void pop_back() { data()[--size_].~T(); }
    /// Removes an element and closes the gap. Returns the element that followed it.
    T* erase(const T* position) {
        T* const gap = begin() + (position - begin());
        for (T* at = gap; at + 1 != end(); ++at) *at = std::move(at[1]);
        pop_back();
        return gap;
    }
    /// Removes all elements and keeps the capacity.
    void clear() {
        while (size_ != 0) pop_back();
    }
    /// Drops elements from the end, or adds default ones.
    void resize(std::size_t size) {
        reserve(size);
        while (size_ > size) pop_back();
        while (size_ < size) push_back(T());
    }
    /// Makes room for `capacity` elements.
    void reserve(std::size_t capacity) {
        if (capacity <= capacity_) return;
        T* const grown = static_cast<T*>(::operator new(capacity * sizeof(T), std::align_val_t{alignof(T)}));
        relocate(grown, data(), size_);
        free_heap();
        heap_ = grown;
        capacity_ = capacity;
    }

    friend bool operator==(const Buffer& a, const Buffer& b) {
        if (a.size_ != b.size_) return false;
        for (std::size_t i = 0; i < a.size_; ++i) {
            if (!(a[i] == b[i])) return false;
        }
        return true;
    }

private:
    static void relocate(T* to, T* from, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            ::new (static_cast<void*>(to + i)) T(std::move(from[i]));
            from[i].~T();
        }
    }

    template <class Range>
    void append(const Range& elements) {
        reserve(elements.size());
        for (const T& element : elements) push_back(element);
    }

    // This buffer holds nothing beforehand, and `other` holds nothing afterwards.
    void take(Buffer& other) {
        size_ = std::exchange(other.size_, 0);
        capacity_ = std::exchange(other.capacity_, N);
        if (capacity_ > N) {
            heap_ = other.heap_;
        } else {
            relocate(data(), other.data(), size_);
        }
    }

    void free_heap() {
        if (capacity_ > N) ::operator delete(heap_, std::align_val_t{alignof(T)});
    }

    void release() {
        clear();
        free_heap();
    }

    std::size_t size_ = 0;
    std::size_t capacity_ = N;
    union {
        T* heap_ = nullptr;
        alignas(T) std::byte inline_[N * sizeof(T)];
    };
};

}  // namespace kith
