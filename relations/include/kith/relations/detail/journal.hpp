// What it takes to reverse the edits of a transaction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "kith/core/detail/relation.hpp"
#include "kith/relations/detail/attachment.hpp"
#include "kith/relations/detail/held_value.hpp"

namespace kith::detail {

/// The gate writes an entry for each raw edit while a savepoint is open, and reverses them last first. Unlike the
/// change log it keeps old values, and drops nothing.
///
/// An entity made since the savepoint is *fresh*. Taking it back deletes it with all that it has, so an edit that only
/// concerns fresh entities needs no entry: a load of a million pairs among new entities writes none for them.
class Journal {
public:
    /// A value that has left the world, or has been written over.
    struct OldValue {
        HeldValue held;
        /// One that cannot be moved stays in its pool, set aside in this slot.
        std::optional<std::uint32_t> slot;
        Relation::Position position{};  // of a pair
        bool was_off = false;
    };
    struct OldEntity {
        Entity handle;
        std::optional<std::uint64_t> label;  // if it came from a file
    };
    using Detail = std::variant<OldValue, OldEntity, std::string, std::vector<Index>, const Type*>;

    enum class Kind : std::uint8_t {
        made,
        gained,
        toggled,
        // Each of the rest has a `Detail`.
        destroyed,   ///< `OldEntity`
        lost,        ///< `OldValue`
        set,         ///< `OldValue`
        written,     ///< `OldValue`, copied before a pointer to it was given out
        renamed,     ///< The old name.
        reordered,   ///< The old order of the entity's sources in the relation `first`.
        typed,       ///< The old type.
        relabelled,  ///< `OldEntity`
    };
    struct Entry {
        Attachment at;
        Kind kind;

        [[nodiscard]] bool has_detail() const { return kind >= Kind::destroyed; }
    };

    struct Savepoint {
        std::size_t entries;
        std::size_t details;
        std::size_t events;  // that were queued already
        std::uint32_t data_version;
        /// A `Transaction`, and not one edit of several steps.
        bool is_transaction;
    };

    explicit Journal(Allocator* allocator) : entries{allocator}, details(allocator), made_at{allocator} {}

    [[nodiscard]] bool is_open() const { return !savepoints.empty(); }
    [[nodiscard]] bool in_transaction() const { return is_open() && savepoints.front().is_transaction; }
    [[nodiscard]] bool is_fresh(Index entity) const { return made_at.get(entity) > savepoints.back().entries; }
    /// Whether deleting the fresh entities would not reverse an edit of this.
    [[nodiscard]] bool needs_entry(Attachment at) const {
        if (made_at.empty()) return true;
        const bool among_fresh = is_fresh(at.entity) && (!at.is_pair() || is_fresh(at.second));
        return !among_fresh && !is_fresh(at.first);
    }

    /// After this, adding one entry with its detail cannot fail.
    void make_room_for_detail() {
        entries.reserve(entries.size() + 1);
        if (details.size() == details.capacity()) details.reserve(2 * details.size() + 4);
    }

    /// Set while entries are reversed or dropped. What a destructor writes then is not written down.
    bool is_being_read = false;
    std::vector<Savepoint> savepoints;  // the innermost last
    FlatArray<Entry> entries;
    Vector<Detail> details;           // in the order of their entries
    IndexMap<std::uint32_t> made_at;  // one more than the position of an entity's `made`
    /// The values that have a `written` entry since the last savepoint. Entity 0 stands for all those of an id.
    std::set<std::tuple<Index, Index, Index>> copied;
};

}  // namespace kith::detail
