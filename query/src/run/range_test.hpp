// Compares a number field with a constant, many rows at a time.
#pragma once

#include <cstdint>

#include "plan/goal.hpp"

namespace kith::detail::engine {

/// A bit for each of up to 64 rows.
using Bits = std::uint64_t;

/// A `RowTest` of the kind `range`, with its bounds in the field's own type, so that the test is vector code.
class RangeTest {
public:
    explicit RangeTest(const RowTest& test);

    /// Tests `count` rows of a column from `first` on. The bits above them mean nothing.
    [[nodiscard]] Bits passing(const Column& column, std::uint32_t first, std::uint32_t count) const {
        return in_range_(*this, static_cast<const std::byte*>(column.at(first)) + offset_, column.stride, count) ^
               flip_;
    }

private:
    template <class T>
    void use_type(const RowTest& test);
    template <class T>
    static Bits in_range(const RangeTest& test, const std::byte* field, std::size_t stride, std::uint32_t count);

    Bits (*in_range_)(const RangeTest&, const std::byte*, std::size_t, std::uint32_t) = nullptr;
    std::size_t offset_;
    Bits flip_;
    // Each holds a value of the field's type.
    std::uint64_t low_ = 0;
    std::uint64_t high_ = 0;
};

}  // namespace kith::detail::engine
