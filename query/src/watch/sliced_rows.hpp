// The matches of a query's terms, of which any slice can be found again, and what each of them adds to the answer.
//
// It runs a query of its own: the same terms and `where`s, and a `select` of all that it must know of a match.
//
//     (OwnedBy, $f) |> count, sum Health.value by $f
//     (OwnedBy, $f) |> select $this, $f,    $f,    1, Health.value
//                             variables     keys   what each aggregate takes
//
// For the slices of `$this`, it runs that with `$this` given, for all their entities in one batch.
#pragma once

#include <list>
#include <memory>
#include <optional>

#include "prepared_plan.hpp"
#include "watch/matches.hpp"
#include "watch/totals.hpp"

namespace kith::detail::engine::watching {

/// After a call that was stopped or ran out of memory, only `find_all` makes it right again.
class SlicedRows final : private Consumer {
public:
    /// It holds while the query's bindings, the types of its parameters and fields, and the anchors stay the same.
    SlicedRows(const State& state, const Resolved& query, std::span<const Entity> bound,
               std::span<const Variable> anchors, Answer& answer);

    [[nodiscard]] std::size_t size() const { return matches_.size(); }

    void find_all(Meter& meter);
    /// The slices are sorted.
    void find_again(std::span<const Slice> slices, Meter& meter);

private:
    /// The query with some anchors given, and its plan, which points at it.
    struct Variant {
        Resolved query;
        std::shared_ptr<PreparedPlan> prepared;
    };
    /// A `Scalar` that is no string, in half the room.
    struct Addend {
        Scalar::Kind kind;
        std::uint64_t bits;
    };

    void replace(std::span<const Slice> slices, Meter& meter);
    void run(std::span<const Variable> given, Meter& meter);
    bool take(const Batch& batch) override;
    void add(Matches::Number match, std::span<const Values* const> cells, std::size_t row);
    void remove(Matches::Number match);

    const State& state_;
    const Resolved& query_;
    std::vector<Entity> bound_;
    std::vector<Variable> anchors_;
    Answer& answer_;

    /// The stage that makes the answer's columns, or null.
    const Stage* last_ = nullptr;
    std::list<Variant> variants_;  // the first has nothing given
    std::size_t variable_cells_ = 0;
    std::vector<std::size_t> anchor_cells_;

    Matches matches_;
    std::optional<Totals> totals_;
    /// By match: its row of the answer, or its group and what it added there.
    FlatArray<std::uint32_t> outcomes_;
    FlatArray<Addend> addends_;

    // Of the run that is going on.
    const Plan* plan_ = nullptr;
    std::array<std::vector<Index>, 2> given_;
    std::vector<Index> anchor_entities_;
    std::vector<Scalar> values_;
    PackedRow row_{{}};
};

}  // namespace kith::detail::engine::watching
