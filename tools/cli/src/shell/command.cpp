// Finds a command, and takes the arguments that several commands have.
#include "shell/command.hpp"

namespace kith::cli {

const ShellCommand* find_shell_command(std::string_view name) {
    for (const ShellCommand& command : shell_commands) {
        if (command.name == (name == "exit" ? "quit" : name)) return &command;
    }
    return nullptr;
}

Result<std::vector<Entity>> take_entities(const World& world, Arguments& arguments, std::size_t count,
                                          std::string* last_word) {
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

Result<std::string> take_file_name(Arguments& arguments) {
    std::string_view name = arguments.rest();
    const bool quoted = name.size() > 1 && name.front() == name.back() && name.find_first_of("\"'`") == 0;
    if (quoted) name = name.substr(1, name.size() - 2);
    if (name.empty() || name == "-") return arguments.here({ErrorCode::syntax, "expected the name of a file"});
    return std::string{name};
}

}  // namespace kith::cli
