#include "kith/core/detail/shared_values.hpp"

#include "kith/core/type.hpp"

namespace kith::detail {

std::uint64_t SharedValues::hash_of(const void* value) const { return hash_combine(1, values_.type().hash(value)); }

std::uint32_t SharedValues::intern(void* value) {
    const Type& type = values_.type();
    const std::uint64_t hash = hash_of(value);
    const auto equal = [&](std::uint32_t number) { return type.equal(at(number), value); };
    if (const std::uint32_t* known = by_hash_.find_if(hash, equal)) return *known;

    auto number = static_cast<std::uint32_t>(hash >> 32U);
    while (number == 0 || entries_.find(number)) ++number;
    entries_.make_room();
    by_hash_.make_room();
    const std::uint32_t slot = values_.allocate(0);
    type.move(values_.at(slot), value);
    entries_.insert(number, {slot, 0, hash});
    by_hash_.insert(hash, number);
    return number;
}

void SharedValues::release(std::uint32_t number) {
    Entry* entry = entries_.find(number);
    if (--entry->tables != 0) return;
    by_hash_.erase(by_hash_.find_if(entry->hash, [&](std::uint32_t other) { return other == number; }));
    const std::uint32_t slot = entry->slot;
    entries_.erase(entry);
    values_.release(slot);
}

void SharedValues::retype(const Type& type) {
    values_.retype(type);
    by_hash_ = {};
    entries_.each([&](std::uint32_t number, Entry& entry) {
        entry.hash = hash_of(values_.at(entry.slot));
        by_hash_.insert(entry.hash, number);
    });
}

}  // namespace kith::detail
