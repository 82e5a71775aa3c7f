// Indexes under the routes that the query module's own tests cannot take.
#include <doctest/doctest.h>

#include "changes/scratch_file.hpp"
#include "kith/changes/history.hpp"
#include "kith/kith.hpp"
#include "kith/query/spatial_index.hpp"
#include "kith/query/value_index.hpp"
#include "kith/serialization/binary.hpp"

namespace indexes_test {

using namespace kith;

struct Beacon {
    int x = 0, y = 0;
};
KITH_REFLECT(Beacon, x, y);

namespace {

struct IndexedWorld {
    World world;
    Entity beacon = world.component<Beacon>("Beacon");
    ValueIndex by_x{world, beacon, "x"};
    SpatialIndex by_place{world, beacon};

    // The name of the beacon there, if both indexes find just that.
    [[nodiscard]] std::string_view name_at(int x) const {
        const std::vector<Entity> found = by_place.within({static_cast<double>(x), 1}, 0.5);
        CHECK((found == by_x.find_all(x)));
        return found.size() == 1 ? world.name(found[0]) : "";
    }
};

}  // namespace

TEST_CASE("indexes see a load in either format") {
    IndexedWorld saved;
    for (int x = 0; x < 50; ++x) saved.world.entity("B" + std::to_string(x)).set(Beacon{x, 1});
    const auto binary = *to_binary(saved.world);
    const std::string as_text{reinterpret_cast<const char*>(binary.data()), binary.size()};
    for (const std::string& file : {*to_json(saved.world), as_text}) {
        IndexedWorld loaded;
        REQUIRE(from_bytes(loaded.world, file));
        CHECK(loaded.name_at(7) == "B7");
        CHECK((loaded.by_x.size() == 50 && loaded.by_place.size() == 50));
    }
}

TEST_CASE("indexes see undo and redo") {
    IndexedWorld game;
    const Entity first = game.world.entity("First").set(Beacon{1, 1});
    const Entity second = game.world.entity("Second").set(Beacon{2, 1});
    History history{game.world};
    game.world.destroy(second);
    game.world.get_mut<Beacon>(first)->x = 2;
    REQUIRE(history.commit("Replace"));
    CHECK(game.name_at(2) == "First");
    REQUIRE(history.undo());
    CHECK((game.name_at(1) == "First" && game.name_at(2) == "Second"));
    REQUIRE(history.redo());
    CHECK((game.name_at(1).empty() && game.name_at(2) == "First"));
}

TEST_CASE("a spatial index follows a reload that changes its coordinates") {
    const auto file = [](const std::string& axes, const std::string& type, const std::string& value) {
        std::string fields;
        for (const char axis : axes)
            fields += std::string{fields.empty() ? "" : ","} + "{'name': '" + axis + "', 'type': '" + type + "'}";
        return "{'name': 'Spot', 'fields': [" + fields + "]}, {'name': 'A', 'components': {'Spot': {" + value + "}}}";
    };
    World world;
    changes_support::Level level{world, file("xy", "f32", "'x': 1")};
    const SpatialIndex index{world, "Spot"};
    CHECK(index.within({1, 0}, 0).size() == 1);
    level.change_to(file("xy", "f64", "'x': 16777217"));  // which a float cannot hold
    CHECK(index.within({16'777'217, 0}, 0).size() == 1);
    level.change_to(file("xyz", "i32", "'z': 5"));
    CHECK((index.within({0, 0, 5}, 1).size() == 1 && index.within({0, 0, 0}, 1).empty()));
    level.change_to(file("x", "f32", ""));
    CHECK(index.size() == 0);
    level.change_to(file("xy", "f32", "'y': 2"));
    CHECK(index.nearest({0, 0}, 1).size() == 1);
}

}  // namespace indexes_test
