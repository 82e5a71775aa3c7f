// The syntax tree of a query: what the parser and the builder make, and the resolver fills in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kith/core/entity.hpp"
#include "kith/core/result.hpp"
#include "kith/query/options.hpp"

namespace kith::detail::syntax {

/// The offset of something that has no place in the text.
inline constexpr std::uint32_t nowhere = UINT32_MAX;

/// One word of a term.
struct Ref {
    enum class Kind : std::uint8_t {
        none,
        path,      ///< `text` is a path, escaped as the world's lookup takes it.
        entity,    ///< `entity`, and in `text` the path of one of its fields, if any.
        variable,  ///< `text` is its name, then the path of a lookup, if any: `this.hull`.
        wildcard,  ///< `*`
        any,       ///< `_`
        same,      ///< `$`: the term's own id.
        nothing,   ///< `#0`, or the source of `A()`.
        string,
        number,
        parameter,  ///< `text` is its name. The resolver puts its number in `variable`.
        column,     ///< Set by the resolver: `text` is the name of a column, and `variable` its number.
        rule,       ///< Set by the resolver: `text` is the name of a rule, and `variable` its number.
    };

    Kind kind = Kind::none;
    /// Written with `|self`.
    bool self = false;
    std::uint32_t offset = nowhere;
    /// Set by the resolver: a variable's number. `$this` is 0.
    std::uint32_t variable = 0;
    Entity entity;
    std::string text;

    explicit operator bool() const { return kind != Kind::none; }
};

/// `{least,most}`: the bounds on the fewest pairs that lead from a source to a target.
struct Hops {
    static constexpr std::uint32_t unbounded = UINT32_MAX;

    std::uint32_t least = 1;
    std::uint32_t most = unbounded;

    bool operator==(const Hops&) const = default;
};

/// `first{hops}(source|traversal via, second)`.
struct Pattern {
    Ref first;
    Ref source;
    Ref second;
    Ref via;
    bool up = false;
    bool cascade = false;
    bool descending = false;
    std::optional<Hops> hops;
};

enum class Arithmetic : std::uint8_t { add, subtract, multiply, divide, remainder };

/// A tree of operations on operands.
struct Expression {
    enum class Kind : std::uint8_t {
        none,
        operand,     ///< `pattern`. Once it is resolved, that is one word: a literal, a variable or the like.
        field,       ///< Set by the resolver: an operand that reads a value. An empty path is the whole component.
        negation,    ///< Of one argument.
        arithmetic,  ///< Of two.
        call,
    };

    Kind kind = Kind::none;
    Arithmetic arithmetic = Arithmetic::add;
    QueryFunction function = QueryFunction::abs;
    std::uint32_t offset = nowhere;
    Pattern pattern;
    std::vector<Expression> arguments;

    static Expression of(Pattern operand) {
        Expression expression;
        expression.kind = Kind::operand;
        expression.offset = operand.first.offset;
        expression.pattern = std::move(operand);
        return expression;
    }
    explicit operator bool() const { return kind != Kind::none; }
};

enum class Operator : std::uint8_t { required, optional, negated };

/// The word before a `|` that opens a term.
enum class Prefix : std::uint8_t { none, all_from, any_from, none_from, toggle, changed, added };

struct Term {
    enum class Kind : std::uint8_t { pattern, comparison, scope, either };

    Kind kind = Kind::pattern;
    Operator op = Operator::required;
    Prefix prefix = Prefix::none;
    TermAccess access = TermAccess::unspecified;
    Compare compare = Compare::equal;
    std::uint32_t offset = nowhere;
    /// Set by the resolver: the typed field that takes its value from this term, or -1.
    int typed = -1;
    /// Empty unless the term is a pattern.
    Pattern left;
    /// The two sides of a comparison. A vector keeps the common term small.
    std::vector<Expression> sides;
    /// The terms of a scope, or the alternatives of a `||` chain.
    std::vector<Term> children;
};

struct Key {
    Expression value;
    SortOrder order = SortOrder::ascending;
    /// What follows `as`, as a path of one name.
    Ref name;
};

/// One aggregate of a stage. A plain `count` has no value.
struct Fold {
    Aggregate aggregate = Aggregate::count;
    bool distinct = false;
    Key key;
};

struct Assignment {
    Expression field;
    Expression value;
};

struct Stage {
    /// Those from `set` on are edits.
    enum class Kind : std::uint8_t {
        sort,
        limit,
        offset,
        select,
        distinct,
        where,
        aggregate,
        set,
        add,
        remove,
        destroy
    };

    Kind kind = Kind::sort;
    std::uint32_t offset = nowhere;
    /// Of `limit` and `offset`.
    std::uint64_t rows = 0;
    /// What it sorts by, selects or groups by; the variable of `delete`.
    std::vector<Key> keys;
    std::vector<Fold> folds;
    /// The condition of `where`; the one term of `add` and `remove`.
    std::vector<Term> terms;
    std::vector<Assignment> assignments;

    /// Whether only its columns remain after it.
    [[nodiscard]] bool makes_columns() const {
        return kind == Kind::select || kind == Kind::distinct || kind == Kind::aggregate;
    }
    [[nodiscard]] bool is_plain_limit() const { return kind == Kind::limit && keys.empty(); }
    [[nodiscard]] bool is_edit() const { return kind >= Kind::set; }
};

/// `let name(head) = terms;`
struct Let {
    /// A path of one name.
    Ref name;
    /// Empty for `$this`.
    std::vector<Ref> head;
    std::vector<Term> terms;
    /// It comes from a set of rules, so its offsets are not those of the query's text.
    bool shared = false;
};

struct Tree {
    std::vector<Term> terms;
    std::vector<Stage> stages;
    std::vector<Let> lets;
};

}  // namespace kith::detail::syntax
