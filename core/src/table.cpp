#include "kith/core/detail/table.hpp"

#include <algorithm>

#include "values.hpp"

namespace kith::detail {
namespace {

void relocate(const Column& column, void* to, void* from) {
    if (column.trivial) [[likely]] {
        copy_bytes(to, from, column.stride);
    } else {
        column.type->relocate(to, from);
    }
}

void destroy(const Column& column, std::uint32_t row) {
    if (!column.trivial) column.type->destroy(column.at(row));
}

// Gives `column` the toggle bit and stamp that `from` has at `from_row`.
void carry_decorations(Column& column, std::uint32_t row, const Column& from, std::uint32_t from_row) {
    if (column.enabled) column.enabled->set(row, from.enabled->test(from_row));
    if (column.stamps) column.stamps->put(row, from.stamps->get(from_row));
}

}  // namespace

Table::Table(TableId id, std::uint64_t serial, std::vector<KeyPart> key, std::vector<Column> columns)
    : id_{id}, columns_{std::move(columns)}, key_{std::move(key)}, serial_{serial} {
    for (const KeyPart part : key_) signature_ |= signature_of(part.id);
    for (Column& column : columns_) {
        if (column.stride != 0) stored_.push_back(&column);
        if (column.id >= EntityIndex::low_slots) continue;
        low_columns_.resize(column.id + 1);
        low_columns_[column.id] = &column;
    }
    list_decorated();
}

const Column* Table::search(Index id) const {
    const auto found = std::ranges::lower_bound(columns_, id, {}, &Column::id);
    return found != columns_.end() && found->id == id ? &*found : nullptr;
}

bool Table::has(KeyPart part) const {
    return (signature_ & signature_of(part.id)) != 0 && std::ranges::binary_search(key_, part);
}

void Table::move_row(std::uint32_t row, Table& to, Tick now) {
    const std::uint32_t to_row = to.append(entities_[row], now);
    for (Column* column : to.decorated_) {
        if (const Column* old = find(column->id)) carry_decorations(*column, to_row, *old, row);
    }
    for (const Column* column : stored_) {
        if (const Column* kept = to.find(column->id)) {
            relocate(*column, kept->at(to_row), column->at(row));
        } else {
            destroy(*column, row);
        }
    }
    fill_gap(row);
}

void Table::erase(std::uint32_t row) {
    for (const Column* column : stored_) destroy(*column, row);
    fill_gap(row);
}

inline void Table::fill_gap(std::uint32_t row) {
    const std::uint32_t last = size() - 1;
    if (row != last) {
        entities_[row] = entities_[last];
        for (const Column* column : stored_) relocate(*column, column->at(row), column->at(last));
    }
    for (Column* column : decorated_) {
        carry_decorations(*column, row, *column, last);
        if (column->enabled) column->enabled->set(last, false);
    }
    entities_.pop_back();
}

void Table::decorate(std::uint32_t row, Tick now) {
    for (Column* column : decorated_) {
        if (column->enabled) column->enabled->set(row, true);
        if (column->stamps) column->stamps->put(row, {now, now});
    }
}

void Table::list_decorated() {
    decorated_.clear();
    for (Column& column : columns_) {
        if (column.enabled || column.stamps) decorated_.push_back(&column);
    }
}

void Table::reserve(std::uint32_t rows) {
    if (rows > capacity_) reallocate(std::max(rows, 2 * size()));
}

bool Table::shrink() {
    if (capacity_ <= 256 || size() >= capacity_ / 4) return false;
    reallocate(2 * size());
    entities_.shrink_to_fit();
    return true;
}

void Table::reallocate(std::uint32_t capacity) {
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
    list_decorated();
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
    }
    column.type = &type;
    column.trivial = type.trivial();
}

void Table::assign(const Table& other) {
    clear();
    reserve(other.size());
    entities_ = other.entities_;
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
    list_decorated();
}

void Table::clear() {
    for (const Column* column : stored_) {
        for (std::uint32_t row = 0; !column->trivial && row < size(); ++row) destroy(*column, row);
    }
    entities_.clear();
}

}  // namespace kith::detail
