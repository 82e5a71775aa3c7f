// The bound tree: an expression whose types are known, and whose operands are slots, fields and columns.
#pragma once

#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include "kith/query/cell.hpp"
#include "resolve/values.hpp"

namespace kith::detail::engine {

/// A place for one entity index in each row: a variable, a constant, or something found on the way, such as the
/// ancestor that holds an id. Slot 0 is the constant 0, which stands for "unset" or "none".
using Slot = std::uint32_t;

struct ValueType {
    ValueClass kind = ValueClass::unknown;
    /// The type of the field, while the value is still one of that field's. An enum always has it.
    const Type* field = nullptr;
    /// Whether a cell gives an integer as unsigned.
    bool is_unsigned = false;
};

struct Literal {
    Scalar value;
};

/// It is read at each run, as a literal that meets a value of the tree's type would be.
struct ParameterRef {
    std::uint32_t number = 0;
};

/// The entity in a slot.
struct SlotRef {
    Slot slot = 0;
    /// A named entity that is missing differs from every other, whereas an unset variable is null.
    bool is_named = false;
};

/// A field of the component, or with a `target` of the pair, that `source` has.
struct FieldRef {
    enum class Reading : std::uint8_t {
        value,
        value_or_nobody,  ///< A null entity is the index 0, which `!=` tells from every entity.
        length,           ///< Of an array or a container.
    };

    Index component = 0;
    Place place;
    Slot source = 0;
    Slot target = 0;
    std::string_view path;
    /// Whether a goal has made sure that `source` holds it. In a stage it may be missing, or switched off.
    bool is_held = true;
    /// Whether a value that is not held may come from a base.
    bool inherits = false;
    Reading reading = Reading::value;
};

/// A column that the latest `select`, `distinct` or aggregate made.
struct ColumnRef {
    std::uint32_t number = 0;
};

/// `distance` has for arguments the coordinates of one point, then those of the other. A negation is a product with -1.
struct Bound {
    std::variant<Literal, ParameterRef, SlotRef, FieldRef, ColumnRef, syntax::Arithmetic, QueryFunction> node;
    ValueType type;
    std::vector<Bound> arguments;

    /// Null if it is of another kind.
    template <class Node>
    [[nodiscard]] const Node* get_if() const {
        return std::get_if<Node>(&node);
    }
    /// Whether it is the literal `null`.
    [[nodiscard]] bool is_null() const {
        const auto* literal = get_if<Literal>();
        return literal && literal->value.is_null();
    }
};

/// If one side is a literal or a parameter, that is the right one, but for `~=`.
struct Comparison {
    Bound left;
    Compare compare = Compare::equal;
    Bound right;

    /// Whether it is `== null` or `!= null`.
    [[nodiscard]] bool tests_for_null() const { return right.is_null() && is_equality(compare); }
};

/// What `where` asks of a row.
struct Condition {
    enum class Kind : std::uint8_t { comparison, all, any, not_all };

    Kind kind = Kind::all;
    Comparison comparison;
    std::vector<Condition> parts;
};

/// Adds the slots that it reads, each once.
void add_slots_of(const Bound& bound, std::vector<Slot>& slots);
void add_slots_of(const Condition& condition, std::vector<Slot>& slots);
[[nodiscard]] std::vector<Slot> slots_of(const Bound& bound);
[[nodiscard]] std::vector<Slot> slots_of(const Comparison& comparison);

/// A value of a type as users get it.
[[nodiscard]] QueryCell cell_of(const State& state, const Scalar& value, const ValueType& type);

}  // namespace kith::detail::engine
