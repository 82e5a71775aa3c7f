// What a system's function can reach beyond its own rows.
#pragma once

#include "kith/relations/commands.hpp"
#include "kith/relations/world.hpp"

namespace kith {

/// Valid for one call. It reads what the system's query reads or `reads` declares, and writes what `writes` declares;
/// any other access to a value goes to the world's error handler in a debug build, and is a data race in a release one.
class Context {
public:
    /// A schedule makes these. A test can too, to call a system's function alone.
    Context(World& world, Commands& commands, double delta) : world_{&world}, commands_{&commands}, delta_{delta} {}

    /// The seconds that this run covers: the tick's, a fixed step, or the intervals of `every`.
    [[nodiscard]] double delta() const { return delta_; }
    /// The buffer of this block of rows, played back when the stage ends.
    [[nodiscard]] Commands& commands() const { return *commands_; }
    /// Structure, such as tags, pairs and names, cannot change while systems run, and needs no declaration.
    [[nodiscard]] const World& world() const { return *world_; }

    /// As `World::get`.
    template <Component T>
    [[nodiscard]] const T* get(Entity entity) const {
        return world_->get<T>(entity);
    }
    template <Component T>
    [[nodiscard]] const T* get(Entity entity, Entity target) const {
        return world_->get<T>(entity, target);
    }
    /// As `World::get_mut`.
    template <Component T>
    [[nodiscard]] T* get_mut(Entity entity) const {
        return world_->get_mut<T>(entity);
    }
    template <Component T>
    [[nodiscard]] T* get_mut(Entity entity, Entity target) const {
        return world_->get_mut<T>(entity, target);
    }
    /// As `World::get_raw_mut`.
    [[nodiscard]] void* get_raw_mut(Entity entity, Id id) const { return world_->get_raw_mut(entity, id); }
    /// As `World::singleton`.
    template <Component T>
    [[nodiscard]] const T* singleton() const {
        return world_->singleton<T>();
    }
    /// As `World::singleton_mut`.
    template <Component T>
    [[nodiscard]] T* singleton_mut() const {
        return world_->singleton_mut<T>();
    }

private:
    World* world_;
    Commands* commands_;
    double delta_;
};

}  // namespace kith
