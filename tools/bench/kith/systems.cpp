// The schedule: how a heavy system scales, and what a tick costs when there is nothing to do.
#include <cmath>
#include <string>

#include "kith/systems/schedule.hpp"
#include "kith/workloads.hpp"

namespace bench {
namespace {

std::size_t threads_of(const Options& options) { return options.library == "kith-serial" ? 1 : 2; }

}  // namespace

// Nanoseconds for each entity, which takes 200 square roots, each waiting for the last.
Result systems_parallel(const Options& options) {
    Scene scene{options.scaled(50'000)};
    scene.create_bodies();
    kith::ThreadPool pool{threads_of(options)};
    kith::Schedule schedule{scene.world, pool};
    schedule.system<Position, const Velocity>("heavy").each([](Position& position, const Velocity& velocity) {
        float root = position.x;
        for (int i = 0; i < 200; ++i) root = std::sqrt(root + velocity.z);
        position.x += std::round(root);
    });
    const double time = time_best(20, [&] { schedule.tick(); });
    return {time / scene.size(), scene.body_checksum()};
}

// Nanoseconds for each tick of 100 systems, each with a query that matches nothing.
Result systems_empty(const Options& options) {
    constexpr int ticks = 1000;
    Scene scene{options.scaled(1000)};
    scene.create_bodies();
    kith::ThreadPool pool{threads_of(options)};
    kith::Schedule schedule{scene.world, pool};
    for (int i = 0; i < 100; ++i) {
        schedule.system<const Position, const Health>(std::to_string(i)).each([](const Position&, const Health&) {});
    }
    const double time = time_best(10, [&] {
        for (int i = 0; i < ticks; ++i) schedule.tick();
    });
    Checksum sum;
    for (const kith::SystemTime& system : schedule.times()) sum.add(std::stoul(system.name), system.runs);
    return {time / ticks, sum.value()};
}

}  // namespace bench
