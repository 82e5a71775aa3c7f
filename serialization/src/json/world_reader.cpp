// Reads the records of a world file, and tells it from other JSON.
#include "json/world_reader.hpp"

#include <algorithm>
#include <array>

#include "flecs/flecs_import.hpp"
#include "flecs/flecs_text.hpp"
#include "json/json_source.hpp"
#include "json/numbers.hpp"
#include "json/type_reader.hpp"
#include "kith/serialization/detail/encoding.hpp"

namespace kith::detail::files {
namespace {

constexpr std::int64_t format_version = 1;

constexpr auto file_keys = std::to_array<std::string_view>({"kith", "entities", "version", "$schema"});

// The keys of a record, in the order of `entity_keys`. Those from `fields` on define a type.
enum class EntityKey : std::uint8_t {
    name,
    parent,
    components,
    tags,
    pairs,
    id,
    order,
    off,
    instance,
    without,
    without_parts,
    part,
    fields
};
constexpr auto entity_keys = std::to_array<std::string_view>(
    {"name", "parent", "components", "tags", "pairs", "id", "order", "off", "instance", "without", "without_parts",
     "part", "fields", "constants", "flags", "underlying", "alias", "childless"});

// The members of a record, found in one pass. A member that is null counts as left out.
class RecordMembers {
public:
    explicit RecordMembers(Json record) {
        for (const auto [key, value] : record.members()) {
            const auto place =
                static_cast<std::size_t>(std::ranges::find(entity_keys, key.text()) - entity_keys.begin());
            if (place == entity_keys.size()) {
                if (!unknown_key) unknown_key = key;
            } else if (value.unless_null()) {
                values_[std::min(place, values_.size() - 1)] = value;
            }
        }
    }

    [[nodiscard]] Json operator[](EntityKey key) const { return values_[static_cast<std::size_t>(key)]; }
    [[nodiscard]] bool defines_type() const { return bool{values_.back()}; }

    Json unknown_key;

private:
    std::array<Json, static_cast<std::size_t>(EntityKey::fields) + 1> values_;
};

Result<> check_path(Json path) {
    if (path.is(JsonKind::string)) return {};
    return path.expected(R"(a path, such as "Sol.Earth" or "#7")");
}

class RecordReader {
public:
    RecordReader(StagedFile& file, JsonSource& source) : file_{file}, source_{source} {}

    Result<> read(Json record) {
        StagedRecord& entity = file_.add_record(record.offset());
        if (!record.is(JsonKind::object)) return record.expected("an object for an entity");
        const RecordMembers members{record};
        KITH_TRY(read_identity(members, entity));
        if (members.unknown_key) return unknown_key(members.unknown_key, "an entity", entity_keys);
        if (entity.name.empty() && !entity.id) {
            return record.error(ErrorCode::invalid, R"(an entity needs a "name" or an "id")");
        }
        for (const Json tag : members[EntityKey::tags].elements()) KITH_TRY(add_id(tag, none));
        if (const Json pairs = members[EntityKey::pairs]) KITH_TRY(read_pairs(pairs));
        if (const Json components = members[EntityKey::components]) KITH_TRY(read_components(components));
        if (const Json orders = members[EntityKey::order]) KITH_TRY(read_orders(orders));
        for (const Json id : members[EntityKey::off].elements()) {
            KITH_TRY(check_path(id));
            file_.switched_off.push_back({file_.last_record(), refer(id)});
        }
        KITH_TRY(read_instance_keys(members));
        return members.defines_type() ? read_type_definition(file_, record) : Result<>{};
    }

private:
    // These come first, so that any later error can name the entity.
    Result<> read_identity(const RecordMembers& members, StagedRecord& entity) {
        if (const Json name = members[EntityKey::name]) {
            KITH_TRY(read_name(name));
            entity.name = name.text();
        }
        if (const Json id = members[EntityKey::id]) {
            const Result<std::uint64_t> label = read_label(id);
            KITH_TRY(label);
            entity.id = *label;
        }
        if (const Json parent = members[EntityKey::parent]) {
            KITH_TRY(check_path(parent));
            entity.parent = refer(parent);
        }
        return {};
    }

    Ref refer(Json path) { return file_.refer(path.text(), path.offset()); }

    StagedId staged_id(Json id, std::uint32_t value) {
        const std::optional<PairText> pair = split_pair(id.text());
        if (!pair) return {refer(id), none, id.offset(), value};
        const Ref relation = file_.refer(pair->relation, id.offset());
        return {relation, file_.refer(pair->target, id.offset()), id.offset(), value};
    }

    Result<> add_id(Json id, std::uint32_t value) {
        KITH_TRY(check_path(id));
        file_.ids.push_back(staged_id(id, value));
        return {};
    }

    Result<> read_instance_keys(const RecordMembers& members) {
        if (const Json base = members[EntityKey::instance]) {
            KITH_TRY(check_path(base));
            file_.instances.push_back({file_.last_record(), refer(base), base.offset()});
            file_.ids.push_back({file_.refer("kith.IsA", base.offset()), file_.instances.back().base, base.offset()});
        }
        for (const Json id : members[EntityKey::without].elements()) {
            KITH_TRY(check_path(id));
            file_.omitted_ids.push_back({file_.last_record(), staged_id(id, none)});
        }
        for (const Json part : members[EntityKey::without_parts].elements()) {
            if (part.is(JsonKind::string)) {
                KITH_TRY(read_name(part));
                file_.omitted_parts.push_back({file_.last_record(), part.text()});
            } else {
                KITH_TRY(add_part_by_id(part, file_.omitted_parts));
            }
        }
        const Json original = members[EntityKey::part];
        return original ? add_part_by_id(original, file_.copies) : Result<>{};
    }

    Result<> add_part_by_id(Json id, std::vector<StagedPart>& parts) const {
        const Result<std::uint64_t> label = read_label(id);
        KITH_TRY(label);
        parts.push_back({file_.last_record(), {}, *label});
        return {};
    }

    Result<> read_components(Json components) {
        if (!components.is(JsonKind::object)) return components.expected("an object of components and their values");
        for (const auto [id, value] : components.members()) KITH_TRY(add_id(id, source_.keep(value)));
        return {};
    }

    Result<> read_pairs(Json pairs) {
        if (!pairs.is(JsonKind::object)) return pairs.expected("an object of relations and their targets");
        for (const auto [key, targets] : pairs.members()) {
            const Ref relation = refer(key);
            for (const Json target : targets.elements()) {
                KITH_TRY(check_path(target));
                file_.ids.push_back({relation, refer(target), target.offset()});
            }
        }
        return {};
    }

    Result<> read_orders(Json orders) {
        if (!orders.is(JsonKind::object)) return orders.expected("an object of relations and their sources");
        for (const auto [key, sources] : orders.members()) {
            StagedOrder& order = file_.orders.emplace_back(StagedOrder{file_.last_record(), refer(key)});
            for (const Json source : sources.elements()) {
                KITH_TRY(check_path(source));
                order.sources.push_back(refer(source));
            }
        }
        return {};
    }

    StagedFile& file_;
    JsonSource& source_;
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
    if (const Json version = root["version"].unless_null()) {
        const Result<std::int64_t> number = read_integer(version, Type::of(Primitive::u32));
        KITH_TRY(number);
        file.version = static_cast<std::uint32_t>(*number);
    }
    return {};
}

// A world file has its records under "entities", and one from flecs under "results".
class WorldReader final : public RecordSink {
public:
    WorldReader(StagedFile& file, JsonSource& source, const State& state)
        : file_{file}, source_{source}, records_{file, source}, flecs_{file, source, state} {}

    Result<> run() {
        const Result<FlatArray<Token>> tokens = parse_json(source_.json, this);
        KITH_TRY(tokens);
        const Json root{source_.json, tokens->data()};
        if (root["kith"] || root["entities"] || !root["results"].is(JsonKind::array)) {
            KITH_TRY(read_header(file_, root));
            return first_error_;
        }
        KITH_TRY(first_error_);
        return flecs_.finish(root);
    }

    void take(std::string_view list, Json record) override {
        if (!first_error_ || (list != "entities" && list != "results")) return;
        const std::size_t earlier_records = file_.records.size();
        const Result<> read = list == "entities" ? records_.read(record) : flecs_.read(record);
        if (read) return;
        const bool has_record = file_.records.size() > earlier_records;
        first_error_ = file_.name_record_in(read.error(), has_record ? file_.last_record() : none);
    }

    // Flecs lists a relation again when its pairs come from more than one of its storages.
    [[nodiscard]] bool allows_duplicates(std::string_view list, std::string_view key) const override {
        return list == "results" && key == "pairs";
    }

private:
    StagedFile& file_;
    JsonSource& source_;
    RecordReader records_;
    FlecsImport flecs_;
    // The header may come last, and say that a bad record is of a later format. So the record's error waits for it.
    Result<> first_error_;
};

}  // namespace

Result<> stage_json(std::string_view bytes, const State& state, StagedFile& file) {
    file.size = bytes.size();
    file.source = std::make_unique<JsonSource>();
    auto& source = static_cast<JsonSource&>(*file.source);
    const Result<std::string_view> text = decode_text(bytes, source.converted_text);
    KITH_TRY(text);
    source.json.text = *text;
    if (std::optional<MendedText> mended = mend_flecs_strings(*text)) {
        source.converted_text = std::move(mended->text);
        source.json.text = source.converted_text;
        if (mended->had_latin_1) file.guessed.emplace_back("that text which is not UTF-8 is Latin-1");
    }
    return WorldReader{file, source, state}.run();
}

}  // namespace kith::detail::files
