// Takes declarations, and walks the groups and their stages on each tick.
#include "kith/systems/schedule.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <unordered_map>

#include "fixed_steps.hpp"
#include "footprint.hpp"
#include "hook.hpp"
#include "kith/core/detail/failure.hpp"
#include "kith/relations/detail/scopes.hpp"
#include "stage_runner.hpp"
#include "stopwatch.hpp"

namespace kith {
namespace detail {
namespace {

// What is wrong with a declaration, whatever else the schedule holds; or null.
const char* malformed(const World& world, const ScheduleEntry& entry) {
    const auto is_dead = [&](Entity id) { return !world.alive(id); };
    if (entry.name.empty()) return " needs a name";
    const bool needs_query = entry.kind == ScheduleEntry::Kind::rows || entry.needs_watch();
    if (needs_query && !entry.query) return " has no query: end it with run or exclusive";
    if (!needs_query && entry.query) return " has a query: end it with each or each_chunk";
    if (entry.query && &entry.query->world() != &world) return " has a query of another world";
    if (entry.block_rows == 0 || entry.block_rows > 1U << 30U) return " needs blocks of 1 to 2^30 rows";
    if (entry.step && !(*entry.step > 0 && std::isfinite(*entry.step))) return " needs a finite step above 0";
    if (entry.step && entry.max_steps == 0) return " must be allowed at least one step in a tick";
    if (entry.interval && !(*entry.interval > 0 && std::isfinite(*entry.interval))) {
        return " needs a finite interval above 0";
    }
    if (entry.step && entry.interval) return " cannot have both a fixed step and an interval";
    if (std::ranges::any_of(entry.reads, is_dead) || std::ranges::any_of(entry.writes, is_dead)) {
        return " declares access to an entity that is not alive";
    }
    return nullptr;
}

Error no_such_member(std::string_view name) {
    return {ErrorCode::unknown_name, "the schedule has no system or group '" + std::string{name} + "'"};
}

void list_systems(const ScheduleEntry& group, std::vector<std::string>& names) {
    for (const Stage& stage : group.stages) {
        for (const ScheduleEntry* entry : stage.entries) {
            if (entry->is_group()) {
                list_systems(*entry, names);
            } else {
                names.push_back(entry->name);
            }
        }
    }
}

}  // namespace

class Scheduler final : public CodeHolder {
public:
    Scheduler(World& world, Executor* executor, ScheduleOptions options)
        : world_{world}, runner_{world, executor ? *executor : serial_, options, hook_}, entries_(1) {
        state_of(world).scopes().add_holder(as_holder_);
    }

    [[nodiscard]] const Entries& entries() const { return entries_; }

    [[nodiscard]] ScheduleEntry* find(std::string_view name) const {
        const auto found = by_name_.find(name);
        return found == by_name_.end() ? nullptr : &*found->second;
    }

    Result<> add(ScheduleEntry entry) {
        KITH_TRY(check_idle());
        if (entry.query_error) {
            entry.query_error->message.insert(0, "in the query of " + entry.title() + ": ");
            return *entry.query_error;
        }
        if (const char* why = malformed(world_, entry)) return Error{ErrorCode::invalid, entry.title() + why};
        const ScheduleEntry* other = find(entry.name);
        if (other && !(entry.replaces && entry.is_group() == other->is_group())) {
            return Error{ErrorCode::name_clash, "the schedule already has a " + other->title()};
        }
        if (entry.needs_watch()) {
            KITH_TRY(state_of(world_).check_unlocked());
            entry.watch.emplace(*std::exchange(entry.query, std::nullopt), WatchOptions{AfterRestore::rewind});
        }
        entry.footprint = footprint_of(entry);
        KITH_TRY(decide_split(world_, entry));
        if (entry.keeps_time()) register_fixed_steps(world_);
        entry.time.name = entry.name;
        entry.is_on = !other || other->is_on;
        entry.recorded_by = state_of(world_).scopes().recorder_of(entry.binaries());
        const auto place = other ? by_name_.at(entry.name) : entries_.end();
        const auto added = entries_.insert(place, std::move(entry));
        Entries replaced;
        if (other) take_out(place, replaced);
        by_name_.emplace(added->name, added);
        is_planned_ = false;
        return {};
    }

    Result<> remove(std::string_view name) {
        KITH_TRY(check_idle());
        if (!find(name)) return no_such_member(name);
        Entries removed;
        take_out(by_name_.at(name), removed);
        // The list grows as it is walked, by the members of each group in it.
        for (const ScheduleEntry& entry : removed) {
            if (entry.keeps_time()) forget_remainder(world_, entry);
            if (entry.is_group()) take_out_members(entry.name, removed);
        }
        return {};
    }

    [[nodiscard]] Result<> check_release() const override {
        if (!is_ticking_) return {};
        return Error{ErrorCode::locked, "a scope cannot be released inside a system"};
    }

    // Unlike `remove`, it leaves what others have put in a group, and the time that is left over, for the next build.
    void release(IsReleased is_released) override {
        Entries released;
        for (auto next = std::next(entries_.begin()); next != entries_.end();) {
            const auto entry = next++;
            const auto is_released_binary = [&](const void* binary) { return is_released(nullptr, binary); };
            if (is_released(entry->recorded_by, nullptr) || std::ranges::any_of(entry->binaries(), is_released_binary))
                take_out(entry, released);
        }
        if (is_released(hook_recorded_by_, binary_of(hook_))) hook_ = {};
    }

    // An exclusive system may do this. Any other would race with the stage that it is in.
    Result<> toggle(std::string_view name, bool on) {
        if (state_of(world_).locked()) return check_idle();
        ScheduleEntry* entry = find(name);
        if (!entry) return no_such_member(name);
        entry->is_on = on;
        return {};
    }

    Result<> set_hook(ScheduleHook hook) {
        KITH_TRY(check_idle());
        hook_recorded_by_ = state_of(world_).scopes().recorder_of(std::vector{binary_of(hook)});
        hook_ = std::move(hook);
        return {};
    }

    void set_paused(bool paused) { is_paused_ = paused; }
    [[nodiscard]] bool paused() const { return is_paused_; }

    // A trait declared since a system was added can make its rows overlap, or forbid its writes.
    Result<> build() {
        if (!is_planned_) KITH_TRY(plan(entries_));
        is_planned_ = true;
        const std::uint64_t schema = state_of(world_).storage().schema_version();
        if (schema == checked_schema_) return {};
        for (ScheduleEntry& entry : entries_) {
            KITH_TRY(check_writable(world_, entry));
            KITH_TRY(decide_split(world_, entry));
        }
        checked_schema_ = schema;
        return {};
    }

    Result<> tick(double delta) {
        return run(delta, [&] {
            if (!is_paused_) run_stages(entries_.front(), delta);
        });
    }

    Result<> step(std::string_view name, double delta) {
        if (name.empty()) return run(delta, [&] { run_stages(entries_.front(), delta); });
        ScheduleEntry* entry = find(name);
        if (!entry) return no_such_member(name);
        Stage alone{{entry}};
        return run(delta, [&] { run_stage(alone, delta, Timing::now); });
    }

private:
    Result<> run(double delta, FunctionRef<void()> stages) {
        KITH_TRY(check_idle());
        if (!(delta >= 0 && std::isfinite(delta))) {
            return Error{ErrorCode::invalid, "a tick needs a finite number of seconds, 0 or more"};
        }
        KITH_TRY(build());
        is_ticking_ = true;
        const AtExit end{[&] { is_ticking_ = false; }};
        first_refusal_ = {};
        stages();
        return std::move(first_refusal_);
    }

    // The caller destroys `taken` last, so that the destructors of captures find the schedule whole.
    void take_out(Entries::iterator entry, Entries& taken) {
        by_name_.erase(entry->name);
        taken.splice(taken.end(), entries_, entry);
        is_planned_ = false;
    }

    void take_out_members(const std::string& group, Entries& taken) {
        for (auto next = entries_.begin(); next != entries_.end();) {
            const auto entry = next++;
            if (entry->group == group) take_out(entry, taken);
        }
    }

    [[nodiscard]] Result<> check_idle() const {
        if (!is_ticking_ && !state_of(world_).locked()) return {};
        return Error{ErrorCode::locked,
                     "a schedule cannot tick or change inside a system, an iteration or an observer"};
    }

    void run_stages(ScheduleEntry& group, double delta) {
        for (Stage& stage : group.stages) run_stage(stage, delta, Timing::when_due);
    }

    void run_stage(Stage& stage, double delta, Timing timing) {
        ScheduleEntry& first = *stage.entries.front();
        run_in_zone(hook_, {ScheduleZone::Kind::stage, first.group, first.stage}, [&] {
            if (first.runs_alone()) return run_alone(first, delta, timing);
            Result<> played = runner_.run(stage, delta, timing);
            if (first_refusal_) first_refusal_ = std::move(played);
        });
    }

    void run_alone(ScheduleEntry& entry, double delta, Timing timing) {
        if (entry.keeps_time()) ensure_fixed_steps(world_);
        const std::optional<double> seconds = take_turn(world_, entry, delta, timing);
        if (!seconds) return;
        if (!entry.is_group()) return run_exclusive(entry, *seconds);
        if (!entry.step) return run_stages(entry, *seconds);
        std::size_t steps = timing == Timing::now ? 1 : take_steps(world_, entry, *seconds);
        for (; steps != 0; --steps) run_stages(entry, *entry.step);
    }

    void run_exclusive(ScheduleEntry& system, double delta) {
        Stopwatch stopwatch;
        run_in_zone(hook_, {ScheduleZone::Kind::system, system.name, system.stage},
                    [&] { system.exclusive_function(world_, delta); });
        system.count_run(stopwatch.lap());
    }

    World& world_;
    SerialExecutor serial_;
    ScheduleHook hook_;
    const ScopeRecord* hook_recorded_by_ = nullptr;
    StageRunner runner_;
    Entries entries_;
    std::unordered_map<std::string_view, Entries::iterator> by_name_;
    bool is_planned_ = false;
    bool is_ticking_ = false;
    std::atomic<bool> is_paused_ = false;  // any system may pause the next tick
    std::uint64_t checked_schema_ = 0;
    Result<> first_refusal_;  // of this tick's commands
    // It owns nothing. The world holds it weakly, and so learns when the schedule has ended.
    std::shared_ptr<CodeHolder> as_holder_{this, [](CodeHolder*) {}};
};

Result<> declare(Scheduler& scheduler, Declaration declaration) { return scheduler.add({std::move(declaration)}); }

}  // namespace detail

Schedule::Schedule(World& world) : world_{&world}, scheduler_{new detail::Scheduler{world, nullptr, {}}} {}

Schedule::Schedule(World& world, Executor& executor, ScheduleOptions options)
    : world_{&world}, scheduler_{new detail::Scheduler{world, &executor, options}} {}

Schedule::~Schedule() { delete scheduler_; }

Result<> Schedule::build() { return scheduler_->build(); }

Result<> Schedule::try_tick(double delta) { return scheduler_->tick(delta); }

Result<> Schedule::try_step(std::string_view name, double delta) { return scheduler_->step(name, delta); }

Result<> Schedule::try_remove(std::string_view name) { return scheduler_->remove(name); }

Result<> Schedule::try_toggle(std::string_view name, bool on) { return scheduler_->toggle(name, on); }

bool Schedule::enabled(std::string_view name) const {
    const detail::ScheduleEntry* entry = scheduler_->find(name);
    return entry && entry->is_on;
}

void Schedule::pause() { scheduler_->set_paused(true); }

void Schedule::resume() { scheduler_->set_paused(false); }

bool Schedule::paused() const { return scheduler_->paused(); }

Result<> Schedule::try_set_hook(ScheduleHook hook) { return scheduler_->set_hook(std::move(hook)); }

std::vector<ScheduleMember> Schedule::members() const {
    std::vector<ScheduleMember> all;
    all.reserve(scheduler_->entries().size());
    for (const detail::ScheduleEntry& entry : scheduler_->entries()) {
        if (!entry.name.empty()) all.push_back({entry.name, entry.group, entry.is_group(), entry.is_on});
    }
    return all;
}

Result<std::vector<std::string>> Schedule::running_order() {
    KITH_TRY(build());
    std::vector<std::string> names;
    detail::list_systems(scheduler_->entries().front(), names);
    return names;
}

double Schedule::step_fraction(std::string_view group) const {
    const detail::ScheduleEntry* entry = scheduler_->find(group);
    return entry && entry->step ? seconds_left(*world_, *entry) / *entry->step : 0;
}

std::vector<SystemTime> Schedule::times() const {
    std::vector<SystemTime> times;
    for (const detail::ScheduleEntry& entry : scheduler_->entries()) {
        if (!entry.is_group()) times.push_back(entry.time);
    }
    return times;
}

Result<std::string> Schedule::dot() {
    KITH_TRY(build());
    return to_dot(*world_, scheduler_->entries());
}

}  // namespace kith
