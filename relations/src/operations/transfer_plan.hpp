// Works out what a transfer will do, and whether it may, without changing either world.
#pragma once

#include <optional>
#include <vector>

#include "checked_edits.hpp"

namespace kith::detail {

/// Indexes are the source's, unless a name says otherwise.
class TransferPlan {
public:
    TransferPlan(const State& from, const State& to, Index parent_there)
        : from_{from}, to_{to}, parent_there_{parent_there} {}

    /// Chooses a subtree to move.
    Result<> select(Index root);
    /// Chooses all that can move.
    void select_all();
    /// Finds the definitions to declare, and refuses whatever the destination could not take.
    Result<> check();

    /// Parents come before their children, and siblings in their order.
    [[nodiscard]] const std::vector<Index>& moving() const { return moving_; }
    [[nodiscard]] bool moves(Index entity) const { return moves_.contains(entity); }
    /// The definitions that the destination lacks, ancestors first.
    [[nodiscard]] const std::vector<Index>& missing() const { return missing_; }
    /// Whether a C++ type is among them.
    [[nodiscard]] bool declares_a_type() const { return declares_a_type_; }
    /// Whether a moving entity goes under the parent that the caller chose, instead of its own.
    [[nodiscard]] bool is_root(Index entity) const { return entity == root_ || from_.parent(entity) == 0; }
    /// What the destination has for an entity that stays, or 0. The answer is remembered.
    Index match(Index entity);
    /// Asks again, as the destination may have gained it.
    Index match_anew(Index entity);
    void forget_matches() { matches_ = {}; }

private:
    static constexpr std::uint32_t no_path = ~0U;

    [[nodiscard]] bool defines_an_id(Index entity) const;
    bool is_own_definition(Index entity);
    bool is_definition(Index entity);
    void find_all_definitions();
    std::uint32_t path_length(Index entity);
    bool has_path(Index entity) { return path_length(entity) != no_path; }
    [[nodiscard]] bool is_bare(Index entity) const;
    void add(Index entity);

    Result<> require(Index definition);
    Result<> check_agreement(Index id, Index id_there);
    Result<> check_id(Index entity, Index first, Index second);
    Index planned(Index entity);
    Result<> check_pairs_to_matches();
    Result<> check_place(Index entity);
    [[nodiscard]] Result<> check_users(Index id) const;

    const State& from_;
    const State& to_;
    Index parent_there_;
    Index root_ = 0;
    bool declares_a_type_ = false;
    std::optional<IndexSet> definitions_;  // found only if they must be, as that costs as much as there are ids
    FlatMap<Index, std::uint32_t> path_lengths_;
    FlatMap<Index, Index> matches_;
    std::vector<Attachment> pairs_out_;  // from an entity that moves to one that stays
    IndexSet moves_;
    std::vector<Index> moving_;
    IndexSet required_;
    IndexSet matched_there_;
    std::vector<Index> missing_;
};

}  // namespace kith::detail
