// A world: entities, their components and their relationships, kept within the rules that traits declare.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "kith/core/allocator.hpp"
#include "kith/core/callback.hpp"
#include "kith/core/detail/directory.hpp"
#include "kith/core/entity.hpp"
#include "kith/core/reflect.hpp"
#include "kith/core/result.hpp"
#include "kith/core/type_spec.hpp"
#include "kith/relations/builtins.hpp"
#include "kith/relations/detail/attachment.hpp"
#include "kith/relations/detail/type_slots.hpp"
#include "kith/relations/event.hpp"
#include "kith/relations/related.hpp"

// Last, and undone at the end.
#include "kith/core/detail/hide_macros.hpp"

namespace kith {

class EntityRef;
template <class T>
class ComponentRef;
template <class... Fields>
class Query;

namespace detail {
class Flush;
class Gate;
class State;
struct Access;
}  // namespace detail

/// A C++ type that can be a component, a tag (if it is empty) or a relation.
template <class T>
concept Component = std::is_object_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T> && !std::is_const_v<T> &&
                    !std::is_convertible_v<T, Id>;

/// See `World::set_chain_limit`.
inline constexpr std::uint64_t default_chain_limit = 10'000'000;

/// Counts of what a world holds. Built-in entities and their traits are left out.
struct WorldStats {
    std::size_t entities = 0;
    std::size_t named_entities = 0;
    std::size_t tables = 0;
    std::size_t relations = 0;
    std::size_t pairs = 0;
};

/// Reads take a const world, never fail, and give null, false or nothing for a dead entity.
///
/// An edit that is refused changes nothing. A call that returns a `Result` reports it there; any other calls the error
/// handler. A `try_` form has the contract of the plain form above it.
/// Structural edits (all that add, remove, create, destroy or rename) invalidate pointers to values that are not
/// sparse, and are refused during iteration and inside observers: record them in `Commands` there.
class World {
public:
    World();
    /// A world whose data lies in the memory of this allocator, which must outlive it and all that is made from it.
    explicit World(Allocator& allocator);
    World(const World&) = delete;
    World& operator=(const World&) = delete;
    /// Tells the observers of removals about every entity, children first, while all is still readable.
    ~World();

    // ---- Types ----

    /// The entity of a C++ type, registered under its C++ name if it is new.
    template <Component T>
    ComponentRef<T> component();
    /// The entity of a C++ type, at the given path. An entity that is already there becomes the type's.
    template <Component T>
    ComponentRef<T> component(std::string_view path);
    template <Component T>
    Result<Entity> try_component(std::string_view path = {}) {
        return try_register_type(detail::native_type<T>, path);
    }
    /// The entity of a C++ type, or null if it has not been registered.
    template <Component T>
    [[nodiscard]] Entity id() const {
        return type_slots_.find<T>();
    }
    /// The entity of a constant of a reflected enum, or null.
    template <class Enum>
        requires std::is_enum_v<Enum>
    Entity constant(Enum value) {
        return constant_of(registered<Enum>(), &value);
    }
    /// Makes the entity at `path` a component whose type is defined at run time.
    Result<EntityRef> define(std::string_view path, const TypeSpec& spec);
    /// The type of an id's values, or null if it has none.
    [[nodiscard]] const Type* type(Id id) const;

    // ---- Entities ----

    /// Creates an entity with these components and tags, in one step.
    template <Component... T>
    EntityRef spawn(T... values);
    /// Creates an entity with these ids and their default values, or says why it cannot.
    Result<EntityRef> try_spawn(std::span<const Id> ids = {});
    /// Creates `count` entities, each with copies of these values.
    template <Component... T>
    std::vector<Entity> spawn_many(std::size_t count, const T&... values);
    /// The entity at a path, created with any missing ancestors.
    EntityRef entity(std::string_view path);
    Result<EntityRef> try_entity(std::string_view path);
    /// As `entity`, and tags it `Prefab`.
    EntityRef prefab(std::string_view path);
    /// A handle for chaining calls on an entity.
    EntityRef ref(Entity entity);

    /// Whether the handle names an entity of this world now.
    [[nodiscard]] bool alive(Entity entity) const { return directory_->entities.alive(entity); }
    /// Every live entity but the built-in ones, components and relations included.
    [[nodiscard]] std::vector<Entity> entities() const;

    /// Deletes an entity, and whatever the `OnDelete` and `OnDeleteTarget` policies add. A C++ type's is refused.
    void destroy(Entity entity) { check(try_destroy(entity)); }
    Result<> try_destroy(Entity entity) { return destroy_unruled(entity) ? Result<>{} : destroy_by_rules(entity); }

    // ---- Components, tags and pairs ----

    /// Adds an id with its default value, unless the entity owns it.
    void add(Entity entity, Id id) { check(try_add(entity, id)); }
    Result<> try_add(Entity entity, Id id) { return put(entity, id, {}); }
    template <Component T>
    void add(Entity entity) {
        const Entity component = registered<T>();
        if (!std::is_empty_v<T> || claim(entity, component, true).kind == Claim::Kind::declined) add(entity, component);
    }
    template <Component T>
    Result<> try_add(Entity entity) {
        return put_typed(entity, detail::native_type<T>, nullptr, {});
    }

    /// Adds a component or replaces its value. Replacing is not structural, unless the id is shared or observed.
    template <Component T>
    void set(Entity entity, T value) {
        check(try_set(entity, std::move(value)));
    }
    template <Component T>
    Result<> try_set(Entity entity, T value);
    /// Adds the pair `(T, target)` or replaces its value.
    template <Component T>
    void set(Entity entity, Entity target, T value) {
        check(try_set(entity, target, std::move(value)));
    }
    template <Component T>
    Result<> try_set(Entity entity, Entity target, T value) {
        return put_typed(entity, detail::native_type<T>, &target, detail::Initializer::moving(&value));
    }
    /// As `set`, with a copy of a value of `type(id)`.
    void set_raw(Entity entity, Id id, const void* value) { check(try_set_raw(entity, id, value)); }
    Result<> try_set_raw(Entity entity, Id id, const void* value);
    /// As `set`, from a constructor's arguments: the way to give one to a type that cannot be moved.
    template <Component T, class... Args>
    void emplace(Entity entity, Args&&... args) {
        if constexpr (std::is_move_constructible_v<T>) {
            set(entity, T(std::forward<Args>(args)...));  // the arguments may be in a table that is about to change
        } else {
            auto build = [&](void* at) { ::new (at) T(std::forward<Args>(args)...); };
            check(put(entity, registered<T>(), detail::Initializer::building(build)));
        }
    }

    /// Gives the entity its own copy of a value that it inherits. If it inherits none, this is `add`.
    void ensure(Entity entity, Id id) { check(try_ensure(entity, id)); }
    Result<> try_ensure(Entity entity, Id id);
    /// The same, and then returns the value as `get_mut` does.
    template <Component T>
    T& ensure(Entity entity) {
        static_assert(!std::is_empty_v<T>, "a tag has no value: use add<T>()");
        return *static_cast<T*>(ensure_for_writing(entity, registered<T>()));
    }
    template <Component T>
    Result<> try_ensure(Entity entity) {
        return id<T>() ? try_ensure(entity, id<T>()) : try_add<T>(entity);
    }
    /// A second name for `ensure`, which Unreal defines as a macro.
    void make_own(Entity entity, Id id) { ensure(entity, id); }
    template <Component T>
    T& make_own(Entity entity) {
        return ensure<T>(entity);
    }

    /// Removes an id, if the entity owns it. Either half of a pair may be `Any`.
    void remove(Entity entity, Id id) { check(try_remove(entity, id)); }
    Result<> try_remove(Entity entity, Id id);
    template <Component T>
    void remove(Entity entity) {
        const Entity component = id_or_absent<T>();
        if (!remove_unruled(entity, component)) remove(entity, component);
    }
    template <Component T>
    Result<> try_remove(Entity entity) {
        return try_remove(entity, id_or_absent<T>());
    }

    /// Whether the entity owns or inherits an id. Either half of a pair may be `Any`.
    [[nodiscard]] bool has(Entity entity, Id id) const;
    template <Component T>
    [[nodiscard]] bool has(Entity entity) const {
        const detail::Index slot = type_slots_.values_slot<T>();
        if (directory_->value_in_row<T>(entity, slot)) return true;
        return is_maybe_off_row(slot) && has(entity, id<T>());
    }
    template <Component Relation>
    [[nodiscard]] bool has(Entity entity, Entity target) const {
        return has(entity, Pair{id<Relation>(), target});
    }
    /// As `has`, without inheritance.
    [[nodiscard]] bool owns(Entity entity, Id id) const;
    template <Component T>
    [[nodiscard]] bool owns(Entity entity) const {
        const detail::Index slot = type_slots_.values_slot<T>();
        if (directory_->value_in_row<T>(entity, slot)) return true;
        return is_maybe_off_row(slot) && owns(entity, id<T>());
    }
    template <Component Relation>
    [[nodiscard]] bool owns(Entity entity, Entity target) const {
        return owns(entity, Pair{id<Relation>(), target});
    }
    /// All that the entity owns.
    [[nodiscard]] std::vector<Id> ids(Entity entity) const;
    /// The entities that own an id. Either half of a pair may be `Any`.
    [[nodiscard]] std::vector<Entity> owners(Id id) const;

    /// The entity's own or inherited value, or null.
    template <Component T>
    [[nodiscard]] const T* get(Entity entity) const;
    template <Component T>
    [[nodiscard]] const T* get(Entity entity, Entity target) const {
        return static_cast<const T*>(get_raw(entity, Pair{id<T>(), target}));
    }
    [[nodiscard]] const void* get_raw(Entity entity, Id id) const;
    /// The entity's own value, marked as changed, or null. A shared value can only be `set`.
    template <Component T>
    T* get_mut(Entity entity) {
        T* value = value_to_write<T>(entity, detail::attention::to_write);
        return KITH_LIKELY(value != nullptr) ? value : static_cast<T*>(get_raw_mut(entity, id<T>()));
    }
    template <Component T>
    T* get_mut(Entity entity, Entity target) {
        return static_cast<T*>(get_raw_mut(entity, Pair{id<T>(), target}));
    }
    void* get_raw_mut(Entity entity, Id id);

    /// Switches an owned `CanToggle` id on or off. Queries take one that is off as absent.
    void toggle(Entity entity, Entity id, bool on) { check(try_toggle(entity, id, on)); }
    Result<> try_toggle(Entity entity, Entity id, bool on);
    template <Component T>
    void toggle(Entity entity, bool on) {
        toggle(entity, id_or_absent<T>(), on);
    }
    template <Component T>
    Result<> try_toggle(Entity entity, bool on) {
        return try_toggle(entity, id_or_absent<T>(), on);
    }
    /// Whether the entity owns a component or tag that is not switched off. The tag `Disabled` plays no part.
    [[nodiscard]] bool enabled(Entity entity, Entity id) const;
    template <Component T>
    [[nodiscard]] bool enabled(Entity entity) const {
        return enabled(entity, id<T>());
    }

    // ---- Singletons ----

    /// Gives the type the `Singleton` trait, and sets the value on the type's own entity.
    template <Component T>
    void set_singleton(T value) {
        add(registered<T>(), Singleton);
        set(id<T>(), std::move(value));
    }
    /// The value on the type's own entity, or null; `singleton_mut` marks it as changed.
    template <Component T>
    [[nodiscard]] const T* singleton() const {
        return get<T>(id<T>());
    }
    template <Component T>
    T* singleton_mut() {
        return get_mut<T>(id<T>());
    }

    // ---- Relationships ----

    /// Adds the pair `(relation, target)`.
    void relate(Entity source, Entity relation, Entity target) { check(try_relate(source, relation, target)); }
    Result<> try_relate(Entity source, Entity relation, Entity target) {
        return try_add(source, Pair{relation, target});
    }
    template <Component Relation>
    void relate(Entity source, Entity target) {
        relate(source, registered<Relation>(), target);
    }
    template <Component Relation>
    Result<> try_relate(Entity source, Entity target) {
        return put_typed(source, detail::native_type<Relation>, &target, {});
    }
    /// Removes the pair `(relation, target)`; by default, every pair of the relation.
    void unrelate(Entity source, Entity relation, Entity target = Any) { remove(source, Pair{relation, target}); }
    template <Component Relation>
    void unrelate(Entity source, Entity target = Any) {
        unrelate(source, id_or_absent<Relation>(), target);
    }

    /// One of the source's own targets, or null: the target, if the relation is exclusive.
    [[nodiscard]] Entity target(Entity source, Entity relation) const;
    template <Component Relation>
    [[nodiscard]] Entity target(Entity source) const {
        return target(source, id<Relation>());
    }
    /// The targets of the source's own pairs.
    [[nodiscard]] Related targets(Entity source, Entity relation) const;
    template <Component Relation>
    [[nodiscard]] Related targets(Entity source) const {
        return targets(source, id<Relation>());
    }
    /// The entities that own `(relation, target)`: in order, if the target is `Ordered`.
    [[nodiscard]] Related sources(Entity target, Entity relation) const;
    template <Component Relation>
    [[nodiscard]] Related sources(Entity target) const {
        return sources(target, id<Relation>());
    }
    /// The relations in which the entity is a target.
    [[nodiscard]] std::vector<Entity> relations_to(Entity target) const;
    /// The target of the entity's `ChildOf` pair, or null.
    [[nodiscard]] Entity parent(Entity entity) const { return target(entity, ChildOf); }
    /// The entities whose parent it is.
    [[nodiscard]] Related children(Entity entity) const { return sources(entity, ChildOf); }

    /// Makes the target `Ordered` and puts its sources in this order, which must list each of them once.
    void set_order(Entity target, Entity relation, std::span<const Entity> order) {
        check(try_set_order(target, relation, order));
    }
    Result<> try_set_order(Entity target, Entity relation, std::span<const Entity> order);

    // ---- Names ----

    /// Empty for an unnamed entity. Valid until the next structural edit.
    [[nodiscard]] std::string_view name(Entity entity) const;
    /// Names an entity, or with empty text takes its name away.
    void set_name(Entity entity, std::string_view name) { check(try_set_name(entity, name)); }
    Result<> try_set_name(Entity entity, std::string_view name);
    /// Text that `lookup` turns back into the entity, such as `Sol.Earth` or `#9001.Hull`; empty for a dead one.
    [[nodiscard]] std::string path(Entity entity) const;
    /// As `path`, with a pair written `(Relation,Target)`.
    [[nodiscard]] std::string id_text(Id id) const;
    /// The entity at a path, or null.
    [[nodiscard]] Entity lookup(std::string_view path) const;
    /// The child with exactly this name, or null. The children of the null entity are the roots.
    [[nodiscard]] Entity child(Entity parent, std::string_view name) const;
    /// The N of the entity's `#N`, which never names another entity; 0 for a dead one.
    [[nodiscard]] std::uint64_t label(Entity entity) const;

    // ---- Observers ----

    /// Calls back on each change of an id, in the order of registration. `Any` may stand for a component or tag,
    /// or for either half of a pair.
    ObserverId observe(Trigger trigger, Id id, Callback<void(const Event&)> callback, ObserveOptions options = {});
    /// The callback takes `(const Event&)` or `(const Event&, const T&)`.
    template <Component T, class Function>
    ObserverId observe(Trigger trigger, Function function, ObserveOptions options = {}) {
        return observe(trigger, registered<T>(), typed_observer<T>(std::move(function)), options);
    }
    /// The same for the pair `(T, target)`, whose target may be `Any`.
    template <Component T, class Function>
    ObserverId observe(Trigger trigger, Entity target, Function function, ObserveOptions options = {}) {
        static_assert(!std::is_enum_v<T> || std::is_invocable_v<Function&, const Event&>,
                      "the pairs of an enum carry no value: take (const kith::Event&) alone");
        return observe(trigger, Pair{registered<T>(), target}, typed_observer<T>(std::move(function)), options);
    }
    /// Ends an observer, which may be the one running.
    void unobserve(ObserverId observer);
    /// The most commands that observers may record in answer to each other's, after one edit. A longer chain is taken
    /// to be endless: the rest is dropped, and the error handler hears. It starts as `default_chain_limit`.
    void set_chain_limit(std::uint64_t commands);
    /// Tells the observers of `Trigger::event` for `event`. The payload is a value of `type(event)`.
    void emit_raw(Entity entity, Entity event, const void* payload, EmitOptions options = {});
    template <Component T>
    void emit(Entity entity, const T& event, EmitOptions options = {}) {
        emit_raw(entity, registered<T>(), &event, options);
    }
    /// A second name for `emit`, which Qt defines as a macro.
    template <Component T>
    void send(Entity entity, const T& event, EmitOptions options = {}) {
        emit(entity, event, options);
    }

    // ---- Queries, which need <kith/query/query.hpp> ----

    /// A `Query` of these fields; with text, a `Result` of one.
    template <class... Fields, class... Args>
    auto query(Args&&... args) {
        return Query<Fields...>::make(*this, std::forward<Args>(args)...);
    }
    /// The same with fields that are const.
    template <class... Fields, class... Args>
    auto query(Args&&... args) const {
        return Query<Fields...>::make(*this, std::forward<Args>(args)...);
    }

    // ---- The whole ----

    /// Called on misuse, before anything changes. It may throw; if it returns, kith prints the error and aborts.
    void set_error_handler(Callback<void(const Error&)> handler);
    /// Passes an error to the handler.
    [[noreturn]] void fail(const Error& error) const;
    /// Passes a failed result's error to the handler.
    void check(const Result<>& result) const {
        if (!result) [[unlikely]]
            fail(result.error());
    }
    template <class T>
    T check(Result<T> result) const {
        if (!result) fail(result.error());
        return *std::move(result);
    }
    /// A second name for `check`, which Unreal defines as a macro.
    void unwrap(const Result<>& result) const { check(result); }
    template <class T>
        requires(!std::is_void_v<T>)
    T unwrap(Result<T> result) const {
        return check(std::move(result));
    }

    /// Checks every invariant of the storage and every trait. It is slow: use it in tests.
    [[nodiscard]] Result<> validate() const;
    /// Counts what the world holds.
    [[nodiscard]] WorldStats stats() const;

private:
    friend detail::Access;
    friend detail::Flush;
    friend detail::Gate;

    template <class T>
    Entity registered() {
        const Entity known = id<T>();
        return known ? known : register_type(detail::native_type<T>, {});
    }
    // Removing a type that was never registered does nothing, unlike removing the null entity.
    template <class T>
    [[nodiscard]] Entity id_or_absent() const {
        const Entity known = id<T>();
        return known ? known : unregistered;
    }
    template <class T, class Function>
    static Callback<void(const Event&)> typed_observer(Function function) {
        if constexpr (std::is_invocable_v<Function&, const Event&>) {
            return function;
        } else {
            static_assert(!std::is_empty_v<T>, "a tag has no value: take (const kith::Event&) alone");
            return [function = std::move(function)](const Event& event) mutable {
                const bool is_released = event.world.id<T>() != event.id.first;  // then the value is no `T`
                if (!is_released) function(event, *static_cast<const T*>(event.value));
            };
        }
    }

    static constexpr Entity unregistered{Any.index, 1};

    // Short cuts for edits on which no rule and no observer bears: see shortcuts.cpp. Each declines if unsure.
    struct Claim {
        enum class Kind { declined, done, observed };

        void* memory = nullptr;  // in which to construct the value
        Kind kind = Kind::declined;
    };
    // If it `overwrites`, the memory may hold an old value, which needs no destructor.
    Claim claim(Entity entity, Entity component, bool overwrites);
    // Follows an `observed` claim, once the value is there.
    void announce_set(Entity entity, Entity component, const void* value);
    bool remove_unruled(Entity entity, Entity component);
    bool destroy_unruled(Entity entity);
    Entity claim_row(const detail::TypeList& types, void** memory);
    bool claim_rows(const detail::TypeList& types, std::span<Entity> made, void** memory);

    // Whether an entity that lacks a value in its own row may have the component all the same.
    [[nodiscard]] bool is_maybe_off_row(detail::Index slot) const {
        return KITH_UNLIKELY((directory_->attention[slot] & detail::attention::off_row) != 0);
    }
    // The entity's value in its own row, if none of these concerns bears on it; or else null.
    template <class T>
    T* value_to_write(Entity entity, detail::Attention concerns) {
        if constexpr (std::is_empty_v<T>) return nullptr;
        note_access(id<T>(), true);
        const detail::Index slot = type_slots_.values_slot<T>();
        const bool is_attended = directory_->slot_needs(slot, concerns);
        T* value = directory_->value_in_row<T>(entity, slot);
        return KITH_UNLIKELY(is_attended) ? nullptr : value;
    }
    template <Component T>
    Result<> set_slowly(Entity entity, T& value);

    // Lets a running schedule see each access to a value. Release builds do nothing.
    void note_access([[maybe_unused]] Entity component, [[maybe_unused]] bool writes) const {
#ifndef NDEBUG
        check_access(component, writes);
#endif
    }
    void check_access(Entity component, bool writes) const;

    [[nodiscard]] KITH_PURE const void* get_slowly(Entity entity, Entity component) const noexcept;
    Entity register_type(const detail::NativeType& native, std::string_view path);
    // The caller may go on to describe the type, before it takes over any values.
    Entity register_to_describe(const detail::NativeType& native, std::string_view path);
    Result<Entity> try_register_type(const detail::NativeType& native, std::string_view path);
    [[nodiscard]] Entity constant_of(Entity type, const void* value) const;
    void* ensure_for_writing(Entity entity, Entity component);
    Result<> destroy_by_rules(Entity entity);
    Result<> put(Entity entity, Id id, const detail::Initializer& value);
    // Registers the type if need be. `target` is null for a component or tag.
    Result<> put_typed(Entity entity, const detail::NativeType& native, const Entity* target,
                       const detail::Initializer& value);
    Entity spawn_with(const detail::Addition* additions, std::size_t count);
    std::vector<Entity> spawn_copies(std::size_t count, std::span<const detail::Addition> additions);

    detail::TypeSlots type_slots_;
    detail::State* state_;
    const detail::Directory* directory_;  // in `state_`
};

template <Component T>
inline const T* World::get(Entity entity) const {
    static_assert(!std::is_empty_v<T>, "a tag has no value: use has<T>()");
    note_access(id<T>(), false);
    const detail::Index slot = type_slots_.values_slot<T>();
    const T* value = directory_->value_in_row<const T>(entity, slot);
    if (KITH_LIKELY(value != nullptr) || !is_maybe_off_row(slot)) return value;
    return static_cast<const T*>(get_slowly(entity, id<T>()));
}

template <Component T>
inline Result<> World::try_set(Entity entity, T value) {
    if constexpr (std::is_trivially_destructible_v<T>) {
        if (T* old = value_to_write<T>(entity, detail::attention::to_set)) {
            detail::move_into(old, value);
            return {};
        }
    }
    return set_slowly(entity, value);
}

template <Component T>
inline Result<> World::set_slowly(Entity entity, T& value) {
    const Entity component = id<T>();
    note_access(component, true);
    const Claim slot = claim(entity, component, std::is_trivially_destructible_v<T>);
    if (slot.kind == Claim::Kind::declined) {
        return put_typed(entity, detail::native_type<T>, nullptr, detail::Initializer::moving(&value));
    }
    detail::move_into(slot.memory, value);
    if (slot.kind == Claim::Kind::observed) announce_set(entity, component, slot.memory);
    return {};
}

template <Component... T>
std::vector<Entity> World::spawn_many(std::size_t count, const T&... values) {
    static_assert((std::is_copy_constructible_v<T> && ...), "each entity gets a copy of each value");
    // The values may be in a table that is about to grow.
    const auto spawn_from = [&](const T&... copies) {
        if constexpr ((std::is_trivially_copyable_v<T> && ...)) {
            (registered<T>(), ...);
            std::vector<Entity> made(count);
            void* memory[sizeof...(T) + 1];
            if (count != 0 && claim_rows(detail::type_list<T...>, made, memory)) {
                [[maybe_unused]] void** next = memory;
                (detail::fill_column(*next++, count, copies), ...);
                return made;
            }
        }
        const detail::Addition additions[] = {{{0, registered<T>().index}, detail::Initializer::copying(&copies)}...,
                                              {}};
        return spawn_copies(count, {additions, sizeof...(T)});
    };
    return spawn_from(T(values)...);
}

}  // namespace kith

#include "kith/core/detail/show_macros.hpp"

// Its members need the whole of `World`.
#include "kith/relations/entity_ref.hpp"  // NOLINT(misc-header-include-cycle): defines the members that return a handle
