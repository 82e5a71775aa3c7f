// A plugin that is built twice, with GARDEN_BUILD as 1 and as 2, and leaves its code wherever a world can keep some.
#include "plugin/garden.hpp"

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <variant>

#include "kith/query/observer.hpp"
#include "kith/query/value_index.hpp"

namespace garden {

// Stored as text, by a codec.
struct Height {
    int millimetres = 0;
};

#if GARDEN_BUILD == 1
struct Leaf {
    float area = 0;
    std::string colour;
};
KITH_REFLECT(Leaf, area, colour);
#else
struct Leaf {
    std::string colour;
    bool is_dry = true;
    double area = 0;
};
KITH_REFLECT(Leaf, colour, is_dry, area);
#endif

struct Plant {
#if GARDEN_BUILD == 2
    std::string owner = "nobody in particular";
#endif
    int age = 0;
    std::vector<Leaf> leaves;
    std::map<std::string, std::pair<int, Leaf>> seasons;
    std::variant<int, std::string> name;
    std::optional<Height> height;
    std::set<int> years;
    Leaf seeds[2];
    std::vector<Plant> shoots;
};
#if GARDEN_BUILD == 1
KITH_REFLECT(Plant, age, leaves, seasons, name, height, years, seeds, shoots);
#else
KITH_REFLECT(Plant, owner, age, leaves, seasons, name, height, years, seeds, shoots);
#endif

struct Weed {
    std::vector<int> roots;
};
KITH_REFLECT(Weed, roots);

struct Tap {
    std::shared_ptr<int> water;
};

namespace {

void plant(kith::World& world) {
    Plant rose;
    rose.leaves = {Leaf{}};
    rose.leaves[0].area = 1.5;
    rose.leaves[0].colour = "a green that takes the heap";
    rose.seasons["spring"] = {3, rose.leaves[0]};
    rose.name = "a rose by any other name";
    rose.height = Height{420};
    rose.years = {2024, 2025};
    rose.shoots.emplace_back().age = 1;
    world.entity("Rose").set(rose).set(Bed{{"keep off the grass, please"}, Soil::Clay});
}

void leave_code_behind(kith::World& world, kith::Schedule& schedule) {
    world.spawn(Weed{{1, 2}});
    world.query<Weed>().each([](Weed& weed) { weed.roots.push_back(3); });
    world.observe(kith::Trigger::add, kith::Any, [](const kith::Event&) {});
    world.check(kith::observe_matches(*world.query("Prefab"), {.enter = [](const kith::Event&) {}}));
    world.set_error_handler([](const kith::Error&) {});
    schedule.system("late").run([] {});
    schedule.set_hook([](const kith::ScheduleZone&, kith::FunctionRef<void()> work) { work(); });
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void set_up(kith::PluginScope& scope, kith::Schedule& schedule) {
    kith::World& world = scope.world();
    world.component<Height>().codec<std::string>([](Height height) { return std::to_string(height.millimetres); },
                                                 [](const std::string& text) { return Height{std::stoi(text)}; });
    schedule.system<Plant>("grow").each([](Plant& grown) { grown.age += GARDEN_BUILD == 1 ? 1 : 100; });
    scope.keep(kith::ValueIndex{world, &Plant::age});
}

extern "C" [[gnu::visibility("default")]] void run_errand(Errand errand, kith::World& world, kith::Schedule& schedule,
                                                          kith::Commands& commands) {
    if (errand == Errand::plant) plant(world);
    if (errand == Errand::leave_code_behind) leave_code_behind(world, schedule);
    if (errand == Errand::record_commands) commands.spawn(Bed{{"recorded by the plugin's own code"}});
    if (errand == Errand::open_tap) world.entity("Well").set(Tap{std::make_shared<int>()});
    if (errand == Errand::describe_label) {
        world.component<Label>().codec<std::string>([](const Label& label) { return label.text; },
                                                    [](const std::string& text) { return Label{text}; });
    }
}

}  // namespace garden
