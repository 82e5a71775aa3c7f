// Keeps values in the plainest form that holds them.
#include "expression/values.hpp"

#include <algorithm>
#include <bit>

namespace kith::detail::engine {
namespace {

std::uint64_t magnitude_bits(std::int64_t value) { return static_cast<std::uint64_t>(value < 0 ? ~value : value); }
unsigned width_of(std::uint64_t bits) { return static_cast<unsigned>(std::bit_width(bits)); }

Values::Form form_of(const Scalar& value) {
    if (value.kind == Scalar::Kind::real) return Values::Form::reals;
    return value.fits_signed() ? Values::Form::integers : Values::Form::mixed;
}

template <class T>
T* overwritten(FlatArray<T>& array, std::size_t count) {
    array.clear();
    return array.extend(count);
}

}  // namespace

std::string_view StringStore::keep(std::string_view text) {
    constexpr std::size_t page_bytes = std::size_t{16} << 10U;
    if (pages_.empty() || pages_.back().capacity() - pages_.back().size() < text.size())
        pages_.emplace_back().reserve(std::max(page_bytes, text.size()));
    std::vector<char>& page = pages_.back();
    page.insert(page.end(), text.begin(), text.end());
    return {page.data() + page.size() - text.size(), text.size()};
}

void StringStore::clear() {
    if (pages_.empty()) return;
    pages_.resize(1);
    pages_[0].clear();
}

unsigned Values::width(unsigned enough) const {
    if (width_ <= enough) return width_;
    std::uint64_t bits = 0;
    for (const std::int64_t value : integers_) bits |= magnitude_bits(value);
    return width_of(bits);
}

std::int64_t* Values::write_integers(std::size_t count, unsigned bits) {
    form_ = Form::integers;
    width_ = bits;
    size_ = count;
    return overwritten(integers_, count);
}

double* Values::write_reals(std::size_t count) {
    form_ = Form::reals;
    size_ = count;
    return overwritten(reals_, count);
}

Scalar* Values::write_mixed(std::size_t count) {
    form_ = Form::mixed;
    size_ = count;
    return overwritten(mixed_, count);
}

void Values::fill(const Scalar& value, std::size_t count) {
    const auto integer = static_cast<std::int64_t>(value.bits);
    switch (form_of(value)) {
        case Form::integers:
            std::fill_n(write_integers(count, width_of(magnitude_bits(integer))), count, integer);
            break;
        case Form::reals: std::fill_n(write_reals(count), count, value.real); break;
        case Form::mixed: std::fill_n(write_mixed(count), count, value); break;
    }
}

void Values::simplify() {
    if (form_ != Form::mixed || size_ == 0) return;
    const Form plain = form_of(mixed_[0]);
    if (plain == Form::mixed || !std::ranges::all_of(mixed_, [&](const Scalar& v) { return form_of(v) == plain; }))
        return;
    if (plain == Form::reals) {
        std::ranges::transform(mixed_, write_reals(size_), &Scalar::real);
    } else {
        std::ranges::transform(mixed_, write_integers(size_, 63),
                               [](const Scalar& value) { return static_cast<std::int64_t>(value.bits); });
    }
}

void Values::clear() {
    write_integers(0, 0);
    reals_.clear();
    mixed_.clear();
    strings_.clear();
}

void Values::make_room_for(Form added, unsigned bits) {
    width_ = std::max(width_, bits);
    if (size_ == 0) form_ = added;
    if (form_ == added || form_ == Form::mixed) return;
    Scalar* converted = overwritten(mixed_, size_);
    for (std::size_t row = 0; row < size_; ++row) converted[row] = (*this)[row];
    form_ = Form::mixed;
}

void Values::append(const Scalar& value) {
    const auto integer = static_cast<std::int64_t>(value.bits);
    make_room_for(form_of(value), width_of(magnitude_bits(integer)));
    if (form_ == Form::integers) {
        integers_.push_back(integer);
    } else if (form_ == Form::reals) {
        reals_.push_back(value.real);
    } else {
        mixed_.push_back(value.kind == Scalar::Kind::string ? Scalar::of_string(strings_.keep(value.string)) : value);
    }
    ++size_;
}

template <class RowOf>
void Values::append_rows(const Values& from, std::size_t count, RowOf row_of) {
    if (from.form_ == Form::mixed || (size_ != 0 && form_ != from.form_)) {
        for (std::size_t i = 0; i < count; ++i) append(from[row_of(i)]);
        return;
    }
    make_room_for(from.form_, from.width_);
    const auto copy = [&](const auto* source, auto* added) {
        for (std::size_t i = 0; i < count; ++i) added[i] = source[row_of(i)];
    };
    if (form_ == Form::integers) {
        copy(from.integers(), integers_.extend(count));
    } else {
        copy(from.reals(), reals_.extend(count));
    }
    size_ += count;
}

void Values::append(const Values& from, std::size_t begin, std::size_t end) {
    append_rows(from, end - begin, [begin](std::size_t i) { return begin + i; });
}

void Values::append(const Values& from, std::span<const std::uint32_t> rows) {
    append_rows(from, rows.size(), [rows](std::size_t i) { return rows[i]; });
}

const double* as_reals(const Values& values, Values& spare, unsigned bits) {
    if (values.form() == Values::Form::reals) return values.reals();
    if (values.form() == Values::Form::mixed || values.width(bits) > bits) return nullptr;
    const std::size_t count = values.size();
    const std::int64_t* integers = values.integers();
    double* reals = spare.write_reals(count);
    for (std::size_t row = 0; row < count; ++row) reals[row] = static_cast<double>(integers[row]);
    return reals;
}

}  // namespace kith::detail::engine
