// A small strategy game that plays itself: three factions mine ore, haul it home and build ships with it.
#include <iostream>
#include <kith/kith.hpp>
#include <string>
#include <string_view>

struct Health {
    int value = 0;
    int max = 0;
};
KITH_REFLECT(Health, value, max);

struct Guns {
    int damage = 0;
};
KITH_REFLECT(Guns, damage);

// A relation with data: (Cargo, Ore) {tons: 40}.
struct Cargo {
    int tons = 0;
};
KITH_REFLECT(Cargo, tons);

struct Lane {
    double days = 0;
};
KITH_REFLECT(Lane, days);

struct Treasury {
    int ore = 0;
};
KITH_REFLECT(Treasury, ore);

struct Calendar {
    int turn = 0;
};
KITH_REFLECT(Calendar, turn);

struct Ship {};
struct Hauler {};
struct At {};
struct BoundFor {};
struct Home {};
struct OwnedBy {};
struct AlliedWith {};
struct Yields {};

namespace {

using kith::Entity;
using kith::Row;
using kith::World;

// What the code needs, whether the world is new or about to be loaded.
void declare_rules(World& world) {
    world.component<Health>();
    world.component<Treasury>();
    world.component<Cargo>();
    world.component<Ship>();
    world.component<Hauler>();
    world.component<Yields>();
    world.component<Calendar>().add(kith::Singleton);
    world.component<Guns>().relate(kith::OnInstantiate, kith::Inherit);
    world.component<Lane>().add(kith::Symmetric);
    world.component<AlliedWith>().add(kith::Symmetric);
    world.component<At>().add(kith::Exclusive);
    world.component<BoundFor>().add(kith::Exclusive);
    world.component<Home>().add(kith::Exclusive);
    world.component<OwnedBy>().add(kith::Exclusive).relate(kith::OnDeleteTarget, kith::Delete);
}

void create_galaxy(World& world) {
    world.set_singleton(Calendar{});
    const auto earth = world.entity("Sol.Earth");
    const auto luna = world.entity("Sol.Earth.Luna");
    const auto mars = world.entity("Sol.Mars");
    const auto titan = world.entity("Sol.Saturn.Titan");
    const auto ceres = world.entity("Sol.Ceres").relate<Yields>(world.entity("Ore"));
    earth.set(luna, Lane{1}).set(mars, Lane{9});
    luna.set(mars, Lane{6});
    ceres.set(mars, Lane{4}).set(titan, Lane{20});

    const auto hull = world.prefab("Hull").add<Ship>().set(Health{40, 40});
    world.prefab("Hull.Bridge");
    const auto barge = world.prefab("Barge").is_a(hull).add<Hauler>();
    world.prefab("Frigate").is_a(hull).set(Health{70, 70}).set(Guns{9});

    const auto found = [&](std::string_view name, Entity home) {
        const auto faction = world.entity(name).set(Treasury{60}).relate<Home>(home);
        world.spawn().is_a(barge).relate<OwnedBy>(faction).relate<At>(home).relate<BoundFor>(ceres);
        return faction;
    };
    found("Union", earth).relate<AlliedWith>(found("Republic", mars));
    found("Outriders", titan);
}

class Game {
public:
    explicit Game(World& world) : world_{world} {}

    void play_turn() {
        ++world_.singleton_mut<Calendar>()->turn;
        for (const auto phase : {&Game::build, &Game::travel, &Game::trade, &Game::fight}) {
            (this->*phase)();
            commands_.flush(world_);
        }
    }

private:
    static constexpr int frigate_price = 50;
    static constexpr int hold_tons = 40;

    void build() {
        shipyards_.each([&](Row row, Treasury& treasury) {
            if (treasury.ore < frigate_price) return;
            treasury.ore -= frigate_price;
            const Entity ship = commands_.spawn();
            commands_.relate(ship, kith::IsA, world_.lookup("Frigate"));
            commands_.relate<OwnedBy>(ship, row.entity());
            commands_.relate<At>(ship, row.var("home"));
            commands_.relate<BoundFor>(ship, world_.lookup("Sol.Ceres"));
        });
    }

    void travel() {
        const kith::Graph lanes{world_, world_.id<Lane>()};
        for (const Row row : under_way_) {
            const auto route = world_.check(lanes.shortest_path(row.var("here"), row.var("goal"), "days"));
            commands_.relate<At>(row.entity(), route.entities[1]);
        }
    }

    void trade() {
        for (const Row row : loading_) {
            commands_.set(row.entity(), row.var("good"), Cargo{hold_tons});
            commands_.relate<BoundFor>(row.entity(), row.var("home"));
        }
        unloading_.each([&](Entity ship, const Cargo& cargo, Treasury& treasury) {
            treasury.ore += cargo.tons;
            commands_.unrelate<Cargo>(ship);
            commands_.relate<BoundFor>(ship, world_.lookup("Sol.Ceres"));
        });
    }

    void fight() {
        under_fire_.each([](Health& health, const Guns& guns) { health.value -= guns.damage; });
        for (const Row row : wrecked_) commands_.destroy(row.entity());
    }

    World& world_;
    kith::Commands commands_;
    kith::Query<Treasury> shipyards_ = *world_.query<Treasury>("(Home, $home)");
    kith::Query<> under_way_ = *world_.query("(At, $here), (BoundFor, $goal), $here != $goal");
    kith::Query<> loading_ =
        *world_.query("Hauler, !(Cargo, *), (At, $mine), Yields($mine, $good), (OwnedBy, $owner), Home($owner, $home)");
    kith::Query<const Cargo, Treasury> unloading_ = *world_.query<const Cargo, Treasury>(
        "(Cargo, *), (At, $port), (OwnedBy, $owner), Home($owner, $port), Treasury($owner)");
    kith::Query<Health, const Guns> under_fire_ = *world_.query<Health, const Guns>(
        "(At, $place), (OwnedBy, $us), At($enemy, $place), Guns($enemy), OwnedBy($enemy, $them), $us != $them, "
        "!AlliedWith($us, $them)");
    kith::Query<> wrecked_ = *world_.query("Health.value <= 0");
};

// A designer's question, answered as it would be by `kith query`.
void ask(World& world, std::string_view question, std::string_view text) {
    std::cout << question << '\n';
    const auto query = world.check(world.query(text));
    for (const Row row : query) {
        for (const std::string& variable : query.variables()) std::cout << "  " << world.path(row.var(variable));
        if (query.has_result()) std::cout << "  " << row.result().real;
        std::cout << '\n';
    }
}

void play(World& world, int turns) {
    Game game{world};
    while (turns-- > 0) game.play_turn();
}

}  // namespace

int main() {
    World world;
    declare_rules(world);
    create_galaxy(world);
    world.observe<Ship>(kith::Trigger::remove, [](const kith::Event& event) {
        const World& now = event.world;
        if (now.get<Health>(event.entity)->value > 0) return;
        std::cout << "Turn " << now.singleton<Calendar>()->turn << ": " << now.name(now.target<OwnedBy>(event.entity))
                  << " lost a ship at " << now.path(now.target<At>(event.entity)) << '\n';
    });
    play(world, 6);
    world.check(kith::save_json(world, "strategy.json"));

    World resumed;
    declare_rules(resumed);
    resumed.check(kith::load_json(resumed, "strategy.json"));
    play(resumed, 15);
    ask(resumed, "How many ships has each faction?", "Ship, (OwnedBy, $faction) |> count by $faction |> sort $faction");
    ask(resumed, "How much ore is on its way?", "Cargo($this, $good) |> sum Cargo.tons($this, $good) by $good");
    ask(resumed, "Which ships are damaged, and where?",
        "Ship, Health.value < Health.max, (At, $place) |> sort Health.value");
    return resumed.singleton<Calendar>()->turn == 21 && resumed.validate() ? 0 : 1;
}
