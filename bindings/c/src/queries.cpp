// Makes queries, and runs them.
#include "queries.hpp"

#include "kith/serialization/json.hpp"

namespace kith::detail::c_api {
namespace {

template <class Kind>
kith_status make_query(kith_world* world, const char* text, kith_query** query) {
    return guard([&] {
        kith_query*& made = owned_output(query, "query");
        World& asked = to_world(world);
        world->check_not_ending();
        CompiledQuery compiled{must(Kind::make(asked, required(text, "text")))};
        const QueryBase& base = compiled.base();
        compiled.names = {base.field_names(), base.variables(), base.columns(), base.parameters()};
        made = new kith_query{*world, std::move(compiled)};
    });
}

// Calls `work(CompiledQuery&)` on a query that has no run.
template <class Work>
kith_status use_query(kith_query* query, Work work) {
    return guard([&] {
        if (required(query, "query")->run) refuse(KITH_ERROR_LOCKED, "the query is running: call kith_query_end first");
        query->use(work);
    });
}

const ColumnQuery& with_chunks(const CompiledQuery& compiled) {
    if (const auto* query = std::get_if<ColumnQuery>(&compiled.query)) return *query;
    refuse(KITH_ERROR_INVALID, "an edit has no chunks: call kith_query_apply");
}

// Moves on to the next chunk, or says that there is none.
bool advance(kith_query& query) {
    OpenRun& run = *query.run;
    while (run.next_chunk == query.part.size()) {
        if (run.next_part == run.blocks.size()) return false;
        query.part.clear();
        run.next_chunk = 0;
        ColumnQuery::each_chunk_in(run.blocks, run.next_part++, [&](Chunk chunk) { query.part.push_back(chunk); });
    }
    query.chunk.rows = query.part[run.next_chunk++];
    return true;
}

}  // namespace
}  // namespace kith::detail::c_api

using namespace kith;
using namespace kith::detail::c_api;

kith_status kith_query_new(kith_world* world, const char* text, kith_query** query) {
    return make_query<ColumnQuery>(world, text, query);
}

kith_status kith_query_new_edit(kith_world* world, const char* text, kith_query** query) {
    return make_query<EditQuery>(world, text, query);
}

kith_status kith_query_free(kith_query* query) { return free_child(query); }

kith_status kith_query_set_parameter(kith_query* query, const char* name, const kith_cell* value) {
    return use_query(query, [&](CompiledQuery& compiled) {
        must(compiled.base().try_set_parameter(required(name, "name"), to_cell(*required(value, "value"))));
    });
}

kith_status kith_query_bind(kith_query* query, const char* variable, kith_entity entity) {
    return use_query(query, [&](CompiledQuery& compiled) {
        must(compiled.base().try_bind(required(variable, "variable"), to_entity(entity)));
    });
}

kith_status kith_query_unbind(kith_query* query, const char* variable) {
    return use_query(query, [&](CompiledQuery& compiled) { compiled.base().unbind(required(variable, "variable")); });
}

const char* kith_query_name(const kith_query* query, int32_t names, size_t index) {
    return answer([&] {
        const auto& lists = required(query, "query")->get().names;
        check_index(static_cast<std::size_t>(names), lists.size(), "kinds of name");
        return name_at(lists[names], index);
    });
}

// ---- Whole answers ----

kith_status kith_query_count(kith_query* query, const kith_run_options* options, size_t* rows) {
    zero(rows);
    return use_query(
        query, [&](CompiledQuery& compiled) { output(rows, must(compiled.base().try_count(to_budget(options)))); });
}

kith_status kith_query_json(kith_query* query, const kith_run_options* options, char** json) {
    zero(json);
    return use_query(query, [&](CompiledQuery& compiled) {
        char*& text = owned_output(json, "json");
        text = copy_text(must(query_to_json(compiled.base(), to_budget(options))));
    });
}

kith_status kith_query_explain(kith_query* query, const kith_run_options* options, char** plan) {
    zero(plan);
    return use_query(query, [&](CompiledQuery& compiled) {
        char*& text = owned_output(plan, "plan");
        text = copy_text(must(compiled.base().try_explain(to_budget(options))).text());
    });
}

kith_status kith_query_apply(kith_query* query, const kith_run_options* options, size_t* rows) {
    zero(rows);
    return use_query(query, [&](CompiledQuery& compiled) {
        const auto* edits = std::get_if<EditQuery>(&compiled.query);
        if (!edits) refuse(KITH_ERROR_INVALID, "the query has no edits: make it with kith_query_new_edit");
        output(rows, must(edits->apply(to_budget(options))));
    });
}

// ---- Chunks ----

kith_status kith_query_begin(kith_query* query) {
    constexpr std::size_t rows_in_a_part = std::size_t{1} << 16U;
    return use_query(query, [&](CompiledQuery& compiled) {
        query->run.emplace(query->owner(), with_chunks(compiled).collect(rows_in_a_part));
    });
}

kith_status kith_query_next(kith_query* query, const kith_chunk** chunk) {
    zero(chunk);
    return guard([&] {
        required(query, "query")->check_idle();
        detail::OnFailure ending{[&] { query->end_run(); }};
        required(chunk, "chunk");
        static_cast<void>(query->owner());
        if (!query->run || !advance(*query)) return;
        *chunk = &query->chunk;
        ending.succeed();
    });
}

kith_status kith_query_end(kith_query* query) {
    return guard([&] {
        required(query, "query")->check_idle();
        query->end_run();
    });
}

kith_status kith_query_each(kith_query* query, const kith_run_options* options, kith_chunk_function visit,
                            void* user_data) {
    return use_query(query, [&](CompiledQuery& compiled) {
        required(visit, "visit");
        kith_world& owner = query->owner();
        bool goes_on = true;
        Budget budget = to_budget(options);
        budget.cancel = [&] { return !goes_on; };
        const detail::AtExit at_end{[&] { query->chunk.rows.reset(); }};
        const Result<> outcome = with_chunks(compiled).try_each_chunk(budget, [&](Chunk chunk) {
            query->chunk.rows = chunk;
            goes_on = goes_on && owner.call_back([&] { return visit(&query->chunk, user_data); }) != 0;
        });
        if (goes_on) must(outcome);
    });
}
