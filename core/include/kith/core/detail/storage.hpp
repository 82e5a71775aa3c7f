// All the entities, values and pairs of a world, with no policy: it does what it is told.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "kith/core/buffer.hpp"
#include "kith/core/callback.hpp"
#include "kith/core/detail/edit_lock.hpp"
#include "kith/core/detail/id_record.hpp"
#include "kith/core/detail/memberships.hpp"
#include "kith/core/detail/table.hpp"

namespace kith::detail {

class ValueCursor;

/// All the memory of a storage.
struct StorageUse {
    struct OfId {
        std::size_t holders = 0;
        MemoryUse alone;  ///< Its values as a component, with their toggle bits and stamps.
        MemoryUse in_pairs;
    };

    std::vector<std::pair<Index, OfId>> ids;  ///< In ascending order.
    MemoryUse entity_records;
    MemoryUse table_records;  ///< All that tables and ids take besides their values.
    MemoryUse logs;
};

/// An entity's archetype is its table plus its pairs. Tables hold components and tags; each relation holds its own
/// pairs, so that changing one moves no component and makes no table.
///
/// Entities are given by index and must be alive. Where an id is two indexes, `second` is 0 unless it is a pair.
/// Reads may run on many threads at once. Any edit invalidates pointers into columns and spans of links.
/// An edit of one id of one entity that runs out of memory changes nothing. A value's destructor runs with `lock` held,
/// and reads other values intact or as null.
class Storage : public Directory {
public:
    /// The sources of an entity that has `ordering_tag` keep their order.
    explicit Storage(Index ordering_tag = 0, Allocator* from = nullptr);
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;
    ~Storage();

    // ---- Ids ----

    /// Null for an entity that has never served as an id.
    [[nodiscard]] KITH_INLINE const IdRecord* id(Index index) const {
        return KITH_LIKELY(index < EntityIndex::low_slots) ? low_ids_[index] : ids_.get(index);
    }
    [[nodiscard]] KITH_INLINE IdRecord* id(Index index) {
        return const_cast<IdRecord*>(std::as_const(*this).id(index));
    }
    IdRecord& ensure_id(Index index) {
        IdRecord* record = id(index);
        return record ? *record : make_id(index);
    }
    /// Appends every entity that has an `IdRecord`, in ascending order.
    void all_ids(std::vector<Index>& out) const { ids_.keys(out); }
    /// Null for an entity that has never had a pair as a relation.
    [[nodiscard]] KITH_INLINE const Relation* relation(Index index) const {
        const IdRecord* record = id(index);
        return record ? record->relation.get() : nullptr;
    }
    /// The type of an id's values, or null if it has none.
    [[nodiscard]] const Type* type(Index first, Index second = 0) const {
        const IdRecord* record = id(first);
        return record ? record->value_type(second) : nullptr;
    }
    /// Whether an entity has the id, alone or as a relation.
    [[nodiscard]] bool in_use(Index index) const;
    /// Whether the id may be in use while it takes this layout: pairs without values can be partitioned at any time.
    [[nodiscard]] static bool can_adopt_in_use(const IdRecord& record, Layout layout) {
        layout.partitioned = record.layout.partitioned;
        return layout == record.layout && !layout.type;
    }
    /// Changes the layout of an id that is not in use, or that can adopt it in use.
    void configure(IdRecord& record, const Layout& layout);
    /// Rebuilds an id's values in a type of the same shape.
    void retype(IdRecord& record, const Type& type);
    /// Sets what bears on an id. The bits that follow from its layout and its stamps are added.
    void attend(IdRecord& record, Attention bits);
    /// Whether any of these concerns bears on the id.
    [[nodiscard]] KITH_INLINE bool needs(const IdRecord& record, Attention concerns) const {
        return ((record.attention | attention_to_all) & concerns) != 0;
    }

    // ---- Reading ----

    /// Whether the entity owns the id, switched on or not.
    [[nodiscard]] bool has(Index entity, Index first, Index second = 0) const {
        const IdRecord* record = id(first);
        return record && has(entity, *record, second);
    }
    [[nodiscard]] KITH_INLINE bool has(Index entity, const IdRecord& record, Index second = 0) const {
        if (second != 0) return record.relation && record.relation->find(entity, second) != Relation::absent;
        return record.sparse ? record.sparse->contains(entity) : table_of(entity).find(record.id) != nullptr;
    }
    /// The entity's own value, or null.
    [[nodiscard]] void* value(Index entity, Index first, Index second = 0) const;
    /// The same for a component.
    [[nodiscard]] KITH_INLINE void* value(Index entity, const IdRecord& record) const {
        if (record.sparse) return record.sparse->value(entity);
        const Location at = locate(entity);
        const Column* column = at.table->find(record.id);
        return column ? column->at(at.row) : nullptr;
    }
    /// Whether the entity owns the component or tag, and it is not switched off.
    [[nodiscard]] bool enabled(Index entity, Index index) const;
    /// The tables that have a component or tag, in the order of their keys.
    [[nodiscard]] Buffer<Table*, 64> tables_with(const IdRecord& record) const;
    /// Appends the entities that own a component or tag, in an order that depends on the state alone.
    void holders(Index index, std::vector<Index>& out) const;

    /// Calls `visit(const IdRecord&)` for each relation in which the entity may be a source or a target.
    template <class Visit>
    void each_relation(Index entity, Visit visit) const {
        in_relations_.each(entity, [&](Index index) { visit(*id(index)); });
    }
    /// Calls `visit(const IdRecord&)` for each sparse id that the entity has.
    template <class Visit>
    void each_sparse(Index entity, Visit visit) const {
        in_sparse_sets_.each(entity, [&](Index index) {
            if (const IdRecord& record = *id(index); record.sparse->contains(entity)) visit(record);
        });
    }
    /// Calls `visit(first, second)` for each id that the entity owns.
    template <class Visit>
    void each_id(Index entity, Visit visit) const {
        for (const Column& column : table_of(entity).columns()) visit(column.id, Index{0});
        each_sparse(entity, [&](const IdRecord& record) { visit(record.id, Index{0}); });
        each_relation(entity, [&](const IdRecord& record) {
            for (const Link& link : record.relation->targets(entity)) visit(record.id, link.entity);
        });
    }
    /// False if the entity is at neither end of any pair.
    [[nodiscard]] bool may_be_related(Index entity) const { return in_relations_.any(entity); }
    /// False if it is at neither end of any pair of this relation.
    [[nodiscard]] bool may_be_in(Index entity, const IdRecord& record) const {
        return in_relations_.is_marked(entity, record.relation_number);
    }
    /// Every entity with a `Relation`, and some zeros.
    [[nodiscard]] const std::vector<Index>& relations() const { return in_relations_.ids(); }
    /// Every entity with a `SparseSet`, and some zeros. Both lists are in the order in which an entity's ids are
    /// visited.
    [[nodiscard]] const std::vector<Index>& sparse_sets() const { return in_sparse_sets_.ids(); }

    // ---- Tables ----

    /// The table of entities without components or tags.
    [[nodiscard]] Table& root() const { return *tables[root_id]; }
    /// The table whose key is that of `from` with `part` added, or removed if it is there. Edges are cached.
    KITH_INLINE Table& neighbour(const Table& from, KeyPart part) {
        const Edge* edge = table_links_[from.id()].edges.find(pack(part.id, part.variant));
        return edge && is_current(*edge) ? *tables[edge->table] : make_edge(from, part);
    }
    /// The table with a sorted key, made if there is none.
    Table& table_for(std::span<const KeyPart> key);
    /// The tables of a partitioned pair, in no particular order.
    [[nodiscard]] std::span<const TableId> partition_tables(Index relation, Index target) const;

    /// Grows when a table is made or deleted.
    [[nodiscard]] std::uint64_t table_events() const { return table_events_; }

    // ---- Editing. Values that an edit adds are raw memory, which the caller constructs. ----

    /// After this, so many entities can come into the table without failing.
    KITH_INLINE void make_room(Table& table, std::uint32_t rows = 1) {
        if (KITH_UNLIKELY(table.size_ + rows > table.capacity_)) grow(table, table.size_ + rows);
    }
    /// Puts an entity that `entities` has just allocated in a table that has room, and returns its row.
    KITH_INLINE std::uint32_t place(Index entity, Table& table) {
        const std::uint32_t row = table.append(entity, now());
        entities.row(entity) = table.row_id(row);
        table.edited = ++edits_;
        if (KITH_UNLIKELY(table.logs_ != 0)) log_move(entity, {}, {&table, row});
        return row;
    }
    /// Moves an entity to another table, and returns its row.
    std::uint32_t move(Index entity, Table& to);
    /// Adds a component or tag that the entity lacks and that is not shared. Returns its value's memory, if any.
    KITH_INLINE void* add(Index entity, IdRecord& record) {
        if (!record.sparse) {
            if (KITH_LIKELY(!record.layout.sparse)) return add_to_table(entity, record);
            make_sparse_set(record);
        }
        SparseSet& set = *record.sparse;
        in_sparse_sets_.mark(entity, record.sparse_number);
        set.edited = ++edits_;
        return KITH_UNLIKELY(record.noted) ? add_noted(entity, record) : set.insert(entity, now());
    }
    /// Adds or replaces a shared component. `value` may be moved from.
    void set_shared(Index entity, IdRecord& record, void* value);
    /// Removes a component or tag that the entity has.
    KITH_INLINE void remove(Index entity, IdRecord& record) {
        if (!record.sparse) return remove_from_table(entity, record);
        if (KITH_UNLIKELY(record.noted)) note_loss(entity, record, 0);
        SparseSet& set = *record.sparse;
        set.edited = ++edits_;
        set.erase(entity);
    }
    /// Switches a toggled id that the entity has.
    void set_enabled(Index entity, Index index, bool on);

    /// Starts to load what adding a pair will touch, so that those cache misses overlap. The indexes may be anything.
    KITH_INLINE void prefetch_link(Index source, Index relation_id, Index target) const {
        if (const Relation* pairs = relation(relation_id)) pairs->prefetch(source, target);
        in_relations_.prefetch(target);
    }
    /// Adds a pair that is not there. Returns its value's memory, if any.
    void* link(Index source, IdRecord& record, Index target);
    /// Removes the pair at a position in the source's targets.
    void unlink(Index source, IdRecord& record, std::uint32_t position);
    /// Gives a source's only pair another target. The relation has no values, and is not partitioned.
    void retarget(Index source, IdRecord& record, Index target);
    void reorder(IdRecord& record, Index target, std::span<const Index> sources);
    /// Where a pair is, so that `put_back` can return it there. Positions must be pinned until then.
    [[nodiscard]] Relation::Position position_of(Index source, const IdRecord& record, Index target) const;
    /// Moves a pair that has just been linked again to where it was. An end that is 0 keeps it last.
    void put_back(Index source, IdRecord& record, Index target, Relation::Position position);
    /// As those of `Relation`.
    void swap_targets(IdRecord& record, Index source, std::uint32_t a, std::uint32_t b);
    void move_among_sources(IdRecord& record, Index source, Index target, std::uint32_t position);
    /// While it is set, lists of sources keep their holes.
    bool pins_positions = false;

    /// Takes an id, and its pairs, off every entity.
    void remove_everywhere(IdRecord& record);
    /// Removes every mention of the entity: its pairs, the pairs to it, and its uses as an id.
    void isolate(Index entity);
    /// Isolates an entity, destroys its values and frees its slot.
    void erase(Index entity);
    /// Whether nothing but its table mentions the entity.
    [[nodiscard]] KITH_INLINE bool is_only_a_row(Index entity) const {
        return !in_relations_.any(entity) && !in_sparse_sets_.any(entity) && !id(entity);
    }
    /// `erase`, for such an entity.
    void erase_row(Index entity);

    /// Makes an entity in a table for each place in `made`. The caller constructs their values.
    void create_rows(Table& table, std::span<Entity> made);
    /// `place` for each of these. The caller constructs their values.
    void place_rows(Table& table, std::span<const Index> placed);
    /// Exchanges all the relations for others, which come in the order of `relations()`. Each that the storage has must
    /// be among them, and the sources of a partitioned one must be in their tables. Readers of their logs start again.
    void adopt_relations(std::vector<Index> relation_ids, std::span<std::unique_ptr<Relation>> adopted);
    /// Gives a sparse id its place in `sparse_sets()`, as its first holder would.
    void ensure_sparse_set(IdRecord& record) {
        if (!record.sparse) make_sparse_set(record);
    }
    /// `erase_row` for every entity of a table.
    void erase_rows(Table& table);
    /// Takes a component or tag that is neither sparse nor shared off every entity.
    void remove_from_tables(const IdRecord& record);

    [[nodiscard]] bool wants_tidying() const { return edits_ >= next_tidy_; }
    /// Now and then, deletes the tables that have stayed empty and gives memory back. Call it between edits.
    void tidy();
    /// Does all of that at once.
    void shrink_to_fit();

    EditLock lock;
    /// Whether objects are being moved or destroyed in bulk. A destructor that runs then cannot loop over tables.
    [[nodiscard]] bool is_in_flux() const { return in_flux_; }

    /// Grows with every structural edit.
    [[nodiscard]] std::uint64_t edits() const { return edits_; }
    /// Grows when an `IdRecord` or one of its stores is made, changed or deleted.
    [[nodiscard]] std::uint64_t schema_version() const { return schema_version_; }
    void note_schema_change() {
        ++schema_version_;
        ++edits_;
    }

    // ---- The change log. Each of these gives a cursor at the present, and any thread that may read may call it. ----

    /// Who gains, loses and toggles an id or its pairs, by whatever route, and whose sources are reordered.
    [[nodiscard]] ChangeCursor follow_id(const IdRecord& record) const;
    /// The rows that arrive in a table and leave it.
    [[nodiscard]] ChangeCursor follow_rows(const Table& table) const;
    /// The entities that are made, destroyed and renamed.
    [[nodiscard]] ChangeCursor follow_entities() const;
    /// The tables that are made and deleted.
    [[nodiscard]] ChangeCursor follow_tables() const;
    /// Sets what is called for each entity that is about to leave its row, or to fill the gap. It must not throw.
    void listen_to_moves(Callback<void(Index)> listener) noexcept;
    /// Logs a change of name, which the layer above keeps.
    void note_rename(Index entity);

    // ---- Change tracking ----

    /// A cursor on the values of an id, whose first pull asks for a rebuild. It is an edit: no loop may be running.
    [[nodiscard]] ValueCursor follow_values(Entity id_entity);
    [[nodiscard]] bool has_write_logs() const { return !write_logs_.empty(); }

    /// The stamp for a change made now.
    [[nodiscard]] Tick now() const { return clock_.load(std::memory_order_relaxed) + 1; }
    /// For a run that asks for changes: returns a tick that no earlier change is after, and every later one is.
    Tick advance_clock() const { return clock_.fetch_add(1, std::memory_order_relaxed) + 1; }
    /// Starts keeping stamps for an id. All its present values count as new.
    void watch(IdRecord& record);
    /// Watches an entity that has come back to life, if it was watched before.
    void resume_watching(Index index);
    /// The stamp of a watched id that the entity has.
    [[nodiscard]] Stamp stamp(Index entity, Index first, Index second = 0) const;
    /// Marks an id that the entity has as changed, if anyone must hear of that.
    void touch(Index entity, const IdRecord& record, Index second, Tick tick) const {
        if (record.marks_writes()) mark_write(entity, record, second, tick);
    }
    /// Notes that the entity loses a column, if that is watched. `remove` does so, but `move` does not.
    KITH_INLINE void stamp_loss(Index entity, const IdRecord& record) const {
        if (KITH_UNLIKELY(record.watched)) record.times->lose(entity, 0, now());
    }

    // ---- The whole ----

    /// Becomes an exact copy, in its own buffers. Values that cannot be copied are default-constructed. Ids that
    /// have ever been watched here are watched if they are alive, with every value new.
    /// If memory runs out, it is left without entities, and can only be destroyed.
    void assign(const Storage& other);
    /// Destroys the values that have destructors. After this it can only be assigned to, or destroyed.
    void destroy_values() noexcept;
    /// It costs a step for each id and for each column of each table.
    [[nodiscard]] StorageUse memory_use() const;
    /// The first broken invariant, or an empty string.
    [[nodiscard]] std::string audit() const;

private:
    static constexpr TableId root_id = 1;
    static constexpr auto unknown_attention = static_cast<Attention>(~0U);
    // Making a table brings the next sweep this many edits closer, so that churn leaves few empty ones.
    static constexpr std::uint64_t edits_per_new_table = 1024;

    class Flux {
    public:
        explicit Flux(Storage& storage)
            : storage_{storage}, held_{storage.lock}, was_in_flux_{std::exchange(storage.in_flux_, true)} {}
        Flux(const Flux&) = delete;
        Flux& operator=(const Flux&) = delete;
        ~Flux() { storage_.in_flux_ = was_in_flux_; }

    private:
        Storage& storage_;
        EditLock::ForEditing held_;
        bool was_in_flux_;
    };

    struct Edge {
        TableId table;
        std::uint64_t serial;  // the table may have been deleted since
    };
    struct TableLinks {
        explicit TableLinks(Allocator* from) : edges{from}, positions(from) {}

        FlatMap<std::uint64_t, Edge> edges;
        Vector<std::uint32_t> positions;  // for each part of the key, in its id's `tables_by_target`
    };

    struct FollowedId {
        Entity id;
        std::shared_ptr<WriteLog> writes;
    };

    template <class T, class... Args>
    [[nodiscard]] std::unique_ptr<T> make(Args&&... arguments) const {
        return std::unique_ptr<T>{new (allocator()) T(std::forward<Args>(arguments)...)};
    }
    IdRecord& make_id(Index index);
    void attach_write_log(IdRecord& record);
    void drop_unread_write_logs();
    void guard_pools(IdRecord& record) const;
    void make_relation(IdRecord& record);
    void make_sparse_set(IdRecord& record);
    void repartition(IdRecord& record);
    // Calls `visit(Table&, KeyPart)` for each column of the id's values, its pairs' included.
    template <class Visit>
    void each_column(const IdRecord& record, Visit visit);
    void delete_stores(IdRecord& record);
    void delete_id(IdRecord& record);

    void* add_to_table(Index entity, const IdRecord& record);
    void remove_from_table(Index entity, const IdRecord& record);
    void* add_noted(Index entity, IdRecord& record);
    [[nodiscard]] Relation::Removal removal_from(Index target) const {
        return {ordering_used_ && table_of(target).find(ordering_tag_), pins_positions};
    }
    void unlink_targets(Index source, IdRecord& record);
    void leave_row(Index entity, Table* to, std::uint32_t to_row);
    void leave_row_slowly(Index entity, Table* to, std::uint32_t to_row);
    [[nodiscard]] static bool is_plain(const Table& table);
    void move_rows_of_bytes(Table& from, Table& to);
    void arrive(Index entity, const Table* to, std::uint32_t to_row);
    void grow(Table& table, std::uint32_t rows);
    std::uint32_t move_to_other(Index entity, Table& to);
    void mark_write(Index entity, const IdRecord& record, Index second, Tick tick) const;
    [[nodiscard]] const Column* column_of(Index entity, const IdRecord& record, Index second) const;
    [[nodiscard]] static Stamp* pooled_stamp(Index entity, const IdRecord& record, Index second);

    void stamp_gain(Index entity, const IdRecord& record, Index target) const;
    void note_loss(Index entity, const IdRecord& record, Index target) const;
    void log_change(const IdRecord& record, Change change) const;
    void log_move(Index entity, Location from, Location to) const;
    void log_row(const Table& table, Change change, const Table* other) const;

    [[nodiscard]] bool is_current(const Edge& edge) const {
        return tables[edge.table] && tables[edge.table]->serial() == edge.serial;
    }
    Table& make_edge(const Table& from, KeyPart part);
    [[nodiscard]] std::unique_ptr<Table> make_table(TableId table_id, std::uint64_t serial,
                                                    std::span<const KeyPart> key);
    void point_at_shared_values(Table& table) const;
    void list_table(TableId table_id, std::span<const KeyPart> key);
    void unlist_table(KeyPart part, std::uint32_t position);
    void delete_tables(const IdRecord& record, Index list);
    void delete_table(TableId table_id);
    void log_table(TableId table_id);
    void trim();
    void sweep(std::uint64_t idle_since);
    void shrink(Table& table);
    void shrink(IdRecord& record) const;
    void delete_ids() noexcept;
    void clear() noexcept;
    void assign_ids(const Storage& other);
    void assign_tables(const Storage& other);

    IndexMap<IdRecord*> ids_;
    IdRecord* low_ids_[EntityIndex::low_slots]{};  // those of `ids_` that C++ types have, even when that is hashed
    Memberships in_relations_;
    Memberships in_sparse_sets_;
    Index ordering_tag_;
    bool ordering_used_ = false;
    bool in_flux_ = false;
    std::vector<Entity> watched_;         // sorted; the dead too, which a restore can bring back
    std::vector<FollowedId> write_logs_;  // the same

    Vector<TableLinks> table_links_;  // by table id
    FlatMap<std::uint64_t, TableId> tables_by_key_;
    FlatArray<TableId> free_tables_;  // has room for every table
    std::uint64_t table_events_ = 0;
    std::uint64_t next_serial_ = 1;

    mutable std::mutex following_;
    mutable ChangeTopic entity_log_;
    mutable ChangeTopic table_log_;
    Callback<void(Index)> move_listener_;  // while there is one, every table logs its ids

    std::uint64_t edits_ = 0;
    std::uint64_t last_sweep_ = 0;
    std::uint64_t next_sweep_ = 0;
    std::uint64_t next_tidy_ = 0;
    std::uint64_t schema_version_ = 0;
    mutable std::atomic<Tick> clock_ = 0;
};

}  // namespace kith::detail
