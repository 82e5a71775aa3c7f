// The shell's `help`.
#include "kith/console/detail/browse.hpp"
#include "kith/serialization/json.hpp"
#include "shell/command.hpp"
#include "table.hpp"

namespace kith::cli {
namespace {

std::string usage(const ShellCommand& command) {
    return std::string{command.name} + (command.arguments.empty() ? "" : " ") + std::string{command.arguments};
}

}  // namespace

Result<> run_help(Session& session, Arguments& /*arguments*/) {
    if (session.streams.json()) {
        const auto entry = [](const ShellCommand& command) { return json_string(usage(command)); };
        session.streams.out << R"({"commands":)" << detail::json_array(shell_commands, entry) << "}\n";
        return {};
    }
    Table table(2);
    for (const ShellCommand& command : shell_commands) {
        table[0].cells.push_back({usage(command)});
        table[1].cells.push_back({std::string{command.effect}});
    }
    print_table(session.streams, table);
    session.streams.out << "\nA query lists terms: Ship, (DockedTo, $planet), Health.value < 50 |> count by $planet\n"
                           "A name that is not a plain word goes in backticks: Fleet.`Red One`\n";
    return {};
}

}  // namespace kith::cli
