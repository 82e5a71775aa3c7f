// Hashes a value leaf by leaf, so that a later version of a file can be told from this one field by field.
#pragma once

#include <unordered_map>

#include "delta/value_store.hpp"
#include "kith/serialization/detail/bytes.hpp"
#include "reload/digest.hpp"

namespace kith::detail::changes {

/// Where a leaf lies in the values of a type.
struct LeafSlot {
    const Type* type;
    std::size_t offset;
    std::uint64_t path;  // the hash of its fields' names
    std::uint64_t default_hash;

    [[nodiscard]] Value in(Value whole) const { return {type, at_offset(whole.data, offset)}; }
};

/// A hash is the same after a number is widened, a field moved or a constant renumbered.
class LeafHasher {
public:
    /// `key_of` gives what stands for an entity in a hash.
    explicit LeafHasher(Callback<std::uint64_t(Entity)> key_of) : key_of_{std::move(key_of)} {}

    /// Sorted by path.
    [[nodiscard]] std::span<const LeafSlot> slots_of(const Type& type) { return layout_of(type).slots; }
    [[nodiscard]] Value default_of(const Type& type) { return layout_of(type).default_value; }
    [[nodiscard]] LeafHash hash(const LeafSlot& slot, Value whole);
    /// The leaves in which a value differs from the one that was hashed. A default is the same as any other default,
    /// and as a field that was not there: the program may have changed the type since.
    [[nodiscard]] std::vector<LeafSlot> changed_since(std::span<const LeafHash> earlier, Value whole);

private:
    struct Leaves {
        Value default_value;
        std::vector<LeafSlot> slots;
    };

    const Leaves& layout_of(const Type& type);
    void add_slots(Leaves& layout, const Type& type, std::size_t offset, std::uint64_t path);
    [[nodiscard]] std::uint64_t hash_leaf(Value leaf);

    Callback<std::uint64_t(Entity)> key_of_;
    ValueStore defaults_;
    std::unordered_map<const Type*, Leaves> layouts_;
    ByteWriter bytes_;
};

}  // namespace kith::detail::changes
