// The parser's state: each method is an action of the grammar, and takes the text that its rule matched.
#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "kith/query/detail/syntax.hpp"
#include "syntax/expression_maker.hpp"

namespace kith::detail::syntax {

/// The grammar never backtracks over an action, and runs none after the first error.
class TreeMaker {
public:
    using Text = std::string_view;

    TreeMaker(Text text, const QueryLimits& limits) : text_{text}, limits_{limits} {}

    [[nodiscard]] bool failed() const { return error_.has_value(); }
    /// Records that `what` should have stood at `place`, unless there is an error already.
    void expected(Text place, Text what);
    Result<Tree> finish() &&;

    // Words. Each is kept until the next action puts it in its place.
    void path(Text text);
    void variable(Text text);
    void symbol(Text text);
    void string(Text text);
    void number(Text text);
    void parameter(Text text) { set_word(Ref::Kind::parameter, text, std::string{text.substr(1)}); }
    void self(Text /*text*/) { word_.self = true; }

    // Patterns.
    void first(Text /*text*/) { pattern_->first = std::move(word_); }
    void source(Text /*text*/) { pattern_->source = std::move(word_); }
    void no_source(Text /*text*/) { pattern_->source.kind = Ref::Kind::nothing; }
    void traversal(Text text);
    void via(Text text);
    void second(Text /*text*/) { pattern_->second = std::move(word_); }
    void further_target(Text separator);
    void least_hops(Text text);
    void open_hops(Text /*text*/) { pattern_->hops = Hops{least_hops_, Hops::unbounded}; }
    void most_hops(Text text) { pattern_->hops = Hops{least_hops_, number_of_hops(text)}; }

    // Expressions. Each is kept, as a word is.
    [[nodiscard]] bool in_brackets() const { return formula_.open_brackets() != 0; }
    [[nodiscard]] bool in_call() const { return formula_.in_call(); }
    void begin_operand(Text text);
    void end_operand(Text /*text*/) { formula_.operand(std::move(operand_)); }
    void negate(Text text);
    void arithmetic(Text text);
    void open_bracket(Text text);
    void open_call(Text text);
    void next_argument(Text text);
    void close_bracket(Text /*text*/) { formula_.close(); }
    void end_expression(Text text);

    // Terms.
    void begin_term(Text text);
    void access(Text text);
    void op(Text text);
    void prefix(Text text);
    /// The term's pattern has turned out to start an expression.
    void left_operand(Text text);
    void compare(Text text);
    void right_side(Text /*text*/) { term_.sides.push_back(formula_.take()); }
    void open_scope(Text text);
    void close_scope(Text text);
    void end_term(Text text);
    void join(Text /*text*/) { joining_ = true; }

    // Rules. The terms of one gather in the tree's own list, which is empty until the last rule has ended.
    void begin_let(Text name);
    void head(Text /*text*/) { tree_.lets.back().head.push_back(std::move(word_)); }
    void end_let(Text /*text*/) { tree_.lets.back().terms = std::exchange(tree_.terms, {}); }

    // Stages.
    void stage(Text text);
    void key(Text text);
    void name_column(Text text);
    void order(Text text);
    void rows(Text text);
    void fold(Text text);
    void distinct(Text text);
    void fold_key(Text /*text*/) { tree_.stages.back().folds.back().key.value = formula_.take(); }
    void assigned_field(Text text);
    void assigned_value(Text /*text*/) { tree_.stages.back().assignments.back().value = formula_.take(); }

private:
    struct Scope {
        Term term;
        bool joining;
    };

    [[nodiscard]] std::uint32_t offset(Text text) const {
        return static_cast<std::uint32_t>(text.data() - text_.data());
    }
    void fail(std::uint32_t at, ErrorCode code, std::string message);
    void set_word(Ref::Kind kind, Text text, std::string content);
    void count_term(Text text);
    void check_brackets(Text text);
    void expand_targets();
    std::uint32_t number_of_hops(Text text);

    Text text_;
    QueryLimits limits_;
    Tree tree_;
    std::optional<Error> error_;

    Ref word_;
    Pattern operand_;
    ExpressionMaker formula_;
    Term term_;
    Pattern* pattern_ = nullptr;
    std::vector<Scope> scopes_;
    bool joining_ = false;
    std::size_t terms_ = 0;
    /// The targets before the last in `R(a, b, c)` or `R(a, b || c)`, and which of the two it is.
    std::vector<Ref> targets_;
    bool either_target_ = false;
    std::uint32_t least_hops_ = 0;
};

/// Adds a term to a list or, if `joining`, to a `||` chain with the list's last term.
void append_term(std::vector<Term>& terms, Term&& term, bool joining);

}  // namespace kith::detail::syntax
