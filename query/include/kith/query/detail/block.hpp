// How the compiled engine hands rows to the typed loops.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "kith/core/callback.hpp"
#include "kith/core/detail/entity_index.hpp"
#include "kith/core/entity.hpp"

namespace kith {
class World;
struct RawColumns;
}  // namespace kith

namespace kith::detail {

struct NativeType;

namespace engine {
struct Plan;
class QueryState;
class Values;
}  // namespace engine

/// One of the `T...` of a typed query, or one of the terms that `RawColumns` stands for, which has no `native`.
struct TypedField {
    const NativeType* native = nullptr;
    std::size_t size = 0;
    bool writes = false;
    bool optional = false;
    bool tag = false;
    /// Set by the resolver, which registers the type.
    Entity type;
    /// In a query of a const world, which registers nothing. `type` is null until the world has it.
    bool only_finds = false;
    /// `RawColumns` itself, which the resolver replaces.
    bool is_marker = false;
    /// Set by the resolver: that of `native`, whose library may be unloaded before the query ends.
    std::uint32_t name_hash = 0;
};

/// Where the values of one typed field lie. Null values stand for an optional field that is absent.
struct FieldData {
    /// The value of the table's row 0; if `indirect`, an array with a pointer for each row of the block.
    void* data = nullptr;
    /// Unless `indirect`: 1, or 0 if the rows share one value.
    std::uint32_t step = 0;
    bool indirect = false;
    /// With a `Block::lead`: the values of the table that follows, or else `data` again.
    const void* next = nullptr;
};

/// Rows of an answer, numbered from `begin` to `end`, in one of three forms:
///
///     contiguous     those rows of one table                        no field is indirect
///     selected       the rows `selection[i]` of one table           a field that lies elsewhere is indirect
///     gathered       rows of any tables                             each field is indirect, or has one value
struct Block {
    static constexpr std::uint32_t no_field = ~0U;

    /// The row of the table, or for a gathered block the same number.
    [[nodiscard]] std::size_t table_row(std::size_t row) const { return selection ? selection[row] : row; }

    std::size_t begin = 0;
    std::size_t end = 0;
    const FieldData* fields = nullptr;
    const std::uint32_t* selection = nullptr;
    bool contiguous = false;

    // These tell the loop which of its faster forms it can take.

    /// Whether the rows follow each other in their table, and each field that is present has a step of 1.
    bool unit_steps = false;
    /// Otherwise, if the rows lie in one table and just one field lacks such a step: its place among the fields.
    std::uint32_t odd_field = no_field;
    /// Whether the rows follow each other, and that field has one value for them all.
    bool odd_is_shared = false;
    /// If not 0, the loop starts to load the values that lie this many rows ahead, here or in the table that follows.
    /// The processor does that by itself along a column, but loses track at each change of table.
    std::size_t lead = 0;

    /// `$this` is `subjects[table_row(row) * subject_step]`.
    const Index* subjects = nullptr;
    std::size_t subject_step = 0;
    const EntityIndex* index = nullptr;

    const engine::Plan* plan = nullptr;
    /// Those of the table; null for a gathered block.
    const Index* entities = nullptr;
    /// The plan's other slots: either one value of each for all rows, or a column for each.
    const Index* values = nullptr;
    const Index* const* columns = nullptr;
    /// Gathered only: the values of each column, if the query has columns.
    const engine::Values* const* cells = nullptr;
};

using BlockSink = FunctionRef<void(const Block&)>;

/// How a sink would take the rows of a table that pass a test: as the longest runs, or as whatever is quickest to
/// visit.
enum class RowLayout : std::uint8_t { runs, any };

/// A finished run, cut into parts that may be visited from any thread. The world stays locked while it lives.
class QueryBlocks {
public:
    QueryBlocks() = default;
    QueryBlocks(QueryBlocks&& other) noexcept : held_{std::exchange(other.held_, nullptr)} {}
    QueryBlocks& operator=(QueryBlocks other) noexcept {
        std::swap(held_, other.held_);
        return *this;
    }
    ~QueryBlocks() { destroy(held_); }

    /// The number of parts. It depends on the world and the part size alone.
    [[nodiscard]] std::size_t size() const;
    /// The blocks of a part: first, and one past the last. None is empty.
    [[nodiscard]] std::pair<const Block*, const Block*> part(std::size_t index) const;
    /// The first part after `index` that must wait for it: with `cascade`, the first of a deeper level. Else `size()`.
    [[nodiscard]] std::size_t wave_end(std::size_t index) const;
    /// The blocks of all parts.
    [[nodiscard]] std::pair<const Block*, const Block*> all() const { return all_of(held_); }

private:
    friend engine::QueryState;
    struct Held;

    // These take no `this`, so that an iterator which owns the blocks can stay in registers.
    static void destroy(Held* held);
    static std::pair<const Block*, const Block*> all_of(const Held* held);

    Held* held_ = nullptr;
};

}  // namespace kith::detail
