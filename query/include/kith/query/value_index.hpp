// Finds entities by the value of a field.
#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "kith/query/cell.hpp"
#include "kith/query/detail/indexed_member.hpp"

namespace kith {

namespace detail::engine {
class KeyIndex;
}

/// An index on one number, bool, string, enum or entity in a component, or in the values of a relation's pairs. While
/// it lives, queries use it too. It changes no answer, no order and no save.
///
/// It holds what a query's term would find: inherited values too, but none that is switched off or empty, and none of
/// an entity that is `Prefab` or `Disabled`. It is right after any write, load or restore, as each lookup first catches
/// up. Inside a loop that writes the component, it answers as at its first lookup in that loop.
///
/// Any number of threads may look up at once, while none writes the component. Make and destroy it while no other
/// thread uses the world. It must not be asked after its world has ended.
class ValueIndex {
public:
    /// An entity whose value was found, and the target if that is the value of a pair.
    struct Holder {
        Entity entity;
        Entity target;

        friend bool operator==(Holder, Holder) = default;
    };
    /// A key that is held more than once. A string is valid until the next write of the component.
    struct Duplicate {
        QueryCell key;
        std::vector<Entity> entities;
    };

    /// On a data member, which need not be reflected: `ValueIndex{world, &NetId::value}`.
    template <Component C, class Member>
    ValueIndex(World& world, Member C::* member) : ValueIndex{world, detail::IndexedMember{world, member}} {}
    /// On a field as a query names it, such as "Orders.label".
    ValueIndex(World& world, std::string_view field) : ValueIndex{world.unwrap(make(world, field))} {}
    /// On the field at a path such as "at.x"; with no path, on a component that is itself a key.
    ValueIndex(World& world, Entity component, std::string_view path = {})
        : ValueIndex{world.unwrap(make(world, component, path))} {}
    /// As the constructors, but these return a refusal.
    static Result<ValueIndex> make(World& world, std::string_view field);
    static Result<ValueIndex> make(World& world, Entity component, std::string_view path = {});

    ValueIndex(ValueIndex&& other) noexcept : index_{std::exchange(other.index_, nullptr)} {}
    ValueIndex& operator=(ValueIndex&& other) noexcept {
        std::swap(index_, other.index_);
        return *this;
    }
    ~ValueIndex();

    // Results are ordered by key, and then by the slots of entity and target. An entity comes once for each of its
    // values that fits. Numbers of any kinds compare exactly, but an f32 field meets a number as an f32, and NaN is
    // never found. An enum takes a constant or its name. A key of another type goes to the error handler.

    /// The first entity with this key, or null.
    [[nodiscard]] Entity find(const QueryCell& key) const {
        const bool is_integer =
            key.kind == QueryCell::Kind::signed_integer || key.kind == QueryCell::Kind::unsigned_integer;
        return is_integer && key.signed_integer >= 0 ? find_natural(key.unsigned_integer) : find_any(key);
    }
    [[nodiscard]] std::vector<Entity> find_all(const QueryCell& key) const;
    /// The size of `find_all`, in constant time.
    [[nodiscard]] std::size_t count(const QueryCell& key) const;
    /// From `low` to `high`, both included. A null end, `{}`, is open.
    [[nodiscard]] std::vector<Entity> find_range(const QueryCell& low, const QueryCell& high) const;
    /// The same, with the target of each pair.
    [[nodiscard]] std::vector<Holder> find_pairs(const QueryCell& low, const QueryCell& high) const;
    /// It visits every key.
    [[nodiscard]] std::vector<Duplicate> duplicates() const;
    /// The number of values.
    [[nodiscard]] std::size_t size() const;

private:
    ValueIndex(World& world, const detail::IndexedMember& member);
    explicit ValueIndex(detail::engine::KeyIndex* index) : index_{index} {}

    // The commonest key, an integer from 0 to 2^63 - 1, goes in a register.
    [[nodiscard]] Entity find_natural(std::uint64_t key) const;
    [[nodiscard]] Entity find_any(const QueryCell& key) const;

    detail::engine::KeyIndex* index_;
};

}  // namespace kith
