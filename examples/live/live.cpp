// A game whose prefab file and plugin change while it runs. It works on copies of camp.json and camp.cpp.
//
//     example_live           edits both by itself, and checks that each edit arrives
//     example_live --watch   runs until Ctrl-C, for you to edit them
#include <fstream>
#include <iostream>
#include <kith/all.hpp>
#include <sstream>
#include <thread>

#include "plugin.hpp"

namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

fs::path working_copy_of(const char* name) {
    fs::path copy = fs::path{LIVE_WORK_DIR} / name;
    fs::create_directories(copy.parent_path());
    fs::copy_file(fs::path{LIVE_SOURCE_DIR} / name, copy, fs::copy_options::overwrite_existing);
    return copy;
}

void edit(const fs::path& file, const std::string& old_text, const std::string& new_text) {
    std::string text = (std::ostringstream{} << std::ifstream{file}.rdbuf()).str();
    std::ofstream{file} << text.replace(text.find(old_text), old_text.size(), new_text);
}

struct Game {
    Game() {
        world.check(plugin.load(LIVE_FIRST_BUILD));
        prefabs = world.check(kith::LoadedFile::open(world, prefab_file.string()));
        for (const char* name : {"Hearth", "Beacon"}) world.entity(name).is_a(world.lookup("Campfire"));
        world.check(kith::set_json(world, world.lookup("Beacon"), world.lookup("camp.Fire"), R"({"burn_rate": 50})"));
    }

    /// Says whether anything was reloaded. After an error the game goes on with what it had.
    kith::Result<bool> run_frame() {
        const kith::Result<bool> new_prefabs = prefabs->poll();
        const kith::Result<bool> new_code = plugin.poll();
        schedule.tick();
        std::this_thread::sleep_for(50ms);
        KITH_TRY(new_prefabs);
        KITH_TRY(new_code);
        return *new_prefabs || *new_code;
    }

    void show_fires() const {
        const kith::Entity fire = world.lookup("camp.Fire");
        for (const kith::Entity entity : world.sources(world.lookup("Campfire"), kith::IsA)) {
            const void* value = world.get_raw(entity, fire);
            std::cout << "  " << world.name(entity) << ' '
                      << (value ? kith::value_to_json(world, *world.type(fire), value) : "has no fire");
        }
        std::cout << '\n' << std::flush;
    }

    const fs::path prefab_file = working_copy_of("camp.json");
    const fs::path plugin_source = working_copy_of("camp.cpp");
    kith::World world;
    kith::Schedule schedule{world};
    Plugin plugin{world, schedule, plugin_source, LIVE_COMPILER};
    std::optional<kith::LoadedFile> prefabs;
};

[[noreturn]] void watch(Game& game) {
    std::cout << "Edit and save either file. Ctrl-C ends the game, and the next run starts from fresh copies.\n  "
              << game.prefab_file.string() << "\n  " << game.plugin_source.string() << "\n\n";
    for (int frame = 0;; ++frame) {
        const kith::Result<bool> reloaded = game.run_frame();
        if (!reloaded) std::cerr << reloaded.error() << '\n';
        if (frame % 40 == 0 || (reloaded && *reloaded)) game.show_fires();
    }
}

// Runs frames until an edit has arrived, and says whether a query then has one row.
bool arrives(Game& game, const char* query) {
    while (!game.world.check(game.run_frame())) continue;
    game.show_fires();
    return game.world.check(game.world.query(query)).count() == 1;
}

int tour(Game& game) {
    std::cout << "Two campfires, of which the beacon has a burn rate of its own:\n";
    game.world.check(game.run_frame());
    game.show_fires();

    std::cout << "The prefab's burn rate goes up, and the hearth follows:\n";
    edit(game.prefab_file, R"("burn_rate": 1)", R"("burn_rate": 10)");
    if (!arrives(game, "camp.Fire.burn_rate == 10")) return 1;

    std::cout << "The plugin's struct gets a field, and keeps its values:\n";
    edit(game.plugin_source, "int burn_rate = 0;", "int smoke = 0;\n    int burn_rate = 0;");
    edit(game.plugin_source, "burn_rate, burnt)", "burn_rate, burnt, smoke)");
    edit(game.plugin_source, "+= fire.burn_rate;", "+= fire.burn_rate; ++fire.smoke;");
    return arrives(game, "camp.Fire.burn_rate == 50, camp.Fire.burnt > 100, camp.Fire.smoke == 1") ? 0 : 1;
}

}  // namespace

int main(int count, char** arguments) {
    const bool watches = count == 2 && std::string_view{arguments[1]} == "--watch";
    if (count > 1 && !watches) {
        std::cerr << "usage: example_live [--watch]\n";
        return 2;
    }
    Game game;
    if (watches) watch(game);
    return tour(game);
}
