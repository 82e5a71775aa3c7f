// The component types and helpers that the tests of a world share.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "kith/relations/commands.hpp"
#include "kith/relations/world.hpp"

struct Position {
    float x = 0, y = 0;
};
KITH_REFLECT(Position, x, y);

struct Health {
    int value = 100;
};
KITH_REFLECT(Health, value);

struct Label {
    std::string text;
};
KITH_REFLECT(Label, text);

struct Aim {
    kith::Entity at;
};
KITH_REFLECT(Aim, at);

struct Cargo {
    int tons = 0;
};
KITH_REFLECT(Cargo, tons);

struct Ship {};
struct Likes {};

using Entities = std::vector<kith::Entity>;
using Lines = std::vector<std::string>;

template <>
struct doctest::StringMaker<kith::Entity> {
    static String convert(kith::Entity entity) { return toString(entity.index) + "v" + toString(entity.generation); }
};

template <class T>
struct doctest::StringMaker<std::vector<T>> {
    static String convert(const std::vector<T>& items) {
        String text = "[";
        for (const T& item : items) text += toString(item) + "; ";
        return text + "]";
    }
};

/// The code of a failed result, or nothing.
template <class T>
std::optional<kith::ErrorCode> refusal(const kith::Result<T>& result) {
    return result ? std::nullopt : std::optional{result.error().code};
}

/// Whether a result failed with a message that holds these words.
template <class T>
bool refused_naming(const kith::Result<T>& result, std::string_view words) {
    return !result && result.error().message.find(words) != std::string::npos;
}

inline Entities sorted(Entities entities) {
    std::ranges::sort(entities);
    return entities;
}

/// A world that throws its errors, and is validated when the test ends.
struct WorldFixture {
    WorldFixture() {
        world.set_error_handler([](const kith::Error& error) { throw error; });
    }
    ~WorldFixture() {
        const kith::Result<> valid = world.validate();
        CHECK_MESSAGE(valid, (valid ? "" : valid.error().message));
    }

    /// Writes every add, set and remove to `events`, as in "set a Health=7".
    void record_events() {
        using kith::Trigger;
        for (const auto& kind :
             {std::pair{Trigger::add, "add "}, {Trigger::set, "set "}, {Trigger::remove, "remove "}}) {
            const auto record = [this, verb = kind.second](const kith::Event& event) {
                std::string line = verb + world.path(event.entity) + " " + world.id_text(event.id);
                if (event.id == kith::Id{world.id<Health>()}) {
                    line += "=" + std::to_string(static_cast<const Health*>(event.value)->value);
                }
                events.push_back(line);
            };
            world.observe(kind.first, kith::Any, record);
            world.observe(kind.first, {kith::Any, kith::Any}, record);
        }
    }

    Lines events;  // outlives the world, whose end fires observers
    kith::World world;
};
