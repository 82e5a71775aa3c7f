// Lets go of all that a module has registered. These are the ways in which a world can point into a library:
//
//     what                                              what becomes of it
//     a type's record, containers and codec             the type gets a run-time twin, and the values move there
//     the same, of a type that another binary uses      that binary's record stands in
//     functions of systems, observers, the handler      ended
//     idle queries, and plans for `spawn`               dropped
//     pending commands                                  they refuse the release
//
// All that can refuse comes before anything that a user could notice.
#include <algorithm>
#include <map>

#include "checked_edits.hpp"
#include "kith/core/detail/conversion.hpp"
#include "kith/core/detail/retyping.hpp"
#include "kith/relations/detail/scopes.hpp"
#include "kith/relations/scope.hpp"
#include "scopes/pins.hpp"

namespace kith::detail {

class Scopes::Release {
public:
    Release(Scopes& scopes, ScopeRecord& scope, const ReleaseOptions& options)
        : scopes_{scopes}, state_{scopes.state_}, scope_{scope}, options_{options} {
        // A library with several modules goes with the last of them.
        for (const void* binary : scope.binaries) {
            const auto has_it = [&](const auto& other) { return other->has(binary); };
            if (std::ranges::count_if(scopes.records_, has_it) == 1) leaving_.push_back(binary);
        }
    }

    Result<> run() {
        KITH_TRY(check_at_rest());
        hand_over_shared_types();
        KITH_TRY(plan_twins());
        KITH_TRY(check_no_commands_wait());
        KITH_TRY(
            state_.check_retyping(retyping_, [&](const Type& old, const void* value) { return check(old, value); }));
        state_.irreversibly([&] {
            end_functions();
            state_.retype(retyping_);
            forget_types();
        });
        return {};
    }

private:
    template <class... Text>
    [[nodiscard]] Error refuse(ErrorCode code, const Text&... why) const {
        std::string path;
        for (const std::string& name : scope_.path) append_escaped(path += path.empty() ? "" : ".", name);
        return refusal(code, "cannot release '", path, "': ", why...);
    }

    [[nodiscard]] std::string path_of(const Type& type) const {
        const std::string path = state_.world().path(type.entity());
        return path.empty() && type.native() ? std::string{type.native()->name} : path;
    }

    [[nodiscard]] bool is_leaving(const void* binary) const { return std::ranges::count(leaving_, binary) != 0; }
    [[nodiscard]] bool has_leaving_code(const Type& type) const {
        return std::ranges::any_of(leaving_,
                                   [&](const void* binary) { return TypeRegistry::uses_binary(type, binary); });
    }
    // A type of the host's may have been recorded before the module's library showed itself.
    [[nodiscard]] bool is_the_modules(const Registration& known) const {
        const void* binary = known.native->binary;
        return is_leaving(binary) || (known.scope == &scope_ && (scope_.binaries.empty() || scope_.has(binary)));
    }

    [[nodiscard]] Result<> check_at_rest() const {
        KITH_TRY(state_.check_unlocked());
        if (!scopes_.recording_.empty()) return refuse(ErrorCode::invalid, "a scope is recording");
        if (state_.journal().is_open()) return refuse(ErrorCode::invalid, "a transaction is open");
        for (const auto& known : scopes_.holders_) {
            if (const auto holder = known.lock()) KITH_TRY(holder->check_release());
        }
        return {};
    }

    // ---- Types ----

    // Describing a type with the heir's record shows that the heir uses the types of its fields too.
    void hand_over_shared_types() {
        for (bool has_handed_over = true; std::exchange(has_handed_over, false);) {
            for (std::size_t i = 0; i < state_.registrations().size(); ++i) {
                const Registration& known = state_.registrations()[i];
                const NativeType* heir = state_.alive(known.entity) && is_the_modules(known) ? heir_of(known) : nullptr;
                if (!heir) continue;
                state_.hand_over(known.entity, *heir, scopes_.scope_with(heir->binary));
                has_handed_over = true;
            }
        }
    }

    // One that will never be released is best.
    [[nodiscard]] const NativeType* heir_of(const Registration& known) const {
        const NativeType* heir = nullptr;
        for (const NativeType* other : scopes_.other_records_->of(*known.native, known.entity)) {
            if (!scopes_.scope_with(other->binary)) return other;
            if (!heir && !scope_.has(other->binary)) heir = other;
        }
        return heir;
    }

    // A C++ type that stays keeps the types of its fields registered, which it can do only if their code stays too.
    Result<> plan_twins() {
        std::unordered_set<const Type*> staying;
        for (const Registration& known : state_.registrations()) {
            if (!known.entity || is_the_modules(known)) continue;
            for (const Type* part : with_all_parts({known.type})) {
                staying.insert(part);
                if (!has_leaving_code(*part)) continue;
                return refuse(ErrorCode::constraint, "'", path_of(*known.type),
                              "' is used outside the module, which has described it with its own code: describe it "
                              "with KITH_REFLECT, or in the host");
            }
        }
        for (const Registration& known : state_.registrations()) {
            if (is_the_modules(known) && !staying.contains(known.type)) replace_with_its_containers(*known.type);
        }
        std::vector<const Type*> candidates;
        for (const Type* type : state_.types().all()) {
            if (scopes_.without_values_.contains(type)) continue;
            candidates.push_back(type);
            if (has_leaving_code(*type)) retyping_.replace_by_twin(*type);
        }
        retyping_.complete(candidates);
        return {};
    }

    void replace_with_its_containers(const Type& type) {
        retyping_.replace_by_twin(type);
        each_part_of(type, [&](const Type& part) {
            if (!part.entity() && part.kind() > TypeKind::entity) replace_with_its_containers(part);
        });
    }

    [[nodiscard]] Result<> check_no_commands_wait() const {
        if (std::ranges::none_of(leaving_, pins::is_pinned) &&
            std::ranges::none_of(retyping_.replaced(), pins::is_pinned)) {
            return {};
        }
        return refuse(ErrorCode::invalid,
                      "a kith::Commands holds commands that the module recorded, or values of its types: flush or "
                      "clear it first");
    }

    // ---- Values ----

    // What of a type's values its twin cannot hold, in words; or nothing.
    [[nodiscard]] std::string loss_of(const Type& type) const {
        for (const Type* part : with_all_parts({&type})) {
            const std::string whose = part == &type ? "it" : "'" + path_of(*part) + "' in it";
            if (!part->reflected()) return whose + " has data but no reflection";
            const bool is_rebuilt = retyping_.replaces(part) || !part->copyable();
            if (is_rebuilt && has_unlisted_member(*part)) return whose + " has a member that is not reflected";
        }
        return {};
    }

    Result<> check(const Type& old, const void* value) {
        const auto [loss, is_new] = losses_.try_emplace(&old);
        if (is_new) loss->second = loss_of(old);
        const bool is_transient =
            state_.alive(old.entity()) && (state_.traits(old.entity().index) & bit(Transient)) != 0;
        if (!loss->second.empty() && !is_transient && !options_.drop_unreflected) {
            return refuse(ErrorCode::type_mismatch, "values of '", path_of(old), "' would be lost, as ", loss->second,
                          ". Reflect it, make it Transient, remove the values, or set drop_unreflected");
        }
        ConversionNotes notes;
        if (try_converting(*retyping_.successor(&old), old, value, notes)) return {};
        return refuse(ErrorCode::type_mismatch, "cannot keep a value of ", path_of(old), notes.fault);
    }

    // ---- The release itself ----

    // Systems and observers go first, as they may refer to what is kept.
    void end_functions() {
        const State::Lock lock{state_};  // the destructors are the user's code
        const auto is_released = [&](const ScopeRecord* recorded_by, const void* binary) {
            return recorded_by == &scope_ || is_leaving(binary);
        };
        for (const auto& known : scopes_.holders_) {
            if (const auto holder = known.lock()) holder->release(is_released);
        }
        std::vector<ObserverId> observers = std::exchange(scope_.observers, {});
        state_.observers().each_of_users([&](ObserverId observer, const void* binary) {
            if (is_leaving(binary)) observers.push_back(observer);
        });
        std::ranges::sort(observers);
        for (const ObserverId observer : observers) state_.unobserve(observer);
        if (is_leaving(state_.binary_of_error_handler())) state_.set_error_handler({});
        while (!scope_.kept.empty()) scope_.kept.pop_back();
        // The module may have made scopes of its own. None can come or go while the world is locked.
        const auto is_its_code = [&](const Callback<void*()>& holder) { return is_leaving(binary_of(holder)); };
        for (const auto& other : scopes_.records_) std::erase_if(other->kept, is_its_code);
        state_.query_cache().drop();
    }

    void forget_types() {
        scope_.dropped.clear();
        for (const auto& [type, loss] : losses_) {
            if (!loss.empty()) scope_.dropped.push_back(path_of(*type));
        }
        std::ranges::sort(scope_.dropped);

        for (Registration& known : state_.registrations()) {
            if (known.scope == &scope_) known.scope = nullptr;
            if (!known.entity || !retyping_.replaces(known.type)) continue;
            const NativeType& native = *known.native;
            std::erase_if(scopes_.released_,
                          [&](const ReleasedType& earlier) { return earlier.entity == known.entity; });
            scopes_.released_.push_back(
                {known.entity, std::string{native.name}, native.size, native.alignment, scope_.path});
        }
        state_.forget_registrations([&](const Registration& known) { return retyping_.replaces(known.type); });
        for (const Type* old : retyping_.replaced()) {
            if (scopes_.taken_over_.erase(old) != 0) scopes_.taken_over_.insert(retyping_.successor(old));
            scopes_.without_values_.insert(old);
            TypeRegistry::forget_code(*old);
        }
        for (const void* binary : leaving_) scopes_.other_records_->forget(binary);
        scope_.binaries.clear();
        scope_.renames.clear();
    }

    Scopes& scopes_;
    State& state_;
    ScopeRecord& scope_;
    const ReleaseOptions& options_;
    std::vector<const void*> leaving_;  // the binaries that may be unloaded after this
    Retyping retyping_{Retyping::Purpose::release};
    std::map<const Type*, std::string> losses_;  // of each replaced type that has values
};

Result<> Scopes::release(ScopeRecord& scope, const ReleaseOptions& options) {
    return Release{*this, scope, options}.run();
}

}  // namespace kith::detail
