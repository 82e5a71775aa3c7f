// What Tab does in the shell.
#include "completion.hpp"

#include <filesystem>

#include "shell/command.hpp"

namespace kith::cli {
namespace {

Completion complete_file(std::string_view line, std::string_view typed) {
    const std::string folder{typed.substr(0, typed.find_last_of('/') + 1)};
    std::vector<std::string> names;
    std::error_code failure;
    for (std::filesystem::directory_iterator entry{folder.empty() ? "." : folder, failure}, end; entry != end;
         entry.increment(failure)) {
        names.push_back(entry->path().filename().string() + (entry->is_directory(failure) ? "/" : ""));
    }
    typed.remove_prefix(folder.size());
    return detail::complete_word(std::move(names), typed, line.size() - typed.size());
}

}  // namespace

Completion complete(const World& world, std::string_view line, const KeptNames& kept) {
    detail::Arguments arguments{line};
    const std::string_view command = arguments.word();
    const ShellCommand* known = find_shell_command(command);
    if (known && known->arguments == "FILE" && !line.ends_with(command)) {
        const std::string_view file = arguments.rest();
        return complete_file(line,
                             file.empty() ? file : line.substr(static_cast<std::size_t>(file.data() - line.data())));
    }
    detail::CompletionOptions options{
        .kept = kept,
        .is_query = !known || known->arguments.ends_with("QUERY") || command == "let" || command == "unlet",
        .edits = command == "edit" || command == "explain"};
    for (const ShellCommand& each : shell_commands) options.commands.emplace_back(each.name);
    return detail::complete_line(world, line, options);
}

}  // namespace kith::cli
