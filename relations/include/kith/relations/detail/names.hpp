// The names of entities, and the text of paths.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kith/core/detail/block_pool.hpp"
#include "kith/core/detail/index_map.hpp"
#include "kith/core/result.hpp"

namespace kith::detail {

/// Finds an entity by parent and name. Roots have the parent 0. The caller keeps siblings' names distinct.
class Names {
public:
    /// A name for `add_all`.
    struct Given {
        Index entity;
        Index parent;
        std::string_view name;
    };

    explicit Names(Allocator* allocator);
    Names(const Names&) = delete;
    /// If memory runs out, it is left empty.
    Names& operator=(const Names& other);
    Names& operator=(Names&& other) noexcept;
    ~Names() { clear(); }

    [[nodiscard]] MemoryUse memory_use() const;
    [[nodiscard]] std::size_t size() const { return slots_.size(); }
    [[nodiscard]] bool has(Index entity) const { return slots_.get(entity) != 0; }
    /// Empty for an unnamed entity. A zero byte follows any other.
    [[nodiscard]] std::string_view of(Index entity) const {
        const std::uint32_t slot = slots_.get(entity);
        return slot == 0 ? std::string_view{} : entries_[slot - 1].name();
    }
    /// The child with this name, or 0.
    [[nodiscard]] Index find(Index parent, std::string_view name) const;
    /// Calls `visit(entity, name)` for every named entity, in no particular order.
    template <class Visit>
    void each(Visit visit) const {
        for (const Entry& entry : entries_) visit(entry.entity, entry.name());
    }

    /// Gives an entity a name under a parent, in place of any that it had. The text is not one of its own.
    void set(Index entity, Index parent, std::string_view name);
    /// Names distinct entities that have no name. It stops, and returns false, at a name that a sibling has.
    [[nodiscard]] bool add_all(std::span<const Given> given);
    /// Keeps a named entity's name under another parent. It cannot fail.
    void move(Index entity, Index parent);
    void erase(Index entity) {
        if (has(entity)) erase_named(entity);
    }
    void clear() noexcept;
    /// Gives memory back if most of it is unused.
    void shrink();

private:
    struct Entry {
        char text[20];  // a short name and its zero byte, or the address of a long one in `long_names_`
        std::uint32_t length;
        Index entity;
        Index parent;

        [[nodiscard]] bool is_long() const { return length >= sizeof text; }
        [[nodiscard]] char* long_text() const {
            char* address = nullptr;
            std::memcpy(static_cast<void*>(&address), text, sizeof address);
            return address;
        }
        [[nodiscard]] std::string_view name() const { return {is_long() ? long_text() : text, length}; }
    };

    [[nodiscard]] Entry make_entry(Index entity, Index parent, std::string_view name);
    void release_text(const Entry& entry);
    [[nodiscard]] Index find(Index parent, std::string_view name, std::uint64_t hash) const;
    void erase_named(Index entity);
    void unlist(const Entry& entry);

    IndexMap<std::uint32_t> slots_;  // each one more than its place in `entries_`
    FlatArray<Entry> entries_;
    BlockPool long_names_;
    FlatMap<std::uint64_t, Index> by_hash_;
};

/// A path taken apart: `#7.a\.b.c` has the label 7 and the names `a.b` and `c`.
struct Path {
    std::optional<std::uint64_t> label;
    std::vector<std::string> names;
};

/// Refuses an empty name, a bad label, a backslash at the end, and text that is not UTF-8.
Result<Path> parse_path(std::string_view text);
/// Appends a name, with a backslash before each of `\ . ( ) ,` and before a leading `#`.
void append_escaped(std::string& out, std::string_view name);
[[nodiscard]] bool is_utf8(std::string_view text);

}  // namespace kith::detail
