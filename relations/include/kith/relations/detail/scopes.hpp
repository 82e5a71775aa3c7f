// The scopes of a world: whose each registration is, and what released types have left behind.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "kith/relations/detail/other_records.hpp"
#include "kith/relations/detail/state.hpp"

namespace kith {
struct ReleaseOptions;
}

namespace kith::detail {

/// The inside of a `PluginScope`.
struct ScopeRecord {
    struct Rename {
        std::string type;
        std::string old_name;
        std::string name;
    };

    [[nodiscard]] bool has(const void* binary) const;

    State& state;
    TypePath path;
    /// The binary that made the scope, and so outlives it; null while no `PluginScope` stands for it.
    const void* host = nullptr;
    /// Those of the module. There are none if it is part of the host.
    std::vector<const void*> binaries = {};
    std::vector<ObserverId> observers = {};
    std::vector<Callback<void*()>> kept = {};
    std::vector<Rename> renames = {};
    std::vector<std::string> dropped = {};
};

/// Says whether something goes with a release: given the scope that was recording when it was registered, if any, and
/// the binary of one of its functions.
using IsReleased = FunctionRef<bool(const ScopeRecord* recorded_by, const void* binary)>;

/// Something outside the world that calls the user's functions on it, as a schedule does.
class CodeHolder {
public:
    /// Refuses while it may be running them.
    [[nodiscard]] virtual Result<> check_release() const = 0;
    virtual void release(IsReleased is_released) = 0;

protected:
    ~CodeHolder() = default;
};

/// A type goes round this cycle, on one entity:
///
///     registered ──release──► run-time twin ──registered again──► awaits its values ──take over──► registered
///
/// While it awaits them it can be described, but `World::id` does not know it, so no C++ code sees a value of the twin.
class Scopes {
public:
    explicit Scopes(State& state) : state_{state} {}

    // ---- For a `PluginScope` (scope.cpp, release.cpp) ----

    Result<ScopeRecord*> open(std::string_view path, const void* host);
    void close(ScopeRecord& scope) noexcept;
    Result<> record(ScopeRecord& scope, FunctionRef<void()> setup);
    /// Makes a binary the scope's, if that is recording.
    void claim(ScopeRecord& scope, const void* binary);
    Result<> release(ScopeRecord& scope, const ReleaseOptions& options);

    // ---- For all that registers code (scope.cpp) ----

    void add_holder(const std::shared_ptr<CodeHolder>& holder);
    /// The scope that is recording, or null. It claims each of these binaries of which the world has no type yet.
    ScopeRecord* recorder_of(std::span<const void* const> binaries);
    /// Unwinds to `record`, if that is running.
    void intercept(const Error& error) const;

    // ---- For the registration of types (take_over.cpp) ----

    /// The scope that a new type belongs to, or null.
    ScopeRecord* owner_of(const NativeType& native);
    /// Where it goes, unless that is the usual place.
    [[nodiscard]] std::optional<Path> path_for(const NativeType& native, const ScopeRecord* owner) const;
    /// Whether it has to take over values, or holders, that its entity has.
    [[nodiscard]] bool has_values_for(const NativeType& native, Entity entity, const ScopeRecord* owner) const;
    /// The registration of a type, if that awaits its values.
    [[nodiscard]] const Registration* awaiting(const NativeType& native) const;
    [[nodiscard]] bool holds_awaiting_type(const Type& type) const;
    /// Whether a type that awaits its values, or one in it, is as yet undescribed. The end of `record` is its deadline.
    [[nodiscard]] bool can_wait(Entity type) const;
    /// Whether calls such as `field` have described so much of such a type that no later one can save a value.
    [[nodiscard]] bool is_described_enough(Entity type) const;
    /// Gives their values to a type and to those that it holds; with null, to all types that await them. After a
    /// refusal no value has changed, and none of the types that awaited is registered.
    Result<> take_over(Entity type);

private:
    class Release;
    class TakeOver;

    /// What tells a released type from others.
    struct ReleasedType {
        Entity entity;
        std::string name;
        std::uint32_t size;
        std::uint32_t alignment;
        TypePath scope;
    };

    void note_observers();
    void forget_awaiting_types();
    [[nodiscard]] ScopeRecord* scope_with(const void* binary) const;
    [[nodiscard]] std::vector<const Registration*> all_awaiting() const;

    State& state_;
    std::unique_ptr<OtherRecords> other_records_;  // from the first scope on; it outlives what they keep
    std::vector<std::unique_ptr<ScopeRecord>> records_;
    std::vector<ScopeRecord*> recording_;  // the innermost last
    ObserverId first_unnoted_{};
    std::vector<std::weak_ptr<CodeHolder>> holders_;
    std::vector<ReleasedType> released_;
    /// Types that have been replaced. A delta may still have values of one that was taken over.
    std::unordered_set<const Type*> taken_over_;
    std::unordered_set<const Type*> without_values_;
};

}  // namespace kith::detail
