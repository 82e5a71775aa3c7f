#include "kith/core/detail/toggle_bits.hpp"

#include <bit>

namespace kith::detail {
namespace {

// Returns the word that holds the bit.
std::uint64_t assign_bit(FlatArray<std::uint64_t>& words, std::uint32_t bit, bool on) {
    if (bit / 64 >= words.size()) words.resize(bit / 64 + 1);
    std::uint64_t& word = words[bit / 64];
    const std::uint64_t mask = std::uint64_t{1} << (bit % 64);
    word = on ? word | mask : word & ~mask;
    return word;
}

}  // namespace

void ToggleBits::set(std::uint32_t row, bool on) {
    assign_bit(summary_, row / block_rows, assign_bit(words_, row, on) != 0);
}

std::uint32_t ToggleBits::next_block(std::uint32_t block) const {
    std::uint64_t from_block = ~std::uint64_t{0} << (block % 64);
    for (std::uint32_t i = block / 64; i < summary_.size(); ++i, from_block = ~std::uint64_t{0}) {
        if (const std::uint64_t bits = summary_[i] & from_block) return i * 64 + std::countr_zero(bits);
    }
    return no_block;
}

}  // namespace kith::detail
