// Random queries under random edits: a cached one, a fresh one with its terms shuffled and the model must agree.
#include <doctest/doctest.h>

#include <algorithm>

#include "kith/query/query.hpp"
#include "reference/query_writer.hpp"

namespace reference_test {

using namespace kith;
using namespace reference;

namespace {

// Plain terms may stand anywhere, and so may others whose only variable is their source.
std::vector<Term> shuffled(const std::vector<Term>& terms, Editor& editor) {
    const auto moves_freely = [](const Term& term) {
        return term.kind == Term::plain || (term.patterns.size() == 1 && term.patterns[0].second.variable.empty());
    };
    std::vector<Term> order;
    std::ranges::copy_if(terms, std::back_inserter(order), moves_freely);
    editor.shuffle(order);
    std::ranges::remove_copy_if(terms, std::back_inserter(order), moves_freely);
    return order;
}

Query<> compile(World& world, const std::string& text) {
    Result<Query<>> query = world.query<>(text);
    REQUIRE_MESSAGE(query, text, (query ? "" : query.error().text()));
    return std::move(*query);
}

std::multiset<Answer> run(const Query<>& query) {
    std::multiset<Answer> rows;
    query.each([&](Row row) { rows.insert(answer_of(query, row)); });
    REQUIRE(query.count() == rows.size());
    return rows;
}

// Rows that differ only in which term found which field have the same line.
template <class Rows>
std::string lines(const Rows& rows) {
    std::string out;
    for (const Answer& row : std::set<Answer>{rows.begin(), rows.end()}) out += text(row) + "\n";
    return out;
}

std::string result_of(const Query<>& query) {
    std::string results;
    query.each([&](Row row) {
        const QueryNumber number = row.result();
        results += number.kind == QueryNumber::Kind::null ? "null" : std::to_string(number.signed_integer);
    });
    return results;
}

// A query that stays compiled while the world changes.
class Standing {
public:
    explicit Standing(Scenario& scenario)
        : scenario_{&scenario},
          terms_{QueryWriter{scenario}.write()},
          cached_{compile(scenario.real.world, text(scenario.real.world, terms_))} {}

    [[nodiscard]] bool is_outdated() const { return mentions_the_dead(scenario_->model, terms_); }

    // Returns whether the model had rows to compare with.
    [[nodiscard]] bool check() const {
        World& world = scenario_->real.world;
        const std::string reordered = text(world, shuffled(terms_, scenario_->editor));
        INFO(text(world, terms_), "\n", reordered, "\n", text(scenario_->model.contents));
        const std::multiset<Answer> cached = run(cached_), fresh = run(compile(world, reordered));
        REQUIRE(lines(cached) == lines(fresh));
        REQUIRE(cached.size() == fresh.size());
        const auto expected = evaluate(scenario_->model, terms_);
        if (!expected) return false;
        REQUIRE(lines(cached) == lines(*expected));

        const Entity entity = scenario_->editor.entity();
        const auto is_about_it = [&](const Answer& row) { return row.variables.at("this") == entity; };
        REQUIRE(cached_.matches(entity) == std::ranges::any_of(*expected, is_about_it));
        return !expected->empty();
    }

    // Whatever takes the slot of a dead entity, a plain term on that entity matches nothing.
    void check_outdated() const {
        std::vector<Term> plain = terms_;
        std::erase_if(plain, [](const Term& term) { return term.kind != Term::plain; });
        for (Term& term : plain) term.patterns[0].up = {};
        const std::size_t rows = run(cached_).size();
        if (mentions_the_dead(scenario_->model, plain) && scenario_->model.owners(Destroyed).empty())
            REQUIRE(rows == 0);
    }

private:
    Scenario* scenario_;
    std::vector<Term> terms_;
    Query<> cached_;
};

}  // namespace

TEST_CASE("cached, fresh and reference answers agree after every random edit, in any order of terms") {
    std::size_t checks = 0, with_rows = 0;
    for (const unsigned seed : seeds(6)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        if (seed % 4 >= 2) scenario.real.world.add(seed % 4 == 2 ? ChildOf : IsA, Partition);  // it changes no answer
        for (int step = 0; step < 120; ++step) REQUIRE(scenario.random_step() == "");
        std::vector<Standing> queries;
        while (queries.size() < 4) queries.emplace_back(scenario);
        for (int step = 0; step < 150; ++step) {
            REQUIRE(scenario.random_step() == "");
            for (Standing& query : queries) {
                if (query.is_outdated()) query.check_outdated();
                if (scenario.editor.one_in(15)) query = Standing{scenario};
                while (query.is_outdated()) query = Standing{scenario};
                with_rows += query.check() ? 1 : 0;
                ++checks;
            }
        }
    }
    if (runs_every_seed()) CHECK(with_rows > checks / 5);
}

TEST_CASE("min and max agree with the model after every random edit") {
    std::size_t with_spread = 0;
    for (const unsigned seed : seeds(4)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        World& world = scenario.real.world;
        while (!scenario.editor.settled()) REQUIRE(scenario.random_step() == "");
        const Entity id = world.id<Plain>();
        const std::string name = "#" + std::to_string(world.label(id));
        const std::string terms = name + "|self($this|self), ?Prefab, ?Disabled |> ";
        const auto extreme = [&](const char* which) {
            return compile(world, std::string{terms}.append(which).append(name).append(".number"));
        };
        const Query<> least = extreme("min ");
        const Query<> greatest = extreme("max ");
        for (int step = 0; step < 200; ++step) {
            REQUIRE(scenario.random_step() == "");
            std::set<std::int64_t> numbers;
            for (const Entity owner : scenario.model.owners(id)) {
                const Held& held = scenario.model.node(owner).ids.at(id);
                if (held.on) numbers.insert(held.value.number);
            }
            REQUIRE(result_of(least) == (numbers.empty() ? "null" : std::to_string(*numbers.begin())));
            REQUIRE(result_of(greatest) == (numbers.empty() ? "null" : std::to_string(*numbers.rbegin())));
            with_spread += numbers.size() > 1 ? 1 : 0;
        }
    }
    if (runs_every_seed()) CHECK(with_spread > 100);
}

TEST_CASE("changed| gives exactly the entities whose Tracked value was set, and at least those for other ids") {
    std::size_t changes = 0;
    for (const unsigned seed : seeds(6)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        const Model& model = scenario.model;
        World& world = scenario.real.world;
        std::map<Entity, Query<>> queries;
        for (int step = 0; step < 300; ++step) {
            REQUIRE(scenario.random_step() == "");
            std::erase_if(queries, [&](const auto& entry) { return !model.node(entry.first).is_component; });
            for (const auto& [id, query] : queries) {
                std::set<Entity> reported, expected;
                query.each([&](Entity entity) { reported.insert(entity); });
                for (const Heard& event : model.heard) {
                    if (event.trigger != Trigger::set || event.id != Id{id}) continue;
                    if (model.node(event.entity).ids.at(id).on) expected.insert(event.entity);
                }
                changes += expected.size();
                REQUIRE(std::ranges::includes(reported, expected));
                if (model.owns(id, Tracked) && !scenario.unpredicted) REQUIRE(reported == expected);
            }
            const Entity id = scenario.editor.component();
            if (!scenario.editor.settled() || !model.node(id).is_component || queries.contains(id)) continue;
            const std::string text =
                "changed|#" + std::to_string(world.label(id)) + "|self($this|self), ?Prefab, ?Disabled";
            queries.emplace(id, compile(world, text)).first->second.each([](Entity) {});
        }
    }
    CHECK(changes > 0);
}

}  // namespace reference_test
