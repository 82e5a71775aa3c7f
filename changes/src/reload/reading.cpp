#include "reload/reading.hpp"

#include <algorithm>

#include "binary/binary_staging.hpp"
#include "binary/file_format.hpp"
#include "delta/fields.hpp"
#include "json/world_reader.hpp"
#include "kith/serialization/detail/type_bytes.hpp"
#include "kith/serialization/detail/value_bytes.hpp"
#include "load/load_instances.hpp"
#include "record/handle_guard.hpp"
#include "reload/parts.hpp"

namespace kith::detail::changes {

Reading::Reading(State& state, const LoadOptions& options, const Digest& earlier, const OtherFiles& others)
    : state_{state},
      options_{options},
      earlier_{earlier},
      others_{others},
      hasher_{[this](Entity held) -> std::uint64_t {
          const bool is_known = held.generation == files::FileEntities::stand_in || state_.alive(held);
          const NodeNumber node = is_known ? node_of(held.index) : no_node;
          return node == no_node ? 0 : digest.nodes[node].key;
      }} {}

Result<> Reading::read(std::string_view bytes) {
    const State::Lock lock{state_};  // codecs and the migration are the user's code
    KITH_TRY(stage(bytes));
    KITH_TRY(recognise());
    forget_dropped_types();
    add_stated_nodes();  // while the plan still has the file's own layouts
    KITH_TRY(plan_additions(*load_));
    if (earlier_.nodes.empty()) KITH_TRY(check_plan(*load_));
    KITH_TRY(check_instance_keys(*load_));
    KITH_TRY(plan_values(*load_));
    leave_defaults_to_prefabs(*load_);
    add_facts();
    add_orders();
    add_remarks();
    add_ancestors();
    settle_history();
    return {};
}

Result<> Reading::stage(std::string_view bytes) {
    if (!files::is_binary(bytes)) return stage_json(bytes, state_, file_);
    Result<files::BinaryFile> binary = files::parse_binary(bytes);
    KITH_TRY(binary);
    return stage_binary(binary_.emplace(*std::move(binary)), state_, options_, file_);
}

// Some things show only once the names have been looked up, and change what they mean. That is then done again.
Result<> Reading::recognise() {
    constexpr int deepest_unnamed_part = 32;
    KITH_TRY(recognise_once());
    for (int depth = 0; depth < deepest_unnamed_part && find_copies(); ++depth) KITH_TRY(recognise_once());
    findings_.redefined = changed_types();
    return findings_.redefined.size() == 0 ? Result<>{} : recognise_once();
}

// A record may be new, and its unnamed part not. Says whether it found any such. An ordinary load does not look.
bool Reading::find_copies() {
    if (earlier_.nodes.empty()) return false;
    const files::FileEntities& entities = load_->entities;
    std::map<std::uint64_t, Index> found;
    IndexSet taken;
    for (const files::StagedPart& copy : file_.copies) {
        const files::StagedRecord& record = file_.records[copy.record];
        const Index parent = entities.of(record.parent);
        if (!record.name.empty() || !record.id || !entities.is_new(entities.of_record(copy.record))) continue;
        if (entities.is_new(parent)) continue;
        const Entity part = copy_under(state_, parent, prefab_part(*load_, copy.id));
        if (part && entities.record_of(part.index) == files::none && taken.insert(part.index))
            found.emplace(*record.id, part.index);
    }
    findings_.copies.insert(found.begin(), found.end());
    return !found.empty();
}

Result<> Reading::recognise_once() {
    if (load_) file_.guessed.clear();
    load_.emplace(file_, state_, options_);
    recall_.emplace(*load_, earlier_, others_, findings_).takes_ids_as_labels = is_own_save;
    return recognise_entities(*load_);
}

// ---- Types ----

// Null if the file's definition is not sound, and the world's serves.
const Type* Reading::layout_in_file(Index entity) const {
    if (Type* const* defined = load_->defined_by_entity.find(entity)) return *defined;
    const auto saved = load_->changes.saved.find(load_->type(entity));
    return saved == load_->changes.saved.end() ? nullptr : saved->second;
}

std::uint64_t Reading::hash_definition(Index entity) {
    ByteWriter bytes;
    if (const Type* layout = layout_in_file(entity))
        write_type_bytes(bytes, *layout, [&](const Type& named) { return recall_->key_of(named.entity().index); });
    return xxhash(bytes.view()) | 1U;
}

// The run-time types that files made and this one now defines otherwise, and those of its types that hold them.
IndexSet Reading::changed_types() {
    IndexSet replaceable;
    std::vector<Index> changed;
    for (const files::StagedType& staged : file_.types) {
        const Index entity = load_->entities.of(staged.entity);
        if (load_->entities.is_new(entity) || load_->defined_by_entity.find(entity)) continue;
        const NodeNumber old = earlier_.node_of(state_.handle(entity));
        if (old == no_node || !earlier_.nodes[old].is_made || state_.registration(state_.handle(entity))) continue;
        replaceable.insert(entity);
        if (hash_definition(entity) == earlier_.nodes[old].definition) continue;
        const Type* layout = layout_in_file(entity);
        if (!layout || !same_encoding(*layout, *load_->type(entity))) changed.push_back(entity);
    }
    IndexSet all;
    while (!changed.empty()) {
        const Index entity = changed.back();
        changed.pop_back();
        if (!replaceable.contains(entity) || !all.insert(entity)) continue;
        for (const Type* holder : state_.types().holders_of(*load_->type(entity))) {
            if (state_.alive(holder->entity())) changed.push_back(holder->entity().index);
        }
    }
    return all;
}

// A record that has lost its definition makes a tag of what was a component.
void Reading::forget_dropped_types() {
    IndexSet defined;
    for (const files::StagedType& staged : file_.types) defined.insert(load_->entities.of(staged.entity));
    for (const FileNode& old : earlier_.nodes) {
        const Index entity = old.handle.index;
        if (old.definition == 0 || !old.is_made || !state_.alive(old.handle) || defined.contains(entity)) continue;
        if (load_->entities.record_of(entity) == files::none || state_.registration(old.handle)) continue;
        if (others_.define(old.handle)) continue;
        load_->defined.emplace_back(entity, nullptr);
        load_->defined_by_entity.insert(entity, nullptr);
    }
}

// ---- The digest ----

NodeNumber Reading::node_of(Index index) {
    if (index == 0) return no_node;
    if (const std::uint32_t known = numbers_.get(index)) return known - 1;
    FileNode& node = digest.nodes.emplace_back();
    node.key = recall_->key_of(index);
    if (!load_->entities.is_new(index)) node.handle = state_.handle(index);
    details.push_back({index, recall_->earlier_node(index)});
    numbers_.ensure(index) = static_cast<std::uint32_t>(details.size());
    return static_cast<NodeNumber>(details.size() - 1);
}

std::optional<FactNodes> Reading::earlier_nodes(FactNodes nodes) const {
    for (NodeNumber& node : nodes) {
        if (node == no_node) continue;
        node = details[node].earlier;
        if (node == no_node) return std::nullopt;
    }
    return nodes;
}

const FileFact* Reading::earlier_fact(const FactNodes& fact) const {
    const std::optional<FactNodes> old = earlier_nodes(fact);
    return old ? earlier_.fact(*old) : nullptr;
}

void Reading::add_stated_nodes() {
    const files::FileEntities& entities = load_->entities;
    digest.nodes.reserve(file_.records.size());
    details.reserve(file_.records.size());
    for (std::uint32_t record = 0; record < file_.records.size(); ++record) node_of(entities.of_record(record));
    for (const files::StagedType& staged : file_.types) {
        const NodeNumber node = node_of(entities.of(staged.entity));
        digest.nodes[node].definition = hash_definition(planned(node));
        for (const Constant& constant : staged.spec.constants) {
            if (!staged.childless.contains(constant.name)) node_of(entities.find_child(planned(node), constant.name));
        }
    }
    for (FileNode& node : digest.nodes) node.is_stated = true;
    for (files::Ref ref = 0; ref < file_.references.size(); ++ref) node_of(entities.of(ref));
    for (const files::StagedInstance& instance : file_.instances)
        digest.nodes[instance.record].base = node_of(entities.of(instance.base));
}

void Reading::add_facts() {
    digest.facts.reserve(load_->additions.size());
    for (const files::PlannedAddition& addition : load_->additions)
        add_fact(addition.attachment(), {load_->type(addition.first, addition.second), addition.value});
    IndexSet ordered;
    for (const files::StagedOrder& order : file_.orders) {
        const Index target = load_->entities.of_record(order.record);
        if (ordered.insert(target) && !load_->find(target, Ordered.index, 0)) add_fact({target, Ordered.index}, {});
    }
    std::ranges::sort(digest.facts, {}, &FileFact::nodes);
    for (const files::StagedOff& off : file_.switched_off) {
        const FileFact* fact = digest.fact({off.record, node_of(load_->entities.of(off.id)), no_node});
        if (fact) digest.facts[static_cast<std::size_t>(fact - digest.facts.data())].is_off = true;
    }
}

void Reading::add_fact(Attachment at, Value value) {
    FileFact fact{{node_of(at.entity), node_of(at.first), node_of(at.second)}};
    fact.first_leaf = static_cast<std::uint32_t>(digest.leaves.size());
    for (const LeafSlot& slot : value ? hasher_.slots_of(*value.type) : std::span<const LeafSlot>{})
        digest.leaves.push_back(hasher_.hash(slot, value));
    fact.leaf_count = static_cast<std::uint32_t>(digest.leaves.size() - fact.first_leaf);
    const FileFact* old = earlier_fact(fact.nodes);
    fact.was_there = old ? old->was_there : load_->had(at.entity, at.first, at.second);
    digest.facts.push_back(fact);
}

void Reading::add_orders() {
    digest.orders.reserve(file_.orders.size());
    ByteWriter keys;
    for (const files::StagedOrder& order : file_.orders) {
        keys.clear();
        for (const files::Ref source : order.sources) keys.u64(recall_->key_of(load_->entities.of(source)));
        digest.orders.push_back({order.record, node_of(load_->entities.of(order.relation)), xxhash(keys.view())});
    }
    std::ranges::sort(digest.orders, {}, [](const FileOrder& one) { return std::pair{one.target, one.relation}; });
}

void Reading::add_remarks() {
    using Kind = FileRemark::Kind;
    const auto node_at = [&](files::Ref ref) { return node_of(load_->entities.of(ref)); };
    std::vector<FileRemark>& remarks = digest.remarks;
    remarks.reserve(file_.omitted_ids.size() + file_.omitted_parts.size());
    for (const auto& [record, id] : file_.omitted_ids)
        remarks.push_back({{record, node_at(id.first), node_at(id.second)}, Kind::without});
    for (const files::StagedPart& part : file_.omitted_parts)
        remarks.push_back({{part.record, no_node, no_node}, Kind::without_part, part.id, std::string{part.name}});
    for (const files::StagedOff& off : file_.switched_off) {
        const FactNodes nodes{off.record, node_at(off.id), no_node};
        if (!digest.fact(nodes)) remarks.push_back({nodes, Kind::off});
    }
    std::ranges::sort(remarks);
}

// The list grows as it is walked.
void Reading::add_ancestors() {
    const files::FileEntities& entities = load_->entities;
    for (NodeNumber node = 0; node < details.size(); ++node) {
        const bool is_unnamed = node < file_.records.size() && file_.records[node].name.empty();
        const Index above = is_unnamed ? entities.of(file_.records[node].parent) : entities.parent(planned(node));
        const NodeNumber parent = node_of(above);
        details[node].parent = parent;
    }
}

// Says who made each entity. A file from flecs makes all that it refers to.
void Reading::settle_history() {
    for (NodeNumber number = 0; number < details.size(); ++number) {
        FileNode& node = digest.nodes[number];
        const FileNode* old = details[number].earlier == no_node ? nullptr : &earlier_.nodes[details[number].earlier];
        const bool is_new = load_->entities.is_new(planned(number));
        const bool was_made = old && old->is_made && (is_new || old->handle == node.handle);
        if (file_.leniency.creates_unknown_entities && (was_made || (is_new && !old))) node.is_stated = true;
        if (!node.is_stated) continue;
        const bool is_newly_stated = !old || !old->is_stated || old->handle != node.handle;
        node.is_made = is_new || was_made || (is_newly_stated && others_.made(node.handle));
    }
}

void Reading::mark_descendants(std::vector<bool>& marks, FunctionRef<bool(NodeNumber)> passes_on) const {
    std::vector<NodeNumber> pending;
    for (NodeNumber node = 0; node < details.size(); ++node) {
        if (marks[node]) pending.push_back(node);
    }
    if (pending.empty()) return;
    std::vector<NodeNumber> first_child(details.size(), no_node);
    std::vector<NodeNumber> next_sibling(details.size(), no_node);
    for (NodeNumber node = 0; node < details.size(); ++node) {
        const NodeNumber parent = details[node].parent;
        if (parent != no_node) next_sibling[node] = std::exchange(first_child[parent], node);
    }
    while (!pending.empty()) {
        const NodeNumber parent = pending.back();
        pending.pop_back();
        for (NodeNumber child = first_child[parent]; child != no_node; child = next_sibling[child]) {
            if (marks[child] || !passes_on(child)) continue;
            marks[child] = true;
            pending.push_back(child);
        }
    }
}

LoadReport Reading::report() const {
    LoadReport made{.format = file_.format, .version = file_.version};
    made.entities.reserve(file_.records.size());
    for (NodeNumber record = 0; record < file_.records.size(); ++record) {
        const Entity handle = digest.nodes[record].handle;
        const Entity entity = made.entities.emplace_back(state_.alive(handle) ? handle : Entity{});
        if (const auto& id = file_.records[record].id; id && entity) made.ids.push_back({*id, entity});
        if (!load_->entities.is_new(planned(record))) ++made.updated;
    }
    made.instances.reserve(file_.instances.size());
    for (const files::StagedInstance& instance : file_.instances)
        made.instances.push_back(made.entities[instance.record]);
    std::ranges::sort(made.ids, {}, &LoadedId::id);
    made.dropped = file_.dropped.lines();
    made.guessed = file_.guessed;
    return made;
}

// A new entity's parent comes before it. The entities of a binary load are in the order of the records only if it was
// exact; otherwise the load has just been made, and names still lead to them.
Digest Reading::digest_after_load(const LoadReport& report, const State& loaded) {
    const files::FileEntities& entities = load_->entities;
    std::vector<Entity> made;
    made.reserve(entities.new_entities().size());
    const auto handle_of = [&](Index index) {
        return entities.is_new(index) ? made[index - entities.first_new()] : loaded.handle(index);
    };
    for (const files::FileEntities::NewEntity& entity : entities.new_entities()) {
        const bool has_record = entity.record != files::none;
        if (has_record && (report.exact || !report.kept_handles)) {
            made.push_back(report.entities[entity.record]);
        } else if (entity.name.empty()) {
            made.push_back(has_record ? report.entity(file_.records[entity.record].id.value_or(0)) : Entity{});
        } else {
            const Entity parent = entity.parent == 0 ? Entity{} : handle_of(entity.parent);
            const bool can_be_found = entity.parent == 0 || loaded.alive(parent);
            const Index found = can_be_found ? loaded.names().find(parent.index, entity.name) : 0;
            made.push_back(found != 0 ? loaded.handle(found) : deleted_for_good);
        }
    }
    for (NodeNumber node = 0; node < details.size(); ++node) {
        if (entities.is_new(planned(node))) digest.nodes[node].handle = handle_of(planned(node));
    }
    digest.index_nodes();
    return std::move(digest);
}

}  // namespace kith::detail::changes
