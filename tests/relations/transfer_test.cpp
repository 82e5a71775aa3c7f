// Moving entities between worlds.
#include "kith/relations/transfer.hpp"

#include <doctest/doctest.h>

#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "kith/core/buffer.hpp"

namespace transfer_test {

using kith::Entity, kith::ErrorCode, kith::World;

struct Mass {
    int kilograms = 0;
};
KITH_REFLECT(Mass, kilograms);
struct Route {
    Entity goal;
    kith::Buffer<Entity, 2> stops;
};
KITH_REFLECT(Route, goal, stops);
struct Likes {
    int amount = 0;
};
KITH_REFLECT(Likes, amount);
enum class Mood { calm, angry };
KITH_REFLECT(Mood, calm, angry);
struct Owned {
    std::unique_ptr<int> value;
};
struct Pinned {
    std::mutex mutex;
};
struct Hidden {};

struct Worlds {
    World from;
    World to;

    Worlds() { to.spawn_many(5, Hidden{}); }  // so that the two number their entities and types differently

    void check_valid() const {
        for (const World* world : {&from, &to}) {
            const kith::Result<> valid = world->validate();
            CHECK_MESSAGE(valid, (valid ? "" : valid.error().message));
        }
    }

    kith::TransferReport move_all(kith::TransferOptions options = {}) {
        kith::TransferReport report = *kith::transfer_all(from, to, options);
        check_valid();
        return report;
    }

    // A null root stands for all.
    void check_refused(ErrorCode code, const std::string& culprit, Entity root = {}) {
        const auto before = std::pair{from.entities(), to.entities()};
        const auto result = root ? kith::transfer(from, root, to) : kith::transfer_all(from, to);
        REQUIRE_FALSE(result);
        CHECK(result.error().code == code);
        CHECK_MESSAGE(result.error().message.find(culprit) != std::string::npos, result.error().message);
        CHECK(std::pair{from.entities(), to.entities()} == before);
        check_valid();
    }
};

TEST_CASE_FIXTURE(Worlds, "a world built on another thread moves with its pairs and entity fields remapped") {
    Entity ship;
    std::thread{[&] {
        const Entity port = from.entity("Coast.Port").set(Mass{9});
        ship = from.spawn(Mass{2}, Owned{std::make_unique<int>(7)}).set(port, Likes{3});
        from.set(ship, Route{port, {ship, port, ship}});
        from.relate<Mood>(ship, from.constant(Mood::angry));
    }}.join();

    const auto report = move_all();
    const Entity moved = report.entity(ship);
    const Entity port = to.lookup("Coast.Port");
    CHECK(report.moved.size() == 3);
    CHECK(report.dropped_references == 0);
    CHECK_FALSE(from.alive(ship));
    CHECK(to.get<Mass>(port)->kilograms == 9);
    CHECK(*to.get<Owned>(moved)->value == 7);
    CHECK(to.get<Likes>(moved, port)->amount == 3);
    CHECK(to.get<Route>(moved)->goal == port);
    CHECK(to.get<Route>(moved)->stops[2] == moved);
    CHECK(to.target<Mood>(moved) == to.constant(Mood::angry));
    CHECK(from.get<Mass>(from.spawn(Mass{1}))->kilograms == 1);
}

TEST_CASE_FIXTURE(Worlds, "a reference that leaves a moved subtree goes to the same path, or is dropped") {
    const Entity sun = to.entity("Sun");
    const Entity stranger = from.spawn();
    const Entity ship = from.entity("Fleet.Ship").relate<Likes>(from.entity("Sun")).relate<Likes>(stranger);
    from.entity("Fleet.Ship.Mast").set(Route{stranger, {from.entity("Sun")}});
    from.relate<Likes>(stranger, ship);

    const auto report = *kith::transfer(from, ship, to, {.parent = to.entity("Harbour")});
    check_valid();
    CHECK(report.dropped_references == 2);
    CHECK(to.targets<Likes>(to.lookup("Harbour.Ship")).size() == 1);
    CHECK(to.target<Likes>(to.lookup("Harbour.Ship")) == sun);
    CHECK_FALSE(to.get<Route>(to.lookup("Harbour.Ship.Mast"))->goal);
    CHECK(to.get<Route>(to.lookup("Harbour.Ship.Mast"))->stops[0] == sun);
    CHECK(from.children(from.lookup("Fleet")).empty());
    CHECK(from.targets<Likes>(stranger).empty());
}

TEST_CASE_FIXTURE(Worlds, "a transfer matches C++ types by type, and other ids by path") {
    to.component<Mass>("Physics.Weight");
    const Entity enemy = to.entity("Tags.Enemy");
    const Entity orbits = from.entity("Space.Orbits").add(kith::Exclusive);
    const Entity unnamed_tag = from.spawn().add(kith::Sparse);
    const Entity moon = from.spawn(Mass{4}).add(from.entity("Tags.Enemy")).add(unnamed_tag);
    from.relate(moon, orbits, from.entity("Earth"));

    const auto report = move_all({.parent = to.entity("Chunk")});
    CHECK(to.get<Mass>(report.entity(moon))->kilograms == 4);
    CHECK(to.has(report.entity(moon), enemy));
    CHECK(to.has(report.entity(moon), report.entity(unnamed_tag)));
    CHECK(to.has(report.entity(unnamed_tag), kith::Sparse));
    CHECK(to.has(to.lookup("Space.Orbits"), kith::Exclusive));
    CHECK(to.target(report.entity(moon), to.lookup("Space.Orbits")) == to.lookup("Chunk.Earth"));
    CHECK(from.alive(orbits));
}

TEST_CASE_FIXTURE(Worlds, "moved instances use the destination's prefab, and are not instantiated again") {
    for (World* world : {&from, &to}) {
        world->component<Mass>().relate(kith::OnInstantiate, kith::Inherit);
        world->spawn().child_of(world->prefab("Tree").set(Mass{world == &to ? 50 : 1}));
    }
    const Entity tree = from.spawn().is_a(from.lookup("Tree"));
    const auto report = move_all();
    CHECK(report.moved.size() == 2);
    CHECK(to.get<Mass>(report.entity(tree))->kilograms == 50);
    CHECK(to.children(report.entity(tree)).size() == 1);
    CHECK(to.children(to.lookup("Tree")).size() == 1);
}

TEST_CASE_FIXTURE(Worlds, "a transfer keeps order, toggles and shared values") {
    from.component<Mood>().add(kith::CanToggle);
    from.component<Mass>().add(kith::Shared);
    const Entity queue = from.entity("Queue").set(Mood::angry).toggle<Mood>(false);
    const Entity first = from.spawn(Mass{1}).relate<Likes>(queue);
    const Entity second = from.spawn(Mass{1}).relate<Likes>(queue);
    from.set_order(queue, from.id<Likes>(), std::vector{second, first});

    const auto report = move_all();
    CHECK(*to.sources<Likes>(report.entity(queue)).begin() == report.entity(second));
    CHECK(*to.get<Mood>(report.entity(queue)) == Mood::angry);
    CHECK_FALSE(to.enabled<Mood>(report.entity(queue)));
    CHECK(to.get<Mass>(report.entity(first)) == to.get<Mass>(report.entity(second)));
}

TEST_CASE_FIXTURE(Worlds, "a transfer stores values as the destination does, and leaves nothing lingering") {
    from.component<Mass>().add(kith::Cleanup);
    to.component<Mass>().add(kith::Shared);
    const std::vector<Entity> rocks = from.spawn_many(2, Mass{3});
    const auto report = move_all();
    CHECK(to.get<Mass>(report.entity(rocks[0])) == to.get<Mass>(report.entity(rocks[1])));
    CHECK_FALSE(from.alive(rocks[0]));
}

TEST_CASE_FIXTURE(Worlds, "a moved symmetric pair gets its other end, if that is free") {
    for (World* world : {&from, &to}) world->component<Likes>().add(kith::Symmetric).add(kith::Exclusive);
    const Entity suitor = from.spawn().set(from.entity("Queen"), Likes{8});
    const Entity queen = to.entity("Queen").relate<Likes>(to.entity("King"));
    check_refused(ErrorCode::constraint, "already has a partner", suitor);
    to.unrelate<Likes>(queen);
    const Entity moved = kith::transfer(from, suitor, to)->entity(suitor);
    CHECK(to.get<Likes>(queen, moved)->amount == 8);
    check_valid();
}

TEST_CASE("observers hear of a transfer once, when every value is finished") {
    int heard = 0;
    int released = 0;
    Worlds worlds;
    auto& [from, to] = worlds;
    from.observe<Route>(kith::Trigger::remove, [&](const kith::Event&) { ++released; });
    to.observe<Route>(kith::Trigger::set, [&](const kith::Event& event, const Route& route) {
        heard += event.world.get<Mass>(route.goal)->kilograms;
    });
    const Entity ship = from.spawn();
    from.set(ship, Route{from.spawn(Mass{5})});
    worlds.move_all();
    CHECK(heard == 5);
    CHECK(released == 0);
}

TEST_CASE_FIXTURE(Worlds, "a refused transfer changes neither world") {
    const Entity cargo = from.spawn(Owned{std::make_unique<int>(1)});
    SUBCASE("a name that is taken") {
        from.entity("Player").set(Mass{});
        to.entity("Player");
        check_refused(ErrorCode::name_clash, "Player");
    }
    SUBCASE("a name that a declaration would take") {
        check_refused(ErrorCode::name_clash, "Rock", from.entity("Field.Rock").add(from.entity("Rock")));
    }
    SUBCASE("a value that cannot be moved") {
        from.spawn().emplace<Pinned>();
        check_refused(ErrorCode::type_mismatch, "Pinned");
    }
    SUBCASE("stricter traits") {
        to.component<Likes>().add(kith::Acyclic);
        from.relate<Likes>(cargo, cargo);
        check_refused(ErrorCode::constraint, "Likes");
    }
    SUBCASE("a tag here that is a component there") {
        to.component<Mass>("Heavy");
        from.add(cargo, from.entity("Heavy"));
        check_refused(ErrorCode::type_mismatch, "Heavy");
    }
    SUBCASE("two ids with one match") {
        to.component<Hidden>("Unseen");
        from.ref(cargo).add<Hidden>().add(from.entity("Unseen"));
        check_refused(ErrorCode::name_clash, "Unseen");
    }
    SUBCASE("a final base") {
        to.entity("Base").add(kith::Final);
        from.relate(cargo, kith::IsA, from.entity("Base"));
        check_refused(ErrorCode::constraint, "Final");
    }
    SUBCASE("an unnamed tag that stays") {
        from.add(cargo, from.spawn());
        check_refused(ErrorCode::unknown_name, "no path", cargo);
    }
    SUBCASE("a type as the root") { check_refused(ErrorCode::constraint, "Owned", from.id<Owned>()); }
    SUBCASE("one world") { CHECK_FALSE(kith::transfer_all(from, from)); }
    CHECK(*from.get<Owned>(cargo)->value == 1);
}

TEST_CASE_FIXTURE(Worlds, "a run-time type moves once the destination has one of its shape") {
    const Entity type = *from.define("Cargo", kith::TypeSpec{.fields = {{"kilograms", kith::Primitive::i32}}});
    const Mass value{6};
    const Entity crate = from.spawn();
    from.set_raw(crate, type, &value);
    check_refused(ErrorCode::unknown_name, "Cargo");
    to.component<Mass>("Cargo");
    CHECK(to.get<Mass>(move_all().entity(crate))->kilograms == 6);
}

}  // namespace transfer_test
