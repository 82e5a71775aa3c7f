// Copies values of plain numbers in runs. For `struct { float x, y; bool on; double mass; }` there are two: nine bytes
// from offset 0, and eight from offset 16.
#include "kith/core/detail/copy_bytes.hpp"
#include "kith/serialization/detail/value_bytes.hpp"

namespace kith::detail {

std::optional<PackedLayout> PackedLayout::of(const Type& type) {
    PackedLayout layout;
    layout.stride_ = type.size();
    if (!is_little_endian || !type.trivial() || !layout.add(type, 0)) return {};
    return layout;
}

// It recurses as deeply as structs and arrays nest by value, which a file cannot take past `max_type_depth`.
bool PackedLayout::add(const Type& type, std::size_t offset) {
    if (type.kind() == TypeKind::structure || type.kind() == TypeKind::array) {
        for (const Field& field : type.fields()) {
            if (!add(*field.type, offset + field.offset)) return false;
        }
        for (std::size_t i = 0; i < type.count(); ++i) {
            if (!add(*type.element(), offset + i * type.element()->size())) return false;
        }
        return true;
    }
    if (type.kind() > TypeKind::f64 && !type.is_enum()) return false;
    if (type.kind() == TypeKind::boolean) bools_.push_back(size_);
    if (runs_.empty() || runs_.back().offset + runs_.back().size != offset) runs_.push_back({offset, 0});
    runs_.back().size += type.size();
    size_ += type.size();
    return true;
}

void PackedLayout::pack(const void* values, std::size_t count, char* to) const {
    if (count != 0 && is_dense()) return copy_bytes(to, values, count * size_);
    for (std::size_t i = 0; i < count; ++i) {
        for (const Run& run : runs_) {
            copy_bytes(to, at_offset(values, i * stride_ + run.offset), run.size);
            to += run.size;
        }
    }
}

bool PackedLayout::accepts(const char* from, std::size_t count) const {
    unsigned bits = 0;
    for (std::size_t i = 0; i < count && !bools_.empty(); ++i) {
        for (const std::size_t offset : bools_) bits |= static_cast<unsigned char>(from[i * size_ + offset]);
    }
    return bits <= 1;
}

void PackedLayout::unpack(const char* from, std::size_t count, void* values) const {
    if (count != 0 && is_dense()) return copy_bytes(values, from, count * size_);
    for (std::size_t i = 0; i < count; ++i) {
        for (const Run& run : runs_) {
            copy_bytes(at_offset(values, i * stride_ + run.offset), from, run.size);
            from += run.size;
        }
    }
}

}  // namespace kith::detail
