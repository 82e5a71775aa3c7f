// Reflection of C++ types, run-time types, and what can be done with the values of both.
#include "kith/core/reflect.hpp"

#include <doctest/doctest.h>

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "kith/core/buffer.hpp"
#include "kith/core/detail/type_names.hpp"

using namespace kith;
using detail::Boxed;
using detail::native_type;

namespace reflect_test {

enum class Stance : std::uint8_t { Passive, Wary = 200 };
KITH_REFLECT(Stance, Passive, Wary);

struct Point {
    float x = 1, y = 2;
};

struct Node {
    std::string label;
    Stance stance = Stance::Passive;
    std::vector<Node> kids;
};
KITH_REFLECT(Node, label, stance, kids);

struct Links {
    Entity direct;
    Entity pair[2];
    std::array<std::optional<Entity>, 1> maybe;
    Buffer<Entity, 2> path;
    std::map<Entity, std::vector<bool>> seen;
    std::unordered_map<std::string, Entity> named;
};
KITH_REFLECT(Links, direct, pair, maybe, path, seen, named);

struct Owner {
    std::optional<int> count;
    std::vector<std::unique_ptr<int>> things;
};

template <class, class, unsigned>
struct Box {};

}  // namespace reflect_test

KITH_REFLECT(reflect_test::Point, x, y);

using namespace reflect_test;

namespace {

struct Hidden {};

// Stands in for a world: the index of a type's entity is its place in `named`, plus one.
struct Types {
    const Type& of(const detail::NativeType& native) {
        for (const Type* type : named) {
            if (type->native() == &native) return *type;
        }
        Type& type = registry.add(native, next_entity());
        named.push_back(&type);
        registry.describe(type);
        return type;
    }
    Result<> define(Type& type, const TypeSpec& spec) {
        detail::TypeRegistry::bind(type, next_entity());
        named.push_back(&type);
        return registry.define(type, spec, [&](Entity entity) { return named[entity.index - 1]; });
    }
    [[nodiscard]] Entity next_entity() const { return {static_cast<std::uint32_t>(named.size() + 1), 0}; }

    std::vector<const Type*> named;
    detail::TypeRegistry registry{[this](const detail::NativeType& native) -> const Type& { return of(native); }};
};

using Path = detail::TypePath;

Path path_of(const detail::NativeType& type) { return detail::default_path(detail::literal_path(type.name)); }

}  // namespace

TEST_CASE("a type's default path is the same on every compiler") {
    struct Local {};
    CHECK(path_of(native_type<Point>) == Path{"reflect_test", "Point"});
    CHECK(path_of(native_type<Hidden>) == Path{"Hidden"});
    CHECK(path_of(native_type<Local>) == Path{"Local"});
    CHECK(path_of(native_type<Box<std::uint64_t, std::string, 3>>) == Path{"reflect_test", "Box<u64,std::string,3>"});
    CHECK(native_type<Hidden>.file_local);
    CHECK(native_type<Hidden>.size == 0);
    CHECK_FALSE(native_type<Point>.file_local);
}

TEST_CASE("a struct that holds a vector of move-only elements is move-only") {
    Types types;
    CHECK_FALSE(types.of(native_type<Owner>).copyable());
    CHECK(types.of(native_type<Owner>).movable());
    CHECK(types.of(native_type<Links>).copyable());
}

TEST_CASE("the macro describes fields and constants, from either namespace") {
    Types types;
    const Type& point = types.of(native_type<Point>);
    REQUIRE(point.fields().size() == 2);
    CHECK(point.field("y")->offset == offsetof(Point, y));
    const Type& node = types.of(native_type<Node>);
    CHECK(node.field("kids")->type->element() == &node);
    CHECK(node.field("stance")->type->constant("Wary")->value == 200);
    CHECK_FALSE(node.has_entities());
}

TEST_CASE("entities are replaced however they are nested") {
    Types types;
    const Type& type = types.of(native_type<Links>);
    const auto links_to = [](Entity e) { return Links{e, {e, {}}, {e}, {e, e, e}, {{e, {true, false}}}, {{"a", e}}}; };
    Links links = links_to({1, 0});
    const Links expected = links_to({2, 0});
    CHECK(type.has_entities());
    CHECK_FALSE(type.equal(&links, &expected));
    type.map_entities(&links, [](Entity entity) { return Entity{entity.index + 1, 0}; });
    CHECK(type.equal(&links, &expected));
    CHECK(type.hash(&links) == type.hash(&expected));
    CHECK(links.seen == expected.seen);
    CHECK(links.path == expected.path);
}

TEST_CASE("a value survives a trip through a run-time type of the same shape") {
    Types types;
    Type& stance = types.registry.declare();
    REQUIRE(types.define(stance, {.constants = {{"Wary", 1}, {"Passive", 2}}}));
    Type& loaded = types.registry.declare();
    REQUIRE(types.define(
        loaded,
        {{{"kids", FieldType::list(types.next_entity())}, {"stance", stance.entity()}, {"label", Primitive::string}}}));
    const Type& native = types.of(native_type<Node>);
    REQUIRE(same_shape(native, loaded));
    CHECK_FALSE(same_shape(types.of(native_type<Point>), loaded));

    const Node tree{"a label too long for a short string", Stance::Wary, {{"b", Stance::Wary, {{"c"}}}, {"d"}}};
    const Boxed first{loaded};
    const Boxed second{loaded};
    const Boxed back{native};
    loaded.destroy(first.get());
    loaded.destroy(second.get());
    native.destroy(back.get());
    CHECK(convert(loaded, first.get(), native, &tree));
    loaded.copy(second.get(), first.get());
    CHECK(convert(native, back.get(), loaded, second.get()));
    CHECK(native.equal(back.get(), &tree));
    CHECK(static_cast<Node*>(back.get())->kids[0].kids[0].label == "c");
}

TEST_CASE("a run-time type past a limit, or inside itself, is refused") {
    Types types;
    const auto refusal = [&](const TypeSpec& spec) {
        const Result<> defined = types.define(types.registry.declare(), spec);
        REQUIRE_FALSE(defined);
        return defined.error().code;
    };
    CHECK(refusal({{{"self", types.next_entity()}}}) == ErrorCode::cycle);
    CHECK(refusal({{{"a", Primitive::u8}, {"a", Primitive::u8}}}) == ErrorCode::name_clash);
    CHECK(refusal({{{"a", FieldType::array(Primitive::u8, max_array_count + 1)}}}) == ErrorCode::limit);
    CHECK(refusal({{{"a", FieldType::array(FieldType::array(Primitive::u8, 4096), 4096)}}}) == ErrorCode::limit);
    CHECK(refusal({.constants = {{"Big", 256}}, .underlying = Primitive::u8}) == ErrorCode::type_mismatch);
}

TEST_CASE("a buffer keeps its elements as it spills to the heap, is copied and is moved") {
    Buffer<std::string, 2> buffer{"a", "b"};
    CHECK(buffer.capacity() == 2);
    Buffer<std::string, 2> small = buffer;
    buffer.push_back(buffer[0]);
    buffer.erase(buffer.begin() + 1);
    CHECK(buffer == Buffer<std::string, 2>{"a", "a"});
    std::swap(buffer, small);
    CHECK(buffer.back() == "b");
    CHECK(small.capacity() > 2);
}
