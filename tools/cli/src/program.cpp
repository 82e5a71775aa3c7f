// The command line of the kith program.
#include "program.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "commands.hpp"
#include "kith/query/detail/spelling.hpp"

namespace kith::cli {
namespace {

// CLI11 alone would read -1 as the largest count.
std::string check_count(const std::string& text) {
    const bool digits = !text.empty() && text.size() < 19 && text.find_first_not_of("0123456789") == std::string::npos;
    return digits ? "" : "expected a whole number from 0 up, not '" + text + "'";
}

std::string check_binding(const std::string& text) {
    return text.find('=') == std::string::npos ? "expected NAME=PATH, not '" + text + "'" : "";
}

std::string check_parameter(const std::string& text) {
    return text.find('=') == std::string::npos ? "expected NAME=JSON, not '" + text + "'" : "";
}

class CommandLine {
public:
    CommandLine() {
        app_.set_version_flag("--version", "kith " KITH_VERSION);
        app_.footer("Example:\n  kith query fleet.json 'Ship, (DockedTo, *)'\n\nEach command has a --help of its own.");
        app_.require_subcommand(0, 1);
        add_query();
        add_edit();
        add_shell();
        add_explain();
        add_path();
        add_rollup();
        add_cycles();
        add_tree();
        add_graph();
        add_serve();
        add_convert();
        add_check();
        add_diff();
        add_patch();
        add_merge();
    }

    int run(std::vector<std::string> arguments, const Streams& streams) {
        constexpr int bad_usage = 2;
        if (!arguments.empty() && !knows(arguments[0], streams)) return bad_usage;
        std::ranges::reverse(arguments);  // as CLI11 takes them
        try {
            app_.parse(arguments);
        } catch (const CLI::ParseError& error) {
            return app_.exit(error, streams.out, streams.err) == 0 ? 0 : bad_usage;
        }
        if (chosen_) return invoke(chosen_, options_, streams);
        streams.err << app_.help();
        return bad_usage;
    }

private:
    // Reports a first word that is neither an option nor a command.
    bool knows(const std::string& word, const Streams& streams) {
        if (word.starts_with('-')) return true;
        detail::syntax::Suggestion suggestion{word};
        for (const CLI::App* command : app_.get_subcommands({})) {
            if (command->get_name() == word) return true;
            suggestion.consider(command->get_name());
        }
        const std::string advice = suggestion.text().empty() ? "; kith --help lists them" : suggestion.text();
        streams.report({ErrorCode::unknown_name, "unknown command '" + word + "'" + advice});
        return false;
    }

    CLI::App& add_without_world(const std::string& name, Command command, const std::string& purpose,
                                const std::string& example) {
        CLI::App& added = *app_.add_subcommand(name, purpose);
        added.footer("Example:\n  kith " + name + ' ' + example);
        added.callback([this, command] { chosen_ = command; });
        return added;
    }

    CLI::App& add(const std::string& name, Command command, const std::string& purpose, const std::string& example) {
        CLI::App& added = add_without_world(name, command, purpose, example);
        added.add_option("world", options_.world, "A world file of kith or flecs, or - for standard input")->required();
        return added;
    }

    void add_format(CLI::App& command, const std::vector<std::string>& formats = {"table", "json"}) {
        command.add_option("--format", options_.format, "How to write the answer (default: " + formats.front() + ')')
            ->check(CLI::IsMember(formats));
    }

    static CLI::Option* add_count(CLI::App& command, const std::string& name, std::optional<std::size_t>& count,
                                  const std::string& purpose) {
        const auto store = [&count](const std::string& text) { count = std::stoull(text); };
        return command.add_option_function<std::string>(name, store, purpose)->check(check_count)->type_name("N");
    }

    CLI::Option* add_bindings(CLI::App& command) {
        return command.add_option("--var", options_.bindings, "Fix a variable of the query; may be repeated")
            ->check(check_binding)
            ->type_name("NAME=PATH")
            ->allow_extra_args(false);
    }

    CLI::Option* add_parameters(CLI::App& command) {
        return command.add_option("--param", options_.parameters, "Give @NAME a value; may be repeated")
            ->check(check_parameter)
            ->type_name("NAME=JSON")
            ->allow_extra_args(false);
    }

    CLI::Option* add_rules(CLI::App& command) {
        return command.add_option("--rules", options_.rules, "Read rules ('let ...;') that queries may use")
            ->type_name("FILE");
    }

    void add_query() {
        CLI::App& command = add("query", query_command, "Run a query",
                                "fleet.json 'Ship, Health, (DockedTo, $planet)' --var planet=Sol.Earth");
        command.add_option("query", options_.query, "The query; single quotes keep its $ from your shell")->required();
        add_format(command, {"table", "json", "csv"});
        command.add_flag("--count", options_.count, "Print only the number of rows");
        add_count(command, "--limit", options_.limit, "Keep only the first rows");
        add_bindings(command);
        add_parameters(command);
        add_rules(command);
    }

    void add_save_options(CLI::App& command) {
        command.add_flag("--indent", options_.indent, "Give each value a line of its own");
        command.add_flag("--instances", options_.instances,
                         "Write of each instance only how it differs from its prefab");
    }

    void add_edit() {
        CLI::App& command = add("edit", edit_command, "Change what a query finds, and write the world",
                                "fleet.json 'Ship |> set Health.value = Health.max' repaired.json");
        command.add_option("query", options_.query, "A query that ends in set, add, remove or delete")->required();
        command.add_option("output", options_.output, "The file to write, or - for standard output")->required();
        add_save_options(command);
        add_format(command);
        add_bindings(command);
        add_parameters(command);
        add_rules(command);
    }

    void add_shell() {
        CLI::App& command =
            add("shell", shell_command, "Query and edit a world, from a terminal or a pipe", "fleet.json");
        command.get_option("world")->required(false);
        add_format(command);
        add_parameters(command);
        add_rules(command);
    }

    void add_explain() {
        CLI::App& command = add("explain", explain_command, "Show a query's plan, with estimated and actual rows",
                                "fleet.json 'Ship, (DockedTo, $planet), Planet($planet)'");
        command.add_option("query", options_.query, "The query")->required();
        add_format(command);
        add_bindings(command);
        add_parameters(command);
        add_rules(command);
    }

    void add_path() {
        CLI::App& command = add("path", path_command, "Find a shortest path along a relation",
                                "fleet.json Route Sol.Earth Sol.Saturn.Titan --weight days");
        command.add_option("relation", options_.relation, "The relation, followed from source to target")->required();
        command.add_option("from", options_.from, "The path of the start")->required();
        command.add_option("to", options_.to, "The path of the end")->required();
        command
            .add_option("--weight", options_.weight, "Add up this field of the pairs' data instead of counting steps")
            ->type_name("FIELD");
        add_format(command);
    }

    void add_rollup() {
        CLI::App& command = add("rollup", rollup_command, "Multiply a field along each path, and sum over the paths",
                                "cart.json Takes Cart count");
        command.add_option("relation", options_.relation, "The relation, which must have no cycle on the way")
            ->required();
        command.add_option("from", options_.from, "The path of the start")->required();
        command.add_option("field", options_.weight, "A number in the pairs' data")->required();
        command.add_option("--direction", options_.direction, "Go to targets (up, the default) or to sources (down)")
            ->check(CLI::IsMember({"up", "down"}));
        add_format(command, {"table", "json", "csv"});
    }

    void add_cycles() {
        CLI::App& command =
            add("cycles", cycles_command, "Find the sets of entities that all reach each other", "fleet.json Route");
        command.add_option("relation", options_.relation, "The relation")->required();
        add_format(command);
    }

    void add_tree() {
        CLI::App& command = add("tree", tree_command, "Print a hierarchy", "fleet.json Sol --depth 2");
        command.add_option("root,--from", options_.from, "Where to start (default: every root)")->type_name("PATH");
        command.add_option("--relation", options_.relation, "The relation (default: ChildOf)")->type_name("PATH");
        add_count(command, "--depth", options_.depth, "How many levels to print (default: 64)");
        add_format(command);
    }

    void add_graph() {
        CLI::App& command = add("graph", graph_command, "Draw relations or a query's answer, as DOT or SVG",
                                "fleet.json DockedTo OwnedBy --from Sol.Earth --depth 2 --format svg > earth.svg");
        auto* relations =
            command.add_option("relations,--relation", options_.relations, "The relations (default: all)");
        auto* query = command.add_option("--query", options_.query, "Draw the entities and pairs that a query finds");
        query->excludes(relations);
        add_bindings(command)->needs(query);
        add_parameters(command)->needs(query);
        add_rules(command)->needs(query);
        auto* from = command.add_option("--from", options_.from, "Draw only what is linked to this entity");
        from->type_name("PATH");
        add_count(command, "--depth", options_.depth, "How many steps to go from it")->needs(from);
        command
            .add_option("--direction", options_.direction, "Go to targets (up), to sources (down) or both (default)")
            ->check(CLI::IsMember({"up", "down", "both"}))
            ->needs(from);
        add_format(command, {"dot", "svg"});
    }

    void add_serve() {
        CLI::App& command =
            add("serve", serve_command, "Inspect a world in a browser", "fleet.json --edit --save edited.json");
        command.add_option("--port", options_.port, "The port on 127.0.0.1, or 0 for any that is free")
            ->capture_default_str()
            ->check(CLI::Range(0, 65535));
        command.add_option("--seconds", options_.seconds, "The longest that a query may run")
            ->capture_default_str()
            ->check(CLI::PositiveNumber);
        auto* edit =
            command.add_flag("--edit", options_.edit, "Accept edits that carry the token in the printed address");
        command.add_option("--save", options_.save, "Save to this file after each edit")
            ->type_name("FILE")
            ->needs(edit);
        command.add_flag("--watch", options_.watch, "Reload the world's file whenever it changes");
        add_rules(command);
    }

    void add_convert() {
        CLI::App& command = add("convert", convert_command, "Rewrite a world as a canonical kith file",
                                "fleet.json fleet-canonical.json");
        command.add_option("output,-o,--output", options_.output,
                           "The file to write, binary if it ends in .kith (default: standard output)");
        add_save_options(command);
    }

    void add_check() {
        add_format(add("check", check_command, "Validate a world file and summarise it", "fleet.json"));
    }

    void add_result(CLI::App& command) {
        command
            .add_option("output", options_.output,
                        "The file to write, binary if it ends in .kith, or - for standard output")
            ->required();
    }

    void add_diff() {
        CLI::App& command = add_without_world("diff", diff_command, "List what differs between two worlds",
                                              "fleet.json edited.json --format json > delta.json");
        command.add_option("old", options_.inputs[0], "A world file")->required();
        command.add_option("new", options_.inputs[1], "Another")->required();
        add_format(command);
    }

    void add_patch() {
        CLI::App& command =
            add_without_world("patch", patch_command, "Apply a delta to a world", "fleet.json delta.json patched.json");
        command.add_option("world", options_.inputs[0], "A world file in the delta's old state")->required();
        command
            .add_option("delta", options_.inputs[1], "What 'kith diff --format json' printed, or - for standard input")
            ->required();
        add_result(command);
        command.add_flag("--reverse", options_.reverse, "Go from the delta's new state to its old one");
    }

    void add_merge() {
        CLI::App& command = add_without_world("merge", merge_command, "Merge two edits of one world, field by field",
                                              "base.json ours.json theirs.json merged.json");
        command.add_option("base", options_.inputs[0], "The world that both started from")->required();
        command.add_option("ours", options_.inputs[1], "One edit of it")->required();
        command.add_option("theirs", options_.inputs[2], "The other")->required();
        add_result(command);
    }

    CLI::App app_{"Queries, edits and draws worlds of entities and their relationships.", "kith"};
    Options options_;
    Command chosen_ = nullptr;
};

}  // namespace

int run(std::vector<std::string> arguments, const Streams& streams) {
    return CommandLine{}.run(std::move(arguments), streams);
}

}  // namespace kith::cli
