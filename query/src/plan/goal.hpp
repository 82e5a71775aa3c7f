// Goals: a query's terms taken apart into conditions on slots, which mean the same in any order.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "resolve/values.hpp"

namespace kith::detail::engine {

/// A place for one entity index in each row: a variable, a constant, or something found on the way, such as the
/// ancestor that holds an id. Slot 0 is the constant 0, which stands for "unset" or "none".
using Slot = std::uint32_t;

struct SlotInfo {
    enum class Kind : std::uint8_t {
        constant,
        parameter,  ///< A variable that was bound before the run.
        path,       ///< The entity at `text` when the run starts.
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

/// One side of a comparison: a field if it has a `component`, else the entity in `source` if that is set, else
/// `literal`.
struct ValueRef {
    Index component = 0;
    Place place;
    Slot source = 0;
    Slot target = 0;
    Scalar literal;
    std::string_view path;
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
};

struct Goal;
/// Goals that must all hold.
using Group = std::vector<Goal>;

/// One condition on the slots of a row. Each kind says which of the fields it uses.
struct Goal {
    enum class Kind : std::uint8_t {
        never,
        table,       ///< `source` passes `filter`.
        has,         ///< `source` has `first`.
        pair,        ///< `source` has `(first, second)`, or with a `second` of 0 any pair of `first`.
        reach,       ///< As `pair`, over any number of steps.
        up,          ///< `out` is the nearest entity above `source` that has the id.
        lookup,      ///< `out` is the child of `source` at the path `text`.
        member,      ///< `second` is the entity in the field `left`.
        copy,        ///< `out` is `source`.
        equal,       ///< `source` is `second`.
        not_equal,   ///< `source` is not `second`.
        name,        ///< The name of `source` contains `text`.
        compare,     ///< `left compare right`.
        stamp,       ///< The sparse id or pair of `source` is newer than the last run.
        new_holder,  ///< The id that an `up` found on `left.source` is newer than the last run, or the way there is.
        list,        ///< `source` has all, any or none of the ids of `first`.
        any_unset,   ///< One of `needs` is 0.
        negate,      ///< The body has no row.
        choice,      ///< The rows of the first body that has any.
        distinct,    ///< The first row of the body for each value of `keys`.
        candidates,  ///< `source` is bound by one of the bodies. Other goals imply it: it only offers a start.
    };

    /// A slot that tells rows apart, in those rows in which the slot `shown_if` is set.
    struct Key {
        Slot slot;
        Slot shown_if;
    };

    Kind kind = Kind::never;
    Slot source = 0;
    Slot first = 0;
    Slot second = 0;
    Slot out = 0;
    /// The slots that must be bound before it runs.
    std::vector<Slot> needs;

    MatchRule match;
    /// Its sources are `Ordered`, so the plan should start from it.
    bool leads = false;
    // For `up` and `new_holder`: the relation, whether the source itself counts, and whether those above may inherit
    // the id.
    Index via = 0;
    bool self = false;
    bool inherits = false;

    // For `table`.
    TableFilter filter;
    // For `stamp`, `new_holder` and `list`.
    Prefix prefix = Prefix::none;
    // For the goals that read values and names.
    Compare compare = Compare::equal;
    ValueRef left;
    ValueRef right;
    std::string_view text;

    // For `negate`, `choice`, `distinct` and `candidates`.
    std::vector<Group> bodies;
    /// The slots that only the bodies may bind. A `choice` leaves those unset that the body it takes does not.
    std::vector<Slot> gives;
    std::vector<Key> keys;
};

}  // namespace kith::detail::engine
