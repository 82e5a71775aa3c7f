// The values that an index holds, and which of them have changed.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "kith/relations/detail/state.hpp"
#include "run/holder_search.hpp"

namespace kith::detail::engine {

/// Values that lie a fixed distance apart: those of some entities, or of their pairs with one target.
struct ValueRun {
    std::span<const Index> entities;
    Index target;
    const void* first;
    std::size_t stride;

    [[nodiscard]] const void* at(std::size_t i) const { return at_offset(first, i * stride); }
};

/// Entities that are `Prefab` or `Disabled` are hidden from a query's `$this`, but not from its other variables.
enum class Visibility : std::uint8_t { shown, hidden };

/// A component's values as a query's term sees them, on the entities of one visibility. One that is switched off is
/// absent, and an instance has its base's if the component is inherited.
class IndexedValues {
public:
    enum class Pairs : std::uint8_t { left_out, included };

    IndexedValues(State& state, Entity component, Pairs pairs, Visibility visibility);

    [[nodiscard]] const WriteLog& writes() const { return own_.writes(); }
    /// Null while the component is dead, or has no values.
    [[nodiscard]] const Type* type() const { return record_ ? record_->layout.type : nullptr; }

    /// Appends the values that may have come, gone or changed since the last pull. False if all may have.
    /// The other calls are valid from a pull until the next edit.
    [[nodiscard]] bool pull(std::vector<Touched>& out);
    /// Null if there is no such value. The entity may be dead.
    [[nodiscard]] const void* find(Touched value) {
        if (KITH_UNLIKELY(value.entity >= storage_.entities.span())) return nullptr;  // a restore has taken its slot
        const Location at = storage_.locate(value.entity);
        if (at.table != table_) enter(at.table);
        return KITH_LIKELY(column_ && value.target == 0) ? column_->at(at.row) : search(value);
    }
    /// Visits each value once.
    void each_run(FunctionRef<void(const ValueRun&)> visit);

private:
    [[nodiscard]] bool pull_entities(std::vector<Index>& out);
    void add_instances(std::span<const Touched> touched, std::vector<Index>& entities) const;
    void list_values(Index entity, std::vector<Touched>& out);
    void list_inherited_pairs(Index entity, std::vector<Touched>& out);
    [[nodiscard]] std::vector<Touched> values_outside_columns();

    [[nodiscard]] bool covers(const Table& table) const;
    void enter(const Table* table);
    [[nodiscard]] const void* search(Touched value);
    [[nodiscard]] const Relation* pairs() const;

    const State& state_;
    const Storage& storage_;
    Pairs pairs_;
    Visibility visibility_;
    ValueCursor own_;
    ValueCursor prefabs_;
    ValueCursor disabled_;
    ValueCursor bases_;

    // As of the last pull.
    const IdRecord* record_ = nullptr;
    const Type* type_ = nullptr;
    bool inherits_ = false;
    /// Once an instance has lost its base, nothing else tells which pairs it had through it.
    std::set<Touched> inherited_pairs_;

    const Table* table_ = nullptr;    // of the last `find`
    const Column* column_ = nullptr;  // if every row of that table has its value there
    HolderSearch base_search_;
    Index sought_target_ = 0;
    Meter unlimited_;
    ScratchShelf scratch_;
};

}  // namespace kith::detail::engine
