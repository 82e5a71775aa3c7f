// Queries of a world that may not be changed.
#include "query/fleet.hpp"

namespace const_world_test {

struct Late {
    int value = 0;
};

using namespace kith;

TEST_CASE_FIXTURE(Fleet, "a const world answers queries that read") {
    const World& view = world;
    int total = 0;
    view.query<const Health>().each([&](const Health& health) { total += health.value; });
    CHECK(total == 150);
    CHECK(view.query<Ship, const Health>("Health.value < 60")->count() == 2);
    CHECK(!view.query<>("Helth"));
}

TEST_CASE_FIXTURE(Fleet, "a const world registers no type, and its query finds one that comes later") {
    const World& view = world;
    const Query<const Late> required = view.query<const Late>();
    const Query<const Health, const Late*> optional = view.query<const Health, const Late*>();
    const auto total = [&] {
        int sum = 0;
        optional.each([&](const Health& health, const Late* late) { sum += late ? late->value : health.value; });
        return sum;
    };
    CHECK(required.empty());
    CHECK(total() == 150);
    CHECK(!view.id<Late>());

    world.set((*this)["Ajax"], Late{1});
    CHECK(required.first() == (*this)["Ajax"]);
    CHECK(total() == 136);
}

}  // namespace const_world_test
