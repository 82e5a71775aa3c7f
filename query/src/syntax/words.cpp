// The spelling of names.
#include "syntax/words.hpp"

#include <algorithm>
#include <vector>

namespace kith::detail::syntax {
namespace {

constexpr std::array<std::string_view, 13> keywords{"_",  "self", "up",     "cascade", "desc",  "asc", "and",
                                                    "or", "not",  "toggle", "changed", "added", "by"};

bool is_plain(std::string_view name) {
    return !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_name_byte) &&
           place_of(keywords, name) == keywords.size();
}

}  // namespace

std::size_t segment_end(std::string_view path, std::size_t from) {
    while (from < path.size() && path[from] != '.') from += path[from] == '\\' ? 2 : 1;
    return std::min(from, path.size());
}

std::string unescaped(std::string_view segment) {
    std::string name;
    for (std::size_t i = 0; i < segment.size(); ++i) {
        if (segment[i] == '\\' && i + 1 < segment.size()) ++i;
        name += segment[i];
    }
    return name;
}

std::string path_of_spelling(std::string_view spelling) {
    if (std::ranges::none_of(spelling, [](char c) { return c == '`' || c == '\\' || c == ','; })) {
        return std::string{spelling};
    }
    std::string path;
    bool quoted = false;
    for (std::size_t i = 0; i < spelling.size(); ++i) {
        if (spelling[i] == '`') {
            quoted = !quoted;
            continue;
        }
        const bool escaped = spelling[i] == '\\';
        const char c = spelling[escaped ? ++i : i];
        if (c == ',' || ((quoted || escaped) && std::string_view{"\\.()#"}.find(c) != std::string_view::npos)) {
            path += '\\';
        }
        path += c;
    }
    return path;
}

std::string spelling_of_path(std::string_view path) {
    std::string spelling;
    for (std::size_t begin = 0, end = 0; begin < path.size(); begin = end + 1) {
        end = segment_end(path, begin);
        const std::string name = unescaped(path.substr(begin, end - begin));
        if (begin != 0) spelling += '.';
        if (is_plain(name) || (begin == 0 && path[0] == '#')) {
            spelling += name;
            continue;
        }
        spelling += '`';
        for (const char c : name) {
            if (c == '`' || c == '\\') spelling += '\\';
            spelling += c;
        }
        spelling += '`';
    }
    return spelling;
}

std::string_view builtin_name_from_flecs(std::string_view path) {
    constexpr std::string_view scope = "flecs.core.";
    if (!path.starts_with(scope)) return {};
    if (path == "flecs.core.OrderedChildren") return "Ordered";
    if (path == "flecs.core.Union") return "Exclusive";
    return path.substr(scope.size());
}

std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t limit) {
    constexpr std::size_t longest = 64;
    if (std::max(a.size(), b.size()) > longest) return a == b ? 0 : limit;
    if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) >= limit) return limit;
    std::array<std::array<std::size_t, longest + 1>, 3> rows;  // NOLINT(*-member-init): each is written before use
    for (std::size_t i = 0; i <= a.size(); ++i) {
        auto& row = rows[i % 3];
        const auto& above = rows[(i + 2) % 3];
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            if (i == 0) {
                row[j] = j;
                continue;
            }
            const std::size_t replace = lower(a[i - 1]) == lower(b[j - 1]) ? 0 : 1;
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + replace});
            const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            if (swapped) row[j] = std::min(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
        // No later row has a smaller distance, so most words are turned down after a few letters.
        if (*std::min_element(row.begin(), row.begin() + static_cast<std::ptrdiff_t>(b.size()) + 1) >= limit)
            return limit;
    }
    return std::min(limit, rows[a.size() % 3][b.size()]);
}

bool Suggestion::consider(std::string_view name) {
    const std::size_t distance = edit_distance(word_, name, distance_);
    if (name.empty() || distance == distance_) return false;
    distance_ = distance;
    best_ = name;
    return true;
}

}  // namespace kith::detail::syntax
