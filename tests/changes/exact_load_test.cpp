// A binary file goes into a fresh world by a way of its own, which a history must hear of too.
#include <doctest/doctest.h>

#include "kith/changes/history.hpp"
#include "kith/kith.hpp"
#include "kith/serialization/binary.hpp"

namespace exact_load_test {

using namespace kith;

struct Vec {
    float x, y;
};
KITH_REFLECT(Vec, x, y);

TEST_CASE("an exact load is undone and redone") {
    const auto set_up = [](World& world) {
        world.component<Vec>("Vec").set(Vec{1, 1});
        world.entity("Menu");
    };
    World original;
    set_up(original);
    original.check(load_file(original, KITH_SOURCE_DIR "/tests/serialization/data/version1.json"));
    original.set(original.id<Vec>(), Vec{2, 2});
    original.relate(original.lookup("Menu"), original.lookup("Within"), original.lookup("Ann"));
    original.component<std::pair<int, int>>();
    const SavedBytes file = *to_binary(original);

    World world;
    set_up(world);
    const std::string before = *to_json(world);
    History history{world};
    CHECK(from_bytes(world, file)->exact);
    REQUIRE(history.commit("Load"));
    CHECK(*to_json(world) == *to_json(original));

    for (int times = 0; times < 2; ++times) {
        world.check(history.undo());
        CHECK(*to_json(world) == before);
        world.check(history.redo());
        CHECK(*to_json(world) == *to_json(original));
        CHECK(checksum(world) == checksum(original));
        REQUIRE(world.validate());
    }
}

}  // namespace exact_load_test
