// A value outside the world: one that is about to move in, or has been taken out.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include "kith/core/detail/memory.hpp"
#include "kith/core/type.hpp"
#include "kith/relations/detail/initializer.hpp"

namespace kith::detail {

/// Constructs a value in raw memory.
void construct(const Type& type, void* at, const Initializer& value);

/// Owns one value of a movable type, or none.
class HeldValue {
public:
    HeldValue() = default;
    /// The value goes in `room` if it fits, and else on the heap. `room` is aligned to a cache line.
    HeldValue(const Type& type, const Initializer& value, std::span<std::byte> room = {});
    HeldValue(HeldValue&& other) noexcept
        : type_{other.type_}, value_{std::exchange(other.value_, nullptr)}, memory_{std::move(other.memory_)} {}
    HeldValue& operator=(HeldValue&&) = delete;
    ~HeldValue() {
        if (value_) type_->destroy(value_);
    }

    [[nodiscard]] void* get() const { return value_; }
    /// Gives the value up to an edit. Without a value, it asks for the default.
    [[nodiscard]] Initializer moving() const { return value_ ? Initializer::moving(value_) : Initializer{}; }

private:
    const Type* type_ = nullptr;
    void* value_ = nullptr;
    Memory memory_;
};

/// Room on the stack for most values.
struct alignas(cache_line) ValueRoom {
    std::byte bytes[2 * cache_line];
};

}  // namespace kith::detail
