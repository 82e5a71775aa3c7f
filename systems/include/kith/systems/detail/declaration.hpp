// A system or a group as its builder hands it to the schedule, with its C++ types erased.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kith/query/query_base.hpp"
#include "kith/query/watch.hpp"
#include "kith/systems/context.hpp"

namespace kith::detail {

class Scheduler;

/// The other side of a `before` or an `after`.
struct OrderedName {
    std::string name;
    bool is_optional = false;
};

struct Declaration {
    enum class Kind : std::uint8_t { rows, entered_rows, left_rows, once, exclusive, group };

    std::string name;
    Kind kind = Kind::group;
    std::string group;  // empty at the top
    std::vector<OrderedName> before;
    std::vector<OrderedName> after;
    std::vector<Callback<bool(const World&)>> conditions;
    std::optional<double> interval;
    bool replaces = false;

    // A system's.
    std::optional<QueryBase> query;
    std::optional<Error> query_error;
    std::vector<Entity> reads;
    std::vector<Entity> writes;
    bool serial = false;
    bool main_thread = false;
    bool by_level = false;
    bool has_mutable_function = false;
    /// Its function captures nothing and takes no context, so it can reach only the values of its row.
    bool sees_only_its_row = false;
    std::size_t block_rows = 1024;
    Callback<void(Context&, const QueryBlocks&, std::size_t part)> function;
    Callback<void(Context&, WatchRow)> watch_function;
    Callback<void(World&, double delta)> exclusive_function;

    // A group's.
    std::optional<double> step;
    std::size_t max_steps = 0;
};

/// Adds to a schedule, or says why not.
Result<> declare(Scheduler& scheduler, Declaration declaration);

}  // namespace kith::detail
