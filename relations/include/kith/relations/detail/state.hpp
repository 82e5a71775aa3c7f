// The inside of a world, for kith's other modules: its storage and names, and edits that apply no rules.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kith/core/detail/storage.hpp"
#include "kith/relations/commands.hpp"
#include "kith/relations/detail/labels.hpp"
#include "kith/relations/detail/names.hpp"
#include "kith/relations/detail/observers.hpp"
#include "kith/relations/detail/query_cache.hpp"
#include "kith/relations/detail/traits.hpp"
#include "kith/relations/world.hpp"

namespace kith::detail {

/// All that a snapshot holds.
struct Contents {
    std::shared_ptr<TypeRegistry> types;  // the world's own, which must outlive the values
    Storage storage{Ordered.index};
    Names names;
    Labels labels;

    void assign(const Contents& other);
};

/// An id with its value, resolved.
struct Item {
    IdRecord* record;
    Index target = 0;
    Initializer value;
};

/// A C++ type and its entity. It counts while that entity is alive, which a restore can bring about again.
struct Registration {
    const NativeType* native;
    Type* type;
    Entity entity;
};

/// Where one form of `World::spawn` puts its values.
struct SpawnPlan {
    const TypeList* types = nullptr;
    std::uint64_t version = 0;  // of the schema and the tables, when it was made
    Table* table = nullptr;     // null if rules or observers bear on the spawn
    std::vector<const Column*> columns;
};

/// An edit is: `check_unlocked()`, its own checks, raw edits, then `finish()`.
///
/// Raw edits check nothing and apply no trait: no `With`, mirror, replacement or instantiation. They do keep names and
/// cached traits right, and queue events. Raw edits of a trait need an id that is not in use, so give traits first.
class State : public Contents {
public:
    explicit State(World& owner);

    // ---- Reading ----

    [[nodiscard]] const Storage& storage() const { return Contents::storage; }
    [[nodiscard]] const Names& names() const { return Contents::names; }
    [[nodiscard]] const Labels& labels() const { return Contents::labels; }
    [[nodiscard]] Storage& storage() { return Contents::storage; }
    [[nodiscard]] Names& names() { return Contents::names; }
    [[nodiscard]] Labels& labels() { return Contents::labels; }
    [[nodiscard]] World& world() const { return world_; }
    [[nodiscard]] QueryCacheHolder& query_cache() const { return query_cache_; }

    [[nodiscard]] bool alive(Entity entity) const { return storage().entities.alive(entity); }
    [[nodiscard]] Entity handle(Index index) const { return storage().entities.handle(index); }
    [[nodiscard]] Id handle(Index first, Index second) const { return id_of(handle(first), handle(second)); }
    [[nodiscard]] Traits traits(Index index) const {
        const IdRecord* record = storage().id(index);
        return record ? record->traits : 0;
    }
    /// The entity's own targets in a relation.
    [[nodiscard]] std::span<const Link> targets(Index entity, Index relation) const {
        const Relation* pairs = storage().relation(relation);
        return pairs ? pairs->targets(entity) : std::span<const Link>{};
    }
    [[nodiscard]] Linked sources(Index entity, Index relation) const {
        const Relation* pairs = storage().relation(relation);
        return pairs ? pairs->sources(entity) : Linked{};
    }
    /// 0 for a root.
    [[nodiscard]] Index parent(Index entity) const {
        const auto links = targets(entity, ChildOf.index);
        return links.empty() ? 0 : links[0].entity;
    }
    /// Whether the entity was destroyed, and lives on for its `Cleanup` components.
    [[nodiscard]] bool lingers(Index entity) const {
        return KITH_UNLIKELY(has_cleanup) && storage().table_of(entity).find(Destroyed.index) != nullptr;
    }

    /// The entity at a path, or 0. A root hides the built-in of its name, but nothing hides `kith.Name`.
    [[nodiscard]] Index find(const Path& path) const;
    /// The entity at a path, created with its missing ancestors, in reserved slots if `for_type`. It is an edit.
    Result<Index> find_or_create(const Path& path, bool for_type = false);
    /// The built-in with this bare name, or 0.
    [[nodiscard]] Index find_builtin(std::string_view name) const { return names().find(Any.index, name); }
    /// Appends the path of a live entity. Costs its depth.
    void append_path(std::string& out, Index entity) const;
    /// The path in quotes for a message, shortened if it is long.
    [[nodiscard]] std::string quoted(Index entity) const;
    [[nodiscard]] std::string quoted(Index first, Index second) const;

    // ---- Locking ----

    [[nodiscard]] bool locked() const { return locks_.load(std::memory_order_relaxed) != 0; }
    [[nodiscard]] Result<> check_unlocked() const { return locked() ? locked_error() : Result<>{}; }

    /// Refuses structural edits while it lives. Any thread may hold one.
    class Lock {
    public:
        explicit Lock(const State& state) : state_{&state} { state.locks_.fetch_add(1, std::memory_order_relaxed); }
        Lock(Lock&& other) noexcept : state_{std::exchange(other.state_, nullptr)} {}
        Lock& operator=(Lock&&) = delete;
        ~Lock() {
            if (state_) state_->locks_.fetch_sub(1, std::memory_order_relaxed);
        }

    private:
        const State* state_;
    };

    // ---- Raw edits ----

    /// A new entity with no ids.
    Index create() { return create(storage().root()); }
    /// A new entity, whose values the caller constructs.
    Index create(Table& table) {
        const Index entity = allocate();
        storage().place(entity, table);
        return entity;
    }
    /// A new entity with these distinct ids, placed in its table in one step.
    Index create(std::span<const Item> items);
    /// Adds an id, or replaces its value if one is given.
    void put(Index entity, IdRecord& record, Index target = 0, const Initializer& value = {});
    /// `put`, for an id that the entity is known to lack.
    void insert(Index entity, IdRecord& record, Index target, const Initializer& value);
    /// `put`, for an id that the entity is known to own.
    void overwrite(Index entity, IdRecord& record, Index target, const Initializer& value);
    /// As `put` for each of these distinct ids, and `take` for the owned `removals`, in one move between tables.
    void put_all(Index entity, std::span<const Item> items, std::span<IdRecord* const> removals = {});
    /// Removes an id that the entity owns. Call `announce_removal` first.
    void take(Index entity, IdRecord& record, Index target = 0);
    /// As `Storage::retarget`, for a relation that nobody observes.
    void retarget(Index entity, IdRecord& record, Index target);
    void toggle(Index entity, Index id, bool on);
    /// Queues the event for an id that the entity has lost other than by `take`.
    void note_loss(Index entity, Index first, Index second) { queue(entity, first, second, false, false); }
    /// Recomputes an entity's cached traits from its ids.
    void refresh_traits(Index entity);
    /// Names an entity under its present parent; empty text takes the name away.
    void rename(Index entity, std::string name);
    /// Makes an entity that is not in use a component. An enum's constants are the caller's to create.
    void set_type(Index entity, const Type& type);

    /// Tells observers, now, that an entity is about to lose an id.
    void announce_removal(Index entity, Index first, Index second) {
        if (observers.watches(first)) announce_watched_removal(entity, first, second);
    }
    /// Calls observers now, with the world locked. Returns whether one asked to stop.
    bool notify(Trigger trigger, Entity entity, Id id, const void* value = nullptr, Entity origin = {});
    /// Ends an edit: delivers its events, runs the commands that observers record, and tidies the storage.
    void finish() {
        if (!events_.empty() || !observer_commands_.empty()) deliver();
        storage().tidy();
    }
    void discard_events() { events_.clear(); }
    /// Passes an edit's result on, after `finish` if it succeeded and was free to change the structure.
    Result<> finished(Result<> result) {
        if (result && !locked()) finish();
        return result;
    }

    // ---- C++ types ----

    /// The entity of a C++ type, registered at `path` or else under its C++ name.
    Result<Entity> register_type(const NativeType& native, std::string_view path = {});
    /// The registration of a live entity, or null.
    [[nodiscard]] const Registration* registration(Entity entity) const;
    /// Makes a C++ type the entity's, carrying over the values of a run-time type of the same shape.
    Result<> give_type(Index entity, const Type& type);
    /// Gives an enum's entity a child for each constant that lacks one.
    void create_constants(Index entity, const Type& type);
    /// A new entity in a reserved slot: the given free one, or else the next.
    Index create_reserved(Index slot = 0);
    /// Makes `World::id` agree with the registrations whose entities are alive.
    void index_registrations();

    std::vector<Registration> registrations;
    std::array<SpawnPlan, 64> spawn_plans;  // a cache, by the hash of the types
    Observers observers;
    Callback<void(const Error&)> error_handler;
    /// The version of the user's data, as of the last load. A save writes it again.
    std::uint32_t data_version = 0;
    /// Whether any id has ever had the `Cleanup` trait.
    bool has_cleanup = false;
    /// Set while systems run, when other threads may be reading.
    bool parallel = false;
    /// Set while systems run. Debug builds call it before `World` reads or writes a value.
    void (*access_check)(const World& world, Entity component, bool writes) = nullptr;

private:
    struct QueuedEvent {
        Trigger trigger;
        Entity entity;
        Id id;
    };

    Index allocate() {
        const Index entity = storage().entities.allocate();
        return KITH_LIKELY(labels().first_generation(entity) == 0) ? entity : skip_taken_labels(entity);
    }
    Index skip_taken_labels(Index entity);
    [[nodiscard]] Table& table_with(Table& start, std::span<const Item> items);
    void fill(Index entity, const Table& before, std::span<const Item> items);
    void put_shared(Index entity, IdRecord& record, const Initializer& value);
    void after_edit_of(Index entity, Index first, Index second);
    void queue(Index entity, Index first, Index second, bool added, bool set) {
        if (observers.watches(first)) queue_watched(entity, first, second, added, set);
    }
    void queue_watched(Index entity, Index first, Index second, bool added, bool set);
    void announce_watched_removal(Index entity, Index first, Index second);
    void deliver();
    void create_builtins();
    Result<> rename_type(Entity entity, std::string_view path);
    static Error locked_error();

    World& world_;
    mutable QueryCacheHolder query_cache_;
    mutable std::atomic<std::uint32_t> locks_ = 0;
    std::vector<QueuedEvent> events_;
    Commands observer_commands_;
    bool running_observer_commands_ = false;
    Index next_reserved_ = DontInherit.index + 1;
};

/// The way into a world.
struct Access {
    static State& state(World& world) { return *world.state_; }
    static const State& state(const World& world) { return *world.state_; }
    static Result<Entity> register_type(World& world, const NativeType& native) {
        return world.try_register_type(native, {});
    }
    static TypeSlots& type_slots(World& world) { return world.type_slots_; }
};

inline State& state_of(World& world) { return Access::state(world); }
inline const State& state_of(const World& world) { return Access::state(world); }

}  // namespace kith::detail
