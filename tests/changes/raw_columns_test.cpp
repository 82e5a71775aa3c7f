// Raw columns under every storage kind, and what hears of writes through them.
#include <doctest/doctest.h>

#include <cstring>
#include <stdexcept>

#include "kith/changes/history.hpp"
#include "kith/kith.hpp"
#include "kith/query/value_index.hpp"
#include "kith/query/watch.hpp"
#include "kith/relations/transaction.hpp"
#include "kith/systems/schedule.hpp"

namespace raw_columns_test {

using namespace kith;

struct Mass {
    int value = 0;
};

namespace {

int number_at(const void* value) { return *static_cast<const int*>(value); }

// Every holder has `Heat` and `Fuel` of its own number. Each third one lies in a second table.
struct Furnaces {
    World world;
    Entity heat = define("Heat");
    Entity fuel = define("Fuel");
    Entity lit = world.entity("Lit");
    Entity hall = world.entity("Hall");
    std::vector<Entity> all;

    explicit Furnaces(Entity trait_of_heat = {}, int count = 150) {
        world.set_error_handler([](const Error& error) { throw std::runtime_error{error.message}; });
        if (trait_of_heat) world.add(heat, trait_of_heat);
        all.reserve(count);
        for (int number = 0; number < count; ++number) {
            const Entity furnace = all.emplace_back(world.spawn());
            set(furnace, heat, number);
            set(furnace, fuel, number);
            if (number % 3 == 0) world.add(furnace, lit);
            if (number % 2 == 0) world.relate(furnace, ChildOf, hall);
        }
    }

    Entity define(std::string_view name) {
        return world.check(world.define(name, {.fields = {{"value", Primitive::i32}}}));
    }
    void set(Entity entity, Id id, int value) { world.set_raw(entity, id, &value); }
    Query<RawColumns> query(std::string_view text) { return world.check(world.query<RawColumns>(text)); }
};

// Each column must show what `Row::field` does. Returns the number of rows.
std::size_t check_against_rows(const Query<RawColumns>& query) {
    std::size_t rows = 0;
    std::size_t wrong = 0;
    query.each_chunk([&](Chunk chunk) {
        rows += chunk.size();
        for (std::size_t field = 0; field < chunk[0].field_count(); ++field) {
            const RawColumn column = chunk.column(field);
            for (std::size_t row = 0; row < chunk.size(); ++row) {
                const QueryField found = chunk[row].field(field);
                wrong += column[row] != found.data || (found.data && column.type != found.type) ? 1 : 0;
            }
        }
    });
    CHECK(wrong == 0);
    return rows;
}

void add_to_first_column(Chunk chunk) {
    const MutableRawColumn column = chunk.column_mut(0);
    for (std::size_t row = 0; row < chunk.size(); ++row) *static_cast<int*>(column[row]) += 1000;
}

}  // namespace

TEST_CASE("raw columns show the values of the rows, in every storage kind and form of block") {
    for (const Entity trait : {Entity{}, Sparse, Shared, CanToggle, Inherit, Partition}) {
        Furnaces game{trait, 70};
        World& world = game.world;
        game.set(game.hall, game.heat, -1);
        if (trait == CanToggle) world.toggle(game.all[7], game.heat, false);
        world.relate(world.spawn(), IsA, game.all[5]);
        world.remove(game.all[9], game.heat);
        for (std::size_t i = 0; i < 40 && trait != Shared; ++i)
            game.set(game.all[i], {game.heat, i % 2 == 0 ? game.hall : game.lit}, 7);
        for (const char* text :
             {"Heat, Fuel", "Fuel, ?Heat, Lit", "Heat || Fuel", "Fuel, Heat(Hall)", "Fuel, Heat(up)",
              "Fuel, ?Heat(cascade)", "Heat, Fuel.value > 20", "Heat, (ChildOf, $p), Heat($p)", "(Heat, Hall), Fuel",
              "(Heat, $x)", "Fuel, ?(Heat, Lit)", "Heat, Fuel |> sort Fuel.value desc"}) {
            CAPTURE(text);
            const auto query = game.query(text);
            // The third run replays rows that are kept.
            for (int run = 0; run < 3; ++run) CHECK(check_against_rows(query) == world.query(text)->count());
        }
    }
}

TEST_CASE("the raw columns of a table come whole, beside C++ fields") {
    Furnaces game;
    for (const Entity furnace : game.all) game.world.set(furnace, Mass{2});
    std::size_t chunks = 0;
    game.world.query<RawColumns, const Mass>("Heat, [none] Fuel")
        ->each_chunk([&](Chunk chunk, std::span<const Mass> masses) {
            ++chunks;
            CHECK(chunk.column(game.heat).stride == sizeof(int));
            CHECK(chunk.column(game.heat).type == game.world.type(game.heat));
            CHECK(chunk.column(game.world.id<Mass>()).data == masses.data());
            CHECK((!chunk.column(1) && !chunk.column(9)));
        });
    CHECK(chunks == 2);
}

TEST_CASE("a raw column is found by its pair") {
    Furnaces game{{}, 1};
    game.set(game.all[0], {game.heat, game.hall}, 5);
    game.set(game.all[0], {game.heat, game.lit}, 6);
    std::vector<int> found;
    game.query("(Heat, Hall), (Heat, Lit), Heat").each_chunk([&](Chunk chunk) {
        for (const Id id : {Id{game.heat, game.lit}, Id{game.heat, Any}, Id{game.heat}})
            found.push_back(number_at(chunk.column(id).data));
    });
    CHECK((found == std::vector{6, 5, 0}));
}

TEST_CASE("writes through raw columns reach change filters, indexes, watches, history and transactions") {
    for (const Entity trait : {Entity{}, Sparse, CanToggle}) {
        for (const char* text :
             {"[inout] Heat, Lit", "[out] Heat, Lit, (ChildOf, Hall)", "[inout] Heat, Fuel.value < 9"}) {
            CAPTURE(text);
            Furnaces game{trait};
            const auto heating = game.query(text);
            const auto changed = game.query("changed|Heat");
            const ValueIndex by_heat{game.world, "Heat.value"};
            Watch hot{*game.world.query("Heat.value >= 1000")};
            History history{game.world};
            changed.each([] {});
            CHECK((hot.poll().empty() && by_heat.count(1006) == 0 && changed.empty()));

            heating.each_chunk(add_to_first_column);
            CHECK(changed.matches(game.all[6]));
            CHECK(by_heat.find(1006) == game.all[6]);
            CHECK(hot.poll().entered.size() == heating.count());
            REQUIRE((history.commit() && history.undo()));
            CHECK(hot.poll().left.size() == heating.count());

            {
                const Transaction dropped{game.world};
                heating.each_chunk(add_to_first_column);
            }
            CHECK(by_heat.find(6) == game.all[6]);
        }
    }
}

TEST_CASE("a raw column that is written is never a prefab's") {
    Furnaces game{Inherit, 1};
    game.world.relate(game.world.spawn(), IsA, game.all[0]);
    CHECK(game.query("Heat").count() == 2);
    game.query("[inout] Heat").each_chunk(add_to_first_column);
    CHECK(number_at(game.world.get_raw(game.all[0], game.heat)) == 1000);
}

TEST_CASE("raw columns refuse what the query does not declare") {
    Furnaces game{Shared, 1};
    game.query("Fuel").each_chunk([&](Chunk chunk) {
        CHECK(chunk.try_column_mut(game.fuel).error().message == "the query only reads 'Fuel': mark its term [inout]");
        CHECK_FALSE(chunk.try_column_mut(1));
        CHECK_THROWS((void)chunk.column(game.heat));
        CHECK_THROWS((void)chunk.column(Entity{}));
        CHECK_THROWS((void)chunk.column_mut(0));
    });
    game.world.query("[inout] Fuel")->each_chunk([&](Chunk chunk) { CHECK_FALSE(chunk.try_column_mut(game.fuel)); });
    CHECK(game.world.query<RawColumns>("[inout] Heat").error().code == ErrorCode::constraint);
    CHECK_FALSE(std::as_const(game.world).query<RawColumns>("[inout] Fuel"));
    CHECK(std::as_const(game.world).query<RawColumns>("Fuel")->count() == 1);
    CHECK(game.query("Fuel |> sum Fuel.value").count() == 1);
}

TEST_CASE("systems with raw columns are ordered by what they write, and split among threads") {
    Furnaces game{{}, 1000};
    ThreadPool pool{2};
    Schedule schedule{game.world, pool};
    const ValueIndex by_fuel{game.world, "Fuel.value"};
    schedule.system<RawColumns>("heat", "[inout] Heat").block_rows(64).each_chunk(add_to_first_column);
    schedule.system<RawColumns>("copy", "[out] Fuel, Heat").block_rows(64).each_chunk([](Chunk chunk) {
        std::memcpy(chunk.column_mut(0).data, chunk.column(1).data, chunk.size() * sizeof(int));
    });
    CHECK(by_fuel.count(0) == 1);
    schedule.tick();
    CHECK(by_fuel.find_range(1000, 1999) == game.all);
    CHECK_FALSE(schedule.system<RawColumns>("racy", "[inout] Heat(up), Fuel").try_each_chunk(add_to_first_column));
}

}  // namespace raw_columns_test
