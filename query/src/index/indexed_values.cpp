#include "index/indexed_values.hpp"

#include <algorithm>

namespace kith::detail::engine {

IndexedValues::IndexedValues(State& state, Entity component, Pairs pairs, Visibility visibility)
    : state_{state},
      storage_{state.storage()},
      pairs_{pairs},
      visibility_{visibility},
      own_{state.follow_values(component)},
      prefabs_{state.follow_values(Prefab)},
      disabled_{state.follow_values(Disabled)},
      bases_{state.follow_values(IsA)},
      base_search_{storage_, IsA.index} {}

const Relation* IndexedValues::pairs() const {
    return pairs_ == Pairs::included && record_ && record_->pair_type() ? record_->relation.get() : nullptr;
}

// ---- What has changed ----

bool IndexedValues::pull(std::vector<Touched>& out) {
    record_ = state_.alive(own_.id()) ? storage_.id(own_.id().index) : nullptr;
    const bool inherits = record_ && (record_->traits & bit(Inherit)) != 0;
    const bool is_as_before = type_ == type() && inherits_ == inherits && (pairs() || inherited_pairs_.empty());
    type_ = type();
    inherits_ = inherits;
    table_ = nullptr;
    column_ = nullptr;
    if (inherits_) base_search_.forget();

    const Scratch<std::vector<Index>> listed{scratch_};
    std::vector<Index>& entities = *listed;  // any of whose values may have changed
    const std::size_t earlier = out.size();
    const bool knows_values = own_.is_current() || own_.pull(out);
    const bool knows_entities = pull_entities(entities);
    if (!knows_values || !knows_entities || !is_as_before) return false;

    const auto is_pair = [](Touched value) { return value.target != 0; };
    if (pairs_ == Pairs::left_out)
        out.erase(std::remove_if(out.begin() + static_cast<std::ptrdiff_t>(earlier), out.end(), is_pair), out.end());
    if (inherits_) add_instances(std::span{out}.subspan(earlier), entities);
    for (const Index entity : entities) list_values(entity, out);
    return true;
}

// Lists the entities that have been hidden or shown, or have other bases.
bool IndexedValues::pull_entities(std::vector<Index>& out) {
    const Scratch<std::vector<Touched>> touched{scratch_};
    bool is_complete = true;
    for (ValueCursor* cursor : {&prefabs_, &disabled_, inherits_ ? &bases_ : nullptr}) {
        if (cursor && !cursor->is_current() && !cursor->pull(*touched)) is_complete = false;
    }
    for (const Touched value : *touched) out.push_back(value.entity);
    return is_complete;
}

// Adds the instances of the touched entities and of those in the list, to any depth.
void IndexedValues::add_instances(std::span<const Touched> touched, std::vector<Index>& entities) const {
    IndexSet bases;
    const auto add_instances_of = [&](Index base) {
        const Linked instances = state_.sources(base, IsA.index);
        if (!instances.empty() && bases.insert(base))
            entities.insert(entities.end(), instances.begin(), instances.end());
    };
    for (const Touched value : touched) add_instances_of(value.entity);
    for (std::size_t next = 0; next < entities.size();) add_instances_of(entities[next++]);  // the list grows meanwhile
}

void IndexedValues::list_values(Index entity, std::vector<Touched>& out) {
    out.push_back({entity, 0});
    if (!pairs()) return;
    for (const Link& link : pairs()->targets(entity)) out.push_back({entity, link.entity});
    if (inherits_) list_inherited_pairs(entity, out);
}

// Lists the pairs that the entity's bases had at the last call, and those that they have now.
void IndexedValues::list_inherited_pairs(Index entity, std::vector<Touched>& out) {
    auto old = inherited_pairs_.lower_bound({entity, 0});
    for (; old != inherited_pairs_.end() && old->entity == entity; old = inherited_pairs_.erase(old))
        out.push_back(*old);

    IndexSet seen;
    for (std::vector<Index> waiting{entity}; !waiting.empty();) {
        const std::span<const Link> bases = state_.targets(waiting.back(), IsA.index);
        waiting.pop_back();
        for (const Link& base : bases) {
            if (!seen.insert(base.entity)) continue;
            waiting.push_back(base.entity);
            for (const Link& link : pairs()->targets(base.entity)) {
                if (inherited_pairs_.insert({entity, link.entity}).second) out.push_back({entity, link.entity});
            }
        }
    }
}

// ---- Finding values ----

bool IndexedValues::covers(const Table& table) const {
    return (table.find(Prefab.index) || table.find(Disabled.index)) == (visibility_ == Visibility::hidden);
}

void IndexedValues::enter(const Table* table) {
    table_ = table;
    column_ = table && type_ && covers(*table) ? table->find(record_->id) : nullptr;
    if (column_ && column_->enabled) column_ = nullptr;
}

const void* IndexedValues::search(Touched value) {
    if (!table_ || !type_ || !covers(*table_) || (value.target != 0 && !pairs())) return nullptr;
    const auto if_holder = [&](Index entity) {
        const bool holds =
            value.target != 0 ? storage_.has(entity, *record_, value.target) : storage_.enabled(entity, record_->id);
        return holds ? entity : 0;
    };
    Index holder = if_holder(value.entity);
    if (holder == 0 && inherits_) {
        if (std::exchange(sought_target_, value.target) != value.target) base_search_.forget();
        holder = base_search_.above(value.entity, unlimited_, if_holder);
    }
    return holder != 0 ? storage_.value(holder, record_->id, value.target) : nullptr;
}

void IndexedValues::each_run(FunctionRef<void(const ValueRun&)> visit) {
    inherited_pairs_.clear();
    if (!type_) return;
    for (const TableId table : record_->tables()) {
        enter(storage_.tables[table]);
        if (column_) visit({table_->entities(), 0, column_->data, column_->stride});
    }
    for (const Touched value : values_outside_columns()) {
        const void* found = find(value);
        const bool was_in_a_run = column_ && value.target == 0;
        if (found && !was_in_a_run) visit({{&value.entity, 1}, value.target, found, 0});
    }
}

// Lists, once each, all that may be sparse, toggled, inherited or a pair's.
std::vector<Touched> IndexedValues::values_outside_columns() {
    std::vector<Index> entities;
    const bool is_outside = record_->layout.sparse || record_->layout.toggled;
    const Relation* bases = inherits_ ? storage_.relation(IsA.index) : nullptr;
    if (visibility_ == Visibility::shown) {
        if (is_outside) storage_.holders(record_->id, entities);
        if (pairs()) pairs()->all_sources(entities);
        if (bases) bases->all_sources(entities);
    } else if (is_outside || pairs() || bases) {
        storage_.holders(Prefab.index, entities);
        storage_.holders(Disabled.index, entities);
    }

    IndexSet seen;
    std::vector<Touched> values;
    for (const Index entity : entities) {
        if (!seen.insert(entity)) continue;
        const auto first = static_cast<std::ptrdiff_t>(values.size());
        list_values(entity, values);
        if (!inherits_) continue;
        std::sort(values.begin() + first, values.end());  // it may own a pair that a base has too
        values.erase(std::unique(values.begin() + first, values.end()), values.end());
    }
    return values;
}

}  // namespace kith::detail::engine
