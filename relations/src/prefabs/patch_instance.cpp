// Applies any patch, one instance at a time.
#include <algorithm>

#include "checked_edits.hpp"
#include "prefabs/patch.hpp"

namespace kith::detail::prefabs {
namespace {

bool is_live_id(const State& state, Id id) {
    return state.alive(id.first) && (!id.is_pair() || state.alive(id.second));
}

Attachment attachment_of(Entity entity, Id id) { return {entity.index, id.first.index, id.second.index}; }

}  // namespace

Result<> give(State& state, Entity entity, const Blueprint& blueprint, const Gift& gift, const Copies& copies) {
    const OwnedId& owned = *gift.owned;
    const Id id = gift.id_in(copies);
    const Attachment at = attachment_of(entity, id);
    if (gift.is_inherited || !is_live_id(state, id) || state.owns(at)) return {};
    if (owned.type && !owned.value()) return refuse_uncopyable(state, gift.holder->entity.index, at.first, true);
    std::optional<Boxed> redirected;
    if (owned.has_entities) redirected.emplace(blueprint.value_in(state, gift, copies));
    const Initializer value =
        owned.type ? Initializer::copying(redirected ? redirected->get() : owned.value()) : Initializer{};
    if (at.is_pair()) {
        add_copied_pair(state, at, value, false);
    } else {
        state.insert(at, value);
        if (!owned.is_on) state.toggle(at.entity, at.first, false);
    }
    return {};
}

class Patch::Application {
public:
    Application(const Patch& patch, State& state, const IndexSet& made) : patch_{patch}, state_{state}, made_{made} {}

    // Parts are deleted last, so that the pairs and fields that point at them can still be compared.
    Result<> to(Index instance) {
        patch_.before_.find_copies(state_, instance, old_copies_);
        copies_.clear();
        for (const std::size_t origin : patch_.origins_)
            copies_.push_back(origin == no_part ? Entity{} : old_copies_[origin]);
        doomed_.clear();
        if (patch_.changes_parts_) KITH_TRY(place_parts());
        KITH_TRY(change_ids());
        if (patch_.changes_parts_) KITH_TRY(fill_new_parts());
        for (const OrderChange& change : patch_.order_changes_) reorder(change);
        return doomed_.empty() ? Result<>{} : destroy(state_, doomed_);
    }

private:
    [[nodiscard]] const std::vector<Part>& parts() const { return patch_.after_.parts(); }
    [[nodiscard]] bool is_new(std::size_t part) const { return patch_.origins_[part] == no_part; }

    // ---- Parts ----

    // Those that move give up their names first, as two may be trading them. Each parent is then in its place before
    // its children come, so no move closes a cycle.
    Result<> place_parts() {
        for (std::size_t old = 1; old < old_copies_.size(); ++old) {
            if (old_copies_[old] && patch_.successors_[old] == no_part) doomed_.push_back(old_copies_[old].index);
        }
        const Copies ready_made = find_ready_made_parts();
        const auto moves = [&](std::size_t part) { return !is_new(part) && copies_[part] && patch_.has_moved(part); };
        for (std::size_t part = 1; part < copies_.size(); ++part) {
            if (moves(part) && copies_[parts()[part].parent]) state_.rename(copies_[part].index, {});
        }
        for (std::size_t part = 1; part < copies_.size(); ++part) {
            const Entity parent = copies_[parts()[part].parent];
            if (!parent) {
                if (copies_[part]) doomed_.push_back(std::exchange(copies_[part], {}).index);
            } else if (!ready_made.empty() && ready_made[part] &&
                       state_.parent(ready_made[part].index) == parent.index) {
                copies_[part] = ready_made[part];
            } else if (is_new(part)) {
                copies_[part] = state_.handle(create_part(parent.index, parts()[part].original->name));
            } else if (moves(part)) {
                KITH_TRY(move_part(copies_[part], parent, parts()[part].original->name));
            }
        }
        return {};
    }

    // A saved world lists a new unnamed part in the prefab and in each instance, and its reload must not double them.
    // Empty if the edits gave this instance no children.
    [[nodiscard]] Copies find_ready_made_parts() const {
        const auto has_new_child = [&](Entity copy) {
            return copy && std::ranges::any_of(state_.sources(copy.index, ChildOf.index),
                                               [&](Index child) { return made_.contains(child); });
        };
        Copies found;
        if (std::ranges::none_of(copies_, has_new_child)) return found;
        patch_.after_.find_copies(state_, copies_[0].index, found);
        for (std::size_t part = 0; part < found.size(); ++part) {
            const Entity copy = found[part];
            if (!copy || !is_new(part) || !made_.contains(copy.index) || std::ranges::count(copies_, copy) != 0)
                found[part] = {};
        }
        return found;
    }

    // The child that has a name, unless it is about to be deleted: that one gives the name up.
    Index lasting_namesake(Index parent, std::string_view name) {
        const Index child = name.empty() ? 0 : state_.names().find(parent, name);
        if (child == 0 || std::ranges::find(doomed_, child) == doomed_.end()) return child;
        state_.rename(child, {});
        return 0;
    }

    // As in a new instance, a child of the same name that is already there is kept, and filled in.
    Index create_part(Index parent, const std::string& name) {
        const Index kept = lasting_namesake(parent, name);
        const Index part = kept != 0 ? kept : state_.create();
        if (state_.owns({copies_[0].index, Prefab.index})) state_.put({part, Prefab.index});
        if (kept != 0) return kept;
        state_.insert({part, ChildOf.index, parent});
        if (!name.empty()) state_.rename(part, name);
        return part;
    }

    Result<> move_part(Entity part, Entity parent, const std::string& name) {
        if (const Index rival = lasting_namesake(parent.index, name)) {
            return refusal(ErrorCode::name_clash, "one of its parts would take the path of ", state_.quoted(rival));
        }
        KITH_TRY(put(state_, part, {ChildOf, parent}, {}));
        if (!name.empty()) state_.rename(part.index, name);
        return {};
    }

    Result<> fill_new_parts() {
        for (std::size_t part = 1; part < copies_.size(); ++part) {
            if (!is_new(part) || !copies_[part]) continue;
            for (const Gift& gift : parts()[part].gifts)
                KITH_TRY(give(state_, copies_[part], patch_.after_, gift, copies_));
        }
        return {};
    }

    // ---- Ids ----

    // All is decided before anything goes, and goes before anything comes: a symmetric pair between two parts is a
    // change of each, and an exclusive one makes room for the next.
    Result<> change_ids() {
        losses_.clear();
        gains_.clear();
        for (const IdChange& change : patch_.id_changes_) {
            if (copies_[change.part]) KITH_TRY(consider(change));
        }
        KITH_TRY(remove(state_, losses_));
        for (const IdChange* gain : gains_)
            KITH_TRY(give(state_, copies_[gain->part], patch_.after_, *gain->after, copies_));
        return {};
    }

    Result<> consider(const IdChange& change) {
        if (change.kind == IdChange::Kind::gain) {
            gains_.push_back(&change);
            return {};
        }
        const Id id = change.before->id_in(old_copies_);
        const Attachment at = attachment_of(copies_[change.part], id);
        if (!is_live_id(state_, id)) {
            // The old target is gone, so nothing shows whether the instance had kept its pair to it.
            if (change.kind == IdChange::Kind::retarget) gains_.push_back(&change);
            return {};
        }
        if (!state_.owns(at)) return {};
        if (change.kind == IdChange::Kind::edit) return edit(change, at);
        if (has_own_value(*change.before, at)) return {};
        losses_.push_back(at);
        if (change.kind == IdChange::Kind::retarget) gains_.push_back(&change);
        return {};
    }

    [[nodiscard]] bool can_compare(const OwnedId& owned, Attachment at) const {
        return owned.value() && state_.storage().type(at.first, at.second) == owned.type;
    }

    [[nodiscard]] bool has_own_value(const Gift& old, Attachment at) const {
        const OwnedId& owned = *old.owned;
        if (!can_compare(owned, at)) return false;
        if (!owned.has_entities) return values_differ(*owned.type, owned.value(), state_.value(at));
        return values_differ(*owned.type, patch_.before_.value_in(state_, old, old_copies_).get(),
                             without_dead_entities(state_, *owned.type, state_.value(at)).get());
    }

    Result<> edit(const IdChange& change, Attachment at) {
        const OwnedId& now = *change.after->owned;
        if (now.is_on != change.before->owned->is_on && state_.storage().enabled(at.entity, at.first) != now.is_on)
            state_.toggle(at.entity, at.first, now.is_on);
        if (!change.changes_value || !can_compare(now, at)) return {};

        const OwnedId& was = *change.before->owned;
        if (!was.has_entities && !now.has_entities)
            return merge(change, at, {was.value(), now.value(), state_.value(at)});
        const Boxed old_value = patch_.before_.value_in(state_, *change.before, old_copies_);
        const Boxed new_value = patch_.after_.value_in(state_, *change.after, copies_);
        const Boxed own = without_dead_entities(state_, *now.type, state_.value(at));
        return merge(change, at, {old_value.get(), new_value.get(), own.get()});
    }

    /// The entity fields of all three point at the instance's own parts.
    struct Versions {
        const void* old_value;
        const void* new_value;
        const void* own;
    };

    Result<> merge(const IdChange& change, Attachment at, Versions versions) {
        const Type& type = *change.after->owned->type;
        const auto set = [&](const void* value) {
            return put(state_, state_.handle(at.entity), state_.handle(at.first, at.second),
                       Initializer::copying(value));
        };
        if (are_identical(type, versions.own, versions.old_value)) return set(versions.new_value);
        const Boxed merged{type, state_.value(at)};
        bool has_changed = false;
        for (const Leaf& leaf : change.leaves) {
            if (!leaf.is_same(versions.own, versions.old_value)) continue;
            leaf.assign(merged.get(), versions.new_value);
            has_changed = true;
        }
        return has_changed ? set(merged.get()) : Result<>{};
    }

    // ---- Order ----

    // The parts trade places among themselves, unless the instance has put them in an order of its own.
    void reorder(const OrderChange& change) {
        const Index target = copies_[change.part].index;
        if (target == 0 || !state_.owns({target, Ordered.index})) return;
        const Linked linked = state_.sources(target, change.relation.index);
        std::vector<Index> sources(linked.begin(), linked.end());
        IndexMap<std::uint32_t> places;  // from 1
        for (std::size_t i = 0; i < sources.size(); ++i) places.ensure(sources[i]) = static_cast<std::uint32_t>(i + 1);
        const auto places_of = [&](const std::vector<std::size_t>& in_order) {
            std::vector<std::uint32_t> found;
            for (const std::size_t part : in_order) {
                if (const std::uint32_t place = places.get(copies_[part].index)) found.push_back(place - 1);
            }
            return found;
        };
        const std::vector<std::uint32_t> from = places_of(change.after);
        if (!std::ranges::is_sorted(places_of(change.before)) || std::ranges::is_sorted(from)) return;
        std::vector<std::uint32_t> to = from;
        std::ranges::sort(to);
        std::vector<Index> order = sources;
        for (std::size_t i = 0; i < from.size(); ++i) order[to[i]] = sources[from[i]];
        state_.reorder(target, change.relation.index, order);
    }

    const Patch& patch_;
    State& state_;
    const IndexSet& made_;
    Copies old_copies_;  // by the parts of the old blueprint
    Copies copies_;      // by those of the new one
    std::vector<Index> doomed_;
    std::vector<Attachment> losses_;
    std::vector<const IdChange*> gains_;
};

Result<> Patch::apply(State& state, std::span<const Index> instances, const IndexSet& made) const {
    if (only_writes_bytes(state)) {
        write_bytes(state, instances);
        return {};
    }
    Application application{*this, state, made};
    for (const Index instance : instances) {
        // The deletion of another's part may have taken this one along.
        if (!state.storage().entities.occupied(instance) || state.lingers(instance)) continue;
        if (const Result<> applied = application.to(instance); !applied) {
            return refusal(applied.error().code, "cannot update ", state.quoted(instance), ": ",
                           applied.error().message);
        }
    }
    return {};
}

}  // namespace kith::detail::prefabs
