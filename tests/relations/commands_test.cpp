// Recording edits and flushing them. The comparison with direct edits at random is in reference_test.cpp.
#include "relations/support.hpp"

namespace commands_test {

using namespace kith;

namespace {

struct Fixture : WorldFixture {
    EntityRef a = world.entity("a"), b = world.entity("b");
    Commands commands;
};

}  // namespace

TEST_CASE_FIXTURE(Fixture, "nothing happens until the flush, which empties the buffer") {
    commands.set(a, Health{7});
    commands.relate<Likes>(a, b);
    commands.set(a, b, Cargo{2});
    commands.set_name(b, std::string(100, 'b'));
    CHECK_FALSE(world.id<Health>());
    CHECK(commands.flush(world).applied == 4);
    CHECK(commands.empty());
    CHECK(a.get<Health>()->value == 7);
    CHECK(a.get<Cargo>(b)->tons == 2);
    CHECK(a.has<Likes>(b));
    CHECK(b.name().size() == 100);
}

TEST_CASE_FIXTURE(Fixture, "set, remove, set fires the events of the same edits in order") {
    world.component<Health>();
    record_events();
    commands.set(a, Health{1});
    commands.remove<Health>(a);
    commands.set(a, Health{2});
    commands.flush(world);
    CHECK(events == Lines{"add a Health=1", "set a Health=1", "remove a Health=1", "add a Health=2", "set a Health=2"});
}

TEST_CASE_FIXTURE(Fixture, "edits of one entity that are merged give the state of the same edits in order") {
    world.component<Cargo>().add(CanToggle);
    a.set(Health{1}).set(Cargo{1}).toggle<Cargo>(false).add<Ship>();
    commands.remove<Health>(a);
    commands.add<Health>(a);
    commands.remove<Cargo>(a);
    commands.set(a, Cargo{2});
    commands.set(a, Label{"first"});
    commands.set(a, Label{"second"});
    commands.add<Label>(a);
    commands.set(a, Position{});
    commands.remove<Position>(a);
    commands.remove<Ship>(a);
    CHECK(commands.flush(world).applied == 10);
    CHECK(a.get<Health>()->value == 100);
    CHECK(world.enabled<Cargo>(a));
    CHECK(a.get<Label>()->text == "second");
    CHECK(world.ids(a).size() == 3);
}

TEST_CASE_FIXTURE(Fixture, "a stand-in names a spawned entity in later commands and in values") {
    const Entity parent = commands.spawn(Ship{});
    const Entity child = commands.spawn(Aim{parent});
    commands.relate(child, ChildOf, parent);
    commands.set(a, Aim{child});
    CHECK_FALSE(world.alive(parent));
    const Entities spawned = commands.flush(world).spawned;
    REQUIRE(spawned.size() == 2);
    CHECK(world.parent(spawned[1]) == spawned[0]);
    CHECK(world.get<Aim>(spawned[1])->at == spawned[0]);
    CHECK(a.get<Aim>()->at == spawned[1]);
}

TEST_CASE_FIXTURE(Fixture, "a stand-in means nothing after its flush, or in another buffer") {
    const Entity old = commands.spawn();
    commands.flush(world);
    Commands other;
    for (Commands* buffer : {&commands, &other}) {
        buffer->spawn();
        buffer->add<Ship>(old);
        const FlushReport report = *buffer->try_flush(world);
        CHECK(report.applied == 1);
        CHECK_FALSE(world.has<Ship>(report.spawned[0]));
    }
}

TEST_CASE_FIXTURE(Fixture, "commands on entities that have died are dropped and counted") {
    commands.destroy(a);
    const Entity heir = commands.spawn();
    commands.set(a, Label{std::string(100, 'x')});
    commands.relate<Likes>(heir, a);
    commands.destroy(a);
    const FlushReport report = commands.flush(world);
    CHECK(report.applied == 2);
    CHECK(report.dropped == 3);
    REQUIRE(report.spawned[0].index == a.entity().index);
    CHECK(world.ids(report.spawned[0]).empty());
}

TEST_CASE_FIXTURE(Fixture, "a refused command does not stop the others") {
    commands.relate(a, ChildOf, b);
    commands.relate(b, ChildOf, a);
    commands.add<Ship>(b);
    SUBCASE("and is in the report") {
        const FlushReport report = *commands.try_flush(world);
        REQUIRE(report.refused.size() == 1);
        CHECK(report.refused[0].code == ErrorCode::cycle);
    }
    SUBCASE("and then goes to the error handler") { CHECK_THROWS_AS(commands.flush(world), Error); }
    CHECK(b.has<Ship>());
    CHECK(commands.empty());
}

TEST_CASE_FIXTURE(Fixture, "a flush into a locked world keeps its commands") {
    commands.add<Ship>(b);
    world.observe<Health>(Trigger::add,
                          [&](const Event&) { CHECK(refusal(commands.try_flush(world)) == ErrorCode::locked); });
    a.add<Health>();
    CHECK(commands.size() == 1);
}

TEST_CASE_FIXTURE(Fixture, "a raw value is copied when recorded, and must be of the id's type") {
    const Entity label = world.component<Label>();
    Label value{"recorded"};
    commands.set_raw(a, label, *world.type(label), &value);
    commands.set_raw(a, world.component<Health>(), *world.type(label), &value);
    value.text = "changed";
    CHECK(commands.try_flush(world)->refused.size() == 1);
    CHECK(a.get<Label>()->text == "recorded");
    CHECK_FALSE(a.has<Health>());
}

TEST_CASE_FIXTURE(Fixture, "a recorded spawn is one edit, with the events of a direct one") {
    world.component<Ship>().relate(With, world.component<Health>());
    std::vector<int> heard;
    const ObserverId observer =
        world.observe<Health>(Trigger::set, [&](const Event&, const Health& health) { heard.push_back(health.value); });
    world.spawn(Ship{}, Health{7});
    commands.spawn(Ship{}, Health{8});
    CHECK(commands.flush(world).applied == 1);
    CHECK(heard == std::vector{7, 8});
    world.unobserve(observer);
}

TEST_CASE_FIXTURE(Fixture, "a refused spawn leaves no entity, and the commands that name it are dropped") {
    world.component<Likes>().add(Relationship);
    world.component<Ship>();
    const std::size_t before = world.stats().entities;
    commands.add<Ship>(commands.spawn(Ship{}, Likes{}));
    const FlushReport report = *commands.try_flush(world);
    CHECK(report.refused.size() == 1);
    CHECK(report.dropped == 1);
    CHECK(report.spawned == Entities{Entity{}});
    CHECK(world.stats().entities == before);
    commands.spawn(Ship{}, Ship{});
    CHECK(commands.try_flush(world)->refused.size() == 1);
}

}  // namespace commands_test
