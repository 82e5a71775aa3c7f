// Reads the values of a load into the world's types, through the user's migration if the file is old.
#include "load/load_plan.hpp"
#include "messages.hpp"

struct kith::detail::MigrationState {
    const files::StagedFile& file;
    files::SavedValues& saved_values;
    std::uint32_t saved;  // its number in `saved_values`
    const Type& type;
    void* value;
    Result<> outcome;
};

namespace kith::detail::files {
namespace {

class ValuePlanner {
public:
    ValuePlanner(LoadPlan& plan, ValueContext& context)
        : plan_{plan}, context_{context}, saved_values_{plan.file.source->open_values(context)} {}

    Result<> read(PlannedAddition& addition) {
        const Type* type = plan_.type(addition.first, addition.second);
        if (!type) return addition.saved_value == none ? Result<>{} : drop_value(addition);
        if (const Result<> reserved = context_.reserve(*type); !reserved) {
            return plan_.error(addition, reserved.error().code, name_of(addition) + ": " + reserved.error().message);
        }
        if (addition.saved_value == none) return {};
        addition.value = plan_.values.make(*type);
        const std::size_t earlier_stand_ins = plan_.entities.stand_ins_given();
        const Result<> done =
            read_value(plan_, context_, *saved_values_, addition.saved_value, addition.first, *type, addition.value);
        if (!done) return plan_.file.name_record_in(prefixed(name_of(addition), done.error()), addition.record);
        if (plan_.entities.stand_ins_given() != earlier_stand_ins) {
            plan_.values_with_stand_ins.emplace_back(type, addition.value);
        }
        return {};
    }

private:
    [[nodiscard]] std::string name_of(const PlannedAddition& addition) const {
        return plan_.entities.name(addition.first);
    }

    // The file has a value for an id without data. If the file defines a type for it, the program has since made it a
    // tag, and the value is dropped. Otherwise the file is wrong.
    Result<> drop_value(const PlannedAddition& addition) {
        if (saved_values_->is_empty(addition.saved_value)) return {};
        if (!plan_.file.leniency.drops_values_of_tags && !plan_.became_tags.contains(addition.first)) {
            const char* reason = plan_.type(addition.first) ? " is an enum, whose pairs have no value"
                                                            : R"( has a value but no "fields")";
            return plan_.error(addition, ErrorCode::type_mismatch, plan_.entities.quoted(addition.first) + reason);
        }
        plan_.file.dropped.add("the value of " + name_of(addition) + ", which has no data");
        return {};
    }

    LoadPlan& plan_;
    ValueContext& context_;
    std::unique_ptr<SavedValues> saved_values_;
};

}  // namespace

bool migrates(const LoadPlan& plan) {
    return plan.options.migrate && (!plan.options.version || plan.file.version < *plan.options.version);
}

std::size_t most_value_bytes(std::size_t file_size, const LoadOptions& options) {
    constexpr std::size_t per_byte_of_file = 64;
    const std::size_t counted = std::min(file_size, (SIZE_MAX - default_value_bytes) / per_byte_of_file);
    return options.max_value_bytes.value_or(default_value_bytes + per_byte_of_file * counted);
}

Result<> read_value(LoadPlan& plan, ValueContext& context, SavedValues& saved_values, std::uint32_t saved, Index first,
                    const Type& type, void* value) {
    if (migrates(plan)) {
        MigrationState state{plan.file, saved_values, saved, type, value};
        Migration migration{state};
        plan.options.migrate(migration);
        KITH_TRY(state.outcome);
    }
    KITH_TRY(saved_values.read(saved, type, value));
    for (const std::string& field : context.dropped_fields)
        plan.file.dropped.add("field " + plan.entities.name(first) + field);
    context.dropped_fields.clear();
    return {};
}

Result<> plan_values(LoadPlan& plan) {
    plan.file.ids = {};  // The additions have replaced these, and the values can use their memory.
    const auto find_entity = [&](std::string_view path) { return plan.entities.entity_at(path); };
    ValueContext context{find_entity, most_value_bytes(plan.file.size, plan.options), std::move(plan.changes)};
    context.entity_of = [&](Ref ref) { return plan.entities.entity_of(plan.entities.of(ref)); };
    ValuePlanner planner{plan, context};
    for (PlannedAddition& addition : plan.additions) KITH_TRY(planner.read(addition));
    return {};
}

}  // namespace kith::detail::files

namespace kith {

std::uint32_t Migration::version() const { return state_->file.version; }

const Type& Migration::type() const { return state_->type; }

void* Migration::data() const { return state_->value; }

bool Migration::take(std::string_view field, const Type& type, void* value) {
    if (!state_->outcome) return false;
    const Result<bool> found = state_->saved_values.take(state_->saved, field, type, value);
    if (!found) state_->outcome = detail::files::prefixed('.' + std::string{field}, found.error());
    return found && *found;
}

void Migration::drop(std::string_view field) { state_->saved_values.skip(state_->saved, field); }

void Migration::refuse(std::string message) {
    const std::uint32_t offset = state_->saved_values.offset(state_->saved);
    state_->outcome = state_->file.source->error_at(offset, ErrorCode::invalid, ": " + std::move(message));
}

}  // namespace kith
