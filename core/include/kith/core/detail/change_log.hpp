// The log of structural changes. Edits append to it, and readers pull from it when they are asked for an answer.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "kith/core/detail/flat_array.hpp"
#include "kith/core/entity.hpp"

namespace kith::detail {

/// One structural change. By the time it is read, its entity may be dead and the slot another's.
struct Change {
    enum class Kind : std::uint32_t {
        // Of one id. `detail` is the pair's target, or 0.
        gained,
        lost,
        toggled,
        reordered,  ///< The sources of `entity` have another order.
        // Of one table's rows. `detail` is the row.
        arrived,  ///< The entity is the new last row.
        left,     ///< The entity has gone, and the last row has taken its place.
        // Of all entities.
        made,
        destroyed,
        renamed,
        // Of all tables. `detail` is the id of the table that was made or deleted.
        table,
    };

    Kind kind;
    Index entity;
    std::uint32_t detail;
};

/// The changes of one topic that are still kept. Positions count from the stream's first change ever.
///
///     dropped         changes
///     . . . . . . . [ c c c c c c c c ]
///                   ^ start     ^ read_to      end() ^
struct ChangeStream {
    [[nodiscard]] std::uint64_t end() const { return start + changes.size(); }

    FlatArray<Change> changes;
    std::uint64_t start = 0;
    /// The furthest that any cursor has read.
    mutable std::atomic<std::uint64_t> read_to = 0;
};

/// A reader's place in one topic. Readers on several threads may pull at once, while nothing edits.
class ChangeCursor {
public:
    /// One that follows nothing: its first pull asks for a rebuild.
    ChangeCursor() = default;
    explicit ChangeCursor(std::shared_ptr<const ChangeStream> stream)
        : stream_{std::move(stream)}, position_{stream_->end()} {}

    /// Whether a pull would give no changes, and ask for no rebuild.
    [[nodiscard]] bool is_current() const { return stream_ && position_ == stream_->end(); }

    /// The changes since the last pull, valid until the next edit. Nothing if they are not all kept: the reader fell
    /// too far behind, a snapshot was restored, or the id or table is gone. It then rebuilds, and follows anew.
    [[nodiscard]] std::optional<std::span<const Change>> pull();

private:
    std::shared_ptr<const ChangeStream> stream_;
    std::uint64_t position_ = 0;
};

/// The writing end of one topic: an id, a table's rows, all entities or all tables. It has a stream only while
/// someone reads it, and an edit costs the same under one reader as under a thousand.
class ChangeTopic {
public:
    ChangeTopic() = default;
    ChangeTopic(const ChangeTopic&) = delete;
    ChangeTopic& operator=(const ChangeTopic&) = delete;
    ~ChangeTopic() { close(); }

    [[nodiscard]] bool is_read() const { return stream_ != nullptr; }
    [[nodiscard]] MemoryUse memory_use() const { return stream_ ? stream_->changes.memory_use() : MemoryUse{}; }
    /// A cursor at the end. Only one thread at a time may call it.
    [[nodiscard]] ChangeCursor follow(Allocator* allocator);

    /// Keeps a change, if anyone reads the topic. `population` is about how many things a rebuild would visit: so many
    /// changes are kept that a reader which must rebuild has missed a fixed share of that.
    void append(Change change, std::size_t population) noexcept {
        if (stream_) append_to_stream(change, population);
    }
    /// Sends every reader to rebuild.
    void close() noexcept;

private:
    void append_to_stream(Change change, std::size_t population) noexcept;

    std::shared_ptr<ChangeStream> stream_;
};

}  // namespace kith::detail
