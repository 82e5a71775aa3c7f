// All that a load asks of a file's format once the file is staged: the place of an error, and its values.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "kith/core/callback.hpp"
#include "kith/core/type.hpp"

namespace kith::detail::files {

/// Counts what a load could not keep, by kind.
class DropList {
public:
    void add(const std::string& what) { ++counts_[what]; }
    [[nodiscard]] std::vector<std::string> lines() const;

private:
    std::map<std::string, std::size_t> counts_;
};

/// How the types of a file differ from those that its values are read into.
struct TypeChanges {
    /// The file's own layout of a type that the world already had. A field that only it has is dropped.
    std::unordered_map<const Type*, const Type*> saved;
    /// For a type, the present name of each renamed field or constant.
    std::unordered_map<const Type*, std::map<std::string_view, std::string_view>> renamed;
};

/// The memory that values may take, unless the options say otherwise. A load adds to it for the size of its file.
inline constexpr std::size_t default_value_bytes = std::size_t{256} << 20U;

/// What reading values needs from the load, and what it reports back.
struct ValueContext {
    /// Counts new values against `bytes_left`. Refuses those that are over that, or that have no default.
    Result<> reserve(const Type& type, std::size_t count = 1);

    /// The entity at a path. Its error needs no position.
    FunctionRef<Result<Entity>(std::string_view path)> find_entity;
    std::size_t bytes_left = default_value_bytes;
    TypeChanges changes;
    /// Receives a path within the value, as in ".shield", for each field that could not be kept.
    std::vector<std::string> dropped_fields;
    /// The entity of one of the staged file's references, for a format that has no paths.
    Callback<Entity(std::uint32_t reference)> entity_of;
};

/// A file's values, each known by the number in its `StagedId`. A message starts with the path of the field, as in
/// ".items[2].name: ...".
class SavedValues {
public:
    virtual ~SavedValues() = default;

    /// Whether the value holds nothing, so that a tag may have it.
    [[nodiscard]] virtual bool is_empty(std::uint32_t value) const = 0;
    /// Its place in the file, for `FileSource::error_at`.
    [[nodiscard]] virtual std::uint32_t offset(std::uint32_t value) const = 0;
    /// Reads into a live value. Fields that the file lacks, and those that were taken or skipped, stay as they are.
    virtual Result<> read(std::uint32_t value, const Type& type, void* to) = 0;
    /// Reads one field, such as "points.2.x", ahead of `read`. Says whether the value has it.
    virtual Result<bool> take(std::uint32_t value, std::string_view field, const Type& type, void* to) = 0;
    /// Has `read` pass over a field.
    virtual void skip(std::uint32_t value, std::string_view field) = 0;
};

class FileSource {
public:
    virtual ~FileSource() = default;

    /// An error at one of the offsets that staging recorded.
    [[nodiscard]] virtual Error error_at(std::uint32_t offset, ErrorCode code, std::string message) const = 0;
    /// Hands over the values. Call it once: their memory is freed with the result.
    [[nodiscard]] virtual std::unique_ptr<SavedValues> open_values(ValueContext& context) = 0;
};

}  // namespace kith::detail::files
