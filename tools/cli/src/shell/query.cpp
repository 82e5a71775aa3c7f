// The shell's `query` and `explain`.
#include "answers.hpp"
#include "shell/command.hpp"

namespace kith::cli {

Result<> run_query(Session& session, Arguments& arguments) {
    const auto compiled = session.cached_query(arguments.rest());
    if (!compiled) return compiled.error();
    print_warnings(session.streams, **compiled);
    return print_rows(session.streams, **compiled);
}

Result<> run_explain(Session& session, Arguments& arguments) {
    const auto compiled = session.cached_query(arguments.rest());
    return compiled ? print_plan(session.streams, **compiled) : compiled.error();
}

}  // namespace kith::cli
