// What a file says, as flat lists, before any name in it is looked up. It is the same for every format.
#pragma once

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kith/core/detail/flat_map.hpp"
#include "kith/core/type_spec.hpp"
#include "kith/serialization/load.hpp"
#include "load/file_source.hpp"

namespace kith::detail::files {

/// Stands for no place in any of the lists below.
inline constexpr std::uint32_t none = ~0U;

/// A place in `StagedFile::references`.
using Ref = std::uint32_t;

/// One way in which the file names an entity. Each is looked up once, however often it is used.
struct Reference {
    std::string_view path;
    std::uint32_t offset = 0;         // of its first use
    std::uint32_t first_user = none;  // the record of its first use
    std::uint32_t record = none;      // the record that it means, instead of a path
};

/// A tag, component or pair of a record.
struct StagedId {
    Ref first;
    Ref second = none;
    std::uint32_t offset = 0;
    std::uint32_t value = none;  // its number in `SavedValues`
};

/// What the file says of one entity.
struct StagedRecord {
    std::string_view name;
    std::optional<std::uint64_t> id;
    Ref parent = none;
    std::uint32_t offset = 0;
    std::uint32_t first_id = 0;  // its ids run from here to those of the next record
};

/// A type's definition. The types that it names have no entity yet, so `spec` has placeholders for them.
struct StagedType {
    [[nodiscard]] static Entity placeholder_for(Ref type) { return {type + 1, 0}; }
    [[nodiscard]] static Ref reference_of(Entity placeholder) { return placeholder.index - 1; }

    Ref entity;
    std::uint32_t offset = 0;
    TypeSpec spec;
    std::vector<Ref> held_by_value;        // the types whose size it needs
    std::set<std::string_view> childless;  // the constants that have no entity
    std::string guess;                     // for the report, if the file did not state the layout
};

/// A component or tag that is switched off.
struct StagedOff {
    std::uint32_t record;
    Ref id;
};

struct StagedOrder {
    std::uint32_t record;
    Ref relation;
    std::vector<Ref> sources;
};

/// A record's "instance". Its `IsA` pair is also among the record's ids.
struct StagedInstance {
    std::uint32_t record;
    Ref base;
    std::uint32_t offset;
};

/// An id of a record's "without".
struct StagedOmission {
    std::uint32_t record;
    StagedId id;
};

/// A part of a prefab that a record mentions: by its name, or if that is empty by its id.
struct StagedPart {
    std::uint32_t record;
    std::string_view name;
    std::uint64_t id = 0;
};

/// What to forgive in a file from another library, which leaves out what that library's modules define.
struct Leniency {
    /// A reference to nothing creates the entity.
    bool creates_unknown_entities = false;
    /// A bare name is never a built-in, which only `kith.Name` then means.
    bool qualifies_builtins = false;
    /// The value of an id that has no data is dropped.
    bool drops_values_of_tags = false;
};

/// Its text views point into the file's bytes or into itself, so it stays where it was made.
class StagedFile {
public:
    StagedFile() = default;
    StagedFile(const StagedFile&) = delete;
    StagedFile& operator=(const StagedFile&) = delete;

    /// The reference for a path. A new one gets a copy of it, as the copies lie close together and the file's do not.
    Ref refer(std::string_view path, std::uint32_t offset);
    /// The reference that `refer` has made for a path, or `none`.
    [[nodiscard]] Ref find_reference(std::string_view path) const;
    Ref refer_to_last_record();
    /// Frees the table that `refer` and `find_reference` need.
    void end_lookups() { by_path_ = {}; }
    /// Keeps text for as long as the file.
    std::string_view keep(std::string_view text);
    /// Starts a record, to which later ids belong.
    StagedRecord& add_record(std::uint32_t offset);

    [[nodiscard]] std::uint32_t last_record() const { return static_cast<std::uint32_t>(records.size() - 1); }
    [[nodiscard]] std::span<const StagedId> ids_of(std::uint32_t record) const;

    /// An error at a place, which names the record unless that is `none`.
    [[nodiscard]] Error error(std::uint32_t record, std::uint32_t offset, ErrorCode code, std::string message) const;
    /// Puts the record's name before an error's message.
    [[nodiscard]] Error name_record_in(Error error, std::uint32_t record) const;

    std::unique_ptr<FileSource> source;
    std::size_t size = 0;                  // in bytes
    FileFormat format = FileFormat::kith;  // for the report alone
    Leniency leniency;
    std::uint32_t version = 0;

    FlatArray<Reference> references;
    FlatArray<StagedRecord> records;
    FlatArray<StagedId> ids;
    std::vector<StagedType> types;
    std::vector<StagedOff> switched_off;
    std::vector<StagedOrder> orders;
    std::vector<StagedInstance> instances;  // in the order of their records
    std::vector<StagedOmission> omitted_ids;
    std::vector<StagedPart> omitted_parts;
    std::vector<StagedPart> copies;  // the records with "part"

    DropList dropped;
    std::vector<std::string> guessed;

private:
    [[nodiscard]] Ref find_reference(std::string_view path, std::uint64_t hash) const;

    FlatMap<std::uint64_t, Ref> by_path_;
    std::pmr::monotonic_buffer_resource kept_;
};

/// The primitive of that name, if there is one.
[[nodiscard]] std::optional<Primitive> primitive_named(std::string_view name);

}  // namespace kith::detail::files
