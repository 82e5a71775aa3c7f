// The steps of a load, in order.
#include "kith/serialization/load.hpp"

#include <algorithm>

#include "disk.hpp"
#include "json/text.hpp"
#include "load/load_plan.hpp"
#include "load/staging.hpp"

namespace kith {

using namespace detail;
using namespace detail::files;

namespace {

Result<> prepare(LoadPlan& plan) {
    // Codecs and the migration are the user's code.
    const State::Lock lock{plan.state};
    if (plan.options.version && plan.file.version > *plan.options.version) {
        return Error{ErrorCode::invalid, "the file's data is of version " + std::to_string(plan.file.version) +
                                             ", and this program reads up to " + std::to_string(*plan.options.version)};
    }
    KITH_TRY(plan.entities.identify_records(plan.options));
    KITH_TRY(plan.entities.resolve_references());
    KITH_TRY(plan_types(plan));
    KITH_TRY(plan_additions(plan));
    KITH_TRY(check_plan(plan));
    return plan_values(plan);
}

Result<LoadReport> merge(State& state, std::string_view bytes, const LoadOptions& options) {
    std::string converted;
    const Result<std::string_view> text = decode_text(bytes, converted);
    KITH_TRY(text);
    StagedFile file{*text};
    KITH_TRY(stage(file, state));
    LoadPlan plan{file, state, options};
    KITH_TRY(prepare(plan));
    state.data_version = options.version.value_or(std::max(state.data_version, file.version));
    return commit(plan);
}

}  // namespace

Entity LoadReport::entity(std::uint64_t id) const {
    const auto found = std::ranges::lower_bound(ids, id, {}, &LoadedId::id);
    return found != ids.end() && found->id == id ? found->entity : Entity{};
}

Result<LoadReport> from_json(World& world, std::string_view text, const LoadOptions& options) {
    State& state = state_of(world);
    KITH_TRY(state.check_unlocked());
    Result<LoadReport> report = merge(state, text, options);
    if (report) state.finish();
    return report;
}

Result<LoadReport> load_json(World& world, std::string_view path, const LoadOptions& options) {
    const Result<std::string> bytes = read_file(path);
    KITH_TRY(bytes);
    return from_json(world, *bytes, options);
}

}  // namespace kith
