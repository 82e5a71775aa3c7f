#include "reference/scenario.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "kith/relations/prefabs.hpp"
#include "reference/other_worlds.hpp"

namespace reference {

using namespace kith;

struct Mark {
    std::uint64_t original = 0;
};
KITH_REFLECT(Mark, original);

namespace {

std::optional<unsigned> setting(const char* name) {
    const char* value = std::getenv(name);
    return value ? std::optional{static_cast<unsigned>(std::stoul(value))} : std::nullopt;
}

std::string lines_missing(const char* heading, std::vector<Heard> events, std::vector<Heard> from) {
    std::ranges::sort(events);
    std::ranges::sort(from);
    std::vector<Heard> missing;
    std::ranges::set_difference(events, from, std::back_inserter(missing));
    std::string out;
    for (const Heard& event : missing) out += heading + text(event) + "\n";
    return out;
}

}  // namespace

bool runs_every_seed() { return !setting("KITH_TEST_SEED"); }

unsigned test_scale() { return setting("KITH_TEST_SCALE").value_or(1); }

std::vector<unsigned> seeds(unsigned count) {
    if (const auto only = setting("KITH_TEST_SEED")) return {*only};
    std::vector<unsigned> all(std::size_t{count} * test_scale());
    std::iota(all.begin(), all.end(), 0U);
    return all;
}

ObservedWorld::ObservedWorld(Observed observed) : mark{world.component<Mark>("Mark").add(Sparse).entity()} {
    world.set_error_handler([](const Error& error) { throw error; });
    const auto write_down = [this](const Event& event) {
        if (event.id.first == mark) return;
        heard.push_back({event.trigger, event.entity, event.id, unbox(world.type(event.id), event.value)});
    };
    for (const Trigger trigger : {Trigger::add, Trigger::set, Trigger::remove}) {
        if (observed == Observed::everything) world.observe(trigger, Any, write_down);
        if (observed != Observed::nothing) world.observe(trigger, {Any, Any}, write_down);
    }
}

Scenario::Scenario(unsigned seed) : observed{static_cast<Observed>(seed % 3)}, editor{model, seed} {}

std::string Scenario::step(const Edit& edit) {
    real.heard.clear();
    accepted = apply(real.world, edit);
    model.in_transaction = !open_.empty();
    const bool copied = edit.kind == Edit::clone || edit.kind >= Edit::load || edit.id.first == IsA;
    const Model::Verdict verdict =
        model.apply(edit, [&](Entity original, Entity parent) { return newest = handle_of_new(original, parent); });
    unpredicted = verdict == Model::Verdict::open;
    if (unpredicted && accepted) {
        model.contents = real.contents();
        model.heard = real.heard;
    }
    const bool agreed = unpredicted || accepted == (verdict == Model::Verdict::accepted);
    std::string fault = agreed ? compare(copied) : accepted ? "it was accepted" : "it was refused";
    if (fault.empty()) fault = compare_events();
    if (fault.empty() && unpredicted && !model.is_whole()) fault = "the world breaks a rule";
    if (fault.empty() && accepted && (unpredicted || ++accepted_edits_ % 32 == 0)) fault = fault_of_save(real.world);
    if (!fault.empty()) return "after " + text(edit) + ":\n" + fault + "\nin a world of\n" + text(model.contents);
    mark_entities();
    return {};
}

std::string Scenario::step_as_prefab_edit(const Edit& edit) {
    if (edit.kind == Edit::transfer_out || edit.kind == Edit::transfer_in) return step(edit);
    unpredicted = true;
    real.heard.clear();
    model.heard.clear();
    accepted =
        static_cast<bool>(edit_prefabs(real.world, [&] { return apply(real.world, edit) ? Result<>{} : Error{}; }));
    const Contents before = std::exchange(model.contents, real.contents());
    std::string fault = accepted ? "" : difference(model.contents, before);
    if (fault.empty()) fault = compare(false) + replay_events(before);
    if (fault.empty() && !model.is_whole()) fault = "the world breaks a rule";
    if (!fault.empty())
        return "after the prefab edit " + text(edit) + ":\n" + fault + "\nin a world of\n" + text(before);
    mark_entities();
    return {};
}

std::string Scenario::take_snapshot() {
    commit_all();
    unpredicted = false;
    model.heard.clear();
    contents_at_snapshot_ = model.contents;
    const Result<> taken = snapshot_.take(real.world);
    return taken ? "" : taken.error().message;
}

std::string Scenario::restore_snapshot() {
    if (snapshot_.empty()) return take_snapshot();
    commit_all();
    unpredicted = true;
    real.heard.clear();
    model.heard.clear();
    model.contents = contents_at_snapshot_;
    if (const Result<> result = snapshot_.restore(real.world); !result) return result.error().message;
    const std::string fault = difference(real.contents(), model.contents) + compare(false) + compare_events();
    return fault.empty() ? fault : "after a restore:\n" + fault;
}

std::string Scenario::begin() {
    unpredicted = false;
    model.heard.clear();
    open_.push_back({std::make_unique<Transaction>(real.world), model.contents, labels()});
    return {};
}

std::string Scenario::commit() {
    unpredicted = false;
    real.heard.clear();
    model.heard.clear();
    open_.back().transaction->commit();
    open_.pop_back();
    const std::string fault = difference(real.contents(), model.contents) + compare_events();
    return fault.empty() ? fault : "after a commit:\n" + fault;
}

void Scenario::commit_all() {
    for (; !open_.empty(); open_.pop_back()) open_.back().transaction->commit();
}

// The comparison of contents comes first, while the model still has its own order of sources and targets.
std::string Scenario::roll_back() {
    unpredicted = true;
    real.heard.clear();
    model.heard.clear();
    Open ended = std::move(open_.back());
    open_.pop_back();
    if (editor.one_in(2)) ended.transaction->rollback();
    ended.transaction.reset();
    const Contents before = std::exchange(model.contents, ended.contents);
    rollbacks += before != model.contents ? 1 : 0;
    std::string fault = difference(real.contents(), model.contents);
    if (fault.empty()) fault = compare(false) + replay_events(before);
    if (fault.empty() && labels() != ended.labels) fault = "the labels differ";
    return fault.empty() ? fault
                         : "after a rollback:\n" + fault + "\nfrom\n" + text(before) + "to\n" + text(model.contents);
}

std::map<Entity, std::uint64_t> Scenario::labels() const {
    std::map<Entity, std::uint64_t> all;
    for (const auto& entry : model.contents) all[entry.first] = real.world.label(entry.first);
    return all;
}

// Whoever knew the world as it was before, and follows the events, must know it as it is now.
std::string Scenario::replay_events(const Contents& before) const {
    const auto observable = [&](const Contents& contents) {
        std::map<std::pair<Entity, Id>, Value> values;
        for (const auto& [entity, node] : contents) {
            for (const auto& [id, held] : node.ids) {
                if (is_observed(id)) values[{entity, id}] = held.value;
            }
        }
        return values;
    };
    auto known = observable(before);
    for (const Heard& event : real.heard) {
        const std::pair key{event.entity, event.id};
        if (known.contains(key) == (event.trigger == Trigger::add)) return "not expected: " + text(event);
        if (event.trigger == Trigger::remove) {
            known.erase(key);
        } else {
            known[key] = event.value;
        }
    }
    return known == observable(model.contents) ? "" : "the events leave out a change";
}

bool Scenario::is_observed(Id id) const {
    return observed == Observed::everything || (observed == Observed::pairs && id.is_pair());
}

std::string Scenario::random_step() {
    if (!editor.settled()) return step(editor.next());
    if (!open_.empty() && editor.one_in(8)) return editor.one_in(3) ? commit() : roll_back();
    if (open_.size() < 3 && editor.one_in(open_.empty() ? 30 : 15)) return begin();
    if (editor.one_in(40)) return editor.one_in(2) ? take_snapshot() : restore_snapshot();
    return step(editor.next());
}

// The world has been edited first, so the entity that the model asks about is there unless the two disagree.
Entity Scenario::handle_of_new(Entity original, Entity parent) {
    for (const Entity entity : real.world.entities()) {
        if (model.alive(entity) || entity == real.mark) continue;
        const Mark* mark = real.world.get<Mark>(entity);
        if (!original || (mark && mark->original == original.bits() && real.world.parent(entity) == parent))
            return entity;
    }
    return {++invented_};
}

void Scenario::mark_entities() {
    for (const auto& entry : model.contents) {
        if (!model.owns(entry.first, Destroyed)) real.world.set(entry.first, Mark{entry.first.bits()});
    }
}

// Where the rules leave the order of sources or targets open, the model takes the world's.
std::string Scenario::compare(bool copied) {
    if (const Result<> valid = real.world.validate(); !valid) return valid.error().message;
    const Contents actual = real.contents();
    for (auto& [entity, node] : model.contents) {
        for (auto& [relation, sources] : node.sources) {
            if (node.ids.contains(Ordered) && (!copied || relation == ChildOf)) continue;
            const Entities order = real.world.sources(entity, relation).to_vector();
            if (std::ranges::is_permutation(order, sources)) sources = order;
        }
        for (auto& [relation, targets] : node.targets) {
            const Entities order = real.world.targets(entity, relation).to_vector();
            if (std::ranges::is_permutation(order, targets)) targets = order;
        }
    }
    return difference(actual, model.contents) + compare_reads();
}

std::string Scenario::compare_events() const {
    std::vector<Heard> expected = model.heard;
    std::erase_if(expected, [&](const Heard& event) { return !is_observed(event.id); });
    return lines_missing("not heard: ", expected, real.heard) + lines_missing("not expected: ", real.heard, expected);
}

// Samples the reads that `read` does not use.
std::string Scenario::compare_reads() {
    const Entity entity = editor.entity();
    if (!model.alive(entity)) return {};
    if (real.world.lookup(real.world.path(entity)) != entity) return "the path of " + text(entity) + " leads elsewhere";

    const Entity relation = editor.relation(), target = editor.entity();
    for (const Id id : std::vector<Id>{editor.component(), {relation, target}, {relation, Any}, {Any, target}}) {
        if (!id) continue;
        Entities owners = real.world.owners(id);
        std::ranges::sort(owners);
        if (owners != model.owners(id)) return "the owners of " + text(id) + " differ";
        const auto passes_on = [&](Entity base) {
            return std::ranges::any_of(model.matching(base, id),
                                       [&](Id held) { return model.owns(held.first, {OnInstantiate, Inherit}); });
        };
        const bool has = model.owns(entity, id) || std::ranges::any_of(model.reachable(entity, IsA), passes_on);
        if (real.world.has(entity, id) != has) return "has(" + text(id) + ") differs";
        if (id.first == Any || id.second == Any || model.owns(entity, id) || !has) continue;

        const Entities bases = model.reachable(entity, IsA);
        const Value nearest = model.node(*std::ranges::find_if(bases, passes_on)).ids.at(id).value;
        if (unbox(real.world.type(id), real.world.get_raw(entity, id)) != nearest)
            return "the inherited " + text(id) + " differs";
    }
    return {};
}

}  // namespace reference
