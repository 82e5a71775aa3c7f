// Answers `NetId.value == @id` straight from an index.
#pragma once

#include <optional>

#include "index/index_list.hpp"
#include "plan/plan.hpp"

namespace kith::detail::engine {

class KeyIndex;

/// For a plan that only scans tables for `$this` and tests one of its fields against a parameter. If at most one entity
/// has the key there is no order to restore and no value to test again, so the steps need not run.
class KeyShortcut {
public:
    explicit KeyShortcut(const Plan& plan) : plan_{plan} {}

    /// The `$this` of the plan's only row, or 0 if it has none. Nothing if the steps must run.
    [[nodiscard]] KITH_INLINE std::optional<Index> only_row() {
        const IndexList* list = IndexList::of(plan_.state);
        if (KITH_LIKELY(!list)) return {};
        if (KITH_UNLIKELY(list->version != version_)) find_index(list->version);
        return index_ ? look_up() : std::nullopt;
    }

private:
    void find_index(std::uint64_t version);
    [[nodiscard]] std::optional<Index> look_up() const;

    const Plan& plan_;
    std::uint64_t version_ = 0;  // of the world's list of indexes
    KeyIndex* index_ = nullptr;
    const Bound* parameter_ = nullptr;
    std::uint32_t parameter_number_ = 0;
    /// Null if every entity of the index passes it.
    const TableFilter* filter_ = nullptr;
};

}  // namespace kith::detail::engine
