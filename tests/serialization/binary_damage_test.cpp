// A binary file that is damaged, or made to deceive, is refused and changes nothing.
#include <random>

#include "binary_fixtures.hpp"
#include "kith/relations/detail/state.hpp"
#include "reference/scenario.hpp"

namespace binary_damage_test {

using namespace kith;
using namespace saved;

std::string small_file() {
    World world;
    world.entity("Sol.Earth").set(Health{}).relate<Likes>(world.spawn(Aim{}));
    return binary(world);
}

TEST_CASE("a file that is cut or altered says so") {
    const std::string file = small_file();
    World world;
    for (std::size_t size = 0; size < file.size(); ++size) REQUIRE(!from_bytes(world, file.substr(0, size)));
    for (std::size_t place = 0; place < file.size(); ++place) {
        std::string altered = file;
        altered[place] ^= 0x10;
        REQUIRE(!from_bytes(world, altered));
    }
    CHECK(world.entities().empty());

    const auto message = [&](std::size_t place, char byte) {
        return refusal(world, std::string{file}.replace(place, 1, 1, byte)).message;
    };
    CHECK_MENTIONS(refusal(world, file.substr(0, 100)).message, "cut short");
    CHECK_MENTIONS(refusal(world, file + '\n').message, "past its end");
    CHECK_MENTIONS(message(5, '\n'), "copied as text");
    CHECK_MENTIONS(message(8, 2), "format version 2");
    CHECK_MENTIONS(message(100, 1), "checksum");
    CHECK_MENTIONS(refusal(world, resealed(file.substr(0, file.size() - 1))).message, "malformed at byte");
}

// Raw edits check nothing, so they can make the worlds that a stranger's file might describe.
TEST_CASE("a file that breaks a trait is refused as JSON is") {
    using detail::Attachment;
    const auto check_refused = [](Id trait, auto edits, std::string_view why) {
        World broken;
        const Entity id = broken.entity("R").add(trait);
        for (const Attachment at :
             edits(id.index, broken.entity("a").entity().index, broken.entity("b").entity().index))
            detail::state_of(broken).put(at);
        World world;
        CHECK_MENTIONS(refusal(world, binary(broken)).message, why);
    };
    using List = std::vector<Attachment>;
    using detail::Index;
    check_refused(Exclusive, [](Index r, Index a, Index b) { return List{{a, r, b}, {a, r, a}}; }, "Exclusive");
    check_refused(Acyclic, [](Index r, Index a, Index b) { return List{{a, r, b}, {b, r, a}}; }, "cycle");
    check_refused(Relationship, [](Index r, Index a, Index) { return List{{a, r}}; }, "needs a target");
    check_refused(Singleton, [](Index r, Index a, Index) { return List{{r, r}, {a, r}}; }, "Singleton");
    check_refused(Final, [](Index r, Index a, Index) { return List{{a, IsA.index, r}}; }, "Final");
    check_refused(Sparse, [](Index r, Index, Index) { return List{{r, CanToggle.index}}; }, "Sparse");
    check_refused(Cleanup, [](Index r, Index a, Index) { return List{{a, r}, {a, Destroyed.index}}; }, "Destroyed");
}

TEST_CASE("siblings of one name are refused") {
    World world;
    world.entity("twin1");
    world.entity("twin2");
    std::string file = binary(world);
    file.replace(file.find("twin2"), 5, "twin1");
    World copy;
    CHECK_MENTIONS(refusal(copy, resealed(file)).message, "duplicate name");
}

TEST_CASE("values count against the limit on memory") {
    World world;
    world.spawn_many(100, Health{});
    World copy;
    CHECK(refusal(copy, binary(world), {.max_value_bytes = 100}).code == ErrorCode::limit);
}

TEST_CASE("any change behind a right checksum gives a valid world or none") {
    World original;
    load(original, data_file("version1.json"));
    const std::string file = binary(original);
    constexpr std::size_t after_generations = 1000;  // or nearly
    std::size_t accepted = 0;
    for (const unsigned seed : reference::seeds(300)) {
        std::mt19937 random{seed};
        std::string altered = file;
        char& byte = altered[after_generations + random() % (file.size() - after_generations)];
        byte = static_cast<char>(seed % 2 == 0 ? byte + 1 : random());
        World world;
        const bool loaded = bool{from_bytes(world, resealed(altered))};
        CAPTURE(seed);
        REQUIRE((loaded ? bool{world.validate()} : world.entities().empty()));
        accepted += loaded ? 1 : 0;
    }
    CHECK((accepted != 0 || !reference::runs_every_seed()));
}

}  // namespace binary_damage_test
