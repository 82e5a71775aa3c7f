// Fills in the instances of a file.
//
// To users an instance is made first, and its record then overrides it. The load goes the other way round, so that the
// records can be checked together and come in any order. Given
//
//     {"name": "mine", "instance": "Tank", "without": ["Armour"], "pairs": {"Aims": ["mine.Radar"]}},
//     {"name": "Turret", "parent": "mine", "components": {"Ammo": {"rounds": 3}}}
//
// `commit` makes mine with (IsA, Tank) and its pair, mine.Turret with its Ammo, and an empty mine.Radar. Instantiating
// keeps all that, and copies what is missing. Then Armour is taken off, and mine.Radar must have turned out to be a
// part.
#include "load/load_instances.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "kith/relations/detail/instancing.hpp"

namespace kith::detail::files {
namespace {

// About how much memory a value holds outside itself.
std::size_t held_bytes(const Type& type, const void* value) {
    if (type.trivial()) return 0;
    if (type.kind() == TypeKind::string) return static_cast<const std::string*>(value)->size();
    std::size_t bytes = 0;
    for (const Field& field : type.fields()) bytes += held_bytes(*field.type, at_offset(value, field.offset));
    if (!type.is_container() && type.kind() != TypeKind::array) return bytes;
    type.each(value, [&](const void* key, const void* element) {
        bytes += (type.is_container() ? type.element()->size() : 0) + held_bytes(*type.element(), element);
        if (key) bytes += type.key()->size() + held_bytes(*type.key(), key);
    });
    return bytes;
}

// About how much memory an instance of a base takes.
std::size_t instance_bytes(const State& state, Index base) {
    constexpr std::size_t of_an_entity = 128;
    constexpr std::size_t of_a_pair = 32;
    std::size_t bytes = 0;
    std::vector<Index> pending{base};
    while (!pending.empty()) {
        const Index entity = pending.back();
        pending.pop_back();
        bytes += of_an_entity + state.names().of(entity).size();
        state.storage().each_id(entity, [&](Index first, Index second) {
            const bool is_copied = entity != base || (state.traits(first) & bit(Inherit)) == 0;
            const Type* type = state.storage().type(first, second);
            if (is_copied && second != 0) bytes += of_a_pair;
            if (is_copied && type) bytes += type->size() + held_bytes(*type, state.value({entity, first, second}));
        });
        if (!state.owns({base, Prefab.index})) break;
        for (const Index child : state.sources(entity, ChildOf.index)) pending.push_back(child);
    }
    return bytes;
}

class InstanceFiller final : public prefabs::PartChooser {
public:
    InstanceFiller(LoadPlan& plan, FunctionRef<Index(Index)> in_world)
        : plan_{plan},
          file_{plan.file},
          state_{plan.state},
          in_world_{in_world},
          bytes_left_{most_value_bytes(plan.file.size, plan.options)} {}

    Result<> run(std::span<const std::uint32_t> records) {
        note_instances(records);
        note_part_choices();
        note_late_edits();
        const auto awaits = [&](Index entity, Index base) {
            const StagedInstance* const* instance = pending_.find(entity);
            return instance && entity_of((*instance)->base) == base;
        };
        const prefabs::FillOrder order = prefabs::fill_order(state_, to_visit_, {}, awaits);
        if (order.inside_itself != 0) {
            const StagedInstance& instance = **pending_.find(order.inside_itself);
            return error_at(
                instance, ErrorCode::cycle,
                "cannot instantiate " + state_.quoted(entity_of(instance.base)) + " inside itself, in a cycle");
        }
        for (const Index entity : order.entities) {
            if (const StagedInstance* const* instance = pending_.find(entity)) KITH_TRY(fill(entity, **instance));
            const auto late = late_edits_.find(entity);
            if (late != late_edits_.end() && is_filled_or_new(entity, late->second.record))
                KITH_TRY(make_late_edits(entity, late->second));
        }
        drop_copies_of_nothing();
        report_idle_omissions();
        return plan_.entities.check_supposed_parts(
            [&](Index planned) { return in_world_(planned) == 0 || filled_.contains(in_world_(planned)); });
    }

    Index choose(Index parent, Index original, Index namesake) override {
        Index chosen = namesake;
        if (const auto stated = by_original_.find({parent, original}); stated != by_original_.end())
            chosen = stated->second;
        if (names_to_omit_.contains({parent, state_.names().of(original)})) chosen = left_out;
        if (chosen == left_out) {
            omitted_.emplace(parent, original);
            omitted_by_name_.emplace(parent, state_.names().of(original));
        } else {
            choices_.push_back({parent, chosen, state_.sources(parent, ChildOf.index).size()});
        }
        return chosen;
    }

private:
    // What a record asks for that can be done only once its entity is filled in.
    struct LateEdits {
        std::uint32_t record = none;
        std::vector<const StagedId*> omitted;
        std::vector<Index> defaults;
        std::vector<Ref> switched_off;
        std::vector<const StagedOrder*> orders;
    };
    struct Choice {
        Index parent;
        Index kept;  // or 0 for a new entity
        std::size_t earlier_children;
    };

    [[nodiscard]] Index entity_of(Ref ref) const { return ref == none ? 0 : in_world_(plan_.entities.of(ref)); }
    [[nodiscard]] Index entity_of_record(std::uint32_t record) const {
        return in_world_(plan_.entities.of_record(record));
    }
    [[nodiscard]] Error error_at(const StagedInstance& instance, ErrorCode code, std::string message) const {
        return file_.error(instance.record, instance.offset, code, std::move(message));
    }

    // A reload sees to the entities that were there before it, but for those that it has filled in here.
    [[nodiscard]] bool is_filled_or_new(Index entity, std::uint32_t record) const {
        return !plan_.entities.earlier || filled_.contains(entity) ||
               plan_.entities.is_new(plan_.entities.of_record(record));
    }

    // ---- What the file asks for ----

    void note_instances(std::span<const std::uint32_t> records) {
        for (const std::uint32_t record : records) {
            const StagedInstance& instance =
                *std::ranges::lower_bound(file_.instances, record, {}, &StagedInstance::record);
            const Index entity = entity_of_record(record);
            if (entity == 0 || entity_of(instance.base) == 0) continue;
            pending_.insert(entity, &instance);
            to_visit_.push_back(entity);
        }
    }

    // The prefab may be in another file, so an id that this one lacks is looked for in the world.
    [[nodiscard]] Index part_with_id(std::uint64_t id) const {
        const std::uint32_t record = plan_.entities.record_with_id(id);
        return record != none ? entity_of_record(record) : state_.labels().find(state_.storage().entities, id).index;
    }

    void note_part_choices() {
        for (const StagedPart& copy : file_.copies) {
            if (const Index entity = entity_of_record(copy.record))
                by_original_.emplace(std::pair{state_.parent(entity), part_with_id(copy.id)}, entity);
        }
        for (const StagedPart& part : file_.omitted_parts) {
            const Index parent = entity_of_record(part.record);
            if (part.name.empty()) {
                by_original_[{parent, part_with_id(part.id)}] = left_out;
            } else {
                names_to_omit_.emplace(parent, part.name);
            }
        }
    }

    void note_late_edits() {
        const auto note = [&](std::uint32_t record, auto list, auto item) {
            const Index entity = entity_of_record(record);
            if (entity == 0 || !plan_.entities.is_in_instance(plan_.entities.of_record(record))) return;
            LateEdits& edits = late_edits_[entity];
            if (std::exchange(edits.record, record) == none) to_visit_.push_back(entity);
            (edits.*list).push_back(item);
        };
        for (const StagedOmission& omitted : file_.omitted_ids) note(omitted.record, &LateEdits::omitted, &omitted.id);
        for (const StagedOff& off : file_.switched_off) note(off.record, &LateEdits::switched_off, off.id);
        for (const StagedOrder& order : file_.orders) note(order.record, &LateEdits::orders, &order);
        for (const PlannedAddition& addition : plan_.additions) {
            if (addition.saved_value == value_of_prefab)
                note(addition.record, &LateEdits::defaults, in_world_(addition.first));
        }
    }

    // ---- Filling ----

    Result<> fill(Index entity, const StagedInstance& instance) {
        const Index base = entity_of(instance.base);
        const std::size_t* known = bytes_by_base_.find(base);
        const std::size_t bytes = known ? *known : bytes_by_base_.insert(base, instance_bytes(state_, base));
        if (bytes > bytes_left_) {
            return error_at(instance, ErrorCode::limit,
                            "the file's instances would take more memory than max_value_bytes allows");
        }
        bytes_left_ -= bytes;

        choices_.clear();
        const Result<> filled = prefabs::fill_instance(state_, entity, base, *this);
        if (!filled) return error_at(instance, filled.error().code, filled.error().message);
        filled_.insert(entity);
        const bool is_variant = state_.owns({entity, Prefab.index});
        for (const Choice& choice : choices_) {
            if (choice.kept == 0) continue;
            filled_.insert(choice.kept);
            if (is_variant) state_.put({choice.kept, Prefab.index});
        }
        for (auto first = choices_.begin(); first != choices_.end();) {
            const auto end =
                std::find_if(first, choices_.end(), [&](const Choice& c) { return c.parent != first->parent; });
            put_parts_first({std::exchange(first, end), end});
        }
        return {};
    }

    // Takes the choices under one parent. If that has other children too, instantiating has left them all in the order
    // of their making: those of the records, then the new copies.
    void put_parts_first(std::span<const Choice> parts) {
        const auto [parent, first_kept, earlier_children] = parts[0];
        const Linked children = state_.sources(parent, ChildOf.index);
        if (children.size() == parts.size() || !state_.owns({parent, Ordered.index})) return;
        const std::vector<Index> as_made(children.begin(), children.end());
        std::vector<Index> order;
        order.reserve(as_made.size());
        IndexSet placed;
        std::size_t next_copy = earlier_children;
        for (const Choice& part : parts)
            placed.insert(order.emplace_back(part.kept != 0 ? part.kept : as_made[next_copy++]));
        for (const Index child : as_made) {
            if (placed.insert(child)) order.push_back(child);
        }
        state_.reorder(parent, ChildOf.index, order);
    }

    // Nobody has heard of the ids that are taken off, so nobody is told.
    Result<> make_late_edits(Index entity, const LateEdits& edits) {
        for (const StagedId* id : edits.omitted) {
            const Attachment at{entity, entity_of(id->first), entity_of(id->second)};
            if (!filled_.contains(entity) || at.is_pair() != (id->second != none) || !state_.owns(at)) continue;
            state_.take(at);
            if (rulebook::SymmetricRule::is_mirrored({at, state_.traits(at.first)})) state_.take(at.reversed());
        }
        for (const Index component : edits.defaults) state_.put({entity, component});
        for (const Ref id : edits.switched_off) {
            if (!state_.owns({entity, entity_of(id)})) {
                return plan_.error(edits.record, ErrorCode::constraint,
                                   plan_.entities.quoted(plan_.entities.of(id)) +
                                       " is off, but is neither among its ids nor copied from its prefab");
            }
            state_.toggle(entity, entity_of(id), false);
        }
        for (const StagedOrder* order : edits.orders) put_in_order(plan_, *order, in_world_);
        return {};
    }

    // It may be a slip of the pen, or the prefab may have lost the part since the file was written.
    void report_idle_omissions() {
        for (const StagedPart& part : file_.omitted_parts) {
            const Index parent = entity_of_record(part.record);
            const bool was_omitted = part.name.empty() ? omitted_.contains({parent, part_with_id(part.id)})
                                                       : omitted_by_name_.contains({parent, std::string{part.name}});
            if (was_omitted || !filled_.contains(parent)) continue;
            file_.dropped.add((part.name.empty() ? '#' + std::to_string(part.id) : quote(part.name)) +
                              R"( of "without_parts", as the prefab has no such part)");
        }
    }

    // The record of an unnamed part that its prefab has lost is an ordinary child, unless it says nothing more.
    void drop_copies_of_nothing() {
        for (const StagedPart& copy : file_.copies) {
            const Index entity = entity_of_record(copy.record);
            if (entity == 0 || filled_.contains(entity) ||
                !plan_.entities.is_new(plan_.entities.of_record(copy.record)))
                continue;
            file_.dropped.add("the link to part #" + std::to_string(copy.id) + ", which was not copied from a prefab");
            bool is_bare = !state_.storage().id(entity);
            state_.storage().each_id(entity, [&](Index first, Index) { is_bare = is_bare && first == ChildOf.index; });
            state_.storage().each_relation(
                entity, [&](const IdRecord& record) { is_bare = is_bare && record.relation->sources(entity).empty(); });
            if (is_bare) state_.erase(entity);
        }
    }

    LoadPlan& plan_;
    StagedFile& file_;
    State& state_;
    FunctionRef<Index(Index)> in_world_;

    // These are all by entities of the world.
    FlatMap<Index, const StagedInstance*> pending_;
    std::vector<Index> to_visit_;
    std::map<std::pair<Index, Index>, Index> by_original_;  // by a parent and an unnamed part: its copy, or `left_out`
    std::set<std::pair<Index, std::string_view>> names_to_omit_;
    std::set<std::pair<Index, Index>> omitted_;  // each parent with an original that has been left out
    std::set<std::pair<Index, std::string>> omitted_by_name_;
    std::map<Index, LateEdits> late_edits_;
    IndexSet filled_;  // the instances, and the parts that were there before they were filled in

    std::vector<Choice> choices_;  // of the instance that is being filled in; each parent's are together
    FlatMap<Index, std::size_t> bytes_by_base_;
    std::size_t bytes_left_;
};

}  // namespace

Result<> check_instance_keys(const LoadPlan& plan) {
    const FileEntities& entities = plan.entities;
    const auto check_is_in_instance = [&](std::uint32_t record, Index entity, const char* key) -> Result<> {
        if (entities.is_in_instance(entity)) return {};
        return plan.error(record, ErrorCode::invalid,
                          '"' + std::string{key} + R"(" needs a record with "instance", this one or one above it)");
    };
    for (const auto& [record, id] : plan.file.omitted_ids) {
        const Index entity = entities.of_record(record);
        const Index first = entities.of(id.first);
        KITH_TRY(check_is_in_instance(record, entity, "without"));
        const char* fault = is_trait(first) || first == ChildOf.index ? "no prefab passes that on" : nullptr;
        if (plan.find(entity, first, entities.of(id.second))) fault = "the file also gives it that";
        if (!fault) continue;
        return plan.file.error(record, id.offset, ErrorCode::invalid,
                               "it cannot be without " + entities.quoted(first) + ": " + fault);
    }
    for (const StagedPart& part : plan.file.omitted_parts)
        KITH_TRY(check_is_in_instance(part.record, entities.of_record(part.record), "without_parts"));
    for (const StagedPart& copy : plan.file.copies) {
        if (entities.is_in_instance(entities.of(plan.file.records[copy.record].parent))) continue;
        return plan.error(copy.record, ErrorCode::invalid,
                          R"("part" needs a parent that is an instance, or is in one)");
    }
    return {};
}

void leave_defaults_to_prefabs(LoadPlan& plan) {
    if (plan.file.instances.empty()) return;
    for (PlannedAddition& addition : plan.additions) {
        const bool takes_default = addition.saved_value == none && addition.second == 0 && plan.type(addition.first);
        if (takes_default && plan.entities.is_in_instance(addition.source)) addition.saved_value = value_of_prefab;
    }
}

std::vector<std::uint32_t> new_instances(const LoadPlan& plan) {
    std::vector<std::uint32_t> records;
    for (const StagedInstance& instance : plan.file.instances) {
        if (!plan.had(plan.entities.of_record(instance.record), IsA.index, plan.entities.of(instance.base)))
            records.push_back(instance.record);
    }
    return records;
}

Result<> fill_instances(LoadPlan& plan, FunctionRef<Index(Index planned)> in_world,
                        std::span<const std::uint32_t> records) {
    return plan.file.instances.empty() ? Result<>{} : InstanceFiller{plan, in_world}.run(records);
}

}  // namespace kith::detail::files
