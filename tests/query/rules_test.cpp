// Rules and hops: their syntax, refusals, costs and place among the other features of a query.
#include "kith/query/rules.hpp"

#include "kith/query/observer.hpp"
#include "query/fleet.hpp"

namespace rules_test {

using namespace kith;

namespace {

bool says(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

// `n0` to `n<size - 1>`, each with a `Next` pair to the one after it.
struct Chain : Sandbox {
    static constexpr int size = 2000;

    Chain() {
        const Entity next = (*this)["Next"];
        for (int i = 1; i < size; ++i) world.relate(node(i - 1), next, node(i));
    }
    Entity node(int number) { return (*this)['n' + std::to_string(number)]; }
    // A budget that is ample for one walk along the chain, and far too small for one from each entity.
    Result<std::size_t> count_in_linear_time(const std::string& text) {
        return world.query<>(text)->try_count({.steps = 40 * size});
    }
};

const std::string step = "let Far($a, $b) = Next($a, $b); ";
const std::string left_linear = step + "let Far($a, $c) = Far($a, $b), Next($b, $c); ";
const std::string right_linear = step + "let Far($a, $c) = Next($a, $b), Far($b, $c); ";
const std::string doubling = step + "let Far($a, $c) = Far($a, $b), Far($b, $c); ";

// Each rule uses the one before it `uses` times.
std::string tower(int height, int uses) {
    std::string text = "let R0 = Ship; ";
    for (int level = 1; level < height; ++level) {
        text += "let R" + std::to_string(level) + " = ";
        for (int use = 0; use < uses; ++use) text += 'R' + std::to_string(level - 1) + ", ";
        text += ';';
    }
    return text + 'R' + std::to_string(height - 1);
}

}  // namespace

TEST_CASE_FIXTURE(Fleet, "an entity may be called let, and a rule may have any name") {
    world.add((*this)["Ajax"], (*this)["let"]);
    CHECK(ask("let") == Lines{"this=Ajax"});
    CHECK(ask("let ($x), Ship($x)") == Lines{"x=Ajax"});
    CHECK(ask("let `two words` = let; `two words`") == Lines{"this=Ajax"});
    CHECK(ask("let let = Health.value > 60; let") == Lines{"this=Bell"});
}

TEST_CASE_FIXTURE(Fleet, "a rule hides an entity as an id, but not as a target or the start of a field") {
    CHECK(ask("let Health = Health.value < 20; Health") == Lines{"this=Ajax"});
    CHECK(ask("let Ore = (Cargo, Ore); Ore") == Lines{"this=Bell", "this=Comet"});
}

TEST_CASE_FIXTURE(Fleet, "a rule adds no field, and its wildcards give each row once") {
    const std::string laden = "let Carries($s, $g) = Cargo($s, $g); ";
    for (const std::string& lets : {laden, laden + laden}) {
        CHECK(world.query<>(lets + "Ship, (Carries, $g), Health")->field_names() == Lines{"Ship", "Health"});
        CHECK(ask(lets + "(Carries, *)") == Lines{"this=Bell", "this=Comet"});
        CHECK(ask(lets + "Carries(_, _)") == Lines{"true"});
        CHECK(ask(lets + "Ship, ?(Carries, $g)") ==
              Lines{"this=Ajax", "this=Bell g=Ice", "this=Bell g=Ore", "this=Comet g=Ore"});
        CHECK(ask(lets + "(Carries, Ice) || Gunship") == Lines{"this=Ajax", "this=Bell"});
    }
}

TEST_CASE_FIXTURE(Fleet, "a rule means the same whichever arguments are given, also where || binds them") {
    const std::string first = "let First($s, $x) = Cargo($s, $x) || DockedTo($s, $x); ";
    for (const std::string& lets : {first, first + first}) {
        CHECK(ask(lets + "First(Ajax, $x)") == Lines{"x=Sol.Earth"});
        CHECK(ask(lets + "First($s, Sol.Mars)").empty());
        CHECK(ask(lets + "Planet($p), First($s, $p)") == Lines{"p=Sol.Earth s=Ajax"});
    }
}

TEST_CASE_FIXTURE(Fleet, "a rule of one variable is sought with up, as a tag is") {
    const std::string body = "let Body = Planet || Lit; ";
    for (const std::string& lets : {body, body + body}) {
        CHECK(ask(lets + "Body(up)") == Lines{"this=Sol.Earth", "this=Sol.Earth.Moon", "this=Sol.Mars"});
        CHECK(ask(lets + "Planet, !Body(up)") == Lines{"this=Vega"});
        CHECK(ask(lets + "Body(self|up)").size() == 5);
        CHECK(ask(lets + "Body(Sol.Earth.Moon|up)") == Lines{"true"});
    }
    CHECK(ask("let Reached = Lit; let Reached = Reached(up); Reached").size() == 4);
}

TEST_CASE_FIXTURE(Fleet, "a rule's body takes expressions, and the query's parameters") {
    const std::string weak = "let Weak($s) = Health.value($s) * 2 < @limit + 1; ";
    for (const std::string& lets : {weak, weak + weak}) {
        Query<> query = *world.query<>(lets + "Weak, Health.value > @floor");
        query.set_parameter("floor", 0);
        query.set_parameter("limit", 110);
        CHECK(query.count() == 2);
        query.set_parameter("limit", 30);
        CHECK(rows(query) == Lines{"this=Ajax"});
    }
    RuleSet rules{world};
    REQUIRE(rules.add(weak));
    CHECK(rules.query<>("Weak")->parameters() == Lines{"limit"});
    CHECK(rules.query<>("Ship")->parameters().empty());
}

TEST_CASE_FIXTURE(Fleet, "a rule may recur in a || that only tests") {
    CHECK(ask("let Bright = { (ChildOf, $p), Bright($p) } || Lit; Bright") ==
          Lines{"this=Sol", "this=Sol.Earth", "this=Sol.Earth.Moon", "this=Sol.Mars"});
}

TEST_CASE_FIXTURE(Fleet, "$this leaves out prefabs unless the query or a rule in use names the tag") {
    CHECK(ask("let Boat = Ship; Boat($x)").size() == 3);
    CHECK(ask("let Boat($s) = Ship($s); Boat($x)").size() == 4);
    CHECK(ask("let Boat = Ship; let Boat = Ship; Boat, Prefab") == Lines{"this=Frigate"});
    CHECK(ask("let Design = Ship, Prefab; Design") == Lines{"this=Frigate"});
    CHECK(ask("let Design = Ship, Prefab; Ship").size() == 3);
}

TEST_CASE_FIXTURE(Fleet, "rules without a clear meaning are refused, with the cause") {
    const std::pair<const char*, const char*> refusals[] = {
        {"let A = Ship, !A; A", "cannot use itself through '!'"},
        {"let A = Ship, !{ Health, B }; let B = A; Ship", "through '!'"},
        {"let A = Ship, ?A; A", "through '?'"},
        {"let A($a, $b) = A{2}($a, $b); (A, _)", "through hops"},
        {"let A($a, $b) = { A($a, $m), Cargo($m, $b) } || Cargo($a, $b); (A, _)", "write a 'let' for each"},
        {"let A($x, $y) = Ship($x); (A, _)", "$y of the head is bound by no term"},
        {"let A($x) = !Ship($x); A", "$x of the head is bound by no term"},
        {"let A = Ship($x); A", "$this of the head"},
        {"let A($x, $y) = Ship($x), ?Cargo($x, $y); (A, _)", "may be left unset"},
        {"let A($x, $y) = Cargo($x, $y) || Ship($x); (A, _)", "may be left unset"},
        {"let A = Ship; (A, $y)", "takes one entity"},
        {"let A($x, $y) = Cargo($x, $y); A", "takes two entities"},
        {"let A = Ship; let A($x, $y) = Cargo($x, $y); A", "an earlier 'let'"},
        {"let A($x, $y, $z) = Cargo($x, $y), Ship($z); Ship", "one variable or two"},
        {"let A($x.hull) = Ship($x); A", "lookup"},
        {"let A($x, $y) = Cargo($x, $y); A(up, Ore)", "no 'up'"},
        {"let A = Ship; A(cascade)", "no order"},
        {"let A = Ship; changed|A", "prefix"},
        {"let A = Lit(cascade); A", "no order"},
        {"let A = Shp; Ship", "unknown name 'Shp'"},
        {"let Hurt = Ship; Hurr", "did you mean 'Hurt'"},
        {"let A = Ship", "';' to end the rule"},
        {"let A Ship; A", "'=' and the terms"},
        {"let A = Ship;", "expected a term"},
        {"(Route{3,2}, $x)", "cannot end before it starts"},
        {"(Route{}, $x)", "a number of hops"},
        {"(Route{99999999999}, $x)", "32 bits"},
        {"Ship{1,2}", "need a relation and a target"},
        {"(Route{2}, Vega|self)", "takes no hops"},
        {"Cargo.tons{2}($this, Ore) > 1", "takes no hops"},
    };
    for (const auto& refused : refusals) {
        const std::string message = refusal(refused.first);
        CHECK_MESSAGE(says(message, refused.second), refused.first, ": ", message);
    }
}

TEST_CASE_FIXTURE(Fleet, "rules nest as deep as scopes do, and cost little even if writing them out would not") {
    CHECK(ask(tower(32, 1)).size() == 3);
    CHECK(*world.query<>(tower(32, 3))->try_count({.steps = 10'000}) == 3);
    CHECK(world.query<>(tower(33, 1)).error().code == ErrorCode::limit);
}

TEST_CASE_FIXTURE(Chain, "a recursive rule with one argument known finds only that entity's answers") {
    for (const std::string& lets : {left_linear, right_linear, doubling}) {
        CAPTURE(lets);
        CHECK(*count_in_linear_time(lets + "Far(n0, $x)") == size - 1);
        CHECK(*count_in_linear_time(lets + "Far($x, n1999)") == size - 1);
        CHECK(*count_in_linear_time(lets + "(Next, _), !Far($this, n1000)") == size - 1001);
        CHECK(count_in_linear_time(lets + "Far($x, $y)").error().code == ErrorCode::limit);
    }
}

TEST_CASE_FIXTURE(Chain, "many tests of hops against one entity come down to one search") {
    CHECK(*count_in_linear_time("(Next, _), !Next{10,}($this, n1999)") == 9);
    CHECK(*count_in_linear_time("(Next, _), !Next{10,1500}(n0, $this)") == 10 + 498);
    CHECK(*count_in_linear_time("(Next{2,}, _)") == size - 2);
}

TEST_CASE_FIXTURE(Chain, "a run that used up its budget leaves nothing behind") {
    for (const std::string& text : {left_linear + "Far(n0, $x)", std::string{"Next{1,5000}(n0, $x)"}}) {
        const Query<> query = *world.query<>(text);
        CHECK(!query.try_count({.steps = 100}));
        CHECK(query.count() == size - 1);
    }
}

TEST_CASE_FIXTURE(Fleet, "hops follow a symmetric relation both ways, and stand wherever a pair does") {
    Fleet& at = *this;
    world.add(at["Knows"], Symmetric);
    world.relate(at["Ajax"], at["Knows"], at["Bell"]);
    world.relate(at["Comet"], at["Knows"], at["Bell"]);
    CHECK(ask("Knows{2}(Ajax, $x)") == Lines{"x=Ajax", "x=Comet"});
    CHECK(ask("Knows{0}(Ajax, $x)") == Lines{"x=Ajax"});
    CHECK(ask("Planet, ?(Route{2}, $x)") ==
          Lines{"this=Sol.Earth x=Vega", "this=Sol.Mars x=Sol.Mars", "this=Vega x=Vega"});
    CHECK(ask("Route{2}(up, Vega)") == Lines{"this=Sol.Earth.Moon"});
    CHECK(ask("IsA{1,}(Gunship, $x)") == Lines{"x=Armed"});
}

TEST_CASE_FIXTURE(Fleet, "an entity without a pair is related to itself by a relation that instances inherit") {
    Fleet& at = *this;
    world.relate(at["Serves"], OnInstantiate, Inherit);
    world.relate(at["Near"], OnInstantiate, Inherit);
    world.add(at["Near"], Reflexive);
    const Lines themselves{"this=Ajax x=Ajax", "this=Bell x=Bell", "this=Comet x=Comet"};
    CHECK(ask("Ship, (Serves{0,1}, $x)") == themselves);
    CHECK(ask("Ship, (Near, $x)") == themselves);
    CHECK(ask("Planet, (Serves{0,1}, $x) |> count") == Lines{"result=3"});
    CHECK(ask("Planet, (Near, $x) |> count") == Lines{"result=3"});
}

TEST_CASE_FIXTURE(Fleet, "a loop sees each write and edit that bears on its rules") {
    const std::string hurt = "let Hurt($s) = Health.value($s) < 20; ";
    for (const std::string& lets : {hurt, hurt + hurt}) {
        const Query<const Health> query = *world.query<const Health>(lets + "Hurt");
        const auto visited = [&] {
            int count = 0;
            for (int run = 0; run < 3; ++run) query.each([&](const Health&) { ++count; });
            return count / 3;
        };
        int& value = world.get_mut<Health>((*this)["Bell"])->value;
        CHECK(visited() == 1);
        value = 5;
        CHECK(visited() == 2);
        value = 80;
        CHECK(visited() == 1);
    }
}

TEST_CASE_FIXTURE(Sandbox, "a change filter in a rule starts from the query's last run") {
    world.add(world.id<Health>(), Tracked);
    const Entity a = world.entity("a").set(Health{1}), b = world.entity("b").set(Health{2});
    const Query<> query = *world.query<>("let News = changed|Health; let News = added|Position; News");
    const auto news = [&] {
        Entities found;
        query.each([&](Entity entity) { found.push_back(entity); });
        return sorted(found);
    };
    CHECK(news() == Entities{a, b});
    CHECK(news().empty());
    world.set(b, Health{3});
    CHECK(news() == Entities{b});
}

TEST_CASE_FIXTURE(Fleet, "a query reads what its rules read") {
    const auto access = [&](std::string_view text) { return world.query<>(text)->access(); };
    const Entities health{world.id<Health>()};
    const auto own = access("let Hurt = Health.value < 20; let Laden = Cargo.tons($this, Ore) > 1; Hurt");
    CHECK(own.reads == health);
    CHECK(own.reads_elsewhere.empty());
    CHECK(!own.reads_any);
    CHECK(access("let Hurt = Health.value < 20; let A = Hurt; (DockedTo, $p), A($p)").reads_elsewhere == health);
    CHECK(access("let Hurt = Health.value($x) < 20, Ship; Hurt").reads_elsewhere == health);
    CHECK(world.query<Health>("(DockedTo{1,2}, $p)")->access().aliased_writes == health);
}

TEST_CASE_FIXTURE(Fleet, "an observed query takes neither rules nor hops") {
    CHECK(refused_naming(observe_matches(*world.query<>("let A = Ship; A"), {}), "rules or hops"));
    CHECK(refused_naming(observe_matches(*world.query<>("(Route{2}, Vega)"), {}), "rules or hops"));
}

TEST_CASE_FIXTURE(Chain, "explain shows how a rule was solved") {
    const std::string text = world.query<>(left_linear + "Far(n1990, $x)")->explain().text();
    CHECK_MESSAGE(says(text, "9  find $x by the rule Far(n1990, $x)"), text);
    CHECK(says(text, "9  solve Far for each first argument:"));
    CHECK(says(text, "8    derive Far from each new answer of Far:"));
    CHECK(says(world.query<>("Next{0,2}(n0, $x)")->explain().text(), "Next{0,2}(n0, $x)"));
}

TEST_CASE_FIXTURE(Fleet, "queries share a set of rules, and resolve only what they use") {
    RuleSet rules{world};
    REQUIRE(rules.add("let Hurt = Health.value < 20; let Icy = (Cargo, Ice);"));
    REQUIRE(rules.add("let Hurt = Icy;"));
    CHECK(rules.names() == Lines{"Hurt", "Icy"});
    CHECK(refused_naming(rules.add("let Fine = Ship; let Icy = Ship, !Hurt;"), "through '!'"));
    CHECK(refused_naming(rules.add("let Fine = Ship; Fine"), "expected 'let'"));
    CHECK(rules.text() == "let Hurt = Health.value < 20;\nlet Icy = (Cargo, Ice);\nlet Hurt = Icy;\n");

    const Query<> hurt = *rules.query<>("Hurt");
    CHECK(hurt.count() == 2);
    CHECK(rules.query<const Health>("let Hurt = Shielded; Hurt")->count() == 3);
    CHECK(rules.query<>("Icy")->text() == "let Icy = (Cargo, Ice); Icy");

    world.destroy((*this)["Ice"]);
    CHECK(hurt.count() == 1);
    CHECK(rules.query<>("Ship"));
    CHECK(refused_naming(rules.query<>("Hurt"), "in the rule Icy: unknown name 'Ice'"));
    CHECK(rules.remove("Hurt"));
    CHECK(!rules.remove("Hurt"));
    CHECK(hurt.count() == 1);
}

TEST_CASE_FIXTURE(Fleet, "the builder makes rules and hops") {
    RuleSet rules{world};
    REQUIRE(rules.add("let Hurt = Health.value < 20;"));
    const Var from{"from"}, to{"to"};
    const auto query = QueryBuilder{world}
                           .use(rules)
                           .let("Near", {from, to}, QueryBuilder{world}.with((*this)["Route"]).on(from, to).hops(2, 3))
                           .with(Operand::path("Hurt"))
                           .with<DockedTo>(from)
                           .with(Operand::path("Near"))
                           .on(from, to)
                           .build();
    CHECK(rows(*query) == Lines{"this=Ajax from=Sol.Earth to=Vega"});
    CHECK(ask(query->text()) == rows(*query));
    CHECK(!QueryBuilder{world}.let("a.b", {}, QueryBuilder{world}.with<Ship>()).with<Ship>().build());
}

TEST_CASE_FIXTURE(Fleet, "answers that would mislead get a warning that names the cure") {
    const auto warning = [&](std::string_view text) {
        std::string all;
        for (const QueryWarning& each : world.query<>(text)->warnings()) all += each.message;
        return all;
    };
    CHECK(says(warning("DockedTo(Ajax, $p) || DockedTo(Bell, $p)"), "not a union; write a 'let' for each"));
    CHECK(says(warning("let A($a, $b) = Cargo($a, $b) || DockedTo($a, $b); A($x, $y)"), "not a union"));
    CHECK(warning("Ship, Lit(Sol) || Lit(Vega)").empty());
    CHECK(warning("Planet($p), DockedTo(Ajax, $p) || DockedTo(Bell, $p)").empty());
    CHECK(warning("(Cargo, $x) || (DockedTo, $x)").empty());

    CHECK(says(warning("Planet($p), ?{ DockedTo($s, $p) } |> count by $p"), "write 'count $s'"));
    CHECK(says(warning("Ship, ?(Cargo, $good) |> count by $this"), "write 'count $good'"));
    CHECK(warning("Planet($p), ?{ DockedTo($s, $p) } |> count $s by $p").empty());
    CHECK(warning("Ship, ?(Cargo, $good) |> count by $good").empty());
    CHECK(warning("Ship, ?Health |> count").empty());

    CHECK(warning("Cargo(Bell, $x) |> sum Cargo.tons(Bell, $x)").empty());
    CHECK(says(warning("Cargo{1,2}(Bell, $x) |> sum Cargo.tons(Bell, $x)"), "roll_up"));
    for (const char* ship : {"Bell", "Comet"}) world.remove((*this)[ship], {world.id<Cargo>(), Any});
    world.add(world.id<Cargo>(), Transitive);
    CHECK(says(warning("Cargo(Bell, $x) |> sum Cargo.tons(Bell, $x)"), "roll_up"));
    CHECK(warning("Cargo(Bell, $x|self) |> sum Cargo.tons(Bell, $x)").empty());
    CHECK(warning("Cargo{0,}(Bell, $x), Cargo($x, $y|self) |> sum Cargo.tons($x, $y)").empty());

    CHECK(warning("Ship, (DockedTo, $at)").empty());
    CHECK(says(warning("Ship, !(DockedTo, $at)"), "only once"));
    CHECK(says(warning("let A($s) = DockedTo($s, $port), Planet($prot); A"), "did you mean '$port'"));
}

}  // namespace rules_test
