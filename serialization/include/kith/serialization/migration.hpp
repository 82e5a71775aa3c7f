// One value of an older file, on its way into the present type.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kith/core/reflect.hpp"

namespace kith {

namespace detail {
struct MigrationState;
}

/// The new value starts as its default. After the migration, the saved fields that it did not take are read by name.
class Migration {
public:
    explicit Migration(detail::MigrationState& state) : state_{&state} {}

    /// The version of the data in the file.
    [[nodiscard]] std::uint32_t version() const;
    /// The present type of the component.
    [[nodiscard]] const Type& type() const;
    /// The new value.
    [[nodiscard]] void* data() const;
    /// The new value if it is a `T`, or null.
    template <class T>
    [[nodiscard]] T* value() const {
        const detail::NativeType* native = type().native();
        return native && detail::same_type(*native, detail::native_type<T>) ? static_cast<T*>(data()) : nullptr;
    }

    /// Takes a saved number, bool, string or entity, such as "hp" or "path.0.x". Nothing if there is no such field; a
    /// field of another kind fails the load. An entity is good only for storing in the new value.
    template <detail::PrimitiveType T>
    std::optional<T> take(std::string_view field) {
        T taken{};
        return take(field, Type::of(detail::primitive_for<T>()), &taken) ? std::optional<T>{taken} : std::nullopt;
    }
    /// As `take<T>`, into a live value of any type. Returns whether the field was there and was read.
    bool take(std::string_view field, const Type& type, void* value);
    /// Discards a saved field of any kind.
    void drop(std::string_view field);
    /// Fails the load.
    void refuse(std::string message);

private:
    detail::MigrationState* state_;
};

}  // namespace kith
