// Values for the `@parameters` of queries, given as JSON.
#include "kith/console/detail/parameter_values.hpp"

#include <algorithm>

#include "kith/query/detail/spelling.hpp"
#include "kith/serialization/detail/cell_from_json.hpp"
#include "kith/serialization/json.hpp"

namespace kith::detail {

Result<> ParameterValues::set(std::string_view name, std::string_view json) {
    if (name.starts_with('@')) name.remove_prefix(1);
    if (name.empty() || !std::ranges::all_of(name, syntax::is_name_byte)) {
        return Error{ErrorCode::syntax, "expected the name of a parameter, made of letters, digits and _"};
    }
    std::string storage;
    if (const Result<QueryCell> value = cell_from_json(json, storage); !value) {
        const bool is_bare_word = !json.empty() && syntax::is_name_byte(json[0]) && !syntax::is_digit(json[0]);
        const std::string fault = is_bare_word ? "a string goes in double quotes" : value.error().message;
        return Error{value.error().code, "the value of @" + std::string{name} + ": " + fault};
    }
    json_by_name_.insert_or_assign(std::string{name}, std::string{json});
    return {};
}

Result<> ParameterValues::assign(std::string_view assignment) {
    const std::size_t equals = assignment.find('=');
    if (equals != std::string_view::npos) return set(assignment.substr(0, equals), assignment.substr(equals + 1));
    return Error{ErrorCode::syntax, "expected NAME=JSON, not '" + std::string{assignment} + "'"};
}

Result<> ParameterValues::give_to(QueryBase& query) const {
    std::string storage;
    for (const std::string& name : query.parameters()) {
        const auto given = json_by_name_.find(name);
        if (given != json_by_name_.end())
            KITH_TRY(query.try_set_parameter(name, *cell_from_json(given->second, storage)));
    }
    return query.check_parameters();
}

std::vector<std::string> ParameterValues::names() const {
    std::vector<std::string> all;
    all.reserve(json_by_name_.size());
    for (const auto& [name, json] : json_by_name_) all.push_back(name);
    return all;
}

}  // namespace kith::detail
