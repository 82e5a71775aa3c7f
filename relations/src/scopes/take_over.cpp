// Finds the entity of a module's type, and gives the type the values that are there.
#include <algorithm>

#include "checked_edits.hpp"
#include "kith/core/detail/conversion.hpp"
#include "kith/core/detail/failure.hpp"
#include "kith/core/detail/retyping.hpp"
#include "kith/relations/detail/scopes.hpp"

namespace kith::detail {
namespace {

// A namespace that is named as the scope is stands for it, and is not repeated.
Path under_scope(const TypePath& scope, const TypePath& type) {
    if (type.size() > scope.size() && std::equal(scope.begin(), scope.end(), type.begin())) return {{}, type};
    Path path{{}, scope};
    path.names.insert(path.names.end(), type.begin(), type.end());
    return path;
}

// Such as `std::pair<int, int>`, which means the same to every module.
bool is_of_a_common_library(const TypePath& type) { return type.size() > 1 && (type[0] == "std" || type[0] == "kith"); }

bool has_nothing_to_keep(const Type& type) {
    return type.fields().empty() && type.constants().empty() && (type.kind() == TypeKind::structure || type.is_enum());
}

}  // namespace

// ---- Where a type goes ----

// A module with a library of its own may call the host, whose types stay the host's.
ScopeRecord* Scopes::owner_of(const NativeType& native) {
    ScopeRecord* const recorder = recorder_of({&native.binary, 1});
    if (recorder && recorder->has(native.binary)) return recorder;
    if (recorder && recorder->binaries.empty() && !native.name.starts_with("kith::")) return recorder;
    return scope_with(native.binary);
}

std::optional<Path> Scopes::path_for(const NativeType& native, const ScopeRecord* owner) const {
    std::optional<Path> of_same_type;
    for (const ReleasedType& released : released_) {
        if (released.name != native.name || !state_.alive(released.entity) || state_.registration(released.entity))
            continue;
        const Result<Path> path = parse_path(state_.world().path(released.entity));
        if (owner && owner->path == released.scope) return *path;
        if (!native.file_local && released.size == native.size && released.alignment == native.alignment)
            of_same_type = *path;
    }
    const TypePath literal = owner ? literal_path(native.name) : TypePath{};
    if (!owner || is_of_a_common_library(literal)) return of_same_type;
    const Path usual = under_scope(owner->path, default_path(literal));
    const Index there = state_.find_as_written(usual);
    if (there == 0 && of_same_type) return of_same_type;
    return state_.registration(state_.handle(there)) ? under_scope(owner->path, literal) : usual;
}

// A released type may have no values in the world, and some in a snapshot.
bool Scopes::has_values_for(const NativeType& native, Entity entity, const ScopeRecord* owner) const {
    const bool was_released = std::ranges::count(released_, entity, &ReleasedType::entity) != 0;
    if (!owner && !was_released) return false;
    return state_.storage().type(entity.index) ||
           (native.size != 0 && (was_released || state_.storage().in_use(entity.index)));
}

// ---- Types that await their values ----

std::vector<const Registration*> Scopes::all_awaiting() const {
    std::vector<const Registration*> found;
    if (!other_records_) return found;
    for (const Registration& known : state_.registrations()) {
        if (known.awaits_values) found.push_back(&known);
    }
    return found;
}

const Registration* Scopes::awaiting(const NativeType& native) const {
    for (const Registration* known : all_awaiting()) {
        if (same_type(*known->native, native)) return known;
    }
    return nullptr;
}

bool Scopes::holds_awaiting_type(const Type& type) const {
    const std::vector<const Registration*> waiting = all_awaiting();
    if (waiting.empty()) return false;
    const std::vector<const Type*> parts = with_all_parts({&type});
    return std::ranges::any_of(waiting, [&](const auto* known) { return std::ranges::count(parts, known->type) != 0; });
}

bool Scopes::can_wait(Entity type) const {
    const auto is_undescribed = [&](const Type* part) {
        const Type* old = state_.alive(part->entity()) ? state_.storage().type(part->entity().index) : nullptr;
        return old && old != part && !has_nothing_to_keep(*old) &&
               (!part->reflected() || (part->is_enum() && part->constants().empty()));
    };
    return !recording_.empty() &&
           std::ranges::any_of(with_all_parts({state_.registration(type)->type}), is_undescribed);
}

bool Scopes::is_described_enough(Entity type) const {
    const Type& described = *state_.registration(type)->type;
    const Type* old = state_.storage().type(type.index);
    if (can_wait(type)) return false;
    if (!old || described.kind() == TypeKind::codec) return true;
    const auto has_field = [&](const Field& field) { return described.field(field.name); };
    const auto has_constant = [&](const Constant& constant) { return described.constant(constant.name); };
    return std::ranges::all_of(old->fields(), has_field) && std::ranges::all_of(old->constants(), has_constant);
}

void Scopes::forget_awaiting_types() {
    if (!all_awaiting().empty())
        state_.forget_registrations([](const Registration& known) { return known.awaits_values; });
}

// ---- Taking over ----

/// Of types that hold each other, together: a struct's values cannot change without those in its fields.
class Scopes::TakeOver {
public:
    TakeOver(Scopes& scopes, std::vector<Registration> heirs)
        : scopes_{scopes}, state_{scopes.state_}, heirs_{std::move(heirs)} {}
    TakeOver(const TakeOver&) = delete;
    TakeOver& operator=(const TakeOver&) = delete;
    // A delta may keep values of an old type, with the names that it had.
    ~TakeOver() {
        for (const auto& [type, rename] : renamed_) TypeRegistry::rename_member(*type, rename.name, rename.old_name);
    }

    Result<> run() {
        KITH_TRY(state_.check_unlocked());
        if (state_.journal().is_open()) {
            return refusal(ErrorCode::constraint, "the type ", heirs_[0].native->name,
                           " cannot take over its values while a transaction is open: call world.component<T>() "
                           "beforehand");
        }
        plan();
        KITH_TRY(
            state_.check_retyping(retyping_, [&](const Type& old, const void* value) { return check(old, value); }));
        report_dropped();
        state_.retype(retyping_);
        scopes_.taken_over_.insert(retyping_.replaced().begin(), retyping_.replaced().end());
        for (const Registration& heir : heirs_) state_.finish_registration(heir.entity);
        return {};
    }

private:
    // A snapshot may have an entity with an earlier type than the world has.
    void plan() {
        std::vector<const Type*> candidates;
        for (const Type* type : state_.types().all()) {
            const bool is_current = state_.alive(type->entity()) && state_.storage().type(type->entity().index) == type;
            const bool is_past = scopes_.taken_over_.contains(type) || scopes_.without_values_.contains(type);
            if (!type->native() && (is_current || !is_past)) candidates.push_back(type);
        }
        for (const Registration& heir : heirs_) {
            state_.record(heir.entity.index);
            const Type* present = state_.storage().type(heir.entity.index);
            if (present) replace(*present, heir);
            if (!present && heir.type->size() != 0) retyping_.fill_tag(heir.entity, *heir.type);
            for (const Type* old : candidates) {
                if (old->entity() == heir.entity) replace(*old, heir);
            }
        }
        retyping_.complete(candidates);
    }

    void replace(const Type& old, const Registration& heir) {
        retyping_.replace(old, *heir.type);
        if (!heir.scope) return;
        for (const ScopeRecord::Rename& rename : heir.scope->renames) {
            if (state_.world().lookup(rename.type) != heir.entity) continue;
            if (TypeRegistry::rename_member(old, rename.old_name, rename.name)) renamed_.emplace_back(&old, rename);
        }
    }

    Result<> check(const Type& old, const void* value) {
        const Type* successor = retyping_.successor(&old);
        if (!successor) emptied_.insert(&old);
        if (!successor || try_converting(*successor, old, value, notes_)) return {};
        return refusal(ErrorCode::type_mismatch, "the type ", heirs_[0].native->name, " cannot take over a value of ",
                       path_of(old), notes_.fault);
    }

    void report_dropped() const {
        const auto has_scope = [](const Registration& heir) { return heir.scope != nullptr; };
        const auto reporter = std::ranges::find_if(heirs_, has_scope);
        if (reporter == heirs_.end()) return;
        std::set<std::string> paths;
        for (const Type* type : emptied_) paths.insert(path_of(*type));
        for (const auto& [type, place] : notes_.dropped)
            paths.insert(path_of(*type) + '.' + type->fields()[place].name);
        std::ranges::copy(paths, std::back_inserter(reporter->scope->dropped));
    }

    [[nodiscard]] std::string path_of(const Type& type) const { return state_.world().path(type.entity()); }

    Scopes& scopes_;
    State& state_;
    std::vector<Registration> heirs_;
    Retyping retyping_{Retyping::Purpose::take_over};
    std::vector<std::pair<const Type*, ScopeRecord::Rename>> renamed_;
    ConversionNotes notes_;
    std::set<const Type*> emptied_;  // those that become tags, and have values
};

Result<> Scopes::take_over(Entity type) {
    const std::vector<const Registration*> waiting = all_awaiting();
    if (waiting.empty()) return {};
    const std::vector<const Type*> parts =
        type ? with_all_parts({state_.registration(type)->type}) : std::vector<const Type*>{};
    std::vector<Registration> heirs;
    for (const Registration* known : waiting) {
        if (!type || std::ranges::count(parts, known->type) != 0) heirs.push_back(*known);
    }
    if (heirs.empty()) return {};
    OnFailure failure{[&] { forget_awaiting_types(); }};
    KITH_TRY(TakeOver{*this, std::move(heirs)}.run());
    failure.succeed();
    return {};
}

}  // namespace kith::detail
