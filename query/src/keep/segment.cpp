// Edits a segment in place, moving only the rows that must move.
//
//     before     2 3 5 8 9        remove 3 and 8, add 8 twice
//     after      2 5 8 8 9        2 stays, 5 shifts down, 9 stays, and the new rows fill the gap
#include "keep/segment.hpp"

#include <algorithm>
#include <cstring>

namespace kith::detail::engine {
namespace {

// Stretches that move down go first to last, and those that move up last to first, so none overwrites another.
template <class T>
void edit_column(T* to, const T* from, const Segment::Scratch& scratch, const T* found,
                 std::span<const std::uint32_t> added) {
    const auto move = [&](const Segment::Shift& shift) {
        std::memmove(static_cast<void*>(to + shift.to), static_cast<const void*>(from + shift.from),
                     shift.count * sizeof(T));
    };
    for (const Segment::Shift& shift : scratch.shifts) {
        if (shift.to < shift.from || (shift.to == shift.from && to != from)) move(shift);
    }
    for (auto shift = scratch.shifts.rbegin(); shift != scratch.shifts.rend(); ++shift) {
        if (shift->to > shift->from) move(*shift);
    }
    if (scratch.shifts.empty()) {
        for (std::size_t i = 0; i < added.size(); ++i) to[i] = found[added[i]];
    } else {
        for (std::size_t i = 0; i < added.size(); ++i) to[scratch.places[i]] = found[added[i]];
    }
}

// As `std::lower_bound`, without a branch for the processor to guess wrong.
std::uint32_t first_not_below(const std::uint32_t* positions, std::uint32_t begin, std::uint32_t end,
                              std::uint32_t position) {
    if (begin == end || positions[begin] >= position) return begin;
    for (std::uint32_t count = end - begin; count > 1; count -= count / 2)
        begin += positions[begin + count / 2] < position ? count / 2 : 0;
    return begin + 1;
}

}  // namespace

// Works out the shifts and the place of each added row, and returns the new size.
std::uint32_t Segment::lay_out(const std::uint32_t* positions, std::span<const std::uint32_t> removed,
                               const std::uint32_t* found_positions, std::span<const std::uint32_t> added,
                               Scratch& scratch) const {
    constexpr std::uint32_t past_all = ~0U;
    scratch.shifts.clear();
    scratch.places.clear();
    if (size_ == 0) return static_cast<std::uint32_t>(added.size());
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    while (true) {
        const std::uint32_t position =
            std::min(removed.empty() ? past_all : removed[0], added.empty() ? past_all : found_positions[added[0]]);
        const std::uint32_t end = position == past_all ? size_ : first_not_below(positions, from, size_, position);
        if (end != from) scratch.shifts.push_back({from, to, end - from});
        to += end - from;
        if (position == past_all) return to;
        for (from = end; from < size_ && positions[from] == position;) ++from;
        if (!removed.empty() && removed[0] == position) removed = removed.subspan(1);
        for (; !added.empty() && found_positions[added[0]] == position; added = added.subspan(1))
            scratch.places.push_back(to++);
    }
}

void Segment::replace(ColumnCounts counts, std::span<const std::uint32_t> removed, const FoundRows& found,
                      std::span<const std::uint32_t> added, Scratch& scratch) {
    const std::uint32_t size = lay_out(words(counts, 0), removed, found.words[0].data(), added, scratch);
    Segment other;
    const bool reallocates = size > capacity_ || size < capacity_ / 4;
    if (reallocates) {
        other.capacity_ = size_ == 0 ? size : size + size / 8 + 4;
        other.memory_ =
            Memory{other.capacity_ * (counts.pointers * sizeof(void*) + counts.words * sizeof(std::uint32_t))};
    }
    const Segment& to = reallocates ? other : *this;
    for (std::size_t column = 0; column < counts.pointers; ++column)
        edit_column<void*>(to.pointers(column), pointers(column), scratch, found.pointers[column].data(), added);
    for (std::size_t column = 0; column < counts.words; ++column)
        edit_column(to.words(counts, column), words(counts, column), scratch, found.words[column].data(), added);
    if (reallocates) *this = std::move(other);
    size_ = size;
    if (size != 0) classify(counts);
}

// Positions ascend, so they are a run if they span as many as there are rows and none repeats.
void Segment::classify(ColumnCounts counts) {
    const std::uint32_t* positions = words(counts, 0);
    const std::uint32_t* end = positions + size_;
    is_a_run_ = end[-1] - positions[0] == size_ - 1 && std::adjacent_find(positions, end) == end;
    is_uniform_ = is_a_run_;
    for (std::size_t column = 0; is_uniform_ && column < counts.pointers; ++column)
        is_uniform_ = std::equal(pointers(column) + 1, pointers(column) + size_, pointers(column));
}

}  // namespace kith::detail::engine
