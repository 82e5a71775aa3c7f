// Describes C++ types to kith, so that files, queries and tools can read their fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "kith/core/detail/announcement.hpp"
#include "kith/core/detail/native_containers.hpp"
#include "kith/core/detail/native_type.hpp"
#include "kith/core/detail/reflect_macros.hpp"
#include "kith/core/detail/type_registry.hpp"
#include "kith/core/type.hpp"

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

/// The type of a field. Arrays, lists, maps and optionals have no entity; the rest is registered with the world.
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

template <class T, class Member>
struct MemberOf {
    Member& operator()(T& whole) const { return whole.*member; }
    Member T::* member;
};

// Only addresses are computed: `T` need not be constructible.
template <class T, class Reach>
std::size_t offset_of(Reach reach) {
    void* memory = ::operator new(sizeof(T), std::align_val_t{alignof(T)});
    const auto* field = &reinterpret_cast<const char&>(reach(*static_cast<T*>(memory)));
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
            const std::size_t offset = detail::offset_of<T>(detail::MemberOf<T, Member>{member});
            detail::TypeRegistry::add_field(*type_, name, offset, type);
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

// The elements of a pair are the fields `first` and `second`, and those of a tuple `0`, `1` and so on.
template <class T, std::size_t I, class Element>
void describe_element(TypeRegistry& registry, Type& type) {
    if constexpr (!std::is_empty_v<Element>) {
        constexpr bool is_pair = requires { typename T::first_type; };
        const std::string name = !is_pair ? std::to_string(I) : I == 0 ? "first" : "second";
        const std::size_t offset = offset_of<T>([](T& whole) -> Element& { return get<I>(whole); });
        TypeRegistry::add_implied_field(type, name, offset, field_type<Element>(registry));
    }
}

// A variant is a struct with an optional field for each alternative, so files and tools need no new kind for it. Every
// field is the whole variant, at offset 0, seen through a `NativeAlternative`.
template <class T, std::size_t I, class Alternative>
void describe_alternative(TypeRegistry& registry, Type& type) {
    using Held = std::conditional_t<std::is_empty_v<Alternative>, bool, Alternative>;
    Type& view = registry.add(native_type<T>, {});
    TypeRegistry::set_container(view, TypeKind::optional, alternative_ops<T, I, Alternative>, nullptr,
                                field_type<Held>(registry));
    TypeRegistry::add_implied_field(type, std::to_string(I), 0, view);
}

template <class T, class... Part>
void describe_parts(TypeRegistry& registry, Type& type, PartList<Part...> /*parts*/) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
        if constexpr (VariantLike<T> && (Insertable<Part> && ...)) {
            (describe_alternative<T, I, Part>(registry, type), ...);
        } else if constexpr (TupleLike<T> && (Writable<Part> && ...)) {
            TypeRegistry::set_kind(type, TypeKind::structure);
            (describe_element<T, I, Part>(registry, type), ...);
        }
    }(std::index_sequence_for<Part...>{});
}

// Whether a load can make what a `std::unique_ptr<T>` owns. A base may stand for a larger object. Any other class that
// says nothing of itself is left alone, as it is often behind a pointer because its copy would not compile.
template <class T>
consteval bool can_own() {
    if constexpr (!Insertable<T> || (std::is_polymorphic_v<T> && !std::is_final_v<T>)) {
        return false;
    } else {
        return std::is_trivially_copyable_v<T> || std::is_aggregate_v<T> || Standard<T> || Wrapper<T> || Announced<T>;
    }
}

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
    } else if constexpr (Composite<T>) {
        describe_parts<T>(registry, type, PartsOf<T>{});
    } else if constexpr (SetLike<T>) {
        if constexpr (Insertable<typename T::value_type>) {
            const Type& element = field_type<typename T::value_type>(registry);
            TypeRegistry::set_container(type, TypeKind::list, container_ops<T>, nullptr, element);
        }
    } else if constexpr (UniquePointer<T>) {
        if constexpr (can_own<typename T::element_type>()) {
            const Type& element = field_type<typename T::element_type>(registry);
            TypeRegistry::set_container(type, TypeKind::optional, pointer_ops<T>, nullptr, element);
        }
    }
}

template <class T>
void describe_native(TypeRegistry& registry, Type& type) {
    if constexpr (!Announced<T> || std::is_enum_v<T>) describe_shape<T>(registry, type);
    if constexpr (Announced<T>) {
        Describe<T> describe{registry, type};
        DescriberOf<T>{}(describe);
    }
}

}  // namespace detail
}  // namespace kith

/// `KITH_REFLECT(Type, names...)` describes the fields of a struct or the constants of an enum, up to 256. Put it in
/// the header that defines the type: after the type, or inside it to reach private members. Brackets may go around the
/// type.
#define KITH_REFLECT(...) KITH_DETAIL_REFLECT(, __VA_ARGS__)

/// As `KITH_REFLECT`, for an enum whose constants combine as bits.
#define KITH_REFLECT_FLAGS(...) KITH_DETAIL_REFLECT(kith_describe.flags();, __VA_ARGS__)
