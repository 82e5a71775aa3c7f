// The siege of Millbrook: a small tower defence that plays itself, and tells how it went. One world has
//
//     a LoadedFile    of prefabs, which a designer edits in the middle of a battle
//     a Schedule      for the rules of a turn
//     a ValueIndex    to find the tower on a plot, and a SpatialIndex to find what it can hit
//     a Watch         that rings the bell
//     a History       to turn a lost night back
//     a Publisher     for the queen, who follows it all from afar. The road is drawn from her Replica
//
// It checks its own story, and exits with 1 if that goes wrong.
#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <kith/all.hpp>
#include <kith/systems/schedule.hpp>
#include <string>
#include <utility>

using kith::Context, kith::Entity;

struct Position {
    int x, y;  // the road runs along y = 0, to the gate at x = 0
};
KITH_REFLECT(Position, x, y);

struct Look {
    std::string glyph;
};
KITH_REFLECT(Look, glyph);

struct Health {
    int value;
};
KITH_REFLECT(Health, value);

struct Raider {
    int pace, strength, bounty;
};
KITH_REFLECT(Raider, pace, strength, bounty);

struct Weapon {
    int damage, range;
};
KITH_REFLECT(Weapon, damage, range);

struct Plot {
    int number;
};
KITH_REFLECT(Plot, number);

struct Purse {
    int gold;
};
KITH_REFLECT(Purse, gold);

namespace {

constexpr int sight = 20;  // how much of the road the queen sees
constexpr int tower_price = 10;

// ---- The designer's file ----

constexpr const char* units_file = "siege_units.json";

constexpr const char* raiders = R"(
    {"name": "Goblin", "tags": ["Prefab"], "components": {
        "Look": {"glyph": "g"}, "Health": {"value": 4}, "Raider": {"pace": 3, "strength": 1, "bounty": 5}}},
    {"name": "Ogre", "tags": ["Prefab"], "components": {
        "Look": {"glyph": "O"}, "Health": {"value": 30}, "Raider": {"pace": 2, "strength": 4, "bounty": 25}}},)";

constexpr const char* plain_tower = R"(
    {"name": "Tower", "tags": ["Prefab"], "components": {"Look": {"glyph": "t"}}},
    {"name": "Archer", "parent": "Tower", "tags": ["Prefab"], "components": {"Weapon": {"damage": 2, "range": 4}}})";

constexpr const char* tall_tower = R"(
    {"name": "Tower", "tags": ["Prefab"], "components": {"Look": {"glyph": "T"}}},
    {"name": "Archer", "parent": "Tower", "tags": ["Prefab"], "components": {"Weapon": {"damage": 2, "range": 4}}},
    {"name": "Sling", "parent": "Tower", "tags": ["Prefab"], "components": {"Weapon": {"damage": 3, "range": 4}}})";

void save_units(const char* tower) {
    std::ofstream{units_file} << R"({"kith": 1, "entities": [)" << raiders << tower << "\n]}\n";
}

// Types are registered before the load, so that the file's values become theirs.
kith::LoadedFile load_units(kith::World& world) {
    world.component<Look>();
    world.component<Health>();
    world.component<Raider>();
    world.component<Weapon>();
    return world.check(kith::LoadedFile::open(world, units_file));
}

// ---- What the queen sees ----

kith::ReplicationSchema schema_in(kith::World& world) {
    return {.ids = {world.component<Position>(), world.component<Look>(), world.component<Health>()}, .names = true};
}

// Such as `#...t.....O..g......  gate 10`. Whatever is on the road hides the tower behind it.
std::string picture_of(const kith::World& world) {
    std::string road(sight, '.');
    world.query<const Position, const Look>().each([&](const Position& at, const Look& look) {
        if (at.x >= sight) return;
        char& spot = road[static_cast<std::size_t>(at.x)];
        if (at.y == 0 || spot == '.') spot = look.glyph[0];
    });
    return road + "  gate " + std::to_string(world.get<Health>(world.lookup("Gate"))->value);
}

void expect(bool holds, const char* what) {
    if (holds) return;
    std::cerr << "expected that " << what << '\n';
    std::exit(1);
}

// ---- The game ----

struct Town {
    Town() {
        world.set_singleton(Purse{tower_price});
        add_rules();
    }

    void add_rules() {
        schedule.system<Position, const Raider>("march").each(
            [](Position& at, const Raider& raider) { at.x = std::max(1, at.x - raider.pace); });

        // A weapon is a part of its tower, and so shoots from its parent's position.
        schedule.system<const Weapon, const Position>("shoot", "Position(up)")
            .reads<Raider>()
            .writes<Health>()
            .serial()
            .each([this](Context& context, const Weapon& weapon, const Position& tower) {
                for (const Entity target : by_place.within({tower.x, tower.y}, weapon.range)) {
                    if (!context.get<Raider>(target)) continue;
                    context.get_mut<Health>(target)->value -= weapon.damage;
                    break;
                }
            });

        schedule.system("fall", "Raider, Health.value <= 0")
            .reads<Raider>()
            .writes<Purse>()
            .each_entered([this](Context& context, kith::WatchRow row) {
                context.singleton_mut<Purse>()->gold += context.get<Raider>(row.entity())->bounty;
                context.commands().destroy(row.entity());
                report(row.entity(), "falls.");
            });

        schedule.system<const Raider, Health>("batter", "Position.x == 1, Health(Gate)")
            .after("fall")
            .serial()
            .each([](const Raider& raider, Health& health) {
                health.value = std::max(0, health.value - raider.strength);
            });
    }

    void build(int plot, const char* name) {
        if (const Entity tower = by_plot.find(plot)) {
            std::cout << "There is no room on plot " << plot << ", where " << world.name(tower) << " stands.\n";
            return;
        }
        world.singleton_mut<Purse>()->gold -= tower_price;
        world.entity(name).is_a(world.lookup("Tower")).set(Plot{plot}).set(Position{6 * plot - 2, 1});
        world.check(history.commit(std::string{"the building of "} + name));
        std::cout << "The town builds " << name << " on plot " << plot << ".\n";
    }

    void send(const char* name, const char* prefab, int x) {
        world.entity(name).is_a(world.lookup(prefab)).set(Position{x, 0});
    }

    void play_turn() {
        if (world.check(units.poll())) news += "  The towers grow taller!";
        schedule.tick();
        show();
    }

    void fight_until_dawn(const char* night) {
        while (stands() && !world.query<const Raider>().empty()) play_turn();
        world.check(history.commit(night));
        std::cout << (stands() ? "Dawn comes, with " + std::to_string(gold()) + " gold in the purse.\n"
                               : "The gate breaks, and Millbrook is lost.\n");
    }

    // The watch does not care why a raider has come or gone: by marching, by dying, or by an undo.
    void listen_to_bell() {
        const kith::WatchChanges changes = bell.poll();
        for (const kith::WatchRow row : changes.entered) report(row.entity(), "is near, and the bell rings.");
        raiders_near = raiders_near + changes.entered.size() - changes.left.size();
        if (!changes.left.empty() && raiders_near == 0) news += "  The bell falls silent.";
    }

    void show() {
        listen_to_bell();
        castle.check(replica.apply(world.check(publisher.next(queen))));  // in a real game, by way of a socket
        expect(picture_of(castle) == picture_of(world), "the queen sees what happens");
        std::cout << "    " << picture_of(castle) << std::exchange(news, {}) << '\n';
    }

    void report(Entity who, const char* what) { news += "  " + std::string{world.name(who)} + ' ' + what; }
    [[nodiscard]] int gold() const { return world.singleton<Purse>()->gold; }
    [[nodiscard]] bool stands() const { return world.get<Health>(gate)->value > 0; }

    kith::World world;
    kith::LoadedFile units = load_units(world);
    Entity gate = world.entity("Gate").set(Position{0, 0}).set(Look{"#"}).set(Health{10});
    kith::ValueIndex by_plot{world, &Plot::number};
    kith::SpatialIndex by_place{world, world.component<Position>()};
    kith::Watch bell{world.check(world.query("Raider, distance(Position, Position(Gate)) < 4"))};
    kith::Schedule schedule{world};
    kith::History history{world};
    std::string news;  // of this turn
    std::size_t raiders_near = 0;

    kith::Publisher publisher{world, schema_in(world)};
    kith::SubscriberId queen = publisher.subscribe(world.check(world.query("Position.x < " + std::to_string(sight))));
    kith::World castle;
    kith::Replica replica{castle, schema_in(castle)};
};

}  // namespace

int main() {
    save_units(plain_tower);
    Town town;
    town.build(2, "Longshot");

    std::cout << "\nOn the first night, two goblins come down the road.\n";
    town.send("Snik", "Goblin", 19);
    town.send("Snak", "Goblin", 25);
    town.fight_until_dawn("the first night");
    expect(town.stands() && town.gold() == 10, "the goblins pay for a tower");

    std::cout << "\nThe mayor keeps the gold. On the second night, an ogre comes.\n";
    const auto at_dusk = kith::checksum(town.world);
    town.send("Grum", "Ogre", 20);
    town.fight_until_dawn("the second night");
    expect(!town.stands() && town.raiders_near == 1, "one tower is too few");

    std::cout << "\nThe witch turns her hourglass, and undoes " << town.history.undo_steps()[0] << ".\n";
    town.world.check(town.history.undo());
    town.show();
    expect(kith::checksum(town.world) == at_dusk && town.raiders_near == 0, "all is as it was at dusk");
    town.build(2, "Lastword");
    town.build(1, "Lastword");
    expect(town.by_plot.count(1) == 1 && town.by_plot.count(2) == 1 && town.gold() == 0, "each plot has one tower");

    std::cout << "\nThe ogre comes again.\n";
    town.send("Grum", "Ogre", 20);
    for (int turn = 0; turn < 6; ++turn) town.play_turn();
    const int health = town.world.get<Health>(town.world.lookup("Grum"))->value;
    std::cout << "Grum still has " << health << " health. The designer takes pity, and saves " << units_file << ".\n";
    save_units(tall_tower);
    town.fight_until_dawn("the second night");
    expect(town.world.lookup("Longshot.Sling") && town.world.lookup("Lastword.Sling"), "both towers get a sling");
    expect(town.stands() && town.gold() == 25, "Millbrook is saved");
    std::cout << "\nMillbrook stands, and nobody but the witch knows how close it was.\n";
}
