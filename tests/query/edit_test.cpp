// Edits by query.
#include <optional>

#include "query/fleet.hpp"

namespace edit_test {

struct Gauge {
    std::uint8_t level = 7;
    std::optional<int> mark;
    float share = 0;
};
KITH_REFLECT(Gauge, level, mark, share);

using namespace kith;

struct Yard : Fleet {
    Yard() { world.component<Gauge>("Gauge"); }

    std::size_t apply(std::string_view text) {
        const Result<std::size_t> count = edit(world, text);
        REQUIRE_MESSAGE(count, count.error().text());
        return *count;
    }
    std::string refused(std::string_view text) {
        const Result<std::size_t> count = edit(world, text);
        REQUIRE_MESSAGE(!count, text);
        return count.error().message;
    }
};

TEST_CASE_FIXTURE(Yard, "all rows and values are worked out before any edit") {
    CHECK(apply("Health($a), Health($b), $a < $b, $b != Comet |> set Health.value($a) = Health.value($b) "
                "|> set Health.value($b) = Health.value($a)") == 1);
    CHECK(rows("Ship |> sort $this |> limit 2 |> select Health.value") == Lines{"Health.value=80", "Health.value=15"});
    CHECK(apply("DockedTo($s, $p) |> remove DockedTo($s, *) |> add Lit($p, $s)") == 2);
    CHECK(ask("(DockedTo, *)").empty());
    CHECK(ask("Lit($p, $s)") == Lines{"p=Sol.Earth s=Ajax", "p=Sol.Mars s=Bell"});
}

TEST_CASE_FIXTURE(Yard, "set adds the component, and an observer sees each value once") {
    Lines seen;
    world.observe(Trigger::set, world.id<Gauge>(), [&](const Event& event) {
        const auto& gauge = *world.get<Gauge>(event.entity);
        seen.push_back(std::to_string(gauge.level) + ' ' + std::to_string(gauge.mark.value_or(-1)));
    });
    apply("Orders |> set Gauge.mark = Health.value * 2 / 3, Gauge.share = 1 / 3");
    apply("Orders |> set Gauge.mark = null, Gauge.level = 255, Orders.stance = Wary, Orders.target = Bell");
    CHECK(seen == Lines{"7 10", "255 -1"});
    CHECK(world.get<Gauge>((*this)["Ajax"])->share == 1.0F / 3);
    CHECK(ask("Orders.stance == Wary, Orders.target == Bell") == Lines{"this=Ajax"});
    for (const std::string stance : {"2.0", "coalesce(null, Aggressive)"}) {
        apply("Orders |> set Orders.stance = Passive |> set Orders.stance = " + stance);
        CHECK(ask("Orders.stance == Aggressive") == Lines{"this=Ajax"});
    }
}

TEST_CASE_FIXTURE(Yard, "set works on every kind of storage, and leaves a base alone") {
    for (const Id trait : {Id{Sparse}, Id{Shared}, Id{OnInstantiate, Inherit}}) {
        Yard yard;
        yard.world.add(yard.world.id<Gauge>(), trait);
        yard.world.set(yard["Frigate"], Gauge{.level = 1, .mark = 4});
        const Entity instance = yard.world.entity("Dart").is_a(yard["Frigate"]);
        yard.apply("Gauge |> set Gauge.level = Gauge.level + 1");
        CHECK(yard.world.get<Gauge>(instance)->level == 2);
        CHECK(yard.world.get<Gauge>(instance)->mark == 4);
        CHECK(yard.world.get<Gauge>(yard["Frigate"])->level == 1);
    }
    apply("(Cargo, $g) |> set Cargo.tons($this, $g) = Cargo.tons($this, $g) + 1");
    CHECK(rows("(Cargo, $g) |> sum Cargo.tons($this, $g)") == Lines{"result=58"});
}

TEST_CASE_FIXTURE(Yard, "an edit that fails in any row changes nothing") {
    CHECK(
        says(refused("Ship |> add Lit |> set Gauge.level = Health.value * 4"), "Gauge.level of 'Bell' is of type u8"));
    CHECK(says(refused("Ship |> set Health.value = Health.value / 2"), "'floor'"));
    CHECK(says(refused("Ship |> set Health.value = Cargo.tons"), "null"));
    CHECK(says(refused("Ship |> set Gauge.share = 1e300"), "cannot hold"));
    CHECK(!edit(world, "Ship |> set Health.value = 0 |> add (ChildOf, Bell)"));
    CHECK(says(refused("Ship |> set Orders.stance = 1.5"), "cannot hold 1.5"));
    CHECK(says(refused("Ship |> set Orders.target = \"Bel\""), "of no entity"));
    CHECK(!edit(world, "Ship |> delete", {.steps = 2}));
    CHECK(rows("Ship, !Lit, !Gauge, !(ChildOf, *) |> sum Health.value") == Lines{"result=150"});
}

TEST_CASE_FIXTURE(Yard, "unset variables and deleted entities are passed over") {
    CHECK(apply("Ship, ?(DockedTo, $p) |> add Damaged($p)") == 3);
    CHECK(ask("Planet, Damaged") == Lines{"this=Sol.Earth", "this=Sol.Mars"});
    CHECK(apply("(Cargo, $g) |> delete |> add Lit |> set Health.value = 1") == 3);
    CHECK(ask("Ship") == Lines{"this=Ajax"});
    apply("Planet, (ChildOf, $p) |> count as n by $p |> where n > 1 |> delete $p");
    CHECK(!world.lookup("Sol"));
}

TEST_CASE_FIXTURE(Yard, "edits stand last, and only in an edit") {
    CHECK(says(refusal("Ship |> delete"), "cannot edit"));
    CHECK(says(refused("Ship"), "an edit ends in"));
    CHECK(says(refused("Ship |> delete |> count"), "edits come last"));
    CHECK(says(refused("Ship |> add (Cargo, *)"), "wildcard"));
    CHECK(says(refused("Ship |> add !Lit"), "one plain id"));
    CHECK(says(refused("Ship |> set Health = 1"), "did you mean 'Health.value'"));
    CHECK(says(refused("Ship |> set Health.value = \"a\""), "cannot be set to a string"));
    CHECK(says(refused("Ship |> count |> delete"), "$this is gone"));
    world.query<Health>().each([&](Health&) { CHECK(!edit(world, "Ship |> delete")); });
}

TEST_CASE_FIXTURE(Yard, "an edit can be counted, given parameters and built") {
    Result<EditQuery> heal = QueryBuilder{world}
                                 .where<Health>("value", Compare::less, Operand::parameter("least"))
                                 .then_set(Member{world.id<Health>(), "value"}, Operand::parameter("least"))
                                 .then_add((*this)["Lit"])
                                 .then_remove(world.id<Cargo>(), Any)
                                 .build_edit();
    CHECK(heal->text() == "Health.value < @least |> set Health.value = @least |> add Lit |> remove (Cargo, *)");
    CHECK(!heal->apply());
    heal->set_parameter("least", 60);
    CHECK(heal->count() == 2);
    CHECK(*heal->apply() == 2);
    CHECK(*heal->apply() == 0);
    CHECK(ask("Ship, Lit, !(Cargo, _), Health.value == 60") == Lines{"this=Ajax", "this=Comet"});
}

}  // namespace edit_test
