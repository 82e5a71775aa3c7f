// The storage's reads and edits of entities.
#include "kith/core/detail/storage.hpp"

#include <algorithm>

#include "kith/core/detail/write_log.hpp"

namespace kith::detail {

Directory::Directory(Allocator* from) : entities{from}, pages{from}, tables{from}, attention{} {
    for (FlatArray<std::byte*>& by_page : values) by_page = FlatArray<std::byte*>{from};
}

Storage::Storage(Index ordering_tag, Allocator* from)
    : Directory{from},
      ids_{from},
      in_relations_{from},
      in_sparse_sets_{from},
      ordering_tag_{ordering_tag},
      table_links_(from),
      tables_by_key_{from},
      free_tables_{from} {
    std::ranges::fill(attention, unknown_attention);
    tables.push_back(nullptr);
    table_links_.emplace_back(from);
    pages[RowPages::limbo] = {&table_for({}), root_id, 0};
}

Storage::~Storage() {
    destroy_values();
    clear();
}

void* Storage::value(Index entity, Index first, Index second) const {
    const IdRecord* record = id(first);
    if (!record) return nullptr;
    if (second == 0) return value(entity, *record);
    if (KITH_UNLIKELY(record->layout.pair_columns)) {
        const Column* column = column_of(entity, *record, second);
        return column ? column->at(row_of(entity)) : nullptr;
    }
    const Relation* pairs = record->relation.get();
    const std::uint32_t position = pairs ? pairs->find(entity, second) : Relation::absent;
    return position == Relation::absent ? nullptr : pairs->value(entity, position);
}

// Null if the entity lacks the id, or has it outside its table.
const Column* Storage::column_of(Index entity, const IdRecord& record, Index second) const {
    return second == 0 || record.layout.pair_columns ? table_of(entity).find(record.id, second) : nullptr;
}

bool Storage::enabled(Index entity, Index index) const {
    const Column* column = table_of(entity).find(index);
    return column ? !column->enabled || column->enabled->test(row_of(entity)) : has(entity, index);
}

Buffer<Table*, 64> Storage::tables_with(const IdRecord& record) const {
    Buffer<Table*, 64> holding;
    for (const TableId table : record.tables()) holding.push_back(tables[table]);
    std::ranges::sort(holding, [](const Table* a, const Table* b) { return visited_before(*a, *b); });
    return holding;
}

void Storage::holders(Index index, std::vector<Index>& out) const {
    const IdRecord* record = id(index);
    if (!record) return;
    if (record->sparse) record->sparse->holders(out);
    for (const Table* table : tables_with(*record))
        out.insert(out.end(), table->entities().begin(), table->entities().end());
}

void Storage::set_enabled(Index entity, Index index, bool on) {
    const IdRecord& record = *id(index);
    if (KITH_UNLIKELY(record.noted)) {
        if (record.watched) record.times->toggle(entity, now());
        log_change(record, {Change::Kind::toggled, entity, 0});
    }
    const Location at = locate(entity);
    at.table->column(index)->enabled->set(at.row, on);
    at.table->edited = ++edits_;
}

// In each edit of a pair, all that can run out of memory comes before the first change.

void* Storage::link(Index source, IdRecord& record, Index target) {
    if (!record.relation) make_relation(record);
    in_relations_.mark(source, record.relation_number);
    in_relations_.mark(target, record.relation_number);
    record.relation->edited = ++edits_;
    if (KITH_LIKELY(!record.noted && !record.layout.partitioned)) return record.relation->insert(source, target, now());

    Table& home = record.layout.partitioned ? neighbour(table_of(source), {record.id, target}) : table_of(source);
    if (record.layout.partitioned) make_room(home);
    stamp_gain(source, record, target);
    void* value = record.relation->insert(source, target, now());
    log_change(record, {Change::Kind::gained, source, target});
    const std::uint32_t row = move(source, home);
    return record.layout.pair_columns ? home.pair_column(record.id, target)->at(row) : value;
}

void Storage::unlink(Index source, IdRecord& record, std::uint32_t position) {
    Relation& pairs = *record.relation;
    const Index target = pairs.targets(source)[position].entity;
    const Relation::Removal removal = removal_from(target);
    pairs.prepare_removal(target, removal);
    if (KITH_UNLIKELY(record.noted || record.layout.partitioned)) {
        Table& home = record.layout.partitioned ? neighbour(table_of(source), {record.id, target}) : table_of(source);
        if (record.layout.partitioned) make_room(home);
        note_loss(source, record, target);
        // The pair's value goes last, as its destructor may read the world.
        if (record.layout.pair_columns) {
            pairs.edited = ++edits_;
            pairs.erase(source, position, removal);
        }
        move(source, home);
        if (record.layout.pair_columns) return;
    }
    pairs.edited = ++edits_;
    pairs.erase(source, position, removal);
}

void Storage::retarget(Index source, IdRecord& record, Index target) {
    Relation& pairs = *record.relation;
    const Index old_target = pairs.target(source);
    const Relation::Removal removal = removal_from(old_target);
    pairs.prepare_removal(old_target, removal);
    in_relations_.mark(target, record.relation_number);
    pairs.edited = ++edits_;
    if (KITH_LIKELY(!record.noted)) return pairs.retarget(source, target, removal);

    stamp_gain(source, record, target);
    pairs.retarget(source, target, removal);
    note_loss(source, record, old_target);
    log_change(record, {Change::Kind::gained, source, target});
}

Relation::Position Storage::position_of(Index source, const IdRecord& record, Index target) const {
    const Relation& pairs = *record.relation;
    const std::uint32_t in_targets = pairs.find(source, target);
    return {in_targets, pairs.targets(source)[in_targets].twin,
            static_cast<std::uint32_t>(pairs.source_links(target).size()), removal_from(target).keeps_order};
}

void Storage::put_back(Index source, IdRecord& record, Index target, Relation::Position position) {
    record.relation->edited = ++edits_;
    if (source != 0) record.relation->put_back_in_targets(source, position);
    if (target == 0) return;
    record.relation->put_back_in_sources(target, position);
    log_change(record, {Change::Kind::reordered, target, 0});
}

void Storage::swap_targets(IdRecord& record, Index source, std::uint32_t a, std::uint32_t b) {
    record.relation->edited = ++edits_;
    record.relation->swap_targets(source, a, b);
    // Readers know an order of targets only by their coming and going.
    for (const std::uint32_t place : {a, b}) {
        const Index target = record.relation->targets(source)[place].entity;
        log_change(record, {Change::Kind::lost, source, target});
        log_change(record, {Change::Kind::gained, source, target});
    }
}

void Storage::move_among_sources(IdRecord& record, Index source, Index target, std::uint32_t position) {
    record.relation->edited = ++edits_;
    record.relation->move_among_sources(source, target, position);
    log_change(record, {Change::Kind::reordered, target, 0});
}

void Storage::reorder(IdRecord& record, Index target, std::span<const Index> sources) {
    if (sources.empty()) return;
    record.relation->edited = ++edits_;
    record.relation->reorder(target, sources);
    log_change(record, {Change::Kind::reordered, target, 0});
}

void Storage::unlink_targets(Index source, IdRecord& record) {
    for (auto left = static_cast<std::uint32_t>(record.relation->targets(source).size()); left > 0; --left) {
        unlink(source, record, left - 1);
    }
}

void Storage::isolate(Index entity) {
    in_relations_.each(entity, [&](Index relation_id) {
        IdRecord& record = *id(relation_id);
        unlink_targets(entity, record);
        const Relation& pairs = *record.relation;
        for (auto links = pairs.source_links(entity); !links.empty(); links = pairs.source_links(entity)) {
            unlink(links.back().entity, record, links.back().twin);
        }
        if (record.layout.partitioned) delete_tables(record, entity);
    });
    in_relations_.clear(entity);
    if (IdRecord* record = id(entity)) delete_id(*record);
}

void Storage::erase(Index entity) {
    if (may_be_related(entity) || id(entity)) isolate(entity);
    if (in_sparse_sets_.any(entity)) {
        each_sparse(entity, [&](const IdRecord& record) { remove(entity, *id(record.id)); });
        in_sparse_sets_.clear(entity);
    }
    erase_row(entity);
}

Stamp* Storage::pooled_stamp(Index entity, const IdRecord& record, Index second) {
    if (second == 0) return record.sparse->stamp(entity);
    return record.relation->stamp(entity, record.relation->find(entity, second));
}

Stamp Storage::stamp(Index entity, Index first, Index second) const {
    const IdRecord& record = *id(first);
    if (const Column* column = column_of(entity, record, second)) return column->stamps->get(row_of(entity));
    if (const Stamp* pooled = pooled_stamp(entity, record, second)) return *pooled;
    const Tick added = record.times->added(entity, second);
    return {added, added};
}

void Storage::mark_write(Index entity, const IdRecord& record, Index second, Tick tick) const {
    if (record.writes) record.writes->append({&entity, 1}, second, entities.count());
    if (!record.watched) return;
    if (const Column* column = column_of(entity, record, second)) {
        column->stamps->touch(row_of(entity), 1, tick);
    } else if (Stamp* pooled = pooled_stamp(entity, record, second)) {
        pooled->changed = tick;
    }
}

}  // namespace kith::detail
