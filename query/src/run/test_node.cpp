// The steps that compare entities and names, one row at a time.
#include "run/changes.hpp"
#include "run/node.hpp"
#include "syntax/words.hpp"

namespace kith::detail::engine {
namespace {

class TestNode final : public Node {
public:
    TestNode(RunContext& run, const Step& step) : Node{run, step}, state_{run.plan.state} {
        const std::string_view path = step.op == Op::lookup ? goal<LookupGoal>().path : std::string_view{};
        for (std::size_t begin = 0, end = 0; begin < path.size(); begin = end + 1) {
            end = syntax::segment_end(path, begin);
            names_.push_back(syntax::unescaped(path.substr(begin, end - begin)));
        }
    }

    void begin() override {
        if (step_.op != Op::list) return;
        list_.clear();
        run_.storage.each_id(run_.plan.slots[step_.first].value, [&](Index first, Index second) {
            const bool passed_on = (state_.traits(first) & bit(DontInherit)) == 0 && first != ChildOf.index &&
                                   first != IsA.index && first != Prefab.index;
            if (passed_on) list_.emplace_back(first, second);
        });
    }

    bool push(const Batch& in) override {
        const Index* source = in[step_.source];
        const Index* second = in[step_.second];
        const auto bind = [&](auto value) {
            return expand(in, [&](std::size_t row, Out& out) { return out(value(row)); });
        };
        const auto member = [&](std::size_t row) { return read_entity(goal<MemberGoal>().field, in, row); };
        switch (step_.op) {
            case Op::copy: return bind([&](std::size_t row) { return source[row]; });
            case Op::lookup: return bind([&](std::size_t row) { return look_up(source[row]); });
            case Op::equal: return filter(in, [&](std::size_t row) { return source[row] == second[row]; });
            case Op::not_equal: return filter(in, [&](std::size_t row) { return source[row] != second[row]; });
            case Op::name: return filter(in, [&](std::size_t row) { return name_matches(source[row]); });
            case Op::list: return filter(in, [&](std::size_t row) { return has_listed(source[row]); });
            case Op::stamp:
                return filter(
                    in, [&](std::size_t row) { return is_newer(run_, goal<StampGoal>(), source[row], second[row]); });
            case Op::member:
                if (step_.out != 0) return bind(member);
                return filter(in, [&](std::size_t row) { return second[row] != 0 && member(row) == second[row]; });
            case Op::any_unset:
                return filter(in, [&](std::size_t row) {
                    return std::ranges::any_of(step_.goal->needs, [&](Slot slot) { return in[slot][row] == 0; });
                });
            default: return true;  // never
        }
    }

private:
    [[nodiscard]] Index read_entity(const FieldRef& field, const Batch& in, std::size_t row) const {
        const void* component = run_.storage.value(in[field.source][row], field.component, in[field.target][row]);
        return read_scalar(state_, field.place, component).entity_index();
    }

    [[nodiscard]] Index look_up(Index entity) const {
        for (const std::string& name : names_) entity = entity != 0 ? state_.names().find(entity, name) : 0;
        return entity;
    }

    [[nodiscard]] bool name_matches(Index entity) const {
        const std::string_view name = state_.names().of(entity);
        return name.empty() ? goal<NameGoal>().text.starts_with('!') : contains(name, goal<NameGoal>().text);
    }

    [[nodiscard]] bool has_listed(Index entity) const {
        const auto has = [&](const std::pair<Index, Index>& id) {
            return id.second != 0 ? run_.storage.has(entity, id.first, id.second)
                                  : run_.storage.enabled(entity, id.first);
        };
        run_.meter->spend(list_.size());
        if (goal<ListGoal>().prefix == Prefix::all_from) return std::ranges::all_of(list_, has);
        return std::ranges::any_of(list_, has) == (goal<ListGoal>().prefix == Prefix::any_from);
    }

    const State& state_;
    std::vector<std::string> names_;             // of a lookup
    std::vector<std::pair<Index, Index>> list_;  // of `and|`, `or|` or `not|`
};

}  // namespace

std::unique_ptr<Node> make_test_node(RunContext& run, const Step& step) {
    return std::make_unique<TestNode>(run, step);
}

}  // namespace kith::detail::engine
