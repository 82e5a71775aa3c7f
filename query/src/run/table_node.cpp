// Scans the tables that pass a filter, or tests the table of each row's entity.
#include <bit>
#include <cstring>

#include "run/node.hpp"
#include "run/table_cache.hpp"

namespace kith::detail::engine {
namespace {

/// A bit for each of up to 64 rows.
using Bits = std::uint64_t;

Bits low_bits(std::uint32_t count) { return count == block_rows ? ~Bits{0} : (Bits{1} << count) - 1; }

template <class T>
Bits in_range(const RowTest& test, const Column& column, std::uint32_t first, std::uint32_t count) {
    const auto* field = static_cast<const std::byte*>(column.at(first)) + test.place.offset;
    const std::size_t stride = column.stride;
    const double low = test.low;
    const double high = test.high;
    Bits bits = 0;
    for (std::size_t row = count; row-- > 0;) {
        T value;
        std::memcpy(&value, field + row * stride, sizeof value);
        const auto number = static_cast<double>(value);
        bits = 2 * bits + (Bits{number >= low} & Bits{number <= high});
    }
    return test.outside ? ~bits : bits;
}

Bits range_bits(const RowTest& test, const Column& column, std::uint32_t first, std::uint32_t count) {
    const Type& type = *test.place.type;
    switch ((type.is_enum() ? *type.element() : type).kind()) {
        case TypeKind::i8: return in_range<std::int8_t>(test, column, first, count);
        case TypeKind::i16: return in_range<std::int16_t>(test, column, first, count);
        case TypeKind::i32: return in_range<std::int32_t>(test, column, first, count);
        case TypeKind::i64: return in_range<std::int64_t>(test, column, first, count);
        case TypeKind::u16: return in_range<std::uint16_t>(test, column, first, count);
        case TypeKind::u32: return in_range<std::uint32_t>(test, column, first, count);
        case TypeKind::u64: return in_range<std::uint64_t>(test, column, first, count);
        case TypeKind::f32: return in_range<float>(test, column, first, count);
        case TypeKind::f64: return in_range<double>(test, column, first, count);
        default: return in_range<std::uint8_t>(test, column, first, count);
    }
}

class TableNode final : public Node {
public:
    TableNode(RunContext& run, const Step& step)
        : Node{run, step}, tests_{goal().filter.rows}, cache_{run.storage, goal().filter} {}

    void begin() override { cache_.refresh(); }

    bool push(const Batch& in) override {
        if (step_.op == Op::in_table) return test(in);
        if (run_.last_scan != &step_) {
            return expand(in, [&](std::size_t /*row*/, Out& out) {
                return scan([&](const Table& table, std::uint32_t begin, std::uint32_t end) {
                    return out.all(table.entities().subspan(begin, end - begin));
                });
            });
        }
        for (std::size_t row = 0; row < in.size; ++row) {
            const auto take = [&](const Table& table, std::uint32_t begin, std::uint32_t end) {
                rows += end - begin;
                return run_.meter->spend(end - begin) && run_.consumer->take_run(in, row, table, begin, end);
            };
            if (!scan(take)) return false;
        }
        return true;
    }

private:
    bool test(const Batch& in) {
        const Index* sources = in[step_.source];
        const Storage& storage = run_.storage;
        if (tests_.empty())
            return filter(in, [&](std::size_t row) { return cache_.passes(storage.table_id_of(sources[row])); });
        return filter(in, [&](std::size_t row) {
            const Location at = storage.locate(sources[row]);
            return cache_.passes(storage.table_id_of(sources[row])) && passing(*at.table, at.row, 1) != 0;
        });
    }

    // The rows lie in one block.
    [[nodiscard]] Bits passing(const Table& table, std::uint32_t first, std::uint32_t count) const {
        Bits bits = low_bits(count);
        const std::uint32_t block = first / block_rows;
        for (const RowTest& test : tests_) {
            const Column& column = *table.find(test.id);
            if (test.kind == RowTest::Kind::range) {
                bits &= range_bits(test, column, first, count);
            } else if (test.kind == RowTest::Kind::enabled) {
                bits &= column.enabled->word(block) >> first % block_rows;
            } else {
                const auto which = test.kind == RowTest::Kind::added ? &Stamp::added : &Stamp::changed;
                bits &= column.stamps->newer(block, which, run_.since) >> first % block_rows;
            }
            if (bits == 0) break;
        }
        return bits;
    }

    // The first block from `block` on in which no toggle is wholly off.
    [[nodiscard]] std::uint32_t next_block(const Table& table, std::uint32_t block) const {
        for (const RowTest& test : tests_) {
            if (test.kind != RowTest::Kind::enabled || block == ToggleBits::no_block) continue;
            block = table.find(test.id)->enabled->next_block(block);
        }
        return block;
    }

    [[nodiscard]] static Bits not_built_in(const Table& table, std::uint32_t first, std::uint32_t count) {
        Bits bits = 0;
        for (std::uint32_t row = 0; row < count; ++row)
            bits |= Bits{!is_builtin({table.entities()[first + row]})} << row;
        return bits;
    }

    // Calls `take(table, begin, end)` for each longest run of rows that pass.
    template <class Take>
    bool scan(Take take) {
        const std::span<const TableId> ids = cache_.tables();
        if (!run_.meter->spend(ids.size())) return false;
        if (tests_.empty() && goal().filter.positive()) return scan_whole(ids, take);
        return std::ranges::all_of(ids, [&](TableId id) { return scan_blocks(*run_.storage.tables[id], take); });
    }

    // A long loop pushes the tables' own records out of the cache, so they are loaded a few tables ahead.
    template <class Take>
    bool scan_whole(std::span<const TableId> ids, Take& take) {
        const FlatArray<Table*>& tables = run_.storage.tables;
        const Table* waiting = nullptr;
        for (std::size_t i = 0; i < ids.size(); ++i) {
            if (i + 2 < ids.size()) {
                tables[ids[i + 2]]->prefetch();
                tables[ids[i + 1]]->prefetch_columns();
            }
            const Table* table = tables[ids[i]];
            const Table* ready = table->size() != 0 ? std::exchange(waiting, table) : nullptr;
            if (ready && run_.last_scan == &step_) run_.consumer->expect(*table);
            if (ready && !take(*ready, 0, ready->size())) return false;
        }
        return !waiting || take(*waiting, 0, waiting->size());
    }

    template <class Take>
    bool scan_blocks(const Table& table, Take& take) {
        const std::uint32_t blocks = (table.size() + block_rows - 1) / block_rows;
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
        for (std::uint32_t block = next_block(table, 0); block < blocks; block = next_block(table, block + 1)) {
            const std::uint32_t first = block * block_rows;
            const std::uint32_t count = std::min(block_rows, table.size() - first);
            Bits bits = goal().filter.positive() ? passing(table, first, count) : not_built_in(table, first, count);
            if (!run_.meter->spend(count)) return false;
            while (bits != 0) {
                const auto start = static_cast<std::uint32_t>(std::countr_zero(bits));
                const auto stop = start + static_cast<std::uint32_t>(std::countr_one(bits >> start));
                if (first + start != end) {
                    if (begin != end && !take(table, begin, end)) return false;
                    begin = first + start;
                }
                end = first + stop;
                bits &= ~low_bits(stop);
            }
        }
        return begin == end || take(table, begin, end);
    }

    const std::vector<RowTest>& tests_;
    TableCache cache_;
};

}  // namespace

std::unique_ptr<Node> make_table_node(RunContext& run, const Step& step) {
    return std::make_unique<TableNode>(run, step);
}

}  // namespace kith::detail::engine
