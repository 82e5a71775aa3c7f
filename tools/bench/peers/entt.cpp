// The workloads that EnTT supports, each in the fastest form found: an owning group to iterate, and storages looked
// up once for everything else.
#include <entt/entt.hpp>

#include "entt_game.hpp"
#include "entt_snapshots.hpp"

namespace {

using namespace workloads;

struct World {
    entt::registry& registry = *new entt::registry;  // never torn down: the process ends after one workload
    std::vector<entt::entity> entities;

    explicit World(Id count) : entities(count) {}

    [[nodiscard]] Id size() const { return Id(entities.size()); }

    void create_bodies() {
        auto& positions = registry.storage<Position>();
        auto& velocities = registry.storage<Velocity>();
        for (Id i = 0; i < entities.size(); ++i) {
            entities[i] = registry.create();
            positions.emplace(entities[i], position_of(i));
            velocities.emplace(entities[i], velocity_of(i));
        }
    }

    [[nodiscard]] std::uint64_t checksum(Checksum sum = {}) const {
        for (Id i = 0; i < size(); ++i) {
            sum.add_vector(i, registry.get<Position>(entities[i]));
            sum.add_vector(i, registry.get<Velocity>(entities[i]));
        }
        return sum.value();
    }
};

// Entity i gets the tags of `i & tags`.
Result moving(Id count, int passes, Id tags) {
    World world{count};
    const auto group = world.registry.group<Position, Velocity>();
    world.create_bodies();
    for (Id i = 0; i < count; ++i) {
        each_tag(i & tags, [&]<class T>(T) { world.registry.emplace<T>(world.entities[i]); });
    }
    return {time_best(passes, [&] { group.each(move_body); }) / count, world.checksum()};
}

Result iterate(const Options& options) { return moving(options.scaled(1'000'000), repeats::iterate, 0); }
Result iterate_hot(const Options& options) { return moving(options.scaled(10'000), repeats::iterate_hot, 0); }
Result iterate_tags(const Options& options) { return moving(options.scaled(1'000'000), repeats::iterate, all_tags); }

Result create(const Options& options) {
    World world{options.scaled(1'000'000)};
    return {time_once([&] { world.create_bodies(); }) / world.size(), world.checksum()};
}

Result destroy(const Options& options) {
    World world{options.scaled(1'000'000)};
    const std::vector<Id> order = shuffled(world.size(), options.seed);
    world.create_bodies();
    permute(world.entities, order);
    const double ns = time_once([&] {
        for (const entt::entity entity : world.entities) world.registry.destroy(entity);
    });
    Checksum sum;
    for (Id i = 0; i < world.size(); ++i) sum.add(order[i], world.registry.valid(world.entities[i]));
    sum.add(world.size(), world.registry.view<Position>().size());
    return {ns / world.size(), sum.value()};
}

Result add_remove(const Options& options) {
    const Id count = options.scaled(100'000);
    World world{count};
    world.create_bodies();
    for (const entt::entity entity : world.entities) world.registry.emplace<Global>(entity);
    auto& health = world.registry.storage<Health>();
    Checksum sum;
    const auto add = [&] {
        for (Id i = 0; i < count; ++i) health.emplace(world.entities[i], health_of(i));
    };
    const auto remove = [&] {
        for (const entt::entity entity : world.entities) health.erase(entity);
    };
    const auto check = [&] {
        for (Id i = 0; i < count; ++i) {
            const auto* found = world.registry.try_get<Health>(world.entities[i]);
            sum.add(i, found ? found->value : 0);
        }
    };
    return {time_add_remove(add, remove, check) / (2.0 * count), world.checksum(sum)};
}

Result get(const Options& options) {
    World world{options.scaled(1'000'000)};
    world.create_bodies();
    permute(world.entities, shuffled(world.size(), options.seed));
    const auto view = world.registry.view<const Position>();
    std::uint64_t total = 0;
    const double ns = time_best(repeats::get, [&] {
        std::int64_t pass = 0;
        for (const entt::entity entity : world.entities) {
            const Position& p = view.get<const Position>(entity);
            pass += std::int64_t(p.x + p.y + p.z);
        }
        total += pass;
    });
    return {ns / world.size(), total};
}

}  // namespace

int main(int argc, char** argv) {
    // clang-format off
    return driver::run(argc, argv, {"entt"}, {{
        {"iterate", iterate}, {"iterate_hot", iterate_hot}, {"iterate_tags", iterate_tags},
        {"create", create}, {"destroy", destroy}, {"add_remove", add_remove}, {"get", get},
    }, entt_peer::snapshot_workloads(), entt_peer::everyday_workloads()});
    // clang-format on
}
