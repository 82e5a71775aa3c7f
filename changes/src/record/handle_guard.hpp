// Keeps a loaded file or a replica from taking a new entity for one that a rollback or a restore has unmade.
#pragma once

#include <cstdint>
#include <memory>

#include "kith/relations/detail/state.hpp"

namespace kith::detail::changes {

/// No entity ever has this handle. Unlike null, it says that there was one.
inline constexpr Entity deleted_for_good{Any.index, 1};

/// Whether the world has gone back to before an entity was made, so that another may get its handle.
[[nodiscard]] inline bool is_unmade(const State& state, Entity entity) {
    if (!entity || entity == deleted_for_good) return false;
    return !state.alive(entity) && !state.storage().entities.issued(entity);
}

/// Orders what happens in a process: a later call gives a greater number.
[[nodiscard]] std::uint64_t next_moment();

/// Its owner remembers handles, and is told whenever the world goes back to before it last took some.
class HandleGuard final : public SnapshotPart {
public:
    /// `forget` must replace each handle that `is_unmade`. Make the guard after any snapshot part that it relies on.
    [[nodiscard]] static std::shared_ptr<HandleGuard> make(State& state, Callback<void()> forget);
    explicit HandleGuard(Callback<void()> forget) : forget_{std::move(forget)} {}

    /// For a history that has rolled a world back to that moment.
    static void tell_all(const State& state, std::uint64_t moment);

    void note_new_handles() { taken_at_ = std::make_shared<std::uint64_t>(next_moment()); }

    [[nodiscard]] const void* kind() const override;
    [[nodiscard]] std::shared_ptr<const void> save() const override { return taken_at_; }
    void restore(const void* saved) override;

private:
    Callback<void()> forget_;
    std::shared_ptr<const std::uint64_t> taken_at_;  // shared with snapshots, which so allocate nothing
};

}  // namespace kith::detail::changes
