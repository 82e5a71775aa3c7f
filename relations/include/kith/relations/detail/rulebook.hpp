// The rules of traits, each written once. They read a view, and so serve every route by which a world changes.
//
// A view is the live world, or the world as a plan would leave it. It has:
//
//     Traits traits(Index)                            bool has(Attachment)
//     const Type* type(Index)                         std::size_t target_count(Index entity, Index relation)
//     bool lingers(Index)                             bool closes_cycle(Attachment)
//     const State& before()                           bool is_new(Index): whether `before()` lacks the entity
//
// A rule says what it refuses and what it brings along. To add a trait, write its rule here and list it in `Rules`.
#pragma once

#include <string>

#include "kith/relations/detail/state.hpp"

namespace kith::detail {

/// Why a rule refuses. The default is no refusal.
struct Breach {
    const char* why = nullptr;
    ErrorCode code = ErrorCode::constraint;
    /// If not 0, the entity whose path ends the reason.
    Index subject = 0;

    explicit operator bool() const { return why != nullptr; }
};

/// The world as it is.
class LiveView {
public:
    explicit LiveView(const State& state) : state_{state} {}

    [[nodiscard]] const State& before() const { return state_; }
    [[nodiscard]] static bool is_new(Index /*entity*/) { return false; }
    [[nodiscard]] Traits traits(Index index) const { return state_.traits(index); }
    [[nodiscard]] const Type* type(Index index) const { return state_.storage().type(index); }
    [[nodiscard]] bool has(Attachment at) const { return state_.owns(at); }
    [[nodiscard]] std::size_t target_count(Index entity, Index relation) const {
        return state_.targets(entity, relation).size();
    }
    [[nodiscard]] bool lingers(Index entity) const { return state_.lingers(entity); }
    /// Whether the target is the source or reaches it. Costs the lesser of what is above one and below the other.
    [[nodiscard]] bool closes_cycle(Attachment at) const;

private:
    const State& state_;
};

namespace rulebook {

/// An id on an entity, with the traits of its first half.
struct Case : Attachment {
    Traits traits;

    [[nodiscard]] bool has(Traits any) const { return (traits & any) != 0; }
};

/// A rule hides those of these functions that it has a say in.
struct Rule {
    /// Why no entity may ever have the id in this way.
    static Breach refuse(const auto& /*view*/, const Case& /*at*/) { return {}; }
    /// Why it may not be added now, though an entity that has it may keep it. Files are not asked this.
    static Breach refuse_adding(const State& /*state*/, const Case& /*at*/) { return {}; }
    /// What is wrong once the id is there, with all that it brings along and displaces.
    static Breach refuse_outcome(const auto& /*view*/, const Case& /*at*/) { return {}; }
    /// Why an entity cannot gain these traits, given what others already do with it.
    static Breach refuse_declaring(const State& /*state*/, Index /*entity*/, Traits /*gained*/) { return {}; }
    /// Calls `visit(Attachment)` for each id that comes with this one.
    static void bring_along(const State& /*state*/, const Case& /*at*/, auto& /*visit*/) {}
};

struct BuiltinRule : Rule {
    static Breach refuse(const auto& /*view*/, const Case& at) {
        if (is_builtin(Entity{at.entity}) && !is_storage_choice(at.entity, at.first, at.second))
            return {"built-in entities cannot be edited"};
        if (at.first == ChildOf.index && is_builtin(Entity{at.second}))
            return {"built-in entities cannot have children"};
        return {is_trait(at.first) ? malformed_trait(at.first, at.second) : nullptr};
    }
    static Breach refuse_adding(const State& /*state*/, const Case& at) {
        return {at.first == Destroyed.index ? "only destroy adds it" : nullptr};
    }
};

struct TargetRule : Rule {
    static Breach refuse(const auto& /*view*/, const Case& at) {
        return {at.has(bit(Target)) ? "a Target can only be the target of a pair" : nullptr};
    }
};

/// Built-in relations may point at a `Relationship`: that is how it gets a subtype, a child or a companion.
struct RelationshipRule : Rule {
    static Breach refuse(const auto& view, const Case& at) {
        if (!at.is_pair()) return {at.has(bit(Relationship)) ? "a Relationship needs a target" : nullptr};
        const bool points_at_one = !is_builtin(Entity{at.first}) && (view.traits(at.second) & bit(Relationship)) != 0;
        return {points_at_one ? "a Relationship cannot be a target" : nullptr};
    }
    static Breach refuse_declaring(const State& state, Index entity, Traits gained) {
        if ((gained & bit(Relationship)) == 0) return {};
        bool is_target = false;
        state.storage().each_relation(entity, [&](const IdRecord& record) {
            is_target = is_target || (!is_builtin(Entity{record.id}) && !record.relation->sources(entity).empty());
        });
        return {is_target ? "it is already a target" : nullptr};
    }
};

struct SingletonRule : Rule {
    static Breach refuse(const auto& /*view*/, const Case& at) {
        return {at.has(bit(Singleton)) && at.entity != at.first ? "a Singleton goes on itself only" : nullptr};
    }
};

/// An entity that was destroyed lingers with its `Cleanup` components, and nothing else.
struct CleanupRule : Rule {
    static Breach refuse(const auto& view, const Case& at) {
        if (view.lingers(at.first) || (at.is_pair() && view.lingers(at.second)))
            return {"one of them has been destroyed"};
        const bool strays = view.lingers(at.entity) && !outlives_destroy(at);
        return {strays ? "an entity that has been destroyed has Cleanup components, and no more" : nullptr};
    }
    static Breach refuse_adding(const State& state, const Case& at) {
        return {state.lingers(at.entity) ? "one of them has been destroyed" : nullptr};
    }
    static bool outlives_destroy(const Case& at) {
        return !at.is_pair() && (at.first == Destroyed.index || at.has(bit(Cleanup)));
    }
};

struct OneOfRule : Rule {
    static Breach refuse_adding(const State& state, const Case& at) {
        if (!at.is_pair() || !at.has(bit(OneOf))) return {};
        const Index parent = state.parent(at.second);
        const bool is_own_child = parent == at.first && state.owns({at.first, OneOf.index});
        if (is_own_child || (parent != 0 && state.owns({at.first, OneOf.index, parent}))) return {};
        const auto named = state.targets(at.first, OneOf.index);
        return {"the relation is OneOf, so the target must be a child of ", ErrorCode::constraint,
                named.empty() ? at.first : named[0].entity};
    }
};

struct FinalRule : Rule {
    static Breach refuse(const auto& view, const Case& at) {
        return {at.first == IsA.index && (view.traits(at.second) & bit(Final)) != 0 ? "the base is Final" : nullptr};
    }
    static Breach refuse_declaring(const State& state, Index entity, Traits gained) {
        const bool is_base = (gained & bit(Final)) != 0 && !state.sources(entity, IsA.index).empty();
        return {is_base ? "it is already a base" : nullptr};
    }
};

/// `Traversable` has this rule too.
struct AcyclicRule : Rule {
    static Breach refuse(const auto& view, const Case& at) {
        if (!at.is_pair() || !at.has(no_cycles) || !view.closes_cycle(at)) return {};
        return {"that would close a cycle, and the relation is acyclic", ErrorCode::cycle};
    }
};

struct SymmetricRule : Rule {
    /// Whether the pair is one of two ends, which come, go and are set together.
    static bool is_mirrored(const Case& at) { return at.is_pair() && at.second != at.entity && at.has(bit(Symmetric)); }

    static void bring_along(const State& /*state*/, const Case& at, auto& visit) {
        if (is_mirrored(at)) visit(at.reversed());
    }
    static Breach refuse_outcome(const auto& view, const Case& at) {
        return {is_mirrored(at) && !view.has(at.reversed()) ? "a Symmetric pair lacks its other end" : nullptr};
    }
};

struct ExclusiveRule : Rule {
    static constexpr char two_targets[] = "the relation is Exclusive, and there would be two targets";

    /// Whether a new pair takes the place of the one that its source has.
    static bool displaces(const Case& at) { return at.is_pair() && at.has(bit(Exclusive)); }
    /// The target of the pair that gives way to a new one, or 0.
    static Index displaced(const State& state, const Case& at) {
        const auto links = displaces(at) ? state.targets(at.entity, at.first) : std::span<const Link>{};
        return links.empty() || links[0].entity == at.second ? 0 : links[0].entity;
    }

    static Breach refuse_outcome(const auto& view, const Case& at) {
        const bool has_several = displaces(at) && view.target_count(at.entity, at.first) > 1;
        return {has_several ? two_targets : nullptr};
    }
};

struct WithRule : Rule {
    static void bring_along(const State& state, const Case& at, auto& visit) {
        if (!at.has(bit(With))) return;
        for (const Link& companion : state.targets(at.first, With.index)) {
            visit(Attachment{at.entity, companion.entity, at.second});
        }
    }
};

/// Asks each rule in turn, until one refuses.
template <class... Each>
struct RuleList {
    KITH_INLINE static Breach first_breach(auto ask) {
        Breach breach;
        static_cast<void>(((breach = ask(Each{})) || ...));
        return breach;
    }
    static void for_each(auto ask) { (ask(Each{}), ...); }
};

using Rules = RuleList<BuiltinRule, TargetRule, RelationshipRule, SingletonRule, CleanupRule, OneOfRule, AcyclicRule,
                       FinalRule, SymmetricRule, ExclusiveRule, WithRule>;

/// The traits whose rules bear on a component or tag. An id with none of them takes the fast paths.
inline constexpr Traits traits_of_ruled_tags = bit(Target, Relationship, Singleton, Cleanup, With);
/// The traits whose rules bring other ids along.
inline constexpr Traits traits_with_company = bit(Symmetric, With);

// ---- The questions ----

template <class View>
Case case_of(const View& view, Attachment at) {
    return {at, view.traits(at.first)};
}

/// Why the view's world cannot have an id, whether or not it has it yet.
template <class View>
Breach refuse(const View& view, const Case& at) {
    return Rules::first_breach([&](auto rule) { return rule.refuse(view, at); });
}

/// Why an edit cannot add it to the live world. What it brings along is not checked.
template <class View>
Breach refuse_adding(const View& view, const Case& at) {
    const Breach breach = refuse(view, at);
    return breach ? breach : Rules::first_breach([&](auto rule) { return rule.refuse_adding(view.before(), at); });
}

/// What is wrong with an id that the view's world has.
template <class View>
Breach refuse_outcome(const View& view, const Case& at) {
    const Breach breach = refuse(view, at);
    return breach ? breach : Rules::first_breach([&](auto rule) { return rule.refuse_outcome(view, at); });
}

/// Why an entity cannot have the traits `after`, of which `changed` are declared or withdrawn.
template <class View>
Breach refuse_traits(const View& view, Index entity, Traits after, Traits changed) {
    if (!view.is_new(entity) && !is_builtin(Entity{entity})) {
        const State& state = view.before();
        if ((changed & fixed_in_use) != 0 && state.storage().in_use(entity))
            return {"its traits are fixed, as it is in use"};
        const auto ask = [&](auto rule) { return rule.refuse_declaring(state, entity, after & changed); };
        if (const Breach breach = Rules::first_breach(ask)) return breach;
    }
    return {trait_conflict(after, view.type(entity))};
}

/// Calls `visit(Attachment)` for each id that comes with this one. Those may bring more.
void bring_along(const State& state, const Case& at, auto visit) {
    Rules::for_each([&](auto rule) { rule.bring_along(state, at, visit); });
}

}  // namespace rulebook
}  // namespace kith::detail
