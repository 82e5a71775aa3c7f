// The observers of a world, found by trigger and id.
#pragma once

#include <array>
#include <cstdint>

#include "kith/core/detail/allocated.hpp"
#include "kith/core/detail/attention.hpp"
#include "kith/core/detail/flat_map.hpp"
#include "kith/relations/builtins.hpp"
#include "kith/relations/event.hpp"

namespace kith::detail {

// Triggers for other modules, which `World::observe` accepts like the public ones.

/// The id was added, set, removed or toggled on an entity that is still alive, and the whole edit is done.
inline constexpr Trigger after_edit{4};
/// The entity is about to be destroyed, or the world to end. Observe it with the id `Any`.
inline constexpr Trigger before_destroy{5};
/// It never fires: such an observer only keeps its callback until it is ended.
inline constexpr Trigger never{6};
/// The entity is new, and the whole edit is done. Observe it with the id `Any`.
inline constexpr Trigger after_create{7};

constexpr Attention attention_of(Trigger trigger) {
    return static_cast<Attention>(1U << static_cast<unsigned>(trigger));
}

/// Adding and ending an observer take constant time, and an event costs only the observers that hear it.
class Observers {
public:
    explicit Observers(Allocator* allocator) : by_number_{allocator}, first_by_key_{allocator}, by_first_{allocator} {}
    Observers(const Observers&) = delete;
    Observers& operator=(const Observers&) = delete;
    ~Observers() { clear(); }

    [[nodiscard]] std::size_t size() const { return by_number_.size(); }
    /// The triggers that are observed for the ids that start with this entity, which may be `Any`.
    [[nodiscard]] Attention triggers(Entity first) const;
    /// Whether any observer has one of these triggers.
    [[nodiscard]] bool any_of(Attention triggers) const { return (all_triggers_ & triggers) != 0; }
    /// The bits, as in a table's signature, of the ids whose removal is observed.
    [[nodiscard]] std::uint64_t removal_signature() const { return removal_signature_; }

    ObserverId add(Trigger trigger, Id id, Callback<void(const Event&)> callback, ObserveOptions options);
    /// Ends an observer. Returns the first half of its id, or null if it had ended already.
    Entity remove(ObserverId number);
    /// The number that the next observer gets.
    [[nodiscard]] ObserverId next_number() const { return ObserverId{next_number_}; }
    /// Visits those that a user holds the number of, in no particular order, with the binary of their function.
    void each_of_users(FunctionRef<void(ObserverId, const void* binary)> visit) const;
    /// For an observer of kith's own that holds a user's function.
    void set_binary(ObserverId number, const void* binary);
    /// The observers that name an entity of which `is_gone` holds, in their id or as their only one.
    void find_orphans(FunctionRef<bool(Entity)> is_gone, FlatArray<ObserverId>& out) const;
    void shrink();
    void clear() noexcept;

    /// Calls those that match, in the order of registration. They may add and remove observers.
    void dispatch(const Event& event);

private:
    static constexpr std::size_t trigger_count = 8;

    struct Key {
        Trigger trigger;
        Id id;
        Entity only;

        [[nodiscard]] std::uint64_t hash() const;
        friend bool operator==(const Key&, const Key&) = default;
    };
    // Those of one key are in a list, oldest first. The `previous` of the first is the last.
    struct Observer : Allocated {
        ObserverId number;
        Key key;
        Callback<void(const Event&)> callback;
        const void* binary = binary_of(callback);
        Observer* previous = nullptr;
        Observer* next = nullptr;
        bool has_ended = false;
        Observer* next_ended = nullptr;
    };
    using Counts = std::array<std::uint32_t, trigger_count>;

    [[nodiscard]] Observer** first_of(const Key& key) const;
    void count(const Key& key, int change);
    void dispatch_to_several(const Event& event);
    void delete_ended() noexcept;

    FlatMap<std::uint64_t, Observer*> by_number_;
    FlatMap<std::uint64_t, Observer*> first_by_key_;
    FlatMap<std::uint64_t, Counts> by_first_;  // the bits of the first half of their id
    Counts totals_{};
    Attention all_triggers_ = 0;
    Counts broad_{};  // those with a wildcard or with an only entity
    std::array<std::uint32_t, 64> removals_by_bit_{};
    std::uint64_t removal_signature_ = 0;
    Observer* ended_ = nullptr;  // still in their lists, as a dispatch may be walking those
    std::uint32_t dispatching_ = 0;
    std::uint64_t next_number_ = 1;
};

}  // namespace kith::detail
