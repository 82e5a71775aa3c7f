// The steps of a reload, in order:
//
//  1. A `Reading` runs the loader's planning on the new bytes. Through `Recall`, each name and id means the entity that
//     it did before. It ends with a `Digest` of what the file says.
//  2. A `ReloadPlan` compares that with the earlier digest, and lists the differences as edits, which the rulebook
//     checks.
//  3. `Reloader` makes them. If they bear on a prefab, that happens inside `edit_prefabs`, and the file's overrides
//     come afterwards.
#include "reload/reload.hpp"

#include <algorithm>
#include <iterator>

#include "delta/fields.hpp"
#include "kith/relations/detail/blueprint.hpp"
#include "kith/relations/detail/instancing.hpp"
#include "kith/relations/prefabs.hpp"
#include "kith/relations/transaction.hpp"
#include "load/load_instances.hpp"
#include "reload/dropped_entities.hpp"
#include "reload/reload_plan.hpp"

namespace kith::detail::changes {
namespace {

class Reloader {
public:
    Reloader(Reading& reading, ReloadPlan& plan)
        : reading_{reading},
          plan_{plan},
          load_{reading.load()},
          state_{load_.state},
          world_{state_.world()},
          nodes_{reading.digest.nodes},
          dropped_{state_} {}

    Result<> run() {
        std::optional<Transaction> transaction;
        if (needs_transaction()) transaction.emplace(world_);
        // Filling in at once lets observers see whole instances. But a variant is not up to date until it has followed
        // its prefab and its overrides, nor has an instance the parts that the file supposes.
        const bool has_later_steps = plan_.edits_bases || !plan_.override_edits.empty();
        const bool fills_late = has_later_steps && (plan_.copies_other_instances() || !plan_.supposed_parts.empty());
        const auto first_step = [&]() -> Result<> {
            KITH_TRY(edit());
            return fills_late ? Result<>{} : fill_in();
        };
        KITH_TRY(reaching_instances(first_step));
        KITH_TRY(settle_overrides());
        if (fills_late) KITH_TRY(reaching_instances([&] { return fill_in(); }));
        if (transaction) KITH_TRY(check_named_parts());
        KITH_TRY(state_.finished(dropped_.delete_unused_definitions()));
        adopt_data_version(load_);
        return transaction ? transaction->try_commit() : Result<>{};
    }

private:
    // An open transaction makes `edit_prefabs`, which is one itself, journal each instance. So there is none if no step
    // after that can fail. An observer may still throw then, but what such a reload does can safely be done twice.
    [[nodiscard]] bool needs_transaction() const {
        return !plan_.edits_bases || plan_.made_count() != 0 || !plan_.doomed.empty() ||
               !plan_.override_edits.empty() || plan_.adds_to_instances;
    }

    // Observers may delete anything between two steps.
    [[nodiscard]] Entity present(NodeNumber node) const {
        return node != no_node && is_present(state_, nodes_[node].handle) ? nodes_[node].handle : Entity{};
    }

    [[nodiscard]] Index in_world(Index planned) const { return present(reading_.node_of(planned)).index; }

    Result<> reaching_instances(FunctionRef<Result<>()> edits) {
        return plan_.edits_bases ? edit_prefabs(world_, edits) : state_.finished(edits());
    }

    Result<> edit() {
        state_.types().absorb(load_.new_types);
        plan_.edits.commit();
        note_handles();
        state_.irreversibly([&] {
            for (const files::StagedOrder* order : plan_.orders) {
                const Entity target = present(order->record);
                if (target && state_.owns({target.index, Ordered.index}))
                    put_in_order(load_, *order, [&](Index planned) { return in_world(planned); });
            }
        });
        return dropped_.delete_content(plan_.doomed);
    }

    // An entity that the game has deleted keeps its handle here, under which an undo may bring it back.
    void note_handles() {
        for (NodeNumber node = 0; node < nodes_.size(); ++node) {
            const NodeNumber old = reading_.details[node].earlier;
            if (plan_.makes(node)) {
                nodes_[node].handle = plan_.edits.handle(plan_.index_of(node));
            } else if (plan_.index_of(node) == 0 && old != no_node) {
                nodes_[node].handle = reading_.earlier().nodes[old].handle;
            }
        }
    }

    // The loader refuses a supposed part that it has not filled in itself, so it is not shown those that are sound.
    Result<> fill_in() {
        if (!plan_.adds_to_instances) return {};
        IndexSet sound;
        for (const NodeNumber node : plan_.supposed_parts) {
            const Entity part = present(node);
            if (part && prefabs::is_part(state_, part.index)) sound.insert(reading_.planned(node));
        }
        const auto shown = [&](Index planned) { return sound.contains(planned) ? 0 : in_world(planned); };
        return prefabs::all_or_nothing(state_, [&] { return fill_instances(load_, shown, plan_.new_instances); });
    }

    // ---- Overrides ----

    Result<> settle_overrides() {
        if (!plan_.edits_bases) plan_.changed_overrides.clear();
        std::ranges::copy_if(plan_.restatements, std::back_inserter(plan_.override_edits),
                             [&](const OverrideEdit& stated) { return plan_.edits_bases && has_been_undone(stated); });
        std::erase_if(plan_.changed_overrides, [&](const ChangedOverride& change) { return !rewritten(change); });
        if (plan_.changed_overrides.empty() && plan_.override_edits.empty()) return {};
        return reaching_instances([&]() -> Result<> {
            for (const ChangedOverride& change : plan_.changed_overrides) write_again(change);
            for (const OverrideEdit& late : plan_.override_edits) KITH_TRY(make_edit(state_, late));
            return {};
        });
    }

    [[nodiscard]] bool has_been_undone(const OverrideEdit& stated) const {
        if (!is_present(state_, stated.entity)) return false;
        if (stated.kind == OverrideEdit::Kind::delete_part) return static_cast<bool>(part_meant(state_, stated));
        return world_.owns(stated.entity, stated.id) != (stated.kind == OverrideEdit::Kind::add);
    }

    // A load would refuse a path to a part that the prefab no longer has.
    [[nodiscard]] Result<> check_named_parts() const {
        for (NodeNumber node = 0; node < nodes_.size(); ++node) {
            if (nodes_[node].is_stated || plan_.index_of(node) == 0 || present(node)) continue;
            if (load_.entities.is_in_instance(reading_.planned(node)))
                return plan_.unknown(node, "it has no record, and is no longer a part of the instance");
        }
        return {};
    }

    [[nodiscard]] Attachment attachment_of(const FactNodes& fact) const {
        return {present(fact[0]).index, present(fact[1]).index, present(fact[2]).index};
    }

    // An override that equals the old prefab's value follows the prefab, even if the file has only just given it. This
    // is then the value that puts it right, and otherwise nothing.
    Value rewritten(const ChangedOverride& change) {
        const Attachment at = attachment_of(change.nodes);
        if (at.entity == 0 || at.first == 0 || at.is_pair() != (change.nodes[2] != no_node)) return {};
        const Value now = value_at(state_, at);
        const Value wanted = duplicate(values_, change.value);
        if (!wanted || (now && now.type != wanted.type)) return {};
        wanted.type->map_entities(wanted.data, [&](Entity held) {
            return held.generation == files::FileEntities::stand_in ? present(reading_.node_of(held.index)) : held;
        });
        if (!now) return wanted;
        const Value merged = duplicate(values_, now);
        bool differs = false;
        for (const LeafSlot& leaf : merged ? std::span{change.leaves} : std::span<const LeafSlot>{}) {
            if (compare(leaf.in(now), leaf.in(wanted)) == Match::different)
                differs |= move_assign(leaf.in(merged), leaf.in(wanted));
        }
        return differs ? merged : Value{};
    }

    void write_again(const ChangedOverride& change) {
        const Value value = rewritten(change);
        if (value && value.type->movable()) state_.put(attachment_of(change.nodes), Initializer::moving(value.data));
    }

    Reading& reading_;
    ReloadPlan& plan_;
    files::LoadPlan& load_;
    State& state_;
    World& world_;
    std::vector<FileNode>& nodes_;
    DroppedEntities dropped_;
    ValueStore values_;
};

// A new record may have the path of a part that the prefab loses in the same reload, and that took the entity along.
// Such a one is marked as never made. Says whether there are any.
bool forget_lost_additions(Reading& reading, const ReloadPlan& plan) {
    bool has_any = false;
    for (NodeNumber number = 0; plan.edits_bases && number < reading.details.size(); ++number) {
        FileNode& node = reading.digest.nodes[number];
        const NodeNumber old = reading.details[number].earlier;
        const bool is_added = node.is_stated && (old == no_node || !reading.earlier().nodes[old].is_stated);
        if (!is_added || plan.index_of(number) == 0 || plan.makes(number)) continue;
        if (is_present(reading.load().state, node.handle)) continue;
        node.handle = {};
        has_any = true;
    }
    return has_any;
}

// A variant that gets another base may lose its parts in one step and regain them in a later one. Its instances then
// have new copies, which lack what their records say.
bool may_have_replaced_parts(const ReloadPlan& plan) {
    return plan.strips_instances && plan.edits_bases && !plan.new_instances.empty();
}

}  // namespace

// The file is read first, as only the world before the load can tell what that adds to it.
NewVersion load_version(State& state, FlatArray<char> bytes, const std::shared_ptr<const LoadOptions>& options,
                        const OtherFiles& others) {
    const std::string_view text{bytes.data(), bytes.size()};
    const bool can_put_off = state.storage().entities.count() == DontInherit.index - Any.index && !options->migrate;
    const Digest nothing;
    Reading reading{state, *options, nothing, others};
    if (const Result<> read = can_put_off ? Result<>{} : reading.read(text); !read) return read.error();
    Result<LoadReport> report = from_bytes(state.world(), text, *options);
    KITH_TRY(report);
    if (!can_put_off) {
        Digest digest = reading.digest_after_load(*report, state);
        return std::make_shared<FileVersion>(std::move(digest), *std::move(report));
    }
    const auto version = std::make_shared<FileVersion>(state, std::move(bytes), options, *std::move(report));
    // What the report has no handles for must be found by name, before the game can change that.
    const LoadReport& loaded = version->report();
    if (!loaded.instances.empty() || (loaded.kept_handles && !loaded.exact)) static_cast<void>(version->digest());
    return version;
}

NewVersion reload_version(State& state, const FileVersion& earlier, std::string_view bytes, const LoadOptions& options,
                          const OtherFiles& others) {
    Reading reading{state, options, earlier.digest(), others};
    KITH_TRY(reading.read(bytes));
    ReloadPlan plan{reading};
    KITH_TRY(plan.make());
    KITH_TRY(Reloader(reading, plan).run());
    LoadReport report = reading.report();
    report.created = plan.made_count();
    const bool lacks_additions = forget_lost_additions(reading, plan);
    reading.digest.index_nodes();
    const auto version = std::make_shared<FileVersion>(std::move(reading.digest), std::move(report));
    if (!lacks_additions && !may_have_replaced_parts(plan)) return version;
    // A second pass applies those records. No record is new or changed to it, so there is no third.
    const NewVersion completed = reload_version(state, *version, bytes, options, others);
    return completed ? *completed : version;
}

NewVersion saved_version(State& state, std::string_view bytes, const LoadOptions& options, const OtherFiles& others,
                         FunctionRef<bool(Entity)> belongs) {
    const Digest nothing;
    Reading reading{state, options, nothing, others};
    reading.is_own_save = true;
    KITH_TRY(reading.read(bytes));
    Digest& digest = reading.digest;
    for (FileNode& node : digest.nodes) node.is_made = node.is_made || (node.is_stated && belongs(node.handle));
    for (FileFact& fact : digest.facts) {
        const FileNode& holder = digest.nodes[fact.nodes[0]];
        fact.was_there = !holder.is_made || state.registration(holder.handle);
    }
    digest.index_nodes();
    LoadReport report = reading.report();
    return std::make_shared<FileVersion>(std::move(digest), std::move(report));
}

}  // namespace kith::detail::changes
