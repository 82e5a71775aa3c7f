// EnTT for the everyday workloads that it has calls for, through its registry.
#pragma once

#include <entt/entity/registry.hpp>

#include "everyday/everyday.hpp"

namespace entt_peer {

using namespace workloads;

class Game {
public:
    using Entity = entt::entity;

    template <class... T>
    Entity spawn(const T&... values) {
        const Entity entity = registry_.create();
        (registry_.emplace<T>(entity, values), ...);
        return entity;
    }
    void spawn_many(Id count, Position position, Velocity velocity) {
        std::vector<Entity> made(count);
        registry_.create(made.begin(), made.end());
        registry_.insert(made.begin(), made.end(), position);
        registry_.insert(made.begin(), made.end(), velocity);
    }
    void destroy(Entity entity) { registry_.destroy(entity); }
    template <class T>
    void destroy_all() {
        const auto doomed = registry_.view<T>();
        registry_.destroy(doomed.begin(), doomed.end());
    }
    [[nodiscard]] bool alive(Entity entity) const { return registry_.valid(entity); }

    template <class T>
    [[nodiscard]] bool has(Entity entity) const {
        return registry_.all_of<T>(entity);
    }
    template <class T>
    [[nodiscard]] const T* find(Entity entity) const {
        return registry_.try_get<T>(entity);
    }
    template <class T>
    [[nodiscard]] const T& get(Entity entity) const {
        return registry_.get<T>(entity);
    }
    template <class T>
    T& get_mut(Entity entity) {
        return registry_.get<T>(entity);
    }
    template <class T>
    void set(Entity entity, const T& value) {
        registry_.emplace_or_replace<T>(entity, value);
    }
    // Every component is.
    template <class T>
    void make_sparse() {}
    template <class T>
    void sum_sets(std::uint64_t& total) {
        registry_.on_update<T>().template connect<&add_value<T>>(total);
    }

    template <class... T>
    auto query() {
        return registry_.view<T...>();
    }
    template <class... T, class Visit>
    void each(Visit visit) {
        registry_.view<T...>().each(visit);
    }

private:
    template <class T>
    static void add_value(std::uint64_t& total, entt::registry& registry, Entity entity) {
        total += registry.get<T>(entity).value;
    }

    entt::registry& registry_ = *new entt::registry;  // never torn down: the process ends after one workload
};

inline driver::Workloads everyday_workloads() {
    using namespace everyday;
    return {
        {"iterate_sparse", iterate_sparse<Game>},
        {"tiny_query", tiny_query<Game>},
        {"adhoc_query", adhoc_query<Game>},
        {"has", has<Game>},
        {"get_hot", get_hot<Game>},
        {"get_absent", get_absent<Game>},
        {"get_mut", get_mut<Game>},
        {"set_existing", set_existing<Game>},
        {"observed_set", observed_set<Game>},
        {"destroy_observed_elsewhere", destroy_observed_elsewhere<Game>},
        {"bulk_spawn", bulk_spawn<Game>},
        {"bulk_destroy", bulk_destroy<Game>},
    };
}

}  // namespace entt_peer
