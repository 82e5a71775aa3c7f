// Reads the records of a world file, and tells it from other JSON.
#include "load/staging.hpp"

#include <array>

#include "flecs/flecs_import.hpp"
#include "json/numbers.hpp"
#include "json/text.hpp"

namespace kith::detail::files {
namespace {

constexpr std::int64_t format_version = 1;

constexpr auto file_keys = std::to_array<std::string_view>({"kith", "entities", "version", "$schema"});
constexpr auto flecs_file_keys = std::to_array<std::string_view>({"results", "type_info"});
constexpr auto entity_keys =
    std::to_array<std::string_view>({"name", "parent", "components", "tags", "pairs", "id", "fields", "constants",
                                     "order", "off", "flags", "underlying", "alias", "childless"});
constexpr auto field_keys = std::to_array<std::string_view>({"name", "type", "count", "list", "optional", "key"});

// Null stands for a key that is left out.
Json given(Json json) { return json.is(JsonKind::null) ? Json{} : json; }

Result<bool> read_switch(Json json) {
    if (given(json) && !json.is(JsonKind::boolean)) return json.expected("true or false");
    return json.text() == "true";
}

Result<std::string_view> read_name(Json json) {
    if (!json.is(JsonKind::string) || json.text().empty()) return json.expected("a name, which is text and not empty");
    return json.text();
}

class TypeReader {
public:
    TypeReader(StagedFile& file, Json record) : file_{file}, record_{record} {}

    Result<> read() {
        const Json fields = given(record_["fields"]);
        const Json constants = given(record_["constants"]);
        const Json alias = given(record_["alias"]);
        if (int{bool{fields}} + int{bool{constants}} + int{bool{alias}} > 1) {
            return record_.error(ErrorCode::invalid, R"(a type has only one of "fields", "constants" and "alias")");
        }
        if (!constants && (given(record_["flags"]) || given(record_["underlying"]) || given(record_["childless"]))) {
            return record_.error(ErrorCode::invalid, R"("flags", "underlying" and "childless" need "constants")");
        }
        if (!fields && !constants && !alias) return {};
        for (const Json field : fields.elements()) KITH_TRY(read_field(field));
        if (constants) KITH_TRY(read_enum(constants));
        if (const Json childless = given(record_["childless"])) KITH_TRY(read_childless(childless));
        if (alias) {
            Result<FieldType> target = read_type(alias, true);
            KITH_TRY(target);
            type_.spec.alias = std::move(*target);
        }
        type_.entity = file_.refer_to_latest();
        type_.offset = record_.offset();
        file_.types.push_back(std::move(type_));
        return {};
    }

private:
    Result<> read_field(Json field) {
        KITH_TRY(check_keys(field, "a field", field_keys));
        if (!field["name"]) return field.error(ErrorCode::invalid, R"(a field needs a "name")");
        const Result<std::string_view> name = read_name(field["name"]);
        KITH_TRY(name);
        Result<FieldType> type = read_modified(field, true);
        KITH_TRY(type);
        type_.spec.fields.push_back({std::string{*name}, std::move(*type)});
        return {};
    }

    Result<FieldType> read_type(Json json, bool held) {
        if (json.is(JsonKind::object)) {
            KITH_TRY(check_keys(json, "a type", std::span{field_keys}.subspan(1)));
            return read_modified(json, held);
        }
        if (!json.is(JsonKind::string)) return json.expected("the name of a type");
        if (const std::optional<Primitive> primitive = primitive_named(json.text())) return FieldType{*primitive};
        const Ref named = type_.uses.emplace_back(file_.refer(json.text(), json.offset()));
        if (held) type_.holds.push_back(named);
        return FieldType{StagedFile::stand_in(named)};
    }

    Result<FieldType> read_modified(Json json, bool held) {
        const Json count = given(json["count"]);
        const Json key = given(json["key"]);
        const Result<bool> list = read_switch(json["list"]);
        const Result<bool> optional = read_switch(json["optional"]);
        KITH_TRY(list);
        KITH_TRY(optional);
        const int modifiers = int{bool{count}} + int{bool{key}} + int{*list} + int{*optional};
        if (modifiers > 1) {
            return json.error(ErrorCode::invalid,
                              R"(give one of "count", "list", "optional" and "key", or nest types)");
        }
        if (!json["type"]) return json.error(ErrorCode::invalid, R"(a field needs a "type")");
        Result<FieldType> element = read_type(json["type"], count || (held && modifiers == 0));
        if (!element || modifiers == 0) return element;
        if (*list) return FieldType::list(std::move(*element));
        if (*optional) return FieldType::optional(std::move(*element));
        if (key) {
            Result<FieldType> key_type = read_type(key, false);
            KITH_TRY(key_type);
            return FieldType::map(std::move(*key_type), std::move(*element));
        }
        const Result<std::int64_t> length = read_integer(count, Type::of(Primitive::u64));
        KITH_TRY(length);
        return FieldType::array(std::move(*element), static_cast<std::size_t>(*length));
    }

    Result<> read_enum(Json constants) {
        TypeSpec& spec = type_.spec;
        const Result<bool> flags = read_switch(record_["flags"]);
        KITH_TRY(flags);
        spec.flags = *flags;
        const Json underlying = given(record_["underlying"]);
        spec.underlying = underlying ? primitive_named(underlying.text()) : Primitive::i32;
        if (!spec.underlying || !Type::of(*spec.underlying).is_integer()) return underlying.expected("an integer type");
        for (const auto [name, value] : constants.members()) {
            const Result<std::int64_t> number = read_integer(value, Type::of(*spec.underlying));
            KITH_TRY(number);
            spec.constants.push_back({std::string{name.text()}, *number});
        }
        if (constants.is(JsonKind::object)) return {};
        for (const Json constant : constants.elements()) {
            const Result<std::string_view> name = read_name(constant);
            KITH_TRY(name);
            const std::uint64_t place = spec.constants.size();
            if (spec.flags && place >= 64) return constant.error(ErrorCode::limit, "more flags than the limit of 64");
            const std::uint64_t value = spec.flags ? std::uint64_t{1} << place : place;
            spec.constants.push_back({std::string{*name}, static_cast<std::int64_t>(value)});
        }
        return {};
    }

    Result<> read_childless(Json names) {
        std::set<std::string_view> constants;
        for (const Constant& constant : type_.spec.constants) constants.insert(constant.name);
        for (const Json name : names.elements()) {
            if (!name.is(JsonKind::string) || !constants.contains(name.text()))
                return name.expected("the name of one of its constants");
            type_.childless.insert(name.text());
        }
        return {};
    }

    StagedFile& file_;
    Json record_;
    StagedType type_{};
};

class RecordReader {
public:
    explicit RecordReader(StagedFile& file) : file_{file} {}

    Result<> read(Json record) {
        StagedEntity& entity = file_.add_record(record.offset());
        KITH_TRY(read_identity(record, entity));
        KITH_TRY(check_keys(record, "an entity", entity_keys));
        if (entity.name.empty() && !entity.id) {
            return record.error(ErrorCode::invalid, R"(an entity needs a "name" or an "id")");
        }
        bool is_type = false;
        for (const auto [key, value] : record.members()) {
            if (given(value)) KITH_TRY(read_member(key.text(), value, is_type));
        }
        return is_type ? TypeReader{file_, record}.read() : Result<>{};
    }

private:
    // These come first, so that any later error can name the entity.
    Result<> read_identity(Json record, StagedEntity& entity) {
        if (const Json name = given(record["name"])) {
            KITH_TRY(read_name(name));
            entity.name = name.text();
        }
        if (const Json id = given(record["id"])) {
            const Result<std::uint64_t> label = read_label(id);
            KITH_TRY(label);
            entity.id = *label;
        }
        if (const Json parent = given(record["parent"])) {
            const Result<Ref> ref = refer(parent);
            KITH_TRY(ref);
            entity.parent = *ref;
        }
        return {};
    }

    Result<> read_member(std::string_view key, Json value, bool& is_type) {
        if (key == "name" || key == "parent" || key == "id") return {};
        if (key == "components") return read_components(value);
        if (key == "pairs") return read_pairs(value);
        if (key == "order") return read_orders(value);
        if (key == "tags") {
            for (const Json tag : value.elements()) KITH_TRY(add_id(tag, {}));
        } else if (key == "off") {
            Result<std::vector<Ref>> ids = refer_to_each(value);
            KITH_TRY(ids);
            for (const Ref id : *ids) file_.switched_off.push_back({file_.latest(), id});

        } else {
            is_type = true;
        }
        return {};
    }

    Result<Ref> refer(Json path) {
        if (!path.is(JsonKind::string)) return path.expected(R"(a path, such as "Sol.Earth" or "#7")");
        return file_.refer(path.text(), path.offset());
    }

    Result<std::vector<Ref>> refer_to_each(Json paths) {
        std::vector<Ref> refs;
        for (const Json path : paths.elements()) {
            const Result<Ref> ref = refer(path);
            KITH_TRY(ref);
            refs.push_back(*ref);
        }
        return refs;
    }

    Result<> add_id(Json id, Json value) {
        const std::uint32_t at = id.offset();
        if (const auto pair = split_pair(id.text())) {
            const Ref relation = file_.refer(pair->first, at);
            file_.add_id(relation, file_.refer(pair->second, at), at, value);
            return {};
        }
        const Result<Ref> ref = refer(id);
        KITH_TRY(ref);
        file_.add_id(*ref, none, at, value);
        return {};
    }

    Result<> read_components(Json components) {
        if (!components.is(JsonKind::object)) return components.expected("an object of components and their values");
        for (const auto [id, value] : components.members()) KITH_TRY(add_id(id, value));
        return {};
    }

    Result<> read_pairs(Json pairs) {
        if (!pairs.is(JsonKind::object)) return pairs.expected("an object of relations and their targets");
        for (const auto [key, targets] : pairs.members()) {
            const Ref relation = file_.refer(key.text(), key.offset());
            for (const Json target : targets.elements()) {
                const Result<Ref> ref = refer(target);
                KITH_TRY(ref);
                file_.add_id(relation, *ref, target.offset());
            }
        }
        return {};
    }

    Result<> read_orders(Json orders) {
        if (!orders.is(JsonKind::object)) return orders.expected("an object of relations and their sources");
        for (const auto [key, list] : orders.members()) {
            Result<std::vector<Ref>> sources = refer_to_each(list);
            KITH_TRY(sources);
            file_.orders.push_back({file_.latest(), file_.refer(key.text(), key.offset()), std::move(*sources)});
        }
        return {};
    }

    StagedFile& file_;
};

Result<> read_header(StagedFile& file, Json root) {
    if (!root["kith"]) {
        return root.error(ErrorCode::invalid,
                          R"(this JSON is not a world file, which is {"kith": 1, "entities": [...]})");
    }
    const Result<std::int64_t> format = read_integer(root["kith"], Type::of(Primitive::u32));
    if (!format || *format == 0) return root["kith"].expected("the format version, 1");
    if (*format > format_version) {
        return root["kith"].error(ErrorCode::invalid, "the file is of format version " + std::to_string(*format) +
                                                          ", and this release of kith reads up to version 1");
    }
    KITH_TRY(check_keys(root, "a world file", file_keys));
    if (!root["entities"]) return root.error(ErrorCode::invalid, R"(a world file needs "entities")");
    if (!root["entities"].is(JsonKind::array)) return root["entities"].expected("an array of entities");
    if (const Json version = given(root["version"])) {
        const Result<std::int64_t> number = read_integer(version, Type::of(Primitive::u32));
        KITH_TRY(number);
        file.version = static_cast<std::uint32_t>(*number);
    }
    return {};
}

}  // namespace

Result<> stage(StagedFile& file, const State& state) {
    RecordReader reader{file};
    FlecsImport flecs{file, state};
    // The header may come last and explain a bad record, so the first such error waits for it.
    Result<> records;
    const Result<std::vector<Token>> tokens = parse_json(file.source, [&](std::string_view key, Json record) {
        if (!records || (key != "entities" && key != "results")) return;
        records = key == "entities" ? reader.read(record) : flecs.read(record);
        if (!records) records = file.blame(file.latest(), records.error());
    });
    KITH_TRY(tokens);
    const Json root{file.source, tokens->data()};
    if (root["kith"] || root["entities"] || !root["results"].is(JsonKind::array)) {
        KITH_TRY(read_header(file, root));
        return records;
    }
    KITH_TRY(records);
    KITH_TRY(check_keys(root, "what looks like a world from flecs", flecs_file_keys));
    flecs.finish();
    return {};
}

}  // namespace kith::detail::files
