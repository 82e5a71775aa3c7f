// Builds the types of a file, each after those that it holds by value.
#include <algorithm>

#include "load/load_plan.hpp"
#include "messages.hpp"

namespace kith::detail::files {
namespace {

class TypePlanner {
public:
    explicit TypePlanner(LoadPlan& plan) : plan_{plan}, staged_{plan.file.types} {}

    Result<> run() {
        for (std::size_t i = 0; i < staged_.size(); ++i) KITH_TRY(declare(i));
        std::vector<std::size_t> waits_for(staged_.size());
        std::multimap<Index, std::size_t> holders;
        std::vector<std::size_t> ready;
        for (std::size_t i = 0; i < staged_.size(); ++i) {
            for (const Ref held : staged_[i].held_by_value) {
                if (!plan_.defined_by_entity.find(plan_.entities.of(held))) continue;
                holders.emplace(plan_.entities.of(held), i);
                ++waits_for[i];
            }
            if (waits_for[i] == 0) ready.push_back(i);
        }
        for (std::size_t next = 0; next < ready.size(); ++next) {
            KITH_TRY(define(ready[next]));
            for (auto [at, end] = holders.equal_range(index(ready[next])); at != end; ++at) {
                if (--waits_for[at->second] == 0) ready.push_back(at->second);
            }
        }
        const auto stuck = std::ranges::find_if(waits_for, [](std::size_t count) { return count != 0; });
        if (stuck == waits_for.end()) return {};
        return error(static_cast<std::size_t>(stuck - waits_for.begin()), ErrorCode::cycle,
                     "this type, or one that it holds, contains itself");
    }

private:
    [[nodiscard]] Index index(std::size_t i) const { return plan_.entities.of(staged_[i].entity); }

    [[nodiscard]] Error error(std::size_t i, ErrorCode code, std::string message) const {
        return plan_.file.error(plan_.entities.record_of(index(i)), staged_[i].offset, code, std::move(message));
    }

    // Whether the world already defines the type. An empty C++ type counts, though it has no data.
    [[nodiscard]] bool is_known(Index entity) const {
        const State& state = plan_.state;
        if (plan_.entities.is_new(entity)) return false;
        return state.storage().type(entity) || state.registration(state.handle(entity));
    }

    Result<> declare(std::size_t i) {
        const Index entity = index(i);
        if (!seen_.insert(entity).second) return error(i, ErrorCode::name_clash, "the type is defined twice");
        const bool is_redefined = plan_.entities.earlier && plan_.entities.earlier->redefines(entity);
        if (is_known(entity) && !is_redefined) {
            if (!plan_.type(entity)) plan_.became_tags.insert(entity);
            return {};
        }
        const bool is_old = !plan_.entities.is_new(entity) && !is_redefined;
        if (is_old && (is_builtin({entity}) || plan_.state.storage().in_use(entity))) {
            return error(i, ErrorCode::constraint, "it cannot become a component, as it is in use without data");
        }
        Type* type = &plan_.new_types.declare();
        TypeRegistry::bind(*type, {entity, FileEntities::stand_in});  // until it has an entity: it is a named type
        plan_.defined.emplace_back(entity, type);
        plan_.defined_by_entity.insert(entity, type);
        if (!staged_[i].guess.empty()) plan_.file.guessed.push_back(staged_[i].guess);
        return {};
    }

    Result<> define(std::size_t i) {
        const auto type_of = [&](Entity placeholder) {
            return plan_.type(plan_.entities.of(StagedType::reference_of(placeholder)));
        };
        if (Type** declared = plan_.defined_by_entity.find(index(i))) {
            const Result<> done = plan_.new_types.define(**declared, staged_[i].spec, type_of);
            return done ? done : error(i, done.error().code, done.error().message);
        }
        // The world's type wins. The file's layout only tells removed fields from misspelt ones, so the load does
        // without it if it is past a limit, or names something that is not a type here.
        const Result<Type*> saved = plan_.saved_types.define(staged_[i].spec, type_of);
        if (saved) {
            plan_.changes.saved.emplace(plan_.type(index(i)), *saved);
            return {};
        }
        const ErrorCode code = saved.error().code;
        if (code == ErrorCode::limit || code == ErrorCode::type_mismatch) return {};
        return error(i, code, saved.error().message);
    }

    LoadPlan& plan_;
    const std::vector<StagedType>& staged_;
    std::unordered_set<Index> seen_;
};

Result<> note_field_renames(LoadPlan& plan) {
    for (const FieldRename& rename : plan.options.field_renames) {
        const Index owner = plan.entities.find_present(rename.type);
        const Type* type = owner == 0 || plan.entities.is_new(owner) ? nullptr : plan.state.storage().type(owner);
        if (!type || (!type->field(rename.name) && !type->constant(rename.name))) {
            return Error{ErrorCode::unknown_name, "a rename needs " + quote(rename.type) +
                                                      " to be a type of the world with a member " + quote(rename.name)};
        }
        plan.changes.renamed[type].emplace(rename.old_name, rename.name);
    }
    return {};
}

}  // namespace

const Type* LoadPlan::type(Index first, Index second) const {
    if (Type* const* type = defined_by_entity.find(first))
        return *type && second != 0 && (*type)->is_enum() ? nullptr : *type;
    return entities.is_new(first) ? nullptr : state.storage().type(first, second);
}

Result<> plan_types(LoadPlan& plan) {
    KITH_TRY(TypePlanner{plan}.run());
    return note_field_renames(plan);
}

}  // namespace kith::detail::files
