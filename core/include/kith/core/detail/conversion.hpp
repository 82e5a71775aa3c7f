// What a conversion between two types can say of itself.
#pragma once

#include <set>
#include <string>
#include <utility>

#include "kith/core/type.hpp"

namespace kith::detail {

struct ConversionNotes {
    /// The first part that could not be carried over, as in `.at.x: 300 does not fit u8`; or empty.
    std::string fault;
    /// The fields that the new type lacks: an old struct, and a place among its fields.
    std::set<std::pair<const Type*, std::size_t>> dropped;
};

/// Converts a value and throws the outcome away, to learn whether `convert` would succeed and what it would drop.
[[nodiscard]] bool try_converting(const Type& to_type, const Type& from_type, const void* from, ConversionNotes& notes);

/// Whether a C++ struct has a member that is none of its fields: one that shows as a gap which alignment does not
/// explain. It does not look into the fields.
[[nodiscard]] bool has_unlisted_member(const Type& type);

}  // namespace kith::detail
