// Values of any reflected type as bytes, the same on every platform.
//
//     number, enum, flags   little-endian, at its own width       struct, array   its parts, with no padding
//     bool                  0 or 1                                list            a varint count, then the elements
//     string                a varint length, then UTF-8           optional        0, or 1 and the element
//     entity                a varint: 0, or the caller's number   map             a count, then each key and element
//     codec                 what it stores
//
// The entries of a map, and those of a set that has no order of its own, are sorted by their bytes. Values nest as
// deeply as they may in a JSON file, so that either form can hold whatever the other does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "kith/core/callback.hpp"
#include "kith/core/type.hpp"
#include "kith/serialization/detail/bytes.hpp"

namespace kith::detail {

class ValueEncoder {
public:
    /// The number that stands for an entity which is not null. 0 writes it as null.
    using NumberOf = FunctionRef<std::uint64_t(Entity)>;

    /// Both must outlive it.
    ValueEncoder(ByteWriter& out, NumberOf number_of) : out_{out}, number_of_{number_of} {}

    /// An error says why the value would not read back, and starts with the path of the field, as in
    /// ".items[2].name: ...". All that can be written is written even so.
    Result<> write(const Type& type, const void* value);

private:
    struct Entry {
        std::size_t start;
        std::size_t key_end;
        std::size_t end;
    };

    void write_part(const Type& type, const void* value, unsigned depth);
    void write_inner(std::string_view field, std::size_t index, const Type& type, const void* value, unsigned depth);
    void write_scalar(const Type& type, const void* value);
    void write_struct(const Type& type, const void* value, unsigned depth);
    void write_sequence(const Type& type, const void* value, unsigned depth);
    void write_unordered(const Type& type, const void* value, unsigned depth);
    void write_codec(const Type& type, const void* value, unsigned depth);
    void sort_entries(std::vector<Entry>& entries, std::size_t start, bool unique);
    void note_fault(ErrorCode code, const char* why);
    void extend_fault_path(std::string_view field, std::size_t index);

    ByteWriter& out_;
    NumberOf number_of_;
    std::optional<Error> fault_;
};

class ValueDecoder {
public:
    /// The entity for a number other than 0, which may be the null one. Nothing refuses the number.
    using EntityOf = FunctionRef<std::optional<Entity>(std::uint64_t)>;

    /// All three must outlive it. The elements of containers are counted against `memory_left`, in bytes.
    ValueDecoder(ByteReader& in, EntityOf entity_of, std::size_t& memory_left)
        : in_{in}, entity_of_{entity_of}, memory_left_{memory_left} {}

    /// Assigns every reflected part of a live value. On a fault it returns false, `in` has failed and says why, and the
    /// value is partly assigned but can be destroyed.
    bool read(const Type& type, void* value);

private:
    void read_part(const Type& type, void* value, unsigned depth);
    void read_scalar(const Type& type, void* value);
    void read_entity(Entity& entity);
    void read_struct(const Type& type, void* value, unsigned depth);
    void read_list(const Type& type, void* value, unsigned depth);
    void read_map(const Type& type, void* value, unsigned depth);
    void read_codec(const Type& type, void* value, unsigned depth);
    void decode(const Type& codec, const void* stored, void* value);
    bool reserve(const Type& type, std::uint64_t count);

    ByteReader& in_;
    EntityOf entity_of_;
    std::size_t& memory_left_;
    std::size_t entities_read_ = 0;
};

/// Whether what is written of one type reads as the other: the same fields in the same order, and the same constants.
[[nodiscard]] bool same_encoding(const Type& a, const Type& b);

/// Copies values that are only numbers, bools and enums, as `ValueEncoder` would write them, but with no walk of the
/// type. A column of a type without padding is one `memcpy`.
class PackedLayout {
public:
    /// Nothing for a type that holds anything else, or is not trivial.
    [[nodiscard]] static std::optional<PackedLayout> of(const Type& type);

    /// The bytes that a value is written as.
    [[nodiscard]] std::size_t size() const { return size_; }
    /// Whether those are just its bytes in memory. If not, `unpack` needs live values.
    [[nodiscard]] bool is_dense() const { return runs_.size() == 1 && size_ == stride_ && runs_[0].offset == 0; }

    /// Writes consecutive values to `count * size()` bytes.
    void pack(const void* values, std::size_t count, char* to) const;
    /// Whether such bytes are values: each bool in them must be 0 or 1.
    [[nodiscard]] bool accepts(const char* from, std::size_t count) const;
    /// Reads bytes that it accepts.
    void unpack(const char* from, std::size_t count, void* values) const;

private:
    struct Run {
        std::size_t offset;  // in a value
        std::size_t size;
    };

    bool add(const Type& type, std::size_t offset);

    std::vector<Run> runs_;
    std::vector<std::size_t> bools_;  // their offsets in the packed bytes
    std::size_t size_ = 0;
    std::size_t stride_ = 0;
};

}  // namespace kith::detail
