// The work of `iterate` by chunks: over C++ components, and over components of the same layout defined at run time.
#include "kith/workloads.hpp"

namespace bench {

Result iterate_chunks(const Options& options) {
    Scene scene{options.scaled(1'000'000)};
    scene.create_bodies();
    const auto moving = scene.world.query<Position, const Velocity>();
    const auto move_chunk = [](kith::Chunk chunk, std::span<Position> positions, std::span<const Velocity> velocities) {
        for (std::size_t row = 0; row < chunk.size(); ++row) move_body(positions[row], velocities[row]);
    };
    return {time_best(repeats::iterate, [&] { moving.each_chunk(move_chunk); }) / scene.size(), scene.body_checksum()};
}

Result iterate_raw(const Options& options) {
    Scene scene{options.scaled(1'000'000)};
    kith::World& world = scene.world;
    constexpr kith::Primitive f32 = kith::Primitive::f32;
    kith::TypeSpec vector;
    vector.fields = {{"x", f32}, {"y", f32}, {"z", f32}};
    const Entity position = world.check(world.define("Place", vector));
    const Entity velocity = world.check(world.define("Speed", vector));
    for (Id i = 0; i < scene.size(); ++i) {
        const Position place = position_of(i);
        const Velocity speed = velocity_of(i);
        scene.entities[i] = world.spawn();
        world.set_raw(scene.entities[i], position, &place);
        world.set_raw(scene.entities[i], velocity, &speed);
    }

    const auto moving = world.check(world.query<kith::RawColumns>("[inout] Place, Speed"));
    const auto move_chunk = [&](kith::Chunk chunk) {
        auto* positions = static_cast<Position*>(chunk.column_mut(position).data);
        const auto* velocities = static_cast<const Velocity*>(chunk.column(velocity).data);
        for (std::size_t row = 0; row < chunk.size(); ++row) move_body(positions[row], velocities[row]);
    };
    const double time = time_best(repeats::iterate, [&] { moving.each_chunk(move_chunk); });

    Checksum sum;
    for (Id i = 0; i < scene.size(); ++i) {
        sum.add_vector(i, *static_cast<const Position*>(world.get_raw(scene.entities[i], position)));
        sum.add_vector(i, *static_cast<const Velocity*>(world.get_raw(scene.entities[i], velocity)));
    }
    return {time / scene.size(), sum.value()};
}

}  // namespace bench
