// What observers hear, when, and what they may do.
#include "kith/kith.hpp"
#include "kith/relations/clone.hpp"
#include "relations/support.hpp"

namespace observers_test {

using namespace kith;

namespace {

struct Fixture : WorldFixture {
    EntityRef a = world.entity("a"), b = world.entity("b"), c = world.entity("c");
};

}  // namespace

TEST_CASE_FIXTURE(Fixture, "an observer fires once and reads the value, however that arrives") {
    const Entity base = world.prefab("Base").set(Health{7});
    for (const Trigger trigger : {Trigger::add, Trigger::set}) {
        world.observe<Health>(trigger, [&](const Event& event, const Health& health) {
            CHECK(event.world.get<Health>(event.entity) == &health);
            events.push_back((event.trigger == Trigger::add ? "add " : "set ") + std::to_string(health.value));
        });
    }
    SUBCASE("by set") { a.set(Health{7}); }
    SUBCASE("by emplace") { a.emplace<Health>(7); }
    SUBCASE("by spawn") { world.spawn(Ship{}, Health{7}); }
    SUBCASE("by spawn_many") { world.spawn_many(1, Health{7}); }
    SUBCASE("by prefab") { a.is_a(base); }
    SUBCASE("by clone") { REQUIRE(clone(world, base)); }
    SUBCASE("by command") {
        Commands commands;
        commands.spawn(Health{7});
        commands.flush(world);
    }
    CHECK(events == Lines{"add 7", "set 7"});
}

TEST_CASE_FIXTURE(Fixture, "an edit that changes nothing, or writes through a pointer, is not heard") {
    a.add<Ship>().add<Health>().child_of(b);
    record_events();
    a.add<Ship>().add<Health>().child_of(b).remove<Label>().unrelate(ChildOf, c).get_mut<Health>()->value = 1;
    CHECK(events.empty());
    a.set(Health{2});
    CHECK(events == Lines{"set b.a Health=2"});
}

TEST_CASE_FIXTURE(Fixture, "replacing an exclusive target reports the removal, then the addition") {
    world.component<Likes>().add(Exclusive);
    a.relate<Likes>(b);
    record_events();
    a.relate<Likes>(c);
    CHECK(events == Lines{"remove a (Likes,b)", "add a (Likes,c)"});
}

TEST_CASE_FIXTURE(Fixture, "an addition is heard once the whole edit is done") {
    world.component<Likes>().add(Symmetric).relate(With, world.component<Cargo>());
    world.observe<Likes>(Trigger::add, Any, [&](const Event& event) {
        CHECK(event.world.has<Likes>(event.id.second, event.entity));
        CHECK(event.world.has<Cargo>(event.entity, event.id.second));
        events.push_back(world.path(event.entity));
    });
    a.relate<Likes>(b);
    CHECK(events == Lines{"a", "b"});
}

TEST_CASE_FIXTURE(Fixture, "observers of an id, of wildcards and of one entity run in the order of registration") {
    const Entity likes = world.component<Likes>();
    const auto listen = [&](const char* name, Id id, Entity only = {}) {
        world.observe(Trigger::add, id, [this, name](const Event&) { events.emplace_back(name); }, {only});
    };
    listen("any to b", {Any, b});
    listen("exact", {likes, b});
    listen("other target", {likes, c});
    listen("tag", likes);
    listen("any pair", {Any, Any});
    listen("on c", {likes, Any}, c);
    listen("on a", {likes, Any}, a);
    a.relate(likes, b);
    CHECK(events == Lines{"any to b", "exact", "any pair", "on a"});
}

TEST_CASE_FIXTURE(Fixture, "an observer of a dead id does not hear of the one that takes its slot") {
    world.observe(Trigger::add, b, [&](const Event&) { events.emplace_back("heard"); });
    b.destroy();
    a.add(world.spawn());
    CHECK(events.empty());
}

TEST_CASE_FIXTURE(Fixture, "an observer may end itself and others, and start new ones") {
    ObserverId first{}, second{};
    first = world.observe<Ship>(Trigger::add, [&](const Event&) {
        world.unobserve(first);
        world.unobserve(second);
        world.observe<Ship>(Trigger::add, [&](const Event& event) { events.push_back(world.path(event.entity)); });
    });
    second = world.observe<Ship>(Trigger::add, [&](const Event&) { events.emplace_back("second"); });
    a.add<Ship>();
    b.add<Ship>();
    CHECK(events == Lines{"b"});
}

TEST_CASE_FIXTURE(Fixture, "an observer edits through commands, which run before the edit returns") {
    world.observe<Health>(Trigger::set, [&](const Event& event, const Health& health) {
        CHECK(refusal(world.try_destroy(b)) == ErrorCode::locked);
        if (health.value > 0) event.commands.set(event.entity, Health{health.value - 1});
        if (health.value == 0) event.commands.destroy(event.entity);
    });
    a.set(Health{50});
    CHECK_FALSE(a.alive());
    CHECK(b.alive());
}

TEST_CASE_FIXTURE(Fixture, "a world is usable after an observer throws") {
    const ObserverId meddler = world.observe<Ship>(Trigger::add, [&](const Event&) { b.destroy(); });
    CHECK_THROWS_AS(world.spawn(Ship{}, Health{}), Error);
    world.unobserve(meddler);
    CHECK(world.try_destroy(b));
}

TEST_CASE_FIXTURE(Fixture, "an event travels up a relation, to each entity once, until it is stopped") {
    a.relate<Likes>(b.relate<Likes>(c.relate<Likes>(a)));
    world.observe<Cargo>(Trigger::event, [&](const Event& event, const Cargo& cargo) {
        CHECK(event.origin == a);
        events.push_back(world.path(event.entity));
        event.stop = event.entity == b && cargo.tons == 1;
    });
    world.emit(a, Cargo{0});
    world.emit(a, Cargo{0}, {.up = world.id<Likes>()});
    world.emit(a, Cargo{1}, {.up = world.id<Likes>()});
    CHECK(events == Lines{"a", "a", "b", "c", "a", "b"});
    CHECK_FALSE(a.has<Cargo>());
}

TEST_CASE_FIXTURE(WorldFixture, "an endless chain of commands stops at the limit, and names its ids") {
    world.set_chain_limit(50);
    world.observe<Health>(Trigger::set, [](const Event& event, const Health& health) {
        if (health.value != 0) event.commands.set(event.entity, Cargo{health.value - 1});
    });
    world.observe<Cargo>(Trigger::set, [](const Event& event, const Cargo& cargo) {
        event.commands.set(event.entity, Health{cargo.tons});
    });
    const EntityRef unit = world.spawn(Health{20});
    CHECK(unit.get<Health>()->value == 0);
    std::string message;
    try {
        unit.set(Health{-1});
    } catch (const Error& error) {
        message = error.message;
    }
    CHECK(message.find("'Health'") != std::string::npos);
    CHECK(message.find("'Cargo'") != std::string::npos);
    CHECK(unit.set(Health{3}).get<Health>()->value == 0);
}

TEST_CASE_FIXTURE(WorldFixture, "a new entity that matches a query by what it lacks enters it") {
    world.component<Health>();
    world.component<Ship>();
    for (const char* text : {"!Health", "(ChildOf, #0)", "?Health"}) {
        CAPTURE(text);
        Entities entered;
        const ObserverId observer = *observe_matches(
            *world.query<>(text), {.enter = [&](const Event& event) { entered.push_back(event.entity); }});
        Commands commands;
        commands.spawn(Ship{});
        Entities made{world.spawn(), world.spawn(Ship{}), commands.flush(world).spawned[0],
                      world.spawn_many(1, Ship{})[0]};
        made.push_back(*clone(world, made[1]));
        CHECK(entered == made);
        world.unobserve(observer);
    }
}

TEST_CASE_FIXTURE(WorldFixture, "a query's observer does the same after a restore, though it missed a write") {
    const EntityRef unit = world.spawn(Health{100});
    world.check(observe_matches(*world.query<>("Health.value < 20"),
                                {.enter = [](const Event& event) { event.commands.add<Ship>(event.entity); }}));
    unit.get_mut<Health>()->value = 10;
    Snapshot before;
    world.check(before.take(world));
    CHECK(unit.set(Health{5}).has<Ship>());
    world.check(before.restore(world));
    CHECK(unit.set(Health{5}).has<Ship>());
}

}  // namespace observers_test
