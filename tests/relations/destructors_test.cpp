// The user's code that runs inside an edit: a value's destructor, and a constructor that throws.
#include <functional>
#include <memory>
#include <stdexcept>

#include "kith/kith.hpp"
#include "kith/relations/transaction.hpp"
#include "relations/support.hpp"

namespace destructors_test {

using namespace kith;

namespace {

std::function<void()> on_destruction;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

// Its destructor runs the hook even for an object that has been moved from, as that of a type with no moves does.
template <int kind>
struct Hooked {
    Hooked() = default;
    Hooked(const Hooked&) = default;
    Hooked& operator=(const Hooked&) = default;
    ~Hooked() {
        if (const auto hook = std::exchange(on_destruction, nullptr)) {
            hook();
            on_destruction = hook;
        }
    }

    int number = 0;
};
using InTable = Hooked<0>;
using InPool = Hooked<1>;

struct Fussy {
    explicit Fussy(bool throws) {
        if (throws) throw std::runtime_error{"cannot open"};
    }
    Fussy(Fussy&&) = delete;

    std::string text = std::string(50, 'f');
};

std::string text_for(Entity entity) { return std::string(50, 'x') + std::to_string(entity.index); }

// Entities with a text of their own, and hooked values in a table, a sparse set and a pair.
Entities populate(World& world) {
    world.component<InPool>().add(Sparse);
    const Entities all = world.spawn_many(12, Label{}, InTable{}, InPool{});
    for (const Entity entity : all) world.ref(entity).set(Label{text_for(entity)}).relate<InTable>(all[0]);
    return all;
}

// Ends values by every route. Those that it passes in are made and destroyed while the hook is off.
void end_values(std::unique_ptr<World> world, const Entities& all, const std::function<void()>& hook) {
    Snapshot snapshot;
    world->check(snapshot.take(*world));
    const Entity tag = world->spawn();
    Commands commands;
    commands.add<Ship>(all[5]);
    commands.remove<InTable>(all[5]);
    on_destruction = hook;
    world->destroy(all[1]);
    world->remove<InTable>(all[2]);
    world->remove<InPool>(all[3]);
    world->unrelate<InTable>(all[4]);
    commands.flush(*world);
    for (const Entity entity : all) static_cast<void>(world->try_add(entity, tag));  // the new table grows
    world->destroy(all[0]);
    {
        Transaction transaction{*world};
        world->destroy(all[6]);
        transaction.commit();
    }
    world->check(destroy_all(*world, tag));
    world->check(snapshot.restore(*world));
    CHECK(world->validate());
    world.reset();
    on_destruction = nullptr;
}

}  // namespace

TEST_CASE("a destructor that reads the world sees each value intact, or null") {
    auto owner = std::make_unique<World>();
    World& world = *owner;
    const Entities all = populate(world);
    auto labels = world.query<const Label>();
    int intact = 0;
    end_values(std::move(owner), all, [&] {
        for (const Entity entity : all) {
            const Label* label = world.get<Label>(entity);
            CHECK((!label || label->text == text_for(entity)));
            intact += label ? 1 : 0;
        }
        labels.each([](Entity entity, const Label& label) { CHECK(label.text == text_for(entity)); });
    });
    CHECK(intact > 100);
}

TEST_CASE("a destructor that edits the world is refused") {
    auto owner = std::make_unique<World>();
    World& world = *owner;
    const Entities all = populate(world);
    int calls = 0;
    end_values(std::move(owner), all, [&] {
        CHECK(refusal(world.try_spawn()) == ErrorCode::locked);
        CHECK_FALSE(world.try_destroy(all.back()));
        ++calls;
    });
    CHECK(calls > 30);
}

TEST_CASE("a destructor that sets values harms neither a rollback nor the world's end") {
    auto owner = std::make_unique<World>();
    World& world = *owner;
    const Entities all = populate(world);
    const Entity counter = world.spawn(Health{0});
    const auto hook = [&] {
        static_cast<void>(world.try_set(counter, Health{1}));
        static_cast<void>(world.try_set(all.back(), Label{"gone"}));
    };
    {
        const Transaction outer{world};
        const Transaction inner{world};
        for (const Entity entity : all) world.get_mut<InTable>(entity)->number = 5;
        on_destruction = hook;
    }
    on_destruction = nullptr;
    CHECK(world.get<InTable>(all[0])->number == 0);
    end_values(std::move(owner), all, hook);
}

TEST_CASE_FIXTURE(WorldFixture, "a default constructor that throws adds nothing, though its type is only bytes") {
    struct Serial {
        Serial() { throw std::runtime_error{"none left"}; }
        int number = 0;
    };
    const EntityRef unit = world.spawn();
    CHECK_THROWS_AS(unit.add<Serial>(), std::runtime_error);
    CHECK_FALSE(unit.has<Serial>());
}

TEST_CASE("a destructor can end an observer, at the world's end too") {
    auto owner = std::make_unique<World>();
    World& world = *owner;
    const Entities all = populate(world);
    const auto token = std::make_shared<int>();
    std::vector<ObserverId> observers(2000);
    for (ObserverId& observer : observers) observer = world.observe<Health>(Trigger::add, [token](const Event&) {});
    end_values(std::move(owner), all, [&] {
        const long before = token.use_count();
        world.unobserve(observers.back());
        observers.pop_back();
        CHECK(token.use_count() == before - 1);
    });
    CHECK(token.use_count() == 1);
}

TEST_CASE_FIXTURE(WorldFixture, "the destructor of a removed value reads the rest of its entity") {
    struct Reader {
        std::shared_ptr<void> on_end;
    };
    const EntityRef unit = world.spawn(Label{"mine"});
    std::string seen;
    unit.set(Reader{{nullptr, [&](void*) { seen = unit.get<Label>()->text; }}});
    world.spawn(Label{"theirs"}, Reader{});
    unit.remove<Reader>();
    CHECK(seen == "mine");
}

TEST_CASE_FIXTURE(WorldFixture, "a constructor that throws in emplace leaves the entity without the component") {
    record_events();
    world.component<Fussy>().relate(With, world.component<Ship>());
    const EntityRef unit = world.spawn();
    events.clear();
    CHECK_THROWS_AS(unit.emplace<Fussy>(true), std::runtime_error);
    CHECK(world.ids(unit).empty());
    CHECK(events.empty());

    unit.emplace<Fussy>(false);
    CHECK_THROWS_AS(unit.emplace<Fussy>(true), std::runtime_error);
    CHECK_FALSE(unit.has<Fussy>());
}

}  // namespace destructors_test
