// The layout of a component or a field, and how to handle its values without knowing the C++ type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kith/core/callback.hpp"
#include "kith/core/entity.hpp"
#include "kith/core/result.hpp"

namespace kith {

class Type;

/// The types that need no definition. A `string` is a `std::string`, an `entity` an `Entity`.
enum class Primitive : std::uint8_t { boolean, i8, i16, i32, i64, u8, u16, u32, u64, f32, f64, string, entity };

/// What a type is made of. The first kinds are those of `Primitive`, in its order.
enum class TypeKind : std::uint8_t {
    boolean,
    i8,
    i16,
    i32,
    i64,
    u8,
    u16,
    u32,
    u64,
    f32,
    f64,
    string,
    entity,
    enumeration,  ///< One of `constants()`, held as the integer `element()`.
    flags,        ///< Any union of `constants()`, held as the integer `element()`.
    structure,    ///< `fields()`.
    array,        ///< `count()` times `element()`.
    list,         ///< Any number of `element()`.
    optional,     ///< At most one `element()`.
    map,          ///< An `element()` for each `key()`.
    codec,        ///< Converted to and from `element()` by the user's functions.
    opaque,       ///< A C++ type that was not described.
};

/// The name of a kind, such as "bool", "u8" or "list".
[[nodiscard]] std::string_view kind_name(TypeKind kind);

/// A member of a struct.
struct Field {
    std::string name;
    std::size_t offset = 0;
    const Type* type = nullptr;
};

/// A named value of an enum. A `u64` above the range of `value` wraps around.
struct Constant {
    std::string name;
    std::int64_t value = 0;
};

/// Receives an element of a container, and its key if that is a map.
using ElementVisitor = FunctionRef<void(const void* key, const void* element)>;

namespace detail {

struct NativeType;
class TypeRegistry;

/// Access to a list, optional or map.
struct ContainerOps {
    std::size_t (*length)(const void* container);
    void (*each)(const Type& type, const void* container, ElementVisitor visit);
    void (*clear)(const Type& type, void* container);
    void (*insert)(const Type& type, void* container, void* key, void* element);

    bool is_set = false;          ///< A list that places its elements by their values, which must not change in place.
    bool is_sorted = false;       ///< A set that visits equal contents in the same order.
    bool is_unique = false;       ///< A set that drops an element which it has.
    bool is_pointer = false;      ///< An optional whose own `==` compares addresses.
    bool is_alternative = false;  ///< An optional that is one alternative of a variant.
};

/// How a container behaves; null for any other type.
[[nodiscard]] inline const ContainerOps* container_of(const Type& type);

}  // namespace detail

/// A C++ or run-time type. It belongs to a world and lives as long as that does.
class Type {
public:
    /// The type of a primitive, which all worlds share.
    [[nodiscard]] static const Type& of(Primitive primitive);

    /// The entity that stands for it; null for primitives and for containers that are only the type of a field.
    [[nodiscard]] Entity entity() const { return entity_; }
    /// The size of a value in bytes; 0 for an empty C++ type.
    [[nodiscard]] std::size_t size() const { return size_; }
    /// The alignment of a value in bytes.
    [[nodiscard]] std::size_t alignment() const { return alignment_; }
    /// The C++ type, or null for one defined at run time.
    [[nodiscard]] const detail::NativeType* native() const { return native_; }
    /// Whether memcpy copies and relocates values, and they need no destructor.
    [[nodiscard]] bool trivial() const { return trivial_; }
    /// Whether `construct` gives a proper default. Without one it is still allowed on a trivial type, and zeroes it.
    [[nodiscard]] bool default_constructible() const { return default_constructible_; }
    /// Whether `copy` is allowed.
    [[nodiscard]] bool copyable() const;
    /// Whether `move` and `relocate` are allowed.
    [[nodiscard]] bool movable() const { return movable_; }

    /// What it is made of.
    [[nodiscard]] TypeKind kind() const { return kind_; }
    /// Whether it is anything but opaque. Its parts may still be.
    [[nodiscard]] bool reflected() const { return kind_ != TypeKind::opaque; }
    /// Whether it is an enum, of flags or not.
    [[nodiscard]] bool is_enum() const { return kind_ == TypeKind::enumeration || kind_ == TypeKind::flags; }
    /// Whether it is one of `i8` to `u64`.
    [[nodiscard]] bool is_integer() const { return kind_ >= TypeKind::i8 && kind_ <= TypeKind::u64; }
    /// Whether it is one of `i8` to `i64`.
    [[nodiscard]] bool is_signed() const { return kind_ >= TypeKind::i8 && kind_ <= TypeKind::i64; }
    /// Whether it is a list, an optional or a map.
    [[nodiscard]] bool is_container() const { return container_ != nullptr; }
    /// Whether it is a list whose order is not the user's, as in a `std::set`.
    [[nodiscard]] bool is_set() const { return container_ && container_->is_set; }
    /// Whether it is a struct of optional fields of which exactly one has a value, as a `std::variant` is.
    [[nodiscard]] bool is_variant() const { return implied_fields_ && fields_[0].type->is_alternative(); }
    /// Whether a value can hold an entity, however nested. Walks the type, so ask once for many values.
    [[nodiscard]] bool has_entities() const;

    /// The members of a struct, in the order described.
    [[nodiscard]] std::span<const Field> fields() const { return {fields_.data(), fields_.size()}; }
    /// The member of that name, or null.
    [[nodiscard]] const Field* field(std::string_view name) const;
    /// The constants of an enum, by value.
    [[nodiscard]] std::span<const Constant> constants() const { return {constants_.data(), constants_.size()}; }
    /// The constant of that name, or null.
    [[nodiscard]] const Constant* constant(std::string_view name) const;
    /// The first constant of that value, or null.
    [[nodiscard]] const Constant* constant(std::int64_t value) const;
    /// What an array or container holds, an enum's integer, or what a codec stores; otherwise null.
    [[nodiscard]] const Type* element() const { return element_; }
    /// The key of a map, or null.
    [[nodiscard]] const Type* key() const { return key_; }
    /// The length of a fixed array.
    [[nodiscard]] std::size_t count() const { return count_; }

    /// Makes the default value in raw memory.
    void construct(void* at) const;
    /// Ends a value's life.
    void destroy(void* value) const;
    /// Copy-constructs into raw memory.
    void copy(void* to, const void* from) const;
    /// Move-constructs into raw memory; the source stays alive.
    void move(void* to, void* from) const;
    /// Moves into raw memory and destroys the source.
    void relocate(void* to, void* from) const;

    /// The type's own `==` if it has one, else field by field and floats bit by bit. Opaque objects are never equal.
    [[nodiscard]] bool equal(const void* a, const void* b) const;
    /// A hash of the reflected fields, the same in every run.
    [[nodiscard]] std::uint64_t hash(const void* value) const;
    /// Replaces each entity in the value that is not null, however nested.
    void map_entities(void* value, FunctionRef<Entity(Entity)> replacement) const;

    /// Reads an integer or an enum. A `u64` above the range of the result wraps around.
    [[nodiscard]] std::int64_t integer(const void* value) const;
    /// Writes an integer or an enum, truncating.
    void set_integer(void* value, std::int64_t number) const;
    /// Whether an integer or enum can hold a number, taken as a `u64` unless `negative`.
    [[nodiscard]] bool fits(std::int64_t number, bool negative) const;

    /// The number of elements in an array or container.
    [[nodiscard]] std::size_t length(const void* value) const;
    /// Visits the elements of an array or container. A pointer may be good for its visit only.
    void each(const void* value, ElementVisitor visit) const;
    /// Empties a container.
    void clear(void* container) const { container_->clear(*this, container); }
    /// Moves an element into a container, at the end of a list. A map takes a key that it lacks; others take null.
    void insert(void* container, void* key, void* element) const { container_->insert(*this, container, key, element); }

    /// Runs a codec, assigning to a live value of `element()`.
    void encode(const void* value, void* stored) const { encode_(value, stored); }
    /// Runs a codec backwards, assigning to a live value.
    Result<> decode(const void* stored, void* value) const { return decode_(stored, value); }

private:
    friend detail::TypeRegistry;
    friend const detail::ContainerOps* detail::container_of(const Type& type);

    [[nodiscard]] bool is_alternative() const { return container_ && container_->is_alternative; }
    template <class Visit>
    void each_part(Visit visit) const;

    std::size_t size_ = 0;
    std::size_t alignment_ = 1;
    const detail::NativeType* native_ = nullptr;
    TypeKind kind_ = TypeKind::opaque;
    bool trivial_ = true;
    bool default_constructible_ = true;
    bool movable_ = true;
    bool implied_fields_ = false;  // It has fields, and they are those of a pair, a tuple or a variant.
    std::uint8_t depth_ = 0;       // Of structs and arrays held by value, in a run-time type.
    Entity entity_;
    const Type* element_ = nullptr;
    const Type* key_ = nullptr;
    std::size_t count_ = 0;
    const detail::ContainerOps* container_ = nullptr;
    std::vector<Field> fields_;
    std::vector<Constant> constants_;
    Callback<void(const void*, void*)> encode_;
    Callback<Result<>(const void*, void*)> decode_;
};

/// Whether values of one type carry over to the other: the same field names and kinds, in any order, and the same
/// constants. A codec has the shape of what it stores.
[[nodiscard]] bool same_shape(const Type& a, const Type& b);

/// Makes a value in the raw memory `to` from one of another type, by the names of fields and constants. A new field is
/// its default. False if a part does not fit, or a codec refused: that part is its default too.
bool convert(const Type& to_type, void* to, const Type& from_type, const void* from);

namespace detail {

inline const ContainerOps* container_of(const Type& type) { return type.container_; }

/// A default value of a type, on the heap.
class Boxed {
public:
    /// A copy of `original`, if one is given.
    explicit Boxed(const Type& type, const void* original = nullptr);
    Boxed(Boxed&& other) noexcept : type_{other.type_}, value_{std::exchange(other.value_, nullptr)} {}
    Boxed& operator=(Boxed&&) = delete;
    ~Boxed();

    [[nodiscard]] void* get() const { return value_; }
    /// Replaces the value with a copy of another.
    void assign(const void* value) const {
        type_->destroy(value_);
        type_->copy(value_, value);
    }

private:
    const Type* type_;
    void* value_;
};

/// The address `offset` bytes into a value.
inline void* at_offset(void* value, std::size_t offset) { return static_cast<std::byte*>(value) + offset; }
inline const void* at_offset(const void* value, std::size_t offset) {
    return static_cast<const std::byte*>(value) + offset;
}

}  // namespace detail
}  // namespace kith
