// In a world large enough for rows to be kept and patched, a kept query must give what a new one finds, in its order.
#include <doctest/doctest.h>

#include <functional>
#include <memory>
#include <random>

#include "query/fleet.hpp"
#include "reference/scenario.hpp"

namespace patching_test {

using namespace kith;

namespace {

// One type for each way of being stored.
struct Body {
    int value;
};
struct Place {
    int value;
};
struct Armour {
    int value;
};
struct Burning {
    int value;
};
struct Shield {
    int value;
};
struct Mesh {
    int value;
};
KITH_REFLECT(Mesh, value);
struct Load {
    int value;
};
struct Weather {
    int value;
};
struct Marked {};

/// All that a row shows, as numbers.
using Visits = std::vector<std::uintptr_t>;

// A typed field must be the value that one of the row's terms found.
template <class T>
void note(Visits& visits, Row row, T* value) {
    bool is_found = !value || std::is_empty_v<T>;
    for (std::size_t i = 0; i < row.field_count() && !is_found; ++i) is_found = row.field(i).data == value;
    if (!is_found) FAIL("a typed field has the wrong address");
    visits.push_back(reinterpret_cast<std::uintptr_t>(value));
}
template <class T>
    requires(!std::is_pointer_v<T>)
void note(Visits& visits, Row row, T& value) {
    note(visits, row, &value);
}

struct Loop {
    std::string text;
    /// Its rows in one of several ways of visiting them.
    std::function<Visits(unsigned)> kept;
    std::function<Visits()> fresh;
};

class Town {
public:
    explicit Town(unsigned seed) : random_{seed} {
        world.component<Body>("Body");
        world.component<Place>("Place");
        world.component<Armour>("Armour").relate(OnInstantiate, Inherit);
        world.component<Burning>("Burning").add(Sparse);
        world.component<Shield>("Shield").add(CanToggle);
        world.component<Mesh>("Mesh").add(Shared);
        world.component<Load>("Load");
        world.component<Marked>("Marked");
        world.component<Weather>("Weather").add(Singleton);
        world.set_singleton(Weather{});
        for (const char* name : {"Red", "Blue", "Green"}) sides_.push_back(world.entity(name));
        world.add(sides_[1], Ordered);
        if (seed % 4 >= 2) {
            for (const Entity relation : {side_, world.id<Load>(), seed % 4 == 2 ? IsA : ChildOf})
                world.add(relation, Partition);
        }
        for (int i = 0; i < 3; ++i) bases_.push_back(world.spawn(Armour{i}).add(Prefab));
        for (int i = 0; i < 4; ++i) tags_.push_back(world.spawn());
        // Some seeds have a table of several pages, and others many small ones.
        const std::size_t size = seed % 4 == 0 ? 2400 : 700;
        while (all_.size() < size) spawn();
        for (std::size_t i = 0; i < (seed % 2 == 0 ? size / 8 : size); ++i) edit();
    }

    template <class... T>
    void add_loop(const std::string& text, Entity group = {}) {
        const auto compile = [this, text, group] {
            Query<T...> query = world.check(world.query<T...>(text));
            if (group) query.group_by(group);
            return query;
        };
        const auto kept = std::make_shared<Query<T...>>(compile());
        // A run with a budget keeps nothing.
        const auto fresh = [compile] {
            Visits visits;
            REQUIRE(compile().try_each({}, visitor<T...>(visits)));
            return visits;
        };
        loops.push_back({text, [kept](unsigned way) { return visit(*kept, way); }, fresh});
    }

    void edit() {
        const Entity entity = pick(all_), other = pick(all_);
        if (!world.alive(entity) || !world.alive(other)) return spawn();
        switch (below(16)) {
            case 0: return spawn();
            case 1: return world.children(entity).size() < 4 ? world.destroy(entity) : spawn();
            case 2: return static_cast<void>(world.try_relate(entity, ChildOf, other));
            case 3: return world.remove(entity, {below(2) == 0 ? ChildOf : side_, Any});
            case 4: return world.relate(entity, side_, pick(sides_));
            case 5: return flip(below(8) == 0 ? pick(bases_) : entity, Armour{});
            case 6: return flip(entity, Burning{});
            case 7: return flip(entity, Place{});
            case 8:
                return world.owns<Shield>(entity) ? world.toggle<Shield>(entity, below(2) == 0)
                                                  : flip(entity, Shield{});
            case 9: return world.set(entity, Mesh{static_cast<int>(below(3))});
            case 10: return flip_id(entity, {IsA, pick(bases_)});
            case 11: return flip_id(entity, {world.id<Load>(), pick(sides_)});
            case 12: return flip_id(below(4) == 0 ? pick(bases_) : entity, pick(tags_));
            case 13: return flip_id(below(4) == 0 ? pick(sides_) : entity, world.id<Marked>());
            case 14: return flip_id(entity, below(2) == 0 ? Disabled : Prefab);
            default: return static_cast<void>(world.try_relate(entity, needs_, other));
        }
    }

    std::size_t below(std::size_t count) { return random_() % count; }

    World world;
    std::vector<Loop> loops;
    const Entity side_ = world.entity("Side").add(Exclusive);

private:
    template <class... T>
    static auto visitor(Visits& visits) {
        return [&visits](Row row, typename detail::FieldTraits<T>::Argument... values) {
            visits.insert(visits.end(), {row.entity().index, row.group().index, row.var(std::size_t{1}).index});
            for (std::size_t i = 0; i < row.field_count(); ++i) visits.push_back(row.field(i).source.index);
            (note(visits, row, values), ...);
        };
    }

    template <class... T>
    static Visits visit(const Query<T...>& query, unsigned way) {
        Visits visits;
        if (way % 3 != 0) {
            query.each(visitor<T...>(visits));
            return visits;
        }
        const detail::QueryBlocks blocks = query.collect(64);
        for (std::size_t part = 0; part < blocks.size(); ++part) query.each_in(blocks, part, visitor<T...>(visits));
        return visits;
    }

    Entity pick(const Entities& entities) { return entities[below(entities.size())]; }

    template <class T>
    void flip(Entity entity, T value) {
        if (world.owns<T>(entity)) return world.remove<T>(entity);
        world.set(entity, value);
    }
    void flip_id(Entity entity, Id id) {
        if (world.owns(entity, id)) return world.remove(entity, id);
        world.add(entity, id);
    }

    void spawn() {
        const EntityRef entity = world.spawn(Body{}, Place{});
        const Entity parent = all_.empty() || below(5) == 0 ? Entity{} : pick(all_);
        if (world.alive(parent) && parent != entity) entity.child_of(parent);
        entity.relate(side_, below(12) == 0 ? sides_[2] : sides_[below(2)]);
        if (below(2) == 0) entity.is_a(pick(bases_));
        if (below(3) == 0) entity.set(Burning{});
        while (below(3) == 0) world.add(entity, {world.id<Load>(), pick(sides_)});
        all_.push_back(entity);
    }

    std::mt19937 random_;
    Entity needs_ = world.entity("Needs").add(Traversable);
    Entities sides_, bases_, tags_, all_;
};

void add_every_kind_of_loop(Town& town) {
    town.add_loop<Body, const Armour>("");
    town.add_loop<Body, const Armour*, const Mesh*>("");
    town.add_loop<Body, const Burning>("");
    town.add_loop<const Burning>("");
    town.add_loop<const Burning, const Place*, const Weather>("!Marked");
    town.add_loop<Body, const Burning*, const Shield*>("");
    town.add_loop<Body, const Shield>("(Side, Red)");
    town.add_loop<Body, const Weather>("(Side, Red)");
    town.add_loop<Body, const Place*>("(Side, Blue)");
    town.add_loop<Body, Marked*>("(Side, Green)");
    town.add_loop<Body, const Mesh>("!(Side, Red), !(Load, _)");
    town.add_loop<const Load>("(Load, *)");
    town.add_loop<Load, const Body>("(Load, Red)");
    town.add_loop<Load, const Body, const Burning*>("(Load, Red)");
    town.add_loop<const Load, const Body>("Load($child, $good), ChildOf($child, $this)");
    town.add_loop<const Load, const Body>("(Load, $good), Marked($good)");
    town.add_loop<const Load*, const Body>("?(Load, Red), !Marked(Green)");
    town.add_loop<Body, const Place>("Place(up)");
    town.add_loop<Body, const Armour>("Armour(up)");
    town.add_loop<Body, const Shield*, const Burning*>("?Shield(self|up), ?Burning(up Needs)");
    town.add_loop<Body, const Load>("Load(up, Red)");
    town.add_loop<Body, const Place, const Armour*>("(ChildOf, $p), Place($p), ?Armour($p)");
    town.add_loop<Body, const Place*, const Burning*>("Place || Burning");
    town.add_loop<const Body, const Place*, Place>("?Place(cascade)");
    town.add_loop<const Burning, const Armour*>("?Armour(cascade|desc)");
    town.add_loop<const Body, const Place*>("?Place(cascade Needs)");
    town.add_loop<>("Body, !Marked(up), (Side, $side)");
    town.add_loop<const Body, const Place*>("", town.side_);
    town.add_loop<const Burning>("", ChildOf);
}

}  // namespace

TEST_CASE("patched rows are those of a fresh run, in its order, through random edits and restores") {
    for (const unsigned seed : reference::seeds(4)) {
        CAPTURE(seed);
        Town town{seed};
        add_every_kind_of_loop(town);
        Snapshot snapshot;
        REQUIRE(snapshot.take(town.world));
        std::vector<std::size_t> rows(town.loops.size());
        for (unsigned frame = 0; frame < 14; ++frame) {
            const std::size_t edits = frame == 9 ? 900 : 1 + town.below(60);
            for (std::size_t i = 0; i < edits; ++i) town.edit();
            if (frame == 5) REQUIRE(snapshot.restore(town.world));
            for (std::size_t kind = 0; kind < town.loops.size(); ++kind) {
                const Loop& loop = town.loops[kind];
                if (town.below(4) == 0) continue;  // so that it has several frames to catch up on
                INFO("frame ", frame, ", loop ", kind, ": ", loop.text);
                const Visits visits = loop.kept(frame);
                REQUIRE((visits == loop.fresh()));
                rows[kind] += visits.size();
            }
        }
        CHECK(std::ranges::count(rows, 0) <= 1);
    }
}

}  // namespace patching_test
