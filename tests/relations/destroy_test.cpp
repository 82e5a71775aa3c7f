// Deleting with cleanup policies and Cleanup components, and edits of many entities at once.
#include "kith/kith.hpp"
#include "kith/relations/bulk.hpp"
#include "relations/support.hpp"

namespace destroy_test {

using namespace kith;

namespace {

struct Fixture : WorldFixture {
    EntityRef a = world.entity("a"), b = world.entity("b"), c = world.entity("c");
    EntityRef owned_by = world.entity("OwnedBy").relate(OnDeleteTarget, Delete);
    EntityRef guards = world.entity("Guards").relate(OnDeleteTarget, Panic);
};

}  // namespace

TEST_CASE_FIXTURE(Fixture, "a child dies with its parent, which its observer can still read") {
    const EntityRef child = b.child_of(a.set(Health{7})).relate<Likes>(a).add<Ship>();
    const EntityRef fan = c.relate<Likes>(child);
    std::vector<int> seen;
    world.observe<Ship>(Trigger::remove, [&](const Event& event) {
        seen.push_back(event.world.get<Health>(event.world.parent(event.entity))->value);
    });
    a.destroy();
    CHECK_FALSE(child.alive());
    CHECK(fan.alive());
    CHECK(world.ids(fan).empty());
    CHECK(seen == std::vector{7});
}

TEST_CASE_FIXTURE(Fixture, "two entities that own each other die once each") {
    a.relate(owned_by, b);
    b.relate(owned_by, a);
    record_events();
    a.destroy();
    std::ranges::sort(events);
    CHECK(events == Lines{"remove a (OwnedBy,b)", "remove b (OwnedBy,a)"});
    CHECK_FALSE(b.alive());
    CHECK(world.spawn().entity().index != world.spawn().entity().index);
}

TEST_CASE_FIXTURE(Fixture, "two targets of one source can die together") {
    c.set(a, Cargo{1}).set(b.child_of(a), Cargo{2}).set(c, Cargo{3});
    a.destroy();
    CHECK(c.targets<Cargo>().to_vector() == Entities{c});
    CHECK(c.get<Cargo>(c)->tons == 3);
}

TEST_CASE_FIXTURE(Fixture, "observers hear of children before their parents") {
    // The grandchild is also one step from the root.
    c.relate(owned_by, a).child_of(b.child_of(a));
    for (const EntityRef entity : {a, b, c}) entity.add<Ship>();
    world.observe<Ship>(Trigger::remove, [&](const Event& event) { events.push_back(world.path(event.entity)); });
    a.destroy();
    CHECK(events == Lines{"a.b.c", "a.b", "a"});
}

TEST_CASE_FIXTURE(Fixture, "Panic anywhere in a cascade refuses the whole delete") {
    c.child_of(b.child_of(a));
    const EntityRef guard = world.entity("guard").relate(guards, c);
    SUBCASE("with the guard outside") {}
    SUBCASE("with a guard that would die too") { guard.child_of(a); }
    record_events();
    CHECK(refused_naming(world.try_destroy(a), "a.b.c"));
    CHECK(c.path() == "a.b.c");
    CHECK(events.empty());
    guard.destroy();
    CHECK(world.try_destroy(a));
}

TEST_CASE_FIXTURE(Fixture, "deleting an id follows its OnDelete policy") {
    const EntityRef id = world.spawn();
    a.add(id);
    b.relate(id, c);
    SUBCASE("Remove") {
        id.destroy();
        CHECK(a.alive());
        CHECK(world.ids(a).empty());
        CHECK(world.ids(b).empty());
    }
    SUBCASE("Delete") {
        id.relate(OnDelete, Delete).destroy();
        CHECK_FALSE(a.alive());
        CHECK_FALSE(b.alive());
    }
    SUBCASE("Panic") { CHECK(refusal(world.try_destroy(id.relate(OnDelete, Panic))) == ErrorCode::constraint); }
    CHECK(c.alive());
}

TEST_CASE_FIXTURE(Fixture, "an entity in the slot of a deleted relation has none of its traits") {
    const Entity old = world.spawn().add(Exclusive).add(Symmetric);
    a.relate(old, b);
    world.destroy(old);
    const Entity heir = world.spawn();
    REQUIRE(heir.index == old.index);
    CHECK(a.relate(heir, b).relate(heir, c).targets(heir).size() == 2);
    CHECK(b.targets(heir).empty());
}

TEST_CASE("an observer that runs at the world's end can still read a singleton") {
    std::vector<int> seen;
    {
        World world;
        world.set_singleton(Health{7});
        world.spawn(Ship{});
        world.observe<Ship>(Trigger::remove,
                            [&](const Event& event) { seen.push_back(event.world.singleton<Health>()->value); });
    }
    CHECK(seen == std::vector{7});
}

TEST_CASE_FIXTURE(Fixture, "an entity lingers, unnamed and unrelated, until its last Cleanup component goes") {
    world.component<Label>().add(Cleanup);
    world.component<Cargo>().add(Cleanup).add(Sparse);
    b.set(Label{"file"}).set(Cargo{1}).set(Health{}).child_of(a);
    c.relate<Likes>(b);
    a.destroy();
    CHECK(b.has(Destroyed));
    CHECK(b.name().empty());
    CHECK(world.ids(b).size() == 3);
    CHECK(world.ids(c).empty());
    CHECK_FALSE(world.try_relate(c, world.id<Likes>(), b));
    CHECK_FALSE(world.try_set(b, Health{}));
    const Id as_a_tag = b;
    CHECK_FALSE(world.try_spawn({&as_a_tag, 1}));
    CHECK_FALSE(world.try_add(c, as_a_tag));
    b.destroy();
    CHECK(b.remove<Cargo>().get<Label>()->text == "file");

    SUBCASE("by removal") { b.remove<Label>(); }
    SUBCASE("by bulk removal") { REQUIRE(remove_all(world, world.id<Label>())); }
    SUBCASE("by command") {
        Commands commands;
        commands.set(b, Label{"closing"});
        commands.set(b, Health{});
        commands.remove<Label>(b);
        const FlushReport report = commands.flush(world);
        CHECK(report.applied == 2);
        CHECK(report.dropped == 1);
    }
    CHECK_FALSE(b.alive());
}

TEST_CASE_FIXTURE(Fixture, "a list, or the owners of an id, are deleted wholly or not at all") {
    b.child_of(a.add<Ship>()).add<Ship>();
    c.relate(guards, b);
    CHECK_FALSE(destroy_all(world, world.id<Ship>()));
    CHECK_FALSE(destroy_each(world, Entities{c, Entity{}}));
    CHECK(a.alive());
    CHECK(destroy_all(world, Id{guards, Any}));
    CHECK_FALSE(c.alive());
    CHECK(destroy_each(world, Entities{b, a, b}));
    CHECK(world.owners(world.id<Ship>()).empty());
}

TEST_CASE_FIXTURE(Fixture, "remove_all takes an id from every entity") {
    a.set(Health{1}).relate<Likes>(c);
    b.set(Health{2}).relate(owned_by, c).relate<Likes>(a);
    CHECK(remove_all(world, world.id<Health>()));
    CHECK(remove_all(world, {Any, c}));
    CHECK(world.ids(a).empty());
    CHECK(world.ids(b) == std::vector<Id>{{world.id<Likes>(), a}});
}

TEST_CASE_FIXTURE(Fixture, "a bulk edit that would clash or close a cycle changes nothing") {
    const Entities doors{world.entity("a.Door"), world.entity("b.Door")};
    CHECK(refusal(remove_all(world, {ChildOf, Any})) == ErrorCode::name_clash);
    CHECK(refusal(relate_all(world, doors, ChildOf, c)) == ErrorCode::name_clash);
    CHECK(refusal(relate_all(world, Entities{c, a}, ChildOf, doors[0])) == ErrorCode::cycle);
    CHECK(world.path(doors[0]) == "a.Door");
    CHECK(c.path() == "c");
    CHECK(relate_all(world, Entities{a, b, a}, ChildOf, c));
    CHECK(c.children().to_vector() == Entities{a, b});
}

TEST_CASE_FIXTURE(Fixture, "relate_all is refused if the target can have only one source") {
    const Entity married = world.spawn().add(Exclusive).add(Symmetric);
    CHECK(refusal(relate_all(world, Entities{a, b}, married, c)) == ErrorCode::constraint);
    CHECK(world.ids(c).empty());
    CHECK(relate_all(world, Entities{a}, married, c));
}

TEST_CASE("edits of whole tables give the same world, whoever observes or keeps stamps") {
    const auto edit = [](bool with_readers) {
        World world;
        world.component<Health>();
        world.component<Position>();
        world.component<Ship>();
        auto changes = with_readers ? std::optional{*world.query<>("changed|Health")} : std::nullopt;
        if (with_readers) world.observe<Ship>(Trigger::remove, [](const Event&) {});
        const Entity parent = world.spawn();
        world.spawn(Ship{});
        Entities seen = world.spawn_many(300, Health{7}, Position{}, Ship{});
        world.spawn_many(200, Health{8}, Position{});
        world.spawn(Label{"object"}, Health{9}, Position{}).child_of(parent);
        world.check(remove_all(world, world.id<Position>()));
        CHECK(world.owners(world.id<Position>()).empty());
        CHECK(world.get<Health>(seen.back())->value == 7);
        seen = world.owners(world.id<Health>());
        CHECK(seen.size() == 501);
        world.check(destroy_all(world, world.id<Ship>()));
        CHECK(world.owners(world.id<Health>()).size() == 201);
        for (const Entity made : world.spawn_many(400, Health{})) seen.push_back(made);
        CHECK(world.validate());
        return seen;
    };
    CHECK(edit(false) == edit(true));
}

TEST_CASE_FIXTURE(WorldFixture, "destroy_all is refused as a whole, and reaches rows whose tag it deletes") {
    const Entities rows = world.spawn_many(5, Health{});
    const Entity tag = world.spawn(Health{}, Ship{}).relate(OnDelete, Panic);
    world.add(rows[0], tag);
    CHECK_FALSE(destroy_all(world, world.id<Health>()));
    CHECK(world.owners(world.id<Health>()).size() == 6);
    world.remove(tag, {OnDelete, Panic});
    world.check(destroy_all(world, world.id<Health>()));
    CHECK(world.owners(world.id<Health>()).empty());
    CHECK_FALSE(world.alive(rows[0]));
}

}  // namespace destroy_test
