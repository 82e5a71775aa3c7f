// Undo and redo.
#include "kith/changes/history.hpp"

#include "handles.hpp"

struct kith_history final : kith::detail::c_api::ChildWith<kith::History> {
    using ChildWith::ChildWith;
};

namespace kith::detail::c_api {
namespace {

// Calls `work(History&)`, which returns a `Result`.
template <class Work>
kith_status use_history(kith_history* history, Work work) {
    return guard([&] { must(required(history, "history")->use(work)); });
}

// In the middle of an undo its steps are in neither list.
const History& history_at_rest(const kith_history* history) {
    required(history, "history")->check_idle();
    return history->get();
}

char* copy_step_name(const std::vector<std::string>& names, std::size_t index) {
    check_index(index, names.size(), "steps");
    return copy_text(names[index]);
}

}  // namespace
}  // namespace kith::detail::c_api

using namespace kith;
using namespace kith::detail::c_api;

kith_status kith_history_new(kith_world* world, const kith_history_options* options, kith_history** history) {
    return guard([&] {
        kith_history*& made = owned_output(history, "history");
        const kith_history_options given = read_struct(options);
        HistoryOptions limits;
        if (given.max_bytes != 0) limits.max_bytes = given.max_bytes;
        if (given.max_steps != 0) limits.max_steps = given.max_steps;
        History started{to_world(world), limits};
        made = new kith_history{*world, std::move(started)};
    });
}

kith_status kith_history_free(kith_history* history) { return free_listener(history); }

kith_status kith_history_commit(kith_history* history, const char* name) {
    return use_history(history, [&](History& recorded) { return recorded.commit(name ? name : ""); });
}

kith_status kith_history_undo(kith_history* history, size_t steps) {
    return use_history(history, [&](History& recorded) { return recorded.undo(steps); });
}

kith_status kith_history_redo(kith_history* history, size_t steps) {
    return use_history(history, [&](History& recorded) { return recorded.redo(steps); });
}

kith_status kith_history_pause(kith_history* history) {
    return use_history(history, [](History& recorded) { return recorded.pause(); });
}

kith_status kith_history_resume(kith_history* history) {
    return use_history(history, [](History& recorded) { return recorded.resume(); });
}

kith_status kith_history_count(const kith_history* history, size_t* undo_steps, size_t* redo_steps) {
    zero(undo_steps, redo_steps);
    return guard([&] {
        const History& recorded = history_at_rest(history);
        output(undo_steps, recorded.undo_steps().size());
        output(redo_steps, recorded.redo_steps().size());
    });
}

kith_status kith_history_undo_name(const kith_history* history, size_t index, char** name) {
    return guard([&] {
        char*& text = owned_output(name, "name");
        text = copy_step_name(history_at_rest(history).undo_steps(std::max(index, index + 1)), index);
    });
}

kith_status kith_history_redo_name(const kith_history* history, size_t index, char** name) {
    return guard([&] {
        char*& text = owned_output(name, "name");
        text = copy_step_name(history_at_rest(history).redo_steps(std::max(index, index + 1)), index);
    });
}
