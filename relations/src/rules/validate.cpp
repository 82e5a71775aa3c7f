// Checks that a world keeps the rules that its edits are held to, and that what it caches is right.
#include "checked_edits.hpp"
#include "kith/relations/graph.hpp"

namespace kith {
namespace detail {
namespace {

// A search for each pair would cost the square of a long chain, so `validate` looks for cycles once, beforehand.
struct WorldWithoutCycles : LiveView {
    using LiveView::LiveView;

    [[nodiscard]] static bool closes_cycle(Attachment /*at*/) { return false; }
};

// What is wrong, or null.
const char* check_entity(const State& state, Entity entity) {
    const WorldWithoutCycles view{state};
    const Index index = entity.index;
    Breach breach;
    Traits declared = 0;
    state.storage().each_id(index, [&](Index first, Index second) {
        declared |= trait_of(first, second);
        if (!breach) breach = rulebook::refuse_outcome(view, case_of(state, {index, first, second}));
    });
    if (breach) return breach.why;
    if (declared != state.traits(index)) return "its cached traits are stale";
    if (state.names().has(index) && state.names().find(state.parent(index), state.names().of(index)) != index) {
        return "it is not found by its name";
    }
    if (state.labels().find(state.storage().entities, state.labels().of(entity)) != entity) {
        return "it is not found by its label";
    }
    const IdRecord* record = state.storage().id(index);
    if (record && record->layout != layout_of(declared, record->layout.type)) {
        return "its storage does not suit its traits";
    }
    return rulebook::refuse_traits(view, index, declared, 0).why;
}

}  // namespace
}  // namespace detail

Result<> World::validate() const {
    const detail::State& state = *state_;
    KITH_TRY(state.check_whole());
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
