// Promise S: after each message, a replica equals the server's world as its query sees it, whatever the edits were.
#include <doctest/doctest.h>

#include <set>

#include "kith/changes/publisher.hpp"
#include "kith/changes/replica.hpp"
#include "kith/query/query.hpp"
#include "reference/query_writer.hpp"

namespace replication_reference_test {

using namespace kith;
using namespace reference;

namespace {

// The ids that the editor uses, and one entity that both sides are to have.
ReplicationSchema schema_for(Scenario& scenario) {
    std::set<Entity> ids{ChildOf, IsA, Prefab, Disabled};
    for (int i = 0; i < 60; ++i) ids.insert({scenario.editor.component(), scenario.editor.relation()});
    ids.erase(scenario.editor.one_in(4) ? ChildOf : scenario.editor.component());
    Entities shared{scenario.editor.entity()};
    if (!scenario.model.alive(shared[0])) shared.clear();
    return {{ids.begin(), ids.end()}, {}, shared, true};
}

class Client {
public:
    Client(Scenario& scenario, const ReplicationSchema& schema, Publisher& publisher, const std::string& view)
        : server_{scenario.real.world},
          mark_{scenario.real.mark},
          schema_{schema},
          publisher_{publisher},
          view_{*server_.query(view)},
          subscriber_{publisher.subscribe(*server_.query(view))},
          replica_{world_, own_schema()} {}

    // False if an id has been deleted, which the two sides would have to agree on anew.
    [[nodiscard]] bool can_go_on() const {
        return std::ranges::all_of(shared_, [&](const auto& entry) {
            return server_.alive(entry.first) && !server_.owns(entry.first, Destroyed);
        });
    }

    // Returns how many ids were compared.
    std::size_t receive(bool after_a_loss) {
        INFO(view_.text());
        if (after_a_loss) {
            REQUIRE(publisher_.next(subscriber_));
            REQUIRE(!replica_.apply(*publisher_.next(subscriber_)));
            publisher_.restart(subscriber_);
        }
        const Result<> applied = replica_.apply(*publisher_.next(subscriber_));
        REQUIRE_MESSAGE(applied, applied.error().message);
        REQUIRE(world_.validate());
        return compare();
    }

private:
    // Each is made under a parent of its own, so that its name is in nobody's way.
    ReplicationSchema own_schema() {
        const auto twin_of = [&](Entity remote) {
            if (is_builtin(remote) || shared_.contains(remote)) return is_builtin(remote) ? remote : shared_[remote];
            const Type* type = server_.type(remote);
            const Entity twin = type ? *world_.define("Twin", value_type(type->trivial())) : world_.spawn();
            world_.relate(twin, ChildOf, world_.spawn());
            world_.set_name(twin, server_.name(remote));
            for (const Id id : server_.ids(remote)) {
                // The server may take the others back while they are in use.
                const bool is_lasting = id.first.index >= Exclusive.index && id.first != Final && id.first != With &&
                                        id.first != OneOf && id.first != Relationship && id.first != Target;
                if (is_builtin(id.first) && is_lasting && id.first != Cleanup) world_.add(twin, id);
            }
            return shared_[remote] = twin;
        };
        ReplicationSchema own = schema_;
        std::ranges::transform(own.ids, own.ids.begin(), twin_of);
        std::ranges::transform(own.common, own.common.begin(), twin_of);
        return own;
    }

    [[nodiscard]] bool is_listed(Entity id) const { return std::ranges::count(schema_.ids, id) != 0; }

    [[nodiscard]] std::map<Id, Held> ids_as_seen(Entity entity, const Node& node,
                                                 const std::set<Entity>& in_view) const {
        std::map<Id, Held> seen;
        for (auto [id, held] : node.ids) {
            if (!is_listed(id.first) || (shared_.contains(entity) && is_builtin(id.first))) continue;
            if (id.is_pair() && !replica_.local(id.second)) continue;
            if (id.is_pair() && server_.owns(id.first, Symmetric) && !in_view.contains(id.second)) continue;
            held.value.at = replica_.local(held.value.at);
            const Entity first = replica_.local(id.first);
            seen[id.is_pair() ? Id{first, replica_.local(id.second)} : first] = held;
        }
        return seen;
    }

    std::size_t compare() {
        std::set<Entity> in_view;
        view_.each([&](Row row) {
            for (std::size_t i = 0; i < view_.variables().size(); ++i) in_view.insert(row.var(i));
        });
        std::erase_if(in_view, [](Entity entity) { return !entity || is_builtin(entity); });
        const Contents there = read(server_, mark_);
        Contents here = read(world_, {});
        for (const auto& [remote, twin] : shared_)
            std::erase_if(here.at(twin).ids, [](const auto& entry) { return is_builtin(entry.first.first); });
        INFO(text(there), "\n", text(here));

        std::size_t compared = 0;
        std::size_t made = in_view.erase(mark_);
        for (const Entity entity : in_view) {
            INFO(text(entity));
            REQUIRE(replica_.local(entity));
            const Node& twin = here.at(replica_.local(entity));
            REQUIRE((twin.ids == ids_as_seen(entity, there.at(entity), in_view)));
            compared += twin.ids.size();
            if (shared_.contains(entity)) continue;
            ++made;
            const Entity parent = server_.parent(entity);
            const bool is_in_place = !parent || (is_listed(ChildOf) && replica_.local(parent));
            REQUIRE(twin.name == (is_in_place ? there.at(entity).name : ""));
        }
        for (const auto& [remote, twin] : shared_) REQUIRE((in_view.contains(remote) || here.at(twin).ids.empty()));
        REQUIRE(here.size() == made + 2 * shared_.size());
        return compared;
    }

    World& server_;
    Entity mark_;
    const ReplicationSchema& schema_;
    Publisher& publisher_;
    Query<> view_;
    SubscriberId subscriber_;
    World world_;
    std::map<Entity, Entity> shared_;
    Replica replica_;
};

}  // namespace

TEST_CASE("a replica equals what its query sees after random edits, loads, rollbacks, restores and lost messages") {
    std::size_t compared = 0;
    for (const unsigned seed : seeds(4)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        Editor& editor = scenario.editor;
        World& world = scenario.real.world;
        for (int step = 0; step < 100; ++step) REQUIRE(scenario.random_step() == "");
        for (int round = 0; round < 3; ++round) {
            while (!editor.settled() || !editor.component()) REQUIRE(scenario.random_step() == "");
            const ReplicationSchema schema = schema_for(scenario);
            Publisher publisher{world, schema};
            const std::string most = "!#" + std::to_string(world.label(editor.component())) + "($this), ?Prefab";
            Client wide{scenario, schema, publisher, most};
            Client narrow{scenario, schema, publisher, text(world, QueryWriter{scenario}.write())};
            for (int step = 0; step < 50 && wide.can_go_on(); ++step) {
                for (Client* client : {&wide, &narrow})
                    compared += editor.one_in(3) ? 0 : client->receive(editor.one_in(15));
                REQUIRE(scenario.random_step() == "");
            }
        }
    }
    if (runs_every_seed()) CHECK(compared > 2000);
}

}  // namespace replication_reference_test
