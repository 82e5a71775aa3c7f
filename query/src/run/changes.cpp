// The change filters that no look at a table's stamps can decide.
#include "run/changes.hpp"

#include "run/holder_search.hpp"

namespace kith::detail::engine {
namespace {

/// Passes the rows whose value, found on an ancestor or a base, is new to them: it was written, or the holder may be
/// another than in the last run.
///
///     Sun (Light) ◄── Earth ◄── Moon        `changed|Light(up)` finds Sun for Moon
///
/// Moon's holder can have changed only if Moon or Earth got another parent, Earth lost a `Light`, or Sun switched its
/// own on. So the node searches as `up` does, and ends at the first entity that was edited in such a way.
class NewHolderNode final : public Node {
public:
    NewHolderNode(RunContext& run, const Step& step)
        : Node{run, step},
          search_{goal<NewHolderGoal>().search},
          id_{run.plan.slots[step.first].value},
          ancestors_{run.storage, search_.via},
          bases_{run.storage, IsA.index} {}

    void begin() override { seek(0); }

    bool push(const Batch& in) override {
        const auto& test = goal<NewHolderGoal>();
        const StampGoal stamp{{search_.holder, search_.first, test.target, search_.match}, test.prefix};
        return filter(in, [&](std::size_t row) {
            if (is_newer(run_, stamp, in[stamp.source][row], in[stamp.second][row])) return true;
            if (in[step_.second][row] != target_) seek(in[step_.second][row]);
            return verdict_for(in[step_.source][row]) == edited;
        });
    }

private:
    // The verdicts take the place of holders in the searches, for which any two numbers above `Any` will do.
    static constexpr Index undecided = 0;
    static constexpr Index edited = Any.index + 1;
    static constexpr Index unedited = Any.index + 2;

    void seek(Index target) {
        target_ = target;
        ancestors_.forget();
        bases_.forget();
    }

    [[nodiscard]] bool was_edited(Index entity, Index id) const {
        const IdRecord* record = run_.storage.id(id);
        return record && record->watched && record->times->last_edit(entity) > run_.since;
    }

    // What the entity's own ids tell. A holder's new pair has a stamp of its own, and says nothing of its others.
    [[nodiscard]] Index own_verdict(Index entity) const {
        const Storage& storage = run_.storage;
        if (search_.match.pair) {
            const Relation& pairs = pairs_of(storage, id_);
            const bool holds =
                target_ != 0 ? pairs.find(entity, target_) != Relation::absent : !pairs.targets(entity).empty();
            if (holds) return unedited;
        }
        if (was_edited(entity, id_)) return edited;
        return !search_.match.pair && storage.enabled(entity, id_) ? unedited : undecided;
    }

    Index verdict_with_bases(Index entity) {
        const auto at = [&](Index holder) {
            const Index verdict = own_verdict(holder);
            return verdict == undecided && was_edited(holder, IsA.index) ? edited : verdict;
        };
        const Index verdict = at(entity);
        return verdict != undecided ? verdict : bases_.above(entity, *run_.meter, at);
    }

    Index verdict_for(Index source) {
        const Index own = search_.self ? own_verdict(source) : undecided;
        if (own != undecided) return own;
        if (was_edited(source, search_.via)) return edited;
        return ancestors_.above(source, *run_.meter, [&](Index ancestor) {
            const Index verdict = search_.inherits ? verdict_with_bases(ancestor) : own_verdict(ancestor);
            return verdict == undecided && was_edited(ancestor, search_.via) ? edited : verdict;
        });
    }

    const UpGoal& search_;
    Index id_;
    Index target_ = 0;
    HolderSearch ancestors_;
    HolderSearch bases_;
};

}  // namespace

bool is_newer(const RunContext& run, const StampGoal& goal, Index entity, Index target) {
    const Index id = run.plan.slots[goal.first].value;
    const auto has_newer_stamp = [&](Index second) {
        const Stamp stamp = run.storage.stamp(entity, id, second);
        return (goal.prefix == Prefix::added ? stamp.added : stamp.changed) > run.since;
    };
    if (!goal.match.pair || target != 0) return has_newer_stamp(target);
    return std::ranges::any_of(pairs_of(run.storage, id).targets(entity), has_newer_stamp, &Link::entity);
}

std::unique_ptr<Node> make_new_holder_node(RunContext& run, const Step& step) {
    return std::make_unique<NewHolderNode>(run, step);
}

}  // namespace kith::detail::engine
