// Random edits of prefabs, compared with a naive merge; and the same worlds saved with the key "instance".
#include <doctest/doctest.h>

#include <array>

#include "kith/relations/prefabs.hpp"
#include "reference/other_worlds.hpp"
#include "reference/prefab_trees.hpp"
#include "reference/scenario.hpp"

namespace prefab_reference_test {

using namespace kith;
using namespace reference;

// A Gun; a Tank that has one as a part; a variant of the Tank; and an instance of each.
class Armoury {
public:
    explicit Armoury(unsigned seed) : random_{seed} {
        world.set_error_handler([](const Error& error) { throw error; });
        const Id inherited{OnInstantiate, Inherit};
        const std::vector<std::vector<Id>> traits{{},          {Sparse}, {Shared},    {CanToggle},
                                                  {inherited}, {},       {Partition}, {Exclusive, Partition}};
        for (const std::vector<Id>& of_id : traits) {
            const bool is_trivial = (ids_.size() + seed) % 2 == 0;
            ids_.push_back(world.check(world.define("Id" + std::to_string(ids_.size()), value_type(is_trivial))));
            for (const Id trait : of_id) world.add(ids_.back(), trait);
        }
        for (int i = 0; i < 10; ++i) outsiders_.push_back(world.entity("Outsider" + std::to_string(i)));

        roots_[gun] = with_new_key(world.prefab("Gun"));
        grow(gun);
        roots_[tank] = with_new_key(world.prefab("Tank"));
        world.prefab("Tank.Gun").is_a(roots_[gun]);
        grow(tank);
        roots_[heavy] = world.prefab("Heavy").is_a(roots_[tank]);
        for (const Tree base : {gun, tank, heavy}) roots_[instance_of(base)] = world.spawn().is_a(roots_[base]);
    }

    // Says how the world then differs from the model.
    std::string step() {
        for (std::size_t edits = below(3); edits > 0; --edits) edit(instance_of(static_cast<Tree>(below(3))));
        const Trees was = read_all();
        Trees now;
        world.check(edit_prefabs(world, [&] {
            for (std::size_t edits = 1 + below(3); edits > 0; --edits) edit(static_cast<Tree>(below(3)));
            now = read_all();
        }));
        const auto follow = [&](Tree own, const PieceTree& old_base, const PieceTree& new_base) {
            now[own] = follow_prefab(old_base, new_base, now[own], rules_);
        };
        follow(tank, was[gun], now[gun]);
        follow(heavy, was[tank], now[tank]);
        for (const Tree base : {gun, tank}) follow(instance_of(base), was[base], now[base]);
        follow(instance_of(heavy), with_ids_of_base(was[heavy], was[tank], rules_),
               with_ids_of_base(now[heavy], now[tank], rules_));
        const Trees actual = read_all();
        for (std::size_t tree = 0; tree < actual.size(); ++tree) {
            if (actual[tree] == now[tree]) continue;
            return "tree " + std::to_string(tree) + " was\n" + text(was[tree]) + "and is\n" + text(actual[tree]) +
                   "instead of\n" + text(now[tree]);
        }
        return {};
    }

    // Says whether, with every override reverted, an instance of the Tank is as a new one.
    bool reverts_to_new() {
        const Entity used = roots_[instance_of(tank)];
        for (const InstanceOverride& each : overrides_of(world, used)) world.check(revert(world, each));
        const Entity unused = world.spawn().is_a(roots_[tank]);
        return overrides_of(world, used).empty() && read(used) == read(unused);
    }

    World world;

private:
    enum Tree : std::size_t { gun, tank, heavy };
    using Trees = std::array<PieceTree, 6>;
    static constexpr int toggled = 3;
    static constexpr int first_relation = 5;

    static Tree instance_of(Tree base) { return static_cast<Tree>(base + 3); }
    std::size_t below(std::size_t bound) { return random_() % bound; }
    Entity pick(const Entities& entities) { return entities[below(entities.size())]; }

    // A key is a relation with many pairs, which no edit touches. So an unnamed part is always most like its own copy.
    Entity with_new_key(Entity entity) {
        const Entity key = world.entity("Key" + std::to_string(keys_.size()));
        keys_.emplace(key, static_cast<PieceKey>(keys_.size() + 1));
        for (const Entity outsider : outsiders_) world.relate(entity, key, outsider);
        return entity;
    }

    [[nodiscard]] PieceKey key_of(Entity entity) const {
        const auto outsider = std::ranges::find(outsiders_, entity);
        if (outsider != outsiders_.end()) return static_cast<PieceKey>(outsiders_.begin() - outsider - 1);
        for (const Id id : world.ids(entity)) {
            if (keys_.contains(id.first)) return keys_.at(id.first);
        }
        return no_key;
    }

    [[nodiscard]] Entities subtree(Entity root) const {
        Entities entities{root};
        for (std::size_t next = 0; next < entities.size(); ++next) {
            for (const Entity child : world.children(entities[next])) entities.push_back(child);
        }
        return entities;
    }

    // A mention of a piece of another tree gets a key that no piece has.
    [[nodiscard]] PieceTree read(Entity root) const {
        std::map<Entity, PieceKey> keys;
        for (const Entity entity : subtree(root)) keys[entity] = key_of(entity);
        const auto key_in_tree = [&](Entity entity) {
            const PieceKey key = keys.contains(entity) ? keys.at(entity) : key_of(entity);
            return key <= no_key || keys.contains(entity) ? key : 1000;
        };
        PieceTree tree;
        for (const auto& [entity, key] : keys) {
            REQUIRE_FALSE(tree.contains(key));
            REQUIRE(world.owns(entity, Prefab) == world.owns(root, Prefab));
            Piece& piece = tree[key];
            if (entity != root) piece = {keys.at(world.parent(entity)), std::string{world.name(entity)}};
            for (const Id id : world.ids(entity)) {
                const auto known = std::ranges::find(ids_, id.first);
                if (known == ids_.end()) continue;
                const Value value = unbox(world.type(id), world.get_raw(entity, id));
                piece.ids[{static_cast<int>(known - ids_.begin()), key_in_tree(id.second)}] = {
                    value.number, key_in_tree(value.at), id.is_pair() || world.enabled(entity, id.first)};
            }
        }
        return tree;
    }

    [[nodiscard]] Trees read_all() const {
        Trees trees;
        for (std::size_t tree = 0; tree < trees.size(); ++tree) trees[tree] = read(roots_[tree]);
        return trees;
    }

    void grow(Tree tree) {
        for (int i = 0; i < 3; ++i) add_part(tree, pick(subtree(roots_[tree])));
        for (int i = 0; i < 12; ++i) set_id(tree);
    }

    void add_part(Tree tree, Entity parent) {
        const Entity part = with_new_key(world.spawn().add(Prefab).child_of(parent));
        made_in_[key_of(part)] = tree;
        rename(part);
    }

    void rename(Entity part) {
        const std::size_t choice = below(3);
        world.set_name(part, choice == 0 ? "" : (choice == 1 ? "a" : "b") + std::to_string(key_of(part)));
    }

    // What a root mentions is outside: a variant's base would hand on its own parts, and an inherited value its
    // holder's.
    void set_id(Tree tree) {
        const Entities pieces = subtree(roots_[tree]);
        const Entity entity = pick(pieces);
        const std::size_t number = below(ids_.size());
        const bool points_inside =
            key_of(entity) != key_of(roots_[tank]) && !rules_.inherited.contains(static_cast<int>(number));
        const auto mention = [&] { return points_inside && below(3) != 0 ? pick(pieces) : outsiders_[below(2)]; };
        const Id id = number >= first_relation ? Id{ids_[number], mention()} : Id{ids_[number]};
        Value value = unbox(world.type(id), world.get_raw(entity, id));
        if (below(3) != 0) value.number = static_cast<int>(below(3));
        if (below(3) == 0) value.at = mention();
        world.set_raw(entity, id, box(*world.type(id), value).get());
    }

    // A part is renamed or moved only in the prefab that it was made in, as a copy that is would count as deleted.
    void edit(Tree tree) {
        const Entities pieces = subtree(roots_[tree]);
        const Entity entity = pick(pieces);
        const Entity other = pick(pieces);
        const auto is_native = [&](Entity part) {
            return made_in_.contains(key_of(part)) && made_in_.at(key_of(part)) == tree;
        };
        const std::size_t roll = below(20);
        if (roll < 10) {
            set_id(tree);
        } else if (roll < 13) {
            const std::size_t number = below(ids_.size());
            world.remove(entity, number >= first_relation ? Id{ids_[number], Any} : Id{ids_[number]});
        } else if (roll < 15) {
            if (world.owns(entity, ids_[toggled])) world.toggle(entity, ids_[toggled], below(2) == 0);
        } else if (roll < 16) {
            if (entity != roots_[tree]) world.destroy(entity);
        } else if (roll < 18) {
            if (tree <= heavy && pieces.size() < 12) add_part(tree, entity);
        } else if (is_native(entity)) {
            rename(entity);
            static_cast<void>(world.try_relate(entity, ChildOf, other));  // a cycle is refused
        }
    }

    std::mt19937 random_;
    const PieceRules rules_{.exclusive = {7}, .inherited = {4}};
    Entities ids_;
    Entities outsiders_;
    std::map<Entity, PieceKey> keys_;
    std::map<PieceKey, Tree> made_in_;
    std::array<Entity, 6> roots_;
};

TEST_CASE("random prefab edits reach instances, variants and nested prefabs as they do in the reference model") {
    for (const unsigned seed : seeds(6)) {
        CAPTURE(seed);
        Armoury armoury{seed};
        for (int step = 0; step < 30; ++step) {
            CAPTURE(step);
            REQUIRE(armoury.step() == "");
            if (step % 10 == 9) REQUIRE(fault_of_save_with_instances(armoury.world) == "");
        }
        CHECK(armoury.reverts_to_new());
        CHECK(armoury.world.validate());
    }
}

TEST_CASE(
    "any random edit can be a prefab edit: the rules hold, observers hear of all, and a refusal changes nothing") {
    for (const unsigned seed : seeds(3)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        for (int step = 0; step < 250; ++step) {
            const bool is_settled = scenario.editor.settled();
            const Edit edit = scenario.editor.next();
            REQUIRE((is_settled ? scenario.step_as_prefab_edit(edit) : scenario.step(edit)) == "");
            if (step % 25 == 24) REQUIRE(fault_of_save_with_instances(scenario.real.world) == "");
        }
    }
}

}  // namespace prefab_reference_test
