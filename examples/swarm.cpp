// Agents that flock, follow leaders, breed and die. The save is the same on any number of threads, after a
// rollback, and on any platform if it is built with -ffp-contract=off.
//
//     example_swarm [--threads N] [--ticks N] [--save FILE] [--rollback-at TICK]
#include <charconv>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <kith/all.hpp>
#include <kith/relations/snapshot.hpp>
#include <kith/systems/schedule.hpp>
#include <optional>
#include <string_view>

using kith::Context, kith::Entity;

struct Position {
    float x, y;
};
KITH_REFLECT(Position, x, y);

struct Velocity {
    float x, y;
};
KITH_REFLECT(Velocity, x, y);

struct Energy {
    float value;
};
KITH_REFLECT(Energy, value);

// Each agent has random numbers of its own: a shared generator would hand them out in the order that threads ask.
struct Luck {
    std::uint64_t state;

    std::uint64_t next() { return state = state * 6364136223846793005U + 1442695040888963407U; }
    float between(float low, float high) { return low + (high - low) * static_cast<float>(next() >> 40U) / 0x1p24F; }
    Luck split() {
        next();
        return {state ^ state >> 29U};
    }
};
KITH_REFLECT(Luck, state);

// The sums over the agents in sight, the agent itself among them. They are worked out on every tick, and not saved.
struct Crowd {
    Position positions;
    Velocity velocities;
    float count;
};

struct Leader {};
struct Follows {};

constexpr float field_size = 160;
constexpr float sight = 5.5F;

void populate(kith::World& world) {
    world.component<Follows>().add(kith::Exclusive);
    world.component<Crowd>().add(kith::Transient);
    Luck luck{1};
    for (int i = 0; i < 600; ++i) {
        // Not drawn in the call's arguments, which compilers evaluate in different orders.
        const Position position{luck.between(0, field_size), luck.between(0, field_size)};
        const Velocity velocity{luck.between(-9, 9), luck.between(-9, 9)};
        const Energy energy{luck.between(1, 10)};
        const auto agent = world.spawn(position, velocity, energy, luck.split(), Crowd{});
        if (i % 50 == 0) agent.add<Leader>();
    }
}

// The index follows every move, birth, death and rollback by itself, and gives the neighbours in a repeatable order.
void look_around(const kith::SpatialIndex& agents, Context& context, const Position& position, Crowd& crowd) {
    crowd = {};
    agents.each_within({position.x, position.y}, sight, [&](Entity neighbour) {
        const Position& at = *context.get<Position>(neighbour);
        const Velocity& velocity = *context.get<Velocity>(neighbour);
        crowd.positions = {crowd.positions.x + at.x, crowd.positions.y + at.y};
        crowd.velocities = {crowd.velocities.x + velocity.x, crowd.velocities.y + velocity.y};
        ++crowd.count;
    });
}

// Steers with the neighbours, and towards them unless they are too many. Crowding costs energy, and room gives it.
void flock(Context& context, const Position& position, const Crowd& crowd, Velocity& velocity, Energy& energy) {
    const auto& [positions, velocities, count] = crowd;
    const auto delta = static_cast<float>(context.delta());
    const float pull = count < 8 ? 1.0F : -1.0F;
    velocity.x += delta * (velocities.x / count - velocity.x + pull * (positions.x / count - position.x));
    velocity.y += delta * (velocities.y / count - velocity.y + pull * (positions.y / count - position.y));
    energy.value += delta * (4 - count);
}

void follow(Context& context, kith::Row row, const Position& position, Velocity& velocity) {
    const Position& leader = *context.get<Position>(row.var("leader"));
    const auto pull = static_cast<float>(0.2 * context.delta());
    velocity = {velocity.x + pull * (leader.x - position.x), velocity.y + pull * (leader.y - position.y)};
}

void move(Context& context, Position& position, const Velocity& velocity) {
    const auto advance = [delta = static_cast<float>(context.delta())](float at, float speed) {
        return std::fmod(at + delta * speed + field_size, field_size);
    };
    position = {advance(position.x, velocity.x), advance(position.y, velocity.y)};
}

void choose_leader(Context& context, Entity agent, Luck& luck) {
    const std::vector<Entity> leaders = context.world().owners(context.world().id<Leader>());
    if (leaders.empty() || luck.between(0, 1) < 0.01F) return context.commands().add<Leader>(agent);
    context.commands().relate<Follows>(agent, leaders[(luck.next() >> 32U) % leaders.size()]);
}

void breed(Context& context, Entity parent, const Position& position, Energy& energy, Luck& luck) {
    energy.value /= 2;
    const Velocity velocity{luck.between(-9, 9), luck.between(-9, 9)};
    const Entity child = context.commands().spawn(position, velocity, energy, luck.split(), Crowd{});
    context.commands().relate<Follows>(child, parent);
}

void add_systems(kith::Schedule& schedule, const kith::SpatialIndex& agents) {
    schedule.system<const Position, Crowd>("look around")
        .reads<Position, Velocity>()
        .block_rows(64)
        .each([&agents](Context& context, const Position& position, Crowd& crowd) {
            look_around(agents, context, position, crowd);
        });
    schedule.system<const Position, const Crowd, Velocity, Energy>("flock").block_rows(64).each(flock);
    schedule.system<const Position, Velocity>("follow", "(Follows, $leader)")
        .reads<Position>()
        .block_rows(64)
        .each(follow);

    schedule.group("physics").fixed_step(1.0 / 50).add();
    schedule.system<Position, const Velocity>("move").in("physics").each(move);

    schedule.system<Luck>("choose leader", "!Leader, !(Follows, _)").block_rows(64).each(choose_leader);
    schedule.system<const Position, Energy, Luck>("breed", "Energy.value > 10").block_rows(64).each(breed);
    schedule.system("die", "Energy.value <= 0").block_rows(64).each([](Context& context, Entity agent) {
        context.commands().destroy(agent);
    });
}

struct Options {
    unsigned threads = 2;
    unsigned ticks = 100;
    std::optional<unsigned> rollback_at;
    std::string_view save;
};

std::optional<Options> parse(int argc, char** argv) {
    Options options;
    for (int i = 1; i < argc; i += 2) {
        if (i + 1 == argc) return {};
        const std::string_view flag = argv[i];
        const std::string_view text = argv[i + 1];
        unsigned number = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        const bool is_number = error == std::errc{} && end == text.data() + text.size();
        if (flag == "--save") {
            options.save = text;
        } else if (flag == "--threads" && is_number && number >= 1 && number <= 256) {
            options.threads = number;
        } else if (flag == "--ticks" && is_number) {
            options.ticks = number;
        } else if (flag == "--rollback-at" && is_number) {
            options.rollback_at = number;
        } else {
            return {};
        }
    }
    return options.rollback_at.value_or(0) <= options.ticks ? std::optional{options} : std::nullopt;
}

kith::Result<> simulate(const Options& options) {
    kith::World world;
    populate(world);
    const kith::SpatialIndex agents{world, world.id<Position>()};
    kith::ThreadPool pool{options.threads};
    kith::Schedule schedule{world, pool};
    add_systems(schedule, agents);

    const auto run = [&](unsigned ticks) {
        for (unsigned i = 0; i < ticks; ++i) schedule.tick(1.0 / 30);
    };
    const unsigned first = options.rollback_at.value_or(0);
    run(first);
    if (options.rollback_at) {
        kith::Snapshot snapshot;
        KITH_TRY(snapshot.take(world));
        run(options.ticks - first);
        KITH_TRY(snapshot.restore(world));
    }
    run(options.ticks - first);

    std::cout << "after " << options.ticks << " ticks: " << world.query<const Energy>().count() << " agents, "
              << world.query<Leader>().count() << " leaders\n";
    return options.save.empty() ? kith::Result<>{} : kith::save_json(world, options.save);
}

int main(int argc, char** argv) {
    const std::optional<Options> options = parse(argc, argv);
    if (!options) {
        std::cerr << "usage: example_swarm [--threads 1..256] [--ticks N] [--save FILE] [--rollback-at 0..N]\n";
        return 2;
    }
    const kith::Result<> result = simulate(*options);
    if (!result) std::cerr << result.error() << '\n';
    return result ? 0 : 1;
}
