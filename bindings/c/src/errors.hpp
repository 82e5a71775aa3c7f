// How a failure reaches C. Inside this library it is an exception, and `guard` turns it into a status.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "kith/core/result.hpp"
#include "kith/kith.h"

namespace kith::detail::c_api {

struct Failure {
    kith_status status;
    std::string message;
    TextPosition position = {};
};

[[noreturn]] void refuse(kith_status status, std::string message);
[[noreturn]] void refuse(const Error& error);
[[noreturn]] void refuse_null(const char* argument);

/// Makes this the thread's last failure, and returns its status. It allocates nothing.
kith_status remember(kith_status status, std::string_view message, TextPosition position = {}) noexcept;
/// The same for the exception that is being handled.
kith_status remember_exception() noexcept;
/// Refuses a world that is broken. If it broke while another exception was on its way, that one is reported as this.
[[noreturn]] void refuse_broken();

/// The body of a function that returns a status. The work may return one too, which spares a common failure its throw.
template <class Work>
kith_status guard(Work work) noexcept {
    try {
        if constexpr (std::is_void_v<decltype(work())>) {
            work();
            return KITH_OK;
        } else {
            return work();
        }
    } catch (...) {
        return remember_exception();
    }
}

/// The body of any other function, which gives 0 if it fails.
template <class Work>
auto answer(Work work) noexcept {
    decltype(work()) result{};
    guard([&] { result = work(); });
    return result;
}

inline void must(const Result<>& result) {
    if (!result) refuse(result.error());
}
template <class T>
T must(Result<T> result) {
    if (!result) refuse(result.error());
    return *std::move(result);
}

/// An argument that may not be null.
template <class T>
T* required(T* pointer, const char* argument) {
    if (!pointer) refuse_null(argument);
    return pointer;
}

/// Refuses an index that is not below `count`. `what` is in the plural.
void check_index(std::size_t index, std::size_t count, const char* what);

}  // namespace kith::detail::c_api
