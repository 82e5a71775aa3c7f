// Tools for code that must leave things whole when memory runs out. They compile with exceptions off, too.
#pragma once

#include <utility>

#include "kith/core/callback.hpp"

namespace kith::detail {

/// Takes a step back if the scope is left before `succeed` is called. The step must not throw.
template <class Undo>
class OnFailure {
public:
    explicit OnFailure(Undo undo) : undo_{std::move(undo)} {}
    OnFailure(const OnFailure&) = delete;
    OnFailure& operator=(const OnFailure&) = delete;
    ~OnFailure() {
        if (!succeeded_) undo_();
    }

    void succeed() { succeeded_ = true; }

private:
    Undo undo_;
    bool succeeded_ = false;
};

/// Takes a step when the scope is left, by whatever way. The step must not throw.
template <class Step>
class AtExit {
public:
    explicit AtExit(Step step) : step_{std::move(step)} {}
    AtExit(const AtExit&) = delete;
    AtExit& operator=(const AtExit&) = delete;
    ~AtExit() { step_(); }

private:
    Step step_;
};

/// Runs work that only saves memory, and gives up if that itself needs more than there is.
void if_memory_allows(FunctionRef<void()> work) noexcept;

}  // namespace kith::detail
