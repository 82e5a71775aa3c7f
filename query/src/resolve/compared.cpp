// Lists the fields that a query compares or sorts by, and that its rows would not show otherwise.
#include <algorithm>

#include "resolve/terms.hpp"

namespace kith::detail::engine {
namespace {

bool same_word(const Ref& a, const Ref& b) {
    if (is_variable(a) && is_variable(b)) return a.variable == b.variable;
    const auto is_this = [](const Ref& word) { return !word || (is_variable(word) && word.variable == this_variable); };
    return (is_this(a) && is_this(b)) || (a.kind == Ref::Kind::entity && a.entity == b.entity);
}

bool same_value(const Pattern& a, const Pattern& b) {
    return a.first.entity == b.first.entity && climbs(a) == climbs(b) && same_word(a.source, b.source) &&
           !a.second == !b.second && same_word(a.second, b.second);
}

}  // namespace

void list_compared_fields(Resolved& query) {
    if (!query.columns.empty()) return;
    const auto is_in_rows = [&](const Ref& word) {
        return !is_open(word) && !is_lookup(word) && (!is_variable(word) || query.outer[word.variable]);
    };
    const auto consider = [&](const Pattern& field) {
        if (climbs(field) || !is_member(field.first) || !is_in_rows(field.source) || !is_in_rows(field.second)) return;
        const auto shows = [&](const Term* term) { return same_value(term->left, field); };
        const auto repeats = [&](const Pattern& listed) {
            return same_value(listed, field) && listed.first.text == field.first.text;
        };
        if (std::ranges::none_of(field_terms(query.tree.terms), shows) && std::ranges::none_of(query.compared, repeats))
            query.compared.push_back(field);
    };
    for (const Term& term : query.tree.terms) each_field(term, consider);
    for (const Stage& stage : query.tree.stages) each_field(stage, consider);
}

}  // namespace kith::detail::engine
