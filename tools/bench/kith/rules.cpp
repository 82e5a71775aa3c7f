// Rules and hops, each beside the plain terms that give the same rows. Workloads with the same first word share a
// checksum, and their times are for one row.
#include <string>

#include "kith/workloads.hpp"

namespace bench {
namespace {

// The graph of the other workloads, once as `Link` and once as the transitive `Path`.
Result time_question(const Options& options, const std::string& text) {
    constexpr int passes = 5;
    Scene scene{options.scaled(100'000)};
    kith::World& world = scene.world;
    world.component<Health>("Health");
    const Entity link = world.entity("Link");
    const Entity path = world.entity("Path").add(kith::Transitive);
    for (Id i = 0; i < scene.size(); ++i) {
        scene.entities[i] = world.spawn(Health{static_cast<decltype(Health::value)>(i % 100)});
    }
    for (const auto& [source, target] : graph_edges(options)) {
        for (const Entity relation : {link, path})
            world.relate(scene.entities[source], relation, scene.entities[target]);
    }
    // A few starts and ends, so that no search finds the last one's answer.
    for (Id i = 0; i < scene.size(); i += scene.size() / 4 + 1) world.add(scene.entities[i], world.entity("Chosen"));

    const kith::Query<> query = *world.query<>(text);
    std::size_t rows = 0;
    const double ns = time_best(passes, [&] { rows = query.count(); });
    return {ns / static_cast<double>(std::max<std::size_t>(rows, 1)), rows};
}

Result time_far(const Options& options, const char* terms) {
    return time_question(options, std::string{"let Far($a, $b) = Link($a, $b);"
                                              "let Far($a, $c) = Far($a, $b), Link($b, $c);"} +
                                      terms);
}

}  // namespace

driver::Workloads rule_workloads() {
    return {
        {"forward_by_trait", [](const Options& options) { return time_far(options, "Chosen, (Path, $x)"); }},
        {"forward_by_hops", [](const Options& options) { return time_far(options, "Chosen, (Link{1,1000}, $x)"); }},
        {"forward_by_rule", [](const Options& options) { return time_far(options, "Chosen, (Far, $x)"); }},
        {"back_by_trait", [](const Options& options) { return time_far(options, "Chosen, Path($x, $this)"); }},
        {"back_by_rule", [](const Options& options) { return time_far(options, "Chosen, Far($x, $this)"); }},
        {"hurt_by_terms",
         [](const Options& options) { return time_question(options, "Health.value < 20, (Link, $x), Health($x)"); }},
        {"hurt_by_rule",
         [](const Options& options) {
             return time_question(options, "let Hurt = Health.value < 20; Hurt, (Link, $x), Health($x)");
         }},
    };
}

}  // namespace bench
