// Instances and clones: copies of a tree, whose references to itself point to the copy.
#include <algorithm>
#include <map>

#include "kith/relations/clone.hpp"
#include "rules.hpp"

namespace kith::detail {
namespace {

constexpr std::size_t none = ~std::size_t{0};

// An entity that a node takes ids from. A base gives only what is overridden; a part gives all that it owns.
// A base may be used by several parts, so each use is a scope of its own in which references are redirected.
struct Original {
    Index entity;
    std::uint32_t scope;
    bool is_base;
    bool gives_children;
};

// One entity of the copy. Its originals are in order of precedence.
struct Node {
    Index entity;  // 0 until it is made
    std::size_t parent;
    std::vector<Original> originals;
};

class TreeCopy {
public:
    static TreeCopy instance(const State& state, Index instance, Index base) {
        TreeCopy copy{state, true, {instance, none}};
        // A variant gets no parts: its instances take them from its bases, and it overrides them by name.
        copy.add_bases(0, with_bases(state, base), 0, copy.is_prefab(base) && !copy.is_prefab(instance));
        return copy;
    }

    static TreeCopy clone(const State& state, Index entity, bool children) {
        return {state, false, {0, none, {{entity, 0, false, children}}}};
    }

    // Finds the nodes, and whether they can be copied.
    Result<> plan() {
        for (std::size_t next = 0; next < nodes_.size(); ++next) {
            if (is_instance_ && next != 0) {
                KITH_TRY(check_outside(nodes_[next]));
                KITH_TRY(add_bases_of_parts(next));
            }
            for (const Original& original : nodes_[next].originals) KITH_TRY(check_copyable(nodes_[next], original));
            add_children(next);
        }
        return {};
    }

    // Returns the root of the copy.
    Index apply(State& state) {
        for (Node& node : nodes_) {
            if (node.entity == 0) create(state, node);
            for (const Original& original : node.originals)
                copies_.insert(pack(original.scope, original.entity), node.entity);
        }
        for (const Node& node : nodes_) {
            for (const Original& original : node.originals) copy_ids(state, node.entity, original);
        }
        for (const Node& node : nodes_) copy_order(state, node.entity, node.originals[0]);
        return nodes_[0].entity;
    }

private:
    // Constructs a copy of a value, with its entity fields redirected.
    struct ValueCopy {
        const TreeCopy* tree;
        Original original;
        Id id;

        void operator()(void* at) const {
            const Storage& storage = tree->state_.storage;
            const Type& type = *storage.type(id.first.index, id.second.index);
            type.copy(at, storage.value(original.entity, id.first.index, id.second.index));
            if (!type.has_entities()) return;
            type.map_entities(at, [&](Entity entity) {
                return tree->state_.alive(entity) ? tree->state_.handle(tree->redirect(original, entity.index))
                                                  : entity;
            });
        }
    };

    TreeCopy(const State& state, bool is_instance, Node root) : state_{state}, is_instance_{is_instance} {
        nodes_.push_back(std::move(root));
    }

    [[nodiscard]] bool is_prefab(Index entity) const { return state_.storage.has(entity, Prefab.index); }

    void add_bases(std::size_t node, std::span<const Index> bases, std::uint32_t outer_scope, bool with_children) {
        const auto scope = static_cast<std::uint32_t>(outer_scopes_.size());
        outer_scopes_.push_back(outer_scope);
        for (const Index base : bases)
            nodes_[node].originals.push_back({base, scope, true, with_children && is_prefab(base)});
    }

    [[nodiscard]] Error contains_itself(Index entity) const {
        return refusal(ErrorCode::cycle, "cannot instantiate ", state_.quoted(entity),
                       ": it is an instance of a prefab that contains it");
    }

    [[nodiscard]] Result<> check_outside(const Node& node) const {
        const Index instance = nodes_[0].entity;
        const bool is_a_part = std::ranges::count(node.originals, instance, &Original::entity) != 0;
        return is_a_part ? contains_itself(instance) : Result<>{};
    }

    Result<> add_bases_of_parts(std::size_t node) {
        for (const Original& part : std::vector{nodes_[node].originals}) {
            if (state_.targets(part.entity, IsA.index).empty()) continue;
            const std::vector<Index> found = with_bases(state_, part.entity);
            const auto bases = std::span{found}.subspan(1);
            for (std::size_t above = nodes_[node].parent; above != none; above = nodes_[above].parent) {
                const auto& outer = nodes_[above].originals;
                if (std::ranges::find_first_of(outer, bases, {}, &Original::entity) == outer.end()) continue;
                if (leads_to(bases, part.entity)) return contains_itself(part.entity);
            }
            // A part that is not a prefab already has its own copies of its bases' children.
            add_bases(node, bases, part.scope, is_prefab(part.entity));
        }
        return {};
    }

    // Whether instantiating these bases comes back to the part, through children and their bases.
    [[nodiscard]] bool leads_to(std::span<const Index> bases, Index part) const {
        std::vector<Index> pending{bases.begin(), bases.end()};
        IndexSet seen;
        while (!pending.empty()) {
            const Index entity = pending.back();
            pending.pop_back();
            if (entity == 0 || !seen.insert(entity)) continue;
            for (const Link& child : state_.sources(entity, ChildOf.index)) pending.push_back(child.entity);
            for (const Link& base : state_.targets(entity, IsA.index)) pending.push_back(base.entity);
        }
        return seen.contains(part);
    }

    // Children of the same name, from several originals or already there, become one node.
    void add_children(std::size_t node) {
        std::map<std::string_view, std::size_t> by_name;
        const Index existing = nodes_[node].entity;
        for (std::size_t i = 0; i < nodes_[node].originals.size(); ++i) {
            const Original parent = nodes_[node].originals[i];
            if (!parent.gives_children) continue;
            for (const Link& child : state_.sources(parent.entity, ChildOf.index)) {
                if (child.entity == 0) continue;
                const std::string_view name = state_.names.of(child.entity);
                const std::size_t place =
                    name.empty() ? nodes_.size() : by_name.emplace(name, nodes_.size()).first->second;
                if (place == nodes_.size()) {
                    nodes_.push_back({existing != 0 && !name.empty() ? state_.names.find(existing, name) : 0, node});
                }
                nodes_[place].originals.push_back({child.entity, parent.scope, false, true});
            }
        }
    }

    [[nodiscard]] bool is_copied(const Original& original, Index first, Index second) const {
        const Traits traits = state_.traits(first);
        if (is_trait(first) || first == ChildOf.index || (traits & bit(Singleton, Cleanup)) != 0) return false;
        if (!is_instance_) {
            const Type* type = state_.storage.type(first, second);
            return !type || type->copyable() || (traits & bit(Transient)) == 0;
        }
        if (original.is_base) return (traits & bit(Inherit, DontInherit)) == 0;
        return first == IsA.index || (traits & bit(DontInherit)) == 0;
    }

    [[nodiscard]] Result<> check_copyable(const Node& node, const Original& original) const {
        Index stuck = 0;
        state_.storage.each_id(original.entity, [&](Index first, Index second) {
            const Type* type = state_.storage.type(first, second);
            if (!type || type->copyable() || !is_copied(original, first, second)) return;
            if (node.entity == 0 || !state_.storage.has(node.entity, first, second)) stuck = first;
        });
        if (stuck == 0) return {};
        return refusal(ErrorCode::type_mismatch, "cannot copy ", state_.quoted(original.entity), ": ",
                       state_.quoted(stuck), " cannot be copied, and is not ",
                       is_instance_ ? "(OnInstantiate, DontInherit)" : "Transient");
    }

    void create(State& state, Node& node) const {
        const Index original = node.originals[0].entity;
        const Index parent = node.parent == none ? state.parent(original) : nodes_[node.parent].entity;
        node.entity = state.create();
        if (parent != 0) state.insert(node.entity, *state.storage.id(ChildOf.index), parent, {});
        if (node.parent != none) state.rename(node.entity, std::string{state.names.of(original)});
    }

    [[nodiscard]] Index redirect(const Original& original, Index entity) const {
        for (std::uint32_t scope = original.scope;; scope = outer_scopes_[scope]) {
            if (const Index* copy = copies_.find(pack(scope, entity))) return *copy;
            if (scope == 0) return entity;
        }
    }

    void copy_ids(State& state, Index entity, const Original& original) const {
        std::vector<ValueCopy> components;
        std::vector<ValueCopy> pairs;
        state.storage.each_id(original.entity, [&](Index first, Index second) {
            if (!is_copied(original, first, second) || (second == 0 && state.storage.has(entity, first))) return;
            (second == 0 ? components : pairs).push_back({this, original, state.handle(first, second)});
        });
        std::vector<Item> items;
        items.reserve(components.size());
        for (ValueCopy& copy : components)
            items.push_back({state.storage.id(copy.id.first.index), 0, Source::building(copy)});
        state.put_all(entity, items);
        for (const Item& item : items) {
            if (!state.storage.enabled(original.entity, item.record->id)) state.toggle(entity, item.record->id, false);
        }
        for (ValueCopy& copy : pairs) copy_pair(state, entity, copy);
    }

    // A pair is left out if it would displace another, or close a cycle.
    void copy_pair(State& state, Index entity, ValueCopy& copy) const {
        IdRecord& record = *state.storage.id(copy.id.first.index);
        const bool keeps_target = (record.traits & bit(OneOf)) != 0 || (is_instance_ && record.id == IsA.index);
        const Index target = copy.id.second.index;
        const Step step{entity, &record, keeps_target ? target : redirect(copy.original, target)};
        const auto is_taken = [&](Index end) {
            return (record.traits & bit(Exclusive)) != 0 && record.relation->target(end) != 0;
        };
        if (state.storage.has(entity, record.id, step.target) || is_taken(entity)) return;
        if (step.is_mirrored() && is_taken(step.target)) return;
        if ((record.traits & no_cycles) != 0 && closes_cycle(record, entity, step.target)) return;
        state.insert(entity, record, step.target, Source::building(copy));
        if (step.is_mirrored()) state.insert(step.target, record, entity, Source::building(copy));
    }

    void copy_order(State& state, Index entity, const Original& original) const {
        if (!state.storage.has(original.entity, Ordered.index)) return;
        state.storage.each_relation(original.entity, [&](IdRecord& record) {
            std::vector<Index> order;
            IndexSet listed;  // several originals may have one copy
            for (const Link& source : record.relation->sources(original.entity)) {
                const Index copy = source.entity == 0 ? 0 : redirect(original, source.entity);
                if (copy == source.entity || !state.storage.has(copy, record.id, entity)) continue;
                if (listed.insert(copy)) order.push_back(copy);
            }
            const std::size_t sources = record.relation->sources(entity).size() - record.relation->holes(entity);
            if (order.size() == sources) state.storage.reorder(record, entity, order);
        });
    }

    const State& state_;
    bool is_instance_;
    std::vector<Node> nodes_;
    std::vector<std::uint32_t> outer_scopes_{0};
    FlatMap<std::uint64_t, Index> copies_;  // by scope and original
};

}  // namespace

Result<> check_instance(const State& state, Index instance, Index base) {
    return TreeCopy::instance(state, instance, base).plan();
}

void instantiate(State& state, Index instance, Index base) {
    TreeCopy copy = TreeCopy::instance(state, instance, base);
    if (copy.plan()) copy.apply(state);
}

}  // namespace kith::detail

kith::Result<kith::EntityRef> kith::clone(World& world, Entity entity, CloneOptions options) {
    detail::State& state = detail::state_of(world);
    KITH_TRY(state.check_unlocked());
    KITH_TRY(check_editable(state, entity));
    if (state.lingers(entity.index)) return detail::refusal(ErrorCode::dead_entity, "the entity has been destroyed");
    auto copy = detail::TreeCopy::clone(state, entity.index, options.children);
    KITH_TRY(copy.plan());
    const Entity root = state.handle(copy.apply(state));
    state.finish();
    return world.ref(root);
}
