// The keys of a value index: any field's value as 64 bits.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include "kith/core/detail/allocated.hpp"
#include "resolve/values.hpp"

namespace kith::detail::engine {

using Key = std::uint64_t;

/// Equal values have one key. The keys of numbers are ordered as they are, with NaN last. That of a string is a number
/// which stands for it until it is released.
///
/// Values come and go as `Scalar`s, in which an entity is its whole handle, so that a dead one is not taken for
/// whoever gets its slot.
class KeyCodec {
public:
    /// The type of the keys in a field of this type, which may be optional; null if it cannot be indexed.
    [[nodiscard]] static const Type* key_type_of(const Type& field);
    [[nodiscard]] static Scalar scalar_of(Entity entity) {
        return Scalar::of_unsigned(pack(entity.index, entity.generation));
    }
    [[nodiscard]] static Entity entity_of(const Scalar& scalar) {
        return {static_cast<Index>(scalar.bits >> 32U), static_cast<std::uint32_t>(scalar.bits)};
    }

    /// One that reads nothing.
    explicit KeyCodec(Allocator* allocator) : string_keys_(allocator), strings_(allocator), free_keys_(allocator) {}
    KeyCodec(const Place& field, Allocator* allocator);

    [[nodiscard]] MemoryUse memory_use() const;
    [[nodiscard]] const Place& field() const { return field_; }
    /// Null if it reads nothing.
    [[nodiscard]] const Type* key_type() const { return key_type_; }
    [[nodiscard]] bool has_strings() const { return kind_ == Scalar::Kind::string; }
    /// Whether the field is an integer, and not an enum, a bool or an entity that is held as one.
    [[nodiscard]] bool has_plain_integers() const { return has_plain_integers_; }
    [[nodiscard]] Key key_of_integer(std::uint64_t bits) const { return bits ^ flipped_; }

    /// The field of a component's value. Absent if that is null, the field empty, or its entity null.
    [[nodiscard]] Scalar read(const State& state, const void* component) const;
    /// The key of a value that was read.
    [[nodiscard]] Key acquire(const Scalar& value);
    /// Says that nothing has the key any more.
    void release(Key key);

    /// The key of exactly this value, which may be a number of another kind; nothing if no field can have it.
    [[nodiscard]] KITH_INLINE std::optional<Key> find(const Scalar& value) const {
        const bool is_integer =
            value.kind == Scalar::Kind::signed_integer || value.kind == Scalar::Kind::unsigned_integer;
        if (KITH_LIKELY(is_integer && has_integers_ && value.bits < sign_bit)) return key_of_integer(value.bits);
        return convert_and_find(value);
    }
    /// Whether a value that was read has this key.
    [[nodiscard]] bool matches(Key key, const Scalar& value) const {
        return has_strings() ? *strings_[static_cast<std::size_t>(key)] == value.string : key == key_of_number(value);
    }
    [[nodiscard]] Scalar value_of(Key key) const;
    [[nodiscard]] bool is_less(Key a, Key b) const {
        return has_strings() ? *strings_[static_cast<std::size_t>(a)] < *strings_[static_cast<std::size_t>(b)] : a < b;
    }
    [[nodiscard]] bool is_nan(Key key) const { return kind_ == Scalar::Kind::real && key == nan_key; }

private:
    static constexpr Key sign_bit = Key{1} << 63U;
    static constexpr Key nan_key = ~Key{0};

    struct StringHash {
        using is_transparent = void;
        std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
    };

    [[nodiscard]] Key key_of_number(const Scalar& value) const;
    [[nodiscard]] std::optional<Key> convert_and_find(const Scalar& value) const;

    Place field_;
    const Type* key_type_ = nullptr;
    Scalar::Kind kind_ = Scalar::Kind::absent;
    bool has_integers_ = false;
    bool has_plain_integers_ = false;
    Key flipped_ = 0;  // the sign bit, for signed integers

    using Text = std::basic_string<char, std::char_traits<char>, ContainerAllocator<char>>;
    std::unordered_map<Text, Key, StringHash, std::equal_to<>, ContainerAllocator<std::pair<const Text, Key>>>
        string_keys_;
    Vector<const Text*> strings_;  // by key
    Vector<Key> free_keys_;
    std::size_t characters_ = 0;  // of all the strings
};

}  // namespace kith::detail::engine
