#include "kith/relations/detail/labels.hpp"

#include <algorithm>

namespace kith::detail {
namespace {

// Computed labels start here, which leaves the numbers that people write in files unused.
constexpr std::uint64_t first_computed = 1'000'000;

// The handle whose computed label this is, or null.
Entity decode(std::uint64_t label) {
    if (label < first_computed) return {};
    const std::uint64_t bits = label - first_computed;
    return {static_cast<Index>(bits), static_cast<std::uint32_t>(bits >> 32U)};
}

}  // namespace

std::uint64_t Labels::of(Entity entity) const {
    const Taken* taken = by_entity_.find(entity.index);
    return taken ? taken->label : first_computed + entity.bits();
}

const Entity* Labels::holder(std::uint64_t label) const {
    if (label == 0) return zero_reserved_ ? &holder_of_zero_ : nullptr;
    return by_label_.find(label);
}

Entity Labels::find(const EntityIndex& entities, std::uint64_t label) const {
    const Entity* taken = holder(label);
    const Entity entity = taken ? *taken : decode(label);
    return entities.alive(entity) && of(entity) == label ? entity : Entity{};
}

bool Labels::is_unused(const EntityIndex& entities, std::uint64_t label) const {
    const Entity computed = decode(label);
    return !holder(label) && !(computed && entities.issued(computed));
}

void Labels::reserve(std::uint64_t label) {
    if (label == 0) {
        zero_reserved_ = true;
    } else {
        by_label_.insert(label, {});
    }
    const Entity computed = decode(label);
    if (EntityIndex::is_reserved(computed.index) || computed.generation >= reserved_generation) return;
    std::uint32_t& first = first_generations_.ensure(computed.index);
    first = std::max(first, computed.generation + 1);
}

void Labels::avoid_taken_label(Entity reserved) {
    if (is_from_file(reserved.index) || !holder(of(reserved))) return;
    // No entity has the slot's other generations, so their labels are free unless a file has taken them too.
    Entity spare{reserved.index, 0};
    while (holder(first_computed + spare.bits())) ++spare.generation;
    reserve(first_computed + spare.bits());
    assign(first_computed + spare.bits(), reserved);
}

void Labels::assign(std::uint64_t label, Entity entity) {
    (label == 0 ? holder_of_zero_ : *by_label_.find(label)) = entity;
    by_entity_.ensure(entity.index) = {label, true};
}

}  // namespace kith::detail
