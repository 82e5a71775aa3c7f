// The inside of a world, for kith's other modules: the gate, and what is built on it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kith/core/detail/type_names.hpp"
#include "kith/relations/detail/gate.hpp"
#include "kith/relations/detail/query_cache.hpp"

namespace kith::detail {

class Scopes;
struct ScopeRecord;

/// A C++ type and its entity. It counts while that entity is alive, which a restore can bring about again.
struct Registration {
    const NativeType* native;
    Type* type;
    Entity entity;
    TypePath literal_path;
    TypePath default_path;
    ScopeRecord* scope = nullptr;
    /// Its entity still has the type that it is to take over from: see `Scopes`.
    bool awaits_values = false;
};

/// A C++ type that a path may mean.
struct TypeMatch {
    Index entity;
    Likeness likeness;
};

/// Something outside the world that bears on its future, and so goes back with it on a restore.
class SnapshotPart {
public:
    SnapshotPart() = default;
    SnapshotPart(const SnapshotPart&) = delete;
    SnapshotPart& operator=(const SnapshotPart&) = delete;
    virtual ~SnapshotPart() = default;

    [[nodiscard]] virtual std::shared_ptr<const void> save() const = 0;
    /// Takes what `save` gave, or null if the snapshot is older than this part.
    virtual void restore(const void* saved) = 0;
    /// Tells the parts of one class from the others, without RTTI: the address of something of that class's, or null.
    [[nodiscard]] virtual const void* kind() const { return nullptr; }
};

class State : public Gate {
public:
    State(World& owner, Allocator* allocator);
    /// Tells observers of the world's end, and destroys its values.
    ~State();

    // ---- Paths ----

    /// The entity at a path, or 0. A root hides the built-in of its name, but nothing hides `kith.Name`.
    /// A path that leads nowhere may start with another spelling of a C++ type.
    [[nodiscard]] Index find(const Path& path) const;
    /// As `find`, with no other spellings.
    [[nodiscard]] Index find_as_written(const Path& path) const;
    /// The names from a root down to an entity. Empty if one is missing, or there are more than `most`.
    [[nodiscard]] TypePath names_of(Index entity, std::size_t most = SIZE_MAX) const;
    /// The entity at a path, created with its missing ancestors, in reserved slots if `for_type`. It is an edit.
    Result<Index> find_or_create(const Path& path, bool for_type = false);
    /// The built-in with this bare name, or 0.
    [[nodiscard]] Index find_builtin(std::string_view name) const { return names().find(Any.index, name); }
    /// Appends the path of a live entity. Costs its depth.
    void append_path(std::string& out, Index entity) const;
    /// The path in quotes for a message, shortened if it is long.
    [[nodiscard]] std::string quoted(Index entity) const;
    [[nodiscard]] std::string quoted(Index first, Index second) const;

    // ---- C++ types ----

    /// Whether calls such as `field` may add to a type's description before its values are needed.
    enum class Description : std::uint8_t { complete, may_follow };
    /// The entity of a C++ type, registered at `path` or else under its C++ name. No transaction takes it back.
    Result<Entity> register_type(const NativeType& native, std::string_view path = {},
                                 Description description = Description::complete);
    /// Whether a type at this path could stay, if the open transaction were taken back.
    [[nodiscard]] Result<> check_outlasts_rollback(std::string_view type, const Path& path) const;
    /// The registration of a live entity, or null.
    [[nodiscard]] const Registration* registration(Entity entity) const;
    [[nodiscard]] bool has_native_types() const { return !registrations_.empty(); }
    /// The types that a path with these first and last names could spell. Finding none costs a hash of the last.
    [[nodiscard]] std::vector<const Registration*> types_named_like(std::string_view first,
                                                                    std::string_view last) const;
    /// The types that a path may spell, surest first.
    [[nodiscard]] std::vector<TypeMatch> types_spelt(std::span<const std::string> written) const;
    /// The one type that a name under a parent surely spells, or 0.
    [[nodiscard]] Index find_type_under(Index parent, std::string_view name) const;
    /// Gives an enum's entity a child for each constant that lacks one.
    void create_constants(Index entity, const Type& type);
    /// Says that a file has filled a reserved slot, or used it up. Later types take later slots.
    void note_loaded_slot(Index slot);
    /// Whether the entity in a reserved slot came from a file, and not with a C++ type.
    [[nodiscard]] bool is_loaded_slot(Index slot) const { return loaded_slots_.contains(slot); }
    /// After a restore: gives each registered type to its entity again, and forgets those whose entity never was.
    void reattach_types();

    // ---- Scopes ----

    /// Made on first use.
    [[nodiscard]] Scopes& scopes();
    [[nodiscard]] std::span<Registration> registrations() { return registrations_; }
    /// Makes a type that has got its values known to `World::id`.
    void finish_registration(Entity type);
    /// Gives their values to the types that a type has gained as fields.
    Result<> take_over_fields_of(Entity type);
    /// Makes a type use another binary's record of it.
    void hand_over(Entity type, const NativeType& heir, ScopeRecord* scope);
    void forget_registrations(FunctionRef<bool(const Registration&)> is_forgotten);
    [[nodiscard]] const void* binary_of_error_handler() const { return binary_of(error_handler_); }

    // ---- The rest ----

    void set_error_handler(Callback<void(const Error&)> handler) { error_handler_ = std::move(handler); }
    [[noreturn]] void fail(const Error& error) const;

    /// Debug builds call it before `World` reads or writes a value.
    using AccessCheck = void (*)(const World& world, Entity component, bool writes);
    /// Says that systems are running, and so other threads may be reading; or with null, that they have stopped.
    void set_running_systems(AccessCheck check) { access_check_ = check; }
    [[nodiscard]] bool runs_systems() const { return access_check_ != nullptr; }
    [[nodiscard]] AccessCheck access_check() const { return access_check_; }

    [[nodiscard]] QueryCacheHolder& query_cache() const { return query_cache_; }
    /// The list of the world's value and spatial indexes, which is never dropped.
    [[nodiscard]] QueryCacheHolder& indexes() const { return indexes_; }

    void add_snapshot_part(const std::shared_ptr<SnapshotPart>& part);
    /// Some may have ended.
    [[nodiscard]] std::span<const std::weak_ptr<SnapshotPart>> snapshot_parts() const { return snapshot_parts_; }

private:
    /// Where a type goes by default, and the type that must move for it, if any.
    struct TypePlace {
        Path path;
        Entity rival = {};
        Path rivals_path = {};
    };
    /// The entity that the first `names` of a path lead to.
    struct Reached {
        Index entity;
        std::size_t names;
    };

    [[nodiscard]] Reached follow(const Path& path, Reached from) const;
    [[nodiscard]] Reached follow_other_spelling(const Path& path, Reached stuck) const;
    [[nodiscard]] TypePlace place_for(const NativeType& native) const;
    [[nodiscard]] Index find_type(std::span<const std::string> written) const;
    [[nodiscard]] Index find_unregistered(const TypePath& literal) const;
    [[nodiscard]] bool has_its_own_name(const Registration& known) const;
    void index_stem(std::uint32_t position);
    Index create_in_next_reserved_slot();
    Result<Entity> find_or_register(const NativeType& native, std::string_view path);
    Result<Entity> register_new_type(const NativeType& native, const TypePlace& place, ScopeRecord* scope);
    [[nodiscard]] const Type& type_of_field(const NativeType& native);
    Result<> give_type(Index entity, const Type& type);
    Result<> rename_type(Entity entity, std::string_view path);
    Result<> move_type(Entity entity, Path path);
    void index_registrations();

    std::vector<Registration> registrations_;
    FlatMap<std::uint64_t, std::uint32_t> registration_by_entity_;
    FlatMap<std::uint64_t, std::uint32_t> registration_by_stem_;  // of the last name in its literal path
    Index next_reserved_ = DontInherit.index + 1;
    IndexSet loaded_slots_;
    bool is_registering_ = false;
    Callback<void(const Error&)> error_handler_;
    AccessCheck access_check_ = nullptr;
    mutable QueryCacheHolder query_cache_;
    mutable QueryCacheHolder indexes_;
    std::vector<std::weak_ptr<SnapshotPart>> snapshot_parts_;
    std::unique_ptr<Scopes> scopes_;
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
