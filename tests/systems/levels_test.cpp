// Systems over `cascade`, whose rows are shared between threads one depth at a time.
#include <doctest/doctest.h>

#include <random>

#include "systems/fixture.hpp"

namespace levels_test {

using namespace kith;

namespace {

struct Offset {
    long value;
};
struct Place {
    long value;
};

/// Runs the tasks of each call last first, which shows any that depend on their order.
struct Backwards final : Executor {
    void run(std::size_t count, FunctionRef<void(std::size_t)> task) override {
        most_tasks = std::max(most_tasks, count);
        while (count != 0) task(--count);
    }

    std::size_t most_tasks = 0;
};

constexpr auto place = [](const Offset& offset, const Place* above, Place& own) {
    own.value = offset.value + (above ? above->value : 0);
};

auto placing(Schedule& schedule, std::string_view text = "?Place(cascade)") {
    return schedule.system<const Offset, const Place*, Place>("place", text);
}

// Grows and rewires a forest with a long chain in it, and checks every node after each tick.
void check_forest(Executor& executor) {
    World world;
    world.component<Place>("Place");
    Schedule schedule{world, executor, {.parallel_from_seconds = 0}};
    placing(schedule).block_rows(64).each(place);
    std::mt19937 random{1};
    std::vector<Entity> all{world.spawn(Offset{1}, Place{})};
    for (int tick = 0; tick < 8; ++tick) {
        for (int i = 0; i < (tick == 0 ? 1500 : 40); ++i) {
            const Entity parent = all[i < 30 ? all.size() - 1 : random() % all.size()];
            all.push_back(world.spawn(Offset{i}, Place{}).child_of(parent));
            if (i % 8 == 0) static_cast<void>(world.try_relate(all[random() % all.size()], ChildOf, parent));
        }
        schedule.tick();
        for (const Entity entity : all) {
            const Place* above = world.get<Place>(world.parent(entity));
            REQUIRE(world.get<Place>(entity)->value == world.get<Offset>(entity)->value + (above ? above->value : 0));
        }
    }
}

}  // namespace

TEST_CASE("a system over cascade is split by level, and each row still sees its parent's new value") {
    Backwards backwards;
    check_forest(backwards);
    CHECK(backwards.most_tasks > 1);
    ThreadPool pool{3};
    check_forest(pool);
}

TEST_CASE("a system over cascade is split only where no two rows of one depth can meet") {
    World world;
    world.component<Place>("Place");
    const auto is_split = [&](auto add) {
        Schedule schedule{world};
        add(schedule);
        return schedule.dot()->find("split by level") != std::string::npos;
    };
    const auto capturing = [&world](const Offset&, const Place*, Place&) { static_cast<void>(world); };
    CHECK(is_split([&](Schedule& s) { placing(s).each(place); }));
    CHECK(is_split([&](Schedule& s) { placing(s).by_level().each(capturing); }));
    CHECK_FALSE(is_split([&](Schedule& s) { placing(s).each(capturing); }));
    CHECK_FALSE(is_split([&](Schedule& s) { placing(s).serial().each(place); }));
    CHECK_FALSE(is_split([&](Schedule& s) { placing(s, "?Place(cascade), Place($this.twin)").each(place); }));
    CHECK_FALSE(is_split([&](Schedule& s) { placing(s, "?Place(cascade) |> sort $this").each(place); }));

    Schedule schedule{world};
    CHECK(placing(schedule).by_level().reads<Place>().try_each(place).error().message.ends_with("Make it serial()"));
    CHECK_FALSE(placing(schedule, "?Place(up)").by_level().try_each(place));
    world.component<Place>().relate(OnInstantiate, Inherit);
    CHECK_FALSE(is_split([&](Schedule& s) { placing(s).each(place); }));
}

}  // namespace levels_test
