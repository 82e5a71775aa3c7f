// The commands of `kith shell`, and the arguments that several of them take.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "kith/console/detail/arguments.hpp"
#include "shell/session.hpp"

namespace kith::cli {

using detail::Arguments;

/// Takes the arguments after the command's name, and prints the reply. The shell prints an error.
using ShellFunction = Result<>(Session& session, Arguments& arguments);

struct ShellCommand {
    std::string_view name;
    std::string_view arguments;
    std::string_view effect;
    ShellFunction* run;
};

#define COMMAND(function, name, arguments, effect) ShellFunction function;
#include "shell/command_list.inc"
#undef COMMAND

inline constexpr ShellCommand shell_commands[] = {
#define COMMAND(function, name, arguments, effect) {name, arguments, effect, function},
#include "shell/command_list.inc"  // NOLINT(readability-duplicate-include)
#undef COMMAND
};

/// The command of this name, or null.
[[nodiscard]] const ShellCommand* find_shell_command(std::string_view name);

/// Takes the rest of the line as exactly `count` entities, and one more word if there is a place for it.
Result<std::vector<Entity>> take_entities(const World& world, Arguments& arguments, std::size_t count,
                                          std::string* last_word = nullptr);
/// Takes the rest of the line as the name of a file, which may be in quotes.
Result<std::string> take_file_name(Arguments& arguments);

}  // namespace kith::cli
