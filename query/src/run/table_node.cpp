// Scans the tables that pass a filter, or tests the table of each row's entity.
#include <array>
#include <bit>

#include "index/shortlister.hpp"
#include "run/node.hpp"
#include "run/range_test.hpp"
#include "run/table_cache.hpp"

namespace kith::detail::engine {
namespace {

Bits low_bits(std::uint32_t count) { return count == block_rows ? ~Bits{0} : (Bits{1} << count) - 1; }

class TableNode final : public Node {
public:
    TableNode(RunContext& run, const Step& step)
        : Node{run, step}, tests_{step_.filter().rows}, cache_{run.storage, step_.filter()} {
        for (const RowTest& test : tests_) {
            if (test.kind == RowTest::Kind::range) ranges_.emplace_back(test);
        }
    }

    void begin() override {
        cache_.refresh();
        entered_ = nullptr;
        rows_in_tables_.reset();
    }

    bool push(const Batch& in) override {
        if (step_.op == Op::in_table) return test(in);
        if (run_.last_scan != &step_) {
            return expand(in, [&](std::size_t row, Out& out) {
                const auto take = [&](const Table& table, std::uint32_t begin, std::uint32_t end) {
                    return out.all(table.entities().subspan(begin, end - begin));
                };
                return make_shortlist(in, row) ? scan_shortlist(take) : scan(take);
            });
        }
        const bool selects = !tests_.empty() && run_.consumer->takes_selections();
        for (std::size_t row = 0; row < in.size; ++row) {
            const auto take = [&](const Table& table, std::uint32_t begin, std::uint32_t end) {
                rows += end - begin;
                return run_.meter->spend(end - begin) && run_.consumer->take_run(in, row, table, begin, end);
            };
            const auto take_selection = [&](const Table& table, std::span<const std::uint32_t> selected) {
                rows += selected.size();
                return run_.meter->spend(selected.size()) && run_.consumer->take_selection(in, row, table, selected);
            };
            if (make_shortlist(in, row)) {
                if (!scan_shortlist(take)) return false;
            } else if (!(selects ? scan_selecting(take, take_selection) : scan(take))) {
                return false;
            }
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
    Bits passing(const Table& table, std::uint32_t first, std::uint32_t count) {
        if (std::exchange(entered_, &table) != &table) {
            tested_columns_.clear();
            for (const RowTest& test : tests_) tested_columns_.push_back(table.find(test.id));
        }
        Bits bits = low_bits(count);
        const std::uint32_t block = first / block_rows;
        const RangeTest* range = ranges_.data();
        for (std::size_t i = 0; i < tests_.size() && bits != 0; ++i) {
            const Column& column = *tested_columns_[i];
            const RowTest::Kind kind = tests_[i].kind;
            if (kind == RowTest::Kind::range) {
                bits &= range++->passing(column, first, count);
            } else if (kind == RowTest::Kind::enabled) {
                bits &= column.enabled->word(block) >> first % block_rows;
            } else {
                const auto which = kind == RowTest::Kind::added ? &Stamp::added : &Stamp::changed;
                bits &= column.stamps->newer(block, which, run_.since) >> first % block_rows;
            }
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

    // Calls `visit(first, count, bits)` for each block of rows of which some pass.
    template <class Visit>
    bool each_block(const Table& table, Visit visit) {
        const std::uint32_t blocks = (table.size() + block_rows - 1) / block_rows;
        const bool positive = step_.filter().positive();
        for (std::uint32_t block = next_block(table, 0); block < blocks; block = next_block(table, block + 1)) {
            const std::uint32_t first = block * block_rows;
            const std::uint32_t count = std::min(block_rows, table.size() - first);
            const Bits bits = positive ? passing(table, first, count) : not_built_in(table, first, count);
            if (!run_.meter->spend(count) || (bits != 0 && !visit(first, count, bits))) return false;
        }
        return true;
    }

    // Asks an index which entities can pass, and puts those whose tables do in the order of a scan. False if it is
    // better to scan.
    KITH_INLINE bool make_shortlist(const Batch& in, std::size_t row) {
        return shortlister_.has_index() && ask_index(in, row);
    }

    bool ask_index(const Batch& in, std::size_t row) {
        const auto found = shortlister_.find(in, row, [&] { return rows_in_tables(); });
        if (!found) return false;
        run_.meter->spend(found->size());
        shortlist_.clear();
        for (const Index entity : *found) {
            if (cache_.passes(run_.storage.table_id_of(entity))) shortlist_.push_back(run_.storage.locate(entity));
        }
        if (shortlist_.size() < 2) return true;
        std::ranges::sort(shortlist_, [](Location a, Location b) {
            return a.table != b.table ? visited_before(*a.table, *b.table) : a.row < b.row;
        });
        return true;
    }

    std::size_t rows_in_tables() {
        if (rows_in_tables_) return *rows_in_tables_;
        std::size_t sum = 0;
        for (const TableId id : cache_.tables()) sum += run_.storage.tables[id]->size();
        return rows_in_tables_.emplace(sum);
    }

    // As `scan`. A row that is listed twice is taken once.
    template <class Take>
    bool scan_shortlist(Take& take) {
        const Table* table = nullptr;
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
        for (const Location at : shortlist_) {
            if (!tests_.empty() && passing(*at.table, at.row, 1) == 0) continue;
            if (at.table != table || at.row > end) {
                if (table && !take(*table, begin, end)) return false;
                table = at.table;
                begin = at.row;
            }
            end = at.row + 1;
        }
        return !table || take(*table, begin, end);
    }

    // Calls `take(table, begin, end)` for each longest run of rows that pass.
    template <class Take>
    bool scan(Take take) {
        const std::span<const TableId> ids = cache_.tables();
        if (!run_.meter->spend(ids.size())) return false;
        if (tests_.empty() && step_.filter().positive()) return scan_whole(ids, take);
        return std::ranges::all_of(ids, [&](TableId id) { return scan_runs(*run_.storage.tables[id], take); });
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
    bool scan_runs(const Table& table, Take& take) {
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
        const bool going = each_block(table, [&](std::uint32_t first, std::uint32_t /*count*/, Bits bits) {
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
            return true;
        });
        return going && (begin == end || take(table, begin, end));
    }

    // As `scan`, but only blocks that pass whole make runs. The rows of the others are listed, a few hundred at a time,
    // since a run of one or two rows costs more to hand on than to visit.
    template <class Take, class TakeSelection>
    bool scan_selecting(Take take, TakeSelection take_selection) {
        const std::span<const TableId> ids = cache_.tables();
        if (!run_.meter->spend(ids.size())) return false;
        std::array<std::uint32_t, 5 * block_rows> selected;  // NOLINT(*-member-init): only `size` of them are read
        return std::ranges::all_of(ids, [&](TableId id) {
            const Table& table = *run_.storage.tables[id];
            // Either a run or a selection is waiting, never both.
            std::uint32_t begin = 0;
            std::uint32_t end = 0;
            std::size_t size = 0;
            const auto hand_on = [&] {
                if (size != 0) return take_selection(table, {selected.data(), std::exchange(size, 0)});
                return begin == end || take(table, std::exchange(begin, end), end);
            };
            const auto add = [&](std::uint32_t first, std::uint32_t count, Bits bits) {
                if (bits == low_bits(count)) {
                    if (size != 0 || first != end) {
                        if (!hand_on()) return false;
                        begin = first;
                    }
                    end = first + count;
                    return true;
                }
                if ((begin != end || size + block_rows > selected.size()) && !hand_on()) return false;
                for (; bits != 0; bits &= bits - 1)
                    selected[size++] = first + static_cast<std::uint32_t>(std::countr_zero(bits));
                return true;
            };
            return each_block(table, add) && hand_on();
        });
    }

    const std::vector<RowTest>& tests_;
    std::vector<RangeTest> ranges_;  // for those of the tests that are ranges
    TableCache cache_;
    const Table* entered_ = nullptr;
    std::vector<const Column*> tested_columns_;  // of that table, for each test

    Shortlister shortlister_{run_, step_};
    std::vector<Location> shortlist_;
    std::optional<std::size_t> rows_in_tables_;
};

}  // namespace

std::unique_ptr<Node> make_table_node(RunContext& run, const Step& step) {
    return std::make_unique<TableNode>(run, step);
}

}  // namespace kith::detail::engine
