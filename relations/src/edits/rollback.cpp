// Reverses the journal. Observers hear of the net effect alone: an id that came and went again is no news to them.
#include <algorithm>
#include <map>
#include <ranges>

#include "kith/core/detail/failure.hpp"
#include "kith/relations/detail/gate.hpp"

namespace kith::detail {

class Gate::Rollback {
public:
    explicit Rollback(Gate& gate)
        : gate_{gate},
          storage_{gate.contents_.storage},
          journal_{gate.journal_},
          savepoint_{journal_.savepoints.back()} {}

    // Works out what observers will hear, and tells them of the removals while all is still readable. The gains of one
    // edit that has failed were never announced, so neither is their going.
    void announce() {
        if (!gate_.has_observers()) return;
        for (const Journal::Entry& entry : entries()) note(entry);
        if (!savepoint_.is_transaction) return;
        for (std::size_t next = journal_.entries.size(); next > savepoint_.entries; --next) {
            const Journal::Entry entry = journal_.entries[next - 1];  // a copy, as an observer may set a value
            if (entry.kind == Kind::made && storage_.entities.occupied(entry.at.entity))
                announce_end_of(entry.at.entity);
        }
        for (const Edited& edited : edited_ | std::views::reverse) {
            if (!edited.was_owned && owns(edited.at)) gate_.announce_removal(edited.at);
        }
    }

    // The raw edits that this makes are neither journaled nor queued.
    void reverse_edits() {
        for (Edited& edited : edited_) edited.is_owned_at_end = owns(edited.at);
        const bool may_queue = gate_.has_observers();
        if (may_queue) gate_.make_room_for_notes(edited_.size() + revived_.size() + 1);
        gate_.forget_base_skips();
        std::size_t next_detail = journal_.details.size();
        for (std::size_t next = journal_.entries.size(); next > savepoint_.entries; --next) {
            const Journal::Entry entry = journal_.entries[next - 1];
            Journal::Detail* detail = entry.has_detail() ? &journal_.details[--next_detail] : nullptr;
            const bool is_of_life = entry.kind == Kind::made || entry.kind == Kind::destroyed;
            if (is_of_life || journal_.needs_entry(entry.at)) reverse(entry, detail);
        }
        gate_.data_version_ = savepoint_.data_version;
        gate_.events_.resize(std::min(gate_.events_.size(), savepoint_.events));
        if (may_queue) queue_events();
    }

private:
    using Kind = Journal::Kind;

    // One id of one entity that has changed since the savepoint.
    struct Edited {
        Attachment at;
        bool was_owned;
        bool was_set = false;
        bool is_owned_at_end = false;
    };

    [[nodiscard]] std::span<const Journal::Entry> entries() const {
        return std::span{journal_.entries.data(), journal_.entries.size()}.subspan(savepoint_.entries);
    }

    [[nodiscard]] bool owns(Attachment at) const { return storage_.entities.occupied(at.entity) && gate_.owns(at); }

    // ---- Events ----

    void note(const Journal::Entry& entry) {
        const auto [at, kind] = entry;
        if (kind == Kind::destroyed && !journal_.is_fresh(at.entity)) revived_.push_back(at.entity);
        const bool is_of_id = kind == Kind::gained || kind == Kind::lost || kind == Kind::set || kind == Kind::toggled;
        if (!is_of_id || journal_.is_fresh(at.entity) || journal_.is_fresh(at.first)) return;
        const auto [known, is_new] = positions_.try_emplace({at.entity, at.first, at.second}, edited_.size());
        if (is_new) edited_.push_back({at, kind != Kind::gained});
        if (kind != Kind::toggled) edited_[known->second].was_set = true;
    }

    // A fresh entity goes with its ids, and is taken off the older entities that have it as one.
    void announce_end_of(Index fresh) {
        gate_.announce_destruction(fresh);
        storage_.each_id(fresh, [&](Index first, Index second) { gate_.announce_removal({fresh, first, second}); });
        const auto lose = [&](Attachment at) {
            if (journal_.is_fresh(at.entity)) return;
            gate_.announce_removal(at);
            lost_fresh_ids_.emplace_back(gate_.handle(at.entity), gate_.handle(at.first, at.second));
        };
        std::vector<Index> users;
        storage_.holders(fresh, users);
        for (const Index holder : std::exchange(users, {})) lose({holder, fresh});
        if (const Relation* pairs = storage_.relation(fresh)) pairs->all_sources(users);
        for (const Index source : users) {
            for (const Link& link : gate_.targets(source, fresh)) lose({source, fresh, link.entity});
        }
    }

    void queue_events() {
        for (const Index entity : revived_) {
            if (gate_.all_need(attention::observed_create))
                gate_.events_.push_back({after_create, gate_.handle(entity), Any});
        }
        for (const Edited& edited : edited_) {
            if (!edited.was_owned && !edited.is_owned_at_end) continue;
            Attention triggers = attention::observed_edit;
            if (edited.was_owned && !edited.is_owned_at_end)
                triggers |= attention::observed_add | attention::observed_set;
            if (edited.was_owned && edited.was_set && savepoint_.is_transaction) triggers |= attention::observed_set;
            gate_.queue(edited.at, gate_.record(edited.at.first), triggers);
        }
        for (const auto& [entity, id] : lost_fresh_ids_) gate_.events_.push_back({after_edit, entity, id});
    }

    // ---- Edits ----

    void reverse(const Journal::Entry& entry, Journal::Detail* detail) {
        const Attachment at = entry.at;
        switch (entry.kind) {
            case Kind::made: return unmake(at.entity);
            case Kind::destroyed: return revive(std::get<Journal::OldEntity>(*detail));
            case Kind::gained: return remove(at);
            case Kind::lost: return restore(at, std::get<Journal::OldValue>(*detail));
            case Kind::set:
            case Kind::written: return rewrite(at, std::get<Journal::OldValue>(*detail));
            case Kind::toggled:
                return storage_.set_enabled(at.entity, at.first, !storage_.enabled(at.entity, at.first));
            case Kind::renamed: return rename(at.entity, std::get<std::string>(*detail));
            case Kind::reordered: return reorder(at, std::get<std::vector<Index>>(*detail));
            case Kind::typed: return set_type(at.entity, std::get<const Type*>(*detail));
            case Kind::relabelled: return relabel(std::get<Journal::OldEntity>(*detail));
        }
    }

    // Its generation is used up, so that no handle from the transaction ever names another entity.
    void unmake(Index entity) {
        gate_.contents_.names.erase(entity);
        gate_.contents_.labels.forget(entity);
        storage_.erase(entity);
    }

    void revive(const Journal::OldEntity& old) {
        storage_.make_room(storage_.root());
        storage_.entities.revive(old.handle);
        storage_.place(old.handle.index, storage_.root());
        relabel(old);
    }

    void relabel(const Journal::OldEntity& old) {
        gate_.contents_.labels.forget(old.handle.index);
        if (old.label) gate_.contents_.labels.assign(*old.label, old.handle);
    }

    void remove(Attachment at) {
        gate_.detach(at, gate_.writable(at.first));
        after_edit_of(at);
    }

    void restore(Attachment at, Journal::OldValue& old) {
        IdRecord& record = gate_.writable(at.first);
        const Type* type = record.value_type(at.second);
        if (!at.is_pair() && record.layout.shared) {
            storage_.set_shared(at.entity, record, old.held.get());
        } else {
            if (old.slot) pool_of(at, record).take_back(*std::exchange(old.slot, std::nullopt));
            void* memory = gate_.attach(at, record);
            if (old.held.get()) type->move(memory, old.held.get());
        }
        if (old.was_off) storage_.set_enabled(at.entity, at.first, false);
        // The lists of a fresh entity have changed in ways that were not written down, and do not matter.
        const auto unless_fresh = [&](Index end) { return journal_.is_fresh(end) ? 0 : end; };
        if (at.is_pair()) storage_.put_back(unless_fresh(at.entity), record, unless_fresh(at.second), old.position);
        after_edit_of(at);
    }

    void rewrite(Attachment at, const Journal::OldValue& old) {
        IdRecord& record = gate_.writable(at.first);
        if (!at.is_pair() && record.layout.shared) return storage_.set_shared(at.entity, record, old.held.get());
        const Type& type = *record.layout.type;
        if (!type.movable()) return;
        void* place = gate_.value(at);
        ValueRoom room;
        const HeldValue replaced{type, Initializer::moving(place), room.bytes};
        type.destroy(place);
        type.move(place, old.held.get());
        storage_.touch(at.entity, record, at.second, storage_.now());
    }

    void rename(Index entity, const std::string& name) {
        if (name.empty()) {
            gate_.contents_.names.erase(entity);
        } else {
            gate_.contents_.names.set(entity, gate_.parent(entity), name);
        }
        storage_.note_rename(entity);
    }

    // A C++ type that has been registered under the entity since is a source that the old order lacks.
    void reorder(Attachment at, std::vector<Index>& order) {
        const Linked sources = gate_.sources(at.entity, at.first);
        for (const Index source : sources.size() == order.size() ? Linked{} : sources) {
            if (std::ranges::find(order, source) == order.end()) order.push_back(source);
        }
        storage_.reorder(gate_.writable(at.first), at.entity, order);
    }

    void set_type(Index entity, const Type* type) {
        IdRecord& record = gate_.writable(entity);
        evict_users(record);
        storage_.configure(record, layout_of(record.traits, type));
        gate_.refresh_attention(record);
    }

    void after_edit_of(Attachment at) {
        if (at.first == ChildOf.index && gate_.names().has(at.entity)) {
            gate_.contents_.names.move(at.entity, gate_.parent(at.entity));
        }
        if (!is_trait(at.first)) return;
        IdRecord& record = gate_.writable(at.entity);
        const Layout layout = layout_of(gate_.declared_traits(at.entity), record.layout.type);
        if (layout != record.layout && !Storage::can_adopt_in_use(record, layout)) evict_users(record);
        gate_.refresh_traits(at.entity);
    }

    // An id's layout changed when nothing had it, so only fresh entities can have it now.
    void evict_users(IdRecord& record) { storage_.remove_everywhere(record); }

    Gate& gate_;
    Storage& storage_;
    Journal& journal_;
    const Journal::Savepoint savepoint_;

    std::vector<Edited> edited_;
    std::map<std::tuple<Index, Index, Index>, std::size_t> positions_;  // in `edited_`
    std::vector<Index> revived_;
    std::vector<std::pair<Entity, Id>> lost_fresh_ids_;
};

void Gate::roll_back() {
    Rollback rollback{*this};
    const Journal::Savepoint savepoint = journal_.savepoints.back();
    if (savepoint.is_transaction) {
        rollback.announce();  // an observer that throws leaves the transaction open
    } else {
        irreversibly([&] { rollback.announce(); });
    }
    irreversibly([&] {
        const EditLock::ForEditing held{storage().lock};
        journal_.is_being_read = true;
        rollback.reverse_edits();
    });
    journal_.savepoints.pop_back();
    forget_entries(savepoint, false);
}

}  // namespace kith::detail
