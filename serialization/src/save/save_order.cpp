// Orders the entities of a world, and spells references to them.
#include "save/save_order.hpp"

#include <algorithm>

namespace kith::detail::files {
namespace {

// Keeps the size of a file linear, however deep the tree.
constexpr std::size_t longest_path = 120;
// A fixed guess, so that where paths are cut does not depend on labels.
constexpr std::uint16_t label_length = 8;

}  // namespace

SaveOrder::SaveOrder(const State& state) : state_{state}, members_(state.storage().entities.span()) {
    order_.reserve(state.storage().entities.count());
    std::vector<Sibling> roots;
    for (Index entity = DontInherit.index + 1; entity < members_.size(); ++entity) {
        if (!state.storage().entities.occupied(entity) || state.parent(entity) != 0) continue;
        roots.push_back({state.names().of(entity), entity});
    }

    add_trees(roots);
}

void SaveOrder::sort_for_popping(std::span<Sibling> siblings) const {
    const auto label = [&](const Sibling& sibling) { return state_.labels().of(state_.handle(sibling.entity)); };
    std::ranges::sort(siblings, [&](const Sibling& later, const Sibling& earlier) {
        if (later.name.empty() != earlier.name.empty()) return later.name.empty();
        return later.name.empty() ? label(earlier) < label(later) : earlier.name < later.name;
    });
}

void SaveOrder::add_trees(std::vector<Sibling>& pending) {
    sort_for_popping(pending);
    while (!pending.empty()) {
        const Sibling next = pending.back();
        pending.pop_back();
        add(next);
        const std::size_t others = pending.size();
        for (const Index child : state_.sources(next.entity, ChildOf.index)) {
            pending.push_back({state_.names().of(child), child});
        }
        sort_for_popping(std::span{pending}.subspan(others));
    }
}

void SaveOrder::add(const Sibling& sibling) {
    const auto& [name, entity] = sibling;
    const Index parent = state_.parent(entity);
    const std::size_t length = members_[parent].length + name.size() + 1;
    // The path kith.Exclusive always means the built-in.
    const bool hidden = state_.names().of(parent) == "kith" && state_.find_builtin(name) != 0;
    Member& member = members_[entity];
    member.by_id = name.empty() || length > longest_path || hidden;
    member.length = member.by_id ? label_length : static_cast<std::uint16_t>(length);
    member.fully_named = !name.empty() && (parent == 0 || members_[parent].fully_named);
    order_.push_back(entity);
}

// The recursion ends within `longest_path` bytes.
std::string_view SaveOrder::spell(Index entity) {
    Member& member = members_[entity];
    std::string text;
    if (member.by_id) {
        text = '#' + std::to_string(state_.labels().of(state_.handle(entity)));
    } else if (is_builtin({entity})) {
        state_.append_path(text, entity);
    } else {
        if (const Index parent = state_.parent(entity)) text.append(reference(parent)).append(".");
        append_escaped(text, state_.names().of(entity));
    }
    char* const kept = static_cast<char*>(texts_.allocate(text.size(), 1));
    member.text = kept;
    member.length = static_cast<std::uint16_t>(text.copy(kept, text.size()));
    return {member.text, member.length};
}

}  // namespace kith::detail::files
