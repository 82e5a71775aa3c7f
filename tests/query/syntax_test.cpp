// Text that is refused, text that is odd, and what is said about each.
#include "query/fleet.hpp"

namespace syntax_test {

using namespace kith;

TEST_CASE_FIXTURE(Fleet, "an error has its line, its column in characters and a caret") {
    const Error error = world.query<>("Ship,\n  `é`, Planet").error();
    CHECK(error.code == ErrorCode::unknown_name);
    CHECK(error.position.line == 2);
    CHECK(error.position.column == 3);
    CHECK(world.query<>("Orders.note == \"é\" Ship").error().excerpt ==
          "Orders.note == \"é\" Ship\n                   ^");
}

TEST_CASE_FIXTURE(Fleet, "a mistake is refused with its cause, and makes no entity") {
    const std::size_t entities = world.stats().entities;
    const std::pair<const char*, const char*> mistakes[] = {
        {"", "expected a term"},
        {"Helth", "did you mean 'Health'"},
        {"ship", "did you mean 'Ship'"},
        {"(DockedTo, Earth)", "did you mean 'Sol.Earth'"},
        {"Helth.value < 2", "did you mean 'Health'"},
        {"Health.valu < 2", "did you mean 'value'"},
        {"Health < 2", "did you mean 'Health.value'"},
        {"Orders.stance == Warry", "did you mean 'Wary'"},
        {"Ship && Planet", "joined by ','"},
        {"$x = Ajax", "did you mean '=='"},
        {"Ship | Planet", "joined by '||'"},
        {"[inn] Health", "expected 'in'"},
        {"Ship /* open", "'*/'"},
        {"Ship || !Planet", "cannot take '!'"},
        {"Ship(up DockedTo)", "neither Traversable nor Transitive"},
        {"Lit(desc)", "needs 'cascade'"},
        {"Health.value == \"low\"", "compares with a number"},
        {"Orders.armed < true", "'==' and '!=' only"},
        {"Health.value == Orders.note", "do not compare"},
        {"Ship |> sort result", "needs an aggregate"},
        {"Ship |> count |> sort $this", "gone after the aggregate"},
        {"Ship |> sum Orders.note", "number field"},
        {"changed|DockedTo($this, #0)", "matches no pair"},
        {"Ship\xff", "expected"},
    };
    for (const auto& mistake : mistakes) {
        const std::string message = refusal(mistake.first);
        CHECK_MESSAGE(says(message, mistake.second), mistake.first, ": ", message);
    }
    CHECK(world.stats().entities == entities);
}

TEST_CASE_FIXTURE(Fleet, "a pasted character that only looks like a space, a quote or a sign is named") {
    const std::string space = "\xC2\xA0";
    for (const std::string& text : {"Ship," + space + "Health", "Health.value" + space + "< 20",
                                    "Ship |>" + space + "count", "Health.value < 20" + space + "|> count"}) {
        CHECK_MESSAGE(says(refusal(text), "no-break space"), text);
    }
    CHECK(says(refusal("Orders.note == “hold the line”"), "straight double quotes"));
    CHECK(says(refusal("Health.value > −5"), "type '-'"));
    CHECK_FALSE(says(refusal("Orders.note == \"“hold”\", Helth"), "curly"));

    world.entity("No" + space + "Break");
    CHECK(world.query<>("No" + space + "Break"));
}

TEST_CASE_FIXTURE(Fleet, "a list of terms may end with one comma") {
    CHECK(ask("Ship, Health, ") == ask("Ship, Health"));
    CHECK(ask("Ship, !{ Orders, }, |> count") == ask("Ship, !{ Orders } |> count"));
    for (const char* text : {"Ship,,", ",", "Ship ||", "Ship, {,}"}) CHECK(says(refusal(text), "expected a term"));
}

TEST_CASE_FIXTURE(Fleet, "a built-in may have its path in flecs") {
    CHECK(ask("(flecs.core.ChildOf, Sol)") == Lines{"this=Sol.Earth", "this=Sol.Mars"});
    CHECK(ask("Planet, Lit(up flecs.core.ChildOf)") == Lines{"this=Sol.Earth", "this=Sol.Mars"});
    CHECK(says(refusal("flecs.core.Ship"), "unknown name"));
}

TEST_CASE_FIXTURE(Fleet, "the target of a OneOf or enum relation is looked for in its scope first") {
    world.entity("Eats").relate(OneOf, world.entity("Food"));
    world.entity("Apple");
    world.entity("Ajax").relate(world.lookup("Eats"), world.entity("Food.Apple"));
    world.entity("Bell").relate(world.lookup("Stance"), world.lookup("Stance.Wary"));
    CHECK(ask("(Eats, Apple)") == Lines{"this=Ajax"});
    CHECK(ask("Stance($this, Aggressive || Wary)") == Lines{"this=Bell"});
    CHECK(says(refusal("(DockedTo, Wary)"), "unknown name"));
}

TEST_CASE_FIXTURE(Fleet, "text past a limit is refused, and the limits can be changed") {
    std::string terms = "Ship";
    for (int i = 1; i < 256; ++i) terms += ", Ship";
    CHECK(ask(terms).size() == 3);
    CHECK(says(refusal(terms + ", Ship"), "more than 256 terms"));
    CHECK(world.query<>(terms + ", Ship", QueryLimits{.terms = 300}));
    CHECK(says(refusal(std::string(70'000, ' ') + "Ship"), "longer than"));

    std::string nested;
    for (int i = 0; i < 32; ++i) nested += "Planet || { ";
    CHECK(says(refusal("Ship, " + std::string(33, '{') + "Ship" + std::string(33, '}')), "nests deeper"));
    CHECK(ask(nested + "Ship" + std::string(32, '}')).size() == 6);
}

TEST_CASE_FIXTURE(Sandbox, "any name survives a query and its printed form") {
    const Entity holds = world.entity("Holds");
    for (const char* name :
         {"a.b", "two words", "42", "#7", "$x", "T<a,b>", "libstdc++6", "宇宙船", "up", "_", "a`\\"}) {
        const Entity target = world.spawn();
        world.set_name(target, name);
        const Entity holder = world.spawn().relate(holds, target);
        const std::string text = QueryBuilder{world}.with(holds, target).build()->text();
        CHECK_MESSAGE(world.query<>(text)->first() == holder, text);

        world.set(holder, target, Cargo{7});
        const std::string with_data = QueryBuilder{world}.with(world.id<Cargo>(), target).build()->text();
        int tons = 0;
        world.query<const Cargo>(with_data)->each([&](const Cargo& cargo) { tons += cargo.tons; });
        CHECK_MESSAGE(tons == 7, with_data);
    }
    CHECK(ask("(Holds, T<a,b>)").size() == 1);
    CHECK(ask("(Holds, a\\.b)").size() == 1);
}

TEST_CASE_FIXTURE(Fleet, "a variable used once and a cross product are warned of by name") {
    CHECK(world.query<>("Ship, (DockedTo, $p), Planet($p), (Cargo, $_any)")->warnings().empty());
    const std::vector<QueryWarning> warnings = world.query<>("(DockedTo, $planet), Planet($plant)")->warnings();
    REQUIRE(warnings.size() == 3);
    CHECK(warnings[0].variable == "planet");
    CHECK(warnings[0].position.column == 12);
    CHECK(says(warnings[1].message, "did you mean '$planet'"));
    CHECK(says(warnings[2].message, "cross product"));
}

TEST_CASE_FIXTURE(Fleet, "the builder makes the same query as text") {
    const auto built = QueryBuilder{world}
                           .with<Ship>()
                           .with<DockedTo>(Var{"p"})
                           .with(world.lookup("Lit"))
                           .on(Var{"p"})
                           .up()
                           .with<Cargo>(Any)
                           .optional()
                           .where<Health>("value", Compare::less, 20)
                           .or_else()
                           .where<Orders>("stance", Compare::equal, Stance::Wary)
                           .without(QueryBuilder{world}.where(Var{"p"}, Compare::contains, "mars"))
                           .sort(Var{"p"}, SortOrder::descending)
                           .build();
    CHECK(built->text() ==
          "Ship, (DockedTo, $p), Lit($p|up), ?(Cargo, *), Health.value < 20 || Orders.stance == 1, "
          "!{ $p ~= \"mars\" } |> sort $p desc");
    CHECK(rows(*built) == Lines{"this=Ajax p=Sol.Earth"});
    CHECK(!QueryBuilder{world}.optional().with<Ship>().build());
    CHECK(!QueryBuilder{world}.with<Ship>().or_else().build());
    CHECK(QueryBuilder{world}.with(Entity{}).build().error().code == ErrorCode::dead_entity);
}

TEST_CASE_FIXTURE(Fleet, "a field that misses the pair or the holder which the terms find is warned of") {
    const auto warning = [&](std::string_view text) {
        const std::vector<QueryWarning> warnings = world.query<>(text)->warnings();
        return warnings.empty() ? "" : warnings[0].message;
    };
    CHECK(says(warning("(Cargo, *) |> sum Cargo.tons"), "Cargo.tons($this, $target)"));
    CHECK(says(warning("(Cargo, *), Cargo.tons > 5"), "reads no pair"));
    CHECK(says(warning("Health(up) |> sort Health.value"), "not the holder"));
    CHECK(warning("(Cargo, $good) |> sum Cargo.tons($this, $good)").empty());
    CHECK(warning("Health, Health(up), Health.value < Health.value(up)").empty());
}

}  // namespace syntax_test
