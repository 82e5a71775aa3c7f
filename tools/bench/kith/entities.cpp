// The workloads on entities and components alone.
#include "kith/workloads.hpp"

namespace bench {

Result iterate(const Options& options) {
    Scene scene{options.scaled(1'000'000)};
    scene.create_bodies();
    return {scene.time_moving(repeats::iterate), scene.body_checksum()};
}

Result iterate_hot(const Options& options) {
    Scene scene{options.scaled(10'000)};
    scene.create_bodies();
    return {scene.time_moving(repeats::iterate_hot), scene.body_checksum()};
}

Result iterate_tags(const Options& options) {
    Scene scene{options.scaled(1'000'000)};
    scene.create_bodies();
    for (Id i = 0; i < scene.size(); ++i) each_tag(i, [&]<class T>(T) { scene.world.add<T>(scene.entities[i]); });
    return {scene.time_moving(repeats::iterate), scene.body_checksum()};
}

Result create(const Options& options) {
    Scene scene{options.scaled(1'000'000)};
    const double ns = time_once([&] { scene.create_bodies(); });
    return {ns / scene.size(), scene.body_checksum()};
}

Result destroy(const Options& options) {
    Scene scene{options.scaled(1'000'000)};
    const std::vector<Id> order = shuffled(scene.size(), options.seed);
    scene.create_bodies();
    permute(scene.entities, order);
    const double ns = time_once([&] {
        for (const Entity entity : scene.entities) scene.world.destroy(entity);
    });
    return {ns / scene.size(), scene.survivor_checksum([&](Id i) { return order[i]; })};
}

Result add_remove(const Options& options) {
    Scene scene{options.scaled(100'000)};
    kith::World& world = scene.world;
    if (options.library == "kith-sparse") world.component<Health>().add(kith::Sparse);
    for (Id i = 0; i < scene.size(); ++i) scene.entities[i] = world.spawn(position_of(i), velocity_of(i), Global{});
    Checksum sum;
    const double ns = time_add_remove(
        [&] {
            for (Id i = 0; i < scene.size(); ++i) world.set(scene.entities[i], health_of(i));
        },
        [&] {
            for (const Entity entity : scene.entities) world.remove<Health>(entity);
        },
        [&] {
            for (Id i = 0; i < scene.size(); ++i) {
                const auto* health = world.get<Health>(scene.entities[i]);
                sum.add(i, health ? health->value : 0);
            }
        });
    return {ns / (2.0 * scene.size()), scene.body_checksum(sum)};
}

Result get(const Options& options) {
    Scene scene{options.scaled(1'000'000)};
    scene.create_bodies();
    permute(scene.entities, shuffled(scene.size(), options.seed));
    std::uint64_t total = 0;
    const double ns = time_best(repeats::get, [&] {
        std::int64_t pass = 0;
        for (const Entity entity : scene.entities) {
            const Position& p = *scene.world.get<Position>(entity);
            pass += static_cast<std::int64_t>(p.x + p.y + p.z);
        }
        total += pass;
    });
    return {ns / scene.size(), total};
}

// The checksum is of the world restored after a pass that the snapshot did not see.
Result snapshot(const Options& options) {
    Scene scene{options.scaled(100'000)};
    scene.create_bodies();
    kith::Snapshot copy;
    const double ns = time_best(repeats::iterate, [&] { scene.world.check(copy.take(scene.world)); });
    scene.time_moving(1);
    scene.world.check(copy.restore(scene.world));
    return {ns / scene.size(), scene.body_checksum()};
}

}  // namespace bench
