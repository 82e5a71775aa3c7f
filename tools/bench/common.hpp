// What the drivers of real libraries share, so that each does the same work in the same way.
#pragma once

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "driver.hpp"
#include "inputs.hpp"

namespace workloads {

using driver::Checksum, driver::Result, driver::RowTally, driver::time_best, driver::time_once;
namespace repeats = driver::repeats;

inline constexpr auto move_body = [](Position& p, const Velocity& v) {
    p.x += v.x;
    p.y += v.y;
    p.z += v.z;
};

template <int Bit>
struct Tag {};

inline constexpr Id all_tags = 0xff;

// Calls `visit(Tag<b>{})` for each of the low 8 bits of `bits` that is set.
template <class Visit>
void each_tag(Id bits, Visit visit) {
    [&]<int... Bit>(std::integer_sequence<int, Bit...>) {
        ((bits >> Bit & 1U ? visit(Tag<Bit>{}) : void()), ...);
    }(std::make_integer_sequence<int, 8>{});
}

template <class Handle>
void permute(std::vector<Handle>& handles, const std::vector<Id>& order) {
    std::vector<Handle> result;
    result.reserve(order.size());
    for (const Id i : order) result.push_back(handles[i]);
    handles = std::move(result);
}

// Nanoseconds that the best round of `add` and `remove` takes. `check` follows each of them, untimed.
template <class Add, class Remove, class Check>
double time_add_remove(Add add, Remove remove, Check check) {
    double best = std::numeric_limits<double>::infinity();
    for (int round = 0; round < repeats::add_remove; ++round) {
        const double adding = time_once(add);
        check();
        const double removing = time_once(remove);
        check();
        best = std::min(best, adding + removing);
    }
    return best;
}

}  // namespace workloads
