// A file of 1,000 entities in which one value changes: reloaded into a world that has nothing else, and into one that
// has a million more entities. Also a first load of it, and a poll that finds no change. Each time is for one call.
#include <chrono>
#include <string>
#include <thread>

#include "kith/changes/loaded_file.hpp"
#include "kith/scratch_file.hpp"
#include "kith/workloads.hpp"

namespace bench {
namespace {

constexpr int level_entities = 1000;
constexpr int level_edits = 20;

std::string level_with(int first_health) {
    std::string text = R"({"kith": 1, "entities": [)";
    for (int i = 0; i < level_entities; ++i) {
        text += (i == 0 ? R"({"id": )" : R"(, {"id": )") + std::to_string(i) +
                R"(, "components": {"Health": {"value": )" + std::to_string(i == 0 ? first_health : i) + "}}}";
    }
    return text + "]}";
}

struct LiveLevel : Scene {
    explicit LiveLevel(Id bystanders) : Scene{bystanders}, loaded{load_level()} {}

    kith::LoadedFile load_level() {
        world.component<Health>("Health");
        for (Id i = 0; i < size(); ++i) entities[i] = world.spawn(position_of(i), Health{});
        return world.check(kith::LoadedFile::open(world, file.path));
    }

    Result time_reloading() {
        double best = std::numeric_limits<double>::infinity();
        for (int health = 1; health <= level_edits; ++health) {
            file.write(level_with(health));
            best = std::min(best, driver::time_once([&] { world.check(loaded.reload()); }));
        }
        return {best, static_cast<std::uint64_t>(world.get<Health>(loaded.report().entity(0))->value)};
    }

    ScratchFile file{level_with(0)};
    kith::LoadedFile loaded;
};

Result reload_alone(const Options& /*options*/) { return LiveLevel{0}.time_reloading(); }

Result reload_in_crowd(const Options& options) { return LiveLevel{options.scaled(1'000'000)}.time_reloading(); }

Result reload_first_load(const Options& /*options*/) {
    LiveLevel level{0};
    const double ns = time_best(level_edits, [&] { level.world.check(kith::load_file(level.world, level.file.path)); });
    return {ns, level.world.query<const Health>().count()};
}

// A file that has just been written is read by every poll, so that time is let pass.
Result reload_poll(const Options& /*options*/) {
    constexpr int polls = 1000;
    LiveLevel level{0};
    std::this_thread::sleep_for(std::chrono::milliseconds{50});
    std::uint64_t reloads = 0;
    const double ns = time_best(level_edits, [&] {
        for (int i = 0; i < polls; ++i) reloads += level.world.check(level.loaded.poll()) ? 1 : 0;
    });
    return {ns / polls, reloads};
}

}  // namespace

driver::Workloads reloading_workloads() {
    return driver::only_for("kith", {{"reload_first_load", reload_first_load},
                                     {"reload_alone", reload_alone},
                                     {"reload_in_crowd", reload_in_crowd},
                                     {"reload_poll", reload_poll}});
}

}  // namespace bench
