// Copies of what prefabs and their parts pass on, which stay as they are while the world changes.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "kith/relations/detail/contents_view.hpp"

namespace kith::detail::prefabs {

/// An id of a portrait.
struct OwnedId {
    Id id;
    Traits traits;
    const Type* type;           // null if the id has no value
    std::optional<Boxed> copy;  // of the value, unless it cannot be copied
    bool has_entities;
    bool is_on;

    [[nodiscard]] const void* value() const { return copy ? copy->get() : nullptr; }
};

/// The sources of an `Ordered` entity in one relation.
struct SourceOrder {
    Entity relation;
    std::vector<Entity> sources;
};

/// One entity, with the ids that a part passes on to its copies.
struct Portrait {
    Entity entity;
    std::string name;
    bool is_prefab = false;
    std::vector<OwnedId> ids;
    std::vector<Entity> bases;
    std::vector<Entity> children;
    std::vector<SourceOrder> orders;
};

/// An id that a base passes on, with the base that owns it: itself or a farther one.
struct Heirloom {
    const OwnedId* owned;
    const Portrait* holder;
};

/// How far an entity has moved from its portrait.
enum class Drift { none, plain_values, anything };

[[nodiscard]] Drift drift_from(const Portrait& portrait, const ContentsView& world);

/// Takes the portrait of each entity when it is first asked for.
class Portraits {
public:
    explicit Portraits(const ContentsView& world) : world_{world} {}

    /// Null for an entity that is dead, or that had no portrait when `close` was called.
    const Portrait* of(Entity entity);
    /// Takes no more, so that these go on showing the world as it is now.
    void close() { is_closed_ = true; }
    /// Converts the values of the ids that have had another type since, as those in the world were converted.
    void follow_new_types();
    /// The portrait of a base, then those of its parts, parents first. Only a `Prefab` has parts.
    std::vector<const Portrait*> tree_of(const Portrait& base);
    /// What a base and those above it own, each id from the nearest that has it. `IsA` pairs are left out.
    const std::vector<Heirloom>& heirlooms_of(const Portrait& base);

    [[nodiscard]] const std::unordered_map<Entity, Portrait>& all() const { return portraits_; }

private:
    std::vector<Heirloom> heirlooms_of_all_above(const Portrait& base);

    ContentsView world_;
    bool is_closed_ = false;
    std::unordered_map<Entity, Portrait> portraits_;
    std::unordered_map<Entity, std::vector<Heirloom>> heirlooms_;
};

}  // namespace kith::detail::prefabs
