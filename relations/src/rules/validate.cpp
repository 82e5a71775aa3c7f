// Checks that a world keeps its own rules.
#include "kith/relations/graph.hpp"
#include "rules.hpp"

namespace kith {
namespace detail {
namespace {

// Each check returns what is wrong, or null.

const char* check_owned(const State& state, const Step& step) {
    const Traits traits = step.record->traits;
    if ((traits & bit(Target)) != 0) return "it has a Target as an id";
    if ((traits & bit(Relationship)) != 0 && step.target == 0) return "it has a Relationship as a tag";
    if ((traits & bit(Singleton)) != 0 && step.entity != step.record->id) return "it has another entity's Singleton";
    if (state.lingers(step.entity) && step.record->id != Destroyed.index && (traits & bit(Cleanup)) == 0) {
        return "it is destroyed, and has more than Cleanup components";
    }
    if (step.target == 0) return nullptr;
    if ((traits & bit(Exclusive)) != 0 && step.record->relation->targets(step.entity).size() > 1) {
        return "it has two targets of an Exclusive relation";
    }
    if (step.is_mirrored() && !state.storage().has(step.target, step.record->id, step.entity)) {
        return "a Symmetric pair lacks its other end";
    }
    return step.record->id == IsA.index && (state.traits(step.target) & bit(Final)) != 0 ? "its base is Final"
                                                                                         : nullptr;
}

const char* check_entity(const State& state, Entity entity) {
    const Index index = entity.index;
    const char* fault = nullptr;
    Traits declared = 0;
    state.storage().each_id(index, [&](Index first, Index second) {
        declared |= trait_of(first, second);
        if (!fault) fault = check_owned(state, {index, state.storage().id(first), second});
    });
    if (fault) return fault;
    if (declared != state.traits(index)) return "its cached traits are stale";
    if (state.names().has(index) && state.names().find(state.parent(index), state.names().of(index)) != index) {
        return "it is not found by its name";
    }
    if (state.labels().find(state.storage().entities, state.labels().of(entity)) != entity)
        return "it is not found by its label";
    const IdRecord* record = state.storage().id(index);
    if (record && record->layout != layout_of(declared, record->layout.type))
        return "its storage does not suit its traits";
    return trait_conflict(declared, state.storage().type(index)).empty() ? nullptr : "its traits conflict";
}

}  // namespace
}  // namespace detail

Result<> World::validate() const {
    const detail::State& state = *state_;
    if (const std::string fault = state.storage().audit(); !fault.empty()) return Error{ErrorCode::invalid, fault};
    for (const detail::Index relation : state.storage().relations()) {
        if ((state.traits(relation) & detail::no_cycles) == 0 || Graph{*this, state.handle(relation)}.cycles().empty())
            continue;
        return detail::refusal(ErrorCode::cycle, "the acyclic relation '", state.names().of(relation), "' has a cycle");
    }
    for (const Entity entity : entities()) {
        if (const char* fault = detail::check_entity(state, entity)) {
            return detail::refusal(ErrorCode::invalid, state.quoted(entity.index), " is broken: ", fault);
        }
    }
    return {};
}

}  // namespace kith
