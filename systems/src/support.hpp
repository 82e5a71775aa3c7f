// A stopwatch and a scope guard.
#pragma once

#include <chrono>
#include <utility>

namespace kith::detail {

class Stopwatch {
public:
    /// The seconds since it was made, or since the last lap.
    double lap() {
        const auto start = std::exchange(last_, std::chrono::steady_clock::now());
        return std::chrono::duration<double>(last_ - start).count();
    }

private:
    std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// Calls a function when its scope ends, even by an exception.
template <class F>
class Finally {
public:
    explicit Finally(F function) : function_{std::move(function)} {}
    Finally(const Finally&) = delete;
    Finally& operator=(const Finally&) = delete;
    ~Finally() { function_(); }

private:
    F function_;
};

}  // namespace kith::detail
