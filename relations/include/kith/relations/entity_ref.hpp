// Handles that carry their world, so that calls can be chained.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "kith/relations/world.hpp"

// Last, and undone at the end.
#include "kith/core/detail/hide_macros.hpp"

namespace kith {

/// An entity and its world. Each member is the `World` member of the same name, and edits return the handle.
class EntityRef {
public:
    EntityRef(World& world, Entity entity) : world_{&world}, entity_{entity} {}

    operator Entity() const { return entity_; }
    operator Id() const { return entity_; }
    /// The plain handle.
    [[nodiscard]] Entity entity() const { return entity_; }
    /// The world that its calls go to.
    [[nodiscard]] World& world() const { return *world_; }
    friend bool operator==(EntityRef a, EntityRef b) { return a.world_ == b.world_ && a.entity_ == b.entity_; }
    friend bool operator==(EntityRef a, Entity b) { return a.entity_ == b; }

    EntityRef add(Id id) const {
        world_->add(entity_, id);
        return *this;
    }
    template <Component T>
    EntityRef add() const {
        world_->add<T>(entity_);
        return *this;
    }
    template <Component T>
    EntityRef set(T value) const {
        world_->set(entity_, std::move(value));
        return *this;
    }
    template <Component T>
    EntityRef set(Entity target, T value) const {
        world_->set(entity_, target, std::move(value));
        return *this;
    }
    template <Component T, class... Args>
    EntityRef emplace(Args&&... args) const {
        world_->emplace<T>(entity_, std::forward<Args>(args)...);
        return *this;
    }
    EntityRef ensure(Id id) const {
        world_->ensure(entity_, id);
        return *this;
    }
    template <Component T>
    T& ensure() const {
        return world_->ensure<T>(entity_);
    }
    EntityRef remove(Id id) const {
        world_->remove(entity_, id);
        return *this;
    }
    template <Component T>
    EntityRef remove() const {
        world_->remove<T>(entity_);
        return *this;
    }
    EntityRef toggle(Entity id, bool on) const {
        world_->toggle(entity_, id, on);
        return *this;
    }
    template <Component T>
    EntityRef toggle(bool on) const {
        world_->toggle<T>(entity_, on);
        return *this;
    }

    EntityRef relate(Entity relation, Entity target) const {
        world_->relate(entity_, relation, target);
        return *this;
    }
    template <Component Relation>
    EntityRef relate(Entity target) const {
        world_->relate<Relation>(entity_, target);
        return *this;
    }
    EntityRef unrelate(Entity relation, Entity target = Any) const {
        world_->unrelate(entity_, relation, target);
        return *this;
    }
    template <Component Relation>
    EntityRef unrelate(Entity target = Any) const {
        world_->unrelate<Relation>(entity_, target);
        return *this;
    }
    /// Adds `(ChildOf, parent)`.
    EntityRef child_of(Entity parent) const { return relate(ChildOf, parent); }
    /// Adds `(IsA, base)`.
    EntityRef is_a(Entity base) const { return relate(IsA, base); }
    EntityRef set_name(std::string_view name) const {
        world_->set_name(entity_, name);
        return *this;
    }
    void destroy() const { world_->destroy(entity_); }

    [[nodiscard]] bool alive() const { return world_->alive(entity_); }
    [[nodiscard]] bool has(Id id) const { return world_->has(entity_, id); }
    template <Component T>
    [[nodiscard]] bool has() const {
        return world_->has<T>(entity_);
    }
    template <Component Relation>
    [[nodiscard]] bool has(Entity target) const {
        return world_->has<Relation>(entity_, target);
    }
    [[nodiscard]] bool owns(Id id) const { return world_->owns(entity_, id); }
    template <Component T>
    [[nodiscard]] bool owns() const {
        return world_->owns<T>(entity_);
    }
    template <Component Relation>
    [[nodiscard]] bool owns(Entity target) const {
        return world_->owns<Relation>(entity_, target);
    }
    [[nodiscard]] bool enabled(Entity id) const { return world_->enabled(entity_, id); }
    template <Component T>
    [[nodiscard]] bool enabled() const {
        return world_->enabled<T>(entity_);
    }
    template <Component T>
    [[nodiscard]] const T* get() const {
        return world_->get<T>(entity_);
    }
    template <Component T>
    [[nodiscard]] const T* get(Entity target) const {
        return world_->get<T>(entity_, target);
    }
    template <Component T>
    T* get_mut() const {
        return world_->get_mut<T>(entity_);
    }
    template <Component T>
    T* get_mut(Entity target) const {
        return world_->get_mut<T>(entity_, target);
    }

    [[nodiscard]] Entity target(Entity relation) const { return world_->target(entity_, relation); }
    template <Component Relation>
    [[nodiscard]] Entity target() const {
        return world_->target<Relation>(entity_);
    }
    [[nodiscard]] Related targets(Entity relation) const { return world_->targets(entity_, relation); }
    template <Component Relation>
    [[nodiscard]] Related targets() const {
        return world_->targets<Relation>(entity_);
    }
    [[nodiscard]] Related sources(Entity relation) const { return world_->sources(entity_, relation); }
    template <Component Relation>
    [[nodiscard]] Related sources() const {
        return world_->sources<Relation>(entity_);
    }
    [[nodiscard]] Entity parent() const { return world_->parent(entity_); }
    [[nodiscard]] Related children() const { return world_->children(entity_); }
    [[nodiscard]] Entity child(std::string_view name) const { return world_->child(entity_, name); }
    [[nodiscard]] std::string_view name() const { return world_->name(entity_); }
    [[nodiscard]] std::string path() const { return world_->path(entity_); }

private:
    World* world_;
    Entity entity_;
};

namespace detail {
/// Lets `edit` add to the description of a registered C++ type.
void describe_type(World& world, Entity entity, FunctionRef<void(TypeRegistry&, Type&)> edit);
}  // namespace detail

/// The entity of a C++ type. It can describe a type that `KITH_REFLECT` cannot reach: see `Describe`.
template <class T>
class ComponentRef : public EntityRef {
public:
    using EntityRef::EntityRef;

    /// Adds a data member of a struct.
    template <class Member, class Owner>
    ComponentRef field(std::string_view name, Member Owner::* member) const {
        return describe([&](Describe<T> type) { type.field(name, member); });
    }
    /// Adds a constant of an enum.
    template <class Enum>
    ComponentRef constant(std::string_view name, Enum value) const {
        return describe([&](Describe<T> type) { type.constant(name, value); });
    }
    /// Says that the constants of an enum combine as bits.
    ComponentRef flags() const {
        return describe([](Describe<T> type) { type.flags(); });
    }
    /// Stores the type as a `Stored`, as `Describe::codec` does.
    template <class Stored, class Encode, class Decode>
    ComponentRef codec(Encode encode, Decode decode) const {
        return describe([&](Describe<T> type) { type.template codec<Stored>(encode, decode); });
    }

private:
    template <class Edit>
    ComponentRef describe(Edit edit) const {
        detail::describe_type(world(), entity(), [&](detail::TypeRegistry& types, Type& type) { edit({types, type}); });
        return *this;
    }
};

template <Component T>
ComponentRef<T> World::component() {
    const Entity known = id<T>();
    return {*this, known ? known : register_to_describe(detail::native_type<T>, {})};
}

template <Component T>
ComponentRef<T> World::component(std::string_view path) {
    return {*this, register_to_describe(detail::native_type<T>, path)};
}

template <Component... T>
EntityRef World::spawn(T... values) {
    void* memory[sizeof...(T) + 1];
    if (const Entity entity = claim_row(detail::type_list<T...>, memory)) {
        [[maybe_unused]] void** next = memory;
        (detail::move_into(*next++, values), ...);
        return {*this, entity};
    }
    const detail::Addition additions[] = {{{0, registered<T>().index}, detail::Initializer::moving(&values)}..., {}};
    return {*this, spawn_with(additions, sizeof...(T))};
}

inline EntityRef World::ref(Entity entity) { return {*this, entity}; }

}  // namespace kith

#include "kith/core/detail/show_macros.hpp"
