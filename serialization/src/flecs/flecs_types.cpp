// Collects the types that a file from flecs states, and has the rest guessed.
#include "flecs/flecs_types.hpp"

#include <algorithm>

#include "json/numbers.hpp"
#include "kith/query/detail/spelling.hpp"

namespace kith::detail::files {
namespace {

std::optional<Primitive> flecs_primitive_named(std::string_view name) {
    if (name == "char") return Primitive::i8;
    if (name == "byte") return Primitive::u8;
    if (name == "iptr") return Primitive::i64;
    if (name == "uptr") return Primitive::u64;
    return primitive_named(name);
}

std::optional<Primitive> flecs_primitive(std::string_view path) {
    if (!path.starts_with("flecs.meta.") && path != "flecs.cpp.entity") return {};
    return flecs_primitive_named(path.substr(path.rfind('.') + 1));
}

// An id is written as a list of one entity, or of two for a pair.
std::optional<FieldType> builtin_type(std::string_view path) {
    if (path == "flecs.meta.id") return FieldType::list(Primitive::entity);
    const std::optional<Primitive> primitive = flecs_primitive(path);
    return primitive ? std::optional<FieldType>{*primitive} : std::nullopt;
}

std::int64_t number_or_zero(Json json) { return parse_integer(json.text(), Type::of(Primitive::u32)).value_or(0); }

}  // namespace

// ---- Reading ----

// The type that `description[key]` names, with the description's count.
Result<FlecsTypes::Use> FlecsTypes::read_use(Ref owner, std::string_view name, Json description, std::string_view key) {
    const Json path = description[key];
    if (!path.is(JsonKind::string)) return description.expected("an object that names a type");
    Use use{builtin_type(path.text())};
    if (!use.builtin) use.named = paths_.refer(path.text(), path.offset());
    // A type of flecs' own machinery has no entity here, so it is guessed under the name of the field.
    if (!use.builtin && use.named == none) use.named = paths_.refer_to_child(owner, name);
    if (const Json count = description["count"]) {
        const Result<std::int64_t> number = read_integer(count, Type::of(Primitive::u32));
        KITH_TRY(number);
        use.count = static_cast<std::size_t>(*number);
    }
    return use;
}

Result<> FlecsTypes::read_field(Ref owner, std::string_view name, Json member) {
    const Result<Use> type = read_use(owner, name, member, "type");
    KITH_TRY(type);
    scalars_have_count_zero_ |= member["count"].text() == "0";
    stated_[owner].kind = Stated::Kind::structure;
    stated_[owner].fields.push_back({name, *type, number_or_zero(member["offset"])});
    return {};
}

Result<> FlecsTypes::read_member(Ref owner, std::string_view name, Json member) {
    return stated_[owner].fields_are_inline ? Result<>{} : read_field(owner, name, member);
}

Result<> FlecsTypes::read_constant(Ref owner, std::string_view name, std::string_view integer, Json value) {
    const Type& type = Type::of(flecs_primitive(integer).value_or(Primitive::i64));
    if (!type.is_integer() || !value.unless_null()) return {};
    const Result<std::int64_t> number = read_integer(value, type);
    KITH_TRY(number);
    stated_[owner].constants.push_back({std::string{name}, *number});
    return {};
}

Result<> FlecsTypes::read_definition(Json components) {
    const bool describes_type = components["flecs.core.Component"] || components["flecs.meta.type"] ||
                                components["flecs.meta.struct"] || components["flecs.meta.enum"] ||
                                components["flecs.meta.bitmask"] || components["flecs.meta.opaque"] ||
                                components["flecs.meta.vector"] || components["flecs.meta.array"];
    if (!describes_type) return {};
    const Ref self = paths_.refer_to_last_record();
    if (const Json component = components["flecs.core.Component"]) {
        (number_or_zero(component["size"]) == 0 ? tags_ : sized_).insert(self);
    }
    if (components["flecs.meta.struct"]) structs_.insert(self);

    Stated& stated = stated_[self];
    const auto state_element = [&](Stated::Kind kind, Json description, std::string_view key) -> Result<> {
        const Result<Use> element = read_use(self, "element", description, key);
        KITH_TRY(element);
        stated.kind = kind;
        stated.element = *element;
        return {};
    };
    if (const Json opaque = components["flecs.meta.opaque"].unless_null()) {
        return state_element(Stated::Kind::alias, opaque, "as_type");
    }
    if (const Json array = components["flecs.meta.array"].unless_null()) {
        return state_element(Stated::Kind::alias, array, "type");
    }
    if (const Json vector = components["flecs.meta.vector"].unless_null()) {
        return state_element(Stated::Kind::vector, vector, "type");
    }
    if (components["flecs.meta.bitmask"]) {
        stated.kind = Stated::Kind::bitmask;
        stated.underlying = Primitive::u32;
    } else if (const Json enumeration = components["flecs.meta.enum"]) {
        stated.kind = Stated::Kind::enumeration;
        stated.underlying = flecs_primitive(enumeration["underlying_type"].text()).value_or(Primitive::i32);
    } else if (const Json primitive = components["flecs.meta.primitive"]["kind"]) {
        std::string name{primitive.text()};
        std::ranges::transform(name, name.begin(), syntax::lower);
        stated.element.builtin = builtin_type("flecs.meta." + name);
        if (stated.element.builtin) stated.kind = Stated::Kind::alias;
    } else if (const Json members = components["flecs.meta.struct"]["members"]) {
        stated.fields.clear();
        stated.fields_are_inline = true;
        for (const Json member : members.elements()) KITH_TRY(read_field(self, member["name"].text(), member));
    }
    return {};
}

// ---- Finishing ----

void FlecsTypes::settle_fields() {
    for (auto& [type, stated] : stated_) {
        // Children are written in the order of their tables.
        if (!stated.fields_are_inline) std::ranges::stable_sort(stated.fields, {}, &StatedField::offset);
        for (StatedField& field : stated.fields) {
            // A field that is not an array has the count 1 in flecs 4.0, and 0 from 4.1.
            if (field.type.count == 1 && !scalars_have_count_zero_) field.type.count = 0;
            if (!field.type.builtin) stated.named_fields.emplace(field.name, field.type);
        }
    }
}

// Follows a value through the stated types, and hands each part of an unstated one to the guesser.
void FlecsTypes::observe(Ref type, Json value, std::size_t depth) {
    const auto found = stated_.find(type);
    if (found == stated_.end()) return guesser_.observe(type, value);
    if (depth > max_type_depth) return;
    const Stated& stated = found->second;
    if (stated.kind == Stated::Kind::alias) return observe(stated.element, value, depth + 1);
    if (stated.kind == Stated::Kind::vector) {
        for (const Json element : value.elements()) observe(stated.element, element, depth + 1);
    }
    if (stated.named_fields.empty()) return;
    for (const auto [key, member] : value.members()) {
        const auto field = stated.named_fields.find(key.text());
        if (field != stated.named_fields.end()) observe(field->second, member, depth + 1);
    }
}

void FlecsTypes::observe(const Use& use, Json value, std::size_t depth) {
    if (use.builtin) return;
    for (const Json element : use.count == 0 ? value.alone() : value.elements()) observe(use.named, element, depth);
}

// In flecs, a pair whose relation has no data takes the type of its target. In kith it has no value.
void FlecsTypes::observe_values() {
    std::set<Ref> components = sized_;
    for (const auto& [type, stated] : stated_) components.insert(type);
    for (const StagedId& id : file_.ids) {
        if (id.value != none && id.second == none) components.insert(id.first);
    }
    const auto has_type_of_target = [&](const StagedId& id) {
        if (components.contains(id.first) || !components.contains(id.second)) return false;
        return tags_.contains(id.first) || paths_.has_record(id.first);
    };
    for (StagedId& id : file_.ids) {
        if (id.value == none || file_.references[id.first].path.starts_with("kith.")) continue;
        if (!has_type_of_target(id)) {
            observe(id.first, source_.value(id.value), 0);
        } else if (!paths_.is_type_of_world(id.first)) {
            file_.dropped.add("the value of (" + std::string{file_.references[id.first].path} + ',' +
                              std::string{file_.references[id.second].path} + "), which has its target's type");
            id.value = none;
        }
    }
}

FieldType FlecsTypes::field_type(StagedType& owner, const Use& use, bool by_value) {
    if (!use.builtin && by_value) owner.held_by_value.push_back(use.named);
    if (!use.builtin && !stated_.contains(use.named)) guesser_.observe(use.named, {});
    const FieldType element = use.builtin.value_or(StagedType::placeholder_for(use.named));
    return use.count == 0 ? element : FieldType::array(element, use.count);
}

void FlecsTypes::stage(Ref type, Stated& stated) {
    StagedType staged{type, file_.references[type].offset};
    if (stated.kind == Stated::Kind::structure) {
        for (const StatedField& field : stated.fields) {
            staged.spec.fields.push_back({std::string{field.name}, field_type(staged, field.type, true)});
        }
    } else if (stated.kind == Stated::Kind::alias) {
        staged.spec.alias = field_type(staged, stated.element, true);
    } else if (stated.kind == Stated::Kind::vector) {
        staged.spec.alias = FieldType::list(field_type(staged, stated.element, false));
    } else {
        staged.spec.constants = std::move(stated.constants);
        staged.spec.flags = stated.kind == Stated::Kind::bitmask;
        staged.spec.underlying = stated.underlying;
    }
    file_.types.push_back(std::move(staged));
}

void FlecsTypes::finish() {
    std::erase_if(stated_, [](const auto& entry) { return entry.second.kind == Stated::Kind::unknown; });
    settle_fields();
    for (const auto& [type, stated] : stated_) {
        const bool flags = stated.kind == Stated::Kind::bitmask;
        if (flags || stated.kind == Stated::Kind::enumeration) guesser_.add_enum(type, stated.constants, flags);
    }
    observe_values();
    for (auto& [type, stated] : stated_) stage(type, stated);
    guesser_.define_types();
    for (const Ref type : structs_) {
        if (stated_.contains(type) || guesser_.has_observed(type) || paths_.is_type_of_world(type)) continue;
        file_.guessed.push_back("that " + std::string{file_.references[type].path} +
                                " is a tag, as the file has neither its layout nor a value of it");
    }
}

}  // namespace kith::detail::files
