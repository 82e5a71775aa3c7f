// What the API does with the text of a query.
#include "read/queries.hpp"

#include <algorithm>
#include <set>

#include "as_printed.hpp"
#include "edit/commands.hpp"
#include "kith/console/detail/arguments.hpp"
#include "kith/console/detail/completion.hpp"
#include "kith/console/detail/parameter_values.hpp"
#include "kith/query/detail/spelling.hpp"
#include "kith/query/rules.hpp"
#include "kith/serialization/json.hpp"
#include "read/mentions.hpp"

namespace kith::inspector {
namespace {

template <class Compile>
auto compile_as_printed(const World& world, std::string_view text, Compile compile) {
    auto strict = compile(text);
    if (strict) return strict;
    const std::string spelt = with_paths_spelt(world, text);
    return spelt == text ? std::move(strict) : compile(spelt);
}

// It may be fooled by a string or a comment.
bool seems_to_edit(std::string_view text) {
    for (std::size_t at = text.find("|>"); at != std::string_view::npos; at = text.find("|>", at + 1)) {
        std::string_view stage = detail::Arguments{text.substr(at + 2)}.rest();
        stage = {stage.begin(), std::ranges::find_if_not(stage, detail::syntax::is_name_byte)};
        if (stage == "set" || stage == "add" || stage == "remove" || stage == "delete") return true;
    }
    return false;
}

bool has_room_for(Row row, std::size_t& room) {
    for (std::size_t i = 0; i < row.field_count(); ++i) {
        const QueryField field = row.field(i);
        if (field.data && !take_room(*field.type, field.data, room)) return false;
    }
    return true;
}

}  // namespace

Result<Query<>> compile_query(const Call& call, std::string_view text) {
    return compile_as_printed(call.world, text, [&](std::string_view tried) {
        return call.options.rules ? call.options.rules->query<>(tried) : Query<>::make(call.world, tried);
    });
}

Result<EditQuery> compile_edit(const Call& call, std::string_view text) {
    return compile_as_printed(call.world, text, [&](std::string_view tried) {
        return call.options.rules ? EditQuery::make(*call.options.rules, tried) : EditQuery::make(call.world, tried);
    });
}

Result<AnyQuery> AnyQuery::make(const Call& call, std::string_view text) {
    AnyQuery made;
    std::optional<Error> error_as_edit;
    if (seems_to_edit(text)) {
        Result<EditQuery> as_edit = compile_edit(call, text);
        if (as_edit) {
            made.edit_ = *std::move(as_edit);
            return made;
        }
        error_as_edit = as_edit.error();
    }
    Result<Query<>> as_query = compile_query(call, text);
    if (!as_query) return error_as_edit.value_or(as_query.error());
    made.query_ = *std::move(as_query);
    return made;
}

Result<> set_parameters(const Call& call, QueryBase& query) {
    detail::ParameterValues values;
    for (const auto& [name, json] : call.question.settings) {
        if (name.starts_with('@')) KITH_TRY(values.set(name, json));
    }
    return values.give_to(query);
}

Reply refusal_of(const QueryBase& query, const Error& error) {
    ReplyWriter out;
    out.error(error);
    out.texts("parameters", query.parameters());
    return out.finish(Status::bad_request);
}

std::vector<std::string> warnings_of(const QueryBase& query) {
    std::vector<QueryWarning> warnings = query.warnings();
    std::vector<std::string> messages;
    messages.reserve(warnings.size());
    for (QueryWarning& warning : warnings) messages.push_back(std::move(warning.message));
    return messages;
}

Error out_of_time() {
    return {ErrorCode::limit, "the query used up its budget of time on writing its rows; ask for fewer"};
}

Reply answer_query(const Call& call) {
    auto query = compile_query(call, call.question.body);
    if (!query) return refusal(Status::bad_request, query.error());
    const std::vector<std::string>& columns = query->columns();
    std::set<std::string> entity_columns;
    std::size_t count = 0;
    std::size_t room = call.allowance.affords(value_parts_per_second);
    bool is_late = false;
    ReplyWriter out;
    const auto add_row = [&](Row row) {
        if (!call.question.page.holds(count++) || is_late) return;
        is_late = call.allowance.is_past_at_row(count) || !has_room_for(row, room);
        if (is_late) return;
        out.json().raw(row_to_json(*query, row));
        for (std::size_t i = 0; i < columns.size(); ++i) {
            if (row.cell(i).kind == QueryCell::Kind::entity) entity_columns.insert(columns[i]);
        }
    };
    Result<> ran = set_parameters(call, *query);
    if (ran) out.array("rows", [&] { ran = query->try_each(call.allowance.rest(), add_row); });
    if (!ran || is_late) return refusal_of(*query, ran ? out_of_time() : ran.error());

    out.number("count", count);
    out.texts("variables", query->variables());
    out.texts("parameters", query->parameters());
    out.texts("warnings", warnings_of(*query));
    if (!columns.empty()) {
        out.texts("columns", columns);
        out.texts("entity_columns", {entity_columns.begin(), entity_columns.end()});
    }
    return out.finish();
}

Reply explain_query(const Call& call) {
    auto compiled = AnyQuery::make(call, call.question.body);
    if (!compiled) return refusal(Status::bad_request, compiled.error());
    QueryBase& query = compiled->get();
    if (const Result<> given = set_parameters(call, query); !given) return refusal_of(query, given.error());
    const Result<Explanation> plan = query.try_explain(call.allowance.rest());
    if (!plan) return refusal_of(query, plan.error());
    ReplyWriter out;
    out.number("count", plan->rows);
    out.objects("steps", plan->steps, [&](const PlanStep& step) {
        out.text("step", step.description);
        out.number("depth", step.depth);
        out.number("estimated", std::round(step.estimated_rows));
        out.number("actual", step.actual_rows);
    });
    out.texts("hints", plan->hints);
    out.texts("parameters", query.parameters());
    return out.finish();
}

Reply complete_text(const Call& call) {
    constexpr double names_per_second = 400'000;
    const std::string_view line = call.question.body;
    detail::CompletionOptions options{.edits = call.options.allow_edits,
                                      .most_entities = call.allowance.affords(names_per_second)};
    if (call.options.rules) options.kept.rules = call.options.rules->names();
    if (!call.question.setting("command").empty()) {
        options.commands.assign(std::begin(verbs), std::end(verbs));
        options.is_query = detail::Arguments{line}.word() == "edit";
    }
    detail::Completion completion = detail::complete_line(call.world, line, options);
    completion.candidates.resize(std::min(completion.candidates.size(), call.question.page.limit));
    for (std::string& candidate : completion.candidates) candidate = detail::spelling_of_name(candidate);
    ReplyWriter out;
    out.text("typed", completion.candidates.empty() ? "" : line.substr(completion.start));
    out.texts("candidates", completion.candidates);
    return out.finish();
}

}  // namespace kith::inspector
