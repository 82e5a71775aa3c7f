#include "record/handle_guard.hpp"

#include <atomic>

namespace kith::detail::changes {
namespace {

constexpr char handle_guard_kind = 0;

}  // namespace

std::uint64_t next_moment() {
    static std::atomic<std::uint64_t> last = 0;
    return ++last;
}

std::shared_ptr<HandleGuard> HandleGuard::make(State& state, Callback<void()> forget) {
    auto guard = std::make_shared<HandleGuard>(std::move(forget));
    state.add_snapshot_part(guard);
    return guard;
}

void HandleGuard::tell_all(const State& state, std::uint64_t moment) {
    for (const std::weak_ptr<SnapshotPart>& known : state.snapshot_parts()) {
        const std::shared_ptr<SnapshotPart> part = known.lock();
        if (part && part->kind() == &handle_guard_kind) part->restore(&moment);
    }
}

const void* HandleGuard::kind() const { return &handle_guard_kind; }

void HandleGuard::restore(const void* saved) {
    if (taken_at_ && (!saved || *static_cast<const std::uint64_t*>(saved) < *taken_at_)) forget_();
}

}  // namespace kith::detail::changes
