// Any text gives an error with a place, or a query whose ways of running agree and whose printed form means the same.
// An edit leaves a valid world, or is refused and changes nothing.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "kith/query/detail/shown_values.hpp"
#include "kith/query/edit.hpp"
#include "kith/query/query.hpp"
#include "kith/serialization/json.hpp"
#include "kith/serialization/save.hpp"

namespace {

using namespace kith;

enum class Mode : std::uint8_t { On, Off };
KITH_REFLECT(Mode, On, Off);

struct V {
    float x = 0;
    std::int64_t n = 0;
    bool b = false;
    Mode m = Mode::On;
    std::string s;
    Entity e;
    std::uint64_t u = 0;
    std::optional<std::int8_t> o;
    std::array<double, 2> p{};
    std::vector<int> l;
};
KITH_REFLECT(V, x, n, b, m, s, e, u, o, p, l);

void require(bool condition, std::string_view broken) {
    if (condition) return;
    std::cerr << broken << '\n';
    std::abort();
}

// Names are short, so that mutations find them. Each trait and kind of storage has an id.
void populate(World& world) {
    const auto id = [&](std::string_view name, std::initializer_list<Id> traits) {
        const Entity entity = world.entity(name);
        for (const Id trait : traits) world.add(entity, trait);
        return entity;
    };
    const Entity base = id("A", {});
    const std::vector<Entity> tags{base,
                                   id("B", {{IsA, base}}),
                                   id("C", {}),
                                   id("S", {Sparse}),
                                   id("G", {CanToggle}),
                                   id("H", {{OnInstantiate, Inherit}})};
    const Entity plain = id("R", {});
    const std::vector<Entity> relations{plain,
                                        id("Q", {{IsA, plain}}),
                                        id("T", {Transitive}),
                                        id("F", {Transitive, Reflexive}),
                                        id("P", {Exclusive, Partition}),
                                        id("I", {{OnInstantiate, Inherit}})};
    world.component<V>("V");
    const Entity singleton = id("O", {Singleton});
    world.add(singleton, singleton);
    std::vector<Entity> all;
    for (const char* path : {"a", "a.b", "a.b.c", "a.d", "e", "e.b", "f", "g"}) all.push_back(world.entity(path));
    for (std::size_t i = 0; i < all.size(); ++i) {
        for (std::size_t k = 0; k < tags.size(); ++k) {
            if ((i + 1) * (k + 2) % 5 < 2) world.add(all[i], tags[k]);
            if ((i + k) % 3 != 0) world.relate(all[i], relations[k], all[(i * 3 + k) % all.size()]);
        }
        V value{static_cast<float>(i) / 2, static_cast<std::int64_t>(i) - 3, i % 2 == 0, Mode::Off, "ab", all[i / 2]};
        value.u = UINT64_MAX >> (9 * i);
        if (i % 2 != 0) value.o = static_cast<std::int8_t>(18 * i);
        value.p = {static_cast<double>(i), -0.5};
        value.l.resize(i % 3);
        if (i % 3 != 1) world.set(all[i], value);
        if (i % 4 == 0) world.set(all[i], all[1], value);
        if (i % 2 == 0 && world.owns(all[i], tags[4])) world.toggle(all[i], tags[4], false);
    }
    world.add(all[0], Ordered);
    world.add(all[7], Disabled);
    world.relate(all[6], IsA, all[2]);
}

Budget budget() { return {.steps = 20'000}; }

// For a printed query, which may be longer than what was typed.
constexpr QueryLimits roomy{1U << 20U, 1U << 12U, 64};

// The first letter of a parameter's name says what it gets. False if that does not fit.
bool set_parameters(QueryBase& query) {
    const std::array<QueryCell, 7> values{2, 0.5, "ab", true, query.world().lookup("a"), UINT64_MAX, QueryCell{}};
    return std::ranges::all_of(query.parameters(), [&](const std::string& name) {
        const std::size_t place = std::min(std::string_view{"ifsbeu"}.find(name[0]), values.size() - 1);
        return static_cast<bool>(query.try_set_parameter(name, values[place]));
    });
}

// The rows as sorted text, or nothing if the budget runs out.
std::optional<std::vector<std::string>> rows_of(const Query<const V*>& query) {
    std::vector<std::string> rows;
    const auto list = [&](Row row, const V* value) {
        std::string text = value ? value->s : "";
        for (std::size_t i = 0; i < query.variables().size(); ++i) text += std::to_string(row.var(i).index) + ' ';
        for (std::size_t i = 0; i < row.field_count(); ++i) {
            const QueryField field = row.field(i);
            for (const Entity part : {field.id.first, field.id.second, field.source})
                text += std::to_string(part.index) + ',';
        }
        for (std::size_t i = 0; i < query.columns().size(); ++i) text += cell_to_json(query.world(), row.cell(i)) + ' ';
        rows.push_back(std::move(text));
    };
    if (!query.try_each(budget(), list)) return {};
    std::ranges::sort(rows);
    return rows;
}

void check_untyped(const Query<>& query) {
    std::size_t listed = 0;
    const Result<std::size_t> count = query.try_count(budget());
    const std::size_t compared = kith::detail::compared_fields(query).size();
    const Result<> ran = query.try_each(budget(), [&](Row row) {
        ++listed;
        for (std::size_t i = 0; i < compared; ++i) {
            require(!cell_to_json(query.world(), kith::detail::compared_value(row, i)).empty(),
                    "a compared field has no value");
        }
    });
    require(!count || !ran || *count == listed, "count and each disagree");
    require(query.warnings().size() <= 2 * query.text().size() && query.access().writes.size() <= 1, "odd analysis");
    const Result<Explanation> explained = query.try_explain(budget());
    require(!explained || !explained->text().empty(), "an empty explanation");
}

void check_typed(World& world, const Query<const V*>& query) {
    const std::string text = query.text();
    Result<Query<const V*>> again = world.query<const V*>(text, roomy);
    require(static_cast<bool>(again), "the printed query does not compile");
    require(again->text() == text, "printing is not stable");
    require(again->columns() == query.columns() && set_parameters(*again), "the printed query has other types");
    const auto rows = rows_of(query);
    const auto printed = rows_of(*again);
    require(!rows || !printed || rows == printed, "the printed query has other rows");
    if (!rows || text.find("changed|") != std::string::npos || text.find("added|") != std::string::npos) return;
    const auto replayed = rows_of(query);
    require(!replayed || replayed == rows, "a second run has other rows");
    const bool staged = text.find("|>") != std::string::npos;
    require(staged || std::ranges::adjacent_find(*rows) == rows->end(), "a row came twice");
}

std::string saved(const World& world) {
    const Result<std::string> text = to_json(world);
    require(world.validate() && text, "an edit left a broken world");
    return *text;
}

// Applies an edit to a world of its own, and gives that as it is saved. An edit that is refused gives nothing.
std::optional<std::string> after_edit(std::string_view text, const std::string& before) {
    World world;
    populate(world);
    Result<EditQuery> query = EditQuery::make(world, text, roomy);
    require(static_cast<bool>(query), "the edit, or its printed form, does not compile");
    if (set_parameters(*query) && query->apply(budget())) return saved(world);
    require(saved(world) == before, "a refused edit changed the world");
    return {};
}

void check_edit(World& world, std::string_view text, const std::string& printed) {
    static const std::string before = saved(world);
    require(after_edit(text, before) == after_edit(printed, before), "the printed edit has another effect");
    require(EditQuery::make(world, printed, roomy)->text() == printed, "printing an edit is not stable");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static World world;
    if (!world.lookup("A")) populate(world);
    const std::string_view text{reinterpret_cast<const char*>(data), size};
    const std::size_t entities = world.stats().entities;
    if (Result<Query<>> query = world.query<>(text)) {
        if (set_parameters(*query)) check_untyped(*query);
        Result<Query<const V*>> typed = world.query<const V*>(text);
        if (typed && set_parameters(*typed)) check_typed(world, *typed);
    } else if (const Result<EditQuery> edit_query = EditQuery::make(world, text)) {
        check_edit(world, text, edit_query->text());
    } else {
        require(query.error().position.line != 0 || query.error().code == ErrorCode::limit, "an error has no place");
    }
    require(world.stats().entities == entities, "a query made an entity");
    return 0;
}
