/* Watches, history, files and deltas. */
#include <stdio.h>

#include "check.h"

static uint64_t checksum_of(const kith_world* world) {
    uint64_t checksum = 0;
    OK(kith_checksum(world, &checksum));
    return checksum;
}

static void a_watch_hears_of_a_write_to_a_column(void) {
    const Fleet fleet = make_fleet(NULL);
    kith_watch* watch = NULL;
    size_t entered = 0;
    size_t left = 0;
    kith_cell cell;
    OK(kith_watch_new(fleet.world, "Health.value < @low", &watch));
    FAILS(INVALID, "@low", kith_watch_poll(watch, NULL, &entered, &left));
    FAILS(UNKNOWN_NAME, "port", kith_watch_bind(watch, "port", fleet.earth));
    OK(kith_watch_set_parameter(watch, "low", &(kith_cell){.kind = KITH_CELL_INTEGER, .integer = 50}));
    OK(kith_watch_poll(watch, NULL, &entered, &left));
    CHECK(entered == 1 && left == 0 && strcmp(kith_watch_name(watch, 0), "this") == 0 && !kith_watch_name(watch, 1));

    kith_query* query = make_query(fleet.world, "[inout] Health");
    const kith_chunk* chunk = NULL;
    void* values = NULL;
    OK(kith_query_begin(query));
    OK(kith_query_next(query, &chunk));
    OK(kith_chunk_column_mut(chunk, 0, sizeof(int32_t), &values, NULL));
    for (size_t row = 0; row < kith_chunk_size(chunk); ++row) ((int32_t*)values)[row] = 100 - ((int32_t*)values)[row];
    FAILS(LOCKED, "iteration", kith_watch_free(watch));
    OK(kith_query_free(query));

    OK(kith_watch_poll(watch, NULL, &entered, &left));
    OK(kith_watch_entered(watch, 0, 0, &cell));
    CHECK(entered == 1 && left == 1 && cell.entity == fleet.moth);
    OK(kith_watch_left(watch, 0, 0, &cell));
    CHECK(cell.entity == fleet.wasp);
    FAILS(ARGUMENT, "rows", kith_watch_left(watch, 1, 0, &cell));

    OK(kith_watch_bind(watch, "this", fleet.wasp));
    OK(kith_watch_poll(watch, NULL, &entered, &left));
    CHECK(entered == 0 && left == 1);
    OK(kith_watch_unbind(watch, "this"));
    OK(kith_watch_poll(watch, NULL, &entered, &left));
    CHECK(entered == 1 && left == 0);
    OK(kith_watch_free(watch));
    free_fleet(fleet);
}

static void misuse_the_history(kith_event* event, void* history) {
    (void)event;
    FAILS(LOCKED, "", kith_history_free(history));
    FAILS(LOCKED, "", kith_history_undo(history, 1));
}

static void undo_brings_back_the_same_handles(void) {
    const Fleet fleet = make_fleet(NULL);
    const kith_history_options options = {.struct_size = sizeof options, .max_steps = 2};
    kith_history* history = NULL;
    size_t undo_steps = 0;
    size_t redo_steps = 0;
    OK(kith_history_new(fleet.world, &options, &history));
    const kith_observer_spec spec = {
        .struct_size = sizeof spec, .id = fleet.ship, .callback = misuse_the_history, .user_data = history};
    OK(kith_observe(fleet.world, &spec, NULL));
    OK(kith_history_commit(history, NULL));
    OK(set_health(&fleet, fleet.wasp, 1));
    OK(kith_history_commit(history, "hit"));
    OK(kith_destroy(fleet.world, fleet.wasp));
    OK(kith_history_commit(history, "sink"));
    FAILS(INVALID, "", kith_history_undo(history, 3));
    OK(kith_history_undo(history, 1));
    CHECK(health_of(&fleet, fleet.wasp) == 1 && kith_target(fleet.world, fleet.wasp, fleet.docked_to) == fleet.earth);
    OK(kith_history_count(history, &undo_steps, &redo_steps));
    CHECK(undo_steps == 1 && redo_steps == 1);
    GIVES("hit", kith_history_undo_name(history, 0, &text));
    GIVES("sink", kith_history_redo_name(history, 0, &text));
    char* name = NULL;
    FAILS(ARGUMENT, "steps", kith_history_undo_name(history, SIZE_MAX, &name));

    OK(kith_history_pause(history));
    OK(set_health(&fleet, fleet.moth, 2));
    OK(kith_history_resume(history));
    OK(kith_history_redo(history, 1));
    CHECK(!kith_alive(fleet.world, fleet.wasp) && health_of(&fleet, fleet.moth) == 2);
    OK(kith_history_free(history));
    free_fleet(fleet);
}

static void a_save_loads_again_and_half_of_one_does_not(void) {
    const Fleet fleet = make_fleet(NULL);
    char* json = NULL;
    OK(kith_save(fleet.world, KITH_FORMAT_JSON, NULL, &json, NULL));
    for (int32_t format = KITH_FORMAT_JSON; format <= KITH_FORMAT_BINARY; ++format) {
        kith_world* copy = NULL;
        char* bytes = NULL;
        size_t size = 0;
        OK(kith_save(fleet.world, format, NULL, &bytes, &size));
        OK(kith_world_new(NULL, &copy));
        const uint64_t empty = checksum_of(copy);
        CHECK(kith_load(copy, bytes, size / 2, NULL, NULL) != KITH_OK && checksum_of(copy) == empty);
        OK(kith_load(copy, bytes, size, NULL, NULL));
        GIVES(json, kith_save(copy, KITH_FORMAT_JSON, NULL, &text, NULL));
        kith_free(bytes);
        OK(kith_world_free(copy));
    }
    kith_free(json);
    FAILS(ARGUMENT, "format", kith_save(fleet.world, 2, NULL, &json, NULL));

    const kith_save_options only_moth = {.struct_size = sizeof only_moth, .only = &fleet.moth, .only_count = 1};
    kith_world* part = NULL;
    OK(kith_world_new(NULL, &part));
    OK(kith_save_file(fleet.world, "c_api_part.kith", &only_moth));
    OK(kith_load_file(part, "c_api_part.kith", NULL, NULL));
    CHECK(kith_lookup(part, "Moth") && !kith_lookup(part, "Wasp") && remove("c_api_part.kith") == 0);
    FAILS(IO, "c_api_part.kith", kith_load_file(part, "c_api_part.kith", NULL, NULL));
    OK(kith_world_free(part));
    free_fleet(fleet);
}

static void a_load_renames_and_reports_what_it_drops(void) {
    const Fleet fleet = make_fleet(NULL);
    const char* old =
        "{\"kith\": 1, \"entities\": [{\"name\": \"Hp\", \"fields\": [{\"name\": \"hp\", \"type\": \"i32\"},"
        "{\"name\": \"luck\", \"type\": \"i32\"}]},"
        "{\"name\": \"Gnat\", \"components\": {\"Hp\": {\"hp\": 4, \"luck\": 1}}}]}";
    const kith_rename renames[] = {{NULL, "Hp", "Health"}, {"Health", "hp", "value"}};
    const kith_load_options options = {.struct_size = sizeof options, .renames = renames, .rename_count = 2};
    char* dropped = NULL;
    OK(kith_load(fleet.world, old, strlen(old), &options, &dropped));
    CHECK(health_of(&fleet, kith_lookup(fleet.world, "Gnat")) == 4 && dropped && strstr(dropped, "luck"));
    kith_free(dropped);
    free_fleet(fleet);
}

static void write_gnat(const char* path, const char* health) {
    FILE* file = fopen(path, "wb");
    CHECK(file);
    fprintf(file, "{\"kith\": 1, \"entities\": [{\"name\": \"Gnat\", \"components\": {\"Health\": %s}}]}", health);
    CHECK(fclose(file) == 0);
}

static void a_file_is_reloaded_and_unloaded(void) {
    const Fleet fleet = make_fleet(NULL);
    const char* path = "c_api_gnat.json";
    kith_file* file = NULL;
    kith_bool reloaded = 0;
    write_gnat(path, "{\"value\": 4}");
    OK(kith_file_open(fleet.world, path, NULL, &file));
    const kith_entity gnat = kith_lookup(fleet.world, "Gnat");
    write_gnat(path, "{\"value\": 400}");
    OK(kith_file_poll(file, &reloaded));
    CHECK(reloaded && health_of(&fleet, gnat) == 400);
    write_gnat(path, "{");
    FAILS(SYNTAX, "", kith_file_reload(file));
    OK(kith_file_unload(file));
    CHECK(!kith_alive(fleet.world, gnat) && remove(path) == 0);
    OK(kith_world_free(fleet.world));
    FAILS(WORLD_FREED, "", kith_file_reload(file));
    OK(kith_file_free(file));
}

static void a_delta_outlives_its_world_and_applies_to_another(void) {
    const Fleet fleet = make_fleet(NULL);
    const Fleet other = make_fleet(NULL);
    kith_recorder* recorder = NULL;
    kith_delta* steps[2] = {NULL, NULL};
    kith_delta* both = NULL;
    kith_delta* difference = NULL;
    OK(kith_recorder_new(fleet.world, &recorder));
    OK(set_health(&fleet, fleet.moth, 1));
    OK(kith_recorder_take(recorder, &steps[0]));
    OK(kith_set_json(fleet.world, fleet.wasp, fleet.label, 0, "{\"text\": \"a name too long to be held in place\"}"));
    OK(kith_recorder_take(recorder, &steps[1]));
    OK(kith_diff(other.world, fleet.world, &difference));
    OK(kith_recorder_free(recorder));
    free_fleet(fleet);
    OK(kith_delta_then(steps[0], steps[1], &both));
    CHECK(!kith_delta_is_empty(both));

    for (int32_t format = KITH_FORMAT_JSON; format <= KITH_FORMAT_BINARY; ++format) {
        char* bytes = NULL;
        size_t size = 0;
        kith_delta* sent = NULL;
        kith_delta* back = NULL;
        OK(kith_delta_save(format == KITH_FORMAT_JSON ? both : difference, format, &bytes, &size));
        CHECK(kith_delta_load(bytes, size / 2, &sent) != KITH_OK && !sent);
        OK(kith_delta_load(bytes, size, &sent));
        OK(kith_delta_apply(sent, other.world));
        CHECK(health_of(&other, other.moth) == 1 && kith_has(other.world, other.wasp, other.label, 0));
        CHECK(kith_delta_apply(sent, other.world) != KITH_OK);
        OK(kith_delta_inverted(sent, &back));
        OK(kith_delta_apply(back, other.world));
        CHECK(health_of(&other, other.moth) == 80);
        kith_free(bytes);
        OK(kith_delta_free(sent));
        OK(kith_delta_free(back));
    }
    OK(kith_delta_free(steps[0]));
    OK(kith_delta_free(steps[1]));
    OK(kith_delta_free(both));
    OK(kith_delta_free(difference));
    free_fleet(other);
}

void test_changes(void) {
    a_watch_hears_of_a_write_to_a_column();
    undo_brings_back_the_same_handles();
    a_save_loads_again_and_half_of_one_does_not();
    a_load_renames_and_reports_what_it_drops();
    a_file_is_reloaded_and_unloaded();
    a_delta_outlives_its_world_and_applies_to_another();
}
