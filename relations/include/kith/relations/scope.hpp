// What one module has registered in a world, so that it can be released together, and its library unloaded.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kith/relations/world.hpp"

namespace kith {

namespace detail {
struct ScopeRecord;
}

/// What a release may do.
struct ReleaseOptions {
    /// Whether to drop data without reflection, which otherwise refuses the release. `PluginScope::dropped` lists it.
    bool drop_unreflected = false;
};

/// Records a module's C++ types, observers and systems, and keeps its indexes. The host makes it, and the module
/// registers inside `record`. If the module is a shared library, all that its code registers later counts too.
///
/// The world must outlive it. No other thread may use the world, its snapshots or its deltas during a call.
class PluginScope {
public:
    /// The module's types go under `path`, which no other scope of the world may have.
    PluginScope(World& world, std::string_view path, detail::Caller host = {&detail::this_binary})
        : PluginScope{world.unwrap(make(world, path, host))} {}
    static Result<PluginScope> make(World& world, std::string_view path, detail::Caller host = {&detail::this_binary});
    PluginScope(PluginScope&& other) noexcept : record_{std::exchange(other.record_, nullptr)} {}
    PluginScope& operator=(PluginScope&& other) noexcept {
        std::swap(record_, other.record_);
        return *this;
    }
    /// Releases. If that is refused, all stays registered, and a later scope with this path takes it on.
    ~PluginScope();

    /// Runs a module's setup, and records what it registers. A type takes over the values that are at its path, by
    /// field name. An error that would go to the world's handler unwinds `setup` instead, and is returned; what was
    /// registered until then stays, to be released.
    Result<> record(FunctionRef<void()> setup);

    /// The world. A library that calls this inside `record` is thereby known as the module's.
    [[nodiscard]] World& world(detail::Caller caller = {&detail::this_binary}) const;
    /// Owns an index, a query or any other object until the release, which destroys them, the latest first. Their
    /// destructors cannot edit the world.
    template <class T>
    T& keep(T object) {
        return *static_cast<T*>(keep_holder([held = std::move(object)]() mutable -> void* { return &held; }));
    }
    /// Says that a field or a constant of the type at a path had another name in an earlier build. It must come before
    /// the type is registered.
    void rename_field(std::string_view type, std::string_view old_name, std::string_view name);

    /// Ends the module's systems and observers, and turns its types into run-time types, which keep their values in the
    /// world, its snapshots and its deltas. After it the library can be unloaded, and the scope can record again.
    /// It is refused, and changes nothing, if data would be lost or a `Commands` holds commands of the module.
    Result<> release(const ReleaseOptions& options = {});

    /// The types and fields whose values the latest release dropped, or a type that took over since, as `Path.field`.
    [[nodiscard]] const std::vector<std::string>& dropped() const;

private:
    explicit PluginScope(detail::ScopeRecord& record) : record_{&record} {}
    void* keep_holder(Callback<void*()> holder);

    detail::ScopeRecord* record_;
};

}  // namespace kith
