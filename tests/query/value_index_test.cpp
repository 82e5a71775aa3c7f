#include "kith/query/value_index.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <random>
#include <thread>

#include "kith/query/query.hpp"
#include "kith/relations/snapshot.hpp"

namespace value_index_test {

using namespace kith;
using Entities = std::vector<Entity>;

struct NetId {
    std::uint32_t value = 0;
};

enum class Stance : std::int8_t { Fleeing = -1, Passive, Wary };
KITH_REFLECT(Stance, Fleeing, Passive, Wary);

struct Orders {
    Stance stance = Stance::Passive;
    std::string label;
    std::optional<std::int64_t> accuracy;
    float speed = 0;
    std::uint64_t serial = 0;
};
KITH_REFLECT(Orders, stance, label, accuracy, speed, serial);

TEST_CASE("a value index agrees with a map through many changes of keys") {
    World world;
    const ValueIndex index{world, &NetId::value};
    std::mt19937 random{1};
    std::map<Entity, std::uint32_t> keys;
    Entities units(900);
    for (int round = 0; round < 120; ++round) {
        const bool is_shrinking = round > 70;
        for (int edit = 0; edit < 40; ++edit) {
            Entity& unit = units[random() % units.size()];
            if (is_shrinking) {
                if (keys.erase(unit) != 0) world.remove<NetId>(unit);
                continue;
            }
            if (!unit) unit = world.spawn();
            world.set(unit, NetId{keys[unit] = static_cast<std::uint32_t>(random() % 400)});
        }
        const auto low = static_cast<std::uint32_t>(random() % 400);
        std::multimap<std::uint32_t, Entity> sorted;
        for (const auto& [unit, key] : keys) {
            if (key >= low && key <= low + 150) sorted.emplace(key, unit);
        }
        Entities expected;
        for (const auto& entry : sorted) expected.push_back(entry.second);
        REQUIRE((index.find_range(low, low + 150) == expected));
        REQUIRE(index.count(low) == sorted.count(low));
        REQUIRE((index.find(low) == (sorted.contains(low) ? expected[0] : Entity{})));
        REQUIRE(index.size() == keys.size());
    }
}

TEST_CASE("keys of every kind compare as they do in a query") {
    World world;
    world.set_error_handler([](const Error& error) { throw error; });
    world.component<Orders>("Orders");
    constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();
    constexpr std::uint64_t most = std::numeric_limits<std::uint64_t>::max();
    const Entity a = world.spawn(Orders{Stance::Wary, "iron", least, 0.1F, most});
    const Entity b = world.spawn(Orders{Stance::Fleeing, "étoile", {}, -0.0F, 0});
    const Entity c = world.spawn(Orders{Stance::Wary, "", 7, NAN, 7});

    const ValueIndex stances{world, &Orders::stance};
    CHECK((stances.find_all(Stance::Wary) == Entities{a, c}));
    CHECK((stances.find("Fleeing") == b));
    CHECK((stances.find_range({}, Stance::Passive) == Entities{b}));
    CHECK_THROWS_AS((void)stances.find("Bold"), Error);

    const ValueIndex labels{world, "Orders.label"};
    CHECK((labels.find_range({}, {}) == Entities{c, a, b}));
    CHECK((labels.find_range("a", "j") == Entities{a}));
    world.get_mut<Orders>(a)->label = "zinc";
    CHECK((labels.find("zinc") == a && !labels.find("iron")));
    CHECK_THROWS_AS((void)labels.find(3), Error);

    const ValueIndex accuracies{world, &Orders::accuracy};
    CHECK(accuracies.size() == 2);
    CHECK((accuracies.find(least) == a && accuracies.find(7.0) == c && !accuracies.find(7.5) && !accuracies.find({})));
    CHECK((accuracies.find_range(6.5, most) == Entities{c}));

    const ValueIndex speeds{world, &Orders::speed};
    CHECK((speeds.find(0.1) == a && speeds.find(0) == b && !speeds.find(NAN)));
    CHECK((speeds.find_range({}, {}) == Entities{b, a}));
    CHECK(
        (speeds.find_range(NAN, {}).empty() && speeds.find_range({}, NAN).empty() && speeds.find_range(1, 0).empty()));

    const ValueIndex serials{world, &Orders::serial};
    CHECK((serials.find(most) == a && serials.find(0) == b && !serials.find(-1)));
}

TEST_CASE("duplicates lists each key that is held twice") {
    World world;
    const ValueIndex index{world, &Orders::label};
    const auto labelled = [&](const char* label) { return world.spawn(Orders{.label = label}).entity(); };
    const Entities units{labelled("x"), labelled("y"), labelled("x"), labelled("w"), labelled("x")};
    const std::vector<ValueIndex::Duplicate> twice = index.duplicates();
    REQUIRE(twice.size() == 1);
    CHECK(twice[0].key.string == "x");
    CHECK((twice[0].entities == Entities{units[0], units[2], units[4]}));
    world.destroy(units[0]);
    world.add(units[2], Disabled);
    CHECK(index.duplicates().empty());
}

TEST_CASE("an index is refused on what is no key, and says why") {
    World world;
    world.component<Orders>("Orders");
    world.entity("Ship");
    const auto refusal = [&](std::string_view field) { return ValueIndex::make(world, field).error().message; };
    CHECK(refusal("Orders.lable") == "'Orders' has no field 'lable'; did you mean 'label'?");
    CHECK(refusal("Orders").ends_with("but 'Orders' is of the kind struct"));
    CHECK(refusal("Ship") == "'Ship' has no values to index");
    CHECK(refusal("Oders.label").starts_with("unknown name"));
    world.spawn(Orders{});
    world.query<const Orders>().each(
        [&](const Orders& /*orders*/) { CHECK(refusal("Orders.label").ends_with("observer")); });
}

TEST_CASE("inside a loop that writes its keys, an index answers as at the first lookup") {
    World world;
    const Entities units{world.spawn(NetId{1}), world.spawn(NetId{2}).add(world.entity("Apart"))};
    const ValueIndex index{world, &NetId::value};
    for (std::uint32_t first = 1; first < 30; first += 10) {
        world.query<NetId>().each([&](NetId& id) {
            CHECK((index.find(first) == units[0] && index.find(first + 1) == units[1]));
            id.value += 10;
        });
    }
    CHECK((index.find_range(31, 32) == units));
}

TEST_CASE("threads that look up at once catch up once") {
    World world;
    const Entities units = world.spawn_many(500, NetId{});
    const ValueIndex index{world, &NetId::value};
    for (std::uint32_t i = 0; i < units.size(); ++i) world.set(units[i], NetId{i});
    std::atomic<std::size_t> right = 0;
    std::vector<std::thread> readers(3);
    for (std::thread& reader : readers) {
        reader = std::thread{[&] {
            for (std::uint32_t i = 0; i < units.size(); ++i) right += index.find(i) == units[i] ? 1 : 0;
        }};
    }
    for (std::thread& reader : readers) reader.join();
    CHECK(right == 3 * units.size());
}

TEST_CASE("an index follows its component through deletion and a restore, and may outlive its world") {
    std::optional<ValueIndex> index;
    World world;
    const Entity unit = world.entity("Unit");
    const Entity level = world.check(world.define("Level", {.fields{{"value", Primitive::i32}}}));
    world.add(unit, level);
    index.emplace(world, "Level.value");
    CHECK((index->find(0) == unit));
    Snapshot before;
    world.check(before.take(world));
    world.destroy(level);
    CHECK(index->size() == 0);
    world.check(before.restore(world));
    CHECK((index->find(0) == unit));
}

}  // namespace value_index_test
