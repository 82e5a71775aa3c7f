// Reads the members of a record that define a type.
#include "json/type_reader.hpp"

#include <algorithm>
#include <array>

#include "json/numbers.hpp"

namespace kith::detail::files {
namespace {

constexpr auto field_keys = std::to_array<std::string_view>({"name", "type", "count", "list", "optional", "key"});

Result<bool> read_switch(Json json) {
    if (json.unless_null() && !json.is(JsonKind::boolean)) return json.expected("true or false");
    return json.text() == "true";
}

Error too_deep(Json type) {
    return type.error(ErrorCode::limit, "a type nests deeper than the limit of " + std::to_string(max_type_depth));
}

class TypeReader {
public:
    TypeReader(StagedFile& file, Json record) : file_{file}, record_{record} {}

    Result<> read() {
        const Json fields = record_["fields"].unless_null();
        const Json constants = record_["constants"].unless_null();
        const Json alias = record_["alias"].unless_null();
        if (int{bool{fields}} + int{bool{constants}} + int{bool{alias}} > 1) {
            return record_.error(ErrorCode::invalid, R"(a type has only one of "fields", "constants" and "alias")");
        }
        if (!constants && (record_["flags"].unless_null() || record_["underlying"].unless_null() ||
                           record_["childless"].unless_null())) {
            return record_.error(ErrorCode::invalid, R"("flags", "underlying" and "childless" need "constants")");
        }
        if (!fields && !constants && !alias) return {};
        for (const Json field : fields.elements()) KITH_TRY(read_field(field));
        if (constants) KITH_TRY(read_enum(constants));
        if (const Json childless = record_["childless"].unless_null()) KITH_TRY(read_childless(childless));
        if (alias) {
            Result<FieldType> target = read_type(alias, true);
            KITH_TRY(target);
            type_.spec.alias = std::move(*target);
        }
        type_.entity = file_.refer_to_last_record();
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

    // `by_value` says whether the size of the type being defined depends on this one, as it does not through a list.
    Result<FieldType> read_type(Json json, bool by_value) {
        if (json.is(JsonKind::object)) {
            KITH_TRY(check_keys(json, "a type", std::span{field_keys}.subspan(1)));
            if (depth_ == max_type_depth) return too_deep(json);
            ++depth_;
            Result<FieldType> type = read_modified(json, by_value);
            --depth_;
            return type;
        }
        if (!json.is(JsonKind::string)) return json.expected("the name of a type");
        if (const std::optional<Primitive> primitive = primitive_named(json.text())) return FieldType{*primitive};
        const Ref named = file_.refer(json.text(), json.offset());
        if (by_value) type_.held_by_value.push_back(named);
        return FieldType{StagedType::placeholder_for(named)};
    }

    Result<FieldType> read_modified(Json json, bool by_value) {
        const Json count = json["count"].unless_null();
        const Json key = json["key"].unless_null();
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
        Result<FieldType> element = read_type(json["type"], count || (by_value && modifiers == 0));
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
        // Any count above the limit is refused alike, also one that a 32-bit `size_t` would wrap around.
        const auto clamped = std::min<std::uint64_t>(*length, max_array_count + 1);
        return FieldType::array(std::move(*element), static_cast<std::size_t>(clamped));
    }

    Result<> read_enum(Json constants) {
        TypeSpec& spec = type_.spec;
        const Result<bool> flags = read_switch(record_["flags"]);
        KITH_TRY(flags);
        spec.flags = *flags;
        const Json underlying = record_["underlying"].unless_null();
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
    std::size_t depth_ = 0;  // of the objects inside a "type"
};

}  // namespace

Result<std::string_view> read_name(Json json) {
    if (!json.is(JsonKind::string) || json.text().empty()) return json.expected("a name, which is text and not empty");
    return json.text();
}

Result<> read_type_definition(StagedFile& file, Json record) { return TypeReader{file, record}.read(); }

}  // namespace kith::detail::files
