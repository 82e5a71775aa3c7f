// Warns of queries whose rows are right by the rules of the language, but seldom what their writer meant.
#include <algorithm>

#include "resolve/warnings.hpp"

namespace kith::detail::engine {
namespace {

bool is_same_word(const Ref& a, const Ref& b) {
    const auto is_subject = [](const Ref& ref) { return !ref || (is_variable(ref) && ref.text == "this"); };
    return (is_subject(a) && is_subject(b)) || (a.kind == b.kind && a.entity == b.entity && a.text == b.text);
}

// Whether one alternative starts from a named entity, and another from something else.
bool has_different_fixed_sources(const Term& chain) {
    std::vector<const Ref*> sources;  // the first of each alternative
    for (const Term& alternative : chain.children) {
        const std::size_t known = sources.size();
        each_leaf(alternative, [&](const Term& leaf, Context /*context*/) {
            each_pattern(leaf, [&](const Pattern& pattern) {
                if (sources.size() == known) sources.push_back(&pattern.source);
            });
        });
    }
    return std::ranges::any_of(sources, [](const Ref* source) { return source->kind == Ref::Kind::entity; }) &&
           !std::ranges::all_of(sources, [&](const Ref* source) { return is_same_word(*source, *sources[0]); });
}

class MisleadingFinder {
public:
    MisleadingFinder(const WarnedTerms& warned, std::vector<QueryWarning>& warnings)
        : warned_{warned}, state_{warned.state}, body_{warned.body}, warnings_{warnings} {}

    void run() {
        mentioned_.resize(body_.variables.size());
        for (const Term& term : body_.tree.terms) read(term);
        for (const Stage& stage : body_.tree.stages) {
            for (const syntax::Fold& fold : stage.folds)
                each_field(fold.key.value, [&](const Pattern& field) { check_path_field(field); });
        }
    }

private:
    void warn(std::uint32_t offset, std::string message) {
        warnings_.push_back({std::move(message), "", syntax::position_in(warned_.text, offset)});
    }

    void read(const Term& term) {
        if (term.kind == Term::Kind::scope && term.op == Operator::required) {
            for (const Term& child : term.children) read(child);
            return;
        }
        const std::vector<Mention> mentions = mentions_of(state_, term);
        std::vector<Variable> introduced;
        for (const Mention& mention : mentions) {
            const bool is_bound_outside =
                mention.variable == this_variable || (mention.source && term.kind == Term::Kind::pattern);
            if (mention.negated || mentioned_[mention.variable]) continue;
            mentioned_[mention.variable] = true;
            if (!is_bound_outside) introduced.push_back(mention.variable);
        }
        if (term.kind == Term::Kind::either) check_chain(term, introduced, mentions.empty());
        if (term.op == Operator::optional) check_count(term, introduced);
    }

    // A chain that only tests what other terms have bound is as good as a union.
    void check_chain(const Term& chain, const std::vector<Variable>& introduced, bool has_no_variable) {
        const bool gives_rows = !introduced.empty() || (has_no_variable && body_.tree.terms.size() == 1);
        const bool gives_head =
            warned_.clause && std::ranges::any_of(warned_.clause->head, [&](Variable variable) {
                return std::ranges::count(introduced, variable) != 0 && !warned_.clause->binds_plainly(variable);
            });
        if (!gives_head && !(gives_rows && has_different_fixed_sources(chain))) return;
        warn(chain.offset,
             "'||' takes only the first alternative that matches, so it is not a union; write a 'let' for each, as in "
             "'let R($x) = A; let R($x) = B; R($x)'");
    }

    void check_count(const Term& optional, const std::vector<Variable>& introduced) {
        const bool has_wildcard = optional.left.second.kind == Ref::Kind::wildcard;
        if (introduced.empty() && !has_wildcard) return;
        const auto is_introduced = [&](const Expression& value) {
            const Ref& word = value.pattern.first;
            return is_variable(word) && std::ranges::count(introduced, word.variable) != 0;
        };
        bool is_told_apart = false;  // whether a stage deals with the rows that have no match
        for (const Stage& stage : body_.tree.stages) {
            for (const Term& test : stage.terms)
                each_operand(test, [&](const Expression& operand) { is_told_apart |= is_introduced(operand); });
            if (!stage.makes_columns()) continue;
            const auto is_plain_count = [](const syntax::Fold& fold) { return !fold.key.value; };
            const auto counts_matches = [&](const syntax::Fold& fold) { return is_introduced(fold.key.value); };
            if (is_told_apart || std::ranges::none_of(stage.folds, is_plain_count) ||
                std::ranges::any_of(stage.folds, counts_matches) ||
                std::ranges::any_of(stage.keys, is_introduced, &syntax::Key::value)) {
                return;
            }
            const std::string cure = introduced.empty() ? "put a variable for the '*', and write 'count $that'"
                                                        : "write 'count $" + body_.variables[introduced[0]] + "'";
            return warn(stage.offset, "'count' counts 1 for a row in which the '?' found nothing; to count 0, " + cure);
        }
    }

    [[nodiscard]] bool matches_paths(const Term& term) const {
        const Pattern& pattern = term.left;
        if (pattern.hops) return pattern.hops->most > 1;
        const Entity id = pattern.first.entity;
        return term.kind == Term::Kind::pattern && !pattern.second.self && !body_.feeds_data(term) &&
               state_.alive(id) && (state_.traits(id.index) & bit(Transitive)) != 0;
    }

    void check_path_field(const Pattern& field) {
        bool by_path = false;
        bool by_pair = false;
        for (const Term& top : body_.tree.terms) {
            each_leaf(top, [&](const Term& leaf, Context context) {
                each_pattern(leaf, [&](const Pattern& found) {
                    const bool is_its_pair = found.first.entity == field.first.entity && found.second && field.second &&
                                             is_same_word(found.source, field.source) &&
                                             is_same_word(found.second, field.second);
                    if (!is_its_pair || context.negated) return;
                    if (matches_paths(leaf)) {
                        by_path = true;
                    } else {
                        by_pair = true;
                    }
                });
            });
        }
        if (!by_path || by_pair) return;
        const std::string relation = syntax::spelling_of_path(printed_path(state_, field.first.entity));
        warn(field.first.offset,
             relation + '.' + field.first.text +
                 " has a value only for a direct pair, but the query matches paths of " + relation +
                 "; for direct pairs write '|self' after the target, and to multiply along paths use " +
                 "'kith rollup' or Graph::roll_up");
    }

    const WarnedTerms& warned_;
    const State& state_;
    const Resolved& body_;
    std::vector<QueryWarning>& warnings_;
    /// By variable, whether the terms so far mention it outside a `!`.
    std::vector<bool> mentioned_;
};

}  // namespace

void warn_of_misleading_answers(const WarnedTerms& warned, std::vector<QueryWarning>& warnings) {
    MisleadingFinder{warned, warnings}.run();
}

}  // namespace kith::detail::engine
