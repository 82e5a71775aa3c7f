#include "delta/delta_data.hpp"

#include <algorithm>

#include "delta/fields.hpp"
#include "delta/mentions.hpp"

namespace kith::detail::changes {
namespace {

// The items are large, so it sorts their slots with their places, and moves each once.
template <class Item>
void sort_by_slot(std::vector<Item>& items, auto slot_of) {
    std::vector<std::uint64_t> keys(items.size());
    for (std::uint32_t place = 0; place < keys.size(); ++place) keys[place] = pack(slot_of(items[place]), place);
    if (std::ranges::is_sorted(keys)) return;
    std::ranges::sort(keys);
    std::vector<Item> sorted;
    sorted.reserve(items.size());
    for (const std::uint64_t key : keys) sorted.push_back(items[static_cast<std::uint32_t>(key)]);
    items = std::move(sorted);
}

template <class Item>
void sort_by_entity(std::vector<Item>& items, Entity Item::* entity, auto is_before) {
    const auto slot_of = [&](const Item& item) { return (item.*entity).index; };
    sort_by_slot(items, slot_of);
    for (auto first = items.begin(); first != items.end();) {
        const auto end =
            std::find_if(first, items.end(), [&](const Item& item) { return slot_of(item) != slot_of(*first); });
        if (end - first > 1) std::sort(first, end, is_before);
        first = end;
    }
}

}  // namespace

const DeltaEntity* DeltaData::find(Entity handle) const {
    const auto found = std::ranges::lower_bound(entities, handle, {}, &DeltaEntity::handle);
    return found != entities.end() && found->handle == handle ? &*found : nullptr;
}

bool DeltaData::exists(Entity handle, Side side) const {
    const DeltaEntity* entity = find(handle);
    return entity ? (*entity)[side].exists : handle != Any && is_builtin(handle);
}

const Type* DeltaData::type(Id id, Side side) const {
    const DeltaEntity* first = find(id.first);
    const Type* found = first ? (*first)[side].type : nullptr;
    return found && id.is_pair() && found->is_enum() ? nullptr : found;
}

Entity DeltaData::owner(const Type& named) const {
    const auto found = owners.find(&named);
    return found != owners.end() ? found->second : Entity{};
}

std::string DeltaData::path(Entity handle, Side side) const {
    if (!exists(handle, side)) return {};
    constexpr int most_names = 64;
    std::string below;
    for (int names = 0; handle; ++names) {
        if (is_builtin(handle)) return std::string{builtin_name(handle)} + below;
        if (names == most_names) return ".." + below;
        const EntityState& state = (*find(handle))[side];
        if (state.name.empty()) return '#' + std::to_string(state.label.value_or(0)) + below;
        std::string part = ".";
        append_escaped(part, state.name);
        below.insert(0, part);
        handle = state.parent;
    }
    return below.substr(1);
}

std::string DeltaData::id_text(Id id, Side side) const {
    return id.is_pair() ? '(' + path(id.first, side) + ',' + path(id.second, side) + ')' : path(id.first, side);
}

// Every world has the same names, so they are read from one.
std::string_view builtin_name(Entity builtin) {
    static const std::vector<std::string> names = [] {
        const World world;
        std::vector<std::string> all;
        for (Index index = 0; index <= DontInherit.index; ++index)
            all.emplace_back(world.name({index, reserved_generation}));
        return all;
    }();
    return names[builtin.index];
}

Entity builtin_named(std::string_view name) {
    for (Entity builtin = ChildOf; is_builtin(builtin); ++builtin.index) {
        if (builtin_name(builtin) == name) return builtin;
    }
    return {};
}

EntityState describe_entity(const State& state, Index entity) {
    EntityState described{.exists = true};
    described.name = state.names().of(entity);
    if (!described.name.empty()) described.parent = state.handle(state.parent(entity));
    if (described.name.empty() || state.labels().is_from_file(entity))
        described.label = state.labels().of(state.handle(entity));
    if (const IdRecord* record = state.storage().id(entity)) {
        described.type = record->layout.type;
        described.is_transient = is_transient(state, entity);
    }
    return described;
}

IdState live_state_of(const State& state, Attachment at) {
    const IdRecord* record = state.storage().id(at.first);
    if (!record) return {};
    void* value = at.is_pair() ? state.value(at) : state.storage().value(at.entity, *record);
    if (!value && !state.storage().has(at.entity, *record, at.second)) return {};
    IdState live{.is_owned = true, .is_off = record->layout.toggled && is_off(state, at)};
    if (value) live.value = {record->layout.type, value};
    if (is_ordered(state, at)) {
        const Index previous = previous_source(state, at);
        live.previous = previous != 0 ? state.handle(previous) : Any;
    }
    return live;
}

DeltaEntity* DeltaBuilder::find(Entity handle) {
    const std::uint32_t* place = handle ? places_.find(handle.bits()) : nullptr;
    return place ? &data.entities[*place] : nullptr;
}

void DeltaBuilder::reserve(std::size_t changes) {
    data.changes.reserve(changes);
    if (describe) data.entities.reserve(2 * changes);
}

DeltaEntity& DeltaBuilder::add(const DeltaEntity& entity) {
    DeltaEntity& added = data.entities.emplace_back(entity);
    places_.insert(added.handle.bits(), static_cast<std::uint32_t>(data.entities.size() - 1));
    const bool keeps_name = added.before.name == added.after.name;
    added.before.name = store_->keep(added.before.name);
    added.after.name = keeps_name ? added.before.name : store_->keep(added.after.name);
    return added;
}

// A history must bring back members without reflection too, so it keeps a value that may differ only in those.
void DeltaBuilder::add(IdChange change) {
    Value& before = change.before.value;
    Value& after = change.after.value;
    if (change.is_by_field() &&
        (data.is_portable ? compare(before, after) == Match::same : is_identical(before, after)))
        before = after = {};
    const bool differs = change.before.is_owned != change.after.is_owned || before || after ||
                         change.before.is_off != change.after.is_off || change.before.previous != change.after.previous;
    if (!differs) return;
    data.changes.push_back(change);
    if (!describe) return;
    for (const Entity entity : {change.entity, change.id.first, change.id.second}) mention(entity);
    for (const Side side : both_sides) {
        mention(change[side].previous);
        if (change[side].value) mention_entities_in(change[side].value);
    }
}

void DeltaBuilder::mention_entities_in(Value value) {
    const auto key = reinterpret_cast<std::uintptr_t>(value.type);
    const bool* known = holds_entities_.find(key);
    if (!(known ? *known : holds_entities_.insert(key, value.type->has_entities()))) return;
    value.type->map_entities(value.data, [&](Entity held) {
        mention(held);
        return held;
    });
}

// A type's own `entity` is its handle here, unless `owners` has been told otherwise.
void DeltaBuilder::mention(Entity handle) {
    if (!is_unlisted(handle)) return;
    unlisted_.push_back(handle);
    while (!unlisted_.empty()) {
        const Entity next = unlisted_.back();
        unlisted_.pop_back();
        if (!is_unlisted(next)) continue;
        const DeltaEntity entity = describe(next);
        if (!entity.before.exists && !entity.after.exists) continue;
        add(entity);
        for (const Side side : both_sides) {
            if (entity[side].parent) unlisted_.push_back(entity[side].parent);
            if (!entity[side].type || (side == Side::after && entity.after.type == entity.before.type)) continue;
            for (const Type* part : named_parts(*entity[side].type))
                unlisted_.push_back(data.owners.emplace(part, part->entity()).first->second);
        }
    }
}

Delta DeltaBuilder::finish() {
    if (data.version.before == data.version.after) data.version = {};
    sort_by_entity(data.entities, &DeltaEntity::handle,
                   [](const DeltaEntity& a, const DeltaEntity& b) { return a.handle < b.handle; });
    sort_by_entity(data.changes, &IdChange::entity, [](const IdChange& a, const IdChange& b) {
        return a.entity != b.entity ? a.entity < b.entity : a.id < b.id;
    });
    if (data.entities.capacity() > 2 * data.entities.size()) data.entities.shrink_to_fit();
    if (data.changes.capacity() > 2 * data.changes.size()) data.changes.shrink_to_fit();
    return delta_of(std::make_shared<DeltaData>(std::move(data)));
}

}  // namespace kith::detail::changes
