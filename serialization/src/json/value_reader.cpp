// Reads JSON into a live value, by reflection.
#include "json/value_reader.hpp"

#include <algorithm>
#include <vector>

#include "flecs/flecs_text.hpp"
#include "json/numbers.hpp"
#include "json/value_writer.hpp"
#include "kith/serialization/load.hpp"
#include "messages.hpp"

namespace kith::detail::files {

// The value being read, or something inside it. Each part links to the one that holds it, so a message can give the
// path of a field, and no path is built while all goes well.
struct ValueReader::Part {
    enum class Role : std::uint8_t { whole, field, element, key, stored };

    // `levels` is how many arrays or objects a save puts around the inner part.
    [[nodiscard]] Part inner(Role inner_role, const Type& inner_type, unsigned levels = 1) const {
        return {&inner_type, nullptr, json, this, inner_role, static_cast<std::uint16_t>(depth + levels)};
    }

    // From the whole value inwards.
    [[nodiscard]] std::vector<const Part*> lineage() const {
        std::vector<const Part*> parts;
        for (const Part* part = this; part; part = part->outer) parts.push_back(part);
        std::ranges::reverse(parts);
        return parts;
    }

    // As in ".items[2].name", or ".items[].name" without the indexes.
    [[nodiscard]] std::string path(bool with_indexes) const {
        std::string text;
        for (const Part* part : lineage()) {
            if (part->role == Role::field) text += '.' + part->outer->type->fields()[part->index].name;
            if (part->role != Role::element && part->role != Role::key) continue;
            text += with_indexes ? '[' + std::to_string(part->index) + ']' : "[]";
        }
        return text;
    }

    [[nodiscard]] KITH_NOINLINE Result<> refuse(const Error& error) const { return prefixed(path(true) + ": ", error); }
    [[nodiscard]] KITH_NOINLINE Result<> refuse(ErrorCode code, const char* message) const {
        return refuse(json.error(code, message));
    }
    [[nodiscard]] KITH_NOINLINE Result<> expected(Json found, const char* what) const {
        return refuse(found.expected(what));
    }
    [[nodiscard]] KITH_NOINLINE Result<> too_deep() const {
        return json.error(ErrorCode::limit, ": the value nests too deeply");
    }

    const Type* type;
    void* value;
    Json json;
    const Part* outer = nullptr;
    Role role = Role::whole;
    std::uint16_t depth = 4;  // in a saved file, where the root, "entities", a record and "components" come first
    std::uint32_t index = 0;  // among the fields or elements of `outer`
};

namespace {

template <class Member>
std::string suggest_member(std::string_view name, std::span<const Member> members) {
    std::vector<std::string_view> names;
    for (const Member& member : members) names.push_back(member.name);
    return suggest(name, names);
}

// A run-time map keeps a repeated key, and a C++ one drops it, so both the keys and their number are checked.
KITH_NOINLINE bool has_repeated_key(const Type& type, const void* map, std::size_t inserted) {
    if (type.length(map) != inserted) return true;
    std::unordered_multimap<std::uint64_t, const void*> keys;
    bool repeated = false;
    type.each(map, [&](const void* key, const void* /*element*/) {
        const std::uint64_t hash = type.key()->hash(key);
        for (auto [seen, end] = keys.equal_range(hash); seen != end && !repeated; ++seen) {
            repeated = type.key()->equal(seen->second, key);
        }
        keys.emplace(hash, key);
    });
    return repeated;
}

// Names are short, and a call to memcmp would cost more than this loop.
bool same_name(std::string_view a, std::string_view b) {
    if (a.size() != b.size()) return false;
    for (std::size_t i = 0; i < a.size(); ++i) {
        if (a[i] != b[i]) return false;
    }
    return true;
}

}  // namespace

Result<> ValueReader::read(const Type& type, void* value, Json json) { return read_part({&type, value, json}); }

KITH_INLINE Result<> ValueReader::read_part(const Part& part) {
    if (!skipped.empty() && skipped.contains(part.json.offset())) return {};
    if (dialect_ == Dialect::flecs && part.json.is(JsonKind::null)) return {};
    if (part.type->kind() <= TypeKind::flags) return read_scalar(part);
    // The JSON may be shallower than the value, as a lone element stands for a list of one.
    const bool may_be_bare = part.type->kind() == TypeKind::optional || part.type->kind() == TypeKind::codec;
    if (part.depth + (may_be_bare ? 0U : 1U) > max_json_depth) return part.too_deep();
    switch (part.type->kind()) {
        case TypeKind::structure: return part.type->is_variant() ? read_variant(part) : read_struct(part);
        case TypeKind::array: return read_array(part);
        case TypeKind::map: return read_map(part);
        case TypeKind::codec: return read_codec(part);
        case TypeKind::opaque: return part.refuse(ErrorCode::type_mismatch, "its C++ type has no reflection");
        case TypeKind::optional: return read_optional(part);
        default: return read_list(part);
    }
}

// ---- Scalars ----

KITH_NOINLINE Result<> ValueReader::read_scalar(const Part& part) {
    const Json json = part.json;
    const auto with_path = [&](const Result<>& read) { return read ? Result<>{} : part.refuse(read.error()); };
    switch (part.type->kind()) {
        case TypeKind::f32: return with_path(read_float(json, *static_cast<float*>(part.value)));
        case TypeKind::f64: return with_path(read_float(json, *static_cast<double*>(part.value)));
        case TypeKind::entity: return with_path(read_entity(part));
        case TypeKind::boolean:
            if (!json.is(JsonKind::boolean)) return part.expected(json, "true or false");
            *static_cast<bool*>(part.value) = json.text() == "true";
            return {};
        case TypeKind::string:
            // Flecs writes an empty bitmask or `char` as 0, and a guessed layout may have them as strings.
            if (!json.is(JsonKind::string) && !(dialect_ == Dialect::flecs && json.is(JsonKind::number))) {
                return part.expected(json, "a string");
            }
            *static_cast<std::string*>(part.value) = json.text();
            return {};
        default: return with_path(read_whole_number(*part.type, part.value, json));
    }
}

Result<> ValueReader::read_whole_number(const Type& type, void* value, Json json) {
    const auto store = [&](const Result<std::int64_t>& number) -> Result<> {
        KITH_TRY(number);
        type.set_integer(value, *number);
        return {};
    };
    if (type.kind() == TypeKind::enumeration) return store(read_constant(type, json, json.text()));
    if (type.kind() == TypeKind::flags) return store(read_flags(type, json));
    if (dialect_ == Dialect::flecs && type.size() == 1 && json.is(JsonKind::string)) {
        if (const std::optional<unsigned char> byte = flecs_char(json.text())) return store(std::int64_t{*byte});
    }
    return store(read_integer(json, type));
}

Result<> ValueReader::read_entity(const Part& part) {
    const Json json = part.json;
    Entity& entity = *static_cast<Entity*>(part.value);
    entity = {};
    if (json.is(JsonKind::null)) return {};
    if (!json.is(JsonKind::string)) return json.expected("the path of an entity, or null");
    const bool flecs = dialect_ == Dialect::flecs;
    if (flecs && json.text() == flecs_null_entity) return {};
    if (flecs && is_flecs_internal(json.text())) {
        context_.dropped_fields.push_back(part.path(false) + ", which held " + std::string{json.text()});
        return {};
    }
    const Result<Entity> found =
        flecs ? context_.find_entity(path_from_flecs(json.text())) : context_.find_entity(json.text());
    if (!found) return json.error(found.error().code, found.error().message);
    entity = *found;
    return {};
}

Result<std::int64_t> ValueReader::read_constant(const Type& type, Json json, std::string_view name) {
    if (json.is(JsonKind::number)) return read_integer(json, type);
    if (!json.is(JsonKind::string)) return json.expected("the name of a constant");
    if (const Constant* constant = members_.constant(type, present_name(type, name))) return constant->value;
    return json.error(ErrorCode::unknown_name, "no constant " + quote(name) + suggest_member(name, type.constants()));
}

// Flags are an array of names and numbers, or names joined by "|".
Result<std::int64_t> ValueReader::read_flags(const Type& type, Json json) {
    std::int64_t bits = 0;
    for (const Json element : json.elements()) {
        std::string_view names = element.text();
        const bool one_name = members_.constant(type, names) != nullptr;  // which may have a "|" of its own
        do {
            const std::string_view name = one_name ? names : names.substr(0, names.find('|'));
            const Result<std::int64_t> constant = read_constant(type, element, name);
            KITH_TRY(constant);
            bits |= *constant;
            names.remove_prefix(std::min(name.size() + 1, names.size()));
        } while (!names.empty());
    }
    return bits;
}

// ---- Types that have changed ----

std::string_view ValueReader::present_name(const Type& type, std::string_view name) const {
    const auto& renamed = context_.changes.renamed;
    if (renamed.empty()) return name;
    const auto names = renamed.find(&type);
    return names != renamed.end() && names->second.contains(name) ? names->second.at(name) : name;
}

// The type that the file gave a part, or null if it does not say. It follows the file's layouts from the whole value
// inwards, as a field may have had another type then.
const Type* ValueReader::saved_type(const Part& part) {
    const Type* saved = nullptr;
    for (const Part* step : part.lineage()) {
        if (saved && step->role == Part::Role::field) {
            const Field* field = members_.field(*saved, step->json.key().text());
            saved = field ? field->type : nullptr;
        } else if (saved && step->role != Part::Role::stored) {
            saved = step->role == Part::Role::element ? saved->element() : nullptr;
        }
        const auto layout = context_.changes.saved.find(saved ? saved : step->type);
        if (layout != context_.changes.saved.end()) saved = layout->second;
    }
    return saved;
}

// Sets `field` to the one that a member's value goes into, or to null if the member is dropped.
KITH_NOINLINE Result<> ValueReader::find_field(const Part& part, Json value, const Field*& field) {
    const Type& type = *part.type;
    const Json key = value.key();
    const std::string_view saved_name = key.text();
    const std::string_view name = present_name(type, saved_name);
    if (name != saved_name && part.json[name] && present_name(type, name) == name) {
        return part.refuse(
            key.error(ErrorCode::name_clash, "the field " + quote(name) + " is also given by its old name"));
    }
    field = members_.field(type, name);
    if (field || skipped.contains(value.offset())) return {};
    // A field that the file's own layout has was removed since the save. Any other is misspelt.
    const Type* saved = saved_type(part);
    if (dialect_ == Dialect::flecs || (saved && members_.field(*saved, saved_name))) {
        context_.dropped_fields.push_back(part.path(false) + '.' + std::string{name});
        return {};
    }
    return part.refuse(
        key.error(ErrorCode::unknown_name, "no field " + quote(name) + suggest_member(name, type.fields())));
}

// An array may be short only if it has grown since the save. Its new elements then keep their defaults.
KITH_NOINLINE Result<> ValueReader::check_length(const Part& part) {
    const std::size_t wanted = part.type->count();
    const std::size_t given = part.json.elements().count();
    if (given == wanted) return {};
    if (const Type* saved = saved_type(part); given < wanted && saved && saved->count() != wanted) return {};
    return part.refuse(part.json.error(ErrorCode::type_mismatch, "expected " + std::to_string(wanted) +
                                                                     " elements, but found " + std::to_string(given)));
}

// ---- Structs and containers ----

KITH_NOINLINE Result<> ValueReader::read_struct(const Part& part) {
    if (!part.json.is(JsonKind::object)) return part.expected(part.json, "an object");
    Part inner = part.inner(Part::Role::field, *part.type);
    // Fields mostly come in order, so the one after the last is tried first.
    for (auto members = part.json.members(); !members.empty(); ++members) {
        const std::span<const Field> fields = part.type->fields();
        inner.json = (*members).value;
        const Field* field = fields.data() + inner.index;
        if (inner.index == fields.size() || !context_.changes.renamed.empty() ||
            !same_name(field->name, inner.json.key().text())) {
            if (Result<> found = find_field(part, inner.json, field); !found) return found;
            if (!field) continue;
            inner.index = static_cast<std::uint32_t>(field - part.type->fields().data());
        }
        inner.type = field->type;
        inner.value = at_offset(part.value, field->offset);
        if (Result<> read = read_part(inner); !read) return read;
        ++inner.index;
    }
    return {};
}

// Each alternative is an optional field. An object that names none leaves the variant as it is.
KITH_NOINLINE Result<> ValueReader::read_variant(const Part& part) {
    if (!part.json.is(JsonKind::object)) return part.expected(part.json, "an object");
    std::size_t named = 0;
    std::size_t given = 0;
    for (const Json::Member member : part.json.members()) {
        ++named;
        if (!member.value.is(JsonKind::null)) ++given;
    }
    if (named == 0 || given == 1) return read_struct(part);
    return part.refuse(ErrorCode::type_mismatch, "exactly one alternative of a variant must have a value");
}

KITH_NOINLINE Result<> ValueReader::read_array(const Part& part) {
    if (Result<> checked = check_length(part); !checked) return checked;
    Part inner = part.inner(Part::Role::element, *part.type->element());
    inner.value = part.value;
    for (const Json element : part.json.elements()) {
        inner.json = element;
        if (Result<> read = read_part(inner); !read) return read;
        inner.value = at_offset(inner.value, inner.type->size());
        ++inner.index;
    }
    return {};
}

// Reads `inner.json` into a new value, and moves that into the container around it.
KITH_INLINE Result<> ValueReader::read_and_insert(Part& inner, void* key) {
    if (Result<> reserved = reserve(inner); !reserved) return reserved;
    const Boxed element{*inner.type};
    inner.value = element.get();
    if (Result<> read = read_part(inner); !read) return read;
    inner.outer->type->insert(inner.outer->value, key, inner.value);
    return {};
}

KITH_NOINLINE Result<> ValueReader::read_list(const Part& part) {
    part.type->clear(part.value);
    if (part.json.is(JsonKind::null)) return part.expected(part.json, "an array");
    // Flecs writes an id as a list of one or two entities, or else as the null entity.
    if (dialect_ == Dialect::flecs && part.json.text() == flecs_null_entity) return {};
    Part inner = part.inner(Part::Role::element, *part.type->element());
    for (const Json element : part.json.elements()) {
        inner.json = element;
        if (Result<> read = read_and_insert(inner, nullptr); !read) return read;
        ++inner.index;
    }
    return {};
}

KITH_NOINLINE Result<> ValueReader::read_optional(const Part& part) {
    part.type->clear(part.value);
    if (part.json.is(JsonKind::null)) return {};
    const bool wrapped = is_nullable(*part.type->element());
    if (wrapped && part.json.elements().count() != 1)
        return part.expected(part.json, "null, or an array of one element");
    Part inner = part.inner(Part::Role::element, *part.type->element(), wrapped ? 1 : 0);
    if (wrapped) inner.json = *part.json.elements();
    return read_and_insert(inner, nullptr);
}

// Lists a map's keys and values. It is an object, or an array of `[key, value]`.
KITH_NOINLINE Result<> ValueReader::find_entries(const Part& part, std::vector<Json::Member>& entries) {
    if (part.json.is(JsonKind::object)) {
        for (const Json::Member member : part.json.members()) entries.push_back(member);
        return {};
    }
    if (!part.json.is(JsonKind::array)) return part.expected(part.json, "an object");
    for (const Json entry : part.json.elements()) {
        auto halves = entry.elements();
        if (halves.count() != 2) return part.expected(entry, "an array of a key and a value");
        const Json key = *halves;
        ++halves;
        entries.push_back({key, *halves});
    }
    return {};
}

KITH_NOINLINE Result<> ValueReader::read_map(const Part& part) {
    part.type->clear(part.value);
    std::vector<Json::Member> entries;
    if (Result<> found = find_entries(part, entries); !found) return found;
    for (std::uint32_t index = 0; index < entries.size(); ++index) {
        Part inner =
            part.inner(Part::Role::key, *part.type->key(), part.type->key()->kind() == TypeKind::string ? 1 : 2);
        inner.json = entries[index].key;
        inner.index = index;
        if (Result<> reserved = reserve(inner); !reserved) return reserved;
        const Boxed key{*inner.type};
        inner.value = key.get();
        if (Result<> read = read_part(inner); !read) return read;

        inner.role = Part::Role::element;
        inner.type = part.type->element();
        inner.json = entries[index].value;
        if (Result<> read = read_and_insert(inner, key.get()); !read) return read;
    }
    if (!has_repeated_key(*part.type, part.value, entries.size())) return {};
    return part.refuse(ErrorCode::name_clash, "the map has a key twice");
}

// The JSON is read over the encoding of the present value, so fields that it leaves out keep theirs.
KITH_NOINLINE Result<> ValueReader::read_codec(const Part& part) {
    Part inner = part.inner(Part::Role::stored, *part.type->element(), 0);
    if (Result<> reserved = reserve(inner); !reserved) return reserved;
    const Boxed stored{*inner.type};
    inner.value = stored.get();
    part.type->encode(part.value, stored.get());
    if (Result<> read = read_part(inner); !read) return read;
    return decode(part, stored.get());
}

KITH_NOINLINE Result<> ValueReader::decode(const Part& part, const void* stored) {
    const Result<> decoded = part.type->decode(stored, part.value);
    return decoded ? decoded : part.refuse(part.json.error(decoded.error().code, decoded.error().message));
}

KITH_NOINLINE Result<> ValueReader::reserve(const Part& part) {
    const Result<> reserved = context_.reserve(*part.type);
    return reserved ? reserved : part.refuse(part.json.error(reserved.error().code, reserved.error().message));
}

}  // namespace kith::detail::files
