#include "compare/aligned_world.hpp"

#include <algorithm>
#include <map>

#include "delta/fields.hpp"
#include "delta/mentions.hpp"
#include "kith/serialization/detail/type_bytes.hpp"
#include "kith/serialization/detail/value_bytes.hpp"
#include "messages.hpp"
#include "save/save_order.hpp"

namespace kith::detail::changes {
namespace {

// A save leaves out an entity that lingers for `Transient` components alone.
bool is_saved(const State& state, Index entity) {
    if (!state.lingers(entity)) return true;
    bool has_saved_id = false;
    state.storage().each_id(entity, [&](Index first, Index) {
        has_saved_id = has_saved_id || (first != Destroyed.index && !is_transient(state, first));
    });
    return has_saved_id;
}

std::string definition_bytes(const AlignedWorld& world, Entity handle) {
    ByteWriter out;
    if (const Type* type = world.describe(handle).type)
        write_type_bytes(out, *type, [&](const Type& named) { return world.common(named.entity()).index; });
    return std::string{out.view()};
}

}  // namespace

AlignedWorld::AlignedWorld(const State& world_state, Earlier by_path, Earlier by_id) : state{world_state} {
    for (const AlignedWorld* earlier : by_path) own_.resize(earlier->handles());
    for (const Index entity : files::save_order(state)) {
        if (!is_saved(state, entity)) continue;
        Entity handle = match(entity, by_path, by_id);
        if (!handle) {
            handle = made_up_handle(own_.size());
            own_.push_back(0);
        }
        own_[handle.index - made_up_handle(0).index] = entity;
        common_.ensure(entity) = handle;
        if (const Type* type = state.storage().type(entity); type && is_wholly_reflected(*type)) {
            types_.push_back(handle);
            typed_.insert(entity);
        }
    }
}

// Its parent has been matched already.
Entity AlignedWorld::match(Index entity, Earlier by_path, Earlier by_id) const {
    const std::string_view name = state.names().of(entity);
    const Entity parent = common(state.handle(state.parent(entity)));
    for (const AlignedWorld* earlier : name.empty() ? by_id : by_path) {
        const State& other = earlier->state;
        Index found = 0;
        if (name.empty()) {
            found = other.labels().find(other.storage().entities, state.labels().of(state.handle(entity))).index;
        } else if (!parent || earlier->own(parent) != 0) {
            found = other.names().find(earlier->own(parent), name);
        }
        if (found != 0 && other.names().of(found) == name) return earlier->common(other.handle(found));
    }
    return {};
}

Entity AlignedWorld::common(Entity entity) const {
    if (!state.alive(entity)) return {};
    return is_builtin(entity) ? entity : common_.get(entity.index);
}

Index AlignedWorld::own(Entity handle) const {
    if (!handle || is_builtin(handle)) return handle.index;
    const std::size_t number = handle.index - made_up_handle(0).index;
    return number < own_.size() ? own_[number] : 0;
}

bool AlignedWorld::owns(Entity handle, Id id) const {
    const Attachment at{own(handle), own(id.first), own(id.second)};
    return at.entity != 0 && at.first != 0 && at.is_pair() == id.is_pair() && state.owns(at) &&
           !is_transient(state, at.first);
}

EntityState AlignedWorld::describe(Entity handle) const {
    const Index entity = own(handle);
    if (entity == 0) return {};
    EntityState described = describe_entity(state, entity);
    described.parent = common(described.parent);
    if (paths_.goes_by_id(entity)) described.label = state.labels().of(state.handle(entity));
    if (!typed_.contains(entity)) described.type = nullptr;
    // Its ids are left out already, so none that is listed may be taken for one of them.
    described.is_transient = false;
    return described;
}

void AlignedWorld::list_ids(Entity handle, std::vector<OwnedId>& out) const {
    out.clear();
    const Index entity = own(handle);
    if (entity == 0) return;
    state.storage().each_id(entity, [&](Index first, Index second) {
        if (is_transient(state, first)) return;
        IdState live = live_state_of(state, {entity, first, second});
        if (live.previous != Any) live.previous = common(live.previous);
        out.push_back({id_of(common(state.handle(first)), common(state.handle(second))), live});
    });
    std::ranges::sort(out, {}, &OwnedId::id);
}

Result<> AlignedWorld::encode(Value value) const {
    const auto number_of = [&](Entity entity) { return common(entity).index; };
    bytes_.clear();
    return ValueEncoder{bytes_, number_of}.write(*value.type, value.data);
}

bool AlignedWorld::is_same(Value value, const AlignedWorld& other, Value others) const {
    if (!value || !others) return !value && !others;
    return encode(value) && other.encode(others) && bytes_.view() == other.bytes_.view();
}

Result<> AlignedWorld::check(Entity handle, Id id, Value value) const {
    if (!value) return {};
    const Index first = own(id.first);
    Result<> encoded = encode(value);
    if (encoded && !typed_.contains(first)) encoded = Error{ErrorCode::type_mismatch, ": a part has no reflection"};
    if (encoded) return {};
    return files::prefixed(
        "cannot compare " + state.quoted(own(handle)) + ": " + state.world().path(state.handle(first)),
        encoded.error());
}

// One that cannot be copied is rebuilt from its fields, as a load would.
Value AlignedWorld::copy_out(ValueStore& store, Value value, const Type& type) const {
    if (!value) return {};
    const Value copy = type.copyable() ? store.copy_as(type, value) : store.rebuild_as(type, value);
    if (copy) type.map_entities(copy.data, [&](Entity held) { return common(held); });
    return copy;
}

void AlignedWorld::lend_types(DeltaBuilder& builder) const {
    builder.values().hold(state.contents().types);
    for (const Entity handle : types_) {
        for (const Type* part : named_parts(*state.storage().type(own(handle))))
            builder.data.owners.emplace(part, common(part->entity()));
    }
}

IndexSet differing_types(const AlignedWorld& a, const AlignedWorld& b) {
    IndexSet differing;
    std::vector<Entity> found;
    std::multimap<Entity, Entity> holders;
    for (const AlignedWorld* world : {&a, &b}) {
        for (const Entity handle : world->types()) {
            if (definition_bytes(a, handle) != definition_bytes(b, handle) && differing.insert(handle.index))
                found.push_back(handle);
            for (const Type* part : named_parts(*world->describe(handle).type))
                holders.emplace(world->common(part->entity()), handle);
        }
    }
    for (std::size_t next = 0; next < found.size(); ++next) {
        for (auto [at, end] = holders.equal_range(found[next]); at != end; ++at) {
            if (differing.insert(at->second.index)) found.push_back(at->second);
        }
    }
    return differing;
}

}  // namespace kith::detail::changes
