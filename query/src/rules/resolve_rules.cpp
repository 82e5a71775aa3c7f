// Finds the terms that name rules, and resolves the body of each `let` as a query of its own.
#include <algorithm>
#include <map>

#include "expression/parameters.hpp"
#include "rules/book.hpp"

namespace kith::detail::engine {
namespace {

using syntax::Let;

/// A set of rules may be large, so its `let`s are resolved only if the query leads to them. The query's own all are.
class RuleResolver {
public:
    RuleResolver(State& state, Resolved& query, const QueryLimits& limits)
        : state_{state}, query_{query}, limits_{limits} {
        for (const Let& let : query.tree.lets) definitions_[let.name.text].lets.push_back(&let);
        query.parameters = std::make_shared<Parameters>();
    }

    /// Marks the uses of rules in the query's terms, and resolves the rules.
    Result<> resolve_rules() {
        for (const Let& let : query_.tree.lets) {
            if (!let.shared) number_of(definitions_[let.name.text]);
        }
        for (std::uint32_t rule = 0; rule < listed_.size(); ++rule) KITH_TRY(check_heads(rule));
        for (Term& term : query_.tree.terms) KITH_TRY(mark(term, {}, query_.text, top_));
        // Each rule may add more to the list.
        for (std::uint32_t rule = 0; rule < listed_.size(); ++rule) {
            for (const Let* let : listed_[rule]->lets) KITH_TRY(resolve_let(book_->rules[rule], *let));
        }
        KITH_TRY(check_recursion(state_, *book_, query_.text));
        KITH_TRY(check_depth());
        find_used();
        choose_inlining();
        return {};
    }

    /// Gives the book to the query, once its own terms are resolved too.
    void finish() {
        std::vector<Let> listed;
        for (const Let& let : query_.tree.lets) {
            if (definitions_[let.name.text].number != unlisted) listed.push_back(let);
        }
        query_.tree.lets = std::move(listed);
        if (query_.parameters->list.empty()) query_.parameters = nullptr;
        if (book_->rules.empty()) return;
        query_.rules = book_;
        note_terms(query_);
        each_used_clause(query_, [&](const Clause& clause) { note_terms(clause.body); });
    }

private:
    static constexpr std::uint32_t unlisted = UINT32_MAX;

    struct Definition {
        std::vector<const Let*> lets;
        std::uint32_t number = unlisted;
    };

    static Error refusal(std::string_view text, std::uint32_t offset, std::string message) {
        return syntax::error_at(text, offset, ErrorCode::invalid, std::move(message));
    }

    std::uint32_t number_of(Definition& definition) {
        if (definition.number != unlisted) return definition.number;
        definition.number = static_cast<std::uint32_t>(listed_.size());
        listed_.push_back(&definition);
        Rule& rule = book_->rules.emplace_back();
        rule.name = syntax::spelling_of_path(definition.lets[0]->name.text);
        rule.binary = definition.lets[0]->head.size() > 1;
        return definition.number;
    }

    // Those of a set of rules were checked when they joined it.
    [[nodiscard]] Result<> check_heads(std::uint32_t number) const {
        const Rule& rule = book_->rules[number];
        for (const Let* let : listed_[number]->lets) {
            if (let->shared) continue;
            const Ref& name = let->name;
            if (name.text.empty() || syntax::segment_end(name.text) != name.text.size() || name.text[0] == '#')
                return refusal(query_.text, name.offset, "a rule needs a name, which cannot be a path");
            if (let->head.size() > 2)
                return refusal(query_.text, let->head[2].offset, "a rule has one variable or two");
            if (const auto lookup = std::ranges::find_if(let->head, is_lookup); lookup != let->head.end())
                return refusal(query_.text, lookup->offset, "the head of a rule cannot have a lookup");
            if ((let->head.size() > 1) != rule.binary) {
                return refusal(query_.text, name.offset,
                               "an earlier 'let' gives the rule " + rule.name +
                                   (rule.binary ? " two variables" : " one variable"));
            }
        }
        return {};
    }

    // `place` says where the term stands. What is found is added to `clause`.
    Result<> mark(Term& term, RuleUse place, std::string_view text, Clause& clause) {
        place.context = place.context.inside(term);
        place.depth += term.kind == Term::Kind::scope ? 1 : 0;
        clause.deepest_scope = std::max(clause.deepest_scope, place.depth);
        clause.terms += term.kind != Term::Kind::either ? 1 : 0;
        if ((term.kind != Term::Kind::either && ++terms_ > limits_.terms) || place.depth > limits_.nesting) {
            return syntax::error_at(text, term.offset, ErrorCode::limit,
                                    "the query and its rules have too many terms or scopes");
        }
        for (Term& child : term.children) {
            RuleUse inside = place;
            if (term.kind == Term::Kind::either && &child != &term.children.back())
                inside.chains_before_end.push_back(&term);
            KITH_TRY(mark(child, std::move(inside), text, clause));
        }
        Ref& id = term.left.first;
        if (term.kind != Term::Kind::pattern || id.kind != Ref::Kind::path) return {};
        const auto definition = definitions_.find(id.text);
        if (definition == definitions_.end()) return check_spelling(id, text);
        id.kind = Ref::Kind::rule;
        id.variable = place.rule = number_of(definition->second);
        place.term = &term;
        clause.uses.push_back(std::move(place));
        return check_use(term, text);
    }

    // The resolver of names knows only entities, so it could not suggest a rule.
    [[nodiscard]] Result<> check_spelling(const Ref& id, std::string_view text) const {
        if (syntax::segment_end(id.text) != id.text.size() || state_.world().lookup(id.text)) return {};
        syntax::Suggestion suggestion{id.text};
        for (const auto& [name, definition] : definitions_) {
            if (suggestion.consider(name)) suggestion.show(syntax::spelling_of_path(name));
        }
        if (suggestion.text().empty()) return {};
        return syntax::error_at(text, id.offset, ErrorCode::unknown_name,
                                "unknown name '" + syntax::spelling_of_path(id.text) + "'" + suggestion.text());
    }

    [[nodiscard]] Result<> check_use(const Term& term, std::string_view text) const {
        const Pattern& use = term.left;
        const Rule& rule = book_->rules[use.first.variable];
        const auto refuse = [&](const std::string& cause) {
            return refusal(text, use.first.offset, "the rule " + rule.name + cause);
        };
        const bool names_nothing = use.source.kind == Ref::Kind::nothing || use.second.kind == Ref::Kind::nothing;
        if (static_cast<bool>(use.second) != rule.binary || names_nothing) {
            return refuse(rule.binary ? " takes two entities, as in '" + rule.name + "($a, $b)'"
                                      : " takes one entity, as in '" + rule.name + "($a)'");
        }
        if (use.cascade) return refuse(" has no order; write 'up' for 'cascade'");
        if (use.up && rule.binary) return refuse(" has two variables, so it takes no 'up'; put that in its body");
        if (term.prefix != Prefix::none) return refuse(" cannot follow a prefix; put that in its body");
        return {};
    }

    Result<> resolve_let(Rule& rule, const Let& let) {
        Clause& clause = rule.clauses.emplace_back();
        clause.shared = let.shared;
        clause.body.tree.terms = let.terms;
        clause.body.parameters = query_.parameters;
        // The body borrows the query's text, for the places of errors.
        std::swap(clause.body.text, query_.text);
        const Result<> outcome = resolve_clause(let, clause);
        std::swap(clause.body.text, query_.text);
        return outcome ? outcome : error_in(rule, clause, outcome.error());
    }

    Result<> resolve_clause(const Let& let, Clause& clause) {
        Resolved& body = clause.body;
        for (Term& term : body.tree.terms) KITH_TRY(mark(term, {}, body.text, clause));
        KITH_TRY(resolve_body(state_, body, limits_));
        Result<> outcome = check_bindings(state_, let, clause);
        for (const Term& top : body.tree.terms) {
            each_leaf(top, [&](const Term& term, Context /*context*/) {
                bool cascades = false;
                each_pattern(term, [&](const Pattern& pattern) { cascades |= pattern.cascade; });
                if (!cascades) return;
                outcome = refusal(body.text, term.offset, "a rule's answers have no order; write 'up' for 'cascade'");
            });
        }
        return outcome;
    }

    // Each rule that is used counts as a scope. Those of a group use each other without nesting.
    [[nodiscard]] Result<> check_depth() const {
        std::vector<std::size_t> depths;  // by group
        const auto depth_of = [&](const Clause& clause) {
            std::size_t depth = clause.deepest_scope;
            for (const RuleUse& use : clause.uses) {
                const std::uint32_t group = book_->rules[use.rule].group;
                if (group < depths.size()) depth = std::max(depth, use.depth + depths[group]);
            }
            return depth;
        };
        std::size_t deepest = 0;
        for (const std::vector<std::uint32_t>& group : book_->groups) {
            std::size_t depth = 0;
            for (const std::uint32_t rule : group) {
                for (const Clause& clause : book_->rules[rule].clauses) depth = std::max(depth, 1 + depth_of(clause));
            }
            depths.push_back(depth);
            deepest = std::max(deepest, depth);
        }
        if (std::max(deepest, depth_of(top_)) <= limits_.nesting) return {};
        return Error{ErrorCode::limit, "rules and scopes nest deeper than " + std::to_string(limits_.nesting)};
    }

    void find_used() {
        std::vector<const Clause*> open{&top_};
        while (!open.empty()) {
            const Clause& clause = *open.back();
            open.pop_back();
            for (const RuleUse& use : clause.uses) {
                Rule& rule = book_->rules[use.rule];
                if (std::exchange(rule.used, true)) continue;
                for (const Clause& next : rule.clauses) open.push_back(&next);
            }
        }
    }

    // If each rule uses the one before twice, writing them all out doubles the terms each time. So they are written out
    // only if the result is no larger than a query may be.
    void choose_inlining() {
        std::vector<double> sizes(book_->rules.size());  // what each use adds
        const auto size_of = [&](const Clause& clause) {
            auto size = static_cast<double>(clause.terms);
            for (const RuleUse& use : clause.uses) size += sizes[use.rule];
            return size;
        };
        double total = 0;
        for (const std::vector<std::uint32_t>& group : book_->groups) {
            for (const std::uint32_t number : group) {
                Rule& rule = book_->rules[number];
                rule.inlined = !rule.recursive && rule.clauses.size() == 1;
                if (!rule.used) continue;
                for (const Clause& clause : rule.clauses) (rule.inlined ? sizes[number] : total) += size_of(clause);
            }
        }
        if (total + size_of(top_) <= static_cast<double>(limits_.terms)) return;
        for (Rule& rule : book_->rules) rule.inlined = false;
    }

    void note_terms(const Resolved& body) {
        for (const Term& top : body.tree.terms) {
            each_leaf(top, [&](const Term& term, Context /*context*/) {
                const Entity id = term.left.first.entity;
                if ((id == Prefab || id == Disabled) && !term.left.second && !is_list(term.prefix))
                    book_->named_tags.push_back(id.index);
                book_->filters_changes |= is_change(term.prefix);
            });
        }
    }

    State& state_;
    Resolved& query_;
    const QueryLimits& limits_;
    std::shared_ptr<RuleBook> book_ = std::make_shared<RuleBook>();
    std::map<std::string_view, Definition> definitions_;
    std::vector<const Definition*> listed_;  // by the rule's number
    Clause top_;                             // what `mark` finds in the query's own terms
    std::size_t terms_ = 0;
};

}  // namespace

Result<> resolve_with_rules(State& state, Resolved& query, const QueryLimits& limits) {
    if (query.tree.lets.empty()) return resolve_body(state, query, limits);
    RuleResolver resolver{state, query, limits};
    KITH_TRY(resolver.resolve_rules());
    KITH_TRY(resolve_body(state, query, limits));
    resolver.finish();
    return {};
}

Result<> check_rules(State& state, syntax::Tree tree, std::string_view text, const QueryLimits& limits) {
    Resolved query{std::move(tree), std::string{text}};
    return RuleResolver{state, query, limits}.resolve_rules();
}

}  // namespace kith::detail::engine
