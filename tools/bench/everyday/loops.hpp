// Loops that are small, pass through a pair, or run in a world that changes between passes.
#pragma once

#include <array>

#include "everyday/crowd.hpp"

namespace everyday {

inline constexpr int loop_passes = 20;
inline constexpr auto move_along_x = [](Position& p, const Velocity& v) { p.x += v.x; };

inline constexpr auto place = [](const Position& p, const Global* parent, Global& global) {
    global = parent ? Global{parent->x + p.x, parent->y + p.y, parent->z + p.z} : Global{p.x, p.y, p.z};
};

// Each frame replaces one object in 200, then passes transforms down all. An object is a binary tree of ten nodes.
template <class Game>
Result scene_frame(const Options& options) {
    constexpr Id nodes = 10;
    const Id objects = options.scaled(20'000), turnover = std::max(objects / 200, 1U);
    Game game;
    Id made = 0;
    const auto make_object = [&] {
        std::array<typename Game::Entity, nodes> tree{game.spawn(position_of(made++), Global{})};
        for (Id i = 1; i < nodes; ++i) tree[i] = game.spawn_child(tree[(i - 1) / 2], position_of(made++), Global{});
        return tree[0];
    };
    std::vector<typename Game::Entity> roots(objects);
    for (auto& root : roots) root = make_object();
    auto pass_transforms = game.transform_pass();
    Random random{options.seed};
    const auto frame = [&] {
        for (Id i = 0; i < turnover; ++i) {
            auto& root = roots[random.below(objects)];
            game.destroy(root);
            root = make_object();
        }
        pass_transforms();
    };
    // After these, most objects have been replaced, and the rows are as mixed as those of a game that has run a while.
    for (int i = 0; i < 300; ++i) frame();
    const double ns = time_best(60, frame);
    Checksum sum;
    game.template each<const Global>([&](const Global& global) { sum.add_vector(0, global); });
    return {ns / (objects * nodes), sum.value()};
}

template <class Game>
Result iterate_inherited(const Options& options) {
    Crowd<Game> crowd;
    Game& game = crowd.game;
    game.template make_inherited<Armour>();
    const std::array bases{game.prefab(Armour{1}), game.prefab(Armour{2}), game.prefab(Armour{3}),
                           game.prefab(Armour{4})};
    crowd.grow_to(options.scaled(200'000));
    for (Id i = 0; i < crowd.size(); ++i) game.add_base(crowd.entities[i], bases[i % bases.size()]);
    auto query = game.template query<Health, const Armour>();
    return crowd.result(time_best(loop_passes, [&] {
        crowd.fire_a_bullet();
        query.each([](Health& health, const Armour& armour) { health.value += armour.value; });
    }));
}

template <class Game>
Result faction_edited(const Options& options) {
    Crowd<Game> crowd;
    Game& game = crowd.game;
    const auto faction = game.exclusive_relation();
    const std::array factions{game.spawn(), game.spawn(), game.spawn(), game.spawn()};
    crowd.grow_to(options.scaled(400'000));
    for (Id i = 0; i < crowd.size(); ++i) game.relate(crowd.entities[i], faction, factions[i % factions.size()]);
    auto query = game.template query_with_pair<Position, const Velocity>(faction, factions[0]);
    const double ns = time_best(loop_passes, [&] {
        crowd.fire_a_bullet();
        query.each(move_along_x);
    });
    return crowd.result(ns * factions.size());
}

// One entity in four is burning.
template <class Game>
Result iterate_sparse(const Options& options) {
    constexpr Id spacing = 4;
    Crowd<Game> crowd;
    crowd.game.template make_sparse<Burning>();
    crowd.grow_to(options.scaled(400'000));
    for (Id i = 0; i < crowd.size(); i += spacing) crowd.game.set(crowd.entities[i], Burning{float(1 + i % 3)});
    auto query = crowd.game.template query<const Burning, Health>();
    const double ns = time_best(loop_passes, [&] {
        crowd.fire_a_bullet();
        query.each([](const Burning& fire, Health& health) { health.value += static_cast<std::int32_t>(fire.left); });
    });
    return crowd.result(ns * spacing);
}

template <class Game>
Result iterate_optional(const Options& options) {
    Crowd<Game> crowd{options.scaled(200'000)};
    for (Id i = 0; i < crowd.size(); i += 2) crowd.game.set(crowd.entities[i], Armour{1});
    auto query = crowd.game.template query<Health, const Armour*>();
    return crowd.result(time_best(loop_passes, [&] {
        query.each([](Health& health, const Armour* armour) { health.value += armour ? armour->value : 2; });
    }));
}

// Entity i has the tags of the low 12 bits of i.
template <class Game>
Result small_tables(const Options& options) {
    Crowd<Game> crowd{options.scaled(16'384)};
    std::array<typename Game::Entity, 12> tags{};
    for (auto& tag : tags) tag = crowd.game.spawn();
    for (Id i = 0; i < crowd.size(); ++i) {
        for (Id bit = 0; bit < tags.size(); ++bit) {
            if ((i >> bit & 1U) != 0) crowd.game.add_tag(crowd.entities[i], tags[bit]);
        }
    }
    auto query = crowd.game.template query<Position, const Velocity>();
    return crowd.result(time_best(50, [&] { query.each(move_along_x); }));
}

template <class Game>
Result tiny_query(const Options& options) {
    const Id runs = options.scaled(10'000);
    Crowd<Game> crowd{4};
    auto query = crowd.game.template query<Position, const Velocity>();
    const double ns = time_best(loop_passes, [&] {
        for (Id i = 0; i < runs; ++i) query.each(move_along_x);
    });
    return {ns / runs, crowd.checksum()};
}

template <class Game>
Result adhoc_query(const Options& options) {
    const Id runs = options.scaled(1'000);
    Crowd<Game> crowd{4};
    const double ns = time_best(loop_passes, [&] {
        for (Id i = 0; i < runs; ++i) crowd.game.template each<Position, const Velocity>(move_along_x);
    });
    return {ns / runs, crowd.checksum()};
}

// `below_20` gives a function that visits each Health of less than 20.
template <class Game>
Result value_filter(const Options& options) {
    Crowd<Game> crowd{options.scaled(1'000'000)};
    auto each_below_20 = crowd.game.below_20();
    std::uint64_t total = 0;
    const double ns = time_best(10, [&] { each_below_20([&](const Health& health) { total += health.value; }); });
    return crowd.result(ns, total);
}

// `total_health` gives a function that adds up every Health.
template <class Game>
Result sum(const Options& options) {
    Crowd<Game> crowd{options.scaled(1'000'000)};
    auto add_up = crowd.game.total_health();
    std::uint64_t total = 0;
    const double ns = time_best(10, [&] { total += add_up(); });
    return crowd.result(ns, total);
}

// `ten_weakest` gives a function that visits the ten lowest values of Health.
template <class Game>
Result top10(const Options& options) {
    Crowd<Game> crowd{options.scaled(1'000'000)};
    auto each_of_ten = crowd.game.ten_weakest();
    std::uint64_t total = 0;
    const double ns = time_best(10, [&] { each_of_ten([&](const Health& health) { total += health.value + 1; }); });
    return crowd.result(ns, total);
}

}  // namespace everyday
