// The loop of `kith shell`: it reads a line, finds its command, and reports a refusal.
#include "shell/shell.hpp"

#include <algorithm>
#include <new>
#include <optional>

#include "kith/query/detail/spelling.hpp"
#include "kith/serialization/json.hpp"
#include "line_reader.hpp"
#include "memory_ceiling.hpp"
#include "shell/command.hpp"

namespace kith::cli {
namespace {

// A line that starts with no command's name is a query, or else a misspelt command.
Result<> dispatch(Session& session, std::string_view line) {
    Arguments arguments{line};
    const std::string_view word = arguments.word();
    if (const ShellCommand* command = find_shell_command(word)) return command->run(session, arguments);
    Arguments bare_query{line};
    Result<> answered = run_query(session, bare_query);
    if (answered || !std::ranges::all_of(word, detail::syntax::is_name_byte) || session.world.lookup(word)) {
        return answered;
    }
    if (answered.error().code != ErrorCode::unknown_name && answered.error().code != ErrorCode::syntax) return answered;
    detail::syntax::Suggestion suggestion{word};
    for (const ShellCommand& command : shell_commands) suggestion.consider(command.name);
    if (suggestion.text().empty()) return answered;
    return arguments.here({ErrorCode::unknown_name, "unknown command '" + std::string{word} + "'" + suggestion.text()});
}

// Neither Ctrl-C nor a lack of memory ends the shell, which may hold unsaved edits.
Result<> dispatch_and_survive(Session& session, std::string_view line) {
    std::optional<InterruptScope> cancellable;
    std::optional<MemoryCeiling> ceiling;
    if (session.streams.interactive) cancellable.emplace();
    if (session.streams.interactive && session.has_unsaved_edits()) ceiling.emplace();
    try {
        return dispatch(session, line);
    } catch (const std::bad_alloc&) {
        session.forget_queries();  // and the memory that they hold
        return Error{ErrorCode::limit, "out of memory"};
    }
}

bool execute_line(Session& session, std::string_view line) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    line = Arguments{line}.rest();
    if (line.empty() || line.starts_with("//")) return true;

    session.line = line;
    const Result<> outcome = dispatch_and_survive(session, line);
    if (outcome) return true;
    if (outcome.error().message.empty()) return false;  // it has been reported
    if (session.streams.json()) {
        session.streams.out << R"({"error":)" << json_string(outcome.error().text()) << "}\n";
    } else {
        session.streams.report(outcome.error());
    }
    return false;
}

}  // namespace

Result<> run_quit(Session& session, Arguments& arguments) {
    KITH_TRY(arguments.end());
    session.leave();
    session.acknowledge();
    return {};
}

bool run_shell(const Streams& streams, const RuleSet& rules, const detail::ParameterValues& parameters,
               std::optional<LoadedFile> file) {
    Session session{streams, rules};
    session.parameters = parameters;
    if (file) session.files.push_back(*std::move(file));
    const auto reader = make_line_reader(streams, [&](std::string_view line) {
        return complete(session.world, line, {session.rules.names(), session.parameters.names()});
    });
    if (streams.interactive) streams.err << "Type a query, or 'help'. Tab completes names.\n";
    bool all_accepted = true;
    while (!session.done() && streams.out.flush()) {
        if (const auto line = reader->read()) {
            all_accepted = execute_line(session, *line) && all_accepted;
        } else {
            session.leave();
        }
    }
    return all_accepted || streams.interactive;
}

}  // namespace kith::cli
