#include "query/fleet.hpp"
#include "kith/query/detail/shown_values.hpp"

#include <sstream>

using namespace kith;

Sandbox::Sandbox() {
    world.set_error_handler([](const Error& error) { throw error; });  // NOLINT(*-exception-baseclass,*-by-reference)
    world.component<Health>("Health");
    world.component<Position>("Position");
}

std::string Sandbox::text_of(const QueryCell& cell) const {
    std::ostringstream real;
    real << cell.real;
    switch (cell.kind) {
        case QueryCell::Kind::null: return "null";
        case QueryCell::Kind::boolean: return cell.boolean ? "true" : "false";
        case QueryCell::Kind::signed_integer: return std::to_string(cell.signed_integer);
        case QueryCell::Kind::unsigned_integer: return std::to_string(cell.unsigned_integer);
        case QueryCell::Kind::real: return real.str();
        case QueryCell::Kind::entity: return world.path(cell.entity);
        default: return std::string{cell.string};
    }
}

Lines Sandbox::rows(const Query<>& query) const {
    Lines lines;
    for (const Row row : query) {
        std::ostringstream line;
        if (!query.columns().empty() && !detail::has_plain_aggregate(query)) {
            for (const std::string& name : query.columns()) line << ", " << name << '=' << text_of(row.cell(name));
            lines.push_back(line.str().substr(2));
            continue;
        }
        for (const std::string& name : query.variables()) {
            if (row.var(name)) line << ' ' << name << '=' << world.path(row.var(name));
        }
        if (query.has_result()) line << " result=";
        if (row.result().kind != QueryNumber::Kind::null) line << row.result().real;
        lines.push_back(line.str().empty() ? "true" : line.str().substr(1));
    }
    CHECK(query.count() == lines.size());
    return lines;
}

Lines Sandbox::rows(std::string_view text) {
    const Result<Query<>> query = world.query<>(text);
    REQUIRE_MESSAGE(query, query.error().text());
    return rows(*query);
}

Lines Sandbox::ask(std::string_view text) {
    Lines lines = rows(text);
    std::ranges::sort(lines);
    return lines;
}

std::string Sandbox::refusal(std::string_view text) {
    const Result<Query<>> query = world.query<>(text);
    REQUIRE_MESSAGE(!query, text);
    return query.error().message;
}

Fleet::Fleet() {
    Fleet& at = *this;
    world.component<Ship>("Ship");
    world.component<Cargo>("Cargo");
    world.component<Stance>("Stance");
    world.component<Orders>("Orders");
    world.component<DockedTo>("DockedTo").add(Exclusive);
    world.entity("Route").add(Transitive);
    world.add(at["Shielded"], {OnInstantiate, Inherit});
    world.relate(at["Gunship"], IsA, at["Armed"]);
    world.entity("Clock").add(Singleton).add(at["Clock"]);
    world.prefab("Frigate").add<Ship>().add(at["Shielded"]);

    world.add(at["Sol"], at["Lit"]);
    for (const char* planet : {"Sol.Earth", "Sol.Mars", "Vega"}) world.add(at[planet], at["Planet"]);
    world.entity("Sol.Earth.Moon");
    world.relate(at["Sol.Earth"], at["Route"], at["Sol.Mars"]);
    world.relate(at["Sol.Mars"], at["Route"], at["Vega"]);
    world.relate(at["Vega"], at["Route"], at["Sol.Mars"]);

    world.entity("Ajax").add<Ship>().add(at["Gunship"]).set(Health{15}).relate<DockedTo>(at["Sol.Earth"]);
    world.set(at["Ajax"], Orders{Stance::Aggressive, true, "Guard the iron", at["Comet"]});
    world.entity("Ajax.hull").add(at["Damaged"]);
    world.entity("Bell").add<Ship>().set(Health{80}).relate<DockedTo>(at["Sol.Mars"]);
    world.set(at["Bell"], at["Ore"], Cargo{40});
    world.set(at["Bell"], at["Ice"], Cargo{5});
    world.relate(at["Comet"], IsA, at["Frigate"]);
    world.set(at["Comet"], Health{55});
    world.set(at["Comet"], at["Ore"], Cargo{10});
}
