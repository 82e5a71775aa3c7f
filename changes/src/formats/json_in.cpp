// Reads a delta from JSON.
//
// The records say which old path and which new path are one entity. Any other path is an entity that keeps its name and
// parent. So with the record {"old": "Fleet", "new": "Navy"}, the old "Fleet.Wasp" is the new "Navy.Wasp".
#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "formats/delta_reader.hpp"
#include "json/json_source.hpp"
#include "json/numbers.hpp"
#include "json/type_reader.hpp"
#include "kith/relations/detail/names.hpp"
#include "kith/serialization/detail/encoding.hpp"
#include "kith/serialization/load.hpp"
#include "messages.hpp"

namespace kith::detail::changes {
namespace {

using files::Json;
using files::JsonKind;

constexpr Sides<std::string_view> side_keys{"old", "new"};

// Finds the entity of a path on either side.
class PathTree {
public:
    explicit PathTree(DeltaReader& reader) : reader_{reader} {}

    Result<> read_records(Json list) {
        static constexpr auto keys = std::to_array<std::string_view>({"old", "new", "old_id", "new_id"});
        for (const Json record : list.elements()) {
            KITH_TRY(files::check_keys(record, "an entity", keys));
            reader_.add_entity();
            ++records_;
        }
        for (const Side side : both_sides) KITH_TRY(claim_paths(list, side));
        return {};
    }

    /// Its error has no position.
    Result<Entity> find(std::string_view text, Side side) {
        if (const Entity builtin = builtin_named(text)) return builtin;
        const Result<Route> route = parse(text);
        KITH_TRY(route);
        return follow(*route, route->path.names.size(), side);
    }

    Result<Entity> find(Json path, std::string_view text, Side side) {
        if (!path.is(JsonKind::string)) return path.expected("a path");
        Result<Entity> found = find(text, side);
        return found ? found : path.error(found.error().code, found.error().message);
    }

private:
    struct Route {
        Entity start;  // the entity of a record, or null
        Path path;
    };
    struct Claim {
        Route route;
        Entity entity;
        Json record;
    };
    // A name under a parent, or else an id.
    using Key = std::tuple<Entity, std::string_view, std::uint64_t>;

    static Key key_of(const EntityState& state) {
        return {state.parent, state.name, state.name.empty() ? state.label.value_or(0) : 0};
    }

    [[nodiscard]] Result<Route> parse(std::string_view text) const {
        Route route;
        if (text.starts_with("#@")) {
            std::size_t record = records_;
            const char* const end = text.data() + text.size();
            const char* const stop = std::from_chars(text.data() + 2, end, record).ptr;
            if (record >= records_ || (stop != end && (*stop != '.' || std::string_view{stop, end}.starts_with(".#"))))
                return Error{ErrorCode::unknown_name, files::quote(text) + " does not start with a record's number"};
            route.start = made_up_handle(record);
            if (stop == end) return route;
            text = {stop + 1, end};
        }
        Result<Path> path = parse_path(text);
        KITH_TRY(path);
        route.path = std::move(*path);
        return route;
    }

    Entity follow(const Route& route, std::size_t names, Side side) {
        Entity entity = route.path.label ? find_or_add({.exists = true, .label = route.path.label}, side) : route.start;
        for (const std::string& name : std::span{route.path.names}.first(names))
            entity = find_or_add({.exists = true, .parent = entity, .name = name}, side);
        return entity;
    }

    Entity find_or_add(EntityState state, Side side) {
        if (const auto known = entities_[side].find(key_of(state)); known != entities_[side].end())
            return known->second;
        state.name = reader_.builder.values().keep(state.name);
        const Entity entity = reader_.add_entity();
        for (const Side each : both_sides) {
            (*reader_.builder.find(entity))[each] = state;
            entities_[each].emplace(key_of(state), entity);
        }
        return entity;
    }

    // Shorter paths come first, so that a parent which has a record is known before its children.
    Result<> claim_paths(Json list, Side side) {
        std::vector<Claim> claims;
        std::size_t number = 0;
        for (const Json record : list.elements()) {
            const Entity entity = made_up_handle(number++);
            const Json path = record[side_keys[side]].unless_null();
            if (!path) continue;
            if (!path.is(JsonKind::string)) return path.expected("a path, or null");
            Result<Route> route = parse(path.text());
            if (!route) return path.error(route.error().code, route.error().message);
            if (route->path.names.empty() && route->start) return path.expected("a path that ends in a name or an id");
            claims.push_back({std::move(*route), entity, record});
        }
        std::ranges::stable_sort(claims, {}, [](const Claim& claim) { return claim.route.path.names.size(); });
        for (const Claim& claim : claims) KITH_TRY(claim_path(claim, side));
        return {};
    }

    Result<> claim_path(const Claim& claim, Side side) {
        const std::vector<std::string>& names = claim.route.path.names;
        EntityState state{.exists = true};
        if (names.empty()) {
            state.label = claim.route.path.label;
        } else {
            state.parent = follow(claim.route, names.size() - 1, side);
            state.name = reader_.builder.values().keep(names.back());
            if (const Json id = claim.record[std::string{side_keys[side]} + "_id"]) {
                const Result<std::uint64_t> label = files::read_label(id);
                KITH_TRY(label);
                state.label = *label;
            }
        }
        (*reader_.builder.find(claim.entity))[side] = state;
        if (entities_[side].emplace(key_of(state), claim.entity).second) return {};
        return claim.record[side_keys[side]].error(ErrorCode::name_clash, "two entities have this path");
    }

    DeltaReader& reader_;
    std::size_t records_ = 0;
    Sides<std::map<Key, Entity>> entities_;
};

class JsonDeltaReader {
public:
    explicit JsonDeltaReader(std::size_t input_bytes) : reader_{input_bytes} {}

    Result<Delta> run(Json root) {
        static constexpr auto keys = std::to_array<std::string_view>(
            {"kith_delta", "old_version", "new_version", "entities", "types", "changes"});
        if (!root["kith_delta"]) return root.error(ErrorCode::invalid, R"(this is no delta: it lacks "kith_delta")");
        if (root["kith_delta"].text() != "1") return root["kith_delta"].expected("1, the only version of the format");
        KITH_TRY(files::check_keys(root, "a delta", keys));
        for (const Side side : both_sides) {
            const Json version = root[std::string{side_keys[side]} + "_version"];
            const Result<std::int64_t> number = version ? files::read_integer(version, Type::of(Primitive::u32)) : 0;
            KITH_TRY(number);
            reader_.builder.data.version[side] = static_cast<std::uint32_t>(*number);
        }
        KITH_TRY(paths_.read_records(root["entities"]));
        KITH_TRY(read_types(root["types"]));
        for (const Json change : root["changes"].elements()) KITH_TRY(read_change(change));
        return reader_.finish();
    }

private:
    // The one of three keys that an object has, as its place among them.
    static Result<std::size_t> choice_of(Json object, std::span<const std::string_view, 3> keys) {
        const auto is_there = [&](std::string_view key) { return static_cast<bool>(object[key]); };
        if (std::ranges::count_if(keys, is_there) == 1)
            return static_cast<std::size_t>(std::ranges::find_if(keys, is_there) - keys.begin());
        return object.error(ErrorCode::invalid, "give one of " + files::quote(keys[0]) + ", " + files::quote(keys[1]) +
                                                    " and " + files::quote(keys[2]));
    }

    // Each list of keys starts with that for the old side alone, the new side alone, and both.
    static Sides<bool> sides_of(std::size_t choice) { return {choice != 1, choice != 0}; }

    // ---- Types ----

    Result<> read_types(Json list) {
        static constexpr auto keys = std::to_array<std::string_view>(
            {"old", "new", "type", "fields", "constants", "flags", "underlying", "alias"});
        for (const Json record : list.elements()) {
            KITH_TRY(files::check_keys(record, "a type", keys));
            const Result<std::size_t> choice = choice_of(record, std::span{keys}.first<3>());
            KITH_TRY(choice);
            KITH_TRY(read_type(record, record[keys[*choice]], sides_of(*choice)));
        }
        return reader_.define_declared_types(
            [&](Entity placeholder) { return named_types_[files::StagedType::reference_of(placeholder)]; });
    }

    Result<> read_type(Json record, Json path, Sides<bool> is_on) {
        const Side side = is_on.before ? Side::before : Side::after;
        const Result<Entity> owner = paths_.find(path, path.text(), side);
        KITH_TRY(owner);
        // A path may mean another entity on the other side, so each type's references are its own.
        staged_.end_lookups();
        staged_.types.clear();
        staged_.add_record(record.offset());
        KITH_TRY(files::read_type_definition(staged_, record));
        if (staged_.types.empty()) return record.error(ErrorCode::invalid, R"(give "fields", "constants" or "alias")");
        while (named_types_.size() < staged_.references.size()) {
            const std::string_view text = staged_.references[named_types_.size()].path;
            const Result<Entity> named = text.empty() ? Entity{} : paths_.find(path, text, side);
            KITH_TRY(named);
            named_types_.emplace_back(*named, side);
        }
        const Result<TypeDefinition*> declared = reader_.declare_type(*owner, is_on);
        if (!declared) return path.error(declared.error().code, declared.error().message);
        (*declared)->spec = std::move(staged_.types[0].spec);
        for (const files::Ref held : staged_.types[0].held_by_value)
            (*declared)->held_by_value.push_back(files::StagedType::placeholder_for(held));
        return {};
    }

    // ---- Changes ----

    Result<Id> read_id(Json json, Side side) {
        const std::optional<files::PairText> pair = files::split_pair(json.text());
        const Result<Entity> first = paths_.find(json, pair ? pair->relation : json.text(), side);
        KITH_TRY(first);
        const Result<Entity> second = pair ? paths_.find(json, pair->target, side) : Entity{};
        KITH_TRY(second);
        return id_of(*first, *second);
    }

    Result<> read_change(Json record) {
        static constexpr auto keys = std::to_array<std::string_view>(
            {"remove", "add", "change", "entity", "old", "new", "value", "off", "after"});
        static constexpr auto state_keys = std::span{keys}.last<3>();
        KITH_TRY(files::check_keys(record, "a change", keys));
        const Result<std::size_t> choice = choice_of(record, std::span{keys}.first<3>());
        KITH_TRY(choice);
        const Sides<bool> is_owned = sides_of(*choice);
        const bool is_kept = is_owned.before && is_owned.after;
        for (const std::string_view key : is_kept ? std::span{keys}.last(3) : std::span{keys}.subspan(4, 2)) {
            if (record[key])
                return record[key].key().error(ErrorCode::invalid,
                                               "this does not go with " + files::quote(keys[*choice]));
        }
        if (!record["entity"]) return record.error(ErrorCode::invalid, R"(a change needs an "entity")");
        const Side side = is_owned.after ? Side::after : Side::before;
        const Result<Entity> entity = paths_.find(record["entity"], record["entity"].text(), side);
        KITH_TRY(entity);
        const Result<Id> id = read_id(record[keys[*choice]], side);
        KITH_TRY(id);

        IdChange change{{}, *entity, *id};
        const Sides<Json> states = is_kept ? Sides<Json>{record["old"], record["new"]} : Sides<Json>{record, record};
        const bool has_values = !is_kept || states.before["value"] || states.after["value"];
        for (const Side each : both_sides) {
            if (is_kept && states[each]) KITH_TRY(files::check_keys(states[each], "a state", state_keys));
            if (is_owned[each]) KITH_TRY(read_state(states[each], change, each, has_values));
        }
        reader_.builder.add(change);
        return {};
    }

    Result<> read_state(Json json, IdChange& change, Side side, bool has_value) {
        IdState& state = change[side];
        state.is_owned = true;
        if (const Json off = json["off"]) {
            if (!off.is(JsonKind::boolean)) return off.expected("true or false");
            state.is_off = off.text() == "true";
        }
        if (const Json after = json["after"]) {
            const Result<Entity> previous = after.is(JsonKind::null) ? Any : paths_.find(after, after.text(), side);
            KITH_TRY(previous);
            state.previous = *previous;
        }
        const Type* type = reader_.builder.data.type(change.id, side);
        const Json given = json["value"];
        if (given && !type)
            return given.error(ErrorCode::type_mismatch, R"(there is a value, but "types" has no type for it)");
        if (!type || !has_value) return {};
        const Result<Value> value = reader_.make_value(*type);
        KITH_TRY(value);
        state.value = *value;
        if (!given) return {};
        const auto find_entity = [&](std::string_view path) { return paths_.find(path, side); };
        files::ValueContext context{find_entity, reader_.memory_left};
        const Result<> read = files::ValueReader{context}.read(*type, value->data, given);
        reader_.memory_left = context.bytes_left;
        return read ? read : files::prefixed("value", read.error());
    }

    DeltaReader reader_;
    PathTree paths_{reader_};
    files::StagedFile staged_;                          // for the reader of definitions
    std::vector<std::pair<Entity, Side>> named_types_;  // for each of its references
};

}  // namespace
}  // namespace kith::detail::changes

kith::Result<kith::Delta> kith::Delta::from_json(std::string_view text) {
    using namespace detail;
    if (text.size() > max_file_size) return Error{ErrorCode::limit, "the delta is larger than the limit of 2 GiB"};
    std::string converted;
    const Result<std::string_view> decoded = files::decode_text(text, converted);
    KITH_TRY(decoded);
    files::JsonText source{*decoded};
    const Result<FlatArray<files::Token>> tokens = files::parse_json(source);
    KITH_TRY(tokens);
    return changes::JsonDeltaReader{text.size()}.run({source, tokens->data()});
}
