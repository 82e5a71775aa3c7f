// With the other api_0_2 files, a program written against all that version 0.2 added to the public API. Every later
// version must compile and pass it unchanged: put what a version adds in a file of its own.
//
// This part has memory, types, edits, prefabs and plugins.
#include <doctest/doctest.h>

#include <algorithm>
#include <kith/core/allocator.hpp>
#include <kith/core/memory_use.hpp>
#include <kith/kith.hpp>
#include <kith/query/memory_stats.hpp>
#include <kith/query/spatial_index.hpp>
#include <kith/query/value_index.hpp>
#include <kith/relations/prefabs.hpp>
#include <kith/relations/scope.hpp>
#include <kith/relations/transaction.hpp>
#include <memory>
#include <new>
#include <set>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

namespace v02 {

struct Position {
    float x = 0, y = 0;
};
KITH_REFLECT(Position, x, y);
struct Health {
    int value = 0, max = 0;
};
KITH_REFLECT(Health, value, max);
struct Armor {
    int plates = 0;
};
KITH_REFLECT(Armor, plates);
struct Needs {
    int count = 0;
};
KITH_REFLECT(Needs, count);
struct Ship {};
struct Marked {};

class Vault {
    int coins_ = 3;
    KITH_REFLECT(Vault, coins_);
};
template <class Key, class Item>
struct Entry {
    Key key;
    Item item;
};
KITH_REFLECT((Entry<Armor, Needs>), key, item);
struct Mixed {
    std::pair<int, bool> pair{1, true};
    std::tuple<int> tuple{2};
    std::variant<int, bool> variant{true};
    std::set<int> set{4, 3};
    std::unique_ptr<int> pointer;
};
KITH_REFLECT(Mixed, pair, tuple, variant, set, pointer);
struct AllAlike {
    int value = 0;

    bool operator==(const AllAlike& /*other*/) const { return true; }
};
KITH_REFLECT(AllAlike, value);

// Two builds of one plugin's type.
struct Fire {
    int heat = 0;
    int soot = 0;
};
KITH_REFLECT(Fire, heat, soot);
struct Blaze {
    int smoke = 7;
    float warmth = 0;
};
KITH_REFLECT(Blaze, smoke, warmth);
struct Unreflected {
    int value = 0;
};

}  // namespace v02

template <>
inline constexpr bool kith::is_comparable<v02::AllAlike> = false;

namespace v02 {

using namespace kith;

struct CountingHeap : Allocator {
    void* allocate(std::size_t bytes, std::size_t alignment) override {
        live += bytes;
        return ::operator new(bytes, std::align_val_t{alignment});
    }
    void deallocate(void* block, std::size_t bytes, std::size_t alignment) noexcept override {
        live -= bytes;
        ::operator delete(block, std::align_val_t{alignment});
    }

    std::size_t live = 0;
};

TEST_CASE("0.2: an allocator has a world's memory, and gets it all back") {
    CountingHeap heap;
    {
        World world{heap};
        const std::size_t when_empty = heap.live;
        world.spawn_many(2000, Health{});
        CHECK(heap.live > when_empty);
        CHECK((destroy_all(world, world.id<Health>()) && shrink_to_fit(world) && world.validate()));
    }
    CHECK(heap.live == 0);
}

TEST_CASE("0.2: statistics of memory") {
    World world;
    world.spawn(Position{}).set(world.entity("Ore"), Needs{});
    world.spawn(Position{});
    const SpatialIndex by_place{world, world.id<Position>()};
    const ValueIndex by_x{world, &Position::x};
    const MemoryStats stats = memory_stats(world);

    MemoryUse sum = stats.entities + stats.tables + stats.names + stats.logs;
    std::size_t places = 0;
    std::size_t pairs = 0;
    for (const IdMemory& component : stats.components) {
        sum += component.bytes;
        if (component.id == world.id<Position>()) places = component.count;
    }
    for (const IdMemory& relation : stats.relations) {
        sum += relation.bytes;
        if (relation.id == world.id<Needs>()) pairs = relation.count;
    }
    for (const IndexMemory& index : stats.indexes) {
        sum += index.bytes;
        CHECK((index.component == world.id<Position>() && index.field == (index.is_spatial ? "" : "x")));
    }
    CHECK((places == 2 && pairs == 1 && stats.indexes.size() == 2));
    CHECK((stats.total.used > 0 && stats.total.used <= stats.total.reserved && stats.total.reserved >= sum.reserved));
}

TEST_CASE("0.2: reflection of private members, templates and more standard types") {
    World world;
    const Vault vault;
    CHECK(value_to_json(world, *world.type(world.component<Vault>()), &vault) == R"({"coins_":3})");
    CHECK(world.type(world.component<Entry<Armor, Needs>>())->fields().size() == 2);

    Mixed mixed;
    mixed.pointer = std::make_unique<int>(5);
    const Type& type = *world.type(world.component<Mixed>());
    CHECK(value_to_json(world, type, &mixed) == R"({"pair":{"first":1,"second":true},"tuple":{"0":2},)"
                                                R"("variant":{"0":null,"1":true},"set":[3,4],"pointer":5})");
    CHECK((type.field("set")->type->is_set() && type.field("variant")->type->is_variant()));
    CHECK((!type.is_set() && !type.is_variant() && type.field("pointer")->type->kind() == TypeKind::optional));

    const AllAlike one{1};
    const AllAlike two{2};
    const Type& by_fields = *world.type(world.component<AllAlike>());
    CHECK((one == two && !by_fields.equal(&one, &two)));
}

TEST_CASE("0.2: an instance gets its own copy of what it inherits") {
    World world;
    const Entity armor = world.component<Armor>().add({OnInstantiate, Inherit});
    const Entity tank = world.prefab("Tank").set(Armor{5});
    std::vector<EntityRef> made;
    const auto instance = [&] { return made.emplace_back(world.spawn().is_a(tank)); };

    CHECK(world.ensure<Armor>(instance()).plates == 5);
    world.ensure(instance(), armor);
    world.make_own(instance(), armor);
    CHECK(world.make_own<Armor>(instance()).plates == 5);
    CHECK((world.try_ensure<Armor>(instance()) && world.try_ensure(instance(), armor) && !world.try_ensure({}, armor)));
    CHECK((instance().ensure<Armor>().plates == 5 && instance().ensure(armor).alive()));
    Commands commands;
    commands.ensure<Armor>(instance());
    commands.ensure(instance(), armor);
    commands.make_own(instance(), armor);
    commands.make_own<Armor>(instance());
    FlushReport report;
    commands.flush_into(world, report);
    CHECK(report.applied == 4);

    world.set(tank, Armor{6});
    for (const EntityRef each : made) CHECK((each.owns<Armor>() && each.get<Armor>()->plates == 5));
    CHECK(world.spawn().ensure<Armor>().plates == 0);
}

TEST_CASE("0.2: names that engines have not taken for macros") {
    World world;
    int heard = 0;
    const Entity child = world.entity("Parent.Child");
    world.observe<Needs>(Trigger::event, [&](const Event&, const Needs& needs) { heard += needs.count; },
                         {.entity = world.parent(child)});
    world.send(child, Needs{1}, {.up = ChildOf});
    Commands commands;
    commands.send(child, Needs{10}, {.up = ChildOf});
    FlushReport report;
    world.unwrap(commands.try_flush_into(world, report));
    CHECK((heard == 11 && report.applied == 1 && world.unwrap(world.try_entity("Parent.Child")) == child));

    world.set_error_handler([](const Error& misuse) { throw std::logic_error{misuse.message}; });
    CHECK_THROWS_AS(world.unwrap(world.try_destroy({})), std::logic_error);
}

TEST_CASE("0.2: an endless chain of observers is cut") {
    World world;
    world.set_error_handler([](const Error& misuse) { throw std::logic_error{misuse.message}; });
    world.observe<Needs>(Trigger::set, [](const Event& event, const Needs& needs) {
        if (needs.count > 0) event.commands.set(event.entity, Needs{needs.count - 1});
    });
    const Entity e = world.spawn();
    world.set_chain_limit(10);
    CHECK_THROWS_AS(world.set(e, Needs{100}), std::logic_error);
    world.set_chain_limit(default_chain_limit);
    world.set(e, Needs{100});
    CHECK(world.get<Needs>(e)->count == 0);
}

TEST_CASE("0.2: transactions") {
    World world;
    const EntityRef ship = world.entity("Ship").set(Health{1});
    Transaction outer{world};
    Entity made;
    {
        const Transaction abandoned{world};
        made = world.spawn();
        ship.destroy();
    }
    CHECK((ship.path() == "Ship" && !world.alive(made)));

    Transaction kept{world};
    ship.set(Health{2});
    kept.commit();
    Transaction undone{world};
    ship.set(Health{3});
    CHECK((!outer.try_commit() && undone.is_open() && undone.try_rollback() && !undone.is_open()));
    CHECK(ship.get<Health>()->value == 2);
    outer.rollback();
    CHECK(ship.get<Health>()->value == 1);

    Transaction last{world};
    ship.add<Ship>();
    CHECK((last.try_commit() && ship.has<Ship>()));
}

TEST_CASE("0.2: a bill of materials") {
    World world;
    const Entity bolt = world.spawn();
    const Entity wheel = world.spawn().set(bolt, Needs{5});
    const Entity car = world.spawn().set(wheel, Needs{4}).set(bolt, Needs{2});
    const std::vector<PathTotal> totals = *Graph{world, world.id<Needs>()}.roll_up(car, "count");
    REQUIRE(totals.size() == 2);
    CHECK((totals[0].entity == wheel && totals[0].total == 4 && totals[1].entity == bolt && totals[1].total == 22));
}

TEST_CASE("0.2: edits of a prefab reach its instances") {
    World world;
    const EntityRef tank = world.prefab("Tank").set(Health{100, 100});
    const EntityRef mine = world.entity("Mine").is_a(tank).set(Health{40, 100});
    CHECK(edit_prefabs(world, [&] {
        tank.set(Health{150, 150});
        world.prefab("Tank.Radar");
    }));
    CHECK((mine.get<Health>()->value == 40 && mine.get<Health>()->max == 150 && mine.child("Radar")));
    CHECK(!edit_prefabs(world, [&]() -> Result<> {
        tank.set(Health{});
        return Error{ErrorCode::cancelled, "on second thoughts"};
    }));
    CHECK(tank.get<Health>()->max == 150);

    mine.set(Health{1, 2});
    CHECK((revert(world, mine, world.id<Health>(), "max") && mine.get<Health>()->value == 1));
    CHECK((revert(world, mine, world.id<Health>()) && mine.get<Health>()->value == 150));
}

TEST_CASE("0.2: overrides") {
    World world;
    world.component<Ship>().add(CanToggle);
    const Entity tank = world.prefab("Tank").set(Health{100, 100}).set(Armor{}).add<Ship>();
    const Entity radar = world.prefab("Tank.Radar");
    const EntityRef mine = world.spawn().is_a(tank).set(Health{100, 5}).add<Marked>().remove<Armor>();
    mine.toggle<Ship>(false);
    world.destroy(mine.child("Radar"));

    using Kind = InstanceOverride::Kind;
    const std::vector<InstanceOverride> found = overrides_of(world, mine);
    const auto of = [&](Kind kind) {
        const auto at = std::ranges::find(found, kind, &InstanceOverride::kind);
        return at != found.end() ? *at : InstanceOverride{};
    };
    const InstanceOverride value = of(Kind::value);
    CHECK((value.entity == mine && value.id == world.id<Health>() && value.field == "max" && value.original == tank));
    CHECK((of(Kind::added).id == world.id<Marked>() && of(Kind::removed).id == world.id<Armor>()));
    CHECK((of(Kind::toggled).id == world.id<Ship>() && of(Kind::deleted_part).original == radar && found.size() == 5));
    for (const InstanceOverride& each : found) CHECK(revert(world, each));
    CHECK((overrides_of(world, mine).empty() && mine.child("Radar") && mine.enabled<Ship>()));
}

TEST_CASE("0.2: a scope is released, and the next build takes its values over") {
    World world;
    PluginScope first{world, "camp"};
    CHECK(!PluginScope::make(world, "camp"));
    PluginScope scope{std::move(first)};
    const auto owned = std::make_shared<int>();
    CHECK(scope.record([&] {
        scope.world().component<Fire>("camp.Fire");
        CHECK(scope.keep(owned) == owned);
    }));
    const EntityRef hearth = world.spawn(Fire{10, 1});
    CHECK((owned.use_count() == 2 && scope.release() && owned.use_count() == 1 && scope.dropped().empty()));
    CHECK(world.query("camp.Fire.heat == 10")->count() == 1);

    scope.rename_field("camp.Fire", "heat", "warmth");
    CHECK(scope.record([&] { world.component<Blaze>("camp.Fire"); }));
    CHECK((hearth.get<Blaze>()->warmth == 10 && hearth.get<Blaze>()->smoke == 7));
    CHECK(scope.dropped() == std::vector<std::string>{"camp.Fire.soot"});

    scope = *PluginScope::make(world, "shed");
    CHECK(scope.record([&] { hearth.set(Unreflected{1}); }));
    CHECK((!scope.release() && scope.release(ReleaseOptions{.drop_unreflected = true}) && !scope.dropped().empty()));
}

}  // namespace v02
