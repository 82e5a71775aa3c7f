// What the host of unload_test.cpp and its plugin both know.
#pragma once

#include <string>
#include <vector>

#include "kith/relations/commands.hpp"
#include "kith/relations/scope.hpp"
#include "kith/systems/schedule.hpp"

namespace garden {

enum class Soil { Sand, Clay };
KITH_REFLECT(Soil, Sand, Clay);

struct Bed {
    std::vector<std::string> signs;
    Soil soil = Soil::Sand;
};
KITH_REFLECT(Bed, signs, soil);

/// What the host asks of the plugin after its setup, when no scope is recording.
enum class Errand { plant, leave_code_behind, record_commands, open_tap, describe_label };

/// It has no reflection of its own.
struct Label {
    std::string text;
};

using SetUp = void(kith::PluginScope& scope, kith::Schedule& schedule);
using RunErrand = void(Errand errand, kith::World& world, kith::Schedule& schedule, kith::Commands& commands);

}  // namespace garden
