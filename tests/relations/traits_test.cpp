// Traits: the rules that they put on relations, and the kinds of storage that they choose.
#include "relations/support.hpp"

namespace traits_test {

using namespace kith;

namespace {

struct Fixture : WorldFixture {
    EntityRef a = world.entity("a"), b = world.entity("b"), c = world.entity("c"), d = world.entity("d");
    EntityRef relation = world.entity("R");
};

}  // namespace

TEST_CASE_FIXTURE(Fixture, "a new exclusive symmetric pair frees both former partners") {
    relation.add(Exclusive).add(Symmetric);
    a.relate(relation, b);
    c.relate(relation, d);
    a.relate(relation, c);
    CHECK(a.targets(relation).to_vector() == Entities{c});
    CHECK(c.targets(relation).to_vector() == Entities{a});
    CHECK(sorted(world.owners({relation, Any})) == Entities{a, c});
}

TEST_CASE_FIXTURE(Fixture, "a symmetric pair is set and removed at both ends") {
    world.component<Cargo>().add(Symmetric);
    a.set(b, Cargo{1}).set(a, Cargo{5});
    CHECK(b.get<Cargo>(a)->tons == 1);
    b.set(a, Cargo{2});
    CHECK(a.get<Cargo>(b)->tons == 2);
    CHECK(a.targets<Cargo>().size() == 2);
    a.unrelate<Cargo>();
    CHECK(b.targets<Cargo>().empty());
}

TEST_CASE_FIXTURE(Fixture, "a cycle in an acyclic relation is refused and changes nothing") {
    for (const Entity trait : {Acyclic, Traversable}) {
        const Entity feeds = world.spawn().add(trait).add(Exclusive);
        a.relate(feeds, b);
        b.relate(feeds, c);
        c.relate(feeds, d);
        CHECK(refusal(world.try_relate(c, feeds, a)) == ErrorCode::cycle);
        CHECK(refusal(world.try_relate(c, feeds, c)) == ErrorCode::cycle);
        CHECK_THROWS_AS(d.relate(feeds, a), Error);
        CHECK(c.target(feeds) == d);
    }
}

TEST_CASE_FIXTURE(Fixture, "two acyclic relations may point opposite ways") {
    a.relate(relation.add(Acyclic), b);
    CHECK(world.try_relate(b, ChildOf, a));
}

TEST_CASE_FIXTURE(Fixture, "a transitive relation may have cycles") {
    a.relate(relation.add(Transitive), b);
    CHECK(world.try_relate(b, relation, a));
}

TEST_CASE_FIXTURE(Fixture, "With adds its companions in a chain, when adding only") {
    const Entity ship = world.component<Ship>().relate(With, world.component<Health>());
    world.component<Health>().relate(With, relation);
    relation.relate(With, ship);
    CHECK(world.spawn(Ship{}).has(relation));
    CHECK(world.spawn(Ship{}, Health{3}).get<Health>()->value == 3);
    CHECK(world.has(world.spawn_many(2, Ship{})[1], relation));
    CHECK(a.add<Ship>().get<Health>()->value == 100);
    CHECK_FALSE(a.remove<Health>().add<Ship>().has<Health>());
    CHECK(b.relate(relation, c).has<Ship>(c));
}

TEST_CASE_FIXTURE(Fixture, "a companion that is refused refuses the whole edit") {
    relation.relate(With, ChildOf);
    b.child_of(a);
    CHECK(refusal(world.try_relate(a, relation, b)) == ErrorCode::cycle);
    CHECK_FALSE(a.has({relation, b}));
}

TEST_CASE_FIXTURE(Fixture, "OneOf limits targets to the children of an entity") {
    relation.add(OneOf);
    const Entity other = world.spawn().relate(OneOf, d);
    CHECK(world.try_relate(a, relation, world.entity("R.Red")));
    CHECK(world.try_relate(a, other, world.entity("d.Blue")));
    CHECK(refusal(world.try_relate(a, relation, b)) == ErrorCode::constraint);
    CHECK(refusal(world.try_relate(a, other, world.entity("R.Red"))) == ErrorCode::constraint);
}

TEST_CASE_FIXTURE(Fixture, "Final, Relationship and Target limit where an entity may stand") {
    CHECK(refusal(world.try_relate(a, IsA, b.add(Final))) == ErrorCode::constraint);
    CHECK(refusal(world.try_add(a, relation.add(Relationship))) == ErrorCode::constraint);
    CHECK(refusal(world.try_add(a, c.add(Target))) == ErrorCode::constraint);
    CHECK(refusal(world.try_relate(a, c, b)) == ErrorCode::constraint);
    CHECK(world.try_relate(a, relation, c));
}

TEST_CASE_FIXTURE(Fixture, "traits that cannot work together are refused when they are declared") {
    CHECK_FALSE(world.try_add(a.add(Symmetric), Acyclic));
    CHECK_FALSE(world.try_add(b.add(Traversable), Symmetric));
    CHECK_FALSE(world.try_add(c.add(Relationship), Target));
    CHECK_FALSE(world.try_add(d.add(Sparse), CanToggle));
    CHECK_FALSE(world.try_add(world.component<Health>().add(Sparse), Shared));
    CHECK_FALSE(world.try_relate(relation, OnDelete, Inherit));
}

TEST_CASE_FIXTURE(Fixture, "only policies may change while an id is in use") {
    a.relate(relation.add(Acyclic), b);
    CHECK(refused_naming(world.try_add(relation, Exclusive), "R"));
    CHECK_FALSE(world.try_remove(relation, Acyclic));
    CHECK_FALSE(world.try_relate(relation, OnInstantiate, Inherit));
    CHECK(world.try_add(relation, Acyclic));
    CHECK(world.try_add(relation, Transient));
    relation.relate(OnDeleteTarget, Panic).relate(OnDeleteTarget, Remove);
    b.destroy();
    CHECK(world.try_add(relation, Exclusive));
}

TEST_CASE_FIXTURE(Fixture, "a sparse value keeps its address, and moves no other") {
    world.component<Label>().add(Sparse);
    const Health* health = a.set(Health{1}).get<Health>();
    const Label* label = a.set(Label{"a"}).get<Label>();
    CHECK(a.get<Health>() == health);
    const Entities others = world.spawn_many(500, Label{"other"}, Health{});
    a.remove<Health>().add<Ship>();
    for (const Entity other : others) world.destroy(other);
    CHECK(a.get<Label>() == label);
    CHECK(label->text == "a");
}

TEST_CASE_FIXTURE(Fixture, "a component that is switched off stays off as its entity moves") {
    world.component<Health>().add(CanToggle);
    a.set(Health{1});
    b.set(Health{2}).toggle<Health>(false);
    a.add<Ship>();
    b.add<Ship>();
    CHECK(world.enabled<Health>(a));
    CHECK_FALSE(world.enabled<Health>(b));
    CHECK(b.get<Health>()->value == 2);
    CHECK(world.enabled<Health>(b.remove<Health>().add<Health>()));
    CHECK_FALSE(world.try_toggle(a, world.id<Ship>(), false));
    CHECK_FALSE(world.try_toggle(c, world.id<Health>(), false));
}

TEST_CASE_FIXTURE(Fixture, "equal shared values are one copy, which only set can change") {
    world.component<Label>().add(Shared);
    for (const EntityRef entity : {a, b, c}) entity.set(Label{"oak"});
    b.add<Ship>();
    c.set(Label{"ash"});
    CHECK(a.get<Label>() == b.get<Label>());
    CHECK(a.get<Label>()->text == "oak");
    CHECK(c.get<Label>()->text == "ash");
    CHECK(world.spawn(Label{"ash"}).get<Label>() == c.get<Label>());
    CHECK_THROWS_AS(a.get_mut<Label>(), Error);
}

TEST_CASE_FIXTURE(Fixture, "the sources of one target of a partitioned relation sit in contiguous rows") {
    relation.add(Exclusive).add(Partition);
    const Entities units = world.spawn_many(20, Health{});
    for (std::size_t i = 0; i < units.size(); ++i) world.relate(units[i], relation, i % 2 == 0 ? a : b);
    CHECK(world.get<Health>(units[18]) - world.get<Health>(units[0]) == 9);
    a.destroy();
    CHECK_FALSE(world.target(units[0], relation));
    CHECK(world.target(units[1], relation) == b);
}

TEST_CASE_FIXTURE(WorldFixture, "the values of a partitioned relation lie side by side, for each target") {
    world.component<Cargo>().add(Partition);
    const Entities ports = world.spawn_many(2);
    const Entities ships = world.spawn_many(100, Position{});
    for (const Entity ship : ships) {
        for (const Entity port : ports) world.set(ship, port, Cargo{static_cast<int>(ship.index + 1000 * port.index)});
    }
    CHECK(world.get<Cargo>(ships[99], ports[1]) == world.get<Cargo>(ships[0], ports[1]) + 99);
    world.unrelate<Cargo>(ships[3], ports[0]);
    world.set(ships[4], Health{});
    world.destroy(ports[0]);
    for (const Entity ship : ships) {
        REQUIRE(world.get<Cargo>(ship, ports[1])->tons == static_cast<int>(ship.index + 1000 * ports[1].index));
    }
}

TEST_CASE_FIXTURE(WorldFixture, "a world can partition ChildOf and IsA at any time, and stop again") {
    for (const Entity relation : {ChildOf, IsA}) {
        const Entities targets = world.spawn_many(2);
        const Entities sources = world.spawn_many(10, Position{});
        for (std::size_t i = 0; i < sources.size(); ++i) world.relate(sources[i], relation, targets[i % 2]);
        const auto distance = [&] { return world.get<Position>(sources[2]) - world.get<Position>(sources[0]); };
        CHECK(distance() == 2);
        world.add(relation, Partition);
        CHECK(distance() == 1);
        CHECK(world.validate());
        world.remove(relation, Partition);
        CHECK(distance() == 2);
        CHECK(refused_naming(world.try_add(relation, Sparse), "built in"));
    }
}

}  // namespace traits_test
