// Lists how an instance differs from its prefab, and undoes that.
#include <algorithm>
#include <unordered_set>

#include "checked_edits.hpp"
#include "kith/relations/detail/instancing.hpp"
#include "kith/relations/prefabs.hpp"
#include "prefabs/patch.hpp"

namespace kith::detail::prefabs {
namespace {

using Kind = InstanceOverride::Kind;

// An entity's place in the outermost instance of which it is a part; or else in itself, if it is an instance.
class Placement {
public:
    Placement(const ContentsView& world, Index entity) : portraits_{world} {
        std::vector<Index> instances;
        for (Index above = entity; above != 0; above = world.parent(above)) {
            if (!world.targets(above, IsA.index).empty()) instances.push_back(above);
        }
        for (; !instances.empty() && part == no_part; instances.pop_back()) {
            blueprint.emplace(portraits_, bases_of(world, instances.back()));
            blueprint->find_copies(world, instances.back(), copies);
            const auto found = std::ranges::find(copies, world.handle(entity));
            if (found != copies.end()) part = static_cast<std::size_t>(found - copies.begin());
        }
    }
    Placement(const Placement&) = delete;
    Placement& operator=(const Placement&) = delete;

    // Whether each part is this one, or below it.
    [[nodiscard]] std::vector<bool> subtree_of(std::size_t top) const {
        std::vector<bool> is_inside(copies.size());
        is_inside[top] = true;
        for (std::size_t next = top + 1; next < copies.size(); ++next)
            is_inside[next] = is_inside[blueprint->parts()[next].parent];
        return is_inside;
    }

private:
    Portraits portraits_;

public:
    std::optional<Blueprint> blueprint;
    Copies copies;
    std::size_t part = no_part;
};

// Where an entity is, what it is made from and its traits are its own affair.
bool can_be_override(Index first, std::size_t part) {
    return first != ChildOf.index && first != Prefab.index && !is_trait(first) && (first != IsA.index || part != 0);
}

void list_overrides_of_part(const State& state, const Placement& place, std::size_t part,
                            std::vector<InstanceOverride>& found) {
    const Entity entity = place.copies[part];
    std::unordered_set<Id> given;
    for (const Gift& gift : place.blueprint->parts()[part].gifts) {
        const Id id = gift.id_in(place.copies);
        if (!id) continue;
        const OwnedId& owned = *gift.owned;
        const Attachment at{entity.index, id.first.index, id.second.index};
        const auto note = [&](Kind kind, const std::string& field = {}) {
            found.push_back({kind, entity, id, field, gift.holder->entity});
        };
        given.insert(id);
        if (state.owns(at) == gift.is_inherited) note(gift.is_inherited ? Kind::added : Kind::removed);
        if (!state.owns(at)) continue;
        if (!at.is_pair() && state.storage().enabled(at.entity, at.first) != owned.is_on) note(Kind::toggled);
        if (!owned.value()) continue;
        const Boxed original = place.blueprint->value_in(state, gift, place.copies);
        const Boxed own = without_dead_entities(state, *owned.type, state.value(at));
        const std::size_t earlier = found.size();
        for (const Leaf& leaf : leaves_of(*owned.type)) {
            if (leaf.differs(own.get(), original.get())) note(Kind::value, leaf.path);
        }
        if (found.size() == earlier && values_differ(*owned.type, own.get(), original.get())) note(Kind::value);
    }
    const Entity original = place.blueprint->parts()[part].original->entity;
    state.storage().each_id(entity.index, [&](Index first, Index second) {
        const Id id = state.handle(first, second);
        if (can_be_override(first, part) && !given.contains(id))
            found.push_back({Kind::added, entity, id, {}, original});
    });
}

// Undoes overrides of one entity, which is an instance or a part.
class Reversion {
public:
    Reversion(State& state, Entity entity) : state_{state}, entity_{entity}, place_{state, entity.index} {}

    [[nodiscard]] bool is_possible() const { return place_.part != no_part; }

    Result<> revert_id(Id id) {
        if (!can_be_override(id.first.index, place_.part)) {
            return refusal(ErrorCode::invalid, quoted(id), " never comes from a prefab, so it cannot be reverted");
        }
        const Gift* gift = gift_of(id);
        if (!gift || gift->is_inherited) return remove_own(id);
        if (!state_.owns(attachment(id))) return restore(*gift);
        revert_toggle(id);
        return revert_field(id, {});
    }

    // An empty field is the whole value.
    Result<> revert_field(Id id, std::string_view field) {
        const Type* type = state_.storage().type(id.first.index, id.second.index);
        std::vector<Leaf> leaves = type ? leaves_of(*type) : std::vector<Leaf>{};
        std::erase_if(leaves, [&](const Leaf& leaf) {
            return leaf.path != field && !leaf.path.starts_with(std::string{field} + '.');
        });
        if (!field.empty() && leaves.empty()) {
            return refusal(ErrorCode::unknown_name, quoted(id), " has no field '", field, "'");
        }
        const Attachment at = attachment(id);
        if (!type || !state_.owns(at)) return {};
        const Gift* gift = gift_of(id);
        if (!gift) return refusal(ErrorCode::invalid, "the prefab has no ", quoted(id), " to take a value from");
        if (!gift->owned->value()) return refuse_uncopyable(state_, gift->holder->entity.index, at.first, true);
        const Boxed original = place_.blueprint->value_in(state_, *gift, place_.copies);
        const Boxed reverted{*type, field.empty() ? original.get() : state_.value(at)};
        for (const Leaf& leaf : leaves) leaf.assign(reverted.get(), original.get());
        return put(state_, entity_, id, Initializer::copying(reverted.get()));
    }

    void revert_toggle(Id id) {
        const Gift* gift = gift_of(id);
        if (!gift || id.is_pair() || !state_.owns(attachment(id))) return;
        if (state_.storage().enabled(entity_.index, id.first.index) != gift->owned->is_on)
            state_.toggle(entity_.index, id.first.index, gift->owned->is_on);
    }

    // The instance takes a patch in which the part is new, and so also gets back the pairs and fields that point at it.
    Result<> restore_part(Entity original) {
        const Blueprint& blueprint = *place_.blueprint;
        const std::size_t part = blueprint.part_of(original);
        if (part == no_part || blueprint.parts()[part].parent != place_.part) {
            return refusal(ErrorCode::invalid, "the prefab has no such part under ", state_.quoted(entity_.index));
        }
        if (place_.copies[part]) return {};
        Origins origins(place_.copies.size());
        const std::vector<bool> is_restored = place_.subtree_of(part);
        for (std::size_t i = 0; i < origins.size(); ++i) origins[i] = is_restored[i] ? no_part : i;
        return Patch{blueprint, blueprint, std::move(origins)}.apply(state_, {&place_.copies[0].index, 1});
    }

private:
    [[nodiscard]] Attachment attachment(Id id) const { return {entity_.index, id.first.index, id.second.index}; }
    [[nodiscard]] std::string quoted(Id id) const { return state_.quoted(id.first.index, id.second.index); }
    [[nodiscard]] const std::vector<Gift>& gifts() const { return place_.blueprint->parts()[place_.part].gifts; }

    [[nodiscard]] const Gift* gift_of(Id id) const {
        const auto found = std::ranges::find(gifts(), id, [&](const Gift& gift) { return gift.id_in(place_.copies); });
        return found == gifts().end() ? nullptr : &*found;
    }

    Result<> remove_id(Attachment at) { return remove(state_, {&at, 1}); }

    // If the id is a pair that has displaced the prefab's, that comes back.
    Result<> remove_own(Id id) {
        if (!state_.owns(attachment(id))) return {};
        KITH_TRY(remove_id(attachment(id)));
        if (!rulebook::ExclusiveRule::displaces(case_of(state_, attachment(id)))) return {};
        for (const Gift& gift : gifts()) {
            if (gift.owned->id.first == id.first && gift.owned->id.is_pair())
                KITH_TRY(give(state_, entity_, *place_.blueprint, gift, place_.copies));
        }
        return {};
    }

    Result<> restore(const Gift& gift) {
        const Attachment at = attachment(gift.id_in(place_.copies));
        if (const Index displaced = rulebook::ExclusiveRule::displaced(state_, case_of(state_, at)))
            KITH_TRY(remove_id({at.entity, at.first, displaced}));
        KITH_TRY(give(state_, entity_, *place_.blueprint, gift, place_.copies));
        if (state_.owns(at)) return {};
        const Breach breach = rulebook::refuse_adding(LiveView{state_}, case_of(state_, at));
        return cannot_add(state_, at, breach ? breach : Breach{"it would displace a pair of its target"});
    }

    State& state_;
    Entity entity_;
    Placement place_;
};

Result<> revert_with(World& world, Entity entity, FunctionRef<Result<>(Reversion&)> edit) {
    State& state = state_of(world);
    KITH_TRY(state.check_unlocked());
    KITH_TRY(check_editable(state, entity));
    Reversion reversion{state, entity};
    if (!reversion.is_possible()) {
        return refusal(ErrorCode::invalid, state.quoted(entity.index), " is neither an instance nor a part of one");
    }
    Result<> result = all_or_nothing(state, [&] { return edit(reversion); });
    state.finish();
    return result;
}

}  // namespace

bool is_part(const ContentsView& world, Index entity) {
    const Placement place{world, entity};
    return place.part != no_part && place.part != 0;
}

}  // namespace kith::detail::prefabs

namespace kith {

std::vector<InstanceOverride> overrides_of(const World& world, Entity entity) {
    std::vector<InstanceOverride> found;
    if (!world.alive(entity)) return found;
    const detail::State& state = detail::state_of(world);
    const detail::prefabs::Placement place{state, entity.index};
    if (place.part == detail::prefabs::no_part) return found;
    const std::vector<bool> is_listed = place.subtree_of(place.part);
    for (std::size_t part = place.part; part < is_listed.size(); ++part) {
        if (!is_listed[part]) continue;
        const detail::prefabs::Part& original = place.blueprint->parts()[part];
        if (place.copies[part]) {
            list_overrides_of_part(state, place, part, found);
        } else if (const Entity parent = place.copies[original.parent]) {
            found.push_back({InstanceOverride::Kind::deleted_part, parent, {}, {}, original.original->entity});
        }
    }
    return found;
}

Result<> revert(World& world, const InstanceOverride& difference) {
    using Kind = InstanceOverride::Kind;
    if (difference.kind != Kind::deleted_part) KITH_TRY(check_id(detail::state_of(world), difference.id));
    return detail::prefabs::revert_with(world, difference.entity, [&](detail::prefabs::Reversion& reversion) {
        switch (difference.kind) {
            case Kind::deleted_part: return reversion.restore_part(difference.original);
            case Kind::value: return reversion.revert_field(difference.id, difference.field);
            case Kind::toggled: reversion.revert_toggle(difference.id); return Result<>{};
            default: return reversion.revert_id(difference.id);
        }
    });
}

Result<> revert(World& world, Entity entity, Id id, std::string_view field) {
    KITH_TRY(check_id(detail::state_of(world), id));
    return detail::prefabs::revert_with(world, entity, [&](detail::prefabs::Reversion& reversion) {
        return field.empty() ? reversion.revert_id(id) : reversion.revert_field(id, field);
    });
}

}  // namespace kith
