// Arithmetic, functions, null and parameters.
#include <array>
#include <limits>
#include <optional>

#include "kith/query/detail/shown_values.hpp"
#include "query/fleet.hpp"

namespace expressions_test {

struct Aim {
    std::optional<int> accuracy;
    std::optional<Velocity> lead;
    std::vector<int> shots;
    std::array<float, 3> at{};
};
KITH_REFLECT(Aim, accuracy, lead, shots, at);

struct Wide {
    std::int64_t low = 0;
    std::uint64_t high = 0;
    float share = 0;
};
KITH_REFLECT(Wide, low, high, share);

using namespace kith;

struct Range : Fleet {
    Range() {
        world.component<Aim>("Aim");
        world.component<Wide>("Wide");
        world.set((*this)["Ajax"], Aim{90, Velocity{}, {1, 2, 3}, {1, 2, 2}});
        world.set((*this)["Bell"], Aim{});
        world.set((*this)["Ajax"], Wide{INT64_MIN, UINT64_MAX, 0.1F});
    }

    /// The value of an expression for Ajax.
    std::string value(const std::string& expression) {
        return rows("Wide |> select " + expression + " as v").at(0).substr(2);
    }
};

TEST_CASE_FIXTURE(Range, "operators have their usual precedence") {
    CHECK(value("2 + 3 * 4") == "14");
    CHECK(value("(2 + 3) * 4") == "20");
    CHECK(value("20 - 5 - 3") == "12");
    CHECK(value("20 -5") == "15");
    CHECK(value("-Health.value % 4") == "-3");
    CHECK(value("Health.value % -4") == "3");
    CHECK(value("- -2 * -(1 + 2)") == "-6");
    CHECK(value("Health.value / 2") == "7.5");
    CHECK(value("7.5 % 2") == "1.5");
}

TEST_CASE_FIXTURE(Range, "integers stay exact while they fit 64 bits") {
    CHECK(value("Wide.high - 1") == "18446744073709551614");
    CHECK(value("Wide.high + Wide.low") == "9223372036854775807");
    CHECK(value("-Wide.low") == "9223372036854775808");
    CHECK(value("abs(Wide.low)") == "9223372036854775808");
    CHECK(value("Wide.low % -1") == "0");
    CHECK(value("4294967296 * 4294967295") == "18446744069414584320");
    CHECK(value("Wide.high + 1") == "1.84467e+19");
    CHECK(value("Wide.low - 1") == "-9.22337e+18");
    CHECK(ask("Wide.high - 1 < Wide.high, 9007199254740993 + 0 > 9007199254740992.0 + 0") == Lines{"this=Ajax"});
}

TEST_CASE_FIXTURE(Range, "null spreads through all but coalesce, and compares with nothing") {
    for (const char* null : {"1 / 0", "1 % 0", "1.5 / 0", "null + 1", "sqrt(-1)", "least(1, null)", "Cargo.tons * 2"})
        CHECK_MESSAGE(value(null) == "null", null);
    CHECK(value("coalesce(Cargo.tons, null, 4)") == "4");
    CHECK(ask("Aim.accuracy == null") == Lines{"this=Bell"});
    CHECK(ask("null != Aim.accuracy") == Lines{"this=Ajax"});
    CHECK(ask("Aim.accuracy != 5 || Aim.accuracy < null") == Lines{"this=Ajax"});
    CHECK(ask("Aim.lead == null") == Lines{"this=Bell"});
    CHECK(ask("Orders.target != null") == Lines{"this=Ajax"});
    CHECK(ask("Ship, ?(DockedTo, $p) |> where $p != Sol.Earth") == Lines{"this=Bell p=Sol.Mars"});
    CHECK(ask("Ship, ?(DockedTo, $p) |> where $p == null") == Lines{"this=Comet"});
    // In a term the component must be there; in a stage its absence is null.
    CHECK(ask("Ship, coalesce(Aim.accuracy, 0) == 0") == Lines{"this=Bell"});
    CHECK(ask("Ship |> where coalesce(Aim.accuracy, 0) == 0") == Lines{"this=Bell", "this=Comet"});
}

TEST_CASE_FIXTURE(Range, "each function gives its value") {
    world.entity("Vega").set(Position{3, 4});
    world.entity("Ajax").set(Position{0, 0});
    world.set((*this)["Bell"], Aim{.at = {0, 0, 0}});
    CHECK(value("floor(-2.5)") == "-3");
    CHECK(value("sqrt(Health.value + 1)") == "4");
    CHECK(value("greatest(1, 2.5, 2)") == "2.5");
    CHECK(value("least(\"b\", Orders.note)") == "Guard the iron");
    CHECK(value("greatest(Orders.stance, Wary)") == "Aggressive");
    CHECK(value("length(\"宇宙船\") * 10 + length(Aim.shots)") == "33");
    CHECK(value("name(Orders.target)") == "Comet");
    CHECK(value("distance(Position, Position(Vega))") == "5");
    CHECK(value("distance(Aim.at, Aim.at(Bell))") == "3");
    CHECK(value("distance(Position, Position(Bell))") == "null");
    CHECK(ask("Health($a), Health($b), $a < $b, name($a) != \"Bell\"") == Lines{"a=Ajax b=Bell", "a=Ajax b=Comet"});
}

TEST_CASE_FIXTURE(Range, "a component that is itself a list has a length, and an optional struct is only tested") {
    world.component<std::vector<int>>("Stops");
    world.set((*this)["Bell"], std::vector{4, 5, 6});
    CHECK(ask("length(Stops.value) == 3") == Lines{"this=Bell"});
    CHECK(says(refusal("Ship |> select length(Stops)"), "did you mean 'Stops.value'?"));
    CHECK(says(refusal("Aim.lead.x > 0"), "has the optional field 'lead', which a query cannot look inside"));
}

TEST_CASE_FIXTURE(Range, "the name of a function is still a name where a term ends with it") {
    world.relate((*this)["Ajax"], (*this)["distance"], (*this)["Bell"]);
    world.add((*this)["Bell"], (*this)["name"]);
    CHECK(ask("distance($a, $b), name($b)") == Lines{"a=Ajax b=Bell"});
    CHECK(ask("(Cargo.tons, Ore) > 10") == Lines{"this=Bell"});
    CHECK(ask("Ship |> select Health.value as n, 3 as m |> where n<20, m>2") == Lines{"n=15, m=3"});
}

TEST_CASE_FIXTURE(Range, "an expression that does not fit is refused with its cause") {
    const std::pair<const char*, const char*> mistakes[] = {
        {"Health.value + Orders.note > 1", "not a string"},
        {"Health.value + 1", "expected a comparison"},
        {"my-ship", "backticks"},
        {"(Health.value + 1 > 2", "expected ')'"},
        {"flor(Health.value) > 1", "did you mean 'floor'"},
        {"abs(Health.value, 1) > 1", "one argument"},
        {"least(1) > 1", "two arguments or more"},
        {"Aim.shots == null", "not optional"},
        {"Aim.shots > 1", "kind list"},
        {"distance(Position, Aim.at) < 1", "two numbers, and the other three"},
        {"distance(Health, Health) < 1", "two or three numbers"},
        {"coalesce(Orders.stance, Orders.note) == 1", "do not compare"},
        {"name(Health.value) == \"\"", "takes an entity"},
    };
    for (const auto& [text, cause] : mistakes) CHECK_MESSAGE(says(refusal(text), cause), std::string{text});
    CHECK(says(refusal(std::string(9000, '(') + "1"), "deeper than 32 brackets"));
    std::string chain = "Health.value";
    for (int i = 0; i < 64; ++i) chain += " + 1";
    CHECK(ask(chain + " == 79") == Lines{"this=Ajax"});
    CHECK(says(refusal(chain + " + 1 == 80"), "deeper than 64 operations"));
}

TEST_CASE_FIXTURE(Range, "an expression prints as it was meant") {
    for (const char* text : {
             "(Health.value + 5) * 2 >= 50 - (3 - @x)",
             "-(Health.value * 2) < -abs(Health.value) % -3",
             "distance(Aim.at, Aim.at($other)) < 1, Aim.accuracy != null",
             "Ship |> select Health.value / 2 as `two words`, $this |> where `two words` > 1 || $this == Ajax",
             "Ship |> count distinct Orders.note as as, sum Health.value by $this |> limit 1 by `as` |> offset 2",
         }) {
        CHECK(world.query<>(text)->text() == text);
    }
}

TEST_CASE_FIXTURE(Range, "a parameter changes without compiling again") {
    Query<> query = *world.query<>("Health.value < @low");
    CHECK(query.parameters() == Lines{"low"});
    CHECK(says(query.try_count({}).error().message, "@low has no value"));
    CHECK_THROWS_AS(static_cast<void>(query.count()), Error);
    query.set_parameter("low", 20);
    CHECK(rows(query) == Lines{"this=Ajax"});
    query.set_parameter("low", 55.5);
    CHECK(query.count() == 2);
    CHECK(says(query.try_set_parameter("low", "text").error().message, "do not compare"));
    CHECK(says(query.try_set_parameter("lwo", 1).error().message, "did you mean 'low'"));
    CHECK(query.count() == 2);
    query.set_parameter("low", {});
    CHECK(query.empty());
}

TEST_CASE_FIXTURE(Range, "a parameter means what a literal would in its place") {
    const auto count = [&](const char* text, const QueryCell& value) {
        Query<> query = *world.query<>(text);
        query.set_parameter("p", value);
        return query.count();
    };
    CHECK(count("Wide.share == @p, coalesce(abs(Wide.share), 0) == @p", 0.1) == 1);
    CHECK(count("Aim.accuracy == @p", {}) == 1);
    CHECK(count("Orders.stance == @p", "Aggressive") == 1);
    CHECK(count("Orders.stance == @p", Stance::Aggressive) == 1);
    CHECK(count("Orders.target == @p", "Comet") == 1);
    CHECK(count("Ship, $this != @p", (*this)["Bell"]) == 2);
    CHECK(count("Ship, $this ~= @p", "e") == 2);
    CHECK(count("let Weak = Health.value < @p; let Weak = Health.value > @p * 3; Weak", 20) == 2);
    CHECK(says(world.query<>("Orders.stance == @p")->try_set_parameter("p", "Warry").error().message, "'Wary'"));
}

TEST_CASE_FIXTURE(Range, "the builder makes expressions and stages") {
    const Operand health = Member{world.id<Health>(), "value"};
    const auto built =
        QueryBuilder{world}
            .where((health + 5) * 2, Compare::greater, -Operand::call(QueryFunction::abs, {health.of((*this)["Ajax"])}))
            .aggregates({{Aggregate::count, {}, "n"}, {Aggregate::max, health}}, {(health % 2).as("odd")})
            .filter(QueryBuilder{world}.where(Operand::path("n"), Compare::greater, 1))
            .select({Operand::path("odd"), Operand::null()})
            .build();
    CHECK(built->text() ==
          "(Health.value + 5) * 2 > -abs(Health.value(Ajax)) |> count as n, max Health.value by Health.value % 2 as "
          "odd |> where n > 1 |> select odd, null");
    CHECK(rows(*built) == Lines{"odd=1, null=null"});
}

TEST_CASE_FIXTURE(Range, "rows give the fields that are compared but not shown") {
    const Query<> query =
        *world.query<>("Orders, Orders.armed == true, Health.value < 20 |> sort Aim.accuracy, Health.value");
    CHECK(detail::compared_fields(query) == Lines{"Health.value", "Aim.accuracy"});
    Lines values;
    query.each(
        [&](Row row) { values = {text_of(detail::compared_value(row, 0)), text_of(detail::compared_value(row, 1))}; });
    CHECK(values == Lines{"15", "90"});
}

}  // namespace expressions_test
