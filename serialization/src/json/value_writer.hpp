// Writes a value as JSON, by reflection.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "json/json_writer.hpp"
#include "kith/core/type.hpp"
#include "member_index.hpp"

namespace kith::detail::files {

/// Always writes valid JSON, with null for what it cannot express, and remembers the first such place.
///
/// As in `ValueReader`, the functions that recurse keep their frames small.
class ValueWriter {
public:
    /// The text that refers to an entity, good until the next call; empty for one that is to be written as null.
    using PathOf = FunctionRef<std::string_view(Entity)>;

    ValueWriter(JsonWriter& out, PathOf path_of) : out_{out}, path_of_{path_of} {}

    void write(const Type& type, const void* value);
    /// Why a value would not read back, starting with the path of the field, as in ".items[2].name: ...". Success if
    /// none has been written since the last call.
    Result<> take_fault();

private:
    struct MapEntry;

    void write_scalar(const Type& type, const void* value);
    void write_integer(const Type& type, std::int64_t number);
    void write_flags(const Type& type, std::int64_t bits);
    void write_struct(const Type& type, const void* value);
    void write_sequence(const Type& type, const void* value);
    void write_optional(const Type& type, const void* value);
    void write_codec(const Type& type, const void* value);
    void write_set(const Type& type, const void* set);
    void write_map(const Type& type, const void* map);
    void sort_entries(const Type& type, const void* map, std::vector<MapEntry>& entries);
    void write_part(std::string_view field, std::size_t index, const Type& type, const void* value);
    bool open(char bracket);
    void note_fault(ErrorCode code, const char* message);
    void extend_fault_path(std::string_view field, std::size_t index);

    JsonWriter& out_;
    PathOf path_of_;
    std::optional<Error> fault_;
    MemberIndex members_;
    /// In a writer that only spells a map's key for sorting, how deep that map is. Otherwise 0.
    std::size_t depth_of_key_ = 0;
};

/// Whether a list is written in its own order. A set that hashes has no order to keep, and one that sorts by entities
/// will have another in the next world.
[[nodiscard]] bool has_stable_order(const Type& list);

/// Whether a value of the type can be written as null. An optional of one is written as an array of one.
[[nodiscard]] bool is_nullable(const Type& type);

}  // namespace kith::detail::files
