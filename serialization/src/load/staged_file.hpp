// What a file says, as flat lists, before any name in it is looked up.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "json/json_reader.hpp"
#include "json/value_reader.hpp"
#include "kith/core/detail/flat_map.hpp"
#include "kith/core/type_spec.hpp"
#include "kith/serialization/load.hpp"

namespace kith::detail::files {

/// Stands for no place in any of the lists below.
inline constexpr std::uint32_t none = ~0U;

/// A place in `StagedFile::references`.
using Ref = std::uint32_t;

/// One way in which the file names an entity. Each is looked up once, however often it is used.
struct Reference {
    std::string_view path;
    std::uint32_t offset = 0;     // of its first use
    std::uint32_t user = none;    // the record of its first use
    std::uint32_t record = none;  // the record that it means, instead of a path
};

/// A tag, component or pair of a record.
struct StagedId {
    Ref first;
    Ref second = none;
    std::uint32_t offset = 0;
    std::uint32_t value = none;  // in `StagedFile::values`
};

struct StagedEntity {
    std::string_view name;
    std::optional<std::uint64_t> id;
    Ref parent = none;
    std::uint32_t offset = 0;
    std::uint32_t first_id = 0;  // its ids run from here to those of the next record
};

/// The types in `spec` are stand-ins, which `StagedFile::stand_in` makes.
struct StagedType {
    Ref entity;
    std::uint32_t offset = 0;
    TypeSpec spec;
    std::vector<Ref> uses;
    std::vector<Ref> holds;                // those whose size it needs
    std::set<std::string_view> childless;  // the constants that have no entity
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

/// It points into the text, and so do its parts into it: it stays where it was made.
class StagedFile {
public:
    explicit StagedFile(std::string_view text) : source{text} {}
    StagedFile(const StagedFile&) = delete;
    StagedFile& operator=(const StagedFile&) = delete;

    /// The reference for a path that lives as long as the file does.
    Ref refer(std::string_view path, std::uint32_t offset);
    /// A reference to the latest record.
    Ref refer_to_latest();
    /// Keeps text for as long as the file.
    std::string_view keep(std::string text) { return source.unescaped.emplace_back(std::move(text)); }
    /// Starts a record, to which later ids belong.
    StagedEntity& add_record(std::uint32_t offset);
    /// Adds an id to the latest record, and keeps its value if it has one.
    void add_id(Ref first, Ref second, std::uint32_t offset, Json value = {});

    [[nodiscard]] std::uint32_t latest() const { return static_cast<std::uint32_t>(records.size() - 1); }
    [[nodiscard]] std::span<const StagedId> ids_of(std::uint32_t record) const;
    [[nodiscard]] Json value(std::uint32_t place) const { return {source, &values[place]}; }
    [[nodiscard]] static Entity stand_in(Ref type) { return {type + 1, 0}; }

    /// An error at a place, which names the record if there is one.
    [[nodiscard]] Error error(std::uint32_t record, std::uint32_t offset, ErrorCode code, std::string message) const;
    /// Puts the record's name before an error's message.
    [[nodiscard]] Error blame(std::uint32_t record, Error error) const;

    JsonText source;
    FileFormat format = FileFormat::kith;
    std::uint32_t version = 0;
    std::vector<Reference> references;
    std::vector<StagedEntity> records;
    std::vector<StagedId> ids;
    std::vector<Token> values;
    std::vector<StagedType> types;
    std::vector<StagedOff> switched_off;
    std::vector<StagedOrder> orders;
    DropList dropped;

private:
    FlatMap<std::uint64_t, Ref> by_path_;
};

/// The halves of "(Relation,Target)", or nothing for other text. A backslash hides a comma.
[[nodiscard]] std::optional<std::pair<std::string_view, std::string_view>> split_pair(std::string_view id);

/// Reads an `id`.
Result<std::uint64_t> read_label(Json json);

/// The primitive of that name, if there is one.
[[nodiscard]] std::optional<Primitive> primitive_named(std::string_view name);

}  // namespace kith::detail::files
