// The commands of the edit route.
#include "edit/commands.hpp"

#include <algorithm>
#include <functional>
#include <unordered_set>

#include "edit/set_part.hpp"
#include "kith/console/detail/arguments.hpp"
#include "kith/console/detail/browse.hpp"
#include "kith/console/edit.hpp"
#include "kith/relations/clone.hpp"
#include "kith/relations/detail/deletion.hpp"
#include "kith/relations/prefabs.hpp"
#include "read/mentions.hpp"
#include "read/queries.hpp"

namespace kith::inspector {
namespace {

using detail::Arguments;

// About how many entities can be deleted, copied or brought back in a second, while a history takes notes.
constexpr double recorded_entities_per_second = 200'000;

Error too_large_an_edit(std::size_t most) {
    return {ErrorCode::limit, "this would change more than " + std::to_string(most) +
                                  " entities, which is too many for the budget of one request"};
}

Result<Entity> last_entity(const World& world, Arguments& arguments) {
    Result<Entity> entity = arguments.entity(world);
    KITH_TRY(entity);
    KITH_TRY(arguments.end());
    return entity;
}

Result<EditQuery> prepared_edit(const Call& call, Arguments& arguments) {
    Result<EditQuery> query = compile_edit(call, arguments.rest());
    if (query) KITH_TRY(set_parameters(call, *query));
    return query;
}

Result<Forecast> forecast_deletion(const Call& call, Arguments& arguments) {
    const Result<Entity> entity = last_entity(call.world, arguments);
    KITH_TRY(entity);
    if (is_builtin(*entity)) return Error{ErrorCode::constraint, "a built-in entity cannot be deleted"};
    detail::State& state = detail::state_of(call.world);
    const std::size_t most = call.allowance.affords(recorded_entities_per_second);
    const auto doomed = detail::doomed_with(state, entity->index, most);
    KITH_TRY(doomed);
    Forecast forecast;
    forecast.doomed.reserve(doomed->size());
    for (const detail::Index index : *doomed) {
        const Uses uses = uses_of(call.world, forecast.doomed.emplace_back(state.handle(index)));
        forecast.uses += uses.holders + uses.pairs;
    }
    if (forecast.doomed.size() + forecast.uses > most) return too_large_an_edit(most);

    const std::unordered_set<Entity> going{forecast.doomed.begin(), forecast.doomed.end()};
    for (const Entity target : forecast.doomed) {
        for (const Entity relation : call.world.relations_to(target)) {
            for (const Entity source : call.world.sources(target, relation)) {
                if (!going.contains(source) && ++forecast.pairs > most) return too_large_an_edit(most);
            }
        }
    }
    return forecast;
}

// `Tern` gives `Tern2`, and `Tern2` gives `Tern3`, unless a sibling has that name.
std::string name_for_copy(const World& world, Entity original) {
    const std::string_view name = world.name(original);
    std::string stem{name.substr(0, name.find_last_not_of("0123456789") + 1)};
    if (stem.empty()) stem.append(name).append("_");
    // Past a hundred it doubles, which finds a free number quickly among any number of siblings.
    constexpr std::size_t most_counted = 100;
    std::size_t number = 2;
    while (world.child(world.parent(original), stem + std::to_string(number))) {
        number += number < most_counted ? 1 : number;
    }
    return stem + std::to_string(number);
}

Result<Outcome> clone_entity(const Call& call, Arguments& arguments) {
    const Result<Entity> original = last_entity(call.world, arguments);
    KITH_TRY(original);
    const std::size_t most = call.allowance.affords(recorded_entities_per_second);
    if (subtree_size(call.world, *original, most) > most) return too_large_an_edit(most);
    const Result<EntityRef> copy = clone(call.world, *original);
    KITH_TRY(copy);
    // An observer may have deleted the copy, which then needs no name.
    if (!call.world.name(*original).empty())
        static_cast<void>(call.world.try_set_name(*copy, name_for_copy(call.world, *original)));
    return Outcome{.made = *copy};
}

Result<Outcome> set_at(const Call& call, Arguments& arguments) {
    const Result<Entity> entity = arguments.entity(call.world);
    KITH_TRY(entity);
    const Result<Id> id = arguments.id(call.world);
    KITH_TRY(id);
    KITH_TRY(set_part(call.world, *entity, *id, call.question.setting("at"), arguments.rest()));
    return Outcome{};
}

// `revert PATH ID [FIELD]`
Result<Outcome> revert_id(World& world, Arguments& arguments) {
    const Result<Entity> entity = arguments.entity(world);
    KITH_TRY(entity);
    const Result<Id> id = arguments.id(world);
    KITH_TRY(id);
    KITH_TRY(revert(world, *entity, *id, arguments.rest()));
    return Outcome{};
}

// `restore PATH PART`, where the part is the prefab's.
Result<Outcome> restore_part(World& world, Arguments& arguments) {
    const Result<Entity> entity = arguments.entity(world);
    KITH_TRY(entity);
    const Result<Entity> part = last_entity(world, arguments);
    KITH_TRY(part);
    KITH_TRY(revert(world, {.kind = InstanceOverride::Kind::deleted_part, .entity = *entity, .original = *part}));
    return Outcome{};
}

Result<Outcome> dispatch(const Call& call, std::string_view command) {
    Arguments arguments{command};
    const std::string_view verb = arguments.word();
    if (verb == "undo" || verb == "redo") KITH_TRY(arguments.end());
    if (std::ranges::count(verbs, verb) == 0) {
        return arguments.here({ErrorCode::syntax, "expected one of " + detail::join(verbs, ", ", std::identity{})});
    }
    if (verb == "clone") return clone_entity(call, arguments);
    if (verb == "revert") return revert_id(call.world, arguments);
    if (verb == "restore") return restore_part(call.world, arguments);
    if (verb == "set" && !call.question.setting("at").empty()) return set_at(call, arguments);
    if (verb == "edit") {
        const Result<EditQuery> query = prepared_edit(call, arguments);
        KITH_TRY(query);
        const Result<std::size_t> rows = query->apply(call.allowance.rest());
        KITH_TRY(rows);
        return Outcome{.rows = *rows};
    }
    if (verb == "delete") KITH_TRY(forecast_deletion(call, arguments));
    KITH_TRY(apply_edit(call.world, command));
    return Outcome{.made = verb == "new" ? call.world.lookup(*arguments.path()) : Entity{}};
}

// The entity whose contents a command changes: the one that it names, or the parent of one that comes or goes.
Entity changed_by(const World& world, std::string_view command) {
    Arguments arguments{command};
    const std::string_view verb = arguments.word();
    const detail::TypedPath typed = detail::read_path(arguments.rest());
    if (verb == "edit") return {};
    if (verb == "new")
        return typed.last_in_path == 0 ? Entity{} : world.lookup(typed.path.substr(0, typed.last_in_path - 1));
    const Entity named = world.lookup(typed.path);
    return verb == "delete" || verb == "clone" || verb == "rename" ? world.parent(named) : named;
}

// The instances and variants of the prefabs that an entity is in. It stops counting once that is more than `most`.
std::size_t count_heirs(const World& world, Entity entity, std::size_t most) {
    constexpr int most_levels = 256;
    std::vector<Entity> found;
    for (int level = 0; entity && level < most_levels; ++level, entity = world.parent(entity)) {
        if (world.owns(entity, Prefab)) found.push_back(entity);
    }
    const std::size_t prefabs = found.size();
    for (std::size_t next = 0; next < found.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
        const Related heirs = world.sources(found[next], IsA);
        if (found.size() - prefabs + heirs.size() > most) return most + 1;
        found.insert(found.end(), heirs.begin(), heirs.end());
    }
    return found.size() - prefabs;
}

Result<Outcome> dispatch_to_instances(const Call& call, std::string_view command) {
    const std::size_t most = call.allowance.affords(recorded_entities_per_second);
    const std::size_t heirs = count_heirs(call.world, changed_by(call.world, command), most);
    if (heirs == 0) return dispatch(call, command);
    if (heirs > most) return too_large_an_edit(most);
    Result<Outcome> outcome = Outcome{};
    KITH_TRY(edit_prefabs(call.world, [&]() -> Result<> {
        outcome = dispatch(call, command);
        return outcome ? Result<>{} : outcome.error();
    }));
    outcome->instances = heirs;
    return outcome;
}

}  // namespace

Result<Outcome> run_command(const Call& call, std::string_view command) {
    const detail::EntityIndex& entities = detail::state_of(call.world).storage().entities;
    const std::size_t before = entities.count();
    const bool reaches_instances = !call.question.setting("instances").empty();
    Result<Outcome> outcome = reaches_instances ? dispatch_to_instances(call, command) : dispatch(call, command);
    if (outcome && entities.count() < before) outcome->deleted = before - entities.count();
    return outcome;
}

Result<Forecast> forecast_command(const Call& call, std::string_view command) {
    Arguments arguments{command};
    const std::string_view verb = arguments.word();
    if (verb == "delete") return forecast_deletion(call, arguments);
    if (verb != "edit") return Forecast{};
    const Result<EditQuery> query = prepared_edit(call, arguments);
    KITH_TRY(query);
    const Result<std::size_t> rows = query->try_count(call.allowance.rest());
    KITH_TRY(rows);
    return Forecast{.rows = *rows};
}

}  // namespace kith::inspector
