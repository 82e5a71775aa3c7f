// Applying, joining, writing and reading deltas.
#include <cmath>
#include <limits>

#include "changes/components.hpp"
#include "changes/support.hpp"
#include "kith/relations/transaction.hpp"
#include "kith/serialization/detail/read_file.hpp"

namespace delta_test {

using namespace changes_support;

namespace {

const std::string health =
    R"({"name": "Health", "fields": [{"name": "value", "type": "i32"}, {"name": "max", "type": "i32"}]},)";

std::string wasp_with(const std::string& value) {
    return file_of(health + R"({"name": "Wasp", "components": {"Health": )" + value + "}}");
}

std::string contents_of(const std::string& file) {
    const auto bytes = unwrapped(detail::files::read_file(KITH_SOURCE_DIR "/tests/" + file));
    return {bytes.data(), bytes.size()};
}

// The file that a delta makes of another, or its refusal, which must have changed nothing and told no observer.
std::string outcome_of(const Delta& delta, const std::string& file) {
    World world;
    delta.reserve_labels(world);
    unwrapped(from_json(world, file));
    const std::string before = saved(world);
    int events = 0;
    std::vector<ObserverId> observers;
    for (const Trigger trigger : {Trigger::add, Trigger::set, Trigger::remove}) {
        for (const Id id : {Id{Any}, Id{Any, Any}})
            observers.push_back(world.observe(trigger, id, [&](const Event&) { ++events; }));
    }
    const Result<> applied = delta.apply(world);
    for (const ObserverId observer : observers) world.unobserve(observer);
    REQUIRE(message_of(world.validate()) == "");
    if (applied) return saved(world);
    CHECK(saved(world) == before);
    CHECK(events == 0);
    return applied.error().message;
}

void check_both_ways(const std::string& before, const std::string& after) {
    const Delta delta = diff_of_files(before, after);
    for (const Delta& form : {delta, through_json(delta), through_bytes(delta)}) {
        CHECK(outcome_of(form, before) == resaved(after));
        CHECK(outcome_of(form.inverted(), after) == resaved(before));
    }
}

Delta written(const std::string& members) {
    return unwrapped(Delta::from_json(R"({"kith_delta": 1, )" + members + '}'));
}

}  // namespace

TEST_CASE("a delta checks and writes only the fields that it changes") {
    const Delta delta = diff_of_files(wasp_with(R"({"value": 8, "max": 9})"), wasp_with(R"({"value": 5, "max": 9})"));
    for (const Delta& form : {delta, through_json(delta), through_bytes(delta)}) {
        CHECK(outcome_of(form, wasp_with(R"({"value": 8, "max": 70})")) ==
              resaved(wasp_with(R"({"value": 5, "max": 70})")));
        CHECK(outcome_of(form, wasp_with(R"({"value": 7, "max": 9})")) ==
              R"(the world is not in the delta's old state: "Health.value" of "Wasp" is 7, not 8)");
        CHECK(mentions(outcome_of(form, file_of(health + R"({"name": "Wasp"})")), R"("Wasp" lacks "Health")"));
        CHECK(mentions(outcome_of(form, file_of(health + R"({"name": "Bee"})")), R"("Wasp" does not exist)"));
    }
}

TEST_CASE("a delta is refused for what a direct edit would be") {
    const std::string world = file_of(R"(
        {"name": "Dock", "tags": ["Exclusive"]}, {"name": "Wed", "tags": ["Symmetric"]}, {"name": "Likes"},
        {"name": "Leaf", "tags": ["Final"]}, {"name": "Clock", "tags": ["Singleton"]},
        {"name": "A", "pairs": {"Dock": ["B"], "Wed": ["B"], "Likes": ["B", "Leaf"]}}, {"name": "B"},
        {"name": "C", "parent": "A"}, {"name": "C"}, {"id": 7})");
    const std::pair<const char*, const char*> cases[] = {
        {R"m({"entity": "A", "add": "(Dock,Leaf)"})m", "Exclusive"},
        {R"m({"entity": "A", "add": "(Wed,Leaf)"})m", "lacks its other end"},
        {R"m({"entity": "A", "remove": "(Wed,B)"})m", "lacks its other end"},
        {R"m({"entity": "A", "add": "(IsA,Leaf)"})m", "Final"},
        {R"m({"entity": "A", "add": "Clock"})m", "Singleton"},
        {R"m({"entity": "A", "add": "(ChildOf,A.C)"})m", "cycle"},
        {R"m({"entity": "A.C", "remove": "(ChildOf,A)"})m", "two entities would be named 'C'"},
        {R"m({"entity": "Likes", "add": "Exclusive"})m", "two targets"},
        {R"m({"entity": "Wed", "add": "Acyclic"})m", "clash"},
        {R"m({"entity": "Prefab", "add": "B"})m", "built-in"},
        {R"m({"entity": "ChildOf", "remove": "Exclusive"})m", "built in"},
        {R"m({"entity": "A", "add": "B", "off": true})m", "CanToggle"},
        {R"m({"entity": "#7", "add": "Destroyed"})m", "Cleanup"},
    };
    for (const auto& [change, cause] : cases) {
        const std::string outcome = outcome_of(written(R"("changes": [)" + std::string{change} + ']'), world);
        CHECK_MESSAGE((mentions(outcome, cause) && !outcome.starts_with('{')), change, outcome);
    }
    CHECK(mentions(outcome_of(written(R"("entities": [{"old": "Leaf"}])"), world), "would take away"));
    CHECK(mentions(outcome_of(written(R"("entities": [{"new": "#7"}])"), world), "the id 7 is taken"));
    CHECK(mentions(outcome_of(written(R"("entities": [{"new": "B"}])"), world), "two entities would be named 'B'"));
}

TEST_CASE("a delta may change the types and traits of ids that are in use") {
    const auto world = [](const std::string& definition, const std::string& value) {
        return file_of(R"({"name": "T", )" + definition +
                       R"(}, {"name": "Outer", "fields": [{"name": "t", "type": "T"}]},
            {"name": "Menu", "order": {"T": ["B", "A"]}},
            {"name": "A", "components": {"T": )" +
                       value + R"m(, "(T,Menu)": )m" + value + R"(, "Outer": {}}},
            {"name": "B", "pairs": {"T": ["Menu"]}})");
    };
    const std::string plain = world(R"("alias": "i32")", "3");
    check_both_ways(plain, world(R"("alias": "i32", "tags": ["Sparse"])", "3"));
    check_both_ways(plain, world(R"("alias": "i32", "tags": ["Partition", "Exclusive"])", "4"));
    check_both_ways(plain, world(R"("alias": "string")", R"("three")"));
    check_both_ways(plain, world(R"("fields": [{"name": "more", "type": "T", "list": true}])", R"({"more": [{}]})"));
    check_both_ways(file_of(R"({"name": "T"}, {"name": "A", "tags": ["T"]})"),
                    file_of(R"({"name": "T", "constants": ["On"]}, {"name": "A", "tags": ["T"]})"));
}

TEST_CASE("any name and any id survive a delta") {
    const std::string names = file_of(R"m({"name": "a.b"}, {"name": "#@0"}, {"name": "f32", "alias": "u8"},
        {"name": "Prefab", "tags": ["Prefab", "kith.Prefab"]}, {"name": "T<a,b", "fields": [{"name": "n", "type": "\\f32"}]},
        {"name": " (x)", "pairs": {"T<a\\,b": ["a\\.b", "\\#@0"]}}, {"id": 0}, {"name": "kith"},
        {"name": "Sparse", "parent": "kith"}, {"id": 1000513}, {"name": "Named", "id": 1000512})m");
    check_both_ways(file_of(R"({"name": "P"}, {"name": "Q"}, {"name": "Named"})"), names);
    check_both_ways(file_of(R"({"id": 5}, {"name": "A", "id": 6})"), file_of(R"({"id": 6}, {"name": "A", "id": 5})"));
}

TEST_CASE("a deep chain gives a delta of linear size") {
    World world;
    Recorder recorder{world};
    Entity parent;
    constexpr std::size_t depth = 1000;
    for (std::size_t level = 0; level < depth; ++level) {
        const Entity link = world.spawn();
        if (parent) world.relate(link, ChildOf, parent);
        world.set_name(link, "a link");
        parent = link;
    }
    const std::string text = unwrapped(diff_of_files(file_of(""), saved(world)).to_json());
    CHECK(text.size() < 500 * depth);
    CHECK(outcome_of(unwrapped(Delta::from_json(text)), file_of("")) == saved(world));
    CHECK(unwrapped(recorder.take()).inverted().apply(world));
    CHECK(world.stats().entities == 0);
}

TEST_CASE("a delta reaches C++ types exactly, with its entities mapped") {
    World server;
    World client;
    server.component<Hold>("Hold");
    server.entity("Wasp").set(Hold{.order = 4, .log = {0.0F}});
    client.component<Hold>("Hold");
    client.entity("Bystander");
    unwrapped(from_json(client, saved(server)));
    Recorder recorder{server};

    const Entity bank = server.entity("Bank");
    server.set(server.lookup("Wasp"), Hold{{{bank, std::numeric_limits<float>::quiet_NaN()}}, "hold fire", {-0.0F}});
    const Delta delta = unwrapped(recorder.take());
    for (const Delta& form : {delta, through_json(delta), through_bytes(delta)}) {
        REQUIRE(message_of(form.apply(client)) == "");
        const Hold& hold = *client.get<Hold>(client.lookup("Wasp"));
        CHECK(std::isnan(hold.debts.at(client.lookup("Bank"))));
        CHECK(std::get<std::string>(hold.order) == "hold fire");
        CHECK(std::signbit(hold.log.at(0)));
        REQUIRE(message_of(form.inverted().apply(client)) == "");
    }
}

TEST_CASE("a transaction takes an applied delta back") {
    const std::string before = contents_of("serialization/data/version1.json");
    World world;
    unwrapped(from_json(world, before));
    Transaction transaction{world};
    REQUIRE(unwrapped(Delta::from_json(contents_of("changes/data/version1.delta.json"))).apply(world));
    transaction.rollback();
    CHECK(saved(world) == resaved(before));
    CHECK(world.validate());
}

TEST_CASE("joined deltas fold their fields, and one that does not follow is refused") {
    const std::string states[] = {wasp_with(R"({"value": 1, "max": 5})"), wasp_with(R"({"value": 2, "max": 5})"),
                                  wasp_with(R"({"value": 2, "max": 6})"), file_of(health + R"({"name": "Wasp"})")};
    const auto step = [&](int from, int to) { return through_json(diff_of_files(states[from], states[to])); };
    CHECK(lines_of(unwrapped(step(0, 1).then(step(1, 2)))) == "Wasp|Health.value|1|2\nWasp|Health.max|5|6\n");
    CHECK(lines_of(unwrapped(step(0, 1).then(step(1, 3)))) == "Wasp|Health|{\"value\":1,\"max\":5}|\n");
    CHECK(lines_of(unwrapped(step(3, 1).then(step(1, 2)))) == "Wasp|Health||{\"value\":2,\"max\":6}\n");
    CHECK(unwrapped(step(0, 2).then(step(2, 0))).empty());
    CHECK(mentions(message_of(step(0, 3).then(step(0, 1))), R"(they disagree on "Health" of "Wasp")"));
}

TEST_CASE("a value without reflection is refused by name") {
    World world;
    const World empty;
    world.component<Unreflected>("Secret");
    const Entity wasp = world.entity("Wasp");
    Recorder recorder{world};
    world.set(wasp, Unreflected{});
    const Delta delta = unwrapped(recorder.take());
    for (const std::string& message :
         {message_of(delta.to_json()), message_of(delta.to_binary()), message_of(diff(empty, world))})
        CHECK_MESSAGE((mentions(message, "Wasp") && mentions(message, "Secret")), message);
}

TEST_CASE("every release reads the deltas of format version 1") {
    const std::string before = contents_of("serialization/data/version1.json");
    const std::string after = resaved(contents_of("changes/data/version1.patched.json"));
    CHECK(outcome_of(unwrapped(Delta::from_json(contents_of("changes/data/version1.delta.json"))), before) == after);
    CHECK(outcome_of(unwrapped(Delta::from_bytes(contents_of("changes/data/version1.delta"))), before) == after);
}

TEST_CASE("bytes that are cut or altered anywhere are refused") {
    const std::string bytes = contents_of("changes/data/version1.delta");
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        std::string altered = bytes;
        altered[at] = static_cast<char>(altered[at] ^ 1);
        REQUIRE_FALSE(Delta::from_bytes(altered));
        REQUIRE_FALSE(Delta::from_bytes(bytes.substr(0, at)));
    }
}

TEST_CASE("JSON that is no delta is refused with its cause") {
    const std::pair<const char*, const char*> cases[] = {
        {R"("chnges": [])", R"(did you mean "changes")"},
        {R"("changes": [{"entity": "A"}])", "give one of"},
        {R"("changes": [{"entity": "A", "add": "T", "value": 1}])", "no type"},
        {R"("changes": [{"entity": "A", "add": "T"}, {"entity": "A", "add": "T"}])", "twice"},
        {R"("changes": [{"entity": "#@3", "add": "T"}])", "record's number"},
        {R"("entities": [{"old": "A"}, {"old": "A"}])", "two entities"},
        {R"("entities": [{"old": "#@0.A"}])", "its own ancestor"},
        {R"("entities": [{"old": "A"}], "changes": [{"entity": "#@0", "add": "T"}])", "which lacks it"},
        {R"("types": [{"type": "T", "alias": "T"}])", "contains itself"},
        {R"("types": [{"type": "T", "alias": "u8"}], "changes": [{"entity": "A", "add": "T", "value": 256}])", "256"},
    };
    for (const auto& [members, cause] : cases) {
        const std::string message = message_of(Delta::from_json(R"({"kith_delta": 1, )" + std::string{members} + '}'));
        CHECK_MESSAGE(mentions(message, cause), members, message);
    }
    CHECK(mentions(message_of(Delta::from_json(R"({"kith_delta": 2})")), "version"));
}

}  // namespace delta_test
