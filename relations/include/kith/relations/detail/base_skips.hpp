// Short cuts along deep lines of bases.
#pragma once

#include "kith/core/detail/index_map.hpp"

// Last, and undone at the end.
#include "kith/core/detail/hide_macros.hpp"

namespace kith::detail {

/// An instance takes ids from all its bases, but in a deep line most have nothing that a nearer one lacks:
///
///     instance ─► D ─► C ─► B ─► A          D, C and B have Position; A has Health too
///                 └──────────────▲
///
/// This remembers, for each base of a deep line, the last one above it that offers nothing new. The gate clears it when
/// any of them is edited. It stays empty in a world whose lines are short.
class BaseSkips {
public:
    [[nodiscard]] bool empty() const { return last_alike_.empty(); }
    /// 0 if it is not known.
    [[nodiscard]] Index last_alike(Index base) const { return last_alike_.get(base); }
    void remember(Index base, Index last_alike) { last_alike_.ensure(base) = last_alike; }
    void clear() { last_alike_ = {}; }

    /// Whether it has been used since the gate last tidied.
    bool in_use = false;

private:
    IndexMap<Index> last_alike_;
};

}  // namespace kith::detail

#include "kith/core/detail/show_macros.hpp"
