#include "reload/leaf_hasher.hpp"

#include <algorithm>
#include <optional>

#include "delta/fields.hpp"
#include "kith/serialization/detail/value_bytes.hpp"

namespace kith::detail::changes {
namespace {

constexpr std::uint64_t leaf_path_bits = ~std::uint64_t{0} >> 1U;

// Nothing for what is no number, or is one that a double would round.
std::optional<double> exact_real(Value leaf) {
    if (leaf.type->kind() == TypeKind::f32) return *static_cast<const float*>(leaf.data);
    if (leaf.type->kind() == TypeKind::f64) return *static_cast<const double*>(leaf.data);
    if (!leaf.type->is_integer()) return std::nullopt;
    constexpr std::int64_t most = std::int64_t{1} << 53U;
    const std::int64_t number = leaf.type->integer(leaf.data);
    if (number > most || number < (leaf.type->is_signed() ? -most : 0)) return std::nullopt;
    return static_cast<double>(number);
}

}  // namespace

const LeafHasher::Leaves& LeafHasher::layout_of(const Type& type) {
    Leaves& layout = layouts_[&type];
    if (layout.default_value) return layout;
    layout.default_value = defaults_.make(type);
    add_slots(layout, type, 0, 0);
    std::ranges::sort(layout.slots, {}, &LeafSlot::path);
    return layout;
}

void LeafHasher::add_slots(Leaves& layout, const Type& type, std::size_t offset, std::uint64_t path) {
    if (is_leaf(type)) {
        const Value by_default{&type, at_offset(layout.default_value.data, offset)};
        layout.slots.push_back({&type, offset, path & leaf_path_bits, hash_leaf(by_default)});
        return;
    }
    for (const Field& field : type.fields())
        add_slots(layout, *field.type, offset + field.offset, xxhash(field.name, path));
}

std::uint64_t LeafHasher::hash_leaf(Value leaf) {
    const Type& type = *leaf.type;
    if (const std::optional<double> real = exact_real(leaf)) return std::bit_cast<std::uint64_t>(*real);
    if (type.kind() == TypeKind::enumeration) {
        if (const Constant* constant = type.constant(type.integer(leaf.data))) return xxhash(constant->name);
    }
    bytes_.clear();
    // A part without reflection is left out, and no file can have changed that.
    static_cast<void>(ValueEncoder{bytes_, key_of_}.write(type, leaf.data));
    return xxhash(bytes_.view());
}

LeafHash LeafHasher::hash(const LeafSlot& slot, Value whole) {
    const std::uint64_t value = hash_leaf(slot.in(whole));
    return {slot.path & leaf_path_bits, value == slot.default_hash, value};
}

std::vector<LeafSlot> LeafHasher::changed_since(std::span<const LeafHash> earlier, Value whole) {
    std::vector<LeafSlot> changed;
    const auto path_of = [](const LeafHash& leaf) -> std::uint64_t { return leaf.path; };
    for (const LeafSlot& slot : slots_of(*whole.type)) {
        const LeafHash now = hash(slot, whole);
        const std::span<const LeafHash> old = std::ranges::equal_range(earlier, slot.path, {}, path_of);
        const bool was_default = old.empty() || old[0].is_default != 0;
        const bool is_same = (was_default && now.is_default != 0) || (!old.empty() && old[0].value == now.value);
        if (!is_same) changed.push_back(slot);
    }
    return changed;
}

}  // namespace kith::detail::changes
