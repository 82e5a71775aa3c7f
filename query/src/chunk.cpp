// Finds the raw columns of a chunk among the fields of its block.
#include <optional>

#include "kith/query/row.hpp"
#include "run/delivery.hpp"

namespace kith {
namespace detail::engine {
namespace {

// A typed field's values, from one row of the block on.
MutableRawColumn raw_column_of(const Block& block, std::size_t field, std::size_t row) {
    const Plan& plan = *block.plan;
    const Entity id = plan.query.typed[field].type;
    const Type* type = plan.state.alive(id) ? plan.state.storage().type(id.index) : nullptr;
    if (!type || plan.query.typed[field].tag) return {};
    const FieldData& values = block.fields[field];
    if (values.indirect) {
        void* first = static_cast<void**>(values.data)[row];
        return {type, first, first ? type->size() : 0};
    }
    const std::size_t stride = values.step * type->size();
    return {type, at_offset(values.data, block.table_row(row) * stride), stride};
}

// The typed field of a row's field. Of the alternatives of `||`, it is the first that the row has, if it has any.
std::optional<std::size_t> typed_field_shown_in(const Block& block, std::size_t shown, std::size_t row) {
    std::optional<std::size_t> found;
    for (std::size_t field = 0; field < block.plan->typed.size(); ++field) {
        if (block.plan->typed[field].shown_in != shown) continue;
        if (raw_column_of(block, field, row)) return field;
        found = found.value_or(field);
    }
    return found;
}

Result<std::size_t> typed_field_with(const Block& block, Id id) {
    const Plan& plan = *block.plan;
    for (std::size_t field = 0; field < plan.typed.size(); ++field) {
        if (plan.query.typed[field].type != id.first) continue;
        const TermSlots& term = plan.typed[field];
        const bool never_matches = term.source == 0;  // an optional term that names a dead entity
        if (never_matches) return field;
        if (term.pair != id.is_pair()) continue;
        if (!term.pair || id.second == Any) return field;
        const bool has_one_target = term.second != 0 && plan.slots[term.second].fixed();
        if (has_one_target && plan.state.handle(value_in(block, term.second, block.begin)) == id.second) return field;
    }
    const std::string first = printed_path(plan.state, id.first);
    const std::string name = id.is_pair() ? '(' + first + ", " + printed_path(plan.state, id.second) + ')' : first;
    return Error{ErrorCode::invalid, "the query has no column for '" + name +
                                         "': that takes a term with data, and RawColumns among the field types"};
}

Result<MutableRawColumn> writable_column_of(const Block& block, std::size_t field, std::size_t row) {
    const TypedField& typed = block.plan->query.typed[field];
    if (typed.writes) return raw_column_of(block, field, row);
    return Error{ErrorCode::constraint, "the query only reads '" + printed_path(block.plan->state, typed.type) +
                                            (typed.native ? "': its field is const" : "': mark its term [inout]")};
}

RawColumn read_only(MutableRawColumn column) { return {column.type, column.data, column.stride}; }

}  // namespace
}  // namespace detail::engine

using detail::engine::raw_column_of, detail::engine::read_only, detail::engine::typed_field_shown_in,
    detail::engine::typed_field_with, detail::engine::writable_column_of;

RawColumn Chunk::column(std::size_t field) const {
    const std::optional<std::size_t> typed = typed_field_shown_in(*block_, field, begin_);
    return typed ? read_only(raw_column_of(*block_, *typed, begin_)) : RawColumn{};
}

RawColumn Chunk::column(Id id) const {
    return read_only(raw_column_of(*block_, block_->plan->state.world().check(typed_field_with(*block_, id)), begin_));
}

MutableRawColumn Chunk::column_mut(std::size_t field) const {
    return block_->plan->state.world().check(try_column_mut(field));
}

MutableRawColumn Chunk::column_mut(Id id) const { return block_->plan->state.world().check(try_column_mut(id)); }

Result<MutableRawColumn> Chunk::try_column_mut(std::size_t field) const {
    const std::optional<std::size_t> typed = typed_field_shown_in(*block_, field, begin_);
    if (!typed) return Error{ErrorCode::invalid, "field " + std::to_string(field) + " of the query has no column"};
    return writable_column_of(*block_, *typed, begin_);
}

Result<MutableRawColumn> Chunk::try_column_mut(Id id) const {
    const Result<std::size_t> typed = typed_field_with(*block_, id);
    KITH_TRY(typed);
    return writable_column_of(*block_, *typed, begin_);
}

}  // namespace kith
