// Collects what happens to a live world.
#pragma once

#include <memory>

#include "kith/changes/delta.hpp"

namespace kith {

namespace detail::changes {
class EditNotes;
}

/// Hears of every edit of a world by any route, writes through pointers included. It must not outlive the world.
class Recorder {
public:
    /// Starting is refused during iteration, inside observers and inside a transaction.
    explicit Recorder(World& world);
    /// As the constructor, but it returns a refusal.
    static Result<Recorder> make(World& world);
    Recorder(Recorder&& other) noexcept;
    Recorder& operator=(Recorder&& other) noexcept;
    ~Recorder();

    /// The net change since the start or the last call. It is refused when starting would be.
    Result<Delta> take();

private:
    std::unique_ptr<detail::changes::EditNotes> notes_;
};

}  // namespace kith
