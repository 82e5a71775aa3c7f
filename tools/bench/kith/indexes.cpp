// Indexes, each beside what a programmer would write by hand. The two sides of a comparison have one checksum.
#include <numeric>
#include <random>
#include <unordered_map>

#include "kith/query/spatial_index.hpp"
#include "kith/query/value_index.hpp"
#include "kith/workloads.hpp"

namespace bench {
namespace indexes {

struct NetId {
    std::uint32_t value;
};
KITH_REFLECT(NetId, value);

struct Spot {
    float x, y;
};
KITH_REFLECT(Spot, x, y);

namespace {

// ---- Finding by key ----

// 200,000 units with scattered ids.
struct Network : Scene {
    explicit Network(const Options& options) : Scene{options.scaled(200'000)} {
        world.component<NetId>("NetId");
        const auto id_of = [](Id i) { return i * 2654435761U; };
        for (Id i = 0; i < size(); ++i) entities[i] = world.spawn(NetId{id_of(i)}, position_of(i));
        std::mt19937_64 random{options.seed};
        for (Id i = 0; i < size(); ++i) sought.push_back(id_of(static_cast<Id>(random() % size())));
    }

    template <class Find>
    Result time_finding(Find find) const {
        std::uint64_t slots = 0;
        const double ns = time_best(repeats::get, [&] {
            for (const std::uint32_t id : sought) slots += find(id).index;
        });
        return {ns / static_cast<double>(sought.size()), slots};
    }

    std::vector<std::uint32_t> sought;
};

Result find_by_key(const Options& options) {
    Network network{options};
    const kith::ValueIndex by_id{network.world, &NetId::value};
    return network.time_finding([&](std::uint32_t id) { return by_id.find(id); });
}

Result find_by_key_query(const Options& options) {
    Network network{options};
    const kith::ValueIndex by_id{network.world, &NetId::value};
    kith::Query<> with_id = network.world.check(network.world.query<>("NetId.value == @id"));
    return network.time_finding([&](std::uint32_t id) {
        with_id.set_parameter("id", id);
        return with_id.first();
    });
}

Result find_by_key_by_hand(const Options& options) {
    Network network{options};
    std::unordered_map<std::uint32_t, Entity> by_id;
    network.world.query<const NetId>().each([&](Entity unit, const NetId& id) { by_id[id.value] = unit; });
    return network.time_finding([&](std::uint32_t id) { return by_id.find(id)->second; });
}

// ---- Finding by place ----

constexpr float sight = 5.5F;  // about 19 units are within it

// 200,000 units, spread evenly over a square.
struct Field : Scene {
    explicit Field(const Options& options)
        : Scene{options.scaled(200'000)}, side{std::sqrt(5 * static_cast<float>(size()))}, random{options.seed} {
        world.component<Spot>("Spot");
        for (Entity& unit : entities) {
            const Spot spot = anywhere();
            unit = world.spawn(spot, Velocity{up_to(4) - 2, up_to(4) - 2, 0});
        }
    }

    float up_to(float most) { return most * static_cast<float>(random() >> 40U) / 0x1p24F; }
    Spot anywhere() { return {up_to(side), up_to(side)}; }

    [[nodiscard]] Spot stepped(Spot spot, const Velocity& velocity) const {
        const auto wrap = [length = side](float x) { return x < 0 ? x + length : x >= length ? x - length : x; };
        return {wrap(spot.x + velocity.x), wrap(spot.y + velocity.y)};
    }
    template <class Moved>
    void move_one_in_a_hundred(Moved moved) {
        for (Id i = 0; i < size() / 100; ++i) {
            const Entity unit = entities[random() % size()];
            const Spot from = *world.get<Spot>(unit);
            const Spot to = stepped(from, *world.get<Velocity>(unit));
            world.set(unit, to);
            moved(unit, from, to);
        }
    }
    void move_all() {
        world.query<Spot, const Velocity>().each(
            [&](Spot& spot, const Velocity& velocity) { spot = stepped(spot, velocity); });
    }

    // A frame is `move`, and then 1,000 calls of `each_within(center, visit)`. Rounds are long enough to include the
    // frames in which an index tidies itself.
    template <class Move, class EachWithin>
    Result time_frames(Move move, EachWithin each_within) {
        constexpr int frames = 10;
        std::uint64_t slots = 0;
        const double ns = time_best(20, [&] {
            for (int frame = 0; frame < frames; ++frame) {
                move();
                for (int i = 0; i < 1'000; ++i) each_within(anywhere(), [&](Entity unit) { slots += unit.index; });
            }
        });
        return {ns / frames, slots};
    }

    float side;
    std::mt19937_64 random;
};

// Square cells as long as the radius, which the programmer knows, as they know the size of the field.
struct Cells {
    struct Item {
        Spot spot;
        Entity unit;
    };

    explicit Cells(float side) : across{static_cast<int>(side / sight) + 1} {}

    [[nodiscard]] std::size_t count() const { return static_cast<std::size_t>(across) * across; }
    [[nodiscard]] int along(float x) const { return std::clamp(static_cast<int>(x * (1 / sight)), 0, across - 1); }
    [[nodiscard]] int of(Spot spot) const { return along(spot.y) * across + along(spot.x); }

    // Calls `visit(first_cell, last_cell)` for each row of cells that the circle touches.
    template <class Visit>
    void each_row(Spot center, Visit visit) const {
        for (int y = along(center.y - sight); y <= along(center.y + sight); ++y)
            visit(y * across + along(center.x - sight), y * across + along(center.x + sight));
    }
    template <class Visit>
    static void visit_near(std::span<const Item> items, Spot center, Visit& visit) {
        for (const Item& item : items) {
            const double x = double{item.spot.x} - center.x;
            const double y = double{item.spot.y} - center.y;
            if (x * x + y * y <= double{sight} * sight) visit(item.unit);
        }
    }

    int across;
};

template <class Move>
Result time_with_index(Field& field, Move move) {
    const kith::SpatialIndex index{field.world, field.world.id<Spot>()};
    return field.time_frames(move,
                             [&](Spot center, auto visit) { index.each_within({center.x, center.y}, sight, visit); });
}

Result radii_few_move(const Options& options) {
    Field field{options};
    return time_with_index(field, [&] { field.move_one_in_a_hundred([](Entity, Spot, Spot) {}); });
}

// A list for each cell, which is told of each move.
Result radii_few_move_by_hand(const Options& options) {
    Field field{options};
    const Cells cells{field.side};
    std::vector<std::vector<Cells::Item>> lists(cells.count());
    field.world.query<const Spot>().each(
        [&](Entity unit, Spot spot) { lists[cells.of(spot)].push_back({spot, unit}); });
    const auto moved = [&](Entity unit, Spot from, Spot to) {
        std::vector<Cells::Item>& list = lists[cells.of(from)];
        Cells::Item& item = *std::ranges::find(list, unit, &Cells::Item::unit);
        item.spot = to;
        if (cells.of(to) == cells.of(from)) return;
        lists[cells.of(to)].push_back(std::exchange(item, list.back()));
        list.pop_back();
    };
    const auto each_within = [&](Spot center, auto visit) {
        cells.each_row(center, [&](int first, int last) {
            for (int cell = first; cell <= last; ++cell) Cells::visit_near(lists[cell], center, visit);
        });
    };
    return field.time_frames([&] { field.move_one_in_a_hundred(moved); }, each_within);
}

Result radii_all_move(const Options& options) {
    Field field{options};
    return time_with_index(field, [&] { field.move_all(); });
}

// One array, which a counting sort fills anew in each frame.
Result radii_all_move_by_hand(const Options& options) {
    Field field{options};
    const Cells cells{field.side};
    const auto spots = field.world.query<const Spot>();
    std::vector<Id> starts;
    std::vector<Cells::Item> items(field.size());
    const auto move = [&] {
        field.move_all();
        starts.assign(cells.count() + 2, 0);
        spots.each([&](Spot spot) { ++starts[cells.of(spot) + 2]; });
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        spots.each([&](Entity unit, Spot spot) { items[starts[cells.of(spot) + 1]++] = {spot, unit}; });
    };
    return field.time_frames(move, [&](Spot center, auto visit) {
        cells.each_row(center, [&](int first, int last) {
            Cells::visit_near({items.data() + starts[first], items.data() + starts[last + 1]}, center, visit);
        });
    });
}

}  // namespace
}  // namespace indexes

driver::Workloads index_workloads() {
    return {
        {"find_by_key", indexes::find_by_key},
        {"find_by_key_query", indexes::find_by_key_query},
        {"find_by_key_by_hand", indexes::find_by_key_by_hand},
        {"radii_few_move", indexes::radii_few_move},
        {"radii_few_move_by_hand", indexes::radii_few_move_by_hand},
        {"radii_all_move", indexes::radii_all_move},
        {"radii_all_move_by_hand", indexes::radii_all_move_by_hand},
    };
}

}  // namespace bench
