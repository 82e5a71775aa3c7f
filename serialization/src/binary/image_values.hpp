// Readies the values of a binary file for an image, a column at a time.
#pragma once

#include <optional>

#include "binary/binary_values.hpp"
#include "binary/packed_layouts.hpp"
#include "binary/slot_map.hpp"
#include "kith/serialization/detail/value_bytes.hpp"
#include "load/load_plan.hpp"

namespace kith::detail::files {

/// Plain numbers whose type is as it was stay in the file, and are copied once, into their column. Other values are
/// read and migrated now, as that can fail, and are moved later.
class ImageValues {
public:
    ImageValues(const BinaryFile& binary, LoadPlan& plan, const SlotMap& slots);

    /// Nothing if a value cannot be read. `id` is the file's index and `planned_id` the plan's. This must outlive the
    /// result.
    std::optional<Image::Values> ready(const StoredValues& stored, Index id, Index planned_id, const Type& type,
                                       bool shared);

private:
    const PackedLayout* packing_of(const StoredValues& stored, Index id, const Type& type);

    LoadPlan& plan_;
    ValueContext context_;
    BinaryValues values_;
    PackedLayouts packings_;
};

}  // namespace kith::detail::files
