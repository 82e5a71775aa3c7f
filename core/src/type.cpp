// The life of a value: C++ types use their own special members, and run-time types interpret their layout.
#include "kith/core/type.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <unordered_set>

#include "kith/core/buffer.hpp"
#include "kith/core/reflect.hpp"
#include "runtime_container.hpp"

namespace kith {

using detail::at_offset;
using detail::RuntimeContainer;

namespace {

template <class... T>
std::array<Type, sizeof...(T)> make_primitives() {
    return {detail::TypeRegistry::make_primitive(detail::primitive_for<T>(), detail::native_type<T>)...};
}

// Whether `test` holds for `root` or any type in it. Types can hold containers of themselves.
bool any_type_within(const Type& root, bool (*test)(const Type&), bool (*enter)(const Type&)) {
    constexpr std::size_t few = 32;  // so many need no allocation, as each flush of commands asks this
    Buffer<const Type*, few> reached{&root};
    std::unordered_set<const Type*> beyond_few;
    const auto reach = [&](const Type* type) {
        const std::span<const Type*> first_few{reached.data(), std::min(reached.size(), few)};
        if (!type || std::ranges::find(first_few, type) != first_few.end()) return;
        if (reached.size() < few || beyond_few.insert(type).second) reached.push_back(type);
    };
    for (std::size_t next = 0; next < reached.size();) {  // the list grows meanwhile
        const Type& type = *reached[next++];
        if (test(type)) return true;
        if (!enter(type)) continue;
        for (const Field& field : type.fields()) reach(field.type);
        reach(type.element());
        reach(type.key());
    }
    return false;
}

template <class T>
T load(const void* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

template <class T>
void store(void* to, std::int64_t number) {
    const auto value = static_cast<T>(number);
    std::memcpy(to, &value, sizeof value);
}

template <class Item, class Test>
const Item* find_in(const std::vector<Item>& items, Test test) {
    const auto found = std::find_if(items.begin(), items.end(), test);
    return found == items.end() ? nullptr : &*found;
}

}  // namespace

std::string_view kind_name(TypeKind kind) {
    static constexpr std::array<std::string_view, 22> names{
        "bool",   "i8",     "i16",  "i32",   "i64",    "u8",    "u16",  "u32",      "u64", "f32",   "f64",
        "string", "entity", "enum", "flags", "struct", "array", "list", "optional", "map", "codec", "opaque"};
    return names[static_cast<std::size_t>(kind)];
}

const Type& Type::of(Primitive primitive) {
    // Never destroyed, as a world with static storage may outlive it.
    static const auto* const primitives = new std::array{
        make_primitives<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                        std::uint32_t, std::uint64_t, float, double, std::string, Entity>()};
    return (*primitives)[static_cast<std::size_t>(primitive)];
}

bool Type::copyable() const {
    if (trivial_ || native_) return trivial_ || native_->copy != nullptr;
    return !any_type_within(
        *this, [](const Type& type) { return type.native_ && !type.copyable(); },
        [](const Type& type) { return !type.native_; });
}

bool Type::has_entities() const {
    return any_type_within(
        *this, [](const Type& type) { return type.kind_ == TypeKind::entity; }, [](const Type&) { return true; });
}

const Field* Type::field(std::string_view name) const {
    return find_in(fields_, [name](const Field& field) { return field.name == name; });
}

const Constant* Type::constant(std::string_view name) const {
    return find_in(constants_, [name](const Constant& constant) { return constant.name == name; });
}

const Constant* Type::constant(std::int64_t value) const {
    return find_in(constants_, [value](const Constant& constant) { return constant.value == value; });
}

// Visits the type and offset of each thing that a run-time type holds by value. A run-time string or entity is an
// alias, whose only part is the primitive.
template <class Visit>
void Type::each_part(Visit visit) const {
    if (kind_ <= TypeKind::entity) visit(of(static_cast<Primitive>(kind_)), 0);
    for (const Field& field : fields_) visit(*field.type, field.offset);
    for (std::size_t i = 0; i < count_; ++i) visit(*element_, i * element_->size_);
}

void Type::construct(void* at) const {
    if (size_ == 0) return;
    if (native_ && native_->construct) return native_->construct(at);
    std::memset(at, 0, size_);
    if (native_) return;
    if (container_) ::new (at) RuntimeContainer;
    each_part([at](const Type& part, std::size_t offset) { part.construct(at_offset(at, offset)); });
}

void Type::destroy(void* value) const {
    if (trivial_ || size_ == 0) return;
    if (native_) return native_->destroy ? native_->destroy(value) : void();
    if (container_) return clear(value);
    each_part([value](const Type& part, std::size_t offset) { part.destroy(at_offset(value, offset)); });
}

void Type::copy(void* to, const void* from) const {
    if (size_ == 0) return;
    if (trivial_) return void(std::memcpy(to, from, size_));
    if (native_) return native_->copy(to, from);
    if (container_) return RuntimeContainer::copy(*this, to, from);
    each_part([=](const Type& part, std::size_t offset) { part.copy(at_offset(to, offset), at_offset(from, offset)); });
}

void Type::move(void* to, void* from) const {
    if (trivial_ || size_ == 0) return copy(to, from);
    if (native_) return native_->move(to, from);
    if (container_) return void(::new (to) RuntimeContainer{std::exchange(*static_cast<RuntimeContainer*>(from), {})});
    each_part([=](const Type& part, std::size_t offset) { part.move(at_offset(to, offset), at_offset(from, offset)); });
}

void Type::relocate(void* to, void* from) const {
    move(to, from);
    destroy(from);
}

std::int64_t Type::integer(const void* value) const {
    const bool sign = (is_enum() ? element_ : this)->is_signed();
    switch (size_) {
        case 1: return sign ? std::int64_t{load<std::int8_t>(value)} : load<std::uint8_t>(value);
        case 2: return sign ? std::int64_t{load<std::int16_t>(value)} : load<std::uint16_t>(value);
        case 4: return sign ? std::int64_t{load<std::int32_t>(value)} : load<std::uint32_t>(value);
        default: return load<std::int64_t>(value);
    }
}

void Type::set_integer(void* value, std::int64_t number) const {
    switch (size_) {
        case 1: return store<std::uint8_t>(value, number);
        case 2: return store<std::uint16_t>(value, number);
        case 4: return store<std::uint32_t>(value, number);
        default: return store<std::int64_t>(value, number);
    }
}

bool Type::fits(std::int64_t number, bool negative) const {
    const bool sign = (is_enum() ? element_ : this)->is_signed();
    if (sign ? negative != (number < 0) : negative) return false;
    std::int64_t held = 0;
    set_integer(&held, number);
    return integer(&held) == number;
}

std::size_t Type::length(const void* value) const { return container_ ? container_->length(value) : count_; }

void Type::each(const void* value, ElementVisitor visit) const {
    if (container_) return container_->each(*this, value, visit);
    for (std::size_t i = 0; i < count_; ++i) visit(nullptr, at_offset(value, i * element_->size_));
}

detail::Boxed::Boxed(const Type& type, const void* original)
    : type_{&type}, value_{::operator new(std::max(type.size(), std::size_t{1}), std::align_val_t{type.alignment()})} {
    if (original) {
        type.copy(value_, original);
    } else {
        type.construct(value_);
    }
}

detail::Boxed::~Boxed() {
    if (!value_) return;
    type_->destroy(value_);
    ::operator delete(value_, std::align_val_t{type_->alignment()});
}

}  // namespace kith
