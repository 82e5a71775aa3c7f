// Lets a step that lists entities ask the world's indexes which of them can pass later tests: see lookups.hpp.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "index/index_list.hpp"
#include "run/node.hpp"

namespace kith::detail::engine {

/// In a world without indexes it costs one load for each batch.
class Shortlister {
public:
    Shortlister(const RunContext& run, const Step& step);
    ~Shortlister();

    /// Whether there is an index on anything that the step's entities are tested for.
    [[nodiscard]] KITH_INLINE bool has_index() {
        const IndexList* list = IndexList::of(run_.plan.state);
        if (KITH_LIKELY(!list)) return false;
        if (KITH_UNLIKELY(list->version != version_)) find_indexes(list->version);
        return probes_ != nullptr || run_.shortlist.step == &step_;
    }

    /// For one row of the step's input: every entity that can pass, and perhaps others, in no order and perhaps twice.
    /// Nothing if it is better to list all, whose number `listed` gives. Valid until the next call.
    [[nodiscard]] std::optional<std::span<const Index>> find(const Batch& in, std::size_t row,
                                                             FunctionRef<std::size_t()> listed);

    /// For a hash join, in place of running its body for all: a shortlist with which that finds every match of this
    /// batch. Nothing once the run has needed so many that one whole table is cheaper.
    [[nodiscard]] std::optional<Shortlist> find_for_join(const Batch& in);

    /// Such as ", through the index on 'Health.value'"; empty if the step has none to ask.
    [[nodiscard]] static std::string describe(const Plan& plan, const Step& step);

private:
    class Probes;

    void find_indexes(std::uint64_t version);

    const RunContext& run_;
    const Step& step_;
    std::uint64_t version_ = 0;  // of the world's list of indexes
    std::unique_ptr<Probes> probes_;

    std::vector<Index> for_join_;
    std::uint64_t join_run_ = 0;
    std::size_t spent_in_join_run_ = 0;
};

}  // namespace kith::detail::engine
