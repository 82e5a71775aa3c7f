// C++ types: their identity in a world, and the lives of awkward objects.
#include <memory>
#include <set>
#include <thread>

#include "kith/relations/clone.hpp"
#include "kith/relations/snapshot.hpp"
#include "plugin/plugin.hpp"
#include "relations/support.hpp"

namespace {

// Has the same name as a type of the plugin.
struct Local {
    int number = 0;
};

}  // namespace

namespace types_test {

using namespace kith;

namespace {

// Knows the address of every live object, so it notices one that is copied as bytes, leaked or destroyed twice.
class Witness {
public:
    Witness() { CHECK(live().insert(this).second); }
    Witness(const Witness& other) : Witness{} { CHECK(other.intact()); }
    Witness& operator=(const Witness&) = default;
    ~Witness() { CHECK(live().erase(this) == 1); }

    [[nodiscard]] bool intact() const { return live().contains(this); }
    static std::set<const Witness*>& live() {
        static std::set<const Witness*> objects;
        return objects;
    }
};

struct Awkward {
    int number = 0;
    Witness witness;
};
struct alignas(256) Aligned : Awkward {};
struct MoveOnly : Awkward {
    std::unique_ptr<int> owned = std::make_unique<int>();
};
struct NoDefault : Awkward {
    explicit NoDefault(const Awkward& base) : Awkward{base} {}
};
struct NoAssignment : Awkward {
    const int fixed = 0;
};
struct Large : Awkward {
    char bytes[5000]{};
};
struct Immovable : Awkward {
    explicit Immovable(int value) : Awkward{value} {}
    Immovable(Immovable&&) = delete;
};

template <class T>
T make(int number) {
    return T{Awkward{number}};
}

template <class T>
bool holds(const T* value, int number) {
    return value && reinterpret_cast<std::uintptr_t>(value) % alignof(T) == 0 && value->witness.intact() &&
           value->number == number;
}

struct Foreign {
    float width = 0;
};

}  // namespace

TEST_CASE_TEMPLATE("objects survive growth, moves, commands and teardown", T, Aligned, MoveOnly, NoDefault,
                   NoAssignment, Large) {
    for (const bool sparse : {false, true}) {
        World world;
        if (sparse) world.component<T>().add(Sparse);
        const Entity target = world.spawn();
        Entities entities;
        Commands commands;
        for (int i = 0; i < 40; ++i) {
            const EntityRef entity = world.spawn(make<T>(-1)).set(target, make<T>(i));
            entities.push_back(entity);
            if (i % 2 == 0) entity.set(make<T>(i));
            if (i % 2 == 1) commands.set(entity, make<T>(i));
            if (i % 3 == 0) commands.add<Ship>(entity);
        }
        for (int i = 0; i < 40; i += 5) world.destroy(entities[i]);
        commands.flush(world);
        for (int i = 0; i < 40; ++i) {
            if (i % 5 == 0) continue;
            REQUIRE(holds(world.get<T>(entities[i]), i));
            REQUIRE(holds(world.get<T>(entities[i], target), i));
        }
        CHECK(Witness::live().size() == 64);
        world.destroy(target);
        CHECK(Witness::live().size() == 32);
        commands.set(entities[1], make<T>(0));  // never flushed
    }
    CHECK(Witness::live().empty());
}

TEST_CASE_TEMPLATE("objects are copied by their constructors", T, Aligned, NoDefault, NoAssignment) {
    {
        World world;
        const EntityRef base = world.prefab("Base").set(make<T>(7));
        base.set(base, make<T>(8));
        Snapshot snapshot;
        REQUIRE(snapshot.take(world));
        CHECK(holds(world.spawn().is_a(base).get<T>(), 7));
        CHECK(holds(clone(world, base)->get<T>(), 7));
        base.destroy();
        REQUIRE(snapshot.restore(world));
        CHECK(holds(base.get<T>(), 7));
        CHECK(holds(base.get<T>(base), 8));
        CHECK(Witness::live().size() == 4);
    }
    CHECK(Witness::live().empty());
}

TEST_CASE_FIXTURE(WorldFixture, "a type without a default constructor must be given a value") {
    const Entity entity = world.spawn();
    CHECK(refused_naming(world.try_add(entity, world.component<NoDefault>()), "NoDefault"));
    world.component<Ship>().relate(With, world.id<NoDefault>());
    CHECK_FALSE(world.try_add(entity, world.id<Ship>()));
    CHECK(world.ids(entity).empty());
}

TEST_CASE_FIXTURE(WorldFixture, "an immovable type is stored sparse") {
    const EntityRef entity = world.spawn().emplace<Immovable>(7);
    const Immovable* address = entity.get<Immovable>();
    for (int i = 0; i < 200; ++i) world.spawn().emplace<Immovable>(i);
    CHECK(entity.add<Ship>().get<Immovable>() == address);
    CHECK(holds(entity.emplace<Immovable>(8).get<Immovable>(), 8));
}

TEST_CASE_FIXTURE(WorldFixture, "a copy that needs a move-only value is refused, and names the type") {
    const EntityRef base = world.prefab("Base");
    const Entity instance = world.spawn();
    SUBCASE("on the root") { base.set(make<MoveOnly>(1)); }
    SUBCASE("on a child") { world.entity("Base.Part").set(make<MoveOnly>(1)); }
    SUBCASE("in a pair") { base.set(base, make<MoveOnly>(1)); }
    const Entities before = world.entities();
    CHECK(refused_naming(Snapshot{}.take(world), "MoveOnly"));
    CHECK(refused_naming(clone(world, base), "MoveOnly"));
    CHECK(refused_naming(world.try_relate(instance, IsA, base), "MoveOnly"));
    CHECK(world.entities() == before);
    CHECK(world.ids(instance).empty());
}

TEST_CASE_FIXTURE(WorldFixture, "a move-only value that is Transient or DontInherit is left out of copies") {
    world.component<MoveOnly>().relate(OnInstantiate, DontInherit);
    const EntityRef base = world.prefab("Base").set(make<MoveOnly>(1));
    CHECK_FALSE(world.spawn().is_a(base).has<MoveOnly>());

    world.component<MoveOnly>().add(Transient);
    CHECK_FALSE(clone(world, base)->has<MoveOnly>());
    const int* owned = base.get<MoveOnly>()->owned.get();
    Snapshot snapshot;
    REQUIRE(snapshot.take(world));
    REQUIRE(snapshot.restore(world));
    CHECK(base.get<MoveOnly>()->owned.get() == owned);
}

TEST_CASE("two worlds on two threads register types in opposite orders") {
    World first, second;
    Entity in_first, in_second;
    std::thread thread{[&] { in_first = first.spawn(Health{1}).set(Cargo{2}); }};
    in_second = second.spawn(Cargo{3}).set(Health{4});
    thread.join();
    CHECK(first.id<Health>() == second.id<Cargo>());
    CHECK(first.get<Health>(in_first)->value == 1);
    CHECK(second.get<Health>(in_second)->value == 4);
}

#ifdef KITH_TEST_PLUGIN
TEST_CASE_FIXTURE(WorldFixture, "a shared library of hidden visibility shares a type with its host") {
    REQUIRE(plugin::score_record() != &detail::native_type<plugin::Score>);
    const EntityRef entity = world.spawn();
    SUBCASE("the host registers it") { entity.add<plugin::Score>(); }
    SUBCASE("the library registers it") {}
    plugin::award(world, entity);
    REQUIRE(entity.has<plugin::Score>());
    ++entity.add<plugin::Score>().get_mut<plugin::Score>()->points;
    plugin::award(world, entity);
    CHECK(entity.get<plugin::Score>()->points == 3);
    CHECK(world.ids(entity) == std::vector<Id>{world.lookup("plugin.Score")});
}

TEST_CASE_FIXTURE(WorldFixture, "two file-local types of one name are never taken for each other") {
    const Entity theirs = plugin::register_local(world);
    CHECK_FALSE(world.id<Local>());
    CHECK_THROWS_AS(world.component<Local>(), Error);
    CHECK(world.component<Local>("OurLocal") != theirs);
    CHECK(plugin::register_local(world) == theirs);
}
#endif

TEST_CASE_FIXTURE(WorldFixture, "a type can be named and described from outside") {
    const Entity existing = world.entity("Shapes.Box");
    CHECK(world.component<Foreign>("Shapes.Box").field("width", &Foreign::width) == existing);
    CHECK(world.type(existing)->field("width"));
    CHECK_THROWS_AS(world.component<Health>("Shapes.Box"), Error);
}

TEST_CASE_FIXTURE(WorldFixture, "the entity of a C++ type cannot be deleted, even by a cascade") {
    const Entity label = world.component<Label>("Types.Label");
    const EntityRef holder = world.spawn(Label{"kept"});
    CHECK(refused_naming(world.try_destroy(label), "C++ type"));
    CHECK(refused_naming(world.try_destroy(world.lookup("Types")), "Types.Label"));
    CHECK(holder.get<Label>()->text == "kept");
}

TEST_CASE_FIXTURE(WorldFixture, "a try_ form returns the error of a type that cannot be registered") {
    const Entity older = *world.define("Position", {.fields = {{"x", Primitive::f32}}});
    const Entity holder = world.spawn().add(older);
    CHECK(refusal(world.try_component<Position>()) == ErrorCode::type_mismatch);
    CHECK(refusal(world.try_set(holder, Position{})) == ErrorCode::type_mismatch);
    CHECK(refusal(world.try_set(holder, holder, Position{})) == ErrorCode::type_mismatch);
    CHECK(refusal(world.try_add<Position>(holder)) == ErrorCode::type_mismatch);
    CHECK(refusal(world.try_relate<Position>(holder, holder)) == ErrorCode::type_mismatch);
}

enum class Mood { calm, angry };
KITH_REFLECT(Mood, calm, angry);

TEST_CASE_FIXTURE(WorldFixture, "a value for a pair of an enum is refused, not dropped") {
    const EntityRef entity = world.spawn();
    CHECK(refused_naming(world.try_set(entity, entity, Mood::angry), "carry no value"));
    entity.relate<Mood>(entity);
    CHECK(refused_naming(world.try_set(entity, entity, Mood::angry), "carry no value"));
}

TEST_CASE_FIXTURE(WorldFixture, "an enum can be a symmetric relation") {
    world.component<Mood>().add(Symmetric);
    const EntityRef other = world.spawn();
    const Entity one = world.spawn().relate<Mood>(other);
    CHECK(other.has<Mood>(one));
}

struct Padded {
    char grade;
    double weight;
    short count;
};
KITH_REFLECT(Padded, count, grade, weight);

struct HalfListed {
    int mesh;
    int detail;
};
KITH_REFLECT(HalfListed, mesh);

struct Compared : HalfListed {
    bool operator==(const Compared& other) const { return mesh == other.mesh && detail == other.detail; }
};
KITH_REFLECT(Compared, mesh);

TEST_CASE_FIXTURE(WorldFixture, "a type cannot be Shared if values that differ would pass for equal") {
    CHECK(world.try_add(world.component<Padded>(), Shared));
    CHECK(refused_naming(world.try_add(world.component<HalfListed>(), Shared), "every member"));
    world.component<Compared>().add(Shared);
    world.spawn(Compared{{1, 10}});
    CHECK(world.spawn(Compared{{1, 20}}).get<Compared>()->detail == 20);
}

}  // namespace types_test
