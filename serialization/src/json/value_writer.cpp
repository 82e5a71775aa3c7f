// Writes a value as JSON, by reflection.
#include "json/value_writer.hpp"

#include <algorithm>

#include "kith/serialization/load.hpp"

namespace kith::detail::files {
namespace {

constexpr const char* not_unicode = "the text is not UTF-8";

}  // namespace

struct ValueWriter::MapEntry {
    std::string key_text;
    const void* key;
    const void* element;
};

bool has_stable_order(const Type& list) {
    if (!list.is_set()) return true;
    const Type& element = *list.element();
    return container_of(list)->is_sorted && (element.kind() < TypeKind::entity || element.is_enum());
}

bool is_nullable(const Type& type) {
    if (type.kind() == TypeKind::codec) return is_nullable(*type.element());
    return type.kind() == TypeKind::optional || type.kind() == TypeKind::entity;
}

// ---- Faults ----

Result<> ValueWriter::take_fault() {
    if (!fault_) return {};
    return *std::exchange(fault_, std::nullopt);
}

KITH_NOINLINE void ValueWriter::note_fault(ErrorCode code, const char* message) {
    if (fault_) return;
    fault_ = Error{code, ": " + std::string{message}};
    if (code == ErrorCode::limit) fault_->message += std::to_string(max_json_depth);
}

// The path to a value that nests too deeply would be too long to help.
KITH_NOINLINE void ValueWriter::extend_fault_path(std::string_view field, std::size_t index) {
    if (!fault_ || fault_->code == ErrorCode::limit) return;
    fault_->message.insert(0, field.empty() ? '[' + std::to_string(index) + ']' : '.' + std::string{field});
}

// Starts an array or object, or writes null if a load would refuse one so deep.
KITH_INLINE bool ValueWriter::open(char bracket) {
    if (KITH_LIKELY(depth_of_key_ + out_.depth() < max_json_depth)) {
        out_.open(bracket);
        return true;
    }
    note_fault(ErrorCode::limit, "the value nests deeper than the limit of ");
    out_.raw("null");
    return false;
}

// ---- Values ----

void ValueWriter::write(const Type& type, const void* value) {
    switch (type.kind()) {
        case TypeKind::structure: return write_struct(type, value);
        case TypeKind::array: return write_sequence(type, value);
        case TypeKind::list: return has_stable_order(type) ? write_sequence(type, value) : write_set(type, value);
        case TypeKind::optional: return write_optional(type, value);
        case TypeKind::map: return write_map(type, value);
        case TypeKind::codec: return write_codec(type, value);
        default: return write_scalar(type, value);
    }
}

// A part is a field, or else the element at `index`.
KITH_INLINE void ValueWriter::write_part(std::string_view field, std::size_t index, const Type& type,
                                         const void* value) {
    const bool had_fault = fault_.has_value();
    write(type, value);
    if (fault_ && !had_fault) extend_fault_path(field, index);
}

KITH_NOINLINE void ValueWriter::write_scalar(const Type& type, const void* value) {
    switch (type.kind()) {
        case TypeKind::boolean: return out_.raw(*static_cast<const bool*>(value) ? "true" : "false");
        case TypeKind::f32: return out_.number(*static_cast<const float*>(value));
        case TypeKind::f64: return out_.number(*static_cast<const double*>(value));
        case TypeKind::flags: return write_flags(type, type.integer(value));
        case TypeKind::string:
            if (!out_.string(*static_cast<const std::string*>(value))) note_fault(ErrorCode::invalid, not_unicode);
            return;
        case TypeKind::entity: {
            const std::string_view path = path_of_(*static_cast<const Entity*>(value));
            if (path.empty()) return out_.raw("null");
            out_.string(path);
            return;
        }
        case TypeKind::enumeration: {
            const Constant* constant = members_.constant(type, type.integer(value));
            if (!constant) return write_integer(*type.element(), type.integer(value));
            out_.string(constant->name);
            return;
        }
        case TypeKind::opaque:
            note_fault(ErrorCode::type_mismatch, "it has data but no reflection");
            return out_.raw("null");
        default: return write_integer(type, type.integer(value));
    }
}

void ValueWriter::write_integer(const Type& type, std::int64_t number) {
    if (type.is_signed()) return out_.number(number);
    out_.number(static_cast<std::uint64_t>(number));
}

void ValueWriter::write_flags(const Type& type, std::int64_t bits) {
    if (!open('[')) return;
    for (const Constant& constant : type.constants()) {
        if (constant.value == 0 || (bits & constant.value) != constant.value) continue;
        out_.string(constant.name);
        bits &= ~constant.value;
    }
    if (bits != 0) write_integer(*type.element(), bits);
    out_.close(']');
}

KITH_NOINLINE void ValueWriter::write_struct(const Type& type, const void* value) {
    if (!open('{')) return;
    for (const Field& field : type.fields()) {
        out_.key(field.name);
        write_part(field.name, 0, *field.type, at_offset(value, field.offset));
    }
    out_.close('}');
}

KITH_NOINLINE void ValueWriter::write_sequence(const Type& type, const void* value) {
    if (!open('[')) return;
    std::size_t index = 0;
    type.each(value, [&](const void*, const void* element) { write_part({}, index++, *type.element(), element); });
    out_.close(']');
}

KITH_NOINLINE void ValueWriter::write_optional(const Type& type, const void* value) {
    if (type.length(value) == 0) return out_.raw("null");
    const bool wrapped = is_nullable(*type.element());
    if (wrapped && !open('[')) return;
    type.each(value, [&](const void*, const void* element) { write(*type.element(), element); });
    if (wrapped) out_.close(']');
}

KITH_NOINLINE void ValueWriter::write_codec(const Type& type, const void* value) {
    const Boxed stored{*type.element()};
    type.encode(value, stored.get());
    write(*type.element(), stored.get());
}

// Entries are sorted by the text of their keys, which in a set are the elements. Of keys that are written alike, as
// dead entities are, one is kept, except in a multiset.
KITH_NOINLINE void ValueWriter::sort_entries(const Type& type, const void* map, std::vector<MapEntry>& entries) {
    const Type& key_type = type.is_set() ? *type.element() : *type.key();
    type.each(map,
              [&](const void* key, const void* element) { entries.push_back({{}, key ? key : element, element}); });
    if (type.key() && key_type.kind() == TypeKind::string) {
        for (MapEntry& entry : entries) entry.key_text = *static_cast<const std::string*>(entry.key);
    } else if (entries.size() > 1 || depth_of_key_ != 0) {
        const auto text = std::make_unique<JsonWriter>();
        const auto key_writer = std::make_unique<ValueWriter>(*text, path_of_);
        key_writer->depth_of_key_ = depth_of_key_ + out_.depth() + 1;
        for (MapEntry& entry : entries) {
            key_writer->write(key_type, entry.key);
            entry.key_text = text->take_text();
        }
    }
    std::ranges::stable_sort(entries, {}, &MapEntry::key_text);
    if (type.is_set() && !container_of(type)->is_unique) return;
    entries.erase(std::ranges::unique(entries, {}, &MapEntry::key_text).begin(), entries.end());
}

KITH_NOINLINE void ValueWriter::write_set(const Type& type, const void* set) {
    if (!open('[')) return;
    std::vector<MapEntry> entries;
    sort_entries(type, set, entries);
    for (std::size_t index = 0; index < entries.size(); ++index) {
        if (depth_of_key_ != 0) {
            out_.raw(entries[index].key_text);  // As for the keys of a map, below.
        } else {
            write_part({}, index, *type.element(), entries[index].element);
        }
    }
    out_.close(']');
}

KITH_NOINLINE void ValueWriter::write_map(const Type& type, const void* map) {
    const bool as_object = type.key()->kind() == TypeKind::string;
    if (!open(as_object ? '{' : '[')) return;
    std::vector<MapEntry> entries;
    sort_entries(type, map, entries);
    for (std::size_t index = 0; index < entries.size(); ++index) {
        const MapEntry& entry = entries[index];
        if (as_object) {
            if (!out_.key(entry.key_text)) note_fault(ErrorCode::invalid, not_unicode);
            write_part(entry.key_text, index, *type.element(), entry.element);
        } else if (open('[')) {
            // Writing each key twice at every level would take exponential time on maps that are keys of maps.
            if (depth_of_key_ != 0) {
                out_.raw(entry.key_text);
            } else {
                write_part({}, index, *type.key(), entry.key);
            }
            write_part({}, index, *type.element(), entry.element);
            out_.close(']');
        }
    }
    out_.close(as_object ? '}' : ']');
}

}  // namespace kith::detail::files
