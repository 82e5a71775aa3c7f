// A watch on the six-term join, beside running that join again. Each figure is for one poll, or one run.
#include "kith/query/watch.hpp"
#include "kith/ships.hpp"

namespace bench {
namespace watches {
namespace {

constexpr int rounds = 200;
constexpr int edits_in_round = 100;

// Each edit gives a random ship or planet another target, or sinks a ship and launches a new one.
class ChangingFleet : public Ships {
public:
    explicit ChangingFleet(const Options& options) : Ships{options, 0}, random_{options.seed + 1} {}

    void edit() {
        for (int i = 0; i < edits_in_round; ++i) {
            const Id chosen = random_.below(size() + static_cast<Id>(planets.size()));
            if (chosen >= size()) {
                world.relate(planets[chosen - size()], ruled_by, any_of(factions));
                continue;
            }
            Entity& vessel = entities[chosen];
            const Id kind = random_.below(3);
            if (kind == 0) {
                world.destroy(vessel);
                vessel = world.spawn().add(ship);
            }
            if (kind != 1) world.relate(vessel, faction, any_of(factions));
            if (kind != 2) world.relate(vessel, docked_to, any_of(planets));
        }
    }

private:
    Entity any_of(const std::vector<Entity>& all) { return all[random_.below(static_cast<Id>(all.size()))]; }

    Random random_;
};

// The checksum of these two is the sum of the slots of the ships in the last answer.
Result watch_join(const Options& options) {
    ChangingFleet fleet{options};
    kith::Watch watch{*fleet.world.query(join_text)};
    std::uint64_t slots = 0;
    const kith::WatchCallbacks tally{.entered = [&](kith::WatchRow row) { slots += row.entity().index; },
                                     .left = [&](kith::WatchRow row) { slots -= row.entity().index; }};
    watch.poll(tally);
    double ns = 0;
    for (int round = 0; round < rounds; ++round) {
        fleet.edit();
        ns += time_once([&] { watch.poll(tally); });
    }
    return {ns / rounds, slots};
}

// It compares no rows with earlier ones, and the best run counts. Each has a new query, as a kept one patches its rows.
Result watch_join_by_running(const Options& options) {
    ChangingFleet fleet{options};
    std::uint64_t slots = 0;
    double ns = std::numeric_limits<double>::infinity();
    for (int round = 0; round < rounds; ++round) {
        fleet.edit();
        if (round + repeats::join < rounds) continue;
        slots = 0;
        const auto query = *fleet.world.query(join_text);
        ns = std::min(ns, time_once([&] { query.each([&](Entity found) { slots += found.index; }); }));
    }
    return {ns, slots};
}

// With `HasBystander`, an entity that the query does not read comes and goes between polls. That is timed too.
template <bool HasBystander>
Result watch_idle(const Options& options) {
    constexpr int polls = 10'000;
    ChangingFleet fleet{options};
    kith::Watch watch{*fleet.world.query(join_text)};
    std::uint64_t rows = watch.poll().entered.size();
    const double ns = time_best(repeats::join, [&] {
        for (int i = 0; i < polls; ++i) {
            if (HasBystander) fleet.world.destroy(fleet.world.spawn());
            rows += watch.poll().entered.size();
        }
    });
    return {ns / polls, rows};
}

}  // namespace
}  // namespace watches

driver::Workloads watch_workloads() {
    return {{"watch_join", watches::watch_join},
            {"watch_join_by_running", watches::watch_join_by_running},
            {"watch_idle", watches::watch_idle<false>},
            {"watch_bystander", watches::watch_idle<true>}};
}

}  // namespace bench
