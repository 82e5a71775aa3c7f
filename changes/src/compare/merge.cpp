// The three-way merge of worlds. It makes the delta from ours to the merged world, and applies it.
//
// Each fact is decided alone, by one rule: the side that changed it wins, and two different changes conflict. The facts
// are whether an entity exists, its id and type, whether it owns an id, that id's switch, and each leaf of its value:
//
//                          base    ours    theirs    merged
//     Wasp's Health.value   80      60       80        60
//     Wasp's Health.max    100     100      120       120
//     (DockedTo,Earth)     yes      no       no        no
//     (DockedTo,Mars)       no     yes       no       yes
//     (DockedTo,Venus)      no      no      yes       yes     and the rulebook then refuses a second dock
#include "kith/changes/merge.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "apply/apply.hpp"
#include "compare/aligned_world.hpp"
#include "compare/merge_order.hpp"
#include "compare/merge_values.hpp"
#include "delta/mentions.hpp"
#include "messages.hpp"

namespace kith::detail::changes {
namespace {

template <class T>
const T& changed_one(const T& base, const T& ours, const T& theirs) {
    return ours == base ? theirs : ours;
}

class Merge final : ValueMerge::Listener {
public:
    Merge(const State& base, const State& ours, const State& theirs, MergeReport& report)
        : base_{base}, ours_{ours, {&base_}, {&base_}}, theirs_{theirs, {&base_, &ours_}, {&base_}}, report_{report} {}

    Result<Delta> run() {
        for (const AlignedWorld* world : worlds_) world->lend_types(builder_);
        builder_.describe = [this](Entity handle) { return describe(handle); };
        merge_version();
        for (std::size_t number = 0; number < theirs_.handles(); ++number) merge_entity(made_up_handle(number));
        renumber();
        std::array<std::vector<OwnedId>, 3> ids;
        for (std::size_t number = 0; number < theirs_.handles(); ++number) {
            entity_ = made_up_handle(number);
            if (describe(entity_).changes()) builder_.mention(entity_);
            for (const Version side : {in_base, in_ours, in_theirs}) worlds_[side]->list_ids(entity_, ids[side]);
            KITH_TRY(each_id_in(ids, [&](Id id, const ThreeStates& states) { return merge_id(id, states); }));
        }
        return builder_.finish();
    }

private:
    using ThreeStates = std::array<IdState, 3>;

    // ---- Conflicts ----

    static std::string name_of(Version side) { return side == in_ours ? "ours" : "theirs"; }
    static std::string other_than(Version side) { return name_of(side == in_ours ? in_theirs : in_ours); }

    [[nodiscard]] std::string path(Entity handle) const {
        for (const AlignedWorld* world : worlds_) {
            if (const Index own = world->own(handle)) return world->state.world().path(world->state.handle(own));
        }
        return {};
    }

    [[nodiscard]] std::string quoted(Entity handle) const { return files::quote(path(handle)); }

    // The id that is being merged.
    [[nodiscard]] std::string subject(const FieldPath* field = nullptr) const {
        const std::string id = id_.is_pair() ? '(' + path(id_.first) + ',' + path(id_.second) + ')' : path(id_.first);
        return files::quote(id + text_of(field)) + " of " + quoted(entity_);
    }

    void conflict(Conflict::Kind kind, std::string message) { report_.conflicts.push_back({kind, std::move(message)}); }

    void two_values(const FieldPath* field, const ThreeValues& leaves) override {
        const auto shown = [&](Version side) {
            return leaves[side] ? excerpt_of(leaves[side], [&](Entity held) { return path(held); }) : "absent";
        };
        conflict(Conflict::Kind::value, subject(field) + " is " + shown(in_ours) + " in ours and " + shown(in_theirs) +
                                            " in theirs, and was " + shown(in_base));
    }

    void refers_to_deleted(const FieldPath* field, Version side, Entity deleted) override {
        conflict(Conflict::Kind::deleted, subject(field) + " refers to " + quoted(deleted) + " in " + name_of(side) +
                                              ", and " + other_than(side) + " deleted that");
    }

    // ---- Entities ----

    void merge_version() {
        const std::uint32_t base = base_.state.data_version();
        const std::uint32_t ours = ours_.state.data_version();
        const std::uint32_t theirs = theirs_.state.data_version();
        builder_.data.version = {ours, changed_one(base, ours, theirs)};
        if (ours == base || theirs == base || ours == theirs) return;
        conflict(Conflict::Kind::value, "the data is of version " + std::to_string(ours) + " in ours and " +
                                            std::to_string(theirs) + " in theirs");
    }

    [[nodiscard]] bool is_deleted(Entity handle) const override {
        return base_.own(handle) != 0 && (ours_.own(handle) == 0 || theirs_.own(handle) == 0);
    }

    [[nodiscard]] bool is_retyped_by(Version side, Entity handle) const {
        return (side == in_ours ? retyped_in_ours_ : retyped_in_theirs_).contains(handle.index);
    }

    [[nodiscard]] DeltaEntity describe(Entity handle) const {
        DeltaEntity entity{{ours_.describe(handle)}, handle};
        if (is_deleted(handle)) return entity;
        const EntityState theirs = theirs_.describe(handle);
        entity.after = entity.before.exists ? entity.before : theirs;
        if (!is_retyped_by(in_ours, handle) && is_retyped_by(in_theirs, handle)) entity.after.type = theirs.type;
        if (theirs.exists)
            entity.after.label = changed_one(base_.describe(handle).label, entity.before.label, theirs.label);
        if (const auto known = new_labels_.find(handle); known != new_labels_.end()) entity.after.label = known->second;
        return entity;
    }

    void merge_entity(Entity handle) {
        if (!is_deleted(handle)) {
            const bool both_retyped = is_retyped_by(in_ours, handle) && is_retyped_by(in_theirs, handle);
            if (both_retyped && typed_apart_.contains(handle.index))
                conflict(Conflict::Kind::value, "ours and theirs define the type " + quoted(handle) + " differently");
            if (is_kept(handle, Ordered)) merge_orders(handle);
            return;
        }
        for (const Version side : {in_ours, in_theirs}) {
            if (worlds_[side]->own(handle) == 0 || !is_retyped_by(side, handle)) continue;
            conflict(Conflict::Kind::deleted, name_of(side) + " changed the type " + quoted(handle) + ", and " +
                                                  other_than(side) + " deleted it");
        }
    }

    // Whether an entity of ours will still have this id.
    [[nodiscard]] bool is_taken(std::uint64_t label) const {
        const Entity holder = ours_.common(ours_.state.labels().find(ours_.state.storage().entities, label));
        if (!holder || is_deleted(holder)) return false;
        const DeltaEntity entity = describe(holder);
        return entity.before.label == entity.after.label;
    }

    // The new ids follow the highest that people have written, which are below the computed ones.
    void renumber() {
        std::uint64_t next = 0;
        std::set<std::uint64_t> used;
        std::vector<std::pair<Entity, std::uint64_t>> clashing;
        for (std::size_t number = 0; number < theirs_.handles(); ++number) {
            const DeltaEntity entity = describe(made_up_handle(number));
            for (const AlignedWorld* world : worlds_) {
                const std::optional<std::uint64_t> label = world->describe(entity.handle).label;
                if (label && *label < Labels::computed_for({})) next = std::max(next, *label);
                if (label && *label >= Labels::computed_for({})) used.insert(*label);
            }
            const std::optional<std::uint64_t> label = entity.after.label;
            if (label && label != entity.before.label && is_taken(*label)) clashing.emplace_back(entity.handle, *label);
        }
        for (const auto& [handle, old_label] : clashing) {
            do {
                ++next;
            } while (used.contains(next) || is_taken(next));
            new_labels_.emplace(handle, next);
            report_.renumbered.push_back({old_label, next});
        }
    }

    // ---- Orders ----

    [[nodiscard]] bool is_kept(Entity handle, Id id) const {
        const bool is_gone = is_deleted(handle) || is_deleted(id.first) || is_deleted(id.second);
        return !is_gone && changed_one(base_.owns(handle, id), ours_.owns(handle, id), theirs_.owns(handle, id));
    }

    void merge_orders(Entity target) {
        std::map<Entity, std::array<SourceList, 3>> by_relation;
        for (const Version side : {in_base, in_ours, in_theirs}) {
            const AlignedWorld& world = *worlds_[side];
            if (world.own(target) == 0) continue;
            each_pair_to(world.state, world.own(target), [&](Attachment at) {
                SourceList& list = by_relation[world.common(world.state.handle(at.first))][side];
                list.sources.push_back(world.common(world.state.handle(at.entity)));
            });
        }
        for (auto& [relation, lists] : by_relation) {
            for (const Version side : {in_base, in_ours, in_theirs})
                lists[side].is_ordered = worlds_[side]->owns(target, Ordered);
            const auto merged = merge_order(lists[in_base], lists[in_ours], lists[in_theirs]);
            if (!merged) {
                conflict(Conflict::Kind::value, "ours and theirs give the sources of " + quoted(target) + " in " +
                                                    quoted(relation) + " different orders");
            }
            Entity previous = Any;
            for (const Entity source : merged.value_or(lists[in_ours].sources)) {
                if (is_kept(source, {relation, target}))
                    previous_.emplace(std::pair{source, Id{relation, target}}, std::exchange(previous, source));
            }
        }
    }

    // ---- Ids ----

    [[nodiscard]] bool has_same_value(Version side, const ThreeStates& states) const {
        return !is_retyped_by(side, id_.first) &&
               base_.is_same(states[in_base].value, *worlds_[side], states[side].value);
    }

    Result<> merge_id(Id id, const ThreeStates& states) {
        id_ = id;
        const auto& [base, ours, theirs] = states;
        const bool stays = is_kept(entity_, id);
        IdChange change{{ours}, entity_, id};
        change.before.value = {};
        if (stays) {
            change.after = {true, changed_one(base.is_off, ours.is_off, theirs.is_off)};
            if (const auto known = previous_.find({entity_, id}); known != previous_.end())
                change.after.previous = known->second;
            if (!base.is_owned && ours.is_owned && theirs.is_owned && ours.is_off != theirs.is_off)
                conflict(Conflict::Kind::value, subject() + " is on in one side and off in the other");
        }
        if (!stays || !has_same_value(in_ours, states) || !has_same_value(in_theirs, states))
            KITH_TRY(merge_values(states, change));
        builder_.add(change);
        return {};
    }

    Result<> merge_values(const ThreeStates& states, IdChange& change) {
        ValueMerge values{*this};
        ThreeValues copies;
        for (const Version side : {in_base, in_ours, in_theirs}) {
            const Value value = states[side].value;
            KITH_TRY(worlds_[side]->check(entity_, id_, value));
            ValueStore& store = side == in_ours ? builder_.values() : values.scratch;
            if (value) copies[side] = worlds_[side]->copy_out(store, value, *value.type);
        }
        change.before.value = copies[in_ours];
        if (change.after.is_owned) {
            const Type* type = describe(id_.first).after.type;
            if (type && !(id_.is_pair() && type->is_enum())) change.after.value = builder_.values().make(*type);
            values.merge(change.after.value, copies);
            return {};
        }
        for (const Version side : {in_ours, in_theirs}) {
            if (!states[side].is_owned) continue;
            const bool is_changed =
                states[side].is_off != states[in_base].is_off || values.is_rewritten(copies[in_base], copies[side]);
            if (!states[in_base].is_owned || is_changed) refuse_lost_edit(side, !states[in_base].is_owned);
        }
        return {};
    }

    void refuse_lost_edit(Version side, bool is_added) {
        std::string message =
            name_of(side) + (is_added ? " added " : " changed ") + subject() + ", and " + other_than(side);
        for (const Entity entity : {entity_, id_.first, id_.second}) {
            if (is_deleted(entity)) return conflict(Conflict::Kind::deleted, message + " deleted " + quoted(entity));
        }
        conflict(Conflict::Kind::deleted, message + " removed it");
    }

    AlignedWorld base_;
    AlignedWorld ours_;
    AlignedWorld theirs_;
    std::array<const AlignedWorld*, 3> worlds_{&base_, &ours_, &theirs_};
    MergeReport& report_;
    IndexSet retyped_in_ours_ = differing_types(base_, ours_);
    IndexSet retyped_in_theirs_ = differing_types(base_, theirs_);
    IndexSet typed_apart_ = differing_types(ours_, theirs_);
    std::map<Entity, std::uint64_t> new_labels_;
    std::map<std::pair<Entity, Id>, Entity> previous_;  // for each pair whose target will be `Ordered`
    DeltaBuilder builder_;
    Entity entity_;  // whose ids are being merged
    Id id_;
};

}  // namespace
}  // namespace kith::detail::changes

// An edit of what is deleted leaves no world to ask the rulebook about. After any other conflict it is asked even so.
kith::Result<kith::MergeReport> kith::merge(World& ours, const World& base, const World& theirs) {
    using namespace detail;
    constexpr std::size_t most_breaches = 100;
    State& state = state_of(ours);
    KITH_TRY(state.check_unlocked());
    KITH_TRY(state_of(base).check_whole());
    KITH_TRY(state_of(theirs).check_whole());
    MergeReport report;
    const Result<Delta> delta = changes::Merge{state_of(base), state, state_of(theirs), report}.run();
    KITH_TRY(delta);
    if (std::ranges::count(report.conflicts, Conflict::Kind::deleted, &Conflict::kind) == 0) {
        const changes::ApplyOptions options{.most_errors = most_breaches, .is_trial = !report.conflicts.empty()};
        for (Error& breach : changes::apply_delta(state, changes::data_of(*delta), options))
            report.conflicts.push_back({Conflict::Kind::trait, std::move(breach.message)});
    }
    if (report.conflicts.empty()) {
        state.finish();
    } else {
        report.renumbered.clear();
    }
    return report;
}
