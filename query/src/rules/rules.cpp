// A shared list of rules keeps their syntax, and each query resolves what it needs of that.
#include "kith/query/rules.hpp"

#include <algorithm>

#include "rules/book.hpp"
#include "syntax/parse.hpp"

namespace kith {

Result<detail::syntax::Tree> detail::parse_after(const RuleSet& rules, std::string_view source,
                                                 const QueryLimits& limits) {
    Result<syntax::Tree> tree = syntax::parse(source, limits);
    if (tree) tree->lets.insert(tree->lets.begin(), rules.lets_.begin(), rules.lets_.end());
    return tree;
}

Result<> RuleSet::add(std::string_view text, const QueryLimits& limits) {
    Result<detail::syntax::Tree> tree = detail::parse_after(*this, text, limits);
    if (!tree) return tree.error();
    if (!tree->terms.empty() || !tree->stages.empty()) {
        const std::uint32_t offset = tree->terms.empty() ? tree->stages[0].offset : tree->terms[0].offset;
        return detail::syntax::error_at(text, offset, ErrorCode::syntax, "expected 'let' or the end");
    }
    KITH_TRY(detail::engine::check_rules(detail::state_of(*world_), *tree, text, limits));
    for (detail::syntax::Let& let : tree->lets) let.shared = true;
    lets_ = std::move(tree->lets);
    return {};
}

bool RuleSet::remove(std::string_view name) {
    const auto is_named = [&](const detail::syntax::Let& let) {
        return detail::syntax::spelling_of_path(let.name.text) == name;
    };
    return std::erase_if(lets_, is_named) != 0;
}

std::vector<std::string> RuleSet::names() const {
    std::vector<std::string> found;
    for (const detail::syntax::Let& let : lets_) {
        std::string name = detail::syntax::spelling_of_path(let.name.text);
        if (std::ranges::find(found, name) == found.end()) found.push_back(std::move(name));
    }
    return found;
}

std::string RuleSet::text() const {
    const auto path_of = [&](Entity entity) { return world_->path(entity); };
    std::string lines;
    for (const detail::syntax::Let& let : lets_)
        lines += detail::syntax::print(detail::syntax::Tree{.lets = {let}}, path_of) + '\n';
    return lines;
}

}  // namespace kith
