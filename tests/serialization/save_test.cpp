// What is saved comes back exactly, or the save says why not.
#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>
#include <limits>
#include <mutex>
#include <random>

#include "fixtures.hpp"

using namespace kith;
using namespace saved;

namespace save_test {

struct Secret {
    int key = 0;
};
struct Vault {
    std::vector<Secret> secrets;
};
KITH_REFLECT(Vault, secrets);

struct Guarded {
    std::mutex mutex;
    int count = 0;
};
KITH_REFLECT(Guarded, count);

class Colour {
public:
    Colour() = default;
    explicit Colour(bool red) : red_{red} {}
    [[nodiscard]] std::string name() const { return red_ ? "red" : "blue"; }
    static Result<Colour> named(const std::string& name) {
        if (name != "red" && name != "blue") return Error{ErrorCode::invalid, "no such colour"};
        return Colour{name == "red"};
    }

private:
    bool red_ = false;
};

}  // namespace save_test

using namespace save_test;

namespace {

Sample awkward_sample() {
    Sample sample{1e-12, 0.1F, UINT64_MAX, INT64_MIN, Stance::Wary, static_cast<Gear>(1 | 4 | 256)};
    sample.words = {"\"quoted\"", "naïve 東京 🚀", std::string{"a\0\n\\", 4}, ""};
    sample.bits = {true, false, true};
    sample.ends = {{{-0.0F, std::numeric_limits<float>::infinity()}, {1e-45F, std::numeric_limits<float>::max()}}};
    sample.maybe.emplace();
    sample.scores = {{"", {}}, {"a", {1, 2}}};
    sample.moods = {{-1, Stance::Wary}, {10, static_cast<Stance>(7)}};
    sample.path = {1, -2, 3};
    sample.more = {Sample{std::nan("")}, Sample{-std::numeric_limits<double>::infinity()}, Sample{5e-324}};
    return sample;
}

}  // namespace

TEST_CASE("values come back bit for bit, whenever their type is registered") {
    World world;
    const Sample sample = awkward_sample();
    world.entity("a").set(sample);
    const std::string text = save(world);

    World copy;
    SUBCASE("before the load") { copy.component<Sample>(); }
    SUBCASE("after the load") {}
    load(copy, text);
    CHECK(save(copy) == text);
    const Type& type = *copy.type(copy.component<Sample>());
    const Sample& loaded = *copy.get<Sample>(copy.lookup("a"));
    CHECK(type.equal(&loaded, &sample));
    CHECK(loaded.words == sample.words);
    CHECK(loaded.moods == sample.moods);
    CHECK(std::signbit(loaded.ends[0].x));
    CHECK(save(copy) == text);
}

TEST_CASE("every float comes back") {
    std::mt19937_64 random{1};
    World world;
    std::vector<float> floats;
    while (floats.size() < 20'000) {
        const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(random()));
        if (!std::isnan(value)) floats.push_back(value);
    }
    world.entity("a").set(floats);
    World copy;
    copy.component<std::vector<float>>();
    load(copy, save(world));
    CHECK(*copy.get<std::vector<float>>(copy.lookup("a")) == floats);
}

TEST_CASE("a file has one entity a line, in an order that shows no history") {
    World world;
    world.entity("b.y").relate(world.entity("R"), world.entity("b")).relate(world.entity("R"), world.entity("a"));
    world.entity("b.x").add(Disabled);
    CHECK(save(world) == R"({
  "kith": 1,
  "entities": [
    {"name":"R"},
    {"name":"a"},
    {"name":"b"},
    {"name":"x","parent":"b","tags":["Disabled"]},
    {"name":"y","parent":"b","pairs":{"R":["a","b"]}}
  ]
}
)");
    const std::string indented = save(world, {.indent = true});
    CHECK_MENTIONS(indented, "    {\n      \"name\": \"x\",\n      \"parent\": \"b\",\n");
    World copy;
    load(copy, indented);
    CHECK(save(copy) == save(world));
}

TEST_CASE("any name survives, also as the target of a pair with data") {
    const std::vector<std::string> names{"a.b",    "two words",  "42",     "#7",    "$x",
                                         "T<a,b>", "libstdc++6", "宇宙船", " lead", "(a,b)",
                                         "back\\", "ChildOf",    "f32",    "kith",  "\"\n"};
    World world;
    const EntityRef holder = world.entity("holder");
    for (int i = 0; const std::string& name : names) {
        const EntityRef named = world.spawn().set_name(name);
        world.spawn().child_of(named).set_name("Prefab").set(Aim{named});
        holder.set(named, Health{i++}).set(named.child("Prefab"), Health{-i});
    }
    World copy;
    copy.component<Health>();
    copy.component<Aim>();
    load(copy, save(world));
    for (int i = 0; const std::string& name : names) {
        const Entity named = copy.child({}, name);
        CHECK(copy.get<Health>(copy.lookup("holder"), named)->value == i++);
        CHECK(copy.get<Health>(copy.lookup("holder"), copy.child(named, "Prefab"))->value == -i);
        CHECK(copy.get<Aim>(copy.child(named, "Prefab"))->at == named);
    }
}

TEST_CASE("a deep chain is saved and loaded in linear space, without recursion") {
    constexpr std::size_t depth = 50'000;
    World world;
    Entity last = world.entity("top");
    for (std::size_t i = 0; i < depth; ++i) last = world.spawn().child_of(last).set_name("link");
    const std::string text = save(world);
    CHECK(text.size() < 150 * depth);
    World copy;
    REQUIRE(from_json(copy, text));
    CHECK(subtree_of(copy, copy.lookup("top")).size() == depth + 1);
    CHECK((save(copy) == text));
}

TEST_CASE("data without reflection fails the save by name, unless it is transient") {
    World world;
    world.entity("bank").set(Vault{});
    Result<std::string> text = to_json(world);
    REQUIRE_FALSE(text);
    CHECK_MENTIONS(text.error().message, "'bank': save_test.Vault.secrets: it has data but no reflection");
    world.component<Vault>().add(Transient);
    World copy;
    load(copy, save(world));
    CHECK(copy.ids(copy.lookup("bank")).empty());
}

TEST_CASE("text that is not UTF-8, and a value too deep to load, fail the save") {
    World world;
    Sample sample;
    sample.words = {"fine", "caf\xE9"};
    world.entity("a").set(sample);
    CHECK_MENTIONS(to_json(world).error().message, "Sample.words[1]: the text is not UTF-8");
    Sample deep;
    for (std::size_t i = 0; i < max_json_depth / 2; ++i) deep = Sample{.more = {deep}};
    world.entity("a").set(deep);
    CHECK(to_json(world).error().code == ErrorCode::limit);
}

TEST_CASE("a dead entity in a field is saved as null") {
    World world;
    const EntityRef gone = world.spawn();
    world.entity("a").set(Aim{gone});
    gone.destroy();
    world.entity("heir");
    CHECK_MENTIONS(save(world), R"({"at":null})");
}

TEST_CASE("a codec stores a type as another, and may refuse a value") {
    const auto describe = [](World& world) {
        world.component<Colour>("Colour").codec<std::string>([](const Colour& colour) { return colour.name(); },
                                                             &Colour::named);
    };
    World world;
    describe(world);
    world.entity("a").set(Colour{true});
    World plain;
    load(plain, save(world));
    CHECK(value_of(plain, "a", "Colour") == R"("red")");
    World copy;
    describe(copy);
    load(copy, save(plain));
    CHECK(copy.get<Colour>(copy.lookup("a"))->name() == "red");
    CHECK_MENTIONS(refusal(copy, file_of(R"({"name": "a", "components": {"Colour": "mauve"}})")).message,
                   "Colour: no such colour");
}

TEST_CASE("a type that cannot be moved is loaded in place") {
    World world;
    world.add<Guarded>(world.entity("a"));
    world.get_mut<Guarded>(world.lookup("a"))->count = 3;
    World copy;
    copy.component<Guarded>();
    load(copy, save(world));
    CHECK(copy.get<Guarded>(copy.lookup("a"))->count == 3);
}

TEST_CASE("a partial save keeps references to named outsiders, and drops those to unnamed ones") {
    World world;
    const EntityRef stranger = world.spawn();
    const EntityRef port = world.entity("Sol.Port").set(Health{1});
    const EntityRef ship = world.entity("Fleet.Red").add<Ship>().relate<Likes>(port).relate<Likes>(stranger);
    ship.set(Aim{stranger});
    world.spawn(Aim{ship}).child_of(ship);
    world.entity("Fleet.Blue");

    World copy;
    load(copy, save(world, {.only = subtree_of(world, ship)}));
    const Entity red = copy.lookup("Fleet.Red");
    CHECK(paths(copy, copy.targets(red, copy.lookup("saved.Likes"))) == "Sol.Port");
    CHECK(value_of(copy, "Fleet.Red", "saved.Aim") == R"({"at":null})");
    CHECK(value_of(copy, paths(copy, copy.children(red)), "saved.Aim") == R"({"at":"Fleet.Red"})");
    CHECK_FALSE(copy.lookup("Fleet.Blue"));
    CHECK_FALSE(copy.lookup("saved.Health"));
}

TEST_CASE("saving to a path replaces the file whole, or leaves it alone") {
    namespace fs = std::filesystem;
    const fs::path folder = fs::temp_directory_path() / ("kith-save-" + std::to_string(std::random_device{}()));
    fs::create_directory(folder);
    const std::string path = (folder / "world.json").string();
    World world;
    world.entity("first");
    REQUIRE(save_json(world, path));
    world.entity("second");
    REQUIRE(save_json(world, path));
    world.entity("third").set(Secret{});
    CHECK_FALSE(save_json(world, path));

    World copy;
    CHECK(load_json(copy, path)->created == 2);
    CHECK(save_json(copy, (folder / "missing" / "world.json").string()).error().code == ErrorCode::io);
    CHECK(save_json(copy, folder.string()).error().code == ErrorCode::io);
    CHECK(load_json(copy, folder.string()).error().code == ErrorCode::io);
    CHECK(fs::remove_all(folder) == 2);
}

TEST_CASE("a part has the relation of a pair whose unnamed target is there only as an ancestor") {
    World world;
    const EntityRef parent = world.spawn();
    const EntityRef child = world.spawn().child_of(parent);
    const EntityRef fan = world.entity("fan").relate<Likes>(parent);
    for (const std::vector<Entity>& chosen : {std::vector<Entity>{child, fan}, std::vector<Entity>{fan, child}}) {
        World copy;
        load(copy, save(world, {.only = chosen}));
        CHECK(copy.has(copy.lookup("fan"), {copy.lookup("saved.Likes"), copy.lookup(parent.path())}));
    }
}

TEST_CASE("a part that is everything gives the whole world's file") {
    World world;
    std::mt19937 random{7};
    std::vector<Entity> made{world.entity("root")};
    for (int i = 0; i < 300; ++i) {
        const EntityRef entity = world.spawn(Aim{made[random() % made.size()]});
        if (i % 10 != 0) entity.child_of(made[made.size() - 1 - random() % std::min<std::size_t>(made.size(), 3)]);
        if (i % 17 != 0) entity.set_name("a long shared prefix " + std::to_string(random()));
        made.push_back(entity);
    }
    std::vector<Entity> all = world.entities();
    std::ranges::shuffle(all, random);
    CHECK(save(world, {.only = all}) == save(world));
}

TEST_CASE("a type with many fields and constants is read by name, in any order") {
    std::string fields;
    std::string constants;
    std::string reversed;
    for (int i = 0; i < 100; ++i) {
        const std::string number = std::to_string(i);
        fields.append(i == 0 ? "" : ",").append(R"({"name":"f)").append(number).append(R"(","type":"E"})");
        constants.append(i == 0 ? "\"c" : ",\"c").append(number).append("\"");
        reversed.insert(
            0, std::string{"\"f"}.append(number).append("\":\"c").append(number).append(i == 0 ? "\"" : "\","));
    }
    World world;
    load(world, file_of(R"({"name":"T","fields":[)" + fields + R"(]}, {"name":"E","constants":[)" + constants +
                        R"(]}, {"name":"a","components":{"T":{)" + reversed + "}}}"));
    CHECK_MENTIONS(value_of(world, "a", "T"), R"("f0":"c0","f1":"c1",)");
    CHECK_MENTIONS(value_of(world, "a", "T"), R"("f98":"c98","f99":"c99"})");
}

TEST_CASE("a C++ type without a name keeps its id through a load, and a type registered later does not share it") {
    World world;
    const Entity type = world.component<Health>("Health");
    world.entity("a").set(Health{});
    world.set_name(type, "");
    const std::string text = save(world);
    World copy;
    const Entity loaded = load(copy, text).entity(world.label(type));
    CHECK(save(copy) == text);

    const Entity later = copy.component<Position>("Position");
    REQUIRE(later == type);
    CHECK(copy.label(loaded) == world.label(type));
    CHECK(copy.label(later) != copy.label(loaded));
    CHECK(copy.lookup('#' + std::to_string(copy.label(later))) == later);
}
