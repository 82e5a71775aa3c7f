// The three ways to copy: instances of prefabs, clones and snapshots.
#include "kith/relations/clone.hpp"
#include "kith/relations/snapshot.hpp"
#include "relations/support.hpp"

using namespace kith;

TEST_CASE_FIXTURE(WorldFixture, "an instance copies, inherits or lacks each id of its base") {
    world.component<Label>().relate(OnInstantiate, Inherit);
    world.component<Ship>().relate(OnInstantiate, DontInherit);
    const EntityRef base = world.prefab("Base").set(Health{7}).set(Label{"old"}).add<Ship>();
    const EntityRef instance = world.spawn().is_a(base);
    base.set(Health{8}).set(Label{"new"});
    CHECK(instance.get<Health>()->value == 7);
    CHECK(instance.get<Label>()->text == "new");
    CHECK(instance.has<Label>());
    CHECK(instance.get_mut<Label>() == nullptr);
    CHECK_FALSE(instance.has<Ship>());
    CHECK_FALSE(instance.has(Prefab));

    CHECK(instance.set(Label{"own"}).get<Label>()->text == "own");
    CHECK(instance.remove<Label>().get<Label>()->text == "new");
    instance.unrelate(IsA);
    CHECK_FALSE(instance.has<Label>());
    CHECK(instance.has<Health>());
}

TEST_CASE_FIXTURE(WorldFixture, "the nearest base wins, and what the instance owns is kept") {
    world.component<Likes>().add(Exclusive);
    const Entity tea = world.spawn(), coffee = world.spawn();
    const EntityRef base = world.prefab("Base").set(Health{1}).set(Cargo{1}).relate<Likes>(tea);
    const Entity variant = world.prefab("Variant").is_a(base).set(Health{2});
    base.set(Position{3, 3});
    const EntityRef instance = world.spawn(Cargo{9}).relate<Likes>(coffee).is_a(variant);
    CHECK(instance.get<Health>()->value == 2);
    CHECK(instance.get<Position>()->x == 3);
    CHECK(instance.get<Cargo>()->tons == 9);
    CHECK(instance.target<Likes>() == coffee);
    CHECK(refusal(world.try_relate(base, IsA, instance)) == ErrorCode::cycle);
}

TEST_CASE_FIXTURE(WorldFixture, "traits are not copied") {
    const Entity base = world.spawn().add(Exclusive).relate(OnDelete, Panic);
    CHECK(world.ids(world.spawn().is_a(base)) == std::vector<Id>{{IsA, base}});
    CHECK(world.ids(*clone(world, base)).empty());
}

TEST_CASE_FIXTURE(WorldFixture, "the copy of a tree points at its own parts") {
    const Entity outside = world.spawn();
    const EntityRef tank = world.prefab("Tank").add(Ordered);
    const EntityRef barrel = world.prefab("Tank.Turret.Barrel").set(Aim{outside}).relate<Likes>(outside);
    const EntityRef hull = world.prefab("Tank.Hull").set(Aim{tank}).set(barrel, Cargo{5});
    tank.set(Aim{hull});
    world.set_order(tank, ChildOf, Entities{hull, barrel.parent()});

    EntityRef copy = tank;
    SUBCASE("as an instance") { copy = world.spawn().is_a(tank); }
    SUBCASE("as a variant") { copy = world.prefab("Heavy").is_a(tank); }
    SUBCASE("as an instance of a variant") { copy = world.spawn().is_a(world.prefab("Heavy").is_a(tank)); }
    SUBCASE("as a clone") { copy = *clone(world, tank); }
    const EntityRef own_hull = world.ref(copy.child("Hull"));
    const EntityRef own_barrel = world.ref(world.child(copy.child("Turret"), "Barrel"));
    REQUIRE(own_barrel.alive());
    CHECK(own_barrel != barrel);
    CHECK(own_barrel.has(Prefab) == copy.has(Prefab));
    CHECK(copy.children().to_vector() == Entities{own_hull, own_barrel.parent()});
    CHECK(copy.get<Aim>()->at == own_hull);
    CHECK(own_hull.get<Aim>()->at == copy);
    CHECK(own_hull.get<Cargo>(own_barrel)->tons == 5);
    CHECK(own_barrel.get<Aim>()->at == outside);
    CHECK(own_barrel.has<Likes>(outside));
}

TEST_CASE_FIXTURE(WorldFixture, "only a prefab's children are copied, and only once") {
    const EntityRef base = world.ref(world.entity("Base.Part").parent());
    CHECK(world.spawn().is_a(base).children().empty());
    const EntityRef instance = world.spawn().is_a(base.add(Prefab));
    world.destroy(instance.child("Part"));
    CHECK(instance.is_a(base).children().empty());
}

TEST_CASE_FIXTURE(WorldFixture, "a variant overrides a part by name, and a part may be an instance of another prefab") {
    const EntityRef wheel = world.prefab("Wheel").set(Health{5});
    world.prefab("Wheel.Tyre").set(Aim{wheel});
    const Entity cart = world.prefab("Cart");
    for (const char* side : {"Cart.Left", "Cart.Right"}) world.prefab(side).is_a(wheel);
    const Entity racer = world.prefab("Racer").is_a(cart);
    world.prefab("Racer.Left").set(Health{9});

    CHECK(world.entity("mine").is_a(racer).children().size() == 2);
    CHECK(world.get<Health>(world.lookup("mine.Left"))->value == 9);
    CHECK(world.get<Health>(world.lookup("mine.Right"))->value == 5);
    for (const std::string side : {"mine.Left", "mine.Right"}) {
        CHECK(world.get<Aim>(world.lookup(side + ".Tyre"))->at == world.lookup(side));
        CHECK(world.ref(world.lookup(side)).target(IsA) == wheel);
    }
}

TEST_CASE_FIXTURE(WorldFixture, "an instance gets the children of its own base alone") {
    const Entity tank = world.prefab("Tank");
    world.prefab("Tank.Turret");
    world.prefab("Tank.Radio");
    const EntityRef heavy = world.prefab("Heavy").is_a(tank);
    world.destroy(heavy.child("Radio"));
    world.prefab("Tank.Flag");
    const EntityRef instance = world.spawn().is_a(heavy);
    CHECK(instance.children().to_vector() == Entities{instance.child("Turret")});
}

TEST_CASE_FIXTURE(WorldFixture, "a child that is already there is kept and filled in") {
    const Entity tank = world.prefab("Tank");
    world.prefab("Tank.Turret").set(Health{1}).set(Cargo{2});
    const EntityRef turret = world.entity("mine.Turret").set(Health{9});
    CHECK(world.entity("mine").is_a(tank).children().to_vector() == Entities{turret});
    CHECK(turret.get<Health>()->value == 9);
    CHECK(turret.get<Cargo>()->tons == 2);
}

TEST_CASE_FIXTURE(WorldFixture, "references on a farther base follow the same path in the instance, if it has it") {
    const EntityRef tank = world.prefab("Tank");
    const Entity barrel = world.prefab("Tank.Turret.Barrel");
    const Entity heavy = world.prefab("Heavy").is_a(tank);
    const Entity flag = world.prefab("Tank.Flag");
    tank.set(Aim{barrel}).relate<Likes>(tank).relate<Likes>(barrel).relate<Likes>(flag);
    const EntityRef mine = world.entity("mine").is_a(heavy);
    const Entity own_barrel = world.lookup("mine.Turret.Barrel");
    CHECK(mine.get<Aim>()->at == own_barrel);
    for (const Entity target : Entities{mine, own_barrel, flag}) CHECK(mine.has<Likes>(target));
    for (const Entity target : Entities{tank, barrel}) CHECK_FALSE(mine.has<Likes>(target));
}

TEST_CASE_FIXTURE(WorldFixture, "an ordered instance stays whole when several of its base's sources become one") {
    const EntityRef base = world.prefab("Base");
    const EntityRef variant = world.prefab("Variant").add(Ordered).is_a(base);
    base.relate<Likes>(variant);
    variant.relate<Likes>(variant);
    const EntityRef instance = world.spawn();
    const Entity fan = world.spawn().relate<Likes>(instance);
    CHECK(instance.is_a(variant).sources<Likes>().to_vector() == Entities{fan, instance});
}

TEST_CASE_FIXTURE(WorldFixture, "a prefab cannot be instantiated inside itself") {
    const EntityRef doll = world.prefab("Doll").set(Health{1});
    const EntityRef inner = world.entity("Doll.Inner");
    CHECK(refusal(world.try_relate(inner, IsA, doll)) == ErrorCode::cycle);
    CHECK(refusal(world.try_relate(inner.add(Prefab), IsA, doll)) == ErrorCode::cycle);
    const Entities before = world.entities();
    for (const Entity parent : Entities{doll, inner}) {
        CHECK(refusal(world.try_spawn(std::vector<Id>{{ChildOf, parent}, {IsA, doll}})) == ErrorCode::cycle);
        CHECK(refusal(world.try_spawn(std::vector<Id>{{IsA, doll}, {ChildOf, parent}})) == ErrorCode::cycle);
    }
    CHECK(world.entities() == before);
}

TEST_CASE_FIXTURE(WorldFixture, "a clone is an unnamed sibling, with or without children") {
    world.component<Health>().add(CanToggle);
    const EntityRef ship = world.entity("Fleet.Ship").set(Health{3}).toggle<Health>(false);
    world.entity("Fleet.Ship.Engine");
    const EntityRef copy = *clone(world, ship, {.children = false});
    CHECK(copy.name().empty());
    CHECK(copy.parent() == ship.parent());
    CHECK(copy.children().empty());
    CHECK(copy.get<Health>()->value == 3);
    CHECK_FALSE(world.enabled<Health>(copy));
    CHECK(clone(world, ship)->child("Engine"));
    CHECK_FALSE(clone(world, Entity{}));
    CHECK_FALSE(clone(world, ChildOf));
}

TEST_CASE_FIXTURE(WorldFixture, "a restore brings back ids, names, values and the ids to come, and fires nothing") {
    const EntityRef ship = world.entity("Fleet.Red").set(Label{"before"}).set(Health{1});
    ship.set(ship.parent(), Cargo{4});
    world.spawn().destroy();
    Snapshot snapshot;
    REQUIRE(snapshot.take(world));
    record_events();
    const Entities next = world.spawn_many(3, Ship{});
    for (int round = 0; round < 2; ++round) {
        ship.set(Label{"after"});
        world.destroy(ship.parent());
        events.clear();
        REQUIRE(snapshot.restore(world));
        CHECK(events.empty());
        CHECK_FALSE(world.alive(next[0]));
        CHECK(world.lookup("Fleet.Red") == ship);
        CHECK(ship.get<Label>()->text == "before");
        CHECK(ship.get<Cargo>(ship.parent())->tons == 4);
        CHECK(world.spawn_many(3, Ship{}) == next);
    }
}

TEST_CASE_FIXTURE(WorldFixture, "a type registered after a snapshot is still registered after the restore") {
    Snapshot snapshot;
    REQUIRE(snapshot.take(world));
    const Entity health = world.component<Health>("Game.Health");
    REQUIRE(snapshot.restore(world));
    CHECK(world.id<Health>() == health);
    CHECK(world.path(health) == "Game.Health");
    CHECK(world.spawn(Health{4}).get<Health>()->value == 4);
}

TEST_CASE_FIXTURE(WorldFixture, "a snapshot restores only the world that it was taken of, and may outlive it") {
    Snapshot snapshot;
    CHECK_FALSE(snapshot.restore(world));
    {
        World other;
        other.spawn(Label{std::string(100, 'x')});
        REQUIRE(snapshot.take(other));
    }
    CHECK_FALSE(snapshot.restore(world));
    REQUIRE(snapshot.take(world));
    CHECK(snapshot.restore(world));
}
