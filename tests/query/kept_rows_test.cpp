// A typed query keeps the addresses of its rows between runs. Under random edits and restores, it must give what a
// fresh query gives, in the same order, and that must be what the model holds.
#include <doctest/doctest.h>

#include "kith/query/query.hpp"
#include "reference/query_writer.hpp"

namespace kept_rows_test {

using namespace kith;
using namespace reference;

namespace {

using Typed = Query<const Plain, const Wordy*>;

enum class Order { none, cascade, cascade_descending, sorted, compared, grouped };

// One kind of loop. Its first term finds the `Plain`, and its second the optional `Wordy`.
struct Loop {
    std::vector<Term> terms;
    Order order = Order::none;
};

struct Visit {
    Entity entity;
    const Plain* plain;
    const Wordy* wordy;

    friend bool operator==(const Visit&, const Visit&) = default;
};

std::vector<Loop> every_kind_of_loop(Scenario& scenario) {
    const Entity plain = scenario.real.world.id<Plain>(), wordy = scenario.real.world.id<Wordy>();
    Editor& editor = scenario.editor;
    // Pairs that the rows have now, if there are any, so that the loops through them find something.
    const auto some_pair = [&](Entity relation) {
        std::vector<Id> pairs;
        for (const Entity row : scenario.model.owners(plain))
            std::ranges::copy(scenario.model.matching(row, {relation, Any}), std::back_inserter(pairs));
        std::erase_if(pairs, [](Id pair) { return is_trait(pair.first) || pair.first == IsA; });
        return pairs.empty() ? Id{ChildOf, editor.entity()} : editor.pick(pairs);
    };
    const Id pair = some_pair(Any);
    const Entity relation = pair.first, target = pair.second, parent = some_pair(ChildOf).second;
    const Term own{Term::plain, {{plain}}}, also{Term::optional, {{wordy}}};
    const Term above{Term::plain, {{.first = plain, .up = ChildOf}}};
    const Term also_above{Term::optional, {{.first = wordy, .up = ChildOf}}};
    const Term has_parent{Term::plain, {{ChildOf, "x"}}};
    return {{{own, also}},
            {{above, also}},
            {{{Term::plain, {{.first = plain, .self = true, .up = ChildOf}}}, also_above}},
            {{{Term::plain, {{.first = plain, .up = IsA}}}, also}},
            {{own, also, {Term::plain, {{relation, target}}}}},
            {{own, also, {Term::plain, {{ChildOf, parent}}}}},
            {{own, also, {Term::none_of, {{relation, "_"}}}}},
            {{own, also, {Term::plain, {{editor.component()}}}}},
            {{{Term::plain, {{plain, Any}}}, also}},
            {{{Term::plain, {{plain, {}, "x"}}}, also, has_parent}},
            {{own, also, QueryWriter{scenario}.condition()}},
            {{own, also_above}, Order::cascade},
            {{own, also_above}, Order::cascade_descending},
            {{own, also}, Order::sorted},
            {{own, also}, Order::compared},
            {{own, also}, Order::grouped}};
}

Typed compile(World& world, const Loop& loop) {
    std::string spelt = text(world, loop.terms);
    if (loop.order == Order::cascade || loop.order == Order::cascade_descending)
        spelt.replace(spelt.find("|up"), 3, loop.order == Order::cascade ? "|cascade" : "|cascade|desc");
    if (loop.order == Order::sorted) spelt += " |> sort #" + std::to_string(world.label(world.id<Plain>())) + ".number";
    Result<Typed> query = world.query<const Plain, const Wordy*>(spelt);
    REQUIRE_MESSAGE(query, spelt, (query ? "" : query.error().text()));
    if (loop.order == Order::compared) query->order_by<Plain>([](auto& a, auto& b) { return a.number < b.number; });
    if (loop.order == Order::grouped) query->group_by(ChildOf);
    return std::move(*query);
}

std::vector<Visit> visits(const Typed& query) {
    std::vector<Visit> seen;
    query.each([&](Entity entity, const Plain& plain, const Wordy* wordy) { seen.push_back({entity, &plain, wordy}); });
    return seen;
}

class KeptQuery {
public:
    KeptQuery(Scenario& scenario, Loop loop)
        : scenario_{&scenario}, loop_{std::move(loop)}, kept_{compile(scenario.real.world, loop_)} {}

    [[nodiscard]] bool is_outdated() const { return mentions_the_dead(scenario_->model, loop_.terms); }

    // Returns the number of rows.
    [[nodiscard]] std::size_t check() const {
        INFO(kept_.text(), "\n", text(scenario_->model.contents));
        const std::vector<Visit> fresh = visits(compile(scenario_->real.world, loop_));
        REQUIRE((visits(kept_) == fresh));
        REQUIRE((visits(kept_) == fresh));  // a second run may take another route, as nothing has changed
        check_rows(fresh);
        check_order(fresh);
        return fresh.size();
    }

private:
    void check_rows(const std::vector<Visit>& fresh) const {
        const Model& model = scenario_->model;
        const World& world = scenario_->real.world;
        const auto address = [&](QueryField field) { return field ? world.get_raw(field.source, field.id) : nullptr; };
        std::set<Answer> answers;
        std::vector<Visit> by_row;
        kept_.each([&](Row row, const Plain& plain, const Wordy* wordy) {
            by_row.push_back({row.entity(), &plain, wordy});
            REQUIRE(address(row.field(0)) == &plain);
            REQUIRE(address(row.field(1)) == wordy);
            answers.insert(answer_of(kept_, row));
        });
        REQUIRE((by_row == fresh));
        // A field with data does not match subtypes, as the model's terms do.
        if (!model.sources(world.id<Plain>(), IsA).empty() || !model.sources(world.id<Wordy>(), IsA).empty()) return;
        // The model binds variables from left to right.
        std::vector<Term> terms = loop_.terms;
        std::ranges::stable_partition(terms, [](const Term& term) { return term.kind == Term::plain; });
        if (const auto expected = evaluate(model, terms)) REQUIRE((answers == *expected));
    }

    void check_order(const std::vector<Visit>& rows) const {
        std::vector<std::ptrdiff_t> keys;
        for (const Visit& row : rows) {
            const std::ptrdiff_t depth = std::ssize(scenario_->model.reachable(row.entity, ChildOf));
            if (loop_.order == Order::cascade) keys.push_back(depth);
            if (loop_.order == Order::cascade_descending) keys.push_back(-depth);
            if (loop_.order == Order::sorted || loop_.order == Order::compared) keys.push_back(row.plain->number);
        }
        REQUIRE(std::ranges::is_sorted(keys));
    }

    Scenario* scenario_;
    Loop loop_;
    Typed kept_;
};

// Few of the editor's edits touch the two types and the hierarchy, which these loops are about.
Edit edit_of_the_rows(Scenario& scenario) {
    Editor& editor = scenario.editor;
    const Entity type = editor.one_in(3) ? scenario.real.world.id<Wordy>() : scenario.real.world.id<Plain>();
    const Entity entity = editor.entity(), other = editor.entity();
    const Value value{static_cast<int>(editor.below(5)), other};
    return editor.pick<Edit>({{Edit::set, entity, type, value},
                              {Edit::set, entity, type, value},
                              {Edit::set, entity, {type, other}, value},
                              {Edit::remove, entity, type},
                              {.kind = Edit::toggle, .entity = entity, .id = type, .flag = editor.one_in(2)},
                              {Edit::add, entity, {ChildOf, other}},
                              {Edit::add, entity, {IsA, other}},
                              {Edit::remove, entity, Prefab}});
}

}  // namespace

TEST_CASE("the kept rows of every kind of typed loop follow random edits and restores") {
    std::map<std::size_t, std::size_t> rows_by_kind;
    for (const unsigned seed : seeds(Editor::component_roles)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        if (seed % 4 >= 2) scenario.real.world.add(seed % 4 == 2 ? ChildOf : IsA, Partition);  // it changes no answer
        const auto step = [&] {
            const bool directed = scenario.editor.settled() && scenario.editor.one_in(2);
            REQUIRE((directed ? scenario.step(edit_of_the_rows(scenario)) : scenario.random_step()) == "");
        };
        for (int count = 0; count < 100; ++count) step();
        std::map<std::size_t, KeptQuery> queries;
        for (int count = 0; count < 40; ++count) {
            const std::vector<Loop> loops = every_kind_of_loop(scenario);
            for (std::size_t kind = 0; kind < loops.size(); ++kind) {
                if (!mentions_the_dead(scenario.model, loops[kind].terms))
                    queries.try_emplace(kind, scenario, loops[kind]);
            }
            step();
            std::erase_if(queries, [](const auto& entry) { return entry.second.is_outdated(); });
            // A query that is passed over has several edits to catch up on.
            for (const auto& [kind, query] : queries)
                rows_by_kind[kind] += scenario.editor.one_in(3) ? query.check() : 0;
        }
    }
    if (!runs_every_seed()) return;
    for (const auto& entry : rows_by_kind) CHECK_MESSAGE(entry.second > 0, "no rows for kind ", entry.first);
}

}  // namespace kept_rows_test
