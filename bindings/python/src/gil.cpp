#include "gil.hpp"

#include <thread>

namespace kith::python {

// Before 3.14, Python ends a daemon thread that asks for the GIL during shutdown by unwinding its stack, which would
// abort the process. The thread sleeps here instead, as it does in later versions.
void ReleasedGil::regain() noexcept {
    try {
        PyEval_RestoreThread(thread_);
    } catch (...) {
        for (;;) std::this_thread::sleep_for(std::chrono::hours{1});
    }
}

bool ReleasedGil::is_interrupted() {
    if (Clock::now() < next_check_) return false;
    regain();
    const bool has_raised = PyErr_Occurred() || PyErr_CheckSignals() != 0;
    thread_ = PyEval_SaveThread();
    next_check_ = Clock::now() + between_checks;
    return has_raised;
}

}  // namespace kith::python
