// The commands of `kith shell`.
#include "shell.hpp"

#include <algorithm>

#include "answers.hpp"
#include "kith/console/detail/browse.hpp"
#include "kith/query/detail/spelling.hpp"
#include "kith/serialization/json.hpp"
#include "line_reader.hpp"
#include "table.hpp"
#include "views.hpp"
#include "world_file.hpp"

namespace kith::cli {
namespace {

using detail::Arguments;

// Takes exactly `count` entities, and one more word if there is a place for it.
Result<std::vector<Entity>> entities(const World& world, Arguments& arguments, std::size_t count,
                                     std::string* last_word = nullptr) {
    std::vector<Entity> taken;
    while (taken.size() < count) {
        const auto entity = arguments.entity(world);
        if (!entity) return entity.error();
        taken.push_back(*entity);
    }
    if (last_word) *last_word = arguments.word();
    KITH_TRY(arguments.end());
    return taken;
}

Result<std::string> file_name(Arguments& arguments) {
    std::string_view name = arguments.rest();
    const bool quoted = name.size() > 1 && name.front() == name.back() && name.find_first_of("\"'`") == 0;
    if (quoted) name = name.substr(1, name.size() - 2);
    if (name.empty() || name == "-") return arguments.here({ErrorCode::syntax, "expected the name of a file"});
    return std::string{name};
}

std::string usage(const Shell::Command& command) {
    return std::string{command.name} + (command.arguments.empty() ? "" : " ") + std::string{command.arguments};
}

}  // namespace

std::span<const Shell::Command> Shell::commands() {
    static constexpr Command all[] = {
        {"query", "QUERY", "runs a query; the word 'query' may be left out", &Shell::query},
        {"explain", "QUERY", "shows its plan, with estimated and actual rows", &Shell::explain},
        {"show", "PATH", "shows what an entity has, and what points at it", &Shell::show},
        {"tree", "[PATH]", "shows the hierarchy", &Shell::tree},
        {"path", "RELATION FROM TO [FIELD]", "finds a shortest path, by steps or by a field of the pairs",
         &Shell::path},
        {"cycles", "RELATION", "finds the cycles of a relation", &Shell::cycles},
        {"stats", "", "counts entities, pairs and tables", &Shell::stats},
        {"new", "PATH", "creates an entity, and missing ancestors", &Shell::edit},
        {"add", "PATH ID", "adds Tag or (Relation, Target)", &Shell::edit},
        {"remove", "PATH ID", "removes it; a pair may hold *", &Shell::edit},
        {"set", "PATH ID JSON", R"(adds it if needed, and writes fields such as {"x": 1})", &Shell::edit},
        {"toggle", "PATH ID on|off", "switches a CanToggle id", &Shell::edit},
        {"delete", "PATH", "deletes an entity, with its children and what its policies add", &Shell::edit},
        {"save", "FILE", "saves the world", &Shell::save},
        {"load", "FILE", "merges a file into the world, wholly or not at all", &Shell::load},
        {"help", "", "shows this list", &Shell::help},
        {"quit", "", "leaves, as do 'exit' and Ctrl-D", &Shell::quit},
    };
    return all;
}

bool Shell::run() {
    const auto reader = make_line_reader(streams_, world_);
    if (streams_.interactive) streams_.err << "Type a query, or 'help'. Tab completes names.\n";
    bool all_accepted = true;
    while (!done_ && streams_.out.flush()) {
        if (const auto line = reader->read()) {
            all_accepted = execute(*line) && all_accepted;
        } else {
            leave();
        }
    }
    return all_accepted || streams_.interactive;
}

bool Shell::execute(std::string_view line) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    line_ = Arguments{line}.rest();
    if (line_.empty() || line_.starts_with("//")) return true;

    std::optional<InterruptScope> cancellable;
    if (streams_.interactive) cancellable.emplace();
    const Result<> outcome = dispatch();
    if (outcome) return true;
    if (streams_.json()) {
        streams_.out << R"({"error":)" << json_string(outcome.error().text()) << "}\n";
    } else {
        streams_.report(outcome.error());
    }
    return false;
}

Result<> Shell::dispatch() {
    Arguments arguments{line_};
    const std::string_view word = arguments.word();
    for (const Command& command : commands()) {
        if (command.name == (word == "exit" ? "quit" : word)) return (this->*command.run)(arguments);
    }
    Arguments bare_query{line_};
    Result<> answered = query(bare_query);
    if (answered || !std::ranges::all_of(word, detail::syntax::is_name_byte) || world_.lookup(word)) return answered;
    detail::syntax::Suggestion suggestion{word};
    for (const Command& command : commands()) suggestion.consider(command.name);
    if (suggestion.text().empty()) return answered;
    return arguments.here({ErrorCode::unknown_name, "unknown command '" + std::string{word} + "'" + suggestion.text()});
}

// At a terminal, the first attempt to leave with unsaved edits only warns.
void Shell::leave() {
    const bool needs_warning = unsaved_ && !warned_;
    const bool stays = needs_warning && streams_.interactive;
    done_ = !stays;
    if (!needs_warning) return;
    streams_.warn(stays ? "there are unsaved edits: use 'save FILE', or quit again to drop them"
                        : "the edits were not saved");
    warned_ = true;
}

void Shell::record_edit(EditScope scope) {
    queries_.edited(scope);
    unsaved_ = true;
    warned_ = false;
    acknowledge();
}

void Shell::acknowledge() const {
    if (streams_.json()) streams_.out << "{\"ok\":true}\n";
}

Result<> Shell::query(Arguments& arguments) {
    const auto compiled = queries_.get(arguments.rest());
    if (!compiled) return compiled.error();
    print_warnings(streams_, **compiled);
    return print_rows(streams_, **compiled);
}

Result<> Shell::explain(Arguments& arguments) {
    const auto compiled = queries_.get(arguments.rest());
    return compiled ? print_plan(streams_, **compiled) : compiled.error();
}

Result<> Shell::show(Arguments& arguments) {
    const auto given = entities(world_, arguments, 1);
    return given ? print_entity(streams_, world_, given->front()) : given.error();
}

Result<> Shell::tree(Arguments& arguments) {
    const auto given = entities(world_, arguments, arguments.done() ? 0 : 1);
    if (!given) return given.error();
    print_tree(streams_, world_, {.root = given->empty() ? Entity{} : given->front()});
    return {};
}

Result<> Shell::path(Arguments& arguments) {
    std::string weight;
    const auto given = entities(world_, arguments, 3, &weight);
    return given ? print_path(streams_, world_, (*given)[0], (*given)[1], (*given)[2], weight) : given.error();
}

Result<> Shell::cycles(Arguments& arguments) {
    const auto given = entities(world_, arguments, 1);
    if (!given) return given.error();
    print_cycles(streams_, world_, given->front());
    return {};
}

Result<> Shell::stats(Arguments& arguments) {
    KITH_TRY(arguments.end());
    print_stats(streams_, world_);
    return {};
}

Result<> Shell::edit(Arguments& /*arguments*/) {
    const std::vector<std::string> hidden = detail::hidden_builtins(world_);
    const auto scope = apply_edit(world_, line_);
    if (!scope) return scope.error();
    warn_of_hidden_builtins(streams_, world_, hidden);
    record_edit(*scope);
    return {};
}

Result<> Shell::save(Arguments& arguments) {
    const auto file = file_name(arguments);
    if (!file) return file.error();
    KITH_TRY(save_json(world_, *file));
    unsaved_ = false;
    acknowledge();
    return {};
}

Result<> Shell::load(Arguments& arguments) {
    const auto file = file_name(arguments);
    if (!file) return file.error();
    const bool merges = world_.stats().entities != 0;
    KITH_TRY(open_world(streams_, world_, *file));
    record_edit(EditScope::schema);
    unsaved_ = merges;
    return {};
}

Result<> Shell::help(Arguments& /*arguments*/) {
    if (streams_.json()) {
        const auto entry = [](const Command& command) { return json_string(usage(command)); };
        streams_.out << R"({"commands":)" << detail::json_array(commands(), entry) << "}\n";
        return {};
    }
    Table table(2);
    for (const Command& command : commands()) {
        table[0].cells.push_back({usage(command)});
        table[1].cells.push_back({std::string{command.effect}});
    }
    print_table(streams_, table);
    streams_.out << "\nA query lists terms: Ship, (DockedTo, $planet), Health.value < 50 |> count by $planet\n"
                    "A name that is not a plain word goes in backticks: Fleet.`Red One`\n";
    return {};
}

Result<> Shell::quit(Arguments& arguments) {
    KITH_TRY(arguments.end());
    leave();
    acknowledge();
    return {};
}

}  // namespace kith::cli
