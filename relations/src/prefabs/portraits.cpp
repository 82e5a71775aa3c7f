#include "kith/relations/detail/portraits.hpp"

#include <algorithm>
#include <unordered_set>

#include "operations/bases.hpp"
#include "prefabs/fields.hpp"

namespace kith::detail::prefabs {
namespace {

// Calls `visit(first, second)` for each id that a portrait has.
void each_passed_on(const ContentsView& world, Index entity, auto visit) {
    world.storage().each_id(entity, [&](Index first, Index second) {
        if (first == IsA.index || (!is_trait(first) && (world.traits(first) & kept_from_part) == 0))
            visit(first, second);
    });
}

std::vector<Entity> handles_of(const ContentsView& world, Linked entities) {
    std::vector<Entity> handles;
    handles.reserve(entities.size());
    for (const Index entity : entities) handles.push_back(world.handle(entity));
    return handles;
}

std::vector<SourceOrder> orders_of(const ContentsView& world, Index entity) {
    std::vector<SourceOrder> orders;
    if (!world.storage().has(entity, Ordered.index)) return orders;
    world.storage().each_relation(entity, [&](const IdRecord& record) {
        const Linked sources = record.relation->sources(entity);
        if (record.id != IsA.index && !sources.empty())
            orders.push_back({world.handle(record.id), handles_of(world, sources)});
    });
    return orders;
}

Portrait take_portrait(const ContentsView& world, Index entity) {
    const Storage& storage = world.storage();
    Portrait portrait;
    portrait.entity = world.handle(entity);
    portrait.name = world.names().of(entity);
    portrait.is_prefab = storage.has(entity, Prefab.index);
    portrait.children = handles_of(world, world.sources(entity, ChildOf.index));
    portrait.orders = orders_of(world, entity);
    each_passed_on(world, entity, [&](Index first, Index second) {
        const Type* type = storage.type(first, second);
        OwnedId owned{id_of(world.handle(first), world.handle(second)),
                      world.traits(first),
                      type,
                      std::nullopt,
                      type && type->has_entities(),
                      second != 0 || storage.enabled(entity, first)};
        if (type && type->copyable()) owned.copy.emplace(*type, storage.value(entity, first, second));
        if (first == IsA.index) portrait.bases.push_back(owned.id.second);
        portrait.ids.push_back(std::move(owned));
    });
    return portrait;
}

Drift drift_of_id(const OwnedId& owned, Index entity, const ContentsView& world) {
    const auto [first, second] = owned.id;
    const Storage& storage = world.storage();
    if (!world.alive(first) || (second && !world.alive(second)) || !storage.has(entity, first.index, second.index))
        return Drift::anything;
    if (storage.type(first.index, second.index) != owned.type) return Drift::anything;
    if (!second && storage.enabled(entity, first.index) != owned.is_on) return Drift::anything;
    if (!owned.value()) return Drift::none;
    const void* value = storage.value(entity, first.index, second.index);
    if (!owned.type->trivial()) return values_differ(*owned.type, owned.value(), value) ? Drift::anything : Drift::none;
    return are_identical(*owned.type, owned.value(), value) ? Drift::none : Drift::plain_values;
}

// Appends the ids of a base that the list does not have yet.
void add_heirlooms(const Portrait& base, std::unordered_set<Id>& listed, std::vector<Heirloom>& heirlooms) {
    for (const OwnedId& owned : base.ids) {
        if (owned.id.first != IsA && listed.insert(owned.id).second) heirlooms.push_back({&owned, &base});
    }
}

}  // namespace

Drift drift_from(const Portrait& portrait, const ContentsView& world) {
    const Index entity = portrait.entity.index;
    if (!world.alive(portrait.entity)) return Drift::anything;
    std::size_t id_count = 0;
    each_passed_on(world, entity, [&](Index, Index) { ++id_count; });
    const auto is_same_order = [](const SourceOrder& a, const SourceOrder& b) {
        return a.relation == b.relation && a.sources == b.sources;
    };
    const bool has_same_shape = id_count == portrait.ids.size() && world.names().of(entity) == portrait.name &&
                                world.storage().has(entity, Prefab.index) == portrait.is_prefab &&
                                handles_of(world, world.sources(entity, ChildOf.index)) == portrait.children &&
                                std::ranges::equal(orders_of(world, entity), portrait.orders, is_same_order);
    if (!has_same_shape) return Drift::anything;
    Drift most = Drift::none;
    for (const OwnedId& owned : portrait.ids) most = std::max(most, drift_of_id(owned, entity, world));
    return most;
}

const Portrait* Portraits::of(Entity entity) {
    if (const auto known = portraits_.find(entity); known != portraits_.end()) return &known->second;
    if (is_closed_ || !world_.alive(entity)) return nullptr;
    return &portraits_.emplace(entity, take_portrait(world_, entity.index)).first->second;
}

void Portraits::follow_new_types() {
    for (auto& [entity, portrait] : portraits_) {
        for (OwnedId& owned : portrait.ids) {
            const auto [first, second] = owned.id;
            const Type* type = world_.alive(first) ? world_.storage().type(first.index, second.index) : nullptr;
            if (!type || type == owned.type || !type->copyable() || !type->default_constructible()) continue;
            Boxed converted{*type};
            if (owned.value()) {
                type->destroy(converted.get());
                convert(*type, converted.get(), *owned.type, owned.value());
            }
            owned.copy.emplace(std::move(converted));
            owned.type = type;
            owned.has_entities = type->has_entities();
        }
    }
}

std::vector<const Portrait*> Portraits::tree_of(const Portrait& base) {
    std::vector<const Portrait*> tree{&base};
    for (std::size_t next = 0; base.is_prefab && next < tree.size(); ++next) {
        for (const Entity child : tree[next]->children) {
            if (const Portrait* portrait = of(child)) tree.push_back(portrait);
        }
    }
    return tree;
}

// In a line of variants each list is made from that of the base above, so a long line costs its length and not the
// square of that.
const std::vector<Heirloom>& Portraits::heirlooms_of(const Portrait& base) {
    std::vector<const Portrait*> line;
    const Portrait* top = &base;
    while (!heirlooms_.contains(top->entity) && top->bases.size() == 1 && of(top->bases[0])) {
        line.push_back(std::exchange(top, of(top->bases[0])));
    }
    if (!heirlooms_.contains(top->entity)) heirlooms_.emplace(top->entity, heirlooms_of_all_above(*top));
    for (; !line.empty(); line.pop_back()) {
        std::unordered_set<Id> listed;
        std::vector<Heirloom> heirlooms;
        add_heirlooms(*line.back(), listed, heirlooms);
        for (const Heirloom& farther : heirlooms_.at(line.back()->bases[0])) {
            if (!listed.contains(farther.owned->id)) heirlooms.push_back(farther);
        }
        heirlooms_.emplace(line.back()->entity, std::move(heirlooms));
    }
    return heirlooms_.at(base.entity);
}

std::vector<Heirloom> Portraits::heirlooms_of_all_above(const Portrait& base) {
    std::vector<const Portrait*> nearest_first{&base};
    std::unordered_set<Entity> seen;
    std::unordered_set<Id> listed;
    std::vector<Heirloom> heirlooms;
    for (std::size_t next = 0; next < nearest_first.size(); ++next) {
        add_heirlooms(*nearest_first[next], listed, heirlooms);
        for (const Entity farther : nearest_first[next]->bases) {
            if (seen.insert(farther).second && of(farther)) nearest_first.push_back(of(farther));
        }
    }
    return heirlooms;
}

}  // namespace kith::detail::prefabs
