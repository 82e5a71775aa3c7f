// Works a patch out. patch_instance.cpp and patch_bytes.cpp apply it.
#include "prefabs/patch.hpp"

#include <algorithm>
#include <unordered_set>

namespace kith::detail::prefabs {
namespace {

// A gift's value, in which each entity that stands for a part is replaced by a made-up handle of `number_of(part)`.
Boxed with_numbered_parts(const Blueprint& blueprint, const Gift& gift, auto number_of) {
    Boxed value{*gift.owned->type, gift.owned->value()};
    if (!gift.owned->has_entities) return value;
    gift.owned->type->map_entities(value.get(), [&](Entity mentioned) {
        const std::size_t part = blueprint.part_meant(gift, mentioned);
        return part == no_part ? mentioned : Entity{Any.index, static_cast<std::uint32_t>(number_of(part))};
    });
    return value;
}

bool is_exclusive_pair(const Gift& gift) {
    return gift.owned->id.is_pair() && (gift.owned->traits & bit(Exclusive)) != 0;
}

// The parts among the sources of an `Ordered` part, in order.
std::vector<std::size_t> sources_in_order(const Blueprint& blueprint, std::size_t part, Entity relation) {
    const std::vector<SourceOrder>& orders = blueprint.parts()[part].original->orders;
    const auto order = std::ranges::find(orders, relation, &SourceOrder::relation);
    std::vector<std::size_t> sources;
    if (order == orders.end()) return sources;
    sources.reserve(order->sources.size());
    for (const Entity source : order->sources) sources.push_back(blueprint.part_of(source));
    std::erase(sources, no_part);
    return sources;
}

}  // namespace

Origins trace_origins(const Blueprint& before, const Blueprint& after) {
    Origins origins(after.parts().size(), no_part);
    std::vector<bool> is_claimed(before.parts().size());
    const auto claim = [&](std::size_t part, std::size_t origin) {
        if (origin == no_part || is_claimed[origin]) return;
        is_claimed[origin] = true;
        origins[part] = origin;
    };
    claim(0, 0);
    for (std::size_t part = 1; part < origins.size(); ++part) {
        claim(part, before.part_of(after.parts()[part].original->entity));
    }
    for (std::size_t part = 1; part < origins.size(); ++part) {
        const Part& now = after.parts()[part];
        if (origins[part] == no_part) claim(part, before.child_of(origins[now.parent], now.original->name));
    }
    return origins;
}

Patch::Patch(const Blueprint& before, const Blueprint& after, Origins origins)
    : before_{before}, after_{after}, origins_{std::move(origins)}, successors_(before.parts().size(), no_part) {
    for (std::size_t part = 0; part < origins_.size(); ++part) {
        if (origins_[part] != no_part) successors_[origins_[part]] = part;
    }
    changes_parts_ = std::ranges::count(successors_, no_part) != 0;
    for (std::size_t part = 0; part < origins_.size(); ++part) {
        changes_parts_ = changes_parts_ || origins_[part] == no_part || has_moved(part);
        if (origins_[part] != no_part) compare_ids(part);
        compare_orders(part);
    }
}

// Whether a part that both blueprints have has another parent or another name.
bool Patch::has_moved(std::size_t part) const {
    const Part& was = before_.parts()[origins_[part]];
    const Part& now = after_.parts()[part];
    return part != 0 && (origins_[now.parent] != was.parent || now.original->name != was.original->name);
}

void Patch::compare_ids(std::size_t part) {
    std::unordered_set<const Gift*> kept;
    std::unordered_map<Entity, std::size_t> exclusive_gains;  // by relation, their positions in `id_changes_`
    for (const Gift& gift : after_.parts()[part].gifts) {
        const std::size_t old_target = gift.target == no_part ? no_part : origins_[gift.target];
        const bool points_at_new_part = gift.target != no_part && old_target == no_part;
        const Gift* old = points_at_new_part ? nullptr : before_.find(origins_[part], gift.owned->id, old_target);
        if (old) {
            kept.insert(old);
            compare_values({IdChange::Kind::edit, part, old, &gift});
        } else {
            if (is_exclusive_pair(gift)) exclusive_gains.emplace(gift.owned->id.first, id_changes_.size());
            id_changes_.push_back({IdChange::Kind::gain, part, nullptr, &gift});
        }
    }
    for (const Gift& gift : before_.parts()[origins_[part]].gifts) {
        if (kept.contains(&gift)) continue;
        const auto gain = is_exclusive_pair(gift) ? exclusive_gains.find(gift.owned->id.first) : exclusive_gains.end();
        if (gain == exclusive_gains.end()) {
            id_changes_.push_back({IdChange::Kind::loss, part, &gift, nullptr});
        } else {
            id_changes_[gain->second].kind = IdChange::Kind::retarget;
            id_changes_[gain->second].before = &gift;
        }
    }
}

void Patch::compare_values(IdChange change) {
    const OwnedId& was = *change.before->owned;
    const OwnedId& now = *change.after->owned;
    if (was.value() && was.type == now.type) {
        const Type& type = *now.type;
        const Boxed old_value =
            with_numbered_parts(before_, *change.before, [&](std::size_t part) { return successors_[part]; });
        const Boxed new_value = with_numbered_parts(after_, *change.after, [](std::size_t part) { return part; });
        change.changes_value = type.trivial() ? !are_identical(type, old_value.get(), new_value.get())
                                              : values_differ(type, old_value.get(), new_value.get());
        if (change.changes_value) change.leaves = leaves_of(type);
        std::erase_if(change.leaves, [&](const Leaf& leaf) { return !leaf.differs(old_value.get(), new_value.get()); });
    }
    if (change.changes_value || was.is_on != now.is_on) id_changes_.push_back(std::move(change));
}

void Patch::compare_orders(std::size_t part) {
    for (const SourceOrder& order : after_.parts()[part].original->orders) {
        OrderChange change{part, order.relation, {}, sources_in_order(after_, part, order.relation)};
        if (origins_[part] != no_part) change.before = sources_in_order(before_, origins_[part], order.relation);
        for (std::size_t& source : change.before) source = successors_[source];
        std::erase(change.before, no_part);
        if (change.before != change.after) order_changes_.push_back(std::move(change));
    }
}

}  // namespace kith::detail::prefabs
