// Random rules and hops against naive evaluators: on small dense graphs, and on the reference world under random edits.
#include <doctest/doctest.h>

#include <algorithm>

#include "kith/query/query.hpp"
#include "reference/datalog.hpp"
#include "reference/query_writer.hpp"

namespace rules_reference_test {

using namespace kith;
using namespace reference;

namespace {

Query<> compile(World& world, const std::string& text) {
    Result<Query<>> query = world.query<>(text);
    REQUIRE_MESSAGE(query, text, (query ? "" : query.error().text()));
    return std::move(*query);
}

// The query's variables are named by the letters of `head`. No row may come twice.
Tuples run(const Query<>& query, std::string_view head) {
    Tuples rows;
    std::size_t count = 0;
    query.each([&](Row row) {
        Tuple tuple;
        for (const char& variable : head) tuple.push_back(row.var(std::string_view{&variable, 1}));
        rows.insert(tuple);
        ++count;
    });
    REQUIRE(count == rows.size());
    REQUIRE(query.count() == count);
    return rows;
}

// Runs it as it is, and with its first variable bound, its last, and both.
void check_each_direction(Query<>& query, std::string_view head, const Tuples& expected, Entity first, Entity last) {
    REQUIRE(run(query, head) == expected);
    const std::string_view first_name = head.substr(0, 1), last_name = head.substr(head.size() - 1);
    const auto check = [&](Entity at_front, Entity at_back) {
        Tuples fitting = expected;
        std::erase_if(fitting, [&](const Tuple& row) {
            return (at_front && row.front() != at_front) || (at_back && row.back() != at_back);
        });
        REQUIRE(run(query, head) == fitting);
    };
    query.bind(first_name, first);
    check(first, {});
    if (head.size() > 1) {
        query.bind(last_name, last);
        check(first, last);
        query.unbind(first_name);
        check({}, last);
    }
    query.unbind(last_name);
}

// The planner may merge rows on their way to a stage that only counts them.
std::size_t counted_by_stage(World& world, const std::string& text) {
    std::size_t count = 0;
    compile(world, text + " |> count by $" + compile(world, text).variables()[0]).each([&](Row row) {
        count += static_cast<std::size_t>(row.result().real);
    });
    return count;
}

std::string range_text(std::size_t least, std::size_t most) {
    return '{' + std::to_string(least) + ',' + (most == SIZE_MAX ? "" : std::to_string(most)) + '}';
}

// A few entities with the tag `N`, and random pairs of `P` and `Q` between them.
struct DenseWorld {
    DenseWorld(Editor& dice, std::size_t size, std::size_t pairs) {
        for (std::size_t i = 0; i < size; ++i) {
            nodes.push_back(world.entity('n' + std::to_string(i)).add(world.entity("N")));
            database['N'].insert({nodes.back()});
        }
        for (const char relation : {'P', 'Q'}) {
            for (std::size_t i = 0; i < pairs; ++i) {
                const Tuple pair{dice.pick(nodes), dice.pick(nodes)};
                world.relate(pair[0], world.entity(std::string{relation}), pair[1]);
                database[relation].insert(pair);
            }
        }
    }

    World world;
    Entities nodes;
    Database database;
};

Tuples pairs_in(const Model& model, Entity relation) {
    Tuples pairs;
    for (const auto& [source, node] : model.contents) {
        for (const Entity target : model.targets(source, relation)) pairs.insert({source, target});
    }
    return pairs;
}

// A term for the relation's own pairs, whatever its traits. With hops, `|self` cannot follow the target.
std::string own_pairs(const World& world, Entity relation, const std::string& hops) {
    const std::string name = is_builtin(relation) ? world.path(relation) : '#' + std::to_string(world.label(relation));
    return name + "|self" + hops + (hops.empty() ? "($a|self, $b|self)" : "($a|self, $b)");
}

// Rules and hops over two relations of the scenario, which stay compiled while it changes.
class Standing {
public:
    explicit Standing(Scenario& scenario)
        : scenario_{&scenario},
          relations_{scenario.editor.relation(), scenario.editor.relation()},
          rules_{random_rules(scenario.editor)},
          question_{random_question(scenario.editor)},
          least_{1 + scenario.editor.below(2)},
          ruled_{compile(world(), "let P($a, $b) = " + own_pairs(world(), relations_[0], "") +
                                      "; let Q($a, $b) = " + own_pairs(world(), relations_[1], "") + ';' +
                                      rules_text(rules_) + terms_text(question_))},
          hopping_{compile(world(), own_pairs(world(), relations_[0], range_text(least_, least_ + 1)))} {}

    [[nodiscard]] bool is_outdated() const {
        return mentions_the_dead(scenario_->model, {{Term::plain, {{relations_[0], relations_[1]}}}});
    }

    // Returns whether the rules had answers.
    [[nodiscard]] bool check() const {
        INFO(ruled_.text(), "\n", hopping_.text(), "\n", text(scenario_->model.contents));
        Database database{{'P', pairs_in(scenario_->model, relations_[0])},
                          {'Q', pairs_in(scenario_->model, relations_[1])}};
        REQUIRE(run(hopping_, "ab") == within_hops(database['P'], least_, least_ + 1));
        saturate(database, rules_);
        const Tuples expected = answers_of(database, question_);
        REQUIRE(run(ruled_, question_[0].substr(1)) == expected);
        return !expected.empty();
    }

private:
    [[nodiscard]] World& world() const { return scenario_->real.world; }

    Scenario* scenario_;
    Entities relations_;
    std::vector<Formula> rules_;
    Formula question_;
    std::size_t least_;
    Query<> ruled_;
    Query<> hopping_;
};

}  // namespace

TEST_CASE("random rules give the naive evaluator's answers, whichever arguments are bound") {
    std::size_t with_rows = 0;
    for (const unsigned seed : seeds(100)) {
        CAPTURE(seed);
        const Model unused;
        Editor dice{unused, seed};
        DenseWorld graph{dice, 6, 6};
        const std::vector<Formula> rules = random_rules(dice);
        saturate(graph.database, rules);
        for (int questions = 0; questions < 3; ++questions) {
            const Formula question = random_question(dice);
            const std::string text = rules_text(rules) + terms_text(question);
            INFO(text);
            Query<> query = compile(graph.world, text);
            const Tuples expected = answers_of(graph.database, question);
            with_rows += expected.empty() ? 0 : 1;
            if (questions == 0) REQUIRE(counted_by_stage(graph.world, text) == expected.size());
            const Entity first = dice.pick(graph.nodes), last = dice.pick(graph.nodes);
            check_each_direction(query, question[0].substr(1), expected, first, last);
        }
    }
    if (runs_every_seed()) CHECK(with_rows > 130);
}

TEST_CASE("hops along a relation or a rule agree with all-pairs distances, whichever ends are bound") {
    const std::vector<Formula> questions{{"Zab", "Hab", "Na"},        {"Za", "Haa", "Na"},  {"Zab", "Qab", "Hab"},
                                         {"Zab", "Na", "Nb", "!Hab"}, {"Za", "Na", "!Hab"}, {"Zb", "Nb", "!Hab"},
                                         {"Zabc", "Qab", "Hcb"},      {"Za", "Hab", "Na"},  {"Zb", "Hab", "Nb"}};
    for (const unsigned seed : seeds(100)) {
        CAPTURE(seed);
        const Model unused;
        Editor dice{unused, seed};
        DenseWorld graph{dice, 12, 10 + seed % 12};
        const std::size_t least = dice.below(4), most = dice.one_in(4) ? SIZE_MAX : least + dice.below(4);
        Tuples& within = graph.database['H'] = within_hops(graph.database['P'], least, most);
        for (const Entity node : least == 0 ? graph.nodes : Entities{}) within.insert({node, node});

        for (const char* relation : {"P", "Ruled"}) {
            const Formula question = dice.pick(questions);
            std::string text = terms_text(question);
            text.replace(text.find('H'), 1, relation + range_text(least, most));
            INFO(text);
            Query<> query = compile(graph.world, "let Ruled($a, $b) = P($a, $b);" + text);
            const Entity first = dice.pick(graph.nodes), last = dice.pick(graph.nodes);
            check_each_direction(query, question[0].substr(1), answers_of(graph.database, question), first, last);
        }
    }
}

TEST_CASE("compiled rules and hops agree with the model after every random edit") {
    std::size_t with_rows = 0;
    for (const unsigned seed : seeds(3)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        for (int step = 0; step < 120; ++step) REQUIRE(scenario.random_step() == "");
        Standing standing{scenario};
        for (int step = 0; step < 100; ++step) {
            REQUIRE(scenario.random_step() == "");
            if (scenario.editor.one_in(10)) standing = Standing{scenario};
            while (standing.is_outdated()) standing = Standing{scenario};
            with_rows += standing.check() ? 1 : 0;
        }
    }
    if (runs_every_seed()) CHECK(with_rows > 20);
}

TEST_CASE("any terms mean the same as the body of a rule, written out or solved") {
    std::size_t with_rows = 0;
    for (const unsigned seed : seeds(3)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        World& world = scenario.real.world;
        for (int step = 0; step < 120; ++step) REQUIRE(scenario.random_step() == "");
        for (int step = 0; step < 60; ++step) {
            REQUIRE(scenario.random_step() == "");
            const std::vector<Term> terms = QueryWriter{scenario}.write();
            const auto rows = mentions_the_dead(scenario.model, terms) ? std::nullopt : evaluate(scenario.model, terms);
            if (!rows) continue;
            const std::string other = text(world, terms).find("$x") != std::string::npos ? "x" : "this";
            Tuples expected;
            for (const Answer& row : *rows) expected.insert({row.variables.at("this"), row.variables.at(other)});
            with_rows += expected.empty() ? 0 : 1;

            const std::string let = "let Rule($this, $" + other + ") = " + text(world, terms) + ';';
            INFO(let, "\n", text(scenario.model.contents));
            const Tuple some = expected.empty() ? Tuple(2, scenario.editor.entity()) : *expected.rbegin();
            for (const std::string& lets : {let, let + let}) {
                Query<> query = compile(world, lets + "Rule($a, $b)");
                check_each_direction(query, "ab", expected, some[0], some[1]);
            }
        }
    }
    if (runs_every_seed()) CHECK(with_rows > 30);
}

}  // namespace rules_reference_test
