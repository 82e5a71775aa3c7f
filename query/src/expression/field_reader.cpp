// Finds the components of a batch, and converts one field of them.
#include "expression/field_reader.hpp"

#include <algorithm>
#include <limits>

#include "kith/core/detail/underlying_type.hpp"

namespace kith::detail::engine {
namespace {

// Calls `use(T{})` with the C++ type of a field that `Values` can hold in a plain array. False for any other field.
template <class Use>
bool with_plain_type(const Type& type, Use use) {
    switch (underlying_type_of(type).kind()) {
        case TypeKind::boolean:
        case TypeKind::u8: use(std::uint8_t{}); break;
        case TypeKind::u16: use(std::uint16_t{}); break;
        case TypeKind::u32: use(std::uint32_t{}); break;
        case TypeKind::i8: use(std::int8_t{}); break;
        case TypeKind::i16: use(std::int16_t{}); break;
        case TypeKind::i32: use(std::int32_t{}); break;
        case TypeKind::i64: use(std::int64_t{}); break;
        case TypeKind::f32: use(float{}); break;
        case TypeKind::f64: use(double{}); break;
        default: return false;
    }
    return true;
}

// Converts the `T` at each `address(row)`.
template <class T, class AddressOf>
void widen(std::size_t count, AddressOf address, Values& out) {
    const auto fill = [&](auto* values) {
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): an i8 is a number
        for (std::size_t row = 0; row < count; ++row) values[row] = load<T>(address(row));
    };
    if constexpr (std::is_floating_point_v<T>) {
        fill(out.write_reals(count));
    } else {
        fill(out.write_integers(count, std::numeric_limits<T>::digits));
    }
}

// A `Stride` that is a constant makes this vector code. A batch is far too short for the sum to overflow.
template <class T, class Stride>
std::int64_t add_up(const std::byte* first, Stride stride, std::size_t count) {
    std::int64_t sum = 0;
    for (std::size_t row = 0; row < count; ++row) sum += load<T>(first + row * stride);
    return sum;
}

}  // namespace

FieldReader::FieldReader(const Plan& plan, const FieldRef& field)
    : plan_{plan}, field_{field}, finder_{plan.state.storage(), field.component, field.inherits} {}

KITH_INLINE const void* FieldReader::find(Index source, Index target) {
    if (field_.target == 0) return finder_.find(source, 0);
    if (field_.is_held) return plan_.state.storage().value(source, field_.component, target);
    return target != 0 ? finder_.find(source, target) : nullptr;
}

Scalar FieldReader::scalar_at(const void* component) const {
    if (field_.reading == FieldRef::Reading::length) return read_length(field_.place, component);
    const Scalar value = read_scalar(plan_.state, field_.place, component);
    const bool is_nobody = value.bits == 0 && value_type_of(*field_.place.type).kind() == TypeKind::entity;
    return is_nobody && field_.reading == FieldRef::Reading::value ? Scalar{} : value;
}

template <class ComponentOf>
void FieldReader::convert(std::size_t count, ComponentOf component, Values& out) const {
    const auto address = [&, offset = field_.place.offset](std::size_t row) {
        return at_offset(component(row), offset);
    };
    if (with_plain_type(*field_.place.type, [&]<class T>(T) { widen<T>(count, address, out); })) return;
    Scalar* values = out.write_mixed(count);
    for (std::size_t row = 0; row < count; ++row) values[row] = scalar_at(component(row));
    out.simplify();
}

std::optional<FieldReader::ColumnRun> FieldReader::find_run(const Batch& in) const {
    if (plan_.slots[field_.source].fixed() || field_.target != 0) return std::nullopt;
    const std::span<const Index> sources{in[field_.source], in.size};
    const Location at = plan_.state.storage().locate(sources[0]);
    if (!at.table || at.row + sources.size() > at.table->size()) return std::nullopt;
    const std::span<const Index> rows = at.table->entities().subspan(at.row, sources.size());
    if (rows.data() != sources.data() && !std::ranges::equal(rows, sources)) return std::nullopt;
    const Column* column = at.table->find(field_.component);
    if (!column || (column->enabled && !field_.is_held)) return std::nullopt;
    return ColumnRun{static_cast<const std::byte*>(column->at(at.row)), column->stride};
}

void FieldReader::read_run(ColumnRun run, std::size_t count, Values& out) const {
    // The compiler vectorises the loop only if it knows the stride.
    const auto read_packed = [&]<class T>(T) {
        widen<T>(count, [run](std::size_t row) { return run.first + row * sizeof(T); }, out);
    };
    if (run.stride == field_.place.type->size() && with_plain_type(*field_.place.type, read_packed)) return;
    convert(count, [run](std::size_t row) { return run.first + row * run.stride; }, out);
}

std::optional<std::int64_t> FieldReader::sum_in_place(const Batch& in) const {
    std::optional<std::int64_t> sum;
    with_plain_type(*field_.place.type, [&]<class T>(T) {
        if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(std::int32_t)) {
            const std::optional<ColumnRun> run = find_run(in);
            if (!run) return;
            const std::byte* first = run->first + field_.place.offset;
            sum = run->stride == sizeof(T) ? add_up<T>(first, std::integral_constant<std::size_t, sizeof(T)>{}, in.size)
                                           : add_up<T>(first, run->stride, in.size);
        }
    });
    return sum;
}

void FieldReader::read(const Batch& in, Values& out) {
    if (const std::optional<ColumnRun> run = find_run(in)) return read_run(*run, in.size, out);
    const Index* sources = in[field_.source];
    const Index* targets = in[field_.target];
    const std::size_t source_step = plan_.slots[field_.source].fixed() ? 0 : 1;
    const std::size_t target_step = plan_.slots[field_.target].fixed() ? 0 : 1;
    finder_.refresh();
    if (source_step == 0 && target_step == 0) return out.fill(scalar_at(find(*sources, *targets)), in.size);
    components_.resize(in.size);
    for (std::size_t row = 0; row < in.size; ++row)
        components_[row] = find(sources[row * source_step], targets[row * target_step]);
    if (std::ranges::count(components_, nullptr) == 0)
        return convert(in.size, [found = components_.data()](std::size_t row) { return found[row]; }, out);
    std::ranges::transform(components_, out.write_mixed(in.size), [&](const void* found) { return scalar_at(found); });
}

}  // namespace kith::detail::engine
