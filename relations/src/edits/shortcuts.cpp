// The commonest edits, on an id whose mask says that nothing bears on them. Each does what the full route would,
// without its layers, and leaves the caller to construct the value inline. Each declines whatever it is unsure of,
// errors included, and the caller then takes the full route.
#include <algorithm>

#include "kith/core/buffer.hpp"
#include "kith/relations/detail/state.hpp"
#include "kith/relations/world.hpp"

namespace kith {
namespace detail {

KITH_NOINLINE void Gate::plan_spawn(const TypeList& list, SpawnPlan& plan) {
    plan.types = nullptr;
    plan.columns.clear();
    Buffer<KeyPart, 16> parts;
    for (const NativeType* type : std::span{list.types, list.size}) {
        const IdRecord* id = storage().id(Access::type_slots(world_).find(*type).index);
        const bool is_column = id && !id->layout.sparse && !id->layout.shared;
        if (!is_column || storage().needs(*id, attention::observed_gain | attention::rules)) break;
        parts.push_back({id->id});
    }
    // The table is found by its key, as edges would make empty ones on the way.
    Buffer<KeyPart, 16> key = parts;
    std::ranges::sort(key);
    const bool is_plain = key.size() == list.size && std::ranges::adjacent_find(key) == key.end();
    Table* table = is_plain ? &contents_.storage.table_for(key) : nullptr;
    for (std::size_t i = 0; table && i < parts.size(); ++i) plan.columns.push_back(table->find(parts[i].id));
    plan.table = table;
    plan.version = plan_version();
    plan.types = &list;
}

World::Claim Gate::claim(Entity entity, Entity component, bool overwrites) {
    using Kind = World::Claim::Kind;
    Storage& edited = contents_.storage;
    IdRecord* id = edited.id(component.index);
    if (KITH_UNLIKELY(!id || !alive(entity) || id->layout.shared)) return {};
    if (edited.has(entity.index, *id)) {
        if (KITH_UNLIKELY(!overwrites || edited.needs(*id, attention::observed_edit | attention::journal))) {
            // The journal's bit is also set for witnesses, who need only be told.
            if (!overwrites || edited.needs(*id, attention::observed_edit) || journal_.is_open() || is_broken_)
                return {};
            tell_witnesses(&Witness::before_edit, {entity.index, component.index});
        }
        const bool is_observed = edited.needs(*id, attention::observed_set) && id->layout.type;
        if (is_observed && locked()) return {};
        void* memory = edited.value(entity.index, *id);
        if (KITH_UNLIKELY(!memory && id->layout.type)) return {};  // it has been destroyed, with all of its column
        edited.touch(entity.index, *id, 0, edited.now());
        return {memory, is_observed ? Kind::observed : Kind::done};
    }
    if (KITH_UNLIKELY(edited.needs(*id, attention::to_gain) || locked() || is_builtin(entity) ||
                      lingers(entity.index))) {
        return {};
    }
    if (!id->sparse) tidy();  // only a move can leave something to tidy
    return {edited.add(entity.index, *id), Kind::done};
}

void Gate::announce_set(Entity entity, Entity component, const void* value) {
    notify(Trigger::set, entity, component, value);
    if (KITH_UNLIKELY(!observer_commands_.empty())) finish();
}

bool Gate::remove_unruled(Entity entity, Entity component) {
    Storage& edited = contents_.storage;
    IdRecord* id = edited.id(component.index);
    if (KITH_UNLIKELY(!id || !alive(entity) || edited.needs(*id, attention::to_lose) || locked())) return false;
    if (KITH_UNLIKELY(!edited.has(entity.index, *id))) return !is_builtin(entity);
    edited.remove(entity.index, *id);
    tidy();
    return true;
}

bool Gate::remove_all_unruled(Index id) {
    if (locked()) return false;
    const IdRecord& removed = record(id);
    const bool is_column = !removed.layout.sparse && !removed.layout.shared;
    constexpr Attention concerns =
        attention::to_lose & ~attention::base_skips;  // those must not bear on the order of rows
    if (!is_column || storage().needs(removed, concerns)) return false;
    forget_base_skips();
    contents_.storage.remove_from_tables(removed);
    return true;
}

bool Gate::destroys_unruled(const Table& table) const {
    const std::uint64_t attended = observers_.removal_signature() | cleanup_signature_;
    return !all_need(attention::to_destroy) && (table.signature() & attended) == 0;
}

bool Gate::destroy_unruled(Entity entity) {
    // A built-in entity has a name.
    if (!alive(entity) || locked() || !is_only_a_row(entity.index)) return false;
    if (!destroys_unruled(storage().table_of(entity.index))) return false;
    contents_.storage.erase_row(entity.index);
    tidy();
    return true;
}

// Null if the spawn must take the full route.
Gate::SpawnPlan* Gate::spawn_plan(const TypeList& types) {
    if (locked() || all_need(attention::to_create)) return nullptr;
    tidy();
    SpawnPlan& plan = spawn_plans_[types.hash % spawn_plans_.size()];
    if (plan.types != &types || plan.version != plan_version()) plan_spawn(types, plan);
    return plan.table ? &plan : nullptr;
}

bool Gate::claim_rows(const TypeList& types, std::span<Entity> made, void** memory) {
    const SpawnPlan* plan = labels().skips_generations() ? nullptr : spawn_plan(types);
    if (!plan) return false;
    const std::uint32_t first_row = plan->table->size();
    contents_.storage.create_rows(*plan->table, made);
    for (const Column* column : plan->columns) *memory++ = column->at(first_row);
    return true;
}

Entity Gate::claim_row(const TypeList& types, void** memory) {
    const SpawnPlan* found = spawn_plan(types);
    if (!found) return {};
    const SpawnPlan& plan = *found;
    contents_.storage.make_room(*plan.table);
    const Index entity = allocate();
    const std::uint32_t row = contents_.storage.place(entity, *plan.table);
    for (const Column* column : plan.columns) *memory++ = column->at(row);
    return handle(entity);
}

}  // namespace detail

KITH_FLATTEN World::Claim World::claim(Entity entity, Entity component, bool overwrites) {
    return state_->claim(entity, component, overwrites);
}

KITH_FLATTEN void World::announce_set(Entity entity, Entity component, const void* value) {
    state_->announce_set(entity, component, value);
}

KITH_FLATTEN bool World::remove_unruled(Entity entity, Entity component) {
    return state_->remove_unruled(entity, component);
}

KITH_FLATTEN bool World::destroy_unruled(Entity entity) { return state_->destroy_unruled(entity); }

bool World::claim_rows(const detail::TypeList& types, std::span<Entity> made, void** memory) {
    return state_->claim_rows(types, made, memory);
}

KITH_FLATTEN Entity World::claim_row(const detail::TypeList& types, void** memory) {
    return state_->claim_row(types, memory);
}

}  // namespace kith
