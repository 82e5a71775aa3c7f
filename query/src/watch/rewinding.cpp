#include "kith/query/detail/rewinding.hpp"

#include "watch/watch_state.hpp"

namespace kith::detail::engine::watching {
namespace {

constexpr char watch_kind = 0;

}  // namespace

const void* WatchState::kind() const { return &watch_kind; }

std::vector<std::shared_ptr<WatchState>> rewinding_watches(const State& state) {
    std::vector<std::shared_ptr<WatchState>> all;
    for (const std::weak_ptr<SnapshotPart>& known : state.snapshot_parts()) {
        const std::shared_ptr<SnapshotPart> part = known.lock();
        if (part && part->kind() == &watch_kind) all.push_back(std::static_pointer_cast<WatchState>(part));
    }
    return all;
}

ReportedRows reported_by(const WatchState& watch) { return watch.reported(); }

void rewind(WatchState& watch, ReportedRows rows) { watch.take_as_reported(std::move(rows)); }

ReportedRows no_rows() { return std::make_shared<const SavedRows>(); }

std::size_t bytes_of(const SavedRows& rows) {
    std::size_t bytes = sizeof rows + rows.words.capacity() * sizeof(std::uint64_t);
    for (const std::string& text : rows.texts) bytes += sizeof(std::string) + text.size();
    return bytes;
}

}  // namespace kith::detail::engine::watching
