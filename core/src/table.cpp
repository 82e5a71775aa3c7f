#include "kith/core/detail/table.hpp"

#include <algorithm>

#include "values.hpp"

namespace kith::detail {
namespace {

// Reads the first and last `half` bytes of each value, which may overlap, before it writes any.
template <std::size_t half>
KITH_INLINE void shift_halves(void* out, void* gap, const void* filler, std::size_t size) {
    struct Half {
        std::byte bytes[half];
    };
    const auto copy = [tail = size - half](void* to, const void* from) {
        Half front;
        Half back;
        std::memcpy(&front, from, half);
        std::memcpy(&back, at_offset(from, tail), half);
        std::memcpy(to, &front, half);
        std::memcpy(at_offset(to, tail), &back, half);
    };
    if (out) copy(out, gap);
    copy(gap, filler);
}

// Copies a value `out` of a gap, if that is not null, and fills the gap. The filler may be the gap itself.
// The sizes that most components have take no call.
KITH_INLINE void shift_bytes(void* out, void* gap, const void* filler, std::size_t size) {
    if (size >= 8 && size <= 16) return shift_halves<8>(out, gap, filler, size);
    if (size >= 4 && size < 8) return shift_halves<4>(out, gap, filler, size);
    if (size > 16 && size <= 32) return shift_halves<16>(out, gap, filler, size);
    if (out) std::memcpy(out, gap, size);
    std::memmove(gap, filler, size);
}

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
        low_columns_.resize(column.id + 1);
        low_columns_[column.id] = &column;
    }
    classify_columns();
}

Table::~Table() {
    clear();
    for (const Column* column : stored_) publish(*column, nullptr);
}

void Table::publish(const Column& column, std::byte* values) {
    if (column.id >= EntityIndex::low_slots) return;
    FlatArray<std::byte*>& by_table = directory_->values[column.id];
    if (id_ >= by_table.size() && values) by_table.resize(std::size_t{id_} + 1);
    if (id_ < by_table.size()) by_table[id_] = values;
}

const Column* Table::search(Index id) const {
    if ((signature_ & signature_of(id)) == 0) return nullptr;
    const auto found = std::ranges::lower_bound(columns_, id, {}, &Column::id);
    return found != columns_.end() && found->id == id ? &*found : nullptr;
}

bool Table::has(KeyPart part) const {
    return (signature_ & signature_of(part.id)) != 0 && std::ranges::binary_search(key_, part);
}

void Table::move_row(std::uint32_t row, Table& to, Tick now) {
    const std::uint32_t to_row = to.append(entities_[row], now);
    if (!trivial_ || !decorated_.empty()) [[unlikely]] {
        return vacate(row, &to, to_row);
    }
    const std::uint32_t last = size() - 1;
    for (const Column* column : stored_) {
        const Column* kept = to.find(column->id);
        shift_bytes(kept ? kept->at(to_row) : nullptr, column->at(row), column->at(last), column->stride);
    }
    entities_[row] = entities_[last];
    entities_.pop_back();
}

void Table::erase(std::uint32_t row) {
    if (!trivial_ || !decorated_.empty()) [[unlikely]] {
        return vacate(row, nullptr, 0);
    }
    const std::uint32_t last = size() - 1;
    for (const Column* column : stored_) shift_bytes(nullptr, column->at(row), column->at(last), column->stride);
    entities_[row] = entities_[last];
    entities_.pop_back();
}

void Table::vacate(std::uint32_t row, Table* to, std::uint32_t to_row) {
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
    entities_[row] = entities_[last];
    entities_.pop_back();
}

void Table::decorate(std::uint32_t row, Tick now) {
    for (Column* column : decorated_) {
        if (column->enabled) column->enabled->set(row, true);
        if (column->stamps) column->stamps->put(row, {now, now});
    }
}

void Table::classify_columns() {
    trivial_ = std::ranges::all_of(stored_, &Column::trivial);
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
        publish(*column, column->data = column->memory.data());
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
        publish(column, column.data = column.memory.data());
        column.stride = static_cast<std::uint32_t>(stride);
    }
    column.type = &type;
    column.trivial = type.trivial();
    classify_columns();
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
    classify_columns();
}

void Table::clear() {
    for (const Column* column : stored_) {
        for (std::uint32_t row = 0; !column->trivial && row < size(); ++row) column->type->destroy(column->at(row));
    }
    entities_.clear();
}

}  // namespace kith::detail
