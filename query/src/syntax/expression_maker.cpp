// Gives operators their precedence.
#include "syntax/expression_maker.hpp"

#include "syntax/words.hpp"

namespace kith::detail::syntax {

Expression negated(Expression value, std::uint32_t offset) {
    if (Ref& word = value.pattern.first; word.kind == Ref::Kind::number) {
        word.text = word.text.starts_with('-') ? word.text.substr(1) : '-' + word.text;
        return value;
    }
    Expression negation{.kind = Expression::Kind::negation, .offset = offset};
    negation.arguments.push_back(std::move(value));
    return negation;
}

void ExpressionMaker::arithmetic(Arithmetic operation, std::uint32_t offset) {
    Expression next{.kind = Expression::Kind::arithmetic, .arithmetic = operation, .offset = offset};
    apply_from(precedence_of(next));
    waiting_.push_back(std::move(next));
}

void ExpressionMaker::open(Expression bracket) {
    brackets_.push_back(waiting_.size());
    waiting_.push_back(std::move(bracket));
}

void ExpressionMaker::next_argument() {
    apply_from(0);
    waiting_.back().arguments.push_back(take_last());
}

void ExpressionMaker::close() {
    apply_from(0);
    if (in_call()) {
        next_argument();
        finished_.push_back(std::move(waiting_.back()));
    }
    waiting_.pop_back();
    brackets_.pop_back();
}

Expression ExpressionMaker::take() {
    apply_from(0);
    return take_last();
}

Expression ExpressionMaker::take_last() {
    Expression last = std::move(finished_.back());
    finished_.pop_back();
    return last;
}

void ExpressionMaker::apply_from(int precedence) {
    const std::size_t outside = brackets_.empty() ? 0 : brackets_.back() + 1;
    while (waiting_.size() > outside && precedence_of(waiting_.back()) >= precedence) {
        Expression operation = std::move(waiting_.back());
        waiting_.pop_back();
        if (operation.kind == Expression::Kind::negation) {
            finished_.push_back(negated(take_last(), operation.offset));
            continue;
        }
        operation.arguments.resize(2);
        operation.arguments[1] = take_last();
        operation.arguments[0] = take_last();
        finished_.push_back(std::move(operation));
    }
}

bool ExpressionMaker::is_hyphenated_name() const {
    if (waiting_.size() != 1 || finished_.size() != 2 || waiting_[0].arithmetic != Arithmetic::subtract) return false;
    const Ref& left = finished_[0].pattern.first;
    const std::uint32_t hyphen = waiting_[0].offset;
    return left.kind == Ref::Kind::path && left.offset + left.text.size() == hyphen &&
           finished_[1].offset == hyphen + 1;
}

}  // namespace kith::detail::syntax
