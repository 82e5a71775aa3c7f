// The storage's id records and their stores.
#include <algorithm>

#include "kith/core/detail/storage.hpp"

namespace kith::detail {

IdRecord& Storage::make_id(Index index) {
    note_schema_change();
    ordering_used_ = ordering_used_ || index == ordering_tag_;
    IdRecord* record = ids_.ensure(index) = new IdRecord{.id = index};
    note_id(index, record);
    if (std::ranges::binary_search(watched_, entities.handle(index))) watch(*record);  // a restore has made it anew
    return *record;
}

void Storage::make_relation(IdRecord& record) {
    note_schema_change();
    record.relation = std::make_unique<Relation>(record.pair_type());
    record.relation_number = in_relations_.enrol(record.id);
    if (record.watched && record.relation->values) record.relation->values->watch(now());
}

void Storage::make_sparse_set(IdRecord& record) {
    note_schema_change();
    record.sparse = std::make_unique<SparseSet>(record.layout.type);
    record.sparse_number = in_sparse_sets_.enrol(record.id);
    if (record.watched && record.sparse->values) record.sparse->values->watch(now());
}

bool Storage::in_use(Index index) const {
    const IdRecord* record = id(index);
    if (!record) return false;
    return (record->relation && record->relation->size() != 0) || (record->sparse && record->sparse->size() != 0) ||
           std::ranges::any_of(record->tables(), [&](TableId table) { return tables[table]->size() != 0; });
}

void Storage::configure(IdRecord& record, const Layout& layout) {
    if (layout == record.layout) return;
    assert(!in_use(record.id));
    delete_stores(record);
    record.layout = layout;
    if (layout.shared) record.shared = std::make_unique<SharedValues>(*layout.type);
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

void Storage::delete_id(IdRecord& record) {
    std::vector<Index> users;
    holders(record.id, users);
    for (auto user = users.rbegin(); user != users.rend(); ++user) remove(*user, record);
    users.clear();
    if (record.relation) record.relation->all_sources(users);
    for (const Index source : users) unlink_targets(source, record);
    delete_stores(record);
    ids_.erase(record.id);
    note_id(record.id, nullptr);
    delete &record;
}

void Storage::retype(IdRecord& record, const Type& type) {
    note_schema_change();
    record.layout.type = &type;
    if (record.relation && record.relation->values) record.relation->values->retype(type);
    if (record.sparse) record.sparse->values->retype(type);
    if (record.shared) record.shared->retype(type);
    for (const TableId table : record.tables()) {
        tables[table]->retype(record.id, type);
        point_at_shared_values(*tables[table]);
    }
}

void Storage::watch(IdRecord& record) {
    if (record.watched) return;
    const Entity entity = entities.handle(record.id);
    const auto place = std::ranges::lower_bound(watched_, entity);
    if (place == watched_.end() || *place != entity) watched_.insert(place, entity);
    record.times = std::make_unique<EditTimes>(now());
    record.watched = true;
    record.noted = true;
    note_schema_change();
    for (const TableId table : record.tables()) tables[table]->watch(record.id, record.layout.exact_stamps, now());
    if (record.relation && record.relation->values) record.relation->values->watch(now());
    if (record.sparse && record.sparse->values) record.sparse->values->watch(now());
}

}  // namespace kith::detail
