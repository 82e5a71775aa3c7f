// Goals: a query's terms taken apart into conditions on slots, which mean the same in any order.
//
// Each kind of goal is a struct. To add one:
//
//  1. Write its struct, and list it in `GoalKind`.
//  2. In `expand.cpp`, overload `Expansion::meet`, which picks its steps and estimates their rows. Overload
//     `Sizing::measure` if that takes counts of the world, and `is_ready` if it waits for more than its `needs`.
//  3. Give each new step an `Op`, its words in `describe.cpp`, and its node in `make_node` (`run/runner.cpp`).
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "expression/bound.hpp"

namespace kith::detail::engine {

struct SlotInfo {
    enum class Kind : std::uint8_t {
        constant,
        parameter,  ///< A variable that was bound before the run.
        path,       ///< The entity at `text` when the run starts.
        given,      ///< It comes with the rows that a run starts from, as a rule's newest answers do.
        variable,   ///< Any goal may bind it. If none can, it ranges over all entities.
        witness,    ///< The source `_`: its one goal binds it to the first that fits.
        derived,    ///< One goal gives it, and the others wait for that.
    };

    Kind kind = Kind::constant;
    Index value = 0;
    Variable variable = 0;
    /// The name of a variable, or the path.
    std::string_view text;

    /// Whether it has one value for the whole run.
    [[nodiscard]] bool fixed() const { return kind <= Kind::path; }
    [[nodiscard]] bool bound_at_start() const { return kind <= Kind::given; }
};

/// A test that reads a column of the table, many rows at a time.
struct RowTest {
    enum class Kind : std::uint8_t { enabled, changed, added, range };

    Kind kind;
    Index id;
    // A range holds if `low <= field <= high`, unless `outside`.
    Place place;
    double low = 0;
    double high = 0;
    bool outside = false;
};

struct TableFilter {
    std::vector<KeyPart> all;
    std::vector<KeyPart> none;
    /// The table must have one id of each list.
    std::vector<std::vector<Index>> any;
    std::vector<RowTest> rows;

    /// Whether it asks for something, rather than only ruling things out.
    [[nodiscard]] bool positive() const { return !all.empty() || !any.empty(); }
};

/// When `R(x, x)` holds without a pair.
enum class Reflexivity : std::uint8_t { never, if_related, always };

/// What counts as having an id. A slot of 0 matches anything.
struct MatchRule {
    bool pair = false;
    bool subtypes = false;
    bool transitive = false;
    Reflexivity reflexive = Reflexivity::never;
    /// An id that is switched off counts too.
    bool even_if_off = false;
    /// If it is transitive, how many pairs the shortest path may have. It starts at 1 or more.
    Hops hops;

    [[nodiscard]] bool counts_hops() const { return hops != Hops{}; }
};

struct Goal;
/// Goals that must all hold.
using Group = std::vector<Goal>;

/// The slots of a goal, for code that treats all kinds alike. 0 stands for none.
struct Operands {
    // The goal relates these. It may bind those that it does not need.
    Slot source = 0;
    Slot first = 0;
    Slot second = 0;
    /// A derived slot, which only this goal binds.
    Slot out = 0;
};

/// No row passes.
struct NeverGoal {};

/// `source` passes `filter`.
struct TableGoal {
    Slot source = 0;
    TableFilter filter;

    [[nodiscard]] Operands operands() const { return {source}; }
};

// ---- Ids and pairs ----

/// What the goals about an id share: `first(source)`, or for a pair `first(source, second)`.
struct IdMatch {
    Slot source = 0;
    Slot first = 0;
    Slot second = 0;
    MatchRule match;

    [[nodiscard]] Operands operands() const { return {source, first, second}; }
};

/// `source` has the component or tag `first`.
struct HasGoal : IdMatch {};

/// `source` has `(first, second)`, or with a `second` of 0 any pair of `first`.
struct PairGoal : IdMatch {
    /// Its sources are `Ordered`, so the plan should start from it.
    bool leads = false;
};

/// Pairs of `first` lead from `source` to `second`, in as many steps as `match` allows.
struct ReachGoal : IdMatch {};

/// `holder` is the nearest entity above `source` that has the id.
struct UpGoal : IdMatch {
    /// The relation to climb.
    Index via = 0;
    /// Whether the source itself counts.
    bool self = false;
    /// Whether those above may inherit the id.
    bool inherits = false;
    Slot holder = 0;

    [[nodiscard]] Operands operands() const { return {source, first, second, holder}; }
};

/// The sparse id or pair of `source` was changed or added, as `prefix` asks, since the last run.
struct StampGoal : IdMatch {
    Prefix prefix = Prefix::changed;
};

/// The id that `search` found is newer than the last run, or the way to its holder is.
struct NewHolderGoal {
    UpGoal search;
    /// The target of the holder's pair. The search itself may have taken any.
    Slot target = 0;
    Prefix prefix = Prefix::changed;

    [[nodiscard]] Operands operands() const { return {search.source, search.first, search.second}; }
};

/// `source` has all, any or none of the ids of `list`, as `prefix` asks.
struct ListGoal {
    Slot source = 0;
    Slot list = 0;
    Prefix prefix = Prefix::all_from;

    [[nodiscard]] Operands operands() const { return {source, list}; }
};

struct Rule;

/// `(source, target)` is an answer of a rule that is solved on its own. A rule of one variable has it as its `target`.
struct RuleGoal {
    const RuleBook* book = nullptr;
    const Rule* rule = nullptr;
    std::uint32_t number = 0;
    Slot source = 0;
    Slot target = 0;
    std::optional<Hops> hops;
    /// It is in a body of the rule's own group, and so reads the answers so far.
    bool is_recursive = false;

    [[nodiscard]] Operands operands() const { return {.source = source, .second = target}; }
    /// Whether each entity is related to itself.
    [[nodiscard]] bool is_reflexive() const { return hops && hops->least == 0; }
};

// ---- Entities, names and values ----

/// `child` is the entity at `path` below `parent`.
struct LookupGoal {
    Slot parent = 0;
    std::string_view path;
    Slot child = 0;

    [[nodiscard]] Operands operands() const { return {.source = parent, .out = child}; }
};

/// `entity` is the one in `field`.
struct MemberGoal {
    FieldRef field;
    Slot entity = 0;

    [[nodiscard]] Operands operands() const { return {.second = entity}; }
};

/// The derived slot `to` is `from`.
struct CopyGoal {
    Slot from = 0;
    Slot to = 0;

    [[nodiscard]] Operands operands() const { return {.source = from, .out = to}; }
};

/// Two slots hold the same entity. Either may bind the other.
struct EqualGoal {
    Slot left = 0;
    Slot right = 0;

    [[nodiscard]] Operands operands() const { return {.source = left, .second = right}; }
};

struct NotEqualGoal {
    Slot left = 0;
    Slot right = 0;

    [[nodiscard]] Operands operands() const { return {.source = left, .second = right}; }
};

/// The name of `source` contains `text`.
struct NameGoal {
    Slot source = 0;
    std::string_view text;

    [[nodiscard]] Operands operands() const { return {source}; }
};

struct CompareGoal : Comparison {};

/// One of the slots that the goal needs is 0.
struct AnyUnsetGoal {};

// ---- Goals made of others ----

/// What the goals with bodies share.
struct Nesting {
    std::vector<Group> bodies;
    /// The slots that only the bodies may bind.
    std::vector<Slot> gives;
};

/// The body has no row.
struct NegateGoal : Nesting {};

/// The rows of the first body that has any. It leaves unset those of its slots that this body does not bind.
struct ChoiceGoal : Nesting {};

/// The first row of the body for each value of `keys`.
struct DistinctGoal : Nesting {
    /// A slot that tells rows apart, in those rows in which the slot `shown_if` is set.
    struct Key {
        Slot slot;
        Slot shown_if;
    };

    std::vector<Key> keys;
};

/// `source` is bound by one of the bodies. Other goals imply it: it only offers the planner a start.
struct CandidatesGoal : Nesting {
    Slot source = 0;

    [[nodiscard]] Operands operands() const { return {source}; }
};

// ---- What the planner makes of goals ----

/// What a step does that the planner has added, or made out of several. It is never on an agenda.
struct Rewritten {};

/// Rows that agree in all of these slots are repeats.
struct MergeGoal : Rewritten {
    /// Rows that agree in these come together.
    std::vector<Slot> runs;
    std::vector<Slot> keys;
};

/// Two pairs have the same entity at one end.
struct IntersectionGoal : Rewritten {
    /// The targets of `anchor`, or else its sources.
    struct Side {
        Slot relation = 0;
        Slot anchor = 0;
        bool targets = false;

        friend bool operator==(const Side&, const Side&) = default;
    };

    /// The side whose anchor is bound first, and so changes less often from row to row.
    Side steady;
    Side changing;
};

/// Each of `probed`, in a row, equals the expression at its place in `built`, in a row of the step's body.
struct JoinGoal : Rewritten {
    std::vector<Bound> probed;
    std::vector<Bound> built;
};

// clang-format off
using GoalKind = std::variant<
    NeverGoal,
    MergeGoal,
    IntersectionGoal,
    JoinGoal,
    TableGoal,
    HasGoal,
    PairGoal,
    ReachGoal,
    UpGoal,
    StampGoal,
    NewHolderGoal,
    ListGoal,
    RuleGoal,
    LookupGoal,
    MemberGoal,
    CopyGoal,
    EqualGoal,
    NotEqualGoal,
    NameGoal,
    CompareGoal,
    AnyUnsetGoal,
    NegateGoal,
    ChoiceGoal,
    DistinctGoal,
    CandidatesGoal>;
// clang-format on

/// One condition on the slots of a row.
struct Goal {
    GoalKind kind;
    /// The slots that must be bound before it runs.
    std::vector<Slot> needs;

    template <class Kind>
    [[nodiscard]] bool is() const {
        return std::holds_alternative<Kind>(kind);
    }
    /// It must be of that kind.
    template <class Kind>
    [[nodiscard]] const Kind& as() const {
        return std::get<Kind>(kind);
    }
    /// Null if it is of another kind.
    template <class Kind>
    [[nodiscard]] const Kind* get_if() const {
        return std::get_if<Kind>(&kind);
    }

    [[nodiscard]] Operands operands() const;
    // Both are empty for a kind that is no `Nesting`.
    [[nodiscard]] std::span<const Group> bodies() const;
    [[nodiscard]] std::span<const Slot> gives() const;
};

}  // namespace kith::detail::engine
