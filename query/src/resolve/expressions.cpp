// Decides what each operand is: a field, a column, a variable, a parameter, an entity or a literal.
#include "resolve/expressions.hpp"

#include <algorithm>

#include "expression/parameters.hpp"
#include "resolve/terms.hpp"

namespace kith::detail::engine {
namespace {

bool has_arguments(const Pattern& pattern) {
    return pattern.source || pattern.source.self || pattern.second || climbs(pattern) || pattern.descending ||
           pattern.hops;
}

bool is_bare_name(const Expression& expression) {
    return expression.kind == Expression::Kind::operand && expression.pattern.first.kind == Ref::Kind::path;
}

bool is_fixed_name(const Expression& expression) {
    const Ref::Kind kind = expression.pattern.first.kind;
    return expression.kind == Expression::Kind::operand &&
           (kind == Ref::Kind::entity || kind == Ref::Kind::nothing || kind == Ref::Kind::string);
}

bool is_keyword(const Ref& name) {
    return is_null_word(name) || name.text == "true" || name.text == "false" || name.text == "NaN";
}

}  // namespace

Result<> ExpressionResolver::comparison(Term& term) {
    if (term.op != Operator::required) {
        return names_.error(term.offset, "a comparison cannot take '!' or '?'; negate it with '!{ }'",
                            ErrorCode::syntax);
    }
    if (term.prefix != Prefix::none) return names_.error(term.offset, "only an id can follow this prefix");
    KITH_TRY(resolve_alike(term.sides, 0));
    if (is_fixed_name(term.sides[0]) && (is_fixed_name(term.sides[1]) || is_variable(term.sides[1].pattern.first))) {
        return names_.error(term.offset, "a name or a string goes on the right, and a variable or a field on the left",
                            ErrorCode::type_mismatch);
    }
    KITH_TRY(checker_.bind(term));
    // The field goes first, as it is that which binds the variable.
    const bool is_backwards = is_variable(term.sides[0].pattern.first) && term.sides[1].kind == Expression::Kind::field;
    if (is_backwards && is_equality(term.compare)) std::swap(term.sides[0], term.sides[1]);
    return {};
}

Result<> ExpressionResolver::assignment(syntax::Assignment& assignment) {
    Expression& field = assignment.field;
    if (field.kind != Expression::Kind::operand || !names_.try_member(field.pattern.first)) {
        Ref name = field.pattern.first;
        name.offset = field.offset;
        return names_.not_a_field(name, "'set' takes a field");
    }
    KITH_TRY(resolve_field(field));
    const Result<ValueType> type = checker_.type_of(field);
    KITH_TRY(type);
    return resolve_alike({&assignment.value, 1}, 0, *type);
}

Result<> ExpressionResolver::check_types(const Stage& stage) {
    KITH_TRY(checker_.bind(stage));
    return {};
}

Result<> ExpressionResolver::resolve_alike(std::span<Expression> expressions, std::size_t depth, ValueType peer) {
    for (Expression& expression : expressions) {
        // After the first, a path is an entity rather than a field if it can be either.
        const bool prefers_entity = &expression != expressions.data() || peer.kind == ValueClass::entity;
        KITH_TRY(expression.kind == Expression::Kind::operand ? resolve_operand(expression, prefers_entity)
                                                              : resolve_operation(expression, depth + 1, peer));
    }
    if (std::ranges::none_of(expressions, is_bare_name)) return {};
    for (const Expression& expression : expressions) {
        if (is_bare_name(expression) || peer.kind != ValueClass::unknown) continue;
        const Result<ValueType> type = checker_.type_of(expression);
        KITH_TRY(type);
        peer = *type;
    }
    for (Expression& expression : expressions) {
        if (is_bare_name(expression)) KITH_TRY(resolve_name(expression.pattern.first, peer));
    }
    return {};
}

Result<> ExpressionResolver::resolve_operation(Expression& operation, std::size_t depth, const ValueType& peer) {
    if (!operation) return names_.error(operation.offset, "expected a value", ErrorCode::syntax);
    if ((depth + 1) / 2 > limits_.nesting) {
        return names_.error(operation.offset,
                            "an expression nests deeper than " + std::to_string(2 * limits_.nesting) + " operations",
                            ErrorCode::limit);
    }
    const bool is_call = operation.kind == Expression::Kind::call;
    if (is_call && operation.function == QueryFunction::name)
        return resolve_alike(operation.arguments, depth, {ValueClass::entity});
    if (is_call && operation.function != QueryFunction::distance)
        return resolve_alike(operation.arguments, depth, peer.kind == ValueClass::enumeration ? peer : ValueType{});
    for (Expression& argument : operation.arguments)
        KITH_TRY(is_call ? resolve_point(argument, depth) : resolve_alike({&argument, 1}, depth));
    return {};
}

Result<> ExpressionResolver::resolve_point(Expression& point, std::size_t depth) {
    Ref& word = point.pattern.first;
    const Entity whole = word.kind == Ref::Kind::path ? state_.world().lookup(word.text) : word.entity;
    if (!state_.alive(whole) || !state_.storage().type(whole.index)) return resolve_alike({&point, 1}, depth);
    if (word.kind == Ref::Kind::path) KITH_TRY(names_.entity(word));
    return resolve_field(point);
}

Result<> ExpressionResolver::resolve_operand(Expression& operand, bool prefers_entity) {
    Ref& word = operand.pattern.first;
    const bool is_bare = !has_arguments(operand.pattern);
    if (is_bare && try_column(word)) return {};
    const bool is_path = word.kind == Ref::Kind::path;
    const bool is_entity = prefers_entity && is_bare && is_path && state_.world().lookup(word.text);
    if (!is_entity && names_.try_member(word)) return resolve_field(operand);
    if (!is_bare && is_path && word.text.find('.') == std::string::npos && !state_.world().lookup(word.text)) {
        syntax::Suggestion suggestion{word.text};
        for (const std::string_view function : syntax::function_words) suggestion.consider(function);
        return names_.error(word.offset, "no function is called '" + word.text + '\'' + suggestion.text(),
                            ErrorCode::unknown_name);
    }
    if (!is_bare) return names_.not_a_field(word, "expected a field");
    switch (word.kind) {
        case Ref::Kind::variable: return scope_ ? stage_word(word) : names_.entity(word);
        case Ref::Kind::parameter: resolve_parameter(word); return {};
        case Ref::Kind::entity:
            if (word.entity) return names_.entity(word);
            word.kind = Ref::Kind::nothing;
            return {};
        case Ref::Kind::path:
        case Ref::Kind::nothing:
        case Ref::Kind::number:
        case Ref::Kind::string: return {};
        default:
            return names_.error(word.offset, "expected a value, a field or a variable, not a wildcard",
                                ErrorCode::type_mismatch);
    }
}

// A name that stays a path is a literal: a constant of an enum, or a keyword.
Result<> ExpressionResolver::resolve_name(Ref& name, const ValueType& peer) {
    const bool exists = static_cast<bool>(state_.world().lookup(name.text));
    if (peer.kind == ValueClass::entity && (exists || !is_null_word(name))) return names_.entity(name);
    if (peer.kind == ValueClass::enumeration || is_keyword(name)) return {};
    // The binder says what such a field compares with.
    const bool wants_literal = peer.field && !exists && name.text.find('.') == std::string::npos;
    return wants_literal && !(scope_ && !scope_->columns.empty()) ? Result<>{} : unknown_value(name);
}

Error ExpressionResolver::unknown_value(const Ref& name) const {
    if (scope_ && name.text == "result") return names_.error(name.offset, "'result' needs an aggregate before it");
    if (!scope_ || scope_->columns.empty() || name.text.find('.') != std::string::npos ||
        state_.world().lookup(name.text))
        return names_.not_a_field(name, "expected a field, a variable or a value");
    syntax::Suggestion suggestion{name.text};
    for (const std::string& column : scope_->columns) suggestion.consider(column);
    const std::string advice = suggestion.text().empty() ? "; 'as' gives a column a name" : suggestion.text();
    return names_.error(name.offset, "no column is called '" + name.text + '\'' + advice, ErrorCode::unknown_name);
}

bool ExpressionResolver::try_column(Ref& name) const {
    if (!scope_ || name.kind != Ref::Kind::path || name.text.empty()) return false;
    const auto named = std::ranges::find(scope_->columns, name.text);
    if (named == scope_->columns.end() && !(name.text == "result" && scope_->result)) return false;
    name.kind = Ref::Kind::column;
    name.variable =
        named != scope_->columns.end() ? static_cast<std::uint32_t>(named - scope_->columns.begin()) : *scope_->result;
    return true;
}

void ExpressionResolver::resolve_parameter(Ref& word) {
    if (!query_.parameters) query_.parameters = std::make_shared<Parameters>();
    word.variable = query_.parameters->find(word.text);
    if (word.variable == query_.parameters->list.size()) query_.parameters->list.emplace_back(word.text);
}

Result<> ExpressionResolver::resolve_field(Expression& field) {
    Pattern& pattern = field.pattern;
    field.kind = Expression::Kind::field;
    if (pattern.hops) return names_.error(field.offset, "a field belongs to one pair, so it takes no hops");
    KITH_TRY(names_.place(pattern.first));
    KITH_TRY(scope_ ? stage_arguments(pattern) : names_.arguments(pattern));
    if (pattern.source.kind != Ref::Kind::nothing && pattern.second.kind != Ref::Kind::nothing) return {};
    return names_.error(field.offset, "a field cannot be read from '#0'");
}

Result<> ExpressionResolver::stage_arguments(Pattern& pattern) {
    if (climbs(pattern)) return names_.error(pattern.first.offset, "a stage cannot take 'up' or 'cascade'");
    KITH_TRY(stage_word(pattern.source));
    KITH_TRY(stage_word(pattern.second));
    if (!pattern.source && !is_singleton(state_, {}, pattern))
        KITH_TRY(check_available(this_variable, pattern.first.offset));
    return names_.arguments(pattern);
}

Result<> ExpressionResolver::stage_word(Ref& word) {
    if (is_open(word)) return names_.error(word.offset, "a stage cannot take a wildcard; use a variable");
    if (!is_variable(word)) return {};
    KITH_TRY(names_.known_variable(word));
    return check_available(word.variable, word.offset);
}

Result<> ExpressionResolver::check_available(Variable variable, std::uint32_t offset) const {
    if (scope_->variables[variable]) return {};
    const std::string name = '$' + query_.variables[variable];
    if (!query_.outer[variable]) return names_.error(offset, "no term outside a '!' binds " + name);
    return names_.error(offset, name + " is gone after " + std::string{scope_->maker} +
                                    "; list it there, or name the column that you need with 'as'");
}

}  // namespace kith::detail::engine
