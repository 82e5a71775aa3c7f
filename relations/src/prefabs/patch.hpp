// The difference between two blueprints of one prefab, and how an instance takes it.
//
// It is a merge of three: the old blueprint, the new one and the instance.
//
//     old prefab   Health {value 100, max 100}   Speed 3   Turret   Flag
//     new prefab   Health {value 150, max 150}             Turret          Radar
//     instance     Health {value 40,  max 100}   Speed 3            Flag
//     afterwards   Health {value 40,  max 150}                             Radar
#pragma once

#include <span>
#include <vector>

#include "kith/relations/detail/blueprint.hpp"
#include "kith/relations/detail/state.hpp"
#include "prefabs/fields.hpp"

namespace kith::detail::prefabs {

/// For each part of a new blueprint, the part of the old one that it was; or `no_part`.
using Origins = std::vector<std::size_t>;

/// A part is the same as long as its original is the same entity, or else has the same path.
[[nodiscard]] Origins trace_origins(const Blueprint& before, const Blueprint& after);

/// Gives an entity a gift that it lacks. A pair is left out if it would displace another, or if the rules refuse it.
Result<> give(State& state, Entity entity, const Blueprint& blueprint, const Gift& gift, const Copies& copies);

class Patch {
public:
    /// The blueprints must outlive it.
    Patch(const Blueprint& before, const Blueprint& after, Origins origins);

    /// Edits the instances, and does not call `finish`. An error leaves them half done. `made` has the entities that
    /// were made along with the prefab's changes: one of them that is like a new unnamed part serves as its copy.
    Result<> apply(State& state, std::span<const Index> instances, const IndexSet& made = {}) const;

private:
    class Application;

    /// What happens to one id of a part that both blueprints have.
    struct IdChange {
        enum class Kind { gain, loss, retarget, edit };

        Kind kind;
        std::size_t part;  // of the new blueprint
        const Gift* before;
        const Gift* after;
        bool changes_value = false;
        std::vector<Leaf> leaves = {};  // those that the value changes in
    };
    /// A new order of the parts that are sources of an `Ordered` part. All are numbered as in the new blueprint.
    struct OrderChange {
        std::size_t part;
        Entity relation;
        std::vector<std::size_t> before;
        std::vector<std::size_t> after;
    };

    [[nodiscard]] bool has_moved(std::size_t part) const;
    void compare_ids(std::size_t part);
    void compare_values(IdChange change);
    void compare_orders(std::size_t part);
    [[nodiscard]] bool only_writes_bytes(const State& state) const;
    void write_bytes(State& state, std::span<const Index> instances) const;

    const Blueprint& before_;
    const Blueprint& after_;
    Origins origins_;
    std::vector<std::size_t> successors_;  // for each old part, the new one that it is; or `no_part`
    bool changes_parts_ = false;           // some come, go, move or are renamed
    std::vector<IdChange> id_changes_;
    std::vector<OrderChange> order_changes_;
};

}  // namespace kith::detail::prefabs
