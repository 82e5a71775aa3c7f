// The builder writes the same syntax tree as the parser.
#include "kith/query/builder.hpp"

#include "kith/query/rules.hpp"
#include "kith/relations/world.hpp"
#include "syntax/tree_maker.hpp"

namespace kith {

using namespace detail::syntax;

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
    return term.kind == Term::Kind::comparison ? term.sides[0].pattern : term.left;
}

QueryBuilder& QueryBuilder::with(const Operand& id, const Operand& target) {
    return add({.left = {.first = id.word(), .second = target.word()}});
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
    return add({.kind = Term::Kind::comparison, .compare = compare, .sides = {left.key_.value, right.key_.value}});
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
    Let rule{.name = Operand::path(name).word(), .terms = body.tree_.terms};
    for (const Var variable : head) rule.head.push_back(Operand{variable}.word());
    tree_.lets.push_back(std::move(rule));
    return *this;
}

QueryBuilder& QueryBuilder::use(const Rules& rules) {
    if (rules.world_ != world_) mistake_ = "the rules are those of another world";
    tree_.lets.insert(tree_.lets.begin(), rules.lets_.begin(), rules.lets_.end());
    return *this;
}

QueryBuilder& QueryBuilder::or_else() {
    joining_ = &latest() != &stray_;
    return *this;
}

QueryBuilder& QueryBuilder::on(const Operand& source, const Operand& target) {
    Pattern& pattern = latest_pattern();
    const bool owned = pattern.source.self;
    pattern.source = source.word();
    pattern.source.self = owned;
    if (target.word()) pattern.second = target.word();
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
    if (relation) pattern.via = Operand{relation}.word();
    return *this;
}

QueryBuilder& QueryBuilder::cascade(Entity relation, SortOrder order) {
    Pattern& pattern = latest_pattern();
    pattern.cascade = true;
    pattern.descending = order == SortOrder::descending;
    if (relation) pattern.via = Operand{relation}.word();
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

Stage& QueryBuilder::add_stage(Stage::Kind kind, std::initializer_list<Operand> keys) {
    Stage& stage = tree_.stages.emplace_back(Stage{.kind = kind});
    for (const Operand& key : keys) stage.keys.push_back(key.key_);
    if (stage.makes_columns() && kind != Stage::Kind::aggregate && keys.size() == 0)
        mistake_ = "this stage needs a column";
    return stage;
}

QueryBuilder& QueryBuilder::sort(const Operand& key, SortOrder order) {
    if (tree_.stages.empty() || tree_.stages.back().kind != Stage::Kind::sort) add_stage(Stage::Kind::sort);
    tree_.stages.back().keys.push_back({key.key_.value, order});
    return *this;
}

QueryBuilder& QueryBuilder::limit(std::uint64_t rows) { return limit(rows, {}); }

QueryBuilder& QueryBuilder::limit(std::uint64_t rows, std::initializer_list<Operand> by) {
    add_stage(Stage::Kind::limit, by).rows = rows;
    return *this;
}

QueryBuilder& QueryBuilder::offset(std::uint64_t rows) {
    add_stage(Stage::Kind::offset).rows = rows;
    return *this;
}

QueryBuilder& QueryBuilder::select(std::initializer_list<Operand> columns) {
    add_stage(Stage::Kind::select, columns);
    return *this;
}

QueryBuilder& QueryBuilder::distinct(std::initializer_list<Operand> columns) {
    add_stage(Stage::Kind::distinct, columns);
    return *this;
}

QueryBuilder& QueryBuilder::filter(const QueryBuilder& condition) {
    const Tree& tree = condition.tree_;
    if (!condition.check() || tree.terms.empty() || !tree.stages.empty() || !tree.lets.empty() ||
        condition.world_ != world_)
        mistake_ = "a condition takes whole comparisons of the same world, and no stages or rules";
    add_stage(Stage::Kind::where).terms = tree.terms;
    return *this;
}

QueryBuilder& QueryBuilder::aggregate(Aggregate aggregate, const Operand& key, std::initializer_list<Var> by) {
    aggregates({{aggregate, key}});
    for (const Var variable : by) tree_.stages.back().keys.push_back(Operand{variable}.key_);
    return *this;
}

QueryBuilder& QueryBuilder::aggregates(std::initializer_list<Aggregated> each, std::initializer_list<Operand> by) {
    if (each.size() == 0) mistake_ = "this stage needs an aggregate";
    Stage& stage = add_stage(Stage::Kind::aggregate, by);
    for (const auto& [kind, key, name, is_distinct] : each) {
        if (!key.key_.value && (kind != Aggregate::count || is_distinct))
            mistake_ = "every aggregate but a plain count takes a key";
        if (is_distinct && kind != Aggregate::count) mistake_ = "only a count can be distinct";
        stage.folds.push_back({kind, is_distinct, name.empty() ? key.key_ : key.as(name).key_});
    }
    return *this;
}

QueryBuilder& QueryBuilder::then_set(const Operand& field, const Operand& value) {
    if (tree_.stages.empty() || tree_.stages.back().kind != Stage::Kind::set) add_stage(Stage::Kind::set);
    tree_.stages.back().assignments.push_back({field.key_.value, value.key_.value});
    return *this;
}

QueryBuilder& QueryBuilder::add_edit(Stage::Kind kind, const Operand& id, const Operand& target) {
    Term& term = add_stage(kind).terms.emplace_back(Term{.left = id.key_.value.pattern});
    if (target.word()) term.left.second = target.word();
    return *this;
}

QueryBuilder& QueryBuilder::then_add(const Operand& id, const Operand& target) {
    return add_edit(Stage::Kind::add, id, target);
}

QueryBuilder& QueryBuilder::then_remove(const Operand& id, const Operand& target) {
    return add_edit(Stage::Kind::remove, id, target);
}

QueryBuilder& QueryBuilder::then_delete(const Operand& variable) {
    Stage& stage = add_stage(Stage::Kind::destroy);
    if (variable.key_.value) stage.keys.push_back({variable.key_.value});
    return *this;
}

Result<EditQuery> QueryBuilder::build_edit(const QueryLimits& limits) const {
    KITH_TRY(check());
    return EditQuery::make(*world_, tree_, {}, limits);
}

}  // namespace kith
