// The `@parameters` of a query, and their values.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "expression/bound.hpp"

namespace kith::detail::engine {

class Parameter {
public:
    explicit Parameter(std::string name) : name_{std::move(name)} {}

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool is_set() const { return is_set_; }
    /// Its string is valid until the next `set`.
    [[nodiscard]] QueryCell value() const;
    [[nodiscard]] const std::string& text() const { return text_; }
    void set(const QueryCell& value);

    /// `unknown` while it is unset or null.
    [[nodiscard]] ValueType type() const;
    /// Its value where it meets one of `type`, as a literal would: a number is rounded for an `f32`, and a string names
    /// a constant of an enum, or the path of an entity. Null if an enum has no such constant.
    [[nodiscard]] Scalar as(const State& state, const ValueType& type) const;

private:
    std::string name_;
    bool is_set_ = false;
    QueryCell value_;
    std::string text_;
};

/// A query shares them with the bodies of its rules.
struct Parameters {
    std::vector<Parameter> list;

    /// Its number, or the size of the list.
    [[nodiscard]] std::uint32_t find(std::string_view name) const;
};

/// What stands for a named entity that is missing. It differs from every index, 0 included.
inline constexpr std::int64_t missing_entity = -1;

}  // namespace kith::detail::engine
