// Scopes whose modules are part of this program. tests/plugin/unload_test.cpp has those that are really unloaded.
#include "kith/relations/scope.hpp"

#include <doctest/doctest.h>

#include "kith/changes/history.hpp"
#include "kith/changes/publisher.hpp"
#include "kith/changes/recorder.hpp"
#include "kith/changes/replica.hpp"
#include "kith/kith.hpp"
#include "kith/query/value_index.hpp"
#include "kith/query/watch.hpp"
#include "kith/relations/transaction.hpp"
#include "kith/systems/schedule.hpp"

namespace scope_test {

using namespace kith;

// A namespace that is named like a version is no part of a type's path, so these are builds of one module.
namespace v1 {
enum class Fuel { Wood, Coal };
KITH_REFLECT(Fuel, Wood, Coal);
struct Stove {
    int heat = 0;
    Fuel fuel = Fuel::Wood;
    std::string maker;
    int top = 0;
};
KITH_REFLECT(Stove, heat, fuel, maker, top);
struct Lit {};
}  // namespace v1

namespace v2 {
enum class Fuel : std::uint8_t { Gas, Coal };
KITH_REFLECT(Fuel, Gas, Coal);
struct Stove {
    std::string colour = "black";
    Fuel fuel = Fuel::Gas;
    int limit = 0;
    std::int8_t heat = 0;
};
KITH_REFLECT(Stove, colour, fuel, limit, heat);
struct Lit {
    float seconds = 5;
};
KITH_REFLECT(Lit, seconds);
}  // namespace v2

struct Socket {
    void* handle = nullptr;
};
struct Cached {
    int value = 0;
    int cache = 0;
};
KITH_REFLECT(Cached, value);
struct Foreign {
    float x = 0;
    std::vector<int> marks;
};

namespace {

bool says(const Result<>& result, std::string_view words) {
    return !result && result.error().message.find(words) != std::string::npos;
}

struct Kitchen {
    template <class... T>
    Result<> load() {
        return scope.record([&] { (world.component<T>(), ...); });
    }
    [[nodiscard]] std::string saved() const { return *to_json(world); }
    [[nodiscard]] std::string json_of(Entity entity, Id id) const {
        return value_to_json(world, *world.type(id), world.get_raw(entity, id));
    }
    [[nodiscard]] Entity stove_type() const { return world.lookup("scope_test.Stove"); }
    Entity make_stove(int heat) {
        world.check(load<v1::Stove>());
        return world.entity("Aga").set(v1::Stove{heat, v1::Fuel::Coal, "a maker with a long name", 9});
    }

    World world;
    Schedule schedule{world};
    PluginScope scope{world, "scope_test"};
};

}  // namespace

TEST_CASE_FIXTURE(Kitchen, "a scope puts its types under its path, and ends its systems, observers and objects") {
    PluginScope other{world, "mods.oven"};
    int calls = 0;
    const auto token = std::make_shared<int>();
    schedule.system("host").run([] {});
    REQUIRE(other.record([&] {
        world.observe<v1::Lit>(Trigger::add, [&calls, token](const Event&) { ++calls; });
        world.check(observe_matches(world.query<v1::Lit>(), {.enter = [&calls, token](const Event&) { ++calls; }}));
        schedule.system<v1::Stove>("burn").each([token](v1::Stove& stove) { ++stove.heat; });
        other.keep(token);
    }));
    const Entity lit = world.id<v1::Lit>();
    CHECK(world.path(lit) == "mods.oven.scope_test.Lit");
    world.spawn(v1::Lit{});
    CHECK(calls == 2);

    REQUIRE(other.release());
    CHECK(token.use_count() == 1);
    CHECK(schedule.members().size() == 1);
    CHECK_FALSE(world.id<v1::Lit>());
    world.spawn().add(lit);
    CHECK(calls == 2);
    CHECK(world.owners(lit).size() == 2);
    CHECK(PluginScope::make(world, "mods.oven").error().code == ErrorCode::name_clash);
    CHECK_FALSE(PluginScope::make(world, ""));
}

TEST_CASE_FIXTURE(Kitchen, "values of every storage kind survive a release, and a changed struct takes them by name") {
    REQUIRE(load<v1::Stove>());
    const Entity type = stove_type();
    Entity target;
    SUBCASE("table") {}
    SUBCASE("sparse") { world.add(type, Sparse); }
    SUBCASE("shared") { world.add(type, Shared); }
    SUBCASE("toggled") { world.add(type, CanToggle); }
    SUBCASE("inherited") { world.relate(type, OnInstantiate, Inherit); }
    SUBCASE("pair") { target = world.entity("Room"); }
    SUBCASE("partition") {
        world.add(type, Partition);
        target = world.entity("Room");
    }
    const Id id = target ? Id{type, target} : Id{type};
    const v1::Stove value{70, v1::Fuel::Coal, "a maker with a long name", 9};
    const Entity prefab = world.prefab("Range");
    world.set_raw(prefab, id, &value);
    const Entity aga = world.entity("Aga").is_a(prefab);
    const std::string before = saved();

    REQUIRE(scope.release());
    CHECK(world.type(type)->native() == nullptr);
    CHECK(saved() == before);
    CHECK(world.validate());
    if (!target) CHECK(world.query("scope_test.Stove.heat == 70")->count() == 1);

    scope.rename_field("scope_test.Stove", "top", "limit");
    REQUIRE(load<v2::Stove>());
    CHECK(world.id<v2::Stove>() == type);
    CHECK(json_of(aga, id) == R"({"colour":"black","fuel":"Coal","limit":9,"heat":70})");
    CHECK(scope.dropped() == std::vector<std::string>{"scope_test.Stove.maker"});
    CHECK(world.validate());
}

TEST_CASE_FIXTURE(Kitchen, "a value that the new struct cannot hold refuses it, and stays") {
    const Entity aga = make_stove(300);
    const char* reason = "scope_test.Stove.heat: 300 does not fit i8";
    SUBCASE("a number") {}
    SUBCASE("a constant") {
        world.set(aga, v1::Stove{});
        reason = "no constant 'Wood'";
    }
    REQUIRE(scope.release());
    const std::string before = saved();
    CHECK(says(load<v2::Stove>(), reason));
    CHECK_FALSE(world.id<v2::Stove>());
    CHECK(saved() == before);
    REQUIRE(load<v1::Stove>());
    CHECK(world.has<v1::Stove>(aga));
}

TEST_CASE_FIXTURE(Kitchen, "a release that would lose data is refused, and changes nothing") {
    REQUIRE(scope.record([&] { schedule.system<Socket, Cached>("poll").each([](Socket&, Cached&) {}); }));
    const EntityRef server = world.spawn(Socket{&world});
    CHECK(says(scope.release(), "'scope_test.Socket' would be lost, as it has data but no reflection"));
    CHECK(server.get<Socket>()->handle == &world);
    CHECK(schedule.members().size() == 1);

    SUBCASE("a member that is not reflected is data too") {
        server.remove<Socket>().set(Cached{1, 2});
        CHECK(says(scope.release(), "'scope_test.Cached' would be lost"));
        REQUIRE(scope.release({.drop_unreflected = true}));
        CHECK(scope.dropped() == std::vector<std::string>{"scope_test.Cached"});
        REQUIRE(load<Cached>());
        CHECK(server.get<Cached>()->value == 1);
    }
    SUBCASE("and so is what a snapshot holds") {
        Snapshot snapshot;
        REQUIRE(snapshot.take(world));
        server.remove<Socket>();
        CHECK(says(scope.release(), "found in a snapshot"));
        snapshot = {};
        CHECK(scope.release());
    }
    SUBCASE("a Transient value comes back as its default") {
        server.remove<Socket>();
        world.component<Socket>().add(Transient);
        server.set(Socket{&world});
        REQUIRE(scope.release());
        World other;
        other.component<Socket>();
        CHECK(from_json(other, saved()));
        REQUIRE(load<Socket>());
        CHECK(server.get<Socket>()->handle == nullptr);
    }
}

TEST_CASE_FIXTURE(Kitchen, "a release waits for loops, ticks, transactions and commands") {
    const Entity aga = make_stove(1);
    world.query<v1::Stove>().each([&](v1::Stove&) { CHECK(scope.release().error().code == ErrorCode::locked); });
    schedule.system("release").exclusive([&](World&) { CHECK(says(scope.release(), "inside a system")); });
    schedule.tick();
    {
        const Transaction transaction{world};
        CHECK(says(scope.release(), "a transaction is open"));
    }
    Commands commands;
    commands.set_raw(aga, stove_type(), *world.type(stove_type()), world.get<v1::Stove>(aga));
    CHECK(says(scope.release(), "flush or clear"));
    commands.flush(world);
    CHECK(scope.release());
}

TEST_CASE_FIXTURE(Kitchen, "snapshots, a history and a recorder follow a type through a release and a new build") {
    const Entity aga = make_stove(10);
    Snapshot snapshot;
    REQUIRE(snapshot.take(world));
    History history{world};
    Recorder recorder{world};
    world.get_mut<v1::Stove>(aga)->heat = 20;
    REQUIRE(history.commit());
    const Delta delta = *recorder.take();
    const Delta inverse = delta.inverted();
    const std::string written = *delta.to_json();
    world.query<v1::Stove>().each([](v1::Stove& stove) { stove.heat = 30; });

    REQUIRE(scope.release());
    CHECK(*delta.to_json() == written);
    CHECK(*inverse.inverted().to_json() == written);
    REQUIRE(load<v2::Stove>());
    CHECK(*delta.to_json() == written);
    CHECK(says(inverse.apply(world), "has other fields"));

    const std::vector<Difference> recorded = recorder.take()->differences();
    REQUIRE(recorded.size() == 1);
    CHECK(recorded[0].before + " to " + recorded[0].after == "20 to 30");
    REQUIRE(history.undo());
    CHECK(world.get<v2::Stove>(aga)->heat == 10);
    REQUIRE(history.redo());
    CHECK(world.get<v2::Stove>(aga)->heat == 20);
    REQUIRE(snapshot.restore(world));
    CHECK(world.get<v2::Stove>(aga)->heat == 10);
    CHECK(world.get<v2::Stove>(aga)->colour == "black");
    CHECK(world.validate());
}

TEST_CASE_FIXTURE(Kitchen, "a tag can become a component, and a tag again") {
    REQUIRE(load<v1::Lit>());
    world.component<v1::Lit>().add(CanToggle);
    const Entity match = world.entity("Match");
    History history{world};
    const Entity aga = world.entity("Aga").add<v1::Lit>().relate<v1::Lit>(match);
    world.toggle<v1::Lit>(aga, false);
    REQUIRE(history.commit());
    const std::string before = saved();

    REQUIRE(scope.release());
    REQUIRE(load<v2::Lit>());
    REQUIRE(history.undo());
    REQUIRE(history.redo());
    CHECK(world.get<v2::Lit>(aga)->seconds == 5);
    CHECK(world.get<v2::Lit>(aga, match)->seconds == 5);
    CHECK(world.validate());

    REQUIRE(scope.release());
    REQUIRE(load<v1::Lit>());
    CHECK(scope.dropped() == std::vector<std::string>{"scope_test.Lit"});
    CHECK(saved() == before);
    CHECK(history.undo());
}

TEST_CASE_FIXTURE(Kitchen, "queries, watches, indexes and observers of the host never misread a replaced type") {
    const Entity aga = make_stove(70);
    const auto typed = world.query<const v1::Stove>();
    const auto by_text = *world.query("scope_test.Stove.heat > 50");
    const auto by_lost_field = *world.query("scope_test.Stove.top == 9");
    Watch watch{*world.query("scope_test.Stove.heat > 50")};
    const ValueIndex index{world, &v1::Stove::heat};
    const ValueIndex by_maker{world, &v1::Stove::maker};
    int heard = 0;
    world.observe<v1::Stove>(Trigger::set, [&](const Event&, const v1::Stove&) { ++heard; });
    CHECK(typed.count() + by_text.count() + by_lost_field.count() + watch.poll().entered.size() == 4);

    REQUIRE(scope.release());
    CHECK(by_maker.find("a maker with a long name") == aga);
    SUBCASE("released") {}
    SUBCASE("taken over") {
        REQUIRE(load<v2::Stove>());
        CHECK(by_lost_field.count() + by_maker.size() == 0);
    }
    CHECK(typed.count() == 0);
    CHECK(by_text.count() == 1);
    CHECK(index.find(70) == aga);
    CHECK(watch.poll().empty());
    REQUIRE(set_json(world, aga, stove_type(), R"({"heat": 5})"));
    CHECK(index.find(5) == aga);
    CHECK(watch.poll().left.size() == 1);
    CHECK(heard == 0);
}

TEST_CASE_FIXTURE(Kitchen, "replication goes on while the fields stay the same") {
    const Entity aga = make_stove(1);
    World client;
    Replica replica{client, {.ids = {client.component<v1::Stove>()}}};
    Publisher publisher{world, {.ids = {stove_type()}}};
    const SubscriberId player = publisher.subscribe(*world.query("scope_test.Stove"));
    REQUIRE(replica.apply(*publisher.next(player)));

    REQUIRE(scope.release());
    REQUIRE(set_json(world, aga, stove_type(), R"({"heat": 2})"));
    REQUIRE(replica.apply(*publisher.next(player)));
    CHECK(client.get<v1::Stove>(replica.local(aga))->heat == 2);
    REQUIRE(load<v2::Stove>());
    CHECK(publisher.next(player).error().code == ErrorCode::type_mismatch);
}

TEST_CASE_FIXTURE(Kitchen, "a run-time type with a field of a module's type follows it") {
    make_stove(1);
    const Entity shop = *world.define("Shop", {.fields = {{"stoves", FieldType::list(stove_type())}}});
    REQUIRE(set_json(world, shop, shop, R"({"stoves": [{"heat": 3, "fuel": "Coal", "maker": "x"}]})"));
    REQUIRE(scope.release());
    REQUIRE(load<v2::Stove>());
    CHECK(json_of(shop, shop) == R"({"stoves":[{"colour":"black","fuel":"Coal","limit":0,"heat":3}]})");
    CHECK_FALSE(world.try_destroy(stove_type()));
    World loaded;
    CHECK(from_json(loaded, saved()));
}

TEST_CASE_FIXTURE(Kitchen, "a type that is described after its registration gets its values when that is done") {
    const auto describe = [&] { world.component<Foreign>().field("x", &Foreign::x).field("marks", &Foreign::marks); };
    REQUIRE(scope.record(describe));
    const EntityRef holder = world.spawn(Foreign{2, {3, 4}});
    REQUIRE(scope.release());
    CHECK(says(load<Foreign>(), "no reflection"));
    REQUIRE(scope.record([&] {
        describe();
        CHECK(holder.has<Foreign>());
    }));
    CHECK(holder.get<Foreign>()->marks == std::vector<int>{3, 4});

    REQUIRE(scope.release());
    REQUIRE(scope.record([&] { world.component<Foreign>().field("x", &Foreign::x); }));
    CHECK(holder.get<Foreign>()->x == 2);
    CHECK(scope.dropped() == std::vector<std::string>{"scope_test.Foreign.marks"});
}

TEST_CASE_FIXTURE(Kitchen, "a scope's type takes over what was loaded from a file of an earlier build") {
    make_stove(70);
    World later;
    REQUIRE(from_json(later, saved()));
    PluginScope rebuilt{later, "scope_test"};
    REQUIRE(rebuilt.record([&] { later.component<v2::Stove>(); }));
    CHECK(later.get<v2::Stove>(later.lookup("Aga"))->heat == 70);
}

}  // namespace scope_test
