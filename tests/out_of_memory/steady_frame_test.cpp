// Counts what the frames of a small game allocate, once it has run for a while.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>

#include "kith/kith.hpp"
#include "kith/query/observer.hpp"
#include "kith/query/spatial_index.hpp"
#include "kith/query/value_index.hpp"
#include "kith/query/watch.hpp"
#include "kith/systems/schedule.hpp"
#include "out_of_memory/counting_allocator.hpp"

namespace steady_frame_test {

using namespace kith;

struct Place {
    float x = 0, y = 0;
};
struct Speed {
    float x = 0, y = 0;
};
struct Armour {
    int value = 0;
};
struct Age {
    int frames = 0;
};
struct Serial {
    int number = 0;
};
struct Mount {
    float x = 0;
};
struct Burning {
    int heat = 0;
};
struct Alarm {};
struct Stunned {};
struct Counted {};
struct Team {};
struct Hunts {};
struct Escorts {};
KITH_REFLECT(Place, x, y);
KITH_REFLECT(Speed, x, y);
KITH_REFLECT(Armour, value);
KITH_REFLECT(Age, frames);
KITH_REFLECT(Serial, number);
KITH_REFLECT(Mount, x);
KITH_REFLECT(Burning, heat);

namespace {

constexpr int lifetime = 40;
constexpr int born_each_frame = 4;

// Ships are born with a turret, fly, burn, change sides and die at a fixed age.
class Game {
public:
    Game(Allocator& allocator, std::size_t threads) : world_{allocator}, pool_{threads} {
        world_.component<Burning>().add(Sparse);
        world_.component<Team>().add(Exclusive);
        world_.component<Escorts>().add(Symmetric);
        world_.ref(drone_).relate<Team>(teams_[0]);
        world_.prefab("Drone.Lamp").set(Mount{2});
        add_observers();
        add_life_systems();
        add_other_systems();
    }

    void run_frame() {
        ++frame_;
        schedule_.tick(0.02);
        ask_questions();
        edit_directly();
    }

    // What each part of the frame has found or done, summed over all frames.
    struct Tally {
        std::size_t births, deaths, alarms, fires, lookups, neighbours, entered, left, rows, sorted, groups, hunted;
    } tally{};

private:
    void add_observers() {
        world_.observe(Trigger::add, world_.id<Serial>(), [this](const Event& event) {
            ++tally.births;
            event.commands.add<Counted>(event.entity);
        });
        world_.observe(Trigger::remove, world_.id<Serial>(), [this](const Event&) { ++tally.deaths; });
        world_.observe(Trigger::remove, {world_.id<Team>(), Any}, [](const Event&) {});
        world_.observe(Trigger::event, world_.component<Alarm>(), [this](const Event&) { ++tally.alarms; });
        MatchCallbacks on_fire;
        on_fire.enter = [this](const Event&) { ++tally.fires; };
        world_.check(observe_matches(query("Burning, !Stunned"), std::move(on_fire)));
    }

    void add_life_systems() {
        schedule_.system("launch").run([this](Context& context) {
            Commands& commands = context.commands();
            for (int i = 0; i < born_each_frame; ++i) {
                const int number = ++serials_;
                const auto spread = static_cast<float>(number % 32);
                const Entity ship = commands.spawn(Place{spread, spread / 2}, Speed{1, spread - 16}, Armour{100}, Age{},
                                                   Serial{number});
                commands.relate<Team>(ship, teams_[i % 2]);
                commands.relate(commands.spawn(Place{}, Mount{1}), ChildOf, ship);
            }
        });
        schedule_.system<Age, const Serial>("age").block_rows(64).each(
            [this](Context& context, Entity ship, Age& age, const Serial& serial) {
                Commands& commands = context.commands();
                switch (++age.frames) {
                    case 5: return commands.set(ship, Burning{serial.number % 4 + 4});
                    case 9: return commands.add<Stunned>(ship);
                    case 12: return commands.relate<Hunts>(ship, teams_[serial.number % 2]);
                    case 15: return commands.relate<Team>(ship, teams_[2]);
                    case 18: return commands.remove<Stunned>(ship);
                    case 22: return commands.remove<Burning>(ship);
                    case 30: return commands.unrelate<Hunts>(ship);
                    case lifetime: return commands.destroy(ship);
                    default: return;
                }
            });
    }

    void add_other_systems() {
        schedule_.system<Place, const Speed>("move", "!Stunned")
            .block_rows(64)
            .each([](Place& place, const Speed& speed) { place = {place.x + speed.x, place.y + speed.y}; });
        schedule_.system<Armour, const Burning>("burn").each(
            [](Armour& armour, const Burning& burning) { armour.value -= burning.heat; });
        schedule_.system<Place, const Mount, const Place>("mount", "Place, Mount, Place(cascade)")
            .serial()
            .each([](Place& place, const Mount& mount, const Place& ship) { place = {ship.x + mount.x, ship.y}; });
        schedule_.system<RawColumns>("mend", "[inout] Armour, (Team, Blue)").each_chunk([](Chunk chunk) {
            const MutableRawColumn armour = chunk.column_mut(0);
            for (std::size_t row = 0; row < chunk.size(); ++row) ++static_cast<Armour*>(armour[row])->value;
        });
    }

    void ask_questions() {
        tally.lookups += by_serial_.find(serials_ - 7) ? 1 : 0;
        tally.lookups += by_armour_.count(100);
        by_place_.each_within({20, 10}, 15, [&](Entity) { ++tally.neighbours; });
        const WatchChanges changes = wounded_.poll();
        tally.entered += changes.entered.size();
        tally.left += changes.left.size();
        tally.groups += team_armour_.poll().entered.size();
        tally.sorted += oldest_.poll().entered.size();

        world_.query<const Place, const Armour>().each([&](const Place&, const Armour&) { ++tally.rows; });
        hunted_.set_parameter("age", frame_ % 8);
        for (const Row row : hunted_) tally.hunted += row.var("prey") ? 1 : 0;
        changed_.each([&] { ++tally.rows; });
        weakest_.each([&] { ++tally.sorted; });
        strength_.each([&] { ++tally.groups; });
    }

    void edit_directly() {
        const Entity newest = by_serial_.find(serials_);
        const Entity scout = world_.spawn(Place{}).is_a(drone_);
        world_.emit(world_.child(scout, "Lamp"), Alarm{}, {.up = ChildOf});
        world_.relate<Escorts>(scout, newest);
        commands_.set(commands_.spawn(Speed{}, Age{lifetime - 1}, Serial{-1}), Armour{1});
        commands_.destroy(scout);
        commands_.flush_into(world_, report_);
    }

    template <class T>
    Entity named(std::string_view name) {
        return world_.component<T>(name);
    }
    Query<> query(std::string_view text) { return world_.check(world_.query(text)); }

    World world_;
    std::array<Entity, 12> types_{named<Place>("Place"),     named<Speed>("Speed"),     named<Armour>("Armour"),
                                  named<Age>("Age"),         named<Serial>("Serial"),   named<Mount>("Mount"),
                                  named<Burning>("Burning"), named<Stunned>("Stunned"), named<Counted>("Counted"),
                                  named<Team>("Team"),       named<Hunts>("Hunts"),     named<Escorts>("Escorts")};
    std::array<Entity, 3> teams_{world_.entity("Red"), world_.entity("Blue"), world_.entity("Pirates")};
    Entity drone_ = world_.prefab("Drone").set(Speed{});
    ThreadPool pool_;
    Schedule schedule_{world_, pool_, {.parallel_from_seconds = 0}};
    ValueIndex by_serial_{world_, &Serial::number};
    ValueIndex by_armour_{world_, &Armour::value};
    SpatialIndex by_place_{world_, "Place"};
    Watch wounded_{query("Armour.value < 50, (Team, $team)")};
    Watch team_armour_{query("Armour, (Team, $team) |> sum Armour.value by $team")};
    Watch oldest_{query("Age |> sort Age.frames desc |> limit 3")};
    Query<> hunted_ = query("Stunned, (Hunts, $team), Team($prey, $team), Age.frames($prey) == @age");
    Query<> changed_ = query("changed|Armour, ?Burning");
    Query<> weakest_ = query("Armour, !Burning |> sort Armour.value |> limit 5");
    Query<> strength_ = query("Armour, (Team, $team) |> count, avg Armour.value by $team");
    Commands commands_;
    FlushReport report_;
    int frame_ = 0;
    int serials_ = 0;
};

}  // namespace

TEST_CASE("a frame of steady work allocates nothing") {
    constexpr int frames_to_settle = 200;
    constexpr int frames_counted = 120;
    for (const std::size_t threads : {1, 3}) {
        CAPTURE(threads);
        CountingAllocator allocator;
        Game game{allocator, threads};
        for (int frame = 0; frame < frames_to_settle; ++frame) game.run_frame();
        game.tally = {};
        const std::size_t before = allocator.allocations + global_heap::allocations;
        for (int frame = 0; frame < frames_counted; ++frame) game.run_frame();
        const std::size_t allocations = allocator.allocations + global_heap::allocations - before;
        CHECK(allocations == 0);

        const Game::Tally& done = game.tally;
        CHECK((done.births == (born_each_frame + 1) * frames_counted && done.deaths == done.births));
        CHECK(std::min({done.alarms, done.fires, done.lookups, done.neighbours, done.entered, done.left, done.rows,
                        done.sorted, done.groups, done.hunted}) >= frames_counted);
    }
}

TEST_CASE("a state that comes and goes has no query planned again and again") {
    World world;
    world.component<Burning>("Burning").add(Sparse);
    world.component<Armour>("Armour");
    const std::vector<Entity> ships = world.spawn_many(40, Armour{});
    world.spawn_many(40, Place{});
    std::size_t entered = 0;
    world.check(observe_matches(world.check(world.query("Burning, Armour")),
                                {.enter = [&](const Event&) { ++entered; }, .leave = {}}));
    const Query<> burning = world.check(world.query("Burning, Armour"));

    std::size_t rows = 0;
    const auto burn_and_put_out = [&] {
        for (const Entity ship : ships) {
            world.set(ship, Burning{});
            burning.each([&] { ++rows; });
        }
        for (const Entity ship : ships) world.remove<Burning>(ship);
        burning.each([&] { ++rows; });
    };
    for (int round = 0; round < 4; ++round) burn_and_put_out();
    entered = rows = 0;
    const std::size_t before = global_heap::allocations;
    burn_and_put_out();
    const std::size_t allocations = global_heap::allocations - before;
    CHECK(allocations == 0);
    CHECK(entered == ships.size());
    CHECK(rows == ships.size() * (ships.size() + 1) / 2);
}

}  // namespace steady_frame_test
