// The inside of a watch.
//
//     change log ──► ChangeTracer ──► slices ──► SlicedRows ──► Answer ──► entered, left
//     written values     │                                        ▲
//                        └── "any row" ──► a whole run ───────────┘
#pragma once

#include <memory>

#include "kith/query/detail/rewinding.hpp"
#include "query_state.hpp"
#include "watch/change_tracer.hpp"
#include "watch/sliced_rows.hpp"

namespace kith::detail::engine::watching {

class WatchState final : public SnapshotPart {
public:
    explicit WatchState(QueryBase query);

    [[nodiscard]] const QueryBase& query() const { return query_; }
    /// For changing it. The next poll starts over.
    QueryBase& query_to_change() {
        must_start_over_ = true;
        return query_;
    }
    [[nodiscard]] const Answer& answer() const { return answer_; }

    Result<WatchChanges> poll(const Budget& budget);
    void forget_reports() { start_ = no_rows(); }
    [[nodiscard]] ReportedRows reported() const;
    void take_as_reported(ReportedRows rows) { start_ = std::move(rows); }
    [[nodiscard]] WatchExplanation explain() const;

    [[nodiscard]] const void* kind() const override;
    [[nodiscard]] std::shared_ptr<const void> save() const override { return reported(); }
    void restore(const void* saved) override;

private:
    [[nodiscard]] Reads present_reads() const;
    /// Makes the answer's rows those of the world as it is.
    Result<> update(const Budget& budget);
    /// False if that would cost more than a whole run.
    Result<bool> update_slices(const Budget& budget);
    Result<> run_whole(const Budget& budget);
    void run_query(Meter& meter);

    QueryBase query_;
    QueryState& inside_;
    const State& state_;
    Upkeep upkeep_;
    ChangeTracer tracer_;
    Answer answer_;
    std::optional<SlicedRows> sliced_;

    /// Set while an update is going on, and so after one that failed.
    bool must_start_over_ = true;
    /// If set, the next poll takes these as the rows that it last reported.
    ReportedRows start_;
    /// The rows that the answer has reported, for as long as a snapshot or a history holds a copy of them.
    mutable std::weak_ptr<const SavedRows> last_copy_;
    /// The work of the last whole run, in the steps of a `Budget`.
    std::uint64_t whole_steps_ = 0;
    std::vector<Slice> slices_;
    PackedRow packed_{answer_.shape()};
    std::uint64_t whole_runs_ = 0;
    std::uint64_t slices_found_ = 0;
};

/// What an edit of each thing leads to, in words.
WatchExplanation describe_reads(const State& state, const Resolved& query, const Reads& reads, const Upkeep& upkeep);

}  // namespace kith::detail::engine::watching
