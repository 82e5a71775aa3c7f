// Packs cells, and finds rows by their hashes.
#include "watch/row_table.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "kith/core/type.hpp"

namespace kith::detail::engine::watching {
namespace {

enum class CellClass : std::uint8_t { null, negative_whole, whole, fraction, string, entity };

struct PackedValue {
    CellClass cell_class;
    std::uint64_t bits;
};

constexpr unsigned kind_bits = 4;

PackedValue pack_real(double real) {
    if (std::isnan(real)) real = std::numeric_limits<double>::quiet_NaN();
    if (real != std::floor(real) || real < -0x1p63 || real >= 0x1p64)
        return {CellClass::fraction, std::bit_cast<std::uint64_t>(real)};
    if (real < 0) return {CellClass::negative_whole, static_cast<std::uint64_t>(static_cast<std::int64_t>(real))};
    return {CellClass::whole, static_cast<std::uint64_t>(real)};
}

PackedValue pack_value(const QueryCell& cell) {
    switch (cell.kind) {
        case QueryCell::Kind::null: break;
        case QueryCell::Kind::boolean: return {CellClass::whole, cell.boolean ? 1U : 0U};
        case QueryCell::Kind::signed_integer:
            return {cell.signed_integer < 0 ? CellClass::negative_whole : CellClass::whole, cell.unsigned_integer};
        case QueryCell::Kind::unsigned_integer:
        case QueryCell::Kind::enumeration: return {CellClass::whole, cell.unsigned_integer};
        case QueryCell::Kind::real: return pack_real(cell.real);
        case QueryCell::Kind::string: return {CellClass::string, cell.string.size()};
        case QueryCell::Kind::entity: return {CellClass::entity, pack(cell.entity.index, cell.entity.generation)};
    }
    return {CellClass::null, 0};
}

Entity unpack_entity(std::uint64_t word) { return {static_cast<Index>(word >> 32U), static_cast<std::uint32_t>(word)}; }

double unpack_real(PackedValue value) {
    if (value.cell_class == CellClass::fraction) return std::bit_cast<double>(value.bits);
    return value.cell_class == CellClass::whole ? static_cast<double>(value.bits)
                                                : static_cast<double>(static_cast<std::int64_t>(value.bits));
}

QueryCell unpack_constant(const Type& type, std::uint64_t bits) {
    QueryCell cell = type.element()->is_signed() ? QueryCell{static_cast<std::int64_t>(bits)} : QueryCell{bits};
    cell.kind = QueryCell::Kind::enumeration;
    if (const Constant* constant = type.constant(cell.signed_integer)) cell.string = constant->name;
    return cell;
}

std::string_view unpack_string(RowShape shape, RowView row, std::size_t index) {
    std::size_t start = 0;
    for (std::size_t i = 0; i < index; ++i) {
        if (static_cast<CellClass>(row.words[shape.size + i]) == CellClass::string)
            start += static_cast<std::size_t>(row.words[i]);
    }
    return row.text.substr(start, static_cast<std::size_t>(row.words[index]));
}

}  // namespace

void PackedRow::set_cell(std::size_t index, const QueryCell& cell) {
    if (index == 0) text_.clear();
    if (cell.kind == QueryCell::Kind::string) text_ += cell.string;
    const PackedValue value = pack_value(cell);
    words_[index] = value.bits;
    words_[shape_.size + index] = static_cast<std::uint64_t>(value.cell_class);
    words_[2 * shape_.size + index] =
        std::uint64_t{reinterpret_cast<std::uintptr_t>(cell.type)} << kind_bits | static_cast<std::uint64_t>(cell.kind);
}

QueryCell unpack_cell(RowShape shape, RowView row, std::size_t index) {
    const std::uint64_t bits = row.words[index];
    if (!shape.has_cells) return unpack_entity(bits);
    const std::uint64_t appearance = row.words[2 * shape.size + index];
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is the pointer that `set_cell` stored
    const auto* type = reinterpret_cast<const Type*>(static_cast<std::uintptr_t>(appearance >> kind_bits));
    QueryCell cell;
    switch (static_cast<QueryCell::Kind>(appearance & ((1U << kind_bits) - 1))) {
        case QueryCell::Kind::null: break;
        case QueryCell::Kind::boolean: cell = bits != 0; break;
        case QueryCell::Kind::signed_integer: cell = static_cast<std::int64_t>(bits); break;
        case QueryCell::Kind::unsigned_integer: cell = bits; break;
        case QueryCell::Kind::real:
            cell = unpack_real({static_cast<CellClass>(row.words[shape.size + index]), bits});
            break;
        case QueryCell::Kind::string: cell = unpack_string(shape, row, index); break;
        case QueryCell::Kind::enumeration: cell = unpack_constant(*type, bits); break;
        case QueryCell::Kind::entity: cell = unpack_entity(bits); break;
    }
    cell.type = type;
    return cell;
}

bool RowTable::is_before(Number a, Number b) const {
    const RowView left = (*this)[a];
    const RowView right = (*this)[b];
    for (std::size_t i = 0; i < shape_.telling_words(); ++i) {
        if (left.words[i] != right.words[i]) return left.words[i] < right.words[i];
    }
    return left.text < right.text;
}

std::uint64_t RowTable::hash_of(RowView row) const {
    std::uint64_t hash = row.text.empty() ? 1 : std::hash<std::string_view>{}(row.text) | 1U;
    for (const std::uint64_t word : row.words.first(shape_.telling_words()))
        hash = hash_combine(hash, word << 1U ^ word >> 32U);
    return hash;
}

RowTable::Number RowTable::insert(RowView row) {
    const std::uint64_t hash = hash_of(row);
    const auto is_same = [&](Number number) {
        const RowView known = (*this)[number];
        return std::ranges::equal(row.words.first(shape_.telling_words()), known.words.first(shape_.telling_words())) &&
               row.text == known.text;
    };
    if (const Number* known = numbers_.find_if(hash, is_same)) return *known;

    // All that can fail comes before the row is there.
    numbers_.make_room();
    if (free_.empty()) {
        words_.resize((span_ + 1) * shape_.words());
        if (free_.capacity() <= span_) free_.reserve(2 * span_ + 1);
        free_.push_back(static_cast<Number>(span_++));
    }
    const Number number = free_.back();
    if (!row.text.empty()) {
        texts_.resize(std::max(texts_.size(), std::size_t{number} + 1));
        texts_[number] = row.text;
    }
    free_.pop_back();
    std::ranges::copy(row.words, words_.data() + number * shape_.words());
    return numbers_.insert(hash, number);
}

void RowTable::erase(Number number) {
    numbers_.erase(numbers_.find_if(hash_of((*this)[number]), [&](Number other) { return other == number; }));
    if (number < texts_.size()) texts_[number].clear();
    free_.push_back(number);
}

}  // namespace kith::detail::engine::watching
