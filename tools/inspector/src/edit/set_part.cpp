// Sets one part of a value.
#include "edit/set_part.hpp"

#include "json/json_reader.hpp"
#include "json/json_writer.hpp"
#include "kith/serialization/json.hpp"

namespace kith::inspector {
namespace {

using detail::files::Json;
using detail::files::JsonKind;
using detail::files::JsonText;
using detail::files::JsonWriter;
using Steps = Json::Range<Json>;

Error part_is_gone() {
    return {ErrorCode::unknown_name, "the value has no such part; the program may have changed it"};
}

// This and `splice` recurse no deeper than the parser lets JSON nest.
void copy_json(JsonWriter& out, Json value) {
    if (value.is(JsonKind::object)) {
        out.open('{');
        for (const Json::Member member : value.members()) {
            out.key(member.key.text());
            copy_json(out, member.value);
        }
        out.close('}');
    } else if (value.is(JsonKind::array)) {
        out.open('[');
        for (const Json element : value.elements()) copy_json(out, element);
        out.close(']');
    } else if (value.is(JsonKind::string)) {
        out.string(value.text());
    } else {
        out.raw(value.is(JsonKind::null) ? "null" : value.text());
    }
}

// Copies `present`, with `json` in the place that the steps lead to. False if there is no such place.
bool splice(JsonWriter& out, Json present, Steps steps, std::string_view json) {
    if (steps.empty()) {
        out.raw(json);
        return true;
    }
    const bool is_object = present.is(JsonKind::object);
    if (!is_object && !present.is(JsonKind::array)) return false;
    const std::string_view step = (*steps).text();
    ++steps;
    const bool removes = steps.empty() && json.empty();
    bool is_done = false;
    const auto write_item = [&](std::string_view key, Json value) {
        if (key == step && removes) {
            is_done = true;
            return;
        }
        if (is_object) out.key(key);
        if (key != step) return copy_json(out, value);
        is_done = splice(out, value, steps, json);
    };

    out.open(is_object ? '{' : '[');
    std::size_t length = 0;
    for (const Json::Member member : present.members()) write_item(member.key.text(), member.value);
    for (const Json element : is_object ? Steps{} : present.elements()) write_item(std::to_string(length++), element);
    const bool may_add = !is_done && steps.empty() && !removes;
    if (may_add && (is_object || step == "-" || step == std::to_string(length))) write_item(step, {});
    out.close(is_object ? '}' : ']');
    return is_done;
}

}  // namespace

// `set_json` writes only the fields that it is given, so the way through structs is just their keys. A list or a map is
// given whole, so from there on the present value is copied.
Result<> set_part(World& world, Entity entity, Id id, std::string_view place, std::string_view json) {
    JsonText place_text{place};
    const auto place_tokens = detail::files::parse_json(place_text);
    if (!place_tokens || !Json{place_text, place_tokens->data()}.is(JsonKind::array)) {
        return Error{ErrorCode::syntax, R"(at is an array of keys and indexes, such as ["stops", 0])"};
    }
    if (JsonText new_text{json}; !json.empty()) KITH_TRY(detail::files::parse_json(new_text));
    const Type* type = world.type(id);
    const void* value = world.get_raw(entity, id);
    if (!value)
        return Error{ErrorCode::unknown_name, "the entity no longer has a value of '" + world.id_text(id) + "'"};

    JsonWriter out;
    Steps steps = Json{place_text, place_tokens->data()}.elements();
    for (; !steps.empty() && type->kind() == TypeKind::structure && !type->is_variant(); ++steps) {
        const Field* field = type->field((*steps).text());
        if (!field) return part_is_gone();
        out.open('{');
        out.key(field->name);
        type = field->type;
        value = detail::at_offset(value, field->offset);
    }
    if (steps.empty() && json.empty())
        return Error{ErrorCode::syntax, "expected a value: only an element can be removed"};
    const std::string present = steps.empty() ? "null" : value_to_json(world, *type, value);
    JsonText present_text{present};
    const auto present_tokens = detail::files::parse_json(present_text);
    KITH_TRY(present_tokens);
    if (!splice(out, {present_text, present_tokens->data()}, steps, json)) return part_is_gone();
    while (out.depth() != 0) out.close('}');

    // The place of an error would be in text that nobody has typed.
    const Result<> written = set_json(world, entity, id, out.take_text());
    return written ? written : Error{written.error().code, written.error().message};
}

}  // namespace kith::inspector
