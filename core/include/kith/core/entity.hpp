// Entities, and the ids that an entity can have: another entity, or a pair of them.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <typeindex>  // the lightest header that declares std::hash

namespace kith {

/// A handle to an entity of one world. The default one is null; a dead one never names a live entity.
struct Entity {
    std::uint32_t index = 0;
    std::uint32_t generation = 0;

    /// False for the null entity only: ask the world whether an entity is alive.
    explicit constexpr operator bool() const { return index != 0; }
    /// Both halves as one number, for hashing.
    [[nodiscard]] constexpr std::uint64_t bits() const { return std::uint64_t{generation} << 32U | index; }
    friend constexpr auto operator<=>(Entity, Entity) = default;
};

/// A relation and its target.
struct Pair {
    Entity relation;
    Entity target;

    friend constexpr auto operator<=>(Pair, Pair) = default;
};

/// What an entity can have: a component or tag (`first` alone), or a pair.
struct Id {
    Entity first;
    Entity second;

    constexpr Id() = default;
    constexpr Id(Entity component) : first{component} {}
    /// A pair with a null target stays a pair, of a target that is never alive, so that edits refuse it.
    constexpr Id(Pair pair) : first{pair.relation}, second{pair.target ? pair.target : Entity{1}} {}
    constexpr Id(Entity relation, Entity target) : Id{Pair{relation, target}} {}

    /// Whether this is a `(relation, target)` pair.
    [[nodiscard]] constexpr bool is_pair() const { return second.index != 0; }
    /// False for the null id.
    explicit constexpr operator bool() const { return first.index != 0; }
    friend constexpr auto operator<=>(Id, Id) = default;
};

namespace detail {

/// An entity's slot. Storage holds these without generations, as deleting an entity removes every mention of it.
using Index = std::uint32_t;

/// The generation of built-in entities and of those that stand for C++ types. Other slots retire on reaching it.
inline constexpr std::uint32_t reserved_generation = 0xFFFF;

/// The pair, or `first` alone if `second` is null.
constexpr Id id_of(Entity first, Entity second) { return second ? Id{first, second} : Id{first}; }

}  // namespace detail
}  // namespace kith

template <>
struct std::hash<kith::Entity> {
    std::size_t operator()(kith::Entity entity) const noexcept { return static_cast<std::size_t>(entity.bits()); }
};

template <>
struct std::hash<kith::Id> {
    std::size_t operator()(kith::Id id) const noexcept {
        return static_cast<std::size_t>(id.first.bits() * 0x9E3779B97F4A7C15U + id.second.bits());
    }
};

template <>
struct std::hash<kith::Pair> : std::hash<kith::Id> {};
