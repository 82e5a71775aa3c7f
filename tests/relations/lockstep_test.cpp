// A peer that joins from a binary save stays in lockstep.
#include <doctest/doctest.h>

#include "kith/serialization/binary.hpp"
#include "reference/scenario.hpp"
#include "support/busy_world.hpp"

TEST_CASE("the same edits keep a world and its loaded copy the same, down to the order of rows") {
    for (const unsigned seed : reference::seeds(12)) {
        CAPTURE(seed);
        busy::BusyWorld server{seed};
        for (int i = 0; i < 150; ++i) server.edit();
        // They are Transient, so no peer would get them.
        REQUIRE(kith::remove_all(server.world, server.world.id<busy::Anchor>()));
        busy::BusyWorld joiner{server, *kith::to_binary(server.world)};
        REQUIRE(joiner.world.validate());
        for (int tick = 0; tick < 4; ++tick) {
            REQUIRE(joiner.text() == server.text());
            REQUIRE(kith::checksum(joiner.world) == kith::checksum(server.world));
            REQUIRE((kith::to_binary(joiner.world)->view() == kith::to_binary(server.world)->view()));
            for (int i = 0; i < 40; ++i) server.edit();
            for (int i = 0; i < 40; ++i) joiner.edit();
        }
    }
}
