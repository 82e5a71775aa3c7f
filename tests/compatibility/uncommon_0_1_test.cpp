// Less common things that compiled with version 0.1, and that a new overload or concept could easily break.
#include <doctest/doctest.h>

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
