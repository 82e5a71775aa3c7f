#include "kith/relations/detail/labels.hpp"

#include <algorithm>

namespace kith::detail {
namespace {

// Computed labels start here, which leaves the numbers that people write in files unused.
constexpr std::uint64_t first_computed = 1'000'000;

}  // namespace

std::uint64_t Labels::computed_for(Entity entity) { return first_computed + entity.bits(); }

Entity Labels::computed_from(std::uint64_t label) {
    if (label < first_computed) return {};
    return entity_of_bits(label - first_computed);
}

std::uint64_t Labels::of(Entity entity) const {
    const Taken* own = by_entity_.find(entity.index);
    return own ? own->label : computed_for(entity);
}

const Entity* Labels::holder(std::uint64_t label) const {
    if (label == 0) return zero_reserved_ ? &holder_of_zero_ : nullptr;
    return by_label_.find(label);
}

Entity Labels::find(const EntityIndex& entities, std::uint64_t label) const {
    const auto has_it = [&](Entity entity) { return entities.alive(entity) && of(entity) == label; };
    if (const Entity* held = holder(label); held && has_it(*held)) return *held;
    // An undo can bring back an entity whose computed label a file took while it was dead.
    return has_it(computed_from(label)) ? computed_from(label) : Entity{};
}

bool Labels::is_unused(const EntityIndex& entities, std::uint64_t label) const {
    const Entity computed = computed_from(label);
    return !holder(label) && !(computed && entities.issued(computed));
}

std::vector<std::uint64_t> Labels::taken() const {
    std::vector<std::uint64_t> labels(zero_reserved_ ? 1 : 0);
    by_label_.each([&](std::uint64_t label, Entity /*holder*/) { labels.push_back(label); });
    std::ranges::sort(labels);
    return labels;
}

std::vector<Index> Labels::skipping_slots() const {
    std::vector<Index> slots;
    first_generations_.each([&](Index slot, std::uint32_t /*first*/) { slots.push_back(slot); });
    std::ranges::sort(slots);
    return slots;
}

void Labels::reserve(std::uint64_t label) {
    if (label == 0) {
        zero_reserved_ = true;
    } else if (!holder(label)) {
        by_label_.insert(label, {});
    }
    avoid(label);
}

void Labels::avoid(std::uint64_t label) {
    const Entity computed = computed_from(label);
    if (EntityIndex::is_reserved(computed.index) || computed.generation >= reserved_generation) return;
    skip_generations_below({computed.index, computed.generation + 1});
}

void Labels::skip_generations_below(Entity first) {
    std::uint32_t& lowest = first_generations_.ensure(first.index);
    lowest = std::max(lowest, first.generation);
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
    Entity& holder_of_label = label == 0 ? holder_of_zero_ : *by_label_.find(label);
    holder_of_label = entity;
    by_entity_.ensure(entity.index) = {label, true};
}

}  // namespace kith::detail
