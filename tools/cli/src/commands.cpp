// The commands of the kith program, once their arguments are parsed.
#include "commands.hpp"

#include <new>

#include "answers.hpp"
#include "bare_instances.hpp"
#include "kith/console/detail/arguments.hpp"
#include "kith/query/edit.hpp"
#include "query_inputs.hpp"
#include "rules_file.hpp"
#include "shell/shell.hpp"
#include "views.hpp"
#include "world_file.hpp"

namespace kith::cli {
namespace {

using detail::find_entity;

SaveOptions save_options(const Options& options) { return {.indent = options.indent, .instances = options.instances}; }

bool keeps_file(Command command, const Options& options) {
    return (command == shell_command || options.watch) && options.world != "-";
}

Result<LoadReport> load_first_world(Command command, const Options& options, const Streams& streams, World& world,
                                    std::optional<LoadedFile>& file) {
    if (options.world.empty()) return LoadReport{};
    if (!keeps_file(command, options)) return open_world(streams, world, options.world);
    Result<LoadedFile> opened = open_and_keep(streams, world, options.world);
    KITH_TRY(opened);
    return file.emplace(*std::move(opened)).report();
}

Result<> load_and_run(Command command, const Options& options, const Streams& streams) {
    detail::ParameterValues parameters;
    for (const std::string& assignment : options.parameters) KITH_TRY(parameters.assign(assignment));
    World world;
    std::optional<LoadedFile> file;
    const auto loaded = load_first_world(command, options, streams, world, file);
    if (!loaded) return loaded.error();
    RuleSet rules{world};
    if (!options.rules.empty()) KITH_TRY(read_rules(rules, options.rules));
    KITH_TRY(command({streams, options, world, *loaded, rules, parameters, file}));
    if (!streams.out.flush()) return Error{ErrorCode::io, "could not write the output"};
    return {};
}

}  // namespace

Result<> query_command(const Invocation& call) {
    auto query = compile_query(call);
    if (!query) return query.error();
    if (call.options.limit) query->limit(*call.options.limit);
    return call.options.count ? print_count(call.streams, *query) : print_rows(call.streams, *query);
}

// An edit is explained without being applied.
Result<> explain_command(const Invocation& call) {
    if (auto edit_query = EditQuery::make(call.rules, call.options.query)) {
        KITH_TRY(give_inputs(call, *edit_query));
        return print_plan(call.streams, *edit_query);
    }
    const auto query = compile_query(call);
    return query ? print_plan(call.streams, *query) : query.error();
}

Result<> edit_command(const Invocation& call) {
    auto query = EditQuery::make(call.rules, call.options.query);
    if (!query) return query.error();
    KITH_TRY(give_inputs(call, *query));
    const auto rows = query->apply();
    if (!rows) return rows.error();
    KITH_TRY(write_world(call.streams, call.world, call.options.output, save_options(call.options)));
    if (call.options.output != "-") print_edited(call.streams, *rows);
    return {};
}

Result<> shell_command(const Invocation& call) {
    Streams streams = call.streams;
    if (call.options.world == "-" && !reopen_terminal(streams)) {
        return Error{ErrorCode::io, "the world took standard input, and there is no terminal to read commands from"};
    }
    if (!run_shell(streams, call.rules, call.parameters, std::move(call.file))) return Error{};
    return {};
}

Result<> path_command(const Invocation& call) {
    const auto relation = find_entity(call.world, call.options.relation);
    const auto from = find_entity(call.world, call.options.from);
    const auto to = find_entity(call.world, call.options.to);
    for (const auto* found : {&relation, &from, &to}) KITH_TRY(*found);
    return print_path(call.streams, call.world, *relation, *from, *to, call.options.weight);
}

Result<> rollup_command(const Invocation& call) {
    const auto relation = find_entity(call.world, call.options.relation);
    const auto from = find_entity(call.world, call.options.from);
    for (const auto* found : {&relation, &from}) KITH_TRY(*found);
    const Graph graph{call.world, *relation, call.options.direction == "down" ? Direction::down : Direction::up};
    return print_roll_up(call.streams, call.world, graph, *from, call.options.weight);
}

Result<> cycles_command(const Invocation& call) {
    const auto relation = find_entity(call.world, call.options.relation);
    if (!relation) return relation.error();
    print_cycles(call.streams, call.world, *relation);
    return {};
}

Result<> tree_command(const Invocation& call) {
    const Options& options = call.options;
    const auto root = options.from.empty() ? Entity{} : find_entity(call.world, options.from);
    const auto relation = options.relation.empty() ? ChildOf : find_entity(call.world, options.relation);
    for (const auto* found : {&root, &relation}) KITH_TRY(*found);
    print_tree(call.streams, call.world, {*root, *relation, options.depth.value_or(TreeOptions{}.depth)});
    return {};
}

Result<> convert_command(const Invocation& call) {
    return write_world(call.streams, call.world, call.options.output, save_options(call.options));
}

Result<> check_command(const Invocation& call) {
    KITH_TRY(call.world.validate());
    warn_of_hidden_builtins(call.streams, call.world);
    warn_of_bare_instances(call.streams, call.world, call.loaded);
    if (!call.streams.json()) {
        call.streams.out << "A valid world, written by "
                         << (call.loaded.format == FileFormat::flecs ? "flecs" : "kith");
        if (call.loaded.version != 0) call.streams.out << ", with data of version " << call.loaded.version;
        call.streams.out << ".\n";
    }
    print_stats(call.streams, call.world);
    return {};
}

int invoke(Command command, const Options& options, Streams streams) {
    streams.format = options.format == "json" ? Format::json : options.format == "csv" ? Format::csv : Format::table;
    try {
        const Result<> outcome = load_and_run(command, options, streams);
        if (outcome) return 0;
        if (!outcome.error().message.empty()) streams.report(outcome.error());
    } catch (const std::bad_alloc&) {
        streams.report({ErrorCode::limit, "out of memory"});
    }
    return 1;
}

}  // namespace kith::cli
