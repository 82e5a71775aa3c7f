// Carries the edits of prefabs to their instances.
//
// Portraits of every base are taken before the edits. Afterwards the bases are gone through in an order in which each
// is complete before its instances are reached. For one that has drifted from its portraits, a patch is worked out from
// its old and new blueprints, and applied to its instances. Those that are variants, or are in other prefabs, have then
// drifted in their turn.
#include <algorithm>
#include <set>

#include "checked_edits.hpp"
#include "kith/relations/detail/instancing.hpp"
#include "kith/relations/prefabs.hpp"
#include "kith/relations/transaction.hpp"
#include "prefabs/patch.hpp"

namespace kith::detail::prefabs {
namespace {

class Propagation {
public:
    explicit Propagation(State& state) : state_{state}, before_{state}, after_{state} {
        std::vector<Index> bases;
        if (const Relation* is_a = state.storage().relation(IsA.index)) is_a->all_targets(bases);
        bases_.reserve(bases.size());
        for (const Index base : bases) {
            bases_.push_back(state.handle(base));
            const std::vector<const Portrait*> tree = before_.tree_of(*before_.of(bases_.back()));
            for (const Portrait* part : std::span{tree}.subspan(1)) {
                for (const Entity nested : part->bases) nested_bases_.insert(nested.index);
            }
        }
        before_.close();
    }

    // Says how far any base or part has drifted. Call it inside the transaction of the edits.
    Drift look_at_edits() {
        const Journal& journal = state_.journal();
        for (std::size_t i = journal.savepoints.back().entries; i < journal.entries.size(); ++i) {
            const auto [at, kind] = journal.entries[i];
            if (kind == Journal::Kind::made) made_.insert(at.entity);
            if (kind == Journal::Kind::gained && at.first == IsA.index) gained_bases_.emplace(at.entity, at.second);
        }
        before_.follow_new_types();
        Drift most = Drift::none;
        for (const auto& [entity, portrait] : before_.all()) most = std::max(most, drift_from(portrait, state_));
        return most;
    }

    Result<> run() {
        std::vector<Index> bases;
        for (const Entity base : bases_) {
            if (state_.alive(base)) bases.push_back(base.index);
        }
        for (const Index base : fill_order(state_, {}, bases, [](Index, Index) { return true; }).bases) {
            KITH_TRY(update_instances_of(state_.handle(base)));
        }
        return {};
    }

private:
    using Bases = std::vector<Entity>;

    Result<> update_instances_of(Entity base) {
        complete_.insert(base.index);
        std::vector<Index> with_several_bases = std::exchange(waiting_[base.index], {});
        if (state_.alive(base) && has_drifted(base)) {
            drifted_.insert(base.index);
            KITH_TRY(update({base}, instances_of(base, with_several_bases)));
        }
        return update_those_with_several_bases(with_several_bases);
    }

    bool has_drifted(Entity base) {
        const Portrait* portrait = before_.of(base);
        if (!portrait) return false;
        const auto is_drifted_base = [&](Entity farther) { return drifted_.contains(farther.index); };
        const auto is_drifted_part = [&](const Portrait* part) { return drift_from(*part, state_) != Drift::none; };
        return std::ranges::any_of(portrait->bases, is_drifted_base) ||
               std::ranges::any_of(before_.tree_of(*portrait), is_drifted_part);
    }

    // The instances that follow this base and no other. Those with more are appended to the list.
    std::vector<Index> instances_of(Entity base, std::vector<Index>& with_several_bases) {
        const Linked sources = state_.sources(base.index, IsA.index);
        std::vector<Index> instances(sources.links().size());
        std::ranges::transform(sources.links(), instances.begin(), &Link::entity);
        if (instances.size() != sources.size()) std::erase(instances, Index{0});  // the holes
        const Relation& is_a = *state_.storage().relation(IsA.index);
        const bool all_follow = made_.size() == 0 && gained_bases_.empty() && !nested_bases_.contains(base.index);
        if (all_follow && is_a.size() == is_a.source_count()) return instances;
        std::erase_if(instances, [&](Index instance) {
            if (!all_follow && !follows(instance, base.index)) return true;
            if (is_a.targets(instance).size() == 1) return false;
            with_several_bases.push_back(instance);
            return true;
        });
        return instances;
    }

    // Each is updated once, when the last of its bases is complete.
    Result<> update_those_with_several_bases(std::span<const Index> instances) {
        std::map<Bases, std::vector<Index>> families;
        for (const Index instance : instances) {
            if (!state_.storage().entities.occupied(instance)) continue;
            const Bases bases = old_bases_of(instance, [&](Index base) { return follows(instance, base); });
            const auto pending =
                std::ranges::find_if(bases, [&](Entity base) { return !complete_.contains(base.index); });
            if (pending != bases.end()) {
                waiting_[pending->index].push_back(instance);
            } else if (!bases.empty() && updated_.insert(instance)) {
                families[bases].push_back(instance);
            }
        }
        for (const auto& [bases, family] : families) KITH_TRY(update(bases, family));
        return {};
    }

    Result<> update(const Bases& bases, std::span<const Index> instances) {
        if (instances.empty()) return {};
        const Blueprint before{before_, bases};
        const Blueprint after{after_, bases};
        return Patch{before, after, trace_origins(before, after)}.apply(state_, instances, made_);
    }

    // Those of the entity's bases that have old portraits, and that pass a test.
    Bases old_bases_of(Index entity, auto passes) {
        Bases bases = bases_of(state_, entity);
        std::erase_if(bases, [&](Entity base) { return !before_.of(base) || !passes(base.index); });
        return bases;
    }

    // An entity that has its `IsA` pair as the copy of a part follows that part instead, which may have overrides.
    bool follows(Index instance, Index base) {
        if (made_.contains(instance) || gained_bases_.contains({instance, base})) return false;
        if (!nested_bases_.contains(base)) return true;
        for (Index above = state_.parent(instance); above != 0 && searched_.insert(above);) {
            note_copied_bases(above);
            above = state_.parent(above);
        }
        return !copied_bases_.contains({instance, base});
    }

    // The instance has not been updated yet if it matters, as its prefab is complete only after the nested one.
    void note_copied_bases(Index instance) {
        const Bases bases = old_bases_of(instance, [](Index) { return true; });
        if (bases.empty()) return;
        const Blueprint& blueprint = old_blueprints_.try_emplace(bases, before_, bases).first->second;
        Copies copies;
        blueprint.find_copies(state_, instance, copies);
        for (std::size_t part = 1; part < copies.size(); ++part) {
            if (!copies[part]) continue;
            for (const Entity base : blueprint.parts()[part].original->bases)
                copied_bases_.emplace(copies[part].index, base.index);
        }
    }

    State& state_;
    Portraits before_;
    Portraits after_;  // each is taken once its entity is complete
    Bases bases_;
    IndexSet nested_bases_;  // those of the parts of prefabs

    // What the edits did.
    IndexSet made_;
    std::set<std::pair<Index, Index>> gained_bases_;

    IndexSet complete_;
    IndexSet drifted_;
    std::map<Index, std::vector<Index>> waiting_;  // instances with several bases, by the one that they wait for
    IndexSet updated_;                             // of those with several bases

    IndexSet searched_;  // the ancestors of nested instances
    std::set<std::pair<Index, Index>> copied_bases_;
    std::map<Bases, Blueprint> old_blueprints_;
};

}  // namespace

Result<> all_or_nothing(State& state, FunctionRef<Result<>()> edits) {
    Result<> result;
    state.open_savepoint(false);
    try {
        result = edits();
    } catch (...) {
        if (state.check_whole()) state.roll_back();
        if (!state.locked()) state.finish();
        throw;
    }
    if (result) {
        state.release_savepoint();
    } else {
        state.roll_back();
    }
    return result;
}

}  // namespace kith::detail::prefabs

kith::Result<> kith::edit_prefabs(World& world, FunctionRef<Result<>()> edits) {
    using detail::prefabs::Drift;
    detail::State& state = detail::state_of(world);
    KITH_TRY(state.check_unlocked());
    detail::prefabs::Propagation propagation{state};
    const bool is_outermost = !state.journal().is_open();
    Transaction transaction{world};
    KITH_TRY(edits());
    const Drift drift = propagation.look_at_edits();
    if (drift == Drift::none) return transaction.try_commit();

    Result<> result;
    if (drift == Drift::plain_values && is_outermost) {
        // No instance can refuse these, so the journal, which would cost far more than the writes, is closed first.
        KITH_TRY(transaction.try_commit());
        state.irreversibly([&] { result = propagation.run(); });
        state.finish();
        return result;
    }
    result = detail::prefabs::all_or_nothing(state, [&] { return propagation.run(); });
    state.finish();
    return result ? transaction.try_commit() : result;
}
