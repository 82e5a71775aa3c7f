// Deltas and history against snapshots, on 150,000 units. Each time is for a whole delta, snapshot or frame.
//
// A unit has three components, a name, a squad as its parent, and a target. In a `_plain` workload it has only the
// components, which is the best case for a snapshot.
#include <array>
#include <optional>
#include <string>

#include "kith/changes/history.hpp"
#include "kith/changes/recorder.hpp"
#include "kith/workloads.hpp"

namespace bench {
namespace {

constexpr Id kept_frames = 8;

struct Army : Scene {
    Army(const Options& options, bool is_plain) : Scene{options.scaled(150'000)} {
        constexpr Id squad_size = 50;
        for (Id i = 0; i < size(); ++i) entities[i] = world.spawn(position_of(i), velocity_of(i), Health{100});
        const Entity targets = world.entity("Targets");
        for (Id i = 0; i < size() && !is_plain; ++i) {
            world.relate(entities[i], kith::ChildOf, world.entity("Squad" + std::to_string(i / squad_size)));
            world.set_name(entities[i], "Unit" + std::to_string(i));
            world.relate(entities[i], targets, entities[(i * 7 + 1) % size()]);
        }
    }
};

// The loop is lent every position, and moves one unit in a hundred.
void move_a_few(const kith::Query<Position, const Velocity>& units, Id frame) {
    Id turn = frame;
    units.each([&](Position& position, const Velocity&) { position.x += ++turn % 100 == 0 ? 1.0F : 0.0F; });
}

// The 500 calls of `set` are timed with the delta, as recording slows them.
template <bool is_plain>
Result delta_of_sets(const Options& options) {
    Army army{options, is_plain};
    kith::Recorder recorder{army.world};
    Random random{options.seed};
    float tick = 0;
    const double time = time_best(50, [&] {
        ++tick;
        for (int i = 0; i < 500; ++i) army.world.set(army.entities[random.below(army.size())], Position{tick, 0, 0});
        army.world.check(recorder.take());
    });
    return {time, army.body_checksum()};
}

// The snapshot's memory is used again each time.
template <bool is_plain>
Result delta_snapshot(const Options& options) {
    Army army{options, is_plain};
    kith::Snapshot snapshot;
    return {time_best(20, [&] { army.world.check(snapshot.take(army.world)); }), army.body_checksum()};
}

// Each snapshot is a new one, as the first eight of a game's are.
Result delta_new_snapshot(const Options& options) {
    Army army{options, false};
    std::array<kith::Snapshot, kept_frames> snapshots;
    auto* next = snapshots.data();
    return {time_best(kept_frames, [&] { army.world.check(next++->take(army.world)); }), army.body_checksum()};
}

enum class Past { nothing, history, snapshots };

// The peak memory of the first is that of the world, which the other two add to. They end by going back and running the
// frames again, so all three have one checksum.
template <Past past, bool is_plain>
Result keep_frames(const Options& options) {
    Army army{options, is_plain};
    kith::World& world = army.world;
    const auto units = world.query<Position, const Velocity>();
    std::optional<kith::History> history;
    if (past == Past::history) history.emplace(world, kith::HistoryOptions{.max_steps = kept_frames});
    std::array<kith::Snapshot, kept_frames> snapshots;
    Id frame = 0;
    const double time = time_best(3 * kept_frames, [&] {
        if (past == Past::snapshots) world.check(snapshots[frame % kept_frames].take(world));
        move_a_few(units, frame++);
        if (history) world.check(history->commit());
    });
    if (history) world.check(history->rollback(kept_frames));
    if (past == Past::snapshots) world.check(snapshots[frame % kept_frames].restore(world));
    for (Id again = frame - kept_frames; past != Past::nothing && again < frame; ++again) move_a_few(units, again);
    return {time, army.body_checksum()};
}

}  // namespace

driver::Workloads delta_workloads() {
    const driver::Workloads all{
        {"delta_of_sets", delta_of_sets<false>},
        {"delta_snapshot", delta_snapshot<false>},
        {"delta_new_snapshot", delta_new_snapshot},
        {"delta_of_sets_plain", delta_of_sets<true>},
        {"delta_snapshot_plain", delta_snapshot<true>},
        {"frames_unkept", keep_frames<Past::nothing, false>},
        {"frames_history", keep_frames<Past::history, false>},
        {"frames_snapshots", keep_frames<Past::snapshots, false>},
        {"frames_unkept_plain", keep_frames<Past::nothing, true>},
        {"frames_history_plain", keep_frames<Past::history, true>},
        {"frames_snapshots_plain", keep_frames<Past::snapshots, true>},
    };
    return driver::only_for("kith", all);
}

}  // namespace bench
