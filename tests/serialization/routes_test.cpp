// Every route into a world keeps the same rules: each breach of the table below is tried on each of them.
#include <nlohmann/json.hpp>
#include <span>

#include "fixtures.hpp"
#include "kith/relations/detail/state.hpp"
#include "reference/other_worlds.hpp"

namespace routes_test {

using namespace kith;
using namespace saved;

namespace {

// An id on an entity, by their paths.
struct Fact {
    std::string entity;
    std::string first;
    std::string second;
};

enum class Holds {
    // No world may be in this state.
    always,
    // The state is legal, but cannot be reached in this order.
    when_added,
    // The same, and a load and a transfer, which restore state, let it pass.
    when_edited
};

// The last fact is the one that breaks a rule.
struct Breach {
    std::string name;
    std::vector<Fact> facts;
    Holds holds = Holds::always;

    [[nodiscard]] std::span<const Fact> setting() const { return std::span{facts}.first(facts.size() - 1); }
};

std::vector<Breach> breaches() {
    const Fact relationship{"Likes", "Relationship"}, acyclic{"Above", "Acyclic"};
    return {
        {"a Relationship as a tag", {relationship, {"Ann", "Likes"}}},
        {"a Relationship as a target", {relationship, {"Ann", "Knows", "Likes"}}},
        {"a Relationship as the target of the mirror",
         {{"Ann", "Relationship"}, {"Meets", "Symmetric"}, {"Ann", "Meets", "Bob"}}},
        {"a target declared a Relationship", {{"Bob", "Knows", "Ann"}, {"Ann", "Relationship"}}},
        {"a Target as a tag", {{"Tea", "Target"}, {"Ann", "Tea"}}},
        {"a Target as a relation", {{"Tea", "Target"}, {"Ann", "Tea", "Bob"}}},
        {"a tag declared a Target", {{"Bob", "Ann"}, {"Ann", "Target"}}},
        {"a Final base", {{"Rock", "Final"}, {"Ann", "IsA", "Rock"}}},
        {"a base declared Final", {{"Bob", "IsA", "Ann"}, {"Ann", "Final"}}},
        {"another entity's Singleton", {{"Clock", "Singleton"}, {"Ann", "Clock"}}},
        {"a cycle of one", {acyclic, {"Ann", "Above", "Ann"}}},
        {"a cycle of three", {acyclic, {"Bob", "Above", "Cy"}, {"Cy", "Above", "Ann"}, {"Ann", "Above", "Bob"}}},
        {"a Traversable cycle", {{"In", "Traversable"}, {"Bob", "In", "Ann"}, {"Ann", "In", "Bob"}}},
        {"its own base", {{"Ann", "IsA", "Ann"}}},
        {"a cycle of bases", {{"Bob", "IsA", "Ann"}, {"Ann", "IsA", "Bob"}}},
        {"traits that conflict", {{"Ann", "Symmetric"}, {"Ann", "Acyclic"}}},
        {"both Relationship and Target", {{"Ann", "Target"}, {"Ann", "Relationship"}}},
        {"both Sparse and CanToggle", {{"Ann", "Sparse"}, {"Ann", "CanToggle"}}},
        {"Exclusive over two targets", {{"Bob", "Ann", "Cy"}, {"Bob", "Ann", "Di"}, {"Ann", "Exclusive"}}},
        {"a policy that is none", {{"Ann", "OnDelete", "Bob"}}},
        {"a trait of an id in use", {{"Bob", "Ann", "Cy"}, {"Ann", "Transitive"}}, Holds::when_added},
        {"a target outside OneOf", {{"Colour", "OneOf"}, {"Ann", "Colour", "Bob"}}, Holds::when_edited},
    };
}

Id id_in(World& world, const Fact& fact) {
    // `entity` alone would make a namesake of a built-in.
    const auto find = [&](const std::string& path) {
        return world.lookup(path) ? world.lookup(path) : world.entity(path).entity();
    };
    const Entity first = find(fact.first);
    return fact.second.empty() ? Id{first} : Id{first, find(fact.second)};
}

Result<> try_add(World& world, const Fact& fact) {
    const Entity entity = world.entity(fact.entity);
    return world.try_add(entity, id_in(world, fact));
}

void add(World& world, std::initializer_list<Fact> facts) {
    for (const Fact& fact : facts) world.check(try_add(world, fact));
}

bool holds(World& world, const Fact& fact) { return world.owns(world.lookup(fact.entity), id_in(world, fact)); }

std::string file_with(std::span<const Fact> facts) {
    const World builtins;
    std::map<std::string, nlohmann::json> records;
    for (const auto& [entity, first, second] : facts) {
        for (const std::string& name : {entity, first, second}) {
            if (!name.empty() && !builtins.lookup(name)) records[name]["name"] = name;
        }
        (second.empty() ? records[entity]["tags"] : records[entity]["pairs"][first])
            .push_back(second.empty() ? first : second);
    }
    std::string list;
    for (const auto& entry : records) list += (list.empty() ? "" : ",") + entry.second.dump();
    return file_of(list);
}

void check_sound(const World& world) {
    const Result<> valid = world.validate();
    CHECK_MESSAGE(valid, (valid ? "" : valid.error().message));
    CHECK(reference::fault_of_save(world) == "");
}

// A world that is one fact short of the breach.
struct Brink {
    explicit Brink(const Breach& breach) : last{breach.facts.back()} {
        for (const Fact& fact : breach.setting()) add(world, {fact});
        entity = world.entity(last.entity);
        id = id_in(world, last);
        before = save(world);
    }

    void check_refused(bool accepted) const {
        CHECK_FALSE(accepted);
        CHECK(save(world) == before);
        check_sound(world);
    }

    World world;
    Fact last;
    Entity entity;
    Id id;
    std::string before;
};

// A route that copies or moves much at once may refuse all of it, or leave out what breaks a rule.
template <class Route>
void check_refused_or_left_out(World& world, const Fact& forbidden, Route route) {
    const std::string before = save(world);
    if (!route()) CHECK(save(world) == before);
    check_sound(world);
    CHECK_FALSE(holds(world, forbidden));
}

}  // namespace

TEST_CASE("a direct edit, a bulk edit and a command are refused for every breach") {
    for (const Breach& breach : breaches()) {
        CAPTURE(breach.name);
        Brink brink{breach};
        const Result<> direct = brink.world.try_add(brink.entity, brink.id);
        REQUIRE_FALSE(direct);
        brink.check_refused(false);

        Commands commands;
        commands.add(brink.entity, brink.id);
        const FlushReport report = *commands.try_flush(brink.world);
        REQUIRE(report.refused.size() == 1);
        CHECK(report.refused[0].code == direct.error().code);
        brink.check_refused(report.applied != 0);

        if (!brink.id.is_pair()) continue;
        brink.check_refused(
            static_cast<bool>(relate_all(brink.world, {&brink.entity, 1}, brink.id.first, brink.id.second)));
    }
}

TEST_CASE("a load is refused for every breach, whether the world or the file holds the rest of it") {
    for (const Breach& breach : breaches()) {
        CAPTURE(breach.name);
        Brink brink{breach};
        const bool merged = static_cast<bool>(from_json(brink.world, file_with({&brink.last, 1})));
        if (breach.holds == Holds::when_edited) {
            CHECK(merged);
        } else {
            brink.check_refused(merged);
        }
        World setting, whole;
        load(setting, file_with(breach.setting()));
        CHECK(static_cast<bool>(from_json(whole, file_with(breach.facts))) == (breach.holds != Holds::always));
        check_sound(whole);
    }
}

TEST_CASE("no breach comes from a prefab, or from a clone") {
    for (const Breach& breach : breaches()) {
        CAPTURE(breach.name);
        Brink brink{breach};
        World& world = brink.world;
        const Entity model = world.prefab("Model");
        static_cast<void>(world.try_add(model, brink.id));  // a prefab cannot hold most of them either
        check_refused_or_left_out(world, brink.last, [&] { return world.try_relate(brink.entity, IsA, model); });
        for (const Entity entity : world.entities())
            check_refused_or_left_out(world, brink.last, [&] { return clone(world, entity); });
    }
}

TEST_CASE("a pair that a copy redirects is checked at its new target") {
    World world;
    add(world, {{"Meets", "Symmetric"}, {"Above", "Acyclic"}, {"Model", "Prefab"}, {"Model.Part", "Prefab"}});
    add(world, {{"Ann", "Knows", "Bob"}});
    Fact forbidden;
    SUBCASE("the instance is a Relationship") {
        add(world, {{"Model", "Knows", "Model"}, {"Ann", "Relationship"}});
        forbidden = {"Ann", "Knows", "Ann"};
    }
    SUBCASE("a child that the instance has already is a Relationship") {
        add(world, {{"Model", "Knows", "Model.Part"}, {"Ann.Part", "Relationship"}});
        forbidden = {"Ann", "Knows", "Ann.Part"};
    }
    SUBCASE("the mirror would point at a Relationship") {
        add(world, {{"Model", "Meets", "Bob"}, {"Ann", "Relationship"}});
        forbidden = {"Bob", "Meets", "Ann"};
    }
    SUBCASE("it would close a cycle") {
        add(world, {{"Model", "Above", "Model.Part"}, {"Ann.Part", "Above", "Ann"}});
        forbidden = {"Ann", "Above", "Ann.Part"};
    }
    check_refused_or_left_out(world, forbidden, [&] { return try_add(world, {"Ann", "IsA", "Model"}); });
}

TEST_CASE("a transfer completes no breach, however the two worlds share it") {
    std::size_t tried = 0;
    for (const Breach& breach : breaches()) {
        if (breach.holds != Holds::always) continue;
        CAPTURE(breach.name);
        // Each bit puts one fact in the source. The other world has the rest.
        for (unsigned split = 1; split + 1 < 1U << breach.facts.size(); ++split) {
            CAPTURE(split);
            World from, to;
            bool legal = true;
            for (std::size_t i = 0; i < breach.facts.size(); ++i)
                legal = try_add((split >> i & 1U) != 0 ? from : to, breach.facts[i]) && legal;
            if (!legal) continue;
            ++tried;
            const std::string before = save(from) + save(to);
            if (!transfer_all(from, to)) CHECK(save(from) + save(to) == before);
            check_sound(from);
            check_sound(to);
            CHECK_FALSE(std::ranges::all_of(breach.facts, [&](const Fact& fact) { return holds(to, fact); }));
        }
    }
    CHECK(tried > 40);
}

TEST_CASE("an entity that a transfer puts on the path of its own target breaks no rule") {
    World from, to;
    Fact forbidden;
    SUBCASE("its base") { forbidden = {"Tank", "IsA", "Tank"}; }
    SUBCASE("an acyclic relation") {
        add(from, {{"Above", "Acyclic"}});
        forbidden = {"Tank", "Above", "Tank"};
    }
    add(from, {{"Staging.Tank", forbidden.first, "Tank"}});
    check_refused_or_left_out(to, forbidden, [&] { return transfer(from, from.lookup("Staging.Tank"), to); });
    check_sound(from);
}

TEST_CASE("validate reports every breach that is forced past the rules") {
    for (const Breach& breach : breaches()) {
        CAPTURE(breach.name);
        Brink brink{breach};
        detail::State& state = detail::state_of(brink.world);
        state.put({brink.entity.index, brink.id.first.index, brink.id.second.index});
        CHECK(static_cast<bool>(brink.world.validate()) == (breach.holds != Holds::always));
    }
}

}  // namespace routes_test
