// The commands of the kith program, once their arguments are parsed.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "kith/changes/loaded_file.hpp"
#include "kith/console/detail/parameter_values.hpp"
#include "kith/query/rules.hpp"
#include "kith/relations/world.hpp"
#include "kith/serialization/load.hpp"
#include "terminal.hpp"

namespace kith::cli {

/// The arguments of all commands. Each uses some of them.
struct Options {
    std::string world;
    std::string format;
    std::string query;
    std::vector<std::string> bindings;
    std::vector<std::string> parameters;
    std::string rules;
    std::optional<std::size_t> limit;
    bool count = false;
    std::string relation;
    std::vector<std::string> relations;
    std::string from;
    std::string to;
    std::string weight;
    std::optional<std::size_t> depth;
    std::string direction = "both";
    std::string output = "-";
    bool indent = false;
    bool instances = false;
    /// The files of a command that loads its own, in the order of its usage.
    std::array<std::string, 3> inputs;
    bool reverse = false;
    int port = 7480;
    bool edit = false;
    bool watch = false;
    std::string save;
    double seconds = 2;
};

/// What a command works on: its world is loaded.
struct Invocation {
    Streams streams;
    const Options& options;
    World& world;
    const LoadReport& loaded;
    /// Those of `--rules`.
    const RuleSet& rules;
    /// Those of `--param`.
    const detail::ParameterValues& parameters;
    /// The world's file, for a command that may reload it.
    std::optional<LoadedFile>& file;
};

/// An error without a message has been reported already.
using Command = Result<> (*)(const Invocation&);

Result<> query_command(const Invocation& call);
Result<> explain_command(const Invocation& call);
Result<> edit_command(const Invocation& call);
Result<> shell_command(const Invocation& call);
Result<> path_command(const Invocation& call);
Result<> rollup_command(const Invocation& call);
Result<> cycles_command(const Invocation& call);
Result<> tree_command(const Invocation& call);
Result<> graph_command(const Invocation& call);
Result<> serve_command(const Invocation& call);
Result<> convert_command(const Invocation& call);
Result<> check_command(const Invocation& call);
Result<> diff_command(const Invocation& call);
Result<> patch_command(const Invocation& call);
Result<> merge_command(const Invocation& call);

/// Loads the world, runs the command and reports its error. Gives the exit status.
int invoke(Command command, const Options& options, Streams streams);

}  // namespace kith::cli
