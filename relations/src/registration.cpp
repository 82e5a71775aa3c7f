// Gives C++ types their entities.
#include <algorithm>

#include "checked_edits.hpp"
#include "kith/core/detail/failure.hpp"
#include "kith/relations/detail/scopes.hpp"

namespace kith::detail {

const Registration* State::registration(Entity entity) const {
    const auto names_it = [&](std::uint32_t position) {
        return position < registrations_.size() && registrations_[position].entity == entity;
    };
    const std::uint32_t* found = entity ? registration_by_entity_.find_if(entity.bits(), names_it) : nullptr;
    return found ? &registrations_[*found] : nullptr;
}

Index State::create_in_next_reserved_slot() {
    while (!EntityIndex::is_reserved(next_reserved_)) ++next_reserved_;
    create_reserved(next_reserved_++);
    return next_reserved_ - 1;
}

void State::note_loaded_slot(Index slot) {
    loaded_slots_.insert(slot);
    next_reserved_ = std::max(next_reserved_, slot + 1);
}

// Makes `World::id` agree with the registrations whose entities are alive.
void State::index_registrations() {
    TypeSlots& slots = Access::type_slots(world());
    slots.clear();
    for (const Registration& known : registrations_) {
        if (alive(known.entity) && !known.awaits_values && !slots.find(*known.native))
            slots.insert(*known.native, known.entity);
    }
}

// A type may have been registered since, on an entity that the snapshot knows as a tag or by a run-time type.
void State::reattach_types() {
    forget_registrations([&](const Registration& known) {
        if (known.awaits_values) return true;
        if (!alive(known.entity)) return !known.entity || !storage().entities.issued(known.entity);
        return storage().type(known.entity.index) != known.type && !give_type(known.entity.index, *known.type);
    });
}

void State::forget_registrations(FunctionRef<bool(const Registration&)> is_forgotten) {
    std::erase_if(registrations_, is_forgotten);
    registration_by_entity_ = {};
    registration_by_stem_ = {};
    for (std::uint32_t i = 0; i < registrations_.size(); ++i) {
        registration_by_entity_.insert(registrations_[i].entity.bits(), i);
        index_stem(i);
    }
    index_registrations();
}

Result<Entity> State::register_type(const NativeType& native, std::string_view path, Description description) {
    Result<Entity> entity = find_or_register(native, path);
    if (!entity || !scopes_ || !registration(*entity)->awaits_values) return entity;
    if (description == Description::complete || !scopes_->can_wait(*entity)) KITH_TRY(scopes_->take_over(*entity));
    return entity;
}

// If the field's type awaits values, it gets them with the type that is being described.
const Type& State::type_of_field(const NativeType& native) {
    return *registration(world().check(find_or_register(native, {})))->type;
}

Result<Entity> State::find_or_register(const NativeType& native, std::string_view path) {
    const Registration* awaiting = scopes_ ? scopes_->awaiting(native) : nullptr;
    if (const Entity known = awaiting ? awaiting->entity : Access::type_slots(world()).find(native)) {
        if (!path.empty()) KITH_TRY(rename_type(known, path));
        return known;
    }
    KITH_TRY(check_whole());
    if (locked()) {
        return refusal(ErrorCode::locked, "the type ", native.name,
                       " cannot be registered during iteration: call world.component<T>() beforehand");
    }
    const Result<Path> parsed = path.empty() ? Path{} : parse_path(path);
    KITH_TRY(parsed);
    ScopeRecord* const scope = scopes_ ? scopes_->owner_of(native) : nullptr;
    const std::optional<Path> given = !path.empty() ? *parsed
                                      : scopes_     ? scopes_->path_for(native, scope)
                                                    : std::nullopt;
    const TypePlace place = given ? TypePlace{*given} : place_for(native);
    if (journal().in_transaction()) {
        KITH_TRY(check_outlasts_rollback(native.name, place.path));
        if (place.rival) {
            KITH_TRY(check_outlasts_rollback(native.name, {{}, names_of(place.rival.index)}));
            KITH_TRY(check_outlasts_rollback(native.name, place.rivals_path));
        }
    }
    if (is_registering_) return register_new_type(native, place, scope);  // the type of a field

    is_registering_ = true;
    const AtExit at_end{[&] { is_registering_ = false; }};
    Result<Entity> entity = Entity{};
    atomically_for_good([&] {
        OnFailure failure{[&, known = registrations_.size()] {
            registrations_.resize(known);
            index_registrations();
        }};
        entity = register_new_type(native, place, scope);
        failure.succeed();
    });
    return entity;
}

// A type stays registered when a transaction is taken back, so its path must not rest on that transaction's edits.
Result<> State::check_outlasts_rollback(std::string_view type, const Path& path) const {
    std::vector<Index> on_path;  // the entities that are there already
    Index next = path.label ? labels().find(storage().entities, *path.label).index : 0;
    if (next != 0) on_path.push_back(next);
    for (const std::string& name : path.names) {
        next = names().find(next, name);
        if (next == 0) break;
        on_path.push_back(next);
    }
    const auto is_on_path = [&](Index entity) { return std::ranges::count(on_path, entity) != 0; };
    const auto is_name_on_path = [&](std::string_view name) { return std::ranges::count(path.names, name) != 0; };
    const Journal& edits = journal();
    const std::size_t own_entries = is_registering_ ? edits.savepoints.back().entries : edits.entries.size();
    auto detail = edits.details.begin();
    for (const Journal::Entry& entry : std::span{edits.entries.data(), own_entries}) {
        const std::string* old_name = entry.has_detail() ? std::get_if<std::string>(&*detail++) : nullptr;
        const bool moves = entry.at.first == ChildOf.index || old_name;
        const bool clashes =
            (old_name && is_name_on_path(*old_name)) || (moves && is_name_on_path(names().of(entry.at.entity)));
        const bool is_made = entry.kind == Journal::Kind::made && is_on_path(entry.at.entity);
        const bool is_adopted =
            next != 0 && (entry.at.first == next || (entry.kind == Journal::Kind::typed && entry.at.entity == next));
        if (!clashes && !is_made && !is_adopted) continue;
        return refusal(ErrorCode::constraint, "the type ", type,
                       " cannot be registered here, as the open transaction has edited its path: call "
                       "world.component<T>() beforehand");
    }
    return {};
}

Result<Entity> State::register_new_type(const NativeType& native, const TypePlace& place, ScopeRecord* scope) {
    if (place.rival) KITH_TRY(move_type(place.rival, place.rivals_path));
    const Result<Index> index = find_or_create(place.path, true);
    KITH_TRY(index);
    const Entity entity = handle(*index);
    if (is_builtin(entity) || registration(entity)) {
        return refusal(ErrorCode::name_clash, quoted(entity.index), " already stands for another type, so ",
                       native.name, " needs a name of its own: pass one to world.component<T>()");
    }

    // Registered before it is described, since a type may hold a list of itself.
    Type& type = types().add(native, entity);
    const auto position = static_cast<std::uint32_t>(registrations_.size());
    registration_by_entity_.insert(entity.bits(), position);
    const TypePath literal = literal_path(native.name);
    const bool awaits_values = scopes_ && scopes_->has_values_for(native, entity, scope);
    registrations_.push_back({&native, &type, entity, literal, default_path(literal), scope, awaits_values});
    index_stem(position);
    if (!awaits_values) Access::type_slots(world()).insert(native, entity);
    types().describe(type);
    if (awaits_values) return entity;
    if (scopes_ && scopes_->holds_awaiting_type(type)) {
        registrations_[position].awaits_values = true;
        index_registrations();
        return entity;
    }
    if (const Result<> given = give_type(entity.index, type); !given) {
        registrations_[position].entity = {};
        index_registrations();
        return given.error();
    }
    create_constants(entity.index, type);
    return entity;
}

void State::finish_registration(Entity type) {
    auto& known = const_cast<Registration&>(*registration(type));
    known.awaits_values = false;
    Access::type_slots(world()).insert(*known.native, type);
    atomically_for_good([&] { create_constants(type.index, *known.type); });
}

Result<> State::take_over_fields_of(Entity type) { return scopes_ ? scopes_->take_over(type) : Result<>{}; }

void State::hand_over(Entity type, const NativeType& heir, ScopeRecord* scope) {
    Type& description = types().add(heir, {});
    types().describe(description);
    auto& known = const_cast<Registration&>(*registration(type));
    TypeRegistry::adopt_code(*known.type, description);
    known.native = &heir;
    known.scope = scope;
    index_registrations();
}

// The entity may have come from a file, with a type of its own and holders.
Result<> State::give_type(Index entity, const Type& type) {
    const Type* old = storage().type(entity);
    const Type* stored = type.size() != 0 ? &type : nullptr;
    if (const char* why = trait_conflict(traits(entity), stored)) {
        return refusal(ErrorCode::constraint, "the traits of ", quoted(entity), " do not suit its type: ", why);
    }
    if (!storage().in_use(entity) || (!old && !stored)) {
        set_type(entity, type);
        return {};
    }
    if (!old || !stored || !type.movable() || !same_shape(*old, type)) {
        return refusal(ErrorCode::type_mismatch, quoted(entity), " is in use with other fields than those of ",
                       type.native()->name, ": register the type before loading");
    }
    retype(entity, type);
    return {};
}

Result<> State::rename_type(Entity entity, std::string_view path) {
    Result<Path> parsed = parse_path(path);
    KITH_TRY(parsed);
    const Index there = find_as_written(*parsed);
    if (there == entity.index) return {};
    if (parsed->names.empty() || (there != 0 && !is_builtin(Entity{there}))) {
        return refusal(ErrorCode::name_clash, quoted(entity.index), " cannot move to '", path, "', which is taken");
    }
    return move_type(entity, std::move(*parsed));
}

Result<> State::move_type(Entity entity, Path path) {
    KITH_TRY(check_unlocked());
    std::string name = std::move(path.names.back());
    path.names.pop_back();
    const Result<Index> home = find_or_create(path, true);
    KITH_TRY(home);
    if (*home != 0) KITH_TRY(check_parent(*this, *home));
    if (*home != 0 && LiveView{*this}.closes_cycle({entity.index, ChildOf.index, *home})) {
        return refusal(ErrorCode::cycle, quoted(entity.index), " cannot move under itself");
    }
    atomically([&] {
        if (const Index old = parent(entity.index)) take({entity.index, ChildOf.index, old});
        if (*home != 0) insert({entity.index, ChildOf.index, *home});
        rename(entity.index, name);
    });
    return {};
}

void State::create_constants(Index entity, const Type& type) {
    for (const Constant& constant : type.constants()) {
        if (names().find(entity, constant.name) != 0) continue;
        const Index child = type.native() ? create_in_next_reserved_slot() : create();
        insert({child, ChildOf.index, entity});
        rename(child, constant.name);
    }
}

void describe_type(World& world, Entity entity, FunctionRef<void(TypeRegistry&, Type&)> edit) {
    State& state = state_of(world);
    world.check(state.check_unlocked());
    world.check(check_alive(state, entity));
    if (!state.registration(entity))
        world.fail(refusal(ErrorCode::invalid, state.quoted(entity.index), " has been released, and is no C++ type"));
    Type& type = *state.registration(entity)->type;
    edit(state.types(), type);
    const bool goes_on_waiting =
        state.registration(entity)->awaits_values && !state.scopes().is_described_enough(entity);
    if (!goes_on_waiting) world.check(state.take_over_fields_of(entity));
    state.note_schema_change();
    state.atomically_for_good([&] { state.create_constants(entity.index, type); });
    state.finish();
}

}  // namespace kith::detail
