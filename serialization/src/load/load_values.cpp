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
        const Result<> done = migrate_and_read(*type, addition.value, addition.saved_value);
        if (!done) return plan_.file.name_record_in(prefixed(name_of(addition), done.error()), addition.record);
        if (plan_.entities.stand_ins_given() != earlier_stand_ins) {
            plan_.values_with_stand_ins.emplace_back(type, addition.value);
        }
        for (const std::string& field : context_.dropped_fields) {
            plan_.file.dropped.add("field " + name_of(addition) + field);
        }
        context_.dropped_fields.clear();
        return {};
    }

private:
    [[nodiscard]] std::string name_of(const PlannedAddition& addition) const {
        return plan_.entities.name(addition.first);
    }

    Result<> migrate_and_read(const Type& type, void* value, std::uint32_t saved) {
        const LoadOptions& options = plan_.options;
        if (options.migrate && (!options.version || plan_.file.version < *options.version)) {
            MigrationState state{plan_.file, *saved_values_, saved, type, value};
            Migration migration{state};
            options.migrate(migration);
            KITH_TRY(state.outcome);
        }
        return saved_values_->read(saved, type, value);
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

std::size_t most_value_bytes(const LoadPlan& plan) {
    constexpr std::size_t per_byte_of_file = 64;
    const std::size_t counted = std::min(plan.file.size, (SIZE_MAX - default_value_bytes) / per_byte_of_file);
    return plan.options.max_value_bytes.value_or(default_value_bytes + per_byte_of_file * counted);
}

}  // namespace

Result<> plan_values(LoadPlan& plan) {
    plan.file.ids = {};  // The additions have replaced these, and the values can use their memory.
    const auto find_entity = [&](std::string_view path) { return plan.entities.entity_at(path); };
    ValueContext context{find_entity, most_value_bytes(plan), std::move(plan.changes)};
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
