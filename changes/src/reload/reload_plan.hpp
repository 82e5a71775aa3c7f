// Works out what a reload is to do, from two digests of a file and the world. It edits nothing.
//
// It is a three-way merge in which the file wins. With the file as it was, the file as it is, and the world:
//
//                   was                    is                     world                  after
//     Ajax.Health   value 100, max 100     value 100, max 150     value 40, max 100      value 40, max 150
//     Ajax.Fast     listed                 listed                 removed by the game    still removed
//     Ajax.Shield   listed                 not listed             there                  taken off
//     #7            a record               edited                 deleted by the game    still deleted
//     Buoy          a record               no record              renamed to Marker      deleted
//
// The world is read only where the two digests differ.
#pragma once

#include <set>

#include "apply/edit_plan.hpp"
#include "reload/lineage.hpp"
#include "reload/override_edit.hpp"
#include "reload/reading.hpp"

namespace kith::detail::changes {

/// Leaves that the file has changed on an instance or a part. Its prefab's changes must not have the last word.
struct ChangedOverride {
    FactNodes nodes;
    Value value;  // the load's own
    std::vector<LeafSlot> leaves;
};

class ReloadPlan {
public:
    explicit ReloadPlan(Reading& reading);

    /// Fills in the members below, and checks the outcome against the rulebook.
    Result<> make();

    /// The index in `edits` of a node's entity, or 0 if the game has deleted it.
    [[nodiscard]] Index index_of(NodeNumber node) const { return node == no_node ? 0 : indexes_[node]; }
    /// Whether the reload makes the node's entity.
    [[nodiscard]] bool makes(NodeNumber node) const { return edits.is_new(index_of(node)); }
    [[nodiscard]] std::size_t made_count() const;
    /// The error for an entity that the file refers to in vain.
    [[nodiscard]] Error unknown(NodeNumber node, std::string_view why) const;
    /// Whether a new instance has a prefab that is an instance itself, or holds one.
    [[nodiscard]] bool copies_other_instances() const;

    /// All that the reload does but delete entities, which takes their policies into account, and set orders.
    EditPlan edits;
    /// The entities whose records have gone.
    std::vector<Index> doomed;
    std::vector<const files::StagedOrder*> orders;
    /// The records whose instances are yet to be filled in.
    std::vector<std::uint32_t> new_instances;
    /// What only a path names, below an instance that is there already. Its prefab must be about to give it that part.
    std::vector<NodeNumber> supposed_parts;
    /// Whether there are any of those two, or new records below an instance.
    bool adds_to_instances = false;
    std::vector<OverrideEdit> override_edits;
    /// What the file says of an instance that is so already, and must stay so whatever its prefab gains or loses.
    std::vector<OverrideEdit> restatements;
    std::vector<ChangedOverride> changed_overrides;
    /// Whether it changes a prefab, or any other base, that has instances.
    bool edits_bases = false;
    /// Whether any record names another prefab than before, or none.
    bool strips_instances = false;

private:
    [[nodiscard]] bool is_fresh(NodeNumber node) const;
    [[nodiscard]] Attachment in_edits(const FactNodes& nodes) const;
    [[nodiscard]] bool is_whole(const FactNodes& nodes) const;
    [[nodiscard]] bool is_stated_still(NodeNumber old) const;
    [[nodiscard]] Index survivor(NodeNumber old) const;
    [[nodiscard]] std::optional<FactNodes> later_nodes(FactNodes old) const;
    void note_edit_of(Index entity);

    void plan_entities();
    void make_entity(NodeNumber node);
    Result<> find_doomed();
    Result<> plan_types();
    void convert_other_uses();
    [[nodiscard]] Value converted(Attachment at);

    void plan_loss(const FileFact& old);
    [[nodiscard]] bool is_mirrored(Attachment at) const;
    [[nodiscard]] bool is_listed_by_others(Attachment at) const;
    [[nodiscard]] bool must_go_first(Attachment at) const;
    Result<> plan_fact(const FileFact& fact);
    Result<> plan_value(const FileFact& fact, const FileFact* old);
    Result<> put_changed_leaves(Attachment at, Value value, std::span<const LeafSlot> leaves);
    void put(Attachment at, Value value);
    void take(Attachment at);
    Result<> displace(const FileFact& fact);
    [[nodiscard]] Value copy_for_edits(Value value);
    [[nodiscard]] Error cannot_hold(Attachment at) const;
    Result<> plan_orders();
    Result<> check();

    // In reload_plan_instances.cpp.
    [[nodiscard]] static bool can_be_override(Index first);
    void find_kept_instances();
    void strip_former_instances();
    void strip(Index instance);
    [[nodiscard]] bool stays_part_of_variant(Index entity) const;
    void plan_variants();
    void tag_parts(Index instance, bool is_variant);
    [[nodiscard]] bool gains_base(NodeNumber node) const;
    void find_new_instances();
    void edit_override(OverrideEdit edit);
    [[nodiscard]] bool plan_value_of_prefab(const FileFact& fact, const FileFact* old);
    void drop_override(Attachment at);
    void restate(const FileRemark& remark, Attachment at);
    void plan_remarks();
    void plan_remark(const FileRemark& remark, Attachment at, bool is_new);

    Reading& reading_;
    files::LoadPlan& load_;
    const State& state_;
    const Digest& earlier_;
    const Digest& digest_;
    std::vector<Index> indexes_;     // by node
    std::vector<NodeNumber> later_;  // for each node of the earlier digest, the one that it is now
    IndexSet doomed_;
    IndexSet retyped_;
    std::set<std::array<Index, 3>> in_new_type_;  // the uses of those that the file has written
    LineageTest is_in_base_;
    LineageTest is_in_instance_;
    IndexSet stripped_;
    IndexSet kept_instances_;  // those that already have the base that their "instance" names
    LineageTest is_in_kept_instance_;
    std::vector<bool> is_filled_;  // by node: the new instances, and all below them
};

/// A copy of a value in another store, or nothing. One that cannot be copied is built again from its fields.
[[nodiscard]] inline Value duplicate(ValueStore& store, Value value) {
    const Value copy = store.copy(value);
    return copy ? copy : store.rebuild_as(*value.type, value);
}

}  // namespace kith::detail::changes
