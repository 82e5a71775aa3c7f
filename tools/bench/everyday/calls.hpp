// The small calls, on entities that are all in the cache.
#pragma once

#include <string>

#include "everyday/crowd.hpp"

namespace everyday {

inline constexpr int call_passes = 50;

// Times `call(entity)` on each entity. What the calls return is summed into the checksum.
template <class Game, class Call>
Result time_calls(Crowd<Game>& crowd, Call call) {
    std::uint64_t total = 0;
    const double ns = time_best(call_passes, [&] {
        std::uint64_t pass = 0;
        for (const auto entity : crowd.entities) pass += static_cast<std::uint64_t>(call(entity));
        total += pass;
    });
    return crowd.result(ns, total);
}

template <class Game>
Result has(const Options& options) {
    Crowd<Game> crowd{options.scaled(10'000)};
    return time_calls(crowd, [&](auto entity) { return crowd.game.template has<Health>(entity); });
}

template <class Game>
Result get_hot(const Options& options) {
    Crowd<Game> crowd{options.scaled(10'000)};
    return time_calls(crowd, [&](auto entity) { return crowd.game.template get<Health>(entity).value; });
}

// One entity has the component, so that a library cannot answer for the type as a whole.
template <class Game>
Result get_absent(const Options& options) {
    Crowd<Game> crowd{options.scaled(10'000)};
    crowd.game.set(crowd.entities.back(), Armour{1});
    return time_calls(crowd, [&](auto entity) { return crowd.game.template find<Armour>(entity) != nullptr; });
}

template <class Game>
Result get_mut(const Options& options) {
    Crowd<Game> crowd{options.scaled(10'000)};
    return time_calls(crowd, [&](auto entity) { return ++crowd.game.template get_mut<Health>(entity).value; });
}

template <class Game>
Result get_inherited(const Options& options) {
    Crowd<Game> crowd;
    crowd.game.template make_inherited<Armour>();
    const auto base = crowd.game.prefab(Armour{2});
    crowd.grow_to(options.scaled(10'000));
    for (const auto entity : crowd.entities) crowd.game.add_base(entity, base);
    return time_calls(crowd, [&](auto entity) { return crowd.game.template get<Armour>(entity).value; });
}

template <class Game>
Result set_existing(const Options& options) {
    Crowd<Game> crowd{options.scaled(10'000)};
    std::int32_t pass = 0;
    const double ns = time_best(call_passes, [&] {
        const Health health{++pass};
        for (const auto entity : crowd.entities) crowd.game.set(entity, health);
    });
    return crowd.result(ns);
}

template <class Game>
Result lookup_path(const Options& options) {
    Game game;
    std::vector<std::string> paths(options.scaled(10'000));
    std::vector<typename Game::Entity> entities;
    for (std::size_t i = 0; i < paths.size(); ++i) {
        paths[i].append("Level").append(Game::path_separator).append("Room" + std::to_string(i / 100));
        paths[i].append(Game::path_separator).append("Thing" + std::to_string(i));
        entities.push_back(game.make_path(paths[i]));
    }
    std::uint64_t found = 0;
    const double ns = time_best(10, [&] {
        for (std::size_t i = 0; i < paths.size(); ++i) found += game.lookup(paths[i]) == entities[i] ? 1 : 0;
    });
    return {ns / static_cast<double>(paths.size()), found};
}

}  // namespace everyday
