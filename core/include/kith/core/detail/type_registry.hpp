// Owns the types of a world, and is the only writer of a Type.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "kith/core/callback.hpp"
#include "kith/core/detail/flat_map.hpp"
#include "kith/core/detail/native_type.hpp"
#include "kith/core/result.hpp"
#include "kith/core/type.hpp"
#include "kith/core/type_spec.hpp"

namespace kith::detail {

class ValueKeepers;

/// Types keep their addresses until the registry ends.
class TypeRegistry {
public:
    /// The type that an entity stands for, or null.
    using TypeOf = FunctionRef<const Type*(Entity)>;

    /// A registry for run-time types only.
    TypeRegistry() = default;
    /// `register_named` gives the type of a struct, enum or codec that a field uses, calling `add` if it is new.
    explicit TypeRegistry(Callback<const Type&(const NativeType&)> register_named);
    TypeRegistry(const TypeRegistry&) = delete;
    TypeRegistry& operator=(const TypeRegistry&) = delete;
    ~TypeRegistry();

    /// Makes a C++ type, still opaque. Record it before `describe`, which may ask for it again.
    Type& add(const NativeType& native, Entity entity);
    /// Fills in what the compiler and `KITH_REFLECT` know.
    void describe(Type& type) { type.native_->describe(*this, type); }

    /// Makes a run-time type. A refusal leaves the registry as it was.
    Result<Type*> define(const TypeSpec& spec, TypeOf type_of);
    /// Makes a run-time type that containers can hold before it is defined.
    Type& declare();
    /// Completes a declared type.
    Result<> define(Type& declared, const TypeSpec& spec, TypeOf type_of);
    /// Says which entity stands for a type.
    static void bind(Type& type, Entity entity) { type.entity_ = entity; }
    /// The named types that hold this one, or an earlier one of its entity, in a field or an element, with only unnamed
    /// types between. It costs their number, and that of the types made since the last call.
    [[nodiscard]] std::vector<const Type*> holders_of(const Type& part);
    /// Takes over the types of a scratch registry.
    void absorb(TypeRegistry& scratch);
    /// Every type but the primitives, in use or not.
    [[nodiscard]] std::span<const Type* const> all() const;
    /// Null unless the registry is a world's.
    [[nodiscard]] ValueKeepers* keepers() const { return keepers_; }

    // For types that outlive the library that registered them (type_twins.cpp).
    /// Gives the type that takes a part's place, complete if the part is held by value; or null to leave it out.
    using SuccessorOfPart = FunctionRef<const Type*(const Type& part, bool is_held_by_value)>;
    /// Completes a declared type in the shape of another, or of what that stores if it is a codec.
    static void lay_out_like(Type& twin, const Type& original, SuccessorOfPart successor_of);
    /// Whether the type itself calls into a binary. Its parts may do so too.
    [[nodiscard]] static bool uses_binary(const Type& type, const void* binary);
    /// Makes a C++ type and its unnamed parts use the code of another description of it. Values stay valid.
    static void adopt_code(const Type& adopter, const Type& other);
    /// Drops the code of a type that has no values. Its description can still be read.
    static void forget_code(const Type& unused);
    /// Renames a field or a constant, unless there is none of the old name, or one of the new.
    static bool rename_member(const Type& renamed, std::string_view old_name, std::string_view name);

    // The steps of describing a C++ type. Repeating a name replaces that field or constant.
    const Type& named(const NativeType& native) { return register_named_(native); }
    const Type& array_of(const Type& element, std::size_t count);
    static Type make_primitive(Primitive primitive, const NativeType& native);
    static void set_kind(Type& type, TypeKind kind) { type.kind_ = kind; }
    static void set_enum(Type& type, Primitive underlying);
    static void set_array(Type& type, const Type& element, std::size_t count);
    static void set_container(Type& type, TypeKind kind, const ContainerOps& ops, const Type* key, const Type& element);
    static void set_codec(Type& type, const Type& stored, Callback<void(const void*, void*)> encode,
                          Callback<Result<>(const void*, void*)> decode);
    static void add_field(Type& type, std::string_view name, std::size_t offset, const Type& field_type);
    /// A field that kith found by itself. The user's first field replaces all of these.
    static void add_implied_field(Type& type, std::string_view name, std::size_t offset, const Type& field_type);
    static void add_constant(Type& type, std::string_view name, std::int64_t value);

private:
    static void set_native(Type& type, const NativeType& native);
    static void reshape(Type& type, TypeKind kind);
    static void hold_by_value(Type& whole, const Type& part);
    static void make_array(Type& type, const Type& element, std::size_t count);
    static void make_container(Type& type, TypeKind kind, const Type* key, const Type& element);
    static void append_field(Type& type, const std::string& name, const Type& part);
    static void close_struct(Type& type);
    static Result<> define_enum(Type& type, const TypeSpec& spec);
    Result<> define_struct(Type& type, const TypeSpec& spec, TypeOf type_of);
    Result<> define_alias(Type& type, const FieldType& target, TypeOf type_of);
    Result<const Type*> resolve(const FieldType& spec, TypeOf type_of, std::size_t depth);

    Callback<const Type&(const NativeType&)> register_named_;
    std::vector<Type*> types_;
    ValueKeepers* keepers_ = nullptr;
    FlatMap<std::uint64_t, const Type*> holders_;  // by the entity of the part
    std::size_t searched_ = 0;                     // of `types_`
};

}  // namespace kith::detail
