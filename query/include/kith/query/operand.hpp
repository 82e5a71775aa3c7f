// The words and expressions that the builder takes.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "kith/core/entity.hpp"
#include "kith/query/options.hpp"

namespace kith {

namespace detail::syntax {
enum class Arithmetic : std::uint8_t;
struct Key;
struct Ref;
}  // namespace detail::syntax

/// A variable, named without its `$`. `Var{"this.hull"}` is a lookup.
struct Var {
    std::string_view name;
};

/// A reflected field of a component, by its path: `Member{transform, "at.x"}`.
struct Member {
    Entity component;
    std::string_view path;
};

/// One word of a term: an entity (`Any` is `*`), a variable, a field, `_`, or a value to compare with.
/// Operators and `call` make expressions of them: `Operand{Member{health, "max"}} / 2`.
class Operand {
public:
    Operand();
    Operand(Entity entity);
    template <class E>
        requires(std::is_convertible_v<const E&, Entity>)
    Operand(const E& entity) : Operand{static_cast<Entity>(entity)} {}
    Operand(Var variable);
    Operand(Member member);
    Operand(std::string_view string);
    // A template, so that a class which converts to both a string and a view still has one way in.
    template <class Traits>
    Operand(const std::basic_string<char, Traits>& string) : Operand{std::string_view{string}} {}
    Operand(const char* string) : Operand{std::string_view{string}} {}
    template <class N>
        requires(std::is_arithmetic_v<N> || std::is_enum_v<N>)
    Operand(N value) : Operand{} {
        if constexpr (std::is_enum_v<N>) {
            *this = Operand{static_cast<std::underlying_type_t<N>>(value)};
        } else if constexpr (std::is_same_v<N, bool>) {
            *this = path(value ? "true" : "false");
        } else if constexpr (std::is_floating_point_v<N>) {
            set_number(static_cast<double>(value));
        } else {
            set_number(static_cast<std::conditional_t<std::is_signed_v<N>, std::int64_t, std::uint64_t>>(value));
        }
    }

    Operand(const Operand& other);
    Operand& operator=(const Operand& other);
    ~Operand();

    /// `_`: any one match.
    static Operand any();
    /// A path, looked up when the query is built; also an enum's constant, a column, or `result`.
    static Operand path(std::string_view path);
    /// `@name`
    static Operand parameter(std::string_view name);
    /// `null`
    static Operand null() { return path("null"); }
    /// A function of other operands. `distance` also takes whole components.
    static Operand call(QueryFunction function, std::initializer_list<Operand> arguments);

    /// This field of another source than `$this`, or of a pair.
    [[nodiscard]] Operand of(const Operand& source, const Operand& target = {}) const;
    /// The same as a column with a name.
    [[nodiscard]] Operand as(std::string_view name) const;

    friend Operand operator+(const Operand& a, const Operand& b);
    friend Operand operator-(const Operand& a, const Operand& b);
    friend Operand operator*(const Operand& a, const Operand& b);
    friend Operand operator/(const Operand& a, const Operand& b);
    friend Operand operator%(const Operand& a, const Operand& b);
    Operand operator-() const;

private:
    friend class QueryBuilder;

    explicit Operand(detail::syntax::Ref word);
    /// Empty for an expression of several words.
    [[nodiscard]] const detail::syntax::Ref& word() const;
    [[nodiscard]] Operand joined(detail::syntax::Arithmetic operation, const Operand& right) const;
    void set_number(double value);
    void set_number(std::int64_t value);
    void set_number(std::uint64_t value);

    // Owned, and never null. It is a pointer so that programs need not compile the syntax tree.
    detail::syntax::Key* key_;
};

/// One aggregate of a stage: `AggregateColumn{Aggregate::avg, Member{health, "value"}, "mean"}`. A `count` needs no
/// key.
struct AggregateColumn {
    Aggregate aggregate = Aggregate::count;
    Operand key = {};
    /// What follows `as`, if anything.
    std::string_view name = {};
    /// For `count distinct`.
    bool distinct = false;
};

}  // namespace kith
