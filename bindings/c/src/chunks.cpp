// Reads the rows and columns of a chunk.
#include "queries.hpp"
#include "values.hpp"

namespace kith::detail::c_api {
namespace {

const Chunk& to_chunk(const kith_chunk* chunk) {
    if (!required(chunk, "chunk")->rows) refuse(KITH_ERROR_INVALID, "the run that gave this chunk has ended");
    return *chunk->rows;
}

Row row_of(const kith_chunk* chunk, std::size_t row) {
    const Chunk& rows = to_chunk(chunk);
    check_index(row, rows.size(), "rows");
    return rows[row];
}

// Refuses a column that the caller would misread.
RawColumn checked_column(const kith_chunk* chunk, std::size_t field, std::size_t size, bool takes_stride) {
    const Chunk& rows = to_chunk(chunk);
    check_index(field, rows[0].field_count(), "fields");
    const RawColumn column = rows.column(field);
    if (!column.type) {
        refuse(KITH_ERROR_TYPE_MISMATCH, "field " + std::to_string(field) + " of the query, '" +
                                             chunk->query->get().names[KITH_NAMES_OF_FIELDS][field] +
                                             "', has no column of data");
    }
    check_size(chunk->query->owner().world, *column.type, size);
    if (column && column.stride == 0 && rows.size() > 1 && !takes_stride) {
        refuse(KITH_ERROR_ARGUMENT, "the rows share one value of field " + std::to_string(field) + ": take 'stride'");
    }
    return column;
}

}  // namespace
}  // namespace kith::detail::c_api

using namespace kith;
using namespace kith::detail::c_api;

size_t kith_chunk_size(const kith_chunk* chunk) {
    return answer([&] { return to_chunk(chunk).size(); });
}

kith_entity kith_chunk_entity(const kith_chunk* chunk, size_t row) {
    return answer([&] { return row_of(chunk, row).entity().bits(); });
}

kith_status kith_chunk_entities(const kith_chunk* chunk, kith_entity* entities, size_t capacity, size_t* count) {
    zero(count);
    return guard([&] {
        const Chunk& rows = to_chunk(chunk);
        const std::span<kith_entity> room = to_span(entities, std::min(capacity, rows.size()), "entities");
        for (std::size_t row = 0; row < room.size(); ++row) room[row] = rows[row].entity().bits();
        output(count, rows.size());
    });
}

kith_status kith_chunk_variable(const kith_chunk* chunk, size_t row, const char* variable, kith_entity* entity) {
    zero(entity);
    return guard([&] { output(entity, row_of(chunk, row).var(required(variable, "variable")).bits()); });
}

kith_status kith_chunk_field(const kith_chunk* chunk, size_t row, size_t field, kith_entity* id, kith_entity* target,
                             kith_entity* source) {
    zero(id, target, source);
    return guard([&] {
        const Row read = row_of(chunk, row);
        check_index(field, read.field_count(), "fields");
        const QueryField found = read.field(field);
        output(id, found.id.first.bits());
        output(target, found.id.second.bits());
        output(source, found.source.bits());
    });
}

kith_status kith_chunk_cell(const kith_chunk* chunk, size_t row, size_t index, kith_cell* cell) {
    zero(cell);
    return guard([&] {
        const Row read = row_of(chunk, row);
        check_index(index, chunk->query->get().names[KITH_NAMES_OF_CELLS].size(), "cells");
        output(cell, from_cell(read.cell(index)));
    });
}

const kith_type* kith_chunk_type(const kith_chunk* chunk, size_t field) {
    return answer([&] { return from_type(to_chunk(chunk).column(field).type); });
}

kith_status kith_chunk_column(const kith_chunk* chunk, size_t field, size_t size, const void** values, size_t* stride) {
    zero(values, stride);
    return guard([&] {
        const RawColumn column = checked_column(chunk, field, size, stride != nullptr);
        output(values, column.data);
        output(stride, column.stride);
    });
}

kith_status kith_chunk_column_mut(const kith_chunk* chunk, size_t field, size_t size, void** values, size_t* stride) {
    zero(values, stride);
    return guard([&] {
        checked_column(chunk, field, size, stride != nullptr);
        const MutableRawColumn column = must(chunk->rows->try_column_mut(field));
        output(values, column.data);
        output(stride, column.stride);
    });
}
