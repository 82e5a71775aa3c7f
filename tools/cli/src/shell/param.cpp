// The shell's `param`.
#include "shell/command.hpp"

namespace kith::cli {

Result<> run_param(Session& session, Arguments& arguments) {
    const std::string_view name = arguments.word();
    if (arguments.done()) {
        return arguments.here({ErrorCode::syntax, "expected a name and a value in JSON, as in: param reach 12.5"});
    }
    KITH_TRY(session.parameters.set(name, arguments.rest()));
    session.forget_queries();
    session.acknowledge();
    return {};
}

}  // namespace kith::cli
