// A table: the entities that have the same components and tags, with one aligned column for each component.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "kith/core/detail/allocated.hpp"
#include "kith/core/detail/change_log.hpp"
#include "kith/core/detail/directory.hpp"
#include "kith/core/detail/flat_map.hpp"
#include "kith/core/detail/slack.hpp"
#include "kith/core/detail/stamps.hpp"
#include "kith/core/detail/toggle_bits.hpp"

namespace kith {
class Type;
}

namespace kith::detail {

/// One part of a table's key. `variant` is 0, or the target of a partitioned pair, or the number of a shared value.
struct KeyPart {
    Index id;
    std::uint32_t variant = 0;

    friend constexpr auto operator<=>(KeyPart, KeyPart) = default;
};

/// What a table holds for one component or tag, or for the values of one partitioned pair.
struct Column {
    std::byte* data = nullptr;  // null for a tag; the one value of a shared component
    std::uint32_t stride = 0;   // 0 for both of those
    bool trivial = true;        // values are copied and moved as bytes
    Index id = 0;
    Index target = 0;  // of a pair
    const Type* type = nullptr;
    std::optional<ToggleBits> enabled;
    mutable std::optional<Stamps> stamps;  // present once a query asks for changes of this id
    Memory memory;

    [[nodiscard]] void* at(std::uint32_t row) const { return data + std::size_t{row} * stride; }
};

/// Rows have no gaps: removing one moves the last into its place. Any change to the rows may move the columns.
/// Only the storage changes a table.
class Table : public Allocated {
public:
    /// `key` is sorted, and so are both lists of columns. A partitioned pair is in the key, and has a column only for
    /// its values.
    Table(Directory& directory, TableId id, std::uint64_t serial, std::span<const KeyPart> key, Vector<Column> columns,
          Vector<Column> pair_columns);
    Table(const Table&) = delete;
    Table& operator=(const Table&) = delete;
    ~Table();

    [[nodiscard]] TableId id() const { return id_; }
    /// Tells this table from earlier ones with the same id.
    [[nodiscard]] std::uint64_t serial() const { return serial_; }
    [[nodiscard]] const Vector<KeyPart>& key() const { return key_; }
    [[nodiscard]] std::uint32_t size() const { return size_; }
    [[nodiscard]] std::span<const Index> entities() const { return {entities_, size_}; }
    [[nodiscard]] std::span<const Column> columns() const { return columns_; }

    /// A bit for each id of the key. A table that lacks an id's bit lacks the id.
    [[nodiscard]] std::uint64_t signature() const { return signature_; }
    static constexpr std::uint64_t signature_of(Index id) { return std::uint64_t{1} << (id % 64); }

    /// The column of a component or tag, or null.
    [[nodiscard]] KITH_INLINE const Column* find(Index id) const {
        if (id < low_columns_.size()) [[likely]] {
            return low_columns_[id];
        }
        return id < EntityIndex::low_slots ? nullptr : search(id);
    }
    [[nodiscard]] bool has(KeyPart part) const;
    /// The values of a partitioned pair, or null if the table lacks the pair or they are in a pool.
    [[nodiscard]] const Column* pair_column(Index relation, Index target) const;
    [[nodiscard]] std::span<const Column> pair_columns() const { return pair_columns_; }
    /// Whether a value for each row is an object, and not just bytes.
    [[nodiscard]] bool has_objects() const { return has_objects_; }

    /// Starts to load the table's own record, and then what `find` reads for the first few components.
    KITH_INLINE void prefetch() const {
        KITH_PREFETCH(&low_columns_);
        KITH_PREFETCH(&size_);
        KITH_PREFETCH(&columns_);
    }
    KITH_INLINE void prefetch_columns() const {
        constexpr std::size_t few = 4;
        for (std::size_t i = 0; i < few && i < columns_.size(); ++i) KITH_PREFETCH(&columns_[i]);
        if (!low_columns_.empty()) KITH_PREFETCH(&low_columns_[first_low_]);
    }

    [[nodiscard]] RowId row_id(std::uint32_t row) const {
        return pages_[row / page_rows] * page_rows + row % page_rows;
    }

    /// The storage's edit count when rows last came, went, moved in memory or were toggled.
    std::uint64_t edited = 0;

private:
    friend class Storage;

    static constexpr unsigned logs_rows = 1;  // `log_` may be read
    static constexpr unsigned logs_ids = 2;   // so may the log of one of its ids, or that of all entities

    [[nodiscard]] const Column* find(Index id, Index target) const {
        return target == 0 ? find(id) : pair_column(id, target);
    }
    [[nodiscard]] Column* column(Index id, Index target = 0) { return const_cast<Column*>(find(id, target)); }
    [[nodiscard]] const Column* search(Index id) const;

    // Adds a row, for which there is room, and returns it. The caller constructs its values.
    KITH_INLINE std::uint32_t append(Index entity, Tick now) {
        const std::uint32_t row = size_++;
        entities_[row] = entity;
        if (KITH_UNLIKELY(!decorated_.empty())) decorate(row, now);
        return row;
    }
    void decorate(std::uint32_t row, Tick now);
    [[nodiscard]] MemoryUse memory_use_without_values() const;

    // Each of these removes a row, whose values go to a row of `to` if that has their columns. It returns the entity of
    // the last row, which takes its place. The first is inline in row_moves.cpp, for that file alone.
    template <bool with_pairs>
    Index vacate_bytes(std::uint32_t row, Table* to, std::uint32_t to_row);
    // Leaves the other objects in the spare row, for `destroy_dropped`.
    Index vacate_objects(std::uint32_t row, Table* to, std::uint32_t to_row) noexcept;
    void destroy_dropped(const Table* to) const noexcept;
    // Comes before either, if the table has decorations.
    void move_decorations(std::uint32_t row, Table* to, std::uint32_t to_row);

    // Makes room for this many rows in all. If memory runs out, the table is as it was.
    void grow(std::uint32_t rows);
    [[nodiscard]] bool is_oversized() const { return capacity_ > 256 && size_ < capacity_ / 4; }
    void shrink();
    void resize_columns(std::uint32_t capacity);
    void move_objects_to(Column& column, Memory memory) noexcept;
    void take_pages(std::size_t count);
    void release_pages(std::size_t kept);
    void publish(const Column& column);
    void unpublish(const Column& column, std::size_t from_page);

    // Starts keeping stamps for a column, with every row new.
    void watch(KeyPart part, bool exact, Tick now);
    // Rebuilds a column's values in a type of the same shape.
    void retype(KeyPart part, const Type& type);
    void classify_columns();
    // Destroys the values that have destructors, each column of which reads as null from just before.
    void destroy_objects() noexcept;
    // After that, becomes a copy of a table with the same columns, less the stamps. It takes the same pages, without
    // giving its own back: the directory must have been reset to those of the other.
    void assign(const Table& other);
    void copy_values(const Table& other);

    FlatArray<Column*> low_columns_;  // by id, for the low slots that C++ types take
    std::uint64_t signature_ = 0;
    Index* entities_ = nullptr;
    std::uint32_t size_ = 0;
    std::uint32_t capacity_ = 0;
    TableId id_;
    Index first_low_ = 0;
    bool only_bytes_ = true;     // every stored column is trivial, and none is decorated or a pair's
    bool has_objects_ = false;   // a stored column is not trivial
    mutable unsigned logs_ = 0;  // readers of a const storage set it, and only edits look at it
    FlatArray<std::uint32_t> pages_;
    Vector<Column*> stored_;     // those with a value for each row
    Vector<Column*> decorated_;  // those with toggle bits or stamps
    Vector<Column> columns_;
    Vector<Column> pair_columns_;
    Vector<KeyPart> key_;
    Memory entity_memory_;
    std::uint64_t serial_;
    Directory* directory_;
    Slack slack_;
    mutable ChangeTopic log_;
};

/// The order in which queries visit tables. It depends on their keys alone, never on when they were made.
inline bool visited_before(const Table& a, const Table& b) { return a.key() < b.key(); }

}  // namespace kith::detail
