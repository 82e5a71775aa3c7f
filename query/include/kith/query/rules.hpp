// Rules that several queries share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kith/query/detail/syntax.hpp"
#include "kith/query/query.hpp"

namespace kith {

namespace detail {
/// The syntax tree of a text, with these rules before its own.
[[nodiscard]] Result<syntax::Tree> parse_after(const RuleSet& rules, std::string_view source,
                                               const QueryLimits& limits);
}  // namespace detail

/// A list of `let`s. A query that is made through it answers as if they stood before its own text, but it resolves only
/// those that it leads to. It takes its own copy of them, so later changes to the list leave it as it is.
class RuleSet {
public:
    /// The world must outlive it.
    explicit RuleSet(World& world) : world_{&world} {}

    /// Adds the `let`s of a text that has nothing else: all of them, or with an error none. They may use each other and
    /// earlier ones, and one with an earlier one's name joins its union.
    Result<> add(std::string_view text, const QueryLimits& limits = {});
    /// Drops each `let` of a name, as `names` spells it. Returns whether there was one.
    bool remove(std::string_view name);

    /// The names of the rules as a query spells them, once each, oldest first.
    [[nodiscard]] std::vector<std::string> names() const;
    /// Each `let` on a line of its own.
    [[nodiscard]] std::string text() const;

    /// As `World::query`, with these rules.
    template <class... T>
    [[nodiscard]] Result<Query<T...>> query(std::string_view source, const QueryLimits& limits = {}) const {
        Result<detail::syntax::Tree> tree = detail::parse_after(*this, source, limits);
        if (!tree) return tree.error();
        using Built = Query<T...>;
        return Built::typed(Built::compile(*world_, std::move(*tree), Built::fields(), limits, source));
    }

    [[nodiscard]] World& world() const { return *world_; }

private:
    friend class QueryBuilder;
    friend Result<detail::syntax::Tree> detail::parse_after(const RuleSet& rules, std::string_view source,
                                                            const QueryLimits& limits);

    World* world_;
    std::vector<detail::syntax::Let> lets_;
};

}  // namespace kith
