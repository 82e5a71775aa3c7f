// Long work that lets other threads run, and stops for Ctrl-C.
#pragma once

#include <chrono>
#include <cstddef>

#include "errors.hpp"
#include "kith/query/options.hpp"

namespace kith::python {

[[noreturn]] void sleep_for_good() noexcept;

/// Calls a function of Python's C API that may ask for the GIL, as any does that runs Python code.
///
/// Before 3.14, Python ends a daemon thread that asks during shutdown by unwinding its stack, which would abort the
/// process. The thread sleeps here instead, as it does in later versions.
template <class Function, class... Arguments>
auto call_python(Function* function, Arguments... arguments) {
    try {
        return function(arguments...);
    } catch (...) {
        sleep_for_good();
    }
}

/// Lets other Python threads run while it lives. Nothing in its scope may touch a Python object.
class ReleasedGil {
public:
    ReleasedGil() : thread_{PyEval_SaveThread()} {}
    ReleasedGil(const ReleasedGil&) = delete;
    ReleasedGil& operator=(const ReleasedGil&) = delete;
    ~ReleasedGil() { call_python(PyEval_RestoreThread, thread_); }

    /// Runs Python's signal handlers, unless it has just done so, and says whether one has raised an exception.
    bool is_interrupted();

private:
    using Clock = std::chrono::steady_clock;
    // Taking the GIL from a busy thread costs 5 ms, so it is not done for each batch of rows.
    static constexpr std::chrono::milliseconds between_checks{25};

    PyThreadState* thread_;
    Clock::time_point next_check_ = Clock::now() + between_checks;
};

template <class Work>
auto without_gil(Work work) {
    const ReleasedGil released;
    return work();
}

/// Calls `run(budget)` without the GIL, and takes its `Result`. A signal handler that raises cancels the run.
template <class Run>
auto run_interruptibly(Run run, double seconds = 0) {
    auto result = [&] {
        ReleasedGil released;
        return run(Budget{.seconds = seconds, .cancel = [&released] { return released.is_interrupted(); }});
    }();
    if (PyErr_Occurred()) throw nb::python_error{};
    return take(std::move(result));
}

/// For a loop that holds the GIL: runs Python's signal handlers at every 1,024th step, and throws what they raise.
inline void heed_signals(std::size_t step) {
    if (step % 1024 == 1023 && call_python(PyErr_CheckSignals) != 0) throw nb::python_error{};
}

}  // namespace kith::python
