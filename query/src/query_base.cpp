// The public face of a query.
#include "kith/query/query_base.hpp"

#include "expression/parameters.hpp"
#include "query_state.hpp"
#include "resolve/terms.hpp"
#include "run/loop_writes.hpp"
#include "syntax/parse.hpp"

namespace kith {

using detail::engine::Meter;
using detail::engine::QueryState;
using detail::engine::SpareQueries;

namespace {

Result<detail::engine::Variable> find_variable(const detail::engine::Resolved& query, std::string_view variable) {
    const detail::engine::Variable number = query.find(variable);
    if (number == query.variables.size() || (number == detail::engine::this_variable && !query.outer[number])) {
        return detail::engine::no_such("variable", variable, query.shown_names);
    }
    return number;
}

Result<> bind_by_name(QueryState& state, std::string_view variable, Entity entity) {
    const Result<detail::engine::Variable> number = find_variable(state.query(), variable);
    KITH_TRY(number);
    state.bind(*number, entity);
    return {};
}

}  // namespace

QueryBase QueryBase::compile(World& world, Fields fields) {
    detail::State& state = detail::state_of(world);
    const std::shared_ptr<SpareQueries>& spares = SpareQueries::of(state);
    std::atomic<QueryState*>* place = spares->place_for(fields);
    if (QueryState* spare = place ? SpareQueries::take(*place, fields) : nullptr) return QueryBase{spare};
    QueryBase query = world.check(compile(world, detail::syntax::Tree{}, fields, {}));
    query.state_->home = {spares, place, state.storage().schema_version()};
    return query;
}

Result<QueryBase> QueryBase::compile(World& world, std::string_view text, Fields fields, const QueryLimits& limits) {
    Result<detail::syntax::Tree> tree = detail::syntax::parse(text, limits);
    if (!tree) return tree.error();
    return compile(world, std::move(*tree), fields, limits, text);
}

Result<QueryBase> QueryBase::compile(World& world, detail::syntax::Tree tree, Fields fields, const QueryLimits& limits,
                                     std::string_view text) {
    const auto edit = std::ranges::find_if(tree.stages, &detail::syntax::Stage::is_edit);
    if (edit != tree.stages.end()) {
        return detail::syntax::error_at(text, edit->offset, ErrorCode::invalid,
                                        "a query cannot edit the world; run this as an edit");
    }
    detail::State& state = detail::state_of(world);
    Result<detail::engine::Resolved> resolved = detail::engine::resolve(state, std::move(tree), text, fields, limits);
    if (!resolved) return resolved.error();
    return QueryBase{new QueryState{state, std::move(*resolved)}};
}

QueryBase::~QueryBase() {
    if (state_) SpareQueries::put_back(state_);
}

std::size_t QueryBase::count() const {
    Meter meter;
    return static_cast<std::size_t>(std::min<std::uint64_t>(state_->count(meter), SIZE_MAX));
}

Result<std::size_t> QueryBase::try_count(const Budget& budget) const {
    KITH_TRY(check_parameters());
    Meter meter{&budget};
    const std::uint64_t rows = state_->count(meter);
    KITH_TRY(meter.outcome());
    const auto narrowed = static_cast<std::size_t>(rows);
    if (narrowed != rows) return Error{ErrorCode::limit, "the query has more rows than a size_t counts"};
    return narrowed;
}

bool QueryBase::empty() const {
    Meter meter;
    return state_->count(meter, 1) == 0;
}

Entity QueryBase::first() const { return state_->first(); }

bool QueryBase::matches(Entity entity) const { return state_->matches(entity); }

void QueryBase::run(detail::BlockSink sink, detail::RowLayout layout) const { state_->run(sink, layout); }

Result<> QueryBase::try_run(const Budget& budget, detail::BlockSink sink) const {
    KITH_TRY(check_parameters());
    // Long blocks are given in slices, so that the callback's own time counts too.
    constexpr std::size_t slice = 4096;
    Meter meter{&budget};
    state_->run(meter, detail::RowLayout::runs, [&](const detail::Block& block) {
        for (detail::Block part = block; part.begin < block.end && meter.poll(); part.begin = part.end) {
            part.end = std::min(block.end, part.begin + slice);
            sink(part);
        }
    });
    return meter.outcome();
}

Result<> QueryBase::try_each_row(const Budget& budget, FunctionRef<void(Row)> visit) const {
    return try_run(budget, [&](const detail::Block& block) {
        for (std::size_t row = block.begin; row < block.end; ++row) visit({block, row});
    });
}

bool QueryBase::run_first(detail::BlockSink sink) const {
    bool found = false;
    const auto give = [&](const detail::Block& block) {
        const detail::engine::LoopWrites writes{state_->state().storage(), state_->query().typed};
        detail::engine::mark_writes(block, state_->state().storage().now());
        found = true;
        sink(block);
    };
    state_->peek(give, 1);
    return found;
}

detail::QueryBlocks QueryBase::collect(std::size_t rows) const {
    Meter meter;
    return state_->collect(meter, rows);
}

void QueryBase::bind(std::string_view variable, Entity entity) { world().check(try_bind(variable, entity)); }

// To the engine, null is a free variable. The wildcard is never alive.
Result<> QueryBase::try_bind(std::string_view variable, Entity entity) {
    return bind_by_name(*state_, variable, entity ? entity : Any);
}

void QueryBase::bind_each(std::string_view variable, std::span<const Entity> entities) {
    world().check(try_bind_each(variable, entities));
}

Result<> QueryBase::try_bind_each(std::string_view variable, std::span<const Entity> entities) {
    const Result<detail::engine::Variable> number = find_variable(state_->query(), variable);
    KITH_TRY(number);
    return state_->bind_each(*number, entities);
}

void QueryBase::unbind(std::string_view variable) { world().check(bind_by_name(*state_, variable, {})); }

void QueryBase::set_parameter(std::string_view name, const QueryCell& value) {
    world().check(try_set_parameter(name, value));
}

Result<> QueryBase::try_set_parameter(std::string_view name, const QueryCell& value) {
    const detail::engine::Parameters* known = state_->query().parameters.get();
    const std::uint32_t number = known ? known->find(name) : 0;
    if (!known || number == known->list.size()) return detail::engine::no_such("parameter", name, parameters());
    return state_->set_parameter(number, value);
}

Result<> QueryBase::check_parameters() const { return state_->check_parameters(); }

void QueryBase::order_by(Callback<bool(Row, Row)> less) {
    state_->ordering().by_values = {};
    state_->ordering().by_rows = std::move(less);
}

void QueryBase::order_by_value(Entity component, Callback<bool(const void*, const void*)> less) {
    state_->ordering() = {{}, component, std::move(less), state_->ordering().group};
}

void QueryBase::group_by(Entity relation) { state_->ordering().group = relation; }

void QueryBase::limit(std::size_t rows) { state_->set_limit(rows); }

Explanation QueryBase::explain() const { return world().check(try_explain({})); }

Result<Explanation> QueryBase::try_explain(const Budget& budget) const {
    KITH_TRY(check_parameters());
    Meter meter{&budget};
    Explanation explanation = state_->explain(meter);
    KITH_TRY(meter.outcome());
    return explanation;
}

std::string QueryBase::text() const {
    return print(state_->query().tree,
                 [&](Entity entity) { return detail::engine::printed_path(state_->state(), entity); });
}

std::vector<std::string> QueryBase::field_names() const {
    std::vector<std::string> names;
    if (!columns().empty()) return names;
    for (const detail::engine::Term* term : detail::engine::field_terms(state_->query().tree.terms)) {
        names.push_back(
            print(*term, [&](Entity entity) { return detail::engine::printed_path(state_->state(), entity); }));
    }
    return names;
}

std::vector<QueryWarning> QueryBase::warnings() const { return warnings_of(state_->state(), state_->query()); }

const std::vector<std::string>& QueryBase::variables() const { return state_->query().shown_names; }

std::vector<std::string> QueryBase::parameters() const {
    std::vector<std::string> names;
    if (!state_->query().parameters) return names;
    for (const detail::engine::Parameter& parameter : state_->query().parameters->list)
        names.push_back(parameter.name());
    return names;
}

const std::vector<std::string>& QueryBase::columns() const { return state_->query().columns; }

bool QueryBase::has_result() const { return state_->query().result_column.has_value(); }

World& QueryBase::world() const { return state_->state().world(); }

detail::QueryAccess QueryBase::access() const {
    detail::QueryAccess access = access_of(state_->state(), state_->query());
    const detail::engine::Ordering& ordering = std::as_const(*state_).ordering();
    access.ordered |= ordering.any();
    access.ordered_by_depth &= !ordering.any();
    access.reads_any |= static_cast<bool>(ordering.by_rows);
    const Entity key = ordering.component;
    if (ordering.by_values && !std::ranges::binary_search(access.writes, key) &&
        !std::ranges::binary_search(access.reads, key)) {
        access.reads.insert(std::ranges::upper_bound(access.reads, key), key);
    }
    return access;
}

}  // namespace kith
