// Instances and clones: copies of a tree, whose references to itself point to the copy.
#include <algorithm>

#include "checked_edits.hpp"
#include "kith/core/detail/failure.hpp"
#include "kith/relations/clone.hpp"
#include "kith/relations/detail/instancing.hpp"
#include "operations/bases.hpp"

namespace kith::detail {
namespace {

using rulebook::ExclusiveRule;
using rulebook::SymmetricRule;

constexpr std::size_t none = ~std::size_t{0};
// Copying a tree of so many entities, each with so many ids, allocates no list or map.
constexpr std::size_t small_tree = 16;

// An entity that ids are taken from, and the traits of the ids that it keeps to itself.
struct Original {
    Index entity;
    Traits kept_back;

    [[nodiscard]] bool is_base() const { return kept_back == kept_from_instance; }
};

// One entity of the copy.
struct Part {
    Index entity;  // 0 until it is made
    std::size_t parent;
    Index original;
    bool has_columns = false;  // it was made with them
};

// The live world, while pairs are copied in.
struct CopyView : LiveView {
    [[nodiscard]] bool closes_cycle(Attachment at) const { return !is_apart && LiveView::closes_cycle(at); }

    bool is_apart;
};

class TreeCopy {
public:
    static TreeCopy instance(const State& state, Index instance, Bases bases, prefabs::PartChooser* chooser = nullptr) {
        const Index base = bases[0];
        return {state, {instance, none, base}, std::move(bases), state.owns({base, Prefab.index}), chooser};
    }

    static TreeCopy clone(const State& state, Index entity, bool children) {
        return {state, {0, none, entity}, {}, children, nullptr};
    }

    // Whether every value that is needed can be copied.
    [[nodiscard]] Result<> check() const {
        Result<> result;
        each_original([&](const Part& part, const Original& original) {
            if (result) result = check_copyable(part.entity, original);
        });
        return result;
    }

    // Returns the root of the copy.
    Index apply(State& state) {
        const bool is_variant = is_instance() && state.owns({parts_[0].entity, Prefab.index});
        is_apart_ = !is_instance() || (bases_.size() == 1 && !is_a_target(parts_[0].entity));
        for (Part& part : parts_) {
            if (part.entity == 0) create(state, part, is_variant);
        }
        each_original([&](const Part& part, const Original& original) { copy_ids(state, part, original); });
        for (const Part& part : parts_) copy_order(state, part);
        return parts_[0].entity;
    }

private:
    // Constructs a copy of a value, with its entity fields redirected.
    struct ValueCopy {
        TreeCopy* tree;
        Original original;
        Index first;
        Index second;

        void operator()(void* at) const {
            const State& state = tree->state_;
            const Type& type = *state.storage().type(first, second);
            const bool has_entities = type.has_entities();
            type.copy(at, state.value({original.entity, first, second}));
            if (!has_entities) return;
            OnFailure failure{[&] { type.destroy(at); }};
            type.map_entities(at, [&](Entity entity) {
                return state.alive(entity) ? state.handle(tree->redirect(original, entity.index)) : entity;
            });
            failure.succeed();
        }
    };

    TreeCopy(const State& state, Part root, Bases bases, bool with_children, prefabs::PartChooser* chooser)
        : state_{state}, bases_{std::move(bases)}, chooser_{chooser} {
        parts_.push_back(root);
        for (std::size_t next = 0; with_children && next < parts_.size(); ++next) add_children(next);
    }

    [[nodiscard]] bool is_instance() const { return !bases_.empty(); }
    [[nodiscard]] Original original_of(const Part& part) const {
        return {part.original, is_instance() ? kept_from_part : kept_from_clone};
    }

    [[nodiscard]] bool is_a_target(Index entity) const {
        bool found = false;
        state_.storage().each_relation(
            entity, [&](const IdRecord& record) { found = found || !record.relation->sources(entity).empty(); });
        return found;
    }

    // A child of the same name that is already there is kept, and filled in.
    void add_children(std::size_t part) {
        const Index existing = parts_[part].entity;
        for (const Index child : state_.sources(parts_[part].original, ChildOf.index)) {
            const std::string_view name = state_.names().of(child);
            Index kept = existing != 0 && !name.empty() ? state_.names().find(existing, name) : 0;
            if (chooser_ && existing != 0) kept = chooser_->choose(existing, child, kept);
            if (kept == prefabs::PartChooser::left_out) {
                leave_out(child);
            } else {
                parts_.push_back({kept, part, child});
            }
        }
    }

    void leave_out(Index original) {
        std::vector<Index> pending{original};
        while (!pending.empty()) {
            const Index next = pending.back();
            pending.pop_back();
            left_out_.insert(next);
            for (const Index child : state_.sources(next, ChildOf.index)) pending.push_back(child);
        }
    }

    // Visits each entity of the copy with what it takes ids from, in order of precedence.
    void each_original(auto visit) const {
        for (const Index base : bases_) visit(parts_[0], Original{base, kept_from_instance});
        for (const Part& part : std::span{parts_}.subspan(is_instance() ? 1 : 0)) visit(part, original_of(part));
    }

    [[nodiscard]] bool is_copied(const Original& original, Index first, Index second) const {
        if (first == IsA.index) return !original.is_base();
        if (!is_passed_on(state_, first, original.kept_back)) return false;
        const Type* type = is_instance() ? nullptr : state_.storage().type(first, second);
        return !type || type->copyable() || (state_.traits(first) & bit(Transient)) == 0;
    }

    [[nodiscard]] Result<> check_copyable(Index entity, const Original& original) const {
        Index stuck = 0;
        state_.storage().each_id(original.entity, [&](Index first, Index second) {
            const Type* type = state_.storage().type(first, second);
            if (!type || type->copyable() || !is_copied(original, first, second)) return;
            if (entity == 0 || second != 0 || !state_.owns({entity, first})) stuck = first;
        });
        if (stuck == 0) return {};
        return refuse_uncopyable(state_, original.entity, stuck, is_instance());
    }

    void create(State& state, Part& part, bool as_prefab) const {
        const Index parent = part.parent == none ? state.parent(part.original) : parts_[part.parent].entity;
        part.entity = state.copy_columns(0, part.original, original_of(part).kept_back);
        part.has_columns = part.entity != 0;
        if (part.entity == 0) part.entity = state.create();
        if (as_prefab) state.insert({part.entity, Prefab.index});
        if (parent != 0) state.insert({part.entity, ChildOf.index, parent});
        if (part.parent != none && state.names().has(part.original)) {
            state.rename(part.entity, std::string{state.names().of(part.original)});
        }
    }

    // The copy of an entity of the tree, or 0.
    Index copy_of(Index original) {
        if (parts_.size() <= small_tree) {
            const auto* part = std::ranges::find(parts_, original, &Part::original);
            return part != parts_.end() ? part->entity : 0;
        }
        for (std::size_t i = copies_.size(); i < parts_.size(); ++i)
            copies_.insert(parts_[i].original, parts_[i].entity);
        const Index* copy = copies_.find(original);
        return copy ? *copy : 0;
    }

    // What is to the instance as the entity is to the base: itself, or the descendant at the same path; or 0.
    Index counterpart(Index base, Index entity) {
        Buffer<Index, small_tree> path;
        Index found = 0;
        for (; entity != 0; entity = state_.parent(entity)) {
            const Index* known = entity == base ? &parts_[0].entity : counterparts_.find(pack(base, entity));
            if (known) found = *known;
            if (known || !state_.names().has(entity)) break;
            path.push_back(entity);
        }
        const bool is_worth_remembering = path.size() > small_tree / 2;
        for (; !path.empty(); path.pop_back()) {
            if (found != 0) found = state_.names().find(found, state_.names().of(path.back()));
            if (is_worth_remembering) counterparts_.insert(pack(base, path.back()), found);
        }
        return found;
    }

    // What a farther base points at is left out if the nearest base's part of that path is.
    [[nodiscard]] bool is_left_out(const Original& original, Index entity) const {
        if (left_out_.contains(entity)) return true;
        std::vector<Index> path;
        for (; entity != 0 && entity != original.entity; entity = state_.parent(entity)) path.push_back(entity);
        Index part = entity != 0 && original.is_base() ? bases_[0] : 0;
        for (; part != 0 && !path.empty(); path.pop_back())
            part = state_.names().find(part, state_.names().of(path.back()));
        return part != 0 && left_out_.contains(part);
    }

    // What a copy points at where the original points at the entity; 0 for a part that is left out.
    Index redirect(const Original& original, Index entity) {
        if (const Index copy = copy_of(entity)) return copy;
        if (chooser_ && left_out_.size() != 0 && is_left_out(original, entity)) return 0;
        const Index own = original.is_base() ? counterpart(original.entity, entity) : 0;
        return own != 0 ? own : entity;
    }

    void copy_ids(State& state, const Part& part, const Original& original) {
        const Index entity = part.entity;
        const bool has_columns =
            part.has_columns || state.copy_columns(entity, original.entity, original.kept_back) != 0;
        if (has_columns && has_only_columns(state, original.entity, !original.is_base())) return;
        components_.clear();
        pairs_.clear();
        state.storage().each_id(original.entity, [&](Index first, Index second) {
            if (!is_copied(original, first, second) || (second == 0 && state.owns({entity, first}))) return;
            (second == 0 ? components_ : pairs_).push_back({this, original, first, second});
        });
        additions_.clear();
        for (ValueCopy& copy : components_) additions_.push_back({{entity, copy.first}, Initializer::building(copy)});
        state.put_all(entity, additions_);
        for (const Addition& addition : additions_) {
            if (!state.storage().enabled(original.entity, addition.first)) state.toggle(entity, addition.first, false);
        }
        for (ValueCopy& copy : pairs_) copy_pair(state, entity, copy);
    }

    void copy_pair(State& state, Index entity, ValueCopy& copy) {
        const bool keeps_target =
            (state.traits(copy.first) & bit(OneOf)) != 0 || (is_instance() && copy.first == IsA.index);
        const Index target = keeps_target ? copy.second : redirect(copy.original, copy.second);
        if (target != 0) add_copied_pair(state, {entity, copy.first, target}, Initializer::building(copy), is_apart_);
    }

    void copy_order(State& state, const Part& part) {
        if (!state.owns({part.original, Ordered.index})) return;
        state.storage().each_relation(part.original, [&](const IdRecord& record) {
            std::vector<Index> order;
            for (const Index source : record.relation->sources(part.original)) {
                const Index copy = copy_of(source);
                if (copy != 0 && state.owns({copy, record.id, part.entity})) order.push_back(copy);
            }
            if (order.size() == record.relation->sources(part.entity).size())
                state.reorder(part.entity, record.id, order);
        });
    }

    const State& state_;
    Bases bases_;                     // of an instance, nearest first; none for a clone
    Buffer<Part, small_tree> parts_;  // parents first
    prefabs::PartChooser* chooser_;
    IndexSet left_out_;  // originals
    bool is_apart_ = false;
    FlatMap<Index, Index> copies_;                // by original, filled when first needed
    FlatMap<std::uint64_t, Index> counterparts_;  // by base and entity
    Buffer<ValueCopy, small_tree> components_;
    Buffer<ValueCopy, small_tree> pairs_;
    Buffer<Addition, small_tree> additions_;
};

// Gives an instance what one base has, if that is a plain row. Says whether it did.
bool copy_row(State& state, Index instance, Index base) {
    return has_only_columns(state, base, false) && !state.owns({base, Ordered.index}) &&
           state.copy_columns(instance, base, kept_from_instance) != 0;
}

bool has_parts(const State& state, Index base) {
    return !state.sources(base, ChildOf.index).empty() && state.owns({base, Prefab.index});
}

// Most prefabs are one row, or a variant of one. Says whether the instance now has all that it gets.
bool copy_short_line(State& state, Index instance, Index base) {
    constexpr int longest = 8;
    if (has_parts(state, base)) return false;
    for (int depth = 0; depth < longest; ++depth) {
        const auto further = state.targets(base, IsA.index);
        if (further.size() > 1 || !copy_row(state, instance, base)) return false;
        if (further.empty()) return true;
        base = further[0].entity;
    }
    return false;
}

}  // namespace

Error refuse_uncopyable(const State& state, Index original, Index first, bool for_instance) {
    return refusal(ErrorCode::type_mismatch, "cannot copy ", state.quoted(original), ": ", state.quoted(first),
                   " cannot be copied, and is not ", for_instance ? "(OnInstantiate, DontInherit)" : "Transient");
}

void add_copied_pair(State& state, Attachment at, const Initializer& value, bool is_apart) {
    const rulebook::Case pair = case_of(state, at);
    const auto is_refused = [&](const rulebook::Case& end) {
        return ExclusiveRule::displaced(state, end) != 0 ||
               rulebook::refuse_adding(CopyView{LiveView{state}, is_apart}, end);
    };
    const bool is_mirrored = SymmetricRule::is_mirrored(pair);
    if (state.owns(pair) || is_refused(pair) || (is_mirrored && is_refused({pair.reversed(), pair.traits}))) return;
    state.insert(pair, value);
    if (is_mirrored) state.insert(pair.reversed(), value);
}

Result<> check_outside(const State& state, Index parent, Index base) {
    if (parent == 0 || !state.owns({base, Prefab.index})) return {};
    if (!LiveView{state}.closes_cycle({base, ChildOf.index, parent})) return {};
    return refusal(ErrorCode::cycle, "cannot instantiate ", state.quoted(base), " inside itself");
}

KITH_NOINLINE Result<> check_instance(State& state, Index instance, Index base) {
    KITH_TRY(check_outside(state, state.parent(instance), base));
    return state.has_uncopyable_type() ? TreeCopy::instance(state, instance, giving_bases(state, base)).check()
                                       : Result<>{};
}

bool instantiate_row(State& state, Index instance, Index base) {
    return state.targets(base, IsA.index).empty() && !has_parts(state, base) && copy_row(state, instance, base);
}

void instantiate(State& state, Index instance, Index base) {
    if (!copy_short_line(state, instance, base))
        TreeCopy::instance(state, instance, giving_bases(state, base)).apply(state);
}

Result<> prefabs::fill_instance(State& state, Index instance, Index base, PartChooser& chooser) {
    KITH_TRY(check_outside(state, state.parent(instance), base));
    if (copy_short_line(state, instance, base)) return {};
    TreeCopy copy = TreeCopy::instance(state, instance, giving_bases(state, base), &chooser);
    if (state.has_uncopyable_type()) KITH_TRY(copy.check());
    copy.apply(state);
    return {};
}

}  // namespace kith::detail

kith::Result<kith::EntityRef> kith::clone(World& world, Entity entity, CloneOptions options) {
    detail::State& state = detail::state_of(world);
    KITH_TRY(state.check_unlocked());
    KITH_TRY(check_editable(state, entity));
    if (state.lingers(entity.index)) return detail::refusal(ErrorCode::dead_entity, "the entity has been destroyed");
    auto copy = detail::TreeCopy::clone(state, entity.index, options.children);
    if (state.has_uncopyable_type()) KITH_TRY(copy.check());
    Entity root;
    state.atomically([&] { root = state.handle(copy.apply(state)); });
    state.finish();
    return world.ref(root);
}
