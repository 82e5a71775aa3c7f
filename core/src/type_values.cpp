// Compares, hashes and remaps values by reflection.
#include <algorithm>
#include <cstring>
#include <set>
#include <unordered_map>
#include <utility>

#include "kith/core/detail/native_type.hpp"
#include "kith/core/type.hpp"
#include "values.hpp"

namespace kith {

using detail::at_offset;
using detail::Boxed;
using detail::encoded;

namespace {

std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U + 1;
    return hash ^ (hash >> 29U);
}

std::uint64_t hash_bytes(const void* bytes, std::size_t size) {
    std::uint64_t hash = size;
    for (std::size_t i = 0; i < size; ++i) hash = mix(hash, static_cast<const unsigned char*>(bytes)[i]);
    return hash;
}

// Both zeroes hash alike, as a type's own `==` calls them equal.
template <class Float>
std::uint64_t hash_float(const void* value) {
    return *static_cast<const Float*>(value) == 0 ? 0 : hash_bytes(value, sizeof(Float));
}

bool equal_sequences(const Type& type, const void* a, const void* b) {
    // A bool may be a temporary, so it is swapped for one that lasts.
    static constexpr bool yes = true;
    static constexpr bool no = false;
    const bool bools = type.element()->kind() == TypeKind::boolean;
    std::vector<const void*> elements;
    type.each(a, [&](const void*, const void* element) {
        if (bools) element = *static_cast<const bool*>(element) ? &yes : &no;
        elements.push_back(element);
    });
    bool equal = true;
    auto next = elements.begin();
    type.each(b, [&](const void*, const void* element) { equal = equal && type.element()->equal(*next++, element); });
    return equal;
}

bool equal_maps(const Type& type, const void* a, const void* b) {
    std::unordered_multimap<std::uint64_t, std::pair<const void*, const void*>> entries;
    type.each(a, [&](const void* key, const void* element) {
        entries.emplace(type.key()->hash(key), std::pair{key, element});
    });
    bool equal = true;
    type.each(b, [&](const void* key, const void* element) {
        const auto [first, last] = entries.equal_range(type.key()->hash(key));
        equal = equal && std::any_of(first, last, [&](const auto& entry) {
                    return type.key()->equal(entry.second.first, key) &&
                           type.element()->equal(entry.second.second, element);
                });
    });
    return equal;
}

// Each element of `b` uses up an equal one of `a`, as a multiset may have several.
bool equal_sets(const Type& type, const void* a, const void* b) {
    const Type& element_type = *type.element();
    std::unordered_multimap<std::uint64_t, const void*> unused;
    type.each(a, [&](const void*, const void* element) { unused.emplace(element_type.hash(element), element); });
    type.each(b, [&](const void*, const void* element) {
        const auto [first, last] = unused.equal_range(element_type.hash(element));
        const auto twin =
            std::find_if(first, last, [&](const auto& entry) { return element_type.equal(entry.second, element); });
        if (twin != last) unused.erase(twin);
    });
    return unused.empty();
}

// A set's elements cannot change in place, so they are moved out and put back.
void map_set(const Type& type, void* set, FunctionRef<Entity(Entity)> replacement) {
    const Type& element_type = *type.element();
    std::vector<Boxed> elements;
    elements.reserve(type.length(set));
    type.each(set, [&](const void*, const void* element) {
        void* taken = elements.emplace_back(element_type).get();
        element_type.destroy(taken);
        element_type.move(taken, const_cast<void*>(element));
    });
    type.clear(set);
    for (const Boxed& element : elements) {
        element_type.map_entities(element.get(), replacement);
        type.insert(set, nullptr, element.get());
    }
}

// Keys cannot change in place. Of keys that become equal, the first is kept.
void map_keys(const Type& type, void* map, FunctionRef<Entity(Entity)> replacement) {
    const Type& key_type = *type.key();
    Boxed rebuilt{type};
    std::vector<Boxed> keys;
    std::unordered_multimap<std::uint64_t, const void*> seen;
    type.each(map, [&](const void* old_key, const void* element) {
        keys.emplace_back(key_type).assign(old_key);
        void* key = keys.back().get();
        key_type.map_entities(key, replacement);
        const std::uint64_t hash = key_type.hash(key);
        const auto [first, last] = seen.equal_range(hash);
        if (std::any_of(first, last, [&](const auto& other) { return key_type.equal(other.second, key); })) return;
        seen.emplace(hash, key);
        const Boxed inserted{key_type};
        inserted.assign(key);
        type.insert(rebuilt.get(), inserted.get(), const_cast<void*>(element));
    });
    type.destroy(map);
    type.move(map, rebuilt.get());
}

bool may_hold_entities(const Type& type) { return type.kind() == TypeKind::entity || type.kind() > TypeKind::flags; }

const Type& stored_as(const Type& type) { return type.kind() == TypeKind::codec ? stored_as(*type.element()) : type; }

bool same_constants(const Type& a, const Type& b) {
    return a.constants().size() == b.constants().size() &&
           std::ranges::all_of(a.constants(), [&](const Constant& constant) { return b.constant(constant.name); });
}

}  // namespace

bool Type::equal(const void* a, const void* b) const {
    if (native_ && native_->equal && !(container_ && container_->is_pointer)) return native_->equal(a, b);
    if (is_set()) return length(a) == length(b) && equal_sets(*this, a, b);
    switch (kind_) {
        case TypeKind::string: return *static_cast<const std::string*>(a) == *static_cast<const std::string*>(b);
        case TypeKind::structure:
            return std::ranges::all_of(fields_, [=](const Field& field) {
                return field.type->equal(at_offset(a, field.offset), at_offset(b, field.offset));
            });
        case TypeKind::array:
        case TypeKind::list:
        case TypeKind::optional: return length(a) == length(b) && equal_sequences(*this, a, b);
        case TypeKind::map: return length(a) == length(b) && equal_maps(*this, a, b);
        case TypeKind::codec: return element_->equal(encoded(*this, a).get(), encoded(*this, b).get());
        default: return trivial_ && std::memcmp(a, b, size_) == 0;
    }
}

std::uint64_t Type::hash(const void* value) const {
    std::uint64_t hash = 0;
    if (is_set()) {  // A sum, so that the order of elements does not matter.
        each(value, [&](const void*, const void* element) { hash += mix(0, element_->hash(element)); });
        return hash;
    }
    switch (kind_) {
        case TypeKind::f32: return hash_float<float>(value);
        case TypeKind::f64: return hash_float<double>(value);
        case TypeKind::string: {
            const auto& text = *static_cast<const std::string*>(value);
            return hash_bytes(text.data(), text.size());
        }
        case TypeKind::structure:
            for (const Field& field : fields_) hash = mix(hash, field.type->hash(at_offset(value, field.offset)));
            return hash;
        case TypeKind::array:
        case TypeKind::list:
        case TypeKind::optional:
            each(value, [&](const void*, const void* element) { hash = mix(hash, element_->hash(element)); });
            return hash;
        case TypeKind::map:  // A sum, so that the order of entries does not matter.
            each(value, [&](const void* key, const void* element) {
                hash += mix(mix(0, key_->hash(key)), element_->hash(element));
            });
            return hash;
        case TypeKind::codec: return element_->hash(encoded(*this, value).get());
        case TypeKind::opaque: return 0;
        default: return hash_bytes(value, size_);
    }
}

void Type::map_entities(void* value, FunctionRef<Entity(Entity)> replacement) const {
    if (kind_ == TypeKind::entity) {
        if (auto& entity = *static_cast<Entity*>(value)) entity = replacement(entity);
    } else if (kind_ == TypeKind::structure) {
        for (const Field& field : fields_) field.type->map_entities(at_offset(value, field.offset), replacement);
    } else if (kind_ == TypeKind::codec) {
        if (!may_hold_entities(*element_) || !has_entities()) return;
        const Boxed stored = encoded(*this, value);
        element_->map_entities(stored.get(), replacement);
        static_cast<void>(decode(stored.get(), value));  // A codec that refuses keeps its value.
    } else if (is_set()) {
        if (may_hold_entities(*element_) && has_entities()) map_set(*this, value, replacement);
    } else if (element_ && may_hold_entities(*element_)) {
        each(value, [&](const void*, const void* element) {
            element_->map_entities(const_cast<void*>(element), replacement);
        });
    }
    if (key_ && may_hold_entities(*key_) && key_->has_entities()) map_keys(*this, value, replacement);
}

bool same_shape(const Type& a, const Type& b) {
    std::set<std::pair<const Type*, const Type*>> seen;
    std::vector<std::pair<const Type*, const Type*>> pending{{&a, &b}};
    while (!pending.empty()) {
        const Type& left = stored_as(*pending.back().first);
        const Type& right = stored_as(*pending.back().second);
        pending.pop_back();
        if (!seen.emplace(&left, &right).second) continue;
        if (left.kind() != right.kind() || !left.reflected() || left.count() != right.count()) return false;
        if (left.fields().size() != right.fields().size() || !same_constants(left, right)) return false;
        for (const Field& field : left.fields()) {
            const Field* other = right.field(field.name);
            if (!other) return false;
            pending.emplace_back(field.type, other->type);
        }
        if (left.element() && !left.is_enum()) pending.emplace_back(left.element(), right.element());
        if (left.key()) pending.emplace_back(left.key(), right.key());
    }
    return true;
}

}  // namespace kith
