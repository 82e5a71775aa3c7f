// Queries that a naive plan answers in quadratic or exponential time. A budget of steps stands in for a clock.
#include <doctest/doctest.h>

#include <algorithm>

#include "query/fleet.hpp"

namespace costs_test {

using namespace kith;

namespace {

/// `Link($v0, $v1), Link($v1, $v2), ...`, with `first` for `$v0`.
std::string hops(int count, const std::string& first = "$v0") {
    std::string text = "Link(" + first + ", $v1)";
    for (int i = 1; i < count; ++i) text += ", Link($v" + std::to_string(i) + ", $v" + std::to_string(i + 1) + ')';
    return text;
}

struct Network : Sandbox {
    void add_nodes(std::size_t count) {
        while (count-- > 0) nodes.push_back(world.entity("N" + std::to_string(nodes.size())).add(node));
    }
    /// Links each node to the next `degree`, in a ring.
    void link_ring(std::size_t degree) {
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            for (std::size_t step = 1; step <= degree; ++step)
                world.relate(nodes[i], link, nodes[(i + step) % nodes.size()]);
        }
    }

    Query<> compile(const std::string& text) {
        Result<Query<>> query = world.query<>(text);
        REQUIRE_MESSAGE(query, (query ? "" : query.error().text()));
        return std::move(*query);
    }
    /// The rows of a query that must take no more than so many steps.
    std::size_t count_within(std::uint64_t steps, const std::string& text) {
        const Query<> query = compile(text);
        const Result<std::size_t> rows = query.try_count({.steps = steps});
        REQUIRE_MESSAGE(rows, text);
        return *rows;
    }
    /// The same for the sum of an aggregate's results.
    std::uint64_t total_within(std::uint64_t steps, const std::string& text) {
        std::uint64_t total = 0;
        REQUIRE_MESSAGE(
            compile(text).try_each_row({.steps = steps}, [&](Row row) { total += row.result().unsigned_integer; }),
            text);
        return total;
    }
    bool has_step(const std::string& text, std::string_view words) {
        return compile(text).explain().text().find(words) != std::string::npos;
    }

    Entity link = world.entity("Link");
    Entity node = world.entity("Node");
    Entities nodes;
};

}  // namespace

TEST_CASE_FIXTURE(Network, "a connected query has no cross product, at any number of terms") {
    add_nodes(300);
    link_ring(1);
    // Each tag is rarer than the targets of a link are many, so that it looks like a good next step.
    const Entity rare = world.entity("Rare");
    for (std::size_t i = 0; i < 130; ++i) world.add(nodes[i], rare);
    for (const int length : {7, 30, 120}) {
        std::string text = hops(length);
        for (int i = 0; i <= length; ++i) text += ", Rare($v" + std::to_string(i) + ')';
        const Explanation plan = compile(text).explain();
        CHECK(plan.rows == 130 - length);
        for (const PlanStep& step : plan.steps) CHECK(step.actual_rows <= 300);
    }
}

TEST_CASE_FIXTURE(Network, "two rare tags at the ends of a chain are not paired with each other") {
    add_nodes(200);
    link_ring(8);
    world.add(nodes[0], world.entity("Start"));
    world.add(nodes[1], world.entity("Start"));
    world.add(nodes[17], world.entity("End"));
    world.add(nodes[18], world.entity("End"));
    const Explanation plan = compile("Start($v0), End($v2), " + hops(2)).explain();
    CHECK(plan.rows == 1);
    CHECK(std::ranges::count_if(plan.steps,
                                [](const PlanStep& step) { return step.description.starts_with("scan"); }) == 1);
}

TEST_CASE_FIXTURE(Network, "paths are counted without being followed one by one") {
    add_nodes(100);
    link_ring(10);
    constexpr std::uint64_t paths = 1'000'000'000'000;
    CHECK(total_within(50'000, hops(12, "N0") + " |> count") == paths);
    CHECK(total_within(50'000, hops(12, "N0") + " |> count by $v12") == paths);
    CHECK(total_within(50'000, hops(10) + " |> count by $v0") == paths);
    CHECK(count_within(50'000, hops(8, "N0")) == 100'000'000);
    CHECK(total_within(50'000, hops(12, "N0") + " |> where $v12 != N99 |> count") +
              total_within(50'000, hops(12, "N0") + ", $v12 == N99 |> count") ==
          paths);
    CHECK(has_step(hops(4, "N0") + " |> count", "merge and count the rows with the same $v2"));
    CHECK(has_step(hops(4, "N0") + " |> count", "count the targets in Link($v3, $v4)"));
    CHECK_FALSE(compile(hops(12, "N0") + " |> count").try_count({.steps = 1000}));
}

TEST_CASE_FIXTURE(Network, "a count is exact below 2^63, and a float from there on") {
    add_nodes(100);
    link_ring(10);
    CHECK(total_within(100'000, hops(18, "N0") + " |> count") == 1'000'000'000'000'000'000U);
    REQUIRE(compile(hops(25, "N0") + " |> count").first([](Row row) {
        CHECK(row.result().kind == QueryNumber::Kind::real);
        CHECK(row.result().real == doctest::Approx(1e25));
    }));
    CHECK(compile(hops(25, "N0")).count() == SIZE_MAX);
    CHECK(total_within(100'000, hops(22, "N0") + ", !Node($v22) |> count") == 0);
}

TEST_CASE_FIXTURE(Network, "rows that are put in order before they are counted are each found") {
    add_nodes(20);
    link_ring(3);
    Query<> query = compile(hops(4, "N0") + " |> count by $v4");
    const Lines unordered = rows(query);
    query.order_by([](Row a, Row b) { return b.var("v4") < a.var("v4"); });
    const Lines ordered = rows(query);
    CHECK(ordered != unordered);
    CHECK(std::ranges::is_permutation(ordered, unordered));
}

TEST_CASE_FIXTURE(Network, "repeats are dropped on the way wherever only distinct rows matter") {
    add_nodes(200);
    link_ring(10);
    // Twelve hops go from 12 to 120 places round the ring.
    CHECK(count_within(100'000, hops(12, "N0") + " |> distinct $v12") == 109);
    CHECK(total_within(100'000, hops(12, "N0") + " |> count distinct $v12") == 109);
    CHECK(count_within(100'000, "Node($v12), !{ " + hops(12, "N0") + " }") == 91);
    CHECK(count_within(100'000, "Node($v0), !{ " + hops(12) + ", Link($v12, N0) }") == 82);
    CHECK(count_within(100'000, "!{ " + hops(12, "N0") + ", !Node($v12) }, Node($x)") == 200);
}

TEST_CASE_FIXTURE(Network, "a negation stops working on a row once that has a match") {
    add_nodes(60);
    link_ring(30);
    const Explanation plan = compile("Node($v0), !{ " + hops(6) + ", $v6 != $v0 }").explain();
    CHECK(plan.rows == 0);
    for (const PlanStep& step : plan.steps) CHECK(step.actual_rows < 60 * 600);
}

TEST_CASE_FIXTURE(Network, "a negation that ran once sees the edits made before its next run") {
    add_nodes(200);
    link_ring(10);
    const std::string text = "Node($v3), !{ " + hops(3, "N0") + " }";
    REQUIRE(has_step(text, "found once"));
    const Query<> query = compile(text);
    CHECK(query.count() == 172);
    world.relate(nodes[20], link, nodes[100]);
    CHECK(query.count() == 171);
    CHECK_FALSE(query.matches(nodes[100]));
}

TEST_CASE_FIXTURE(Network, "triangles around a hub cost its pairs, and not their square") {
    add_nodes(2000);
    for (std::size_t i = 1; i < nodes.size(); ++i) {
        world.relate(nodes[0], link, nodes[i]);
        world.relate(nodes[i], link, nodes[0]);
    }
    world.relate(nodes[5], link, nodes[6]);
    CHECK(count_within(100'000, "Link($a, $b), Link($b, $c), Link($c, $a)") == 3);
}

TEST_CASE_FIXTURE(Network, "the entities on cycles of a transitive relation are found in one pass") {
    world.add(link, Transitive);
    add_nodes(1000);
    link_ring(2);
    add_nodes(1000);
    for (std::size_t i = 1000; i < nodes.size(); ++i) world.relate(nodes[i], link, nodes[i - 1]);
    CHECK(count_within(40'000, "Link($x, $x)") == 1000);
    CHECK(count_within(40'000, "Node($x), !Link($x, $x)") == 1000);
}

}  // namespace costs_test
