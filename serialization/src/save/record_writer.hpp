// Writes what one entity has, as the members of its record.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "json/value_writer.hpp"
#include "save/instance_records.hpp"
#include "save/layout_faults.hpp"

namespace kith::detail::files {

/// Why a record refers to an entity, which decides whether a partial save takes that entity in.
enum class Mention {
    required,  ///< A parent, an id or a type.
    optional,  ///< A target, or the value of a field.
    in_order,  ///< A source, in the record's "order".
    prefab     ///< The record's "instance". It gets no outline, of which a load would make an empty instance.
};

/// How much of an entity a file has. An outline is its name or id, parent, type and traits.
enum class Extent : std::uint8_t { absent, outline, whole };

class RecordWriter {
public:
    /// The text for a live entity, which lasts as long as the writer; empty to leave the entity out.
    using PathOf = FunctionRef<std::string_view(Index, Mention)>;

    /// For a file, transient ids are left out.
    enum class Purpose { file, display };

    RecordWriter(const ContentsView& world, JsonWriter& out, PathOf path_of, Purpose purpose)
        : world_{world}, out_{out}, path_of_{path_of}, purpose_{purpose} {}
    RecordWriter(const RecordWriter&) = delete;
    RecordWriter& operator=(const RecordWriter&) = delete;

    /// Writes all but the name and id. The JSON is whole even when there is an error, which tells of a value that
    /// would not read back. With `instance`, it leaves out what a prefab gives.
    Result<> write(Index entity, Extent extent, const InstanceRecord* instance = nullptr);
    /// Writes the members that define a type, and says whether it has a definition.
    bool write_definition(const Type& type);

private:
    /// The keys of a record that list ids, in the order in which they are written.
    enum class Section : std::uint8_t { tags, pairs, components };

    /// What is the same wherever an entity serves as a component, a tag or a relation.
    struct IdFacts {
        explicit operator bool() const { return known; }

        std::string_view path;  // made on first use
        const Type* type;
        const Type* pair_type;
        bool known;
        bool left_out;
        bool can_toggle;
        bool layout_checked;
    };

    struct ListedId {
        std::string_view first_path;
        std::string_view second_path;
        const Type* type;
        Index first;
        Index second;
        Section section;
        bool can_toggle;
        bool layout_checked;
    };

    struct FieldPaths {
        std::string_view operator()(Entity held) const {
            return writer.world_.alive(held) ? writer.path_of_(held.index, Mention::optional) : std::string_view{};
        }

        const RecordWriter& writer;
    };

    IdFacts& facts_of(Index first);
    Index list_ids(Index entity, Extent extent, const InstanceRecord* instance);
    void write_instance_keys(const InstanceRecord& instance);
    void write_tags(std::span<const ListedId> tags);
    void write_pairs(std::span<const ListedId> pairs);
    Result<> write_components(Index entity, std::span<const ListedId> components);
    Result<> check_value(const ListedId& id, std::string_view key);
    void write_off(Index entity);
    void write_orders(Index entity);

    void write_childless(Index entity, const Type& enumeration);

    ContentsView world_;
    JsonWriter& out_;
    PathOf path_of_;
    Purpose purpose_;
    FieldPaths field_paths_{*this};
    ValueWriter values_{out_, field_paths_};
    IndexMap<IdFacts> facts_;
    FlatArray<ListedId> ids_;  // of the entity being written
    std::string pair_key_;
    LayoutFaults layout_faults_{world_};
};

}  // namespace kith::detail::files
