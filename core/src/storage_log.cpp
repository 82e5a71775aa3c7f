// How the storage feeds the change log. None of this runs for an id or a table that nobody reads.
#include <algorithm>

#include "kith/core/detail/storage.hpp"
#include "kith/core/detail/value_cursor.hpp"

namespace kith::detail {

using Kind = Change::Kind;

ChangeCursor Storage::follow_id(const IdRecord& record) const {
    const std::scoped_lock one_at_a_time{following_};
    if (!record.log.is_read()) {
        record.noted = true;
        for (const TableId table : record.tables()) tables[table]->logs_ |= Table::logs_ids;
    }
    return record.log.follow(allocator());
}

ChangeCursor Storage::follow_rows(const Table& table) const {
    const std::scoped_lock one_at_a_time{following_};
    table.logs_ |= Table::logs_rows;
    return table.log_.follow(allocator());
}

ChangeCursor Storage::follow_entities() const {
    const std::scoped_lock one_at_a_time{following_};
    if (!entity_log_.is_read()) {
        for (const Table* table : tables) {
            if (table) table->logs_ |= Table::logs_ids;
        }
    }
    return entity_log_.follow(allocator());
}

ChangeCursor Storage::follow_tables() const {
    const std::scoped_lock one_at_a_time{following_};
    return table_log_.follow(allocator());
}

ValueCursor Storage::follow_values(Entity id_entity) {
    auto place = std::ranges::lower_bound(write_logs_, id_entity, {}, &FollowedId::id);
    if (place == write_logs_.end() || place->id != id_entity) {
        place = write_logs_.insert(place, {id_entity, std::make_shared<WriteLog>(allocator())});
        if (IdRecord* record = entities.alive(id_entity) ? id(id_entity.index) : nullptr) attach_write_log(*record);
        note_schema_change();
    }
    return {*this, id_entity, place->writes};
}

// A log outlives its id's record, which a restore or a rollback makes anew.
void Storage::attach_write_log(IdRecord& record) {
    const Entity id_entity = entities.handle(record.id);
    const auto place = std::ranges::lower_bound(write_logs_, id_entity, {}, &FollowedId::id);
    if (place == write_logs_.end() || place->id != id_entity) return;
    record.writes = place->writes.get();
    record.writes->lapse();
    attend(record, record.attention);
}

// Writes of an id go back to their short cuts once its last cursor has ended.
void Storage::drop_unread_write_logs() {
    const auto is_unread = [](const FollowedId& followed) { return followed.writes.use_count() == 1; };
    for (const FollowedId& followed : write_logs_) {
        IdRecord* record = is_unread(followed) ? id(followed.id.index) : nullptr;
        if (!record || record->writes != followed.writes.get()) continue;
        record->writes = nullptr;
        attend(*record, record->attention);
    }
    std::erase_if(write_logs_, is_unread);
}

void Storage::listen_to_moves(Callback<void(Index)> listener) noexcept {
    move_listener_ = std::move(listener);
    for (const Table* table : tables) {
        if (table && move_listener_) table->logs_ |= Table::logs_ids;
    }
}

void Storage::note_rename(Index entity) {
    ++edits_;
    entity_log_.append({Kind::renamed, entity, 0}, entities.count());
}

// Stamps may need memory, so they come before the edit. The log cannot fail, and comes once the edit is sure.
void Storage::stamp_gain(Index entity, const IdRecord& record, Index target) const {
    if (record.watched) record.times->gain(entity, target, record.value_type(target) != nullptr, now());
}

void* Storage::add_noted(Index entity, IdRecord& record) {
    stamp_gain(entity, record, 0);
    void* value = record.sparse->insert(entity, now());
    log_change(record, {Kind::gained, entity, 0});
    return value;
}

void Storage::note_loss(Index entity, const IdRecord& record, Index target) const {
    if (record.watched) record.times->lose(entity, target, now());
    log_change(record, {Kind::lost, entity, target});
}

void Storage::log_change(const IdRecord& record, Change change) const {
    record.log.append(change, entities.count());
    record.noted = record.watched || record.log.is_read();
}

void Storage::log_move(Index entity, Location from, Location to) const {
    if (from.table && move_listener_) {
        move_listener_(entity);
        move_listener_(from.table->entities().back());
    }
    if (from.table) log_row(*from.table, {Kind::left, entity, from.row}, to.table);
    if (to.table) log_row(*to.table, {Kind::arrived, entity, to.row}, from.table);
}

// Logs a row that comes or goes, and the ids that the table at the other end of the move lacks. A table stops logging
// once it finds that its readers have gone.
void Storage::log_row(const Table& table, Change change, const Table* other) const {
    table.log_.append(change, table.size());
    if (!table.log_.is_read()) table.logs_ &= ~Table::logs_rows;
    if ((table.logs_ & Table::logs_ids) == 0) return;

    const bool arrives = change.kind == Kind::arrived;
    if (!other) entity_log_.append({arrives ? Kind::made : Kind::destroyed, change.entity, 0}, entities.count());
    bool is_read = entity_log_.is_read() || move_listener_;
    for (const Column& column : table.columns()) {
        const IdRecord& record = *id(column.id);
        if (!record.log.is_read()) continue;
        is_read = true;
        if (!other || !other->find(column.id))
            log_change(record, {arrives ? Kind::gained : Kind::lost, change.entity, 0});
    }
    if (!is_read) table.logs_ &= ~Table::logs_ids;
}

}  // namespace kith::detail
