#include "kith/core/detail/index_map.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace kith::detail {

void sort_indexes(std::vector<Index>& indexes, std::size_t start, std::size_t span) {
    constexpr std::size_t word_bits = 32;
    const std::size_t end = indexes.size();
    const std::size_t count = end - start;
    const std::size_t words = span / word_bits + 1;
    if (words > 32 * count || count < 32) return std::sort(indexes.data() + start, indexes.data() + end);
    indexes.resize(end + words);
    Index* next = indexes.data() + start;
    Index* const present = indexes.data() + end;
    for (const Index index : std::span{next, count}) present[index / word_bits] |= Index{1} << (index % word_bits);
    for (std::size_t word = 0; word < words; ++word) {
        for (Index bits = present[word]; bits != 0; bits &= bits - 1) {
            *next++ = static_cast<Index>(word * word_bits + std::countr_zero(bits));
        }
    }
    indexes.resize(end);
}

}  // namespace kith::detail
