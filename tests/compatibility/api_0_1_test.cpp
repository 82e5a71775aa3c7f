// A program written against the public API of version 0.1. Every later version must compile and pass it unchanged:
// put what a version adds in a file of its own.
#include <doctest/doctest.h>

#include <kith/kith.hpp>
#include <kith/relations/transfer.hpp>
#include <kith/systems/schedule.hpp>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unordered_set>
#include <vector>

namespace v01 {

struct Position {
    float x = 0, y = 0;
};
KITH_REFLECT(Position, x, y);
struct Health {
    int value = 0;
};
KITH_REFLECT(Health, value);
struct Road {
    double km = 0;
};
KITH_REFLECT(Road, km);
struct Route {
    kith::Buffer<int, 2> stops;
};
KITH_REFLECT(Route, stops);
enum class Stance { calm, wary };
KITH_REFLECT(Stance, calm, wary);
enum class Fit { radar = 1, warp = 2 };
KITH_REFLECT_FLAGS(Fit, radar, warp);
enum class Cargo { ore = 1 };
struct Size {
    int width = 0;
};
struct Serial {
    int number = 0;
};
struct Ship {};
struct Likes {};

using namespace kith;
using Entities = std::vector<Entity>;

TEST_CASE("0.1: values, results and the error handler") {
    const Entity null;
    CHECK((!null && null.bits() == 0 && null.index == 0 && null.generation == 0 && null < ChildOf));
    const Id pair = Pair{.relation = ChildOf, .target = IsA};
    CHECK((pair.is_pair() && pair.first == ChildOf && pair.second == IsA && pair == Id{ChildOf, IsA}));
    for (const Entity builtin :
         {ChildOf,       IsA,         Prefab,    Disabled,     Ordered,     Destroyed, Exclusive,
          Symmetric,     Transitive,  Reflexive, Acyclic,      Traversable, With,      OneOf,
          Final,         Inheritable, Singleton, Relationship, Target,      CanToggle, Partition,
          Sparse,        Shared,      Cleanup,   Tracked,      Transient,   OnDelete,  OnDeleteTarget,
          OnInstantiate, Remove,      Delete,    Panic,        Override,    Inherit,   DontInherit}) {
        CHECK(is_builtin(builtin));
    }

    World world;
    const Result<> refused = world.try_destroy(null);
    REQUIRE(!refused);
    const Error& error = refused.error();
    CHECK((error.code == ErrorCode::dead_entity && error.position.line == 0 && error.excerpt.empty()));
    std::ostringstream printed;
    printed << error;
    CHECK(printed.str() == error.text());
    world.set_error_handler([](const Error& misuse) { throw std::logic_error{misuse.message}; });
    CHECK_THROWS_AS(world.check(refused), std::logic_error);
    CHECK_THROWS_AS(world.fail(error), std::logic_error);
}

TEST_CASE("0.1: types") {
    World world;
    world.component<Size>("Size").field("width", &Size::width);
    world.component<Cargo>().constant("ore", Cargo::ore).flags();
    world.component<Serial>().codec<int>([](const Serial& s) { return s.number; }, [](int n) { return Serial{n}; });
    CHECK(world.name(world.constant(Stance::wary)) == "wary");
    CHECK(world.type(world.component<Fit>())->kind() == TypeKind::flags);

    const Type& size = *world.type(world.id<Size>());
    CHECK((size.size() == sizeof(Size) && size.alignment() == alignof(Size) && size.entity() == world.id<Size>()));
    CHECK((size.fields().size() == 1 && size.field("width")->type == &Type::of(Primitive::i32)));
    CHECK(kind_name(TypeKind::boolean) == "bool");

    const TypeSpec spec{.fields = {{"on", Primitive::boolean},
                                   {"sizes", FieldType::list(world.id<Size>())},
                                   {"trio", FieldType::array(Primitive::u8, 3)},
                                   {"note", FieldType::optional(Primitive::string)},
                                   {"stock", FieldType::map(Primitive::string, Primitive::f64)}}};
    const Entity made = *world.define("Made", spec);
    CHECK(world.type(made)->field("trio")->type->count() == 3);

    Route route{{1, 2}};
    route.stops.push_back(3);
    route.stops.erase(route.stops.begin());
    CHECK(world.spawn(route).get<Route>()->stops == Buffer<int, 2>{2, 3});
}

TEST_CASE("0.1: entities and components") {
    World world;
    const Entity health = world.component<Health>().add(CanToggle);
    const Entity e = world.spawn(Position{1, 2}, Ship{});
    world.add<Health>(e);
    world.set(e, Health{3});
    world.emplace<Position>(e, 4.0F, 5.0F);
    world.get_mut<Health>(e)->value += 1;
    CHECK((world.get<Health>(e)->value == 4 && world.has<Ship>(e) && world.owns<Position>(e) &&
           world.ids(e).size() == 3));
    const Health nine{9};
    world.set_raw(e, health, &nine);
    CHECK((world.get_raw(e, health) == world.get_raw_mut(e, health) && world.try_set_raw(e, health, &nine)));
    world.toggle<Health>(e, false);
    CHECK((!world.enabled<Health>(e) && world.try_toggle(e, health, true) && world.enabled(e, health)));
    world.remove<Ship>(e);
    world.remove(e, health);
    CHECK((world.try_add(e, health) && world.try_set(e, Health{1}) && world.try_remove(e, health) &&
           !world.has(e, health)));

    const Id ids[] = {health};
    const Entity second = *world.try_spawn(ids);
    CHECK((world.owners(health) == Entities{second} && world.spawn_many(3, Ship{}).size() == 3));
    world.set_singleton(Size{2});
    world.singleton_mut<Size>()->width += 1;
    CHECK(world.singleton<Size>()->width == 3);
    world.destroy(e);
    CHECK((!world.alive(e) && world.entities().size() == world.stats().entities && world.validate()));
}

TEST_CASE("0.1: relationships, names and handles") {
    World world;
    const EntityRef sol = world.entity("Sol");
    const EntityRef earth = world.try_entity("Sol.Earth")->add<Ship>().set(Health{1}).relate<Likes>(sol);
    const EntityRef mars = world.spawn().child_of(sol).set_name("Mars").set(earth, Road{7});
    CHECK((earth.path() == "Sol.Earth" && mars.name() == "Mars" && sol.child("Mars") == mars.entity() &&
           mars.parent() == sol));
    CHECK((world.lookup("Sol.Mars") == mars && world.lookup("#" + std::to_string(world.label(mars))) == mars));
    CHECK((world.id_text({ChildOf, sol}) == "(ChildOf,Sol)" && !world.try_set_name(mars, "Earth")));
    CHECK((earth.target<Likes>() == sol && earth.targets<Likes>().size() == 1 && !sol.sources<Likes>().empty()));
    CHECK((mars.get<Road>(earth)->km == 7 && mars.has<Road>(earth) && world.relations_to(sol).size() == 2));

    const Entities order{mars, earth};
    world.set_order(sol, ChildOf, order);
    CHECK(sol.children().to_vector() == order);
    CHECK((world.try_relate(mars, world.id<Likes>(), sol) && !earth.unrelate<Likes>().has({world.id<Likes>(), Any})));

    const EntityRef hull = world.prefab("Hull").set(Health{5});
    CHECK(world.spawn().is_a(hull).get<Health>()->value == 5);
    CHECK(clone(world, sol, {.children = true})->children().size() == 2);
    CHECK((relate_all(world, order, world.id<Likes>(), hull) && remove_all(world, {world.id<Likes>(), Any})));
    CHECK((destroy_all(world, world.id<Ship>()) && destroy_each(world, Entities{mars}) && !earth.alive()));
}

TEST_CASE("0.1: graphs") {
    World world;
    const Entity c = world.entity("a.b.c");
    const Entity b = world.parent(c);
    const Entity a = world.parent(b);
    CHECK((ancestors(world, c) == Entities{b, a} && descendants(world, a, ChildOf) == Entities{b, c}));
    const Graph tree{world, ChildOf, Direction::down};
    std::size_t depths = 0;
    const auto add_depth = [&](Entity, std::size_t depth) { return depths += depth, Walk::proceed; };
    tree.breadth_first(a, add_depth);
    tree.depth_first(a, add_depth);
    CHECK((depths == 6 && tree.reachable(b) == Entities{c} && tree.shortest_path(a, c).size() == 3));
    CHECK((*tree.topological_order() == Entities{a, b, c} && Graph{world, ChildOf}.lowest_common_ancestor(b, c) == b));

    world.set(a, b, Road{2});
    world.set(b, a, Road{3});
    const Graph roads{world, world.id<Road>()};
    const WeightedPath way = *roads.shortest_path(b, a, "km");
    CHECK(
        (way.length == 3 && way.entities == Entities{b, a} && roads.cycles() == roads.strongly_connected_components()));
}

TEST_CASE("0.1: commands, observers, snapshots and transfers") {
    World world;
    int heard = 0;
    const ObserverId observer = world.observe<Health>(Trigger::set, [&](const Event& event, const Health& health) {
        heard += health.value;
        event.commands.add<Ship>(event.entity);
    });
    const Entity root = world.entity("root");
    world.observe<Size>(Trigger::event, [&](const Event& event) { heard += event.origin != event.entity ? 100 : 0; },
                        {.entity = root});
    CHECK(observe_matches(world.query<Ship>(), {.enter = [&](const Event&) { heard += 1000; }}));

    Commands commands;
    const Entity planned = commands.spawn(Health{7});
    commands.relate(planned, ChildOf, root);
    commands.set_name(planned, "leaf");
    commands.emit(planned, Size{}, {.up = ChildOf});
    CHECK(commands.size() == 4);
    const FlushReport report = commands.flush(world);
    CHECK((heard == 1107 && report.applied == 4 && report.dropped == 0 && report.refused.empty()));
    world.unobserve(observer);

    Snapshot snapshot;
    CHECK((snapshot.empty() && snapshot.take(world)));
    commands.destroy(root);
    CHECK((commands.try_flush(world) && snapshot.restore(world) && world.alive(report.spawned[0])));

    World other;
    const TransferReport moved = *transfer(world, root, other, {.parent = other.entity("here")});
    CHECK((other.path(moved.entity(root)) == "here.root" && moved.moved.size() == 2 && transfer_all(other, world)));
}

TEST_CASE("0.1: queries") {
    World world;
    const Entity earth = world.entity("Earth").set(Position{1, 1});
    const Entity weak = world.spawn(Health{5}, Ship{}).relate<Likes>(earth);
    world.spawn(Health{50}, Ship{});

    auto all = world.query<Health, const Position*>();
    int sum = 0;
    all.each([&](Entity, Health& health, const Position* at) { sum += at ? 0 : health.value; });
    all.each_chunk([&](Chunk chunk, std::span<Health> health, std::span<const Position>) {
        for (std::size_t i = 0; i < chunk.size(); ++i) sum += health[i].value;
    });
    for (auto [row, health, at] : all) sum += health.value;
    all.order_by<Health>([](const Health& a, const Health& b) { return a.value < b.value; });
    CHECK((sum == 165 && all.count() == 2 && !all.empty() && all.first() == weak && all.matches(weak)));

    auto fond = *world.query("(v01.Likes, $place), v01.Position($place)", QueryLimits{.terms = 2});
    fond.bind("place", earth);
    fond.group_by(world.id<Likes>());
    fond.limit(1);
    CHECK(fond.try_each(Budget{.steps = 1000}, [&](Row row) {
        const QueryField field = row.field(row.field_count() - 1);
        CHECK((row.entity() == weak && row.var("place") == earth && row.group() == earth && field.source == earth));
    }));
    CHECK((*fond.try_count({}) == 1 && fond.explain().rows == 1 && !fond.explain().text().empty()));
    CHECK((fond.variables().size() == 2 && fond.field_names().size() == 2 && fond.warnings().empty() &&
           world.query(fond.text())));

    const auto total = *QueryBuilder{world}
                            .with<Ship>()
                            .without<Position>()
                            .where<Health>("value", Compare::greater, 1)
                            .with<Likes>(Var{"x"})
                            .optional()
                            .aggregate(Aggregate::sum, Member{world.id<Health>(), "value"})
                            .build();
    CHECK((total.has_result() && total.first([](Row row) { CHECK(row.result().signed_integer == 55); })));
}

Walk stop_at_once(Entity /*entity*/, std::size_t /*depth*/) { return Walk::stop; }

TEST_CASE("0.1: typed try_ forms, handles as keys, and plain functions") {
    World world;
    const Entity health = *world.try_component<Health>("Health");
    world.add(health, CanToggle);
    const EntityRef e = world.spawn();
    CHECK((world.try_add<Health>(e) && world.try_toggle<Health>(e, false) && !e.enabled<Health>()));
    CHECK(
        (e.toggle(health, true).enabled(health) && e.owns(health) && e.owns<Health>() && world.try_remove<Health>(e)));
    CHECK((world.try_relate<Likes>(e, e) && e.owns<Likes>(e) && world.owns<Likes>(e, e)));
    Graph{world, world.id<Likes>()}.breadth_first(e, stop_at_once);

    const Pair pair{world.id<Likes>(), e};
    CHECK((std::unordered_set<Entity>{e, e, health}.size() == 2 && std::unordered_set<Id>{pair, health}.size() == 2));
    CHECK((std::unordered_set<Pair>{pair}.contains(pair) && pair <= Pair{pair.relation, e}));
    Buffer<int, 2> numbers;
    CHECK((numbers.emplace_back(3) == 3 && numbers.front() == 3));
}

TEST_CASE("0.1: the rest of a query") {
    World world;
    const Entity earth = world.entity("Earth");
    world.spawn(Health{1}).relate<Likes>(earth);
    auto query = *world.query<const Health>("(v01.Likes, $place)");
    CHECK((query.try_bind("place", {}) && query.empty()));
    query.unbind("place");
    query.group_by<Likes>();
    std::size_t rows = 0;
    CHECK(query.try_each_row({}, [&](Row row) { rows += row.group() == earth ? 1 : 0; }));
    CHECK(query.try_each_chunk({}, [&](Chunk chunk, std::span<const Health>) { rows += chunk.size(); }));
    CHECK((rows == 2 && query.try_explain({}) && query_to_json(query) && &query.world() == &world));
    CHECK(type_to_json(world, *world.type(world.id<Health>())).starts_with(R"({"fields")"));
    CHECK(from_json(world, *to_json(world), {.keep_traits = true}));

    Schedule schedule{world};
    schedule.system("raise", world.query<const Health>("(v01.Likes, _)"))
        .serial()
        .writes(world.id<Health>())
        .each([&](Context& context, Entity entity, const Health&) {
            static_cast<Health*>(context.get_raw_mut(entity, world.id<Health>()))->value = 9;
        });
    schedule.tick();
    CHECK(world.get<Health>(query.first())->value == 9);
}

TEST_CASE("0.1: files") {
    World world;
    const Entity ship = world.entity("Ship").set(Health{5});
    CHECK(set_json(world, ship, world.id<Health>(), R"({"value": 6})"));
    CHECK(value_to_json(world, *world.type(world.id<Health>()), world.get<Health>(ship)) == R"({"value":6})");
    CHECK((json_string("a") == "\"a\"" && entity_to_json(world, ship) && query_to_json(*world.query("v01.Health"))));
    CHECK((entities_of(world.query<const Health>()) == subtree_of(world, ship) &&
           save_json(world, "api_0_1.json", {.indent = true})));

    World loaded;
    loaded.component<Size>("Size").field("width", &Size::width);
    const LoadOptions options{.renames = {{"v01.Health", "Size"}}, .version = 2, .migrate = [](Migration& old) {
                                  old.value<Size>()->width = 10 * *old.take<int>("value");
                              }};
    const LoadReport report = *from_json(loaded, *to_json(world, {.version = 1}), options);
    CHECK((report.format == FileFormat::kith && report.version == 1 && report.dropped.empty()));
    CHECK(loaded.get<Size>(loaded.lookup("Ship"))->width == 60);
    CHECK(load_json(world, "api_0_1.json")->created == 0);
}

TEST_CASE("0.1: systems") {
    World world;
    const Entity ship = world.spawn(Health{0}, Position{});
    ThreadPool pool{2};
    Schedule schedule{world, pool, {.parallel_from_seconds = 0}};
    schedule.group("fixed").fixed_step(0.5).add();
    schedule.system<Health>("heal").in("fixed").block_rows(64).each([](Health& health) { ++health.value; });
    schedule.system<Position>("move", "v01.Health").after("fixed").serial().each([](Context& context, Position& at) {
        at.x += static_cast<float>(context.delta());
    });
    schedule.system("mark").reads<Health>().after("move").main_thread().run([&](Context& context) {
        if (context.get<Health>(ship)->value == 2) context.commands().add<Ship>(ship);
    });
    schedule.system("never").before("move").run_if([] { return false; }).exclusive([&](World& w) { w.destroy(ship); });
    REQUIRE(schedule.build());
    schedule.tick(1.25);
    CHECK((world.has<Ship>(ship) && world.get<Position>(ship)->x == 1.25F && schedule.step_fraction("fixed") == 0.5));
    CHECK((schedule.times()[0].runs == 2 && schedule.dot() && schedule.try_tick()));
}

}  // namespace v01
