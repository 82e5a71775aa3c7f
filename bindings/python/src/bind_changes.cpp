// Transactions, the history, and deltas.
#include <algorithm>
#include <functional>

#include "bind.hpp"
#include "gil.hpp"
#include "kith/changes/delta.hpp"

namespace kith::python {
namespace changes {
namespace {

/// `kith.Transaction`. If it were written in Python, Ctrl-C could come inside `__enter__` or `__exit__`, and leave it
/// open.
class TransactionBlock {
public:
    explicit TransactionBlock(Session& session) : world_{nb::borrow(session.self())}, session_{&session} {}

    void begin() {
        const Turn turn{*session_, Use::edit};
        if (number_ != 0) refuse(ErrorCode::invalid, "the transaction is open already");
        number_ = session_->begin_transaction();
    }

    void end(bool commits) {
        const Turn turn{*session_, Use::end};
        if (number_ != 0) session_->end_transaction(std::exchange(number_, 0), commits);
    }

private:
    nb::object world_;  // keeps the session alive
    Session* session_;
    std::uint64_t number_ = 0;  // 0 unless it is open
};

void bind_transaction(nb::module_& core) {
    const auto enter = [](nb::pointer_and_handle<TransactionBlock> self) {
        self.p->begin();
        return nb::borrow(self.h);
    };
    const auto exit = [](TransactionBlock& self, nb::handle kind, nb::handle /*error*/, nb::handle /*traceback*/) {
        self.end(kind.is_none());
    };
    nb::class_<TransactionBlock>(core, "Transaction", "Keeps the edits of a `with` block, unless that raises.")
        .def(nb::init<Session&>())
        .def("__enter__", enter)
        .def("__exit__", exit, nb::arg().none(), nb::arg().none(), nb::arg().none())
        .def("rollback", [](TransactionBlock& self) { self.end(false); }, "Takes the edits back now, and ends.");
}

// ---- The history ----

History& history_of(Session& session) {
    if (!session.history) refuse(ErrorCode::invalid, "the history has been closed");
    return *session.history;
}

// A limit of `None` is the default, or that of the history which is running.
void start_history(Session& session, nb::handle max_steps, nb::handle max_bytes) {
    const Turn turn{session, Use::edit};
    const HistoryOptions present = session.history ? session.history_limits : HistoryOptions{};
    HistoryOptions wanted = present;
    if (!max_steps.is_none()) wanted.max_steps = nb::cast<std::size_t>(max_steps);
    if (!max_bytes.is_none()) wanted.max_bytes = nb::cast<std::size_t>(max_bytes);
    if (!session.history) {
        session.history.emplace(session.world, wanted);
        session.history_limits = wanted;
    } else if (wanted.max_steps != present.max_steps || wanted.max_bytes != present.max_bytes) {
        refuse(ErrorCode::invalid, "the world's history has started with other limits: close it first");
    }
}

void close_history(Session& session) {
    const Turn turn{session, Use::edit};
    session.history.reset();
}

void commit(Session& session, nb::handle name) {
    const Turn turn{session, Use::edit};
    take(history_of(session).commit(std::string{text_of(name, "a name")}));
}

void travel(Session& session, std::size_t steps, bool back) {
    const Turn turn{session, Use::edit};
    take(back ? history_of(session).undo(steps) : history_of(session).redo(steps));
}

nb::list step_names(Session& session, bool back) {
    const Turn turn{session, Use::read};
    nb::list names;
    for (const std::string& name : back ? history_of(session).undo_steps() : history_of(session).redo_steps()) {
        names.append(to_str(name));
    }
    return names;
}

// ---- Deltas ----

// The turns are taken in one order, so that two threads cannot each hold one and wait for the other.
Delta difference(Session& before, Session& after) {
    const Turn first{*std::min(&before, &after, std::less{}), Use::read};
    const Turn second{*std::max(&before, &after, std::less{}), Use::read};
    return take(without_gil([&] { return diff(before.world, after.world); }));
}

void apply(Session& session, const Delta& delta) {
    const Turn turn{session, Use::edit};
    take(delta.apply(session.world));
}

nb::list differences(const Delta& delta) {
    nb::list lines;
    for (const Difference& line : delta.differences()) {
        lines.append(nb::make_tuple(to_str(line.path), to_str(line.subject), to_str(line.before), to_str(line.after)));
    }
    return lines;
}

Delta inverted(const Delta& delta) { return delta.inverted(); }

Delta joined(const Delta& first, const Delta& next) { return take(first.then(next)); }

nb::object json(const Delta& delta) { return to_str(take(delta.to_json())); }

Delta read_json(nb::handle text) { return take(Delta::from_json(text_of(text, "a str"))); }

}  // namespace
}  // namespace changes

void bind_changes(nb::module_& core) {
    const nb::class_<Delta> delta_class{core, "Delta"};
    changes::bind_transaction(core);
    bind(core, "start_history", &changes::start_history);
    bind(core, "close_history", &changes::close_history);
    bind(core, "commit", &changes::commit);
    bind(core, "travel", &changes::travel);
    bind(core, "step_names", &changes::step_names);
    bind(core, "diff", &changes::difference);
    bind(core, "apply", &changes::apply);
    bind(core, "differences", &changes::differences);
    bind(core, "inverted", &changes::inverted);
    bind(core, "joined", &changes::joined);
    bind(core, "delta_to_json", &changes::json);
    bind(core, "delta_from_json", &changes::read_json);
}

}  // namespace kith::python
