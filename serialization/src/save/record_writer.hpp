// Writes what one entity has, as the members of its record.
#pragma once

#include <string_view>
#include <unordered_set>
#include <vector>

#include "json/json_writer.hpp"
#include "kith/relations/detail/state.hpp"

namespace kith::detail::files {

/// Why a record refers to an entity, which decides whether a partial save takes that entity in.
enum class Need {
    essential,  ///< A parent, an id or a type.
    wanted,     ///< A target, or the value of a field.
    incidental  ///< A source, in an order.
};

class RecordWriter {
public:
    /// The text for a live entity, which lasts as long as the writer; empty to leave the entity out.
    using Reference = FunctionRef<std::string_view(Index, Need)>;

    /// For a file, transient ids are left out.
    enum class Purpose { file, display };

    RecordWriter(const State& state, JsonWriter& out, Reference reference, Purpose purpose)
        : state_{state}, out_{out}, reference_{reference}, purpose_{purpose} {}

    /// Writes all but the name and id; of an outline, only its parent, type and traits. The JSON is whole even when
    /// there is an error, which tells of a value that would not read back.
    Result<> write(Index entity, bool outline);
    /// Writes the members that define a type, and says whether it has a definition.
    bool define(const Type& type);

private:
    struct Owned {
        enum class Key { tags, pairs, components } key;
        std::string_view first_text;
        std::string_view second_text;
        Index first;
        Index second;
    };

    void collect(Index entity, bool outline);
    void write_pairs(std::span<const Owned> pairs);
    Result<> write_components(Index entity, std::span<const Owned> components);
    void write_off(Index entity);
    void write_orders(Index entity);

    void write_layout(const Type& type);
    void write_constants(const Type& type);
    void write_childless(Index entity, const Type& enumeration);
    void write_type(const Type& type);
    void write_type_members(const Type& type, bool expand);
    [[nodiscard]] std::string layout_fault(const Type& type);

    const State& state_;
    JsonWriter& out_;
    Reference reference_;
    Purpose purpose_;
    std::vector<Owned> owned_;
    std::string pair_text_;
    std::unordered_set<const Type*> sound_types_;
};

}  // namespace kith::detail::files
