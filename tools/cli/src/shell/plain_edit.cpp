// The shell's edits of one entity.
#include "kith/console/detail/browse.hpp"
#include "shell/command.hpp"
#include "views.hpp"

namespace kith::cli {

Result<> run_plain_edit(Session& session, Arguments& arguments) {
    const std::vector<std::string> hidden = detail::hidden_builtins(session.world);
    const auto scope = apply_edit(session.world, arguments.line());
    if (!scope) return scope.error();
    warn_of_hidden_builtins(session.streams, session.world, hidden);
    session.edited(*scope);
    session.acknowledge();
    return {};
}

}  // namespace kith::cli
