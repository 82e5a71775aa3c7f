// The shell's commands that show a part of the world.
#include "shell/command.hpp"
#include "views.hpp"

namespace kith::cli {

Result<> run_show(Session& session, Arguments& arguments) {
    const auto given = take_entities(session.world, arguments, 1);
    return given ? print_entity(session.streams, session.world, given->front()) : given.error();
}

Result<> run_tree(Session& session, Arguments& arguments) {
    const auto given = take_entities(session.world, arguments, arguments.done() ? 0 : 1);
    if (!given) return given.error();
    print_tree(session.streams, session.world, {.root = given->empty() ? Entity{} : given->front()});
    return {};
}

Result<> run_path(Session& session, Arguments& arguments) {
    std::string weight;
    const auto given = take_entities(session.world, arguments, 3, &weight);
    return given ? print_path(session.streams, session.world, (*given)[0], (*given)[1], (*given)[2], weight)
                 : given.error();
}

Result<> run_rollup(Session& session, Arguments& arguments) {
    std::string field;
    const auto given = take_entities(session.world, arguments, 2, &field);
    if (!given) return given.error();
    if (field.empty()) return arguments.here({ErrorCode::syntax, "expected a field of the relation's pairs"});
    return print_roll_up(session.streams, session.world, Graph{session.world, (*given)[0]}, (*given)[1], field);
}

Result<> run_cycles(Session& session, Arguments& arguments) {
    const auto given = take_entities(session.world, arguments, 1);
    if (!given) return given.error();
    print_cycles(session.streams, session.world, given->front());
    return {};
}

Result<> run_stats(Session& session, Arguments& arguments) {
    KITH_TRY(arguments.end());
    print_stats_with_memory(session.streams, session.world);
    return {};
}

}  // namespace kith::cli
