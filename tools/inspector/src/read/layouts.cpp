// The types of the values in a reply.
#include "read/layouts.hpp"

#include "read/mentions.hpp"

namespace kith::inspector {
namespace {

// What a new element, or a new key, starts as.
void write_default(ReplyWriter& out, std::string_view name, const World& world, const Type& type) {
    constexpr std::size_t largest = std::size_t{16} * 1024;
    if (type.size() > largest || !(type.default_constructible() || type.trivial())) return;
    write_value(out.key(name), world, type, detail::Boxed{type}.get());
}

}  // namespace

std::size_t Layouts::place_of(const Type& type) {
    const Type* stored = &type;
    while (stored->kind() == TypeKind::codec) stored = stored->element();
    const auto [known, is_new] = places_.try_emplace(stored, types_.size());
    if (is_new) types_.push_back(stored);
    return known->second;
}

void Layouts::write(ReplyWriter& out, const World& world) {
    out.array("layouts", [&] {
        for (std::size_t next = 0; next < types_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
            out.element([&] { write_one(out, world, *types_[next]); });
        }
    });
}

void Layouts::write_one(ReplyWriter& out, const World& world, const Type& type) {
    out.text("kind", type.is_variant() ? "variant" : kind_name(type.kind()));
    if (type.kind() == TypeKind::structure) {
        out.objects("fields", type.fields(), [&](const Field& field) {
            out.text("name", field.name);
            out.number("layout", place_of(*field.type));
        });
    } else if (type.is_enum()) {
        out.array("constants", [&] {
            for (const Constant& constant : type.constants()) {
                // No value is ever written as a flag of no bits.
                if (type.kind() == TypeKind::enumeration || constant.value != 0) out.json().string(constant.name);
            }
        });
    } else if (type.element()) {
        out.number("element", place_of(*type.element()));
        if (type.is_container()) write_default(out, "new_element", world, *type.element());
    }
    if (type.key()) {
        out.number("key", place_of(*type.key()));
        write_default(out, "new_key", world, *type.key());
    }
}

}  // namespace kith::inspector
