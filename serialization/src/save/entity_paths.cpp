// The text by which a file refers to each entity.
#include "save/entity_paths.hpp"

namespace kith::detail::files {
namespace {

// Keeps the size of a file linear, however deep the tree.
constexpr std::size_t longest_path = 120;
// A fixed guess, so that where paths are cut does not depend on labels.
constexpr std::size_t label_length = 8;

}  // namespace

EntityPaths::Spelling& EntityPaths::describe_with_ancestors(Index entity) {
    Index parent = world_.parent(entity);
    for (; parent != 0 && !spellings_.find(parent); parent = world_.parent(parent)) undescribed_.push_back(parent);
    for (; !undescribed_.empty(); undescribed_.pop_back()) {
        describe(undescribed_.back(), parent, spellings_.get(parent));
        parent = undescribed_.back();
    }
    return describe(entity, parent, spellings_.get(parent));
}

EntityPaths::Spelling& EntityPaths::describe(Index entity, Index parent, Spelling of_parent) {
    const std::string_view name = world_.names().of(entity);
    const std::size_t length = of_parent.nominal_length + name.size() + 1;
    // The path kith.Exclusive always means the built-in, so a user's entity with that path goes by id.
    const bool hidden = world_.names().of(parent) == "kith" && world_.find_builtin(name) != 0;
    const bool by_id = name.empty() || length > longest_path || hidden;
    return spellings_.ensure(entity) = {.nominal_length = static_cast<std::uint8_t>(by_id ? label_length : length),
                                        .by_id = by_id,
                                        .fully_named = !name.empty() && (parent == 0 || of_parent.fully_named)};
}

// The recursion ends within `longest_path` bytes.
std::string_view EntityPaths::spell(Index entity) {
    if (goes_by_id(entity)) {
        scratch_.assign("#").append(std::to_string(world_.labels().of(world_.handle(entity))));
    } else if (is_builtin({entity})) {
        scratch_.clear();
        world_.append_path(scratch_, entity);
    } else {
        const Index parent = world_.parent(entity);
        scratch_.assign(parent == 0 ? std::string_view{} : of(parent));
        if (parent != 0) scratch_ += '.';
        append_escaped(scratch_, world_.names().of(entity));
    }
    char* const text = static_cast<char*>(texts_.allocate(scratch_.size(), 1));
    Spelling& spelling = spelling_of(entity);
    spelling.text = text;
    spelling.length = static_cast<std::uint16_t>(scratch_.copy(text, scratch_.size()));
    return {text, spelling.length};
}

}  // namespace kith::detail::files
