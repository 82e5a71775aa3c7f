// Turns the logs of tables into lists of edited rows and moved entities.
#include "keep/followed_tables.hpp"

#include <algorithm>
#include <numeric>

namespace kith::detail::engine {

FollowedTables::FollowedTables(const Storage& storage, const TableFilter* scanned, std::vector<Index> components)
    : storage_{storage}, components_{std::move(components)}, cursor_{storage.follow_tables()} {
    if (scanned) scan_.emplace(storage, *scanned).refresh();
    const auto start = [&](TableId id) {
        FollowedTable* followed = follow(id);
        if (!followed) return;
        followed->cursor = storage.follow_rows(*followed->table);
        followed->size = followed->table->size();
    };
    std::ranges::for_each(this->scanned(), start);
    for (const Index component : components_) {
        const IdRecord* record = storage.id(component);
        if (!record) continue;
        std::vector<Index> lists;
        record->tables_by_target.keys(lists);
        for (const Index list : lists) std::ranges::for_each(record->tables_by_target.get(list), start);
    }
}

// Its cursor follows nothing yet, so a pull finds all its rows edited.
FollowedTable* FollowedTables::follow(TableId id) {
    const Table* table = id < storage_.tables.size() ? storage_.tables[id] : nullptr;
    if (!table || ids_.contains(id)) return nullptr;
    FollowedTable followed{table, id, table->serial(), scan_ && scan_->passes(id)};
    for (const Index component : components_) {
        if (const Column* column = table->find(component)) followed.columns.emplace_back(column, column->data);
        for (const Column& column : table->pair_columns()) {
            if (column.id == component) followed.columns.emplace_back(&column, column.data);
        }
    }
    if (!followed.is_scanned && followed.columns.empty()) return nullptr;
    ids_.insert(id);
    return tables_.emplace_back(std::make_unique<FollowedTable>(std::move(followed))).get();
}

bool FollowedTables::pull_tables() {
    const auto changes = cursor_.pull();
    if (!changes) return false;
    if (changes->empty()) return true;
    if (scan_) scan_->refresh();
    std::erase_if(tables_, [&](const std::unique_ptr<FollowedTable>& followed) {
        const Table* present = storage_.tables[followed->id];
        if (present && present->serial() == followed->serial) return false;
        if (followed->is_scanned) replaced_.push_back(followed->id);
        ids_.erase(followed->id);
        return true;
    });
    for (const Change& change : *changes) {
        const FollowedTable* followed = follow(change.detail);
        if (followed && followed->is_scanned) replaced_.push_back(followed->id);
    }
    return true;
}

// A row that leaves is filled by the last one, so an edit touches the row that the log names and the table's end.
void FollowedTables::pull_rows(FollowedTable& followed) {
    const Table& table = *followed.table;
    std::vector<std::uint32_t>& rows = followed.edited_rows;
    rows.clear();
    const std::uint32_t before = std::exchange(followed.size, table.size());
    if (const auto changes = followed.cursor.pull()) {
        for (const Change& change : *changes) {
            if (change.detail < table.size()) rows.push_back(change.detail);
        }
        for (std::uint32_t row = table.size(); row < before; ++row) rows.push_back(row);
    } else {
        followed.cursor = storage_.follow_rows(table);
        rows.resize(std::max(before, table.size()));
        std::iota(rows.begin(), rows.end(), 0);
    }
    if (!rows.empty()) edited_.push_back(&followed);

    bool reallocated = false;
    for (auto& [column, data] : followed.columns) reallocated |= std::exchange(data, column->data) != column->data;
    if (reallocated) {
        moved_.insert(moved_.end(), table.entities().begin(), table.entities().end());
    } else if (!followed.columns.empty()) {
        for (const std::uint32_t row : rows) {
            if (row < table.size()) moved_.push_back(table.entities()[row]);
        }
    }
}

bool FollowedTables::pull(std::size_t most) {
    edited_.clear();
    replaced_.clear();
    moved_.clear();
    if (!pull_tables()) return false;
    std::size_t edited_rows = 0;
    for (const std::unique_ptr<FollowedTable>& followed : tables_) {
        pull_rows(*followed);
        edited_rows += followed->edited_rows.size();
        if (edited_rows > most || moved_.size() > most) return false;
    }
    return true;
}

}  // namespace kith::detail::engine
