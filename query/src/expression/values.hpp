// The values of an expression in many rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kith/core/detail/flat_array.hpp"
#include "resolve/values.hpp"

namespace kith::detail::engine {

/// Copies of strings, which stay where they are until `clear`.
class StringStore {
public:
    std::string_view keep(std::string_view text);
    void clear();

private:
    std::vector<std::vector<char>> pages_;
};

/// Plain arrays where that is possible, so that loops over them are vector code.
class Values {
public:
    enum class Form : std::uint8_t {
        integers,  ///< Each is an `int64_t`. Booleans, enums and the indexes of entities are too.
        reals,
        mixed,  ///< Anything else: strings, nulls, larger integers, or numbers of both kinds.
    };

    Values() = default;
    Values(Values&&) = default;
    Values& operator=(Values&&) = default;

    [[nodiscard]] Form form() const { return form_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    // Each needs its form.
    [[nodiscard]] const std::int64_t* integers() const { return integers_.data(); }
    [[nodiscard]] const double* reals() const { return reals_.data(); }
    /// For integers: each has a magnitude of at most 2 to this power. It is a quick bound, up to 63.
    [[nodiscard]] unsigned width() const { return width_; }
    /// The same after a look at them, unless the quick bound is at most `enough`.
    [[nodiscard]] unsigned width(unsigned enough) const;
    [[nodiscard]] Scalar operator[](std::size_t row) const {
        if (form_ == Form::integers) return Scalar::of_signed(integers_[row]);
        return form_ == Form::reals ? Scalar::of_real(reals_[row]) : mixed_[row];
    }

    // Each of these replaces the values by ones for the caller to write. Strings are borrowed.
    std::int64_t* write_integers(std::size_t count, unsigned bits);
    double* write_reals(std::size_t count);
    Scalar* write_mixed(std::size_t count);
    void fill(const Scalar& value, std::size_t count);
    /// Takes a plainer form, if its mixed values allow one.
    void simplify();

    // These copy strings, so that the values outlive what they were read from.
    void clear();
    void append(const Scalar& value);
    void append(const Values& from, std::size_t begin, std::size_t end);
    void append(const Values& from, std::span<const std::uint32_t> rows);

private:
    /// Takes a form that holds both its own values and ones of `added`.
    void make_room_for(Form added, unsigned bits);
    template <class RowOf>
    void append_rows(const Values& from, std::size_t count, RowOf row_of);

    Form form_ = Form::integers;
    unsigned width_ = 0;
    std::size_t size_ = 0;
    FlatArray<std::int64_t> integers_;
    FlatArray<double> reals_;
    FlatArray<Scalar> mixed_;
    StringStore strings_;
};

/// Numbers as doubles, if they are reals or else integers of at most `bits`; otherwise null. It may use `spare`.
const double* as_reals(const Values& values, Values& spare, unsigned bits = 63);

}  // namespace kith::detail::engine
