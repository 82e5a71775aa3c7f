#include "delta/delta_data.hpp"

#include <algorithm>

#include "delta/fields.hpp"
#include "delta/mentions.hpp"

namespace kith::detail::changes {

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
    EntityState described{.exists = true, .is_transient = is_transient(state, entity)};
    described.name = state.names().of(entity);
    if (!described.name.empty()) described.parent = state.handle(state.parent(entity));
    if (described.name.empty() || state.labels().is_from_file(entity))
        described.label = state.labels().of(state.handle(entity));
    described.type = state.storage().type(entity);
    return described;
}

IdState live_state_of(const State& state, Attachment at) {
    const Value value = value_at(state, at);
    if (!value && !state.owns(at)) return {};
    IdState live{.is_owned = true, .is_off = is_off(state, at), .value = value};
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

DeltaEntity& DeltaBuilder::add(DeltaEntity entity) {
    const bool keeps_name = entity.before.name == entity.after.name;
    entity.before.name = store_->keep(entity.before.name);
    entity.after.name = keeps_name ? entity.before.name : store_->keep(entity.after.name);
    data.entities.push_back(entity);
    places_.insert(entity.handle.bits(), static_cast<std::uint32_t>(data.entities.size() - 1));
    return data.entities.back();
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
    if (is_unlisted(handle)) unlisted_.push_back(handle);
    while (!unlisted_.empty()) {
        const Entity next = unlisted_.back();
        unlisted_.pop_back();
        const DeltaEntity entity = is_unlisted(next) ? describe(next) : DeltaEntity{};
        if (!entity.before.exists && !entity.after.exists) continue;
        add(entity);
        for (const Side side : both_sides) {
            if (is_unlisted(entity[side].parent)) unlisted_.push_back(entity[side].parent);
            if (!entity[side].type) continue;
            for (const Type* part : named_parts(*entity[side].type))
                unlisted_.push_back(data.owners.emplace(part, part->entity()).first->second);
        }
    }
}

Delta DeltaBuilder::finish() {
    if (data.version.before == data.version.after) data.version = {};
    if (!std::ranges::is_sorted(data.entities, {}, &DeltaEntity::handle))
        std::ranges::sort(data.entities, {}, &DeltaEntity::handle);
    const auto is_before = [](const IdChange& a, const IdChange& b) {
        return a.entity != b.entity ? a.entity < b.entity : a.id < b.id;
    };
    if (!std::ranges::is_sorted(data.changes, is_before)) std::ranges::sort(data.changes, is_before);
    return Delta{std::make_shared<const DeltaData>(std::move(data))};
}

}  // namespace kith::detail::changes
