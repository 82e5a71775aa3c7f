// Reads JSON into a live value, by reflection.
#include "json/value_reader.hpp"

#include <algorithm>

#include "json/json_writer.hpp"
#include "json/numbers.hpp"
#include "json/text.hpp"
#include "json/value_writer.hpp"
#include "kith/serialization/load.hpp"

namespace kith::detail::files {
namespace {

template <class Member>
std::string suggest_member(std::string_view name, std::span<const Member> members) {
    std::vector<std::string_view> names;
    for (const Member& member : members) names.push_back(member.name);
    return suggest(name, names);
}

const Type* element_of(const Type* type) { return type ? type->element() : nullptr; }

// Run-time maps take any key, and C++ ones drop a repeated one.
bool has_repeated_key(const Type& type, const void* map, std::size_t inserted) {
    std::unordered_multimap<std::uint64_t, const void*> keys;
    bool repeated = type.length(map) != inserted;
    type.each(map, [&](const void* key, const void*) {
        const std::uint64_t hash = type.key()->hash(key);
        const auto [first, last] = keys.equal_range(hash);
        repeated =
            repeated || std::any_of(first, last, [&](auto& seen) { return type.key()->equal(seen.second, key); });
        keys.emplace(hash, key);
    });
    return repeated;
}

}  // namespace

std::vector<std::string> DropList::lines() const {
    std::vector<std::string> lines;
    lines.reserve(counts_.size());
    for (const auto& [what, count] : counts_) {
        lines.push_back(count == 1 ? what : what + " (" + std::to_string(count) + " times)");
    }
    return lines;
}

Result<> ValueReader::read(const Type& type, void* value, Json json) {
    way_.clear();
    const Result<> done = read_any(type, nullptr, value, json);
    if (done) return {};
    Error error = done.error();
    error.message.insert(0, way(true) + ": ");
    return error;
}

Result<> ValueReader::spend(const Type& type) {
    if (!type.default_constructible() && !type.trivial()) {
        return Error{ErrorCode::type_mismatch, "its C++ type has no default constructor"};
    }
    if (type.size() > budget_) return Error{ErrorCode::limit, "the values take more memory than the limit"};
    budget_ -= type.size();
    return {};
}

Result<> ValueReader::spend_at(const Type& type, Json where) {
    const Result<> spent = spend(type);
    return spent ? spent : where.error(spent.error().code, spent.error().message);
}

std::string ValueReader::way(bool with_indexes) const {
    std::string text;
    for (const auto [field, index] : way_) {
        text += !field.empty() ? '.' + std::string{field} : with_indexes ? '[' + std::to_string(index) + ']' : "[]";
    }
    return text;
}

std::string_view ValueReader::present_name(const Type& type, std::string_view name) const {
    if (changes.renamed.empty()) return name;
    const auto names = changes.renamed.find(&type);
    return names != changes.renamed.end() && names->second.contains(name) ? names->second.at(name) : name;
}

Result<> ValueReader::read_any(const Type& type, const Type* saved, void* value, Json json) {
    if (!taken.empty() && taken.contains(json.offset())) return {};
    if (flecs && json.is(JsonKind::null)) return {};
    if (type.kind() <= TypeKind::flags) return read_scalar(type, value, json);
    if (const auto found = changes.saved.find(saved ? saved : &type); found != changes.saved.end()) {
        saved = found->second;
    }
    switch (type.kind()) {
        case TypeKind::structure: return read_struct(type, saved, value, json);
        case TypeKind::array: return read_array(type, saved, value, json);
        case TypeKind::map: return read_map(type, saved, value, json);
        case TypeKind::codec: return read_codec(type, saved, value, json);
        case TypeKind::opaque: return json.error(ErrorCode::type_mismatch, "its C++ type has no reflection");
        default: return read_container(type, saved, value, json);
    }
}

// A part is a field, or else the element at `index`.
Result<> ValueReader::read_part(std::string_view field, std::size_t index, const Type& type, const Type* saved,
                                void* value, Json json) {
    // A lone value stands for a list of one, so a list of itself could go on for ever.
    if (way_.size() > 2 * max_json_depth) {
        way_.clear();
        return json.error(ErrorCode::limit, "the value nests too deeply");
    }
    way_.push_back({field, index});
    KITH_TRY(read_any(type, saved, value, json));
    way_.pop_back();
    return {};
}

Result<> ValueReader::read_scalar(const Type& type, void* value, Json json) {
    switch (type.kind()) {
        case TypeKind::f32: return read_float(json, *static_cast<float*>(value));
        case TypeKind::f64: return read_float(json, *static_cast<double*>(value));
        case TypeKind::boolean:
            if (!json.is(JsonKind::boolean)) return json.expected("true or false");
            *static_cast<bool*>(value) = json.text() == "true";
            return {};
        case TypeKind::string:
            if (!json.is(JsonKind::string)) return json.expected("a string");
            *static_cast<std::string*>(value) = json.text();
            return {};
        case TypeKind::entity: {
            const bool is_null = json.is(JsonKind::null) || (flecs && json.text() == "#0");
            if (!is_null && !json.is(JsonKind::string)) return json.expected("the path of an entity, or null");
            const Result<Entity> entity = is_null ? Entity{} : resolve_(json);
            KITH_TRY(entity);
            *static_cast<Entity*>(value) = *entity;
            return {};
        }
        default: {
            const bool character = flecs && type.kind() == TypeKind::i8 && json.is(JsonKind::string);
            const Result<std::int64_t> number = character ? std::int64_t{json.text().empty() ? 0 : json.text()[0]}
                                                : type.is_enum() ? read_enum(type, json)
                                                                 : read_integer(json, type);
            KITH_TRY(number);
            type.set_integer(value, *number);
            return {};
        }
    }
}

Result<std::int64_t> ValueReader::read_constant(const Type& type, Json json, std::string_view name) const {
    if (json.is(JsonKind::number)) return read_integer(json, type);
    if (!json.is(JsonKind::string)) return json.expected("the name of a constant");
    if (const Constant* constant = type.constant(present_name(type, name))) return constant->value;
    return json.error(ErrorCode::unknown_name, "no constant " + quote(name) + suggest_member(name, type.constants()));
}

// Flags are an array of names and numbers, or names joined by "|".
Result<std::int64_t> ValueReader::read_enum(const Type& type, Json json) const {
    if (type.kind() == TypeKind::enumeration) return read_constant(type, json, json.text());
    std::int64_t bits = 0;
    for (const Json element : json.elements()) {
        std::string_view names = element.text();
        do {
            const std::string_view name = type.constant(names) ? names : names.substr(0, names.find('|'));
            const Result<std::int64_t> constant = read_constant(type, element, name);
            KITH_TRY(constant);
            bits |= *constant;
            names.remove_prefix(std::min(name.size() + 1, names.size()));
        } while (!names.empty());
    }
    return bits;
}

Result<> ValueReader::read_struct(const Type& type, const Type* saved, void* value, Json json) {
    if (!json.is(JsonKind::object)) return json.expected("an object");
    const std::span<const Field> fields = type.fields();
    std::size_t next = 0;  // Fields mostly come in order.
    for (const auto [key, member] : json.members()) {
        const std::string_view name = present_name(type, key.text());
        const Field* field = next < fields.size() && fields[next].name == name ? &fields[next] : type.field(name);
        const bool plain = field && field->type->kind() <= TypeKind::flags;
        const Field* saved_field = saved && !plain ? saved->field(key.text()) : nullptr;
        if (name != key.text() && json[name] && present_name(type, name) == name) {
            return key.error(ErrorCode::name_clash, "the field " + quote(name) + " is also given by its old name");
        }
        if (field) {
            next = static_cast<std::size_t>(field - fields.data()) + 1;
            KITH_TRY(read_part(field->name, 0, *field->type, saved_field ? saved_field->type : nullptr,
                               at_offset(value, field->offset), member));
        } else if (taken.contains(member.offset())) {
            continue;
        } else if (saved_field || flecs) {
            dropped.push_back(way(false) + '.' + std::string{name});
        } else {
            return key.error(ErrorCode::unknown_name, "no field " + quote(name) + suggest_member(name, fields));
        }
    }
    return {};
}

// An array that has grown since the save keeps the defaults of its new elements.
Result<> ValueReader::read_array(const Type& type, const Type* saved, void* value, Json json) {
    const std::size_t count = json.elements().count();
    if (count > type.count() ||
        (count < type.count() && (!saved || saved == &type || saved->count() == type.count()))) {
        return json.error(ErrorCode::type_mismatch,
                          "expected " + std::to_string(type.count()) + " elements, but found " + std::to_string(count));
    }
    std::size_t index = 0;
    for (const Json element : json.elements()) {
        void* const at = at_offset(value, index * type.element()->size());
        KITH_TRY(read_part({}, index++, *type.element(), element_of(saved), at, element));
    }
    return {};
}

Result<> ValueReader::read_container(const Type& type, const Type* saved, void* value, Json json) {
    type.clear(value);
    const bool optional = type.kind() == TypeKind::optional;
    if (json.is(JsonKind::null)) return optional ? Result<>{} : json.expected("an array");
    if (optional && !is_nullable(*type.element())) return read_entry(type, saved, value, {}, json);
    if (optional && json.elements().count() != 1) return json.expected("null, or an array of one element");
    for (const Json element : json.elements()) KITH_TRY(read_entry(type, saved, value, {}, element));
    return {};
}

Result<> ValueReader::read_map(const Type& type, const Type* saved, void* value, Json json) {
    type.clear(value);
    if (!json.is(JsonKind::object) && !json.is(JsonKind::array)) return json.expected("an object");
    std::size_t count = 0;
    for (const auto [key, element] : json.members()) {
        KITH_TRY(read_entry(type, saved, value, key, element));
        ++count;
    }
    for (const Json entry : json.is(JsonKind::array) ? json.elements() : Json::Range<Json>{}) {
        auto halves = entry.elements();
        if (halves.count() != 2) return entry.expected("an array of a key and a value");
        const Json key = *halves;
        ++halves;
        KITH_TRY(read_entry(type, saved, value, key, *halves));
        ++count;
    }
    if (has_repeated_key(type, value, count)) return json.error(ErrorCode::name_clash, "the map has a key twice");
    return {};
}

Result<> ValueReader::read_entry(const Type& type, const Type* saved, void* container, Json key, Json element) {
    const std::size_t index = type.length(container);
    std::optional<Boxed> new_key;
    if (key) {
        KITH_TRY(spend_at(*type.key(), key));
        KITH_TRY(read_part({}, index, *type.key(), nullptr, new_key.emplace(*type.key()).get(), key));
    }
    KITH_TRY(spend_at(*type.element(), element));
    const Boxed new_element{*type.element()};
    KITH_TRY(read_part({}, index, *type.element(), element_of(saved), new_element.get(), element));
    type.insert(container, key ? new_key->get() : nullptr, new_element.get());
    return {};
}

Result<> ValueReader::read_codec(const Type& type, const Type* saved, void* value, Json json) {
    KITH_TRY(spend_at(*type.element(), json));
    const Boxed stored{*type.element()};
    type.encode(value, stored.get());
    KITH_TRY(read_any(*type.element(), saved, stored.get(), json));
    const Result<> decoded = type.decode(stored.get(), value);
    return decoded ? decoded : json.error(decoded.error().code, decoded.error().message);
}

}  // namespace kith::detail::files
