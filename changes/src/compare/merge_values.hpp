// The three-way merge of one value. Fields match by name, as a side may have changed the type.
#pragma once

#include <array>

#include "delta/fields.hpp"

namespace kith::detail::changes {

/// The places of the three worlds in an array.
enum Version : std::size_t { in_base, in_ours, in_theirs };

/// The value, or a part of it, in each world that has it. All have common handles.
using ThreeValues = std::array<Value, 3>;

/// An entity that the merge deletes counts as null. So a field that held one, and lost it for that reason, is no edit.
class ValueMerge {
public:
    /// Hears of each conflict.
    class Listener {
    public:
        [[nodiscard]] virtual bool is_deleted(Entity entity) const = 0;
        virtual void two_values(const FieldPath* field, const ThreeValues& leaves) = 0;
        virtual void refers_to_deleted(const FieldPath* field, Version side, Entity deleted) = 0;

    protected:
        ~Listener() = default;
    };

    explicit ValueMerge(Listener& listener) : listener_{listener} {}

    /// Gives each leaf of `merged` the value of the side that changed it. One that no side has is left as it is.
    void merge(Value merged, const ThreeValues& values, const FieldPath* path = nullptr);
    /// Whether a side has changed any leaf that it has in common with the base.
    [[nodiscard]] bool is_rewritten(Value base, Value side);

    /// For values that need last only as long as this does.
    ValueStore scratch;

private:
    void merge_leaf(Value merged, const ThreeValues& leaves, const FieldPath* path);
    void check_references(const ThreeValues& leaves, const FieldPath* path);
    [[nodiscard]] bool is_same(Value a, Value b);
    [[nodiscard]] Value without_deleted(Value value, const Type& type);

    Listener& listener_;
};

}  // namespace kith::detail::changes
