#include "kith/core/detail/index_map.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace kith::detail {

void sort_indexes(Index* first, std::size_t count, std::size_t span) {
    const std::size_t words = span / 64 + 1;
    if (words > 16 * count || count < 32) return std::sort(first, first + count);
    std::vector<std::uint64_t> present(words);
    for (const Index index : std::span{first, count}) present[index / 64] |= std::uint64_t{1} << (index % 64);
    for (std::size_t word = 0; word < words; ++word) {
        for (std::uint64_t bits = present[word]; bits != 0; bits &= bits - 1) {
            *first++ = static_cast<Index>(word * 64 + std::countr_zero(bits));
        }
    }
}

}  // namespace kith::detail
