// Fields of the standard library's types that have no kind of their own in a file.
#include <doctest/doctest.h>

#include <kith/kith.hpp>
#include <memory>
#include <set>
#include <tuple>
#include <unordered_set>
#include <variant>

namespace standard_types_test {

using namespace kith;

struct Link {
    Entity to;
    std::unique_ptr<Link> next;
};
KITH_REFLECT(Link, to, next);

struct Idle {};

struct Bag {
    std::pair<Entity, float> pair;
    std::tuple<int, Idle, std::string, Entity> tuple;
    std::vector<std::variant<std::monostate, int, Entity, std::unique_ptr<Link>>> choices;
    std::set<int> numbers;
    std::set<Entity> friends;
    std::multiset<std::pair<int, Entity>> bids;
    std::unordered_set<std::string> words;
    std::unique_ptr<Link> chain;
    std::unique_ptr<Entity> nobody;
};
KITH_REFLECT(Bag, pair, tuple, choices, numbers, friends, bids, words, chain, nobody);

Bag bag_of(Entity a, Entity b) {
    Bag bag{{a, 1.5F}, {7, {}, "x", b}, {}, {10, 2, 1}, {a, b}, {{1, a}, {1, a}, {1, b}}, {"c", "a", "b"}};
    bag.choices.emplace_back();
    bag.choices.emplace_back(3);
    bag.choices.emplace_back(Entity{});
    bag.choices.emplace_back(std::make_unique<Link>(Link{b, nullptr}));
    bag.chain = std::make_unique<Link>(Link{a, std::make_unique<Link>(Link{b, nullptr})});
    return bag;
}

const Type& bag_type(World& world) { return *world.type(world.component<Bag>().entity()); }

TEST_CASE("pairs, tuples, variants, sets and owning pointers save without a codec") {
    World world;
    const Entity b = world.entity("B");
    const Entity a = world.entity("A");
    const Bag* bag = world.get<Bag>(world.entity("E").set(bag_of(a, b)));
    CHECK(value_to_json(world, bag_type(world), bag) ==
          R"({"pair":{"first":"A","second":1.5},"tuple":{"0":7,"2":"x","3":"B"},"choices":[)"
          R"({"0":true,"1":null,"2":null,"3":null},{"0":null,"1":3,"2":null,"3":null},)"
          R"({"0":null,"1":null,"2":[null],"3":null},{"0":null,"1":null,"2":null,"3":[{"to":"B","next":null}]}],)"
          R"("numbers":[1,2,10],"friends":["A","B"],)"
          R"("bids":[{"first":1,"second":"A"},{"first":1,"second":"A"},{"first":1,"second":"B"}],)"
          R"("words":["a","b","c"],"chain":{"to":"A","next":{"to":"B","next":null}},"nobody":null})");
    const std::string saved = world.check(to_json(world));

    for (const bool registers_first : {true, false}) {
        World other;
        if (registers_first) other.component<Bag>();
        other.check(from_json(other, saved));
        CHECK(other.check(to_json(other)) == saved);
        const Type& type = bag_type(other);
        const Bag expected = bag_of(other.lookup("A"), other.lookup("B"));
        CHECK(type.equal(other.get<Bag>(other.lookup("E")), &expected));
        CHECK(other.check(to_json(other)) == saved);
    }
}

TEST_CASE("the standard's types compare, hash and have their entities replaced by content") {
    World world;
    const Type& type = bag_type(world);
    const Entity a = world.entity("A");
    const Entity b = world.entity("B");
    const Bag expected = bag_of(b, a);
    Bag bag = bag_of(a, b);
    CHECK_FALSE(type.copyable());
    CHECK_FALSE(type.equal(&bag, &expected));
    type.map_entities(&bag, [&](Entity entity) { return entity == a ? b : a; });
    bag.words.rehash(1000);
    CHECK(bag.bids == expected.bids);
    CHECK(bag.friends == expected.friends);
    CHECK(type.equal(&bag, &expected));
    CHECK(type.hash(&bag) == type.hash(&expected));

    using Change = void (*)(Bag&);
    for (const Change change : std::initializer_list<Change>{
             [](Bag& it) { it.choices[0] = 0; }, [](Bag& it) { it.chain->next->to = {}; },
             [](Bag& it) { it.numbers = {1, 2, 11}; }, [](Bag& it) { std::get<2>(it.tuple) = "y"; }}) {
        Bag changed = bag_of(b, a);
        change(changed);
        CHECK_FALSE(type.equal(&changed, &expected));
        CHECK(type.hash(&changed) != type.hash(&expected));
    }
}

TEST_CASE("a variant takes exactly one alternative") {
    using Choice = std::variant<int, std::string>;
    World world;
    const Entity id = world.component<Choice>().entity();
    const Entity e = world.spawn(Choice{4});
    CHECK_FALSE(set_json(world, e, id, R"({"0": 1, "1": "x"})"));
    CHECK_FALSE(set_json(world, e, id, R"({"0": null, "1": null})"));
    CHECK(std::get<int>(*world.get<Choice>(e)) == 4);
    REQUIRE(set_json(world, e, id, R"({"1": "x"})"));
    CHECK(std::get<std::string>(*world.get<Choice>(e)) == "x");
    CHECK_FALSE(world.define("Other", {.alias = id}));
}

struct Shape {
    virtual ~Shape() = default;
};

TEST_CASE("a pointer to a base is not saved as if it were the whole") {
    World world;
    world.spawn(std::make_unique<Shape>());
    const Result<std::string> saved = to_json(world);
    REQUIRE_FALSE(saved);
    CHECK(saved.error().message.find("no reflection") != std::string::npos);
}

TEST_CASE("fields or a codec of the user's replace those that kith found") {
    using Span = std::pair<int, int>;
    using Digits = std::set<char>;
    World world;
    const Entity span = world.component<Span>().field("from", &Span::first).field("to", &Span::second).entity();
    const Entity digits =
        world.component<Digits>()
            .codec<std::string>([](const Digits& set) { return std::string(set.begin(), set.end()); },
                                [](const std::string& text) { return Digits(text.begin(), text.end()); })
            .entity();
    const Span one_span{1, 2};
    const Digits some_digits{'2', '1'};
    CHECK(value_to_json(world, *world.type(span), &one_span) == R"({"from":1,"to":2})");
    CHECK(value_to_json(world, *world.type(digits), &some_digits) == R"("12")");
}

}  // namespace standard_types_test
