// Exact copies of a world in memory, for rollback and undo.
#pragma once

#include "kith/relations/world.hpp"

namespace kith {

namespace detail {
class ContentsView;
}

/// Holds ids, the free list, names, values and iteration order; not observers. Reuse one to reuse its memory.
/// That comes from the allocator of the world, which must thus outlive the snapshot.
class Snapshot {
public:
    Snapshot() = default;
    Snapshot(Snapshot&& other) noexcept : contents_{std::exchange(other.contents_, nullptr)} {}
    Snapshot& operator=(Snapshot&& other) noexcept {
        std::swap(contents_, other.contents_);
        return *this;
    }
    ~Snapshot();

    /// Copies the world. Refused if it holds a value that cannot be copied, unless that is `Transient`. If memory runs
    /// out, the snapshot is left empty.
    Result<> take(const World& world);
    /// Puts the same world back as it was. Queries stay valid, C++ types stay registered, no observer fires, and every
    /// value counts as changed. A `Transient` value that could not be copied is kept if it still exists.
    Result<> restore(World& world) const;
    /// Whether nothing has been taken.
    [[nodiscard]] bool empty() const { return contents_ == nullptr; }

private:
    friend detail::ContentsView;
    struct Contents;

    Contents* contents_ = nullptr;
};

}  // namespace kith
