// Edits of prefabs that reach their instances; overrides, and their reversal; `ensure`.
#include <memory>

#include "kith/relations/prefabs.hpp"
#include "kith/relations/transaction.hpp"
#include "relations/support.hpp"

namespace prefab_edits_test {

using namespace kith;

struct Stats {
    int health = 0;
    int max = 0;
    Position offset = {};
};
KITH_REFLECT(Stats, health, max, offset);

struct Crew {
    std::string captain;
    std::vector<int> ranks;
};
KITH_REFLECT(Crew, captain, ranks);

struct Unique {
    std::unique_ptr<int> held;
};

struct Tanks : WorldFixture {
    template <class Edits>
    void edit(Edits edits) {
        world.check(edit_prefabs(world, edits));
    }
    EntityRef at(std::string_view path) { return world.ref(world.lookup(path)); }
    EntityRef instance(std::string_view name, Entity base) { return world.entity(name).is_a(base); }

    // Each as in "value mine.Turret Health.value".
    Lines overrides(Entity entity) {
        const char* const kinds[] = {"value ", "added ", "removed ", "toggled ", "deleted "};
        Lines lines;
        for (const InstanceOverride& each : overrides_of(world, entity)) {
            const std::string what = each.id ? world.id_text(each.id) : world.path(each.original);
            lines.push_back(kinds[static_cast<int>(each.kind)] + world.path(each.entity) + " " + what +
                            (each.field.empty() ? "" : "." + each.field));
        }
        std::ranges::sort(lines);
        return lines;
    }

    EntityRef tank = world.prefab("Tank");
};

TEST_CASE_FIXTURE(Tanks, "an instance takes each changed field of its prefab, unless it has changed that field") {
    for (const Entity storage : {Entity{}, Sparse, Shared, Tracked}) {
        for (const Entity owner : world.owners(world.component<Stats>())) world.remove<Stats>(owner);
        for (const Entity trait : {Sparse, Shared}) world.component<Stats>().remove(trait);
        if (storage) world.component<Stats>().add(storage);
        tank.set(Stats{100, 100, {1, 2}});
        const EntityRef whole = world.spawn().is_a(tank);
        const EntityRef hurt = world.spawn().is_a(tank).set(Stats{40, 100, {1, 9}});
        const EntityRef stripped = world.spawn().is_a(tank).remove<Stats>();

        edit([&] { tank.set(Stats{150, 160, {3, 4}}); });
        const auto fields = [](EntityRef of) {
            const Stats& stats = *of.get<Stats>();
            return std::vector{stats.health, stats.max, static_cast<int>(stats.offset.x),
                               static_cast<int>(stats.offset.y)};
        };
        CHECK(fields(whole) == std::vector{150, 160, 3, 4});
        CHECK(fields(hurt) == std::vector{40, 160, 3, 9});
        CHECK_FALSE(stripped.has<Stats>());
    }
}

TEST_CASE_FIXTURE(Tanks, "an edit outside the call reaches no instance, and a write through a pointer inside it does") {
    tank.set(Health{1}).set(Crew{"Ann", {1}});
    const EntityRef mine = instance("mine", tank);
    mine.get_mut<Crew>()->captain = "Bo";
    edit([&] { *tank.get_mut<Crew>() = {"Cy", {1, 2}}; });
    CHECK(mine.get<Crew>()->captain == "Bo");
    CHECK(mine.get<Crew>()->ranks == std::vector{1, 2});
    tank.set(Health{2});
    edit([] {});
    CHECK(mine.get<Health>()->value == 1);
}

TEST_CASE_FIXTURE(Tanks, "ids come and go with the prefab's, but a value of the instance's own stays") {
    world.component<Ship>().add(CanToggle);
    tank.set(Health{1}).add<Ship>();
    const EntityRef plain = instance("plain", tank);
    const EntityRef special = instance("special", tank).set(Health{7}).set(Label{"own"});
    record_events();
    edit([&] { tank.remove<Health>().set(Label{"new"}).toggle<Ship>(false); });
    CHECK(events == Lines{"remove Tank Health=1", "add Tank Label", "set Tank Label", "remove plain Health=1",
                          "add plain Label", "set plain Label"});
    CHECK(special.get<Health>()->value == 7);
    CHECK(special.get<Label>()->text == "own");
    CHECK_FALSE(plain.enabled<Ship>());
}

TEST_CASE_FIXTURE(Tanks, "new parts appear with the pairs and fields that point at them, and deleted parts go") {
    tank.relate<Likes>(world.prefab("Tank.Turret")).set(Aim{at("Tank.Turret")});
    world.prefab("Tank.Flag");
    const EntityRef heavy = world.prefab("Heavy").is_a(tank);
    const EntityRef mine = instance("mine", heavy);
    at("mine.Flag").destroy();
    world.entity("mine.Passenger");

    edit([&] {
        const EntityRef radar = world.prefab("Tank.Flag.Radar");
        const EntityRef cannon = world.prefab("Tank.Cannon").set(Aim{tank});
        tank.relate<Likes>(cannon).relate<Likes>(radar).set(Aim{cannon});
        at("Tank.Turret").destroy();
    });
    CHECK(at("Heavy.Flag.Radar").owns(Prefab));
    CHECK(sorted(mine.children().to_vector()) == sorted({at("mine.Cannon"), at("mine.Passenger")}));
    CHECK_FALSE(at("mine.Cannon").owns(Prefab));
    CHECK(mine.targets<Likes>().to_vector() == Entities{at("mine.Cannon")});
    CHECK(mine.get<Aim>()->at == at("mine.Cannon").entity());
    CHECK(at("mine.Cannon").get<Aim>()->at == mine.entity());
}

TEST_CASE_FIXTURE(Tanks, "a part keeps its handle and its overrides when it is renamed, moved or made again") {
    for (const char* path : {"Tank.A", "Tank.B", "Tank.C", "Tank.D"}) world.prefab(path).set(Health{1});
    instance("mine", tank);
    const Entities before{at("mine.A"), at("mine.B"), at("mine.C"), at("mine.D").set(Health{5})};
    edit([&] {
        const EntityRef a = at("Tank.A").set_name("");
        at("Tank.B").set_name("A");
        at("Tank.C").child_of(a.set_name("B"));
        at("Tank.D").destroy();
        world.prefab("Tank.D").set(Health{2}).add<Ship>();
    });
    CHECK(Entities{at("mine.B"), at("mine.A"), at("mine.B.C"), at("mine.D")} == before);
    CHECK(overrides(at("mine")) == Lines{"value mine.D Health.value"});
}

TEST_CASE_FIXTURE(Tanks, "unnamed parts are told by their contents, and are neither doubled nor brought back") {
    Entities wheels;
    for (const float x : {1.F, 2.F, 3.F})
        wheels.push_back(world.spawn(Ship{}, Position{x, 0}, Health{10}).add(Prefab).child_of(tank));
    const EntityRef mine = instance("mine", tank);
    const Entities copies = mine.children().to_vector();
    world.destroy(copies[0]);
    world.set(copies[2], Health{4});
    const EntityRef smoke = world.spawn(Position{1, 0}, Label{"smoke"}).child_of(mine);

    edit([&] {
        for (const Entity wheel : wheels) world.get_mut<Position>(wheel)->y = 10 * world.get<Position>(wheel)->x;
    });
    CHECK(world.get<Position>(copies[1])->y == 20);
    CHECK(world.get<Position>(copies[2])->y == 30);
    CHECK(smoke.get<Position>()->y == 0);

    edit([&] {
        world.destroy(wheels[1]);
        world.spawn(Cargo{3}).add(Prefab).child_of(tank);
    });
    CHECK_FALSE(world.alive(copies[1]));
    CHECK(mine.children().size() == 3);
    CHECK(world.owners(world.id<Cargo>()).size() == 2);
}

TEST_CASE_FIXTURE(Tanks, "the copy of a nested instance follows the part that it was copied from") {
    const EntityRef gun = world.prefab("Gun").set(Stats{1, 1});
    world.prefab("Tank.Gun").is_a(gun).set(Stats{5, 1});
    const EntityRef mine = instance("mine", tank);
    at("mine.Gun").set(Stats{1, 1});
    const EntityRef spare = instance("mine.Spare", gun);

    edit([&] {
        gun.set(Stats{2, 2});
        world.spawn(Cargo{}).add(Prefab).child_of(gun);
    });
    CHECK(at("Tank.Gun").get<Stats>()->health == 5);
    CHECK(at("mine.Gun").get<Stats>()->health == 1);
    CHECK(at("mine.Gun").get<Stats>()->max == 2);
    CHECK(spare.get<Stats>()->health == 2);
    CHECK(world.owners(world.id<Cargo>()).size() == 4);
    CHECK(overrides_of(world, mine).size() == 1);
}

TEST_CASE_FIXTURE(Tanks, "an exclusive pair follows its prefab's target, and a symmetric one keeps both ends") {
    const EntityRef team = world.entity("Team").add(Exclusive).add(Partition);
    world.component<Cargo>().add(Symmetric).add(Exclusive);
    const Entity red = world.entity("Red"), blue = world.entity("Blue"), green = world.entity("Green");
    tank.relate(team, red);
    world.prefab("Tank.A").set(world.prefab("Tank.B"), Cargo{1});
    world.prefab("Tank.C");
    const EntityRef loyal = instance("loyal", tank);
    const EntityRef traitor = instance("traitor", tank).relate(team, green);
    const EntityRef loner = instance("loner", tank).unrelate(team);

    edit([&] {
        tank.relate(team, blue);
        at("Tank.A").set(at("Tank.C"), Cargo{2});
    });
    CHECK(Entities{loyal.target(team), traitor.target(team), loner.target(team)} == Entities{blue, green, {}});
    edit([&] { at("Tank.C").set(at("Tank.A"), Cargo{3}); });
    CHECK(at("loyal.A").get<Cargo>(at("loyal.C"))->tons == 3);
    CHECK(at("loyal.B").targets<Cargo>().empty());
}

TEST_CASE_FIXTURE(Tanks, "with several bases the first that has an id gives it") {
    const EntityRef boat = world.prefab("Boat").set(Health{1}).set(Cargo{1});
    tank.set(Health{1}).set(Cargo{5});
    const EntityRef both = instance("both", tank).is_a(boat);
    edit([&] {
        boat.set(Health{2});
        tank.remove<Cargo>();
    });
    CHECK(both.get<Health>()->value == 1);
    CHECK(both.get<Cargo>()->tons == 1);
}

TEST_CASE_FIXTURE(Tanks, "the order of parts follows the prefab's, unless the instance has its own") {
    tank.add(Ordered);
    const Entities parts{world.prefab("Tank.A"), world.prefab("Tank.B")};
    const EntityRef plain = instance("plain", tank);
    const EntityRef own = instance("own", tank);
    world.set_order(own, ChildOf, Entities{at("own.B"), at("own.A")});
    edit([&] { world.set_order(tank, ChildOf, Entities{world.prefab("Tank.C"), parts[0], parts[1]}); });
    CHECK(plain.children().to_vector() == Entities{at("plain.C"), at("plain.A"), at("plain.B")});
    CHECK(own.children().to_vector() == Entities{at("own.B"), at("own.A"), at("own.C")});
}

TEST_CASE_FIXTURE(Tanks, "an instance that the edits make is left as they made it") {
    tank.set(Health{1});
    instance("old", tank);
    edit([&] {
        tank.set(Health{2});
        world.spawn(Cargo{}).add(Prefab).child_of(tank);
        instance("new", tank).set(Health{1});
    });
    CHECK(at("old").get<Health>()->value == 2);
    CHECK(at("new").get<Health>()->value == 1);
    CHECK(at("new").children().size() == 1);
}

TEST_CASE_FIXTURE(Tanks, "prefab edits are made wholly or not at all") {
    tank.set(Health{1});
    const EntityRef turret = world.prefab("Tank.Turret");
    const EntityRef first = instance("first", tank);
    instance("second", tank);
    world.entity("second.Cannon");
    const auto attempt = [&](auto more) {
        return edit_prefabs(world, [&]() -> Result<> {
            tank.set(Health{2});
            return more();
        });
    };
    CHECK(refused_naming(attempt([&] { return world.try_set_name(turret, "Cannon"); }), "'second.Cannon'"));
    CHECK(refused_naming(attempt([&] { return world.try_set(tank, Unique{}); }), "cannot be copied"));
    CHECK(refused_naming(attempt([] { return Result<>{Error{ErrorCode::invalid, "no"}}; }), "no"));
    CHECK_THROWS(static_cast<void>(attempt([]() -> Result<> { throw 1; })));
    {
        const Transaction outer{world};
        CHECK(attempt([] { return Result<>{}; }));
        CHECK(first.get<Health>()->value == 2);
    }
    CHECK(tank.get<Health>()->value == 1);
    CHECK(first.get<Health>()->value == 1);
    CHECK(first.child("Turret"));

    Result<> inside_observer;
    world.observe<Ship>(Trigger::add, [&](const Event&) { inside_observer = edit_prefabs(world, [] {}); });
    first.add<Ship>();
    CHECK(refusal(inside_observer) == ErrorCode::locked);
}

TEST_CASE_FIXTURE(Tanks, "a long line of variants takes an edit") {
    EntityRef last = tank.set(Health{1});
    for (int i = 0; i < 500; ++i) last = world.spawn().add(Prefab).is_a(last);
    edit([&] { tank.set(Health{2}).add<Ship>(); });
    CHECK(last.get<Health>()->value == 2);
    CHECK(last.owns<Ship>());
}

TEST_CASE_FIXTURE(Tanks, "every kind of override is listed, and reverting them all leaves none") {
    world.component<Stats>("Stats");
    world.component<Ship>().add(CanToggle);
    world.component<Cargo>().relate(OnInstantiate, Inherit);
    const EntityRef team = world.entity("Team").add(Exclusive);
    world.prefab("Tank.Turret.Barrel");
    world.prefab("Tank.Hull").set(Health{5});
    tank.set(Stats{1, 2, {3, 4}}).set(Cargo{1}).set(Health{}).add<Ship>().relate(team, world.entity("Red"));
    tank.relate<Likes>(at("Tank.Turret")).set(Aim{at("Tank.Turret.Barrel")});
    const EntityRef mine = instance("mine", tank);
    CHECK(overrides(mine).empty());

    mine.set(Stats{9, 2, {3, 9}}).remove<Health>().set(Label{}).toggle<Ship>(false).relate(team, world.entity("Blue"));
    mine.set(Cargo{2});
    at("mine.Hull").set(Health{6});
    at("mine.Turret").destroy();
    CHECK(overrides(mine) == Lines{"added mine (Team,Blue)", "added mine Cargo", "added mine Label",
                                   "deleted mine Tank.Turret", "removed mine (Team,Red)", "removed mine Health",
                                   "toggled mine Ship", "value mine Cargo.tons", "value mine Stats.health",
                                   "value mine Stats.offset.y", "value mine.Hull Health.value"});
    CHECK(overrides(at("mine.Hull")) == Lines{"value mine.Hull Health.value"});

    world.check(revert(world, mine, world.id<Stats>(), "offset"));
    CHECK(mine.get<Stats>()->offset.y == 4);
    CHECK(mine.get<Stats>()->health == 9);
    for (const InstanceOverride& each : overrides_of(world, mine)) world.check(revert(world, each));
    CHECK(overrides(mine) == Lines{});
    CHECK(mine.get<Aim>()->at == at("mine.Turret.Barrel").entity());
    CHECK_FALSE(mine.owns<Cargo>());

    CHECK(overrides(tank).empty());
    CHECK(refused_naming(revert(world, tank, world.id<Stats>()), "neither an instance nor a part"));
    CHECK(refused_naming(revert(world, mine, world.id<Stats>(), "off"), "no field 'off'"));
    CHECK(refused_naming(revert(world, mine, {IsA, tank}), "cannot be reverted"));
}

TEST_CASE_FIXTURE(Tanks, "ensure copies an inherited value, where add gives the default") {
    world.component<Health>().relate(OnInstantiate, Inherit);
    world.component<Cargo>().relate(OnInstantiate, Inherit);
    world.component<Label>().relate(OnInstantiate, Inherit).add(Shared);
    const Entity ore = world.entity("Ore");
    tank.set(Health{7}).set(ore, Cargo{3}).set(Label{"shared"});
    const EntityRef mine = instance("mine", tank);

    CHECK(instance("added", tank).add<Health>().get<Health>()->value == 100);
    mine.ensure<Health>().value += 1;
    CHECK(mine.ensure<Health>().value == 8);
    CHECK(tank.get<Health>()->value == 7);
    CHECK(mine.ensure<Position>().x == 0);
    CHECK(mine.ensure({world.id<Cargo>(), ore}).get_mut<Cargo>(ore)->tons == 3);
    CHECK_THROWS_AS(mine.ensure<Label>(), Error);
    CHECK(world.try_ensure<Label>(mine));
    CHECK(mine.owns<Label>());
    CHECK(refusal(world.try_ensure<Health>(Entity{})) == ErrorCode::dead_entity);

    const EntityRef later = instance("later", tank);
    Commands commands;
    commands.ensure<Health>(later);
    commands.flush(world);
    CHECK(later.get_mut<Health>()->value == 7);
    edit([&] { tank.set(Health{9}); });
    CHECK(later.get_mut<Health>()->value == 9);
    CHECK(mine.get<Health>()->value == 8);
}

}  // namespace prefab_edits_test
