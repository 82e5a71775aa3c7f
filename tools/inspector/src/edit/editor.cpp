// The inspector's edits, each a step that can be undone.
#include "edit/editor.hpp"

#include "as_printed.hpp"
#include "kith/console/detail/arguments.hpp"
#include "kith/relations/detail/state.hpp"
#include "read/mentions.hpp"

namespace kith::inspector {
namespace {

// A command that is refused has changed nothing, so it can be tried again, as the page would have printed it.
template <class Run>
auto run_as_printed(const Call& call, Run run) {
    const std::string_view command = detail::Arguments{call.question.body}.rest();
    auto strict = run(call, command);
    const bool is_misread =
        !strict && (strict.error().code == ErrorCode::syntax || strict.error().code == ErrorCode::unknown_name);
    if (!is_misread) return strict;
    const std::string respelt = as_strict_command(call.world, command);
    return detail::Arguments{respelt}.rest() == command ? std::move(strict) : run(call, respelt);
}

}  // namespace

void Editor::keep(Step step) {
    constexpr std::size_t most_steps = 1000;
    undone_.clear();
    done_.push_front(std::move(step));
    std::size_t bytes = 0;
    for (const Step& kept : done_) bytes += kept.history.memory();
    for (; done_.size() > most_steps || bytes > HistoryOptions{}.max_bytes; done_.pop_back()) {
        bytes -= done_.back().history.memory();
    }
}

Result<Outcome> Editor::run_as_step(const Call& call) {
    const detail::State& state = detail::state_of(call.world);
    if (state.locked() || state.journal().is_open()) return run_as_printed(call, run_command);
    History history{call.world};
    Result<Outcome> outcome = run_as_printed(call, run_command);
    if (!outcome) return outcome;
    call.world.check(history.commit());
    call.world.check(history.pause());
    const std::string_view name = call.question.setting("step");
    keep({std::string{name.empty() ? detail::Arguments{call.question.body}.rest() : name}, std::move(history)});
    return outcome;
}

Result<Outcome> Editor::travel(const Question& question, bool is_undo) {
    Steps& from = is_undo ? done_ : undone_;
    if (from.empty())
        return Error{ErrorCode::invalid, is_undo ? "there is nothing to undo" : "there is nothing to redo"};
    auto& [name, history] = from.front();
    if (const std::string_view meant = question.setting("step"); !meant.empty() && meant != name) {
        return Error{ErrorCode::invalid, "the next step is another by now: " + name};
    }
    if (!question.setting("careful").empty()) KITH_TRY(is_undo ? history.check_undo() : history.check_redo());
    KITH_TRY(is_undo ? history.undo() : history.redo());
    (is_undo ? undone_ : done_).push_front(std::move(from.front()));
    from.pop_front();
    return Outcome{};
}

Reply Editor::skip(std::string_view direction) {
    if (direction != "undo" && direction != "redo")
        return refusal(Status::bad_request, "expected skip undo or skip redo");
    Steps& from = direction == "undo" ? done_ : undone_;
    if (from.empty()) return refusal(Status::bad_request, "there is nothing to skip");
    from.pop_front();
    ReplyWriter out;
    out.flag("ok", true);
    return out.finish();
}

Reply Editor::edit(const Call& call) {
    detail::Arguments arguments{call.question.body};
    const std::string_view verb = arguments.word();
    if (verb == "skip") return skip(arguments.rest());
    const bool travels = (verb == "undo" || verb == "redo") && arguments.done();
    const Result<Outcome> outcome = travels ? travel(call.question, verb == "undo") : run_as_step(call);
    if (!outcome) return refusal(Status::bad_request, outcome.error());
    ++edits_;
    ReplyWriter out;
    out.flag("ok", true);
    if (outcome->rows) out.number("edited", *outcome->rows);
    if (outcome->deleted != 0) out.number("deleted", outcome->deleted);
    if (outcome->instances != 0) out.number("instances", outcome->instances);
    if (outcome->made) out.text("made", short_path(call.world, outcome->made));
    if (const Result<> followed = after_edit ? after_edit() : Result<>{}; !followed) {
        out.text("error", "the edit was made, but " + followed.error().message);
        return out.finish(Status::failed);
    }
    return out.finish();
}

Reply Editor::steps() const {
    ReplyWriter out;
    const auto write_names = [&](std::string_view direction, const Steps& side) {
        out.array(direction, [&] {
            for (std::size_t i = 0; i < std::min(side.size(), Page{}.limit); ++i) out.json().string(side[i].name);
        });
    };
    write_names("undo", done_);
    write_names("redo", undone_);
    return out.finish();
}

Reply preview_edit(const Call& call) {
    constexpr std::size_t most_named = 12;
    const Result<Forecast> forecast = run_as_printed(call, forecast_command);
    if (!forecast) return refusal(Status::bad_request, forecast.error());
    ReplyWriter out;
    if (forecast->rows) out.number("rows", *forecast->rows);
    if (const std::span doomed = forecast->doomed; !doomed.empty()) {
        out.number("deleted", doomed.size());
        out.number("uses", forecast->uses);
        out.number("pairs", forecast->pairs);
        out.objects("entities", doomed.first(std::min(doomed.size(), most_named)),
                    [&](Entity entity) { write_mention(out, call.world, entity); });
    }
    return out.finish();
}

}  // namespace kith::inspector
