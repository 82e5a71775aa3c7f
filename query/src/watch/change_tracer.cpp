// Pulls the change log, and sends each edit along its route.
#include "watch/change_tracer.hpp"

#include <algorithm>

#include "kith/core/detail/sort_unique.hpp"

namespace kith::detail::engine::watching {

// The first poll restarts it, so nothing is copied yet.
ChangeTracer::ChangeTracer(State& state, Reads reads) : state_{state}, reads_{std::move(reads)} {
    for (const ReadFields& fields : reads_.fields) fields_.push_back({FieldCopies{state, fields.id}, {}});
}

bool ChangeTracer::is_current() const {
    const auto is_unwritten = [](const FollowedFields& fields) { return fields.copies.is_current(); };
    return edits_seen_ == state_.storage().edits() && std::ranges::all_of(fields_, is_unwritten);
}

bool ChangeTracer::assumptions_hold() {
    if (edits_seen_ == state_.storage().edits()) return true;
    signature_of(state_, reads_, present_signature_);
    return present_signature_ == signature_;
}

void ChangeTracer::restart(Reads reads) {
    const Storage& storage = state_.storage();
    reads_ = std::move(reads);
    signature_of(state_, reads_, signature_);
    edits_seen_ = storage.edits();
    ids_.clear();
    for (const Entity id : reads_.ids) {
        if (const IdRecord* record = storage.id(id.index)) ids_.push_back({id.index, storage.follow_id(*record), {}});
    }
    bool follows_entities = std::ranges::any_of(reads_.reads, [](const Read& read) { return read.id == 0; });
    for (FollowedFields& fields : fields_) {
        fields.copies.restart(std::ranges::find(reads_.fields, fields.copies.id(), &ReadFields::id)->places);
        follows_entities |= fields.copies.names_entities();
    }
    entities_ = follows_entities ? std::optional{storage.follow_entities()} : std::nullopt;
}

// Every cursor ends up at the present, even if one has fallen behind.
bool ChangeTracer::pull() {
    const Storage& storage = state_.storage();
    const bool was_edited = std::exchange(edits_seen_, storage.edits()) != storage.edits();
    bool is_complete = !was_edited || reads_.reads_all_structure.empty();
    for (FollowedId& followed : ids_) {
        const std::optional<std::span<const Change>> changes = followed.cursor.pull();
        followed.changes = changes.value_or(std::span<const Change>{});
        if (changes) continue;
        followed.cursor = storage.follow_id(*storage.id(followed.id));
        is_complete = false;
    }
    if (entities_) {
        const std::optional<std::span<const Change>> changes = entities_->pull();
        entity_changes_ = changes.value_or(std::span<const Change>{});
        if (!changes) entities_ = storage.follow_entities();
        is_complete = is_complete && changes;
    }
    for (FollowedFields& fields : fields_) {
        fields.changed.clear();
        fields.copies.find_changes(fields.changed);
        if (!fields.copies.names_entities()) continue;
        for (const Change& change : entity_changes_) {
            if (change.kind != Change::Kind::renamed) fields.copies.add_referrers(change.entity, {}, fields.changed);
        }
    }
    return is_complete;
}

bool ChangeTracer::trace(std::size_t most, std::vector<Slice>& slices) {
    slices.clear();
    if (!pull()) return false;
    for (const Read& read : reads_.reads) {
        list_edits(read);
        if (edits_.empty()) continue;
        if (edits_.size() > 4 * most || !trace(read, slices)) return false;
    }
    sort_unique(slices);
    // A variable that ranges over all entities skips the built-in ones, but could be bound to one.
    const auto has_builtin = [](const Slice& slice) {
        return is_builtin({slice.first_entity}) || is_builtin({slice.second_entity});
    };
    return slices.size() <= most && std::ranges::none_of(slices, has_builtin);
}

const ChangeTracer::FollowedFields& ChangeTracer::fields_of(Index id) const {
    const Entity handle = state_.handle(id);
    return *std::ranges::find(fields_, handle, [](const FollowedFields& fields) { return fields.copies.id(); });
}

void ChangeTracer::list_edits(const Read& read) {
    edits_.clear();
    if (read.id == 0) {
        for (const Change& change : entity_changes_) {
            if ((change.kind == Change::Kind::renamed) == (read.kind == Read::Kind::name))
                edits_.push_back({change.entity, 0});
        }
        return;
    }
    const auto add = [&](Touched edit) {
        const bool counts = (edit.target != 0) == read.is_pair &&
                            (read.only_source == 0 || edit.entity == read.only_source) &&
                            (read.only_target == 0 || edit.target == read.only_target);
        if (counts) edits_.push_back(edit);
    };
    if (const auto followed = std::ranges::find(ids_, read.id, &FollowedId::id); followed != ids_.end()) {
        for (const Change& change : followed->changes) {
            if (change.kind != Change::Kind::reordered) add({change.entity, change.detail});
        }
    }
    if (read.kind == Read::Kind::value) std::ranges::for_each(fields_of(read.id).changed, add);
}

bool ChangeTracer::trace(const Read& read, std::vector<Slice>& slices) {
    if (read.from_source == no_route && read.from_target == no_route) return false;
    if (read.from_source != no_route && read.from_target != no_route) {
        const Variable source = reads_.routes[read.from_source].anchor;
        const Variable target = reads_.routes[read.from_target].anchor;
        for (const Touched edit : edits_) slices.push_back({source, target, edit.entity, edit.target});
        return true;
    }
    const bool from_source = read.from_source != no_route;
    affected_.clear();
    for (const Touched edit : edits_) affected_.push_back(from_source ? edit.entity : edit.target);
    if (!read.passes_down.empty()) pass_down(read);
    return follow(from_source ? read.from_source : read.from_target, slices);
}

// A search from below ends at the first holder, so what lies under one is not affected by what lies above it.
void ChangeTracer::pass_down(const Read& read) {
    const Storage& storage = state_.storage();
    const Scratch<ListedSet> opened{scratch_};
    next_ = affected_;
    while (!next_.empty()) {
        const Index entity = next_.back();
        next_.pop_back();
        if (!opened->insert(entity)) continue;
        for (const Index relation : read.passes_down) {
            for (const Index below : state_.sources(entity, relation)) {
                affected_.push_back(below);
                if (read.stop == 0 || !storage.enabled(below, read.stop)) next_.push_back(below);
            }
        }
    }
}

bool ChangeTracer::follow(RouteId first, std::vector<Slice>& slices) {
    const Route* route = &reads_.routes[first];
    for (; route->next != no_route; route = &reads_.routes[route->next]) take_step(*route);
    if (route->kind == Route::Kind::fixed) return std::ranges::count(affected_, route->entity) == 0;
    for (const Index entity : affected_) slices.push_back(Slice::of(route->anchor, entity));
    return true;
}

void ChangeTracer::take_step(const Route& step) {
    sort_unique(affected_);
    next_.clear();
    if (step.kind == Route::Kind::referrers) {
        edits_.clear();
        for (const Index entity : affected_) fields_of(step.id).copies.add_referrers(entity, step.offset, edits_);
        for (const Touched holder : edits_) next_.push_back(holder.entity);
    } else if (step.kind == Route::Kind::sources) {
        for (const Index entity : affected_)
            std::ranges::copy(state_.sources(entity, step.id), std::back_inserter(next_));
    } else {
        for (const Index entity : affected_) {
            for (const Link& link : state_.targets(entity, step.id)) next_.push_back(link.entity);
        }
    }
    std::swap(affected_, next_);
}

}  // namespace kith::detail::engine::watching
