// Turns resolved terms into goals. This is where the meaning of the language is decided.
//
// Each variable gets a slot, and so does each entity that a term names or finds on the way. With `Armour` inherited,
//
//     Ship, !Docked, Armour, ?(Targets, $t)
//
// becomes goals that the planner may take in any order that binds what each `needs`:
//
//     table       $this: Ship, !Docked, !Prefab, !Disabled    all that a look at its table decides, in one goal
//     up          %1 is the nearest of $this and its bases that has Armour
//     candidates  $this has Armour, or a base                 implied by `up`; it offers the planner a start
//     choice      pair($this, Targets, $t), then %2 = $this   or else nothing, which leaves $t and %2 unset
//
// The plan also notes where each field of a row is found: `Armour` on %1, and `(Targets, $t)` on %2 if that is set.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "plan/plan.hpp"
#include "resolve/terms.hpp"

namespace kith::detail::engine {

struct Derivation;

/// The slots of the columns that a derivation reads and writes; 0 for one that it has no use for.
struct DerivationSlots {
    std::array<Slot, 2> given{};
    std::array<Slot, 2> outputs{};
};

class Lowering {
public:
    Lowering(Plan& plan, const std::vector<bool>& bound);
    void run();
    /// As `lower`, for a plan whose query is the body of the derivation's `let`.
    static DerivationSlots lower_derivation(Plan& plan, const RuleBook& book, const Derivation& derivation);

private:
    /// For the terms of the query or of a rule.
    Lowering(Plan& plan, const Resolved& body, const RuleBook* book);

    /// How a variable stands at one point of the query.
    struct Binding {
        enum class Kind : std::uint8_t {
            fresh,        ///< No term binds it so far.
            certain,      ///< Every row binds it.
            conditional,  ///< A `?` or `||` binds it, and may leave it unset.
        };

        Slot slot = 0;
        Kind kind = Kind::fresh;
        /// An earlier term mentions it. The simple terms outside any scope count as coming before all others.
        bool known = false;
    };

    /// A term that is yet to be lowered, with the operator that is still to be applied.
    struct PendingTerm {
        const Term* term;
        Operator op;
        std::vector<Mention> mentions;
        /// It mentions a variable that may be unset, and holds without a test in the rows where that is so.
        bool skippable = false;
    };

    /// How a pattern is matched, given the traits of its id.
    struct Shape {
        /// The id, if it is a live constant.
        Index id = 0;
        Traits traits = 0;
        MatchRule match;
        bool reflexive = false;
        Index via = 0;
        bool self = true;
        bool inherits = false;
        bool dead = false;
        /// A component or tag with a column in tables.
        bool in_tables = false;
    };

    /// The operators around the term that is being lowered. Each `!`, `?` and `||` changes a copy for its body.
    struct Surroundings {
        Context context;
        /// Inside a `?` or `||`, so that a row may lack the term's match.
        bool conditional = false;
        /// The outermost `||` that it is in, whose alternatives share one field.
        const Term* chain = nullptr;
        /// The one term under a `!`. Its wildcards mean `_`, and so do the variables that nothing else mentions.
        const Term* negated_term = nullptr;
        std::vector<Variable> lone_variables;
    };

    /// A variable of a rule's body must have the entity in a slot from outside it.
    struct Tie {
        Variable variable;
        Slot slot;
    };

    // ---- Variables, operators and scopes (lower_groups.cpp) ----
    void flatten(std::vector<PendingTerm>& terms, const Term& term, Operator op) const;
    Group lower_query();
    Group lower_body(const Term& term, Operator op);
    void lower_terms(const std::vector<PendingTerm>& terms, Group& group);
    void classify_variables(std::vector<PendingTerm>& terms, Group& group);
    void give_slot(Binding& binding, Variable variable);
    void make_certain(Variable variable, Group& group);
    [[nodiscard]] bool is_shared_source(const PendingTerm& pending, Variable variable) const;
    [[nodiscard]] bool is_simple(const PendingTerm& pending);
    void lower_term(const PendingTerm& pending, Group& group);
    void lower_negation(const PendingTerm& pending, Group& group);
    void lower_choice(const PendingTerm& pending, Group& group);
    bool lower_in_tables(const PendingTerm& pending, Group& group);
    void add_choice_candidates(const Goal& choice, Group& group);
    void drop_repeats();

    // ---- Stages (lower_stages.cpp) ----
    class StageLocator;
    void lower_stages();
    void list_staged_slots();

    // ---- Single terms (lower_terms.cpp) ----
    Shape shape_of(const Term& term, const Pattern& pattern);
    std::optional<KeyPart> key_part(const Term& term);
    void lower_pattern(const Term& term, Group& group);
    TermSlots lower_hops_to_any(const Pattern& pattern, const Shape& shape, TermSlots term_slots, Group& group);
    [[nodiscard]] bool means_any(const Term& term, const Ref& ref) const;
    TermSlots lower_member(const Term& term, const Shape& shape, const TermSlots& wanted, Group& group);
    TermSlots lower_match(const Pattern& pattern, const Shape& shape, TermSlots term_slots, Group& group);
    Slot climb(const Shape& shape, UpGoal up, Group& group);
    void add_own_id_goals(const Shape& shape, MatchRule match, TermSlots& term_slots, Group& group);
    void add_row_test(const RowTest& test, Slot source, Group& group);
    void add_change_test(const Term& term, const Shape& shape, Slot source, const TermSlots& term_slots, Group& group);
    bool show_in_field(const Term& term, TermSlots term_slots, Group& group);

    // ---- Rules (rules/lower_rules.cpp) ----
    void lower_rule_use(const Term& term, Group& group);
    /// Adds to `hidden` the slots that may make rows differ, and that no row shows.
    void add_rule_goals(const Pattern& use, std::array<Slot, 2> arguments, Group& group, std::vector<Slot>& hidden);
    void lower_clause(std::span<const Tie> ties, Group& group);

    // ---- Comparisons (lower_comparisons.cpp) ----
    class TermLocator;
    void lower_comparison(const Term& term, Group& group);
    bool lower_identity(const Comparison& comparison, Group& group);
    FieldRef lower_field(const Term& term, const Pattern& pattern, Group& group);
    std::optional<FieldRef> field_of(const Pattern& pattern);

    // ---- Slots and goals (lowering.cpp) ----
    Slot constant(Index entity);
    Slot slot_of(const Ref& ref, Group& group);
    Slot source_of(const Term& term, const Pattern& pattern, Group& group);
    Slot fresh(SlotInfo::Kind kind) { return plan_.add_slot({kind}); }
    [[nodiscard]] Slot next_slot() const { return static_cast<Slot>(plan_.slots.size()); }
    [[nodiscard]] bool is(Slot slot, SlotInfo::Kind kind) const { return plan_.slots[slot].kind == kind; }
    [[nodiscard]] bool is_known(const Ref& ref) const;
    /// Adds a goal that waits for `needs`, and for those of its operands that are derived.
    Goal& add(Group& group, GoalKind kind, std::vector<Slot> needs = {});
    /// For a term that cannot match, as it names an entity that has died or a field that is gone.
    void add_never(Group& group) { add(group, NeverGoal{}); }
    TableFilter& filter_of(Group& group, Slot source);
    /// The bodies of a goal whose own slots start at `begin`, and the slots that it gives.
    [[nodiscard]] Nesting nest(Slot begin, std::vector<Group> bodies) const;
    /// Adds a goal with bodies, which waits for the slots below `begin` that they must have.
    static Goal& add_nested(Group& group, Slot begin, GoalKind kind);
    /// Whether a goal of the group itself binds this derived slot.
    [[nodiscard]] static bool is_given_by(const Group& group, Slot slot);
    /// Cheap groups that, between them, give `slot` every value that `group` could. Empty if there are none.
    [[nodiscard]] std::vector<Group> goals_that_bind(const Group& group, Slot slot) const;
    /// Notes that the rows change with the holders or pairs of an id; 0 stands for any id.
    void depend_on(Index id);

    Plan& plan_;
    const Resolved& query_;
    const RuleBook* book_;
    /// Null unless the plan is for one.
    const Derivation* derivation_ = nullptr;
    Facts& facts_;
    std::vector<Binding> bindings_;
    std::vector<const Term*> field_terms_;
    /// `Prefab` and `Disabled`, less those that a term names.
    std::vector<KeyPart> hidden_;
    /// Slots that can make two rows differ without that showing, unless a field reports them.
    std::vector<Slot> unshown_;
    Surroundings around_;
};

}  // namespace kith::detail::engine
