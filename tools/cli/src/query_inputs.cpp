// What the command line gives a query from outside.
#include "query_inputs.hpp"

#include <algorithm>

#include "answers.hpp"
#include "kith/console/detail/arguments.hpp"

namespace kith::cli {

Result<> give_inputs(const Invocation& call, QueryBase& query) {
    std::vector<std::string> fixed;
    for (std::string_view binding : call.options.bindings) {
        if (binding.starts_with('$')) binding.remove_prefix(1);
        const std::size_t equals = binding.find('=');
        const auto entity = detail::find_entity(call.world, binding.substr(equals + 1));
        if (!entity) return entity.error();
        KITH_TRY(query.try_bind(fixed.emplace_back(binding.substr(0, equals)), *entity));
    }
    const std::vector<std::string> wanted = query.parameters();
    for (const std::string& name : call.parameters.names()) {
        if (std::ranges::count(wanted, name) == 0) call.streams.warn("the query has no parameter @" + name);
    }
    KITH_TRY(call.parameters.give_to(query));
    print_warnings(call.streams, query, fixed);
    return {};
}

Result<Query<>> compile_query(const Invocation& call) {
    Result<Query<>> query = call.rules.query<>(call.options.query);
    if (query) KITH_TRY(give_inputs(call, *query));
    return query;
}

}  // namespace kith::cli
