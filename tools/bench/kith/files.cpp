// The workloads that save and load a world, or sum it up.
#include <string>
#include <unordered_map>

#include "kith/serialization/binary.hpp"
#include "kith/workloads.hpp"

namespace bench {
namespace {

struct Bodies : Scene {
    explicit Bodies(const Options& options) : Scene{options.scaled(1'000'000)} { create_bodies(); }
};

struct NamedTree : Scene {
    explicit NamedTree(const Options& options) : Scene{options.scaled(200'000)} {
        create_bodies();
        for (Id i = 0; i < size(); ++i) {
            if (i != 0) world.relate(entities[i], kith::ChildOf, entities[tree_parent(i)]);
            world.set_name(entities[i], 'n' + std::to_string(i));
        }
    }
};

// Each of these times a load into a new world that has the types, and gives the checksum of that world.

// The handles are those of the original.
Result load_bodies(const Bodies& original, std::string_view file) {
    Scene loaded{0};
    loaded.world.component<Position>();
    loaded.world.component<Velocity>();
    const double ns = time_once([&] { loaded.world.check(kith::from_bytes(loaded.world, file)); });
    loaded.entities = original.entities;
    return {ns / loaded.size(), loaded.body_checksum()};
}

// The nodes are numbered by their names.
Result load_tree(const Options& options, std::string_view file) {
    kith::World world;
    const auto bodies = world.query<const Position, const Velocity>();
    const double ns = time_once([&] { world.check(kith::from_bytes(world, file)); });
    const auto number = [&](Entity node) { return std::stoul(std::string{world.name(node).substr(1)}); };
    Checksum sum;
    bodies.each([&](Entity node, const Position& p, const Velocity& v) {
        sum.add_vector(number(node), p);
        sum.add_vector(number(node), v);
        if (const Entity parent = world.parent(node)) sum.add(number(node), number(parent));
    });
    return {ns / options.scaled(200'000), sum.value()};
}

template <class Save>
Result load_graph(const Options& options, Save save) {
    const std::vector<Edge> edges = graph_edges(options);
    Scene original{options.scaled(100'000)};
    const Entity link = original.world.entity("Link");
    for (Id i = 0; i < original.size(); ++i) original.entities[i] = original.world.spawn(position_of(i));
    for (const auto& [source, target] : edges)
        original.world.relate(original.entities[source], link, original.entities[target]);
    const auto file = save(original.world);

    Scene loaded{original.size()};
    loaded.world.component<Position>();
    kith::LoadReport report;
    const double ns = time_once([&] { report = loaded.world.check(kith::from_bytes(loaded.world, file)); });
    for (Id i = 0; i < loaded.size(); ++i)
        loaded.entities[i] = report.entity(original.world.label(original.entities[i]));
    const Entity loaded_link = loaded.world.lookup("Link");
    std::unordered_map<Entity, Id> numbers;
    for (Id i = 0; i < loaded.size(); ++i) numbers[loaded.entities[i]] = i;
    Checksum sum;
    for (Id i = 0; i < loaded.size(); ++i) {
        for (const Entity target : loaded.world.targets(loaded.entities[i], loaded_link)) sum.add(i, numbers[target]);
    }
    return {ns / static_cast<double>(edges.size()), sum.value()};
}

// The original is gone before the load, and so does not count toward the peak of memory.
Result json_save(const Options& options) {
    std::string json;
    const double ns = [&] {
        const NamedTree tree{options};
        return time_best(repeats::json_save, [&] { json = *kith::to_json(tree.world); }) / tree.size();
    }();
    return {ns, load_tree(options, json).checksum};
}

Result json_load(const Options& options) {
    const std::string json = *kith::to_json(NamedTree{options}.world);
    return load_tree(options, json);
}

Result json_load_graph(const Options& options) {
    return load_graph(options, [](const kith::World& world) { return *kith::to_json(world); });
}

Result binary_save(const Options& options) {
    const Bodies bodies{options};
    kith::SavedBytes file;
    const double ns = time_once([&] { file = *kith::to_binary(bodies.world); });
    return {ns / bodies.size(), load_bodies(bodies, file).checksum};
}

Result binary_load(const Options& options) {
    const Bodies bodies{options};
    return load_bodies(bodies, *kith::to_binary(bodies.world));
}

Result binary_load_tree(const Options& options) {
    const kith::SavedBytes file = *kith::to_binary(NamedTree{options}.world);
    return load_tree(options, file);
}

Result binary_load_graph(const Options& options) {
    return load_graph(options, [](const kith::World& world) { return *kith::to_binary(world); });
}

// It counts for nothing unless every pass gives the same sum, and an edit another.
Result checksum(const Options& options) {
    Bodies bodies{options};
    const std::uint64_t first = kith::checksum(bodies.world);
    bool is_sound = true;
    const double ns = time_best(repeats::checksum, [&] { is_sound &= kith::checksum(bodies.world) == first; });
    const std::uint64_t values = bodies.body_checksum();
    bodies.world.get_mut<Position>(bodies.entities.back())->x += 1;
    return {ns / bodies.size(), is_sound && kith::checksum(bodies.world) != first ? values : 0};
}

}  // namespace

driver::Workloads file_workloads() {
    return {{"json_save", json_save},
            {"json_load", json_load},
            {"json_load_graph", json_load_graph},
            {"binary_save", binary_save},
            {"binary_load", binary_load},
            {"binary_load_tree", binary_load_tree},
            {"binary_load_graph", binary_load_graph},
            {"checksum", checksum}};
}

}  // namespace bench
