// What version 0.2 added to queries: columns, expressions, edits, rules, watches and indexes. Every later version must
// compile and pass it unchanged.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <kith/kith.hpp>
#include <kith/query/cell.hpp>
#include <kith/query/edit.hpp>
#include <kith/query/operand.hpp>
#include <kith/query/rules.hpp>
#include <kith/query/spatial_index.hpp>
#include <kith/query/value_index.hpp>
#include <kith/query/watch.hpp>
#include <string>
#include <utility>
#include <vector>

namespace v02_queries {

struct Position {
    float x = 0, y = 0;
};
KITH_REFLECT(Position, x, y);
struct Health {
    int value = 0, max = 100;
};
KITH_REFLECT(Health, value, max);
enum class Stance { calm, wary };
KITH_REFLECT(Stance, calm, wary);
struct Orders {
    Stance stance = Stance::calm;
    bool urgent = false;
    std::uint64_t serial = 0;
    std::string label;
    Position goal;
};
KITH_REFLECT(Orders, stance, urgent, serial, label, goal);
struct Cargo {
    int tons = 0;
};
KITH_REFLECT(Cargo, tons);
struct Follows {};
struct Hurt {};

using namespace kith;
using Entities = std::vector<Entity>;
using Names = std::vector<std::string>;

struct Fleet {
    World world;
    Entity position = world.component<Position>("Position");
    Entity health = world.component<Health>("Health");
    Entity orders = world.component<Orders>("Orders");
    Entity cargo = world.component<Cargo>("Cargo");
    Entity follows = world.component<Follows>("Follows");
    Entity ore = world.entity("Ore");
    Entity ajax =
        world.entity("Ajax").set(Health{10}).set(Position{0, 0}).set(Orders{Stance::wary, true, 7, "go", {1, 1}});
    Entity bell = world.entity("Bell").set(Health{50}).set(Position{3, 4}).set(ore, Cargo{40}).relate<Follows>(ajax);
    Entity comet = world.entity("Comet").set(Health{50}).set(Position{30, 0}).relate<Follows>(bell);
};

TEST_CASE_FIXTURE(Fleet, "0.2: cells") {
    const std::string text = "text";
    CHECK((QueryCell{}.is_null() && QueryCell{Entity{}}.is_null() && QueryCell{true}.boolean &&
           QueryCell{Stance::wary}.signed_integer == 1));
    CHECK((QueryCell{-1}.is_number() && QueryCell{1U}.kind == QueryCell::Kind::unsigned_integer &&
           QueryCell{0.5}.real == 0.5));
    CHECK((QueryCell{text}.string == QueryCell{"text"}.string && !QueryCell{std::string_view{text}}.is_number()));
    CHECK((QueryCell{ajax}.entity == ajax && QueryCell{world.ref(ajax)}.entity == ajax));
    CHECK((QueryCell{nullptr}.is_null() && QueryCell{}.as<int>() == 0 && QueryCell{true}.as<int>() == 1));
    CHECK((QueryCell{-2.75}.as<int>() == -2 && QueryCell{-3}.as<double>() == -3));
    CHECK(QueryCell{UINT64_MAX}.as<std::uint64_t>() == UINT64_MAX);

    const auto query = *world.query(
        "Orders |> select $this, Orders.stance as stance, Orders.urgent as urgent, Orders.serial as serial,"
        "Orders.label as label, Health.value as value, Health.value / 4 as quarter, Cargo.tons($this, Ore) as tons");
    CHECK(query.columns() == Names{"this", "stance", "urgent", "serial", "label", "value", "quarter", "tons"});
    CHECK(query.first([&](Row row) {
        const auto is = [&](std::string_view column, QueryCell::Kind kind) { return row.cell(column).kind == kind; };
        CHECK((is("this", QueryCell::Kind::entity) && row.cell(std::size_t{0}).entity == ajax));
        CHECK((is("stance", QueryCell::Kind::enumeration) && row.cell("stance").string == "wary"));
        CHECK(row.cell("stance").type == world.type(world.id<Stance>()));
        CHECK(row.cell("stance").as<Stance>() == Stance::wary);
        CHECK((is("urgent", QueryCell::Kind::boolean) && row.cell("urgent").boolean));
        CHECK((is("serial", QueryCell::Kind::unsigned_integer) && row.cell("serial").unsigned_integer == 7));
        CHECK((is("label", QueryCell::Kind::string) && row.cell("label").string == "go"));
        CHECK((is("value", QueryCell::Kind::signed_integer) && row.cell("value").signed_integer == 10));
        CHECK((is("quarter", QueryCell::Kind::real) && row.cell("quarter").real == 2.5 &&
               is("tons", QueryCell::Kind::null)));
        CHECK(cell_to_json(world, row.cell("this")) == R"("Ajax")");
    }));

    std::string streamed;
    CHECK(stream_query_json(query, [&](std::string_view piece) { streamed += piece; }, Budget{.steps = 100'000}));
    CHECK(streamed == *query_to_json(query));
}

TEST_CASE_FIXTURE(Fleet, "0.2: parameters, lists of candidates, and queries of a const world") {
    auto query = *world.query("Health.value > @least");
    CHECK((query.parameters() == Names{"least"} && !query.check_parameters() && !query.try_count({})));
    query.set_parameter("least", 20);
    CHECK(query.check_parameters());
    CHECK((query.count() == 2 && query.try_set_parameter("least", 0) && !query.try_set_parameter("most", 0)));

    const Entities candidates{comet, ore, comet};
    query.bind_each("this", candidates);
    CHECK((query.count() == 1 && query.try_bind_each("this", Entities{ajax, bell}) && query.count() == 2));
    CHECK(!query.try_bind_each("that", candidates));

    const World& reader = world;
    CHECK((reader.query<const Health>().count() == 3 && reader.query<const Health>("Orders")->first() == ajax));
    CHECK(
        (Query<const Health>::make(reader).count() == 3 && Query<const Health>::make(reader, "!Orders")->count() == 2));
}

TEST_CASE_FIXTURE(Fleet, "0.2: raw columns") {
    std::size_t rows = 0;
    world.query<RawColumns>("[inout] Health, Position, ?Orders")->each_chunk([&](Chunk chunk) {
        const MutableRawColumn written = chunk.column_mut(health);
        const RawColumn read = chunk.column(position);
        CHECK((read.type == world.type(position) && read.stride == sizeof(Position) && read.data == read[0]));
        CHECK(
            (chunk.column(std::size_t{1}).data == read.data && chunk.column_mut(std::size_t{0}).data == written.data));
        CHECK((chunk.try_column_mut(health) && !chunk.try_column_mut(std::size_t{1})));
        CHECK(static_cast<bool>(chunk.column(orders)) == (chunk[0].entity() == ajax));
        for (std::size_t row = 0; row < chunk.size(); ++row, ++rows)
            static_cast<Health*>(written[row])->max = static_cast<int>(static_cast<const Position*>(read[row])->x);
    });
    CHECK((rows == 3 && world.get<Health>(comet)->max == 30));
}

TEST_CASE_FIXTURE(Fleet, "0.2: expressions in the builder") {
    const Operand value = Member{health, "value"};
    const auto real_of = [&](const Operand& key) {
        double real = -1;
        QueryBuilder builder{world};
        builder.with<Cargo>(Var{"good"}).select({key.as("answer")});
        builder.build()->each([&](Row row) { real = row.cell("answer").real; });
        return real;
    };
    CHECK(real_of(-((value + 10) * 2 - 20) / 8) == -12.5);
    CHECK(real_of(value % 7 + value.of(ajax)) == 11);
    CHECK(real_of(Operand{Member{cargo, "tons"}}.of(Var{"this"}, Var{"good"})) == 40);
    CHECK(real_of(Operand::call(QueryFunction::abs, {-value})) == 50);
    CHECK(real_of(Operand::call(QueryFunction::floor, {Operand::call(QueryFunction::sqrt, {value})})) == 7);
    CHECK(real_of(Operand::call(QueryFunction::least, {value, 3}) +
                  Operand::call(QueryFunction::greatest, {value, 3})) == 53);
    CHECK(real_of(Operand::call(QueryFunction::coalesce, {Operand::null(), value})) == 50);
    CHECK(real_of(Operand::call(QueryFunction::length, {Operand::call(QueryFunction::name, {Var{"this"}})})) == 4);
    CHECK(real_of(Operand::call(QueryFunction::distance, {position, Operand{position}.of(ajax)})) == 5);

    auto below = *QueryBuilder{world}.where(value, Compare::less, Operand::parameter("limit")).build();
    below.set_parameter("limit", 20);
    CHECK((below.count() == 1 && below.first() == ajax));

    Operand label;
    label = std::string{"go"};
    QueryBuilder going{world};
    going = QueryBuilder{world}.where<Orders>("label", Compare::equal, label);
    CHECK(going.build()->first() == ajax);
}

TEST_CASE_FIXTURE(Fleet, "0.2: stages in the builder") {
    const Operand value = Member{health, "value"};
    const auto ships = [&] { return QueryBuilder{world}.with<Health>().sort(Var{"this"}); };
    CHECK(ships().offset(2).build()->first() == comet);
    CHECK(entities_of(*ships().limit_by(1, {value}).build()).size() == 2);
    CHECK(ships().distinct({value}).build()->count() == 2);
    CHECK(ships().filter(QueryBuilder{world}.where(value, Compare::greater, 20)).build()->first() == bell);

    const AggregateColumn kinds{.aggregate = Aggregate::count, .key = value, .name = "kinds", .distinct = true};
    const auto groups = *ships().aggregates({kinds, {Aggregate::sum, value, "all"}}, {Member{health, "max"}}).build();
    CHECK(groups.first([](Row row) { CHECK((row.cell("kinds").real == 2 && row.cell("all").real == 110)); }));
}

TEST_CASE_FIXTURE(Fleet, "0.2: edits") {
    CHECK(*edit(world, "Health.value < 20 |> set Health.value = Health.max") == 1);
    CHECK((world.get<Health>(ajax)->value == 100 && !edit(world, "Health |> set Health.value = 0.5", Budget{})));

    EditQuery wound = *EditQuery::make(world, "Health.value > @least |> set Health.value = 1", QueryLimits{});
    wound.set_parameter("least", 60);
    CHECK((wound.count() == 1 && *wound.apply(Budget{.steps = 100'000}) == 1 && wound.empty()));

    const Entity hurt = world.component<Hurt>();
    QueryBuilder refit{world};
    refit.with<Follows>(bell).then_set(Member{health, "value"}, 2).then_add(hurt).then_remove(follows, bell);
    CHECK(*refit.then_add(follows, ajax).build_edit()->apply() == 1);
    CHECK((world.get<Health>(comet)->value == 2 && world.has(comet, hurt) && world.target(comet, follows) == ajax));
    CHECK(*QueryBuilder{world}.with(hurt).then_delete().build_edit(QueryLimits{})->apply() == 1);
    CHECK(QueryBuilder{world}.with<Follows>(Var{"leader"}).then_delete(Var{"leader"}).build_edit()->apply());
    CHECK((!world.alive(comet) && !world.alive(ajax) && world.alive(bell)));
}

TEST_CASE_FIXTURE(Fleet, "0.2: rules and hops") {
    RuleSet rules{world};
    CHECK((rules.add("let Weak = Health.value < 20; let Spare = Cargo($this, Ore);") &&
           !rules.add("let", QueryLimits{})));
    CHECK((rules.names() == Names{"Weak", "Spare"} && rules.remove("Spare") && !rules.remove("Spare")));
    CHECK((&rules.world() == &world && RuleSet{world}.add(rules.text())));
    CHECK(rules.query<const Health>("Weak")->first() == ajax);

    QueryBuilder guards{world};
    guards.use(rules).with<Follows>(Var{"ward"}).hops(1, 2).with(Operand::path("Weak")).on(Var{"ward"});
    CHECK(guards.build()->count() == 2);
    CHECK(QueryBuilder{world}.with<Follows>(ajax).hops(2).build()->first() == comet);

    QueryBuilder leaders{world};
    leaders.let("Leads", {Var{"x"}}, QueryBuilder{world}.with<Follows>().on(Var{"y"}, Var{"x"}));
    CHECK(leaders.with(Operand::path("Leads")).build()->count() == 2);
    CHECK((*EditQuery::make(rules, "Weak |> delete")->apply() == 1 && !world.alive(ajax)));
}

TEST_CASE_FIXTURE(Fleet, "0.2: watches") {
    Watch first{*world.query("(Follows, $leader), Health.value($leader) < @limit")};
    Watch watch{std::move(first)};
    CHECK((watch.explain().whole_runs == 0 && watch.explain().slices == 0));
    CHECK((!watch.try_poll() && watch.names() == Names{"this", "leader"} && watch.query().parameters().size() == 1));
    watch.set_parameter("limit", 20);
    const WatchChanges changes = watch.poll();
    REQUIRE((changes.entered.size() == 1 && changes.left.empty() && !changes.empty()));
    const WatchRow row = changes.entered[0];
    CHECK((row.entity() == bell && row.var("leader") == ajax && row.size() == 2));
    CHECK((row.cell("leader").entity == ajax && row.cell(std::size_t{1}).entity == ajax));

    world.get_mut<Health>(ajax)->value = 90;
    world.set(bell, Health{1});
    Entities heard;
    watch.poll(WatchCallbacks{.entered = [&](WatchRow entered) { heard.push_back(entered.entity()); },
                              .left = [&](WatchRow left) { heard.push_back(left.var("leader")); }});
    CHECK((heard == Entities{ajax, comet} && watch.try_poll(Budget{.steps = 100'000})->empty()));
    watch.restart();
    CHECK(watch.poll().entered.size() == 1);
    watch.bind("leader", ajax);
    CHECK(watch.poll().left.size() == 1);
    watch.unbind("leader");
    CHECK((watch.poll().entered.size() == 1 && watch.try_set_parameter("limit", 100)));
    CHECK((watch.try_bind("leader", ajax) && watch.poll().entered.size() == 1));
    CHECK((!watch.try_bind("nobody", ajax) && !watch.try_set_parameter("none", 1) && watch.poll().empty()));
    CHECK((!watch.try_set_parameter("limit", "text") && watch.poll().empty()));

    // A later version may keep up more kinds of query.
    const WatchExplanation explanation = watch.explain();
    const WatchWay ways[] = {WatchWay::kept_up, WatchWay::kept_up_in_part, WatchWay::run_again, WatchWay::always_again};
    CHECK(
        (std::ranges::count(ways, explanation.way) == 1 && !explanation.lines.empty() && !explanation.text().empty()));
}

TEST_CASE_FIXTURE(Fleet, "0.2: a watch is made between loops") {
    CHECK(Watch::make(world.query<const Health>(), WatchOptions{})->poll().entered.size() == 3);
    world.query<const Orders>().each([&](const Orders&) { CHECK(!Watch::make(world.query<const Health>())); });
}

TEST_CASE_FIXTURE(Fleet, "0.2: a watch reports a restore, or goes back with it") {
    for (const AfterRestore after : {AfterRestore::report, AfterRestore::rewind}) {
        Watch watch{world.query<const Orders>()};
        watch = Watch{world.query<const Health>(), WatchOptions{.after_restore = after}};
        CHECK(watch.poll().entered.size() == 3);
        Snapshot snapshot;
        CHECK(snapshot.take(world));
        world.destroy(ajax);
        CHECK((watch.poll().left.size() == 1 && snapshot.restore(world)));
        CHECK(watch.poll().empty() == (after == AfterRestore::rewind));
    }
}

TEST_CASE_FIXTURE(Fleet, "0.2: value indexes") {
    ValueIndex first{world, &Health::value};
    ValueIndex index{std::move(first)};
    CHECK((index.size() == 3 && index.find(10) == ajax && !index.find(11) && index.count(50) == 2));
    CHECK((index.find_all(50) == Entities{bell, comet} && index.find_range({}, 49) == Entities{ajax}));
    const std::vector<ValueIndex::Duplicate> duplicates = index.duplicates();
    REQUIRE(duplicates.size() == 1);
    CHECK((duplicates[0].key.signed_integer == 50 && duplicates[0].entities == Entities{bell, comet}));
    world.get_mut<Health>(comet)->value = 11;
    CHECK(index.find(11) == comet);

    index = ValueIndex{world, cargo, "tons"};
    CHECK(index.find_pairs(1, {}) == std::vector{ValueIndex::Holder{.entity = bell, .target = ore}});
    CHECK(ValueIndex{world, "Orders.label"}.find("go") == ajax);
    CHECK(ValueIndex::make(world, orders, "stance")->find(Stance::wary) == ajax);
    CHECK((ValueIndex::make(world, "Orders.goal.x")->find(1.0) == ajax && !ValueIndex::make(world, "Orders.none")));
}

TEST_CASE_FIXTURE(Fleet, "0.2: spatial indexes") {
    SpatialIndex first{world, position};
    SpatialIndex index{std::move(first)};
    const SpatialIndex::Point origin;
    CHECK((origin.x == 0 && origin.y == 0 && origin.z == 0 && SpatialIndex::Point{1, 2U, 0.5F}.z == 0.5));
    CHECK(index.size() == 3);
    CHECK((index.within(origin, 5) == Entities{ajax, bell} && index.inside({1, -1}, {30, 1}) == Entities{comet}));
    CHECK(index.nearest({100, 0}, 2) == Entities{comet, bell});
    Entities visited;
    index.each_within({30, 0}, 1, [&](Entity entity) { visited.push_back(entity); });
    index.each_pair(5, [&](Entity a, Entity b) { visited.insert(visited.end(), {a, b}); });
    CHECK(visited == Entities{comet, ajax, bell});

    index = SpatialIndex{world, &Orders::goal};
    CHECK((index.within({1, 1}, 0) == Entities{ajax} && SpatialIndex{world, "Orders.goal"}.size() == 1));
    CHECK(
        (SpatialIndex::make(world, orders, "goal")->size() == 1 && SpatialIndex::make(world, "Position")->size() == 3));
    CHECK(!SpatialIndex::make(world, "Orders.label"));
}

}  // namespace v02_queries
