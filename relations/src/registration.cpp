// Gives C++ types their entities.
#include <algorithm>

#include "kith/relations/detail/state.hpp"
#include "rules.hpp"

namespace kith::detail {

const Registration* State::registration(Entity entity) const {
    const auto found = std::find_if(registrations.rbegin(), registrations.rend(),
                                    [&](const Registration& known) { return known.entity == entity; });
    return found == registrations.rend() ? nullptr : &*found;
}

Index State::create_reserved(Index slot) {
    if (slot == 0) {
        while (!EntityIndex::is_reserved(next_reserved_)) ++next_reserved_;
        slot = next_reserved_++;
    }
    storage().entities.allocate_reserved(slot);
    storage().place(slot, storage().root());
    return slot;
}

void State::index_registrations() {
    TypeSlots& slots = Access::type_slots(world());
    slots.clear();
    for (const Registration& known : registrations) {
        if (alive(known.entity) && !slots.find(*known.native)) slots.insert(*known.native, known.entity);
    }
}

Result<Entity> State::register_type(const NativeType& native, std::string_view path) {
    if (const Entity known = Access::type_slots(world()).find(native)) {
        if (!path.empty()) KITH_TRY(rename_type(known, path));
        return known;
    }
    if (locked()) {
        return refusal(ErrorCode::locked, "the type ", native.name,
                       " cannot be registered during iteration: call world.component<T>() beforehand");
    }
    const Result<Path> parsed = path.empty() ? Path{{}, default_path(native)} : parse_path(path);
    KITH_TRY(parsed);
    const Result<Index> index = find_or_create(*parsed, true);
    KITH_TRY(index);
    const Entity entity = handle(*index);
    if (is_builtin(entity) || registration(entity)) {
        return refusal(ErrorCode::name_clash, quoted(entity.index), " already stands for another type, so ",
                       native.name, " needs a name of its own: pass one to world.component<T>()");
    }

    // Registered before it is described, since a type may hold a list of itself.
    Type& type = types->add(native, entity);
    registrations.push_back({&native, &type, entity});
    Access::type_slots(world()).insert(native, entity);
    types->describe(type);
    if (const Result<> given = give_type(entity.index, type); !given) {
        std::erase_if(registrations, [&](const Registration& known) { return known.entity == entity; });
        index_registrations();
        return given.error();
    }
    create_constants(entity.index, type);
    return entity;
}

// The entity may have come from a file, with a type of its own and holders.
Result<> State::give_type(Index entity, const Type& type) {
    const Type* old = storage().type(entity);
    const Type* stored = type.size() != 0 ? &type : nullptr;
    if (const std::string why = trait_conflict(traits(entity), stored); !why.empty()) {
        return refusal(ErrorCode::constraint, "the traits of ", quoted(entity), " do not suit its type: ", why);
    }
    if (!storage().in_use(entity) || (!old && !stored)) return set_type(entity, type), Result<>{};
    if (!old || !stored || !type.movable() || !same_shape(*old, type)) {
        return refusal(ErrorCode::type_mismatch, quoted(entity), " is in use with other fields than those of ",
                       type.native()->name, ": register the type before loading");
    }
    storage().retype(*storage().id(entity), type);
    return {};
}

Result<> State::rename_type(Entity entity, std::string_view path) {
    Result<Path> parsed = parse_path(path);
    KITH_TRY(parsed);
    const Index there = find(*parsed);
    if (there == entity.index) return {};
    if (parsed->names.empty() || (there != 0 && !is_builtin(Entity{there}))) {
        return refusal(ErrorCode::name_clash, quoted(entity.index), " cannot move to '", path, "', which is taken");
    }
    KITH_TRY(check_unlocked());
    std::string name = std::move(parsed->names.back());
    parsed->names.pop_back();
    const Result<Index> home = find_or_create(*parsed, true);
    KITH_TRY(home);
    if (*home != 0) KITH_TRY(check_parent(*this, *home));
    IdRecord& child_of = *storage().id(ChildOf.index);
    if (*home != 0 && closes_cycle(child_of, entity.index, *home)) {
        return refusal(ErrorCode::cycle, quoted(entity.index), " cannot move under itself");
    }
    if (const Index old = parent(entity.index)) take(entity.index, child_of, old);
    if (*home != 0) insert(entity.index, child_of, *home, {});
    rename(entity.index, std::move(name));
    return {};
}

void State::create_constants(Index entity, const Type& type) {
    for (const Constant& constant : type.constants()) {
        if (names().find(entity, constant.name) != 0) continue;
        const Index child = type.native() ? create_reserved() : create();
        insert(child, *storage().id(ChildOf.index), entity, {});
        rename(child, constant.name);
    }
}

void describe_type(World& world, Entity entity, FunctionRef<void(TypeRegistry&, Type&)> edit) {
    State& state = state_of(world);
    world.check(state.check_unlocked());
    world.check(check_alive(state, entity));
    Type& type = *state.registration(entity)->type;
    edit(*state.types, type);
    state.create_constants(entity.index, type);
    state.storage().note_schema_change();
    state.finish();
}

}  // namespace kith::detail
