// Opens and closes scopes, and finds out whose each piece of code is.
#include "kith/relations/scope.hpp"

#include <algorithm>
#include <new>

#include "checked_edits.hpp"
#include "kith/core/detail/failure.hpp"
#include "kith/relations/detail/scopes.hpp"
#include "scopes/pins.hpp"

namespace kith {
namespace detail {
namespace {

// Carries an error from `State::fail` to `Scopes::record`.
struct SetupRefused {
    Error error;
};

}  // namespace

bool ScopeRecord::has(const void* binary) const { return std::ranges::count(binaries, binary) != 0; }

Result<ScopeRecord*> Scopes::open(std::string_view path, const void* host) {
    KITH_TRY(state_.check_unlocked());
    Result<Path> parsed = parse_path(path);
    KITH_TRY(parsed);
    if (parsed->label || parsed->names[0] == "kith")
        return refusal(ErrorCode::invalid, "the path of a scope must start with a name other than 'kith'");
    if (!other_records_) {
        other_records_ = std::make_unique<OtherRecords>();
        Access::type_slots(state_.world()).note_other_records_in(other_records_.get());
        pins::note_scope();
    }
    const auto known = std::ranges::find(records_, parsed->names, &ScopeRecord::path);
    if (known != records_.end() && (*known)->host)
        return refusal(ErrorCode::name_clash, "the world already has a scope '", path, "'");
    ScopeRecord& scope =
        known != records_.end()
            ? **known
            : *records_.emplace_back(std::make_unique<ScopeRecord>(ScopeRecord{state_, parsed->names}));
    scope.host = host;
    return &scope;
}

void Scopes::close(ScopeRecord& scope) noexcept {
    bool is_released = false;
    if_memory_allows([&] { is_released = static_cast<bool>(release(scope, {})); });
    scope.host = nullptr;
    if (is_released) std::erase_if(records_, [&](const auto& known) { return known.get() == &scope; });
}

Result<> Scopes::record(ScopeRecord& scope, FunctionRef<void()> setup) {
    KITH_TRY(state_.check_unlocked());
    note_observers();
    recording_.push_back(&scope);
    Result<> outcome;
    const auto finish = [&] {
        const AtExit leave{[&] { recording_.pop_back(); }};
        forget_awaiting_types();
        note_observers();
    };
    try {
        setup();
        outcome = state_.finished(take_over({}));
    } catch (const SetupRefused& refused) {
        outcome = refused.error;
    } catch (...) {
        finish();
        throw;
    }
    finish();
    return outcome;
}

void Scopes::intercept(const Error& error) const {
    if (!recording_.empty()) throw SetupRefused{error};
}

// Gives the observers that have been added since the last call to the scope that was recording meanwhile.
void Scopes::note_observers() {
    const ObserverId first = std::exchange(first_unnoted_, state_.observers().next_number());
    if (recording_.empty()) return;
    state_.observers().each_of_users([&](ObserverId observer, const void* binary) {
        if (observer >= first) recorder_of({&binary, 1})->observers.push_back(observer);
    });
}

// kith's own code is in the host, or in a library that outlives the world.
void Scopes::claim(ScopeRecord& scope, const void* binary) {
    if (recording_.empty() || recording_.back() != &scope) return;
    if (!binary || binary == scope.host || binary == &this_binary || scope.has(binary)) return;
    scope.binaries.push_back(binary);
    pins::mark_unloadable(binary);
}

// A module may call the host's other libraries. One of those is known by a type that it has registered on its own.
ScopeRecord* Scopes::recorder_of(std::span<const void* const> binaries) {
    if (recording_.empty()) return nullptr;
    for (const void* binary : binaries) {
        const auto is_of_binary = [&](const Registration& known) { return known.native->binary == binary; };
        if (!scope_with(binary) && std::ranges::none_of(state_.registrations(), is_of_binary))
            claim(*recording_.back(), binary);
    }
    return recording_.back();
}

ScopeRecord* Scopes::scope_with(const void* binary) const {
    const auto found = std::ranges::find_if(records_, [&](const auto& scope) { return scope->has(binary); });
    return found != records_.end() ? found->get() : nullptr;
}

void Scopes::add_holder(const std::shared_ptr<CodeHolder>& holder) {
    std::erase_if(holders_, [](const auto& known) { return known.expired(); });
    holders_.push_back(holder);
}

}  // namespace detail

Result<PluginScope> PluginScope::make(World& world, std::string_view path, detail::Caller host) {
    const Result<detail::ScopeRecord*> opened = detail::state_of(world).scopes().open(path, host.binary);
    KITH_TRY(opened);
    return PluginScope{**opened};
}

PluginScope::~PluginScope() {
    if (record_) record_->state.scopes().close(*record_);
}

Result<> PluginScope::record(FunctionRef<void()> setup) { return record_->state.scopes().record(*record_, setup); }

World& PluginScope::world(detail::Caller caller) const {
    record_->state.scopes().claim(*record_, caller.binary);
    return record_->state.world();
}

void* PluginScope::keep_holder(Callback<void*()> holder) {
    record_->state.scopes().claim(*record_, binary_of(holder));
    return record_->kept.emplace_back(std::move(holder))();
}

void PluginScope::rename_field(std::string_view type, std::string_view old_name, std::string_view name) {
    record_->renames.push_back({std::string{type}, std::string{old_name}, std::string{name}});
}

Result<> PluginScope::release(const ReleaseOptions& options) {
    return record_->state.scopes().release(*record_, options);
}

const std::vector<std::string>& PluginScope::dropped() const { return record_->dropped; }

}  // namespace kith
