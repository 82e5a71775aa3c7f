#include "delta/value_store.hpp"

#include <algorithm>
#include <cstring>
#include <string>

namespace kith::detail::changes {

ValueStore::~ValueStore() {
    for (const Value object : objects_) object.type->destroy(object.data);
}

// Each block is half of all before it, so at most a third is wasted.
void* ValueStore::allocate(std::size_t size, std::size_t alignment) {
    if (!free_ || !std::align(alignment, size, free_, free_bytes_)) {
        constexpr std::size_t least_block = 256;
        const std::size_t block = std::max({size, least_block, block_bytes_ / 2});
        free_ = blocks_.emplace_back(block, std::max(alignment, alignof(std::max_align_t))).data();
        free_bytes_ = block;
        block_bytes_ += block;
    }
    free_bytes_ -= size;
    return std::exchange(free_, at_offset(free_, size));
}

// Room in the list comes first, so that an object which has been made is sure to be destroyed.
Value ValueStore::place(const Type& type, FunctionRef<void(void*)> construct) {
    const Value value{&type, allocate(type.size(), type.alignment())};
    if (!type.trivial() && objects_.size() == objects_.capacity()) objects_.reserve(2 * objects_.size() + 1);
    construct(value.data);
    if (!type.trivial()) objects_.push_back(value);
    return value;
}

Value ValueStore::make(const Type& type) {
    return place(type, [&](void* at) { type.construct(at); });
}

Value ValueStore::copy(Value original) {
    if (!original) return {};
    const Type& type = *original.type;
    if (type.trivial())
        return {&type, std::memcpy(allocate(type.size(), type.alignment()), original.data, type.size())};
    if (!type.copyable()) return {};
    return place(type, [&](void* at) { type.copy(at, original.data); });
}

Value ValueStore::copy_as(const Type& type, Value original) {
    return !original || original.type == &type ? copy(original) : rebuild_as(type, original);
}

Value ValueStore::rebuild_as(const Type& type, Value original) {
    if (!type.default_constructible() && !type.trivial()) return {};
    bool is_whole = true;
    const Value value = place(type, [&](void* at) { is_whole = convert(type, at, *original.type, original.data); });
    return is_whole ? value : Value{};
}

std::string_view ValueStore::keep(std::string_view text) {
    if (text.empty()) return {};
    char* const kept = static_cast<char*>(allocate(text.size(), 1));
    return {kept, text.copy(kept, text.size())};
}

void ValueStore::hold(const std::shared_ptr<const TypeRegistry>& types) {
    if (std::ranges::find(types_, types) == types_.end()) types_.push_back(types);
}

void ValueStore::hold_types_of(const ValueStore& other) {
    for (const auto& types : other.types_) hold(types);
}

void ValueStore::enlist(const std::shared_ptr<ValueKeeper>& keeper) const {
    for (const auto& types : types_) {
        if (ValueKeepers* keepers = types->keepers()) keepers->add(keeper);
    }
}

bool ValueStore::has_objects_in(const Retyping& retyping) const {
    return std::ranges::any_of(objects_, [&](Value object) { return retyping.replaces(object.type); });
}

std::size_t ValueStore::bytes() const {
    std::size_t total = sizeof *this + block_bytes_ + objects_.capacity() * sizeof(Value);
    std::vector<Value> pending = objects_;
    while (!pending.empty()) {
        const Value value = pending.back();
        const Type& type = *value.type;
        pending.pop_back();
        if (type.trivial()) continue;
        if (type.kind() == TypeKind::string) total += static_cast<const std::string*>(value.data)->size();
        for (const Field& field : type.fields()) pending.push_back(value.part(field));
        if (!type.is_container() && type.kind() != TypeKind::array) continue;
        if (type.is_container())
            total += type.length(value.data) * (type.element()->size() + (type.key() ? type.key()->size() : 0));
        if (type.element()->trivial()) continue;
        type.each(value.data, [&](const void*, const void* element) {
            pending.push_back({type.element(), const_cast<void*>(element)});
        });
    }
    return total;
}

}  // namespace kith::detail::changes
