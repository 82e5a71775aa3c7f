// Traces edits back through the steps of a plan.
#include "keep/edit_tracker.hpp"

#include <algorithm>

#include "run/graph.hpp"

namespace kith::detail::engine {

// Appends the entities below `starts`, down to the first for which `ends_search` holds on each way, and with that one.
// `starts` may lie in `out`.
template <class EndsSearch>
void EditTracker::add_below(const Relation& pairs, std::span<const Index> starts, EndsSearch ends_search,
                            std::vector<Index>& out) {
    const Scratch<ListedSet> opened{scratch_};
    const Scratch<std::vector<Index>> waiting{scratch_};
    waiting->insert(waiting->end(), starts.begin(), starts.end());
    while (!waiting->empty()) {
        const Index entity = waiting->back();
        waiting->pop_back();
        const Linked sources = pairs.sources(entity);
        if (sources.empty() || !opened->insert(entity)) continue;
        for (const Index source : sources) {
            out.push_back(source);
            if (!ends_search(source)) waiting->push_back(source);
        }
    }
}

EditTracker::EditTracker(const Plan& plan, const Patching& patching, Index also)
    : plan_{plan}, storage_{plan.state.storage()}, retest_{patching.retest}, affected_(plan.slots.size()) {
    follow(retest_);
    follow(also);
    for (const TermSlots& term_slots : plan.typed) {
        if (term_slots.source == plan.subject() && patching.driver.op == Op::scan) continue;
        follow(term_slots.probed);
        for (const Index id : term_slots.unless) follow(id);
    }
}

// An id without a record has no log. Making one changes the schema, after which all rows are found anew.
void EditTracker::follow(Index id) {
    const IdRecord* record = storage_.id(id);
    if (!record || std::ranges::count(followed_, id, &FollowedId::id) != 0) return;
    followed_.push_back({id, storage_.follow_id(*record), {}});
}

void EditTracker::follow(const Pipeline& pipeline) {
    for (const Step& step : pipeline) {
        for (const Index id : ids_read_by(step)) follow(id);
        for (const Pipeline& body : step.bodies) follow(body);
    }
}

Buffer<Index, 32> EditTracker::ids_read_by(const Step& step) const {
    const Index id = plan_.slots[step.first].value;
    if (const auto* up = step.goal->get_if<UpGoal>()) return {id, up->via, up->inherits ? IsA.index : 0};
    if (step.op != Op::in_table) return {id};
    const TableFilter& filter = step.filter();
    Buffer<Index, 32> ids;
    for (const KeyPart part : filter.all) ids.push_back(part.id);
    for (const KeyPart part : filter.none) ids.push_back(part.id);
    for (const std::vector<Index>& any : filter.any) std::ranges::copy(any, std::back_inserter(ids));
    return ids;
}

bool EditTracker::pull(std::size_t most) {
    for (std::vector<Index>& entities : affected_) entities.clear();
    std::size_t count = 0;
    for (FollowedId& followed : followed_) {
        const auto changes = followed.cursor.pull();
        if (!changes) return false;
        followed.changes = *changes;
        count += changes->size();
    }
    return count <= most;
}

std::span<const Change> EditTracker::changes_of(Index id) const {
    const auto found = std::ranges::find(followed_, id, &FollowedId::id);
    return found != followed_.end() ? found->changes : std::span<const Change>{};
}

void EditTracker::add(Slot slot, std::span<const Index> entities) {
    affected_[slot].insert(affected_[slot].end(), entities.begin(), entities.end());
}

// Appends those that gained, lost or toggled the id. A `target` other than 0 leaves out the pairs to others.
void EditTracker::add_edited(Index id, Index target, std::vector<Index>& out) const {
    for (const Change& change : changes_of(id)) {
        if (change.kind != Change::Kind::reordered && (target == 0 || change.detail == target))
            out.push_back(change.entity);
    }
}

bool EditTracker::trace() {
    for (const TermSlots& term_slots : plan_.typed) {
        add_edited(term_slots.probed, 0, affected_[term_slots.source]);
        for (const Index id : term_slots.unless) add_edited(id, 0, affected_[term_slots.source]);
    }
    trace(retest_);
    for (Slot slot = 1; slot < affected_.size(); ++slot) {
        const SlotInfo& info = plan_.slots[slot];
        if (!info.fixed() || affected_[slot].empty()) continue;
        // The plan does not know a parameter's entity.
        if (info.kind != SlotInfo::Kind::constant || std::ranges::count(affected_[slot], info.value) != 0) return false;
    }
    return true;
}

void EditTracker::trace(const Pipeline& pipeline) {
    for (auto step = pipeline.rbegin(); step != pipeline.rend(); ++step) trace(*step);
}

void EditTracker::trace(const Step& step) {
    for (const Pipeline& body : step.bodies) trace(body);
    if (step.op == Op::up) return trace_search(step);
    std::vector<Index>& sources = affected_[step.source];
    const Index target = step.op == Op::has_pair ? plan_.slots[step.second].value : 0;
    for (const Index id : ids_read_by(step)) add_edited(id, target, sources);
    if (step.op == Op::copy) add(step.source, affected_[step.out]);
    if (step.op == Op::targets) {
        const Relation& pairs = pairs_of(storage_, plan_.slots[step.first].value);
        add_below(pairs, affected_[step.out], [](Index /*source*/) { return true; }, sources);
    }
}

// An edit of an entity bears on the searches that reach it: those from below, as far down as the next holder.
void EditTracker::trace_search(const Step& step) {
    const auto& goal = step.goal->as<UpGoal>();
    const Index id = plan_.slots[step.first].value;
    const Index target = plan_.slots[step.second].value;
    const auto is_holder = [&](Index entity) {
        if (!storage_.entities.occupied(entity)) return false;
        return goal.match.pair ? target != 0 && storage_.has(entity, id, target) : storage_.enabled(entity, id);
    };
    const Scratch<std::vector<Index>> listed{scratch_};
    std::vector<Index>& starts = *listed;
    starts = affected_[step.out];
    add_edited(id, 0, starts);
    if (goal.inherits) {
        add_edited(IsA.index, 0, starts);
        add_below(pairs_of(storage_, IsA.index), starts, is_holder, starts);
    }
    if (goal.self) add(step.source, starts);

    // An entity with another parent has another search of its own. Those from below pass it unless it is a holder.
    std::vector<Index>& sources = affected_[step.source];
    const std::size_t known = sources.size();
    add_edited(goal.via, 0, sources);
    std::ranges::remove_copy_if(std::span{sources}.subspan(known), std::back_inserter(starts), is_holder);
    add_below(pairs_of(storage_, goal.via), starts, is_holder, sources);
}

}  // namespace kith::detail::engine
