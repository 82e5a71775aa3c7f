// Builds an expression from its tokens, in the order of the text.
//
// Operators wait on a stack until one that binds no tighter arrives, or their bracket ends:
//
//     token      a    -      b      *        c        +              d
//     waiting         -      -      - *      - *      +              +
//     finished   a    a      a b    a b      a b c    (a - b * c)    (a - b * c) d
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kith/query/detail/syntax.hpp"

namespace kith::detail::syntax {

/// The grammar sees to it that operands and operators alternate.
class ExpressionMaker {
public:
    void operand(Pattern pattern) { finished_.push_back(Expression::of(std::move(pattern))); }
    void negate(std::uint32_t offset) { waiting_.push_back({.kind = Expression::Kind::negation, .offset = offset}); }
    void arithmetic(Arithmetic operation, std::uint32_t offset);
    void open_bracket() { open({}); }
    void open_call(QueryFunction function, std::uint32_t offset) {
        open({.kind = Expression::Kind::call, .function = function, .offset = offset});
    }
    void next_argument();
    void close();
    /// The expression, once all its brackets are closed. The next can then begin.
    Expression take();

    /// Those of calls count too.
    [[nodiscard]] std::size_t open_brackets() const { return brackets_.size(); }
    [[nodiscard]] bool in_call() const { return !brackets_.empty() && waiting_[brackets_.back()]; }
    /// Whether what it has so far is `one-name`, which was hardly meant as a difference.
    [[nodiscard]] bool is_hyphenated_name() const;

private:
    void open(Expression bracket);
    /// Applies the waiting operators of the innermost bracket that bind at least this tightly.
    void apply_from(int precedence);
    Expression take_last();

    std::vector<Expression> finished_;
    /// Operators without their arguments, calls, and an empty expression for each plain bracket.
    std::vector<Expression> waiting_;
    /// The places of the calls and brackets among those.
    std::vector<std::size_t> brackets_;
};

/// `-value`. A number takes the sign itself, so that it stays a literal.
Expression negated(Expression value, std::uint32_t offset = nowhere);

}  // namespace kith::detail::syntax
