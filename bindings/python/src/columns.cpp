#include "columns.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "arrays.hpp"
#include "gil.hpp"
#include "kith/query/detail/assign.hpp"
#include "values.hpp"

namespace kith::python {
namespace {

// An array of what `element_at` gives for each row in turn.
template <class T, class ElementAt>
nb::object array_of(TypeKind kind, std::size_t size, ElementAt element_at) {
    const Array array{kind, size};
    const std::span<T> elements = array.as<T>();
    for (std::size_t row = 0; row < elements.size(); ++row) elements[row] = element_at(row);
    return array.object();
}

template <class Bits>
void copy_spaced(Bits* to, const std::byte* from, std::size_t stride, std::size_t count) {
    constexpr std::size_t size = sizeof(Bits);
    if (stride == size) {
        std::memcpy(to, from, count * size);
        return;
    }
    std::size_t row = 0;
    // The compiler vectorises this loop, as it knows the stride. Wider strides gain more from storing four at once.
    if (stride == 2 * size) {
        for (; row < count; ++row) std::memcpy(to + row, from + row * 2 * size, size);
    }
    for (std::array<Bits, 4> four; row + four.size() <= count; row += four.size()) {
        for (std::size_t i = 0; i < four.size(); ++i) std::memcpy(&four[i], from + (row + i) * stride, size);
        std::memcpy(to + row, four.data(), sizeof(four));
    }
    for (; row < count; ++row) std::memcpy(to + row, from + row * stride, size);
}

}  // namespace

// ---- Variables ----

void VariableColumn::add(Chunk chunk) {
    for (std::size_t row = 0; row < chunk.size(); ++row) entities_.push_back(chunk[row].var(variable_));
}

nb::tuple VariableColumn::finish(const Session& /*session*/) const {
    const auto handle_at = [&](std::size_t row) { return entities_[row] ? entities_[row].bits() : 0; };
    return nb::make_tuple(array_of<std::uint64_t>(TypeKind::u64, entities_.size(), handle_at), nb::none(), true);
}

// ---- Fields ----

const Type& FieldColumn::held() const { return type_.kind() == TypeKind::optional ? *type_.element() : type_; }

void FieldColumn::add_run(const void* first, std::size_t stride, std::size_t count) {
    runs_.push_back({static_cast<const std::byte*>(first), first ? stride : 0, count});
    size_ += count;
    has_missing_ |= !first;
}

// A subtype of the component has no such field.
void FieldColumn::add_row(Row row) {
    const QueryField found = row.field(term_);
    const void* value = found.type == &component_ ? detail::at_offset(found.data, offset_) : nullptr;
    if (value && type_.kind() == TypeKind::optional) {
        type_.each(std::exchange(value, nullptr), [&](const void* /*key*/, const void* element) { value = element; });
    }
    add_run(value, 0, 1);
}

void FieldColumn::add(Chunk chunk) {
    const RawColumn raw = chunk.column(term_);
    if (raw.type == &component_ && type_.kind() != TypeKind::optional) {
        return add_run(raw ? detail::at_offset(raw.data, offset_) : nullptr, raw.stride, chunk.size());
    }
    for (std::size_t row = 0; row < chunk.size(); ++row) add_row(chunk[row]);
}

template <class Visit>
void FieldColumn::each_value(Visit visit) const {
    std::size_t row = 0;
    for (const Run& run : runs_) {
        for (std::size_t i = 0; i < run.count; ++i, heed_signals(row++)) visit(row, run.first + i * run.stride);
    }
}

template <class Bits>
nb::object FieldColumn::copy_numbers() const {
    const Array array{held().kind(), size_};
    Bits* next = array.as<Bits>().data();
    for (const Run& run : runs_) {
        if (run.first) {
            copy_spaced(next, run.first, run.stride, run.count);
        } else {
            std::fill_n(next, run.count, Bits{});
        }
        next += run.count;
    }
    return array.object();
}

nb::tuple FieldColumn::finish(const Session& session) const {
    const Type& type = held();
    if (type.kind() == TypeKind::entity) {
        const Array handles{TypeKind::u64, size_};
        each_value([&](std::size_t row, const void* value) {
            const Entity entity = value ? *static_cast<const Entity*>(value) : Entity{};
            handles.as<std::uint64_t>()[row] = session.world.alive(entity) ? entity.bits() : 0;
        });
        return nb::make_tuple(handles.object(), nb::none(), true);
    }
    if (!is_plain(type.kind())) {
        nb::list values;
        each_value([&](std::size_t /*row*/, const void* value) {
            values.append(value ? to_python(session, type, value) : nb::none());
        });
        return nb::make_tuple(values, nb::none(), false);
    }
    const nb::object numbers = type.size() == 1   ? copy_numbers<std::uint8_t>()
                               : type.size() == 2 ? copy_numbers<std::uint16_t>()
                               : type.size() == 4 ? copy_numbers<std::uint32_t>()
                                                  : copy_numbers<std::uint64_t>();
    if (!has_missing_) return nb::make_tuple(numbers, nb::none(), false);
    const Array missing{TypeKind::boolean, size_};
    each_value([&](std::size_t row, const void* value) { missing.as<bool>()[row] = !value; });
    return nb::make_tuple(numbers, missing.object(), false);
}

// ---- Cells ----

void CellColumn::add(Chunk chunk) {
    for (std::size_t row = 0; row < chunk.size(); ++row) {
        const QueryCell cell = chunk[row].cell(column_);
        std::uint64_t bits = cell.unsigned_integer;
        if (cell.kind == QueryCell::Kind::boolean) bits = cell.boolean ? 1 : 0;
        if (cell.kind == QueryCell::Kind::real) bits = std::bit_cast<std::uint64_t>(cell.real);
        if (cell.kind == QueryCell::Kind::entity) bits = cell.entity.bits();
        if (cell.kind == QueryCell::Kind::string) {
            bits = strings_.size();
            strings_.emplace_back(cell.string);
        }
        cells_.push_back({cell.kind, bits});
        kinds_ |= 1U << static_cast<unsigned>(cell.kind);
        if (cell.type) type_ = cell.type;
    }
}

QueryCell CellColumn::cell_at(std::size_t row) const {
    const auto [kind, bits] = cells_[row];
    switch (kind) {
        case QueryCell::Kind::null: return {};
        case QueryCell::Kind::boolean: return bits != 0;
        case QueryCell::Kind::signed_integer: return static_cast<std::int64_t>(bits);
        case QueryCell::Kind::unsigned_integer: return bits;
        case QueryCell::Kind::real: return std::bit_cast<double>(bits);
        case QueryCell::Kind::string: return strings_[static_cast<std::size_t>(bits)];
        case QueryCell::Kind::entity: return from_bits(bits);
        case QueryCell::Kind::enumeration: break;
    }
    QueryCell constant{static_cast<std::int64_t>(bits)};
    constant.kind = kind;
    constant.type = type_;
    return constant;
}

const Type* CellColumn::plain_type() const {
    if (has(QueryCell::Kind::string) || has(QueryCell::Kind::enumeration)) return nullptr;
    if (has(QueryCell::Kind::boolean)) return &Type::of(Primitive::boolean);
    const bool has_integers = has(QueryCell::Kind::signed_integer) || has(QueryCell::Kind::unsigned_integer);
    if (has(QueryCell::Kind::real) || !has_integers) {
        return type_ && type_->kind() == TypeKind::f32 ? type_ : &Type::of(Primitive::f64);
    }
    for (const Type* type : {type_, &Type::of(Primitive::i64), &Type::of(Primitive::u64)}) {
        const auto fits = [type](const Kept& cell) {
            const auto number = static_cast<std::int64_t>(cell.bits);
            return type->fits(number, cell.kind == QueryCell::Kind::signed_integer && number < 0);
        };
        if (type && type->is_integer() && std::ranges::all_of(cells_, fits)) return type;
    }
    return nullptr;
}

nb::tuple CellColumn::finish(const Session& session) const {
    const std::size_t size = cells_.size();
    if (has(QueryCell::Kind::entity)) {
        const auto handle_at = [&](std::size_t row) { return cells_[row].bits; };
        return nb::make_tuple(array_of<std::uint64_t>(TypeKind::u64, size, handle_at), nb::none(), true);
    }
    const Type* type = plain_type();
    if (!type) {
        nb::list values;
        for (std::size_t row = 0; row < size; heed_signals(row++)) values.append(to_python(session, cell_at(row)));
        return nb::make_tuple(values, nb::none(), false);
    }
    const Array numbers{type->kind(), size};
    const auto is_null = [&](std::size_t row) { return cells_[row].kind == QueryCell::Kind::null; };
    for (std::size_t row = 0; row < size; ++row) {
        void* number = &numbers.as<std::byte>()[row * type->size()];
        take(detail::engine::assign(*type, number, is_null(row) ? QueryCell{0} : cell_at(row)));
    }
    const nb::object missing =
        has(QueryCell::Kind::null) ? array_of<bool>(TypeKind::boolean, size, is_null) : nb::none();
    return nb::make_tuple(numbers.object(), missing, false);
}

}  // namespace kith::python
