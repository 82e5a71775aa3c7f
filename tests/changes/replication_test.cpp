// A publisher and a replica: what arrives, in how many bytes, and what is refused.
#include <cmath>
#include <limits>

#include "kith/changes/history.hpp"
#include "kith/changes/publisher.hpp"
#include "kith/changes/replica.hpp"
#include "kith/kith.hpp"
#include "kith/relations/transaction.hpp"
#include "kith/serialization/detail/bytes.hpp"
#include "relations/support.hpp"

namespace replication_test {

using namespace kith;

namespace {

struct Place {
    float x = 0, y = 0, z = 0;
};
KITH_REFLECT(Place, x, y, z);

enum class Mood { calm, angry };
KITH_REFLECT(Mood, calm, angry);

struct Seen {};
struct Secret {
    int code = 0;
};

// One end of a link, whose world is made as the other's is.
struct End : WorldFixture {
    explicit End(double step) {
        schema.ids = {world.component<Place>("Place"),
                      world.component<Health>().add(CanToggle),
                      world.component<Aim>(),
                      world.component<Label>().add(Sparse),
                      world.component<Likes>(),
                      world.component<Cargo>(),
                      world.component<Mood>(),
                      ChildOf,
                      IsA};
        if (step != 0) schema.quantized = {{world.id<Place>(), "", step}};
        schema.common = {red};
        schema.names = true;
        world.component<Seen>("Seen");
    }

    Entity red = world.entity("Red");
    ReplicationSchema schema;
};

struct Link {
    explicit Link(double step = 0, const ReplicaLimits& limits = {})
        : server{step}, client{step}, replica{client.world, client.schema, limits} {}

    std::string next() { return *publisher.next(subscriber); }
    // Returns the size of the message.
    std::size_t send() {
        const std::string message = next();
        const Result<> applied = replica.apply(message);
        REQUIRE_MESSAGE(applied, applied.error().message);
        return message.size();
    }
    [[nodiscard]] Entity twin(Entity remote) const { return replica.local(remote); }
    [[nodiscard]] std::string saved() const { return *to_json(client.world); }

    End server;
    End client;
    World& world = server.world;
    World& copy = client.world;
    Publisher publisher{server.world, server.schema};
    SubscriberId subscriber = publisher.subscribe(*server.world.query("Seen"));
    Replica replica;
};

// A delta with this body that follows a message, with the right number and checksum.
std::string forged(std::string_view before, std::uint64_t sequence, std::initializer_list<std::uint64_t> body) {
    detail::ByteWriter out;
    out.u8(0xD1);
    out.varint(sequence);
    for (const std::uint64_t number : body) out.varint(number);
    out.u64(detail::xxhash(out.view(), detail::load_fixed<std::uint64_t>(&before[before.size() - 8])));
    return std::string{out.view()};
}

}  // namespace

TEST_CASE_FIXTURE(Link, "a replica gets the listed ids of the entities in view, and then their changes") {
    const Entity unit = world.spawn(Seen{}, Place{1, 2, 3}, Label{"Ajax"}, Health{5}, Secret{7});
    const Entity hidden = world.spawn(Place{});
    send();
    const Entity there = twin(unit);
    CHECK(replica.entities() == Entities{there});
    CHECK(replica.remote(there) == unit);
    CHECK(!twin(hidden));
    CHECK(copy.ids(there).size() == 3);
    CHECK(copy.get<Label>(there)->text == "Ajax");

    world.query<Place>().each([](Place& place) { place.y = 9; });
    world.remove<Label>(unit);
    world.toggle<Health>(unit, false);
    world.relate<Mood>(unit, world.constant(Mood::angry));
    send();
    CHECK(twin(unit) == there);
    CHECK((copy.get<Place>(there)->x == 1 && copy.get<Place>(there)->y == 9));
    CHECK(!copy.has<Label>(there));
    CHECK((copy.owns<Health>(there) && !copy.enabled<Health>(there)));
    CHECK(copy.target<Mood>(there) == copy.constant(Mood::angry));

    world.remove<Seen>(unit);
    send();
    CHECK(!copy.alive(there));
}

TEST_CASE_FIXTURE(Link, "pairs and entity fields follow a target that comes into view later, leaves and dies") {
    const Entity target = world.spawn();
    const Entity unit = world.spawn(Seen{}, Aim{target}).set(target, Cargo{4}).relate<Likes>(server.red);
    const auto points_at = [&](Entity there) {
        send();
        CHECK(copy.get<Aim>(twin(unit))->at == there);
        CHECK(copy.target<Cargo>(twin(unit)) == there);
    };
    points_at({});
    CHECK(copy.target<Likes>(twin(unit)) == client.red);
    for (int round = 0; round < 2; ++round) {
        world.add<Seen>(target);
        send();
        REQUIRE(twin(target));
        points_at(twin(target));
        CHECK(copy.get<Cargo>(twin(unit), twin(target))->tons == 4);
        if (round == 0) world.remove<Seen>(target);
        if (round == 0) points_at({});
    }
    world.destroy(target);
    const Entity heir = world.spawn(Seen{});
    REQUIRE(heir.index == target.index);
    world.set(unit, heir, Cargo{4});
    send();
    CHECK(copy.target<Cargo>(twin(unit)) == twin(heir));
    CHECK(!copy.get<Aim>(twin(unit))->at);
}

TEST_CASE_FIXTURE(Link, "a child stays when its parent leaves the view, and names may swap") {
    const Entity ship = world.entity("Ship").add<Seen>();
    const Entity hull = world.entity("Ship.hull").add<Seen>();
    const Entity keel = world.entity("Ship.keel").add<Seen>();
    send();
    world.set_name(hull, "");
    world.set_name(keel, "hull");
    world.set_name(hull, "keel");
    send();
    CHECK(copy.path(twin(hull)) == "Ship.keel");

    const Entity own_effect = copy.spawn().relate(ChildOf, twin(ship));
    world.remove<Seen>(ship);
    send();
    CHECK(replica.entities().size() == 2);
    CHECK(copy.name(twin(hull)).empty());
    CHECK(!copy.alive(own_effect));
    world.add<Seen>(ship);
    send();
    CHECK(copy.path(twin(keel)) == "Ship.hull");
}

TEST_CASE_FIXTURE(Link, "an instance arrives as it is, and is not instantiated again") {
    world.add(world.id<Aim>(), {OnInstantiate, Inherit});
    copy.add(copy.id<Aim>(), {OnInstantiate, Inherit});
    subscriber = publisher.subscribe(*world.query("Seen, ?(IsA, $base|self)"));
    const Entity tank = world.prefab("Tank").set(Health{9}).set(Aim{server.red});
    const Entity unit = world.spawn(Seen{}).relate(IsA, tank);
    world.remove<Health>(unit);
    send();
    CHECK(!copy.has<Health>(twin(unit)));
    CHECK(!copy.owns<Aim>(twin(unit)));
    CHECK(copy.get<Aim>(twin(unit))->at == client.red);
}

TEST_CASE("a changed position takes at most 15 bytes, and 7 when it is quantized to a centimetre") {
    for (const auto& [step, most] : {std::pair{0.0, 15U}, {0.01, 7U}}) {
        Link link{step};
        Entities moving;
        for (int i = 0; i < 100; ++i) {
            moving.push_back(link.world.spawn(Seen{}, Place{static_cast<float>(i), 500, -3000}));
            link.world.spawn_many(299, Secret{});
        }
        link.send();
        const std::size_t idle = link.send();
        CHECK(idle == 10);
        for (const Entity unit : moving) {
            Place& place = *link.world.get_mut<Place>(unit);
            place = {place.x + 0.99F, place.y - 0.99F, place.z + 0.7F};
        }
        CHECK(link.send() <= most * moving.size());
        const double error = link.copy.get<Place>(link.twin(moving[5]))->x - link.world.get<Place>(moving[5])->x;
        CHECK(std::abs(error) <= step / 2);

        link.world.query<Place>().each([](Place& /*place*/) {});
        CHECK(link.send() == idle);
    }
}

TEST_CASE("a quantized float does not drift, and keeps what no number of steps can hold") {
    Link link{0.5};
    const Entity unit = link.world.spawn(Seen{}, Place{});
    const auto arrives_as = [&](float x) {
        link.world.get_mut<Place>(unit)->x = x;
        link.send();
        return link.copy.get<Place>(link.twin(unit))->x;
    };
    for (int i = 1; i <= 20; ++i) arrives_as(0.1F * static_cast<float>(i));
    CHECK(arrives_as(2.1F) == 2);
    CHECK(arrives_as(-1e6F) == -1e6F);
    CHECK(arrives_as(3e38F) == 3e38F);
    CHECK(std::isnan(arrives_as(std::nanf(""))));
    CHECK(std::isinf(arrives_as(std::numeric_limits<float>::infinity())));
    link.copy.get_mut<Place>(link.twin(unit))->x = 77;  // as a prediction would
    CHECK(arrives_as(1.4F) == 1.5F);
}

TEST_CASE_FIXTURE(Link, "a message that is cut, altered, repeated or out of turn is refused, and changes nothing") {
    const Entity unit = world.spawn(Seen{}, Place{}, Label{"a"});
    const std::string full = next();
    world.set(unit, Label{"b"});
    world.spawn(Seen{}, Health{1});
    const std::string first = next();
    world.set(unit, Label{"c"});
    const std::string second = next();

    CHECK(refused_naming(replica.apply(first), "starts with a full state"));
    for (const std::string& message : {full, first}) {
        const std::string before = saved();
        for (std::size_t i = 0; i < message.size(); ++i) {
            CHECK(!replica.apply(message.substr(0, i)));
            std::string altered = message;
            altered[i] ^= 4;
            CHECK(!replica.apply(altered));
        }
        CHECK(!replica.apply(second));
        CHECK(saved() == before);
        CHECK(replica.apply(message));
        CHECK(refused_naming(replica.apply(message), "and the last was"));
    }
    CHECK(replica.apply(second));
    CHECK(copy.get<Label>(twin(unit))->text == "c");
}

TEST_CASE_FIXTURE(Link, "after a gap a subscriber starts again, and keeps the entities that it had") {
    const Entity stays = world.entity("Stays").add<Seen>().set(Health{1}).set(Label{"old"});
    const Entity goes = world.spawn(Seen{});
    world.relate<Likes>(stays, goes);
    world.toggle<Health>(stays, false);
    send();
    const Entity there = twin(stays);
    copy.set(there, Position{});
    world.destroy(goes);
    world.remove<Label>(stays);
    world.toggle<Health>(stays, true);
    world.set_name(stays, "");
    next();  // is lost
    CHECK(!replica.apply(next()));
    publisher.restart(subscriber);
    send();
    CHECK(replica.entities() == Entities{there});
    CHECK(copy.ids(there).size() == 2);
    CHECK((copy.enabled<Health>(there) && copy.has<Position>(there) && copy.name(there).empty()));

    publisher.unsubscribe(subscriber);
    CHECK_THROWS_AS(publisher.restart(subscriber), Error);
    subscriber = publisher.subscribe(*world.query("Seen"));
    const std::string fresh = next();
    CHECK(!replica.apply(fresh));
    replica.expect_new_stream();
    CHECK(replica.apply(fresh));
    CHECK(twin(stays) == there);
}

TEST_CASE_FIXTURE(Link, "a client that goes back past a message keeps the entity that gets a twin's handle") {
    send();
    History history{copy};
    Snapshot snapshot;
    REQUIRE(snapshot.take(copy));
    const Entity ann = world.spawn(Seen{}, Health{1});
    send();
    const Entity there = twin(ann);
    SUBCASE("restore") { REQUIRE(snapshot.restore(copy)); }
    SUBCASE("rollback") { REQUIRE((history.commit() && history.rollback())); }
    const Entity own = copy.spawn(Health{7});
    REQUIRE(own == there);
    CHECK((!twin(ann) && !replica.remote(own)));

    world.set(ann, Health{2});
    send();
    publisher.restart(subscriber);
    send();
    CHECK(copy.get<Health>(twin(ann))->value == 2);
    world.destroy(ann);
    send();
    CHECK(copy.get<Health>(own)->value == 7);
}

TEST_CASE_FIXTURE(Link, "a message waits for the end of a transaction") {
    const std::string message = next();
    {
        const Transaction open{copy};
        CHECK(refused_naming(replica.apply(message), "transaction"));
    }
    CHECK(replica.apply(message));
}

TEST_CASE_FIXTURE(Link, "a replica refuses what its own rules forbid, and takes the message once they allow it") {
    copy.add(copy.id<Likes>(), Exclusive);
    const Entity rival = copy.entity("Ann");
    const Entity ann = world.entity("Ann").add<Seen>();
    const std::string named = next();
    copy.observe(Trigger::add, Any, [&](const Event& /*event*/) { client.events.emplace_back("add"); });
    CHECK(refusal(replica.apply(named)) == ErrorCode::name_clash);
    copy.destroy(rival);
    CHECK(replica.apply(named));

    world.ref(ann).set(Health{1}).relate<Likes>(ann).relate<Likes>(server.red);
    const std::string before = saved();
    CHECK(refused_naming(replica.apply(next()), "Exclusive"));
    CHECK(saved() == before);
    CHECK(client.events.empty());
}

TEST_CASE_FIXTURE(Link, "a client's own parent for an entity gives way when the server sends one") {
    const Entity ship = world.entity("Ship").add<Seen>();
    const Entity dock = world.entity("Dock").add<Seen>();
    send();
    const Entity scene = copy.entity("Scene");
    copy.relate(twin(ship), ChildOf, scene);
    world.set(ship, Health{1});
    send();
    CHECK(copy.parent(twin(ship)) == scene);

    world.relate(ship, ChildOf, dock);
    send();
    CHECK(copy.lookup("Dock.Ship") == twin(ship));

    copy.relate(twin(ship), ChildOf, scene);
    publisher.restart(subscriber);
    send();
    CHECK(copy.lookup("Dock.Ship") == twin(ship));
    CHECK(copy.children(scene).empty());
}

TEST_CASE_FIXTURE(Link, "a wrongly predicted target of an exclusive relation is replaced at both its ends") {
    for (World* end : {&world, &copy}) end->component<Likes>().add(Exclusive).add(Symmetric);
    const Entity ann = world.spawn(Seen{});
    const Entity bob = world.spawn(Seen{});
    const Entity cat = world.spawn(Seen{});
    send();
    const Entity likes = copy.id<Likes>();
    copy.relate(twin(ann), likes, twin(cat));
    world.ref(ann).relate<Likes>(bob);
    send();
    CHECK(copy.has(twin(ann), {likes, twin(bob)}));
    CHECK(copy.has(twin(bob), {likes, twin(ann)}));
    CHECK(!copy.has(twin(ann), {likes, twin(cat)}));
    CHECK(!copy.has(twin(cat), {likes, twin(ann)}));
}

TEST_CASE_FIXTURE(Link, "a second target from the server displaces no pair that the server sent before") {
    copy.add(copy.id<Likes>(), Exclusive);
    const Entity ann = world.spawn(Seen{}).relate<Likes>(server.red);
    send();
    world.ref(ann).relate<Likes>(ann);
    CHECK(refused_naming(replica.apply(next()), "Exclusive"));
}

TEST_CASE_FIXTURE(Link, "a well-framed message from a stranger is checked entry by entry") {
    const Entity unit = world.spawn(Seen{}, Health{});
    const std::string full = next();
    REQUIRE(replica.apply(full));
    const std::uint64_t known = 2 * std::uint64_t{unit.index};
    const std::uint64_t common = 2 * std::uint64_t{server.red.index};
    const std::string before = saved();
    const auto refuses = [&](std::initializer_list<std::uint64_t> body, std::string_view words) {
        const Result<> applied = replica.apply(forged(full, 2, body));
        CHECK_MESSAGE(refused_naming(applied, words), (applied ? "accepted" : applied.error().message));
    };
    refuses({200, 1, 2}, "section is unknown");
    refuses({1, 1'000'000'000}, "byte");
    refuses({0, 1, common}, "not in view");
    refuses({1, 1, known, 0}, "in view already");
    refuses({2, 1, common, 1, 'x'}, "cannot be given a name");
    refuses({5, 1, known + 1}, "is not there");
    refuses({20, 1, known, 1, 99}, "at .at");
    refuses({40, 1, known, 99}, "target of a pair");
    refuses({64, 1, known, unit.index}, "cycle");
    refuses({64, 1, common, unit.index}, "common entity");
    CHECK(saved() == before);
    CHECK(replica.apply(forged(full, 2, {0, 1, known})));
    CHECK(replica.entities().empty());
}

TEST_CASE("a replica refuses a message that passes a limit") {
    for (const ReplicaLimits& limits :
         {ReplicaLimits{.message_bytes = 200}, ReplicaLimits{.entities = 10}, ReplicaLimits{.state_bytes = 3000}}) {
        Link link{0, limits};
        for (int round = 0; round < 20; ++round) {
            const Entities passing = link.world.spawn_many(5, Seen{}, Label{"short"});
            link.send();
            for (const Entity entity : passing) link.world.destroy(entity);
        }
        link.world.spawn_many(30, Seen{}, Label{"short"});
        CHECK(refusal(link.replica.apply(link.next())) == ErrorCode::limit);
    }
}

TEST_CASE_FIXTURE(Link, "a schema that cannot work, or that differs from the publisher's, is refused by name") {
    const auto refuses = [&](const ReplicationSchema& schema, std::string_view words) {
        CHECK(refused_naming(Publisher::make(world, schema), words));
    };
    const Entity place = world.id<Place>();
    refuses({{world.component<Secret>()}}, "not reflected");
    refuses({{Exclusive}}, "built-in");
    refuses({{place, place}}, "twice");
    refuses({{Entity{}}}, "null");
    refuses({{place}, {{place, "w", 1}}}, "no float to quantize at 'w'");
    refuses({{place}, {{place, "x", 0}}}, "above 0");
    refuses({{}, {{place, "x", 1}}}, "not among the ids");

    End other{0.01};
    CHECK(refused_naming(Replica{other.world, other.schema}.apply(next()), "Place"));
}

TEST_CASE_FIXTURE(Link, "a value that cannot be written is named, and the next message is a full state") {
    const Entity unit = world.entity("Ajax").add<Seen>().set(Label{"fine"});
    send();
    world.set(unit, Label{"\xFF"});
    CHECK(refused_naming(publisher.next(subscriber), "'Ajax': .text"));
    world.set(unit, Label{"better"});
    send();
    CHECK(copy.get<Label>(twin(unit))->text == "better");
}

TEST_CASE_FIXTURE(Link, "a view follows its bindings and parameters, and what the client destroys stays away") {
    const Entity me = world.spawn(Place{0, 0, 0});
    const Entity other = world.spawn(Place{30, 0, 0}).relate<Likes>(me);
    subscriber = publisher.subscribe(*world.query("Place.x - Place.x($me) < @reach"));
    publisher.bind(subscriber, "me", me);
    CHECK(refused_naming(publisher.next(subscriber), "@reach"));
    publisher.set_parameter(subscriber, "reach", 10);
    send();
    CHECK(replica.entities() == Entities{twin(me)});
    copy.destroy(twin(me));
    publisher.set_parameter(subscriber, "reach", 50);
    world.set(me, Place{1, 1, 1});
    send();
    CHECK(replica.entities() == Entities{twin(other)});
    CHECK(!copy.target<Likes>(twin(other)));
}

TEST_CASE("a call that returns a result refuses a subscriber that has gone") {
    Link link;
    link.publisher.unsubscribe(link.subscriber);
    CHECK(link.publisher.next(link.subscriber).error().message == "the publisher has no such subscriber");
    CHECK_FALSE(link.publisher.try_bind(link.subscriber, "this", link.server.red));
    CHECK_FALSE(link.publisher.try_set_parameter(link.subscriber, "reach", 1));
}

}  // namespace replication_test
