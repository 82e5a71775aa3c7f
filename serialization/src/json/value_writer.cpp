// Writes a value as JSON, by reflection.
#include "json/value_writer.hpp"

#include <map>

#include "kith/serialization/load.hpp"

namespace kith::detail::files {
namespace {

constexpr std::string_view not_unicode = "the text is not UTF-8";

}  // namespace

bool is_nullable(const Type& type) {
    if (type.kind() == TypeKind::codec) return is_nullable(*type.element());
    return type.kind() == TypeKind::optional || type.kind() == TypeKind::entity;
}

void ValueWriter::note_fault(ErrorCode code, std::string_view message) {
    if (!fault_) fault_ = Error{code, ": " + std::string{message}};
}

void ValueWriter::write(const Type& type, const void* value) {
    switch (type.kind()) {
        case TypeKind::boolean: return out_.raw(*static_cast<const bool*>(value) ? "true" : "false");
        case TypeKind::f32: return out_.number(*static_cast<const float*>(value));
        case TypeKind::f64: return out_.number(*static_cast<const double*>(value));
        case TypeKind::string:
            if (!out_.string(*static_cast<const std::string*>(value))) note_fault(ErrorCode::invalid, not_unicode);
            return;
        case TypeKind::entity: {
            const std::string_view reference = reference_(*static_cast<const Entity*>(value));
            return reference.empty() ? out_.raw("null") : void(out_.string(reference));
        }
        case TypeKind::enumeration: return write_enum(type, type.integer(value));
        case TypeKind::codec: {
            const Boxed stored{*type.element()};
            type.encode(value, stored.get());
            return write(*type.element(), stored.get());
        }
        case TypeKind::opaque:
            note_fault(ErrorCode::type_mismatch, "it has data but no reflection");
            return out_.raw("null");
        default: return type.is_integer() ? write_integer(type, type.integer(value)) : write_composite(type, value);
    }
}

// A part is a field, or else the element at `index`.
void ValueWriter::write_part(std::string_view field, std::size_t index, const Type& type, const void* value) {
    const bool earlier = fault_.has_value();
    write(type, value);
    if (earlier || !fault_ || fault_->code == ErrorCode::limit) return;
    fault_->message.insert(0, field.empty() ? '[' + std::to_string(index) + ']' : '.' + std::string{field});
}

void ValueWriter::write_integer(const Type& type, std::int64_t number) {
    type.is_signed() ? out_.number(number) : out_.number(static_cast<std::uint64_t>(number));
}

void ValueWriter::write_enum(const Type& type, std::int64_t number) {
    const Constant* constant = type.constant(number);
    constant ? void(out_.string(constant->name)) : write_integer(*type.element(), number);
}

void ValueWriter::write_flags(const Type& type, std::int64_t bits) {
    out_.open('[');
    for (const Constant& constant : type.constants()) {
        if (constant.value == 0 || (bits & constant.value) != constant.value) continue;
        out_.string(constant.name);
        bits &= ~constant.value;
    }
    if (bits != 0) write_integer(*type.element(), bits);
    out_.close(']');
}

void ValueWriter::write_composite(const Type& type, const void* value) {
    if (out_.depth() + 2 > max_json_depth) {
        note_fault(ErrorCode::limit, "the value nests deeper than the limit of " + std::to_string(max_json_depth));
        return out_.raw("null");
    }
    if (type.kind() == TypeKind::flags) return write_flags(type, type.integer(value));
    if (type.kind() == TypeKind::optional) return write_optional(type, value);
    if (type.kind() == TypeKind::map) return write_map(type, value);
    if (type.kind() == TypeKind::structure) {
        out_.open('{');
        for (const Field& field : type.fields()) {
            out_.key(field.name);
            write_part(field.name, 0, *field.type, at_offset(value, field.offset));
        }
        return out_.close('}');
    }
    std::size_t index = 0;
    out_.open('[');
    type.each(value, [&](const void*, const void* element) { write_part({}, index++, *type.element(), element); });
    out_.close(']');
}

void ValueWriter::write_optional(const Type& type, const void* value) {
    if (type.length(value) == 0) return out_.raw("null");
    const bool wrapped = is_nullable(*type.element());
    if (wrapped) out_.open('[');
    type.each(value, [&](const void*, const void* element) { write(*type.element(), element); });
    if (wrapped) out_.close(']');
}

// Entries are sorted by the text of their keys. Of keys that are written alike, as dead entities are, one is kept.
void ValueWriter::write_map(const Type& type, const void* map) {
    const bool as_object = type.key()->kind() == TypeKind::string;
    std::map<std::string, std::pair<const void*, const void*>> entries;
    type.each(map, [&](const void* key, const void* element) {
        JsonWriter text;
        if (!as_object) ValueWriter{text, reference_}.write(*type.key(), key);
        entries.try_emplace(as_object ? *static_cast<const std::string*>(key) : text.text(), key, element);
    });

    out_.open(as_object ? '{' : '[');
    std::size_t index = 0;
    for (const auto& [text, entry] : entries) {
        if (as_object) {
            if (!out_.key(text)) note_fault(ErrorCode::invalid, not_unicode);
            write_part(text, index++, *type.element(), entry.second);
            continue;
        }
        out_.open('[');
        write_part({}, index, *type.key(), entry.first);
        write_part({}, index++, *type.element(), entry.second);
        out_.close(']');
    }
    out_.close(as_object ? '}' : ']');
}

}  // namespace kith::detail::files
