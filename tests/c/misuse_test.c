/* Null arguments, dead entities, wrong sizes, and handles that are freed in the wrong order. */
#include "check.h"

#define REFUSED(call) FAILS(ARGUMENT, "is null", call)

static void every_function_takes_a_null_handle(void) {
    REFUSED(kith_world_new(NULL, NULL));
    OK(kith_world_free(NULL));
    REFUSED(kith_world_validate(NULL));
    REFUSED(kith_spawn(NULL, NULL));
    REFUSED(kith_entity_at(NULL, NULL, NULL));
    REFUSED(kith_destroy(NULL, 0));
    REFUSED(kith_clone(NULL, 0, 0, NULL));
    CHECK(!kith_alive(NULL, 0));
    REFUSED(kith_entities(NULL, NULL, 0, NULL));
    CHECK(!kith_lookup(NULL, NULL));
    CHECK(!kith_child(NULL, 0, NULL));
    REFUSED(kith_set_name(NULL, 0, NULL));
    REFUSED(kith_name(NULL, 0, NULL));
    REFUSED(kith_path(NULL, 0, NULL));
    REFUSED(kith_add(NULL, 0, 0, 0));
    REFUSED(kith_remove(NULL, 0, 0, 0));
    CHECK(!kith_has(NULL, 0, 0, 0));
    CHECK(!kith_owns(NULL, 0, 0, 0));
    REFUSED(kith_ids(NULL, 0, NULL, NULL, 0, NULL));
    REFUSED(kith_toggle(NULL, 0, 0, 0));
    CHECK(!kith_enabled(NULL, 0, 0));
    REFUSED(kith_relate(NULL, 0, 0, 0));
    CHECK(!kith_target(NULL, 0, 0));
    REFUSED(kith_targets(NULL, 0, 0, NULL, 0, NULL));
    REFUSED(kith_sources(NULL, 0, 0, NULL, 0, NULL));
    REFUSED(kith_set_order(NULL, 0, 0, NULL, 0));
    REFUSED(kith_define_struct(NULL, NULL, NULL, 0, 0, NULL));
    REFUSED(kith_define_enum(NULL, NULL, NULL, 0, NULL, 0, NULL));
    REFUSED(kith_define_alias(NULL, NULL, NULL, NULL));
    CHECK(!kith_type_of(NULL, 0, 0));
    REFUSED(kith_type_describe(NULL, NULL));
    REFUSED(kith_type_field(NULL, 0, NULL, NULL, NULL));
    REFUSED(kith_type_constant(NULL, 0, NULL, NULL));
    REFUSED(kith_set(NULL, 0, 0, 0, NULL, 0));
    REFUSED(kith_get(NULL, 0, 0, 0, NULL, 0));
    REFUSED(kith_get_pointer(NULL, 0, 0, 0, 0, NULL));
    REFUSED(kith_get_mut(NULL, 0, 0, 0, 0, NULL));
    REFUSED(kith_set_json(NULL, 0, 0, 0, NULL));
    REFUSED(kith_get_json(NULL, 0, 0, 0, NULL));
    REFUSED(kith_entity_json(NULL, 0, NULL));
    REFUSED(kith_value_json(NULL, NULL, NULL, NULL));
    REFUSED(kith_value_cell(NULL, NULL, NULL));
    REFUSED(kith_prefab(NULL, NULL, NULL));
    REFUSED(kith_instantiate(NULL, 0, NULL));
    REFUSED(kith_edit_prefabs(NULL, NULL, NULL));
    REFUSED(kith_revert(NULL, 0, 0, 0, NULL));
    REFUSED(kith_observe(NULL, NULL, NULL));
    REFUSED(kith_unobserve(NULL, 0));
    REFUSED(kith_emit(NULL, 0, 0, NULL, 0, 0));
    REFUSED(kith_load_file(NULL, NULL, NULL, NULL));
    REFUSED(kith_load(NULL, NULL, 0, NULL, NULL));
    REFUSED(kith_save_file(NULL, NULL, NULL));
    REFUSED(kith_save(NULL, 0, NULL, NULL, NULL));
    REFUSED(kith_checksum(NULL, NULL));
    REFUSED(kith_diff(NULL, NULL, NULL));
    kith_free(NULL);
    kith_error_position(NULL, NULL);
}

static void so_does_every_function_of_the_other_handles(void) {
    REFUSED(kith_query_new(NULL, NULL, NULL));
    REFUSED(kith_query_new_edit(NULL, NULL, NULL));
    OK(kith_query_free(NULL));
    REFUSED(kith_query_set_parameter(NULL, NULL, NULL));
    REFUSED(kith_query_bind(NULL, NULL, 0));
    REFUSED(kith_query_unbind(NULL, NULL));
    CHECK(!kith_query_name(NULL, 0, 0));
    REFUSED(kith_query_count(NULL, NULL, NULL));
    REFUSED(kith_query_json(NULL, NULL, NULL));
    REFUSED(kith_query_explain(NULL, NULL, NULL));
    REFUSED(kith_query_apply(NULL, NULL, NULL));
    REFUSED(kith_query_begin(NULL));
    REFUSED(kith_query_next(NULL, NULL));
    REFUSED(kith_query_end(NULL));
    REFUSED(kith_query_each(NULL, NULL, NULL, NULL));
    CHECK(!kith_chunk_size(NULL));
    CHECK(!kith_chunk_entity(NULL, 0));
    REFUSED(kith_chunk_entities(NULL, NULL, 0, NULL));
    REFUSED(kith_chunk_variable(NULL, 0, NULL, NULL));
    REFUSED(kith_chunk_field(NULL, 0, 0, NULL, NULL, NULL));
    REFUSED(kith_chunk_cell(NULL, 0, 0, NULL));
    CHECK(!kith_chunk_type(NULL, 0));
    REFUSED(kith_chunk_column(NULL, 0, 0, NULL, NULL));
    REFUSED(kith_chunk_column_mut(NULL, 0, 0, NULL, NULL));
    REFUSED(kith_commands_new(NULL, NULL));
    OK(kith_commands_free(NULL));
    REFUSED(kith_commands_spawn(NULL, NULL));
    REFUSED(kith_commands_destroy(NULL, 0));
    REFUSED(kith_commands_set_name(NULL, 0, NULL));
    REFUSED(kith_commands_add(NULL, 0, 0, 0));
    REFUSED(kith_commands_remove(NULL, 0, 0, 0));
    REFUSED(kith_commands_toggle(NULL, 0, 0, 0));
    REFUSED(kith_commands_set(NULL, 0, 0, 0, NULL, 0));
    REFUSED(kith_commands_set_json(NULL, 0, 0, 0, NULL));
    REFUSED(kith_commands_clear(NULL));
    REFUSED(kith_commands_flush(NULL, NULL));
    REFUSED(kith_watch_new(NULL, NULL, NULL));
    OK(kith_watch_free(NULL));
    REFUSED(kith_watch_set_parameter(NULL, NULL, NULL));
    REFUSED(kith_watch_bind(NULL, NULL, 0));
    REFUSED(kith_watch_unbind(NULL, NULL));
    CHECK(!kith_watch_name(NULL, 0));
    REFUSED(kith_watch_poll(NULL, NULL, NULL, NULL));
    REFUSED(kith_watch_entered(NULL, 0, 0, NULL));
    REFUSED(kith_watch_left(NULL, 0, 0, NULL));
    REFUSED(kith_index_new(NULL, NULL, NULL));
    REFUSED(kith_index_new_spatial(NULL, NULL, NULL));
    OK(kith_index_free(NULL));
    REFUSED(kith_index_find_range(NULL, NULL, NULL, NULL, 0, NULL));
    REFUSED(kith_index_within(NULL, 0, 0, 0, 0, NULL, 0, NULL));
    REFUSED(kith_index_nearest(NULL, 0, 0, 0, NULL, 0, NULL));
    REFUSED(kith_file_open(NULL, NULL, NULL, NULL));
    OK(kith_file_free(NULL));
    REFUSED(kith_file_reload(NULL));
    REFUSED(kith_file_poll(NULL, NULL));
    REFUSED(kith_file_unload(NULL));
    REFUSED(kith_history_new(NULL, NULL, NULL));
    OK(kith_history_free(NULL));
    REFUSED(kith_history_commit(NULL, NULL));
    REFUSED(kith_history_undo(NULL, 0));
    REFUSED(kith_history_redo(NULL, 0));
    REFUSED(kith_history_pause(NULL));
    REFUSED(kith_history_resume(NULL));
    REFUSED(kith_history_count(NULL, NULL, NULL));
    REFUSED(kith_history_undo_name(NULL, 0, NULL));
    REFUSED(kith_history_redo_name(NULL, 0, NULL));
    REFUSED(kith_recorder_new(NULL, NULL));
    OK(kith_recorder_free(NULL));
    REFUSED(kith_recorder_take(NULL, NULL));
    OK(kith_delta_free(NULL));
    CHECK(!kith_delta_is_empty(NULL));
    REFUSED(kith_delta_apply(NULL, NULL));
    REFUSED(kith_delta_inverted(NULL, NULL));
    REFUSED(kith_delta_then(NULL, NULL, NULL));
    REFUSED(kith_delta_save(NULL, 0, NULL, NULL));
    REFUSED(kith_delta_load(NULL, 0, NULL));
}

static void other_null_arguments_are_named(void) {
    const Fleet fleet = make_fleet(NULL);
    kith_world* world = fleet.world;
    kith_query* query = make_query(world, "Ship");
    kith_query* other = query;
    const kith_field_spec unnamed = {NULL, "u8", 0};
    FAILS(ARGUMENT, "'path'", kith_entity_at(world, NULL, NULL));
    FAILS(ARGUMENT, "'path'", kith_path(world, fleet.wasp, NULL));
    FAILS(ARGUMENT, "'name'", kith_set_name(world, fleet.wasp, NULL));
    FAILS(ARGUMENT, "'entities'", kith_entities(world, NULL, 1, NULL));
    FAILS(ARGUMENT, "'sources'", kith_set_order(world, fleet.earth, fleet.docked_to, NULL, 1));
    FAILS(ARGUMENT, "'fields'", kith_define_struct(world, "T", NULL, 1, 0, NULL));
    FAILS(ARGUMENT, "'name'", kith_define_struct(world, "T", &unnamed, 1, 0, NULL));
    FAILS(ARGUMENT, "'value'", kith_set(world, fleet.wasp, fleet.health, 0, NULL, 4));
    FAILS(ARGUMENT, "'value'", kith_get(world, fleet.wasp, fleet.health, 0, NULL, 4));
    FAILS(ARGUMENT, "'json'", kith_set_json(world, fleet.wasp, fleet.health, 0, NULL));
    FAILS(ARGUMENT, "'payload'", kith_emit(world, fleet.wasp, fleet.health, NULL, 4, 0));
    FAILS(ARGUMENT, "'edit'", kith_edit_prefabs(world, NULL, NULL));
    FAILS(ARGUMENT, "'bytes'", kith_load(world, NULL, 1, NULL, NULL));
    FAILS(ARGUMENT, "'spec'", kith_observe(world, NULL, NULL));
    FAILS(ARGUMENT, "'visit'", kith_query_each(query, NULL, NULL, NULL));
    FAILS(ARGUMENT, "'value'", kith_query_set_parameter(query, "low", NULL));
    FAILS(ARGUMENT, "'text'", kith_query_new(world, NULL, &other));
    CHECK(!other && !kith_lookup(world, NULL));
    OK(kith_query_free(query));
    free_fleet(fleet);
}

/* Puts a handle that is not alive in each place of each edit. */
static void refuse_everywhere(const Fleet* fleet, kith_entity bad) {
    kith_world* world = fleet->world;
    int32_t value = 0;
    char* text = NULL;
    CHECK(!kith_alive(world, bad) && !kith_has(world, bad, fleet->ship, 0) && !kith_type_of(world, bad, 0));
    CHECK(!kith_target(world, bad, bad) && !kith_enabled(world, bad, bad));
    const kith_status statuses[] = {kith_destroy(world, bad),
                                    kith_clone(world, bad, 1, NULL),
                                    kith_instantiate(world, bad, NULL),
                                    kith_set_name(world, bad, "Ghost"),
                                    kith_name(world, bad, &text),
                                    kith_entity_json(world, bad, &text),
                                    kith_ids(world, bad, NULL, NULL, 0, NULL),
                                    kith_add(world, bad, fleet->ship, 0),
                                    kith_add(world, fleet->wasp, bad, 0),
                                    kith_remove(world, bad, fleet->ship, 0),
                                    kith_toggle(world, fleet->wasp, bad, 1),
                                    kith_relate(world, fleet->wasp, bad, fleet->earth),
                                    kith_relate(world, fleet->wasp, fleet->docked_to, bad),
                                    kith_sources(world, bad, fleet->docked_to, NULL, 0, NULL),
                                    kith_set_order(world, fleet->earth, fleet->docked_to, &bad, 1),
                                    kith_set(world, bad, fleet->health, 0, &value, 4),
                                    kith_set(world, fleet->wasp, bad, 0, &value, 4),
                                    kith_get(world, bad, fleet->health, 0, &value, 4),
                                    kith_get_mut(world, bad, fleet->health, 0, 4, NULL),
                                    kith_set_json(world, bad, fleet->health, 0, "{}"),
                                    kith_revert(world, bad, fleet->health, 0, NULL),
                                    kith_emit(world, fleet->wasp, bad, NULL, 0, 0)};
    for (size_t i = 0; i < COUNT_OF(statuses); ++i) {
        CHECK(statuses[i] == KITH_ERROR_DEAD_ENTITY || statuses[i] == KITH_ERROR_INVALID);
    }

    kith_commands* commands = NULL;
    kith_flush_report report = {.struct_size = sizeof report};
    OK(kith_commands_new(world, &commands));
    OK(kith_commands_destroy(commands, bad));
    OK(kith_commands_add(commands, bad, fleet->ship, 0));
    OK(kith_commands_add(commands, fleet->wasp, bad, 0));
    OK(kith_commands_set(commands, bad, fleet->health, 0, &value, 4));
    kith_commands_flush(commands, &report);
    CHECK(report.dropped + report.refused == 4);
    OK(kith_commands_free(commands));
}

static void a_handle_that_is_not_alive_changes_nothing(void) {
    const Fleet fleet = make_fleet(NULL);
    uint64_t before = 0;
    uint64_t after = 0;
    OK(kith_destroy(fleet.world, fleet.moth));
    OK(kith_spawn(fleet.world, NULL)); /* in the same slot */
    OK(kith_checksum(fleet.world, &before));
    const kith_entity handles[] = {0, fleet.moth, KITH_ANY, UINT64_MAX, UINT64_C(1) << 32, 123456789};
    for (size_t i = 0; i < COUNT_OF(handles); ++i) refuse_everywhere(&fleet, handles[i]);
    OK(kith_checksum(fleet.world, &after));
    CHECK(before == after);
    free_fleet(fleet);
}

static void bytes_must_fit_their_type(void) {
    const Fleet fleet = make_fleet(NULL);
    kith_world* world = fleet.world;
    char bytes[64] = {0};
    kith_type_info info = {.struct_size = sizeof info};
    kith_entity team = 0;
    void* own = bytes;
    OK(kith_type_describe(kith_type_of(world, fleet.label, 0), &info));
    FAILS(TYPE_MISMATCH, "'Health' takes 4 bytes, not 8", kith_set(world, fleet.wasp, fleet.health, 0, bytes, 8));
    FAILS(TYPE_MISMATCH, "not 2", kith_get(world, fleet.wasp, fleet.health, 0, bytes, 2));
    FAILS(TYPE_MISMATCH, "no data", kith_set(world, fleet.wasp, fleet.ship, 0, bytes, 0));
    FAILS(TYPE_MISMATCH, "JSON", kith_set(world, fleet.wasp, fleet.label, 0, bytes, info.size));
    FAILS(TYPE_MISMATCH, "no cell", kith_value_cell(kith_type_of(world, fleet.position, 0), bytes, NULL));
    OK(kith_define_alias(world, "Team", "u16", &team));
    OK(kith_add(world, team, KITH_SHARED, 0));
    OK(kith_set(world, fleet.wasp, team, 0, bytes + 1, 2));
    FAILS(CONSTRAINT, "Shared", kith_get_mut(world, fleet.wasp, team, 0, 2, &own));
    CHECK(!own);
    free_fleet(fleet);
}

static void a_newer_struct_is_taken_unless_it_sets_an_unknown_field(void) {
    struct {
        kith_world_options known;
        uint64_t later;
    } options = {{0}, 0};
    kith_world* world = NULL;
    FAILS(ARGUMENT, "struct_size", kith_world_new(&options.known, &world));
    options.known.struct_size = sizeof options;
    OK(kith_world_new(&options.known, &world));
    OK(kith_world_free(world));
    options.later = 1;
    FAILS(ARGUMENT, "does not have", kith_world_new(&options.known, &world));
}

static void a_long_message_is_cut_between_characters(void) {
    const Fleet fleet = make_fleet(NULL);
    char name[3001] = {0};
    for (size_t i = 0; i < 3000; i += 2) memcpy(name + i, "\xC3\xA9", 2);
    FAILS(UNKNOWN_NAME, "unknown type", kith_define_alias(fleet.world, "T", name, NULL));
    const size_t length = strlen(kith_error_message());
    CHECK(length < 2048 && kith_error_message()[length - 1] == '\xA9');
    free_fleet(fleet);
}

static void handles_outlive_their_world(void) {
    const Fleet fleet = make_fleet(NULL);
    kith_query* query = make_query(fleet.world, "[inout] Health");
    const kith_chunk* chunk = NULL;
    kith_commands* commands = NULL;
    kith_watch* watch = NULL;
    kith_index* index = NULL;
    kith_history* history = NULL;
    kith_recorder* recorder = NULL;
    kith_delta* delta = NULL;
    OK(kith_commands_new(fleet.world, &commands));
    OK(kith_commands_set_json(commands, fleet.wasp, fleet.label, 0, "{\"text\": \"too long to be held in place\"}"));
    OK(kith_watch_new(fleet.world, "Health.value > 1", &watch));
    OK(kith_watch_poll(watch, NULL, NULL, NULL));
    OK(kith_index_new(fleet.world, "Health.value", &index));
    OK(kith_history_new(fleet.world, NULL, &history));
    OK(kith_recorder_new(fleet.world, &recorder));
    OK(kith_query_begin(query));
    OK(kith_query_next(query, &chunk));
    OK(kith_world_free(fleet.world));

    CHECK(kith_chunk_size(chunk) == 0 && !kith_query_name(query, KITH_NAMES_OF_FIELDS, 0));
    FAILS(WORLD_FREED, "freed", kith_query_next(query, &chunk));
    FAILS(WORLD_FREED, "freed", kith_query_count(query, NULL, NULL));
    FAILS(WORLD_FREED, "freed", kith_commands_spawn(commands, NULL));
    FAILS(WORLD_FREED, "freed", kith_commands_flush(commands, NULL));
    FAILS(WORLD_FREED, "freed", kith_watch_entered(watch, 0, 0, NULL));
    FAILS(WORLD_FREED, "freed", kith_index_find_range(index, NULL, NULL, NULL, 0, NULL));
    FAILS(WORLD_FREED, "freed", kith_history_undo(history, 1));
    FAILS(WORLD_FREED, "freed", kith_recorder_take(recorder, &delta));
    OK(kith_query_free(query));
    OK(kith_commands_free(commands));
    OK(kith_watch_free(watch));
    OK(kith_index_free(index));
    OK(kith_history_free(history));
    OK(kith_recorder_free(recorder));
}

void test_misuse(void) {
    every_function_takes_a_null_handle();
    so_does_every_function_of_the_other_handles();
    other_null_arguments_are_named();
    a_handle_that_is_not_alive_changes_nothing();
    bytes_must_fit_their_type();
    a_newer_struct_is_taken_unless_it_sets_an_unknown_field();
    a_long_message_is_cut_between_characters();
    handles_outlive_their_world();
}
