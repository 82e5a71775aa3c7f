// What a new instance of a prefab would be, and which entities of an existing instance answer to it.
//
// An instance keeps no record of where its ids and parts came from, so that it costs no memory, and so that one which
// was loaded is as good as one that `is_a` made. It is compared with a blueprint instead. For
//
//     Tank {Health 100, (FiresFrom, Tank.Turret)}      Tank.Turret {Ammo 20}      Tank.#7 {Wheel}
//
// that is
//
//     part 0  {Health 100, (FiresFrom, part 1)}        part 1  "Turret" {Ammo 20}      part 2  {Wheel}
//
// and the copies of those parts, for an instance whose wheel was deleted, are [mine, mine.Turret, null].
#pragma once

#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "kith/relations/detail/portraits.hpp"

namespace kith::detail::prefabs {

inline constexpr std::size_t no_part = ~std::size_t{0};

/// For each part of a blueprint, the entity of one instance that is its copy; or null.
using Copies = std::vector<Entity>;

/// An id that one part of an instance gets.
struct Gift : Heirloom {
    /// The part that a pair points at, unless it points out of the instance.
    std::size_t target = no_part;
    /// The instance reads it from the holder, and gets no copy.
    bool is_inherited = false;

    /// The id as an instance has it. It is null if the instance lacks the part that it points at.
    [[nodiscard]] Id id_in(const Copies& copies) const;
};

struct Part {
    const Portrait* original;
    std::size_t parent;
    std::vector<Gift> gifts = {};
    std::vector<std::size_t> named_children = {};
    std::vector<std::size_t> unnamed_children = {};
};

class Blueprint {
public:
    /// For an entity that gains these bases, in this order. Each has a portrait, and those must outlive the blueprint.
    Blueprint(Portraits& portraits, std::span<const Entity> bases);

    /// The instance itself comes first, and each parent before its children.
    [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
    /// The part that is a copy of this entity, or `no_part`.
    [[nodiscard]] std::size_t part_of(Entity original) const;
    [[nodiscard]] std::size_t child_of(std::size_t parent, std::string_view name) const;
    /// The part that an entity in a gift's value or pair stands for, or `no_part`.
    [[nodiscard]] std::size_t part_meant(const Gift& gift, Entity mentioned) const;
    /// A part's gift of an id, or null. For a pair to another part, `target` counts instead of the id's own.
    [[nodiscard]] const Gift* find(std::size_t part, Id id, std::size_t target) const;

    /// A gift's value as an instance gets it: its entities are the instance's own parts, and dead ones are null.
    [[nodiscard]] Boxed value_in(const ContentsView& world, const Gift& gift, const Copies& copies) const;

    /// Finds the copies in an instance: a named part by its name, and an unnamed one by likeness. If `wanted` has a
    /// flag for each part, those without one may be passed over, with all below them.
    void find_copies(const ContentsView& world, Index instance, Copies& copies,
                     const std::vector<bool>& wanted = {}) const;

private:
    using GiftKey = std::tuple<std::size_t, Entity, Entity, std::size_t>;

    [[nodiscard]] static GiftKey key_of(std::size_t part, Id id, std::size_t target);
    void add_parts(Portraits& portraits, const Portrait& base, std::vector<const Portrait*>& originals);
    void find_counterparts(Portraits& portraits, const Portrait& holder);
    void add_gift(std::size_t part, Gift gift);

    std::vector<Part> parts_;
    std::unordered_map<Entity, std::size_t> by_original_;
    std::map<std::pair<std::size_t, std::string_view>, std::size_t> by_name_;
    std::map<std::pair<Entity, Entity>, std::size_t> counterparts_;  // by a base, and itself or a descendant
    std::map<GiftKey, std::size_t> gift_positions_;
};

/// The entity's own bases, in its order.
[[nodiscard]] std::vector<Entity> bases_of(const ContentsView& world, Index entity);

/// Whether the entity is the copy of a part, in an instance above it.
[[nodiscard]] bool is_part(const ContentsView& world, Index entity);

}  // namespace kith::detail::prefabs
