// How the gate gives memory back, and ends.
#include <algorithm>

#include "kith/core/detail/failure.hpp"
#include "kith/relations/detail/gate.hpp"

namespace kith::detail {

// Values go first, as their destructors may end observers. Nothing that runs from here on can edit the world.
void Gate::end() noexcept {
    contents_.storage.lock.hold_for_good();
    observer_commands_.clear();
    witnesses_.clear();
    journal_.details.clear();
    journal_.savepoints.clear();
    contents_.storage.destroy_values();
    observers_.clear();
}

KITH_NOINLINE void Gate::tidy_now() {
    contents_.storage.tidy();
    if (!std::exchange(base_skips_.in_use, false)) forget_base_skips();
    if_memory_allows([&] {
        if (names_slack_.is_due(names().size() + labels().size())) {
            contents_.names.shrink();
            contents_.labels.shrink();
        }
        // A search costs as much as there are observers, so it waits for as many edits, or for half the world to die.
        const std::size_t entities = storage().entities.count();
        most_entities_ = std::max(most_entities_, entities);
        if (storage().edits() >= next_orphan_search_ || 2 * entities < most_entities_) end_orphaned_observers();
    });
}

void Gate::shrink_to_fit() {
    contents_.storage.shrink_to_fit();
    scratch_.clear();
    forget_base_skips();
    if_memory_allows([&] {
        contents_.names.shrink();
        contents_.labels.shrink();
        end_orphaned_observers();
    });
}

std::vector<std::shared_ptr<const Contents>> Gate::live_snapshots() const {
    std::vector<std::shared_ptr<const Contents>> snapshots;
    for (const auto& snapshot : snapshots_) {
        if (auto held = snapshot.lock()) snapshots.push_back(std::move(held));
    }
    return snapshots;
}

// An observer that names a dead entity can still be woken if a snapshot, a transaction or an undo brings that back.
void Gate::end_orphaned_observers() {
    if (journal_.is_open() || !has_observers()) return;
    const auto is_gone = [&](Entity entity) {
        const auto holds = [&](const std::weak_ptr<const Contents>& known) {
            const auto snapshot = known.lock();
            return snapshot && snapshot->storage.entities.alive(entity);
        };
        const auto may_revive = [&](const Witness* witness) { return witness->may_revive(entity); };
        return !alive(entity) && std::ranges::none_of(snapshots_, holds) &&
               std::ranges::none_of(witnesses_, may_revive);
    };
    FlatArray<ObserverId> orphans;
    observers_.find_orphans(is_gone, orphans);
    const EditLock::ForEditing held{storage().lock};  // the callbacks' destructors are the user's code
    for (const ObserverId orphan : orphans) unobserve(orphan);
    observers_.shrink();
    constexpr std::size_t most_events_kept = 4096;
    if (events_.empty() && events_.capacity() > most_events_kept) events_ = {};
    next_orphan_search_ = storage().edits() + 4 * observers_.size();
    most_entities_ = storage().entities.count();
}

MemoryUse Gate::memory_use_of_queues() const {
    const std::scoped_lock no_new_entries{among_readers_};
    return journal_.entries.memory_use() + memory_use_of(journal_.details) + journal_.made_at.memory_use() +
           events_.memory_use();
}

void Gate::note_snapshot(const std::shared_ptr<const Contents>& snapshot) const {
    const std::scoped_lock one_at_a_time{among_readers_};
    if (snapshots_.size() == snapshots_.capacity()) {
        std::erase_if(snapshots_, [](const auto& known) { return known.expired(); });
        snapshots_.reserve(2 * snapshots_.size());
    }
    snapshots_.push_back(snapshot);
}

void Gate::remember_alike(Index base, Index last_alike) {
    base_skips_.remember(base, last_alike);
    base_skips_.in_use = true;
    contents_.storage.attention_to_all |= attention::base_skips;
}

void Gate::forget_base_skips() {
    if (base_skips_.empty()) return;
    base_skips_.clear();
    refresh_attention_to_all();
}

}  // namespace kith::detail
