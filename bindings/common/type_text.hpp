// Reads a type from text, in the spelling that the shell shows: `f32`, `u8[4]`, `map<string, list<Position>>`.
#pragma once

#include <optional>
#include <string_view>

#include "kith/core/type_spec.hpp"
#include "kith/relations/world.hpp"

namespace kith::detail::bindings {

[[nodiscard]] std::optional<Primitive> primitive_named(std::string_view name);

Result<FieldType> parse_type(const World& world, std::string_view text);

}  // namespace kith::detail::bindings
