// The storage's reads and edits of entities.
#include "kith/core/detail/storage.hpp"

#include <algorithm>

namespace kith::detail {

Storage::Storage(Index ordering_tag) : ordering_tag_{ordering_tag} {
    tables.push_back(nullptr);
    table_links_.emplace_back();
    table_for({});
}

Storage::~Storage() {
    for (const Table* table : tables) delete table;
    ids_.each([](Index, const IdRecord* record) { delete record; });
}

void* Storage::value(Index entity, Index first, Index second) const {
    if (second != 0) {
        const Relation* pairs = relation(first);
        const std::uint32_t position = pairs ? pairs->find(entity, second) : Relation::absent;
        return position == Relation::absent ? nullptr : pairs->value(entity, position);
    }
    const IdRecord* record = id(first);
    return record ? value(entity, *record) : nullptr;
}

bool Storage::enabled(Index entity, Index index) const {
    const Column* column = table_of(entity).find(index);
    return column ? !column->enabled || column->enabled->test(row_of(entity)) : has(entity, index);
}

void Storage::holders(Index index, std::vector<Index>& out) const {
    const IdRecord* record = id(index);
    if (!record) return;
    if (record->sparse) record->sparse->holders(out);
    std::vector<const Table*> holding;
    for (const TableId table : record->tables()) holding.push_back(tables[table]);
    std::ranges::sort(holding, [](const Table* a, const Table* b) { return visited_before(*a, *b); });
    for (const Table* table : holding) out.insert(out.end(), table->entities().begin(), table->entities().end());
}

void Storage::set_enabled(Index entity, Index index, bool on) {
    Table& table = table_of(entity);
    table.find(index)->enabled->set(row_of(entity), on);
    table.edited = ++edits_;
    const IdRecord& record = *id(index);
    if (KITH_LIKELY(!record.noted)) return;
    if (record.watched) record.times->toggle(entity, now());
    log_change(record, {Change::Kind::toggled, entity, 0});
}

void* Storage::link(Index source, IdRecord& record, Index target) {
    if (!record.relation) make_relation(record);
    if (record.layout.partitioned) move(source, neighbour(table_of(source), {record.id, target}));
    in_relations_.mark(source, record.relation_number);
    in_relations_.mark(target, record.relation_number);
    record.relation->edited = ++edits_;
    if (KITH_UNLIKELY(record.noted)) note_gain(source, record, target);
    return record.relation->insert(source, target, now());
}

void Storage::unlink(Index source, IdRecord& record, std::uint32_t position) {
    Relation& pairs = *record.relation;
    const Index target = pairs.targets(source)[position].entity;
    if (record.layout.partitioned) move(source, neighbour(table_of(source), {record.id, target}));
    pairs.edited = ++edits_;
    if (KITH_UNLIKELY(record.noted)) note_loss(source, record, target);
    pairs.erase(source, position, is_ordered(target));
}

void Storage::retarget(Index source, IdRecord& record, Index target) {
    Relation& pairs = *record.relation;
    in_relations_.mark(target, record.relation_number);
    pairs.edited = ++edits_;
    if (KITH_UNLIKELY(record.noted)) {
        note_loss(source, record, pairs.target(source));
        note_gain(source, record, target);
    }
    pairs.retarget(source, target, is_ordered(pairs.target(source)));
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
    each_relation(entity, [&](IdRecord& record) {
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
        each_sparse(entity, [&](IdRecord& record) { remove(entity, record); });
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
    if (second == 0 && !record.sparse) return table_of(entity).find(first)->stamps->get(row_of(entity));
    if (const Stamp* pooled = pooled_stamp(entity, record, second)) return *pooled;
    const Tick added = record.times->added(entity, second);
    return {added, added};
}

void Storage::touch_watched(Index entity, const IdRecord& record, Index second, Tick tick) const {
    if (second == 0 && !record.sparse) {
        table_of(entity).find(record.id)->stamps->touch(row_of(entity), 1, tick);
    } else if (Stamp* pooled = pooled_stamp(entity, record, second)) {
        pooled->changed = tick;
    }
}

}  // namespace kith::detail
