// Resolves stages in turn, and follows which variables and columns each leaves for the next.
#include <algorithm>

#include "resolve/expressions.hpp"
#include "resolve/terms.hpp"
#include "syntax/parse.hpp"

namespace kith::detail::engine {
namespace {

class StageResolver {
public:
    StageResolver(const State& state, Resolved& query, NameResolver& names, ExpressionResolver& expressions)
        : state_{state}, query_{query}, names_{names}, expressions_{expressions}, scope_{query.outer} {}

    Result<> run() {
        expressions_.enter_stages(scope_);
        bool has_edited = false;
        for (Stage& stage : query_.tree.stages) {
            if (std::exchange(has_edited, stage.is_edit()) && !stage.is_edit())
                return names_.error(stage.offset, "edits come last; put this stage before them", ErrorCode::syntax);
            KITH_TRY(resolve(stage));
            KITH_TRY(expressions_.check_types(stage));
            if (stage.makes_columns()) KITH_TRY(make_columns(stage));
        }
        query_.result_column = scope_.result;
        query_.is_result_a_number = scope_.result && expressions_.columns()[*scope_.result].kind == ValueClass::number;
        return {};
    }

private:
    Result<> resolve(Stage& stage) {
        for (syntax::Fold& fold : stage.folds) {
            if (fold.key.value) KITH_TRY(expressions_.value(fold.key.value));
        }
        for (syntax::Key& key : stage.keys) KITH_TRY(expressions_.value(key.value));
        for (syntax::Assignment& assignment : stage.assignments) KITH_TRY(expressions_.assignment(assignment));
        for (Term& term : stage.terms)
            KITH_TRY(stage.is_edit() ? resolve_edited(stage, term) : resolve_condition(term));
        if (stage.kind != Stage::Kind::destroy) return {};
        if (stage.keys.empty()) return expressions_.check_available(this_variable, stage.offset);
        if (is_variable(stage.keys[0].value.pattern.first)) return {};
        return names_.error(stage.keys[0].value.offset, "'delete' takes a variable, or nothing for $this");
    }

    Result<> resolve_condition(Term& term) {
        if (term.kind == Term::Kind::comparison) return expressions_.comparison(term);
        if (term.kind == Term::Kind::pattern || term.op == Operator::optional || term.children.empty()) {
            return names_.error(term.offset, "'where' takes comparisons; other terms go before the first '|>'",
                                ErrorCode::syntax);
        }
        for (Term& child : term.children) KITH_TRY(resolve_condition(child));
        return {};
    }

    // The term of `add` or `remove`.
    Result<> resolve_edited(const Stage& stage, Term& term) {
        Pattern& pattern = term.left;
        const auto is_missing = [](const Ref& word) { return word.kind == Ref::Kind::nothing; };
        if (term.kind != Term::Kind::pattern || term.op != Operator::required || term.prefix != Prefix::none ||
            pattern.hops || !pattern.first || pattern.first.kind == Ref::Kind::same || is_missing(pattern.first) ||
            is_missing(pattern.source) || is_missing(pattern.second)) {
            return names_.error(term.offset, "an edit takes one plain id, as in 'Repaired' or 'Likes($a, $b)'",
                                ErrorCode::syntax);
        }
        const bool removes = stage.kind == Stage::Kind::remove;
        if (!(removes && is_open(pattern.first))) KITH_TRY(expressions_.stage_word(pattern.first));
        KITH_TRY(names_.entity_or_member(pattern.first));
        if (is_member(pattern.first)) return names_.error(term.offset, "a field is changed with 'set'");
        if (!removes || !is_open(pattern.second)) return expressions_.stage_arguments(pattern);
        Ref wildcard = std::exchange(pattern.second, {});
        KITH_TRY(expressions_.stage_arguments(pattern));
        pattern.second = std::move(wildcard);
        return {};
    }

    Result<> make_columns(const Stage& stage) {
        const bool folds = stage.kind == Stage::Kind::aggregate;
        if (std::ranges::any_of(query_.typed, [](const TypedField& field) { return !field.tag || field.optional; })) {
            return names_.error(stage.offset, std::string{"the rows of "} + (folds ? "an aggregate" : "this stage") +
                                                  " have no values for typed fields");
        }
        StageScope next{.variables = std::vector<bool>(scope_.variables.size()),
                        .maker = folds ? "the aggregate" : "'select' or 'distinct'"};
        query_.columns.clear();
        for (const syntax::Key& key : stage.keys) KITH_TRY(add_key(key, next));
        if (folds) next.result = static_cast<std::uint32_t>(stage.keys.size());
        for (const syntax::Fold& fold : stage.folds) {
            std::string text = syntax::print(fold, [&](Entity entity) { return printed_path(state_, entity); });
            // `count by $count` has always been a query.
            if (query_.find(text) < next.variables.size() && next.variables[query_.find(text)]) text = "result";
            KITH_TRY(add_column(fold.key.name, std::move(text), fold.key.value ? fold.key.value.offset : stage.offset));
            next.columns.push_back(fold.key.name.text);
        }
        std::erase_if(query_.shown, [&](Variable variable) { return !next.variables[variable]; });
        scope_ = std::move(next);
        return {};
    }

    Result<> add_key(const syntax::Key& key, StageScope& next) {
        const Ref& word = key.value.pattern.first;
        const bool is_column = word.kind == Ref::Kind::column;
        if (is_variable(word)) next.variables[word.variable] = true;
        if (is_column && word.variable == scope_.result) next.result = static_cast<std::uint32_t>(next.columns.size());
        next.columns.push_back(is_column && !key.name ? word.text : key.name.text);
        const auto path_of = [&](Entity entity) { return printed_path(state_, entity); };
        const bool is_name = is_column || is_variable(word);
        return add_column(key.name, is_name ? syntax::unescaped(word.text) : syntax::print(key.value, path_of),
                          key.value.offset);
    }

    Result<> add_column(const Ref& name, std::string text, std::uint32_t offset) {
        if (name) text = syntax::unescaped(name.text);
        if (std::ranges::count(query_.columns, text) != 0) {
            return names_.error(name ? name.offset : offset,
                                "the column '" + text + "' is listed twice; give one another name with 'as'");
        }
        query_.columns.push_back(std::move(text));
        return {};
    }

    const State& state_;
    Resolved& query_;
    NameResolver& names_;
    ExpressionResolver& expressions_;
    StageScope scope_;
};

}  // namespace

Result<> resolve_stages(const State& state, Resolved& query, NameResolver& names, ExpressionResolver& expressions) {
    return StageResolver{state, query, names, expressions}.run();
}

}  // namespace kith::detail::engine
