#include "kith/relations/detail/type_slots.hpp"

namespace kith::detail {

Entity TypeSlots::find(const NativeType& native) const noexcept {
    for (std::size_t i = native.name_hash & mask_; slots_[i].native; i = (i + 1) & mask_) {
        const NativeType& known = *slots_[i].native;
        if (&known == &native || (known.name_hash == native.name_hash && same_type(known, native))) {
            return slots_[i].entity;
        }
    }
    return {};
}

void TypeSlots::insert(const NativeType& native, Entity entity) {
    // The table is kept so empty that nearly every type is in its home slot.
    constexpr std::size_t modest = 4096;
    const bool home_taken = slots_[native.name_hash & mask_].native != nullptr;
    if (8 * ++size_ > slots_.size() || (home_taken && slots_.size() < modest)) {
        const FlatArray<Slot> old = std::move(slots_);
        slots_ = {};
        slots_.resize(2 * old.size());
        mask_ = slots_.size() - 1;
        size_ = 0;
        for (const Slot& slot : old) {
            if (slot.native) insert(*slot.native, slot.entity);
        }
        return insert(native, entity);
    }
    std::size_t i = native.name_hash & mask_;
    while (slots_[i].native) i = (i + 1) & mask_;
    slots_[i] = {&native, entity};
}

void TypeSlots::clear() {
    slots_.clear();
    slots_.resize(256);
    mask_ = slots_.size() - 1;
    size_ = 0;
}

}  // namespace kith::detail
