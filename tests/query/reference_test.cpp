// Random queries under random edits: a cached one, a fresh one with its terms shuffled and the model must agree.
#include <doctest/doctest.h>

#include <algorithm>

#include "kith/query/query.hpp"
#include "reference/answers.hpp"
#include "reference/scenario.hpp"

namespace reference_test {

using namespace kith;
using namespace reference;

namespace {

// Writes queries whose meaning does not depend on the order of their plain terms.
class QueryWriter {
public:
    explicit QueryWriter(Scenario& scenario) : model_{scenario.model}, editor_{scenario.editor} {}

    std::vector<Term> write() && {
        std::vector<Term> terms{{Term::plain, {pattern("this", true)}}};
        for (std::size_t more = editor_.below(3); more > 0; --more)
            terms.push_back({Term::plain, {pattern(source(), true)}});
        for (std::size_t more = editor_.below(3); more > 0; --more) terms.push_back(condition());
        return terms;
    }

private:
    Word bound() { return editor_.pick(bound_); }
    Word source() { return editor_.one_in(10) ? Word{editor_.entity()} : bound(); }

    // Ids that many entities have are the likeliest, so that most queries have rows.
    Id common_id() {
        std::vector<Id> ids{Prefab};
        for (const auto& [entity, node] : model_.contents) {
            for (const auto& [id, held] : node.ids) {
                const bool is_trait = is_builtin(id.first) && id.first.index > Destroyed.index;
                if (!is_trait && !model_.owns(id.first, Singleton)) ids.push_back(id);
            }
        }
        return editor_.pick(ids);
    }

    Pattern pattern(const Word& source, bool binds) {
        const Id id = common_id();
        Pattern pattern{id.first, id.second, source};
        const bool chains = model_.owns(id.first, Transitive);
        if (!chains && editor_.one_in(4)) {
            pattern.up = editor_.pick<Entity>({ChildOf, editor_.pick(model_.owners(Traversable))});
            pattern.self = editor_.one_in(2);
        }
        if (!id.is_pair()) return pattern;
        // Where a search stops depends on whether its target is known yet, and so does what Reflexive adds.
        const bool searches = pattern.up || model_.owns(id.first, {OnInstantiate, Inherit});
        const bool reflexive = model_.owns(id.first, Reflexive);
        if (editor_.one_in(4) || (reflexive && editor_.one_in(2))) return pattern;
        if (reflexive || searches || editor_.one_in(3)) {
            pattern.second = reflexive || editor_.one_in(2) ? Word{"_"} : Word{Any};
        } else if (!binds || editor_.one_in(4)) {
            pattern.second = bound();
        } else {
            bound_.push_back(editor_.pick<const char*>({"x", "y"}));
            pattern.second = bound_.back();
        }
        return pattern;
    }

    Term condition() {
        const Word subject = bound();
        const Entity component = editor_.component();
        switch (editor_.below(8)) {
            case 0: return {Term::optional, {pattern(subject, false)}};
            case 1: return {Term::either, {pattern(subject, false), pattern(subject, false)}};
            case 2: return {Term::none_of, {pattern(subject, false), pattern(bound(), false)}};
            case 3: return {Term::none_of, {{ChildOf, "local", subject}, pattern("local", false)}};
            case 4:
                return {editor_.one_in(4) ? Term::same : Term::different,
                        {{{}, editor_.one_in(2) ? bound() : Word{editor_.entity()}, subject}}};
            case 5:
                if (model_.node(component).is_component && !model_.owns(component, Singleton)) {
                    return {Term::below, {{component, {}, subject}}, 3};
                }
                [[fallthrough]];
            default: return {Term::none_of, {pattern(subject, false)}};
        }
    }

    const Model& model_;
    Editor& editor_;
    std::vector<const char*> bound_{"this"};
};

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

bool mentions_the_dead(const Model& model, const std::vector<Term>& terms) {
    for (const Term& term : terms) {
        for (const Pattern& pattern : term.patterns) {
            for (const Entity entity :
                 {pattern.first.entity, pattern.second.entity, pattern.source.entity, pattern.up}) {
                if (entity && entity != Any && (!model.alive(entity) || model.owns(entity, Destroyed))) return true;
            }
        }
    }
    return false;
}

Query<> compile(World& world, const std::string& text) {
    Result<Query<>> query = world.query<>(text);
    REQUIRE_MESSAGE(query, text, (query ? "" : query.error().text()));
    return std::move(*query);
}

std::multiset<Answer> run(const Query<>& query) {
    std::multiset<Answer> rows;
    query.each([&](Row row) {
        Answer answer;
        for (const std::string& name : query.variables()) answer.variables[name] = row.var(name);
        for (std::size_t i = 0; i < row.field_count(); ++i) {
            if (const QueryField field = row.field(i)) answer.fields.emplace(field.id, field.source);
        }
        rows.insert(answer);
    });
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
    CHECK(with_rows > checks / 5);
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
