// A growable list for each of some entities: the adjacency lists of a relation.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "kith/core/detail/block_pool.hpp"
#include "kith/core/detail/failure.hpp"
#include "kith/core/detail/index_map.hpp"

// Last, and undone at the end.
#include "kith/core/detail/hide_macros.hpp"

namespace kith::detail {

/// T is plain data of 4 or 8 bytes. The shortest lists are stored in the map itself, and an empty one is absent.
template <class T>
class ListMap {
public:
    ListMap() = default;
    explicit ListMap(Allocator* from) : lists_{from}, blocks_{from} {}
    ListMap(const ListMap& other) : lists_{other.lists_}, blocks_{other.blocks_.allocator()} {
        // Until it has been copied, a long list points at the other map's items.
        OnFailure failure{[&] {
            lists_.each([&](Index index, List& list) {
                if (list.data() != other.lists_.at(index).data()) release(list);
            });
        }};
        lists_.each([&](Index, List& list) {
            if (list.capacity > inline_capacity) list.heap = copy_to_heap(list.heap, list.size, list.capacity);
        });
        failure.succeed();
    }
    ListMap& operator=(ListMap other) noexcept {
        std::swap(lists_, other.lists_);
        std::swap(blocks_, other.blocks_);
        return *this;
    }
    ~ListMap() { release_all(); }

    [[nodiscard]] Allocator* allocator() const { return blocks_.allocator(); }
    [[nodiscard]] MemoryUse memory_use() const { return lists_.memory_use() + blocks_.memory_use(); }
    /// The number of lists.
    [[nodiscard]] std::size_t size() const { return lists_.size(); }
    /// Appends the entities that have a list, in ascending order.
    void keys(std::vector<Index>& out) const { lists_.keys(out); }

    /// An entity's list, valid until the next `push` or `truncate` on any list.
    [[nodiscard]] KITH_INLINE std::span<T> get(Index index) const {
        List* list = lists_.find(index);
        return list ? std::span<T>{list->data(), list->size} : std::span<T>{};
    }
    /// An item that is known to be there. While every list is inline, as in a tree, writing to it waits for no load.
    [[nodiscard]] KITH_INLINE T& at(Index index, std::uint32_t position) const {
        List& list = lists_.at(index);
        return (blocks_.empty() ? list.local : list.data())[position];
    }

    KITH_INLINE void prefetch(Index index) const { lists_.prefetch(index); }

    /// Appends an item and returns its position.
    KITH_INLINE std::uint32_t push(Index index, T item) {
        List& list = lists_.ensure(index);
        if (list.size == list.capacity) reallocate(list, list.size == 0 ? inline_capacity : grown(list.size));
        list.data()[list.size] = item;
        return list.size++;
    }

    /// As `IndexMap::expect`.
    void expect(std::size_t count, Index highest) { lists_.expect(count, highest); }
    /// Gives an entity that has no list one of at least one item, for the caller to write.
    KITH_INLINE std::span<T> make(Index index, std::uint32_t size) {
        List made{size, size <= inline_capacity ? inline_capacity : std::bit_ceil(size < 4 ? 4 : size), {}};
        if (size > inline_capacity) made.heap = static_cast<T*>(blocks_.allocate(made.capacity * sizeof(T)));
        OnFailure failure{[&] { release(made); }};
        List& list = lists_.ensure(index) = made;
        failure.succeed();
        return {list.data(), size};
    }

    /// Keeps the first `size` items of a list that is there. It cannot fail.
    KITH_INLINE void truncate(Index index, std::uint32_t size) {
        List& list = lists_.at(index);
        list.size = size;
        if (size == 0) {
            release(list);
            lists_.erase(index);
        } else if (list.capacity > 64 && size < list.capacity / 4) {
            halve(list);
        }
    }

    /// Gives memory back if most of it is unused.
    void shrink() {
        lists_.shrink();
        if (blocks_.is_wasteful()) *this = ListMap{*this};
    }

private:
    static constexpr std::uint32_t inline_capacity = 8 / sizeof(T);

    struct List {
        std::uint32_t size;
        std::uint32_t capacity;
        union {
            T local[inline_capacity];
            T* heap;
        };

        explicit operator bool() const { return size != 0; }
        T* data() { return capacity > inline_capacity ? heap : local; }
    };

    static std::uint32_t grown(std::uint32_t size) { return size < 4 ? 4 : 2 * size; }  // always a power of two

    T* copy_to_heap(const T* items, std::uint32_t size, std::uint32_t capacity) {
        return static_cast<T*>(std::memcpy(blocks_.allocate(capacity * sizeof(T)), items, size * sizeof(T)));
    }
    KITH_NOINLINE void reallocate(List& list, std::uint32_t capacity) {
        if (capacity > inline_capacity) {
            T* heap = copy_to_heap(list.data(), list.size, capacity);
            release(list);
            list.heap = heap;
        }
        list.capacity = capacity;
    }
    KITH_NOINLINE void halve(List& list) noexcept {
        if_memory_allows([&] { reallocate(list, list.capacity / 2); });
    }
    void release(List& list) {
        if (list.capacity > inline_capacity) blocks_.release(list.heap, list.capacity * sizeof(T));
    }
    void release_all() {
        lists_.each([&](Index, List& list) { release(list); });
    }

    IndexMap<List> lists_;
    BlockPool blocks_;
};

}  // namespace kith::detail

#include "kith/core/detail/show_macros.hpp"
