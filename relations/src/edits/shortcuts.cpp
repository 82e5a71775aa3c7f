// The commonest edits, where no rule and no observer bears on them. Each does what the general route would,
// without its layers, and leaves the caller to construct the value inline. Each declines whatever it is unsure of,
// errors included, and the caller then takes the general route.
#include "kith/relations/world.hpp"
#include "rules.hpp"

namespace kith {
namespace detail {
namespace {

bool is_plain(const State& state, const IdRecord& record) {
    return (record.traits & (brings_rules | bit(Shared, Cleanup))) == 0 && !state.observers.watches(record.id);
}

// A C++ type's record, if the edit may take a short cut.
KITH_INLINE IdRecord* plain_record(const State& state, Entity entity, Entity component) {
    if (KITH_UNLIKELY(!state.alive(entity) || is_builtin(entity) || state.lingers(entity.index))) return nullptr;
    IdRecord* record = state.storage().id(component.index);
    return KITH_LIKELY(record && is_plain(state, *record)) ? record : nullptr;
}

std::uint64_t version_of(const Storage& storage) { return storage.schema_version() + storage.table_events(); }

KITH_NOINLINE void plan_spawn(State& state, const TypeList& list, SpawnPlan& plan) {
    std::vector<Index> ids;
    Table* table = &state.storage().root();
    for (const NativeType* type : std::span{list.types, list.size}) {
        const IdRecord* record = state.storage().id(Access::type_slots(state.world()).find(*type).index);
        if (!record || !is_plain(state, *record) || record->layout.sparse || table->find(record->id)) {
            table = nullptr;
            break;
        }
        table = &state.storage().neighbour(*table, {record->id});
        ids.push_back(record->id);
    }
    plan = {&list, version_of(state.storage()), table};
    if (!table) return;
    for (const Index id : ids) plan.columns.push_back(table->find(id));
}

}  // namespace
}  // namespace detail

KITH_FLATTEN World::Claim World::claim(Entity entity, Entity component) {
    detail::Storage& storage = state_->storage();
    detail::IdRecord* record = detail::plain_record(*state_, entity, component);
    if (!record) return {};
    if (storage.has(entity.index, *record)) {
        storage.touch(entity.index, *record, 0, storage.now());
        return {storage.value(entity.index, *record), true, false};
    }
    if (KITH_UNLIKELY(state_->locked())) return {};
    if (!record->sparse) storage.tidy();  // only a move can leave something to tidy
    return {storage.add(entity.index, *record), true, true};
}

KITH_FLATTEN bool World::remove_unruled(Entity entity, Entity component) {
    detail::Storage& storage = state_->storage();
    detail::IdRecord* record = detail::plain_record(*state_, entity, component);
    if (KITH_UNLIKELY(!record || state_->locked())) return false;
    if (KITH_UNLIKELY(!storage.has(entity.index, *record))) return true;
    storage.remove(entity.index, *record);
    storage.tidy();
    return true;
}

KITH_FLATTEN bool World::destroy_unruled(Entity entity) {
    detail::State& state = *state_;
    if (!state.alive(entity) || is_builtin(entity) || state.locked() || !state.observers.empty() || state.has_cleanup)
        return false;
    if (state.names().has(entity.index) || state.labels().is_from_file(entity.index) ||
        !state.storage().is_only_a_row(entity.index))
        return false;
    state.storage().erase_row(entity.index);
    state.storage().tidy();
    return true;
}

KITH_FLATTEN Entity World::claim_row(const detail::TypeList& types, void** memory) {
    detail::State& state = *state_;
    if (state.locked()) return {};
    state.storage().tidy();
    detail::SpawnPlan& plan = state.spawn_plans[types.hash % state.spawn_plans.size()];
    if (plan.types != &types || plan.version != detail::version_of(state.storage()))
        detail::plan_spawn(state, types, plan);
    if (!plan.table) return {};
    const detail::Index entity = state.create(*plan.table);
    for (const detail::Column* column : plan.columns) *memory++ = column->at(plan.table->size() - 1);
    return state.handle(entity);
}

}  // namespace kith
