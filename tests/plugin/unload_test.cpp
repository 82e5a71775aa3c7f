// Loads two builds of a plugin with dlopen, and uses the world after each is gone from memory.
#include <dlfcn.h>
#include <doctest/doctest.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kith/changes/history.hpp"
#include "kith/changes/recorder.hpp"
#include "kith/kith.hpp"
#include "kith/relations/scope.hpp"
#include "kith/serialization/save_snapshot.hpp"
#include "plugin/garden.hpp"

namespace unload_test {
namespace {

using namespace kith;
using garden::Bed;
using garden::Errand;

bool is_mapped(const void* address) {
    const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
    char* const start =
        static_cast<char*>(const_cast<void*>(address)) - reinterpret_cast<std::uintptr_t>(address) % page;
    return msync(start, 1, MS_ASYNC) == 0;
}

struct Host {
    void load(const char* path) {
        library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        REQUIRE_MESSAGE(library, std::string{dlerror()});
        auto* const set_up = reinterpret_cast<garden::SetUp*>(dlsym(library, "set_up"));
        world.check(scope.record([&] { set_up(scope, schedule); }));
    }
    void run(Errand errand) {
        reinterpret_cast<garden::RunErrand*>(dlsym(library, "run_errand"))(errand, world, schedule, commands);
    }
    // From here on, any pointer into the library that is followed ends the test.
    void unload() {
        world.check(scope.release());
        const void* code = dlsym(library, "set_up");
        REQUIRE(is_mapped(code));
        REQUIRE(dlclose(library) == 0);
        REQUIRE_FALSE(is_mapped(code));
    }
    [[nodiscard]] std::string refusal() { return scope.release().error().message; }
    [[nodiscard]] std::string rose() const {
        const Entity type = world.lookup("garden.Plant");
        return value_to_json(world, *world.type(type), world.get_raw(world.lookup("Rose"), type));
    }
    [[nodiscard]] bool rose_has(std::string_view json) const { return rose().find(json) != std::string::npos; }

    World world;
    Schedule schedule{world};
    PluginScope scope{world, "garden"};
    Commands commands;
    void* library = nullptr;
};

}  // namespace

TEST_CASE_FIXTURE(Host, "a world outlives its plugin, and a second build takes the values over") {
    load(GARDEN_1);
    run(Errand::plant);
    schedule.tick();
    const std::string saved = *to_json(world);
    const std::uint64_t sum = checksum(world);

    unload();
    schedule.tick();
    CHECK(*to_json(world) == saved);
    CHECK(checksum(world) == sum);
    CHECK(world.query("garden.Plant.age == 1, garden.Bed.soil == Clay")->count() == 1);
    CHECK(clone(world, world.lookup("Rose")));
    World loaded;
    CHECK(from_bytes(loaded, *to_binary(world)));

    load(GARDEN_2);
    schedule.tick();
    const std::string leaf = R"({"colour":"a green that takes the heap","is_dry":true,"area":1.5})";
    CHECK(rose_has(R"({"owner":"nobody in particular","age":101,"leaves":[)" + leaf + "],"));
    CHECK(rose_has(R"("seasons":{"spring":{"first":3,"second":)" + leaf));
    CHECK(rose_has(R"("name":{"0":null,"1":"a rose by any other name"},"height":"420","years":[2024,2025])"));
    CHECK(rose_has(R"("shoots":[{"owner":"nobody in particular","age":1,)"));
    CHECK(scope.dropped().empty());
    unload();

    load(GARDEN_1);
    CHECK(scope.dropped() == std::vector<std::string>{"garden.Leaf.is_dry", "garden.Plant.owner"});
    unload();
    CHECK(world.validate());
}

TEST_CASE_FIXTURE(Host, "snapshots, histories and deltas are used and destroyed after the plugin has gone") {
    load(GARDEN_1);
    History history{world};
    Recorder recorder{world};
    run(Errand::plant);
    REQUIRE(history.commit());
    Snapshot planted;
    REQUIRE(planted.take(world));
    const Delta planting = *recorder.take();
    const Delta from_nothing = *diff(World{}, world);
    const std::string written = *planting.to_json() + *from_nothing.to_json();
    schedule.tick();
    REQUIRE(history.commit());
    schedule.tick();

    unload();
    SUBCASE("while it is away") {}
    SUBCASE("and after its next build has gone too") {
        load(GARDEN_2);
        unload();
    }
    CHECK(*planting.to_json() + *from_nothing.to_json() == written);
    CHECK(recorder.take()->differences().size() == 1);
    CHECK(to_binary(planted));
    REQUIRE(history.undo(2));
    CHECK_FALSE(world.lookup("Rose"));
    REQUIRE(history.redo(2));
    CHECK(rose_has(R"("age":1,"leaves":[{)"));
    REQUIRE(planted.restore(world));
    CHECK(rose_has(R"("age":0,"leaves":[{)"));
}

TEST_CASE_FIXTURE(Host, "what a plugin registers after its setup is released too") {
    load(GARDEN_1);
    run(Errand::leave_code_behind);
    unload();
    CHECK(schedule.members().empty());
    schedule.system("host").run([] {});
    schedule.tick();
    world.prefab("Seed").add<Bed>();
    CHECK(world.query("garden.Weed")->count() == 1);
    world.set_error_handler({});

    load(GARDEN_2);
    run(Errand::leave_code_behind);
    CHECK(world.query("garden.Weed")->count() == 2);
    unload();
}

TEST_CASE_FIXTURE(Host, "a type that the host uses too stays a C++ type, whoever registered it") {
    SUBCASE("the host") { world.component<Bed>(); }
    SUBCASE("the plugin") {}
    load(GARDEN_1);
    run(Errand::plant);
    const auto beds = world.query<Bed>();
    const Bed* bed = world.get<Bed>(world.lookup("Rose"));
    const std::string saved = *to_json(world);

    unload();
    CHECK(world.get<Bed>(world.lookup("Rose")) == bed);
    CHECK(world.id<garden::Soil>());
    CHECK(*to_json(world) == saved);
    world.spawn(*bed);
    CHECK(beds.count() == 2);
    load(GARDEN_2);
    run(Errand::plant);
    unload();
}

TEST_CASE_FIXTURE(Host, "a host that first uses a shared type after the release takes its values over") {
    load(GARDEN_1);
    run(Errand::plant);
    unload();
    world.component<Bed>();
    CHECK(world.get<Bed>(world.lookup("Rose"))->soil == garden::Soil::Clay);
}

TEST_CASE_FIXTURE(Host, "a plugin is not released while anything needs its code") {
    load(GARDEN_1);
    SUBCASE("commands") {
        world.component<Bed>();
        run(Errand::record_commands);
        CHECK(refusal().find("flush or clear") != std::string::npos);
        commands.flush(world);
        unload();
    }
    SUBCASE("values without reflection") {
        run(Errand::open_tap);
        CHECK(refusal().find("'garden.Tap' would be lost") != std::string::npos);
        world.destroy(world.lookup("Well"));
        unload();
        CHECK(to_json(world));
    }
    SUBCASE("a codec for a type of the host's, with which the library must stay") {
        world.component<garden::Label>();
        run(Errand::describe_label);
        CHECK(refusal().find("'garden.Label' is used outside the module") != std::string::npos);
        CHECK(schedule.members().size() == 1);
    }
}

}  // namespace unload_test
