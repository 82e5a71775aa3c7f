// Turns C's arguments into kith's values, and back.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "errors.hpp"
#include "kith/core/type.hpp"
#include "kith/query/cell.hpp"
#include "kith/query/options.hpp"

namespace kith::detail::c_api {

// ---- Inputs ----

constexpr Entity to_entity(kith_entity bits) {
    return {static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32U)};
}
constexpr Id to_id(kith_entity id, kith_entity target) {
    return target != 0 ? Id{to_entity(id), to_entity(target)} : Id{to_entity(id)};
}
inline const Type& to_type(const kith_type* type) { return *reinterpret_cast<const Type*>(required(type, "type")); }

template <class T>
std::span<T> to_span(T* items, std::size_t count, const char* argument) {
    return {count != 0 ? required(items, argument) : nullptr, count};
}
inline std::string_view to_bytes(const void* bytes, std::size_t size) {
    return size != 0 ? std::string_view{static_cast<const char*>(required(bytes, "bytes")), size} : "";
}
std::vector<Entity> to_entities(const kith_entity* entities, std::size_t count, const char* argument);
/// It borrows the string.
QueryCell to_cell(const kith_cell& cell);
Budget to_budget(const kith_run_options* options);
/// Whether a format is the binary one.
bool is_binary(std::int32_t format);

// ---- Structs that may gain fields ----

/// The size of the struct in the first header that had it. Specialise it when the struct gains a field.
/// Such a struct ends without padding, where a new field would meet whatever an older program left there.
template <class Struct>
inline constexpr std::size_t first_size = sizeof(Struct);

void check_struct_size(std::size_t size, std::size_t least);
/// Refuses a struct from a newer header, if it sets a field that lies beyond the `known` bytes.
void check_newer_fields(const void* given, std::size_t size, std::size_t known);

/// The fields that the caller's header has, and zero for the rest, or for all if there is no struct.
template <class Struct>
Struct read_struct(const Struct* given) {
    Struct whole{};
    if (!given) return whole;
    check_struct_size(given->struct_size, first_size<Struct>);
    check_newer_fields(given, given->struct_size, sizeof whole);
    std::memcpy(&whole, given, std::min(given->struct_size, sizeof whole));
    return whole;
}

/// Writes the fields that both headers have, if there is a struct.
template <class Struct>
void write_struct(Struct* out, Struct whole) {
    if (!out) return;
    check_struct_size(out->struct_size, first_size<Struct>);
    whole.struct_size = out->struct_size;
    std::memcpy(out, &whole, std::min(out->struct_size, sizeof whole));
}

// ---- Outputs ----

/// Writes an output, unless the caller has no use for it.
template <class T>
void output(T* out, std::type_identity_t<T> value) {
    if (out) *out = value;
}
template <class... T>
void zero(T*... outs) {
    (output(outs, {}), ...);
}
/// An output that the caller will have to free, and so must take. It is null until it is assigned.
template <class T>
T*& owned_output(T** out, const char* argument) {
    return *required(out, argument) = nullptr;
}

template <class Entities>
void output_entities(const Entities& entities, kith_entity* out, std::size_t capacity, std::size_t* count) {
    const std::span<kith_entity> room = to_span(out, capacity, "entities");
    auto next = entities.begin();
    for (kith_entity& place : room.first(std::min(capacity, entities.size()))) place = (*next++).bits();
    output(count, entities.size());
}

/// A copy with a NUL after it, for `kith_free`.
char* copy_text(std::string_view text);
kith_cell from_cell(const QueryCell& cell);
inline const kith_type* from_type(const Type* type) { return reinterpret_cast<const kith_type*>(type); }
inline const char* name_at(const std::vector<std::string>& names, std::size_t index) {
    return index < names.size() ? names[index].c_str() : nullptr;
}

}  // namespace kith::detail::c_api
