#include "kith/relations/detail/type_slots.hpp"

#include "kith/relations/detail/other_records.hpp"

namespace kith::detail {

Entity TypeSlots::find(const NativeType& native) const noexcept {
    for (std::size_t i = native.name_hash & mask_; slots_[i].native; i = (i + 1) & mask_) {
        const NativeType& known = *slots_[i].native;
        if (&known == &native) return slots_[i].entity;
        if (known.name_hash != native.name_hash || !same_type(known, native)) continue;
        if (others_) others_->note(native, slots_[i].entity);
        return slots_[i].entity;
    }
    return {};
}

void TypeSlots::insert(const NativeType& native, Entity entity) {
    // The table is kept so empty that nearly every type is in its home slot.
    constexpr std::size_t modest = 4096;
    const bool home_taken = slots_[native.name_hash & mask_].native != nullptr;
    if (8 * (size_ + 1) > slots_.size() || (home_taken && slots_.size() < modest)) {
        TypeSlots larger{2 * slots_.size()};
        for (const Slot& slot : slots_) {
            if (slot.native) larger.insert(*slot.native, slot.entity);
        }
        larger.insert(native, entity);
        larger.others_ = others_;
        *this = std::move(larger);
        return;
    }
    ++size_;
    std::size_t i = native.name_hash & mask_;
    while (slots_[i].native) i = (i + 1) & mask_;
    slots_[i] = {&native, entity};
}

void TypeSlots::clear() {
    for (Slot& slot : slots_) slot = {};
    size_ = 0;
}

}  // namespace kith::detail
