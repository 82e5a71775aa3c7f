// Keeps the rows of a run, and puts them in order.
#include "run/row_list.hpp"

#include "run/counting_sort.hpp"
#include "run/value_finder.hpp"

namespace kith::detail::engine {
namespace {

void select_from(FlatArray<Index>& values, std::span<const std::uint32_t> rows, FlatArray<Index>& selected) {
    selected.resize(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) selected[i] = values[rows[i]];
    std::swap(values, selected);
}

}  // namespace

RowList::RowList(const Plan& plan, std::uint64_t limit)
    : plan_{plan}, limit_{limit}, kept_{plan.kept}, columns_(plan.slots.size()), table_(plan.slots.size()) {}

void RowList::restart(std::uint64_t limit) {
    most_rows_ = capacity();
    limit_ = limit;
    size_ = sorts_ = 0;
    kept_ = plan_.kept;
    for (FlatArray<Index>& column : columns_) column.clear();
    for (Values& column : cells_) column.clear();
    level_sizes_.clear();
    fields_.clear();
}

bool RowList::take(const Batch& batch) {
    const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(batch.size, limit_ - size_));
    for (const Slot slot : kept_) std::copy_n(batch[slot], count, columns_[slot].extend(count));
    cells_.resize(batch.cells.size());
    for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i].append(*batch.cells[i], 0, count);
    return (size_ += count) < limit_;
}

bool RowList::take_run(const Batch& outer, std::size_t row, const Table& table, std::uint32_t begin,
                       std::uint32_t end) {
    const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(end - begin, limit_ - size_));
    for (const Slot slot : kept_) {
        Index* added = columns_[slot].extend(count);
        if (slot == plan_.scanned) {
            std::copy_n(&table.entities()[begin], count, added);
        } else {
            std::fill_n(added, count, outer[slot][row]);
        }
    }
    return (size_ += count) < limit_;
}

void RowList::take_fixed(const Runner& runner) {
    for (Slot slot = 0; slot < columns_.size(); ++slot) {
        if (plan_.slots[slot].fixed()) columns_[slot].push_back(runner.fixed_value(slot));
    }
    point_at_columns();
}

void RowList::point_at_columns() {
    std::ranges::transform(columns_, table_.begin(),
                           [](const FlatArray<Index>& column) { return column.empty() ? nullptr : column.data(); });
    block_ = gathered_block(plan_, table_.data(), size_, nullptr);
    cell_columns_.clear();
    for (const Values& column : cells_) cell_columns_.push_back(&column);
    block_.cells = cell_columns_.data();
}

void RowList::select(std::span<const std::uint32_t> rows) {
    for (const Slot slot : kept_) select_from(columns_[slot], rows, spare_);
    size_ = rows.size();
    level_sizes_.clear();
    point_at_columns();
}

void RowList::truncate(std::uint64_t rows) {
    most_rows_ = capacity();
    size_ = static_cast<std::size_t>(std::min<std::uint64_t>(size_, rows));
    point_at_columns();
}

void RowList::finish() {
    const std::size_t bytes = plan_.typed.size() * size_ * sizeof(void*);
    if (bytes > pointers_.size()) pointers_ = Memory{std::max(bytes, pointers_.size() + pointers_.size() / 2)};
    for (std::size_t field = 0; field < plan_.typed.size(); ++field) {
        void** pointers = reinterpret_cast<void**>(pointers_.data()) + field * size_;
        fields_.push_back({.data = static_cast<void*>(pointers), .indirect = true});
        gather(block_, field, pointers);
    }
    block_.fields = fields_.data();
}

void RowList::order(const Ordering& ordering) {
    if (ordering.by_rows) {
        sort_by([&](std::uint32_t a, std::uint32_t b) { return ordering.by_rows({block_, a}, {block_, b}); });
    }
    if (ordering.by_values) order_by_values(ordering);
    if (plan_.cascade && !plan_.slots[plan_.cascade->source].fixed()) order_by_depth(*plan_.cascade);
    if (ordering.group) order_by_group(ordering.group);
}

void RowList::order_by_values(const Ordering& ordering) {
    const State& state = plan_.state;
    if (!state.alive(ordering.component)) return;
    const Index id = ordering.component.index;
    ValueFinder finder{state.storage(), id, (state.traits(id) & bit(Inherit)) != 0};
    std::vector<const void*>& values = sorted_values_;
    values.resize(size_);
    for (std::size_t row = 0; row < size_; ++row) values[row] = finder.find(value_in(block_, plan_.subject(), row), 0);
    sort_by([&](std::uint32_t a, std::uint32_t b) {
        return values[a] && (!values[b] || ordering.by_values(values[a], values[b]));
    });
}

void RowList::order_by_depth(const Cascade& cascade) {
    depths_.clear();
    const std::span<std::uint32_t> depths{depths_.extend(size_), size_};
    if (size_ == 0) return;
    const Relation& pairs = pairs_of(plan_.state.storage(), cascade.via);
    depth_finder_.restart(pairs);
    if (size_ >= pairs.target_count()) depth_finder_.find_all();
    depth_finder_.find(columns_[cascade.source], depths.data());
    const std::uint32_t deepest = std::ranges::max(depths);
    level_sizes_.resize(std::size_t{deepest} + 1);
    for (std::uint32_t& depth : depths) {
        if (cascade.descending) depth = deepest - depth;
        ++level_sizes_[depth];
    }
    if (std::ranges::is_sorted(depths)) return;
    keys_to_places(depths, sort_room_);
    for (const Slot slot : kept_) {
        spare_.clear();
        Index* ordered = spare_.extend(size_);
        const Index* column = columns_[slot].data();
        for (std::size_t row = 0; row < depths.size(); ++row) ordered[depths[row]] = column[row];
        std::swap(columns_[slot], spare_);
    }
    point_at_columns();
}

// Groups come in the order of their targets' indexes, and rows without one last.
void RowList::order_by_group(Entity relation) {
    const Relation& pairs = pairs_of(plan_.state.storage(), plan_.state.alive(relation) ? relation.index : 0);
    FlatArray<Index>& targets = columns_[plan_.group];
    for (std::size_t row = 0; row < size_; ++row)
        targets.push_back(pairs.target(value_in(block_, plan_.subject(), row)));
    keep_groups();
    sort_by([&](std::uint32_t a, std::uint32_t b) {
        return targets[a] != 0 && (targets[b] == 0 || targets[a] < targets[b]);
    });
}

}  // namespace kith::detail::engine
