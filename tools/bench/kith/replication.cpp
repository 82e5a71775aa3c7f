// Replication of a world in which 500 of 150,000 units move in each tick. Each figure is for one changed position.
#include "kith/changes/publisher.hpp"
#include "kith/changes/replica.hpp"
#include "kith/workloads.hpp"

namespace bench {
namespace replication {
namespace {

constexpr int ticks = 100;

struct Cost {
    double bytes = 0;
    double sending_ns = 0;
    double applying_ns = 0;
    std::uint64_t checksum = 0;
};

kith::ReplicationSchema schema_in(kith::World& world, bool quantized) {
    kith::ReplicationSchema schema{{world.component<Position>()}};
    if (quantized) schema.quantized = {{schema.ids[0], "", 0.01}};
    return schema;
}

// Each coordinate changes, by less than a metre.
Cost measure(const Options& options, bool quantized) {
    Scene scene{options.scaled(150'000)};
    scene.create_bodies();
    kith::World client;
    kith::Publisher publisher{scene.world, schema_in(scene.world, quantized)};
    kith::Replica replica{client, schema_in(client, quantized)};
    const kith::SubscriberId subscriber = publisher.subscribe(scene.world.query<const Position>());
    client.check(replica.apply(*publisher.next(subscriber)));

    const Id moving = std::max(options.scaled(500), 1U);
    const std::vector<Id> order = shuffled(scene.size(), options.seed);
    Random random{options.seed};
    const auto stride = [&] {
        return static_cast<float>(1 + random.below(7)) * (random.below(2) == 0 ? 0.125F : -0.125F);
    };
    Cost cost;
    const double changes = static_cast<double>(moving) * ticks;
    for (Id tick = 0; tick < ticks; ++tick) {
        for (Id i = 0; i < moving; ++i) {
            Position& position =
                *scene.world.get_mut<Position>(scene.entities[order[(tick * moving + i) % order.size()]]);
            position = {position.x + stride(), position.y + stride(), position.z + stride()};
        }
        std::string message;
        cost.sending_ns += time_once([&] { message = *publisher.next(subscriber); }) / changes;
        cost.applying_ns += time_once([&] { client.check(replica.apply(message)); }) / changes;
        cost.bytes += static_cast<double>(message.size()) / changes;
    }
    Checksum sum;
    for (Id i = 0; i < scene.size(); ++i) sum.add_vector(i, *client.get<Position>(replica.local(scene.entities[i])));
    cost.checksum = sum.value();
    return cost;
}

template <double Cost::* Figure, bool Quantized>
Result figure(const Options& options) {
    const Cost cost = measure(options, Quantized);
    return {cost.*Figure, cost.checksum};
}

}  // namespace
}  // namespace replication

// The two that count bytes give them in the place of nanoseconds.
driver::Workloads replication_workloads() {
    using replication::Cost, replication::figure;
    return {{"replicate_bytes", figure<&Cost::bytes, false>},
            {"replicate_bytes_quantized", figure<&Cost::bytes, true>},
            {"replicate_send", figure<&Cost::sending_ns, false>},
            {"replicate_apply", figure<&Cost::applying_ns, false>}};
}

}  // namespace bench
