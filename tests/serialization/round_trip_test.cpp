// Random worlds survive a save and a load, and save to the same bytes again.
#include <algorithm>
#include <random>
#include <set>

#include "binary_fixtures.hpp"
#include "reference/scenario.hpp"

namespace round_trip_test {

using namespace kith;
using namespace saved;

namespace {

// Makes random edits, of which the world refuses many.
class Editor {
public:
    Editor(World& world, unsigned seed) : world_{world}, random_{seed} {
        ids_ = {world.component<Position>(), world.component<Health>(), world.component<Aim>(),
                world.component<Stance>(),   world.component<Ship>(),   world.component<Likes>(),
                world.entity("R"),           world.entity("rel.S"),     world.spawn()};
        const std::vector<Id> traits{Exclusive,
                                     Symmetric,
                                     Acyclic,
                                     Transitive,
                                     CanToggle,
                                     Partition,
                                     Sparse,
                                     Shared,
                                     Cleanup,
                                     Final,
                                     Relationship,
                                     Target,
                                     {OnDeleteTarget, Delete},
                                     {OnInstantiate, Inherit},
                                     {With, ids_[4]}};
        for (int i = 0; i < 16; ++i) static_cast<void>(world.try_add(pick(ids_), pick(traits)));
        ids_.insert(ids_.end(), {ChildOf, ChildOf, IsA, Prefab, Disabled, Ordered});
        entities_ = {world.spawn()};
    }

    void edit() {
        const Entity entity = pick(entities_), id = pick(ids_), other = pick(entities_);
        static_cast<void>(try_edit(entity, id, other));
    }

private:
    template <class T>
    T pick(const std::vector<T>& choices) {
        return choices[random_() % choices.size()];
    }

    Result<> try_edit(Entity entity, Entity id, Entity other) {
        static const std::vector<std::string> names{"a", "b", "a.b", "#1", "IsA", "kith", "(x,y)", std::string(70, 'n'),
                                                    ""};
        switch (random_() % 17) {
            case 0:
            case 1: entities_.push_back(world_.spawn()); return {};
            case 2: return world_.try_set_name(entity, pick(names));
            case 3: return world_.try_add(entity, id);
            case 4: return world_.try_set(entity, Position{static_cast<float>(random_()) / 7, 0});
            case 5: return world_.try_set(entity, other, Health{static_cast<int>(random_() % 3)});
            case 6: return world_.try_set(entity, Aim{other});
            case 7: return world_.try_toggle(entity, id, false);
            case 8: return world_.try_remove(entity, {id, Any});
            case 9: return random_() % 4 == 0 ? world_.try_destroy(entity) : Result<>{};
            case 10: return shuffle_sources(entity, id);
            case 11: return world_.try_add(entity, {IsA, other});
            case 12: return rare_edit(entity, id, other);
            default: return world_.try_add(entity, {id, other});
        }
    }

    Result<> rare_edit(Entity entity, Entity id, Entity other) {
        if (!world_.alive(entity)) return {};
        switch (random_() % 5) {
            case 0: return world_.try_add(entity, pick<Entity>({Final, Relationship, Target}));
            case 1: return world_.try_add(entity, {pick(ids_), id});
            case 2: return adopt(clone(world_, entity, {.children = false}));
            case 3: return merge_own_save(entity);
            default: return move_away_and_back(entity, other);
        }
    }

    Result<> adopt(const Result<EntityRef>& made) {
        if (made) entities_.push_back(*made);
        return {};
    }

    Result<> merge_own_save(Entity entity) {
        const LoadReport report = load(world_, save(world_, {.only = std::vector{entity}}));
        for (const LoadedId& unnamed : report.ids) entities_.push_back(unnamed.entity);
        return {};
    }

    Result<> move_away_and_back(Entity entity, Entity new_parent) {
        World away;
        const Result<TransferReport> left = transfer(world_, entity, away);
        if (!left) return left.error();
        World copy;
        load(copy, save(away));
        const Result<TransferReport> returned = transfer(away, left->entity(entity), world_, {.parent = new_parent});
        if (!returned) return returned.error();
        for (const Transferred& moved : returned->moved) entities_.push_back(moved.to);
        return {};
    }

    Result<> shuffle_sources(Entity target, Entity relation) {
        std::vector<Entity> sources;
        for (const Entity source : world_.sources(target, relation)) sources.push_back(source);
        for (std::size_t i = sources.size(); i > 1; --i) std::swap(sources[i - 1], sources[random_() % i]);
        return world_.try_set_order(target, relation, sources);
    }

    World& world_;
    std::mt19937 random_;
    std::vector<Entity> ids_;
    std::vector<Entity> entities_;
};

// The whole state as the public API shows it, to judge the save by something other than itself.
std::set<std::string> facts(const World& world) {
    std::set<std::string> found;
    for (const Entity entity : world.entities()) {
        const std::string subject = world.path(entity);
        found.insert(subject);
        for (const Id id : world.ids(entity)) {
            std::string fact = subject + ' ' + world.id_text(id);
            if (const Type* type = world.type(id)) fact += value_to_json(world, *type, world.get_raw(entity, id));
            found.insert(fact + (id.is_pair() || world.enabled(entity, id.first) ? "" : " off"));
        }
        for (const Entity relation : world.owns(entity, Ordered) ? world.relations_to(entity) : std::vector<Entity>{}) {
            found.insert(subject + ' ' + world.path(relation) + ": " + paths(world, world.sources(entity, relation)));
        }
    }
    return found;
}

}  // namespace

TEST_CASE("random worlds survive a round trip") {
    for (const unsigned seed : reference::seeds(60)) {
        CAPTURE(seed);
        World world;
        Editor editor{world, seed};
        for (int i = 0; i < 300; ++i) editor.edit();
        const std::string text = save(world);
        World copy;
        load(copy, text);
        CHECK((facts(copy) == facts(world)));
        CHECK(save(copy) == text);

        for (const bool fresh : {true, false}) {
            World from_binary;
            if (!fresh) from_binary.spawn().destroy();
            CHECK(load(from_binary, binary(world)).exact == fresh);
            CHECK((fresh ? save(from_binary) == text : facts(from_binary).size() == facts(world).size()));
        }

        // Any part of it loads too, alone and on top of the whole.
        std::vector<Entity> some = world.entities();
        std::erase_if(some, [](Entity entity) { return entity.index % 3 == 0; });
        const std::string part = save(world, {.only = some});
        World alone;
        load(alone, part);
        load(copy, part);
    }
}

}  // namespace round_trip_test
