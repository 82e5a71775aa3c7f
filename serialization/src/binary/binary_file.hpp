// A binary file, taken apart in place. Its columns stay in the file's bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "kith/core/detail/index_map.hpp"
#include "kith/serialization/detail/bytes.hpp"

namespace kith::detail::files {

/// Numbers of 32 bits, at any alignment.
class StoredNumbers {
public:
    StoredNumbers() = default;
    explicit StoredNumbers(std::string_view bytes) : bytes_{bytes} {}

    [[nodiscard]] std::size_t size() const { return bytes_.size() / 4; }
    [[nodiscard]] bool empty() const { return bytes_.empty(); }
    [[nodiscard]] KITH_INLINE std::uint32_t operator[](std::size_t i) const {
        return load_fixed<std::uint32_t>(bytes_.data() + 4 * i);
    }
    /// The place of a number in a list that ascends.
    [[nodiscard]] std::optional<std::size_t> find(std::uint32_t number) const;

private:
    std::string_view bytes_;
};

struct StoredValues {
    /// Calls `visit(bytes)` for each value.
    template <class Visit>
    void each(Visit visit) const {
        const char* next = bytes.data();
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t length = lengths.empty() ? fixed_length : lengths[i];
            visit(std::string_view{std::exchange(next, next + length), length});
        }
    }

    std::size_t count = 0;  // 0 for an id without values
    StoredNumbers lengths;  // empty if all have `fixed_length`
    std::size_t fixed_length = 0;
    std::string_view bytes;
};

/// A tag, a component, or a partitioned pair, whose values are with its relation.
struct StoredPart {
    Index first = 0;
    Index second = 0;
    StoredNumbers off;    // rows
    bool shared = false;  // it has one value for all rows
    StoredValues values;
};

/// A table's rows, or the holders of a sparse id.
struct StoredRows {
    StoredNumbers entities;
    std::vector<StoredPart> parts;
};

struct StoredRelation {
    /// Calls `visit(source, pair)` with the number of each pair.
    template <class Visit>
    void each_pair(Visit visit) const {
        for (std::size_t i = 0, pair = 0; i < sources.size(); ++i) {
            for (const std::size_t end = pair + target_counts[i]; pair < end; ++pair) visit(sources[i], pair);
        }
    }

    Index id = 0;  // 0 for a gap in the list
    StoredNumbers targets;
    StoredNumbers source_counts;  // of each of those
    StoredNumbers sources;
    StoredNumbers target_counts;  // of each of those
    // For each pair, source by source:
    StoredNumbers pair_targets;
    StoredNumbers pair_places;  // among its target's sources, which are not checked
    StoredValues values;
};

struct StoredType {
    Index entity = 0;
    bool is_current = false;  // false for an earlier type of that entity, which another still holds
    std::string_view definition;
    std::vector<std::uint32_t> mentions;  // the numbers of the types that it names, in order
};

struct StoredLabel {
    std::uint64_t label;
    Index holder;  // or 0
};

/// Indexes are those of the world that was saved. Every list is of the right length, every entity in one is live, and
/// no id, row or name is listed twice. Whether all this keeps the rules of traits is for the load to find out.
struct BinaryFile {
    enum class Slot : std::uint8_t { empty, live, free };

    [[nodiscard]] bool is_live(Index index) const { return index < slots.size() && slots[index] == Slot::live; }
    [[nodiscard]] std::uint16_t generation(Index index) const {
        return load_fixed<std::uint16_t>(generations.data() + 2 * std::size_t{index});
    }
    [[nodiscard]] Entity handle(Index index) const { return {index, generation(index)}; }
    [[nodiscard]] bool alive(Entity entity) const { return is_live(entity.index) && handle(entity.index) == entity; }
    /// Both of these search.
    [[nodiscard]] std::string_view name(Index entity) const;
    [[nodiscard]] Index parent(Index entity) const;
    /// The number of the entity's present type.
    [[nodiscard]] std::optional<std::uint32_t> type_of(Index entity) const;
    /// Where some of its bytes are.
    [[nodiscard]] std::uint32_t offset_of(std::string_view part) const {
        return static_cast<std::uint32_t>(part.data() - bytes.data());
    }

    std::string_view bytes;
    std::uint32_t version = 0;  // of the user's data

    std::string_view generations;
    Index first_unused = 0;
    StoredNumbers free_slots;
    FlatArray<Slot> slots;
    std::size_t entity_count = 0;

    std::vector<StoredRows> tables;
    std::vector<StoredRows> sparse_sets;  // each with one part
    std::vector<StoredRelation> relations;
    StoredRelation hierarchy;       // that of ChildOf, again
    std::uint64_t table_cells = 0;  // rows times parts, which may be far more than the file has bytes

    std::vector<StoredType> types;
    IndexMap<std::uint32_t> type_numbers;  // each one more than the number
    StoredNumbers named;
    FlatArray<std::string_view> names;  // of those
    std::vector<StoredLabel> labels;
    StoredNumbers skipping_slots;
    StoredNumbers first_generations;  // of those
};

/// Checks the header, the checksum and the structure. The result views the bytes.
Result<BinaryFile> parse_binary(std::string_view bytes);

}  // namespace kith::detail::files
