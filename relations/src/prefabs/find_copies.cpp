// Finds the entities of an instance that are the copies of a prefab's parts.
//
// Unnamed parts have nothing but their contents and their order to tell them by. Take a prefab with three, and an
// instance whose game has deleted one, damaged another and added a child of its own:
//
//     parts       {Wheel, Offset 1, Health 10}   {Wheel, Offset 2, Health 10}   {Wheel, Offset 3, Health 10}
//     children    {Wheel, Offset 1, Health 10}   {Wheel, Offset 3, Health 4}    {Smoke, Offset 0}
//
// The first child is an exact copy of the part at its position, which settles it. Each other child is scored against
// each other part, and the best scores pair off first: the second child has more of the third part's values than of the
// second's. The smoke has too few of any part's ids to count, so the second part has no copy.
#include <algorithm>

#include "kith/relations/detail/blueprint.hpp"
#include "prefabs/fields.hpp"

namespace kith::detail::prefabs {
namespace {

// A few children are quicker to read than to look up by hash, which waits for memory once for each instance.
Index child_named(const ContentsView& world, Index parent, std::string_view name) {
    constexpr std::size_t few = 16;
    const Linked children = world.sources(parent, ChildOf.index);
    if (children.size() > few) return world.names().find(parent, name);
    for (const Index child : children) {
        if (world.names().of(child) == name) return child;
    }
    return 0;
}

struct Resemblance {
    std::size_t shared = 0;   // ids and named children of the part that the entity has
    std::size_t missing = 0;  // those that it lacks
    std::size_t equal_fields = 0;
    std::size_t other_fields = 0;
    std::size_t extra = 0;  // ids of its own, but for the parent and `Prefab`
    bool has_other_base = false;

    [[nodiscard]] bool is_exact() const { return missing == 0 && other_fields == 0 && extra == 0; }
    [[nodiscard]] bool may_be_copy() const {
        return !has_other_base && (shared > missing || (extra == 0 && (shared > 0 || missing == 0)));
    }
};

class UnnamedMatch {
public:
    UnnamedMatch(const ContentsView& world, const Blueprint& blueprint, Copies& copies)
        : world_{world}, parts_{blueprint.parts()}, copies_{copies} {}

    void find_under(std::size_t parent) {
        std::vector<Index> children;
        for (const Index child : world_.sources(copies_[parent].index, ChildOf.index)) {
            if (!world_.names().has(child)) children.push_back(child);
        }
        const std::vector<std::size_t>& wanted = parts_[parent].unnamed_children;
        std::vector<std::size_t> open;
        for (std::size_t i = 0; i < wanted.size(); ++i) {
            if (i < children.size() && resemblance(parts_[wanted[i]], children[i]).is_exact()) {
                copies_[wanted[i]] = world_.handle(std::exchange(children[i], 0));
            } else {
                open.push_back(wanted[i]);
            }
        }
        std::erase(children, Index{0});
        pair_off(open, children);
    }

private:
    struct Pairing {
        Resemblance resemblance;
        std::size_t part;   // its position among the open ones
        std::size_t child;  // the same

        [[nodiscard]] auto rank() const {
            const std::size_t distance = std::max(part, child) - std::min(part, child);
            return std::tuple{resemblance.missing,
                              ~(resemblance.shared + resemblance.equal_fields),
                              resemblance.extra,
                              distance,
                              part,
                              child};
        }
    };

    // So that the cost stays linear, a part is tried only against the children that are near its position.
    void pair_off(const std::vector<std::size_t>& open, std::vector<Index>& children) {
        constexpr std::size_t reach = 64;
        std::vector<Pairing> pairings;
        for (std::size_t part = 0; part < open.size(); ++part) {
            const std::size_t end = std::min(part + reach, children.size());
            for (std::size_t child = part - std::min(part, reach); child < end; ++child) {
                const Resemblance found = resemblance(parts_[open[part]], children[child]);
                if (found.may_be_copy()) pairings.push_back({found, part, child});
            }
        }
        std::ranges::sort(pairings, {}, &Pairing::rank);
        for (const Pairing& pairing : pairings) {
            Entity& copy = copies_[open[pairing.part]];
            if (!copy && children[pairing.child] != 0) copy = world_.handle(std::exchange(children[pairing.child], 0));
        }
    }

    [[nodiscard]] Resemblance resemblance(const Part& part, Index entity) const {
        Resemblance found;
        std::size_t shared_bases = 0;
        for (const Gift& gift : part.gifts) {
            const auto [first, second] = gift.owned->id;
            if (!world_.alive(first) || (second && gift.target == no_part && !world_.alive(second))) continue;
            const bool has_it = has_gift(entity, gift);
            ++(has_it ? found.shared : found.missing);
            if (has_it && first == IsA) ++shared_bases;
            if (has_it && gift.target == no_part) count_fields(*gift.owned, entity, found);
        }
        std::size_t id_count = 0;
        world_.storage().each_id(entity, [&](Index first, Index) {
            if (first != ChildOf.index && first != Prefab.index) ++id_count;
        });
        found.extra = id_count - std::min(id_count, found.shared);
        found.has_other_base = shared_bases == 0 && !world_.targets(entity, IsA.index).empty();
        for (const std::size_t child : part.named_children) {
            ++(world_.names().find(entity, parts_[child].original->name) != 0 ? found.shared : found.missing);
        }
        return found;
    }

    // If the part that a pair points at has yet to be found, any pair of the relation will do.
    [[nodiscard]] bool has_gift(Index entity, const Gift& gift) const {
        if (const Id id = gift.id_in(copies_)) return world_.storage().has(entity, id.first.index, id.second.index);
        return !world_.targets(entity, gift.owned->id.first.index).empty();
    }

    void count_fields(const OwnedId& owned, Index entity, Resemblance& found) const {
        const auto [first, second] = owned.id;
        if (!owned.value() || world_.storage().type(first.index, second.index) != owned.type) return;
        const void* value = world_.storage().value(entity, first.index, second.index);
        const auto count = [&](const Type& type, std::size_t offset) {
            if (owned.has_entities && type.has_entities()) return;
            const bool differs = values_differ(type, at_offset(owned.value(), offset), at_offset(value, offset));
            ++(differs ? found.other_fields : found.equal_fields);
        };
        if (owned.type->fields().empty()) count(*owned.type, 0);
        for (const Field& field : owned.type->fields()) count(*field.type, field.offset);
    }

    const ContentsView& world_;
    const std::vector<Part>& parts_;
    Copies& copies_;
};

}  // namespace

void Blueprint::find_copies(const ContentsView& world, Index instance, Copies& copies,
                            const std::vector<bool>& wanted) const {
    const auto is_wanted = [&](std::size_t part) { return wanted.empty() || wanted[part]; };
    copies.assign(parts_.size(), {});
    copies[0] = world.handle(instance);
    for (std::size_t part = 1; part < parts_.size(); ++part) {
        const Entity parent = copies[parts_[part].parent];
        const std::string& name = parts_[part].original->name;
        if (parent && !name.empty() && is_wanted(part))
            copies[part] = world.handle(child_named(world, parent.index, name));
        const std::vector<std::size_t>& unnamed = parts_[parts_[part].parent].unnamed_children;
        if (parent && name.empty() && unnamed[0] == part && std::ranges::any_of(unnamed, is_wanted))
            UnnamedMatch{world, *this, copies}.find_under(parts_[part].parent);
    }
}

}  // namespace kith::detail::prefabs
