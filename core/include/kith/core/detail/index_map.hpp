// A map keyed by entity index: a plain array when most entities are in it, a hash table when few are.
#pragma once

#include <cstddef>
#include <vector>

#include "kith/core/detail/flat_map.hpp"
#include "kith/core/entity.hpp"

// Last, and undone at the end.
#include "kith/core/detail/hide_macros.hpp"

namespace kith::detail {

/// Sorts those from `start` on, which are distinct and below `span`, in linear time unless they are very few. It works
/// in the room past the end of the list.
void sort_indexes(std::vector<Index>& indexes, std::size_t start, std::size_t span);

/// T is plain data whose zero value converts to false and means "absent". Memory is linear in the number of entries.
/// Inserting or erasing invalidates pointers.
template <class T>
class IndexMap {
public:
    IndexMap() = default;
    explicit IndexMap(Allocator* from) : array_{from}, hashed_{from} {}

    [[nodiscard]] MemoryUse memory_use() const {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
        return array_.empty() ? hashed_.memory_use() : MemoryUse{size_ * sizeof(T), array_.memory_use().reserved};
    }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }

    [[nodiscard]] KITH_INLINE T* find(Index index) const {
        if (KITH_LIKELY(index < array_.size())) return array_[index] ? &array_[index] : nullptr;
        return find_hashed(index);
    }
    /// The value, or zero.
    [[nodiscard]] KITH_INLINE T get(Index index) const {
        if (KITH_LIKELY(index < array_.size())) return array_[index];
        const T* found = find_hashed(index);
        return found ? *found : T{};
    }
    /// The entry of an index that is there.
    [[nodiscard]] KITH_INLINE T& at(Index index) const {
        return KITH_LIKELY(index < array_.size()) ? array_[index] : *find_hashed(index);
    }

    /// Starts to load an entry that will be needed soon.
    KITH_INLINE void prefetch(Index index) const {
        if (index < array_.size()) KITH_PREFETCH(&array_[index]);
    }

    /// The entry, added if absent. The caller makes a new one non-zero before using the map again.
    KITH_INLINE T& ensure(Index index) {
        if (KITH_UNLIKELY(index >= array_.size())) return ensure_outside_array(index);
        size_ += array_[index] ? 0 : 1;
        return array_[index];
    }

    /// After this, `ensure` of the index cannot fail.
    void make_room(Index index) {
        if (find(index)) return;
        ensure(index);
        erase(index);
    }

    /// Makes the array at once, if so many more entries, none of them above `highest`, will be worth one.
    void expect(std::size_t count, Index highest) {
        if (highest < array_.size() || std::size_t{highest} >= sparseness * count) return;
        if (span_ > sparseness * count) return;
        if (highest >= span_) span_ = std::size_t{highest} + 1;
        to_array();
    }

    /// Erases an index that is there, even if its entry has just been made zero.
    KITH_INLINE void erase(Index index) {
        if (KITH_LIKELY(index < array_.size())) {
            array_[index] = T{};
        } else {
            hashed_.erase(hashed_.find(index));
        }
        --size_;
    }

    /// Erases the indexes of which `is_unwanted` holds. It may ask twice.
    template <class Test>
    void erase_if(Test is_unwanted) {
        for (Index index = 0; index < array_.size(); ++index) {
            if (array_[index] && is_unwanted(index)) erase(index);
        }
        if (!array_.empty()) return;
        hashed_.erase_if(is_unwanted);
        size_ = hashed_.size();
    }

    /// Calls `visit(index, value)` in an order that depends on history: use `keys` where the order shows.
    template <class Visit>
    void each(Visit visit) const {
        for (std::size_t i = 0; i < array_.size(); ++i) {
            if (array_[i]) visit(static_cast<Index>(i), array_[i]);
        }
        hashed_.each(visit);
    }

    /// Appends the indexes in ascending order.
    void keys(std::vector<Index>& out) const {
        const std::size_t start = out.size();
        if (out.capacity() == 0) out.reserve(size_);
        each([&](Index index, const T&) { out.push_back(index); });
        if (array_.empty()) sort_indexes(out, start, span_);
    }

    /// Keeps the room, and costs as much as that is.
    void clear() {
        if (std::exchange(size_, 0) == 0) return;
        for (T& entry : array_) entry = T{};
        hashed_.clear();
    }
    /// Gives memory back if the map is mostly empty.
    void shrink() {
        if (array_.size() > 4 * sparseness * size_ + step) to_hashed();
        hashed_.shrink();
    }

private:
    static constexpr std::size_t sparseness = 16;  // an array is worth it from one entry in this many
    static constexpr std::size_t step = 256;

    [[nodiscard]] KITH_INLINE T* find_hashed(Index index) const {
        return index >= span_ || hashed_.empty() ? nullptr : probe(index);
    }
    [[nodiscard]] KITH_NOINLINE KITH_PURE T* probe(Index index) const noexcept { return hashed_.find(index); }

    KITH_NOINLINE T& ensure_outside_array(Index index) {
        if (T* found = hashed_.find(index)) return *found;
        if (index >= span_) span_ = std::size_t{index} + 1;
        const std::size_t size = size_ + 1;
        if (!array_.empty() && span_ > 2 * sparseness * size + step) {
            to_hashed();
        } else if (!array_.empty() || (hashed_.full() && span_ <= sparseness * size)) {
            to_array();
        }
        T& entry = array_.empty() ? hashed_.insert(index, T{}) : array_[index];
        size_ = size;
        return entry;
    }

    // Also lengthens an array to the span.
    void to_array() {
        array_.resize(span_ + (span_ < step ? span_ : step));
        span_ = array_.size();
        hashed_.each([&](Index key, const T& value) { array_[key] = value; });
        hashed_ = {};
    }

    void to_hashed() {
        FlatMap<Index, T> hashed{array_.allocator()};
        for (std::size_t i = 0; i < array_.size(); ++i) {
            if (array_[i]) hashed.insert(static_cast<Index>(i), array_[i]);
        }
        hashed_ = std::move(hashed);
        array_ = {};
    }

    FlatArray<T> array_;  // one of these two is empty
    FlatMap<Index, T> hashed_;
    std::size_t size_ = 0;
    std::size_t span_ = 0;  // above every index
};

/// A set of entities, such as those that a walk has visited. It costs in proportion to its size, not the world's.
class IndexSet {
public:
    IndexSet() = default;
    explicit IndexSet(Allocator* from) : members_{from} {}

    [[nodiscard]] MemoryUse memory_use() const { return members_.memory_use(); }
    /// Keeps the room, and costs as much as that is.
    void clear() { members_.clear(); }
    /// Whether the index was new.
    bool insert(Index index) { return !std::exchange(members_.ensure(index), true); }
    /// Whether the index was there.
    bool erase(Index index) {
        const bool was_there = contains(index);
        if (was_there) members_.erase(index);
        return was_there;
    }
    [[nodiscard]] bool contains(Index index) const { return members_.get(index); }
    [[nodiscard]] std::size_t size() const { return members_.size(); }
    /// Appends the members in ascending order.
    void members(std::vector<Index>& out) const { members_.keys(out); }

private:
    IndexMap<bool> members_;
};

/// A set that is used again and again. It lists its members as they came, so clearing it costs only their number.
class ListedSet {
public:
    /// Whether the index was new.
    bool insert(Index index) {
        if (set_.contains(index)) return false;
        list_.push_back(index);  // first, so that `clear` knows every member even if memory runs out
        return set_.insert(index);
    }
    [[nodiscard]] bool contains(Index index) const { return set_.contains(index); }
    [[nodiscard]] const std::vector<Index>& list() const { return list_; }
    [[nodiscard]] std::size_t capacity() const { return list_.capacity(); }
    void clear() {
        for (const Index index : list_) set_.erase(index);
        list_.clear();
    }

private:
    IndexSet set_;
    std::vector<Index> list_;
};

}  // namespace kith::detail

#include "kith/core/detail/show_macros.hpp"
