// The builder writes the same syntax tree as the parser.
#include "kith/query/builder.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "kith/relations/world.hpp"
#include "syntax/tree_maker.hpp"

namespace kith {

using namespace detail::syntax;

Operand::Operand(Entity entity)
    : ref_{.kind = entity == Any ? Ref::Kind::wildcard : Ref::Kind::entity, .entity = entity} {}
Operand::Operand(Var variable) : ref_{.kind = Ref::Kind::variable, .text = std::string{variable.name}} {}
Operand::Operand(Member member)
    : ref_{.kind = Ref::Kind::entity, .entity = member.component, .text = std::string{member.path}} {}
Operand::Operand(std::string_view string) : ref_{.kind = Ref::Kind::string, .text = std::string{string}} {}

Operand Operand::any() {
    Operand operand;
    operand.ref_.kind = Ref::Kind::any;
    return operand;
}

Operand Operand::path(std::string_view path) {
    Operand operand{path};
    operand.ref_.kind = Ref::Kind::path;
    return operand;
}

void Operand::set_number(double value) {
    std::array<char, 32> digits{};
    std::to_chars(digits.data(), digits.data() + digits.size() - 1, value);
    ref_ = {.kind = Ref::Kind::number, .text = digits.data()};
    if (std::isinf(value)) ref_.text = value < 0 ? "-Infinity" : "Infinity";
    if (std::isnan(value)) *this = path("NaN");
}
void Operand::set_number(std::int64_t value) { ref_ = {.kind = Ref::Kind::number, .text = std::to_string(value)}; }
void Operand::set_number(std::uint64_t value) { ref_ = {.kind = Ref::Kind::number, .text = std::to_string(value)}; }

Result<> QueryBuilder::check() const {
    if (mistake_) return Error{ErrorCode::invalid, mistake_};
    if (joining_) return Error{ErrorCode::invalid, "or_else() needs a term after it"};
    return {};
}

QueryBuilder& QueryBuilder::add(Term term) {
    append_term(tree_.terms, std::move(term), std::exchange(joining_, false));
    return *this;
}

Term& QueryBuilder::latest() {
    if (tree_.terms.empty()) {
        mistake_ = "a modifier needs a term before it";
        return stray_;
    }
    Term& term = tree_.terms.back();
    return term.kind == Term::Kind::either ? term.children.back() : term;
}

Pattern& QueryBuilder::latest_pattern() {
    Term& term = latest();
    if (term.kind == Term::Kind::scope) mistake_ = "a scope has no source or id to modify";
    return term.left;
}

QueryBuilder& QueryBuilder::with(const Operand& id, const Operand& target) {
    return add({.left = {.first = id.ref_, .second = target.ref_}});
}

QueryBuilder& QueryBuilder::without(const Operand& id, const Operand& target) {
    with(id, target).latest().op = Operator::negated;
    return *this;
}

QueryBuilder& QueryBuilder::without(const QueryBuilder& scope) {
    if (!scope.check() || !scope.tree_.stages.empty() || !scope.tree_.lets.empty() || scope.world_ != world_) {
        mistake_ = "a scope takes whole terms of the same world, and no stages or rules";
    }
    return add({.kind = Term::Kind::scope, .op = Operator::negated, .children = scope.tree_.terms});
}

QueryBuilder& QueryBuilder::where(const Operand& left, Compare compare, const Operand& right) {
    return add({.kind = Term::Kind::comparison,
                .compare = compare,
                .left = {.first = left.ref_},
                .right = {{.first = right.ref_}}});
}

QueryBuilder& QueryBuilder::all_from(Entity list) { return with(list).set_prefix(Prefix::all_from); }
QueryBuilder& QueryBuilder::any_from(Entity list) { return with(list).set_prefix(Prefix::any_from); }
QueryBuilder& QueryBuilder::none_from(Entity list) { return with(list).set_prefix(Prefix::none_from); }
QueryBuilder& QueryBuilder::changed() { return set_prefix(Prefix::changed); }
QueryBuilder& QueryBuilder::added() { return set_prefix(Prefix::added); }
QueryBuilder& QueryBuilder::toggle() { return set_prefix(Prefix::toggle); }

QueryBuilder& QueryBuilder::set_prefix(Prefix prefix) {
    if (std::exchange(latest().prefix, prefix) != Prefix::none) {
        mistake_ = "a term takes one of changed(), added() and toggle(), and a list takes none";
    }
    return *this;
}

QueryBuilder& QueryBuilder::let(std::string_view name, std::initializer_list<Var> head, const QueryBuilder& body) {
    if (!body.check() || !body.tree_.stages.empty() || !body.tree_.lets.empty() || body.world_ != world_) {
        mistake_ = "a rule takes whole terms of the same world, and no stages or rules";
    }
    Let rule{.name = Operand::path(name).ref_, .terms = body.tree_.terms};
    for (const Var variable : head) rule.head.push_back(Operand{variable}.ref_);
    tree_.lets.push_back(std::move(rule));
    return *this;
}

QueryBuilder& QueryBuilder::or_else() {
    joining_ = &latest() != &stray_;
    return *this;
}

QueryBuilder& QueryBuilder::on(const Operand& source, const Operand& target) {
    Pattern& pattern = latest_pattern();
    const bool owned = pattern.source.self;
    pattern.source = source.ref_;
    pattern.source.self = owned;
    if (target.ref_) pattern.second = target.ref_;
    return *this;
}

QueryBuilder& QueryBuilder::optional() {
    if (std::exchange(latest().op, Operator::optional) == Operator::negated) {
        mistake_ = "a term cannot be both negated and optional";
    }
    return *this;
}

QueryBuilder& QueryBuilder::self() {
    latest_pattern().source.self = true;
    return *this;
}

QueryBuilder& QueryBuilder::up(Entity relation) {
    Pattern& pattern = latest_pattern();
    pattern.up = true;
    if (relation) pattern.via = Operand{relation}.ref_;
    return *this;
}

QueryBuilder& QueryBuilder::cascade(Entity relation, SortOrder order) {
    Pattern& pattern = latest_pattern();
    pattern.cascade = true;
    pattern.descending = order == SortOrder::descending;
    if (relation) pattern.via = Operand{relation}.ref_;
    return *this;
}

QueryBuilder& QueryBuilder::exact() {
    latest_pattern().first.self = true;
    return *this;
}

QueryBuilder& QueryBuilder::direct() {
    Ref& target = latest_pattern().second;
    if (!target) mistake_ = "direct() needs a term with a target";
    target.self = true;
    return *this;
}

QueryBuilder& QueryBuilder::hops(std::uint32_t least, std::uint32_t most) {
    latest_pattern().hops = Hops{least, most};
    return *this;
}

QueryBuilder& QueryBuilder::access(TermAccess access) {
    latest().access = access;
    return *this;
}

QueryBuilder& QueryBuilder::sort(const Operand& key, SortOrder order) {
    if (tree_.stages.empty() || tree_.stages.back().kind != Stage::Kind::sort) tree_.stages.emplace_back();
    tree_.stages.back().keys.push_back({{.first = key.ref_}, order});
    return *this;
}

QueryBuilder& QueryBuilder::limit(std::uint64_t rows) {
    tree_.stages.push_back({.kind = Stage::Kind::limit, .limit = rows});
    return *this;
}

QueryBuilder& QueryBuilder::aggregate(Aggregate aggregate, const Operand& key, std::initializer_list<Var> by) {
    if ((aggregate == Aggregate::count) == static_cast<bool>(key.ref_)) {
        mistake_ = "count takes no field, and every other aggregate takes one";
    }
    Stage& stage = tree_.stages.emplace_back(Stage{.kind = Stage::Kind::aggregate, .aggregate = aggregate});
    if (key.ref_) stage.keys.push_back({{.first = key.ref_}});
    for (const Var variable : by) stage.by.push_back(Operand{variable}.ref_);
    return *this;
}

}  // namespace kith
