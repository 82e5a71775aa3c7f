// Carries out a checked plan with raw edits: only the key "instance" instantiates, and `With` adds nothing.
#include <algorithm>
#include <array>

#include "kith/core/detail/sort_unique.hpp"
#include "load/load_instances.hpp"
#include "load/load_plan.hpp"

namespace kith::detail::files {
namespace {

// Builds a value that cannot be moved out of the plan.
struct Rebuild {
    void operator()(void* at) const { convert(*type, at, *type, value); }

    const Type* type;
    const void* value;
};

class Commit {
public:
    explicit Commit(LoadPlan& plan) : plan_{plan}, entities_{plan.entities}, file_{plan.file}, state_{plan.state} {}

    Result<LoadReport> run() {
        const auto in_world = [&](Index planned) { return index(planned); };
        const std::vector<std::uint32_t> instances = new_instances(plan_);
        remove_replaced_pairs();
        create_entities();
        define_types();
        replace_stand_ins();
        give_traits();
        for (std::size_t i = 0; i < plan_.additions.size();) i += give_ids(plan_.additions[i].source);
        name_entities();
        switch_off();
        for (const StagedOrder& order : file_.orders) put_in_order(plan_, order, in_world);
        KITH_TRY(fill_instances(plan_, in_world, instances));
        assign_labels();
        return report();
    }

private:
    // The index in the world of one in the plan.
    [[nodiscard]] Index index(Index planned) const {
        return entities_.is_new(planned) ? created_[planned - entities_.first_new()] : planned;
    }
    [[nodiscard]] Attachment attachment(const PlannedAddition& addition) const {
        return {index(addition.source), index(addition.first), index(addition.second)};
    }

    void remove_replaced_pairs() {
        std::vector<std::array<Index, 3>> pairs;
        for (const PlannedAddition& addition : plan_.additions) {
            if (entities_.is_new(std::max(addition.source, addition.first))) continue;
            const Traits traits = plan_.traits(addition.first);
            if (!rulebook::ExclusiveRule::displaces({addition.attachment(), traits})) continue;
            for (const Link& old : state_.targets(addition.source, addition.first)) {
                if (!plan_.is_replaced(addition.source, addition.first, old.entity)) continue;
                pairs.push_back({addition.source, addition.first, old.entity});
                if (rulebook::SymmetricRule::is_mirrored({{addition.source, addition.first, old.entity}, traits}))
                    pairs.push_back({old.entity, addition.first, addition.source});
            }
        }
        sort_unique(pairs);
        for (const auto& [source, relation, target] : pairs) state_.announce_removal({source, relation, target});
        for (const auto& [source, relation, target] : pairs) state_.take({source, relation, target});
    }

    void create_entities() {
        for (std::uint32_t record = 0; record < file_.records.size(); ++record) {
            const std::optional<std::uint64_t>& label = file_.records[record].id;
            if (!label || !entities_.is_new(entities_.of_record(record))) continue;
            if (!state_.labels().is_unused(state_.storage().entities, *label)) continue;
            labels_.emplace_back(*label, entities_.of_record(record));
        }
        for (const auto& [label, planned] : labels_) state_.avoid_label(label);
        created_.resize(entities_.new_entities().size());
        for (Index& entity : created_) entity = state_.create();
    }

    // A label that has been taken is never free again, so this waits until nothing can refuse the load.
    void assign_labels() {
        for (const auto& [label, planned] : labels_) {
            if (!state_.storage().entities.occupied(index(planned))) continue;
            state_.reserve_label(label);
            state_.assign_label(label, index(planned));
        }
    }

    void define_types() {
        state_.types().absorb(plan_.new_types);
        for (const auto& [planned, type] : plan_.defined) {
            TypeRegistry::bind(*type, state_.handle(index(planned)));
            state_.set_type(index(planned), *type);
        }
    }

    void replace_stand_ins() {
        const auto created = [&](Entity entity) {
            return entity.generation == FileEntities::stand_in ? state_.handle(index(entity.index)) : entity;
        };
        for (const auto& [type, value] : plan_.values_with_stand_ins) type->map_entities(value, created);
    }

    void give_traits() {
        for (const PlannedAddition& addition : plan_.additions) {
            if (is_trait(addition.first)) state_.put(attachment(addition));
        }
    }

    // Returns how many additions the source has.
    std::size_t give_ids(Index source) {
        const std::span<const PlannedAddition> additions = plan_.additions_to(source);
        given_.clear();
        for (const PlannedAddition& addition : additions) {
            if (is_trait(addition.first) || addition.saved_value == value_of_prefab) continue;
            const Type* type = addition.value ? state_.storage().type(index(addition.first)) : nullptr;
            if (type && !type->movable()) {
                Rebuild rebuild{type, addition.value};
                state_.put(attachment(addition), Initializer::building(rebuild));
            } else {
                given_.push_back({attachment(addition), type ? Initializer::moving(addition.value) : Initializer{}});
            }
        }
        state_.put_all(index(source), given_);
        if (entities_.is_new(source)) return additions.size();
        // What the file lists is on, even if it was off in the world, unless `switch_off` then says otherwise.
        for (const Addition& given : given_) {
            if (!given.is_pair() && state_.record(given.first).layout.toggled) state_.toggle(source, given.first, true);
        }
        return additions.size();
    }

    void name_entities() {
        for (std::size_t i = 0; i < created_.size(); ++i) {
            const FileEntities::NewEntity& entity = entities_.new_entities()[i];
            if (entity.record == none && entity.parent != 0)
                state_.put({created_[i], ChildOf.index, index(entity.parent)});
            if (!entity.name.empty()) state_.rename(created_[i], std::string{entity.name});
        }
    }

    void switch_off() {
        for (const StagedOff& off : file_.switched_off) {
            const Attachment at{index(entities_.of_record(off.record)), index(entities_.of(off.id))};
            if (state_.owns(at)) state_.toggle(at.entity, at.first, false);  // or else it is yet to be copied
        }
    }

    [[nodiscard]] LoadReport report() const {
        LoadReport report{.format = file_.format, .version = file_.version, .created = created_.size()};
        report.entities.reserve(file_.records.size());
        for (std::uint32_t record = 0; record < file_.records.size(); ++record) {
            const Index made = index(entities_.of_record(record));
            const Entity entity =
                report.entities.emplace_back(state_.storage().entities.occupied(made) ? state_.handle(made) : Entity{});
            if (const auto& label = file_.records[record].id) report.ids.push_back({*label, entity});
            if (!entities_.is_new(entities_.of_record(record))) ++report.updated;
        }
        report.instances.reserve(file_.instances.size());
        for (const StagedInstance& instance : file_.instances)
            report.instances.push_back(report.entities[instance.record]);
        std::ranges::sort(report.ids, {}, &LoadedId::id);
        report.dropped = file_.dropped.lines();
        return report;
    }

    LoadPlan& plan_;
    const FileEntities& entities_;
    const StagedFile& file_;
    State& state_;
    std::vector<Index> created_;
    std::vector<std::pair<std::uint64_t, Index>> labels_;  // each with its entity in the plan
    std::vector<Addition> given_;
};

}  // namespace

Result<LoadReport> commit(LoadPlan& plan) { return Commit{plan}.run(); }

// On a new target, the listed sources come first. On one that the world had, they take the places that they already
// hold between them: listing "c, a" turns "a, b, c" into "c, b, a".
void put_in_order(const LoadPlan& plan, const StagedOrder& order, FunctionRef<Index(Index planned)> in_world) {
    State& state = plan.state;
    const Index target = in_world(plan.entities.of_record(order.record));
    const Index relation = in_world(plan.entities.of(order.relation));
    state.put({target, Ordered.index});
    std::vector<Index> in_order;
    for (const Ref ref : order.sources) {
        const Index source = in_world(plan.entities.of(ref));
        if (source != 0 && state.owns({source, relation, target})) in_order.push_back(source);
    }
    if (in_order.empty()) return;
    const std::unordered_set<Index> listed(in_order.begin(), in_order.end());
    const Linked linked = state.sources(target, relation);
    std::vector<Index> sources(linked.begin(), linked.end());
    const auto is_listed = [&](Index source) { return listed.contains(source); };
    if (plan.entities.is_new(plan.entities.of_record(order.record))) std::ranges::stable_partition(sources, is_listed);
    auto next = in_order.begin();
    for (Index& source : sources) source = is_listed(source) ? *next++ : source;
    state.reorder(target, relation, sources);
}

}  // namespace kith::detail::files
