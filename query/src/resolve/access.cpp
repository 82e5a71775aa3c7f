// Works out which values a query reads and writes.
#include <algorithm>

#include "kith/core/detail/sort_unique.hpp"
#include "rules/book.hpp"

namespace kith::detail::engine {
namespace {

void append(std::vector<Entity>& ids, const std::vector<Entity>& more) {
    ids.insert(ids.end(), more.begin(), more.end());
}

bool has_source(const Pattern& pattern, Variable variable) {
    if (!pattern.source) return variable == this_variable;
    return is_variable(pattern.source) && pattern.source.variable == variable && !is_lookup(pattern.source);
}

// By rule, whether it may be asked about a source other than the query's `$this`.
std::vector<bool> rules_used_elsewhere(const Resolved& query) {
    const RuleBook& book = *query.rules;
    std::vector<bool> elsewhere(book.rules.size());
    bool found_more = true;
    const auto note_uses = [&](const Resolved& body, Variable subject) {
        for (const Term& top : body.tree.terms) {
            each_leaf(top, [&](const Term& term, Context /*context*/) {
                const Pattern& use = term.left;
                if (!uses_rule(term) || elsewhere[use.first.variable]) return;
                if (use.up || use.hops || !has_source(use, subject)) elsewhere[use.first.variable] = found_more = true;
            });
        }
    };
    note_uses(query, this_variable);
    while (std::exchange(found_more, false)) {
        for (std::size_t number = 0; number < book.rules.size(); ++number) {
            if (!book.rules[number].used) continue;
            for (const Clause& clause : book.rules[number].clauses)
                note_uses(clause.body, elsewhere[number] ? no_variable : clause.source());
        }
    }
    return elsewhere;
}

class AccessFinder {
public:
    /// `subject` is the variable that stands for the query's `$this`, if any does.
    AccessFinder(const State& state, const Resolved& query, Variable subject)
        : state_{state}, query_{query}, subject_{subject} {}

    QueryAccess run() && {
        find_depth_order();
        for (const Term& top : query_.tree.terms) {
            each_leaf(top, [&](const Term& term, Context context) { visit(term, context); });
        }
        if (query_.rules) read_rules(*query_.rules);
        for (const Stage& stage : query_.tree.stages) {
            access_.ordered |= stage.kind == Stage::Kind::sort;
            access_.ordered_by_depth &= stage.is_plain_limit();
            each_field(stage, [&](const Pattern& field) { read({}, field); });
        }
        for (const Term* term : writers_) {
            if (aliases(*term)) access_.aliased_writes.push_back(term->left.first.entity);
        }
        for (auto* ids : {&access_.reads, &access_.writes, &access_.reads_elsewhere, &access_.reads_beside,
                          &access_.aliased_writes}) {
            sort_unique(*ids);
        }
        std::erase_if(access_.reads, [&](Entity id) { return std::ranges::binary_search(access_.writes, id); });
        return std::move(access_);
    }

private:
    [[nodiscard]] Traits traits(const Ref& ref) const {
        return ref.kind == Ref::Kind::entity && state_.alive(ref.entity) ? state_.traits(ref.entity.index) : 0;
    }

    [[nodiscard]] bool has_data(const Ref& ref) const {
        return ref.kind == Ref::Kind::entity && state_.alive(ref.entity) && state_.storage().type(ref.entity.index);
    }

    [[nodiscard]] bool from_this(const Term& term, const Pattern& pattern) const {
        return has_source(pattern, subject_) && !is_singleton(state_, term, pattern);
    }

    void read_rules(const RuleBook& book) {
        const std::vector<bool> elsewhere = rules_used_elsewhere(query_);
        for (std::size_t number = 0; number < book.rules.size(); ++number) {
            if (!book.rules[number].used) continue;
            for (const Clause& clause : book.rules[number].clauses) {
                const Variable subject = elsewhere[number] ? no_variable : clause.source();
                const QueryAccess body = AccessFinder{state_, clause.body, subject}.run();
                // No row shows what a rule has matched, so an `[out]` in it writes nothing.
                for (const auto* ids : {&body.reads, &body.writes}) append(access_.reads, *ids);
                append(access_.reads_elsewhere, body.reads_elsewhere);
                append(access_.reads_beside, body.reads_elsewhere);
            }
        }
    }

    [[nodiscard]] bool owned_by_this(const Term& term, const Pattern& pattern) const {
        const bool inherited =
            (traits(pattern.first) & bit(Inherit)) != 0 && !pattern.source.self && !query_.writes(term);
        return from_this(term, pattern) && !climbs(pattern) && !inherited;
    }

    void read(const Term& term, const Pattern& pattern) {
        if (!has_data(pattern.first) && !is_change(term.prefix)) return;
        access_.reads.push_back(pattern.first.entity);
        if (owned_by_this(term, pattern)) return;
        access_.reads_elsewhere.push_back(pattern.first.entity);
        // An ancestor's base may lie at any depth.
        const bool above = climbs(pattern) && from_this(term, pattern) && via_of(pattern) == depth_relation_ &&
                           ((traits(pattern.first) & bit(Inherit)) == 0 || depth_relation_ == IsA);
        if (!above) access_.reads_beside.push_back(pattern.first.entity);
    }

    static Entity via_of(const Pattern& pattern) { return pattern.via ? pattern.via.entity : ChildOf; }

    void find_depth_order() {
        for (const Term& top : query_.tree.terms) {
            each_leaf(top, [&](const Term& term, Context /*context*/) {
                each_pattern(term, [&](const Pattern& pattern) {
                    if (pattern.cascade && from_this(term, pattern)) depth_relation_ = via_of(pattern);
                });
            });
        }
        access_.ordered_by_depth =
            state_.alive(depth_relation_) && (state_.traits(depth_relation_.index) & no_cycles) != 0;
    }

    void visit(const Term& term, Context context) {
        const Pattern& pattern = term.left;
        each_pattern(term, [&](const Pattern& matched) { access_.ordered |= matched.cascade; });
        if (!context.negated) leaves_.push_back(&term);
        if (term.kind == Term::Kind::comparison)
            return each_field(term, [&](const Pattern& field) { read(term, field); });
        if (is_list(term.prefix) || uses_rule(term)) return;
        const bool declared = term.access == TermAccess::out || term.access == TermAccess::inout;
        if ((query_.writes(term) || declared) && has_data(pattern.first)) {
            access_.writes.push_back(pattern.first.entity);
            writers_.push_back(&term);
        }
        const bool unread = context.negated || term.access == TermAccess::none || term.access == TermAccess::filter;
        if (unread && !is_member(pattern.first) && !is_change(term.prefix) && !query_.feeds_data(term)) return;
        access_.reads_any |= pattern.first.kind != Ref::Kind::entity;
        read(term, pattern);
    }

    // Whether the term gives at most one row once the `fixed` variables are, and fixes its target's too.
    bool settles(const Term& term, std::vector<bool>& fixed) const {
        const auto known = [&](const Ref& ref) {
            return ref.kind != Ref::Kind::wildcard && (!is_variable(ref) || fixed[ref.variable]);
        };
        const auto all_known = [&](const Pattern& pattern) {
            return known(pattern.first) && known(pattern.source) && known(pattern.second);
        };
        const Pattern& pattern = term.left;
        if (term.kind == Term::Kind::comparison) {
            bool are_known = true;
            each_operand(term, [&](const Expression& operand) { are_known &= all_known(operand.pattern); });
            return are_known;
        }
        const bool exact = pattern.first.kind != Ref::Kind::entity || pattern.first.self || query_.feeds_data(term) ||
                           !state_.alive(pattern.first.entity) ||
                           state_.sources(pattern.first.entity.index, IsA.index).empty();
        if (!exact || !known(pattern.first) || !known(pattern.source)) return false;
        const Traits relation = traits(pattern.first);
        const bool has_paths = pattern.hops || (relation & bit(Transitive, Reflexive)) != 0;
        const bool direct = pattern.second.self || query_.feeds_data(term) || !has_paths;
        const bool one_target = is_member(pattern.first) || ((relation & bit(Exclusive)) != 0 && direct);
        if (one_target && is_variable(pattern.second) && !is_lookup(pattern.second))
            fixed[pattern.second.variable] = true;
        return one_target || known(pattern.second);
    }

    // A value is safe if it belongs to `$this`, and `$this` with the pair's target picks out one row.
    [[nodiscard]] bool aliases(const Term& writer) const {
        if (!owned_by_this(writer, writer.left)) return true;
        std::vector<bool> fixed(query_.variables.size());
        fixed[this_variable] = true;
        const Ref& target = writer.left.second;
        if (is_variable(target) && !is_lookup(target)) fixed[target.variable] = true;
        std::vector<const Term*> open = leaves_;
        std::erase(open, &writer);
        while (std::erase_if(open, [&](const Term* term) { return settles(*term, fixed); }) != 0) {
        }
        return !open.empty();
    }

    const State& state_;
    const Resolved& query_;
    Variable subject_;
    QueryAccess access_;
    Entity depth_relation_;
    std::vector<const Term*> leaves_;
    std::vector<const Term*> writers_;
};

}  // namespace

QueryAccess access_of(const State& state, const Resolved& query) {
    return AccessFinder{state, query, this_variable}.run();
}

}  // namespace kith::detail::engine
