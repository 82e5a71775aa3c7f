// Guesses the layout of a type from its values, where flecs has not written one.
#include "flecs/guessed_layouts.hpp"

#include <algorithm>
#include <cmath>

#include "flecs/flecs_text.hpp"
#include "json/numbers.hpp"
#include "messages.hpp"

namespace kith::detail::files {
namespace {

// Flecs writes a real that ends in four zeros with an exponent, and in quotes.
constexpr double least_quoted_real = 10'000;
// It also quotes an integer of 64 bits from here up.
constexpr double least_quoted_integer = 0x1p31;

bool is_whole_in_digits(std::string_view number) {
    return number.find_first_not_of("-0123456789") == std::string_view::npos;
}

// Whether a string that reads as a number is one that flecs would have quoted.
bool is_quoted_number(std::string_view text, double value) {
    if (!std::isfinite(value)) return text == "NaN" || text == "Inf" || text == "-Inf";
    if (is_whole_in_digits(text)) return std::abs(value) >= least_quoted_integer;
    return text.find('e') != std::string_view::npos && std::abs(value) >= least_quoted_real;
}

// C++ registers `std::string` in a module, which a file leaves out.
bool is_standard_string(std::string_view path) {
    return path.starts_with("std.") &&
           (path.ends_with(".string") || path.substr(0, path.find('<')).ends_with(".basic_string"));
}

}  // namespace

void LayoutGuesser::add_enum(Ref type, const std::vector<Constant>& constants, bool flags) {
    for (const Constant& constant : constants) {
        std::vector<Ref>& enums = enums_by_constant_[constant.name];
        enums.insert(std::ranges::upper_bound(enums, type), type);
    }
    if (flags) bitmasks_.insert(type);
}

// ---- Observing ----

void LayoutGuesser::observe(Ref type, Json value) { include(shapes_[type], value, 0); }

void LayoutGuesser::include(Shape& shape, Json value, std::size_t depth) {
    if (!value.unless_null() || depth > max_type_depth) return;
    if (value.is(JsonKind::array)) {
        shape.element.resize(1);
        for (const Json item : value.elements()) include(shape.element[0], item, depth + 1);
    } else if (value.is(JsonKind::object)) {
        include_members(shape, value, depth);
    } else if (value.is(JsonKind::boolean)) {
        shape.boolean = true;
    } else if (!include_if_number(shape.numbers, value)) {
        include_text(shape.texts, value.text());
    }
}

void LayoutGuesser::include_members(Shape& shape, Json object, std::size_t depth) {
    shape.object = true;
    std::vector<Shape>& fields = shape.fields;
    std::size_t place = 0;  // Fields mostly come in the same order each time.
    for (const auto [key, member] : object.members()) {
        if (fields.size() > max_type_members) return;
        if (place == fields.size() || fields[place].name != key.text()) {
            place = static_cast<std::size_t>(std::ranges::find(fields, key.text(), &Shape::name) - fields.begin());
            if (place == fields.size()) fields.push_back({key.text()});
        }
        include(fields[place++], member, depth + 1);
    }
}

bool LayoutGuesser::include_if_number(Numbers& numbers, Json value) {
    constexpr double exact_below = 0x1p53;
    const std::string_view text = value.text();
    const bool quoted = value.is(JsonKind::string);
    double real = 0;
    const bool in_range = syntax::parse_real(text, real) == syntax::RealStatus::ok;
    if (quoted && !(in_range && is_quoted_number(text, real))) return false;
    const bool whole = is_whole_in_digits(text);
    numbers.seen = true;
    numbers.all_zero &= real == 0;
    numbers.all_fit_signed &= whole && parse_integer(text, Type::of(Primitive::i64));
    numbers.all_fit_unsigned &= whole && parse_integer(text, Type::of(Primitive::u64));
    numbers.any_spelt_as_integer |= whole && (quoted || text.ends_with("0000") || std::abs(real) >= exact_below);
    return true;
}

void LayoutGuesser::include_text(Texts& texts, std::string_view text) {
    texts.all_chars &= !text.empty() && flecs_char(text);
    if (texts.all_paths) {
        const bool mentioned = text == flecs_null_entity || paths_.is_mentioned(text);
        const bool dotted = text.find('.') != std::string_view::npos && parse_path(path_from_flecs(text));
        texts.all_mentioned &= mentioned;
        texts.all_paths = mentioned || dotted;
        texts.any_id |= mentioned && text.starts_with('#');
    }
    if (texts.seen && (texts.enums.empty() || !texts.tried_as_constants.insert(text).second)) return;
    // A bitmask is written as "A|B".
    const bool joined = text.find('|') != std::string_view::npos;
    for (std::size_t start = 0; start <= text.size() && (!texts.seen || !texts.enums.empty());) {
        const std::string_view name = text.substr(start, text.find('|', start) - start);
        const auto owners = enums_by_constant_.find(name);
        if (!texts.seen && owners != enums_by_constant_.end()) texts.enums = owners->second;
        texts.seen = true;
        std::erase_if(texts.enums, [&](Ref type) {
            if (joined && !bitmasks_.contains(type)) return true;
            return owners == enums_by_constant_.end() || !std::ranges::binary_search(owners->second, type);
        });
        start += name.size() + 1;
    }
}

// ---- Deciding. Flecs writes a bitmask without bits, and a zero `char`, as the number 0. ----

Ref LayoutGuesser::enum_for(const Shape& shape) const {
    if (shape.boolean || !shape.numbers.all_zero) return none;
    for (const Ref type : shape.texts.enums) {
        if (!shape.numbers.seen || bitmasks_.contains(type)) return type;
    }
    return none;
}

Primitive LayoutGuesser::primitive_for(const Shape& shape) {
    const Numbers& numbers = shape.numbers;
    const Texts& texts = shape.texts;
    if (shape.boolean) return Primitive::boolean;
    if (!numbers.seen) {
        const bool entities = texts.seen && (texts.all_mentioned || (texts.all_paths && texts.any_id));
        return entities ? Primitive::entity : Primitive::string;
    }
    if (texts.seen) return numbers.all_zero && texts.all_chars ? Primitive::i8 : Primitive::string;
    // A real of 3 is written as 3, so whole numbers alone do not make an integer. An f64 holds either kind.
    if (numbers.any_spelt_as_integer && numbers.all_fit_signed) return Primitive::i64;
    if (numbers.any_spelt_as_integer && numbers.all_fit_unsigned) return Primitive::u64;
    return Primitive::f64;
}

LayoutGuesser::Guess LayoutGuesser::guess_field(StagedType& owner, std::string_view name, const Shape& shape) {
    if (!shape.element.empty()) {
        const Guess element = guess_field(owner, name, shape.element[0]);
        return {FieldType::list(element.type), '[' + element.text + ']'};
    }
    // The struct of a field becomes a child of its owner, named after the field.
    const Ref named = shape.object ? paths_.refer_to_child(owner.entity, name) : enum_for(shape);
    if (named == none) {
        const Primitive primitive = primitive_for(shape);
        return {primitive, std::string{kind_name(static_cast<TypeKind>(primitive))}};
    }
    owner.held_by_value.push_back(named);
    return {StagedType::placeholder_for(named),
            shape.object ? define(named, shape) : std::string{file_.references[named].path}};
}

// Stages the type, last of those in it, and returns its layout for the report.
std::string LayoutGuesser::define(Ref type, const Shape& shape) {
    StagedType staged{type, file_.references[type].offset};
    std::string text;
    if (shape.object && shape.element.empty()) {
        for (const Shape& field : shape.fields) {
            const Guess guess = guess_field(staged, field.name, field);
            staged.spec.fields.push_back({std::string{field.name}, guess.type});
            text.append(text.empty() ? "" : ", ").append(field.name).append(": ").append(guess.text);
        }
        text = '{' + text + '}';
    } else {
        const Guess guess = guess_field(staged, "element", shape);
        staged.spec.alias = guess.type;
        text = guess.text;
    }
    file_.types.push_back(std::move(staged));
    return text;
}

void LayoutGuesser::define_types() {
    for (const auto& [type, shape] : shapes_) {
        const std::string_view path = file_.references[type].path;
        if (is_standard_string(path)) {
            file_.types.push_back({type, file_.references[type].offset, {.alias = Primitive::string}});
            continue;
        }
        const std::string layout = define(type, shape);
        file_.types.back().guess = syntax::harmless("the layout of " + std::string{path} + ": " + layout);
    }
}

}  // namespace kith::detail::files
