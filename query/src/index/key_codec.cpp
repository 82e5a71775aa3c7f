#include "index/key_codec.hpp"

#include <cmath>
#include <cstring>

#include "kith/core/detail/underlying_type.hpp"

namespace kith::detail::engine {
namespace {

Scalar::Kind scalar_kind_of(const Type& type) {
    if (type.kind() == TypeKind::string) return Scalar::Kind::string;
    if (type.kind() == TypeKind::f32 || type.kind() == TypeKind::f64) return Scalar::Kind::real;
    const bool is_signed = underlying_type_of(type).is_signed();
    return is_signed ? Scalar::Kind::signed_integer : Scalar::Kind::unsigned_integer;
}

// A number of the wanted kind that equals `value`, if any does.
Scalar nearest_of_kind(Scalar::Kind kind, const Scalar& value) {
    if (kind == Scalar::Kind::real) return Scalar::of_real(value.to_real());
    if (value.kind != Scalar::Kind::real) return {kind, value.bits};
    if (!(value.real >= -0x1p63 && value.real < 0x1p64)) return {kind, 0};
    return {kind, value.real < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value.real))
                                 : static_cast<std::uint64_t>(value.real)};
}

}  // namespace

const Type* KeyCodec::key_type_of(const Type& field) {
    const Type& type = field.kind() == TypeKind::optional ? *field.element() : field;
    return type.kind() <= TypeKind::flags ? &type : nullptr;
}

KeyCodec::KeyCodec(const Place& field, Allocator* allocator) : KeyCodec{allocator} {
    field_ = field;
    key_type_ = key_type_of(*field.type);
    if (key_type_) kind_ = scalar_kind_of(*key_type_);
    has_integers_ = kind_ == Scalar::Kind::signed_integer || kind_ == Scalar::Kind::unsigned_integer;
    has_plain_integers_ = key_type_ && key_type_->is_integer();
    flipped_ = kind_ == Scalar::Kind::signed_integer ? sign_bit : 0;
}

// The nodes of the hash table are the standard library's, so their size is an estimate.
MemoryUse KeyCodec::memory_use() const {
    if (string_keys_.empty()) return memory_use_of(strings_) + memory_use_of(free_keys_);
    const std::size_t nodes = string_keys_.size() * (sizeof(Text) + sizeof(Key) + 2 * sizeof(void*)) + characters_;
    return MemoryUse{nodes, nodes + string_keys_.bucket_count() * sizeof(void*)} + memory_use_of(strings_) +
           memory_use_of(free_keys_);
}

Scalar KeyCodec::read(const State& state, const void* component) const {
    if (!component || !key_type_) return {};
    const auto read_key = [&](const void* value) {
        if (key_type_->kind() != TypeKind::entity) return read_scalar(state, {0, key_type_}, value);
        Entity entity;
        std::memcpy(&entity, value, sizeof entity);
        return entity ? scalar_of(entity) : Scalar{};
    };
    const void* value = at_offset(component, field_.offset);
    if (field_.type == key_type_) return read_key(value);
    Scalar found;
    field_.type->each(value, [&](const void* /*key*/, const void* element) { found = read_key(element); });
    return found;
}

// The bits of a positive double are ordered as it is, and those of a negative one in reverse.
Key KeyCodec::key_of_number(const Scalar& value) const {
    if (has_integers_) return key_of_integer(value.bits);
    if (std::isnan(value.real)) return nan_key;
    const auto bits = std::bit_cast<Key>(value.real == 0 ? 0.0 : value.real);
    return (bits & sign_bit) != 0 ? ~bits : bits | sign_bit;
}

Scalar KeyCodec::value_of(Key key) const {
    if (has_integers_) return {kind_, key ^ flipped_};
    if (has_strings()) return {.kind = kind_, .string = *strings_[static_cast<std::size_t>(key)]};
    return Scalar::of_real(std::bit_cast<double>((key & sign_bit) != 0 ? key ^ sign_bit : ~key));
}

std::optional<Key> KeyCodec::convert_and_find(const Scalar& value) const {
    const bool is_string = value.kind == Scalar::Kind::string;
    if (!key_type_ || value.kind == Scalar::Kind::absent || is_string != has_strings()) return {};
    if (is_string) {
        const auto known = string_keys_.find(value.string);
        return known != string_keys_.end() ? std::optional{known->second} : std::nullopt;
    }
    const Scalar converted = nearest_of_kind(kind_, value);
    return std::is_eq(order(converted, value)) ? std::optional{key_of_number(converted)} : std::nullopt;
}

Key KeyCodec::acquire(const Scalar& value) {
    if (!has_strings()) return key_of_number(value);
    if (const std::optional<Key> known = convert_and_find(value)) return *known;
    if (free_keys_.empty()) {
        free_keys_.push_back(strings_.size());
        strings_.emplace_back();
    }
    const Key key = free_keys_.back();
    free_keys_.pop_back();
    strings_[static_cast<std::size_t>(key)] =
        &string_keys_.emplace(Text{value.string, strings_.get_allocator()}, key).first->first;
    characters_ += value.string.size();
    return key;
}

void KeyCodec::release(Key key) {
    if (!has_strings()) return;
    characters_ -= strings_[static_cast<std::size_t>(key)]->size();
    string_keys_.erase(string_keys_.find(*strings_[static_cast<std::size_t>(key)]));
    free_keys_.push_back(key);
}

}  // namespace kith::detail::engine
