// The small world that the query tests and the examples of the language reference ask.
#pragma once

#include <string>
#include <string_view>

#include "kith/query/builder.hpp"
#include "relations/support.hpp"

struct Velocity {
    float x = 0, y = 0;
};
KITH_REFLECT(Velocity, x, y);

enum class Stance { Passive, Wary, Aggressive };
KITH_REFLECT(Stance, Passive, Wary, Aggressive);

struct Orders {
    Stance stance = Stance::Passive;
    bool armed = false;
    std::string note;
    kith::Entity target;
};
KITH_REFLECT(Orders, stance, armed, note, target);

struct DockedTo {};

inline bool says(const std::string& message, std::string_view part) { return message.find(part) != std::string::npos; }

/// A world whose misuse throws `kith::Error`.
struct Sandbox {
    Sandbox();

    kith::Entity operator[](std::string_view path) { return world.entity(path); }
    std::string text_of(const kith::QueryCell& cell) const;
    /// Each row as its variables, then its result: `this=Ajax x=Sol`; or as its cells: `n=2, x=Sol`. In the query's
    /// order.
    Lines rows(const kith::Query<>& query) const;
    Lines rows(std::string_view text);
    /// The rows, sorted.
    Lines ask(std::string_view text);
    /// The message of a query that must be refused.
    std::string refusal(std::string_view text);

    kith::World world;
};

/// The world that docs/queries.md describes.
struct Fleet : Sandbox {
    Fleet();
};
