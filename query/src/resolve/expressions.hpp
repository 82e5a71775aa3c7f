// Looks up the names in expressions.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "expression/binder.hpp"
#include "resolve/names.hpp"

namespace kith::detail::engine {

/// What a stage can name.
struct StageScope {
    /// By variable.
    std::vector<bool> variables;
    /// What follows `as` for each column, or nothing. Empty until a stage has made columns.
    std::vector<std::string> columns;
    /// The column that `result` names.
    std::optional<std::uint32_t> result;
    /// What the stage that made the columns is called in messages.
    std::string_view maker;
};

class ExpressionResolver {
public:
    ExpressionResolver(const State& state, Resolved& query, NameResolver& names, const QueryLimits& limits)
        : state_{state}, query_{query}, names_{names}, limits_{limits}, checker_{state, query, nowhere_} {}

    /// From now on, expressions are those of stages.
    void enter_stages(const StageScope& scope) { scope_ = &scope; }

    /// It checks the types too.
    Result<> comparison(Term& term);
    Result<> value(Expression& expression) { return resolve_alike({&expression, 1}, 0); }
    Result<> assignment(syntax::Assignment& assignment);
    /// The source and target of a field or an edit, in a stage.
    Result<> stage_arguments(Pattern& pattern);
    /// A word of a stage, which may be a variable.
    Result<> stage_word(Ref& word);
    [[nodiscard]] Result<> check_available(Variable variable, std::uint32_t offset) const;
    /// Checks the types of a resolved stage.
    Result<> check_types(const Stage& stage);
    /// The types of the columns that the stages so far leave.
    [[nodiscard]] const std::vector<ValueType>& columns() const { return checker_.columns(); }

private:
    Result<> resolve_alike(std::span<Expression> expressions, std::size_t depth, ValueType peer = {});
    Result<> resolve_operation(Expression& operation, std::size_t depth, const ValueType& peer);
    /// Leaves a bare name, whose meaning depends on what it meets.
    Result<> resolve_operand(Expression& operand, bool prefers_entity);
    Result<> resolve_name(Ref& name, const ValueType& peer);
    Result<> resolve_point(Expression& point, std::size_t depth);
    Result<> resolve_field(Expression& field);
    bool try_column(Ref& name) const;
    void resolve_parameter(Ref& word);
    [[nodiscard]] Error unknown_value(const Ref& name) const;

    const State& state_;
    Resolved& query_;
    NameResolver& names_;
    const QueryLimits& limits_;
    Locator nowhere_;
    Binder checker_;
    const StageScope* scope_ = nullptr;
};

/// Resolves the stages of a query whose terms are resolved, and lists its columns and the variables that it shows.
Result<> resolve_stages(const State& state, Resolved& query, NameResolver& names, ExpressionResolver& expressions);

}  // namespace kith::detail::engine
