// Counts what supports each row, and reports the rows that have come and gone.
#include "watch/answer.hpp"

#include <algorithm>

namespace kith::detail::engine::watching {

Answer::Answer(const World& world, std::vector<std::string> names, bool has_cells)
    : world_{world}, names_{std::move(names)}, rows_{{names_.size(), has_cells}} {}

Answer::Number Answer::insert(RowView row) {
    if (standings_.size() <= rows_.span()) standings_.resize(rows_.span() + 1);
    return rows_.insert(row);
}

void Answer::touch(Number number) {
    if (standings_[number].is_listed) return;
    touched_.push_back(number);
    standings_[number].is_listed = 1;
}

Answer::Number Answer::support(RowView row) {
    const Number number = insert(row);
    touch(number);
    ++standings_[number].supports;
    return number;
}

void Answer::withdraw(Number number) {
    touch(number);
    --standings_[number].supports;
}

void Answer::withdraw_all() {
    for (Number number = 0; number < rows_.span(); ++number) {
        if (standings_[number].supports == 0) continue;
        touch(number);
        standings_[number].supports = 0;
    }
}

// Nothing counts as reported until all that can fail has been done.
WatchChanges Answer::report() {
    const auto differs = [&](Number number) {
        return (standings_[number].supports != 0) != (standings_[number].is_reported != 0);
    };
    const auto unchanged = std::ranges::partition(touched_, differs).begin();
    std::sort(touched_.begin(), unchanged, [&](Number a, Number b) { return rows_.is_before(a, b); });
    entered_.clear();
    left_.clear();
    for (const Number number : std::span{touched_.begin(), unchanged})
        (standings_[number].supports != 0 ? entered_ : left_).emplace_back(*this, number);
    gone_.reserve(touched_.size());
    for (const Number number : touched_) {
        Standing& standing = standings_[number];
        standing.is_reported = standing.supports != 0;
        standing.is_listed = 0;
        if (standing.supports == 0) gone_.push_back(number);
    }
    touched_.clear();
    return {entered_, left_};
}

void Answer::drop_those_that_left() {
    for (const Number number : gone_) rows_.erase(number);
    gone_.clear();
}

SavedRows Answer::reported_rows() const {
    return rows_that([](Standing standing) { return standing.is_reported != 0; });
}

SavedRows Answer::present_rows() const {
    return rows_that([](Standing standing) { return standing.supports != 0; });
}

SavedRows Answer::rows_that(FunctionRef<bool(Standing)> counts) const {
    SavedRows saved;
    for (Number number = 0; number < rows_.span(); ++number) {
        if (!counts(standings_[number])) continue;
        const RowView kept = rows_[number];
        saved.words.insert(saved.words.end(), kept.words.begin(), kept.words.end());
        ++saved.count;
        if (kept.text.empty()) continue;
        saved.texts.resize(saved.count);
        saved.texts.back() = kept.text;
    }
    return saved;
}

void Answer::reset(const SavedRows& reported) {
    rows_ = RowTable{rows_.shape()};
    standings_ = {};
    touched_ = std::vector<Number>{};
    gone_ = std::vector<Number>{};
    entered_ = std::vector<WatchRow>{};
    left_ = std::vector<WatchRow>{};
    const std::size_t width = shape().words();
    for (std::size_t i = 0; i < reported.count; ++i) {
        const Number number =
            insert({std::span{reported.words}.subspan(i * width, width),
                    i < reported.texts.size() ? std::string_view{reported.texts[i]} : std::string_view{}});
        touch(number);
        standings_[number].is_reported = 1;
    }
}

}  // namespace kith::detail::engine::watching
