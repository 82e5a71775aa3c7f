// The components and the world that the tests of systems share.
#pragma once

#include <doctest/doctest.h>

#include <stdexcept>
#include <string>

#include "kith/core/reflect.hpp"
#include "kith/systems/schedule.hpp"

struct Position {
    int x = 0;
};
KITH_REFLECT(Position, x);
struct Velocity {
    int x = 0;
};
KITH_REFLECT(Velocity, x);
struct Health {
    int value = 0;
};
KITH_REFLECT(Health, value);
struct Follows {};
struct Marked {};

/// A schedule that gives even the smallest stage to its threads, in a world whose errors are thrown.
struct Simulation {
    kith::World world;
    kith::ThreadPool pool;
    kith::Schedule schedule{world, pool, {.parallel_from_seconds = 0}};

    explicit Simulation(std::size_t threads = 4) : pool{threads} {
        world.set_error_handler([](const kith::Error& error) { throw std::runtime_error{error.message}; });
        world.component<Position>();
        world.component<Velocity>();
        world.component<Health>();
        world.component<Marked>();
        world.component<Follows>().add(kith::Exclusive);
    }
};

/// The message of a failure, or "ok".
template <class T>
std::string outcome(const kith::Result<T>& result) {
    return result ? "ok" : result.error().message;
}

using doctest::Contains;
using kith::Context, kith::Entity;
