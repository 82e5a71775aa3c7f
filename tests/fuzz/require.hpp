// Ends a fuzzer's run with the promise that its input broke.
#pragma once

#include <cstdlib>
#include <iostream>
#include <string_view>

#include "kith/core/result.hpp"

namespace fuzz {

inline void require(bool condition, std::string_view broken) {
    if (condition) return;
    std::cerr << broken << '\n';
    std::abort();
}

template <class T>
void require(const kith::Result<T>& result) {
    if (!result) require(false, result.error().text());
}

}  // namespace fuzz
