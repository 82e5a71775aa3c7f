// Entities, components, pairs and names: the everyday members of a world.
#include "relations/support.hpp"

using namespace kith;

enum class Stance : std::uint8_t { Calm, Wary };
KITH_REFLECT(Stance, Calm, Wary);

TEST_CASE_FIXTURE(WorldFixture, "a new world holds only built-ins") {
    CHECK(world.entities().empty());
    CHECK(world.stats().entities == 0);
    CHECK(world.stats().pairs == 0);
    CHECK(world.alive(ChildOf));
    CHECK_FALSE(world.alive(Any));
    CHECK_FALSE(world.alive({}));
}

TEST_CASE_FIXTURE(WorldFixture, "components are added, replaced, written and removed") {
    const EntityRef ship = world.spawn(Position{1, 2}, Ship{});
    CHECK(ship.add<Health>().get<Health>()->value == 100);
    CHECK(ship.set(Health{7}).add<Health>().get<Health>()->value == 7);
    ship.get_mut<Position>()->x = 5;
    ship.remove<Health>().remove<Health>();
    CHECK(ship.get<Health>() == nullptr);
    CHECK(ship.get<Position>()->x == 5);
    CHECK(ship.has<Ship>());
    CHECK(world.ids(ship).size() == 2);
    CHECK(world.owners(world.id<Ship>()) == Entities{ship});
}

TEST_CASE_FIXTURE(WorldFixture, "reading or removing an unknown type does not register it") {
    const EntityRef entity = world.spawn();
    CHECK(entity.get<Health>() == nullptr);
    CHECK(entity.get_mut<Health>() == nullptr);
    CHECK_FALSE(entity.has<Likes>(entity));
    CHECK(entity.targets<Likes>().empty());
    entity.remove<Health>().unrelate<Likes>();
    CHECK(world.entities() == Entities{entity});
}

TEST_CASE_FIXTURE(WorldFixture, "a value may be copied from a table that the edit makes grow") {
    const std::string text(100, 'x');
    const Entity first = world.spawn(Label{text});
    for (const Entity copy : world.spawn_many(100, *world.get<Label>(first))) {
        REQUIRE(world.get<Label>(copy)->text == text);
    }
    for (int i = 0; i < 300; ++i) {
        const Entity copy = world.spawn();
        world.set_raw(copy, world.id<Label>(), world.get<Label>(first));
        REQUIRE(world.get<Label>(copy)->text == text);
    }
    world.set_raw(first, world.id<Label>(), world.get<Label>(first));
    world.emplace<Label>(first, *world.get<Label>(first));
    CHECK(world.get<Label>(first)->text == text);
}

TEST_CASE_FIXTURE(WorldFixture, "a component defined at run time works like a C++ one") {
    const Entity fuel = *world.define("Fuel", {.fields = {{"litres", Primitive::f64}}});
    const Entity ship = *world.try_spawn(std::vector<Id>{fuel, {fuel, fuel}});
    const double litres = 2.5;
    world.set_raw(ship, fuel, &litres);
    CHECK(*static_cast<const double*>(world.get_raw(ship, fuel)) == 2.5);
    CHECK(*static_cast<const double*>(world.get_raw(ship, {fuel, fuel})) == 0);
    CHECK(world.type(fuel)->field("litres"));
    CHECK_FALSE(world.define("Fuel", {.fields = {{"tons", Primitive::i32}}}));
    CHECK_FALSE(world.try_set_raw(ship, world.entity("Tag"), &litres));
}

TEST_CASE_FIXTURE(WorldFixture, "an entity can have more components and relations than a word has bits") {
    const EntityRef entity = world.spawn();
    const Entity target = world.spawn();
    for (int i = 0; i < 300; ++i) entity.add(world.spawn()).relate(world.spawn(), target);
    CHECK(world.ids(entity).size() == 600);
    CHECK(world.relations_to(target).size() == 300);
    world.destroy(target);
    CHECK(world.ids(entity).size() == 300);
}

TEST_CASE_FIXTURE(WorldFixture, "pairs are seen from both ends, and each has its own value") {
    const Entity ore = world.spawn(), ice = world.spawn();
    const EntityRef ship = world.spawn().set(ore, Cargo{4}).set(ice, Cargo{9}).relate<Likes>(ore);
    ship.get_mut<Cargo>(ore)->tons += 1;
    CHECK(ship.get<Cargo>(ore)->tons == 5);
    CHECK(ship.get<Cargo>(ice)->tons == 9);
    CHECK_FALSE(ship.has<Cargo>());
    CHECK(ship.targets<Cargo>().to_vector() == Entities{ore, ice});
    CHECK(world.sources<Cargo>(ice).to_vector() == Entities{ship});

    SUBCASE("a wildcard target removes the relation's pairs") {
        CHECK(world.ids(ship.unrelate<Cargo>()) == std::vector<Id>{{world.id<Likes>(), ore}});
    }
    SUBCASE("a wildcard relation removes the pairs to a target") {
        CHECK(ship.has({Any, ore}));
        CHECK(world.ids(ship.remove({Any, ore})) == std::vector<Id>{{world.id<Cargo>(), ice}});
    }
}

TEST_CASE_FIXTURE(WorldFixture, "a null target is an error, not the relation alone") {
    const EntityRef ship = world.spawn(Cargo{1});
    CHECK(refusal(world.try_set(ship, Entity{}, Cargo{2})) == ErrorCode::dead_entity);
    CHECK(refusal(world.try_relate(ship, world.id<Cargo>(), {})) == ErrorCode::dead_entity);
    CHECK_FALSE(ship.has<Cargo>(Entity{}));
    CHECK_THROWS_AS(ship.unrelate<Cargo>(Entity{}), Error);
    CHECK(ship.get<Cargo>()->tons == 1);
}

TEST_CASE_FIXTURE(WorldFixture, "an enum is a component whose constants are its children") {
    const Entity wary = world.constant(Stance::Wary);
    const EntityRef guard = world.spawn(Stance::Wary).relate<Stance>(wary);
    CHECK(world.path(wary) == "Stance.Wary");
    CHECK(*guard.get<Stance>() == Stance::Wary);
    CHECK(guard.has<Stance>(wary));
    CHECK(world.type({world.id<Stance>(), wary}) == nullptr);
}

TEST_CASE_FIXTURE(WorldFixture, "a singleton lives on its own entity only") {
    CHECK(world.singleton<Health>() == nullptr);
    world.set_singleton(Health{1});
    world.set_singleton(Health{2});
    world.singleton_mut<Health>()->value += 1;
    CHECK(world.singleton<Health>()->value == 3);
    CHECK(refusal(world.try_set(world.spawn(), Health{})) == ErrorCode::constraint);
}

TEST_CASE_FIXTURE(WorldFixture, "a dead handle never names the entity that takes its slot") {
    const Entity dead = world.spawn(Health{1});
    const EntityRef fan = world.spawn().relate<Likes>(dead);
    const std::string dead_path = world.path(dead);
    world.destroy(dead);
    const EntityRef heir = world.spawn(Health{2}).set_name("heir").child_of(fan);
    REQUIRE(heir.entity().index == dead.index);
    CHECK_FALSE(fan.has<Likes>(heir));

    fan.relate<Likes>(heir).add(heir);
    CHECK_FALSE(world.alive(dead));
    CHECK_FALSE(fan.has<Likes>(dead));
    CHECK_FALSE(fan.has(dead));
    CHECK_FALSE(world.lookup(dead_path));
    CHECK_FALSE(world.parent(dead));
    CHECK(world.get<Health>(dead) == nullptr);
    CHECK(world.get_mut<Health>(dead) == nullptr);
    CHECK(world.sources<Likes>(dead).empty());
    CHECK(world.owners(dead).empty());
    CHECK(world.ids(dead).empty());
    CHECK(world.name(dead).empty());
    CHECK(refusal(world.try_set(dead, Health{3})) == ErrorCode::dead_entity);
    CHECK(refusal(world.try_relate(fan, world.id<Likes>(), dead)) == ErrorCode::dead_entity);
    CHECK(refusal(world.try_destroy(dead)) == ErrorCode::dead_entity);
    CHECK(heir.get<Health>()->value == 2);
}

TEST_CASE_FIXTURE(WorldFixture, "built-ins cannot be edited, deleted or be parents") {
    CHECK_FALSE(world.try_add(ChildOf, Symmetric));
    CHECK_FALSE(world.try_remove(ChildOf, Exclusive));
    CHECK_FALSE(world.try_set_name(IsA, "Extends"));
    CHECK_FALSE(world.try_destroy(Prefab));
    CHECK_FALSE(world.try_relate(world.spawn(), ChildOf, Prefab));
    CHECK_FALSE(world.try_add(world.spawn(), Destroyed));
    CHECK_FALSE(world.try_add(world.spawn(), Any));
}

TEST_CASE_FIXTURE(WorldFixture, "a path creates its missing ancestors, and follows moves and renames") {
    const EntityRef moon = world.entity("Sol.Earth.Moon");
    CHECK(world.entity("Sol.Earth.Moon") == moon);
    CHECK(world.stats().named_entities == 3);
    world.ref(moon.parent()).set_name("Terra").child_of(world.entity("Vega"));
    CHECK(moon.path() == "Vega.Terra.Moon");
    CHECK_FALSE(world.lookup("Sol.Earth.Moon"));
    CHECK(world.child({}, "Moon") == Entity{});
    CHECK(world.child({}, moon.unrelate(ChildOf).name()) == moon);
}

TEST_CASE_FIXTURE(WorldFixture, "any name survives a path, also as the target of a pair with data") {
    const Entity unnamed = world.spawn();
    for (const char* name : {"a.b", "two words", "42", "#7", "$x", "T<a,b>", "libstdc++6", "宇宙船", "(a\\)", "*"}) {
        CAPTURE(name);
        const EntityRef root = world.spawn().set_name(name);
        for (const Entity parent : {root.entity(), unnamed}) {
            const EntityRef child = world.spawn().child_of(parent).set_name(name).set(root, Cargo{3});
            CHECK(child.name() == name);
            CHECK(world.lookup(child.path()) == child);
            CHECK(child.get<Cargo>(world.lookup(root.path()))->tons == 3);
        }
    }
    CHECK(world.id_text({world.id<Cargo>(), world.child({}, "T<a,b>")}) == "(Cargo,T<a\\,b>)");
    CHECK(world.path(world.child({}, "#7")) == "\\#7");
}

TEST_CASE_FIXTURE(WorldFixture, "siblings never share a name") {
    const Entity left = world.entity("Left.Door"), right = world.entity("Right.Door");
    world.entity("Door");
    CHECK(refusal(world.try_relate(left, ChildOf, world.parent(right))) == ErrorCode::name_clash);
    CHECK(refusal(world.try_remove(left, {ChildOf, Any})) == ErrorCode::name_clash);
    CHECK(refusal(world.try_set_name(world.parent(left), "Right")) == ErrorCode::name_clash);
    CHECK(world.path(left) == "Left.Door");
    world.set_name(right, "");
    world.relate(left, ChildOf, world.parent(right));
    CHECK(world.path(left) == "Right.Door");
}

TEST_CASE_FIXTURE(WorldFixture, "a bad path is refused and creates nothing") {
    for (const char* path : {"", ".", "a.", ".a", "a..b", "a\\", "#", "#x", "#99999.a", "a.\xff", "kith.Prefab.a"}) {
        CAPTURE(path);
        CHECK_FALSE(world.try_entity(path));
        CHECK_FALSE(world.lookup(path));
    }
    CHECK(world.entities().empty());
    CHECK_FALSE(world.try_set_name(world.spawn(), "\xff"));
}

TEST_CASE_FIXTURE(WorldFixture, "a root hides the built-in of its name, which stays reachable") {
    CHECK(world.lookup("Target") == Target);
    const Entity own = world.spawn().set_name("Target");
    CHECK(world.lookup("Target") == own);
    CHECK(world.lookup("kith.Target") == Target);
    CHECK(world.lookup(world.path(Target)) == Target);
}

TEST_CASE_FIXTURE(WorldFixture, "an ordered parent keeps its children in order") {
    const EntityRef menu = world.entity("Menu").add(Ordered);
    Entities items = world.spawn_many(6);
    for (const Entity item : items) world.relate(item, ChildOf, menu);
    world.destroy(items[1]);
    world.unrelate(items[3], ChildOf);
    world.relate(items[3], ChildOf, menu);
    items = {items[0], items[2], items[4], items[5], items[3]};
    CHECK(menu.children().to_vector() == items);
    CHECK(menu.children().size() == 5);

    std::ranges::reverse(items);
    world.set_order(menu, ChildOf, items);
    CHECK_FALSE(world.try_set_order(menu, ChildOf, Entities{items[0]}));
    CHECK_FALSE(world.try_set_order(menu, ChildOf, Entities(5, items[0])));
    CHECK(menu.children().to_vector() == items);
}

TEST_CASE_FIXTURE(WorldFixture, "a pair with a null target is never taken for its relation alone") {
    const EntityRef entity = world.spawn(Cargo{});
    const Id broken{world.id<Cargo>(), world.lookup("Nowhere")};
    CHECK_FALSE(entity.has(broken));
    CHECK(refusal(world.try_add(entity, broken)) == ErrorCode::dead_entity);
    CHECK(refusal(world.try_remove(entity, broken)) == ErrorCode::dead_entity);
    CHECK(entity.has<Cargo>());
}
