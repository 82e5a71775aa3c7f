#include "kith/relations/transaction.hpp"

#include <optional>
#include <set>

#include "kith/relations/detail/state.hpp"
#include "reference/scenario.hpp"
#include "support/busy_world.hpp"

namespace transaction_test {

using namespace kith;

namespace {

// Who has what, as observers have heard it.
class Mirror {
public:
    explicit Mirror(World& world) : world_{world}, heard_{owned()} {
        for (const Id pattern : {Id{Any}, Id{Any, Any}}) {
            observers_.push_back(world.observe(Trigger::add, pattern, [this](const Event& event) {
                CHECK(heard_.emplace(event.entity, event.id).second);
            }));
            observers_.push_back(world.observe(Trigger::remove, pattern, [this](const Event& event) {
                CHECK(heard_.erase({event.entity, event.id}) == 1);
            }));
        }
    }
    Mirror(const Mirror&) = delete;
    Mirror& operator=(const Mirror&) = delete;
    ~Mirror() {
        for (const ObserverId observer : observers_) world_.unobserve(observer);
    }

    [[nodiscard]] bool is_right() const { return heard_ == owned(); }

private:
    [[nodiscard]] std::set<std::pair<Entity, Id>> owned() const {
        std::set<std::pair<Entity, Id>> found;
        for (const Entity entity : world_.entities()) {
            for (const Id id : world_.ids(entity)) found.emplace(entity, id);
        }
        return found;
    }

    World& world_;
    std::set<std::pair<Entity, Id>> heard_;
    std::vector<ObserverId> observers_;
};

// NOLINTNEXTLINE(misc-no-recursion): transactions nest three deep
void edit_in_a_transaction(busy::BusyWorld& busy, int depth) {
    const std::string before = busy.text();
    Transaction transaction{busy.world};
    for (auto edits = busy.random()() % 20; edits > 0; --edits) {
        if (depth < 3 && busy.random()() % 16 == 0) edit_in_a_transaction(busy, depth + 1);
        busy.edit();
    }
    if (busy.random()() % 3 == 0) {
        const std::string after = busy.text();
        transaction.commit();
        REQUIRE(busy.text() == after);
    } else {
        transaction.rollback();
        REQUIRE(busy.text() == before);
    }
    const Result<> valid = busy.world.validate();
    REQUIRE_MESSAGE(valid, (valid ? "" : valid.error().message));
}

// None of these compiles outside the gate.
template <class State>
constexpr bool edits_from_outside =
    requires(State& state) { state.storage().erase(1); } || requires(State& state) { state.storage().ensure_id(1); } ||
    requires(State& state) { state.storage().entities.allocate(); } ||
    requires(State& state) { state.storage().entities.row(1) = 0; } ||
    requires(State& state) { state.storage().id(1)->traits = 0; } ||
    requires(State& state) { state.storage().id(1)->relation->insert(1, 2, 0); } ||
    requires(State& state) { state.storage().id(1)->sparse->erase(1); } ||
    requires(State& state) { state.storage().root().append(1, 0); } ||
    requires(State& state) { state.names().erase(1); } || requires(State& state) { state.labels().reserve(1); };
struct OpenState {
    detail::Storage& storage();
};
static_assert(!edits_from_outside<detail::State> && edits_from_outside<OpenState>);

}  // namespace

TEST_CASE("a rollback of any edits gives the world back exactly, and observers hear the difference") {
    for (unsigned seed = 1; seed <= 24 * reference::test_scale(); ++seed) {
        CAPTURE(seed);
        busy::BusyWorld busy{seed};
        std::optional<Mirror> mirror;
        if (seed % 2 == 0) mirror.emplace(busy.world);
        for (int round = 0; round < 6; ++round) {
            edit_in_a_transaction(busy, 1);
            REQUIRE((!mirror || mirror->is_right()));
        }
    }
}

TEST_CASE_FIXTURE(WorldFixture, "sources and targets come back in their places, at any degree") {
    const Entity hub = world.spawn();
    SUBCASE("ordered") { world.add(hub, Ordered); }
    SUBCASE("unordered") {}
    Entities others = world.spawn_many(100);
    for (const Entity other : others) {
        world.set(hub, other, Cargo{static_cast<int>(other.index)});
        world.relate(other, ChildOf, hub);
    }
    std::ranges::shuffle(others, std::mt19937{1});
    for (const Entity other : std::span{others}.first(20)) world.destroy(other);
    const Entities children = world.children(hub).to_vector();
    const Entities targets = world.targets<Cargo>(hub).to_vector();
    {
        const Transaction transaction{world};
        for (const Entity other : std::span{others}.subspan(20)) {
            world.destroy(other);
            if (other.index % 9 == 0) world.spawn().child_of(hub);
        }
    }
    CHECK(world.children(hub).to_vector() == children);
    CHECK(world.targets<Cargo>(hub).to_vector() == targets);
    for (const Entity target : targets) REQUIRE(world.get<Cargo>(hub, target)->tons == static_cast<int>(target.index));
}

TEST_CASE_FIXTURE(WorldFixture, "a handle made in a transaction that is taken back never names another entity") {
    Transaction transaction{world};
    const Entity made = world.spawn();
    transaction.rollback();
    for (const Entity later : world.spawn_many(10)) CHECK(later != made);
    CHECK_FALSE(world.alive(made));
}

TEST_CASE_FIXTURE(WorldFixture, "observers hear only the net effect of a rollback") {
    const Entity a = world.entity("a").set(Health{1});
    const Entity b = world.entity("b").set(Health{2});
    Transaction transaction{world};
    world.set(a, Health{9});
    world.ref(a).add<Ship>().remove<Ship>();
    world.destroy(b);
    world.entity("c").set(Health{3});
    record_events();
    transaction.rollback();
    CHECK(events == Lines{"remove c Health=3", "set a Health=1", "add b Health=2", "set b Health=2"});
}

TEST_CASE_FIXTURE(WorldFixture, "writes through pointers, queries and commands are taken back") {
    const Entity unit = world.spawn(Health{1}, Position{1, 1}, Label{"old"});
    auto changed = *world.query<>("changed|Health");
    {
        const Transaction transaction{world};
        world.get_mut<Health>(unit)->value = 2;
        world.get_mut<Health>(unit)->value = 3;
        world.query<Position>().each([](Position& position) { position.x = 5; });
        Commands commands;
        commands.set(unit, Label{"new"});
        commands.spawn(Health{});
        commands.flush(world);
        changed.each([](Row) {});
    }
    CHECK(world.get<Health>(unit)->value == 1);
    CHECK(world.get<Position>(unit)->x == 1);
    CHECK(world.get<Label>(unit)->text == "old");
    CHECK(changed.count() == 1);
}

TEST_CASE_FIXTURE(WorldFixture, "values that cannot be copied or moved come back themselves") {
    struct Owner {
        std::unique_ptr<int> number;
    };
    const Entity unit = world.spawn(Owner{std::make_unique<int>(1)}).emplace<busy::Anchor>(1);
    const int* number = world.get<Owner>(unit)->number.get();
    const busy::Anchor* anchor = world.get<busy::Anchor>(unit);
    {
        const Transaction transaction{world};
        world.ref(unit).set(Owner{}).emplace<busy::Anchor>(2).destroy();
    }
    CHECK(world.get<Owner>(unit)->number.get() == number);
    CHECK(world.get<busy::Anchor>(unit) == anchor);
    CHECK(anchor->depth == 1);
}

TEST_CASE_FIXTURE(WorldFixture, "a C++ type stays registered, unless its path rests on the transaction") {
    Transaction transaction{world};
    world.spawn(Health{});
    world.entity("busy");
    CHECK(refused_naming(world.try_component<busy::Note>(), "transaction"));
    transaction.rollback();
    CHECK(world.lookup("Health") == world.id<Health>());
    CHECK(world.try_component<busy::Note>());
}

TEST_CASE_FIXTURE(WorldFixture, "what a transaction could not take back is refused") {
    Snapshot snapshot;
    World other;
    const Entity unit = world.spawn();
    Transaction outer{world};
    world.check(snapshot.take(world));
    CHECK(refused_naming(snapshot.restore(world), "transaction"));
    CHECK(refused_naming(transfer(world, unit, other), "transaction"));
    world.check(transfer(other, other.spawn(Health{}), world));

    Transaction inner{world};
    CHECK(refusal(outer.try_commit()) == ErrorCode::invalid);
    world.query<const Health>().each([&](const Health&) { CHECK(refusal(inner.try_rollback()) == ErrorCode::locked); });
    inner.commit();
    CHECK(refusal(inner.try_rollback()) == ErrorCode::invalid);
    outer.rollback();
    CHECK(world.owners(world.id<Health>()).empty());
}

TEST_CASE_FIXTURE(WorldFixture, "a transaction's destructor survives an observer's command that is refused") {
    const Entity unit = world.spawn(Health{});
    {
        const Transaction transaction{world};
        world.remove<Health>(unit);
        world.observe<Health>(Trigger::add, [&](const Event& event) { event.commands.relate(unit, ChildOf, unit); });
    }
    CHECK(world.has<Health>(unit));
}

TEST_CASE("a transaction's destructor that cannot roll back leaves a world that refuses all") {
    World world;
    world.set_error_handler([](const Error& error) { throw Error{error}; });
    std::optional<Transaction> transaction{std::in_place, world};
    world.spawn(Health{});
    world.query<const Health>().each([&](const Health&) { transaction.reset(); });
    CHECK(refusal(world.try_spawn()) == ErrorCode::limit);
}

TEST_CASE_FIXTURE(WorldFixture, "a transfer into a transaction declares its types for good") {
    World other;
    const Entity unit = other.spawn(busy::Glow{});
    Transaction transaction{world};
    world.entity("busy");
    CHECK(refused_naming(transfer(other, unit, world), "transaction"));
    transaction.rollback();
    {
        const Transaction second{world};
        CHECK(transfer(other, unit, world));
    }
    CHECK(world.lookup("busy.Glow") == world.id<busy::Glow>());
    CHECK(world.owners(world.id<busy::Glow>()).empty());
}

}  // namespace transaction_test
