/* Queries, their chunks, and indexes. */
#include "check.h"

static const kith_chunk* next_chunk(kith_query* query) {
    const kith_chunk* chunk = NULL;
    OK(kith_query_next(query, &chunk));
    return chunk;
}

static void a_loop_writes_columns_of_every_storage_kind(void) {
    const kith_entity traits[] = {0, KITH_SPARSE, KITH_CAN_TOGGLE};
    for (size_t i = 0; i < COUNT_OF(traits); ++i) {
        const Fleet fleet = make_fleet(NULL);
        const float heat = 3;
        kith_entity component = 0;
        OK(kith_define_alias(fleet.world, "Heat", "f32", &component));
        if (traits[i]) OK(kith_add(fleet.world, component, traits[i], 0));
        OK(kith_set(fleet.world, fleet.wasp, component, 0, &heat, sizeof heat));
        OK(kith_add(fleet.world, fleet.moth, component, 0));

        kith_query* query = make_query(fleet.world, "Ship, [inout] Heat, Position");
        OK(kith_query_begin(query));
        for (const kith_chunk* chunk = next_chunk(query); chunk; chunk = next_chunk(query)) {
            void* heats = NULL;
            const void* positions = NULL;
            OK(kith_chunk_column_mut(chunk, 1, sizeof(float), &heats, NULL));
            OK(kith_chunk_column(chunk, 2, sizeof(Position), &positions, NULL));
            for (size_t row = 0; row < kith_chunk_size(chunk); ++row) {
                ((float*)heats)[row] += ((const Position*)positions)[row].x;
            }
        }
        GIVES("4", kith_get_json(fleet.world, fleet.wasp, component, 0, &text));
        GIVES("30", kith_get_json(fleet.world, fleet.moth, component, 0, &text));
        OK(kith_destroy(fleet.world, fleet.wasp)); /* the last chunk ended the run */
        OK(kith_query_free(query));
        free_fleet(fleet);
    }
}

static void a_column_that_would_be_misread_is_refused(void) {
    const Fleet fleet = make_fleet(NULL);
    OK(set_health(&fleet, fleet.earth, 99));
    kith_query* query = make_query(fleet.world, "Ship, Position, Health(Sol.Earth), ?Label");
    const void* values = NULL;
    void* own = NULL;
    size_t stride = 1;
    kith_type_info label = {.struct_size = sizeof label};
    OK(kith_query_begin(query));
    const kith_chunk* chunk = next_chunk(query);
    CHECK(kith_chunk_size(chunk) == 2 && !kith_chunk_type(chunk, 0));
    FAILS(TYPE_MISMATCH, "'Ship'", kith_chunk_column(chunk, 0, 1, &values, NULL));
    FAILS(TYPE_MISMATCH, "8 bytes, not 4", kith_chunk_column(chunk, 1, 4, &values, NULL));
    FAILS(CONSTRAINT, "[inout]", kith_chunk_column_mut(chunk, 1, 8, &own, NULL));
    FAILS(ARGUMENT, "stride", kith_chunk_column(chunk, 2, 4, &values, NULL));
    FAILS(ARGUMENT, "fields", kith_chunk_column(chunk, 4, 4, &values, NULL));
    FAILS(ARGUMENT, "rows", kith_chunk_variable(chunk, 2, "this", NULL));
    FAILS(UNKNOWN_NAME, "port", kith_chunk_variable(chunk, 0, "port", NULL));
    FAILS(ARGUMENT, "cells", kith_chunk_cell(chunk, 0, 0, NULL));
    OK(kith_chunk_column(chunk, 2, 4, &values, &stride));
    CHECK(stride == 0 && *(const int32_t*)values == 99);
    OK(kith_type_describe(kith_chunk_type(chunk, 3), &label));
    OK(kith_chunk_column(chunk, 3, label.size, &values, NULL));
    CHECK(!values);
    OK(kith_query_end(query));
    FAILS(INVALID, "ended", kith_chunk_column(chunk, 1, 8, &values, NULL));
    CHECK(kith_chunk_size(chunk) == 0 && !next_chunk(query));
    OK(kith_query_free(query));
    free_fleet(fleet);
}

static void parameters_and_variables_choose_the_rows(void) {
    const Fleet fleet = make_fleet(NULL);
    kith_query* query = make_query(fleet.world, "(DockedTo, $port), Health.value < @low");
    size_t rows = 0;
    CHECK(strcmp(kith_query_name(query, KITH_NAMES_OF_PARAMETERS, 0), "low") == 0);
    CHECK(strcmp(kith_query_name(query, KITH_NAMES_OF_VARIABLES, 1), "port") == 0);
    CHECK(!kith_query_name(query, KITH_NAMES_OF_VARIABLES, 2) && !kith_query_name(query, -1, 0));
    FAILS(INVALID, "@low", kith_query_begin(query));
    FAILS(UNKNOWN_NAME, "high", kith_query_set_parameter(query, "high", &(kith_cell){.kind = KITH_CELL_NULL}));
    FAILS(ARGUMENT, "99", kith_query_set_parameter(query, "low", &(kith_cell){.kind = 99}));
    FAILS(TYPE_MISMATCH, "",
          kith_query_set_parameter(query, "low", &(kith_cell){.kind = KITH_CELL_STRING, .string = "ten"}));
    OK(kith_query_set_parameter(query, "low", &(kith_cell){.kind = KITH_CELL_REAL, .real = 10.5}));

    kith_entity found[3] = {0};
    OK(kith_query_begin(query));
    const kith_chunk* chunk = next_chunk(query);
    OK(kith_chunk_entities(chunk, found, 3, &rows));
    CHECK(rows == 1 && found[0] == fleet.wasp && kith_chunk_entity(chunk, 0) == fleet.wasp);
    OK(kith_chunk_variable(chunk, 0, "port", found));
    CHECK(found[0] == fleet.earth);
    OK(kith_chunk_field(chunk, 0, 0, &found[0], &found[1], &found[2]));
    CHECK(found[0] == fleet.docked_to && found[1] == fleet.earth && found[2] == fleet.wasp);
    CHECK(!next_chunk(query));

    OK(kith_query_bind(query, "port", fleet.moth));
    GIVES("{\"count\":0,\"rows\":[]}", kith_query_json(query, NULL, &text));
    FAILS(UNKNOWN_NAME, "dock", kith_query_unbind(query, "dock"));
    OK(kith_query_unbind(query, "port"));
    OK(kith_query_count(query, NULL, &rows));
    CHECK(rows == 1);
    char* plan = NULL;
    OK(kith_query_explain(query, NULL, &plan));
    CHECK(strstr(plan, "DockedTo"));
    kith_free(plan);
    OK(kith_query_free(query));
    free_fleet(fleet);
}

static void stages_give_cells(void) {
    const Fleet fleet = make_fleet(NULL);
    kith_query* query =
        make_query(fleet.world, "Health, Position |> sort Health.value |> select $this, name($this) as n, Position.y");
    kith_cell cells[3];
    CHECK(strcmp(kith_query_name(query, KITH_NAMES_OF_CELLS, 1), "n") == 0);
    OK(kith_query_begin(query));
    const kith_chunk* chunk = next_chunk(query);
    for (size_t i = 0; i < 3; ++i) OK(kith_chunk_cell(chunk, 0, i, &cells[i]));
    CHECK(cells[0].kind == KITH_CELL_ENTITY && cells[0].entity == fleet.wasp);
    CHECK(cells[1].kind == KITH_CELL_STRING && is_string(cells[1], "Wasp"));
    CHECK(cells[2].kind == KITH_CELL_REAL && cells[2].real == 2);
    OK(kith_query_free(query));
    free_fleet(fleet);
}

static void wrong_text_gives_its_place(void) {
    const Fleet fleet = make_fleet(NULL);
    kith_query* query = NULL;
    size_t line = 0;
    size_t column = 0;
    FAILS(UNKNOWN_NAME, "Helth", kith_query_new(fleet.world, "Ship,\n  Helth", &query));
    kith_error_position(&line, &column);
    CHECK(!query && line == 2 && column == 3);
    FAILS(SYNTAX, "", kith_query_new(fleet.world, "Ship | Health", &query));
    FAILS(INVALID, "edit", kith_query_new(fleet.world, "Ship |> delete", &query));
    free_fleet(fleet);
}

typedef struct Visit {
    kith_world* world;
    kith_query* query;
    size_t rows;
    kith_bool goes_on;
} Visit;

static kith_bool visit_chunk(const kith_chunk* chunk, void* user_data) {
    Visit* visit = user_data;
    visit->rows += kith_chunk_size(chunk);
    FAILS(LOCKED, "iteration", kith_destroy(visit->world, kith_chunk_entity(chunk, 0)));
    FAILS(LOCKED, "callback", kith_world_free(visit->world));
    FAILS(LOCKED, "in use", kith_query_free(visit->query));
    FAILS(LOCKED, "in use", kith_query_begin(visit->query));
    FAILS(LOCKED, "in use", kith_query_end(visit->query));
    CHECK(count_rows(visit->world, "(DockedTo, *)") == 1);
    return visit->goes_on;
}

static void a_callback_can_stop_a_run_and_so_can_a_budget(void) {
    const Fleet fleet = make_fleet(NULL);
    for (int i = 0; i < 298; ++i) OK(kith_clone(fleet.world, fleet.moth, 0, NULL));
    Visit visit = {fleet.world, make_query(fleet.world, "Ship, Ship($other)"), 0, 1};
    OK(kith_query_each(visit.query, NULL, visit_chunk, &visit));
    CHECK(visit.rows == 90000);

    size_t pulled = 0;
    OK(kith_query_begin(visit.query));
    for (const kith_chunk* chunk = next_chunk(visit.query); chunk; chunk = next_chunk(visit.query)) {
        pulled += kith_chunk_size(chunk);
    }
    CHECK(pulled == 90000);

    const kith_run_options budget = {.struct_size = sizeof budget, .steps = 1000};
    FAILS(LIMIT, "budget", kith_query_each(visit.query, &budget, visit_chunk, &visit));
    visit.rows = 0;
    visit.goes_on = 0;
    OK(kith_query_each(visit.query, NULL, visit_chunk, &visit));
    CHECK(visit.rows > 0 && visit.rows <= 300);
    OK(kith_query_free(visit.query));
    free_fleet(fleet);
}

static void an_edit_by_query_is_made_wholly_or_not_at_all(void) {
    const Fleet fleet = make_fleet(NULL);
    kith_query* edit = NULL;
    size_t rows = 0;
    OK(kith_query_new_edit(fleet.world, "Ship, Health |> set Health.value = Health.value * @by", &edit));
    OK(kith_query_set_parameter(edit, "by", &(kith_cell){.kind = KITH_CELL_INTEGER, .integer = 100000000}));
    FAILS(TYPE_MISMATCH, "", kith_query_apply(edit, NULL, &rows));
    OK(kith_query_set_parameter(edit, "by", &(kith_cell){.kind = KITH_CELL_UNSIGNED, .integer = 2}));
    OK(kith_query_apply(edit, NULL, &rows));
    CHECK(rows == 2 && health_of(&fleet, fleet.wasp) == 20 && health_of(&fleet, fleet.moth) == 160);
    FAILS(INVALID, "kith_query_apply", kith_query_begin(edit));
    OK(kith_query_free(edit));
    free_fleet(fleet);
}

static void indexes_find_by_value_and_by_place(void) {
    const Fleet fleet = make_fleet(NULL);
    const kith_cell fifty = {.kind = KITH_CELL_INTEGER, .integer = 50};
    kith_index* by_health = NULL;
    kith_index* by_place = NULL;
    kith_entity found[2] = {0};
    size_t count = 0;
    FAILS(UNKNOWN_NAME, "size", kith_index_new(fleet.world, "Health.size", &by_health));
    OK(kith_index_new(fleet.world, "Health.value", &by_health));
    OK(kith_index_new_spatial(fleet.world, "Position", &by_place));
    OK(set_health(&fleet, fleet.wasp, 90));
    OK(kith_index_find_range(by_health, &fifty, NULL, found, 2, &count));
    CHECK(count == 2 && found[0] == fleet.moth && found[1] == fleet.wasp);
    OK(kith_index_within(by_place, 0, 0, 0, 3, found, 2, &count));
    CHECK(count == 1 && found[0] == fleet.wasp);
    OK(kith_index_nearest(by_place, 25, 25, 0, found, 1, &count));
    CHECK(count == 1 && found[0] == fleet.moth);
    FAILS(INVALID, "not spatial", kith_index_within(by_health, 0, 0, 0, 3, found, 2, &count));
    FAILS(TYPE_MISMATCH, "Health.value",
          kith_index_find_range(by_health, &(kith_cell){.kind = KITH_CELL_STRING, .string = "x"}, NULL, found, 2,
                                &count));
    OK(kith_index_free(by_health));
    OK(kith_index_free(by_place));
    free_fleet(fleet);
}

void test_queries(void) {
    a_loop_writes_columns_of_every_storage_kind();
    a_column_that_would_be_misread_is_refused();
    parameters_and_variables_choose_the_rows();
    stages_give_cells();
    wrong_text_gives_its_place();
    a_callback_can_stop_a_run_and_so_can_a_budget();
    an_edit_by_query_is_made_wholly_or_not_at_all();
    indexes_find_by_value_and_by_place();
}
