// The world as a whole: its counts, its systems and its memory.
#pragma once

#include <string_view>

#include "call.hpp"
#include "reply.hpp"

namespace kith::inspector {

/// `run` is a text that differs for each inspector.
[[nodiscard]] Reply summarise(const Call& call, std::string_view run, std::string_view warning);

[[nodiscard]] Reply report_memory(const Call& call);

[[nodiscard]] Reply list_systems(const Call& call);
/// Runs `pause`, `resume`, `step [NAME]`, `on NAME` or `off NAME`.
[[nodiscard]] Reply control_systems(const Call& call);

}  // namespace kith::inspector
