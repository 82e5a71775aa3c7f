// The commands of the kith program, once their arguments are parsed.
#include "commands.hpp"

#include <new>

#include "answers.hpp"
#include "kith/console/detail/arguments.hpp"
#include "rules_file.hpp"
#include "shell/shell.hpp"
#include "views.hpp"
#include "world_file.hpp"

namespace kith::cli {
namespace {

using detail::find_entity;

Result<> load_and_run(Command command, const Options& options, const Streams& streams) {
    World world;
    const auto loaded = options.world.empty() ? LoadReport{} : open_world(streams, world, options.world);
    if (!loaded) return loaded.error();
    Rules rules{world};
    if (!options.rules.empty()) KITH_TRY(read_rules(rules, options.rules));
    KITH_TRY(command({streams, options, world, *loaded, rules}));
    if (!streams.out.flush()) return Error{ErrorCode::io, "could not write the output"};
    return {};
}

Result<> answer(const Invocation& call, Result<> (*print)(const Streams&, const Query<>&)) {
    auto query = compile_query(call.rules, call.options.query, call.options.bindings);
    if (!query) return query.error();
    if (call.options.limit) query->limit(*call.options.limit);
    print_warnings(call.streams, *query, call.options.bindings);
    return print(call.streams, *query);
}

}  // namespace

Result<> query_command(const Invocation& call) { return answer(call, call.options.count ? print_count : print_rows); }

Result<> explain_command(const Invocation& call) { return answer(call, print_plan); }

Result<> shell_command(const Invocation& call) {
    Streams streams = call.streams;
    if (call.options.world == "-" && !reopen_terminal(streams)) {
        return Error{ErrorCode::io, "the world took standard input, and there is no terminal to read commands from"};
    }
    if (!run_shell(streams, call.rules)) return Error{};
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
    return write_world(call.streams, call.world, call.options.output, {.indent = call.options.indent});
}

Result<> check_command(const Invocation& call) {
    KITH_TRY(call.world.validate());
    warn_of_hidden_builtins(call.streams, call.world);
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
