// Deleting, with its cleanup: collect all that is affected, refuse if a policy says so, notify, then remove.
#include <algorithm>
#include <ranges>

#include "checked_edits.hpp"
#include "kith/relations/detail/deletion.hpp"

namespace kith::detail {
namespace {

class Deletion {
public:
    Deletion(State& state, ScratchShelf& scratch, std::size_t most = SIZE_MAX)
        : state_{state}, storage_{state.storage()}, most_{most}, seen_{scratch} {}

    void doom(Index entity) {
        if (doomed_.size() <= most_) seen_->insert(entity);
    }

    [[nodiscard]] const std::vector<Index>& doomed() const { return doomed_; }

    Result<> collect() {
        for (std::size_t next = 0; next < doomed_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
            const Index entity = doomed_[next];
            if (storage_.may_be_related(entity)) KITH_TRY(follow_pairs_to(entity));
            if (const IdRecord* record = storage_.id(entity)) KITH_TRY(follow_users(*record));
        }
        return check_no_field_is_doomed();
    }

    void announce() {
        if (!state_.hears_of_deletions()) return;
        const Scratch<std::vector<Index>> order{state_.scratch()};
        list_children_first(*order);
        for (const Index entity : *order) {
            state_.announce_destruction(entity);
            storage_.each_id(entity, [&](Index first, Index second) {
                if (!outlives(first, second)) state_.announce_removal({entity, first, second});
            });
        }
        for (const Index entity : doomed_) announce_to_survivors(entity);
    }

    // Last found first: that empties each list and table from its end, which moves the least.
    void remove() {
        for (const Index entity : doomed_ | std::views::reverse) {
            if (state_.has_cleanup() && must_linger(entity)) {
                strip(entity);
            } else {
                state_.erase(entity);
            }
        }
        for (const Index entity : lost_traits_) {
            if (!seen_->contains(entity)) state_.refresh_traits(entity);
        }
    }

    // Ends the lingering entities whose last Cleanup component was a doomed id.
    void reap_bereft() {
        for (const Index entity : bereft_) {
            if (storage_.entities.occupied(entity)) reap(state_, entity);
        }
    }

    // At the world's end nothing lingers.
    void spare_nothing() { spares_cleanup_ = false; }

private:
    Result<> follow_pairs_to(Index target) {
        const IdRecord* guard = nullptr;
        storage_.each_relation(target, [&](const IdRecord& record) {
            const bool declares = is_trait(record.id);
            if (!declares && (record.traits & (deletes_sources | guarded_by_sources)) == 0) return;
            for (const Index source : record.relation->sources(target)) {
                if (declares) lost_traits_.push_back(source);
                if ((record.traits & deletes_sources) != 0) doom(source);
                if ((record.traits & guarded_by_sources) != 0) guard = &record;
            }
        });
        if (!guard) return {};
        return refusal(ErrorCode::constraint, "cannot delete ", state_.quoted(target), ": ",
                       state_.quoted(guard->relation->sources(target).back()), " has ",
                       state_.quoted(guard->id, target), ", whose OnDeleteTarget policy is Panic");
    }

    Result<> follow_users(const IdRecord& record) {
        if (state_.registration(state_.handle(record.id))) {
            return refusal(ErrorCode::constraint, "cannot delete ", state_.quoted(record.id),
                           ": it stands for a C++ type; remove_all takes it off every entity");
        }
        doomed_ids_.push_back(record.id);
        if ((record.traits & bit(Cleanup)) != 0) storage_.holders(record.id, bereft_);
        if ((record.traits & (deletes_users | guarded_by_users)) == 0) return {};
        std::vector<Index> users;
        storage_.holders(record.id, users);
        if (record.relation) record.relation->all_sources(users);
        if ((record.traits & guarded_by_users) != 0 && !users.empty()) {
            return refusal(ErrorCode::constraint, "cannot delete ", state_.quoted(record.id), ": ",
                           state_.quoted(users[0]), " has it, and its OnDelete policy is Panic");
        }
        for (const Index user : users) doom(user);
        return {};
    }

    [[nodiscard]] Result<> check_no_field_is_doomed() const {
        for (const Index id : doomed_ids_) {
            const Type* type = storage_.type(id);
            for (const Type* whole : type ? state_.types().holders_of(*type) : std::vector<const Type*>{}) {
                const Entity other = whole->entity();
                if (!state_.alive(other) || seen_->contains(other.index) || storage_.type(other.index) != whole)
                    continue;
                return refusal(ErrorCode::constraint, "cannot delete ", state_.quoted(id),
                               ": it is the type of a field of ", state_.quoted(other.index));
            }
        }
        return {};
    }

    void list_children_first(std::vector<Index>& order) const {
        std::ranges::copy_if(doomed_, std::back_inserter(order),
                             [&](Index e) { return !seen_->contains(state_.parent(e)); });
        for (std::size_t next = 0; next < order.size(); ++next) {
            for (const Index child : state_.sources(order[next], ChildOf.index)) order.push_back(child);
        }
        std::ranges::reverse(order);
    }

    void announce_to_survivors(Index doomed) {
        const auto tell = [&](Index entity, Index first, Index second) {
            if (seen_->contains(entity)) return;
            state_.announce_removal({entity, first, second});
            state_.note_loss({entity, first, second});
        };
        storage_.each_relation(doomed, [&](const IdRecord& record) {
            if (seen_->contains(record.id)) return;  // told below, when that relation's turn comes
            for (const Index source : record.relation->sources(doomed)) tell(source, record.id, doomed);
        });
        std::vector<Index> users;
        storage_.holders(doomed, users);
        for (const Index holder : std::exchange(users, {})) tell(holder, doomed, 0);
        if (const Relation* pairs = storage_.relation(doomed)) pairs->all_sources(users);
        for (const Index source : users) {
            for (const Link& target : state_.targets(source, doomed)) tell(source, doomed, target.entity);
        }
    }

    // Whether an id stays on a doomed entity.
    [[nodiscard]] bool outlives(Index first, Index second) const {
        const bool stays = rulebook::CleanupRule::outlives_destroy(case_of(state_, {0, first, second}));
        return spares_cleanup_ && stays && !seen_->contains(first);
    }

    [[nodiscard]] bool must_linger(Index entity) const {
        bool found = false;
        storage_.each_id(entity, [&](Index first, Index second) { found = found || outlives(first, second); });
        return found;
    }

    void strip(Index entity) {
        state_.strip(entity, [&](Index first) { return outlives(first, 0); });
        state_.put({entity, Destroyed.index});
    }

    State& state_;
    const Storage& storage_;
    std::size_t most_;  // past so many, no more are doomed; only a dry run has such a limit
    Scratch<ListedSet> seen_;
    const std::vector<Index>& doomed_ = seen_->list();
    std::vector<Index> doomed_ids_;   // those that serve as ids
    std::vector<Index> lost_traits_;  // entities with a trait that names a doomed one
    std::vector<Index> bereft_;       // holders of a doomed Cleanup id
    bool spares_cleanup_ = true;
};

// Destroys an entity on which no other depends.
void destroy_row(State& state, Index entity) {
    state.announce_destruction(entity);
    for (const Column& column : state.storage().table_of(entity).columns()) state.announce_removal({entity, column.id});
    state.irreversibly([&] { state.erase(entity); });
}

}  // namespace

Result<> destroy(State& state, std::span<const Index> roots) {
    KITH_TRY(state.check_unlocked());
    if (roots.size() == 1 && state.storage().is_only_a_row(roots[0]) && !state.has_cleanup()) {
        destroy_row(state, roots[0]);
        return {};
    }
    Deletion deletion{state, state.scratch()};
    for (const Index root : roots) {
        if (!state.lingers(root)) deletion.doom(root);
    }
    KITH_TRY(deletion.collect());
    deletion.announce();
    state.irreversibly([&] { deletion.remove(); });
    deletion.reap_bereft();
    return {};
}

Result<std::vector<Index>> doomed_with(State& state, Index entity, std::size_t most) {
    ScratchShelf own;  // a dry run only reads, perhaps beside other threads
    Deletion deletion{state, own, most};
    if (!state.lingers(entity)) deletion.doom(entity);
    KITH_TRY(deletion.collect());
    return deletion.doomed();
}

void reap(State& state, Index entity) {
    if (!state.lingers(entity)) return;
    std::size_t ids = 0;
    state.storage().each_id(entity, [&](Index, Index) { ++ids; });
    if (ids > 1) return;
    destroy_row(state, entity);
}

void announce_end(State& state) {
    if (!state.hears_of_deletions()) return;
    Deletion deletion{state, state.scratch()};
    deletion.spare_nothing();
    for (const Entity entity : state.world().entities()) deletion.doom(entity.index);
    deletion.announce();
}

}  // namespace kith::detail
