// Finds the values that expressions read, and that rows are ordered by.
#pragma once

#include "run/holder_search.hpp"

namespace kith::detail::engine {

/// It finds a value as a term would: one that is switched off is absent, and it may be inherited.
class ValueFinder {
public:
    ValueFinder(const Storage& storage, Index component, bool inherits)
        : storage_{storage}, component_{component}, inherits_{inherits}, bases_{storage, IsA.index} {
        bases_.forget();
    }

    /// Call it before a search if the world may have been edited since the last.
    void refresh() {
        enter(nullptr);
        if (inherits_ && std::exchange(edits_, storage_.edits()) != storage_.edits()) bases_.forget();
    }

    /// The value of the component, or with a `target` other than 0 that of the pair. Null if there is none, or no
    /// source.
    KITH_INLINE const void* find(Index source, Index target) {
        // Neighbouring rows mostly share a table.
        const Location at = storage_.locate(source);
        if (at.table != table_) enter(at.table);
        return KITH_LIKELY(column_ && target == 0) ? column_->at(at.row) : search(source, target);
    }

private:
    void enter(const Table* table) {
        table_ = table;
        column_ = table ? table->find(component_) : nullptr;
        if (column_ && column_->enabled) column_ = nullptr;
    }

    KITH_NOINLINE const void* search(Index source, Index target) {
        if (source == 0) return nullptr;
        const auto holder = [&](Index entity) {
            const bool has =
                target != 0 ? storage_.has(entity, component_, target) : storage_.enabled(entity, component_);
            return has ? entity : 0;
        };
        if (std::exchange(target_, target) != target) bases_.forget();
        if (holder(source) == 0) source = inherits_ ? bases_.above(source, unlimited_, holder) : 0;
        return source != 0 ? storage_.value(source, component_, target) : nullptr;
    }

    const Storage& storage_;
    Index component_;
    bool inherits_;
    const Table* table_ = nullptr;
    const Column* column_ = nullptr;  // of that table, if every row has its value there
    Index target_ = 0;
    std::uint64_t edits_ = 0;
    HolderSearch bases_;
    Meter unlimited_;
};

}  // namespace kith::detail::engine
