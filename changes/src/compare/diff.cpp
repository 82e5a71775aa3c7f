// The delta between two worlds.
#include "compare/aligned_world.hpp"

namespace kith::detail::changes {
namespace {

class Diff {
public:
    Diff(const State& before, const State& after) : before_{before}, after_{after, {&before_}, {&before_}} {}

    Result<Delta> run() {
        builder_.data.version = {before_.state.data_version(), after_.state.data_version()};
        builder_.describe = [this](Entity handle) { return describe(handle); };
        before_.lend_types(builder_);
        after_.lend_types(builder_);
        std::array<std::vector<OwnedId>, 2> ids;
        for (std::size_t number = 0; number < after_.handles(); ++number) {
            const Entity handle = made_up_handle(number);
            if (describe(handle).changes()) builder_.mention(handle);
            before_.list_ids(handle, ids[0]);
            after_.list_ids(handle, ids[1]);
            KITH_TRY(each_id_in(ids, [&](Id id, const std::array<IdState, 2>& states) {
                return compare_id({{states[0], states[1]}, handle, id});
            }));
        }
        return builder_.finish();
    }

private:
    // A type that both worlds define alike is the old one's on both sides, so that its values change by field.
    [[nodiscard]] DeltaEntity describe(Entity handle) const {
        DeltaEntity entity{{before_.describe(handle), after_.describe(handle)}, handle};
        if (!retyped_.contains(handle.index)) entity.after.type = entity.before.type;
        return entity;
    }

    Result<> compare_id(IdChange change) {
        Value& before = change.before.value;
        Value& after = change.after.value;
        const bool keeps_type = !retyped_.contains(change.id.first.index);
        if (keeps_type && before_.is_same(before, after_, after)) before = after = {};
        KITH_TRY(before_.check(change.entity, change.id, before));
        KITH_TRY(after_.check(change.entity, change.id, after));
        if (before) before = before_.copy_out(builder_.values(), before, *before.type);
        if (after) after = after_.copy_out(builder_.values(), after, *describe(change.id.first).after.type);
        builder_.add(change);
        return {};
    }

    AlignedWorld before_;
    AlignedWorld after_;
    IndexSet retyped_ = differing_types(before_, after_);
    DeltaBuilder builder_;
};

}  // namespace
}  // namespace kith::detail::changes

kith::Result<kith::Delta> kith::diff(const World& before, const World& after) {
    KITH_TRY(detail::state_of(before).check_whole());
    KITH_TRY(detail::state_of(after).check_whole());
    return detail::changes::Diff{detail::state_of(before), detail::state_of(after)}.run();
}
