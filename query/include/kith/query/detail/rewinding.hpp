// What a history needs of the watches that go back in time with their world.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace kith::detail {

class State;

namespace engine::watching {

class WatchState;
struct SavedRows;

/// The rows that a watch has reported as entered, and not yet as left.
using ReportedRows = std::shared_ptr<const SavedRows>;

/// Those of a world that have not ended, oldest first.
[[nodiscard]] std::vector<std::shared_ptr<WatchState>> rewinding_watches(const State& state);

/// It copies the rows, unless the caller still holds them and they have not changed. It then gives the same pointer.
[[nodiscard]] ReportedRows reported_by(const WatchState& watch);
/// The next poll reports the difference from these.
void rewind(WatchState& watch, ReportedRows rows);

/// Those of a watch that has never been polled.
[[nodiscard]] ReportedRows no_rows();
/// About how much memory they take.
[[nodiscard]] std::size_t bytes_of(const SavedRows& rows);

}  // namespace engine::watching
}  // namespace kith::detail
