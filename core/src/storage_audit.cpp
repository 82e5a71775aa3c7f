// Checks that the storage's indexes agree with each other.
#include <algorithm>

#include "kith/core/detail/storage.hpp"

namespace kith::detail {
namespace {

// The directory lists only the columns of low ids that have values.
bool agrees_with_directory(const Storage& storage, const Table& table, const Column& column) {
    if (column.stride == 0 || column.id >= EntityIndex::low_slots) return true;
    for (std::uint32_t row = 0; row < table.size(); row += page_rows) {
        if (storage.values[column.id][table.row_id(row) / page_rows] != column.at(row)) return false;
    }
    return true;
}

// Each check returns what is wrong, or null.

const char* audit_rows(const Storage& storage, const Table& table) {
    for (std::uint32_t row = 0; row < table.size(); ++row) {
        const Index entity = table.entities()[row];
        const Location found = storage.locate(entity);
        if (found.table != &table || found.row != row || storage.table_id_of(entity) != table.id())
            return "an entity's record does not point to its row";
    }
    for (const Column& column : table.columns()) {
        if (!agrees_with_directory(storage, table, column)) return "the directory does not point to a column";
        if (column.type != storage.type(column.id)) return "a column is not of its component's type";
        if (column.enabled && column.enabled->test(table.size())) return "a row past a table's end is switched on";
    }
    return nullptr;
}

const char* audit_key(const Storage& storage, const Table& table, std::span<const std::uint32_t> positions) {
    for (const KeyPart& part : table.key()) {
        const IdRecord* record = storage.id(part.id);
        if (!record) return "a table has a deleted id";
        const bool is_pair = part.variant != 0 && !record->layout.shared;
        const auto listed = is_pair ? storage.partition_tables(part.id, part.variant) : record->tables();
        const std::uint32_t position = positions[&part - table.key().data()];
        if (position >= listed.size() || listed[position] != table.id()) return "a table is not listed under its id";
        const auto has_pair = [&](Index entity) { return storage.has(entity, part.id, part.variant); };
        if (is_pair && !std::ranges::all_of(table.entities(), has_pair)) return "a partition holds a stranger";
    }
    return nullptr;
}

const char* audit_pair(const Storage& storage, const IdRecord& record, Index source, std::uint32_t position) {
    const Relation& pairs = *record.relation;
    const auto [target, twin] = pairs.targets(source)[position];
    if (!storage.entities.occupied(source) || !storage.entities.occupied(target)) return "a pair has a dead end";
    if (pairs.find(source, target) != position) return "a pair is not found where it is";
    const auto back = pairs.source_links(target);
    if (twin >= back.size() || back[twin].entity != source || back[twin].twin != position) {
        return "the ends of a pair disagree";
    }
    if (!storage.may_be_in(source, record) || !storage.may_be_in(target, record)) {
        return "an entity does not list one of its relations";
    }
    const bool misplaced = record.layout.partitioned && !storage.table_of(source).has({record.id, target});
    return misplaced ? "an entity is outside its partition" : nullptr;
}

const char* audit_relation(const Storage& storage, const IdRecord& record) {
    const Relation& pairs = *record.relation;
    std::vector<Index> ends;
    std::size_t forward = 0;
    pairs.all_sources(ends);
    for (const Index source : ends) {
        for (std::uint32_t i = 0; i < pairs.targets(source).size(); ++i, ++forward) {
            if (const char* fault = audit_pair(storage, record, source, i)) return fault;
        }
    }
    std::size_t backward = 0;
    ends.clear();
    pairs.all_targets(ends);
    for (const Index target : ends) {
        const auto links = pairs.source_links(target);
        if (links.back().entity == 0) return "a list of sources ends in a hole";
        backward += links.size() - std::ranges::count(links, Index{0}, &Link::entity);
    }
    return forward == pairs.size() && backward == pairs.size() ? nullptr : "a relation miscounts its pairs";
}

}  // namespace

std::string Storage::audit() const {
    std::size_t rows = 0;
    for (const Table* table : tables) {
        if (!table) continue;
        rows += table->size();
        if (const char* fault = audit_key(*this, *table, table_links_[table->id()].positions)) return fault;
        if (const char* fault = audit_rows(*this, *table)) return fault;
    }
    if (rows != entities.count()) return "the tables do not hold every live entity once";

    std::vector<Index> ids;
    all_ids(ids);
    for (const Index index : ids) {
        const IdRecord& record = *id(index);
        std::vector<Index> mentioned{index};
        if (record.sparse) record.sparse->holders(mentioned);
        const auto is_dead = [&](Index entity) { return !entities.occupied(entity); };
        if (std::ranges::any_of(mentioned, is_dead)) return "an id or a holder of a sparse id is dead";
        if (const char* fault = record.relation ? audit_relation(*this, record) : nullptr) return fault;
    }
    return {};
}

}  // namespace kith::detail
