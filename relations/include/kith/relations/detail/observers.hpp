// The observers of a world, found by trigger and id.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "kith/core/detail/index_map.hpp"
#include "kith/relations/builtins.hpp"
#include "kith/relations/event.hpp"

namespace kith::detail {

// Triggers for other modules, which `World::observe` accepts like the public ones.

/// The id was added, set, removed or toggled on an entity that is still alive, and the whole edit is done.
inline constexpr Trigger after_edit{4};
/// The entity is about to be destroyed, or the world to end. Observe it with the id `Any`.
inline constexpr Trigger before_destroy{5};
/// A snapshot was restored. Observe it with the id `Any`; the event has no entity.
inline constexpr Trigger after_restore{6};

class Observers {
public:
    [[nodiscard]] bool empty() const { return by_id_.empty(); }
    /// Whether anyone may want to hear of edits to ids that start with this entity.
    [[nodiscard]] bool watches(Index first) const {
        return KITH_UNLIKELY(!empty()) && (watched_.get(first) != 0 || watched_.get(Any.index) != 0);
    }

    ObserverId add(Trigger trigger, Id id, Callback<void(const Event&)> callback, ObserveOptions options);
    void remove(ObserverId id);
    /// Calls those that match, in the order of registration. They may add and remove observers.
    void dispatch(const Event& event) const;

private:
    struct Observer {
        ObserverId number;
        Trigger trigger;
        Id id;
        Entity only;
        Callback<void(const Event&)> callback;
        bool removed = false;
    };
    using Key = std::tuple<Trigger, Id, Entity>;

    std::map<ObserverId, std::shared_ptr<Observer>> by_id_;
    std::map<Key, std::vector<std::shared_ptr<Observer>>> by_key_;
    IndexMap<std::uint32_t> watched_;  // observers of edits, by the first half of their id
    std::uint64_t next_number_ = 1;
};

}  // namespace kith::detail
