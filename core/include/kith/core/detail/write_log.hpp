// Which values of one id were handed out for writing.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "kith/core/detail/flat_array.hpp"
#include "kith/core/entity.hpp"

namespace kith::detail {

/// One value of an id: an entity's own, or that of its pair with `target`.
struct Touched {
    Index entity;
    Index target;  ///< 0 unless it is a pair.

    friend constexpr auto operator<=>(Touched, Touched) = default;
};

/// A bounded list of possible writes, which exists only while a `ValueCursor` reads it. It names entities and not rows,
/// so moves between tables do not concern it. Any thread may append and read.
///
/// Once every reader is so far behind that it must look at all values anyway, the log is *lapsed*: it keeps nothing,
/// and a write costs one load, until a reader comes back. So a loop over most of the world logs in constant time.
class WriteLog {
public:
    using Position = std::uint64_t;

    explicit WriteLog(Allocator* allocator = nullptr) : entries_{allocator} {}

    [[nodiscard]] MemoryUse memory_use();

    /// `population` is about how many values a reader that falls behind must look at.
    void append(std::span<const Touched> written, std::size_t population) noexcept;
    /// The same for the values of these entities with one target.
    void append(std::span<const Index> entities, Index target, std::size_t population) noexcept;
    /// Sends every reader to look at all values.
    void lapse() noexcept;
    [[nodiscard]] bool has_lapsed() const { return has_lapsed_.load(std::memory_order_relaxed); }

    [[nodiscard]] Position end() const { return end_.load(std::memory_order_relaxed); }
    /// Appends the entries from `position` on, and moves it to the end. False if they are not all kept.
    bool read(Position& position, std::vector<Touched>& out);

    /// A loop logs its rows before it writes them, so a reader inside it would miss what it writes later. The loop
    /// therefore ends with `close_loop`, which logs its rows again if anyone has read them since `open_loop`.
    [[nodiscard]] Position open_loop() noexcept;
    void close_loop(Position opened_at, std::size_t population) noexcept;
    [[nodiscard]] bool has_open_loop() const { return open_loops_.load(std::memory_order_relaxed) != 0; }
    /// While one is open: a number other than 0 that tells the outermost loop from all earlier ones.
    [[nodiscard]] std::uint64_t outermost_loop() const { return outermost_loops_.load(std::memory_order_relaxed); }

private:
    // These need the mutex. `extend` gives room for new entries, or null if the log has lapsed instead.
    Touched* extend(std::size_t count, std::size_t population) noexcept;
    void drop_all() noexcept;

    std::atomic<Position> end_ = 1;  // a new reader starts at 0, and so is behind
    std::atomic<bool> has_lapsed_ = true;
    std::atomic<std::uint32_t> open_loops_ = 0;
    std::atomic<std::uint64_t> outermost_loops_ = 0;
    std::mutex mutex_;
    FlatArray<Touched> entries_;
    Position start_ = 1;    // of the first entry
    Position read_to_ = 0;  // by the furthest reader
};

}  // namespace kith::detail
