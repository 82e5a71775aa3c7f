// Runs queries and edits. Each call compiles its text anew, so Python keeps nothing that an edit could outdate.
#include <algorithm>
#include <unordered_set>

#include "answer.hpp"
#include "bind.hpp"
#include "gil.hpp"
#include "kith/query/edit.hpp"
#include "kith/query/query.hpp"
#include "values.hpp"

namespace kith::python {
namespace queries {
namespace {

// An argument is the value of a parameter, or else the entity to which a variable is bound.
void give_arguments(const Session& session, QueryBase& query, const nb::dict& arguments) {
    const std::vector<std::string> parameters = query.parameters();
    for (const auto [key, argument] : arguments) {
        const std::string_view name = text_of(key, "a name");
        if (std::ranges::count(parameters, name) == 0 && std::ranges::count(query.variables(), name) != 0) {
            take(query.try_bind(name, entity_of(session, argument)));
            continue;
        }
        const QueryCell value = cell_of(session, argument);
        if (value.is_null() && !argument.is_none()) {
            refuse(ErrorCode::type_mismatch,
                   '@' + std::string{name} + ": " + expected("a number, a bool, a str, an entity or None", argument));
        }
        take(query.try_set_parameter(name, value));
    }
    take(query.check_parameters());
}

template <class Compiled = Query<>>
Compiled compile(Session& session, nb::handle text, const nb::dict& arguments) {
    Compiled query = take(Compiled::make(session.world, text_of(text, "the text of a query")));
    give_arguments(session, query, arguments);
    return query;
}

nb::tuple describe(Session& session, nb::handle text, const nb::dict& arguments) {
    const Turn turn{session, Use::read};
    const Query<> query = compile(session, text, arguments);
    nb::list names;
    for (const Answer answer{query}; const Answer::NamedColumn& column : answer.columns)
        names.append(to_str(column.name));
    nb::list warnings;
    for (const QueryWarning& warning : query.warnings()) warnings.append(to_str(warning.message));
    return nb::make_tuple(to_str(query.text()), names, warnings);
}

std::size_t count(Session& session, nb::handle text, const nb::dict& arguments, double seconds) {
    const Turn turn{session, Use::read};
    const Query<> query = compile(session, text, arguments);
    return run_interruptibly([&](const Budget& budget) { return query.try_count(budget); }, seconds);
}

nb::object explain(Session& session, nb::handle text, const nb::dict& arguments) {
    const Turn turn{session, Use::read};
    const Query<> query = compile(session, text, arguments);
    return to_str(run_interruptibly([&](const Budget& budget) { return query.try_explain(budget); }).text());
}

std::size_t edit(Session& session, nb::handle text, const nb::dict& arguments) {
    const Turn turn{session, Use::edit};
    const auto query = compile<EditQuery>(session, text, arguments);
    return run_interruptibly([&](const Budget& budget) { return query.apply(budget); });
}

// Returns the number of rows. A column may be listed twice, as a `select` can give it two names.
template <class Compiled>
std::size_t fill(Compiled query, nb::handle limit, std::span<Column* const> columns) {
    if (!limit.is_none()) query.limit(nb::cast<std::size_t>(limit));
    const std::unordered_set<Column*> distinct{columns.begin(), columns.end()};
    std::size_t rows = 0;
    run_interruptibly([&](const Budget& budget) {
        return query.try_each_chunk(budget, [&](Chunk chunk) {
            rows += chunk.size();
            for (Column* column : distinct) column->add(chunk);
        });
    });
    return rows;
}

// Whichever columns are asked for, the query is planned alike, so that their rows line up from call to call.
nb::tuple read(Session& session, nb::handle text, const nb::dict& arguments, const nb::list& names, nb::handle limit) {
    const Turn turn{session, Use::read};
    Query<> query = compile(session, text, arguments);
    const Answer answer{query};
    std::vector<Column*> columns;
    columns.reserve(names.size());
    for (const nb::handle wanted : names) {
        const std::string_view name = text_of(wanted, "the name of a column");
        const auto found = std::ranges::find(answer.columns, name, &Answer::NamedColumn::name);
        if (found == answer.columns.end()) {
            refuse(ErrorCode::unknown_name, "the query no longer has the column '" + std::string{name} + '\'');
        }
        columns.push_back(found->column.get());
    }
    const std::size_t rows = answer.allows_raw_columns
                                 ? fill(compile<Query<RawColumns>>(session, text, arguments), limit, columns)
                                 : fill(std::move(query), limit, columns);
    nb::list finished;
    for (const Column* column : columns) finished.append(column->finish(session));
    return nb::make_tuple(rows, finished);
}

}  // namespace
}  // namespace queries

void bind_queries(nb::module_& core) {
    bind(core, "describe", &queries::describe);
    bind(core, "count", &queries::count);
    bind(core, "explain", &queries::explain);
    bind(core, "edit", &queries::edit);
    bind(core, "read", &queries::read);
}

}  // namespace kith::python
