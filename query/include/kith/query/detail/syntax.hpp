// The syntax tree of a query: what the parser and the builder make, and the resolver fills in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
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
        rule,  ///< Set by the resolver: `text` is the name of a rule, and `variable` its number.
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
    Pattern left;
    /// The right side of a comparison; empty otherwise. A vector keeps the common term small.
    std::vector<Pattern> right;
    /// The terms of a scope, or the alternatives of a `||` chain.
    std::vector<Term> children;
};

struct Key {
    Pattern pattern;
    SortOrder order = SortOrder::ascending;
};

struct Stage {
    enum class Kind : std::uint8_t { sort, limit, aggregate };

    Kind kind = Kind::sort;
    Aggregate aggregate = Aggregate::count;
    std::uint32_t offset = nowhere;
    std::uint64_t limit = 0;
    std::vector<Key> keys;
    std::vector<Ref> by;
};

/// `let name(head) = terms;`
struct Let {
    /// A path of one name.
    Ref name;
    /// Empty for `$this`.
    std::vector<Ref> head;
    std::vector<Term> terms;
    /// For one from a set of rules, the text that its offsets refer to. Null for one of the query's own.
    std::shared_ptr<const std::string> text;
};

struct Tree {
    std::vector<Term> terms;
    std::vector<Stage> stages;
    std::vector<Let> lets;
};

}  // namespace kith::detail::syntax
