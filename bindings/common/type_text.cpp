#include "type_text.hpp"

#include <charconv>
#include <cstdint>
#include <string>

namespace kith::detail::bindings {
namespace {

// What lies between the brackets of `container<...>`.
std::optional<std::string_view> inside(std::string_view text, std::string_view opening) {
    if (!text.starts_with(opening) || !text.ends_with('>')) return {};
    return text.substr(opening.size(), text.size() - opening.size() - 1);
}

// The first comma that is outside all brackets, or the text's size.
std::size_t outer_comma(std::string_view text) {
    std::size_t at = 0;
    for (int depth = 0; at < text.size() && (text[at] != ',' || depth != 0); ++at) {
        depth += static_cast<int>(text[at] == '<') - static_cast<int>(text[at] == '>');
    }
    return at;
}

// The N of a text that ends in `[N]`. A number that is too large gives the largest, which `World::define` refuses.
std::optional<std::size_t> array_count(std::string_view text) {
    const std::size_t open = text.rfind('[');
    if (open == std::string_view::npos || !text.ends_with(']') || text.ends_with("[]")) return {};
    std::size_t count = SIZE_MAX;
    if (std::from_chars(&text[open + 1], &text.back(), count).ptr != &text.back()) return {};
    return count;
}

// A type's own path may look like a container, so paths are tried first.
Result<FieldType> parse_at_depth(const World& world, std::string_view text, std::size_t depth) {
    if (depth > max_type_depth) {
        return Error{ErrorCode::limit, "a type nests deeper than the limit of " + std::to_string(max_type_depth)};
    }
    while (text.starts_with(' ')) text.remove_prefix(1);
    if (const std::optional<Primitive> primitive = primitive_named(text)) return FieldType{*primitive};
    if (const Entity named = world.lookup(text)) return FieldType{named};

    const auto wrapped = [&](std::string_view inner, auto wrap) -> Result<FieldType> {
        Result<FieldType> element = parse_at_depth(world, inner, depth + 1);
        if (!element) return element;
        return wrap(*std::move(element));
    };
    if (const std::optional<std::size_t> count = array_count(text)) {
        return wrapped(text.substr(0, text.rfind('[')),
                       [length = *count](FieldType element) { return FieldType::array(std::move(element), length); });
    }
    if (const auto inner = inside(text, "list<")) return wrapped(*inner, &FieldType::list);
    if (const auto inner = inside(text, "optional<")) return wrapped(*inner, &FieldType::optional);
    const std::string_view both = inside(text, "map<").value_or("");
    if (const std::size_t comma = outer_comma(both); comma != both.size()) {
        Result<FieldType> key = parse_at_depth(world, both.substr(0, comma), depth + 1);
        if (!key) return key;
        return wrapped(both.substr(comma + 1),
                       [&](FieldType element) { return FieldType::map(*key, std::move(element)); });
    }
    return Error{ErrorCode::unknown_name, "unknown type '" + std::string{text} +
                                              "': a type is bool, i8 to i64, u8 to u64, f32, f64, string, entity, the "
                                              "path of a type, T[N], list<T>, optional<T> or map<K, T>"};
}

}  // namespace

std::optional<Primitive> primitive_named(std::string_view name) {
    for (int kind = 0; kind <= static_cast<int>(Primitive::entity); ++kind) {
        if (kind_name(static_cast<TypeKind>(kind)) == name) return static_cast<Primitive>(kind);
    }
    return {};
}

Result<FieldType> parse_type(const World& world, std::string_view text) { return parse_at_depth(world, text, 0); }

}  // namespace kith::detail::bindings
