// Loops over the values of a partitioned relation.
#include <doctest/doctest.h>

#include "kith/query/query.hpp"

namespace partition_test {

struct Load {
    int tons = 0;
};

TEST_CASE("a kept loop over any pair of a partitioned relation writes each value, and marks it as changed") {
    for (const char* target : {"*)", "_)"}) {
        CAPTURE(target);
        kith::World world;
        world.component<Load>("Load").add(kith::Partition);
        const std::vector<kith::Entity> ports = world.spawn_many(2);
        const std::vector<kith::Entity> ships = world.spawn_many(200);
        for (std::size_t i = 0; i < ships.size(); ++i) world.set(ships[i], ports[i % 2], Load{static_cast<int>(i)});
        auto changed = *world.query<>("changed|(Load, *)");
        auto loads = *world.query<Load>(std::string{"(Load, "} + target);
        for (int pass = 0; pass < 4; ++pass) {
            changed.each([](kith::Row) {});
            loads.each([](Load& load) { load.tons += 1000; });
            CHECK(changed.count() == ships.size());
        }
        for (std::size_t i = 0; i < ships.size(); ++i) {
            REQUIRE(world.get<Load>(ships[i], ports[i % 2])->tons == 4000 + static_cast<int>(i));
        }
    }
}

}  // namespace partition_test
