// The steps that search a relation: transitive and reflexive pairs, subtypes, and `up`.
#include "run/holder_search.hpp"
#include "run/node.hpp"
#include "run/reachability.hpp"

namespace kith::detail::engine {
namespace {

class ReachNode final : public Node {
public:
    ReachNode(RunContext& run, const Step& step)
        : Node{run, step},
          match_{goal<ReachGoal>().match},
          reachability_{run.storage},
          direction_{step.op == Op::reach_back ? Direction::back : Direction::forward},
          closure_{run.storage, direction_},
          hops_{run.storage} {}

    void begin() override {
        reachability_.forget();
        closure_.forget();
        hops_.forget();
    }

    bool push(const Batch& in) override {
        const Index* source = in[step_.source];
        const Index* first = in[step_.first];
        const Index* second = in[step_.second];
        if (step_.op == Op::reaches) {
            return filter(in, [&](std::size_t row) {
                return reachability_.holds(match_, source[row], first[row], second[row], *run_.meter);
            });
        }
        const Index* start = step_.op == Op::reach_back ? second : source;
        return expand(in, [&](std::size_t row, Out& out) { return search(first[row], start[row], out); });
    }

private:
    bool search(Index relation, Index start, Out& out) {
        const Relation& pairs = pairs_of(run_.storage, relation);
        const bool itself = is_own_target(match_, pairs, start);
        if (!match_.transitive) {
            if (itself && pairs.find(start, start) == Relation::absent && !out(start)) return false;
            return out.all(step_.op == Op::reach_back ? pairs.sources(start) : Linked{pairs.targets(start)});
        }
        if (match_.counts_hops()) {
            const std::span<const Index> within = hops_.within(match_.hops, direction_, relation, start, *run_.meter);
            return (!itself || std::ranges::count(within, start) != 0 || out(start)) && out.all(within);
        }
        const Visited& found = closure_.of(relation, start, *run_.meter);
        return (!itself || found.contains(start) || out(start)) && out.all(found.all());
    }

    const MatchRule& match_;
    Reachability reachability_;
    Direction direction_;
    Closure closure_;
    PairHops hops_;
};

class UpNode final : public Node {
public:
    UpNode(RunContext& run, const Step& step)
        : Node{run, step},
          up_{goal<UpGoal>()},
          match_{up_.match},
          ancestors_{run.storage, up_.via},
          bases_{run.storage, IsA.index},
          targets_{run.storage},
          subtypes_{run.storage} {}

    void begin() override {
        targets_.forget();
        subtypes_.forget();
        seek(0, 0);
    }

    bool push(const Batch& in) override {
        const Index* source = in[step_.source];
        const Index* first = in[step_.first];
        const Index* second = in[step_.second];
        const auto holder = [&](Index entity) {
            if (owns(entity)) return entity;
            return up_.inherits ? bases_.above(entity, *run_.meter, [&](Index base) { return owns(base) ? base : 0; })
                                : 0;
        };
        const std::span<Index> holders{output(0), in.size};
        if (!try_parents(in, holders)) {
            for (std::size_t row = 0; row < holders.size(); ++row) {
                if (holders[row] != 0) continue;
                if (first[row] != first_ || second[row] != second_) seek(first[row], second[row]);
                const bool own = up_.self && owns(source[row]);
                holders[row] = own ? source[row] : ancestors_.above(source[row], *run_.meter, holder);
            }
        }
        return bind_each(in);
    }

private:
    // Mostly the parent is the holder. Short loops find those for the whole batch, so that their cache misses overlap.
    // Returns whether that settled every row; the others are left 0.
    bool try_parents(const Batch& in, std::span<Index> holders) {
        const bool one_id = !up_.self && run_.plan.slots[step_.first].fixed() && step_.second == 0;
        if (one_id && in[step_.first][0] != first_) seek(in[step_.first][0], 0);
        if (!one_id || !by_table_) {
            std::ranges::fill(holders, 0);
            return false;
        }

        pairs_of(run_.storage, up_.via).only_targets({in[step_.source], in.size}, holders.data());
        const Storage& storage = run_.storage;
        bool settled = true;
        const Table* holding = nullptr;
        for (Index& parent : holders) {
            const Table* table = storage.locate(parent).table;
            if (table && (table == holding || table->find(first_))) {
                holding = table;
            } else {
                parent = 0;
                settled = false;
            }
        }
        return settled;
    }

    void seek(Index first, Index second) {
        first_ = first;
        second_ = second;
        const IdRecord* record = run_.storage.id(first);
        by_table_ = record && !match_.pair && !match_.subtypes && !record->layout.sparse && !record->layout.toggled;
        ancestors_.forget();
        bases_.forget();
    }

    bool owns(Index entity) {
        return by_table_ ? run_.storage.table_of(entity).find(first_) != nullptr : owns_some(entity);
    }

    bool owns_some(Index entity) {
        if (first_ != 0 && owns_exactly(entity, first_)) return true;
        if (first_ != 0 && !match_.subtypes) return false;
        bool found = false;
        const auto consider = [&](Index id) {
            constexpr MatchRule subtype{.transitive = true};
            found = found || ((first_ == 0 || subtypes_.holds(subtype, id, IsA.index, first_, *run_.meter)) &&
                              owns_exactly(entity, id));
        };
        const auto consider_record = [&](const IdRecord& record) { consider(record.id); };
        if (match_.pair) {
            run_.storage.each_relation(entity, consider_record);
        } else {
            for (const Column& column : run_.storage.table_of(entity).columns()) consider(column.id);
            run_.storage.each_sparse(entity, consider_record);
        }
        return found;
    }

    bool owns_exactly(Index entity, Index id) {
        if (!match_.pair) return match_.even_if_off ? run_.storage.has(entity, id) : run_.storage.enabled(entity, id);
        if (second_ != 0) return targets_.holds(match_, entity, id, second_, *run_.meter);
        return match_.reflexive == Reflexivity::always || !pairs_of(run_.storage, id).targets(entity).empty();
    }

    const UpGoal& up_;
    const MatchRule& match_;
    HolderSearch ancestors_;
    HolderSearch bases_;
    Reachability targets_;
    Reachability subtypes_;
    Index first_ = 0;
    Index second_ = 0;
    bool by_table_ = false;
};

}  // namespace

std::unique_ptr<Node> make_reach_node(RunContext& run, const Step& step) {
    return std::make_unique<ReachNode>(run, step);
}
std::unique_ptr<Node> make_up_node(RunContext& run, const Step& step) { return std::make_unique<UpNode>(run, step); }

}  // namespace kith::detail::engine
