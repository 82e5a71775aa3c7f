// count, count distinct, sum, avg, min and max. Each leaves nulls out.
#include "stages/accumulators.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <string>

#include "stages/key_set.hpp"

namespace kith::detail::engine {
namespace {

class Count : public Accumulator {
public:
    void resize(std::size_t groups) override { counts_.resize(groups); }

    void add(const GroupedRows& rows) override {
        if (rows.values && rows.values->form() == Values::Form::mixed) {
            for (std::size_t row = 0; row < rows.size; ++row) count_unless_null(rows, row, rows.weights[row]);
        } else if (rows.groups) {
            for (std::size_t row = 0; row < rows.size; ++row) counts_[rows.groups[row]] += rows.weights[row];
        } else {
            counts_[0] += rows.weights.total(rows.size);
        }
    }

    [[nodiscard]] Scalar result(std::size_t group) const override {
        const Weight count = counts_[group];
        return count.is_exact() ? Scalar::of_unsigned(count.to_integer()) : Scalar::of_real(count.to_real());
    }

protected:
    void count_unless_null(const GroupedRows& rows, std::size_t row, Weight weight) {
        if (!(*rows.values)[row].is_null()) counts_[rows.group(row)] += weight;
    }

private:
    std::vector<Weight> counts_;
};

class CountDistinct final : public Count {
public:
    void resize(std::size_t groups) override {
        Count::resize(groups);
        if (groups == 0) seen_.clear();
    }

    void add(const GroupedRows& rows) override {
        if (rows.groups) std::copy_n(rows.groups, rows.size, groups_.write_integers(rows.size, 32));
        const std::array<const Values*, 2> keys{rows.values, &groups_};
        seen_.number(std::span{keys}.first(rows.groups ? 2 : 1));
        for (const std::uint32_t row : seen_.new_rows()) count_unless_null(rows, row, Weight{1});
    }

private:
    KeySet seen_;
    Values groups_;
};

/// Integers add up in 128 bits, so their sum is exact whenever it fits in 64. Reals add up in the order of the rows.
class Total {
public:
    void add_integer(std::uint64_t bits, bool negative, std::size_t rows = 1) {
        count_ += rows;
        low_ += bits;
        high_ += (low_ < bits ? 1 : 0) - (negative ? 1 : 0);
    }
    void add_reals(const double* reals, std::size_t rows) {
        count_ += rows;
        real_ = std::accumulate(reals, reals + rows, real_);
        has_real_ = true;
    }
    void add(const Scalar& value) {
        if (value.kind == Scalar::Kind::real) return add_reals(&value.real, 1);
        if (!value.is_null()) add_integer(value.bits, value.negative_integer());
    }

    [[nodiscard]] Scalar sum() const { return has_real_ ? Scalar::of_real(real_ + integers().to_real()) : integers(); }
    [[nodiscard]] Scalar average() const {
        return count_ == 0 ? Scalar{} : Scalar::of_real(sum().to_real() / static_cast<double>(count_));
    }

private:
    [[nodiscard]] Scalar integers() const {
        const auto narrow = static_cast<std::int64_t>(low_);
        if (high_ == (narrow < 0 ? -1 : 0)) return Scalar::of_signed(narrow);
        if (high_ == 0) return Scalar::of_unsigned(low_);
        return Scalar::of_real(static_cast<double>(high_) * 0x1p64 + static_cast<double>(low_));
    }

    std::uint64_t count_ = 0;
    std::uint64_t low_ = 0;
    std::int64_t high_ = 0;
    double real_ = 0;
    bool has_real_ = false;
};

class Sum final : public Accumulator {
public:
    explicit Sum(bool averages) : averages_{averages} {}

    void resize(std::size_t groups) override { totals_.resize(groups); }

    void add(const GroupedRows& rows) override {
        constexpr unsigned adds_up_in_a_batch = 48;
        const Values& values = *rows.values;
        if (!rows.groups && values.form() == Values::Form::reals)
            return totals_[0].add_reals(values.reals(), rows.size);
        if (!rows.groups && values.form() == Values::Form::integers &&
            values.width(adds_up_in_a_batch) <= adds_up_in_a_batch) {
            const std::int64_t sum = std::reduce(values.integers(), values.integers() + rows.size);
            return totals_[0].add_integer(static_cast<std::uint64_t>(sum), sum < 0, rows.size);
        }
        for (std::size_t row = 0; row < rows.size; ++row) totals_[rows.group(row)].add(values[row]);
    }

    bool add_in_place(const Evaluator& value, const Batch& in) override {
        const std::optional<std::int64_t> sum = value.sum_in_place(in);
        if (sum) totals_[0].add_integer(static_cast<std::uint64_t>(*sum), *sum < 0, in.size);
        return sum.has_value();
    }

    [[nodiscard]] Scalar result(std::size_t group) const override {
        return averages_ ? totals_[group].average() : totals_[group].sum();
    }

private:
    bool averages_;
    std::vector<Total> totals_;
};

/// `min` and `max`. A NaN counts only if there is nothing else.
class Extreme final : public Accumulator {
public:
    explicit Extreme(Compare better) : better_{better} {}

    void resize(std::size_t groups) override {
        best_.resize(groups);
        if (groups == 0) strings_.clear();
    }

    void add(const GroupedRows& rows) override {
        const Values& values = *rows.values;
        if (!rows.groups && values.form() == Values::Form::integers)
            return offer(0, Scalar::of_signed(best_of(values.integers(), rows.size)));
        if (!rows.groups && values.form() == Values::Form::reals && !values[0].is_nan())
            return offer(0, Scalar::of_real(best_of(values.reals(), rows.size)));
        for (std::size_t row = 0; row < rows.size; ++row) offer(rows.group(row), values[row]);
    }

    [[nodiscard]] Scalar result(std::size_t group) const override {
        return best_[group].kind == Scalar::Kind::string ? Scalar::of_string(strings_[group]) : best_[group];
    }

private:
    template <class T>
    [[nodiscard]] T best_of(const T* values, std::size_t count) const {
        const auto fold = [&](auto choose) { return std::accumulate(values, values + count, values[0], choose); };
        return better_ == Compare::less ? fold([](T a, T b) { return b < a ? b : a; })
                                        : fold([](T a, T b) { return b > a ? b : a; });
    }

    void offer(std::size_t group, const Scalar& value) {
        if (value.is_null() || !(best_[group].is_missing() || holds(value, better_, result(group)))) return;
        best_[group] = value;
        if (value.kind != Scalar::Kind::string) return;
        strings_.resize(best_.size());
        strings_[group] = value.string;
    }

    Compare better_;
    std::vector<Scalar> best_;
    std::vector<std::string> strings_;  // copies, by group, of the best that are strings
};

}  // namespace

std::unique_ptr<Accumulator> make_accumulator(const syntax::Fold& fold) {
    switch (fold.aggregate) {
        case Aggregate::min: return std::make_unique<Extreme>(Compare::less);
        case Aggregate::max: return std::make_unique<Extreme>(Compare::greater);
        case Aggregate::sum:
        case Aggregate::avg: return std::make_unique<Sum>(fold.aggregate == Aggregate::avg);
        case Aggregate::count: break;
    }
    if (fold.distinct) return std::make_unique<CountDistinct>();
    return std::make_unique<Count>();
}

}  // namespace kith::detail::engine
