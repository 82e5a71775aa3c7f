// Loading EnTT's snapshots from bytes in memory. EnTT has no names or relationships, so they are components: nothing
// can be found by its name or from its target, and the archive checks nothing.
#pragma once

#include <cstring>
#include <entt/entt.hpp>
#include <string>
#include <vector>

#include "common.hpp"

namespace entt_peer {

struct Name {
    std::string text;
};
struct Parent {
    entt::entity entity;
};
struct Links {
    std::vector<entt::entity> targets;
};

struct Writer {
    template <class T>
    void operator()(const T& value) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
    void operator()(const Name& name) { write_items(name.text); }
    void operator()(const Links& links) { write_items(links.targets); }

    template <class Items>
    void write_items(const Items& items) {
        (*this)(static_cast<std::uint32_t>(items.size()));
        bytes.append(reinterpret_cast<const char*>(items.data()), items.size() * sizeof items[0]);
    }

    std::string bytes;
};

struct Reader {
    template <class T>
    void operator()(T& value) {
        std::memcpy(&value, std::exchange(next, next + sizeof value), sizeof value);
    }
    void operator()(Name& name) { read_items(name.text); }
    void operator()(Links& links) { read_items(links.targets); }

    template <class Items>
    void read_items(Items& items) {
        std::uint32_t count = 0;
        (*this)(count);
        items.resize(count);
        const std::size_t size = count * sizeof items[0];
        if (size != 0) std::memcpy(items.data(), std::exchange(next, next + size), size);
    }

    const char* next;
};

// Saves `original`, ends it, and times the load into `loaded`.
template <class... Component>
double time_loading(entt::registry original, entt::registry& loaded) {
    Writer writer;
    const entt::snapshot snapshot{original};
    snapshot.get<entt::entity>(writer);
    (snapshot.get<Component>(writer), ...);
    original = {};
    Reader reader{writer.bytes.data()};
    return workloads::time_once([&] {
        entt::snapshot_loader loader{loaded};
        loader.get<entt::entity>(reader);
        (loader.get<Component>(reader), ...);
    });
}

// In both, node i is the entity i.
inline workloads::Result binary_load_tree(const workloads::Options& options) {
    using namespace workloads;
    const Id count = options.scaled(200'000);
    entt::registry original;
    for (Id i = 0; i < count; ++i) {
        const entt::entity node = original.create();
        original.emplace<Position>(node, position_of(i));
        original.emplace<Velocity>(node, velocity_of(i));
        original.emplace<Name>(node, 'n' + std::to_string(i));
        if (i != 0) original.emplace<Parent>(node, entt::entity{tree_parent(i)});
    }
    entt::registry loaded;
    const double ns = time_loading<Position, Velocity, Name, Parent>(std::move(original), loaded);
    const auto number = [&](entt::entity node) { return std::stoul(loaded.get<Name>(node).text.substr(1)); };
    Checksum sum;
    for (const auto [node, p, v] : loaded.view<Position, Velocity>().each()) {
        sum.add_vector(number(node), p);
        sum.add_vector(number(node), v);
        if (const Parent* parent = loaded.try_get<Parent>(node)) sum.add(number(node), number(parent->entity));
    }
    return {ns / count, sum.value()};
}

inline workloads::Result binary_load_graph(const workloads::Options& options) {
    using namespace workloads;
    const std::vector<Edge> edges = graph_edges(options);
    entt::registry original;
    for (Id i = 0; i < options.scaled(100'000); ++i) original.emplace<Position>(original.create(), position_of(i));
    for (const auto& [source, target] : edges)
        original.get_or_emplace<Links>(entt::entity{source}).targets.push_back(entt::entity{target});
    entt::registry loaded;
    const double ns = time_loading<Position, Links>(std::move(original), loaded);
    Checksum sum;
    for (const auto [node, links] : loaded.view<Links>().each()) {
        for (const entt::entity target : links.targets) sum.add(entt::to_integral(node), entt::to_integral(target));
    }
    return {ns / static_cast<double>(edges.size()), sum.value()};
}

inline driver::Workloads snapshot_workloads() {
    return {{"binary_load_tree", binary_load_tree}, {"binary_load_graph", binary_load_graph}};
}

}  // namespace entt_peer
