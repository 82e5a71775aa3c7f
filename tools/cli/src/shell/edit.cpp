// The shell's `edit`.
#include "kith/query/edit.hpp"

#include "answers.hpp"
#include "shell/command.hpp"

namespace kith::cli {

Result<> run_edit(Session& session, Arguments& arguments) {
    auto query = EditQuery::make(session.rules, arguments.rest());
    if (!query) return query.error();
    KITH_TRY(session.parameters.give_to(*query));
    print_warnings(session.streams, *query);
    const auto rows = query->apply(until_interrupted());
    if (!rows) return rows.error();
    session.edited(EditScope::schema);
    print_edited(session.streams, *rows);
    return {};
}

}  // namespace kith::cli
