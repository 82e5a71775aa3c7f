// Types and helpers that the tests of files share.
#pragma once

#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <kith/kith.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace saved {

struct Position {
    float x = 0, y = 0;
};
KITH_REFLECT(Position, x, y);

struct Health {
    int value = 100, max = 100;
};
KITH_REFLECT(Health, value, max);

struct Aim {
    kith::Entity at;
};
KITH_REFLECT(Aim, at);

enum class Stance : std::uint8_t { Passive, Wary = 200 };
KITH_REFLECT(Stance, Passive, Wary);

enum class Gear : std::uint16_t { Radar = 1, Cloak = 2, Warp = 4 };
KITH_REFLECT_FLAGS(Gear, Radar, Cloak, Warp);

struct Sample {
    double real = 0;
    float single = 0;
    std::uint64_t large = 0;
    std::int64_t small = 0;
    Stance stance = Stance::Passive;
    Gear gear{};
    std::vector<std::string> words;
    std::vector<bool> bits;
    std::array<Position, 2> ends;
    std::optional<std::optional<int>> maybe;
    std::map<std::string, std::vector<int>> scores;
    std::map<int, Stance> moods;
    kith::Buffer<std::int16_t, 2> path;
    std::vector<Sample> more;
};
KITH_REFLECT(Sample, real, single, large, small, stance, gear, words, bits, ends, maybe, scores, moods, path, more);

struct Ship {};
struct Likes {};

/// A world file of these records.
inline std::string file_of(const std::string& records) { return R"({"kith": 1, "entities": [)" + records + "]}"; }

inline std::string save(const kith::World& world, const kith::SaveOptions& options = {}) {
    const kith::Result<std::string> text = kith::to_json(world, options);
    if (!text) FAIL(text.error().text());
    return *text;
}

inline kith::LoadReport load(kith::World& world, const std::string& text, const kith::LoadOptions& options = {}) {
    const kith::Result<kith::LoadReport> report = kith::from_json(world, text, options);
    if (!report) FAIL(report.error().text());
    if (const kith::Result<> valid = world.validate(); !valid) FAIL(valid.error().text());
    return *report;
}

/// The error of a load that must fail, and must leave the world as it was.
inline kith::Error refusal(kith::World& world, const std::string& text, const kith::LoadOptions& options = {}) {
    const std::string before = save(world);
    const kith::Result<kith::LoadReport> report = kith::from_json(world, text, options);
    if (report) FAIL("loaded: ", text);
    CHECK(save(world) == before);
    return report.error();
}

/// The value of a component as JSON, or "absent".
inline std::string value_of(const kith::World& world, std::string_view entity, std::string_view component) {
    const kith::Entity id = world.lookup(component);
    const void* value = world.get_raw(world.lookup(entity), id);
    return value ? kith::value_to_json(world, *world.type(id), value) : "absent";
}

/// The paths of some entities, joined by spaces.
template <class Entities>
std::string paths(const kith::World& world, const Entities& entities) {
    std::string text;
    for (const kith::Entity entity : entities) text += (text.empty() ? "" : " ") + world.path(entity);
    return text;
}

/// A file of tests/serialization/data.
std::string data_file(const std::string& name);

}  // namespace saved

#define CHECK_MENTIONS(text, part)                                                                 \
    do {                                                                                           \
        const auto whole = std::string(text);                                                      \
        CHECK_MESSAGE(whole.find(part) != std::string::npos, whole, " lacks ", std::string{part}); \
    } while (false)
