// Memory follows live data. KITH_TEST_SCALE=50 gives the full sizes: 100,000 targets, and a million sources.
#include <random>

#include "kith/kith.hpp"
#include "out_of_memory/counting_allocator.hpp"
#include "reference/scenario.hpp"
#include "relations/support.hpp"

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace live_data_test {

using namespace kith;

namespace {

const std::size_t many = std::size_t{2'000} * reference::test_scale();
const std::size_t very_many = 10 * many;

Entities in_random_order(Entities entities) {
    std::ranges::shuffle(entities, std::mt19937{static_cast<unsigned>(entities.size())});
    return entities;
}

// With an allocator a world maps no blocks for itself, so each byte that it takes is counted.
struct MeasuredWorld {
    MeasuredWorld() {
        world.set_error_handler([](const Error& error) { throw error; });
    }
    ~MeasuredWorld() { CHECK(world.validate()); }

    // The global heap has the queries, what callbacks capture, and what values own.
    [[nodiscard]] std::ptrdiff_t bytes_in_use() const {
        return static_cast<std::ptrdiff_t>(allocator.live_bytes + global_heap::live_bytes);
    }

    // Makes and removes a pair for each of `count` entities, and checks what that costs in memory.
    template <class Relate, class Unrelate>
    void check_linear_memory(std::size_t count, Relate relate, Unrelate unrelate) {
        const Entities others = world.spawn_many(count);
        const Entities arriving = in_random_order(others), leaving = in_random_order(arriving);
        const std::ptrdiff_t before = bytes_in_use();
        for (const Entity other : arriving) relate(other);
        const std::ptrdiff_t with_pairs = bytes_in_use() - before;
        CHECK(world.stats().pairs == count);
        CHECK(with_pairs / static_cast<std::ptrdiff_t>(count) >= 16);
        CHECK(with_pairs / static_cast<std::ptrdiff_t>(count) < 160);
        for (const Entity other : leaving) unrelate(other);
        CHECK(world.stats().pairs == 0);
        CHECK(bytes_in_use() - before < with_pairs);
        world.check(shrink_to_fit(world));
        CHECK(bytes_in_use() - before < with_pairs / 3);
    }

    CountingAllocator allocator;
    World world{allocator};
};

}  // namespace

TEST_CASE_FIXTURE(MeasuredWorld, "memory levels off as families come and go") {
    const Entity zone = world.entity("Zone").add(Exclusive).add(Partition);
    world.component<Label>().add(Shared);
    const Query<> children = *world.query<>("(ChildOf, *)");
    const auto churn = [&](std::size_t families) {
        for (std::size_t i = 0; i < families; ++i) {
            const EntityRef parent = world.spawn(Label{std::to_string(i)}).set_name(std::to_string(i));
            world.spawn(Health{}).child_of(parent).relate(zone, parent).add(parent);
            world.spawn().child_of(parent).set(parent, Cargo{});
            REQUIRE(children.count() == 2);
            parent.destroy();
        }
    };
    churn(500);
    const std::ptrdiff_t settled = bytes_in_use();
    churn(many);
    CHECK(bytes_in_use() - settled < 64 * 1024);
}

TEST_CASE_FIXTURE(MeasuredWorld, "one entity gains and loses many targets") {
    const EntityRef hub = world.spawn();
    check_linear_memory(
        many, [&](Entity target) { hub.set(target, Cargo{}); }, [&](Entity target) { hub.unrelate<Cargo>(target); });
}

TEST_CASE_FIXTURE(MeasuredWorld, "one target gains and loses many sources") {
    const EntityRef hub = world.spawn();
    SUBCASE("in any order") {}
    SUBCASE("keeping their order") { hub.add(Ordered); }
    check_linear_memory(
        very_many, [&](Entity child) { world.relate(child, ChildOf, hub); },
        [&](Entity child) { world.destroy(child); });
}

TEST_CASE_FIXTURE(MeasuredWorld, "columns, names, sparse values and observers go with their entities") {
    struct Bulky {
        char bytes[512];
    };
    struct Loose : Bulky {};
    world.component<Loose>().add(Sparse);
    const std::ptrdiff_t before = bytes_in_use();
    const Entities all = world.spawn_many(very_many, Bulky{}, Loose{});
    for (const Entity entity : all) {
        world.set_name(entity, std::string(300, 'n') + std::to_string(entity.index));
        world.observe<Bulky>(Trigger::set, [padding = Bulky{}](const Event&) { CHECK(padding.bytes[0] == 0); },
                             {.entity = entity});
    }
    const std::ptrdiff_t peak = bytes_in_use() - before;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (i % (all.size() / 10) != 0) world.destroy(all[i]);
    }
    SUBCASE("within some thousands of edits") {
        for (int i = 0; i < 6000; ++i) world.spawn(Health{}).destroy();
    }
    SUBCASE("at once") { world.check(shrink_to_fit(world)); }
    CHECK(bytes_in_use() - before < peak / 25);
    CHECK(world.owners(world.id<Loose>()).size() == 10);
}

#if defined(__linux__)
TEST_CASE("without an allocator, a large block goes back to the system when it shrinks or ends") {
    constexpr std::size_t large = std::size_t{8} << 20U;
    const std::size_t heap_before = global_heap::live_bytes;
    detail::Memory block{large};
    if (global_heap::live_bytes != heap_before) return;  // under a sanitizer, kith maps nothing
    const auto is_mapped = [](std::byte* page) {
        unsigned char is_resident = 0;
        return mincore(page, 1, &is_resident) == 0;
    };
    std::byte* const second_half = block.data() + large / 2;
    CHECK(is_mapped(second_half));
    block.resize(large / 2, 0);
    CHECK_FALSE(is_mapped(second_half));
    std::byte* const rest = block.data();
    CHECK(is_mapped(rest));
    block = {};
    CHECK_FALSE(is_mapped(rest));
}
#endif

}  // namespace live_data_test
