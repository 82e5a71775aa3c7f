// Plans in words.
#include <algorithm>
#include <array>
#include <cmath>

#include "expression/parameters.hpp"
#include "index/shortlister.hpp"
#include "plan/plan.hpp"
#include "rules/book.hpp"
#include "syntax/words.hpp"

namespace kith {
namespace detail::engine {
namespace {

class Describer {
public:
    Describer(const Plan& plan, const Step& step) : plan_{plan}, step_{step}, goal_{*step.goal} {}

    [[nodiscard]] std::string text() const {
        const std::string out = slot(step_.out);
        switch (step_.op) {
            case Op::never: return "nothing: a term names a deleted entity";
            case Op::scan:
                return "scan " + out + (step_.filter().positive() ? " in tables" : " in all entities") + tables();
            case Op::in_table: return "test the table of " + slot(step_.source) + tables();
            case Op::has_id:
            case Op::has_pair:
            case Op::has_target: return "test " + term();
            case Op::reaches: return "test the path " + term();
            case Op::ids_of:
            case Op::relations_of: return "find " + out + " among the ids of " + slot(step_.source);
            case Op::all_ids: return "find " + out + " among all ids";
            case Op::all_relations: return "find " + out + " among all relations";
            case Op::all_sources: return "find " + out + " among all sources of " + slot(step_.first);
            case Op::all_targets: return "find " + out + " among all targets of " + slot(step_.first);
            case Op::holders:
            case Op::sources: return "find the source " + out + " of " + term();
            case Op::targets: return "find the target " + out + " of " + term();
            case Op::intersect: return text_of(goal_.as<IntersectionGoal>());
            case Op::count_targets: return "count the targets in " + term();
            case Op::count_sources: return "count the sources in " + term();
            case Op::count_repeats: return "merge and count the rows" + text_of(goal_.as<MergeGoal>());
            case Op::drop_repeats: return "keep the first of the rows" + text_of(goal_.as<MergeGoal>());
            case Op::anti_join: return "drop the rows" + with_the_same(step_.reads) + " as one of these, found once:";
            case Op::hash_join: return text_of(goal_.as<JoinGoal>());
            case Op::reach_forward: return "search forward for " + out + " in " + term();
            case Op::reach_back: return "search back for " + out + " in " + term();
            case Op::up: return text_of(goal_.as<UpGoal>());
            case Op::lookup: return text_of(goal_.as<LookupGoal>());
            case Op::member: return text_of(goal_.as<MemberGoal>());
            case Op::copy: return "set " + out + " to " + slot(step_.source);
            case Op::equal: return "test " + slot(step_.source) + " == " + slot(step_.second);
            case Op::not_equal:
                return "test " + slot(step_.source) + " != " + (step_.second != 0 ? slot(step_.second) : "#0");
            case Op::name: return text_of(goal_.as<NameGoal>());
            case Op::compare: return text_of(goal_.as<CompareGoal>());
            case Op::new_holder: return text_of(goal_.as<NewHolderGoal>());
            case Op::stamp: return "test " + prefix(goal_.as<StampGoal>().prefix) + term();
            case Op::list: return "test " + prefix(goal_.as<ListGoal>().prefix) + term();
            case Op::any_unset: return "pass if a variable of the term is unset";
            case Op::negate: return "drop the rows that match:";
            case Op::choice:
                return goal_.bodies().back().empty() ? "match if possible:" : "take the first that matches:";
            case Op::distinct: return "keep the distinct rows of:";
            case Op::rule_test: return "test " + text_of(goal_.as<RuleGoal>());
            case Op::rule_firsts:
            case Op::rule_seconds: return "find " + out + " among all answers of " + text_of(goal_.as<RuleGoal>());
            case Op::rule_forward:
            case Op::rule_back: return "find " + out + " by " + text_of(goal_.as<RuleGoal>());
            case Op::candidates: break;
        }
        return "find " + out + " in the union of:";
    }

private:
    [[nodiscard]] std::string text_of(const UpGoal& up) const {
        return "search " + std::string{up.self ? "self|up " : "up "} + entity(up.via) + " for the holder " +
               slot(up.holder) + " of " + term() + (step_.optional ? ", if any" : "");
    }

    [[nodiscard]] std::string text_of(const IntersectionGoal& both) const {
        const auto list = [&](const IntersectionGoal::Side& side) {
            const auto [source, target] =
                side.targets ? std::pair{side.anchor, step_.out} : std::pair{step_.out, side.anchor};
            return slot(side.relation) + '(' + slot(source) + ", " + slot(target) + ')';
        };
        return "find " + slot(step_.out) + " by intersecting " + list(both.steady) + " and " + list(both.changing);
    }

    [[nodiscard]] std::string text_of(const JoinGoal& join) const {
        std::string text;
        for (std::size_t i = 0; i < join.built.size(); ++i)
            text += (i == 0 ? "" : ", ") + value(join.probed[i]) + " == " + value(join.built[i]);
        return "hash join on " + text + " with these, found once:";
    }

    [[nodiscard]] std::string text_of(const MergeGoal& merge) const {
        std::vector<Slot> slots = merge.runs;
        slots.insert(slots.end(), merge.keys.begin(), merge.keys.end());
        return with_the_same(slots);
    }

    [[nodiscard]] std::string with_the_same(std::span<const Slot> slots) const {
        std::string text;
        for (const Slot same : slots) text += (text.empty() ? " with the same " : ", ") + slot(same);
        return text;
    }

    [[nodiscard]] std::string text_of(const RuleGoal& use) const {
        return "the rule " + use.rule->name + (use.hops ? range(*use.hops) : "") + '(' +
               (use.rule->binary ? slot(use.source) + ", " : "") + slot(use.target) + ')';
    }

    [[nodiscard]] static std::string range(Hops hops) {
        return '{' + std::to_string(hops.least) + ',' +
               (hops.most == Hops::unbounded ? "" : std::to_string(hops.most)) + '}';
    }

    // Empty unless the goal counts hops.
    [[nodiscard]] std::string range() const {
        const auto* reach = goal_.get_if<ReachGoal>();
        const auto* up = goal_.get_if<UpGoal>();
        const MatchRule match = reach ? reach->match : up ? up->match : MatchRule{};
        if (!match.counts_hops()) return "";
        return range({match.reflexive == Reflexivity::always ? 0 : match.hops.least, match.hops.most});
    }

    [[nodiscard]] std::string text_of(const LookupGoal& lookup) const {
        return "look up " + slot(lookup.child) + " at " + slot(lookup.parent) + '.' + std::string{lookup.path};
    }

    [[nodiscard]] std::string text_of(const MemberGoal& member) const {
        return (step_.out != 0 ? "read " : "test ") + value(member.field) + " == " + slot(member.entity);
    }

    [[nodiscard]] std::string text_of(const NameGoal& name) const {
        return "test " + slot(name.source) + " ~= \"" + std::string{name.text} + '"';
    }

    [[nodiscard]] std::string text_of(const CompareGoal& test) const {
        return "test " + value(test.left) + ' ' + syntax::word(syntax::compare_words, test.compare) + ' ' +
               value(test.right);
    }

    [[nodiscard]] std::string text_of(const NewHolderGoal& test) const {
        return "test " + prefix(test.prefix) + slot(test.search.first) + '(' + slot(test.search.holder) +
               "), or whether the way to it from " + slot(test.search.source) + " was edited";
    }

    [[nodiscard]] static std::string prefix(Prefix which) { return syntax::word(syntax::prefix_words, which) + '|'; }

    [[nodiscard]] std::string entity(Index index) const {
        return syntax::spelling_of_path(plan_.state.world().path(plan_.state.handle(index)));
    }

    [[nodiscard]] std::string slot(Slot number) const {
        const SlotInfo& info = plan_.slots[number];
        if (number == 0) return "_";
        if (info.kind == SlotInfo::Kind::constant) return entity(info.value);
        if (info.kind == SlotInfo::Kind::path) return '"' + std::string{info.text} + '"';
        return info.text.empty() ? '%' + std::to_string(number) : '$' + std::string{info.text};
    }

    [[nodiscard]] std::string term() const {
        const Operands id = goal_.operands();
        return slot(id.first) + range() + '(' + slot(id.source) + (is_of_pair() ? ", " + slot(id.second) : "") + ')';
    }

    [[nodiscard]] bool is_of_pair() const {
        if (const auto* up = goal_.get_if<UpGoal>()) return up->match.pair;
        if (const auto* stamp = goal_.get_if<StampGoal>()) return stamp->match.pair;
        return !goal_.is<HasGoal>() && !goal_.is<ListGoal>();
    }

    [[nodiscard]] std::string value(const FieldRef& field) const {
        const std::string text = entity(field.component) + (field.path.empty() ? "" : '.' + std::string{field.path}) +
                                 '(' + slot(field.source) + (field.target != 0 ? ", " + slot(field.target) : "") + ')';
        return field.reading == FieldRef::Reading::length ? "length(" + text + ')' : text;
    }

    [[nodiscard]] std::string value(const Bound& bound) const {
        const std::vector<Bound>& arguments = bound.arguments;
        if (const auto* field = bound.get_if<FieldRef>()) return value(*field);
        if (const auto* held = bound.get_if<SlotRef>()) return slot(held->slot);
        if (const auto* parameter = bound.get_if<ParameterRef>())
            return '@' + plan_.query.parameters->list[parameter->number].name();
        if (const auto* literal = bound.get_if<Literal>()) return text_of_literal(literal->value);
        if (const auto* operation = bound.get_if<syntax::Arithmetic>()) {
            return '(' + value(arguments[0]) + ' ' + syntax::word(syntax::arithmetic_words, *operation) + ' ' +
                   value(arguments[1]) + ')';
        }
        const QueryFunction function = *bound.get_if<QueryFunction>();
        // The coordinates of a point all have its name.
        const std::size_t step = function == QueryFunction::distance ? arguments.size() / 2 : 1;
        std::string text = syntax::word(syntax::function_words, function) + '(';
        for (std::size_t i = 0; i < arguments.size(); i += step) text += (i == 0 ? "" : ", ") + value(arguments[i]);
        return text + ')';
    }

    [[nodiscard]] std::string tables() const {
        constexpr std::array<std::string_view, 4> tests{"switched on", "changed", "added", "in range"};
        std::string text;
        const auto add = [&](const std::string& item) { text += (text.empty() ? ": " : ", ") + item; };
        const auto part = [&](KeyPart key) {
            return key.variant == 0 ? entity(key.id) : '(' + entity(key.id) + ", " + entity(key.variant) + ')';
        };
        for (const KeyPart key : step_.filter().all) add(part(key));
        for (const std::vector<Index>& ids : step_.filter().any) {
            add(entity(ids[0]));
            for (const Index id : std::span{ids}.subspan(1)) text += " || " + entity(id);
        }
        for (const KeyPart key : step_.filter().none) add('!' + part(key));
        for (const RowTest& test : step_.filter().rows) add(entity(test.id) + ' ' + syntax::word(tests, test.kind));
        return text;
    }

    const Plan& plan_;
    const Step& step_;
    const Goal& goal_;
};

// Partition costs a table for each target, and a move of the source at each edit. So it pays if targets have long runs
// of sources.
bool would_partition_pay(const State& state, Index relation) {
    constexpr std::size_t many_pairs = 1000;
    constexpr std::size_t long_run = 128;
    const Relation* pairs = state.storage().relation(relation);
    if (!pairs || (state.traits(relation) & bit(Partition)) != 0 || pairs->size() < many_pairs) return false;
    // Sources with several targets may need a table for each combination of them.
    constexpr std::size_t few_targets = 8;
    const bool one_each = pairs->size() == pairs->source_count();
    return pairs->size() >= long_run * pairs->target_count() && (one_each || pairs->target_count() <= few_targets);
}

void add_partition_hints(const Plan& plan, const Pipeline& steps, std::vector<std::string>& hints) {
    for (const Step& step : steps) {
        for (const Pipeline& body : step.bodies) add_partition_hints(plan, body, hints);
        const bool follows = step.op >= Op::has_pair && step.op <= Op::sources;
        const Index relation = step.op == Op::up ? step.goal->as<UpGoal>().via : plan.slots[step.first].value;
        const Slot source = step.op == Op::sources ? step.out : step.source;
        if (!(follows || step.op == Op::up) || source != plan.subject() || !would_partition_pay(plan.state, relation))
            continue;
        std::string hint = "the sources of " + plan.state.quoted(relation) +
                           " are visited one by one; it has few targets, so Partition would make them contiguous";
        if (std::ranges::count(hints, hint) == 0) hints.push_back(std::move(hint));
    }
}

}  // namespace

std::string describe(const Plan& plan, const Step& step) {
    return Describer{plan, step}.text() + Shortlister::describe(plan, step);
}

std::vector<std::string> hints_for(const Plan& plan) {
    std::vector<std::string> hints;
    add_partition_hints(plan, plan.steps, hints);
    for (const Step& step : plan.steps) {
        if (step.op == Op::scan && !step.filter().positive()) {
            hints.emplace_back(
                "a variable ranges over all entities; a term that requires an id of it would narrow that");
        }
    }
    return hints;
}

}  // namespace detail::engine

std::string Explanation::text() const {
    const auto column = [](const std::string& text) {
        return std::string(text.size() < 10 ? 10 - text.size() : 0, ' ') + text + "  ";
    };
    std::string text = column("estimated") + column("actual") + "step\n";
    for (const PlanStep& step : steps) {
        const auto estimate = static_cast<std::uint64_t>(std::ceil(std::min(step.estimated_rows, 1e18)));
        text += column(std::to_string(estimate)) + column(std::to_string(step.actual_rows)) +
                std::string(2 * step.depth, ' ') + step.description + '\n';
    }
    for (const std::string& hint : hints) text += "hint: " + hint + '\n';
    return text;
}

}  // namespace kith
