#include "kith/relations/detail/held_value.hpp"

namespace kith::detail {

void construct(const Type& type, void* at, const Initializer& value) {
    switch (value.kind) {
        case Initializer::Kind::move: return type.move(at, value.object);
        case Initializer::Kind::copy: return type.copy(at, value.object);
        case Initializer::Kind::build: return value.build(value.object, at);
        case Initializer::Kind::none: return type.construct(at);
    }
}

HeldValue::HeldValue(const Type& type, const Initializer& value, std::span<std::byte> room) : type_{&type} {
    const bool fits = type.size() <= room.size() && type.alignment() <= cache_line;
    if (!fits) memory_ = Memory{type.size(), type.alignment()};
    void* at = fits ? room.data() : memory_.data();
    construct(type, at, value);
    value_ = at;
}

}  // namespace kith::detail
