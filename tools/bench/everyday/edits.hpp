// Edits that are observed, deferred, made in bulk or made from prefabs.
#pragma once

#include "everyday/crowd.hpp"

namespace everyday {

template <class Game>
Result observed_set(const Options& options) {
    std::uint64_t heard = 0;
    Crowd<Game> crowd{options.scaled(100'000)};
    crowd.game.template sum_sets<Health>(heard);
    std::int32_t pass = 0;
    const double ns = time_best(5, [&] {
        const Health health{++pass};
        for (const auto entity : crowd.entities) crowd.game.set(entity, health);
    });
    return crowd.result(ns, heard);
}

// A last entity survives, and shows that the observer was alive.
template <class Game>
Result destroy_observed_elsewhere(const Options& options) {
    std::uint64_t heard = 0;
    Crowd<Game> crowd{options.scaled(200'000)};
    const auto survivor = crowd.game.spawn(Armour{1});
    crowd.game.template sum_sets<Armour>(heard);
    const double ns = time_once([&] {
        for (const auto entity : crowd.entities) crowd.game.destroy(entity);
    });
    crowd.game.set(survivor, Armour{7});
    return crowd.result(ns, heard);
}

template <class Game>
Result deferred_add_remove(const Options& options) {
    Crowd<Game> crowd{options.scaled(100'000)};
    Game& game = crowd.game;
    std::uint64_t total = 0;
    const double ns = time_add_remove(
        [&] {
            game.deferred([&](auto& buffer) {
                for (const auto entity : crowd.entities) buffer.set(entity, Armour{3});
            });
        },
        [&] {
            game.deferred([&](auto& buffer) {
                for (const auto entity : crowd.entities) buffer.template remove<Armour>(entity);
            });
        },
        [&] { game.template each<const Armour>([&](const Armour& armour) { total += armour.value; }); });
    return crowd.result(ns / 2, total);
}

template <class Game>
Result deferred_spawn(const Options& options) {
    const Id count = options.scaled(200'000);
    Game game;
    game.spawn(Position{}, Velocity{});  // the types are known before the buffer is filled
    const double ns = time_once([&] {
        game.deferred([&](auto& buffer) {
            for (Id i = 0; i < count; ++i) buffer.spawn(position_of(i), velocity_of(i));
        });
    });
    return {ns / count, checksum_of_bodies(game)};
}

template <class Game>
Result bulk_spawn(const Options& options) {
    const Id count = options.scaled(1'000'000);
    Game game;
    const double ns = time_once([&] { game.spawn_many(count, position_of(5), velocity_of(5)); });
    return {ns / count, checksum_of_bodies(game)};
}

// One entity lacks the component, and must survive.
template <class Game>
Result bulk_destroy(const Options& options) {
    const Id count = options.scaled(1'000'000);
    Game game;
    game.spawn_many(count, position_of(5), velocity_of(5));
    game.spawn(position_of(6));
    const double ns = time_once([&] { game.template destroy_all<Velocity>(); });
    Checksum sum;
    game.template each<const Position>([&](const Position& p) { sum.add_vector(0, p); });
    return {ns / count, sum.value()};
}

template <class Game>
Result time_instances(Id count, Id parts) {
    Game game;
    const auto tank = game.prefab(position_of(1), velocity_of(1), Health{5});
    for (Id i = 0; i < parts; ++i) game.add_part(tank, position_of(2 + i), health_of(i));
    const double ns = time_once([&] {
        for (Id i = 0; i < count; ++i) game.instantiate(tank);
    });
    Checksum sum;
    game.template each<const Position, const Health>(
        [&](const Position& p, const Health& health) { sum.add_vector(health.value, p); });
    return {ns / count, sum.value()};
}

template <class Game>
Result prefab_flat(const Options& options) {
    return time_instances<Game>(options.scaled(200'000), 0);
}

template <class Game>
Result prefab_spawn(const Options& options) {
    return time_instances<Game>(options.scaled(50'000), 4);
}

}  // namespace everyday
