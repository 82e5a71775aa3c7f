#include "kith/core/detail/table.hpp"

#include <algorithm>

#include "values.hpp"

namespace kith::detail {
namespace {

// Gives `column` the toggle bit and stamp that `from` has at `from_row`.
void carry_decorations(Column& column, std::uint32_t row, const Column& from, std::uint32_t from_row) {
    if (column.enabled) column.enabled->set(row, from.enabled->test(from_row));
    if (column.stamps) column.stamps->put(row, from.stamps->get(from_row));
}

}  // namespace

Table::Table(Directory& directory, TableId id, std::uint64_t serial, std::vector<KeyPart> key,
             std::vector<Column> columns)
    : id_{id}, columns_{std::move(columns)}, key_{std::move(key)}, serial_{serial}, directory_{&directory} {
    for (const KeyPart part : key_) signature_ |= signature_of(part.id);
    for (Column& column : columns_) {
        if (column.stride != 0) stored_.push_back(&column);
        if (column.id >= EntityIndex::low_slots) continue;
        if (low_columns_.empty()) first_low_ = column.id;
        low_columns_.resize(column.id + 1);
        low_columns_[column.id] = &column;
    }
    classify_columns();
}

Table::~Table() {
    clear();
    keep_pages(0);
}

void Table::keep_pages(std::size_t count) {
    for (; pages_.size() > count; pages_.pop_back()) {
        directory_->pages.release(pages_.back());
        for (const Column* column : stored_) {
            if (column->id < EntityIndex::low_slots) directory_->values[column->id][pages_.back()] = nullptr;
        }
    }
    while (pages_.size() < count) pages_.push_back(directory_->pages.take());
}

// Tells the directory of its pages, and where their values are.
void Table::publish() {
    for (std::uint32_t i = 0; i < pages_.size(); ++i) {
        const std::uint32_t page = pages_[i];
        directory_->pages[page] = {this, id_, i * page_rows};
        for (const Column* column : stored_) {
            if (column->id >= EntityIndex::low_slots) continue;
            FlatArray<std::byte*>& by_page = directory_->values[column->id];
            if (page >= by_page.size()) by_page.resize(std::size_t{page} + 1);
            by_page[page] = static_cast<std::byte*>(column->at(i * page_rows));
        }
    }
}

const Column* Table::search(Index id) const {
    if ((signature_ & signature_of(id)) == 0) return nullptr;
    const auto found = std::ranges::lower_bound(columns_, id, {}, &Column::id);
    return found != columns_.end() && found->id == id ? &*found : nullptr;
}

bool Table::has(KeyPart part) const {
    return (signature_ & signature_of(part.id)) != 0 && std::ranges::binary_search(key_, part);
}

// The general form of what `vacate` does to values.
void Table::move_objects(std::uint32_t row, Table* to, std::uint32_t to_row) {
    const std::uint32_t last = size() - 1;
    for (Column* column : decorated_) {
        if (Column* kept = to ? to->find(column->id) : nullptr) carry_decorations(*kept, to_row, *column, row);
        carry_decorations(*column, row, *column, last);
        if (column->enabled) column->enabled->set(last, false);
    }
    for (const Column* column : stored_) {
        if (const Column* kept = to ? to->find(column->id) : nullptr) {
            column->type->relocate(kept->at(to_row), column->at(row));
        } else {
            column->type->destroy(column->at(row));
        }
        if (row != last) column->type->relocate(column->at(row), column->at(last));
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
    only_bytes_ = decorated_.empty() && std::ranges::all_of(stored_, &Column::trivial);
}

bool Table::shrink() {
    if (capacity_ <= 256 || size() >= capacity_ / 4) return false;
    reallocate(2 * size());
    return true;
}

void Table::reallocate(std::uint32_t capacity) {
    resize_columns(capacity);
    keep_pages((std::size_t{capacity} + page_rows - 1) / page_rows);
    publish();
}

void Table::resize_columns(std::uint32_t capacity) {
    entity_memory_.resize(capacity * sizeof(Index), size() * sizeof(Index));
    entities_ = reinterpret_cast<Index*>(entity_memory_.data());
    for (Column* column : stored_) {
        const std::size_t stride = column->stride;
        if (column->trivial) {
            column->memory.resize(capacity * stride, size() * stride, column->type->alignment());
        } else {
            Memory memory{capacity * stride, column->type->alignment()};
            for (std::uint32_t row = 0; row < size(); ++row) {
                column->type->relocate(memory.data() + row * stride, column->at(row));
            }
            column->memory = std::move(memory);
        }
        column->data = column->memory.data();
    }
    capacity_ = capacity;
}

void Table::watch(Index id, bool exact, Tick now) {
    Stamps& stamps = find(id)->stamps.emplace(exact);
    for (std::uint32_t row = 0; row < size(); ++row) stamps.put(row, {now, now});
    classify_columns();
}

void Table::retype(Index id, const Type& type) {
    Column& column = *find(id);
    if (column.stride != 0) {
        const std::size_t stride = type.size();
        Memory memory{capacity_ * stride, type.alignment()};
        for (std::uint32_t row = 0; row < size(); ++row) {
            rebuild(type, memory.data() + row * stride, *column.type, column.at(row));
        }
        column.memory = std::move(memory);
        column.data = column.memory.data();
        column.stride = static_cast<std::uint32_t>(stride);
        publish();
    }
    column.type = &type;
    column.trivial = type.trivial();
    classify_columns();
}

void Table::assign(const Table& other) {
    clear();
    if (capacity_ != other.capacity_) resize_columns(other.capacity_);
    pages_ = other.pages_;
    publish();
    size_ = other.size_;
    std::copy_n(other.entities_, size_, entities_);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        Column& column = columns_[i];
        const Column& from = other.columns_[i];
        column.enabled = from.enabled;
        column.stamps.reset();
        if (column.stride == 0 || size() == 0) continue;
        if (column.trivial && column.type->copyable()) {
            std::memcpy(column.data, from.data, std::size_t{size()} * column.stride);
            continue;
        }
        for (std::uint32_t row = 0; row < size(); ++row) copy_or_default(*column.type, column.at(row), from.at(row));
    }
    classify_columns();
}

void Table::clear() {
    for (const Column* column : stored_) {
        for (std::uint32_t row = 0; !column->trivial && row < size(); ++row) column->type->destroy(column->at(row));
    }
    size_ = 0;
}

}  // namespace kith::detail
