// Finds the values of typed fields, and hands rows on in blocks.
#include "run/delivery.hpp"

#include <array>

#include "resolve/terms.hpp"
#include "run/graph.hpp"

namespace kith::detail {
namespace engine {
namespace {

// What a tag that is there points to. Empty types have no state to share.
alignas(64) char tag_value;

// `_` as a target stands for the first.
Index target_of(const Storage& storage, const TermSlots& term_slots, Index source, Index id, Index second) {
    return term_slots.pair && second == 0 ? pairs_of(storage, id).target(source) : second;
}

void* value_of(const Plan& plan, std::size_t field, Index source, Index second) {
    const TermSlots& term_slots = plan.typed[field];
    const TypedField& typed = plan.query.typed[field];
    const Storage& storage = plan.state.storage();
    if (source == 0 || (term_slots.probed != 0 && !probe(term_slots, storage.table_of(source)))) return nullptr;
    if (typed.tag) return &tag_value;
    return storage.value(source, typed.type.index, target_of(storage, term_slots, source, typed.type.index, second));
}

const Column& column_of(const Table& table, Index id, Index target) {
    return target != 0 ? *table.pair_column(id, target) : *table.find(id);
}

void mark_column(const Block& block, const Column& column, Tick tick) {
    if (block.contiguous) {
        column.stamps->touch(static_cast<std::uint32_t>(block.begin),
                             static_cast<std::uint32_t>(block.end - block.begin), tick);
        return;
    }
    for (std::size_t row = block.begin; row < block.end; ++row) column.stamps->touch(block.selection[row], 1, tick);
}

void log_rows(const Block& block, WriteLog& log, Index target, std::size_t population) {
    if (block.contiguous)
        return log.append({block.entities + block.begin, block.end - block.begin}, target, population);
    std::array<Index, 256> entities;
    for (std::size_t first = block.begin; first < block.end && !log.has_lapsed(); first += entities.size()) {
        const std::size_t count = std::min(entities.size(), block.end - first);
        for (std::size_t i = 0; i < count; ++i) entities[i] = block.entities[block.selection[first + i]];
        log.append({entities.data(), count}, target, population);
    }
}

// The id of a raw column may have been given another type since the query was made.
std::size_t value_size(const Plan& plan, const TypedField& typed) {
    return typed.native ? typed.size : plan.state.storage().type(typed.type.index)->size();
}

}  // namespace

Index entity_in(const Block& block, const Ref& word, std::size_t row) {
    if (is_variable(word)) return value_in(block, block.plan->variable_slots[word.variable], row);
    return block.plan->state.alive(word.entity) ? word.entity.index : 0;
}

Index source_in(const Block& block, const Pattern& pattern, std::size_t row) {
    if (pattern.source) return entity_in(block, pattern.source, row);
    if (is_singleton(block.plan->state, {}, pattern)) return pattern.first.entity.index;
    return value_in(block, block.plan->subject(), row);
}

bool probe(const TermSlots& term_slots, const Table& table) {
    const auto has = [&](Index id) { return table.find(id) != nullptr; };
    return has(term_slots.probed) && std::ranges::none_of(term_slots.unless, has);
}

Block gathered_block(const Plan& plan, const Index* const* columns, std::size_t size, const FieldData* fields) {
    return {.end = size,
            .fields = fields,
            .subjects = columns[plan.subject()],
            .subject_step = plan.slots[plan.subject()].fixed() ? 0U : 1U,
            .index = &plan.state.storage().entities,
            .plan = &plan,
            .columns = columns};
}

void gather(const Block& block, std::size_t field, void** pointers) {
    const Plan& plan = *block.plan;
    const TermSlots& term_slots = plan.typed[field];
    const TypedField& typed = plan.query.typed[field];
    const Storage& storage = plan.state.storage();
    if (typed.tag && !typed.optional) {
        std::fill_n(pointers, block.end, &tag_value);
        return;
    }
    const IdRecord* record = storage.id(typed.type.index);
    if (record && record->sparse && !typed.tag && !term_slots.pair && !plan.slots[term_slots.source].fixed()) {
        const Index* sources = block.columns[term_slots.source];
        for (std::size_t row = 0; row < block.end; ++row)
            pointers[row] = sources[row] != 0 ? record->sparse->value(sources[row]) : nullptr;
        return;
    }
    if (typed.tag || term_slots.pair || !record || record->layout.sparse || plan.slots[term_slots.source].fixed()) {
        for (std::size_t row = 0; row < block.end; ++row) {
            pointers[row] =
                value_of(plan, field, value_in(block, term_slots.source, row), value_in(block, term_slots.second, row));
        }
        return;
    }
    // Neighbouring rows mostly share a table. An unset source is in none.
    const Index* sources = block.columns[term_slots.source];
    const Table* table = nullptr;
    std::byte* data = nullptr;
    std::size_t stride = 0;
    for (std::size_t row = 0, end = block.end; row < end; ++row) {
        const Location at = storage.locate(sources[row]);
        if (at.table != table) [[unlikely]] {
            table = at.table;
            const bool found = table && (term_slots.probed == 0 || probe(term_slots, *table));
            const Column* column = found ? table->find(typed.type.index) : nullptr;
            data = column ? column->data : nullptr;
            stride = column ? column->stride : 0;
        }
        pointers[row] = data + at.row * stride;
    }
}

FieldData direct_field(const Plan& plan, std::size_t field, const Table* table, const Index* values) {
    const TermSlots& term_slots = plan.typed[field];
    const TypedField& typed = plan.query.typed[field];
    if (typed.tag && !typed.optional) return {&tag_value};
    if (!table) return {value_of(plan, field, values[term_slots.source], values[term_slots.second])};
    if (term_slots.probed != 0 && !probe(term_slots, *table)) return {};
    if (typed.tag) return {&tag_value};
    const Column& column = column_of(*table, typed.type.index, values[term_slots.second]);
    return {column.data, column.stride != 0 ? 1U : 0U};
}

void choose_loop(Block& block, bool in_a_run, bool uniform) {
    const std::vector<TypedField>& typed = block.plan->query.typed;
    std::size_t odd_fields = 0;
    std::uint32_t odd = 0;
    for (std::uint32_t field = 0; field < typed.size(); ++field) {
        const FieldData& values = block.fields[field];
        if (!values.indirect && (values.step == 1 || typed[field].tag || !values.data)) continue;
        ++odd_fields;
        odd = field;
    }
    const bool indirect = odd_fields == 1 && block.fields[odd].indirect;
    block.unit_steps = in_a_run && odd_fields == 0;
    block.odd_is_shared = in_a_run && odd_fields == 1 && (uniform || !indirect);
    block.odd_field = block.odd_is_shared || indirect ? odd : Block::no_field;
}

Block table_block(const Plan& plan, const Table& table, const Index* values, FieldData* fields) {
    for (std::size_t field = 0; field < plan.typed.size(); ++field)
        fields[field] = direct_field(plan, field, plan.typed[field].source == plan.scanned ? &table : nullptr, values);
    const bool scans_subject = plan.subject() == plan.scanned;
    Block block{.fields = fields,
                .contiguous = true,
                .subjects = scans_subject ? table.entities().data() : &values[plan.subject()],
                .subject_step = scans_subject ? 1U : 0U,
                .index = &plan.state.storage().entities,
                .plan = &plan,
                .entities = table.entities().data(),
                .values = values};
    choose_loop(block, true, true);
    return block;
}

bool writes_watched_ids(const Plan& plan) {
    return std::ranges::any_of(plan.query.typed, [&](const TypedField& typed) {
        const IdRecord* record = typed.writes ? plan.state.storage().id(typed.type.index) : nullptr;
        return record && record->marks_writes();
    });
}

void mark_writes(const Block& block, Tick tick) {
    const Plan& plan = *block.plan;
    const Storage& storage = plan.state.storage();
    for (std::size_t field = 0; field < plan.typed.size(); ++field) {
        const TypedField& typed = plan.query.typed[field];
        const IdRecord* record = typed.writes ? storage.id(typed.type.index) : nullptr;
        const FieldData& values = block.fields[field];
        if (!record || !record->marks_writes() || !values.data) continue;
        if (!values.indirect && values.step != 0) {
            const Index second = value_in(block, plan.typed[field].second, block.begin);
            const Index target = target_of(storage, plan.typed[field], block.entities[0], record->id, second);
            if (record->writes) log_rows(block, *record->writes, target, storage.entities.count());
            if (record->watched)
                mark_column(block, column_of(storage.table_of(block.entities[0]), record->id, target), tick);
            continue;
        }
        const TermSlots& term_slots = plan.typed[field];
        for (std::size_t row = block.begin; row < (values.indirect ? block.end : block.begin + 1); ++row) {
            if (values.indirect && !static_cast<void**>(values.data)[row]) continue;
            const Index source = value_in(block, term_slots.source, row);
            const Index second = value_in(block, term_slots.second, row);
            storage.touch(source, *record, target_of(storage, term_slots, source, record->id, second), tick);
        }
    }
}

Streamer::Streamer(const Plan& plan, std::size_t capacity)
    : plan_{plan}, capacity_{capacity}, fields_(plan.typed.size()), values_(plan.slots.size()) {}

void Streamer::start(const BlockSink& sink, std::uint64_t limit, RowLayout layout) {
    // Loading ahead pays only if the values do not stay in the cache, which the size of the last run tells.
    constexpr std::size_t cached_bytes = std::size_t{2} << 20U;
    constexpr std::size_t lead_bytes = std::size_t{16} << 10U;
    std::size_t row_bytes = 0;
    for (const TypedField& field : plan_.query.typed) row_bytes += field.tag ? 0 : std::min(field.size, cache_line);
    lead_ = rows() * row_bytes > cached_bytes ? lead_bytes / row_bytes : 0;
    next_ = nullptr;
    sink_ = &sink;
    layout_ = layout;
    limit_ = left_ = limit;
    run_.entities = nullptr;
}

bool Streamer::deliver(Block& block) {
    if (block.end - block.begin > left_) block.end = block.begin + static_cast<std::size_t>(left_);
    left_ -= block.end - block.begin;
    if (block.end != block.begin) (*sink_)(block);
    return left_ != 0;
}

bool Streamer::take(const Batch& batch) {
    Block block = gathered_block(plan_, batch.columns, batch.size, fields_.data());
    block.cells = batch.cells.data();
    capacity_ = std::max(capacity_, batch.size);  // those of stages are longer
    pointers_.resize(fields_.size() * capacity_);
    for (std::size_t field = 0; field < fields_.size(); ++field) {
        fields_[field] = {.data = static_cast<void*>(&pointers_[field * capacity_]), .indirect = true};
        gather(block, field, &pointers_[field * capacity_]);
    }
    return deliver(block);
}

bool Streamer::take_run(const Batch& outer, std::size_t row, const Table& table, std::uint32_t begin,
                        std::uint32_t end) {
    // The runs of one table and one outer row come in ascending order, and are the same for every outer row.
    if (run_.entities != table.entities().data() || begin < run_.end) enter(outer, row, table);
    run_.begin = begin;
    run_.end = end;
    run_.lead = 0;
    if (const Table* next = std::exchange(next_, nullptr); next && lead_ != 0) look_ahead(*next);
    return deliver(run_);
}

bool Streamer::take_selection(const Batch& outer, std::size_t row, const Table& table,
                              std::span<const std::uint32_t> rows) {
    if (run_.entities != table.entities().data() || rows.front() < run_.end) enter(outer, row, table);
    run_.end = rows.back() + 1;
    Block block = run_;
    block.begin = 0;
    block.end = rows.size();
    block.selection = rows.data();
    block.contiguous = false;
    choose_loop(block, false, false);
    return deliver(block);
}

void Streamer::look_ahead(const Table& next) {
    constexpr std::size_t long_table = std::size_t{1} << 15U;  // makes up for its slow start
    if (run_.end > long_table) return;
    run_.lead = std::min(lead_, run_.end);
    for (std::size_t field = 0; field < fields_.size(); ++field) {
        const Column* column = next.find(plan_.query.typed[field].type.index);
        fields_[field].next = column ? column->data : fields_[field].data;
    }
}

void Streamer::enter(const Batch& outer, std::size_t row, const Table& table) {
    for (Slot slot = 1; slot < values_.size(); ++slot) values_[slot] = outer[slot][row];
    run_ = table_block(plan_, table, values_.data(), fields_.data());
}

}  // namespace engine

std::size_t contiguous_end(const Block& block, std::size_t begin) {
    const engine::Plan& plan = *block.plan;
    for (std::size_t row = begin + 1; row < block.end; ++row) {
        if (block.selection && block.selection[row] != block.selection[row - 1] + 1) return row;
        for (std::size_t field = 0; field < plan.typed.size(); ++field) {
            if (!block.fields[field].indirect) continue;
            const auto* pointers = static_cast<void* const*>(block.fields[field].data);
            const TypedField& typed = plan.query.typed[field];
            const bool alike = typed.tag || !pointers[row - 1];
            if (pointers[row] != at_offset(pointers[row - 1], alike ? 0 : engine::value_size(plan, typed))) return row;
        }
    }
    return block.end;
}

}  // namespace kith::detail
