// The storage and its containers, each compared with a standard container or checked by the storage's own audit.
#include "kith/core/detail/storage.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "storage_fixture.hpp"

namespace storage_test {

using namespace kith;
using namespace kith::detail;

namespace {

std::uint32_t below(std::mt19937& random, std::size_t bound) { return static_cast<std::uint32_t>(random() % bound); }

bool is_aligned(const void* address, std::size_t alignment) {
    return reinterpret_cast<std::uintptr_t>(address) % alignment == 0;
}

}  // namespace

TEST_CASE("memory keeps its bytes and alignment as it grows past the size of a mapping and shrinks again") {
    for (const std::size_t alignment : {64, 256, 8192}) {
        Memory memory{100, alignment};
        std::memset(memory.data(), 7, 100);
        for (const std::size_t size : {5'000, 3'000'000, 9'000'000, 2'500'000, 100}) {
            memory.resize(size, 100, alignment);
            REQUIRE(memory.size() >= size);
            memory.data()[size - 1] = std::byte{7};
            CHECK(is_aligned(memory.data(), alignment));
            CHECK(std::count(memory.data(), memory.data() + 100, std::byte{7}) == 100);
        }
    }
}

TEST_CASE("a flat array zeroes what it regrows, and its copies are independent") {
    FlatArray<int> array;
    for (int i = 1; i <= 100; ++i) array.push_back(i);
    const FlatArray<int> copy = array;
    array.resize(1);
    array.resize(100);
    CHECK(std::ranges::count(array, 0) == 99);
    CHECK(copy.back() == 100);
}

TEST_CASE("a flat map agrees with a multimap") {
    std::mt19937 random{1};
    FlatMap<std::uint32_t, int> map;
    std::multimap<std::uint32_t, int> expected;
    for (int step = 0; step < 20'000; ++step) {
        const std::uint32_t key = 1 + below(random, 300);
        const bool growing = step % 4000 < 1000;
        if (growing && below(random, 4) != 0) {
            map.insert(key, step);
            expected.emplace(key, step);
        } else if (const auto known = expected.find(key); known != expected.end()) {
            const int* found = map.find_if(key, [&](int value) { return value == known->second; });
            REQUIRE(found);
            map.erase(found);
            expected.erase(known);
            map.shrink();
        }
        REQUIRE((map.find(key) != nullptr) == expected.contains(key));
        REQUIRE(map.size() == expected.size());
    }
}

TEST_CASE("an index map agrees with a map as it turns dense, sparse and dense again") {
    std::mt19937 random{2};
    IndexMap<int> map;
    std::map<Index, int> expected;
    for (const Index range : {50U, 3'000U, 5'000'000U, 700U, 40'000U}) {
        for (int step = 1; step <= 3000; ++step) {
            const Index index = 1 + below(random, range);
            map.ensure(index) = expected[index] = step;
        }
        std::vector<Index> keys;
        map.keys(keys);
        REQUIRE(std::ranges::equal(keys, expected, {}, {}, [](const auto& entry) { return entry.first; }));
        for (const Index index : keys) {
            REQUIRE(map.get(index) == expected[index]);
            if (below(random, 200) == 0) continue;
            map.erase(index);
            expected.erase(index);
            map.shrink();
            REQUIRE(map.find(index) == nullptr);
        }
        CHECK(map.size() == expected.size());
    }
}

TEST_CASE("a list map keeps items through growth, truncation and copying") {
    ListMap<std::uint32_t> lists;
    for (std::uint32_t i = 0; i < 1000; ++i) REQUIRE(lists.push(7, i) == i);
    lists.push(9, 42);
    const ListMap<std::uint32_t> copy = lists;
    for (std::uint32_t size = 999; size > 0; --size) {
        lists.truncate(7, size);
        REQUIRE(lists.get(7).back() == size - 1);
    }
    lists.truncate(7, 0);
    CHECK(lists.size() == 1);
    CHECK(lists.at(9, 0) == 42);
    CHECK(copy.at(7, 999) == 999);
}

TEST_CASE("a slot whose generations run out is retired") {
    EntityIndex entities;
    const Index first = entities.allocate();
    std::uint32_t lives = 0;
    for (Index slot = first; slot == first; slot = entities.allocate(), ++lives) entities.release(slot);
    CHECK(lives == reserved_generation);
    CHECK_FALSE(entities.alive({first, 0}));
    CHECK_FALSE(entities.alive({first, reserved_generation}));
}

TEST_CASE("reserved slots are never handed out") {
    EntityIndex entities;
    for (int i = 0; i < 1000; ++i) REQUIRE_FALSE(EntityIndex::is_reserved(entities.allocate()));
}

TEST_CASE("toggle bits find the next block that has a row on") {
    ToggleBits bits{nullptr};
    CHECK(bits.next_block(0) == ToggleBits::no_block);
    bits.set(3, true);
    bits.set(70, true);
    bits.set(10'000, true);
    bits.set(70, false);
    CHECK(bits.word(0) == 8);
    CHECK(bits.next_block(0) == 0);
    CHECK(bits.next_block(1) == 10'000 / block_rows);
    CHECK(bits.next_block(10'000 / block_rows + 1) == ToggleBits::no_block);
}

TEST_CASE("stamps report changes by block, or by row if they are exact") {
    for (const bool exact : {false, true}) {
        Stamps stamps{exact, nullptr};
        for (std::uint32_t row = 0; row < 2 * block_rows; ++row) stamps.put(row, {1, 1});
        stamps.touch(block_rows + 2, 2, 5);
        CHECK(stamps.newer(0, &Stamp::changed, 1) == 0);
        CHECK(stamps.newer(1, &Stamp::changed, 1) == (exact ? 0b1100 : ~std::uint64_t{0}));
        CHECK(stamps.newer(1, &Stamp::changed, 5) == 0);
        CHECK(stamps.newer(1, &Stamp::added, 1) == 0);
    }
}

TEST_CASE("memberships list more stores than a word has bits") {
    Memberships memberships{nullptr};
    std::vector<Index> expected;
    for (Index id = 1000; id < 1200; ++id) {
        const std::uint32_t number = memberships.enrol(id);
        memberships.mark(id % 3, number);
        if (id % 3 == 1) expected.push_back(id);
    }
    memberships.clear(0);
    std::vector<Index> listed;
    for (const Index entity : {0, 1}) memberships.each(entity, [&](Index id) { listed.push_back(id); });
    CHECK(listed == expected);
}

TEST_CASE("a relation keeps both ends, its values and the order of sources at any degree") {
    std::mt19937 random{3};
    Relation pairs{&Type::of(Primitive::u64)};
    std::map<Index, std::vector<Index>> sources;
    for (int step = 0; step < 40'000; ++step) {
        const Index source = 1 + below(random, 12);
        const Index target = 1 + below(random, 100);
        std::vector<Index>& expected = sources[target];
        const std::uint32_t position = pairs.find(source, target);
        REQUIRE((position != Relation::absent) == (std::ranges::count(expected, source) == 1));
        if (position != Relation::absent) {
            REQUIRE(*static_cast<std::uint64_t*>(pairs.value(source, position)) == pack(source, target));
            pairs.erase(source, position, {.keeps_order = true});
            std::erase(expected, source);
        } else if (step % 10'000 < 6'000) {
            new (pairs.insert(source, target, 0)) std::uint64_t{pack(source, target)};
            expected.push_back(source);
        } else if (!expected.empty()) {
            std::ranges::reverse(expected);
            pairs.reorder(target, expected);
        }
        REQUIRE(std::ranges::equal(pairs.sources(target), expected));
        REQUIRE(pairs.sources(target).size() == expected.size());
    }
}

TEST_CASE("equal shared values are stored once") {
    SharedValues values{Type::of(Primitive::string), nullptr};
    std::string oak = "oak", ash = "ash", oak_again = "oak";
    const std::uint32_t number = values.intern(&oak);
    CHECK(values.intern(&ash) != number);
    CHECK(values.intern(&oak_again) == number);
    CHECK(*static_cast<std::string*>(values.at(number)) == "oak");
}

TEST_CASE_FIXTURE(StorageFixture, "changing a pair makes no table and moves no value") {
    IdRecord& name = create_id({.type = &text});
    IdRecord& likes = create_id();
    const Index entity = create();
    const void* value = new (storage.add(entity, name)) std::string{"fan"};
    const std::uint64_t events = storage.table_events();
    for (int i = 0; i < 50; ++i) storage.link(entity, likes, create());
    CHECK(storage.table_events() == events);
    CHECK(storage.value(entity, name.id) == value);
}

TEST_CASE_FIXTURE(StorageFixture, "erasing an entity removes it as a target, a relation and a tag") {
    IdRecord& zone = create_id({.partitioned = true});
    IdRecord& doomed = create_id();
    const Index doomed_index = doomed.id;
    const Index user = create();
    storage.add(user, doomed);
    storage.link(user, doomed, user);
    storage.link(user, zone, doomed_index);
    storage.erase(doomed_index);
    storage.each_id(user, [](Index first, Index) { FAIL("the entity still has id ", first); });
    CHECK(table_count() == 1);
    CHECK(storage.audit().empty());
}

TEST_CASE_FIXTURE(StorageFixture, "tables that stay empty are reclaimed, and one that is refilled is kept") {
    const Index entity = create();
    for (int i = 0; i < 200; ++i) {
        IdRecord& once = create_id();
        storage.add(entity, once);
        storage.remove(entity, once);
    }
    IdRecord& often = create_id();
    const std::uint64_t serial = storage.neighbour(storage.root(), {often.id}).serial();
    for (int i = 0; i < 150'000; ++i) {
        storage.add(entity, often);
        storage.remove(entity, often);
        storage.tidy();
    }
    CHECK(table_count() == 2);
    CHECK(storage.neighbour(storage.root(), {often.id}).serial() == serial);
    CHECK(storage.audit().empty());
}

TEST_CASE_FIXTURE(StorageFixture, "the audit notices a record that points to the wrong row") {
    const Index entity = create();
    create();
    ++storage.entities.row(entity);
    CHECK_FALSE(storage.audit().empty());
}

TEST_CASE("lists keep their items when a pool that is mostly free is given back") {
    ListMap<std::uint32_t> lists;
    for (Index list = 1; list <= 3000; ++list) {
        for (std::uint32_t item = 0; item < (list % 100 == 0 ? 300 : 9); ++item) lists.push(list, list + item);
    }
    for (Index list = 1; list <= 3000; ++list) {
        if (list % 50 != 0) lists.truncate(list, 0);
    }
    lists.shrink();
    for (Index list = 50; list <= 3000; list += 50) {
        lists.push(list, 7);
        REQUIRE(lists.at(list, 8) == list + 8);
        REQUIRE(lists.get(list).back() == 7);
    }
}

TEST_CASE_FIXTURE(StorageFixture, "entities are found as tables of several pages grow, shrink and are copied") {
    IdRecord& number = storage.ensure_id(40);
    storage.make_room(storage.root());
    storage.entities.allocate_reserved(number.id);
    storage.place(number.id, storage.root());
    storage.configure(number, {.type = &Type::of(Primitive::u32)});
    std::vector<Index> entities;
    while (entities.size() < std::size_t{5} * page_rows) {
        const Index entity = entities.emplace_back(create());
        *static_cast<Index*>(storage.add(entity, number)) = entity;
    }
    Storage copy;
    copy.assign(storage);
    for (const Index entity : std::span{entities}.subspan(10)) storage.erase(entity);
    storage.tidy();
    for (int i = 0; i < 3000; ++i) create();
    CHECK(storage.audit() == "");
    storage.assign(copy);
    CHECK(storage.audit() == "");
    CHECK(std::ranges::all_of(entities,
                              [&](Index entity) { return *static_cast<Index*>(storage.value(entity, 40)) == entity; }));
}

}  // namespace storage_test
