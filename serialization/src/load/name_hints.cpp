// Says what a reference to nothing may have meant.
#include <algorithm>
#include <utility>

#include "kith/query/detail/spelling.hpp"
#include "load/file_entities.hpp"

namespace kith::detail::files {
namespace {

constexpr std::pair<std::string_view, std::string_view> other_type_names[] = {
    {"float", "f32"}, {"double", "f64"},   {"number", "f64"}, {"int", "i32"},    {"integer", "i32"},
    {"uint", "u32"},  {"boolean", "bool"}, {"str", "string"}, {"text", "string"}};

}  // namespace

// Empty if the path is too long to help, or has an unnamed part.
std::string FileEntities::path_of(Index index) const {
    constexpr std::size_t longest = 120;
    std::string path;
    for (; index != 0; index = parent(index)) {
        const std::string_view own = own_name(index);
        if (own.empty() || path.size() + own.size() > longest) return {};
        std::string segment;
        append_escaped(segment, own);
        path.insert(0, path.empty() ? segment : segment + '.');
    }
    return path;
}

// Looks at every name in the file and the world, as this is the path of an error.
std::string FileEntities::unknown_entity(std::string_view path) const {
    std::string message = "unknown entity " + quote(path);
    const Result<Path> parsed = parse_path(path);
    if (!parsed || parsed->names.empty()) return message;
    syntax::Suggestion suggestion{parsed->names.back()};
    Index best = 0;
    for (Index index = 1; index < first_new_ + new_entities_.size(); ++index) {
        if (!exists(index)) continue;
        const std::string_view own = own_name(index);
        if (own == path && parsed->names.size() > 1) {
            return message + "; an entity has that whole text as its name, so give it a \"parent\" instead";
        }
        if (suggestion.consider(own)) best = index;
    }
    suggestion.show(path_of(best));
    for (auto kind = TypeKind::boolean; kind <= TypeKind::entity; kind = TypeKind(static_cast<int>(kind) + 1)) {
        suggestion.consider(kind_name(kind));
    }
    for (const auto& [other, primitive] : other_type_names) {
        if (other == path) suggestion.show(std::string{primitive});
    }
    return message + suggestion.text();
}

}  // namespace kith::detail::files
