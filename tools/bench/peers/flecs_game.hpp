// flecs for the everyday workloads, through its typed C++ calls. Each takes the faster storage: Parent for
// hierarchies, DontFragment for the sparse component, and a table for each target of any other pair.
#pragma once

#include <flecs.h>

#include <algorithm>
#include <array>

#include "everyday/everyday.hpp"

namespace flecs_peer {

using namespace workloads;

class Game {
public:
    using Entity = flecs::entity;
    static constexpr std::string_view path_separator = "::";

    template <class... T>
    Entity spawn(const T&... values) {
        const Entity entity = world_.entity();
        (entity.set(values), ...);
        return entity;
    }
    Entity spawn_child(Entity parent, Position position, Global global) {
        return Entity{world_, ecs_new_w_parent(world_, parent, nullptr)}.insert([&](Position& p, Global& g) {
            p = position;
            g = global;
        });
    }
    void spawn_many(Id count, Position position, Velocity velocity) {
        ecs_bulk_desc_t desc{};
        desc.count = std::int32_t(count);
        desc.ids[0] = world_.component<Position>();
        desc.ids[1] = world_.component<Velocity>();
        ecs_bulk_init(world_, &desc);
        world_.each([&](Position& p, Velocity& v) {
            p = position;
            v = velocity;
        });
    }
    static void destroy(Entity entity) { entity.destruct(); }
    template <class T>
    void destroy_all() {
        world_.delete_with<T>();
    }
    static bool alive(Entity entity) { return entity.is_alive(); }

    template <class T>
    static bool has(Entity entity) {
        return entity.has<T>();
    }
    template <class T>
    static const T* find(Entity entity) {
        return entity.try_get<T>();
    }
    template <class T>
    static const T& get(Entity entity) {
        return entity.get<T>();
    }
    template <class T>
    static T& get_mut(Entity entity) {
        return entity.get_mut<T>();
    }
    template <class T>
    static void set(Entity entity, const T& value) {
        entity.set(value);
    }
    template <class T>
    static void remove(Entity entity) {
        entity.remove<T>();
    }
    static void add_tag(Entity entity, Entity tag) { entity.add(tag); }
    template <class T>
    void make_sparse() {
        world_.component<T>().add(flecs::DontFragment);
    }
    template <class T>
    void sum_sets(std::uint64_t& total) {
        world_.observer<const T>().event(flecs::OnSet).each([&total](const T& set) { total += set.value; });
    }
    // A deferring world is its own buffer.
    template <class Record>
    void deferred(Record record) {
        world_.defer([&] { record(*this); });
    }

    Entity exclusive_relation() { return world_.entity().add(flecs::Exclusive); }
    static void relate(Entity source, Entity relation, Entity target) { source.add(relation, target); }
    Entity make_path(const std::string& path) { return world_.entity(path.c_str()); }
    [[nodiscard]] Entity lookup(const std::string& path) const { return world_.lookup(path.c_str()); }

    template <class T>
    void make_inherited() {
        world_.component<T>().add(flecs::OnInstantiate, flecs::Inherit);
    }
    template <class... T>
    Entity prefab(const T&... values) {
        return spawn(values...).add(flecs::Prefab);
    }
    void add_part(Entity whole, Position position, Health health) {
        world_.prefab(flecs::Parent{whole}).set(position).set(health);
    }
    static void add_base(Entity entity, Entity base) { entity.is_a(base); }
    void instantiate(Entity base) { ecs_new_w_pair(world_, EcsIsA, base); }

    template <class... T>
    auto query() {
        return world_.query_builder<T...>().cached().build();
    }
    template <class... T>
    auto query_with_pair(Entity relation, Entity target) {
        return world_.query_builder<T...>().with(relation, target).cached().build();
    }
    template <class... T, class Visit>
    void each(Visit visit) {
        world_.each([&](T&... values) { visit(values...); });
    }
    auto transform_pass() {
        const auto roots = world_.query_builder<const Position, Global>().without<flecs::Parent>().cached().build();
        auto builder = world_.query_builder<const Position, const flecs::Parent, Global>();
        const auto rest = builder.group_by(flecs::ParentDepth).query_flags(EcsQueryGroupByOrdered).cached().build();
        return [roots, rest, raw = world_.c_ptr(), id = world_.component<Global>().id()] {
            roots.each([](const Position& p, Global& global) { everyday::place(p, nullptr, global); });
            rest.each([=](const Position& p, const flecs::Parent& parent, Global& global) {
                everyday::place(p, static_cast<const Global*>(ecs_get_id(raw, parent.value, id)), global);
            });
        };
    }
    auto below_20() {
        return [all = query<const Health>()](auto visit) {
            all.each([&](const Health& health) {
                if (health.value < 20) visit(health);
            });
        };
    }
    auto total_health() {
        return [all = query<const Health>()] {
            std::int64_t total = 0;
            all.each([&](const Health& health) { total += health.value; });
            return total;
        };
    }
    auto ten_weakest() {
        return [all = query<const Health>()](auto visit) {
            std::array<int, 10> heap{};
            heap.fill(INT32_MAX);
            all.each([&](const Health& health) {
                if (health.value >= heap.front()) return;
                std::ranges::pop_heap(heap);
                heap.back() = health.value;
                std::ranges::push_heap(heap);
            });
            for (const int value : heap) visit(Health{value});
        };
    }

private:
    flecs::world& world_ = *new flecs::world;  // never torn down: the process ends after one workload
};

}  // namespace flecs_peer
