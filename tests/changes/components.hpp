// The components of the tests of deltas.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "kith/core/reflect.hpp"

namespace changes_support {

struct Point {
    float x = 0, y = 0;
};
KITH_REFLECT(Point, x, y);

struct Unit {
    Point at;
    int health = 100;
    std::string motto;
    kith::Entity foe;
};
KITH_REFLECT(Unit, at, health, motto, foe);

struct Hold {
    std::map<kith::Entity, float> debts;
    std::variant<int, std::string> order;
    std::vector<float> log;
};
KITH_REFLECT(Hold, debts, order, log);

struct Unreflected {
    std::string secret;
};

struct HalfReflected {
    int shown = 0;
    int hidden = 0;
};
KITH_REFLECT(HalfReflected, shown);

struct MoveOnly {
    std::unique_ptr<int> number;
};

}  // namespace changes_support
