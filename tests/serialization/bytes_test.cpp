// Numbers, values and types as bytes.
#include <doctest/doctest.h>

#include <map>
#include <optional>
#include <unordered_set>
#include <variant>

#include "kith/core/detail/type_registry.hpp"
#include "kith/kith.hpp"
#include "kith/serialization/detail/type_bytes.hpp"
#include "kith/serialization/detail/value_bytes.hpp"

namespace bytes_test {

using namespace kith;
using namespace kith::detail;
using namespace std::string_view_literals;

enum class Mood : std::uint8_t { calm, cross };
KITH_REFLECT(Mood, calm, cross);

struct Padded {
    bool on = false;
    double mass = 0;
    Mood mood = Mood::calm;
};
KITH_REFLECT(Padded, on, mass, mood);

struct Rich {
    std::string name;
    Entity owner;
    std::unordered_set<std::int16_t> marks;
    std::map<std::string, std::vector<float>> tracks;
    std::optional<Padded> padded;
    std::variant<int, std::string> choice;
};
KITH_REFLECT(Rich, name, owner, marks, tracks, padded, choice);

struct Tree {
    std::vector<Tree> branches;
};
KITH_REFLECT(Tree, branches);

template <class T>
const Type& type_of(World& world) {
    return *world.type(world.component<T>());
}

Result<std::string> encode(const Type& type, const void* value) {
    ByteWriter out;
    const auto number_of = [](Entity entity) { return std::uint64_t{entity.index}; };
    KITH_TRY(ValueEncoder{out, number_of}.write(type, value));
    return std::string{out.view()};
}

Result<> decode(std::string_view bytes, const Type& type, void* value, std::size_t memory = 1 << 20) {
    ByteReader in{bytes};
    const auto entity_of = [](std::uint64_t number) { return Entity{static_cast<Index>(number), 9}; };
    ValueDecoder{in, entity_of, memory}.read(type, value);
    return in.outcome();
}

TEST_CASE("numbers are little-endian, and a varint has one spelling") {
    ByteWriter out;
    out.u32(0x01020304);
    out.varint(300);
    out.signed_varint(-65);
    out.varint(UINT64_MAX);
    out.signed_varint(INT64_MIN);
    CHECK(out.view().starts_with("\4\3\2\1\xAC\2\x81\1"));

    ByteReader in{out.view()};
    CHECK(in.u32() == 0x01020304);
    CHECK(in.varint() == 300);
    CHECK(in.signed_varint() == -65);
    CHECK(in.varint() == UINT64_MAX);
    CHECK(in.signed_varint() == INT64_MIN);
    CHECK((in.at_end() && !in.failed()));
    CHECK(in.u8() == 0);
    CHECK(in.outcome().error().message == "byte 28: the data ends too soon");

    for (const std::string_view bad : {"\x80\0"sv, "\x80"sv, "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\2"sv}) {
        ByteReader reader{bad};
        CHECK(reader.varint() == 0);
        CHECK(reader.failed());
    }
    CHECK(xxhash("") == 0x2D06800538D394C2U);
}

TEST_CASE("a value comes back from its bytes, and no part of them is a value") {
    World world;
    const Type& type = type_of<Rich>(world);
    const Rich rich{"né", {7, 1}, {3, 256, -1}, {{"b", {1.5F}}, {"a", {}}}, Padded{true, -0.0, Mood::cross}, "text"};
    const std::string bytes = *encode(type, &rich);
    CHECK(bytes.starts_with("\3né\7\3\0\1\3\0\xFF\xFF\2\1a\0\1b\1"sv));

    Rich copy{.marks = {99}};
    REQUIRE(decode(bytes, type, &copy));
    CHECK(copy.owner == Entity{7, 9});
    copy.owner = rich.owner;
    CHECK(type.equal(&copy, &rich));
    for (std::size_t size = 0; size < bytes.size(); ++size) CHECK(!decode(bytes.substr(0, size), type, &copy));

    copy.name = "\xFF";
    CHECK(encode(type, &copy).error().message == ".name: the text is not UTF-8");
}

TEST_CASE("bytes cannot nest without end, nor ask for much memory") {
    World world;
    Tree tree;
    CHECK(decode(std::string(100'000, '\1'), type_of<Tree>(world), &tree).error().code == ErrorCode::limit);
    CHECK(decode("\xFF\xFF\xFF\x7F", type_of<Tree>(world), &tree).error().code == ErrorCode::limit);
}

TEST_CASE("packing gives the bytes that encoding does") {
    World world;
    const Type& type = type_of<Padded>(world);
    const Padded values[] = {{true, 2.5, Mood::cross}, {false, -1, Mood::calm}};
    const PackedLayout layout = PackedLayout::of(type).value();
    std::string packed(2 * layout.size(), ' ');
    layout.pack(values, 2, packed.data());
    CHECK(packed == *encode(type, &values[0]) + *encode(type, &values[1]));

    Padded copies[2];
    layout.unpack(packed.data(), 2, copies);
    CHECK((type.equal(&copies[0], &values[0]) && type.equal(&copies[1], &values[1])));
    CHECK(layout.accepts(packed.data(), 2));
    packed[layout.size()] = 2;
    CHECK(!layout.accepts(packed.data(), 2));
    CHECK(!PackedLayout::of(type_of<Rich>(world)));
}

TEST_CASE("a definition gives a run-time type that reads the same bytes") {
    World world;
    TypeRegistry registry;
    const auto redefine = [&](const Type& type) -> const Type& {
        ByteWriter out;
        write_type_bytes(out, type, [](const Type& named) { return named.entity().index; });
        ByteReader in{out.view()};
        const TypeSpec spec = read_type_bytes(
            in, [](std::uint64_t number, bool) { return Entity{static_cast<Index>(number), reserved_generation}; });
        REQUIRE((in.at_end() && !in.failed()));
        return **registry.define(spec, [&](Entity named) { return world.type(named); });
    };
    for (const Type* type : {&type_of<Rich>(world), &type_of<Mood>(world), &type_of<Tree>(world)})
        CHECK(same_encoding(redefine(*type), *type));
    CHECK(!same_encoding(type_of<Rich>(world), type_of<Padded>(world)));
}

}  // namespace bytes_test
