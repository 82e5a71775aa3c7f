// The shell's recent queries.
#include "shell/query_cache.hpp"

#include <algorithm>

namespace kith::cli {
namespace {

// `and|T`, `or|T` and `not|T` stand for the ids that T had when the query was compiled, so any edit may outdate it.
// This test also matches some other queries, which only costs compiling them again.
bool may_list_ids(std::string_view text) {
    const auto mentions = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
    return mentions("|") && (mentions("and") || mentions("or") || mentions("not"));
}

}  // namespace

Result<const Query<>*> QueryCache::get(std::string_view text, FunctionRef<Result<Query<>>()> compile) {
    if (const auto known = std::ranges::find(entries_, text, &Entry::text); known != entries_.end()) {
        entries_.splice(entries_.begin(), entries_, known);
    } else {
        auto query = compile();
        if (!query) return query.error();
        if (entries_.size() == capacity) entries_.pop_back();
        entries_.push_front({std::string{text}, *std::move(query)});
    }
    return &entries_.front().query;
}

void QueryCache::edited(EditScope scope) {
    entries_.remove_if([&](const Entry& entry) { return scope == EditScope::schema || may_list_ids(entry.text); });
}

}  // namespace kith::cli
