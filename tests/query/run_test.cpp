// Running queries from C++: typed fields, order, plans, budgets and change filters.
#include <map>
#include <random>
#include <thread>

#include "kith/query/observer.hpp"
#include "kith/relations/snapshot.hpp"
#include "query/fleet.hpp"

namespace run_test {

using namespace kith;

namespace {

std::vector<Entity> chain(World& world, Entity relation, std::size_t length) {
    std::vector<Entity> links{world.spawn(Position{1, 0})};
    while (links.size() < length) links.push_back(world.spawn(Position{1, 0}).relate(relation, links.back()));
    return links;
}

template <class... T>
Entities visited(const Query<T...>& query) {
    Entities entities;
    query.each([&](Entity entity, auto&&...) { entities.push_back(entity); });
    return entities;
}

}  // namespace

TEST_CASE_FIXTURE(Sandbox, "each, range-for and chunks see the same values") {
    world.spawn_many(300, Position{}, Velocity{1, 2});
    world.spawn_many(100, Position{}, Velocity{1, 2}, Ship{}, Health{7});
    const auto query = world.query<Position, const Velocity, const Health*>();
    query.each([](Position& p, const Velocity& v, const Health* h) { p.x += v.x + (h ? 10.F : 0.F); });
    for (auto [row, p, v, h] : query) p.y += v.y;
    std::vector<std::size_t> sizes;
    query.each_chunk([&](Chunk chunk, std::span<Position> p, std::span<const Velocity>, std::span<const Health> h) {
        sizes.push_back(p.size());
        CHECK(p.back().x == (h.empty() ? 1 : 11));
        CHECK(world.get<Position>(chunk[0].entity())->y == 2);
    });
    std::ranges::sort(sizes);
    CHECK(sizes == std::vector<std::size_t>{100, 300});
    int ships = 0;
    world.query<Ship, const Health>().each([&](const Health&) { ++ships; });
    CHECK(ships == 100);
}

TEST_CASE_FIXTURE(Fleet, "a typed field takes the next free term of its type") {
    int tons = 0;
    world.query<const Cargo, const Health>("(Cargo, Ore)")->each([&](const Cargo& c, const Health& h) {
        tons += c.tons * h.value;
    });
    CHECK(tons == 40 * 80 + 10 * 55);

    Lines seen;
    world.query<const Orders*, const Health*, const Health*>("Orders || Health, ?Health")
        ->each([&](const Orders* orders, const Health* used, const Health* health) {
            seen.push_back(std::string{orders ? "o" : ""} + (used ? "u" : "") + (health ? "h" : ""));
        });
    std::ranges::sort(seen);
    CHECK(seen == Lines{"oh", "uh", "uh"});
}

TEST_CASE_FIXTURE(Fleet, "fields report the id, the holder and the value") {
    const auto query = world.query<>("$this == Comet, Shielded, (Cargo, *), ?Orders, (IsA, _), !Planet");
    CHECK(query->field_names() == Lines{"Shielded", "(Cargo, *)", "?Orders", "(IsA, _)"});
    CHECK(query->first([&](Row row) {
        CHECK(row.field(0).source == world.lookup("Frigate"));
        CHECK(static_cast<const Cargo*>(row.field(1).data)->tons == 10);
        CHECK(!row.field(2));
        CHECK(row.field(3).id == Id{IsA, Any});
    }));
}

TEST_CASE_FIXTURE(Fleet, "a term of nothing but any-wildcards and a target gives each target once") {
    CHECK(ask("_(_|up, $this), Planet") == Lines{"this=Sol.Earth", "this=Sol.Mars"});
    CHECK(ask("_(_|up, $this), $this != Sol") == Lines{"this=Sol.Earth", "this=Sol.Mars"});
}

TEST_CASE_FIXTURE(Sandbox, "a write never reaches an inherited or shared value") {
    world.component<Health>().add({OnInstantiate, Inherit});
    world.spawn().relate(IsA, world.prefab("Base").set(Health{1}));
    CHECK(world.query<const Health>().count() == 1);
    CHECK(world.query<Health>().count() == 0);
    world.component<Cargo>().add(Shared);
    world.spawn_many(5, Position{}, Cargo{3});
    CHECK(world.query<Cargo>("Position").error().code == ErrorCode::constraint);
    world.query<Position, const Cargo>().each_chunk([](Chunk, std::span<Position> p, std::span<const Cargo> shared) {
        CHECK(p.size() == 5);
        CHECK(shared.size() == 1);
    });
}

TEST_CASE_FIXTURE(Sandbox, "cascade gives parents first, however the tree changes between replays") {
    const std::vector<Entity> nodes = chain(world, ChildOf, 600);
    for (const Entity node : nodes) world.set(node, Velocity{});
    const auto query = *world.query<const Position, const Velocity*, Velocity>("?Velocity(cascade)");
    const auto depth_of = [&](Entity node) {
        for (int run = 0; run < 3; ++run) {
            query.each(
                [](const Position& p, const Velocity* above, Velocity& v) { v.x = p.x + (above ? above->x : 0); });
        }
        return world.get<Velocity>(node)->x;
    };
    CHECK(depth_of(nodes[599]) == 600);
    world.relate(nodes[500], ChildOf, nodes[0]);
    world.relate(nodes[1], ChildOf, nodes[599]);
    CHECK(depth_of(nodes[499]) == 600);
    world.add<Ship>(nodes[3]);
    world.spawn_many(5000, Position{}, Velocity{});
    world.remove<Velocity>(nodes[2]);
    CHECK(depth_of(nodes[499]) == 599);
}

TEST_CASE_FIXTURE(Sandbox, "two up terms each read from the right ancestor after edits") {
    const Entity top = world.spawn(Health{1}, Position{1, 0});
    const Entity middle = world.spawn(Position{2, 0}).relate(ChildOf, top);
    const Entity leaf = world.spawn(Velocity{}).relate(ChildOf, middle);
    const auto query = *world.query<const Health, const Position, const Velocity>("Health(up), Position(up)");
    const auto read = [&] {
        int digits = 0;
        for (int run = 0; run < 3; ++run) {
            for (auto [row, health, position, velocity] : query)
                digits = 10 * health.value + static_cast<int>(position.x);
        }
        return digits;
    };
    CHECK(read() == 12);
    world.remove<Position>(middle);
    CHECK(read() == 11);
    world.relate(middle, ChildOf, world.spawn(Health{3}, Position{3, 0}));
    CHECK(read() == 33);
    world.set(middle, Health{4});
    CHECK(read() == 43);
    world.unrelate(leaf, ChildOf);
    CHECK(read() == 0);
}

TEST_CASE_FIXTURE(Sandbox, "a deep chain is climbed and searched in linear work") {
    const Entity next = world.entity("Next").add(Transitive);
    const std::vector<Entity> links = chain(world, next, 20'000);
    world.set(links[0], Health{});
    world.set_name(links[0], "First");
    for (const char* text : {"Health(up Next)", "Position, Health(cascade Next)", "(Next, First)"}) {
        CHECK(*world.query<>(text)->try_count({.steps = 600'000}) == 19'999);
    }
    CHECK(*world.query<>("Position, !(Next, First)")->try_count({.steps = 600'000}) == 1);
}

TEST_CASE_FIXTURE(Fleet, "a kept query follows traits, subtypes, deletions and restores") {
    const Entity scout = world.entity("Scout");
    world.add(world.lookup("Bell"), scout);
    const auto armed = *world.query<>("Armed");
    const auto docked = *world.query<>("(DockedTo, Sol.Mars)");
    const auto away = *world.query<>("Ship, !(DockedTo, Sol.Mars)");
    CHECK(armed.count() == 1);
    Snapshot before;
    REQUIRE(before.take(world));
    world.relate(scout, IsA, world.lookup("Gunship"));
    CHECK(armed.count() == 2);

    world.destroy(world.lookup("Sol.Mars"));
    world.relate<DockedTo>(world.lookup("Bell"), world.entity("Sol.Mars"));
    CHECK(docked.empty());
    CHECK(away.count() == 3);
    REQUIRE(before.restore(world));
    CHECK(armed.count() == 1);
    CHECK(rows(docked) == Lines{"this=Bell"});
}

TEST_CASE_FIXTURE(Fleet, "a variable can be bound, freed, and tested for one entity") {
    auto query = *world.query<>("Ship, (DockedTo, $at)");
    query.bind("at", world.lookup("Sol.Mars"));
    CHECK(rows(query) == Lines{"this=Bell at=Sol.Mars"});
    CHECK(!query.matches(world.lookup("Ajax")));
    query.bind("at", world.lookup("Nowhere"));
    CHECK(query.empty());
    query.unbind("at");
    CHECK(query.matches(world.lookup("Ajax")));
    CHECK(!world.query<Ship>().matches(world.lookup("Frigate")));
    CHECK(query.try_bind("att", {}).error().message.ends_with("did you mean 'at'?"));
    const Entity gone = world.spawn();
    query.bind("at", gone);
    world.destroy(gone);
    CHECK(query.empty());
}

TEST_CASE_FIXTURE(Fleet, "rows follow a comparator, a grouping, a limit and an Ordered target") {
    auto query = *world.query<>("Ship");
    query.order_by<Health>([](const Health& a, const Health& b) { return a.value > b.value; });
    CHECK(rows(query) == Lines{"this=Bell", "this=Comet", "this=Ajax"});
    query.group_by(world.id<DockedTo>());
    query.limit(2);
    Lines groups;
    query.each([&](Row row) { groups.push_back(world.path(row.group())); });
    CHECK(groups == Lines{"Sol.Earth", "Sol.Mars"});

    const Entities order{(*this)["Sol.Mars"], (*this)["Sol.Earth"]};
    world.set_order(world.lookup("Sol"), ChildOf, order);
    CHECK(visited(*world.query<>("Planet, ?(Route, Sol.Earth), (ChildOf, Sol)")) == order);
}

TEST_CASE_FIXTURE(Fleet, "a run locks the world, may be nested, and unlocks it when it throws") {
    const auto query = *world.query<>("Ship, ?(Cargo, *)");
    std::size_t pairs = 0;
    query.each([&] { query.each([&] { ++pairs; }); });
    CHECK(pairs == 16);
    CHECK_THROWS_AS(query.each([&](Entity ship) { world.destroy(ship); }), Error);
    for (const Row row : query) CHECK(world.try_destroy(row.entity()).error().code == ErrorCode::locked);
    world.destroy(world.lookup("Ajax"));
    CHECK(query.count() == 3);
}

TEST_CASE_FIXTURE(Sandbox, "a budget or a cancellation stops a huge run") {
    world.spawn_many(2000, Position{});
    // The comparisons keep each variable in use to the end, so that even a count has to visit every row.
    const auto query = *world.query<>(
        "Position($a), Position($b), Position($c), Position($d), $a != $b, $a != $c, $a != $d, $b != $c, "
        "$b != $d, $c != $d");
    CHECK(query.try_count({.steps = 100'000}).error().code == ErrorCode::limit);
    CHECK(query.try_explain({.seconds = 0.001}).error().code == ErrorCode::limit);
    int rows_seen = 0;
    const Result<> ran = query.try_each({.cancel = [&] { return rows_seen > 5000; }}, [&] { ++rows_seen; });
    CHECK(ran.error().code == ErrorCode::cancelled);
    CHECK(!query.empty());
}

TEST_CASE_FIXTURE(Sandbox, "the plan starts from the rarest term, whatever the order of the text") {
    const std::vector<Entity> planets = world.spawn_many(50, Position{});
    const std::vector<Entity> ships = world.spawn_many(5000, Health{});
    const Entity docked = world.entity("Docked");
    for (std::size_t i = 0; i < ships.size(); ++i) world.relate(ships[i], docked, planets[i % 50]);
    world.add(planets[0], world.entity("Capital"));
    const Explanation plan = world.query<>("Health, (Docked, $p), Capital($p)")->explain();
    CHECK(plan.rows == 100);
    CHECK(plan.steps[0].description == "scan $p in tables: Capital");
    CHECK(plan.steps[1].actual_rows == 100);
}

TEST_CASE_FIXTURE(Sandbox, "numbers compare and add exactly") {
    struct Sample {
        std::uint64_t big;
        float small;
    };
    world.component<Sample>("Sample").field("big", &Sample::big).field("small", &Sample::small);
    world.spawn(Sample{UINT64_MAX - 1, 0.1F});
    world.spawn(Sample{1, 0.2F});
    CHECK(ask("Sample.big == 18446744073709551614").size() == 1);
    CHECK(ask("Sample.big == 18446744073709551615").empty());
    CHECK(ask("Sample.big > -1, Sample.big < 1.5").size() == 1);
    CHECK(ask("Sample.small == 0.1").size() == 1);
    CHECK(ask("Sample.small > 0.1").size() == 1);
    CHECK(world.query<>("Sample |> sum Sample.big")->first([](Row row) {
        CHECK(row.result().unsigned_integer == UINT64_MAX);
    }));
}

TEST_CASE_FIXTURE(Sandbox, "toggled, sparse and partitioned ids match as others do") {
    world.component<Health>().add(CanToggle);
    world.component<Cargo>("Cargo").add(Sparse);
    const Entity side = world.entity("Side").add(Exclusive).add(Partition);
    const std::vector<Entity> all = world.spawn_many(200, Position{}, Health{});
    for (std::size_t i = 0; i < all.size(); ++i) {
        world.relate(all[i], side, (*this)[i % 2 == 0 ? "Red" : "Blue"]);
        if (i % 5 != 0) world.toggle<Health>(all[i], false);
        if (i % 4 == 0) world.set(all[i], Cargo{static_cast<int>(i)});
    }
    CHECK(visited(world.query<Health>()).size() == 40);
    CHECK(ask("Position, !Health").size() == 160);
    CHECK(ask("toggle|Health").size() == 200);
    CHECK(ask("Health, Cargo.tons >= 100, !(Side, Blue)").size() == 5);
    int chunks = 0;
    world.query<Position>("(Side, Red)")->each_chunk([&](Chunk chunk, auto) {
        chunks += chunk.size() == 100 ? 1 : 100;
    });
    CHECK(chunks == 1);
}

TEST_CASE_FIXTURE(Sandbox, "a change filter gives what others wrote or added since its last run") {
    world.component<Health>().add(Tracked);
    const std::vector<Entity> all = world.spawn_many(200, Position{}, Health{});
    const auto exact = *world.query<Health>("changed|Health");
    const auto coarse = *QueryBuilder{world}.with<Position>().changed().build();
    const auto added = *world.query<>("added|Health");
    CHECK(visited(exact).size() + visited(coarse).size() + visited(added).size() == 600);
    visited(world.query<const Position, const Health>());
    CHECK(visited(exact).size() + visited(coarse).size() == 0);

    world.set(all[70], Health{1});
    visited(*world.query<Position>("Health.value == 1"));
    CHECK(exact.count() == 1);
    CHECK(visited(exact) == Entities{all[70]});
    CHECK(visited(coarse).size() == 64);
    const Entity late = world.spawn(Health{});
    CHECK(visited(added) == Entities{late});
}

TEST_CASE_FIXTURE(Fleet, "a change filter gives every row of an id that a restore has brought back") {
    Snapshot before;
    REQUIRE(before.take(world));
    const auto query = *world.query<>("added|Planet");
    world.destroy(world.lookup("Planet"));
    REQUIRE(before.restore(world));
    CHECK(visited(query).size() == 3);
}

TEST_CASE_FIXTURE(Sandbox, "the parts of a collected run can be visited on other threads") {
    world.spawn_many(1000, Position{});
    const auto query = world.query<Position>();
    const detail::QueryBlocks blocks = query.collect(100);
    REQUIRE(blocks.size() == 8);
    std::vector<std::thread> threads;
    threads.reserve(blocks.size());
    for (std::size_t part = 0; part < blocks.size(); ++part) {
        threads.emplace_back([&, part] { query.each_in(blocks, part, [](Position& p) { p.x += 1; }); });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(ask("Position.x == 1").size() == 1000);
}

TEST_CASE_FIXTURE(Fleet, "a write aliases if two rows can share its value") {
    const auto aliases = [&](std::string_view text) {
        return !world.query<Health>(text)->access().aliased_writes.empty();
    };
    CHECK(!aliases("(DockedTo, $p), Planet($p), !(Cargo, *)"));
    CHECK(aliases("(Cargo, *)"));
    CHECK(aliases("Ship, Health(up)"));
    CHECK(aliases("(DockedTo, $p), Health($p)"));
    const detail::QueryAccess access = world.query<Health, const Position>("Position(up)")->access();
    CHECK(access.writes == Entities{world.id<Health>()});
    CHECK(access.reads_elsewhere == Entities{world.id<Position>()});
}

TEST_CASE_FIXTURE(Fleet, "an observer hears once of each entity that enters or leaves a query") {
    Lines heard;
    const auto note = [&](char sign) {
        return [&heard, sign](const Event& e) { heard.push_back(sign + e.world.path(e.entity)); };
    };
    const ObserverId observer =
        *observe_matches(*world.query<>("Health.value < 60, Shielded || Armed"), {note('+'), note('-')});
    Fleet& at = *this;
    world.set(at["Bell"], Health{1});
    world.add(at["Bell"], at["Shielded"]);
    world.add(at["Bell"], at["Armed"]);
    world.remove(at["Frigate"], at["Shielded"]);
    world.remove(at["Gunship"], {IsA, at["Armed"]});
    world.destroy(at["Bell"]);
    CHECK(heard == Lines{"+Bell", "-Comet", "-Ajax", "-Bell"});
    world.unobserve(observer);
    world.add(at["Ajax"], at["Armed"]);
    CHECK(heard.size() == 4);
    CHECK(!observe_matches(*world.query<>("(DockedTo, $p), Planet($p)"), {}));
}

enum class Gear : std::uint8_t { radar = 1, cloak = 2, warp = 4 };
KITH_REFLECT_FLAGS(Gear, radar, cloak, warp);

TEST_CASE_FIXTURE(Fleet, "a component that is an enum compares by its value, and flags by what they hold") {
    world.component<Gear>("Gear");
    world.entity("Ajax").set(Stance::Wary).set(Gear{3});
    world.entity("Bell").set(Stance::Passive).set(Gear{5});
    CHECK(ask("Stance.value == Wary") == Lines{"this=Ajax"});
    CHECK(ask("Gear.value ~= radar") == Lines{"this=Ajax", "this=Bell"});
    CHECK(ask("Gear.value ~= radar, Gear.value ~= warp") == Lines{"this=Bell"});
    CHECK(ask("Gear.value == radar").empty());
    CHECK(refusal("Gear.value ~= 2.5") == "expected a flag or a whole number");
    CHECK(refusal("Stance == Wary").ends_with("did you mean 'Stance.value'?"));
}

TEST_CASE_FIXTURE(Fleet, "asking a row for a variable that the query lacks is misuse") {
    const auto query = *world.query<>("(DockedTo, $at)");
    CHECK_THROWS_AS(query.each([](Row row) { CHECK(row.var("att")); }), Error);
}

TEST_CASE_FIXTURE(Sandbox, "a query returns the error of a field's type that cannot be registered") {
    world.spawn().add(*world.define("Velocity", {.fields = {{"x", Primitive::f32}}}));
    CHECK(world.query<Velocity>("Health").error().code == ErrorCode::type_mismatch);
}

TEST_CASE_FIXTURE(Sandbox, "cascade orders a random acyclic graph by the longest path, either way") {
    const Entity needs = world.entity("Needs").add(Traversable);
    std::mt19937 random{5};
    Entities nodes = world.spawn_many(700, Position{});
    std::ranges::shuffle(nodes, random);
    std::map<Entity, int> depth;
    for (std::size_t i = 1; i < nodes.size(); ++i) {
        for (auto edges = random() % 3; edges > 0; --edges) {
            const Entity target = nodes[random() % i];
            world.relate(nodes[i], needs, target);
            depth[nodes[i]] = std::max(depth[nodes[i]], depth[target] + 1);
        }
        if (i % 50 == 0) world.add<Ship>(nodes[i]);
    }
    const auto depth_of = [&](Entity node) { return depth[node]; };
    for (const std::string terms : {"Position", "Position, Ship"}) {
        const Entities down = visited(*world.query<>(terms + ", ?Position(cascade Needs)"));
        CHECK(down.size() == world.query<>(terms)->count());
        CHECK(std::ranges::is_sorted(down, {}, depth_of));
        const Entities up = visited(*world.query<>(terms + ", ?Position(cascade|desc Needs)"));
        CHECK(std::ranges::is_sorted(up, std::greater{}, depth_of));
    }
}

TEST_CASE_FIXTURE(Sandbox, "a run too large for the cache visits each row of each table once") {
    struct Wide {
        int visits = 0;
        char rest[60]{};
    };
    for (const std::size_t rows : {15'001, 5, 64, 20'000, 33}) {
        const Entity tag = world.spawn();
        for (const Entity entity : world.spawn_many(rows, Wide{})) world.add(entity, tag);
    }
    world.spawn_many(100, Wide{}, Health{10});
    const auto query = world.query<Wide, const Health*>();
    for (int run = 0; run < 3; ++run) {
        query.each([](Wide& wide, const Health* health) { wide.visits += health ? health->value : 1; });
    }
    std::map<int, std::size_t> rows_by_visits;
    query.each([&](const Wide& wide, const Health*) { ++rows_by_visits[wide.visits]; });
    CHECK(rows_by_visits == std::map<int, std::size_t>{{3, 35'103}, {30, 100}});
}

}  // namespace run_test
