// What a watch reports, and how much work it does for that.
#include "kith/query/watch.hpp"

#include <cmath>
#include <limits>
#include <sstream>

#include "kith/relations/snapshot.hpp"
#include "kith/relations/transaction.hpp"
#include "query/fleet.hpp"

namespace watch_test {

using namespace kith;

namespace {

std::string text_of(const World& world, const WatchRow& row) {
    std::ostringstream text;
    for (std::size_t i = 0; i < row.size(); ++i) {
        const QueryCell cell = row.cell(i);
        if (i != 0) text << ',';
        if (cell.is_number()) text << cell.real;
        if (cell.entity) text << (world.alive(cell.entity) ? world.path(cell.entity) : "dead");
        text << cell.string;
    }
    return text.str();
}

// As in "+Ajax,Sol.Earth -Bell,Sol.Mars", sorted.
std::string changes(Watch& watch) {
    Lines lines;
    const World& world = watch.query().world();
    watch.poll({.entered = [&](WatchRow row) { lines.push_back('+' + text_of(world, row)); },
                .left = [&](WatchRow row) { lines.push_back('-' + text_of(world, row)); }});
    std::ranges::sort(lines);
    std::string all;
    for (const std::string& line : lines) all += (all.empty() ? "" : " ") + line;
    return all;
}

struct WatchedFleet : Fleet {
    WatchedFleet() {
        // The first use of an id makes a watch start over, which would hide what the tests count.
        world.entity("Spare").add(Prefab).add(Disabled);
    }

    // A watch that has had its first poll.
    Watch started(std::string_view text, const WatchOptions& options = {}) {
        Watch watch{world.check(world.query(text)), options};
        watch.poll();
        return watch;
    }
    Entity at(std::string_view path) { return world.entity(path); }
    void set_health(std::string_view path, int value) { world.set(at(path), Health{value}); }
};

}  // namespace

TEST_CASE_FIXTURE(WatchedFleet, "a watch reports all rows at first, and then the net change") {
    Watch watch{*world.query("Ship, (DockedTo, $p)")};
    CHECK(watch.names() == Lines{"this", "p"});
    CHECK(changes(watch) == "+Ajax,Sol.Earth +Bell,Sol.Mars");
    CHECK(changes(watch) == "");
    world.relate<DockedTo>(at("Ajax"), at("Vega"));
    world.unrelate<DockedTo>(at("Bell"));
    world.relate<DockedTo>(at("Bell"), at("Sol.Mars"));
    CHECK(changes(watch) == "+Ajax,Vega -Ajax,Sol.Earth");
    watch.restart();
    CHECK(changes(watch) == "+Ajax,Vega +Bell,Sol.Mars");
}

TEST_CASE_FIXTURE(WatchedFleet, "a row that left keeps its handles, even if their slots are used again") {
    const Entity old = world.spawn(Health{1});
    Watch watch = started("Health.value < 5");
    world.destroy(old);
    const Entity young = world.spawn(Health{2});
    REQUIRE(young.index == old.index);
    const WatchChanges changed = watch.poll();
    REQUIRE((changed.left.size() == 1 && changed.entered.size() == 1));
    CHECK(changed.left[0].entity() == old);
    CHECK(changed.entered[0].var("this") == young);
    CHECK_THROWS_AS(static_cast<void>(changed.left[0].var("that")), Error);
}

TEST_CASE_FIXTURE(WatchedFleet,
                  "a watch sees writes through pointers, and does no work for those that change nothing") {
    Watch watch = started("Health.value < 20");
    world.get_mut<Health>(at("Bell"))->value = 3;
    CHECK(changes(watch) == "+Bell");
    world.query<Health>().each([](Health& health) { health.value += 10; });
    CHECK(changes(watch) == "-Ajax");

    const WatchExplanation before = watch.explain();
    world.query<Health>().each([](Health& /*health*/) {});
    set_health("Bell", 13);
    CHECK(changes(watch) == "");
    CHECK(watch.explain().slices == before.slices);
    CHECK(watch.explain().whole_runs == 1);
}

TEST_CASE_FIXTURE(WatchedFleet, "joins, negation, values and up are kept up without running the whole query") {
    struct Case {
        const char* query;
        const char* expected;
    };
    const Case cases[] = {
        {"(DockedTo, $p), Health.value < 20", "+Bell,Vega -Ajax,Sol.Earth"},
        {"Planet, !{ DockedTo($s, $this), Health.value($s) > 25 }", "+Sol.Mars -Sol.Earth"},
        {"Planet, DockedTo($_s, $this), Health.value($_s) < 20", "+Vega -Sol.Earth"},
        {"Orders.target == $enemy, Health.value($enemy) > 50", "-Ajax,Comet"},
        {"Ship, ?(DockedTo, $p), Lit($p|up)", "-Ajax,Sol.Earth -Bell,Sol.Mars"},
        {"Lit(up)", "-Sol.Earth -Sol.Earth.Moon -Sol.Mars"},
        {"Shielded", "-Comet"},
        {"Health($a), Health($b), Health.value($a) + 30 < Health.value($b)", "-Ajax,Bell -Ajax,Comet"},
        {"(DockedTo, $p) |> count, sum Health.value by $p",
         "+Sol.Earth,1,30 +Vega,1,10 -Sol.Earth,1,15 -Sol.Mars,1,80"},
        {"Health |> where Health.value > 12 |> distinct Health.value / 10", "+2 +3 -1.5 -5.5 -8"},
    };
    std::vector<Watch> watches;
    for (const Case& each : cases) watches.push_back(started(each.query));
    set_health("Ajax", 30);
    set_health("Bell", 10);
    set_health("Comet", 20);
    world.relate<DockedTo>(at("Bell"), at("Vega"));
    world.remove(at("Sol"), at("Lit"));
    world.remove(at("Frigate"), at("Shielded"));
    for (std::size_t i = 0; i < watches.size(); ++i) {
        INFO(cases[i].query, "\n", watches[i].explain().text());
        CHECK(changes(watches[i]) == cases[i].expected);
        CHECK(watches[i].explain().way == WatchWay::kept_up);
        CHECK(watches[i].explain().whole_runs == 1);
    }
}

TEST_CASE_FIXTURE(WatchedFleet, "the work of a poll follows the edits, and not the world") {
    const Entity port = at("Sol.Mars");
    const std::vector<Entity> ships = world.spawn_many(2000, Ship{}, Health{50});
    for (const Entity ship : ships) world.relate<DockedTo>(ship, port);
    Watch watch = started("Ship, (DockedTo, $p), Planet($p), Health.value > 20 |> count by $p");
    world.get_mut<Health>(ships[7])->value = 1;
    world.destroy(ships[8]);
    CHECK(changes(watch) == "+Sol.Mars,1999 -Sol.Mars,2001");
    CHECK(watch.explain().slices == 2);
}

TEST_CASE_FIXTURE(WatchedFleet, "other queries run again, but only when something that they read has changed") {
    struct Case {
        const char* query;
        const char* expected;
    };
    const Case cases[] = {
        {"Health |> sort Health.value, $this |> limit 1 |> select $this, Health.value", "+Bell,2 -Ajax,15"},
        {"Health |> min Health.value", "+2 -15"},
        {"Route{1,2}(Sol.Earth, $to)", "-Vega"},
        {"let Way($a, $b) = Route($a, $b|self); let Way($a, $c) = Way($a, $b), Way($b, $c); Way(Sol.Earth, $to)",
         "-Vega"},
    };
    std::vector<Watch> watches;
    for (const Case& each : cases) watches.push_back(started(each.query));
    world.spawn(Position{});
    set_health("Bell", 80);
    for (Watch& watch : watches) {
        INFO(watch.explain().text());
        CHECK(changes(watch) == "");
        CHECK(watch.explain().way == WatchWay::run_again);
        CHECK(watch.explain().whole_runs == 1);
    }
    set_health("Bell", 2);
    world.unrelate(at("Sol.Mars"), at("Route"));
    for (std::size_t i = 0; i < watches.size(); ++i) CHECK(changes(watches[i]) == cases[i].expected);
}

TEST_CASE_FIXTURE(WatchedFleet, "explain says what an edit of each thing leads to") {
    CHECK(started("Planet, !{ DockedTo($s, $this), Health.value($s) > 25 }, Clock").explain().text() ==
          "kept up in part\n"
          "  Planet: finds the rows of $this again\n"
          "  pairs of DockedTo: finds the rows of $this again\n"
          "  values of Health: finds the rows of $this again, by way of DockedTo\n"
          "  Clock: runs the whole query again, if it bears on Clock\n"
          "  Prefab: finds the rows of $this again\n"
          "  Disabled: finds the rows of $this again\n");
}

TEST_CASE_FIXTURE(WatchedFleet, "a watch hears of names, new entities, subtypes and the death of what it names") {
    Watch named = started("Ship, $this ~= \"ell\"");
    Watch hulls = started("Ship, Damaged($this.hull)");
    Watch idle = started("!Ship, !(ChildOf, *), $this ~= \"new\"");
    Watch armed = started("Armed");
    Watch docked = started("(DockedTo, Sol.Mars)");
    Watch aimless = started("Orders.target == #0");
    Watch anything = started("$id(Vega)");
    world.set_name(at("Ajax"), "Shell");
    world.set_name(at("Shell.hull"), "keel");
    world.entity("Newcomer");
    world.add(at("Vega"), at("Turret"));
    world.relate(at("Turret"), IsA, at("Gunship"));
    world.destroy(at("Sol.Mars"));
    world.destroy(at("Comet"));
    CHECK(changes(named) == "+Shell");
    CHECK(changes(hulls) == "-Shell");
    CHECK(changes(idle) == "+Newcomer");
    CHECK(changes(armed) == "+Vega");
    CHECK(changes(docked) == "-Bell");
    CHECK(changes(aimless) == "+Shell");
    CHECK(changes(anything) == "+Turret");
}

TEST_CASE_FIXTURE(WatchedFleet, "cells keep their strings and constants after the values have gone") {
    Watch watch = started("Orders |> select Orders.note, Orders.stance, name($this) as who");
    world.set(at("Ajax"), Orders{Stance::Wary, true, "Hold", {}});
    CHECK(changes(watch) == "+Hold,Wary,Ajax -Guard the iron,Aggressive,Ajax");
    world.remove<Orders>(at("Ajax"));
    const WatchChanges changed = watch.poll();
    REQUIRE(changed.left.size() == 1);
    CHECK(changed.left[0].cell("who").string == "Ajax");
    CHECK(changed.left[0].cell(1).kind == QueryCell::Kind::enumeration);
}

TEST_CASE_FIXTURE(WatchedFleet, "a sum that is kept up never drifts") {
    const Entity small = world.spawn(Position{1.5F, 0});
    Watch watch = started("Position |> sum Position.x, avg Position.x, count Position.x");
    for (const float passing : {1e30F, -1e-30F, std::numeric_limits<float>::infinity(), std::nanf("")}) {
        const Entity visitor = world.spawn(Position{passing, 0});
        const WatchChanges changed = watch.poll();
        REQUIRE(changed.entered.size() == 1);
        const double sum = changed.entered[0].cell(0).real;
        CHECK((std::isnan(passing) ? std::isnan(sum) : sum == 1.5 + double{passing}));
        world.destroy(visitor);
        CHECK(changes(watch).starts_with("+1.5,1.5,1 -"));
    }
    world.set(small, Position{-0.25F, 0});
    CHECK(changes(watch) == "+-0.25,-0.25,1 -1.5,1.5,1");
    world.destroy(small);
    CHECK(changes(watch) == "+0,,0 --0.25,-0.25,1");
    CHECK(watch.explain().whole_runs == 1);
}

TEST_CASE_FIXTURE(WatchedFleet, "another binding or parameter gives the difference") {
    Watch watch{*world.query("(DockedTo, $p), Health.value < @most")};
    CHECK(refused_naming(watch.try_poll(), "@most"));
    watch.set_parameter("most", 20);
    CHECK(changes(watch) == "+Ajax,Sol.Earth");
    watch.set_parameter("most", 100);
    watch.bind("p", at("Sol.Mars"));
    CHECK(changes(watch) == "+Bell,Sol.Mars -Ajax,Sol.Earth");
    world.relate<DockedTo>(at("Comet"), at("Sol.Mars"));
    CHECK(changes(watch) == "+Comet,Sol.Mars");
    world.destroy(at("Sol.Mars"));
    CHECK(changes(watch) == "-Bell,dead -Comet,dead");
}

TEST_CASE_FIXTURE(WatchedFleet, "a watch on a list of candidates keeps to them") {
    Query<> query = *world.query("Health.value < 60");
    query.bind_each("this", Entities{at("Ajax"), at("Bell")});
    Watch watch{std::move(query)};
    CHECK(changes(watch) == "+Ajax");
    set_health("Bell", 1);
    set_health("Comet", 1);
    CHECK(changes(watch) == "+Bell");
}

TEST_CASE_FIXTURE(WatchedFleet, "a poll that runs out of budget loses nothing") {
    Watch watch = started("Health.value < 20");
    world.spawn_many(300, Health{1});
    set_health("Ajax", 99);
    CHECK(::refusal(watch.try_poll({.steps = 5})) == ErrorCode::limit);
    const WatchChanges changed = watch.poll();
    CHECK(changed.entered.size() == 300);
    CHECK(changed.left.size() == 1);
}

TEST_CASE_FIXTURE(WatchedFleet, "a watch that has held many rows goes on rightly once they have gone") {
    const std::vector<Entity> crowd = world.spawn_many(5000, Health{1});
    Watch watch = started("Health.value < 20");
    for (const Entity entity : crowd) world.destroy(entity);
    CHECK(watch.poll().left.size() == crowd.size());
    CHECK(changes(watch) == "");
    set_health("Ajax", 99);
    set_health("Bell", 1);
    CHECK(changes(watch) == "+Bell -Ajax");
}

TEST_CASE_FIXTURE(WatchedFleet, "callbacks may edit the world, and a rolled back edit is not reported") {
    Watch watch{*world.query("Health.value < 20")};
    watch.poll({.entered = [&](WatchRow row) { world.destroy(row.entity()); }});
    CHECK(changes(watch) == "-dead");
    {
        const Transaction transaction{world};
        set_health("Bell", 1);
    }
    CHECK(changes(watch) == "");
}

TEST_CASE_FIXTURE(WatchedFleet, "after a restore a watch reports the difference, or on request goes back too") {
    const char* const hurt = "Health.value < 20";
    Watch reporting = started(hurt);
    Watch rewinding = started(hurt, {AfterRestore::rewind});
    set_health("Bell", 1);  // which neither has reported by the time of the snapshot
    Snapshot snapshot;
    REQUIRE(snapshot.take(world));
    set_health("Ajax", 99);
    Watch younger = started(hurt, {AfterRestore::rewind});
    CHECK(changes(reporting) == "+Bell -Ajax");
    CHECK(changes(rewinding) == "+Bell -Ajax");

    REQUIRE(snapshot.restore(world));
    set_health("Comet", 2);
    CHECK(changes(reporting) == "+Ajax +Comet");
    CHECK(changes(rewinding) == "+Bell +Comet");
    CHECK(changes(younger) == "+Comet");
}

TEST_CASE_FIXTURE(WatchedFleet, "a watch on a change filter gives the rows of each run") {
    world.component<Aim>("Aim").add(Tracked);
    world.set(at("Ajax"), Aim{});
    world.set(at("Bell"), Aim{});
    Watch watch = started("changed|Aim");
    world.set(at("Bell"), Aim{});
    CHECK(changes(watch) == "-Ajax");
    CHECK(changes(watch) == "-Bell");
}

}  // namespace watch_test
