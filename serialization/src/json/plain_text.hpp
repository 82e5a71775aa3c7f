// Tests eight bytes at a time for plain text: printable ASCII without a quote or a backslash, which JSON takes as it
// is.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "kith/core/detail/hints.hpp"

namespace kith::detail::files {

/// Not zero if any byte of the word is not plain.
template <class Word>
KITH_INLINE constexpr Word special_bytes(Word word) {
    // A subtraction borrows into a byte's top bit only if some byte is below a space, or equal to the letter.
    constexpr auto ones = static_cast<Word>(0x0101010101010101);
    return static_cast<Word>(
        (word | (word - ones * ' ') | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones)) & ones * 0x80);
}

/// How many bytes at the start of a text are plain.
KITH_INLINE std::size_t plain_length(std::string_view text) {
    std::size_t length = 0;
    for (std::uint64_t word = 0; length + sizeof word <= text.size(); length += sizeof word) {
        std::memcpy(&word, text.data() + length, sizeof word);
        const std::uint64_t special = special_bytes(word);
        if (special == 0) continue;
        // A borrow only travels upwards, so the lowest mark is a true one.
        if constexpr (std::endian::native == std::endian::little) return length + std::countr_zero(special) / 8;
        break;
    }
    while (length < text.size() && special_bytes(static_cast<std::uint8_t>(text[length])) == 0) ++length;
    return length;
}

/// Copies text, and says whether it is all plain.
KITH_INLINE bool copy_if_plain(std::string_view text, char* out) {
    std::uint64_t special = 0;
    const auto copy = [&]<class Word>(std::size_t at, Word word) {
        std::memcpy(&word, text.data() + at, sizeof word);
        std::memcpy(out + at, &word, sizeof word);
        special |= special_bytes(word);
    };
    // The last word may overlap the one before it.
    if (text.size() >= 8) {
        for (std::size_t at = 0; at + 8 < text.size(); at += 8) copy(at, std::uint64_t{});
        copy(text.size() - 8, std::uint64_t{});
    } else if (text.size() >= 4) {
        copy(0, std::uint32_t{});
        copy(text.size() - 4, std::uint32_t{});
    } else {
        for (std::size_t at = 0; at < text.size(); ++at) copy(at, std::uint8_t{});
    }
    return special == 0;
}

}  // namespace kith::detail::files
