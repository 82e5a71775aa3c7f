// Values outside any world.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "kith/core/detail/memory.hpp"
#include "kith/core/detail/retyping.hpp"

namespace kith::detail::changes {

/// An object and its type, or nothing.
struct Value {
    const Type* type = nullptr;
    void* data = nullptr;

    explicit operator bool() const { return data != nullptr; }
    /// One of its fields.
    [[nodiscard]] Value part(const Field& field) const { return {field.type, at_offset(data, field.offset)}; }
};

/// Owns values and texts, which never move, until it ends.
class ValueStore {
public:
    ValueStore() = default;
    ValueStore(const ValueStore&) = delete;
    ValueStore& operator=(const ValueStore&) = delete;
    ~ValueStore();

    /// The default value.
    Value make(const Type& type);
    /// A copy; nothing if there is no value, or its type cannot be copied.
    Value copy(Value original);
    /// The value in a type of the same shape; nothing if that type cannot hold it.
    Value copy_as(const Type& type, Value original);
    /// The same, always from its reflected parts.
    Value rebuild_as(const Type& type, Value original);
    std::string_view keep(std::string_view text);

    /// Keeps types alive for as long as the values.
    void hold(const std::shared_ptr<const TypeRegistry>& types);
    void hold_types_of(const ValueStore& other);
    /// Has a keeper told when any of the types that it holds is replaced.
    void enlist(const std::shared_ptr<ValueKeeper>& keeper) const;
    /// Whether it has yet to destroy a value of a replaced type.
    [[nodiscard]] bool has_objects_in(const Retyping& retyping) const;

    /// The memory that it takes, with what its values' reflected strings and containers hold. It walks those.
    [[nodiscard]] std::size_t bytes() const;

private:
    void* allocate(std::size_t size, std::size_t alignment);
    Value place(const Type& type, FunctionRef<void(void*)> construct);

    std::vector<std::shared_ptr<const TypeRegistry>> types_;
    std::vector<Memory> blocks_;
    void* free_ = nullptr;  // in the last block
    std::size_t free_bytes_ = 0;
    std::size_t block_bytes_ = 0;
    std::vector<Value> objects_;  // those with a destructor
};

}  // namespace kith::detail::changes
