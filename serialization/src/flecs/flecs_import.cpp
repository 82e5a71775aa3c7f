// Stages what flecs' `world.to_json()` writes, as if it were a world file.
#include "flecs/flecs_import.hpp"

#include <algorithm>
#include <array>

#include "flecs/flecs_text.hpp"
#include "json/numbers.hpp"

namespace kith::detail::files {
namespace {

// Any other key is refused. It means other JSON that happens to have "results", or the answer to a query, whose values
// are under keys that the import would miss.
constexpr auto root_keys = std::to_array<std::string_view>({"results", "type_info"});
constexpr auto record_keys = std::to_array<std::string_view>(
    {"parent", "name", "id", "version", "tags", "pairs", "components", "inherited", "type_info", "doc"});

// How flecs stores things, which says nothing about the world.
bool is_bookkeeping(std::string_view first, std::string_view second) {
    constexpr auto ids = std::to_array<std::string_view>(
        {"flecs.core.Component", "flecs.core.Parent", "flecs.core.ParentDepth", "flecs.core.TreeSpawner",
         "flecs.core.DontFragment", "flecs.core.PairIsTag", "flecs.core.constant", "flecs.core.ChildOf"});
    return std::ranges::count(ids, first) != 0 || first.starts_with("flecs.meta.") ||
           (first == "flecs.core.Identifier" && second != "flecs.core.Alias");
}

bool has_tag(Json record, std::string_view wanted) {
    for (const Json tag : record["tags"].elements()) {
        if (tag.text() == wanted) return true;
    }
    return false;
}

bool is_code_stub(Json record) {
    return has_tag(record, "flecs.system.System") || has_tag(record, "flecs.core.Observer") ||
           has_tag(record, "flecs.core.Query");
}

// Flecs 3 writes a result for each table, with a list of "ids" and one of "entities".
Result<> refuse_flecs_3(Json object) {
    if (!object["ids"].is(JsonKind::array) && !object["entities"].is(JsonKind::array)) return {};
    return object.error(ErrorCode::invalid, "this file is from flecs 3, and kith reads only what flecs 4 writes");
}

// The N of a name "#N", which flecs gives to an entity that has none.
std::optional<std::uint64_t> parse_label(std::string_view name) {
    if (!name.starts_with('#')) return {};
    const Result<Path> path = parse_path(name);
    return path && path->names.empty() ? path->label : std::nullopt;
}

}  // namespace

Result<> FlecsImport::read(Json record) {
    KITH_TRY(refuse_flecs_3(record));
    const Json parent = record["parent"];
    const std::string_view name = record["name"].text();
    const bool internal = parent.text() == "flecs" ? is_flecs_internal("flecs." + std::string{name})
                                                   : is_flecs_internal(parent ? parent.text() : name);
    if (internal || is_code_stub(record)) {
        file_.dropped.add(is_code_stub(record) ? "a system, observer or query" : "an entity of flecs itself");
        return {};
    }
    const Json components = record["components"];
    if (const Json member = components["flecs.meta.member"].unless_null(); member && parent) {
        KITH_TRY(types_.read_member(paths_.refer(parent.text(), parent.offset()), name, member));
        // An entity at this path would hide the field from queries, so it is kept only if it is a type as well.
        if (!components["flecs.meta.type"]) return {};
    }
    KITH_TRY(read_identity(record));
    for (const Json tag : record["tags"].elements()) {
        // In kith a sparse id cannot be toggled, and toggling matters more.
        if (tag.text() == "flecs.core.Sparse" && has_tag(record, "flecs.core.CanToggle")) continue;
        has_ordered_children_ |= tag.text() == "flecs.core.OrderedChildren";
        add_id(tag, tag.text(), {}, {});
    }
    for (const auto [relation, targets] : record["pairs"].members()) {
        for (const Json target : targets.elements()) add_id(target, relation.text(), target.text(), {});
    }
    return read_components(components);
}

Result<> FlecsImport::read_identity(Json record) {
    StagedRecord& entity = file_.add_record(record.offset());
    if (!record["name"].is(JsonKind::string) || record["name"].text().empty()) {
        return record.error(ErrorCode::invalid,
                            R"(this JSON is not a world: flecs gives each of its "results" a "name")");
    }
    KITH_TRY(check_keys(record, "what looks like a world from flecs", record_keys));
    const std::string_view name = record["name"].text();
    if (record["id"]) {
        const Result<std::uint64_t> label = read_label(record["id"]);
        KITH_TRY(label);
        entity.id = *label;
    } else {
        entity.id = parse_label(name);
    }
    if (!entity.id || entity.id != parse_label(name)) entity.name = name;
    if (const Json parent = record["parent"]) entity.parent = paths_.refer(parent.text(), parent.offset());
    return {};
}

Result<> FlecsImport::read_components(Json components) {
    const StagedRecord self = file_.records.back();
    for (const auto [key, value] : components.members()) {
        const PairText id = split_pair(key.text()).value_or(PairText{key.text()});
        const bool is_constant = id.relation == "flecs.core.constant" || id.relation == "flecs.meta.constant";
        if (is_constant && self.parent != none && !self.name.empty()) {
            KITH_TRY(types_.read_constant(self.parent, self.name, id.target, value));
        }
        add_id(key, id.relation, id.target, value);
    }
    return types_.read_definition(components);
}

// `second` is empty unless the id is a pair, and `value` is absent for a tag.
void FlecsImport::add_id(Json where, std::string_view first, std::string_view second, Json value) {
    if (is_bookkeeping(first, second)) return;
    for (const std::string_view flag : {"auto_override|", "toggle|"}) {
        if (first.starts_with(flag)) return file_.dropped.add("the pseudo-id " + std::string{first});
    }
    const std::uint32_t at = where.offset();
    const bool lost_target = is_flecs_internal(second) && paths_.refer(second, at) == none;
    const Ref first_ref = paths_.refer(first, at);
    if (first_ref == none || lost_target) {
        const std::string target{lost_target ? second : "*"};
        return file_.dropped.add(second.empty() ? "the id " + std::string{first}
                                                : "the pair (" + std::string{first} + ',' + target + ')');
    }
    if (!value) types_.note_tag(first_ref);
    if (value.is(JsonKind::null)) file_.dropped.add("the unreflected value of " + std::string{first});
    const Ref second_ref = second.empty() ? none : paths_.refer(second, at);
    file_.ids.push_back({first_ref, second_ref, at, value.unless_null() ? source_.keep(value) : none});
}

Result<> FlecsImport::finish(Json root) {
    KITH_TRY(refuse_flecs_3(root));
    KITH_TRY(check_keys(root, "what looks like a world from flecs", root_keys));
    file_.format = FileFormat::flecs;
    file_.leniency = {.creates_unknown_entities = true, .qualifies_builtins = true, .drops_values_of_tags = true};
    source_.dialect = Dialect::flecs;
    types_.finish();
    if (has_ordered_children_) file_.guessed.emplace_back("that ordered children are in the order of their records");
    return {};
}

}  // namespace kith::detail::files
