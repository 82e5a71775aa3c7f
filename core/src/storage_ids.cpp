// The storage's id records and their stores.
#include <algorithm>

#include "kith/core/detail/storage.hpp"

namespace kith::detail {

IdRecord& Storage::make_id(Index index) {
    auto made = make<IdRecord>(index, allocator());
    IdRecord*& entry = ids_.ensure(index);
    entry = made.release();
    if (index < EntityIndex::low_slots) low_ids_[index] = entry;
    attend(*entry, 0);
    if (has_write_logs()) attach_write_log(*entry);
    note_schema_change();
    ordering_used_ = ordering_used_ || index == ordering_tag_;
    return *entry;
}

void Storage::attend(IdRecord& record, Attention bits) {
    bits &= static_cast<Attention>(~attention::stamps);
    if (record.watched || record.writes) bits |= attention::stamps;
    if (record.layout.sparse || record.layout.shared) bits |= attention::off_row;
    record.attention = bits;
    if (record.id < EntityIndex::low_slots) attention[record.id] = bits;
}

void Storage::guard_pools(IdRecord& record) const {
    if (record.relation && record.relation->values) record.relation->values->guard_with(lock);
    if (record.sparse && record.sparse->values) record.sparse->values->guard_with(lock);
    if (record.shared) record.shared->guard_with(lock);
}

void Storage::make_relation(IdRecord& record) {
    auto pairs = make<Relation>(record.layout.pair_columns ? nullptr : record.pair_type(), allocator());
    if (record.watched && pairs->values) pairs->values->watch(now());
    record.relation_number = in_relations_.enrol(record.id);
    record.relation = std::move(pairs);
    guard_pools(record);
    note_schema_change();
}

void Storage::make_sparse_set(IdRecord& record) {
    auto set = make<SparseSet>(record.layout.type, allocator());
    if (record.watched && set->values) set->values->watch(now());
    record.sparse_number = in_sparse_sets_.enrol(record.id);
    record.sparse = std::move(set);
    guard_pools(record);
    note_schema_change();
}

bool Storage::in_use(Index index) const {
    const IdRecord* record = id(index);
    if (!record) return false;
    const auto is_used = [](const auto& store) {
        return store && (store->size() != 0 || (store->values && store->values->has_any_aside()));
    };
    return is_used(record->relation) || is_used(record->sparse) ||
           std::ranges::any_of(record->tables(), [&](TableId table) { return tables[table]->size() != 0; });
}

void Storage::configure(IdRecord& record, const Layout& layout) {
    if (layout == record.layout) return;
    if (can_adopt_in_use(record, layout)) return repartition(record);
    assert(!in_use(record.id));
    auto shared = layout.shared ? make<SharedValues>(*layout.type, allocator()) : nullptr;
    delete_stores(record);
    record.layout = layout;
    record.shared = std::move(shared);
    guard_pools(record);
    attend(record, record.attention);
}

// Moves each source into the tables of its pairs, or out of them.
void Storage::repartition(IdRecord& record) {
    note_schema_change();
    record.layout.partitioned = !record.layout.partitioned;
    std::vector<Index> ends;
    if (record.relation) record.relation->all_sources(ends);
    for (const Index source : std::exchange(ends, {})) {
        for (const Link& link : record.relation->targets(source))
            move(source, neighbour(table_of(source), {record.id, link.entity}));
    }
    if (!record.layout.partitioned) record.tables_by_target.keys(ends);
    for (const Index target : ends) {
        if (target != IdRecord::id_alone) delete_tables(record, target);
    }
}

template <class Visit>
void Storage::each_column(const IdRecord& record, Visit visit) {
    for (const TableId table : record.tables()) visit(*tables[table], KeyPart{record.id});
    std::vector<Index> targets;
    if (record.layout.pair_columns) record.tables_by_target.keys(targets);
    for (const Index target : targets) {
        for (const TableId table : partition_tables(record.id, target))
            visit(*tables[table], KeyPart{record.id, target});
    }
}

// The stores are empty.
void Storage::delete_stores(IdRecord& record) {
    note_schema_change();
    std::vector<Index> targets;
    record.tables_by_target.keys(targets);
    for (const Index target : targets) delete_tables(record, target);
    if (record.relation) in_relations_.withdraw(record.relation_number);
    if (record.sparse) in_sparse_sets_.withdraw(record.sparse_number);
    record.relation.reset();
    record.sparse.reset();
    record.shared.reset();
}

void Storage::remove_everywhere(IdRecord& record) {
    std::vector<Index> users;
    holders(record.id, users);
    for (auto user = users.rbegin(); user != users.rend(); ++user) remove(*user, record);
    users.clear();
    if (record.relation) record.relation->all_sources(users);
    for (const Index source : users) unlink_targets(source, record);
}

void Storage::delete_id(IdRecord& record) {
    remove_everywhere(record);
    delete_stores(record);
    ids_.erase(record.id);
    if (record.id < EntityIndex::low_slots) {
        low_ids_[record.id] = nullptr;
        attention[record.id] = unknown_attention;
    }
    delete &record;
}

void Storage::retype(IdRecord& record, const Type& type) {
    note_schema_change();
    const Flux flux{*this};
    record.layout.type = &type;
    if (record.relation && record.relation->values) record.relation->values->retype(type);
    if (record.sparse) record.sparse->values->retype(type);
    if (record.shared) record.shared->retype(type);
    each_column(record, [&](Table& table, KeyPart part) {
        table.retype(part, type);
        point_at_shared_values(table);
    });
}

void Storage::resume_watching(Index index) {
    if (std::ranges::binary_search(watched_, entities.handle(index))) watch(ensure_id(index));
}

void Storage::watch(IdRecord& record) {
    if (record.watched) return;
    const Entity entity = entities.handle(record.id);
    const auto place = std::ranges::lower_bound(watched_, entity);
    if (place == watched_.end() || *place != entity) watched_.insert(place, entity);
    record.times = make<EditTimes>(now(), allocator());
    note_schema_change();
    each_column(record, [&](Table& table, KeyPart part) {
        table.watch(part, record.layout.exact_stamps || part.variant != 0, now());
    });
    if (record.relation && record.relation->values) record.relation->values->watch(now());
    if (record.sparse && record.sparse->values) record.sparse->values->watch(now());
    record.watched = true;
    record.noted = true;
    attend(record, record.attention);
}

}  // namespace kith::detail
