// Takes declarations, and walks the groups and their stages on each tick.
#include "kith/systems/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "fixed_steps.hpp"
#include "footprint.hpp"
#include "kith/core/detail/failure.hpp"
#include "kith/relations/detail/state.hpp"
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
    if (std::ranges::any_of(entry.reads, is_dead) || std::ranges::any_of(entry.writes, is_dead)) {
        return " declares access to an entity that is not alive";
    }
    return nullptr;
}

}  // namespace

class Scheduler {
public:
    Scheduler(World& world, Executor* executor, ScheduleOptions options)
        : world_{world}, runner_{world, executor ? *executor : serial_, options}, entries_(1) {}

    [[nodiscard]] const Entries& entries() const { return entries_; }

    [[nodiscard]] const ScheduleEntry* find(std::string_view name) const {
        const auto found = by_name_.find(name);
        return found == by_name_.end() ? nullptr : found->second;
    }

    Result<> add(ScheduleEntry entry) {
        KITH_TRY(check_idle());
        if (entry.query_error) {
            entry.query_error->message.insert(0, "in the query of " + entry.title() + ": ");
            return *entry.query_error;
        }
        if (const char* why = malformed(world_, entry)) return Error{ErrorCode::invalid, entry.title() + why};
        if (const ScheduleEntry* other = find(entry.name)) {
            return Error{ErrorCode::name_clash, "the schedule already has a " + other->title()};
        }
        if (entry.needs_watch()) {
            KITH_TRY(state_of(world_).check_unlocked());
            entry.watch.emplace(*std::exchange(entry.query, std::nullopt), WatchOptions{AfterRestore::rewind});
        }
        entry.footprint = footprint_of(entry);
        KITH_TRY(decide_split(world_, entry));
        if (entry.step) register_fixed_steps(world_);
        entry.time.name = entry.name;
        const ScheduleEntry& added = entries_.emplace_back(std::move(entry));
        by_name_.emplace(added.name, &added);
        is_planned_ = false;
        return {};
    }

    // A trait declared since a system was added can make its rows overlap.
    Result<> build() {
        if (!is_planned_) KITH_TRY(plan(entries_));
        is_planned_ = true;
        const std::uint64_t schema = state_of(world_).storage().schema_version();
        if (schema == checked_schema_) return {};
        for (ScheduleEntry& entry : entries_) KITH_TRY(decide_split(world_, entry));
        checked_schema_ = schema;
        return {};
    }

    Result<> tick(double delta) {
        KITH_TRY(check_idle());
        if (!(delta >= 0 && std::isfinite(delta))) {
            return Error{ErrorCode::invalid, "a tick needs a finite number of seconds, 0 or more"};
        }
        KITH_TRY(build());
        is_ticking_ = true;
        const AtExit end{[&] { is_ticking_ = false; }};
        first_refusal_ = {};
        run_stages(entries_.front(), delta);
        return std::move(first_refusal_);
    }

private:
    [[nodiscard]] Result<> check_idle() const {
        if (!is_ticking_ && !state_of(world_).locked()) return {};
        return Error{ErrorCode::locked,
                     "a schedule cannot tick or change inside a system, an iteration or an observer"};
    }

    void run_stages(ScheduleEntry& group, double delta) {
        for (Stage& stage : group.stages) {
            if (ScheduleEntry& first = *stage.entries.front(); first.runs_alone()) {
                if (first.is_due(world_)) run_alone(first, delta);
            } else if (Result<> played = runner_.run(stage, delta); first_refusal_) {
                first_refusal_ = std::move(played);
            }
        }
    }

    void run_alone(ScheduleEntry& entry, double delta) {
        if (entry.kind == ScheduleEntry::Kind::exclusive) {
            Stopwatch stopwatch;
            entry.exclusive_function(world_, delta);
            return entry.count_run(stopwatch.lap());
        }
        if (!entry.step) return run_stages(entry, delta);
        for (std::size_t steps = take_steps(world_, entry, delta); steps != 0; --steps) run_stages(entry, *entry.step);
    }

    World& world_;
    SerialExecutor serial_;
    StageRunner runner_;
    Entries entries_;
    std::unordered_map<std::string_view, const ScheduleEntry*> by_name_;
    bool is_planned_ = false;
    bool is_ticking_ = false;
    std::uint64_t checked_schema_ = 0;
    Result<> first_refusal_;  // of this tick's commands
};

Result<> declare(Scheduler& scheduler, Declaration declaration) { return scheduler.add({std::move(declaration)}); }

}  // namespace detail

Schedule::Schedule(World& world) : world_{&world}, scheduler_{new detail::Scheduler{world, nullptr, {}}} {}

Schedule::Schedule(World& world, Executor& executor, ScheduleOptions options)
    : world_{&world}, scheduler_{new detail::Scheduler{world, &executor, options}} {}

Schedule::~Schedule() { delete scheduler_; }

Result<> Schedule::build() { return scheduler_->build(); }

Result<> Schedule::try_tick(double delta) { return scheduler_->tick(delta); }

double Schedule::step_fraction(std::string_view group) const {
    const detail::ScheduleEntry* entry = scheduler_->find(group);
    return entry && entry->step ? seconds_left(*world_, *entry) / *entry->step : 0;
}

std::vector<SystemTime> Schedule::times() const {
    std::vector<SystemTime> times;
    for (const detail::ScheduleEntry& entry : scheduler_->entries()) {
        if (entry.kind != detail::ScheduleEntry::Kind::group) times.push_back(entry.time);
    }
    return times;
}

Result<std::string> Schedule::dot() {
    KITH_TRY(build());
    return to_dot(*world_, scheduler_->entries());
}

}  // namespace kith
