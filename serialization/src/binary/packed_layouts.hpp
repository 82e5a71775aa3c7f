// Works out the packed layout of each type once.
#pragma once

#include <optional>
#include <unordered_map>

#include "kith/serialization/detail/value_bytes.hpp"

namespace kith::detail::files {

class PackedLayouts {
public:
    /// As `PackedLayout::of`. The reference is good for as long as this lives.
    const std::optional<PackedLayout>& of(const Type& type) {
        auto known = by_type_.find(&type);
        if (known == by_type_.end()) known = by_type_.emplace(&type, PackedLayout::of(type)).first;
        return known->second;
    }

private:
    std::unordered_map<const Type*, std::optional<PackedLayout>> by_type_;
};

}  // namespace kith::detail::files
