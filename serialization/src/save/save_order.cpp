// The order of a file's records: depth first, with siblings by name, and after them unnamed ones by label.
#include "save/save_order.hpp"

#include <algorithm>

namespace kith::detail::files {
namespace {

struct Sibling {
    // The first eight bytes of a name, or the label. Comparing these decides most pairs without touching the world.
    std::uint64_t key;
    Index entity;
    bool named;
};

Sibling as_sibling(const ContentsView& world, Index entity) {
    const std::string_view name = world.names().of(entity);
    if (name.empty()) return {world.labels().of(world.handle(entity)), entity, false};
    std::uint64_t key = 0;
    for (std::size_t i = 0; i < sizeof key; ++i)
        key = key << 8U | (i < name.size() ? static_cast<unsigned char>(name[i]) : 0U);
    return {key, entity, true};
}

// `each_child(parent, visit)` visits the children of an entity, or the roots for 0.
template <class EachChild>
std::vector<Index> depth_first(const ContentsView& world, std::size_t count, EachChild each_child) {
    const auto comes_later = [&](const Sibling& a, const Sibling& b) {
        if (a.named != b.named) return b.named;
        return a.key != b.key ? a.key > b.key : world.names().of(a.entity) > world.names().of(b.entity);
    };
    std::vector<Index> order;
    order.reserve(count);
    std::vector<Sibling> stack;
    for (Index parent = 0;; stack.pop_back()) {
        if (parent != 0) order.push_back(parent);
        const auto others = static_cast<std::ptrdiff_t>(stack.size());
        each_child(parent, [&](Index child) { stack.push_back(as_sibling(world, child)); });
        std::sort(stack.begin() + others, stack.end(), comes_later);
        if (stack.empty()) return order;
        parent = stack.back().entity;
    }
}

}  // namespace

std::vector<Index> save_order(const ContentsView& world) {
    const auto& entities = world.storage().entities;
    return depth_first(world, entities.count(), [&](Index parent, auto visit) {
        if (parent != 0) {
            for (const Index child : world.sources(parent, ChildOf.index)) visit(child);
            return;
        }
        for (Index entity = 1; entity < entities.span(); ++entity) {
            if (!is_builtin({entity}) && entities.occupied(entity) && world.parent(entity) == 0) visit(entity);
        }
    });
}

std::vector<Index> save_order(const ContentsView& world, std::span<const Index> part) {
    using ParentAndChild = std::pair<Index, Index>;
    std::vector<ParentAndChild> links;
    links.reserve(part.size());
    for (const Index entity : part) links.emplace_back(world.parent(entity), entity);
    std::ranges::sort(links);
    return depth_first(world, part.size(), [&](Index parent, auto visit) {
        for (const auto& link : std::ranges::equal_range(links, parent, {}, &ParentAndChild::first)) visit(link.second);
    });
}

}  // namespace kith::detail::files
