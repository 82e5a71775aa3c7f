// Instances and clones: copies of a tree, whose references to itself point to the copy.
#include "kith/relations/clone.hpp"
#include "rules.hpp"

namespace kith::detail {
namespace {

constexpr std::size_t none = ~std::size_t{0};

// An entity that ids are taken from. A base gives only what is overridden; any other gives all that it owns.
struct Original {
    Index entity;
    bool is_base;
};

// One entity of the copy.
struct Node {
    Index entity;  // 0 until it is made
    std::size_t parent;
    Index original;
};

class TreeCopy {
public:
    static TreeCopy instance(const State& state, Index instance, Index base) {
        return {state, {instance, none, base}, with_bases(state, base), state.storage().has(base, Prefab.index)};
    }

    static TreeCopy clone(const State& state, Index entity, bool children) {
        return {state, {0, none, entity}, {}, children};
    }

    // Whether every value that is needed can be copied.
    [[nodiscard]] Result<> check() const {
        Result<> result;
        each_original([&](Index entity, const Original& original) {
            if (result) result = check_copyable(entity, original);
        });
        return result;
    }

    // Returns the root of the copy.
    Index apply(State& state) {
        const bool is_variant = is_instance() && state.storage().has(nodes_[0].entity, Prefab.index);
        for (Node& node : nodes_) {
            if (node.entity == 0) create(state, node, is_variant);
            copies_.insert(node.original, node.entity);
        }
        each_original([&](Index entity, const Original& original) { copy_ids(state, entity, original); });
        for (const Node& node : nodes_) copy_order(state, node);
        return nodes_[0].entity;
    }

private:
    // Constructs a copy of a value, with its entity fields redirected.
    struct ValueCopy {
        const TreeCopy* tree;
        Original original;
        Id id;

        void operator()(void* at) const {
            const Storage& storage = tree->state_.storage();
            const Type& type = *storage.type(id.first.index, id.second.index);
            type.copy(at, storage.value(original.entity, id.first.index, id.second.index));
            if (!type.has_entities()) return;
            type.map_entities(at, [&](Entity entity) {
                return tree->state_.alive(entity) ? tree->state_.handle(tree->redirect(original, entity.index))
                                                  : entity;
            });
        }
    };

    TreeCopy(const State& state, Node root, std::vector<Index> bases, bool with_children)
        : state_{state}, bases_{std::move(bases)}, nodes_{root} {
        for (std::size_t next = 0; with_children && next < nodes_.size(); ++next) add_children(next);
    }

    [[nodiscard]] bool is_instance() const { return !bases_.empty(); }

    // A child of the same name that is already there is kept, and filled in.
    void add_children(std::size_t node) {
        const Index existing = nodes_[node].entity;
        for (const Index child : state_.sources(nodes_[node].original, ChildOf.index)) {
            const std::string_view name = state_.names().of(child);
            const Index kept = existing != 0 && !name.empty() ? state_.names().find(existing, name) : 0;
            nodes_.push_back({kept, node, child});
        }
    }

    // Visits each entity of the copy with what it takes ids from, in order of precedence.
    void each_original(auto visit) const {
        for (const Index base : bases_) visit(nodes_[0].entity, Original{base, true});
        for (const Node& node : std::span{nodes_}.subspan(is_instance() ? 1 : 0)) {
            visit(node.entity, Original{node.original, false});
        }
    }

    [[nodiscard]] bool is_copied(const Original& original, Index first, Index second) const {
        const Traits traits = state_.traits(first);
        if (is_trait(first) || first == ChildOf.index || (traits & bit(Singleton, Cleanup)) != 0) return false;
        if (!is_instance()) {
            const Type* type = state_.storage().type(first, second);
            return !type || type->copyable() || (traits & bit(Transient)) == 0;
        }
        if (original.is_base) return (traits & bit(Inherit, DontInherit)) == 0;
        return first == IsA.index || (traits & bit(DontInherit)) == 0;
    }

    [[nodiscard]] Result<> check_copyable(Index entity, const Original& original) const {
        Index stuck = 0;
        state_.storage().each_id(original.entity, [&](Index first, Index second) {
            const Type* type = state_.storage().type(first, second);
            if (!type || type->copyable() || !is_copied(original, first, second)) return;
            if (entity == 0 || second != 0 || !state_.storage().has(entity, first)) stuck = first;
        });
        if (stuck == 0) return {};
        return refusal(ErrorCode::type_mismatch, "cannot copy ", state_.quoted(original.entity), ": ",
                       state_.quoted(stuck), " cannot be copied, and is not ",
                       is_instance() ? "(OnInstantiate, DontInherit)" : "Transient");
    }

    void create(State& state, Node& node, bool as_prefab) const {
        const Index parent = node.parent == none ? state.parent(node.original) : nodes_[node.parent].entity;
        node.entity = state.create();
        if (as_prefab) state.insert(node.entity, state.storage().ensure_id(Prefab.index), 0, {});
        if (parent != 0) state.insert(node.entity, *state.storage().id(ChildOf.index), parent, {});
        if (node.parent != none) state.rename(node.entity, std::string{state.names().of(node.original)});
    }

    // What is to the instance as the entity is to the base: itself, or the descendant at the same path; or 0.
    [[nodiscard]] Index counterpart(Index base, Index entity) const {
        std::vector<std::string_view> path;
        for (; entity != base; entity = state_.parent(entity)) {
            if (entity == 0 || state_.names().of(entity).empty()) return 0;
            path.push_back(state_.names().of(entity));
        }
        Index found = nodes_[0].entity;
        for (; found != 0 && !path.empty(); path.pop_back()) found = state_.names().find(found, path.back());
        return found;
    }

    [[nodiscard]] Index redirect(const Original& original, Index entity) const {
        if (const Index* copy = copies_.find(entity)) return *copy;
        const Index own = original.is_base ? counterpart(original.entity, entity) : 0;
        return own != 0 ? own : entity;
    }

    void copy_ids(State& state, Index entity, const Original& original) const {
        std::vector<ValueCopy> components;
        std::vector<ValueCopy> pairs;
        state.storage().each_id(original.entity, [&](Index first, Index second) {
            if (!is_copied(original, first, second) || (second == 0 && state.storage().has(entity, first))) return;
            (second == 0 ? components : pairs).push_back({this, original, state.handle(first, second)});
        });
        std::vector<Item> items;
        items.reserve(components.size());
        for (ValueCopy& copy : components)
            items.push_back({state.storage().id(copy.id.first.index), 0, Initializer::building(copy)});
        state.put_all(entity, items);
        for (const Item& item : items) {
            if (!state.storage().enabled(original.entity, item.record->id))
                state.toggle(entity, item.record->id, false);
        }
        for (ValueCopy& copy : pairs) copy_pair(state, entity, copy);
    }

    // A pair is left out if it would displace another, or close a cycle.
    void copy_pair(State& state, Index entity, ValueCopy& copy) const {
        IdRecord& record = *state.storage().id(copy.id.first.index);
        const bool keeps_target = (record.traits & bit(OneOf)) != 0 || (is_instance() && record.id == IsA.index);
        const Index target = copy.id.second.index;
        const Step step{entity, &record, keeps_target ? target : redirect(copy.original, target)};
        const auto is_taken = [&](Index end) {
            return (record.traits & bit(Exclusive)) != 0 && record.relation->target(end) != 0;
        };
        if (state.storage().has(entity, record.id, step.target) || is_taken(entity)) return;
        if (step.is_mirrored() && is_taken(step.target)) return;
        if ((record.traits & no_cycles) != 0 && closes_cycle(record, entity, step.target)) return;
        state.insert(entity, record, step.target, Initializer::building(copy));
        if (step.is_mirrored()) state.insert(step.target, record, entity, Initializer::building(copy));
    }

    void copy_order(State& state, const Node& node) const {
        if (!state.storage().has(node.original, Ordered.index)) return;
        state.storage().each_relation(node.original, [&](IdRecord& record) {
            const auto& relation = *record.relation;
            std::vector<Index> order;
            for (const Index source : relation.sources(node.original)) {
                const Index* copy = copies_.find(source);
                if (copy && state.storage().has(*copy, record.id, node.entity)) order.push_back(*copy);
            }
            const std::size_t sources = relation.sources(node.entity).size();
            if (order.size() == sources) state.storage().reorder(record, node.entity, order);
        });
    }

    const State& state_;
    std::vector<Index> bases_;              // of an instance, nearest first; none for a clone
    std::vector<Node> nodes_;               // parents first
    FlatMap<std::uint64_t, Index> copies_;  // by original
};

}  // namespace

Result<> check_outside(const State& state, Index parent, Index base) {
    if (parent == 0 || !state.storage().has(base, Prefab.index)) return {};
    if (parent != base && !closes_cycle(*state.storage().id(ChildOf.index), base, parent)) return {};
    return refusal(ErrorCode::cycle, "cannot instantiate ", state.quoted(base), " inside itself");
}

Result<> check_instance(const State& state, Index instance, Index base) {
    KITH_TRY(check_outside(state, state.parent(instance), base));
    return TreeCopy::instance(state, instance, base).check();
}

void instantiate(State& state, Index instance, Index base) { TreeCopy::instance(state, instance, base).apply(state); }

}  // namespace kith::detail

kith::Result<kith::EntityRef> kith::clone(World& world, Entity entity, CloneOptions options) {
    detail::State& state = detail::state_of(world);
    KITH_TRY(state.check_unlocked());
    KITH_TRY(check_editable(state, entity));
    if (state.lingers(entity.index)) return detail::refusal(ErrorCode::dead_entity, "the entity has been destroyed");
    auto copy = detail::TreeCopy::clone(state, entity.index, options.children);
    KITH_TRY(copy.check());
    const Entity root = state.handle(copy.apply(state));
    state.finish();
    return world.ref(root);
}
