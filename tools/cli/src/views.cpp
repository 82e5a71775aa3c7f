// Prints an entity, a world's counts, a path, a roll-up and cycles.
#include "views.hpp"

#include <algorithm>
#include <cmath>

#include "kith/console/detail/browse.hpp"
#include "kith/console/detail/memory_report.hpp"
#include "kith/serialization/json.hpp"
#include "table.hpp"

namespace kith::cli {
namespace {

std::string joined_paths(const World& world, const std::vector<Entity>& entities, std::string_view separator) {
    return detail::join(entities, separator, [&](Entity entity) { return world.path(entity); });
}

void print_counts(const Streams& streams, const std::vector<std::pair<std::string, std::size_t>>& counts) {
    Table table(2);
    for (const auto& [name, count] : counts) {
        table[0].cells.push_back({name});
        table[1].cells.push_back({std::to_string(count), true});
    }
    print_table(streams, table);
}

void print_memory(const Streams& streams, const World& world, const MemoryStats& stats) {
    TablePrinter printer{streams, {{"kind"}, {"name"}, {"count"}, {"used"}, {"reserved"}}};
    const auto add = [&](const char* kind, const std::string& name, const std::string& count, MemoryUse bytes) {
        printer.add({{kind},
                     {name},
                     {count, true},
                     {std::to_string(bytes.used), true},
                     {std::to_string(bytes.reserved), true}});
    };
    for (const IdMemory& entry : stats.components)
        add("component", world.path(entry.id), std::to_string(entry.count), entry.bytes);
    for (const IdMemory& entry : stats.relations)
        add("relation", world.path(entry.id), std::to_string(entry.count), entry.bytes);
    for (const IndexMemory& index : stats.indexes) add("index", detail::index_name(world, index), {}, index.bytes);
    for (const auto& [name, bytes] : detail::other_memory(stats)) add("other", name, {}, bytes);
    printer.finish();
}

std::string some_sources(const World& world, Entity target, Entity relation) {
    constexpr std::size_t most_shown = 8;
    std::vector<Entity> sources = detail::listed_sources(world, target, relation);
    const std::size_t hidden = sources.size() - std::min(sources.size(), most_shown);
    sources.resize(sources.size() - hidden);
    return joined_paths(world, sources, ", ") + (hidden == 0 ? "" : " and " + std::to_string(hidden) + " more");
}

std::string value_text(const World& world, Entity entity, Id id) {
    const void* value = world.get_raw(entity, id);
    const std::string text = value ? value_to_json(world, *world.type(id), value) : "";
    return id.is_pair() || world.enabled(entity, id.first) ? text : text + " (off)";
}

Result<WeightedPath> find_path(const Graph& graph, Entity from, Entity to, const std::string& weight) {
    if (!weight.empty()) return graph.shortest_path(from, to, weight);
    return WeightedPath{graph.shortest_path(from, to)};
}

}  // namespace

Result<> print_entity(const Streams& streams, const World& world, Entity entity) {
    if (streams.json()) {
        const auto json = entity_to_json(world, entity);
        if (!json) return json.error();
        streams.out << *json << '\n';
        return {};
    }
    Table table(2);
    const auto add_row = [&](const std::string& key, std::string value) {
        table[0].cells.push_back({"  " + key});
        table[1].cells.push_back({std::move(value)});
    };
    if (const Type* type = world.type(entity)) add_row("type", detail::type_text(world, *type));
    for (const Id id : world.ids(entity)) add_row(world.id_text(id), value_text(world, entity, id));
    for (const Entity relation : world.relations_to(entity)) {
        add_row("<- " + world.path(relation), some_sources(world, entity, relation));
    }
    streams.out << streams.styled(Style::heading, world.path(entity)) << '\n';
    print_table(streams, table);
    return {};
}

void warn_of_hidden_builtins(const Streams& streams, const World& world, const std::vector<std::string>& known) {
    for (const std::string& name : detail::hidden_builtins(world)) {
        if (std::ranges::count(known, name) != 0) continue;
        std::string warning = "the entity '" + name + "' hides the built-in of that name, which is now kith.";
        streams.warn(warning.append(name));
    }
}

void print_stats(const Streams& streams, const World& world) {
    if (streams.json()) {
        streams.out << detail::counts_json(world) << '\n';
        return;
    }
    print_counts(streams, detail::named_counts(world));
}

void print_stats_with_memory(const Streams& streams, const World& world) {
    if (streams.json()) {
        std::string counts = detail::counts_json(world);
        counts.insert(counts.size() - 1, R"(,"memory":)" + detail::memory_json(world));
        streams.out << counts << '\n';
        return;
    }
    const MemoryStats stats = memory_stats(world);
    auto counts = detail::named_counts(world);
    counts.insert(counts.end(), {{"bytes used", stats.total.used}, {"bytes reserved", stats.total.reserved}});
    print_counts(streams, counts);
    streams.out << '\n';
    print_memory(streams, world, stats);
}

Result<> print_path(const Streams& streams, const World& world, Entity relation, Entity from, Entity to,
                    const std::string& weight) {
    const auto path = find_path(Graph{world, relation}, from, to, weight);
    if (!path) return path.error();
    const bool found = !path->entities.empty();
    const bool measured = found && !weight.empty();
    const std::string length = number_to_json({.kind = QueryNumber::Kind::real, .real = path->length});
    if (streams.json()) {
        streams.out << R"({"path":)" << (found ? detail::json_paths(world, path->entities) : "null")
                    << (measured ? R"(,"length":)" + length : "") << "}\n";
    } else if (found) {
        const std::string total =
            counted(path->entities.size() - 1, "step") + (measured ? ", " + weight + ' ' + length : "");
        streams.out << printable(joined_paths(world, path->entities, " -> ")) << '\n'
                    << streams.styled(Style::faint, '(' + total + ')') << '\n';
    } else {
        streams.out << streams.styled(Style::faint, "(no path)") << '\n';
    }
    return {};
}

Result<> print_roll_up(const Streams& streams, const World& world, const Graph& graph, Entity start,
                       const std::string& field) {
    const auto totals = graph.roll_up(start, field);
    if (!totals) return totals.error();
    std::vector<std::pair<std::string, double>> rows;
    rows.reserve(totals->size());
    for (const auto [entity, total] : *totals) rows.emplace_back(world.path(entity), total);
    std::ranges::sort(rows, {}, &std::pair<std::string, double>::first);
    const auto number = [](double total) { return number_to_json({.kind = QueryNumber::Kind::real, .real = total}); };
    if (streams.json()) {
        const auto to_json = [&](const auto& row) {
            return R"({"path":)" + json_string(row.first) + R"(,"total":)" + number(row.second) + '}';
        };
        streams.out << R"({"totals":)" << detail::json_array(rows, to_json) << "}\n";
        return {};
    }
    TablePrinter table{streams, {{"entity"}, {field}}};
    for (const auto& [path, total] : rows) table.add({{path}, {number(total), std::isfinite(total)}});
    table.finish();
    return {};
}

void print_cycles(const Streams& streams, const World& world, Entity relation) {
    std::vector<std::vector<Entity>> cycles = Graph{world, relation}.cycles();
    for (std::vector<Entity>& cycle : cycles) detail::sort_by_name(world, cycle);
    std::ranges::sort(cycles, [&](const auto& a, const auto& b) {
        return a.size() != b.size() ? a.size() > b.size() : world.path(a.front()) < world.path(b.front());
    });
    if (streams.json()) {
        const auto paths = [&](const auto& cycle) { return detail::json_paths(world, cycle); };
        streams.out << R"({"cycles":)" << detail::json_array(cycles, paths) << "}\n";
        return;
    }
    for (const auto& cycle : cycles) streams.out << printable(joined_paths(world, cycle, ", ")) << '\n';
    streams.out << streams.styled(Style::faint, '(' + counted(cycles.size(), "cycle") + ')') << '\n';
}

}  // namespace kith::cli
