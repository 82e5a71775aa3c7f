// Builds the syntax tree as the grammar's rules match.
#include "syntax/tree_maker.hpp"

#include <charconv>
#include <string>
#include <utility>

#include "syntax/words.hpp"

namespace kith::detail::syntax {
namespace {

// What the writer probably meant by the text at an error.
std::string_view advice(std::string_view rest) {
    if (rest.empty()) return ", but the query ends here";
    if (rest.starts_with("&") || rest.starts_with("and ")) return "; terms that must all hold are joined by ','";
    if (rest.starts_with("=") && !rest.starts_with("==")) return "; did you mean '=='?";
    if (rest.starts_with("or ") || (rest.starts_with("|") && !rest.starts_with("||") && !rest.starts_with("|>"))) {
        return "; alternatives are joined by '||', and a stage follows '|>'";
    }
    if (rest.starts_with("'")) return "; a string goes in double quotes";
    if (rest.starts_with("::")) return "; the names of a path are joined by '.'";
    if (rest.starts_with("-") || rest.starts_with("+") || is_digit(rest[0])) {
        return "; a name that is not an identifier goes in backticks";
    }
    return "";
}

}  // namespace

void append_term(std::vector<Term>& terms, Term&& term, bool joining) {
    if (!joining) return terms.push_back(std::move(term));
    if (terms.back().kind != Term::Kind::either) {
        Term chain{.kind = Term::Kind::either, .offset = terms.back().offset};
        chain.children.push_back(std::move(terms.back()));
        terms.back() = std::move(chain);
    }
    std::vector<Term>& alternatives = terms.back().children;
    if (term.kind != Term::Kind::either) return alternatives.push_back(std::move(term));
    for (Term& alternative : term.children) alternatives.push_back(std::move(alternative));
}

void TreeMaker::fail(std::uint32_t at, ErrorCode code, std::string message) {
    if (!error_) error_ = error_at(text_, at, code, std::move(message));
}

void TreeMaker::expected(Text place, Text what) {
    const std::uint32_t at = offset(place);
    const std::string_view hint =
        formula_.is_hyphenated_name() ? "; a name with a hyphen goes in backticks" : advice(text_.substr(at));
    fail(at, ErrorCode::syntax, "expected " + std::string{what} + std::string{hint});
}

Result<Tree> TreeMaker::finish() && {
    if (error_) return std::move(*error_);
    return std::move(tree_);
}

void TreeMaker::set_word(Ref::Kind kind, Text text, std::string content) {
    word_ = {.kind = kind, .offset = offset(text), .text = std::move(content)};
}

void TreeMaker::path(Text text) {
    set_word(text == "#0" ? Ref::Kind::nothing : Ref::Kind::path, text, path_of_spelling(text));
}

void TreeMaker::variable(Text text) { set_word(Ref::Kind::variable, text, path_of_spelling(text.substr(1))); }

void TreeMaker::symbol(Text text) {
    set_word(text == "*" ? Ref::Kind::wildcard : text == "_" ? Ref::Kind::any : Ref::Kind::same, text, {});
}

void TreeMaker::string(Text text) {
    std::string content;
    for (std::size_t i = 1; i + 1 < text.size(); ++i) {
        // Other backslashes stay, so that "a\.b" is the path that it looks like.
        const std::size_t escape = text[i] == '\\' ? Text{"\"\\nt"}.find(text[i + 1]) : Text::npos;
        content += escape == Text::npos ? text[i] : "\"\\\n\t"[escape];
        if (escape != Text::npos) ++i;
    }
    set_word(Ref::Kind::string, text, std::move(content));
}

void TreeMaker::number(Text text) { set_word(Ref::Kind::number, text, std::string{text}); }

void TreeMaker::traversal(Text text) {
    pattern_->source.self |= text == "self";
    pattern_->up |= text == "up";
    pattern_->cascade |= text == "cascade";
    pattern_->descending |= text == "desc";
}

void TreeMaker::via(Text text) {
    if (pattern_->via) fail(offset(text), ErrorCode::syntax, "a term can traverse one relation only");
    pattern_->via = std::move(word_);
}

void TreeMaker::further_target(Text separator) {
    const bool either = separator == "||";
    if (pattern_ != &term_.left) return expected(separator, "')'");
    if (!targets_.empty() && either != either_target_) {
        return fail(offset(separator), ErrorCode::syntax, "a term's targets are joined by ',' or by '||', not both");
    }
    either_target_ = either;
    targets_.push_back(std::move(pattern_->second));
    count_term(separator);
}

std::uint32_t TreeMaker::number_of_hops(Text text) {
    std::uint32_t hops = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), hops).ec != std::errc{}) {
        fail(offset(text), ErrorCode::limit, "the number of hops does not fit in 32 bits");
    }
    return hops;
}

void TreeMaker::least_hops(Text text) {
    least_hops_ = number_of_hops(text);
    pattern_->hops = Hops{least_hops_, least_hops_};
}

void TreeMaker::count_term(Text text) {
    if (++terms_ <= limits_.terms) return;
    fail(offset(text), ErrorCode::limit, "the query has more than " + std::to_string(limits_.terms) + " terms");
}

void TreeMaker::begin_operand(Text /*text*/) {
    operand_ = {};
    pattern_ = &operand_;
}

void TreeMaker::negate(Text text) {
    count_term(text);
    formula_.negate(offset(text));
}

void TreeMaker::arithmetic(Text text) {
    count_term(text);
    formula_.arithmetic(static_cast<Arithmetic>(place_of(arithmetic_words, text)), offset(text));
}

void TreeMaker::check_brackets(Text text) {
    if (formula_.open_brackets() <= limits_.nesting) return;
    fail(offset(text), ErrorCode::limit,
         "an expression nests deeper than " + std::to_string(limits_.nesting) + " brackets");
}

void TreeMaker::open_bracket(Text text) {
    formula_.open_bracket();
    check_brackets(text);
}

void TreeMaker::open_call(Text text) {
    count_term(text);
    formula_.open_call(static_cast<QueryFunction>(place_of(function_words, text)), offset(text));
    check_brackets(text);
}

void TreeMaker::next_argument(Text text) {
    count_term(text);
    formula_.next_argument();
}

void TreeMaker::end_expression(Text text) {
    if (in_brackets()) expected(text, in_call() ? "',' or ')'" : "')'");
}

void TreeMaker::begin_term(Text text) {
    count_term(text);
    if (tree_.terms.empty()) tree_.terms.reserve(8);
    term_ = {.offset = offset(text)};
    pattern_ = &term_.left;
}

void TreeMaker::access(Text text) {
    const std::size_t place = place_of(access_words, text);
    if (place == access_words.size()) return expected(text, "'in', 'out', 'inout', 'none' or 'filter'");
    term_.access = static_cast<TermAccess>(place);
}

void TreeMaker::op(Text text) { term_.op = text == "!" ? Operator::negated : Operator::optional; }

void TreeMaker::prefix(Text text) { term_.prefix = static_cast<Prefix>(place_of(prefix_words, text)); }

void TreeMaker::left_operand(Text text) {
    if (!targets_.empty()) return fail(offset(text), ErrorCode::syntax, "a comparison takes one target only");
    formula_.operand(std::exchange(term_.left, {}));
}

void TreeMaker::compare(Text text) {
    term_.kind = Term::Kind::comparison;
    term_.compare = static_cast<Compare>(place_of(compare_words, text));
    term_.sides.reserve(2);
    term_.sides.push_back(formula_.take());
}

void TreeMaker::open_scope(Text text) {
    if (scopes_.size() == limits_.nesting) {
        return fail(offset(text), ErrorCode::limit,
                    "the query nests deeper than " + std::to_string(limits_.nesting) + " scopes");
    }
    term_.kind = Term::Kind::scope;
    scopes_.push_back({std::move(term_), std::exchange(joining_, false)});
}

void TreeMaker::close_scope(Text /*text*/) {
    term_ = std::move(scopes_.back().term);
    joining_ = scopes_.back().joining;
    scopes_.pop_back();
}

// `R(a, b, c)` is `{ R(a, b), R(b, c) }`, and `R(a, b || c)` is `R(a, b) || R(a, c)`.
void TreeMaker::expand_targets() {
    targets_.push_back(std::move(term_.left.second));
    Term group{.kind = Term::Kind::scope, .op = std::exchange(term_.op, Operator::required), .offset = term_.offset};
    for (Ref& target : targets_) {
        term_.left.second = std::move(target);
        append_term(group.children, Term{term_}, either_target_ && !group.children.empty());
        if (either_target_) continue;
        term_.left = {.first = term_.left.first, .source = term_.left.second, .hops = term_.left.hops};
        term_.left.source.self = false;
    }
    targets_.clear();
    term_ = std::move(either_target_ && group.op == Operator::required ? group.children[0] : group);
}

void TreeMaker::end_term(Text /*text*/) {
    if (!targets_.empty()) expand_targets();
    std::vector<Term>& outermost = tree_.stages.empty() ? tree_.terms : tree_.stages.back().terms;
    append_term(scopes_.empty() ? outermost : scopes_.back().term.children, std::move(term_),
                std::exchange(joining_, false));
}

void TreeMaker::begin_let(Text name) {
    path(name);
    tree_.lets.push_back({.name = std::move(word_)});
}

void TreeMaker::stage(Text text) {
    count_term(text);
    tree_.stages.push_back({static_cast<Stage::Kind>(place_of(stage_words, text)), offset(text)});
}

void TreeMaker::key(Text text) {
    std::vector<Key>& keys = tree_.stages.back().keys;
    if (!keys.empty()) count_term(text);
    keys.push_back({formula_.take()});
}

void TreeMaker::name_column(Text text) {
    Stage& stage = tree_.stages.back();
    path(text);
    (stage.keys.empty() ? stage.folds.back().key : stage.keys.back()).name = std::move(word_);
}

void TreeMaker::fold(Text text) {
    std::vector<Fold>& folds = tree_.stages.back().folds;
    if (!folds.empty()) count_term(text);
    folds.push_back({static_cast<Aggregate>(place_of(aggregate_words, text))});
}

void TreeMaker::distinct(Text text) {
    Fold& latest = tree_.stages.back().folds.back();
    if (latest.aggregate != Aggregate::count) fail(offset(text), ErrorCode::syntax, "only 'count' takes 'distinct'");
    latest.distinct = true;
}

void TreeMaker::assigned_field(Text text) {
    count_term(text);
    tree_.stages.back().assignments.push_back({formula_.take()});
}

void TreeMaker::order(Text text) {
    tree_.stages.back().keys.back().order = text == "desc" ? SortOrder::descending : SortOrder::ascending;
}

void TreeMaker::rows(Text text) {
    if (std::from_chars(text.data(), text.data() + text.size(), tree_.stages.back().rows).ec != std::errc{}) {
        fail(offset(text), ErrorCode::limit, "the number of rows does not fit in 64 bits");
    }
}

}  // namespace kith::detail::syntax
