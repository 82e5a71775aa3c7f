// Writes a value as JSON, by reflection.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "json/json_writer.hpp"
#include "kith/core/type.hpp"

namespace kith::detail::files {

/// Always writes valid JSON, with null for what it cannot express, and remembers the first such place.
class ValueWriter {
public:
    /// The text that refers to an entity, good until the next call; empty for one that is to be written as null.
    using Reference = FunctionRef<std::string_view(Entity)>;

    ValueWriter(JsonWriter& out, Reference reference) : out_{out}, reference_{reference} {}

    void write(const Type& type, const void* value);
    /// Why a value would not read back, starting with the way to the field, as in ".items[2].name: ...".
    [[nodiscard]] const std::optional<Error>& fault() const { return fault_; }

private:
    void write_part(std::string_view field, std::size_t index, const Type& type, const void* value);
    void write_integer(const Type& type, std::int64_t number);
    void write_enum(const Type& type, std::int64_t number);
    void write_flags(const Type& type, std::int64_t bits);
    void write_composite(const Type& type, const void* value);
    void write_optional(const Type& type, const void* value);
    void write_map(const Type& type, const void* map);
    void note_fault(ErrorCode code, std::string_view message);

    JsonWriter& out_;
    Reference reference_;
    std::optional<Error> fault_;
};

/// Whether a value of the type can be written as null. An optional of one is written as an array of one.
[[nodiscard]] bool is_nullable(const Type& type);

}  // namespace kith::detail::files
