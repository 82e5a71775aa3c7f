// The API's answers.
#include "api.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "kith/console/detail/arguments.hpp"
#include "kith/console/detail/browse.hpp"
#include "kith/console/detail/parameter_values.hpp"
#include "kith/console/edit.hpp"
#include "kith/core/detail/failure.hpp"
#include "kith/query/edit.hpp"
#include "kith/query/rules.hpp"
#include "kith/relations/detail/state.hpp"

namespace kith::inspector {
namespace {

using detail::json_array;

// Sorting a longer list would hold up a frame, so it keeps the world's order.
constexpr std::size_t most_sorted = 20'000;
constexpr std::string_view accepted = R"({"ok":true})";

std::span<const Entity> part(const std::vector<Entity>& entities, Page page) {
    const std::size_t first = std::min(page.offset, entities.size());
    return std::span{entities}.subspan(first, std::min(page.limit, entities.size() - first));
}

// The members that every mention of an entity has.
std::string mention(const World& world, Entity entity) {
    return R"("path":)" + json_string(world.path(entity)) + R"(,"name":)" +
           json_string(detail::short_name(world, entity));
}

std::string value_member(const World& world, Entity owner, Id id) {
    const void* value = world.get_raw(owner, id);
    return value ? R"(,"value":)" + value_to_json(world, *world.type(id), value) : "";
}

std::string type_members(const World& world, Entity entity) {
    const Type* type = world.type(entity);
    if (!type) return {};
    return R"(,"type":)" + type_to_json(world, *type) + R"(,"type_text":)" +
           json_string(detail::type_text(world, *type));
}

std::string components_json(const World& world, Entity entity, std::vector<Id> ids) {
    std::erase_if(ids, [](Id id) { return id.is_pair(); });
    return json_array(ids, [&](Id id) {
        return '{' + mention(world, id.first) + value_member(world, entity, id) +
               (world.enabled(entity, id.first) ? "}" : R"(,"enabled":false})");
    });
}

// One relation's pairs on one side of an entity: their number, and the first page of their other ends.
std::string group_json(const World& world, Entity relation, const std::vector<Entity>& others,
                       FunctionRef<std::string(Entity)> value_of) {
    const auto end_json = [&](Entity other) { return '{' + mention(world, other) + value_of(other) + '}'; };
    return R"({"relation":{)" + mention(world, relation) + R"(},"count":)" + std::to_string(others.size()) +
           R"(,"entities":)" + json_array(part(others, {}), end_json) + '}';
}

std::string targets_json(const World& world, Entity source, const std::vector<Id>& ids) {
    std::map<Entity, std::vector<Entity>> by_relation;
    for (const Id id : ids) {
        if (id.is_pair()) by_relation[id.first].push_back(id.second);
    }
    return json_array(by_relation, [&](const auto& group) {
        const auto value_of = [&](Entity target) { return value_member(world, source, {group.first, target}); };
        return group_json(world, group.first, group.second, value_of);
    });
}

std::string sources_json(const World& world, Entity target) {
    return json_array(world.relations_to(target), [&](Entity relation) {
        const auto value_of = [&](Entity source) { return value_member(world, source, {relation, target}); };
        return group_json(world, relation, detail::listed_sources(world, target, relation, most_sorted), value_of);
    });
}

Result<> set_parameters(QueryBase& query, const Assignments& assignments) {
    detail::ParameterValues values;
    for (const std::string& assignment : assignments) KITH_TRY(values.assign(assignment));
    return values.give_to(query);
}

// Adds the names of the query's parameters to a reply, so that a client can ask its user for them.
Reply naming_parameters(Reply reply, const QueryBase& query) {
    reply.json.insert(reply.json.size() - 1, R"(,"parameters":)" + json_array(query.parameters(), json_string));
    return reply;
}

}  // namespace

Reply Api::summary() const {
    return {std::string{R"({"editable":)"} + (options_.allow_edits ? "true" : "false") + R"(,"stats":)" +
            detail::counts_json(world_) + '}'};
}

Reply Api::query(std::string_view text, const Assignments& parameters, Page page) const {
    auto compiled = options_.rules ? options_.rules->query<>(text) : Query<>::make(world_, text);
    if (!compiled) return refusal(Status::bad_request, compiled.error());
    const std::vector<std::string>& columns = compiled->columns();
    std::size_t count = 0;
    std::string rows;
    std::set<std::string> entity_columns;
    const auto add_row = [&](Row row) {
        if (!page.holds(count++)) return;
        rows.append(rows.empty() ? "" : ",").append(row_to_json(*compiled, row));
        for (std::size_t i = 0; i < columns.size(); ++i) {
            if (row.cell(i).kind == Cell::Kind::entity) entity_columns.insert(columns[i]);
        }
    };
    Result<> ran = set_parameters(*compiled, parameters);
    if (ran) ran = compiled->try_each(budget(), add_row);
    if (!ran) return naming_parameters(refusal(Status::bad_request, ran.error()), *compiled);

    const auto warning_json = [](const QueryWarning& warning) { return json_string(warning.message); };
    std::string json = R"({"count":)" + std::to_string(count) + R"(,"variables":)" +
                       json_array(compiled->variables(), json_string) + R"(,"warnings":)" +
                       json_array(compiled->warnings(), warning_json);
    if (!columns.empty()) {
        json += R"(,"columns":)" + json_array(columns, json_string) + R"(,"entity_columns":)" +
                json_array(entity_columns, json_string);
    }
    return naming_parameters({json + R"(,"rows":[)" + rows + "]}"}, *compiled);
}

Reply Api::entity(std::string_view path) const {
    const auto found = detail::find_entity(world_, path);
    if (!found) return refusal(Status::not_found, found.error());
    const std::vector<Id> ids = world_.ids(*found);
    return {'{' + mention(world_, *found) + type_members(world_, *found) + R"(,"components":)" +
            components_json(world_, *found, ids) + R"(,"targets":)" + targets_json(world_, *found, ids) +
            R"(,"sources":)" + sources_json(world_, *found) + '}'};
}

Reply Api::children(std::string_view path, Page page) const {
    const auto parent = path.empty() ? Entity{} : detail::find_entity(world_, path);
    if (!parent) return refusal(Status::not_found, parent.error());
    const std::vector<Entity> all =
        *parent ? detail::listed_sources(world_, *parent, ChildOf, most_sorted) : detail::roots(world_, most_sorted);
    const auto child_json = [&](Entity child) {
        return '{' + mention(world_, child) + R"(,"children":)" + std::to_string(world_.children(child).size()) + '}';
    };
    return {R"({"count":)" + std::to_string(all.size()) + R"(,"children":)" + json_array(part(all, page), child_json) +
            '}'};
}

Reply Api::steps() const {
    const auto list = [&](auto names_of) {
        return json_array(history_ ? (*history_.*names_of)(Page{}.limit) : std::vector<std::string>{}, json_string);
    };
    return {R"({"undo":)" + list(&History::undo_steps) + R"(,"redo":)" + list(&History::redo_steps) + '}'};
}

Result<std::string> Api::apply_command(std::string_view command, const Assignments& parameters) {
    detail::Arguments arguments{command};
    if (arguments.word() != "edit") {
        KITH_TRY(apply_edit(world_, command));
        return std::string{accepted};
    }
    const std::string_view text = arguments.rest();
    auto query = options_.rules ? EditQuery::make(*options_.rules, text) : EditQuery::make(world_, text);
    if (!query) return query.error();
    KITH_TRY(set_parameters(*query, parameters));
    const auto rows = query->apply(budget());
    if (!rows) return rows.error();
    return R"({"ok":true,"edited":)" + std::to_string(*rows) + '}';
}

// Only the edit itself is recorded, so the game runs at full speed, and an undo leaves what it has done since.
Result<std::string> Api::run_edit(std::string_view command, const Assignments& parameters) {
    const std::string_view text = detail::Arguments{command}.rest();
    const detail::State& state = detail::state_of(world_);
    const bool can_record = !state.locked() && !state.journal().is_open();
    if (can_record && !history_) world_.check(history_.emplace(world_).pause());
    if (text == "undo" || text == "redo") {
        if (!history_) return Error{ErrorCode::invalid, "there is nothing to " + std::string{text}};
        KITH_TRY(text == "undo" ? history_->undo() : history_->redo());
        return std::string{accepted};
    }
    if (can_record) world_.check(history_->resume());
    detail::OnFailure failure{[&] { history_.reset(); }};
    Result<std::string> applied = apply_command(command, parameters);
    if (can_record && applied) world_.check(history_->commit(std::string{text}));
    if (can_record) world_.check(history_->pause());
    failure.succeed();
    return applied;
}

Reply Api::edit(std::string_view command, const Assignments& parameters) {
    const Result<std::string> done = run_edit(command, parameters);
    if (!done) return refusal(Status::bad_request, done.error());
    ++edits_;
    if (const Result<> followed = after_edit ? after_edit() : Result<>{}; !followed)
        return refusal(Status::failed, "the edit was made, but " + followed.error().message);
    return {*done};
}

}  // namespace kith::inspector
