// Checks the types of resolved expressions, and makes their bound trees.
//
// A literal or a parameter takes its meaning from what it meets. With an `f32` field `x` and an enum field `stance`:
//
//     x < 0.1                           0.1 is rounded to an f32
//     coalesce(stance, "Wary")          the string is a constant
//     $planet == "Sol.Earth"            the string is a path
//
// So of expressions that must be alike, the others are bound first.
#pragma once

#include <span>
#include <vector>

#include "expression/bound.hpp"

namespace kith::detail::engine {

/// Tells a binder where operands lie. This one puts them nowhere, which is enough to check types.
class Locator {
public:
    /// The slot of a variable, an entity or a path in a string.
    virtual Slot slot(const Ref& /*word*/) { return 0; }
    /// All of a field but its place and path. Its component is 0 if it cannot be read.
    virtual FieldRef holder(const Pattern& field) { return {field.first.entity.index}; }

    virtual ~Locator() = default;
};

struct BoundKey {
    Bound value;
    SortOrder order = SortOrder::ascending;
};

struct BoundFold {
    const syntax::Fold* fold = nullptr;
    /// Null for a plain `count`.
    Bound value;
};

struct BoundStage {
    const Stage* stage = nullptr;
    /// Those of the stage. For `set`, the values.
    std::vector<BoundKey> keys;
    std::vector<BoundFold> folds;
    Condition condition;
};

class Binder {
public:
    Binder(const State& state, const Resolved& query, Locator& locator)
        : state_{state}, query_{query}, locator_{locator} {}

    /// `peer` is the type of what it meets, if that is known.
    Result<Bound> bind(const Expression& expression, const ValueType& peer = {});
    Result<Comparison> bind(const Term& comparison);
    /// Later expressions then see the stage's columns, if it makes any.
    Result<BoundStage> bind(const Stage& stage);
    /// The type of an expression, which may be one that no cell can hold.
    Result<ValueType> type_of(const Expression& expression);

    [[nodiscard]] const std::vector<ValueType>& columns() const { return columns_; }

private:
    /// Whether a number that is written out is rounded to the type of the field that it meets.
    enum class Numbers : std::uint8_t { as_written, as_the_field };

    // ---- binder.cpp ----
    Result<Bound> bind_any(const Expression& expression, const ValueType& peer);
    Result<Bound> bind_word(const Ref& word, const ValueType& peer);
    Result<Bound> bind_literal(const Ref& word, const ValueType& peer);
    Result<Bound> bind_parameter(const Ref& word, const ValueType& peer);
    Bound bind_field(const Pattern& pattern);
    Result<Bound> bind_number(const Expression& expression);
    Result<std::vector<Bound>> bind_alike(std::span<const Expression> expressions, Numbers numbers,
                                          ValueType peer = {});
    Result<Bound> bind_call(const Expression& call, const ValueType& peer);
    Result<Bound> bind_choice(const Expression& call, const ValueType& peer);
    Result<Bound> bind_length(const Expression& argument);
    Result<Bound> bind_distance(const Expression& call);
    [[nodiscard]] Result<> check_ordered(const Expression& expression, const ValueType& type) const;
    [[nodiscard]] Error mismatch(std::uint32_t offset, std::string message) const;

    // ---- bind_stages.cpp ----
    Result<Comparison> bind_null_test(const Expression& tested, Compare compare);
    Result<Comparison> bind_contains(const Term& term);
    Result<Condition> bind_condition(Condition::Kind kind, std::span<const Term> terms);
    Result<BoundFold> bind_fold(const syntax::Fold& fold);
    Result<Bound> bind_assignment(const syntax::Assignment& assignment);

    const State& state_;
    const Resolved& query_;
    Locator& locator_;
    std::vector<ValueType> columns_;
};

ValueType type_of_field(const Type& field);
/// Whether values of two types can be compared with each other.
bool are_alike(const ValueType& a, const ValueType& b);
/// Such as "a number".
std::string_view words_for(const ValueType& type);

/// Checks the types of a whole query again, for the present values of its parameters.
Result<> check_types(const State& state, const Resolved& query);

}  // namespace kith::detail::engine
