// How the registry makes types outlive the library that registered them.
#include <algorithm>

#include "kith/core/detail/type_registry.hpp"
#include "runtime_container.hpp"

namespace kith::detail {

void TypeRegistry::lay_out_like(Type& twin, const Type& original, SuccessorOfPart successor_of) {
    const Type* model = &original;
    while (model->kind_ == TypeKind::codec) model = model->element_;
    twin.entity_ = original.entity_;
    twin.movable_ = original.movable_;  // which decides whether its values are sparse
    twin.kind_ = model->kind_;
    if (model->kind_ <= TypeKind::flags) {
        twin.size_ = model->size_;
        twin.alignment_ = model->alignment_;
        twin.trivial_ = model->kind_ != TypeKind::string;
        twin.element_ = model->element_;
        twin.constants_ = model->constants_;
        return;
    }
    const Type* element = model->element_ ? successor_of(*model->element_, !model->container_) : nullptr;
    const Type* key = model->key_ ? successor_of(*model->key_, false) : nullptr;
    if (element && model->count_ != 0) return make_array(twin, *element, model->count_);
    if (element && model->container_ && (key || !model->key_)) return make_container(twin, model->kind_, key, *element);
    for (const Field& field : model->fields_) {
        if (const Type* part = successor_of(*field.type, true)) append_field(twin, field.name, *part);
    }
    close_struct(twin);
}

bool TypeRegistry::uses_binary(const Type& type, const void* binary) {
    return (type.native_ && type.native_->binary == binary) || binary_of(type.encode_) == binary;
}

// Both were described from the same source, unless one was described further when it was registered. What only that
// one has is left as it is.
void TypeRegistry::adopt_code(const Type& adopter, const Type& other) {
    Type& type = const_cast<Type&>(adopter);
    if (type.size_ != other.size_) return;
    if (type.native_ && other.native_) type.native_ = other.native_;
    if (type.kind_ != other.kind_) return;
    type.container_ = other.container_;
    const auto adopt_part = [](const Type* part, const Type* other_part) {
        if (part && other_part && part != other_part && !part->entity_) adopt_code(*part, *other_part);
    };
    adopt_part(type.element_, other.element_);
    adopt_part(type.key_, other.key_);
    for (const Field& field : type.fields_) {
        const Field* other_field = other.field(field.name);
        if (other_field && other_field->offset == field.offset) adopt_part(field.type, other_field->type);
    }
}

void TypeRegistry::forget_code(const Type& unused) {
    Type& type = const_cast<Type&>(unused);
    type.native_ = nullptr;
    if (type.container_) type.container_ = &RuntimeContainer::ops;
    type.encode_ = {};
    type.decode_ = {};
}

bool TypeRegistry::rename_member(const Type& renamed, std::string_view old_name, std::string_view name) {
    if (renamed.field(name) || renamed.constant(name)) return false;
    const auto rename_in = [&](auto& members) {
        const auto found = std::ranges::find_if(members, [&](const auto& member) { return member.name == old_name; });
        if (found != members.end()) found->name = name;
        return found != members.end();
    };
    Type& type = const_cast<Type&>(renamed);
    return rename_in(type.fields_) || rename_in(type.constants_);
}

}  // namespace kith::detail
