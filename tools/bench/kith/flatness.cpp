// Costs that should not grow with the rest of the world. `--scale` sets the size of that rest.
#include <numeric>

#include "kith/workloads.hpp"

namespace bench {
namespace {

// The time of each frame in which a tree of 1,000 nodes is built and the oldest of the live ones is deleted.
std::vector<double> churn(const Options& options, std::uint64_t& survivors) {
    constexpr Id nodes = 1'000;
    const Id live_trees = options.scaled(1'000);
    kith::World world;
    std::vector<Entity> roots;
    std::vector<Entity> tree(nodes);
    std::vector<double> frames;
    frames.reserve(3 * live_trees);
    for (Id frame = 0; frame < 3 * live_trees; ++frame) {
        frames.push_back(time_once([&] {
            for (Id i = 0; i < nodes; ++i) {
                tree[i] = world.spawn(position_of(i), velocity_of(i), Global{});
                if (i != 0) world.relate(tree[i], kith::ChildOf, tree[tree_parent(i)]);
            }
            roots.push_back(tree[0]);
            if (frame >= live_trees) world.destroy(roots[frame - live_trees]);
        }));
    }
    survivors = world.query<const Position>().count();
    return frames;
}

}  // namespace

// Adding and removing a component on 100,000 entities, with 1,000 cached queries alive that name it.
Result edit_among_queries(const Options& options) {
    Scene scene{100'000};
    kith::World& world = scene.world;
    scene.create_bodies();
    std::vector<kith::Query<const Position, const Health>> queries;
    queries.reserve(options.scaled(1'000));
    while (queries.size() < options.scaled(1'000)) queries.push_back(world.query<const Position, const Health>());
    std::uint64_t matched = 0;
    const double ns = time_add_remove(
        [&] {
            for (Id i = 0; i < scene.size(); ++i) world.set(scene.entities[i], health_of(i));
        },
        [&] {
            for (const Entity entity : scene.entities) world.remove<Health>(entity);
        },
        [&] {
            for (const auto& query : queries) matched += query.count();
        });
    return {ns / (2.0 * scene.size()), matched};
}

// One run of a query that matches 100 entities, beside 10,000 tables that it does not match, just after one more is
// made.
Result query_among_tables(const Options& options) {
    Scene scene{100};
    kith::World& world = scene.world;
    scene.create_bodies();
    const auto add_table = [&] { world.spawn(Position{}).add(world.spawn()); };
    for (Id i = 0; i < options.scaled(10'000); ++i) add_table();
    const auto moving = world.query<Position, const Velocity>();
    double best = std::numeric_limits<double>::infinity();
    for (int pass = 0; pass < repeats::iterate; ++pass) {
        add_table();
        best = std::min(best, time_once([&] { moving.each(move_body); }));
    }
    return {best, scene.body_checksum()};
}

Result churn_mean_frame(const Options& options) {
    std::uint64_t survivors = 0;
    const std::vector<double> frames = churn(options, survivors);
    return {std::accumulate(frames.begin(), frames.end(), 0.0) / static_cast<double>(frames.size()), survivors};
}

Result churn_worst_frame(const Options& options) {
    std::uint64_t survivors = 0;
    const double worst = std::ranges::max(churn(options, survivors));
    return {worst, survivors};
}

}  // namespace bench
