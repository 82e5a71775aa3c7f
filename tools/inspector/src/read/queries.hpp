// What the API does with the text of a query: compiles it, runs it, explains it and completes it.
#pragma once

#include <optional>
#include <string_view>

#include "call.hpp"
#include "kith/query/edit.hpp"
#include "kith/query/query.hpp"
#include "reply.hpp"

namespace kith::inspector {

/// These compile with the inspector's rules, and take paths as the page prints them too.
Result<Query<>> compile_query(const Call& call, std::string_view text);
Result<EditQuery> compile_edit(const Call& call, std::string_view text);

/// A query that may end in edits. Its rows are then those that the edits would take, and nothing is changed.
class AnyQuery {
public:
    static Result<AnyQuery> make(const Call& call, std::string_view text);

    [[nodiscard]] bool edits() const { return edit_.has_value(); }
    QueryBase& get() { return edit_ ? static_cast<QueryBase&>(*edit_) : *query_; }

private:
    std::optional<Query<>> query_;
    std::optional<EditQuery> edit_;
};

/// Gives the query each `@NAME=JSON` of the question. It is an error if a parameter is left without a value.
Result<> set_parameters(const Call& call, QueryBase& query);
/// The refusal of a query that has compiled. It names the parameters, so that a client can ask its user for them.
[[nodiscard]] Reply refusal_of(const QueryBase& query, const Error& error);
[[nodiscard]] std::vector<std::string> warnings_of(const QueryBase& query);
/// The error of a request whose rows were found in time, but not written.
[[nodiscard]] Error out_of_time();

[[nodiscard]] Reply answer_query(const Call& call);
[[nodiscard]] Reply explain_query(const Call& call);
/// The words that may finish the body, which is a query or, with the setting `command`, an edit's command.
[[nodiscard]] Reply complete_text(const Call& call);

}  // namespace kith::inspector
