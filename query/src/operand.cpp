// Operands write the same expressions as the parser.
#include "kith/query/operand.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "kith/query/detail/spelling.hpp"
#include "kith/relations/detail/names.hpp"
#include "kith/relations/world.hpp"
#include "syntax/expression_maker.hpp"

namespace kith {

using namespace detail::syntax;

Operand::Operand() : key_{new Key} {}
Operand::Operand(const Operand& other) : key_{new Key{*other.key_}} {}
Operand::~Operand() { delete key_; }

Operand& Operand::operator=(const Operand& other) {
    if (this != &other) *key_ = *other.key_;
    return *this;
}

const Ref& Operand::word() const { return key_->value.pattern.first; }

Operand::Operand(Ref word) : key_{new Key{Expression::of({std::move(word)})}} {}
Operand::Operand(Entity entity)
    : Operand{Ref{.kind = entity == Any ? Ref::Kind::wildcard : Ref::Kind::entity, .entity = entity}} {}
Operand::Operand(Var variable) : Operand{Ref{.kind = Ref::Kind::variable, .text = std::string{variable.name}}} {}
Operand::Operand(Member member)
    : Operand{Ref{.kind = Ref::Kind::entity, .entity = member.component, .text = std::string{member.path}}} {}
Operand::Operand(std::string_view string) : Operand{Ref{.kind = Ref::Kind::string, .text = std::string{string}}} {}

Operand Operand::any() { return Operand{Ref{.kind = Ref::Kind::any}}; }
Operand Operand::path(std::string_view path) {
    return Operand{Ref{.kind = Ref::Kind::path, .text = std::string{path}}};
}
Operand Operand::parameter(std::string_view name) {
    return Operand{Ref{.kind = Ref::Kind::parameter, .text = std::string{name}}};
}

void Operand::set_number(double value) {
    if (std::isnan(value)) {
        *this = path("NaN");
        return;
    }
    std::array<char, 32> digits{};
    std::to_chars(digits.data(), digits.data() + digits.size() - 1, value);
    const char* const infinity = value < 0 ? "-Infinity" : "Infinity";
    *this = Operand{Ref{.kind = Ref::Kind::number, .text = std::isinf(value) ? infinity : digits.data()}};
}
void Operand::set_number(std::int64_t value) {
    *this = Operand{Ref{.kind = Ref::Kind::number, .text = std::to_string(value)}};
}
void Operand::set_number(std::uint64_t value) {
    *this = Operand{Ref{.kind = Ref::Kind::number, .text = std::to_string(value)}};
}

Operand Operand::call(QueryFunction function, std::initializer_list<Operand> arguments) {
    Operand result;
    result.key_->value = {.kind = Expression::Kind::call, .function = function};
    for (const Operand& argument : arguments) result.key_->value.arguments.push_back(argument.key_->value);
    return result;
}

Operand Operand::of(const Operand& source, const Operand& target) const {
    Operand field = *this;
    field.key_->value.pattern.source = source.word();
    field.key_->value.pattern.second = target.word();
    return field;
}

Operand Operand::as(std::string_view name) const {
    Operand column = *this;
    column.key_->name = {.kind = Ref::Kind::path};
    detail::append_escaped(column.key_->name.text, name);
    return column;
}

Operand operator+(const Operand& a, const Operand& b) { return a.joined(Arithmetic::add, b); }
Operand operator-(const Operand& a, const Operand& b) { return a.joined(Arithmetic::subtract, b); }
Operand operator*(const Operand& a, const Operand& b) { return a.joined(Arithmetic::multiply, b); }
Operand operator/(const Operand& a, const Operand& b) { return a.joined(Arithmetic::divide, b); }
Operand operator%(const Operand& a, const Operand& b) { return a.joined(Arithmetic::remainder, b); }

Operand Operand::operator-() const {
    Operand result;
    result.key_->value = negated(key_->value);
    return result;
}

Operand Operand::joined(Arithmetic operation, const Operand& right) const {
    Operand result;
    result.key_->value = {
        .kind = Expression::Kind::arithmetic, .arithmetic = operation, .arguments = {key_->value, right.key_->value}};
    return result;
}

}  // namespace kith
