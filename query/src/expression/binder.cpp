// Binds operands, operators and functions.
#include "expression/binder.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "expression/parameters.hpp"
#include "kith/core/detail/underlying_type.hpp"
#include "resolve/terms.hpp"

namespace kith::detail::engine {
namespace {

constexpr ValueType any_number{ValueClass::number};

// Whether its meaning depends on what it meets.
bool is_pliable(const Expression& expression) {
    const Ref::Kind kind = expression.pattern.first.kind;
    return expression.kind == Expression::Kind::operand && kind != Ref::Kind::variable && kind != Ref::Kind::column;
}

bool is_f32(const ValueType& type) { return type.field && type.field->kind() == TypeKind::f32; }

// Whether each value is null or one that an `f32` holds.
bool fits_f32(const Bound& bound) {
    const auto* literal = bound.get_if<Literal>();
    if (!literal) return is_f32(bound.type);
    const double number = literal->value.to_real();
    return std::abs(number) <= 0x1p24 && static_cast<float>(number) == number;
}

// The two or three numbers that a value is made of, or else nothing.
std::vector<Place> coordinates_of(const Place& point) {
    const Type& type = *point.type;
    std::vector<Place> places;
    for (const Field& field : type.fields()) places.push_back({point.offset + field.offset, field.type});
    if (type.kind() == TypeKind::array && type.count() <= 3) {
        for (std::size_t i = 0; i < type.count(); ++i)
            places.push_back({point.offset + i * type.element()->size(), type.element()});
    }
    const auto is_number = [](const Place& place) { return class_of(*place.type) == ValueClass::number; };
    if (places.size() < 2 || places.size() > 3 || !std::ranges::all_of(places, is_number)) places.clear();
    return places;
}

}  // namespace

ValueType type_of_field(const Type& field) {
    const Type& type = value_type_of(field);
    const Type& stored = underlying_type_of(type);
    return {class_of(type), &type, stored.is_integer() && !stored.is_signed()};
}

bool are_alike(const ValueType& a, const ValueType& b) {
    if (a.kind == ValueClass::unknown || b.kind == ValueClass::unknown) return true;
    return a.kind == b.kind && (a.kind != ValueClass::enumeration || a.field == b.field);
}

std::string_view words_for(const ValueType& type) {
    constexpr std::array<std::string_view, 7> words{"a compound value", "a number",  "a bool", "an enum",
                                                    "a string",         "an entity", "null"};
    return words[static_cast<std::size_t>(type.kind)];
}

Error Binder::mismatch(std::uint32_t offset, std::string message) const {
    return syntax::error_at(query_.text, offset, ErrorCode::type_mismatch, std::move(message));
}

Result<> Binder::check_ordered(const Expression& expression, const ValueType& type) const {
    if (type.kind != ValueClass::boolean && type.kind != ValueClass::entity) return {};
    return mismatch(expression.offset, "expected a number, a string or an enum, not " + std::string{words_for(type)});
}

Result<ValueType> Binder::type_of(const Expression& expression) {
    const Result<Bound> bound = bind_any(expression, {});
    KITH_TRY(bound);
    return bound->type;
}

Result<Bound> Binder::bind(const Expression& expression, const ValueType& peer) {
    Result<Bound> bound = bind_any(expression, peer);
    if (!bound || bound->type.kind != ValueClass::other) return bound;
    return mismatch(expression.offset, "a field of kind " + std::string{kind_name(bound->type.field->kind())} +
                                           " cannot stand here; name a number, bool, enum, string or entity");
}

Result<Bound> Binder::bind_any(const Expression& expression, const ValueType& peer) {
    if (expression.kind == Expression::Kind::operand) return bind_word(expression.pattern.first, peer);
    if (expression.kind == Expression::Kind::field) return bind_field(expression.pattern);
    if (expression.kind == Expression::Kind::call) return bind_call(expression, peer);
    const bool negates = expression.kind == Expression::Kind::negation;
    Bound result{negates ? syntax::Arithmetic::multiply : expression.arithmetic, any_number};
    for (const Expression& argument : expression.arguments) {
        Result<Bound> number = bind_number(argument);
        if (!number) return number;
        result.arguments.push_back(std::move(*number));
    }
    if (negates) result.arguments.push_back({Literal{Scalar::of_signed(-1)}, any_number});
    return result;
}

Result<Bound> Binder::bind_number(const Expression& expression) {
    Result<Bound> bound = bind(expression);
    if (!bound || are_alike(bound->type, any_number)) return bound;
    return mismatch(expression.offset,
                    "expected a number or a number field, not " + std::string{words_for(bound->type)});
}

// A component that has died, or lost the field, reads as null.
Bound Binder::bind_field(const Pattern& pattern) {
    FieldRef field = locator_.holder(pattern);
    const bool is_there = field.component != 0 && state_.alive(pattern.first.entity);
    const Type* type = is_there ? state_.storage().type(field.component) : nullptr;
    const Result<Place> place = type ? find_place(*type, pattern.first.text) : Error{};
    if (!place) return {};
    field.place = *place;
    field.path = pattern.first.text;
    return {field, type_of_field(*place->type)};
}

Result<Bound> Binder::bind_word(const Ref& word, const ValueType& peer) {
    constexpr ValueType entity{ValueClass::entity};
    switch (word.kind) {
        case Ref::Kind::variable: return Bound{SlotRef{locator_.slot(word)}, entity};
        case Ref::Kind::column: return Bound{ColumnRef{word.variable}, columns_[word.variable]};
        case Ref::Kind::parameter: return bind_parameter(word, peer);
        case Ref::Kind::nothing: return Bound{Literal{}, entity};
        default: break;
    }
    const bool names_entity = word.kind == Ref::Kind::entity
                                  ? peer.kind != ValueClass::enumeration
                                  : word.kind == Ref::Kind::string && peer.kind == ValueClass::entity;
    return names_entity ? Bound{SlotRef{locator_.slot(word), true}, entity} : bind_literal(word, peer);
}

Result<Bound> Binder::bind_literal(const Ref& word, const ValueType& peer) {
    const bool is_constant = peer.kind == ValueClass::enumeration && peer.field->constant(word.text);
    if (is_null_word(word) && !is_constant) return Bound{};
    const bool follows_peer = peer.field && peer.kind != ValueClass::entity && peer.kind != ValueClass::other;
    const bool is_truth = word.kind == Ref::Kind::path && word.text != "NaN";
    const Type& own = Type::of(word.kind == Ref::Kind::string ? Primitive::string
                               : is_truth                     ? Primitive::boolean
                                                              : Primitive::i64);
    const Result<Scalar> value = literal_for(state_, follows_peer ? *peer.field : own, word);
    if (!value) return syntax::error_at(query_.text, word.offset, value.error().code, value.error().message);
    return Bound{Literal{*value}, follows_peer ? peer : ValueType{class_of(own)}};
}

Result<Bound> Binder::bind_parameter(const Ref& word, const ValueType& peer) {
    const Parameter& parameter = query_.parameters->list[word.variable];
    const ValueType own = parameter.type();
    if (parameter.is_set() && own.kind == ValueClass::unknown) return Bound{};
    const bool is_text = own.kind == ValueClass::string;
    const bool is_constant = peer.kind == ValueClass::enumeration && (is_text || own.kind == ValueClass::number);
    if (is_constant && is_text)
        KITH_TRY(bind_literal({Ref::Kind::string, false, word.offset, 0, {}, parameter.text()}, peer));
    const bool is_path = peer.kind == ValueClass::entity && is_text;
    return Bound{ParameterRef{word.variable}, is_constant || is_path || own.kind == peer.kind ? peer : own};
}

Result<std::vector<Bound>> Binder::bind_alike(std::span<const Expression> expressions, Numbers numbers,
                                              ValueType peer) {
    std::vector<Bound> bound(expressions.size());
    for (const bool pliable : {false, true}) {
        for (std::size_t i = 0; i < expressions.size(); ++i) {
            if (is_pliable(expressions[i]) != pliable) continue;
            Result<Bound> next = bind(expressions[i], peer);
            KITH_TRY(next);
            if (!are_alike(peer, next->type)) {
                return mismatch(expressions[i].offset,
                                std::string{words_for(peer)} + " and " + std::string{words_for(next->type)} +
                                    " do not compare" +
                                    (peer.kind == next->type.kind ? ", as their types differ" : ""));
            }
            if (peer.kind == ValueClass::unknown) peer = next->type;
            if (peer.kind == ValueClass::number && numbers == Numbers::as_written) peer = any_number;
            bound[i] = std::move(*next);
        }
    }
    return bound;
}

Result<Bound> Binder::bind_call(const Expression& call, const ValueType& peer) {
    const QueryFunction function = call.function;
    const bool chooses = function >= QueryFunction::least && function <= QueryFunction::coalesce;
    const std::size_t wanted = chooses || function == QueryFunction::distance ? 2 : 1;
    if (chooses ? call.arguments.size() < wanted : call.arguments.size() != wanted) {
        return mismatch(call.offset, '\'' + syntax::word(syntax::function_words, function) + "' takes " +
                                         (wanted == 1 ? "one argument" : "two arguments") +
                                         (chooses ? " or more" : ""));
    }
    if (chooses) return bind_choice(call, peer);
    if (function == QueryFunction::distance) return bind_distance(call);
    if (function == QueryFunction::length) return bind_length(call.arguments[0]);

    const bool is_name = function == QueryFunction::name;
    Result<Bound> argument = is_name ? bind(call.arguments[0], {ValueClass::entity}) : bind_number(call.arguments[0]);
    if (!argument) return argument;
    if (is_name && !are_alike(argument->type, {ValueClass::entity}))
        return mismatch(call.arguments[0].offset,
                        "'name' takes an entity, not " + std::string{words_for(argument->type)});
    const bool stays_f32 = function == QueryFunction::abs && is_f32(argument->type);
    Bound result{function, is_name ? ValueType{ValueClass::string} : stays_f32 ? argument->type : any_number};
    result.arguments.push_back(std::move(*argument));
    return result;
}

// `least`, `greatest` and `coalesce`.
Result<Bound> Binder::bind_choice(const Expression& call, const ValueType& peer) {
    Result<std::vector<Bound>> arguments =
        bind_alike(call.arguments, Numbers::as_written, peer.kind == ValueClass::enumeration ? peer : ValueType{});
    KITH_TRY(arguments);
    ValueType type;
    for (const Bound& argument : *arguments) {
        if (type.kind == ValueClass::unknown) type = argument.type;
        if (type.kind == ValueClass::number && argument.type.field != type.field) type = any_number;
    }
    const auto f32 = std::ranges::find_if(*arguments, is_f32, &Bound::type);
    if (f32 != arguments->end() && std::ranges::all_of(*arguments, fits_f32)) type = f32->type;
    if (call.function != QueryFunction::coalesce) KITH_TRY(check_ordered(call.arguments[0], type));
    return Bound{call.function, type, std::move(*arguments)};
}

Result<Bound> Binder::bind_length(const Expression& argument) {
    Result<Bound> bound = bind_any(argument, {});
    if (!bound) return bound;
    const Type* type = bound->type.field;
    if (auto* field = std::get_if<FieldRef>(&bound->node);
        field && (type->is_container() || type->kind() == TypeKind::array)) {
        field->reading = FieldRef::Reading::length;
        bound->type = any_number;
        return bound;
    }
    if (!are_alike(bound->type, {ValueClass::string}))
        return mismatch(argument.offset,
                        "'length' takes a list or a string, not " + std::string{words_for(bound->type)});
    Bound length{QueryFunction::length, any_number};
    length.arguments.push_back(std::move(*bound));
    return length;
}

Result<Bound> Binder::bind_distance(const Expression& call) {
    Bound distance{QueryFunction::distance, any_number};
    for (const Expression& argument : call.arguments) {
        const bool is_field = argument.kind == Expression::Kind::field;
        const Bound point = is_field ? bind_field(argument.pattern) : Bound{};
        if (is_field && point.is_null()) return point;
        const std::vector<Place> places =
            is_field ? coordinates_of(point.get_if<FieldRef>()->place) : std::vector<Place>{};
        if (places.empty())
            return mismatch(argument.offset, "'distance' takes components or fields that are two or three numbers");
        if (!distance.arguments.empty() && distance.arguments.size() != places.size())
            return mismatch(argument.offset, "one point has two numbers, and the other three");
        for (const Place& place : places) {
            FieldRef coordinate = *point.get_if<FieldRef>();
            coordinate.place = place;
            distance.arguments.push_back({coordinate, type_of_field(*place.type)});
        }
    }
    return distance;
}

}  // namespace kith::detail::engine
