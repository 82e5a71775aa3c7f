// A small world with every kind of storage and trait, random edits of it by every route, and a text of all that it
// holds.
#pragma once

#include <random>
#include <string>

#include "kith/kith.hpp"
#include "relations/support.hpp"

namespace busy {

struct Note {
    std::string text = std::string(40, 'n');
};
struct Burning {
    std::string fuel = std::string(40, 'b');
};
struct Mesh {
    std::string path;
};
struct Anchor {
    explicit Anchor(int at = 0) : depth{at} {}
    Anchor(Anchor&&) = delete;
    int depth;
};
struct Glow {
    int level = 0;
};
struct Corpse {};
struct Married {
    int years = 0;
};

}  // namespace busy

KITH_REFLECT(busy::Note, text);
KITH_REFLECT(busy::Burning, fuel);
KITH_REFLECT(busy::Mesh, path);
KITH_REFLECT(busy::Anchor, depth);
KITH_REFLECT(busy::Glow, level);
KITH_REFLECT(busy::Married, years);

namespace busy {

using namespace kith;

class BusyWorld {
public:
    explicit BusyWorld(unsigned seed, Allocator* allocator = nullptr)
        : world{allocator ? World{*allocator} : World{}}, random_{seed} {
        register_types();
        for (const Entity relation : {world.id<Cargo>(), world.id<Note>(), ChildOf, IsA}) {
            if (below(3) == 0) world.add(relation, Partition);
        }
        zone_ = world.entity("Zone").add(Exclusive).add(Partition);
        tank_ = world.prefab("Tank").set(Health{5}).set(Note{});
        world.ref(tank_).relate<Likes>(world.prefab("Tank.Turret").set(Burning{}));
        for (int i = 0; i < 60; ++i) edit();
    }

    /// Joins another, from a save of it, and from then on makes the same edits.
    BusyWorld(const BusyWorld& other, std::string_view save)
        : random_{other.random_}, zone_{other.zone_}, tank_{other.tank_} {
        register_types();
        for (const Entity relation : {ChildOf, IsA}) {
            if (other.world.owns(relation, Partition)) world.add(relation, Partition);
        }
        world.check(from_bytes(world, save));
    }

    /// One edit, which the world may refuse. A copy of `random()` from before makes the same one again.
    void edit() {
        const Entity a = pick();
        const Entity b = pick();
        const int number = static_cast<int>(below(100));
        static_cast<void>(below(2) == 0 ? add_something(a, b, number) : change_something(a, b, number));
    }

    /// Every entity with its handle, path, label, ids and values, and the order of its targets and sources.
    [[nodiscard]] std::string text() const {
        std::string out;
        for (const Entity entity : world.entities()) {
            out +=
                std::to_string(entity.bits()) + " " + world.path(entity) + " #" + std::to_string(world.label(entity));
            out += world.type(entity) ? " typed:" : ":";
            std::vector<Id> ids = world.ids(entity);
            std::ranges::stable_sort(ids, {}, &Id::first);
            for (const Id id : ids) out += " " + text_of(entity, id);
            for (const Entity relation : sorted(world.relations_to(entity))) {
                out += " <-" + world.path(relation);
                for (const Entity source : world.sources(entity, relation)) out += "," + std::to_string(source.index);
            }
            out += '\n';
        }
        return out;
    }

    std::mt19937& random() { return random_; }

    World world;

private:
    void register_types() {
        world.set_error_handler([](const Error& error) { throw error; });
        world.component<Burning>().add(Sparse);
        world.component<Mesh>().add(Shared);
        world.component<Glow>().add(CanToggle);
        world.component<Corpse>().add(Cleanup);
        world.component<Anchor>().add(Transient).relate(OnInstantiate, DontInherit);
        world.component<Married>().add(Exclusive).add(Symmetric);
        world.component<Health>();
        world.component<Note>();
        world.component<Cargo>();
        world.component<Likes>();
    }

    std::size_t below(std::size_t bound) { return random_() % bound; }

    // Any but the definitions.
    Entity pick() {
        Entities all = world.entities();
        std::erase_if(all, [&](Entity entity) {
            return detail::EntityIndex::is_reserved(entity.index) || entity == zone_ || entity == tank_;
        });
        return all.size() < 4 ? world.spawn().entity() : all[below(all.size())];
    }

    [[nodiscard]] std::string text_of(Entity entity, Id id) const {
        std::string out = world.id_text(id);
        if (const Type* type = world.type(id)) out += "=" + std::to_string(type->hash(world.get_raw(entity, id)));
        return out + (id.is_pair() || world.enabled(entity, id.first) ? "" : "(off)");
    }

    Result<> add_something(Entity a, Entity b, int number) {
        const std::string text = std::string(30, 't') + std::to_string(number % 3);
        switch (below(17)) {
            case 0: return world.spawn(Health{number}, Note{text}).alive() ? Result<>{} : Error{};
            case 1: return world.spawn(Burning{text}, Mesh{text}, Glow{number}).alive() ? Result<>{} : Error{};
            case 2: return world.try_set(a, Health{number});
            case 3: return world.try_set(a, Note{text});
            case 4: return world.try_add<Burning>(a);
            case 5: return world.try_set(a, Mesh{text});
            case 6: return world.try_set(a, Glow{number});
            case 7: return world.try_add<Anchor>(a);
            case 8: return world.try_set(a, b, Married{number});
            case 9: return number < 60 ? world.try_set(a, b, Cargo{number}) : world.try_set(a, b, Note{text});
            case 10: return world.try_relate(a, zone_, b);
            case 11: return world.try_relate(a, IsA, number < 60 ? tank_ : b);
            case 12: return world.try_add(a, number < 30 ? Id{b} : number < 80 ? Id{Ordered} : Id{Sparse});
            case 13: return world.try_relate(a, pick(), b);
            case 14: return number < 30 ? world.try_add<Corpse>(a) : world.try_set(a, b, Burning{text});
            default: return world.try_relate(a, ChildOf, b);
        }
    }

    Result<> change_something(Entity a, Entity b, int number) {
        const std::vector<Id> ids = world.ids(a);
        const auto succeeds = [](const auto& result) { return result ? Result<>{} : result.error(); };
        switch (below(14)) {
            case 0: return world.try_destroy(a);
            case 1: return world.try_set_name(a, number < 20 ? "" : "n" + std::to_string(number % 7));
            case 2: return world.try_toggle<Glow>(a, number < 50);
            case 3: return succeeds(clone(world, a, {.children = world.stats().entities < 60}));
            case 4: return world.try_remove(a, {Any, Any});
            case 5:
                return number < 30 ? remove_all(world, ids.empty() ? Id{b} : ids[0])
                                   : succeeds(world.try_entity("p.q.r"));
            case 6: return relate_all(world, Entities{a, pick(), pick()}, world.id<Likes>(), b);
            case 7: return reverse_children(b);
            case 8: return succeeds(from_json(world, file(number)));
            case 9: return number < 20 && !ids.empty() ? destroy_all(world, ids[0]) : succeeds(world.try_spawn(ids));
            case 10:
                return succeeds(world.define("T" + std::to_string(number), {.fields = {{"s", Primitive::string}}}));
            default: return ids.empty() ? Result<>{} : world.try_remove(a, ids[below(ids.size())]);
        }
    }

    Result<> reverse_children(Entity parent) {
        Entities order = world.children(parent).to_vector();
        std::ranges::reverse(order);
        return world.try_set_order(parent, ChildOf, order);
    }

    static std::string file(int number) {
        const std::string label = std::to_string(number + 1);
        return R"({"kith":1,"entities":[{"name":"Loaded","tags":["Ordered"],"components":{"Health":{"value":)" + label +
               R"(},"busy.Note":{"text":"a text that is too long to be stored in place"}}},{"id":)" + label +
               R"(,"parent":"Loaded","pairs":{"Likes":["Tank"],"Zone":["Loaded"]}}]})";
    }

    std::mt19937 random_;
    Entity zone_;
    Entity tank_;
};

}  // namespace busy
