// Turns resolved terms into goals. This is where the meaning of the language is decided.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "plan/plan.hpp"
#include "resolve/terms.hpp"

namespace kith::detail::engine {

class Lowering {
public:
    Lowering(Plan& plan, const std::vector<bool>& bound);
    void run();

private:
    /// How a variable stands at one point of the query.
    struct Binding {
        enum class Kind : std::uint8_t { fresh, certain, conditional };

        Slot slot = 0;
        Kind kind = Kind::fresh;
        /// An earlier term mentions it. The simple terms outside any scope count as coming before all others.
        bool known = false;
    };

    /// A term, with the operator that is still to be applied.
    struct Item {
        const Term* term;
        Operator op;
        std::vector<Mention> mentions;
        bool guarded = false;
    };

    /// How a pattern is matched, given the traits of its id.
    struct Shape {
        /// The id, if it is a live constant.
        Index id = 0;
        Traits traits = 0;
        Match match;
        bool reflexive = false;
        Index via = 0;
        bool self = true;
        bool inherits = false;
        bool dead = false;
        /// A component or tag with a column in tables.
        bool in_tables = false;
    };

    // ---- Variables, operators and scopes (lower_groups.cpp) ----
    void add_items(std::vector<Item>& items, const Term& term, Operator op) const;
    Group lower_query();
    Group lower_body(const Term& term, Operator op);
    void lower_items(const std::vector<Item>& items, Group& group);
    void introduce(std::vector<Item>& items, Group& group);
    void give_slot(Binding& binding, Variable variable);
    void make_certain(Variable variable, Group& group);
    [[nodiscard]] bool is_shared_source(const Item& item, Variable variable) const;
    [[nodiscard]] bool is_simple(const Item& item);
    void lower_item(const Item& item, Group& group);
    void lower_negation(const Item& item, Group& group);
    void lower_choice(const Item& item, Group& group);
    bool lower_in_tables(const Item& item, Group& group);
    void add_choice_candidates(const Goal& choice, Group& group);
    void drop_repeats();
    void lower_stages();

    // ---- Single terms (lower_terms.cpp) ----
    Shape shape_of(const Term& term, const Pattern& pattern);
    std::optional<KeyPart> key_part(const Term& term);
    void lower_pattern(const Term& term, Group& group);
    [[nodiscard]] bool means_any(const Term& term, const Ref& ref) const;
    TermSlots lower_member(const Term& term, const Shape& shape, const TermSlots& wanted, Group& group);
    TermSlots lower_match(const Pattern& pattern, const Shape& shape, TermSlots finding, Group& group);
    Slot climb(const Shape& shape, Goal up, Group& group);
    void add_atoms(const Shape& shape, Match match, TermSlots& finding, Group& group);
    void add_row_test(const RowTest& test, Slot source, Group& group);
    void add_change_test(const Term& term, const Shape& shape, const TermSlots& finding, Group& group);
    bool report(const Term& term, TermSlots finding, Group& group);

    // ---- Comparisons (lower_comparisons.cpp) ----
    void lower_comparison(const Term& term, Group& group);
    void lower_value_term(const Term& term, Group& group);
    std::optional<ValueRef> lower_field(const Term& term, const Pattern& pattern, Group& group);
    std::optional<ValueRef> field_of(const Pattern& pattern);

    // ---- Slots and goals (lowering.cpp) ----
    Slot constant(Index entity);
    Slot slot_of(const Ref& ref, Group& group);
    Slot source_of(const Term& term, const Pattern& pattern, Group& group);
    Slot fresh(SlotInfo::Kind kind) { return plan_.add_slot({kind}); }
    [[nodiscard]] Slot next_slot() const { return static_cast<Slot>(plan_.slots.size()); }
    [[nodiscard]] bool is(Slot slot, SlotInfo::Kind kind) const { return plan_.slots[slot].kind == kind; }
    [[nodiscard]] bool is_known(const Ref& ref) const;
    Goal& add(Group& group, Goal goal);
    TableFilter& filter_of(Group& group, Slot source);
    /// Adds a goal with bodies, whose own slots start at `begin`.
    Goal& add_nested(Group& group, Goal::Kind kind, Slot begin, std::vector<Group> bodies);
    /// The bodies of which each binds `slot` to at least all that `group` does; nothing if there are no cheap ones.
    [[nodiscard]] std::vector<Group> starts_of(const Group& group, Slot slot) const;
    void name(Index id);

    Plan& plan_;
    const Resolved& query_;
    Facts& facts_;
    std::vector<Binding> bindings_;
    std::vector<const Term*> field_terms_;
    /// `Prefab` and `Disabled`, less those that a term names.
    std::vector<KeyPart> hidden_;
    /// Slots that can make two rows differ without that showing, unless a field reports them.
    std::vector<Slot> unseen_;

    // Where the term being lowered stands.
    Context context_;
    bool conditional_ = false;
    const Term* chain_ = nullptr;
    /// The one term under a `!`, whose wildcards and lone new variables mean `_`.
    const Term* denied_ = nullptr;
    std::vector<Variable> idle_;
};

}  // namespace kith::detail::engine
