// Single values and entities as JSON.
#include "kith/serialization/json.hpp"

#include <unordered_map>

#include "json/value_reader.hpp"
#include "json/value_writer.hpp"
#include "kith/relations/detail/state.hpp"
#include "kith/serialization/detail/value_from_json.hpp"
#include "messages.hpp"
#include "save/record_writer.hpp"

namespace kith {

using namespace detail;
using namespace detail::files;

namespace {

Result<> read_value(const World& world, Id id, void* value, Json json) {
    const auto find_entity = [&](std::string_view path) -> Result<Entity> {
        if (const Entity entity = world.lookup(path)) return entity;
        return Error{ErrorCode::unknown_name, "unknown entity " + quote(path)};
    };
    ValueContext context{find_entity};
    const Result<> done = ValueReader{context}.read(*world.type(id), value, json);
    return done ? done : prefixed(world.id_text(id), done.error());
}

/// Gives each entity as its whole path.
struct WholePaths {
    std::string_view operator()(Index entity, Mention /*mention*/) {
        const auto [known, added] = paths.try_emplace(entity);
        if (added) state.append_path(known->second, entity);
        return known->second;
    }

    const State& state;
    std::unordered_map<Index, std::string> paths;
};

}  // namespace

std::string json_string(std::string_view text) {
    JsonWriter out;
    out.string(text);
    return out.take_text();
}

std::string value_to_json(const World& world, const Type& type, const void* value) {
    JsonWriter out;
    std::string path;
    const auto path_of = [&](Entity entity) -> std::string_view {
        path = world.path(entity);
        return path;
    };
    ValueWriter{out, path_of}.write(type, value);
    return out.take_text();
}

std::string type_to_json(const World& world, const Type& type) {
    WholePaths paths{state_of(world)};
    JsonWriter out;
    out.open('{');
    const bool written = RecordWriter{paths.state, out, paths, RecordWriter::Purpose::display}.write_definition(type);
    out.close('}');
    return written ? out.take_text() : "null";
}

Result<> detail::value_from_json(const World& world, Id id, void* value, std::string_view json) {
    JsonText source{json};
    const Result<FlatArray<Token>> tokens = parse_json(source);
    KITH_TRY(tokens);
    return read_value(world, id, value, Json{source, tokens->data()});
}

Result<> set_json(World& world, Entity entity, Id id, std::string_view json) {
    JsonText source{json};
    const Result<FlatArray<Token>> tokens = parse_json(source);
    KITH_TRY(tokens);
    const Json root{source, tokens->data()};
    const Type* type = world.type(id);
    if (!type) {
        const bool empty = root.is(JsonKind::object) && root.members().empty();
        if (empty || !world.alive(id.first)) return world.try_add(entity, id);
        return Error{ErrorCode::type_mismatch, quote(world.id_text(id)) + " has no data to set"};
    }
    // The fields go into a copy, so that an error part of the way changes nothing.
    if (!type->copyable() || !(type->default_constructible() || type->trivial())) {
        return Error{ErrorCode::type_mismatch,
                     "to be set from JSON, " + quote(world.id_text(id)) + " must be copyable and have a default value"};
    }
    const Boxed value{*type};
    if (const void* present = world.get_raw(entity, id)) value.assign(present);
    KITH_TRY(read_value(world, id, value.get(), root));
    return world.try_set_raw(entity, id, value.get());
}

Result<std::string> entity_to_json(const World& world, Entity entity) {
    if (!world.alive(entity)) return Error{ErrorCode::dead_entity, "the entity is not alive"};
    const State& state = state_of(world);
    WholePaths paths{state};
    JsonWriter out;
    out.open('{');
    out.key("path");
    out.string(world.path(entity));
    if (!world.name(entity).empty()) {
        out.key("name");
        out.string(world.name(entity));
    }
    out.key("id");
    out.number(world.label(entity));
    // What has no reflection is shown as null.
    static_cast<void>(
        RecordWriter{state, out, paths, RecordWriter::Purpose::display}.write(entity.index, Extent::whole));
    out.close('}');
    return out.take_text();
}

}  // namespace kith
