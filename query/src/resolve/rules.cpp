// Resolves the rules of a query.
#include "resolve/names.hpp"

namespace kith::detail::engine {

Result<> resolve_with_rules(State& state, Resolved& query, const QueryLimits& limits) {
    if (query.tree.lets.empty()) return resolve_body(state, query, limits);
    return NameResolver{state, query}.error(query.tree.lets[0].name.offset, "rules cannot be run yet");
}

}  // namespace kith::detail::engine
