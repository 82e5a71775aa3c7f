// Reads a world file of either format, or what flecs writes, into a world: wholly or not at all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kith/core/callback.hpp"
#include "kith/core/entity.hpp"
#include "kith/core/result.hpp"
#include "kith/serialization/migration.hpp"

namespace kith {

class World;

/// How deep arrays and objects may nest in a file or a value.
inline constexpr std::size_t max_json_depth = 256;
/// The most bytes in a file.
inline constexpr std::size_t max_file_size = (std::size_t{1} << 31U) - 1;

/// A component, or any other named entity, whose path has changed since the file was saved.
struct Rename {
    std::string old_path;
    std::string path;
};

/// A field, or a constant of an enum, whose name has changed since the file was saved.
struct FieldRename {
    /// The present path of its type.
    std::string type;
    std::string old_name;
    std::string name;
};

/// How to bring an older file up to date.
struct LoadOptions {
    std::vector<Rename> renames;
    std::vector<FieldRename> field_renames;
    /// The present version of your data. If it is given, a file of a later one is refused.
    std::optional<std::uint32_t> version;
    /// Called for each component value of a file older than `version`, or of any file if that is not given. It must
    /// not edit the world.
    Callback<void(Migration&)> migrate;
    /// Whether the world's C++ types keep the traits that they have. Any other that the file gives them is dropped.
    bool keep_traits = false;
    /// The most memory that the file's values may take. By default 256 MiB, plus 64 times the file's size.
    std::optional<std::size_t> max_value_bytes;
};

/// What a file was: kith's JSON, that of flecs, or kith's binary format.
enum class FileFormat { kith, flecs, binary };

/// The entity that an `id` of the file became.
struct LoadedId {
    std::uint64_t id = 0;
    Entity entity;
};

/// What a load did.
struct LoadReport {
    FileFormat format = FileFormat::kith;
    /// The version of the data, as given to the save; 0 if none was.
    std::uint32_t version = 0;
    /// The entity of each record, in the file's order.
    std::vector<Entity> entities;
    /// Sorted by id. With `kept_handles` it leaves out the ids that follow from a handle, which `entity` still finds.
    std::vector<LoadedId> ids;
    /// How many entities are new, and how many records updated one that the world had.
    std::size_t created = 0;
    std::size_t updated = 0;
    /// What the world could not keep, one line for each kind of thing, such as "field Health.shield (12 times)".
    std::vector<std::string> dropped;
    /// What a file from flecs left unsaid, one line for each guess, such as "the layout of Aim: {at: entity}".
    std::vector<std::string> guessed = {};
    /// Whether a binary file went into a fresh world with its handles, its free list, and its order of rows and pairs.
    bool kept_handles = false;
    /// Whether tables also come in the order that they did, as C++ types were registered in the same order. The same
    /// operations then do to this world what they do to the one that was saved.
    bool exact = false;
    /// The entities of the records that have the key "instance".
    std::vector<Entity> instances = {};

    /// The entity that an `id` became, or null.
    [[nodiscard]] Entity entity(std::uint64_t id) const;
};

/// Merges a file's bytes into a world: named entities are updated, unnamed ones are new. An error changes nothing.
/// The format is known by the content.
Result<LoadReport> from_bytes(World& world, std::string_view bytes, const LoadOptions& options = {});

/// As `from_bytes`, for the file at a UTF-8 path.
Result<LoadReport> load_file(World& world, std::string_view path, const LoadOptions& options = {});

/// The same as `from_bytes`.
Result<LoadReport> from_json(World& world, std::string_view text, const LoadOptions& options = {});

/// The same as `load_file`.
Result<LoadReport> load_json(World& world, std::string_view path, const LoadOptions& options = {});

}  // namespace kith
