// Turns tuples of values into words, and hashes those.
#include "stages/key_set.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

namespace kith::detail::engine {

// A table that the last run hardly filled is made smaller first, so that clearing costs no more than that run did.
void KeySet::clear() {
    tuples_.clear();
    numbers_.shrink();
    numbers_.clear();
    by_value_.clear();
    rows_seen_ = 0;
    is_closed_ = false;
    store_.clear();
    strings_.clear();
    string_numbers_.shrink();
    string_numbers_.clear();
}

KeySet::Word KeySet::word_of(const Scalar& value) {
    if (value.is_null()) return {0, Word::null};
    if (value.kind == Scalar::Kind::string) {
        const std::uint64_t hash = std::hash<std::string_view>{}(value.string) | 1U;
        const auto same = [&](std::uint32_t known) { return strings_[known] == value.string; };
        if (const std::uint32_t* known = string_numbers_.find_if(hash, same)) return {*known, Word::string};
        if (is_closed_) return {strings_.size(), Word::string};
        strings_.push_back(store_.keep(value.string));
        return {string_numbers_.insert(hash, static_cast<std::uint32_t>(strings_.size() - 1)), Word::string};
    }
    if (value.kind != Scalar::Kind::real) return {value.bits, value.fits_signed() ? Word::integer : Word::large};
    if (const Scalar whole = value.to_integer(); !whole.is_null()) return word_of(whole);
    return {value.is_nan() ? 0 : std::bit_cast<std::uint64_t>(value.real), Word::real};
}

std::uint32_t KeySet::number_row(std::span<const Values* const> keys, std::size_t row) {
    std::fill(tuple_.begin() + static_cast<std::ptrdiff_t>(keys.size()), tuple_.end(), 0);
    std::uint64_t hash = 1;
    for (std::size_t i = 0; i < keys.size(); ++i) {
        const Values& key = *keys[i];
        const Word word = key.form() == Values::Form::integers ? Word{static_cast<std::uint64_t>(key.integers()[row])}
                                                               : word_of(key[row]);
        tuple_[i] = word.bits;
        tuple_[keys.size() + i / 8] |= std::uint64_t{word.tag} << (i % 8 * 8);
        hash = hash_combine(hash, std::rotl(word.bits ^ word.bits >> 32U, 1));
    }
    const auto same = [&](std::uint32_t known) {
        return std::equal(tuple_.begin(), tuple_.end(), tuples_.data() + known * tuple_.size());
    };
    if (const std::uint32_t* known = numbers_.find_if(hash, same)) return *known;
    if (is_closed_) return static_cast<std::uint32_t>(size());
    std::ranges::copy(tuple_, tuples_.extend(tuple_.size()));
    new_rows_.push_back(static_cast<std::uint32_t>(row));
    return numbers_.insert(hash, static_cast<std::uint32_t>(size()));
}

// The array grows only as far as the rows so far have paid for.
void KeySet::number_small_integers(std::span<const Values* const> key) {
    constexpr std::uint64_t most_entries = std::uint64_t{1} << 22U;
    const std::uint64_t affordable = std::min(4 * rows_seen_, most_entries);
    const std::int64_t* integers = key[0]->integers();
    for (std::size_t row = 0; row < results_.size(); ++row) {
        const auto value = static_cast<std::uint64_t>(integers[row]);
        if (value >= affordable) {
            results_[row] = number_row(key, row);
            continue;
        }
        const auto place = static_cast<std::size_t>(value);
        if (place >= by_value_.size()) by_value_.resize(place + 1);
        if (by_value_[place] == 0) by_value_[place] = number_row(key, row) + 1;
        results_[row] = by_value_[place] - 1;
    }
}

std::span<const std::uint32_t> KeySet::number(std::span<const Values* const> keys) {
    tuple_.resize(keys.size() + (keys.size() + 7) / 8);
    results_.resize(keys[0]->size());
    new_rows_.clear();
    rows_seen_ += results_.size();
    if (keys.size() == 1 && keys[0]->form() == Values::Form::integers) {
        number_small_integers(keys);
    } else {
        for (std::size_t row = 0; row < results_.size(); ++row) results_[row] = number_row(keys, row);
    }
    return results_;
}

}  // namespace kith::detail::engine
