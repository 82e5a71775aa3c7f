// Values for the `@parameters` of queries, given as JSON.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kith/query/query_base.hpp"

namespace kith::detail {

class ParameterValues {
public:
    /// The name may have its `@`. An error leaves its earlier value.
    Result<> set(std::string_view name, std::string_view json);
    /// The same for `NAME=JSON`.
    Result<> assign(std::string_view assignment);

    /// Sets each parameter of the query that has a value here. It is an error if one is then left without.
    Result<> give_to(QueryBase& query) const;
    /// The names that have a value here, in order.
    [[nodiscard]] std::vector<std::string> names() const;

private:
    std::map<std::string, std::string, std::less<>> json_by_name_;
};

}  // namespace kith::detail
