// A plan: the steps that answer a query in the world's present state, and where each part of a row is found.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "expression/binder.hpp"
#include "plan/facts.hpp"
#include "plan/goal.hpp"

namespace kith::detail::engine {

/// The steps that bind a slot have it in `out`; the others drop rows.
enum class Op : std::uint8_t {
    never,
    scan,
    in_table,
    has_id,
    ids_of,
    all_ids,
    holders,
    relations_of,
    all_relations,
    has_pair,
    has_target,
    targets,
    sources,
    all_sources,
    all_targets,
    intersect,
    count_targets,
    count_sources,
    count_repeats,
    drop_repeats,
    anti_join,
    hash_join,
    reaches,
    reach_forward,
    reach_back,
    up,
    new_holder,
    lookup,
    member,
    copy,
    equal,
    not_equal,
    name,
    compare,
    stamp,
    list,
    any_unset,
    negate,
    choice,
    distinct,
    candidates,
    rule_test,
    rule_forward,
    rule_back,
    rule_firsts,   ///< The first arguments of all of a rule's answers.
    rule_seconds,  ///< As `rule_forward`, among all of its answers.
};

/// Whether a step counts a list of pairs into each row's weight.
inline bool is_counting(Op op) { return op == Op::count_targets || op == Op::count_sources; }

struct Step;
using Pipeline = std::vector<Step>;

/// One way to meet a goal, or a part of one, given the slots that earlier steps bind. A `Node` runs it.
struct Step {
    Op op = Op::never;
    const Goal* goal = nullptr;
    // The slots that it reads, besides the goal's `needs`.
    Slot source = 0;
    Slot first = 0;
    Slot second = 0;
    Slot out = 0;
    /// It gives at most one row for each that it takes.
    bool once = false;
    /// For `up`: a row without a holder passes, with `out` unset.
    bool optional = false;
    double estimated_rows = 0;

    std::vector<Pipeline> bodies;
    /// In the bodies, the place of the row that each row came from.
    Slot origin = 0;
    /// The slots that the bodies bind for later steps.
    std::vector<Slot> exports;
    /// Any further slots that it reads.
    std::vector<Slot> reads;

    /// For `scan` and `in_table`.
    [[nodiscard]] const TableFilter& filter() const { return goal->as<TableGoal>().filter; }
};

/// Where one term's match is found. It has none in a row whose `source` is 0.
struct TermSlots {
    Slot source = 0;
    /// 0 for `_`.
    Slot first = 0;
    /// 0 for `_`, or if it is no pair.
    Slot second = 0;
    bool pair = false;
    /// If not 0, an id that no step has tested: it is found if the source's table has it, and none of `unless`.
    Index probed = 0;
    std::vector<Index> unless;
    /// In `Plan::typed`: the field of a row that shows the same term, if any does.
    std::optional<std::uint32_t> shown_in = {};
};

struct Cascade {
    Slot source;
    Index via;
    bool descending;
};

/// How to find the rows of one `$this` again, for a plan in which they depend only on what it has, and on what its
/// pairs lead to.
struct Patching {
    /// The step that finds each `$this`.
    Step driver;
    /// The plan's steps for a given `$this`: the driver has become a test.
    Pipeline retest;
};

/// What is needed of a pipeline's rows. The less it is, the fewer of them the steps have to enumerate.
struct Demand {
    enum class Kind : std::uint8_t {
        rows,   ///< Each row, whole.
        count,  ///< How many rows have each value of `slots`. A row may stand for several, as its weight says.
        set,    ///< Which values `slots` have. Repeats may be dropped, but never the first row with a value.
    };

    Kind kind = Kind::rows;
    std::vector<Slot> slots;
};

/// The halves of a row's weight. Both are 0 in a plan whose rows all count once.
struct WeightSlots {
    Slot low = 0;
    Slot high = 0;
};

class Sampler;

struct Plan {
    Plan(const State& world_state, const Resolved& resolved) : state{world_state}, query{resolved}, facts{state} {}

    const State& state;
    const Resolved& query;
    Facts facts;

    std::vector<SlotInfo> slots{1};
    /// By variable; 0 for one that rows do not have.
    std::vector<Slot> variable_slots;
    Group goals;
    /// Those that the planner adds.
    std::vector<std::unique_ptr<Goal>> added_goals;
    Demand demand;
    Pipeline steps;
    WeightSlots weight;
    /// Null until samples are needed.
    std::shared_ptr<Sampler> sampler;

    /// For each field of a row, the slots of each alternative; the first that is there counts.
    std::vector<std::vector<TermSlots>> fields;
    /// For each typed field.
    std::vector<TermSlots> typed;
    std::optional<Cascade> cascade;
    /// Of an edit's own stages it has one at most, whose keys are the values that they set.
    std::vector<BoundStage> stages;
    /// The types of the query's columns.
    std::vector<ValueType> columns;
    /// The slots that are not fixed and that rows or stages read.
    std::vector<Slot> kept;
    /// Those of them that the stages read or hand on.
    std::vector<Slot> staged;
    /// The slot of the last step if that scans tables whose columns can be handed out as they are; else 0.
    Slot scanned = 0;
    /// The slot that takes each entity of `Resolved::listed`, or 0.
    Slot listed = 0;
    /// Where ordering puts the target of `group_by`.
    Slot group = 0;

    /// Whether it only scans whole tables for `$this`, after looking at the tables of some named entities.
    bool is_plain_scan = false;
    std::optional<Patching> patching;
    bool filters_changes = false;
    /// Whether the rows depend on nothing but the holders and pairs of `dependencies`.
    bool replayable = true;
    std::vector<Index> dependencies;

    [[nodiscard]] Slot subject() const { return variable_slots[this_variable]; }
    /// Whether a typed field's values lie in columns of its source's table: those of a component that is not sparse, or
    /// of the pairs of a `Partition`.
    [[nodiscard]] bool lies_in_columns(std::size_t field) const {
        const IdRecord* record = state.storage().id(query.typed[field].type.index);
        return typed[field].pair ? record && record->layout.pair_columns : !(record && record->layout.sparse);
    }
    /// Whether, besides, it is the same column for all rows of a table.
    [[nodiscard]] bool is_one_column(std::size_t field) const {
        const Slot target = typed[field].second;
        return lies_in_columns(field) && (!typed[field].pair || (target != 0 && slots[target].fixed()));
    }
    const Goal& add_goal(GoalKind kind) {
        return *added_goals.emplace_back(std::make_unique<Goal>(Goal{std::move(kind)}));
    }
    Slot add_slot(SlotInfo info) {
        slots.push_back(info);
        return static_cast<Slot>(slots.size() - 1);
    }
};

/// Fills in the plan's slots, goals, fields and stages. `bound` tells, by variable, which are bound before a run.
void lower(Plan& plan, const std::vector<bool>& bound);
/// Orders the plan's goals into steps.
void order_steps(Plan& plan);
/// What the plan's stages need of its rows, if those reach them in the order in which they are found.
Demand demand_of_stages(const Plan& plan);
/// Whether the tests of values still keep the shares of their samples that the order of the steps rests on.
bool samples_still_hold(Plan& plan);
/// Makes one step of each two that follow a pair and then test another of the same entity.
void use_intersections(Plan& plan, Pipeline& steps);

/// Nothing if the plan's rows cannot be patched.
std::optional<Patching> patching_of(const Plan& plan);
/// Whether two plans of the same goals take the same steps.
bool same_steps(const Pipeline& a, const Pipeline& b);
/// A larger answer is not kept, as it would take more memory than what it is drawn from.
std::size_t most_rows_to_keep(const Plan& plan);

/// A step in words.
std::string describe(const Plan& plan, const Step& step);
/// What would make the plan faster.
std::vector<std::string> hints_for(const Plan& plan);

}  // namespace kith::detail::engine
