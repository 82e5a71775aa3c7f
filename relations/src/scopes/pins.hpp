// What the pending commands of the whole process point into.
//
// A `Commands` belongs to no world, so a release cannot find it. Instead it pins each unloadable binary and each type
// that its commands name, and a release is refused until they have been flushed.
#pragma once

namespace kith::detail::pins {

/// Before this, nothing can be released, so nothing need be pinned.
void note_scope();
[[nodiscard]] bool are_needed();
/// Makes the commands that a binary records pin it.
void mark_unloadable(const void* binary);

void pin(const void* binary_or_type);
void unpin(const void* binary_or_type) noexcept;
[[nodiscard]] bool is_pinned(const void* binary_or_type);

}  // namespace kith::detail::pins
