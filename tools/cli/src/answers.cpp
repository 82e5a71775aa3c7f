// Runs queries and prints their answers.
#include "answers.hpp"

#include <algorithm>
#include <cmath>

#include "answer_table.hpp"
#include "kith/console/detail/arguments.hpp"
#include "kith/console/detail/browse.hpp"
#include "kith/serialization/json.hpp"

namespace kith::cli {
namespace {

std::string_view variable_of(std::string_view binding) {
    if (binding.starts_with('$')) binding.remove_prefix(1);
    return binding.substr(0, binding.find('='));
}

Result<> bind_variable(Query<>& query, std::string_view binding) {
    const auto entity = detail::find_entity(query.world(), binding.substr(binding.find('=') + 1));
    if (!entity) return entity.error();
    return query.try_bind(variable_of(binding), *entity);
}

std::string step_json(const PlanStep& step) {
    const QueryNumber estimate{.kind = QueryNumber::Kind::real, .real = std::round(step.estimated_rows)};
    return R"({"step":)" + json_string(step.description) + R"(,"depth":)" + std::to_string(step.depth) +
           R"(,"estimated":)" + number_to_json(estimate) + R"(,"actual":)" + std::to_string(step.actual_rows) + '}';
}

}  // namespace

Result<Query<>> compile_query(World& world, std::string_view text, const std::vector<std::string>& bindings) {
    auto query = Query<>::make(world, text);
    if (!query) return query;
    for (const std::string& binding : bindings) KITH_TRY(bind_variable(*query, binding));
    return query;
}

void print_warnings(const Streams& streams, const Query<>& query, const std::vector<std::string>& bindings) {
    for (const QueryWarning& warning : query.warnings()) {
        if (std::ranges::count(bindings, warning.variable, variable_of) != 0) continue;
        streams.warn(Error{.message = warning.message, .position = warning.position}.text());
    }
}

Result<> print_rows(const Streams& streams, const Query<>& query) {
    if (streams.json()) {
        const auto json = query_to_json(query, until_interrupted());
        if (!json) return json.error();
        streams.out << *json << '\n';
        return {};
    }
    auto answer = tabulate(query, until_interrupted());
    if (!answer) return answer.error();
    const bool for_people = streams.format == Format::table;
    // CSV has no line for the count, so a query that is only true or false needs a column to say which.
    if (!for_people && answer->table.empty())
        answer->table.push_back({"holds", std::vector(answer->rows, TextCell{"true"})});
    if (answer->rows != 0 || !for_people) print_table(streams, answer->table);
    if (for_people) streams.out << streams.styled(Style::faint, '(' + counted(answer->rows, "row") + ')') << '\n';
    return {};
}

Result<> print_count(const Streams& streams, const Query<>& query) {
    const auto count = query.try_count(until_interrupted());
    if (!count) return count.error();
    streams.out << *count << '\n';
    return {};
}

Result<> print_plan(const Streams& streams, const Query<>& query) {
    const auto plan = query.try_explain(until_interrupted());
    if (!plan) return plan.error();
    if (!streams.json()) {
        print_lines(streams.out, plan->text());
        return {};
    }
    streams.out << R"({"count":)" << plan->rows << R"(,"steps":)" << detail::json_array(plan->steps, step_json)
                << R"(,"hints":)" << detail::json_array(plan->hints, json_string) << "}\n";
    return {};
}

}  // namespace kith::cli
