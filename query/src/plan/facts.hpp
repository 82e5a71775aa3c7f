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
    const Type* type(Index id, bool pair) { return ask(Kind::type, id), state_->storage().type(id, pair ? 1 : 0); }
    bool has_subtypes(Index id) { return ask(Kind::subtyped, id) != 0; }
    bool has_instances() { return ask(Kind::related, IsA.index) != 0; }
    /// Whether the entity is `Ordered`; for 0, whether any is.
    bool ordered(Index entity) { return ask(Kind::ordered, entity) != 0; }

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
    [[nodiscard]] bool still_hold() const;

private:
    enum class Kind : std::uint8_t {
        alive,
        traits,
        type,
        subtyped,
        related,
        ordered,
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
    };

    std::uint64_t ask(Kind kind, Index first, std::uint32_t second = 0) { return note(facts_, {kind, first, second}); }
    double count(Kind kind, Index first = 0, Index second = 0) {
        return static_cast<double>(note(counts_, {kind, first, second}));
    }
    std::uint64_t note(std::vector<Fact>& list, Fact fact);
    [[nodiscard]] std::uint64_t evaluate(const Fact& fact) const;

    const State* state_;
    std::vector<Fact> facts_;  // an entity's `alive` comes before all else about it
    std::vector<Fact> counts_;
};

/// How many entities own a component or tag.
std::size_t holder_count(const Storage& storage, Index id);

}  // namespace kith::detail::engine
