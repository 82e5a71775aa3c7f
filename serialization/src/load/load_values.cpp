// Reads the values of a load into the world's types, through the user's migration if the file is old.
#include <charconv>

#include "load/load_plan.hpp"

struct kith::detail::MigrationState {
    files::ValueReader& reader;
    std::uint32_t version;
    const Type& type;
    void* value;
    files::Json saved;
    Result<> outcome;
};

namespace kith::detail::files {
namespace {

// The part of a value at a path such as "points.2.x".
Json part_at(Json json, std::string_view path) {
    while (json && !path.empty()) {
        const std::string_view step = json[path] ? path : path.substr(0, path.find('.'));
        path.remove_prefix(std::min(step.size() + 1, path.size()));
        std::size_t index = 0;
        if (!json.is(JsonKind::array) ||
            std::from_chars(step.data(), step.data() + step.size(), index).ec != std::errc{}) {
            json = json[step];
            continue;
        }
        auto rest = json.elements();
        for (; index > 0 && !rest.empty(); --index) ++rest;
        json = rest.empty() ? Json{} : *rest;
    }
    return json;
}

class ValuePlanner {
public:
    ValuePlanner(LoadPlan& plan, ValueReader& reader) : plan_{plan}, reader_{reader} {}

    Result<> read(PlannedAddition& addition) {
        const Type* type = plan_.type(addition.first, addition.second);
        if (!type) return addition.json == none ? Result<>{} : drop_value(addition);
        if (const Result<> affordable = reader_.spend(*type); !affordable) {
            return plan_.error(addition, affordable.error().code,
                               name_of(addition) + ": " + affordable.error().message);
        }
        if (addition.json == none) return {};
        addition.value = plan_.values.make(*type);
        const Result<> done = migrate_and_read(*type, addition.value, plan_.file.value(addition.json));
        for (const std::string& way : reader_.dropped) plan_.file.dropped.add("field " + name_of(addition) + way);
        reader_.dropped.clear();
        if (done) return {};
        Error error = done.error();
        error.message.insert(0, name_of(addition));
        return plan_.file.blame(addition.record, std::move(error));
    }

private:
    [[nodiscard]] std::string name_of(const PlannedAddition& addition) const {
        return plan_.entities.name(addition.first);
    }

    Result<> migrate_and_read(const Type& type, void* value, Json json) {
        const LoadOptions& options = plan_.options;
        if (options.migrate && (!options.version || plan_.file.version < *options.version)) {
            reader_.taken.clear();
            MigrationState state{reader_, plan_.file.version, type, value, json};
            Migration migration{state};
            options.migrate(migration);
            KITH_TRY(state.outcome);
        }
        return reader_.read(type, value, json);
    }

    // The id has no data. That is a change of type if the file thinks otherwise, and else a mistake.
    Result<> drop_value(const PlannedAddition& addition) {
        const Json json = plan_.file.value(addition.json);
        if (json.is(JsonKind::null) || (json.is(JsonKind::object) && json.members().empty())) return {};
        if (!reader_.flecs && !plan_.became_tags.contains(addition.first)) {
            const char* reason = plan_.type(addition.first) ? " is an enum, whose pairs have no value"
                                                            : R"( has a value but no "fields")";
            return plan_.error(addition, ErrorCode::type_mismatch, plan_.entities.quoted(addition.first) + reason);
        }
        plan_.file.dropped.add("the value of " + name_of(addition) + ", which has no data");
        return {};
    }

    LoadPlan& plan_;
    ValueReader& reader_;
};

}  // namespace

Result<> plan_values(LoadPlan& plan) {
    constexpr std::size_t base_budget = std::size_t{256} << 20U;
    const auto resolve = [&](Json path) { return plan.entities.entity_at(path); };
    ValueReader reader{resolve, plan.options.max_value_bytes.value_or(base_budget + 64 * plan.file.source.text.size())};
    reader.flecs = plan.file.format == FileFormat::flecs;
    reader.changes = std::move(plan.changes);
    ValuePlanner planner{plan, reader};
    for (PlannedAddition& addition : plan.additions) KITH_TRY(planner.read(addition));
    // The world is about to grow, and can have this memory.
    plan.file.values = std::vector<Token>{};
    plan.file.ids = std::vector<StagedId>{};
    return {};
}

}  // namespace kith::detail::files

namespace kith {

std::uint32_t Migration::version() const { return state_->version; }

const Type& Migration::type() const { return state_->type; }

void* Migration::data() const { return state_->value; }

bool Migration::take(std::string_view field, const Type& type, void* value) {
    const detail::files::Json part = detail::files::part_at(state_->saved, field);
    if (!part || !state_->outcome) return false;
    state_->reader.taken.erase(part.offset());
    if (const Result<> done = state_->reader.read(type, value, part); !done) {
        Error error = done.error();
        error.message.insert(0, '.' + std::string{field});
        state_->outcome = error;
    }
    drop(field);
    return bool{state_->outcome};
}

void Migration::drop(std::string_view field) {
    if (const detail::files::Json part = detail::files::part_at(state_->saved, field))
        state_->reader.taken.insert(part.offset());
}

void Migration::refuse(std::string message) {
    state_->outcome = state_->saved.error(ErrorCode::invalid, ": " + std::move(message));
}

}  // namespace kith
