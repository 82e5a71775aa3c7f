// Indexes under random edits of every kind: each must hold what the model does.
#include <doctest/doctest.h>

#include <thread>

#include "kith/query/query.hpp"
#include "kith/query/value_index.hpp"
#include "kith/relations/detail/state.hpp"
#include "reference/scenario.hpp"

namespace index_reference_test {

using namespace kith;
using namespace reference;

namespace {

struct Found {
    Value value;
    Entity entity;
    Entity target;
};

// The values of an id that the entities have or inherit, by number and then by slots.
std::vector<Found> visible_values(const Model& model, Entity id) {
    std::vector<Found> found;
    for (const auto& [entity, node] : model.contents) {
        if (node.ids.contains(Prefab) || node.ids.contains(Disabled)) continue;
        Entities holders{entity};
        for (const Entity base : model.owns(id, {OnInstantiate, Inherit}) ? model.reachable(entity, IsA) : Entities{})
            holders.push_back(base);
        std::set<Entity> targets;
        for (const Entity holder : holders) {
            for (const auto& [held_id, held] : model.node(holder).ids) {
                if (held_id.first == id && held.on && targets.insert(held_id.second).second)
                    found.push_back({held.value, entity, held_id.second});
            }
        }
    }
    std::ranges::sort(
        found, {}, [](const Found& one) { return std::tuple{one.value.number, one.entity.index, one.target.index}; });
    return found;
}

class Indexed {
public:
    Indexed(World& world, Entity id) : id_{id}, by_number_{world, id, "number"}, by_entity_{world, id, "at"} {}

    // Returns how many values there are.
    std::size_t check(const Model& model, Editor& editor) const {
        const std::vector<Found> expected =
            model.node(id_).is_component ? visible_values(model, id_) : std::vector<Found>{};
        std::vector<ValueIndex::Holder> holders;
        holders.reserve(expected.size());
        for (const Found& one : expected) holders.push_back({one.entity, one.target});
        REQUIRE((by_number_.find_pairs({}, {}) == holders));

        const Value sought = editor.pick(expected).value;
        Entities with_number;
        Entities with_entity;
        for (const Found& one : expected) {
            if (one.value.number == sought.number) with_number.push_back(one.entity);
            if (one.value.at == sought.at && sought.at) with_entity.push_back(one.entity);
        }
        std::ranges::sort(with_entity, {}, &Entity::index);
        REQUIRE((by_number_.find_all(sought.number) == with_number));
        REQUIRE((by_number_.find(sought.number) == (with_number.empty() ? Entity{} : with_number[0])));
        REQUIRE((by_entity_.find_all(sought.at) == with_entity));
        return expected.size();
    }

private:
    Entity id_;
    ValueIndex by_number_;
    ValueIndex by_entity_;
};

// Writes the world's `Plain` values in a way that no observer hears of, and tells the model.
void write_unobserved(Scenario& scenario) {
    World& world = scenario.real.world;
    const Entity id = world.id<Plain>();
    // The scenario expects a rollback to tell observers of every value that it changes.
    const bool would_be_missed =
        scenario.observed == Observed::everything && detail::state_of(world).journal().is_open();
    if (would_be_missed || scenario.model.owns(id, Shared)) return;
    const auto raise = [](Plain& value) { value.number = (value.number + 3) % 10; };
    const std::size_t way = scenario.editor.below(3);
    if (way == 0) {
        if (auto* value = world.get_mut<Plain>(scenario.editor.pick(world.owners(id)))) raise(*value);
    } else if (way == 1) {
        world.query<Plain>().each(raise);
    } else {
        const Query<Plain> query = world.query<Plain>();
        const detail::QueryBlocks blocks = query.collect(64);
        std::vector<std::thread> workers;
        workers.reserve(blocks.size());
        for (std::size_t part = 0; part < blocks.size(); ++part)
            workers.emplace_back([&, part] { Query<Plain>::each_in(blocks, part, raise); });
        for (std::thread& worker : workers) worker.join();
    }
    for (const Entity owner : world.owners(id))
        scenario.model.contents.at(owner).ids.at(id).value.number = world.get<Plain>(owner)->number;
}

}  // namespace

TEST_CASE("value indexes hold what the model does, after edits, loads, restores, and writes by pointers and workers") {
    std::size_t values = 0;
    for (const unsigned seed : seeds(Editor::component_roles)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        std::map<Entity, Indexed> indexes;
        for (int step = 0; step < 150; ++step) {
            REQUIRE(scenario.random_step() == "");
            if (!scenario.editor.settled()) continue;
            if (scenario.editor.one_in(5)) write_unobserved(scenario);
            for (const auto& [entity, node] : scenario.model.contents) {
                if (node.is_component) indexes.try_emplace(entity, scenario.real.world, entity);
            }
            for (const auto& [id, index] : indexes) {
                CAPTURE(step);
                INFO(text(id), " in\n", text(scenario.model.contents));
                if (!scenario.editor.one_in(3)) values += index.check(scenario.model, scenario.editor);
            }
        }
    }
    if (runs_every_seed()) CHECK(values > 2000);
}

}  // namespace index_reference_test
