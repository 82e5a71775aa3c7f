// What the everyday workloads share. Each is written once, as a template over a `Game`: a thin inline wrapper that each
// driver has around its library's ordinary typed calls. A driver lists the workloads whose calls its `Game` has.
#pragma once

#include <vector>

#include "common.hpp"

namespace everyday {

using namespace workloads;

struct Armour {
    std::int32_t value;
};
struct Burning {
    float left;
};

// A game, and its entities in the order of their making. Each has a Position, a Velocity and a Health.
template <class Game>
struct Crowd {
    Game game;
    std::vector<typename Game::Entity> entities;

    Crowd() = default;
    explicit Crowd(Id count) { grow_to(count); }

    void grow_to(Id count) {
        for (Id i = size(); i < count; ++i) {
            // The values of Health are spread over 0 to 999 in no order, so that a filter cannot be predicted.
            const auto health = static_cast<std::int32_t>(i * 7919U % 1000);
            entities.push_back(game.spawn(position_of(i), velocity_of(i), Health{health}));
        }
    }

    [[nodiscard]] Id size() const { return static_cast<Id>(entities.size()); }

    // The least that happens between two frames: an entity of the same kind comes and goes.
    void fire_a_bullet() { game.destroy(game.spawn(Position{}, Velocity{}, Health{})); }

    // The result of a workload whose operation is one for each entity.
    Result result(double ns, std::uint64_t tally = 0) { return {ns / size(), checksum(tally)}; }

    // Of the living entities' values, and of whatever the workload has counted.
    std::uint64_t checksum(std::uint64_t tally = 0) {
        Checksum sum;
        sum.add(size(), tally);
        for (Id i = 0; i < size(); ++i) {
            if (!game.alive(entities[i])) continue;
            sum.add_vector(i, game.template get<Position>(entities[i]));
            sum.add(i, game.template get<Health>(entities[i]).value);
        }
        return sum.value();
    }
};

// Of all the bodies in a game, for workloads that keep no handles.
template <class Game>
std::uint64_t checksum_of_bodies(Game& game) {
    Checksum sum;
    game.template each<const Position, const Velocity>([&](const Position& p, const Velocity& v) {
        sum.add_vector(0, p);
        sum.add_vector(1, v);
    });
    return sum.value();
}

}  // namespace everyday
