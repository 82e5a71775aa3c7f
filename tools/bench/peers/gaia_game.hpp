// gaia-ecs for the everyday workloads on components alone, through its typed calls.
#pragma once

#include <gaia.h>

#include "everyday/everyday.hpp"

namespace gaia_peer {

using namespace workloads;

class Game {
public:
    using Entity = gaia::ecs::Entity;

    template <class... T>
    Entity spawn(const T&... values) {
        const Entity entity = world_.add();
        (world_.add<T>(entity, T{values}), ...);
        return entity;
    }
    [[nodiscard]] bool alive(Entity entity) const { return world_.valid(entity); }

    template <class T>
    [[nodiscard]] bool has(Entity entity) const {
        return world_.has<T>(entity);
    }
    template <class T>
    [[nodiscard]] const T& get(Entity entity) const {
        return world_.get<T>(entity);
    }
    template <class T>
    T& get_mut(Entity entity) {
        return world_.mut<T>(entity);
    }
    // Only over a value that is there.
    template <class T>
    void set(Entity entity, const T& value) {
        world_.set<T>(entity) = value;
    }
    void add_tag(Entity entity, Entity tag) { world_.add(entity, tag); }

    // Each of these queries writes its first component and reads its second.
    template <class Written, class Read>
    auto query() {
        return world_.query().all<Written&>().template all<std::remove_const_t<Read>>();
    }
    template <class Written, class Read, class Visit>
    void each(Visit visit) {
        query<Written, Read>().each(visit);
    }

private:
    gaia::ecs::World& world_ = *new gaia::ecs::World;  // never torn down: the process ends after one workload
};

inline driver::Workloads everyday_workloads() {
    using namespace everyday;
    return driver::only_for("gaia", {
                                        {"small_tables", small_tables<Game>},
                                        {"tiny_query", tiny_query<Game>},
                                        {"adhoc_query", adhoc_query<Game>},
                                        {"has", has<Game>},
                                        {"get_hot", get_hot<Game>},
                                        {"get_mut", get_mut<Game>},
                                        {"set_existing", set_existing<Game>},
                                    });
}

}  // namespace gaia_peer
