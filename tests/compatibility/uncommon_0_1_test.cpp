// Less common things that compiled with version 0.1, and that a new overload or concept could easily break.
// It is compiled alone, so that it sees only the headers that 0.1 had.
#include <doctest/doctest.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "kith/kith.hpp"

namespace uncommon_0_1_test {

using Handle = std::unique_ptr<void, void (*)(void*)>;

struct Library {
    Handle handle{nullptr, nullptr};
};
KITH_REFLECT(Library, handle);

struct Label {
    std::string text;
};
KITH_REFLECT(Label, text);

// As the string of an engine does.
struct EngineString {
    operator std::string_view() const { return "wasp"; }
    operator std::string() const { return "wasp"; }
};

// A function of the same name in these headers would make each call of this one ambiguous.
std::size_t checksum(const kith::World& world) { return kith::to_json(world)->size(); }

TEST_CASE("a game's own checksum of a world is the one that is called") {
    const kith::World world;
    CHECK(checksum(world) == kith::to_json(world)->size());
}

TEST_CASE("a function that had no overloads is passed as a value") {
    kith::World world;
    kith::Commands commands;
    for (int i = 0; i < 2; ++i) commands.spawn(Label{"wasp"});
    CHECK(std::invoke(&kith::Commands::flush, commands, world).spawned.size() == 2);
    CHECK(std::invoke(&kith::Commands::try_flush, commands, world)->applied == 0);

    kith::QueryBuilder builder{world};
    CHECK(world.check(std::invoke(&kith::QueryBuilder::limit, builder.with<Label>(), 1U).build()).count() == 1);

    const kith::SaveOptions options;
    CHECK(std::invoke(kith::to_json, world, options)->find("wasp") != std::string::npos);
    CHECK(!std::invoke(kith::save_json, world, "no such folder/world.json", options));
}

TEST_CASE("a unique_ptr to void is a component, or a field of one") {
    int closed = 0;
    const auto close = [](void* count) { ++*static_cast<int*>(count); };
    kith::World world;
    const kith::Entity entity = world.spawn(Handle{&closed, close}, Library{Handle{&closed, close}});
    CHECK(closed == 0);
    world.destroy(entity);
    CHECK(closed == 2);
}

TEST_CASE("an operand is made from a class that converts to both a string and a view") {
    kith::World world;
    world.spawn(Label{"wasp"});
    world.spawn(Label{"moth"});
    kith::QueryBuilder builder{world};
    builder.where<Label>("text", kith::Compare::equal, kith::Operand{EngineString{}});
    CHECK(world.check(builder.build()).count() == 1);
}

}  // namespace uncommon_0_1_test
