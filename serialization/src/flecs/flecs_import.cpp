// Stages what flecs' `world.to_json()` writes, as if it were a world file.
#include "flecs/flecs_import.hpp"

#include <algorithm>
#include <array>

#include "json/numbers.hpp"

namespace kith::detail::files {
namespace {

// Any other key means other JSON that happens to have "results", or a query's, whose values would be missed.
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

std::optional<Primitive> flecs_primitive(std::string_view path) {
    if (!path.starts_with("flecs.meta.") && path != "flecs.cpp.entity") return {};
    const std::string_view name = path.substr(path.rfind('.') + 1);
    if (name == "char") return Primitive::i8;
    if (name == "byte") return Primitive::u8;
    if (name == "iptr") return Primitive::i64;
    if (name == "uptr") return Primitive::u64;
    if (name == "id") return Primitive::string;
    return primitive_named(name);
}

// The N of a name "#N", which flecs gives to an entity that has none.
std::optional<std::uint64_t> parse_label(std::string_view name) {
    if (!name.starts_with('#')) return {};
    const Result<Path> path = parse_path(name);
    return path && path->names.empty() ? path->label : std::nullopt;
}

}  // namespace

bool is_flecs_path(std::string_view path) { return path == "flecs" || path.starts_with("flecs."); }

std::string path_from_flecs(std::string_view path) {
    std::string spelled;
    if (path.starts_with('#') && !parse_label(path.substr(0, path.find('.')))) spelled += '\\';
    for (std::size_t i = 0; i < path.size(); ++i) {
        const bool starts_name = i > 0 && path[i - 1] == '.';
        if ((path[i] == '\\' && !path.substr(i).starts_with("\\.")) || (path[i] == '#' && starts_name)) spelled += '\\';
        spelled += path[i];
    }
    return spelled;
}

// None for an entity of flecs that kith has no match for.
Ref FlecsImport::refer(std::string_view path, std::uint32_t offset) {
    constexpr std::string_view core = "flecs.core.";
    if (!is_flecs_path(path)) {
        std::string spelled = path_from_flecs(path);
        return file_.refer(spelled == path ? path : file_.keep(std::move(spelled)), offset);
    }
    if (!path.starts_with(core)) return none;
    const std::string_view name = path == "flecs.core.OrderedChildren" ? "Ordered" : path.substr(core.size());
    const Index builtin = state_.find_builtin(name);
    if (builtin == 0) return none;
    const auto [known, added] = builtins_.emplace(builtin, none);
    if (added) known->second = file_.refer(file_.keep("kith." + std::string{name}), offset);
    return known->second;
}

// Flecs spells each entity one way, so this is the same reference that other records use.
Ref FlecsImport::refer_to_self() {
    const StagedEntity& self = file_.records.back();
    if (self.name.empty()) return file_.refer(file_.keep('#' + std::to_string(*self.id)), self.offset);
    std::string name;
    for (const char letter : self.name) name += letter == '.' ? "\\." : std::string{letter};
    const std::string parent = self.parent == none ? "" : std::string{file_.references[self.parent].path} + '.';
    return file_.refer(file_.keep(parent + path_from_flecs(name)), self.offset);
}

Result<> FlecsImport::read(Json record) {
    if (is_code_stub(record) || is_flecs_path((record["parent"] ? record["parent"] : record["name"]).text())) {
        file_.dropped.add(is_code_stub(record) ? "a system, observer or query" : "an entity of flecs itself");
        return {};
    }
    KITH_TRY(read_identity(record));
    for (const Json tag : record["tags"].elements()) {
        // In kith a sparse id cannot be toggled, and toggling matters more.
        if (tag.text() == "flecs.core.Sparse" && has_tag(record, "flecs.core.CanToggle")) continue;
        add_id(tag, tag.text(), {}, {});
    }
    for (const auto [relation, targets] : record["pairs"].members()) {
        for (const Json target : targets.elements()) add_id(target, relation.text(), target.text(), {});
    }
    for (const auto [id, value] : record["components"].members()) {
        const auto [first, second] = split_pair(id.text()).value_or(std::pair{id.text(), std::string_view{}});
        if (first == "flecs.core.constant") KITH_TRY(read_constant(value, second));
        add_id(id, first, second, value);
    }
    return read_layout(record["components"]);
}

Result<> FlecsImport::read_identity(Json record) {
    StagedEntity& entity = file_.add_record(record.offset());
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
    if (const Json parent = record["parent"]) entity.parent = refer(parent.text(), parent.offset());
    return {};
}

void FlecsImport::add_id(Json where, std::string_view first, std::string_view second, Json value) {
    if (is_bookkeeping(first, second)) return;
    for (const std::string_view flag : {"auto_override|", "toggle|"}) {
        if (first.starts_with(flag)) return file_.dropped.add("the pseudo-id " + std::string{first});
    }
    const bool lost_target = is_flecs_path(second) && refer(second, where.offset()) == none;
    const Ref first_ref = refer(first, where.offset());
    if (first_ref == none || lost_target) {
        const std::string target{lost_target ? second : "*"};
        return file_.dropped.add(second.empty() ? "the id " + std::string{first}
                                                : "the pair (" + std::string{first} + ',' + target + ')');
    }
    if (value.is(JsonKind::null)) file_.dropped.add("the unreflected value of " + std::string{first});
    file_.add_id(first_ref, second.empty() ? none : refer(second, where.offset()), where.offset(),
                 value.is(JsonKind::null) ? Json{} : value);
}

Result<> FlecsImport::read_constant(Json value, std::string_view integer) {
    const StagedEntity& self = file_.records.back();
    const Type& type = Type::of(flecs_primitive(integer).value_or(Primitive::i64));
    if (self.parent == none || self.name.empty() || !type.is_integer()) return {};
    const Result<std::int64_t> number = read_integer(value, type);
    KITH_TRY(number);
    constants_[self.parent].push_back({std::string{self.name}, *number});
    return {};
}

// The type that `owner[key]` names, as an array if the owner has a count.
Result<FieldType> FlecsImport::read_type(StagedType& type, Json owner, std::string_view key, bool held) {
    const Json name = owner[key];
    if (!name.is(JsonKind::string)) return owner.expected("an object that names a type");
    const std::optional<Primitive> primitive = flecs_primitive(name.text());
    const Ref named = primitive ? none : type.uses.emplace_back(refer(name.text(), name.offset()));
    if (!primitive && held) type.holds.push_back(named);
    const FieldType element = primitive ? FieldType{*primitive} : FieldType{StagedFile::stand_in(named)};
    const Result<std::int64_t> count = owner["count"] ? read_integer(owner["count"], Type::of(Primitive::u32)) : 0;
    KITH_TRY(count);
    return *count == 0 ? element : FieldType::array(element, static_cast<std::size_t>(*count));
}

Result<> FlecsImport::read_layout(Json components) {
    StagedType type{.offset = file_.records.back().offset};
    const Json members = components["flecs.meta.struct"]["members"];
    const Json opaque = components["flecs.meta.opaque"];
    const Json vector = components["flecs.meta.vector"];
    const Json sequence = vector ? vector : components["flecs.meta.array"];
    if (components["flecs.meta.bitmask"]) {
        type.spec = {.flags = true, .underlying = Primitive::u32};
    } else if (const Json enumeration = components["flecs.meta.enum"]) {
        type.spec.underlying = flecs_primitive(enumeration["underlying_type"].text()).value_or(Primitive::i32);
    } else if (opaque || sequence) {
        const Result<FieldType> target =
            read_type(type, opaque ? opaque : sequence, opaque ? "as_type" : "type", !vector);
        KITH_TRY(target);
        type.spec.alias = vector ? FieldType::list(*target) : *target;
    } else if (members) {
        for (const Json member : members.elements()) {
            Result<FieldType> field = read_type(type, member, "type", true);
            KITH_TRY(field);
            type.spec.fields.push_back({std::string{member["name"].text()}, std::move(*field)});
        }
    } else {
        return {};
    }
    type.entity = refer_to_self();
    file_.types.push_back(std::move(type));
    return {};
}

// A type that uses one from a module is inferred from its values instead.
void FlecsImport::forget_incomplete_types() {
    std::vector<bool> defined(file_.references.size());
    std::multimap<Ref, Ref> users;
    for (const StagedType& type : file_.types) {
        defined[type.entity] = true;
        for (const Ref used : type.uses) users.emplace(used, type.entity);
    }
    std::vector<Ref> pending;
    for (const auto& [used, user] : users) {
        if (used == none || !defined[used]) pending.push_back(user);
    }
    while (!pending.empty()) {
        const Ref lost = pending.back();
        pending.pop_back();
        if (!defined[lost]) continue;
        defined[lost] = false;
        for (auto [at, end] = users.equal_range(lost); at != end; ++at) pending.push_back(at->second);
    }
    std::erase_if(file_.types, [&](const StagedType& type) { return !defined[type.entity]; });
}

void FlecsImport::finish() {
    file_.format = FileFormat::flecs;
    for (StagedType& type : file_.types) {
        if (type.spec.underlying) type.spec.constants = std::move(constants_[type.entity]);
    }
    forget_incomplete_types();
    infer_layouts(file_);
}

}  // namespace kith::detail::files
