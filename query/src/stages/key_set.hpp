// Numbers the distinct tuples of values that it is shown.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "expression/values.hpp"
#include "kith/core/detail/flat_map.hpp"

namespace kith::detail::engine {

/// Numbers are equal by value, whatever their kinds. Null equals null here, and NaN equals NaN.
class KeySet {
public:
    [[nodiscard]] std::size_t size() const { return numbers_.size(); }
    void clear();
    /// From now until `clear`, it keeps no new tuple, and gives all of those the number `size()`.
    void close() { is_closed_ = true; }

    /// The number of each row's tuple. New ones are numbered in the order of their first rows. Every call has the same
    /// number of keys, one at least. Valid until the next call.
    std::span<const std::uint32_t> number(std::span<const Values* const> keys);
    /// The rows of that call whose tuples were new.
    [[nodiscard]] std::span<const std::uint32_t> new_rows() const { return new_rows_; }

private:
    /// A value as 64 bits, and what they mean.
    struct Word {
        enum Tag : std::uint8_t { integer, null, real, large, string };

        std::uint64_t bits;
        Tag tag = integer;
    };

    Word word_of(const Scalar& value);
    std::uint32_t number_row(std::span<const Values* const> keys, std::size_t row);
    void number_small_integers(std::span<const Values* const> key);

    /// A tuple is the bits of each key, then their tags, eight to a word.
    std::vector<std::uint64_t> tuple_;
    FlatArray<std::uint64_t> tuples_;
    FlatMap<std::uint64_t, std::uint32_t> numbers_;
    /// For one key: by a small integer, such as an entity's index, its number plus 1. It saves hashing.
    FlatArray<std::uint32_t> by_value_;
    std::uint64_t rows_seen_ = 0;
    bool is_closed_ = false;

    StringStore store_;
    std::vector<std::string_view> strings_;
    FlatMap<std::uint64_t, std::uint32_t> string_numbers_;

    std::vector<std::uint32_t> results_;
    std::vector<std::uint32_t> new_rows_;
};

}  // namespace kith::detail::engine
