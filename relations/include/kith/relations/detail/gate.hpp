// The one way to change a world. Outside it the storage, the names and the labels are const.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kith/core/detail/scratch.hpp"
#include "kith/core/detail/storage.hpp"
#include "kith/core/detail/value_cursor.hpp"
#include "kith/relations/commands.hpp"
#include "kith/relations/detail/attachment.hpp"
#include "kith/relations/detail/base_skips.hpp"
#include "kith/relations/detail/journal.hpp"
#include "kith/relations/detail/labels.hpp"
#include "kith/relations/detail/names.hpp"
#include "kith/relations/detail/observers.hpp"
#include "kith/relations/detail/traits.hpp"
#include "kith/relations/detail/witness.hpp"
#include "kith/relations/world.hpp"

namespace kith::detail {

struct Image;
class Retyping;

/// All that a snapshot holds.
struct Contents {
    explicit Contents(Allocator* allocator) : storage{Ordered.index, allocator}, names{allocator}, labels{allocator} {}

    std::shared_ptr<TypeRegistry> types;  // the world's own, which must outlive the values
    Storage storage;
    Names names;
    Labels labels;

    void assign(const Contents& other);

    // `Gate` and `ContentsView` both answer with these.
    [[nodiscard]] KITH_INLINE Traits traits(Index index) const {
        const IdRecord* record = storage.id(index);
        return record ? record->traits : 0;
    }
    [[nodiscard]] KITH_INLINE std::span<const Link> targets(Index entity, Index relation) const {
        const Relation* pairs = storage.relation(relation);
        return pairs ? pairs->targets(entity) : std::span<const Link>{};
    }
    [[nodiscard]] KITH_INLINE Linked sources(Index entity, Index relation) const {
        const Relation* pairs = storage.relation(relation);
        return pairs ? pairs->sources(entity) : Linked{};
    }
    [[nodiscard]] KITH_INLINE Index parent(Index entity) const {
        const auto links = targets(entity, ChildOf.index);
        return links.empty() ? 0 : links[0].entity;
    }
};

/// An edit is: `check_unlocked()`, the rulebook's checks, raw edits, then `finish()`.
///
/// Raw edits check nothing and apply no trait: no `With`, mirror, replacement or instantiation. They do keep names and
/// cached traits right, queue events, and write the journal. One that runs out of memory changes nothing; an edit of
/// several goes inside `atomically` or `irreversibly`. Raw edits of a trait need an id that is not in use, so give
/// traits first.
class Gate {
public:
    Gate(const Gate&) = delete;
    Gate& operator=(const Gate&) = delete;

    // ---- Reading ----

    [[nodiscard]] const Storage& storage() const { return contents_.storage; }
    [[nodiscard]] const Names& names() const { return contents_.names; }
    [[nodiscard]] const Labels& labels() const { return contents_.labels; }
    [[nodiscard]] TypeRegistry& types() const { return *contents_.types; }
    [[nodiscard]] const Contents& contents() const { return contents_; }
    [[nodiscard]] World& world() const { return world_; }
    /// The version of the user's data, as of the last load. A save writes it again.
    [[nodiscard]] std::uint32_t data_version() const { return data_version_; }

    [[nodiscard]] bool alive(Entity entity) const { return storage().entities.alive(entity); }
    [[nodiscard]] Entity handle(Index index) const { return storage().entities.handle(index); }
    [[nodiscard]] Id handle(Index first, Index second) const { return id_of(handle(first), handle(second)); }
    [[nodiscard]] Traits traits(Index index) const { return contents_.traits(index); }
    [[nodiscard]] bool owns(Attachment at) const { return storage().has(at.entity, at.first, at.second); }
    /// The entity's own value, or null.
    [[nodiscard]] void* value(Attachment at) const { return storage().value(at.entity, at.first, at.second); }
    /// The entity's own targets in a relation.
    [[nodiscard]] std::span<const Link> targets(Index entity, Index relation) const {
        return contents_.targets(entity, relation);
    }
    [[nodiscard]] Linked sources(Index entity, Index relation) const { return contents_.sources(entity, relation); }
    /// 0 for a root.
    [[nodiscard]] Index parent(Index entity) const { return contents_.parent(entity); }
    /// Whether any id has ever had the `Cleanup` trait.
    [[nodiscard]] bool has_cleanup() const { return cleanup_signature_ != 0; }
    /// Whether any id has ever had a type that cannot be copied.
    [[nodiscard]] bool has_uncopyable_type() const { return has_uncopyable_type_; }
    /// Whether the entity was destroyed, and lives on for its `Cleanup` components.
    [[nodiscard]] bool lingers(Index entity) const {
        return KITH_UNLIKELY(has_cleanup()) && storage().table_of(entity).find(Destroyed.index) != nullptr;
    }
    /// Whether any of these concerns bears on the ids that start with this entity.
    [[nodiscard]] bool needs(Index first, Attention concerns) { return storage().needs(record(first), concerns); }
    /// Whether one bears on every id.
    [[nodiscard]] bool all_need(Attention concerns) const { return (storage().attention_to_all & concerns) != 0; }

    // ---- Locking ----

    [[nodiscard]] bool locked() const { return storage().lock.is_held(); }
    [[nodiscard]] KITH_INLINE Result<> check_unlocked() const { return locked() ? locked_error() : Result<>{}; }
    /// Refuses a world that ran out of memory in an edit that could not be taken back.
    [[nodiscard]] Result<> check_whole() const { return is_broken_ ? locked_error() : Result<>{}; }

    /// Refuses structural edits while it lives. Any thread may hold one.
    class Lock : EditLock::ForReading {
    public:
        explicit Lock(const Gate& gate) : ForReading{gate.storage().lock} {}
    };

    /// Whether a run of a query must call `admits_run` first.
    [[nodiscard]] bool guards_runs() const { return storage().is_in_flux() || all_need(attention::journal); }
    /// False if the tables cannot be looped over now, from a destructor. The run may write the values of these ids.
    [[nodiscard]] bool admits_run(std::span<const Index> written);

    // ---- Raw edits (gate.cpp) ----

    /// The record of an entity that serves, or is about to serve, as an id.
    const IdRecord& record(Index first) { return writable(first); }
    /// Starts to keep the stamps that change filters read.
    void track_changes(Index first) { contents_.storage.watch(writable(first)); }
    /// Starts to tell which values of an id may have changed. No loop may be running.
    [[nodiscard]] ValueCursor follow_values(Entity id) { return contents_.storage.follow_values(id); }

    /// A new entity with no ids.
    Index create() { return create_in(storage().root()); }
    /// A new entity with these distinct components and tags, placed in its table in one step.
    Index create(std::span<const Addition> additions);
    /// A new entity with no ids in a reserved slot, which is free.
    void create_reserved(Index slot);
    /// Adds an id, or replaces its value if one is given.
    void put(Attachment at, const Initializer& value = {});
    /// `put`, for an id that the entity is known to lack.
    void insert(Attachment at, const Initializer& value = {}) { insert(at, record(at.first), value); }
    void insert(Attachment at, const IdRecord& id, const Initializer& value);
    /// `put`, for an id that the entity is known to own.
    void overwrite(Attachment at, const Initializer& value);
    /// As `put` for each of these distinct ids, and `take` for the owned components and tags in `removals`, with one
    /// move between tables.
    void put_all(Index entity, std::span<const Addition> additions, std::span<const Index> removals = {});
    /// Gives an entity, or with 0 a new one, copies of the columns that the original has and it lacks, less those of
    /// ids with these traits. Returns the entity; or 0, having done nothing, if one of them is more than bytes that
    /// nobody observes.
    Index copy_columns(Index entity, Index original, Traits kept_back);
    /// Removes an id that the entity owns. Call `announce_removal` first.
    void take(Attachment at);
    /// Gives an entity's only pair of a relation the target of `at`, if that is all there is to do: the relation has no
    /// values, tables, observers or journal. Says whether it did.
    bool retarget(Attachment at, const IdRecord& id);
    void toggle(Index entity, Index id, bool on);
    /// Puts a target's sources in this order, which lists each of them once.
    void reorder(Index target, Index relation, std::span<const Index> order);
    /// Names an entity under its present parent; empty text takes the name away.
    void rename(Index entity, const std::string& name);
    /// Makes an entity that is not in use a component. An enum's constants are the caller's to create.
    void set_type(Index entity, const Type& type);
    /// Makes a run-time component that is not in use a tag.
    void clear_type(Index entity) { change_type(entity, nullptr); }
    /// Carries the values of an id that is in use over to a type of the same shape. It is not journaled.
    void retype(Index entity, const Type& type);
    /// Says that a type's description has changed.
    void note_schema_change() { contents_.storage.note_schema_change(); }
    /// Recomputes an entity's cached traits from its ids.
    void refresh_traits(Index entity);
    void reserve_label(std::uint64_t label) { contents_.labels.reserve(label); }
    /// Gives a reserved label to a new entity.
    void assign_label(std::uint64_t label, Index entity) { contents_.labels.assign(label, handle(entity)); }
    /// Gives an entity a label that no other has, or with nothing its computed one.
    void relabel(Index entity, std::optional<std::uint64_t> label);
    /// Keeps the entities yet to be made from having this computed label. Unlike `reserve_label`, it leaves it unused.
    void avoid_label(std::uint64_t label) { contents_.labels.avoid(label); }
    void set_data_version(std::uint32_t version) { data_version_ = version; }

    /// Frees an entity, and removes every mention of it. It queues no event, and needs `irreversibly`.
    void erase(Index entity);
    /// As `erase`, but the entity lives on without a name, with those of its components and tags that `stays` accepts.
    void strip(Index entity, FunctionRef<bool(Index)> stays);
    /// Becomes a copy of what a snapshot holds. It needs `irreversibly`.
    void assign(const Contents& contents);
    /// Takes a whole world's worth of columns and relations out of an image. It needs `irreversibly`, and no savepoint.
    void install(Image& image);

    /// A value for the caller to write, marked as changed; null if the entity has none of its own.
    void* value_for_writing(Attachment at, const IdRecord& id);

    // ---- Replacing types (retype.cpp) ----

    using ValueCheck = FunctionRef<Result<>(const Type& old, const void* value)>;
    /// Checks that the traits suit the successors, and asks about each value that would move: the world's, its
    /// snapshots' and its keepers'. No savepoint may be open.
    Result<> check_retyping(const Retyping& retyping, ValueCheck check);
    /// Moves all those values. It is not journaled, and queues no event.
    void retype(Retyping& retyping);

    // ---- Short cuts (shortcuts.cpp) ----

    World::Claim claim(Entity entity, Entity component, bool overwrites);
    void announce_set(Entity entity, Entity component, const void* value);
    bool remove_unruled(Entity entity, Entity component);
    bool destroy_unruled(Entity entity);
    Entity claim_row(const TypeList& types, void** memory);
    bool claim_rows(const TypeList& types, std::span<Entity> made, void** memory);
    /// Whether destroying an entity of this table is no more than erasing its row, if `is_only_a_row` holds of it.
    [[nodiscard]] bool destroys_unruled(const Table& table) const;
    [[nodiscard]] KITH_INLINE bool is_only_a_row(Index entity) const {
        return storage().is_only_a_row(entity) && !names().has(entity) && !labels().is_from_file(entity);
    }
    /// Destroys all the entities of such a table, of each of which that holds.
    void destroy_rows(Table& table) { contents_.storage.erase_rows(table); }
    bool remove_all_unruled(Index id);

    // ---- Events (events.cpp) ----

    ObserverId observe(Trigger trigger, Id id, Callback<void(const Event&)> callback, ObserveOptions options);
    void unobserve(ObserverId observer);
    [[nodiscard]] const Observers& observers() const { return observers_; }
    void set_binary_of(ObserverId observer, const void* binary) { observers_.set_binary(observer, binary); }
    [[nodiscard]] bool has_observers() const { return observers_.size() != 0; }
    /// Whether any observer may have to hear of a deletion.
    [[nodiscard]] bool hears_of_deletions() const {
        return observers_.any_of(attention::observed_remove | attention::observed_edit | attention::observed_destroy);
    }
    /// Tells observers, now, that an entity is about to lose an id.
    void announce_removal(Attachment at) {
        if (KITH_UNLIKELY(needs(at.first, attention::observed_remove))) announce_observed_removal(at);
    }
    /// Tells observers, now, that an entity is about to be destroyed.
    void announce_destruction(Index entity) {
        if (all_need(attention::observed_destroy)) notify(before_destroy, handle(entity), Any);
    }
    /// Queues the event for an id that the entity is about to lose other than by `take`.
    void note_loss(Attachment at);
    /// Calls observers now, with the world locked. Returns whether one asked to stop.
    bool notify(Trigger trigger, Entity entity, Id id, const void* value = nullptr, Entity origin = {});
    /// Ends an edit: delivers its events, runs the commands that observers record, and tidies the storage.
    void finish() {
        if (!events_.empty() || !observer_commands_.empty()) deliver();
        tidy();
    }
    /// Passes an edit's result on, after `finish` if it succeeded and was free to change the structure.
    Result<> finished(Result<> result) {
        if (result && !locked()) finish();
        return result;
    }
    void discard_events() { events_.clear(); }
    void set_chain_limit(std::uint64_t commands) { chain_limit_ = commands; }

    // ---- Taking edits back (journal.cpp, rollback.cpp) ----

    /// Runs raw edits. If an exception ends them, they are taken back.
    void atomically(FunctionRef<void()> edits);
    /// The same, but if they succeed, no transaction takes them back. Witnesses are not told of them.
    void atomically_for_good(FunctionRef<void()> edits);
    /// Runs raw edits that cannot be taken back. An exception breaks the world. If it is for lack of memory, the
    /// error handler hears.
    void irreversibly(FunctionRef<void()> edits);
    /// Makes the world refuse every edit, query, snapshot and save from now on.
    void mark_broken();
    /// The same, and tells the error handler.
    [[noreturn]] void break_down();

    [[nodiscard]] const Journal& journal() const { return journal_; }
    void open_savepoint(bool is_transaction);
    /// Keeps the edits since the innermost savepoint.
    void release_savepoint() noexcept;
    /// Takes them back, and queues the events of that.
    void roll_back();
    /// Frees, in a copy of the contents, the slots that open transactions hold back.
    void recycle_held_slots(Contents& copy) const;

    // ---- Witnesses (witnesses.cpp) ----

    /// Neither may be called while the world is locked, nor the first inside a savepoint.
    void add_witness(Witness& witness);
    void remove_witness(Witness& witness) noexcept;
    [[nodiscard]] bool has_witnesses() const { return !witnesses_.empty(); }
    /// For an edit that takes an entity's values out before it calls `erase`.
    void announce_erasure(Index entity) { tell_witnesses(&Witness::before_erasure, entity); }
    /// Brings entities back with no ids, under their old handles. Their slots are empty, and no savepoint is open. It
    /// needs `irreversibly`, and costs as much as there are slots that were freed after theirs.
    /// Unless it `rewinds`, no later entity of such a slot gets a handle that has been given out.
    void revive(std::span<const Entity> dead, bool rewinds);
    /// Makes these the handles of the next entities, in this order. Their slots are empty, distinct and not reserved.
    void reissue(std::span<const Entity> dead);
    /// Keeps those empty slots from any new entity, for good, so that `revive` will find them empty.
    void retire_slots(std::span<const Entity> dead);
    // Each of these three changes an order that no file keeps, and is not journaled.
    /// Has two entities of one table trade rows. It needs `irreversibly`.
    void swap_rows(Index a, Index b);
    /// Has a pair trade places with its source's pair to another target.
    void swap_targets(Attachment at, Index other_target);
    /// Has a pair trade places with the one at a position among its target's sources.
    void move_among_sources(Attachment at, std::uint32_t position);

    // ---- Memory (upkeep.cpp) ----

    void tidy() {
        if (KITH_UNLIKELY(storage().wants_tidying())) tidy_now();
    }
    void shrink_to_fit();
    /// For the lists of a structural edit. A reader must not use it, as readers run on several threads.
    [[nodiscard]] ScratchShelf& scratch() const { return scratch_; }
    /// That of the journal and of the queue of events.
    [[nodiscard]] MemoryUse memory_use_of_queues() const;
    /// Keeps the observers of the entities that a snapshot holds, for as long as it lasts. Any reader may call it.
    void note_snapshot(const std::shared_ptr<const Contents>& snapshot) const;
    [[nodiscard]] const BaseSkips& base_skips() const { return base_skips_; }
    void remember_alike(Index base, Index last_alike);

protected:
    Gate(World& owner, Allocator* allocator, Callback<const Type&(const NativeType&)> register_type);
    ~Gate() = default;
    /// Destroys the values and the observers, while the rest of the world can still be read.
    void end() noexcept;

private:
    class Installer;
    class Rollback;

    struct QueuedEvent {
        Trigger trigger;
        Entity entity;
        Id id;
    };
    // Where one form of `World::spawn` puts its values.
    struct SpawnPlan {
        const TypeList* types = nullptr;
        std::uint64_t version = 0;  // of the schema, the tables and the observers, when it was made
        Table* table = nullptr;     // null if rules or observers bear on the spawn
        std::vector<const Column*> columns;
    };
    // How the columns of a row of `from` are copied to an entity in `start`.
    struct CopyPlan {
        const Table* from = nullptr;
        const Table* start = nullptr;
        Traits kept_back = 0;
        std::uint64_t version = 0;
        Table* to = nullptr;  // null if copying bytes will not do
        std::vector<std::pair<const Column*, const Column*>> columns;
    };
    static constexpr std::size_t copy_plan_count = 256;
    class Staging;

    IdRecord& writable(Index first) {
        IdRecord* known = contents_.storage.id(first);
        return KITH_LIKELY(known != nullptr) ? *known : make_record(first);
    }
    IdRecord& make_record(Index first);
    void refresh_attention(IdRecord& record);
    void refresh_attention_to_all();
    void note_observers_of(Entity first);
    [[nodiscard]] Traits declared_traits(Index entity) const;
    void create_builtins();
    [[nodiscard]] Error locked_error() const;

    Index create_in(Table& table);
    Index allocate() {
        const Index entity = contents_.storage.entities.allocate();
        return KITH_LIKELY(labels().first_generation(entity) == 0) ? entity : skip_taken_labels(entity);
    }
    Index skip_taken_labels(Index entity);
    [[nodiscard]] Table& table_for_additions(Table& start, std::span<const Addition> additions);
    void move_and_fill(Index entity, std::span<const Addition> additions, std::span<const Index> removals);
    void fill(Index entity, const Table& before, std::span<const Addition> additions);
    void put_outside_columns(Index entity, const Table& before, std::span<const Addition> additions);
    void* attach(Attachment at, IdRecord& record);
    void attach_object(Attachment at, IdRecord& record, const Initializer& value);
    void detach(Attachment at, IdRecord& record);
    void abandon(Attachment at, IdRecord& record) noexcept;
    void put_shared(Index entity, IdRecord& record, const Initializer& value);
    void overwrite_object(Attachment at, IdRecord& record, const Initializer& value);
    [[nodiscard]] static Pool& pool_of(Attachment at, IdRecord& record);
    [[nodiscard]] static std::uint32_t slot_of(Attachment at, const IdRecord& record);
    void after_edit_of(Attachment at);
    void update_what_follows_from(Attachment at);

    // A raw edit that anyone attends to calls `make_room_for_notes` before it changes anything, and notes afterwards.
    void make_room_for_notes(std::size_t edits);
    void note_creation(Index entity);
    void note_gain(Attachment at, const IdRecord& record);
    void queue(Attachment at, const IdRecord& record, Attention triggers);
    void announce_observed_removal(Attachment at);
    void deliver();
    void run_observer_commands();
    void note_link_of_chain(Id id);

    [[nodiscard]] bool journals(Attachment at) const { return journal_.is_open() && journal_.needs_entry(at); }
    void write_down(Journal::Kind kind, Attachment at, Journal::Detail detail);
    void write_down_value(Journal::Kind kind, Attachment at);
    void write_down_overwritten(Attachment at);
    void write_down_loss(Attachment at, IdRecord& record);
    void detach_journaled(Attachment at, IdRecord& record);
    void strip_journaled(Index entity, FunctionRef<bool(Index)> stays, bool leaves_columns);
    void erase_journaled(Index entity);
    void copy_before_writing(Attachment at);
    void forget_entries(const Journal::Savepoint& from, bool were_kept) noexcept;

    [[nodiscard]] Journal::OldEntity old_entity(Index entity) const;

    template <class... Args>
    KITH_INLINE void tell_witnesses(void (Witness::*news)(Args...), std::type_identity_t<Args>... arguments) {
        if (KITH_LIKELY(witnesses_.empty()) || edits_for_good_ != 0) return;
        tell_each_witness([&](Witness& witness) { (witness.*news)(arguments...); });
    }
    void tell_each_witness(FunctionRef<void(Witness&)> news);
    void listen_to_moves();
    void take_off_free_list(std::span<const Entity> dead);
    void change_type(Index entity, const Type* type);
    void announce_retyping(const Retyping& retyping);

    SpawnPlan* spawn_plan(const TypeList& types);
    void plan_spawn(const TypeList& list, SpawnPlan& plan);
    void plan_copy(const Table& from, Table& start, Traits kept_back, CopyPlan& plan);
    [[nodiscard]] std::uint64_t plan_version() const {
        return storage().schema_version() + storage().table_events() + observer_changes_;
    }
    void tidy_now();
    [[nodiscard]] std::vector<std::shared_ptr<const Contents>> live_snapshots() const;
    void end_orphaned_observers();
    void forget_base_skips();

    Contents contents_;
    World& world_;
    std::uint32_t data_version_ = 0;
    std::uint64_t cleanup_signature_ = 0;  // of every id that has had the trait, and of `Destroyed`
    bool has_uncopyable_type_ = false;
    bool is_broken_ = false;

    Observers observers_;
    std::uint64_t observer_changes_ = 0;
    FlatArray<QueuedEvent> events_;
    Commands observer_commands_;
    bool running_observer_commands_ = false;
    std::uint64_t chain_limit_ = default_chain_limit;
    std::vector<Id> chain_;  // the last few ids whose observers recorded commands, the latest last

    Journal journal_;
    std::vector<Witness*> witnesses_;
    unsigned edits_for_good_ = 0;            // how many calls of `atomically_for_good` are running
    std::array<SpawnPlan, 64> spawn_plans_;  // a cache, by the hash of the types
    std::vector<CopyPlan> copy_plans_;       // a cache, by the hash of the tables
    BaseSkips base_skips_;

    mutable ScratchShelf scratch_;
    Slack names_slack_;
    std::uint64_t next_orphan_search_ = 0;
    std::size_t most_entities_ = 0;  // since the last such search
    mutable std::mutex among_readers_;
    mutable std::vector<std::weak_ptr<const Contents>> snapshots_;
};

}  // namespace kith::detail
