// Reads bytes into a live value, by reflection. The functions that recurse keep their frames small.
#include <algorithm>
#include <string>

#include "binary/nesting.hpp"
#include "kith/serialization/detail/value_bytes.hpp"

namespace kith::detail {

bool ValueDecoder::read(const Type& type, void* value) {
    read_part(type, value, files::depth_of_component);
    return !in_.failed();
}

void ValueDecoder::read_part(const Type& type, void* value, unsigned depth) {
    if (!files::fits_at_depth(type, depth)) return in_.fail(ErrorCode::limit, "a value nests too deeply");
    switch (type.kind()) {
        case TypeKind::structure: return read_struct(type, value, depth);
        case TypeKind::array:
            for (std::size_t i = 0; i < type.count() && !in_.failed(); ++i)
                read_part(*type.element(), at_offset(value, i * type.element()->size()), depth + 1);
            return;
        case TypeKind::list:
        case TypeKind::optional: return read_list(type, value, depth);
        case TypeKind::map: return read_map(type, value, depth);
        case TypeKind::codec: return read_codec(type, value, depth);
        default: return read_scalar(type, value);
    }
}

KITH_NOINLINE void ValueDecoder::read_scalar(const Type& type, void* value) {
    switch (type.kind()) {
        case TypeKind::boolean: *static_cast<bool*>(value) = in_.boolean(); return;
        case TypeKind::string: *static_cast<std::string*>(value) = in_.text(); return;
        case TypeKind::entity: return read_entity(*static_cast<Entity*>(value));
        case TypeKind::opaque: return in_.fail(ErrorCode::type_mismatch, "a value's C++ type has no reflection");
        default:
            const std::string_view bytes = in_.raw(type.size());
            if (is_little_endian) {
                std::ranges::copy(bytes, static_cast<char*>(value));
            } else {
                std::ranges::reverse_copy(bytes, static_cast<char*>(value));
            }
    }
}

void ValueDecoder::read_entity(Entity& entity) {
    const std::uint64_t number = in_.varint();
    const std::optional<Entity> found = number == 0 ? Entity{} : entity_of_(number);
    if (!found) in_.fail(ErrorCode::unknown_name, "a field holds an unknown entity");
    entity = found.value_or(Entity{});
    ++entities_read_;
}

// Each alternative of a variant is an optional field, whose first byte says whether it has a value.
KITH_NOINLINE void ValueDecoder::read_struct(const Type& type, void* value, unsigned depth) {
    std::size_t alternatives = 0;
    for (const Field& field : type.fields()) {
        if (in_.failed()) return;
        if (in_.rest().starts_with('\1')) ++alternatives;
        read_part(*field.type, at_offset(value, field.offset), depth + 1);
    }
    if (type.is_variant() && alternatives != 1)
        in_.fail(ErrorCode::type_mismatch, "exactly one alternative of a variant must have a value");
}

// An element may take no bytes, so it is the memory that bounds a count.
KITH_NOINLINE bool ValueDecoder::reserve(const Type& type, std::uint64_t count) {
    const std::size_t size = std::max(type.size(), std::size_t{1});
    if (!type.default_constructible() && !type.trivial()) {
        in_.fail(ErrorCode::type_mismatch, "a value's C++ type has no default constructor");
    } else if (count > memory_left_ / size) {
        in_.fail(ErrorCode::limit, "the values take more memory than the limit");
    } else {
        memory_left_ -= static_cast<std::size_t>(count) * size;
    }
    return !in_.failed();
}

KITH_NOINLINE void ValueDecoder::read_list(const Type& type, void* value, unsigned depth) {
    type.clear(value);
    std::uint64_t count = type.kind() == TypeKind::optional ? std::uint64_t{in_.boolean()} : in_.varint();
    if (count == 0 || !reserve(*type.element(), count)) return;
    for (; count != 0; --count) {
        const Boxed element{*type.element()};
        read_part(*type.element(), element.get(), files::depth_inside(type, depth));
        if (in_.failed()) return;
        type.insert(value, nullptr, element.get());
    }
}

KITH_NOINLINE void ValueDecoder::read_map(const Type& type, void* value, unsigned depth) {
    type.clear(value);
    const std::uint64_t count = in_.varint();
    if (count == 0 || !reserve(*type.key(), count) || !reserve(*type.element(), count)) return;
    std::string_view last_key;
    bool keys_hold_entities = false;
    for (std::uint64_t i = 0; i < count; ++i) {
        const Boxed key{*type.key()};
        const Boxed element{*type.element()};
        const std::string_view from_key = in_.rest();
        const std::size_t entities_before = entities_read_;
        read_part(*type.key(), key.get(), files::depth_inside(type, depth));
        keys_hold_entities = keys_hold_entities || entities_read_ != entities_before;
        const std::string_view key_bytes = from_key.substr(0, from_key.size() - in_.rest().size());
        if (i != 0 && key_bytes <= last_key) in_.fail(ErrorCode::syntax, "the keys of a map are out of order");
        last_key = key_bytes;
        read_part(*type.element(), element.get(), files::depth_inside(type, depth));
        if (in_.failed()) return;
        type.insert(value, key.get(), element.get());
    }
    // Two numbers may have given one entity, and a run-time map would keep both keys. This keeps the first.
    if (keys_hold_entities && count > 1 && !type.native()) type.map_entities(value, [](Entity same) { return same; });
}

KITH_NOINLINE void ValueDecoder::read_codec(const Type& type, void* value, unsigned depth) {
    if (!reserve(*type.element(), 1)) return;
    const Boxed stored{*type.element()};
    read_part(*type.element(), stored.get(), depth);
    if (!in_.failed()) decode(type, stored.get(), value);
}

KITH_NOINLINE void ValueDecoder::decode(const Type& codec, const void* stored, void* value) {
    if (const Result<> decoded = codec.decode(stored, value); !decoded)
        in_.fail(decoded.error().code, decoded.error().message);
}

}  // namespace kith::detail
