// Grows, copies and frees the containers of run-time types.
#include "runtime_container.hpp"

#include <new>

namespace kith::detail {
namespace {

void* slot(const Type& type, void* values, std::size_t index) { return at_offset(values, index * type.size()); }

void* regrow(const Type& type, void* values, std::size_t size, std::size_t capacity) {
    void* grown = ::operator new(capacity * type.size(), std::align_val_t{type.alignment()});
    for (std::size_t i = 0; i < size; ++i) type.relocate(slot(type, grown, i), slot(type, values, i));
    ::operator delete(values, std::align_val_t{type.alignment()});
    return grown;
}

void release(const Type& type, void* values, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i) type.destroy(slot(type, values, i));
    ::operator delete(values, std::align_val_t{type.alignment()});
}

void reserve(const Type& type, RuntimeContainer& self, std::size_t capacity) {
    self.elements = regrow(*type.element(), self.elements, self.size, capacity);
    if (type.key()) self.keys = regrow(*type.key(), self.keys, self.size, capacity);
    self.capacity = capacity;
}

std::size_t length(const void* container) { return static_cast<const RuntimeContainer*>(container)->size; }

void each(const Type& type, const void* container, ElementVisitor visit) {
    const auto& self = *static_cast<const RuntimeContainer*>(container);
    for (std::size_t i = 0; i < self.size; ++i) {
        visit(type.key() ? slot(*type.key(), self.keys, i) : nullptr, slot(*type.element(), self.elements, i));
    }
}

void clear(const Type& type, void* container) {
    auto& self = *static_cast<RuntimeContainer*>(container);
    if (self.capacity == 0) return;
    release(*type.element(), self.elements, self.size);
    if (type.key()) release(*type.key(), self.keys, self.size);
    self = {};
}

void insert(const Type& type, void* container, void* key, void* element) {
    auto& self = *static_cast<RuntimeContainer*>(container);
    if (type.kind() == TypeKind::optional) clear(type, container);
    if (self.size == self.capacity) reserve(type, self, self.capacity == 0 ? 1 : self.capacity * 2);
    type.element()->move(slot(*type.element(), self.elements, self.size), element);
    if (type.key()) type.key()->move(slot(*type.key(), self.keys, self.size), key);
    ++self.size;
}

}  // namespace

const ContainerOps RuntimeContainer::ops{&length, &each, &clear, &insert};

void RuntimeContainer::copy(const Type& type, void* to, const void* from) {
    auto& self = *::new (to) RuntimeContainer;
    if (length(from) != 0) reserve(type, self, length(from));
    each(type, from, [&](const void* key, const void* element) {
        type.element()->copy(slot(*type.element(), self.elements, self.size), element);
        if (key) type.key()->copy(slot(*type.key(), self.keys, self.size), key);
        ++self.size;
    });
}

}  // namespace kith::detail
