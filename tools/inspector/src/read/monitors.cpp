// The world as a whole.
#include "read/monitors.hpp"

#include <map>

#include "kith/console/detail/arguments.hpp"
#include "kith/console/detail/browse.hpp"
#include "kith/console/detail/memory_report.hpp"
#include "kith/systems/schedule.hpp"

namespace kith::inspector {
namespace {

Reply no_schedule() { return refusal(Status::not_found, "this inspector was given no schedule"); }

Result<> run_control(Schedule& schedule, std::string_view command) {
    constexpr double seconds_of_a_step = 1.0 / 60;
    detail::Arguments arguments{command};
    const std::string_view verb = arguments.word();
    if (verb == "step") return schedule.try_step(arguments.rest(), seconds_of_a_step);
    if (verb == "on" || verb == "off") return schedule.try_toggle(arguments.rest(), verb == "on");
    if (verb != "pause" && verb != "resume") {
        return arguments.here({ErrorCode::syntax, "expected pause, resume, step, on or off"});
    }
    KITH_TRY(arguments.end());
    if (verb == "pause") {
        schedule.pause();
    } else {
        schedule.resume();
    }
    return {};
}

}  // namespace

Reply summarise(const Call& call, std::string_view run, std::string_view warning) {
    ReplyWriter out;
    out.flag("editable", call.options.allow_edits);
    out.flag("has_token", call.question.has_token);
    out.text("run", run);
    if (!warning.empty()) out.text("warning", warning);
    if (call.options.schedule) out.flag("paused", call.options.schedule->paused());
    out.object("stats", [&] {
        for (const auto& [name, count] : detail::named_counts(call.world)) out.number(name, count);
    });
    return out.finish();
}

Reply report_memory(const Call& call) { return {detail::memory_json(call.world)}; }

Reply list_systems(const Call& call) {
    const Schedule* schedule = call.options.schedule;
    if (!schedule) return no_schedule();
    std::map<std::string, SystemTime> times;
    for (const SystemTime& time : schedule->times()) times.emplace(time.name, time);
    ReplyWriter out;
    out.flag("paused", schedule->paused());
    out.objects("systems", schedule->members(), [&](const ScheduleMember& member) {
        out.text("name", member.name);
        out.text("group", member.group);
        out.flag("is_group", member.is_group);
        out.flag("enabled", member.enabled);
        if (member.is_group) return;
        const SystemTime& time = times[member.name];
        out.number("runs", time.runs);
        out.number("last_seconds", time.last_seconds);
        out.number("total_seconds", time.total_seconds);
    });
    return out.finish();
}

Reply control_systems(const Call& call) {
    if (!call.options.schedule) return no_schedule();
    const Result<> done = run_control(*call.options.schedule, call.question.body);
    return done ? list_systems(call) : refusal(Status::bad_request, done.error());
}

}  // namespace kith::inspector
