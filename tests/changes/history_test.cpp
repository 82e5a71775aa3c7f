// Steps, undo, redo and rollback.
#include <random>

#include "changes/components.hpp"
#include "changes/support.hpp"
#include "support/busy_world.hpp"

namespace history_test {

using namespace changes_support;
using Names = std::vector<std::string>;

TEST_CASE("undoing a delete brings back its handles, the pairs that pointed at them, and their observers") {
    World world;
    const Entity squad = world.entity("Squad");
    const Entity wasp = world.entity("Squad.Wasp").set(Unit{.health = 7});
    const Entity likes = world.entity("Likes");
    const Entity fan = world.entity("Fan").set(Unit{.foe = wasp});
    world.relate(fan, likes, wasp);
    int sets = 0;
    world.observe<Unit>(Trigger::set, [&](const Event&, const Unit& unit) { sets += unit.health; }, {wasp});
    History history{world};

    world.destroy(squad);
    REQUIRE(history.commit("Delete squad"));
    const Entity usurper = world.spawn();
    REQUIRE(history.commit("Spawn"));
    REQUIRE(shrink_to_fit(world));
    CHECK(history.undo_steps() == Names{"Spawn", "Delete squad"});

    REQUIRE(history.undo(2));
    CHECK(world.lookup("Squad.Wasp") == wasp);
    CHECK(world.target(fan, likes) == wasp);
    CHECK(world.alive(world.get<Unit>(fan)->foe));
    CHECK(sets == 7);
    CHECK(history.redo_steps() == Names{"Delete squad", "Spawn"});

    // The handle of what was undone stays dead, though its slot is used again.
    world.destroy(squad);
    REQUIRE(history.commit());
    CHECK(history.redo_steps().empty());
    world.spawn_many(4, Point{});
    CHECK_FALSE(world.alive(usurper));
    CHECK(world.validate());
}

TEST_CASE("an undo or a redo takes back the edits that were not committed") {
    World world;
    const Entity wasp = world.spawn(Unit{.health = 1});
    History history{world};
    world.set(wasp, Unit{.health = 2});
    REQUIRE(history.commit());
    world.destroy(wasp);
    CHECK(message_of(history.undo(2)) == "cannot undo so many steps: the history has 1");
    CHECK_FALSE(world.alive(wasp));
    REQUIRE(history.undo());
    CHECK(world.get<Unit>(wasp)->health == 1);
    const Entity stray = world.spawn();
    REQUIRE(history.redo());
    CHECK(world.get<Unit>(wasp)->health == 2);
    CHECK_FALSE(world.alive(stray));
}

TEST_CASE("observers that answer an undo with edits do not keep it from the earlier steps") {
    World world;
    const Entity wasp = world.spawn(Unit{.health = 1});
    world.component<Point>();
    world.observe<Unit>(Trigger::set, [](const Event& event, const Unit& unit) {
        event.commands.set(event.entity, Point{static_cast<float>(unit.health)});
    });
    History history{world};
    for (const int health : {2, 3}) {
        world.set(wasp, Unit{.health = health});
        REQUIRE(history.commit());
    }
    REQUIRE(history.undo());
    REQUIRE(history.undo());
    CHECK(world.get<Unit>(wasp)->health == 1);
    CHECK(world.get<Point>(wasp)->x == 1);
}

TEST_CASE("an undo restores which base is nearest, and so what is inherited") {
    World world;
    world.component<Unit>().add({OnInstantiate, Inherit});
    const Entity instance = world.spawn();
    std::vector<Entity> bases;
    for (const int health : {1, 2, 3})
        world.relate(instance, IsA, bases.emplace_back(world.spawn(Unit{.health = health})));
    History history{world};
    world.destroy(bases[0]);
    REQUIRE(history.commit());
    const int without_first = world.get<Unit>(instance)->health;
    REQUIRE(history.undo());
    CHECK(world.get<Unit>(instance)->health == 1);
    REQUIRE(history.redo());
    CHECK(world.get<Unit>(instance)->health == without_first);
}

TEST_CASE("values come back whole, with or without reflection") {
    World world;
    const Entity wasp = world.spawn(Unreflected{"first"}, HalfReflected{1, 2});
    History history{world};
    world.get_mut<Unreflected>(wasp)->secret = "second";
    world.query<HalfReflected>().each([](HalfReflected& half) { half.hidden = 9; });
    REQUIRE(history.commit());
    REQUIRE(history.undo());
    CHECK(world.get<Unreflected>(wasp)->secret == "first");
    CHECK(world.get<HalfReflected>(wasp)->hidden == 2);
    REQUIRE(history.redo());
    CHECK(world.get<Unreflected>(wasp)->secret == "second");
    CHECK(world.get<HalfReflected>(wasp)->hidden == 9);
}

TEST_CASE("an undo that would have to copy a move-only value is refused by name, unless that is Transient") {
    for (const bool is_transient : {false, true}) {
        World world;
        world.component<MoveOnly>("Socket");
        if (is_transient) world.add(world.id<MoveOnly>(), Transient);
        const Entity wasp = world.spawn(MoveOnly{std::make_unique<int>(1)});
        History history{world};
        world.destroy(wasp);
        REQUIRE(history.commit());
        const Result<> undone = history.undo();
        CHECK(mentions(message_of(undone), "Socket") == !is_transient);
        CHECK(world.has<MoveOnly>(wasp) == is_transient);
    }
}

TEST_CASE("the exact load of a binary file is a step like any other") {
    World source;
    source.component<Unit>();
    unwrapped(load_json(source, KITH_SOURCE_DIR "/tests/serialization/data/version1.json"));
    source.set(source.id<Unit>(), Unit{.foe = source.lookup("Ann")});
    World world;
    world.component<Unit>();
    const std::string before = saved(world);
    History history{world};
    REQUIRE(unwrapped(from_bytes(world, unwrapped(to_binary(source)))).exact);
    REQUIRE(history.commit());
    REQUIRE(message_of(history.undo()) == "");
    CHECK(saved(world) == before);
    REQUIRE(message_of(history.redo()) == "");
    CHECK(saved(world) == saved(source));
    CHECK(checksum(world) == checksum(source));
    CHECK(world.validate());
}

TEST_CASE("an undo restores C++ types of every kind of storage, one that cannot be moved among them") {
    for (unsigned seed = 0; seed < 4; ++seed) {
        CAPTURE(seed);
        busy::BusyWorld busy{seed};
        History history{busy.world};
        std::vector<std::string> texts{busy.text()};
        for (int step = 0; step < 25; ++step) {
            for (int edit = 0; edit < 4; ++edit) busy.edit();
            REQUIRE(history.commit());
            texts.push_back(busy.text());
        }
        for (std::size_t step = texts.size() - 1; step != 0; --step) {
            REQUIRE(message_of(history.undo()) == "");
            REQUIRE(busy.text() == texts[step - 1]);
        }
        REQUIRE(message_of(history.redo(texts.size() - 1)) == "");
        CHECK(busy.text() == texts.back());
        CHECK(busy.world.validate());
    }
}

TEST_CASE("a history forgets its oldest steps to stay under its limits") {
    World world;
    const Entity wasp = world.spawn(Unit{});
    constexpr std::size_t limit = 100'000;
    History history{world, {.max_bytes = limit}};
    History short_history{world, {.max_steps = 3}};
    for (int step = 0; step < 50; ++step) {
        world.set(wasp, Unit{.health = step, .motto = std::string(5000, 'm')});
        REQUIRE(history.commit(std::to_string(step)));
        REQUIRE(short_history.commit(std::to_string(step)));
        REQUIRE(history.memory() <= limit);
    }
    CHECK(short_history.undo_steps() == Names{"49", "48", "47"});
    const std::size_t kept = history.undo_steps().size();
    CHECK(kept >= 7);
    CHECK(kept <= 10);
    REQUIRE(history.undo(kept));
    CHECK(world.get<Unit>(wasp)->health == 49 - static_cast<int>(kept));

    world.set(wasp, Unit{.motto = std::string(limit, 'm')});
    REQUIRE(history.commit("too large"));
    CHECK(history.undo_steps().empty());
}

TEST_CASE("an undo after a pause leaves what happened during it, or is refused") {
    World world;
    const Entity wasp = world.entity("Wasp").set(Unit{});
    const Entity doomed = world.entity("Doomed");
    History history{world};
    const Entity nest = world.entity("Nest");
    REQUIRE(history.commit());
    world.get_mut<Unit>(wasp)->health = 5;
    world.destroy(doomed);
    REQUIRE(history.commit());
    REQUIRE(history.pause());

    world.get_mut<Unit>(wasp)->at.x = 3;
    const Entity egg = world.entity("Nest.Egg");
    REQUIRE(history.undo());
    CHECK(world.get<Unit>(wasp)->health == 100);
    CHECK(world.get<Unit>(wasp)->at.x == 3);
    CHECK(world.lookup("Doomed") == doomed);
    CHECK(mentions(message_of(history.undo()), R"m("Nest.Egg" has "(ChildOf,Nest)")m"));
    world.destroy(egg);
    REQUIRE(history.undo());
    CHECK_FALSE(world.alive(nest));
    CHECK(world.validate());
}

namespace {

// Its outcome depends on the order of rows and of children, and on the handles of new entities.
class Game {
public:
    Game() {
        for (int i = 0; i < 60; ++i) world.spawn(Unit{.health = 3 + i % 7}, Point{});
    }

    void tick(unsigned input) {
        std::minstd_rand random{input + 1};
        std::vector<Entity> seen;
        units_.each([&](Entity entity, Unit& unit) {
            unit.health -= static_cast<int>(random() % 2);
            unit.foe = seen.empty() ? Entity{} : seen.back();
            seen.push_back(entity);
        });
        for (const Entity entity : seen) {
            if (!world.alive(entity)) continue;
            const Entity other = seen[random() % seen.size()];
            if (world.get<Unit>(entity)->health <= 0) {
                world.destroy(entity);
                world.spawn(Unit{.health = 9});
            } else if (random() % 8 == 0) {
                static_cast<void>(world.try_relate(entity, ChildOf, other));
            } else if (const Related children = world.children(entity); !children.empty()) {
                world.set(*children.begin(), Point{static_cast<float>(entity.index)});
            }
        }
    }

    [[nodiscard]] std::string view() const { return unwrapped(query_to_json(families_)) + saved(world); }

    World world;

private:
    Query<Unit> units_ = world.query<Unit>();
    Query<> families_ = unwrapped(world.query("(ChildOf, $parent), ?ChildOf($parent, *)"));
};

}  // namespace

TEST_CASE("a peer that rolls wrong guesses back stays in lockstep with one that never guessed") {
    Game sure;
    Game guessing;
    History history{guessing.world, {.max_steps = 8}};
    for (unsigned tick = 0; tick < 16; ++tick) {
        const unsigned guesses = 1 + tick % 8;
        for (unsigned ahead = 0; ahead < guesses; ++ahead) {
            guessing.tick(1000 + ahead);
            REQUIRE(history.commit());
        }
        static_cast<void>(guessing.view());
        REQUIRE(history.rollback(guesses));
        REQUIRE(guessing.view() == sure.view());
        sure.tick(tick);
        guessing.tick(tick);
        REQUIRE(history.commit());
        REQUIRE(checksum(guessing.world) == checksum(sure.world));
    }
}

TEST_CASE("an undo gives the first save, though a delta gave the label of what it deleted to a new entity") {
    World world;
    const Entity clock = world.entity("Clock");
    const std::string label = '#' + std::to_string(detail::Labels::computed_for(clock));
    const std::string before = saved(world);
    History history{world};
    const std::string entities = R"([{"old": "Clock", "new": null}, {"old": null, "new": ")" + label + R"("}])";
    REQUIRE(unwrapped(Delta::from_json(R"({"kith_delta": 1, "entities": )" + entities + '}')).apply(world));
    const std::string after = saved(world);
    REQUIRE(history.commit());

    REQUIRE(history.undo());
    CHECK(saved(world) == before);
    CHECK(world.lookup(label) == clock);
    REQUIRE(history.redo());
    CHECK(saved(world) == after);
}

}  // namespace history_test
