// Watches: the rows that have entered and left a query.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kith/query/cell.hpp"
#include "kith/query/query_base.hpp"

namespace kith {

namespace detail::engine::watching {
class Answer;
class WatchState;
}  // namespace detail::engine::watching

/// A row as a watch keeps it: its cells if the query has columns, and else its variables. One that has left is as it
/// was when it entered, so its entities may be dead. It is valid until the next poll.
class WatchRow {
public:
    WatchRow(const detail::engine::watching::Answer& answer, std::uint32_t number)
        : answer_{&answer}, number_{number} {}

    /// `$this`, or null if the row lacks it.
    [[nodiscard]] Entity entity() const;
    /// The entity of a variable or a column, or null if it is unset. An unknown name goes to the error handler.
    [[nodiscard]] Entity var(std::string_view name) const { return cell(name).entity; }
    /// The number of the watch's `names()`.
    [[nodiscard]] std::size_t size() const;
    /// The value at an index below `size()`.
    [[nodiscard]] QueryCell cell(std::size_t index) const;
    [[nodiscard]] QueryCell cell(std::string_view name) const;

private:
    const detail::engine::watching::Answer* answer_;
    std::uint32_t number_;
};

/// The net change between two polls. Equal rows count once, and the order depends on the rows alone.
struct WatchChanges {
    std::span<const WatchRow> entered;
    std::span<const WatchRow> left;

    [[nodiscard]] bool empty() const { return entered.empty() && left.empty(); }
};

/// Either may be empty. They may edit the world, but not poll the watch.
struct WatchCallbacks {
    Callback<void(WatchRow)> entered = {};
    Callback<void(WatchRow)> left = {};
};

/// What a watch does when a snapshot is restored, or a history takes steps back.
enum class AfterRestore : std::uint8_t {
    /// It reports the difference, as for any other edit.
    report,
    /// It goes back with the world, so that the same edits and polls give the same reports again. If the snapshot is
    /// older than the watch, the restored world is its start.
    rewind,
};

struct WatchOptions {
    AfterRestore after_restore = AfterRestore::report;
};

enum class WatchWay : std::uint8_t {
    kept_up,          ///< An edit has only the rows that it bears on found again.
    kept_up_in_part,  ///< So has an edit of some things that it reads. One of the others runs the whole query.
    run_again,        ///< It runs the whole query and compares, when something that it reads has changed.
    always_again,     ///< It does so at every poll.
};

/// How a watch is kept up, and how its polls have gone.
struct WatchExplanation {
    WatchWay way = WatchWay::kept_up;
    /// For each thing that it reads, what an edit of it leads to.
    std::vector<std::string> lines;
    /// The polls that ran the whole query, and the slices of rows that the others found again.
    std::uint64_t whole_runs = 0;
    std::uint64_t slices = 0;

    [[nodiscard]] std::string text() const;
};

/// Reports the rows that have entered and left a query, whatever changed them. It must not be polled after its world
/// has ended. A poll reads the world as a run does, and one watch serves one thread at a time.
class Watch {
public:
    /// No loop or system may be running.
    explicit Watch(QueryBase query, const WatchOptions& options = {});
    /// As the constructor, but it returns a refusal.
    static Result<Watch> make(QueryBase query, const WatchOptions& options = {});
    Watch(Watch&& other) noexcept = default;
    Watch& operator=(Watch&& other) noexcept = default;
    ~Watch() = default;

    /// The change since the last poll; at first, all rows. It is valid until the next poll.
    WatchChanges poll();
    /// Calls back for each row that left, and then for each that entered.
    void poll(const WatchCallbacks& callbacks);
    /// As `poll`, or an error if the budget runs out or a parameter has no value. A later poll then makes up for it.
    Result<WatchChanges> try_poll(const Budget& budget = {});
    /// Forgets what it has reported, so that all rows enter at the next poll.
    void restart();

    /// As on a query. The next poll runs all of it, and reports the difference.
    void bind(std::string_view variable, Entity entity);
    Result<> try_bind(std::string_view variable, Entity entity);
    void unbind(std::string_view variable);
    void set_parameter(std::string_view name, const QueryCell& value);
    Result<> try_set_parameter(std::string_view name, const QueryCell& value);

    [[nodiscard]] const QueryBase& query() const;
    /// What a row holds: the query's columns, or without any its variables.
    [[nodiscard]] const std::vector<std::string>& names() const;
    [[nodiscard]] WatchExplanation explain() const;

private:
    std::shared_ptr<detail::engine::watching::WatchState> state_;
};

}  // namespace kith
