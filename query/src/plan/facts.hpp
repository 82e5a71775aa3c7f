// All that a plan assumed about the world.
#pragma once

#include <cstdint>
#include <vector>

#include "kith/relations/detail/state.hpp"

namespace kith::detail::engine {

/// Planning reads the world through this alone. So while every fact holds, planning anew would give the same plan, and
/// the order of rows depends on the world's state, never on its history.
class Facts {
public:
    explicit Facts(const State& state) : state_{&state} {}

    bool alive(Entity entity) { return ask(Kind::alive, entity.index, entity.generation) != 0; }
    Traits traits(Index id) { return ask(Kind::traits, id); }
    const Type* type(Index id, bool pair) {
        ask(Kind::type, id);
        return state_->storage().type(id, pair ? 1 : 0);
    }
    bool has_subtypes(Index id) { return ask(Kind::subtyped, id) != 0; }
    bool has_instances() { return ask(Kind::related, IsA.index) != 0; }
    bool ordered(Index entity) { return ask(Kind::ordered, entity) != 0; }
    /// Whether any entity is `Ordered`.
    bool any_ordered() { return ask(Kind::any_ordered, 0) != 0; }

    // Counts, rounded to a power of two.
    double entities() { return count(Kind::entities); }
    double holders(Index id) { return count(Kind::holders, id); }
    double pairs(Index relation) { return count(Kind::pairs, relation); }
    /// The sources of a target; for 0, of the whole relation.
    double sources(Index relation, Index target) { return count(Kind::sources, relation, target); }
    /// The targets of a source; for 0, of the whole relation.
    double targets(Index relation, Index source) { return count(Kind::targets, relation, source); }

    /// For a plan that had no choice to make.
    void forget_counts() { counts_.clear(); }
    /// Whether lowering would still give the same goals.
    [[nodiscard]] bool traits_still_hold();
    /// Whether the planner would still choose the same order of steps.
    [[nodiscard]] bool counts_still_hold();

    /// What the `Sampler` found, if it was asked. Values change without an edit, so `samples_still_hold` checks these.
    std::vector<double> sampled_shares;

private:
    enum class Kind : std::uint8_t {
        alive,
        traits,
        type,
        subtyped,
        related,
        ordered,
        any_ordered,
        entities,
        holders,
        pairs,
        sources,
        targets,
    };
    struct Fact {
        Kind kind;
        Index first;
        std::uint32_t second;
        std::uint64_t value;
        /// For a count: the storage's edit count up to which it cannot have changed enough to round differently.
        std::uint64_t safe_until = 0;
    };

    /// Each of these answers a question, and remembers that it was asked.
    std::uint64_t ask(Kind kind, Index first, std::uint32_t second = 0);
    double count(Kind kind, Index first = 0, Index second = 0);
    /// Exact, for a count.
    [[nodiscard]] std::uint64_t evaluate(const Fact& fact) const;

    const State* state_;
    std::vector<Fact> facts_;  // an entity's `alive` comes before all else about it
    std::vector<Fact> counts_;
    // The storage's schema version when each list was last checked.
    std::uint64_t traits_schema_ = 0;
    std::uint64_t counts_schema_ = 0;
};

/// How many entities own a component or tag.
std::size_t holder_count(const Storage& storage, Index id);

}  // namespace kith::detail::engine
