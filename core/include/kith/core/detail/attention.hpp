// The mask that decides, for each id, between the inlined fast path of a call and the full one.
#pragma once

#include <cstdint>

namespace kith::detail {

/// What bears on an id. A call takes its fast path if none of the bits that concern it is set, for the id or for the
/// whole world. The storage keeps the last two bits, and the layer above the others.
using Attention = std::uint16_t;

namespace attention {

// The low byte has a bit for each trigger of observers.
inline constexpr Attention observed_add = 1U << 0U;
inline constexpr Attention observed_set = 1U << 1U;
inline constexpr Attention observed_remove = 1U << 2U;
inline constexpr Attention observed_edit = 1U << 4U;
inline constexpr Attention observed_destroy = 1U << 5U;
inline constexpr Attention observed_create = 1U << 7U;
/// A trait has a say in who gains or loses it.
inline constexpr Attention rules = 1U << 8U;
/// Edits are being written down, so that they can be taken back, or a witness is told of them.
inline constexpr Attention journal = 1U << 9U;
/// The short cuts along deep lines of bases need to hear of edits.
inline constexpr Attention base_skips = 1U << 12U;
/// A change filter or a `ValueCursor` needs to hear of writes.
inline constexpr Attention stamps = 1U << 10U;
/// An entity may have it without a value in its own row: it is sparse, shared or inherited.
inline constexpr Attention off_row = 1U << 11U;

// The bits that concern each kind of call.
inline constexpr Attention observed_gain = observed_add | observed_set | observed_edit;
inline constexpr Attention to_note_gain = observed_gain | journal;
inline constexpr Attention to_gain = to_note_gain | rules | base_skips;
inline constexpr Attention to_lose = observed_remove | observed_edit | rules | journal | base_skips;
inline constexpr Attention to_set = observed_set | observed_edit | journal | stamps;
inline constexpr Attention to_write = journal | stamps;
inline constexpr Attention to_create = observed_create | journal;
inline constexpr Attention to_destroy = observed_remove | observed_destroy | journal;

}  // namespace attention
}  // namespace kith::detail
