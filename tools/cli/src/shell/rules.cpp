// The shell's `let`, `rules` and `unlet`.
#include "kith/console/detail/browse.hpp"
#include "kith/query/detail/spelling.hpp"
#include "kith/serialization/json.hpp"
#include "shell/command.hpp"

namespace kith::cli {

// With terms after its rules the line is a query, and so is one about an entity called `let`.
Result<> run_let(Session& session, Arguments& arguments) {
    const auto tree = detail::parse_after(session.rules, arguments.line(), {});
    if (!tree) return tree.error();
    if (!tree->terms.empty() || !tree->stages.empty()) {
        Arguments query{arguments.line()};
        return run_query(session, query);
    }
    KITH_TRY(session.rules.add(arguments.line()));
    session.forget_queries();
    session.acknowledge();
    return {};
}

Result<> run_rules(Session& session, Arguments& arguments) {
    KITH_TRY(arguments.end());
    const std::string text = session.rules.text();
    if (session.streams.json()) {
        session.streams.out << R"({"rules":)" << detail::json_array(session.rules.names(), json_string) << R"(,"text":)"
                            << json_string(text) << "}\n";
        return {};
    }
    for (std::size_t begin = 0, end = 0; (end = text.find('\n', begin)) != std::string::npos; begin = end + 1)
        session.streams.out << printable(text.substr(begin, end - begin)) << '\n';
    return {};
}

Result<> run_unlet(Session& session, Arguments& arguments) {
    const auto name = arguments.path();
    if (!name) return name.error();
    const std::string spelling = detail::syntax::spelling_of_path(*name);
    const Error unknown = arguments.here({ErrorCode::unknown_name, "there is no rule " + spelling});
    KITH_TRY(arguments.end());
    if (!session.rules.remove(spelling)) return unknown;
    session.forget_queries();
    session.acknowledge();
    return {};
}

}  // namespace kith::cli
