// Describes C++ types to kith, so that files, queries and tools can read their fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "kith/core/detail/native_containers.hpp"
#include "kith/core/detail/native_type.hpp"
#include "kith/core/detail/type_registry.hpp"
#include "kith/core/type.hpp"

/// Brings the global namespace into the search for a type's `KITH_REFLECT`.
struct KithGlobalScope {};

namespace kith {
namespace detail {

template <class T>
concept PrimitiveType = (std::is_integral_v<T> && sizeof(T) <= 8) || std::is_same_v<T, float> ||
                        std::is_same_v<T, double> || std::is_same_v<T, std::string> || std::is_same_v<T, Entity>;

template <PrimitiveType T>
consteval Primitive primitive_for() {
    if (std::is_same_v<T, bool>) return Primitive::boolean;
    if (std::is_same_v<T, std::string>) return Primitive::string;
    if (std::is_same_v<T, Entity>) return Primitive::entity;
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Primitive::f32 : Primitive::f64;
    // A plain char is signed in files on every platform.
    const Primitive narrowest = std::is_signed_v<T> || std::is_same_v<T, char> ? Primitive::i8 : Primitive::u8;
    return static_cast<Primitive>(static_cast<int>(narrowest) + (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4));
}

/// The type of a field. Structs and enums are registered with the world; containers have no entity.
template <class T>
const Type& field_type(TypeRegistry& registry) {
    if constexpr (PrimitiveType<T>) {
        return Type::of(primitive_for<T>());
    } else if constexpr (std::is_array_v<T>) {
        return registry.array_of(field_type<std::remove_extent_t<T>>(registry), std::extent_v<T>);
    } else if constexpr (ArrayLike<T> || ListLike<T> || MapLike<T> || OptionalLike<T> || std::is_pointer_v<T>) {
        Type& type = registry.add(native_type<T>, {});
        registry.describe(type);
        return type;
    } else {
        return registry.named(native_type<T>);
    }
}

// Only addresses are computed: `T` need not be constructible.
template <class T, class Member>
std::size_t offset_of(Member member) {
    void* memory = ::operator new(sizeof(T), std::align_val_t{alignof(T)});
    const auto* field = &reinterpret_cast<const char&>(static_cast<T*>(memory)->*member);
    const auto offset = static_cast<std::size_t>(field - static_cast<const char*>(memory));
    ::operator delete(memory, std::align_val_t{alignof(T)});
    return offset;
}

}  // namespace detail

/// Builds the description of `T`.
template <class T>
class Describe {
public:
    Describe(detail::TypeRegistry& registry, Type& type) : registry_{&registry}, type_{&type} {}

    /// Adds a data member, of `T` or of a base that is not virtual. An empty member holds nothing and is left out.
    template <class Member, class Owner>
        requires std::is_base_of_v<Owner, T>
    Describe& field(std::string_view name, Member Owner::* member) {
        static_assert(!std::is_const_v<Member> && !std::is_function_v<Member>, "a field is a data member, not const");
        if constexpr (!std::is_empty_v<Member>) {
            const Type& type = detail::field_type<Member>(*registry_);
            detail::TypeRegistry::add_field(*type_, name, detail::offset_of<T, Member T::*>(member), type);
        }
        return *this;
    }

    /// Adds a constant of an enum.
    template <class Enum>
        requires(std::is_enum_v<Enum> && std::is_same_v<Enum, T>)
    Describe& constant(std::string_view name, Enum value) {
        detail::TypeRegistry::add_constant(*type_, name, type_->integer(&value));
        return *this;
    }

    /// Says that the constants of an enum combine as bits.
    Describe& flags()
        requires std::is_enum_v<T>
    {
        detail::TypeRegistry::set_kind(*type_, TypeKind::flags);
        return *this;
    }

    /// Stores `T` as a `Stored`. `encode` takes a `const T&`; `decode` a `const Stored&`, and gives `T` or `Result<T>`.
    template <class Stored, class Encode, class Decode>
    Describe& codec(Encode encode, Decode decode) {
        detail::TypeRegistry::set_codec(
            *type_, detail::field_type<Stored>(*registry_),
            [encode](const void* value, void* stored) {
                *static_cast<Stored*>(stored) = encode(*static_cast<const T*>(value));
            },
            [decode](const void* stored, void* value) -> Result<> {
                Result<T> decoded = decode(*static_cast<const Stored*>(stored));
                if (!decoded) return decoded.error();
                *static_cast<T*>(value) = std::move(*decoded);
                return {};
            });
        return *this;
    }

private:
    detail::TypeRegistry* registry_;
    Type* type_;
};

namespace detail {

template <class T>
void describe_shape(TypeRegistry& registry, Type& type) {
    if constexpr (PrimitiveType<T>) {
        TypeRegistry::set_kind(type, static_cast<TypeKind>(primitive_for<T>()));
    } else if constexpr (std::is_enum_v<T>) {
        using Integer = std::underlying_type_t<T>;
        TypeRegistry::set_enum(type, std::is_same_v<Integer, bool> ? Primitive::u8 : primitive_for<Integer>());
    } else if constexpr (ArrayLike<T>) {
        TypeRegistry::set_array(type, field_type<typename T::value_type>(registry), std::tuple_size<T>::value);
    } else if constexpr (MapLike<T>) {
        const Type& key = field_type<typename T::key_type>(registry);
        TypeRegistry::set_container(type, TypeKind::map, container_ops<T>, &key,
                                    field_type<typename T::mapped_type>(registry));
    } else if constexpr (ListLike<T> || OptionalLike<T>) {
        TypeRegistry::set_container(type, ListLike<T> ? TypeKind::list : TypeKind::optional, container_ops<T>, nullptr,
                                    field_type<typename T::value_type>(registry));
    } else if constexpr (std::is_empty_v<T>) {
        TypeRegistry::set_kind(type, TypeKind::structure);
    }
}

template <class T>
void describe_native(TypeRegistry& registry, Type& type) {
    constexpr bool described = requires(Describe<T>& describe) { kith_reflect(describe, KithGlobalScope{}); };
    if constexpr (!described || std::is_enum_v<T>) describe_shape<T>(registry, type);
    if constexpr (described) {
        Describe<T> describe{registry, type};
        kith_reflect(describe, KithGlobalScope{});
    }
}

}  // namespace detail
}  // namespace kith

/// Describes the fields of a struct or the constants of an enum, up to 256. Put it in the type's own namespace or the
/// global one, in the header that defines the type.
#define KITH_REFLECT(Type, ...) KITH_DETAIL_REFLECT(Type, , __VA_ARGS__)

/// As `KITH_REFLECT`, for an enum whose constants combine as bits.
#define KITH_REFLECT_FLAGS(Type, ...) KITH_DETAIL_REFLECT(Type, kith_describe.flags();, __VA_ARGS__)

// A template, so that only the branch that suits the type is compiled.
#define KITH_DETAIL_REFLECT(Type, first_step, ...)                                                     \
    template <class KithType>                                                                          \
        requires std::is_same_v<KithType, Type>                                                        \
    void kith_reflect([[maybe_unused]] ::kith::Describe<KithType>& kith_describe, ::KithGlobalScope) { \
        first_step __VA_OPT__(KITH_DETAIL_SCAN256(KITH_DETAIL_MEMBERS(__VA_ARGS__)))                   \
    }                                                                                                  \
    static_assert(true)

// Each scan by the preprocessor expands one more member.
#define KITH_DETAIL_MEMBERS(name, ...)                 \
    if constexpr (std::is_enum_v<KithType>) {          \
        kith_describe.constant(#name, KithType::name); \
    } else {                                           \
        kith_describe.field(#name, &KithType::name);   \
    }                                                  \
    __VA_OPT__(KITH_DETAIL_AGAIN KITH_DETAIL_CALL(__VA_ARGS__))
#define KITH_DETAIL_AGAIN() KITH_DETAIL_MEMBERS
#define KITH_DETAIL_CALL ()
#define KITH_DETAIL_SCAN256(...) \
    KITH_DETAIL_SCAN64(KITH_DETAIL_SCAN64(KITH_DETAIL_SCAN64(KITH_DETAIL_SCAN64(__VA_ARGS__))))
#define KITH_DETAIL_SCAN64(...) \
    KITH_DETAIL_SCAN16(KITH_DETAIL_SCAN16(KITH_DETAIL_SCAN16(KITH_DETAIL_SCAN16(__VA_ARGS__))))
#define KITH_DETAIL_SCAN16(...) KITH_DETAIL_SCAN4(KITH_DETAIL_SCAN4(KITH_DETAIL_SCAN4(KITH_DETAIL_SCAN4(__VA_ARGS__))))
#define KITH_DETAIL_SCAN4(...) KITH_DETAIL_SCAN1(KITH_DETAIL_SCAN1(KITH_DETAIL_SCAN1(__VA_ARGS__)))
#define KITH_DETAIL_SCAN1(...) __VA_ARGS__
