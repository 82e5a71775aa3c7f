// Takes declarations, and walks the groups and their stages on each tick.
#include "kith/systems/schedule.hpp"

#include <algorithm>
#include <cmath>

#include "fixed_steps.hpp"
#include "footprint.hpp"
#include "kith/relations/detail/state.hpp"
#include "stage_runner.hpp"
#include "support.hpp"

namespace kith {
namespace detail {
namespace {

// What is wrong with a declaration, whatever else the schedule holds; or null.
const char* malformed(const World& world, const ScheduleEntry& node) {
    const auto is_dead = [&](Entity id) { return !world.alive(id); };
    if (node.name.empty()) return " needs a name";
    if (node.kind == ScheduleEntry::Kind::rows && !node.query) return " has no query: end it with run or exclusive";
    if (node.kind != ScheduleEntry::Kind::rows && node.query) return " has a query: end it with each or each_chunk";
    if (node.query && &node.query->world() != &world) return " has a query of another world";
    if (node.block_rows == 0 || node.block_rows > 1U << 30U) return " needs blocks of 1 to 2^30 rows";
    if (node.step && !(*node.step > 0 && std::isfinite(*node.step))) return " needs a finite step above 0";
    if (node.step && node.max_steps == 0) return " must be allowed at least one step in a tick";
    if (std::ranges::any_of(node.reads, is_dead) || std::ranges::any_of(node.writes, is_dead)) {
        return " declares access to an entity that is not alive";
    }
    return nullptr;
}

}  // namespace

class Scheduler {
public:
    Scheduler(World& world, Executor* executor, ScheduleOptions options)
        : world_{world}, runner_{world, executor ? *executor : serial_, options}, nodes_(1) {}

    [[nodiscard]] const Nodes& nodes() const { return nodes_; }

    [[nodiscard]] const ScheduleEntry* find(std::string_view name) const {
        const auto found = std::ranges::find(nodes_, name, &ScheduleEntry::name);
        return found == nodes_.end() ? nullptr : &*found;
    }

    Result<> add(ScheduleEntry node) {
        KITH_TRY(check_idle());
        if (node.query_error) {
            node.query_error->message.insert(0, "in the query of " + node.title() + ": ");
            return *node.query_error;
        }
        if (const char* why = malformed(world_, node)) return Error{ErrorCode::invalid, node.title() + why};
        if (const ScheduleEntry* other = find(node.name)) {
            return Error{ErrorCode::name_clash, "the schedule already has a " + other->title()};
        }
        node.footprint = footprint_of(node);
        KITH_TRY(check_split(world_, node));
        if (node.step) register_fixed_steps(world_);
        node.time.name = node.name;
        nodes_.push_back(std::move(node));
        is_planned_ = false;
        return {};
    }

    // A trait declared since a system was added can make its rows overlap.
    Result<> build() {
        if (!is_planned_) KITH_TRY(plan(nodes_));
        is_planned_ = true;
        const std::uint64_t schema = state_of(world_).storage().schema_version();
        if (schema == checked_schema_) return {};
        for (const ScheduleEntry& node : nodes_) KITH_TRY(check_split(world_, node));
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
        const Finally end{[&] { is_ticking_ = false; }};
        first_refusal_ = {};
        run_stages(nodes_.front(), delta);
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
            if (ScheduleEntry& first = *stage.nodes.front(); first.runs_alone()) {
                if (first.is_due(world_)) run_alone(first, delta);
            } else if (Result<> played = runner_.run(stage, delta); first_refusal_) {
                first_refusal_ = std::move(played);
            }
        }
    }

    void run_alone(ScheduleEntry& node, double delta) {
        if (node.kind == ScheduleEntry::Kind::exclusive) {
            Stopwatch stopwatch;
            node.exclusive_function(world_, delta);
            return node.count_run(stopwatch.lap());
        }
        if (!node.step) return run_stages(node, delta);
        for (std::size_t steps = take_steps(world_, node, delta); steps != 0; --steps) run_stages(node, *node.step);
    }

    World& world_;
    SerialExecutor serial_;
    StageRunner runner_;
    Nodes nodes_;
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
    const detail::ScheduleEntry* node = scheduler_->find(group);
    return node && node->step ? seconds_left(*world_, *node) / *node->step : 0;
}

std::vector<SystemTime> Schedule::times() const {
    std::vector<SystemTime> times;
    for (const detail::ScheduleEntry& node : scheduler_->nodes()) {
        if (node.kind != detail::ScheduleEntry::Kind::group) times.push_back(node.time);
    }
    return times;
}

Result<std::string> Schedule::dot() {
    KITH_TRY(build());
    return to_dot(*world_, scheduler_->nodes());
}

}  // namespace kith
