// Writes a value as bytes, by reflection. The functions that recurse keep their frames small.
#include <algorithm>
#include <string>

#include "binary/nesting.hpp"
#include "kith/relations/detail/names.hpp"
#include "kith/serialization/detail/value_bytes.hpp"

namespace kith::detail {

Result<> ValueEncoder::write(const Type& type, const void* value) {
    write_part(type, value, files::depth_of_component);
    if (!fault_) return {};
    return *std::exchange(fault_, std::nullopt);
}

KITH_NOINLINE void ValueEncoder::note_fault(ErrorCode code, const char* why) {
    if (fault_) return;
    fault_ = Error{code, ": " + std::string{why}};
    if (code == ErrorCode::limit) fault_->message += std::to_string(max_json_depth);
}

// The path to a value that nests too deeply would be too long to help.
KITH_NOINLINE void ValueEncoder::extend_fault_path(std::string_view field, std::size_t index) {
    if (!fault_ || fault_->code == ErrorCode::limit) return;
    fault_->message.insert(0, field.empty() ? '[' + std::to_string(index) + ']' : '.' + std::string{field});
}

void ValueEncoder::write_part(const Type& type, const void* value, unsigned depth) {
    if (!files::fits_at_depth(type, depth))
        return note_fault(ErrorCode::limit, "the value nests deeper than the limit of ");
    switch (type.kind()) {
        case TypeKind::structure: return write_struct(type, value, depth);
        case TypeKind::array:
        case TypeKind::optional: return write_sequence(type, value, depth);
        case TypeKind::list:
            return files::has_stable_order(type) ? write_sequence(type, value, depth)
                                                 : write_unordered(type, value, depth);
        case TypeKind::map: return write_unordered(type, value, depth);
        case TypeKind::codec: return write_codec(type, value, depth);
        default: return write_scalar(type, value);
    }
}

// An inner part is a field, or else the element at `index`.
KITH_INLINE void ValueEncoder::write_inner(std::string_view field, std::size_t index, const Type& type,
                                           const void* value, unsigned depth) {
    const bool had_fault = fault_.has_value();
    write_part(type, value, depth);
    if (fault_ && !had_fault) extend_fault_path(field, index);
}

KITH_NOINLINE void ValueEncoder::write_scalar(const Type& type, const void* value) {
    if (type.kind() == TypeKind::string) {
        const auto& text = *static_cast<const std::string*>(value);
        if (!is_utf8(text)) note_fault(ErrorCode::invalid, "the text is not UTF-8");
        return out_.string(text);
    }
    if (type.kind() == TypeKind::entity) {
        const Entity entity = *static_cast<const Entity*>(value);
        return out_.varint(entity ? number_of_(entity) : 0);
    }
    if (type.kind() == TypeKind::opaque) return note_fault(ErrorCode::type_mismatch, "it has data but no reflection");
    char* const bytes = out_.extend(type.size());
    std::memcpy(bytes, value, type.size());
    if (!is_little_endian) std::reverse(bytes, bytes + type.size());
}

KITH_NOINLINE void ValueEncoder::write_struct(const Type& type, const void* value, unsigned depth) {
    for (const Field& field : type.fields())
        write_inner(field.name, 0, *field.type, at_offset(value, field.offset), depth + 1);
}

KITH_NOINLINE void ValueEncoder::write_sequence(const Type& type, const void* value, unsigned depth) {
    if (type.is_container()) out_.varint(type.length(value));
    const unsigned inside = files::depth_inside(type, depth);
    std::size_t index = 0;
    type.each(value, [&](const void*, const void* element) {
        if (type.kind() == TypeKind::optional) return write_part(*type.element(), element, inside);
        write_inner({}, index++, *type.element(), element, inside);
    });
}

KITH_NOINLINE void ValueEncoder::write_codec(const Type& type, const void* value, unsigned depth) {
    const Boxed stored{*type.element()};
    type.encode(value, stored.get());
    write_part(*type.element(), stored.get(), depth);
}

// The entries are written as they come and then moved, so a key that holds maps of its own is still written once.
KITH_NOINLINE void ValueEncoder::write_unordered(const Type& type, const void* value, unsigned depth) {
    const unsigned inside = files::depth_inside(type, depth);
    const std::size_t start = out_.size();
    std::vector<Entry> entries;
    type.each(value, [&](const void* key, const void* element) {
        const std::size_t entry_start = out_.size();
        write_inner({}, entries.size(), key ? *type.key() : *type.element(), key ? key : element, inside);
        const std::size_t key_end = out_.size();
        if (key) write_inner({}, entries.size(), *type.element(), element, inside);
        entries.push_back({entry_start, key_end, out_.size()});
    });
    sort_entries(entries, start, type.key() || container_of(type)->is_unique);
}

// Of keys that are written alike, as entities without a number are, the one with the least element is kept.
KITH_NOINLINE void ValueEncoder::sort_entries(std::vector<Entry>& entries, std::size_t start, bool unique) {
    const std::string written{out_.view().substr(start)};
    const auto up_to = [&](std::size_t Entry::* end) {
        return [&, end](const Entry& entry) {
            return std::string_view{written}.substr(entry.start - start, entry.*end - entry.start);
        };
    };
    std::ranges::sort(entries, {}, up_to(&Entry::end));
    if (unique) entries.erase(std::ranges::unique(entries, {}, up_to(&Entry::key_end)).begin(), entries.end());
    out_.truncate(start);
    out_.varint(entries.size());
    for (const Entry& entry : entries) out_.raw(up_to(&Entry::end)(entry));
}

}  // namespace kith::detail
