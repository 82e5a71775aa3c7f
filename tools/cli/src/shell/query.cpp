// The shell's `query` and `explain`.
#include "answers.hpp"
#include "kith/query/edit.hpp"
#include "shell/command.hpp"

namespace kith::cli {

Result<> run_query(Session& session, Arguments& arguments) {
    const auto compiled = session.cached_query(arguments.rest());
    if (!compiled) return compiled.error();
    print_warnings(session.streams, **compiled);
    return print_rows(session.streams, **compiled);
}

// An edit is explained without being applied.
Result<> run_explain(Session& session, Arguments& arguments) {
    const std::string_view text = arguments.rest();
    const auto compiled = session.cached_query(text);
    if (compiled) return print_plan(session.streams, **compiled);
    auto edit_query = EditQuery::make(session.rules, text);
    if (!edit_query) return compiled.error();
    KITH_TRY(session.parameters.give_to(*edit_query));
    return print_plan(session.streams, *edit_query);
}

}  // namespace kith::cli
