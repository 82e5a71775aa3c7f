#include "gil.hpp"

#include <thread>

namespace kith::python {

void sleep_for_good() noexcept {
    for (;;) std::this_thread::sleep_for(std::chrono::hours{1});
}

bool ReleasedGil::is_interrupted() {
    if (Clock::now() < next_check_) return false;
    call_python(PyEval_RestoreThread, thread_);
    const bool has_raised = PyErr_Occurred() || call_python(PyErr_CheckSignals) != 0;
    thread_ = PyEval_SaveThread();
    next_check_ = Clock::now() + between_checks;
    return has_raised;
}

}  // namespace kith::python
