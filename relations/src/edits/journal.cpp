// How the gate writes edits down while a savepoint is open. rollback.cpp reverses them.
#include "kith/relations/detail/journal.hpp"

#include <algorithm>
#include <new>

#include "kith/core/detail/failure.hpp"
#include "kith/relations/detail/gate.hpp"

namespace kith::detail {

// ---- Savepoints ----

void Gate::open_savepoint(bool is_transaction) {
    journal_.savepoints.push_back(
        {journal_.entries.size(), journal_.details.size(), events_.size(), data_version_, is_transaction});
    if (is_transaction) journal_.copied.clear();
    contents_.storage.attention_to_all |= attention::journal;
    contents_.storage.pins_positions = true;
}

void Gate::release_savepoint() noexcept {
    const Journal::Savepoint savepoint = journal_.savepoints.back();
    journal_.savepoints.pop_back();
    if (!journal_.is_open()) forget_entries(savepoint, true);
}

// Drops the entries since a savepoint that has been closed, with the old values that they hold.
void Gate::forget_entries(const Journal::Savepoint& from, bool were_kept) noexcept {
    const EditLock::ForEditing held{storage().lock};
    journal_.is_being_read = true;
    const bool is_last = !journal_.is_open();
    if (is_last) {
        contents_.storage.pins_positions = false;
        if (!is_broken_ && !has_witnesses())
            contents_.storage.attention_to_all &= static_cast<Attention>(~attention::journal);
    }
    std::size_t next_detail = from.details;
    for (std::size_t i = from.entries; i < journal_.entries.size(); ++i) {
        const Journal::Entry& entry = journal_.entries[i];
        if (entry.kind == Journal::Kind::made) journal_.made_at.erase(entry.at.entity);
        if (!entry.has_detail()) continue;
        const auto* old = std::get_if<Journal::OldValue>(&journal_.details[next_detail++]);
        IdRecord* id = contents_.storage.id(entry.at.first);
        if (entry.kind == Journal::Kind::destroyed && were_kept) contents_.storage.entities.recycle(entry.at.entity);
        if (old && old->slot) pool_of(entry.at, *id).discard(*old->slot);
        if (is_last && entry.kind == Journal::Kind::lost && id && id->relation) id->relation->unpin(entry.at.second);
    }
    journal_.entries.resize(from.entries);
    while (journal_.details.size() > from.details) journal_.details.pop_back();
    if (from.is_transaction) journal_.copied.clear();
    journal_.is_being_read = false;

    constexpr std::size_t most_kept = 4096;
    if (is_last && KITH_UNLIKELY(journal_.entries.capacity() > most_kept)) {
        journal_.entries = {};
        journal_.details = Vector<Journal::Detail>(storage().allocator());
        journal_.made_at = {};
    }
}

void Gate::recycle_held_slots(Contents& copy) const {
    for (const Journal::Entry& entry : journal_.entries) {
        if (entry.kind == Journal::Kind::destroyed) copy.storage.entities.recycle(entry.at.entity);
    }
}

void Gate::atomically(FunctionRef<void()> edits) {
    if (journal_.is_open() && !journal_.savepoints.back().is_transaction) return edits();
    open_savepoint(false);
    try {
        edits();
    } catch (...) {
        if (!is_broken_) roll_back();
        if (!locked()) finish();
        throw;
    }
    release_savepoint();
}

void Gate::atomically_for_good(FunctionRef<void()> edits) {
    const Journal::Savepoint before{journal_.entries.size(), journal_.details.size()};
    ++edits_for_good_;
    const AtExit at_end{[&] { --edits_for_good_; }};
    atomically(edits);
    if (journal_.is_open()) forget_entries(before, true);
}

void Gate::irreversibly(FunctionRef<void()> edits) {
    try {
        edits();
    } catch (const std::bad_alloc&) {
        if (!contents_.types) throw;  // the world is still being made, and has no error handler to tell
        break_down();
    } catch (...) {
        mark_broken();
        throw;
    }
}

void Gate::mark_broken() {
    if (!std::exchange(is_broken_, true)) contents_.storage.lock.hold_for_good();
    refresh_attention_to_all();
}

void Gate::break_down() {
    mark_broken();
    Error error{ErrorCode::limit, "no memory"};  // which is short enough to need none
    if_memory_allows([&] { error = locked_error(); });
    world_.fail(error);
}

// ---- Entries ----

void Gate::write_down(Journal::Kind kind, Attachment at, Journal::Detail detail) {
    journal_.make_room_for_detail();
    journal_.details.push_back(std::move(detail));
    journal_.entries.push_back({at, kind});
}

// Keeps a value that is about to be written over: a copy, or if there can be none, the value itself.
void Gate::write_down_value(Journal::Kind kind, Attachment at) {
    if (journal_.is_being_read || !journal_.needs_entry(at)) return;
    const Type& type = *storage().type(at.first, at.second);
    const EditLock::ForEditing held{storage().lock};
    journal_.make_room_for_detail();
    const Initializer old = type.copyable() ? Initializer::copying(value(at)) : Initializer::moving(value(at));
    write_down(kind, at, Journal::OldValue{{type, old}});
}

// Systems on several threads may be setting values.
void Gate::write_down_overwritten(Attachment at) {
    const std::scoped_lock one_at_a_time{among_readers_};
    write_down_value(Journal::Kind::set, at);
}

// Takes the value out, or sets it aside. Removing the id must follow at once.
void Gate::write_down_loss(Attachment at, IdRecord& record) {
    const EditLock::ForEditing held{storage().lock};
    journal_.make_room_for_detail();
    const Type* type = record.value_type(at.second);
    const auto old_value = [&]() -> HeldValue {
        if (!type || !type->movable()) return {};
        if (at.is_pair() || !record.layout.shared) return {*type, Initializer::moving(value(at))};
        return {*type, type->copyable() ? Initializer::copying(value(at)) : Initializer{}};  // others share it
    };
    Journal::OldValue old{old_value()};
    if (type && !type->movable()) {
        old.slot = slot_of(at, record);
        pool_of(at, record).set_aside(*old.slot);
    }
    if (at.is_pair()) old.position = storage().position_of(at.entity, record, at.second);
    old.was_off = !at.is_pair() && !storage().enabled(at.entity, at.first);
    write_down(Journal::Kind::lost, at, std::move(old));
}

// Takes an entity apart one id at a time: first its uses as an id, then the pairs to it, then its own ids. Taking that
// back in reverse thus gives it its traits before anything has it. If the entity's row is about to be erased, its
// columns are only written down.
void Gate::strip_journaled(Index entity, FunctionRef<bool(Index)> stays, bool leaves_columns) {
    const Scratch<std::vector<Attachment>> listed{scratch_};
    std::vector<Attachment>& mentions = *listed;
    const auto take_mentions = [&] {
        for (const Attachment at : mentions) {
            detach_journaled(at, writable(at.first));
            if (at.first == ChildOf.index && names().has(at.entity)) contents_.names.move(at.entity, 0);
        }
        mentions.clear();
    };
    std::vector<Index> users;
    storage().holders(entity, users);
    for (const Index holder : std::exchange(users, {})) mentions.push_back({holder, entity});
    if (const Relation* pairs = storage().relation(entity)) pairs->all_sources(users);
    for (const Index source : users) {
        for (const Link& link : targets(source, entity)) mentions.push_back({source, entity, link.entity});
    }
    take_mentions();

    storage().each_relation(entity, [&](const IdRecord& relation) {
        for (const Index source : relation.relation->sources(entity)) mentions.push_back({source, relation.id, entity});
    });
    std::ranges::reverse(mentions);
    take_mentions();

    storage().each_id(entity, [&](Index first, Index second) {
        const bool is_left = leaves_columns && second == 0 && storage().table_of(entity).find(first);
        if (!is_left && (second != 0 || !stays(first))) mentions.push_back({entity, first, second});
    });
    take_mentions();

    if (const Type* type = storage().type(entity); type && journals({entity}))
        write_down(Journal::Kind::typed, {entity}, type);
    if (names().has(entity)) rename(entity, {});
    contents_.storage.isolate(entity);
}

Journal::OldEntity Gate::old_entity(Index entity) const {
    Journal::OldEntity old{handle(entity)};
    if (labels().is_from_file(entity)) old.label = labels().of(old.handle);
    return old;
}

void Gate::erase_journaled(Index entity) {
    strip_journaled(entity, [](Index) { return false; }, true);
    for (const Column& column : storage().table_of(entity).columns()) {
        if (journals({entity, column.id})) write_down_loss({entity, column.id}, writable(column.id));
    }
    write_down(Journal::Kind::destroyed, {entity}, old_entity(entity));
    contents_.labels.forget(entity);
    contents_.storage.erase(entity);
    contents_.storage.entities.hold_back(entity);
}

// ---- Writes through pointers ----

KITH_NOINLINE void Gate::copy_before_writing(Attachment at) {
    tell_witnesses(&Witness::before_edit, at);
    if (!journal_.in_transaction() || !storage().type(at.first, at.second)->copyable()) return;
    const std::scoped_lock one_at_a_time{among_readers_};
    if (journal_.copied.contains({at.entity, at.first, at.second})) return;
    write_down_value(Journal::Kind::written, at);
    journal_.copied.emplace(at.entity, at.first, at.second);
}

// A run gives pointers to many values, so the first in a transaction copies all those of each id that it may write.
bool Gate::admits_run(std::span<const Index> written) {
    world_.check(check_whole());
    if (storage().is_in_flux()) return false;
    for (const Index id : written) tell_witnesses(&Witness::before_run, id);
    if (!journal_.in_transaction()) return true;
    for (const Index id : written) {
        const Type* type = storage().type(id);
        if (!type || !type->copyable()) continue;
        const std::scoped_lock one_at_a_time{among_readers_};
        if (journal_.copied.contains({0, id, 0})) continue;
        std::vector<Index> owners;
        if (!storage().id(id)->layout.shared) storage().holders(id, owners);
        for (const Index holder : std::exchange(owners, {})) write_down_value(Journal::Kind::written, {holder, id});
        if (const Relation* pairs = storage().relation(id); pairs && !type->is_enum()) pairs->all_sources(owners);
        for (const Index source : owners) {
            for (const Link& link : targets(source, id))
                write_down_value(Journal::Kind::written, {source, id, link.entity});
        }
        journal_.copied.emplace(0, id, 0);
    }
    return true;
}

}  // namespace kith::detail
