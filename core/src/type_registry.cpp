// Builds types: C++ ones step by step, and run-time ones from a checked description.
#include "kith/core/detail/type_registry.hpp"

#include <algorithm>
#include <memory>
#include <unordered_set>

#include "kith/core/detail/retyping.hpp"
#include "runtime_container.hpp"

namespace kith {

FieldType::FieldType(TypeKind kind, FieldType element) : kind_{kind} { parts_.push_back(std::move(element)); }

FieldType FieldType::array(FieldType element, std::size_t count) {
    FieldType type{TypeKind::array, std::move(element)};
    type.count_ = count;
    return type;
}

FieldType FieldType::list(FieldType element) { return {TypeKind::list, std::move(element)}; }

FieldType FieldType::optional(FieldType element) { return {TypeKind::optional, std::move(element)}; }

FieldType FieldType::map(FieldType key, FieldType element) {
    FieldType type{TypeKind::map, std::move(element)};
    type.parts_.push_back(std::move(key));
    return type;
}

namespace detail {
namespace {

Error over_limit(const std::string& what, std::size_t limit) {
    return {ErrorCode::limit, what + " than the limit of " + std::to_string(limit)};
}

std::size_t round_up(std::size_t size, std::size_t alignment) { return (size + alignment - 1) / alignment * alignment; }

template <class Member>
Result<> check_names(const std::vector<Member>& members, const std::string& noun) {
    if (members.size() > max_type_members) return over_limit("more " + noun + "s", max_type_members);
    std::unordered_set<std::string_view> names;
    for (const Member& member : members) {
        if (member.name.empty()) return Error{ErrorCode::invalid, "a " + noun + " has no name"};
        if (!names.insert(member.name).second) {
            return Error{ErrorCode::name_clash, "two " + noun + "s are named '" + member.name + "'"};
        }
    }
    return {};
}

// A declared type is opaque until it is defined.
Result<> check_complete(const Type& type) {
    if (type.native() || type.reflected()) return {};
    return Error{ErrorCode::cycle, "a type cannot contain itself, except in a list, an optional or a map"};
}

// Constants of one value stay in the order described.
void insert_by_value(std::vector<Constant>& constants, Constant constant) {
    const auto place = std::ranges::upper_bound(constants, constant.value, {}, &Constant::value);
    constants.insert(place, std::move(constant));
}

}  // namespace

TypeRegistry::TypeRegistry(Callback<const Type&(const NativeType&)> register_named)
    : register_named_{std::move(register_named)}, keepers_{new ValueKeepers} {}

std::span<const Type* const> TypeRegistry::all() const { return {types_.data(), types_.size()}; }

TypeRegistry::~TypeRegistry() {
    delete keepers_;
    for (const Type* type : types_) delete type;
}

Type& TypeRegistry::declare() {
    auto type = std::make_unique<Type>();
    types_.push_back(type.get());
    return *type.release();
}

void TypeRegistry::absorb(TypeRegistry& scratch) {
    types_.insert(types_.end(), scratch.types_.begin(), scratch.types_.end());
    scratch.types_.clear();
}

void TypeRegistry::set_native(Type& type, const NativeType& native) {
    type.native_ = &native;
    type.size_ = native.size;
    type.alignment_ = native.alignment;
    type.trivial_ = native.trivial;
    type.default_constructible_ = native.construct != nullptr;
    type.movable_ = native.trivial || native.move != nullptr;
}

Type& TypeRegistry::add(const NativeType& native, Entity entity) {
    Type& type = declare();
    set_native(type, native);
    bind(type, entity);
    return type;
}

Type TypeRegistry::make_primitive(Primitive primitive, const NativeType& native) {
    Type type;
    set_native(type, native);
    type.kind_ = static_cast<TypeKind>(primitive);
    return type;
}

void TypeRegistry::hold_by_value(Type& whole, const Type& part) {
    whole.alignment_ = std::max(whole.alignment_, part.alignment_);
    whole.trivial_ &= part.trivial_;
    whole.default_constructible_ &= part.default_constructible_;
    whole.movable_ &= part.movable_;
    whole.depth_ = std::max(whole.depth_, static_cast<std::uint8_t>(part.depth_ + 1));
}

void TypeRegistry::make_array(Type& type, const Type& element, std::size_t count) {
    set_array(type, element, count);
    hold_by_value(type, element);
    type.size_ = element.size_ * count;
}

void TypeRegistry::make_container(Type& type, TypeKind kind, const Type* key, const Type& element) {
    set_container(type, kind, RuntimeContainer::ops, key, element);
    type.size_ = sizeof(RuntimeContainer);
    type.alignment_ = alignof(RuntimeContainer);
    type.trivial_ = false;
}

// Until the struct is closed, its size is the end of its last field.
void TypeRegistry::append_field(Type& type, const std::string& name, const Type& part) {
    const std::size_t offset = round_up(type.size_, part.alignment_);
    type.fields_.push_back({name, offset, &part});
    type.size_ = offset + part.size_;
    hold_by_value(type, part);
}

void TypeRegistry::close_struct(Type& type) {
    type.kind_ = TypeKind::structure;
    type.size_ = std::max(round_up(type.size_, type.alignment_), std::size_t{1});
}

const Type& TypeRegistry::array_of(const Type& element, std::size_t count) {
    Type& type = declare();
    make_array(type, element, count);
    return type;
}

void TypeRegistry::set_enum(Type& type, Primitive underlying) {
    type.kind_ = TypeKind::enumeration;
    type.element_ = &Type::of(underlying);
}

void TypeRegistry::set_array(Type& type, const Type& element, std::size_t count) {
    type.kind_ = TypeKind::array;
    type.element_ = &element;
    type.count_ = count;
}

void TypeRegistry::set_container(Type& type, TypeKind kind, const ContainerOps& ops, const Type* key,
                                 const Type& element) {
    type.kind_ = kind;
    type.container_ = &ops;
    type.key_ = key;
    type.element_ = &element;
}

// Fields or a codec override a class's likeness to a container.
void TypeRegistry::reshape(Type& type, TypeKind kind) {
    type.kind_ = kind;
    type.element_ = nullptr;
    type.key_ = nullptr;
    type.container_ = nullptr;
    type.count_ = 0;
    type.implied_fields_ = false;
    type.fields_.clear();
    type.constants_.clear();
}

void TypeRegistry::set_codec(Type& type, const Type& stored, Callback<void(const void*, void*)> encode,
                             Callback<Result<>(const void*, void*)> decode) {
    reshape(type, TypeKind::codec);
    type.element_ = &stored;
    type.encode_ = std::move(encode);
    type.decode_ = std::move(decode);
}

void TypeRegistry::add_field(Type& type, std::string_view name, std::size_t offset, const Type& field_type) {
    if (type.kind_ != TypeKind::structure || type.implied_fields_) reshape(type, TypeKind::structure);
    const auto known = std::ranges::find(type.fields_, name, &Field::name);
    Field& field = known != type.fields_.end() ? *known : type.fields_.emplace_back();
    field = Field{std::string{name}, offset, &field_type};
}

void TypeRegistry::add_implied_field(Type& type, std::string_view name, std::size_t offset, const Type& field_type) {
    type.fields_.push_back({std::string{name}, offset, &field_type});
    type.kind_ = TypeKind::structure;
    type.implied_fields_ = true;
}

void TypeRegistry::add_constant(Type& type, std::string_view name, std::int64_t value) {
    std::erase_if(type.constants_, [name](const Constant& known) { return known.name == name; });
    insert_by_value(type.constants_, {std::string{name}, value});
}

Result<Type*> TypeRegistry::define(const TypeSpec& spec, TypeOf type_of) {
    TypeRegistry scratch;
    Type& type = scratch.declare();
    KITH_TRY(scratch.define(type, spec, type_of));
    absorb(scratch);
    return &type;
}

Result<> TypeRegistry::define(Type& declared, const TypeSpec& spec, TypeOf type_of) {
    const bool is_enum = !spec.constants.empty() || spec.flags || spec.underlying;
    if (int{is_enum} + int{spec.alias.has_value()} + int{!spec.fields.empty()} > 1) {
        return Error{ErrorCode::invalid, "a type is only one of a struct, an enum and an alias"};
    }
    if (is_enum) return define_enum(declared, spec);
    KITH_TRY(spec.alias ? define_alias(declared, *spec.alias, type_of) : define_struct(declared, spec, type_of));
    if (declared.size_ > max_type_size) return over_limit("a value takes more bytes", max_type_size);
    if (declared.depth_ > max_type_depth) return over_limit("types nest deeper", max_type_depth);
    return {};
}

Result<> TypeRegistry::define_enum(Type& type, const TypeSpec& spec) {
    KITH_TRY(check_names(spec.constants, "constant"));
    const Primitive underlying = spec.underlying.value_or(Primitive::i32);
    const Type& integer = Type::of(underlying);
    if (!integer.is_integer()) return Error{ErrorCode::type_mismatch, "an enum is held in an integer type"};
    for (const Constant& constant : spec.constants) {
        if (underlying == Primitive::u64 || integer.fits(constant.value, constant.value < 0)) continue;
        return Error{ErrorCode::type_mismatch,
                     "the constant '" + constant.name + "' does not fit " + std::string{kind_name(integer.kind())}};
    }
    set_enum(type, underlying);
    if (spec.flags) type.kind_ = TypeKind::flags;
    type.size_ = integer.size_;
    type.alignment_ = integer.alignment_;
    for (const Constant& constant : spec.constants) insert_by_value(type.constants_, constant);
    return {};
}

Result<> TypeRegistry::define_struct(Type& type, const TypeSpec& spec, TypeOf type_of) {
    KITH_TRY(check_names(spec.fields, "field"));
    for (const FieldSpec& field : spec.fields) {
        const Result<const Type*> part = resolve(field.type, type_of, 0);
        if (const Result<> usable = part ? check_complete(**part) : part.error(); !usable) {
            return Error{usable.error().code, "field '" + field.name + "': " + usable.error().message};
        }
        append_field(type, field.name, **part);
    }
    close_struct(type);
    return {};
}

// An alias has its target's shape in a run-time layout, as C++ containers and codecs work only through their own code.
Result<> TypeRegistry::define_alias(Type& type, const FieldType& target, TypeOf type_of) {
    const Result<const Type*> resolved = resolve(target, type_of, 0);
    KITH_TRY(resolved);
    const Type* model = *resolved;
    while (model->kind_ == TypeKind::codec) model = model->element_;
    KITH_TRY(check_complete(*model));
    if (!model->reflected()) return Error{ErrorCode::type_mismatch, "an alias needs a reflected type"};
    if (model->is_variant()) return Error{ErrorCode::type_mismatch, "a C++ variant cannot have an alias"};
    type.kind_ = model->kind_;
    type.size_ = model->container_ ? sizeof(RuntimeContainer) : model->size_;
    type.alignment_ = model->container_ ? alignof(RuntimeContainer) : model->alignment_;
    type.trivial_ = model->trivial_ && !model->container_;
    type.container_ = model->container_ ? &RuntimeContainer::ops : nullptr;
    type.element_ = model->element_;
    type.key_ = model->key_;
    type.count_ = model->count_;
    type.fields_ = model->fields_;
    type.constants_ = model->constants_;
    for (const Field& field : type.fields_) hold_by_value(type, *field.type);
    if (type.count_ != 0) hold_by_value(type, *type.element_);
    return {};
}

Result<const Type*> TypeRegistry::resolve(const FieldType& spec, TypeOf type_of, std::size_t depth) {
    if (depth > max_type_depth) return over_limit("types nest deeper", max_type_depth);
    if (spec.kind_ <= TypeKind::entity) return &Type::of(static_cast<Primitive>(spec.kind_));
    if (spec.parts_.empty()) {
        const Type* named = type_of(spec.entity_);
        if (!named || (named->native_ && named->size_ == 0)) {
            return Error{ErrorCode::type_mismatch, "its type is an entity that is not a type with data"};
        }
        if (!named->movable_ || !(named->default_constructible_ || named->trivial_)) {
            return Error{ErrorCode::type_mismatch, "its type must be movable and have a default constructor"};
        }
        return named;
    }
    const Result<const Type*> element = resolve(spec.parts_.front(), type_of, depth + 1);
    KITH_TRY(element);
    if (spec.kind_ == TypeKind::array) {
        KITH_TRY(check_complete(**element));
        if (spec.count_ == 0) return Error{ErrorCode::invalid, "an array has at least one element"};
        if (spec.count_ > max_array_count) return over_limit("an array has more elements", max_array_count);
        if ((*element)->size_ > max_type_size / spec.count_)
            return over_limit("a value takes more bytes", max_type_size);
        return &array_of(**element, spec.count_);
    }
    const Result<const Type*> key =
        spec.kind_ == TypeKind::map ? resolve(spec.parts_.back(), type_of, depth + 1) : nullptr;
    KITH_TRY(key);
    Type& type = declare();
    make_container(type, spec.kind_, *key, **element);
    return &type;
}

}  // namespace detail
}  // namespace kith
