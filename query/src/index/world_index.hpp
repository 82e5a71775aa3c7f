// What value and spatial indexes share: how they keep up with the world.
#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "index/index_list.hpp"
#include "index/indexed_values.hpp"
#include "kith/query/detail/indexed_member.hpp"
#include "resolve/values.hpp"

namespace kith::detail::engine {

/// The part of a component's value that is indexed.
struct IndexedField {
    /// The field that text such as `Health.value` names, or a whole component.
    static Result<IndexedField> parse(const State& state, std::string_view text);
    static IndexedField of(State& state, const IndexedMember& member);

    /// Where it lies in values of this type, or an error. The type of a component that was defined at run time can be
    /// replaced by one with another layout, so an index asks again whenever it is rebuilt.
    [[nodiscard]] Result<Place> place_in(const Type& type) const;
    /// The place in the component's present type, or why no index can be made now.
    [[nodiscard]] Result<Place> place_for_new_index(const State& state) const;
    /// For messages: in quotes.
    [[nodiscard]] std::string quoted(const State& state) const;

    Entity component;
    /// Such as `at.x`; empty for the whole value.
    std::string path = {};
    /// For a member of a C++ type, which need not be reflected: this takes the place of `path`, for as long as the
    /// component has the type `whole`.
    Place member = {};
    const Type* whole = nullptr;
};

/// Edits never hear of an index. The first lookup after them catches up, and others that come meanwhile wait for it.
///
/// Inside a loop that writes the component, values change without notice. An index catches up at the first lookup in
/// such a loop and not again until it ends, so that what it answers does not depend on how the loop is cut into blocks.
class WorldIndex {
public:
    enum class Kind : std::uint8_t { keys, points };

    WorldIndex(const WorldIndex&) = delete;
    WorldIndex& operator=(const WorldIndex&) = delete;
    virtual ~WorldIndex();

    [[nodiscard]] Kind kind() const { return kind_; }
    [[nodiscard]] const State& state() const { return state_; }
    [[nodiscard]] const IndexedField& field() const { return field_; }

    /// With that of its twin, as it is now: it does not catch up.
    [[nodiscard]] MemoryUse memory_use();

    /// Every lookup starts with this, unless the index `is_ready`.
    void refresh();
    [[nodiscard]] KITH_INLINE bool is_ready() const { return is_fresh() && !checks_access(); }
    /// Whether a query can trust it as it is.
    [[nodiscard]] KITH_INLINE bool is_exact() const { return is_fresh() && !writes_.has_open_loop(); }
    /// For a query that could scan this many rows instead: makes it exact, unless that is impossible or does not pay.
    [[nodiscard]] bool catch_up_if_it_pays(std::size_t rows);

    /// An index of the same class on the hidden entities. Only queries ask it, and it is empty until one does.
    [[nodiscard]] WorldIndex& twin() const { return *twin_; }

protected:
    /// Prices are in the time that a query takes to scan one row.
    using Price = std::uint64_t;

    WorldIndex(Kind kind, State& state, IndexedField field, Visibility visibility, Price price_of_touch);
    /// Fills a new index of the shown entities, and lets queries find it.
    void start(State& world_state, std::unique_ptr<WorldIndex> twin);

    /// Looks at these values again.
    virtual void update(std::span<const Touched> touched) = 0;
    /// Looks at all values again, whose type may be another, and returns what that cost.
    virtual Price rebuild() = 0;
    /// Drops everything, after memory has run out in one of those.
    virtual void clear() = 0;
    /// It costs no step for each value.
    [[nodiscard]] virtual MemoryUse memory_use_of_entries() const = 0;
    [[nodiscard]] Allocator* allocator() const { return state_.storage().allocator(); }

    IndexedValues values_;

private:
    /// What the index has yet to look at.
    enum class Backlog : std::uint8_t {
        touched,
        everything,
        damage,  ///< Memory ran out while it was catching up.
    };

    // Both parts only grow.
    [[nodiscard]] std::uint64_t version() const { return state_.storage().edits() + writes_.end(); }
    [[nodiscard]] bool is_fresh() const { return fresh_at_.load(std::memory_order_acquire) == version(); }
    // As for `World::get`, a debug build lets a running schedule see the read.
    [[nodiscard]] bool checks_access() const {
#ifdef NDEBUG
        return false;
#else
        return state_.runs_systems();
#endif
    }
    void catch_up();
    // These two need the mutex.
    void take_in_changes();
    void apply_changes();

    const State& state_;
    const WriteLog& writes_;
    std::atomic<std::uint64_t> fresh_at_ = 0;   // a version
    std::atomic<std::uint64_t> frozen_in_ = 0;  // a loop

    Kind kind_;
    IndexedField field_;
    std::unique_ptr<WorldIndex> twin_;
    std::shared_ptr<IndexList> list_;  // null for a twin

    std::mutex catching_up_;
    std::vector<Touched> touched_;
    Backlog backlog_ = Backlog::touched;

    Price price_of_touch_;
    Price price_of_rebuild_ = 0;  // that of the last
    Price spent_on_scans_ = 0;    // since it was last fresh
};

}  // namespace kith::detail::engine
