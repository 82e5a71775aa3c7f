#include "kith/core/detail/table.hpp"

#include <algorithm>
#include <bit>

#include "kith/core/detail/failure.hpp"
#include "values.hpp"

namespace kith::detail {
namespace {

// Gives `column` the toggle bit and stamp that `from` has at `from_row`.
void carry_decorations(Column& column, std::uint32_t row, const Column& from, std::uint32_t from_row) {
    if (column.enabled) column.enabled->set(row, from.enabled->test(from_row));
    if (column.stamps && from.stamps) column.stamps->put(row, from.stamps->get(from_row));
}

// Whether the directory says on which pages the column is. A shared value is not found that way.
bool is_published(const Column& column) {
    return column.id < EntityIndex::low_slots && column.target == 0 && (column.stride != 0 || !column.type);
}

std::size_t pages_for(std::uint32_t rows) { return (std::size_t{rows} + page_rows - 1) / page_rows; }

// A column of objects has a spare row at its end, in which a dropped value waits to be destroyed.
std::size_t bytes_for(const Type& type, std::uint32_t capacity) {
    return (std::size_t{capacity} + (type.trivial() || capacity == 0 ? 0 : 1)) * type.size();
}

}  // namespace

Table::Table(Directory& directory, TableId id, std::uint64_t serial, std::span<const KeyPart> key,
             Vector<Column> columns, Vector<Column> pair_columns)
    : low_columns_{directory.allocator()},
      id_{id},
      pages_{directory.allocator()},
      stored_(directory.allocator()),
      decorated_(directory.allocator()),
      columns_{std::move(columns)},
      pair_columns_{std::move(pair_columns)},
      key_(key.begin(), key.end(), directory.allocator()),
      entity_memory_{directory.allocator()},
      serial_{serial},
      directory_{&directory} {
    for (const KeyPart part : key_) signature_ |= signature_of(part.id);
    for (Column& column : columns_) {
        if (column.stride != 0) stored_.push_back(&column);
        if (column.id >= EntityIndex::low_slots) continue;
        if (low_columns_.empty()) first_low_ = column.id;
        low_columns_.resize(column.id + 1);
        low_columns_[column.id] = &column;
    }
    for (Column& column : pair_columns_) stored_.push_back(&column);
    classify_columns();
}

Table::~Table() {
    destroy_objects();
    release_pages(0);
}

void Table::take_pages(std::size_t count) {
    pages_.reserve(count);
    while (pages_.size() < count) pages_.push_back(directory_->pages.take());
    for (std::uint32_t i = 0; i < pages_.size(); ++i) directory_->pages[pages_[i]] = {this, id_, i * page_rows};
    if (pages_.empty()) return;
    const std::size_t span = std::size_t{std::ranges::max(pages_)} + 1;
    for (const Column& column : columns_) {
        if (is_published(column) && directory_->values[column.id].size() < span)
            directory_->values[column.id].resize(span);
    }
}

void Table::release_pages(std::size_t kept) {
    for (const Column& column : columns_) unpublish(column, kept);
    while (pages_.size() > kept) directory_->pages.release(pages_.take_back());
}

// Tells the directory where the column's values are. For a tag, any address says that it is there.
void Table::publish(const Column& column) {
    if (!is_published(column)) return;
    for (std::uint32_t i = 0; i < pages_for(capacity_); ++i) {
        void* start = column.type ? column.at(i * page_rows) : this;
        directory_->values[column.id][pages_[i]] = static_cast<std::byte*>(start);
    }
}

void Table::unpublish(const Column& column, std::size_t from_page) {
    if (column.id >= EntityIndex::low_slots || column.target != 0) return;
    const FlatArray<std::byte*>& by_page = directory_->values[column.id];
    for (std::size_t i = from_page; i < pages_.size(); ++i) {
        if (pages_[i] < by_page.size()) by_page[pages_[i]] = nullptr;
    }
}

const Column* Table::search(Index id) const {
    if ((signature_ & signature_of(id)) == 0) return nullptr;
    const auto found = std::ranges::lower_bound(columns_, id, {}, &Column::id);
    return found != columns_.end() && found->id == id ? &*found : nullptr;
}

const Column* Table::pair_column(Index relation, Index target) const {
    const auto part_of = [](const Column& column) { return KeyPart{column.id, column.target}; };
    const auto found = std::ranges::lower_bound(pair_columns_, KeyPart{relation, target}, {}, part_of);
    return found != pair_columns_.end() && found->id == relation && found->target == target ? &*found : nullptr;
}

bool Table::has(KeyPart part) const {
    return (signature_ & signature_of(part.id)) != 0 && std::ranges::binary_search(key_, part);
}

void Table::move_decorations(std::uint32_t row, Table* to, std::uint32_t to_row) {
    const std::uint32_t last = size() - 1;
    for (Column* column : decorated_) {
        if (Column* kept = to ? to->column(column->id, column->target) : nullptr)
            carry_decorations(*kept, to_row, *column, row);
        carry_decorations(*column, row, *column, last);
        if (column->enabled) column->enabled->set(last, false);
    }
}

Index Table::vacate_objects(std::uint32_t row, Table* to, std::uint32_t to_row) noexcept {
    const std::uint32_t last = size() - 1;
    for (const Column* column : stored_) {
        if (const Column* kept = to ? to->find(column->id, column->target) : nullptr) {
            column->type->relocate(kept->at(to_row), column->at(row));
        } else if (!column->trivial) {
            column->type->relocate(column->at(capacity_), column->at(row));
        }
        if (row != last) column->type->relocate(column->at(row), column->at(last));
    }
    size_ = last;
    return entities_[row] = entities_[last];
}

void Table::destroy_dropped(const Table* to) const noexcept {
    for (const Column* column : stored_) {
        if (!column->trivial && !(to && to->find(column->id, column->target)))
            column->type->destroy(column->at(capacity_));
    }
}

void Table::decorate(std::uint32_t row, Tick now) {
    for (Column* column : decorated_) {
        if (column->enabled) column->enabled->set(row, true);
        if (column->stamps) column->stamps->put(row, {now, now});
    }
}

void Table::classify_columns() {
    decorated_.clear();
    for (Column& column : columns_) {
        if (column.enabled || column.stamps) decorated_.push_back(&column);
    }
    for (Column& column : pair_columns_) {
        if (column.stamps) decorated_.push_back(&column);
    }
    has_objects_ = !std::ranges::all_of(stored_, &Column::trivial);
    only_bytes_ = decorated_.empty() && !has_objects_ && pair_columns_.empty();
}

// Columns grow one by one, and the capacity last. A failure on the way leaves some of them larger than they need be.
void Table::grow(std::uint32_t rows) {
    const std::uint32_t capacity = std::max({rows, 2 * size_, 8U});
    take_pages(pages_for(capacity));
    for (Column* column : decorated_) {
        if (column->enabled) column->enabled->reserve(capacity);
        if (column->stamps) column->stamps->reserve(capacity);
    }
    resize_columns(capacity);
    capacity_ = capacity;
    for (const Column& column : columns_) publish(column);
}

// Here the capacity comes first, for the same reason.
void Table::shrink() {
    if (!is_oversized()) return;
    capacity_ = 2 * size();
    release_pages(pages_for(capacity_));
    resize_columns(capacity_);
    for (Column* column : decorated_) {
        if (column->stamps) column->stamps->shrink(capacity_);
    }
}

void Table::resize_columns(std::uint32_t capacity) {
    entity_memory_.resize(capacity * sizeof(Index), size() * sizeof(Index));
    entities_ = reinterpret_cast<Index*>(entity_memory_.data());
    for (Column* column : stored_) {
        const std::size_t bytes = bytes_for(*column->type, capacity);
        if (column->trivial) {
            column->memory.resize(bytes, std::size_t{size()} * column->stride, column->type->alignment());
            column->data = column->memory.data();
            publish(*column);
        } else {
            move_objects_to(*column, Memory{bytes, column->type->alignment(), directory_->allocator()});
        }
    }
}

// The old objects end only once the new ones are in place, so a destructor that reads the world finds it whole.
void Table::move_objects_to(Column& column, Memory memory) noexcept {
    const std::size_t stride = column.stride;
    for (std::uint32_t row = 0; row < size(); ++row) column.type->move(memory.data() + row * stride, column.at(row));
    std::swap(column.memory, memory);
    column.data = column.memory.data();
    publish(column);
    for (std::uint32_t row = 0; row < size(); ++row) column.type->destroy(memory.data() + row * stride);
}

void Table::watch(KeyPart part, bool exact, Tick now) {
    Stamps stamps{exact, directory_->allocator()};
    stamps.reserve(capacity_);
    for (std::uint32_t row = 0; row < size(); ++row) stamps.put(row, {now, now});
    decorated_.reserve(decorated_.size() + 1);
    column(part.id, part.variant)->stamps = std::move(stamps);
    classify_columns();
}

void Table::retype(KeyPart part, const Type& type) {
    Column& retyped = *column(part.id, part.variant);
    if (retyped.stride != 0) {
        const std::size_t stride = type.size();
        Memory memory{bytes_for(type, capacity_), type.alignment(), directory_->allocator()};
        for (std::uint32_t row = 0; row < size(); ++row) {
            rebuild(type, memory.data() + row * stride, *retyped.type, retyped.at(row));
        }
        retyped.memory = std::move(memory);
        retyped.data = retyped.memory.data();
        retyped.stride = static_cast<std::uint32_t>(stride);
        publish(retyped);
    }
    retyped.type = &type;
    retyped.trivial = type.trivial();
    classify_columns();
}

void Table::assign(const Table& other) {
    size_ = 0;
    pages_.clear();
    for (Column* column : stored_) {
        column->data = column->memory.data();
        column->stride = static_cast<std::uint32_t>(column->type->size());
    }
    if (const std::uint32_t capacity = std::exchange(capacity_, 0); capacity != other.capacity_) {
        resize_columns(other.capacity_);
    }
    pages_ = other.pages_;
    take_pages(pages_.size());
    capacity_ = other.capacity_;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        columns_[i].enabled = other.columns_[i].enabled;
        if (columns_[i].enabled) columns_[i].enabled->reserve(capacity_);
        columns_[i].stamps.reset();
        publish(columns_[i]);
    }
    for (Column& column : pair_columns_) column.stamps.reset();
    classify_columns();
    copy_values(other);
    size_ = other.size_;
    std::copy_n(other.entities_, size_, entities_);
}

void Table::copy_values(const Table& other) {
    const std::uint32_t rows = other.size();
    std::size_t done = 0;  // columns
    std::uint32_t row = 0;
    OnFailure failure{[&] {
        for (std::size_t i = 0; i <= done; ++i) {
            for (std::uint32_t made = 0; made < (i < done ? rows : row); ++made)
                stored_[i]->type->destroy(stored_[i]->at(made));
        }
    }};
    for (; rows != 0 && done < stored_.size(); ++done) {
        const Column& column = *stored_[done];
        const Column& from = *other.stored_[done];
        if (column.trivial && column.type->copyable()) {
            std::memcpy(column.data, from.data, std::size_t{rows} * column.stride);
            continue;
        }
        for (row = 0; row < rows; ++row) copy_or_default(*column.type, column.at(row), from.at(row));
    }
    failure.succeed();
}

void Table::destroy_objects() noexcept {
    for (Column* column : stored_) {
        if (column->trivial || column->stride == 0) continue;
        const std::size_t stride = std::exchange(column->stride, 0);
        column->data = nullptr;
        unpublish(*column, 0);
        for (std::uint32_t row = 0; row < size(); ++row) column->type->destroy(column->memory.data() + row * stride);
    }
}

}  // namespace kith::detail
