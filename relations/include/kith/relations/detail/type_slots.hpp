// Finds the entity of a C++ type in a few instructions.
#pragma once

#include <cstddef>

#include "kith/core/detail/entity_index.hpp"
#include "kith/core/detail/flat_array.hpp"
#include "kith/core/detail/native_type.hpp"
#include "kith/core/entity.hpp"

// Last, and undone at the end.
#include "kith/core/detail/hide_macros.hpp"

namespace kith::detail {

class OtherRecords;

/// The types of one form of `World::spawn`.
struct TypeList {
    const NativeType* const* types;
    std::size_t size;
    std::uint32_t hash;
};

template <class... T>
inline constexpr const NativeType* native_types[] = {&native_type<T>..., nullptr};
template <class... T>
inline constexpr TypeList type_list{native_types<T...>, sizeof...(T), (0U + ... + native_type<T>.name_hash)};

/// A hash table keyed by the type's name, whose hash is a compile-time constant. It belongs to one world.
class TypeSlots {
public:
    explicit TypeSlots(std::size_t slots = 256) : mask_{slots - 1} { slots_.resize(slots); }

    /// Null if the type is not registered.
    template <class T>
    [[nodiscard]] Entity find() const {
        constexpr std::uint32_t hash = native_type<T>.name_hash;
        const Slot& home = slots_[hash & mask_];
        return KITH_LIKELY(home.native == &native_type<T>) ? home.entity : find(native_type<T>);
    }
    /// The type's slot in `Directory::values`, or 0 if it has none or is not in its home here. It has no branch, so
    /// that a loop works it out once.
    template <class T>
    [[nodiscard]] Index values_slot() const {
        constexpr std::uint32_t hash = native_type<T>.name_hash;
        const Slot& home = slots_[hash & mask_];
        return home.entity.index * ((home.native == &native_type<T>)&(home.entity.index < EntityIndex::low_slots));
    }
    /// Also knows a type by the record that another shared library has of it.
    [[nodiscard]] KITH_PURE Entity find(const NativeType& native) const noexcept;

    void insert(const NativeType& native, Entity entity);
    /// Keeps the memory, so putting some of the same types back cannot fail.
    void clear();
    /// From now on `find` notes there each such record that it meets.
    void note_other_records_in(OtherRecords* others) { others_ = others; }

private:
    struct Slot {
        const NativeType* native;
        Entity entity;
    };

    FlatArray<Slot> slots_;
    std::size_t mask_;
    std::size_t size_ = 0;
    OtherRecords* others_ = nullptr;
};

}  // namespace kith::detail

#include "kith/core/detail/show_macros.hpp"
