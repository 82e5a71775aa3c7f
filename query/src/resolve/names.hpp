// Turns the words of a query into entities, fields and variable numbers.
#pragma once

#include <string>

#include "resolve/resolved.hpp"
#include "resolve/values.hpp"

namespace kith::detail::engine {

class NameResolver {
public:
    NameResolver(const State& state, Resolved& query) : state_{state}, query_{query} {}

    /// An error at a word of the query's text.
    [[nodiscard]] Error error(std::uint32_t offset, std::string message, ErrorCode code = ErrorCode::invalid) const;

    /// A word that stands for an entity: a path, a handle, a variable or a wildcard.
    Result<> entity(Ref& ref);
    /// Resolves a target that is one name, if a `OneOf` relation or an enum has a target of that name in its scope.
    void try_short_target(const Ref& relation, Ref& target) const;
    /// The source, target and traversal of a pattern whose id is resolved.
    Result<> arguments(Pattern& pattern);
    /// As `entity`, or else a field of a component.
    Result<> entity_or_member(Ref& ref);
    /// Makes a path a field, if it starts with a component and goes on. Says whether it is one now.
    bool try_member(Ref& ref) const;
    /// The field that a member names.
    [[nodiscard]] Result<Place> place(const Ref& member) const;
    /// The error for a word that should have been a field.
    [[nodiscard]] Error not_a_field(const Ref& ref, const std::string& wanted) const;
    /// A variable that the terms have bound.
    Result<> known_variable(Ref& ref) const;

private:
    Result<> variable(Ref& ref);
    Result<> traversal(Pattern& pattern);
    [[nodiscard]] Error unknown(const Ref& ref) const;

    const State& state_;
    Resolved& query_;
    bool cascades_ = false;
};

}  // namespace kith::detail::engine
