// Questions about an airline network, each of which a naive plan answers hundreds of times more slowly than a good one.
#include <string>

#include "kith/workloads.hpp"

namespace bench {

struct Airport {
    std::string code;
    std::string city;
    std::string country;
};
KITH_REFLECT(Airport, code, city, country);

namespace {

// Airports with low numbers are hubs, and countries with low numbers are large.
struct Airline : Scene {
    explicit Airline(const Options& options) : Scene{options.scaled(6'072)} {
        constexpr Id countries = 230;
        world.component<Airport>("Airport");
        Random random{options.seed};
        const auto skewed = [&](Id count, int strength) {
            Id drawn = count - 1;
            for (int i = 0; i < strength; ++i) drawn = random.below(drawn + 1);
            return drawn;
        };
        for (Id i = 0; i < size(); ++i) {
            const std::string code = "A" + std::to_string(i);
            const std::string city = "City " + std::to_string(random.below(4 * size()));
            entities[i] =
                world.entity(code).set(Airport{code, city, "Country " + std::to_string(skewed(countries, 3))});
        }
        const Entity route = world.entity("Route");
        for (Id i = 0; i < options.scaled(19'000); ++i) {
            const Entity from = entities[skewed(size(), 3)];
            const Entity to = entities[skewed(size(), 2)];
            if (from == to) continue;
            world.relate(from, route, to);
            world.relate(to, route, from);
        }
    }

    // Each pass compiles and plans the query anew. The checksum covers each row's `$x`, and its count if it has one.
    Result time(const std::string& text) {
        constexpr int passes = 5;
        std::vector<std::pair<Entity, std::uint64_t>> rows;
        const double ns = time_best(passes, [&] {
            rows.clear();
            const auto query = *world.query(text);
            const auto x =
                static_cast<std::size_t>(std::ranges::find(query.variables(), "x") - query.variables().begin());
            query.each([&](kith::Row row) { rows.emplace_back(row.var(x), row.result().unsigned_integer); });
        });
        Checksum sum;
        for (const auto& [airport, count] : rows) sum.add(number(airport), count);
        return {ns, sum.value()};
    }

    [[nodiscard]] std::string hub() const { return "A" + std::to_string(size() / 600); }
    // One with few routes, most of them to hubs.
    [[nodiscard]] std::string small_airport() const { return "A" + std::to_string(size() / 6); }
};

}  // namespace

Result value_join(const Options& options) { return Airline{options}.time("Airport.city($a) == Airport.city($x)"); }

Result rare_value(const Options& options) {
    Airline airline{options};
    return airline.time(R"(Airport.country($x) == "Country 0", Route($x, $b), Route($b, $c), Route($c, $d), )"
                        R"(Airport.code($d) == ")" +
                        airline.small_airport() + '"');
}

Result hops_counted(const Options& options) {
    Airline airline{options};
    return airline.time("Route(" + airline.hub() + ", $a), Route($a, $b), Route($b, $c), Route($c, $x) |> count by $x");
}

Result hops_negated(const Options& options) {
    Airline airline{options};
    return airline.time("Airport($x), !{ Route(" + airline.small_airport() +
                        ", $a), Route($a, $b), Route($b, $c), Route($c, $x) }");
}

}  // namespace bench
