// The builder writes the same syntax tree as the parser.
#include "kith/query/builder.hpp"

#include "kith/query/rules.hpp"
#include "kith/relations/world.hpp"
#include "syntax/tree_maker.hpp"

namespace kith {

using namespace detail::syntax;

struct QueryBuilder::Draft {
    Tree tree;
    /// Takes the modifiers that come before any term.
    Term stray;
    const char* mistake = nullptr;
    bool joining = false;
};

QueryBuilder::QueryBuilder(World& world) : world_{&world}, draft_{new Draft} {}
QueryBuilder::QueryBuilder(const QueryBuilder& other) : world_{other.world_}, draft_{new Draft{*other.draft_}} {}
QueryBuilder::~QueryBuilder() { delete draft_; }

QueryBuilder& QueryBuilder::operator=(const QueryBuilder& other) {
    if (this == &other) return *this;
    *draft_ = *other.draft_;
    world_ = other.world_;
    return *this;
}

Result<QueryBase> QueryBuilder::compile(std::span<const detail::TypedField> fields, const QueryLimits& limits) const {
    KITH_TRY(check());
    return QueryBase::compile(*world_, draft_->tree, fields, limits);
}

Result<> QueryBuilder::check() const {
    if (draft_->mistake) return Error{ErrorCode::invalid, draft_->mistake};
    if (draft_->joining) return Error{ErrorCode::invalid, "or_else() needs a term after it"};
    return {};
}

QueryBuilder& QueryBuilder::add(Term term) {
    append_term(draft_->tree.terms, std::move(term), std::exchange(draft_->joining, false));
    return *this;
}

Term& QueryBuilder::latest() {
    if (draft_->tree.terms.empty()) {
        draft_->mistake = "a modifier needs a term before it";
        return draft_->stray;
    }
    Term& term = draft_->tree.terms.back();
    return term.kind == Term::Kind::either ? term.children.back() : term;
}

Pattern& QueryBuilder::latest_pattern() {
    Term& term = latest();
    if (term.kind == Term::Kind::scope) draft_->mistake = "a scope has no source or id to modify";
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
    if (!scope.check() || !scope.draft_->tree.stages.empty() || !scope.draft_->tree.lets.empty() ||
        scope.world_ != world_) {
        draft_->mistake = "a scope takes whole terms of the same world, and no stages or rules";
    }
    return add({.kind = Term::Kind::scope, .op = Operator::negated, .children = scope.draft_->tree.terms});
}

QueryBuilder& QueryBuilder::where(const Operand& left, Compare compare, const Operand& right) {
    return add({.kind = Term::Kind::comparison, .compare = compare, .sides = {left.key_->value, right.key_->value}});
}

QueryBuilder& QueryBuilder::all_from(Entity list) { return with(list).set_prefix(Prefix::all_from); }
QueryBuilder& QueryBuilder::any_from(Entity list) { return with(list).set_prefix(Prefix::any_from); }
QueryBuilder& QueryBuilder::none_from(Entity list) { return with(list).set_prefix(Prefix::none_from); }
QueryBuilder& QueryBuilder::changed() { return set_prefix(Prefix::changed); }
QueryBuilder& QueryBuilder::added() { return set_prefix(Prefix::added); }
QueryBuilder& QueryBuilder::toggle() { return set_prefix(Prefix::toggle); }

QueryBuilder& QueryBuilder::set_prefix(Prefix prefix) {
    if (std::exchange(latest().prefix, prefix) != Prefix::none) {
        draft_->mistake = "a term takes one of changed(), added() and toggle(), and a list takes none";
    }
    return *this;
}

QueryBuilder& QueryBuilder::let(std::string_view name, std::initializer_list<Var> head, const QueryBuilder& body) {
    if (!body.check() || !body.draft_->tree.stages.empty() || !body.draft_->tree.lets.empty() ||
        body.world_ != world_) {
        draft_->mistake = "a rule takes whole terms of the same world, and no stages or rules";
    }
    Let rule{.name = Operand::path(name).word(), .terms = body.draft_->tree.terms};
    for (const Var variable : head) rule.head.push_back(Operand{variable}.word());
    draft_->tree.lets.push_back(std::move(rule));
    return *this;
}

QueryBuilder& QueryBuilder::use(const RuleSet& rules) {
    if (rules.world_ != world_) draft_->mistake = "the rules are those of another world";
    draft_->tree.lets.insert(draft_->tree.lets.begin(), rules.lets_.begin(), rules.lets_.end());
    return *this;
}

QueryBuilder& QueryBuilder::or_else() {
    draft_->joining = &latest() != &draft_->stray;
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
        draft_->mistake = "a term cannot be both negated and optional";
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
    if (!target) draft_->mistake = "direct() needs a term with a target";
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

Stage& QueryBuilder::add_stage(Stage empty, std::initializer_list<Operand> keys) {
    Stage& stage = draft_->tree.stages.emplace_back(std::move(empty));
    for (const Operand& key : keys) stage.keys.push_back(*key.key_);
    if (stage.makes_columns() && stage.kind != Stage::Kind::aggregate && keys.size() == 0)
        draft_->mistake = "this stage needs a column";
    return stage;
}

QueryBuilder& QueryBuilder::sort(const Operand& key, SortOrder order) {
    if (draft_->tree.stages.empty() || draft_->tree.stages.back().kind != Stage::Kind::sort)
        add_stage({.kind = Stage::Kind::sort});
    draft_->tree.stages.back().keys.push_back({key.key_->value, order});
    return *this;
}

QueryBuilder& QueryBuilder::limit(std::uint64_t rows) { return limit_by(rows, {}); }

QueryBuilder& QueryBuilder::limit_by(std::uint64_t rows, std::initializer_list<Operand> keys) {
    add_stage({.kind = Stage::Kind::limit}, keys).rows = rows;
    return *this;
}

QueryBuilder& QueryBuilder::offset(std::uint64_t rows) {
    add_stage({.kind = Stage::Kind::offset}).rows = rows;
    return *this;
}

QueryBuilder& QueryBuilder::select(std::initializer_list<Operand> columns) {
    add_stage({.kind = Stage::Kind::select}, columns);
    return *this;
}

QueryBuilder& QueryBuilder::distinct(std::initializer_list<Operand> columns) {
    add_stage({.kind = Stage::Kind::distinct}, columns);
    return *this;
}

QueryBuilder& QueryBuilder::filter(const QueryBuilder& condition) {
    const Tree& tree = condition.draft_->tree;
    if (!condition.check() || tree.terms.empty() || !tree.stages.empty() || !tree.lets.empty() ||
        condition.world_ != world_)
        draft_->mistake = "a condition takes whole comparisons of the same world, and no stages or rules";
    add_stage({.kind = Stage::Kind::where}).terms = tree.terms;
    return *this;
}

QueryBuilder& QueryBuilder::aggregate(Aggregate aggregate, const Operand& key, std::initializer_list<Var> by) {
    aggregates({{aggregate, key}});
    for (const Var variable : by) draft_->tree.stages.back().keys.push_back(*Operand{variable}.key_);
    return *this;
}

QueryBuilder& QueryBuilder::aggregates(std::initializer_list<AggregateColumn> each, std::initializer_list<Operand> by) {
    if (each.size() == 0) draft_->mistake = "this stage needs an aggregate";
    Stage& stage = add_stage({.kind = Stage::Kind::aggregate}, by);
    for (const auto& [kind, key, name, is_distinct] : each) {
        if (!key.key_->value && (kind != Aggregate::count || is_distinct))
            draft_->mistake = "every aggregate but a plain count takes a key";
        if (is_distinct && kind != Aggregate::count) draft_->mistake = "only a count can be distinct";
        stage.folds.push_back({kind, is_distinct, name.empty() ? *key.key_ : *key.as(name).key_});
    }
    return *this;
}

QueryBuilder& QueryBuilder::then_set(const Operand& field, const Operand& value) {
    if (draft_->tree.stages.empty() || draft_->tree.stages.back().kind != Stage::Kind::set)
        add_stage({.kind = Stage::Kind::set});
    draft_->tree.stages.back().assignments.push_back({field.key_->value, value.key_->value});
    return *this;
}

QueryBuilder& QueryBuilder::add_edit(Stage empty, const Operand& id, const Operand& target) {
    Term& term = add_stage(std::move(empty)).terms.emplace_back(Term{.left = id.key_->value.pattern});
    if (target.word()) term.left.second = target.word();
    return *this;
}

QueryBuilder& QueryBuilder::then_add(const Operand& id, const Operand& target) {
    return add_edit({.kind = Stage::Kind::add}, id, target);
}

QueryBuilder& QueryBuilder::then_remove(const Operand& id, const Operand& target) {
    return add_edit({.kind = Stage::Kind::remove}, id, target);
}

QueryBuilder& QueryBuilder::then_delete(const Operand& variable) {
    Stage& stage = add_stage({.kind = Stage::Kind::destroy});
    if (variable.key_->value) stage.keys.push_back({variable.key_->value});
    return *this;
}

Result<EditQuery> QueryBuilder::build_edit(const QueryLimits& limits) const {
    KITH_TRY(check());
    return EditQuery::make(*world_, draft_->tree, {}, limits);
}

}  // namespace kith
