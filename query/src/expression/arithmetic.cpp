// Each operation has a plain loop for the batches that allow one, and an exact route, row by row, for the rest.
#include "expression/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace kith::detail::engine {
namespace {

using syntax::Arithmetic;

/// Any integer of either 64-bit type.
struct Whole {
    bool negative;
    std::uint64_t magnitude;

    static Whole of(const Scalar& value) {
        return {value.negative_integer(), value.negative_integer() ? 0 - value.bits : value.bits};
    }
    /// Null if it is below the lowest `int64_t`.
    [[nodiscard]] Scalar scalar() const {
        if (!negative) return Scalar::of_unsigned(magnitude);
        if (magnitude > std::uint64_t{1} << 63U) return {};
        return Scalar::of_signed(static_cast<std::int64_t>(0 - magnitude));
    }
};

// Null if the result does not fit. The divisor is not 0.
Scalar calculate_whole(Arithmetic operation, Whole a, Whole b) {
    constexpr std::uint64_t largest = std::numeric_limits<std::uint64_t>::max();
    if (operation == Arithmetic::remainder) return Whole{a.negative, a.magnitude % b.magnitude}.scalar();
    if (operation == Arithmetic::multiply) {
        if (b.magnitude != 0 && a.magnitude > largest / b.magnitude) return {};
        return Whole{a.negative != b.negative, a.magnitude * b.magnitude}.scalar();
    }
    if (operation == Arithmetic::subtract) b.negative = !b.negative;
    if (a.negative == b.negative)
        return a.magnitude > largest - b.magnitude ? Scalar{} : Whole{a.negative, a.magnitude + b.magnitude}.scalar();
    if (a.magnitude < b.magnitude) std::swap(a, b);
    return Whole{a.negative, a.magnitude - b.magnitude}.scalar();
}

bool divides(Arithmetic operation) { return operation == Arithmetic::divide || operation == Arithmetic::remainder; }

struct Remainder {
    double operator()(double a, double b) const { return std::fmod(a, b); }
    std::int64_t operator()(std::int64_t a, std::int64_t b) const { return a % b; }
};

template <class T>
void calculate_each(Arithmetic operation, const T* a, const T* b, T* out, std::size_t count) {
    const auto loop = [&](auto operate) {
        for (std::size_t row = 0; row < count; ++row) out[row] = operate(a[row], b[row]);
    };
    switch (operation) {
        case Arithmetic::add: return loop(std::plus<>{});
        case Arithmetic::subtract: return loop(std::minus<>{});
        case Arithmetic::multiply: return loop(std::multiplies<>{});
        case Arithmetic::divide: return loop(std::divides<>{});
        case Arithmetic::remainder: return loop(Remainder{});
    }
}

template <class T>
bool has_zero(const T* values, std::size_t count) {
    return std::count(values, values + count, T{0}) != 0;
}

// False if a row might overflow, or divides by 0.
bool calculate_integers(Arithmetic operation, const Values& a, const Values& b, Values& out) {
    constexpr unsigned safe = 62;
    const unsigned enough = operation == Arithmetic::multiply ? safe / 2 : safe - 1;
    const unsigned left = a.width(enough);
    const unsigned right = b.width(enough);
    const unsigned width = operation == Arithmetic::multiply ? left + right : std::max(left, right) + 1;
    if (width > safe || (divides(operation) && has_zero(b.integers(), b.size()))) return false;
    calculate_each(operation, a.integers(), b.integers(), out.write_integers(a.size(), width), a.size());
    return true;
}

Scalar calculate(QueryFunction function, const Scalar& number) {
    if (number.is_null()) return {};
    if (function == QueryFunction::sqrt)
        return number.to_real() < 0 ? Scalar{} : Scalar::of_real(std::sqrt(number.to_real()));
    if (number.kind == Scalar::Kind::real)
        return Scalar::of_real(function == QueryFunction::abs ? std::abs(number.real) : std::floor(number.real));
    return function == QueryFunction::abs ? Scalar::of_unsigned(Whole::of(number).magnitude) : number;
}

}  // namespace

Scalar calculate(Arithmetic operation, const Scalar& a, const Scalar& b) {
    if (a.is_null() || b.is_null()) return {};
    const double left = a.to_real();
    const double right = b.to_real();
    if (divides(operation) && right == 0) return {};
    if (operation != Arithmetic::divide && a.kind != Scalar::Kind::real && b.kind != Scalar::Kind::real) {
        const Scalar exact = calculate_whole(operation, Whole::of(a), Whole::of(b));
        if (!exact.is_null()) return exact;
    }
    double real = 0;
    calculate_each(operation, &left, &right, &real, 1);
    return Scalar::of_real(real);
}

void calculate(Arithmetic operation, const Values& a, const Values& b, Values& out, SpareReals& spare) {
    const std::size_t count = a.size();
    if (operation != Arithmetic::divide && a.form() == Values::Form::integers && b.form() == a.form()) {
        if (calculate_integers(operation, a, b, out)) return;
    } else {
        const double* left = as_reals(a, spare.left);
        const double* right = as_reals(b, spare.right);
        if (left && right && !(divides(operation) && has_zero(right, count)))
            return calculate_each(operation, left, right, out.write_reals(count), count);
    }
    Scalar* results = out.write_mixed(count);
    for (std::size_t row = 0; row < count; ++row) results[row] = calculate(operation, a[row], b[row]);
    out.simplify();
}

void calculate(QueryFunction function, const Values& numbers, Values& out) {
    const std::size_t count = numbers.size();
    const auto map = [count](const auto* in, auto* results, auto apply) {
        std::transform(in, in + count, results, apply);
    };
    if (numbers.form() == Values::Form::reals) {
        const double* in = numbers.reals();
        if (function == QueryFunction::abs)
            return map(in, out.write_reals(count), [](double x) { return std::abs(x); });
        if (function == QueryFunction::floor)
            return map(in, out.write_reals(count), [](double x) { return std::floor(x); });
        if (std::none_of(in, in + count, [](double x) { return x < 0; }))
            return map(in, out.write_reals(count), [](double x) { return std::sqrt(x); });
    } else if (numbers.form() == Values::Form::integers && function == QueryFunction::abs && numbers.width() < 63) {
        return map(numbers.integers(), out.write_integers(count, numbers.width()),
                   [](std::int64_t x) { return x < 0 ? -x : x; });
    }
    Scalar* results = out.write_mixed(count);
    for (std::size_t row = 0; row < count; ++row) results[row] = calculate(function, numbers[row]);
    out.simplify();
}

void calculate_distance(std::span<const Values* const> coordinates, Values& out, SpareReals& spare) {
    const std::size_t count = coordinates[0]->size();
    const std::size_t axes = coordinates.size() / 2;
    const auto is_mixed = [](const Values* values) { return values->form() == Values::Form::mixed; };
    if (std::ranges::none_of(coordinates, is_mixed)) {
        double* sums = out.write_reals(count);
        std::fill_n(sums, count, 0.0);
        for (std::size_t axis = 0; axis < axes; ++axis) {
            const double* a = as_reals(*coordinates[axis], spare.left);
            const double* b = as_reals(*coordinates[axes + axis], spare.right);
            for (std::size_t row = 0; row < count; ++row) sums[row] += (a[row] - b[row]) * (a[row] - b[row]);
        }
        for (std::size_t row = 0; row < count; ++row) sums[row] = std::sqrt(sums[row]);
        return;
    }
    Scalar* results = out.write_mixed(count);
    for (std::size_t row = 0; row < count; ++row) {
        bool has_null = false;
        double sum = 0;
        for (std::size_t axis = 0; axis < axes; ++axis) {
            const Scalar a = (*coordinates[axis])[row];
            const Scalar b = (*coordinates[axes + axis])[row];
            has_null |= a.is_null() || b.is_null();
            sum += (a.to_real() - b.to_real()) * (a.to_real() - b.to_real());
        }
        results[row] = has_null ? Scalar{} : Scalar::of_real(std::sqrt(sum));
    }
}

}  // namespace kith::detail::engine
