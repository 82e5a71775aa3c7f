// Works out what an instance gets, by the rules that operations/copy.cpp follows.
#include "kith/relations/detail/blueprint.hpp"

namespace kith::detail::prefabs {

Id Gift::id_in(const Copies& copies) const {
    if (target == no_part) return owned->id;
    return copies[target] ? Id{owned->id.first, copies[target]} : Id{};
}

Blueprint::Blueprint(Portraits& portraits, std::span<const Entity> bases) {
    parts_.push_back({portraits.of(bases[0]), no_part});
    std::vector<const Portrait*> originals;
    for (const Entity base : bases) add_parts(portraits, *portraits.of(base), originals);
    for (const Entity base : bases) {
        for (const Heirloom& heirloom : portraits.heirlooms_of(*portraits.of(base))) {
            const OwnedId& owned = *heirloom.owned;
            if (owned.id.is_pair() || owned.has_entities) find_counterparts(portraits, *heirloom.holder);
            add_gift(0, {heirloom, no_part, (owned.traits & bit(Inherit)) != 0});
        }
    }
    for (const Portrait* original : originals) {
        for (const OwnedId& owned : original->ids) add_gift(part_of(original->entity), {{&owned, original}});
    }
}

// Where two bases have a part of the same path, the instance has one, which gets the ids of both.
void Blueprint::add_parts(Portraits& portraits, const Portrait& base, std::vector<const Portrait*>& originals) {
    by_original_.emplace(base.entity, 0);
    if (!base.is_prefab) return;
    std::vector<std::pair<const Portrait*, std::size_t>> parents{{&base, 0}};
    for (std::size_t next = 0; next < parents.size(); ++next) {
        const auto [portrait, parent] = parents[next];
        for (const Entity child : portrait->children) {
            const Portrait* original = portraits.of(child);
            if (!original) continue;
            std::size_t part = child_of(parent, original->name);
            if (part == no_part) {
                part = parts_.size();
                parts_.push_back({original, parent});
                const bool is_named = !original->name.empty();
                (is_named ? parts_[parent].named_children : parts_[parent].unnamed_children).push_back(part);
                if (is_named) by_name_.emplace(std::pair{parent, std::string_view{original->name}}, part);
            }
            by_original_.emplace(child, part);
            originals.push_back(original);
            parents.emplace_back(original, part);
        }
    }
}

// On a farther base, a mention of itself or of a named descendant means the same path in the instance.
void Blueprint::find_counterparts(Portraits& portraits, const Portrait& holder) {
    if (part_of(holder.entity) == 0 || counterparts_.contains({holder.entity, holder.entity})) return;
    std::vector<std::pair<const Portrait*, std::size_t>> pending{{&holder, 0}};
    while (!pending.empty()) {
        const auto [portrait, part] = pending.back();
        pending.pop_back();
        counterparts_.emplace(std::pair{holder.entity, portrait->entity}, part);
        if (parts_[part].named_children.empty()) continue;
        for (const Entity child : portrait->children) {
            const Portrait* below = portraits.of(child);
            const std::size_t counterpart = below ? child_of(part, below->name) : no_part;
            if (counterpart != no_part) pending.emplace_back(below, counterpart);
        }
    }
}

// The first gift of an id wins, and so does the first pair of an exclusive relation.
void Blueprint::add_gift(std::size_t part, Gift gift) {
    const OwnedId& owned = *gift.owned;
    const Entity first = owned.id.first;
    if (owned.id.is_pair() && first != IsA && (owned.traits & bit(OneOf)) == 0)
        gift.target = part_meant(gift, owned.id.second);
    if (owned.id.is_pair() && (owned.traits & bit(Exclusive)) != 0) {
        auto rival = gift_positions_.lower_bound({part, first, {}, 0});
        for (; rival != gift_positions_.end(); ++rival) {
            if (std::get<0>(rival->first) != part || std::get<1>(rival->first) != first) break;
            if (parts_[part].gifts[rival->second].owned->id.is_pair()) return;
        }
    }
    std::vector<Gift>& gifts = parts_[part].gifts;
    if (gift_positions_.emplace(key_of(part, owned.id, gift.target), gifts.size()).second) gifts.push_back(gift);
}

Blueprint::GiftKey Blueprint::key_of(std::size_t part, Id id, std::size_t target) {
    return {part, id.first, target == no_part ? id.second : Entity{}, target};
}

const Gift* Blueprint::find(std::size_t part, Id id, std::size_t target) const {
    const auto found = gift_positions_.find(key_of(part, id, target));
    return found == gift_positions_.end() ? nullptr : &parts_[part].gifts[found->second];
}

std::size_t Blueprint::part_of(Entity original) const {
    const auto found = by_original_.find(original);
    return found == by_original_.end() ? no_part : found->second;
}

std::size_t Blueprint::child_of(std::size_t parent, std::string_view name) const {
    const auto found = by_name_.find({parent, name});
    return found == by_name_.end() ? no_part : found->second;
}

std::size_t Blueprint::part_meant(const Gift& gift, Entity mentioned) const {
    if (gift.is_inherited) return no_part;
    if (const std::size_t part = part_of(mentioned); part != no_part) return part;
    const auto found = counterparts_.find({gift.holder->entity, mentioned});
    return found == counterparts_.end() ? no_part : found->second;
}

Boxed Blueprint::value_in(const ContentsView& world, const Gift& gift, const Copies& copies) const {
    Boxed value{*gift.owned->type, gift.owned->value()};
    if (!gift.owned->has_entities) return value;
    gift.owned->type->map_entities(value.get(), [&](Entity mentioned) {
        const std::size_t part = part_meant(gift, mentioned);
        const Entity meant = part == no_part ? mentioned : copies[part];
        return world.alive(meant) ? meant : Entity{};
    });
    return value;
}

std::vector<Entity> bases_of(const ContentsView& world, Index entity) {
    std::vector<Entity> bases;
    bases.reserve(world.targets(entity, IsA.index).size());
    for (const Link& base : world.targets(entity, IsA.index)) bases.push_back(world.handle(base.entity));
    return bases;
}

}  // namespace kith::detail::prefabs
