// The steps of a load, in order. Only the first knows the file's format, and only the last touches the world.
//
// Take a world that has the C++ type Fuel at index 30, the entity Sol at 600 and no index above that, and this file:
//
//     {"name": "Ajax", "pairs": {"DockedTo": ["Sol.Earth"]}, "components": {"Fuel": {"litres": 5}}},
//     {"name": "Earth", "parent": "Sol"},
//     {"name": "DockedTo", "tags": ["Exclusive"]}
//
//  1. Staging lists three records, their three ids, and each distinct path once as a reference: "DockedTo",
//     "Sol.Earth", "Fuel", "Sol" and "Exclusive". The value stays as the file has it, as its type is not known yet.
//  2. `FileEntities` gives each record and reference an index. The world's entities have their own, and new ones are
//     numbered on from there: Ajax is 601, DockedTo 602 and Earth 603. The path "Sol.Earth" leads to 603 too.
//  3. `plan_types` defines the types that the world lacks: none here.
//  4. `plan_additions` lists what each entity gains. 601 gains Fuel and (602, 603), 603 gains (ChildOf, 600), and 602
//     gains Exclusive.
//  5. `check_plan` tests the traits against the world as the plan would leave it. A second dock for Ajax fails here.
//  6. `plan_values` reads {"litres": 5} into a Fuel of the plan's own, after any migration.
//  7. `commit` creates three entities, exchanges the planned indexes for theirs, and moves the value in. If any
//     record had the key "instance", `fill_instances` would then copy its prefab.
//
// A binary file that goes into a fresh world takes a shorter way, in binary/exact_load.cpp.
#include "kith/serialization/load.hpp"

#include <algorithm>

#include "binary/binary_staging.hpp"
#include "binary/exact_load.hpp"
#include "binary/file_format.hpp"
#include "disk.hpp"
#include "json/world_reader.hpp"
#include "kith/relations/detail/instancing.hpp"
#include "load/load_instances.hpp"
#include "load/load_plan.hpp"

namespace kith {

using namespace detail;
using namespace detail::files;

namespace {

Result<> prepare(LoadPlan& plan) {
    // Codecs and the migration are the user's code.
    const State::Lock lock{plan.state};
    KITH_TRY(recognise_entities(plan));
    KITH_TRY(plan_additions(plan));
    KITH_TRY(check_plan(plan));
    KITH_TRY(check_instance_keys(plan));
    KITH_TRY(plan_values(plan));
    leave_defaults_to_prefabs(plan);
    plan.entities.end_lookups();  // The world is about to grow, and can have that memory.
    return {};
}

Result<LoadReport> merge(State& state, StagedFile& file, const LoadOptions& options) {
    LoadPlan plan{file, state, options};
    KITH_TRY(prepare(plan));
    LoadReport report;
    const Result<> committed = prefabs::all_or_nothing(state, [&]() -> Result<> {
        adopt_data_version(plan);
        Result<LoadReport> made = commit(plan);
        KITH_TRY(made);
        report = std::move(*made);
        return {};
    });
    if (!committed) {
        state.finish();
        return committed.error();
    }
    report.guessed = std::move(file.guessed);
    return report;
}

Result<LoadReport> load_text(State& state, std::string_view bytes, const LoadOptions& options) {
    StagedFile file;
    KITH_TRY(stage_json(bytes, state, file));
    return merge(state, file, options);
}

Result<LoadReport> load_binary(State& state, std::string_view bytes, const LoadOptions& options) {
    const Result<BinaryFile> binary = parse_binary(bytes);
    KITH_TRY(binary);
    if (std::optional<LoadReport> report = load_exactly(*binary, state, options)) return std::move(*report);
    StagedFile file;
    KITH_TRY(stage_binary(*binary, state, options, file));
    return merge(state, file, options);
}

}  // namespace

Result<> detail::files::recognise_entities(LoadPlan& plan) {
    if (plan.options.version && plan.file.version > *plan.options.version) {
        return Error{ErrorCode::invalid, "the file's data is of version " + std::to_string(plan.file.version) +
                                             ", and this program reads up to " + std::to_string(*plan.options.version)};
    }
    KITH_TRY(plan.entities.identify_records(plan.options));
    KITH_TRY(plan.entities.resolve_references());
    return plan_types(plan);
}

void detail::files::adopt_data_version(const LoadPlan& plan) {
    plan.state.set_data_version(plan.options.version.value_or(std::max(plan.state.data_version(), plan.file.version)));
}

Entity LoadReport::entity(std::uint64_t id) const {
    const auto found = std::ranges::lower_bound(ids, id, {}, &LoadedId::id);
    if (found != ids.end() && found->id == id) return found->entity;
    const Entity computed = Labels::computed_from(id);
    return kept_handles && std::ranges::binary_search(entities, computed) ? computed : Entity{};
}

Result<LoadReport> from_bytes(World& world, std::string_view bytes, const LoadOptions& options) {
    State& state = state_of(world);
    KITH_TRY(state.check_unlocked());
    Result<LoadReport> report =
        is_binary(bytes) ? load_binary(state, bytes, options) : load_text(state, bytes, options);
    if (report) state.finish();
    return report;
}

Result<LoadReport> load_file(World& world, std::string_view path, const LoadOptions& options) {
    const Result<FlatArray<char>> bytes = read_file(path);
    KITH_TRY(bytes);
    return from_bytes(world, {bytes->data(), bytes->size()}, options);
}

Result<LoadReport> from_json(World& world, std::string_view text, const LoadOptions& options) {
    return from_bytes(world, text, options);
}

Result<LoadReport> load_json(World& world, std::string_view path, const LoadOptions& options) {
    return load_file(world, path, options);
}

}  // namespace kith
