#include "kith/query/detail/shown_values.hpp"

#include <algorithm>

#include "query_state.hpp"
#include "resolve/terms.hpp"
#include "syntax/parse.hpp"

namespace kith::detail {

std::vector<std::string> compared_fields(const QueryBase& query) {
    engine::QueryState& compiled = engine::QueryState::of(query);
    const auto path_of = [&](Entity entity) { return engine::printed_path(compiled.state(), entity); };
    std::vector<std::string> names;
    names.reserve(compiled.query().compared.size());
    for (const syntax::Pattern& field : compiled.query().compared)
        names.push_back(print(syntax::Expression::of(field), path_of));
    return names;
}

bool has_plain_aggregate(const QueryBase& query) {
    const auto is_plain_key = [](const syntax::Key& key) {
        return !key.name && key.value.pattern.first.kind == syntax::Ref::Kind::variable;
    };
    const auto is_plain = [&](const syntax::Stage& stage) {
        if (!stage.makes_columns()) return true;
        if (stage.folds.size() != 1 || !std::ranges::all_of(stage.keys, is_plain_key)) return false;
        const syntax::Fold& fold = stage.folds[0];
        const bool is_count = fold.aggregate == Aggregate::count;
        return !fold.key.name && (is_count ? !fold.key.value : fold.key.value.arguments.empty());
    };
    const engine::Resolved& resolved = engine::QueryState::of(query).query();
    return query.has_result() && std::ranges::all_of(resolved.tree.stages, is_plain) && resolved.is_result_a_number;
}

}  // namespace kith::detail
