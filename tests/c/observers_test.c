/* Commands and observers. */
#include "check.h"

static void commands_wait_for_the_end_of_a_run(void) {
    const Fleet fleet = make_fleet(NULL);
    kith_world* world = fleet.world;
    kith_query* query = make_query(world, "Ship");
    kith_commands* commands = NULL;
    kith_flush_report report = {.struct_size = sizeof report};
    kith_entity stand_in = 0;
    const int32_t health = 3;
    OK(kith_commands_new(world, &commands));
    OK(kith_commands_destroy(commands, fleet.earth));
    OK(kith_commands_clear(commands));
    OK(kith_query_begin(query));
    FAILS(LOCKED, "iteration", kith_spawn(world, NULL));
    FAILS(LOCKED, "running", kith_query_bind(query, "this", fleet.wasp));
    OK(set_health(&fleet, fleet.moth, 81)); /* which is not structural */
    OK(kith_commands_spawn(commands, &stand_in));
    OK(kith_commands_set_name(commands, stand_in, "Wreck"));
    OK(kith_commands_set(commands, stand_in, fleet.health, 0, &health, sizeof health));
    OK(kith_commands_set_json(commands, stand_in, fleet.label, 0, "{\"text\": \"what is left of the good ship\"}"));
    OK(kith_commands_set_json(commands, fleet.moth, fleet.position, 0, "{\"x\": 0}"));
    OK(kith_commands_toggle(commands, fleet.moth, fleet.ship, 0));
    OK(kith_commands_add(commands, fleet.moth, fleet.docked_to, stand_in));
    OK(kith_commands_remove(commands, fleet.moth, fleet.ship, 0));
    OK(kith_commands_destroy(commands, fleet.wasp));
    OK(kith_commands_add(commands, fleet.wasp, fleet.ship, 0));
    FAILS(TYPE_MISMATCH, "not 2", kith_commands_set(commands, stand_in, fleet.health, 0, &health, 2));
    FAILS(SYNTAX, "", kith_commands_set_json(commands, stand_in, fleet.label, 0, "{"));
    FAILS(LOCKED, "", kith_commands_flush(commands, &report));
    OK(kith_query_free(query));

    FAILS(CONSTRAINT, "CanToggle", kith_commands_flush(commands, &report));
    CHECK(report.applied == 8 && report.refused == 1 && report.dropped == 1 && report.spawned_count == 1);
    const kith_entity wreck = report.spawned[0];
    CHECK(kith_lookup(world, "Wreck") == wreck && kith_target(world, fleet.moth, fleet.docked_to) == wreck);
    CHECK(health_of(&fleet, wreck) == 3 && kith_alive(world, fleet.earth) && count_rows(world, "Ship") == 0);
    GIVES("{\"rank\":0,\"text\":\"what is left of the good ship\"}",
          kith_get_json(world, wreck, fleet.label, 0, &text));
    GIVES("{\"x\":0,\"y\":40}", kith_get_json(world, fleet.moth, fleet.position, 0, &text));
    OK(kith_commands_free(commands));
    free_fleet(fleet);
}

/* The user data of these observers. */
typedef struct Listener {
    const Fleet* fleet;
    kith_observer self;
    kith_event last;
    kith_query* query;
    int calls;
    int frees;
} Listener;

static void note_event(kith_event* event, void* user_data) {
    Listener* listener = user_data;
    listener->last = *event;
    ++listener->calls;
}

static void note_free(void* user_data) {
    Listener* listener = user_data;
    ++listener->frees;
    FAILS(LOCKED, "", kith_spawn(listener->fleet->world, NULL));
    FAILS(LOCKED, "", kith_world_free(listener->fleet->world));
}

static kith_status start_listening(Listener* listener, kith_observer_spec spec) {
    spec.struct_size = sizeof spec;
    spec.user_data = listener;
    spec.free_user_data = note_free;
    return kith_observe(listener->fleet->world, &spec, &listener->self);
}

static void destroy_the_dead(kith_event* event, void* user_data) {
    note_event(event, user_data);
    CHECK(event->size == sizeof(int32_t) && event->type == kith_type_of(event->world, event->id, 0));
    FAILS(LOCKED, "observer", kith_destroy(event->world, event->entity));
    FAILS(LOCKED, "callback", kith_world_free(event->world));
    FAILS(INVALID, "belong", kith_commands_free(event->commands));
    FAILS(INVALID, "belong", kith_commands_flush(event->commands, NULL));
    FAILS(INVALID, "belong", kith_commands_clear(event->commands));
    if (*(const int32_t*)event->value <= 0) OK(kith_commands_destroy(event->commands, event->entity));
}

static void an_observer_edits_through_its_commands(void) {
    const Fleet fleet = make_fleet(NULL);
    Listener listener = {.fleet = &fleet};
    OK(start_listening(&listener, (kith_observer_spec){
                                      .trigger = KITH_TRIGGER_SET, .id = fleet.health, .callback = destroy_the_dead}));
    OK(set_health(&fleet, fleet.moth, 1));
    OK(set_health(&fleet, fleet.wasp, 0));
    CHECK(listener.calls == 2 && kith_alive(fleet.world, fleet.moth) && !kith_alive(fleet.world, fleet.wasp));
    FAILS(INVALID, "returned", kith_commands_destroy(listener.last.commands, fleet.moth));
    OK(kith_unobserve(fleet.world, listener.self));
    OK(kith_unobserve(fleet.world, listener.self));
    OK(set_health(&fleet, fleet.moth, 0));
    CHECK(listener.calls == 2 && listener.frees == 1);
    free_fleet(fleet);
}

static void end_itself(kith_event* event, void* user_data) {
    Listener* listener = user_data;
    note_event(event, user_data);
    OK(kith_unobserve(event->world, listener->self));
    CHECK(listener->frees == 0);
}

static void read_at_the_end(kith_event* event, void* user_data) {
    Listener* listener = user_data;
    kith_query* query = NULL;
    note_event(event, user_data);
    CHECK(health_of(listener->fleet, event->entity) == *(const int32_t*)event->value);
    OK(kith_commands_set_json(event->commands, event->entity, listener->fleet->label, 0, "{}"));
    FAILS(WORLD_FREED, "being freed", kith_query_new(event->world, "Ship", &query));
    FAILS(LOCKED, "", kith_world_free(event->world));
}

static void user_data_is_freed_once_unless_the_observer_is_refused(void) {
    const Fleet fleet = make_fleet(NULL);
    Listener once = {.fleet = &fleet};
    Listener last = {.fleet = &fleet};
    Listener refused = {.fleet = &fleet};
    OK(start_listening(&once, (kith_observer_spec){.id = fleet.docked_to, .target = KITH_ANY, .callback = end_itself}));
    OK(start_listening(
        &last, (kith_observer_spec){.trigger = KITH_TRIGGER_REMOVE, .id = fleet.health, .callback = read_at_the_end}));
    FAILS(DEAD_ENTITY, "", start_listening(&refused, (kith_observer_spec){.callback = note_event}));
    FAILS(ARGUMENT, "callback", start_listening(&refused, (kith_observer_spec){.id = fleet.ship}));
    FAILS(ARGUMENT, "trigger", start_listening(&refused, (kith_observer_spec){.trigger = 6, .callback = note_event}));
    OK(kith_relate(fleet.world, fleet.moth, fleet.docked_to, fleet.earth));
    OK(kith_relate(fleet.world, fleet.moth, fleet.docked_to, fleet.wasp));
    CHECK(once.calls == 1 && once.frees == 1 && once.last.target == fleet.earth && !once.last.value);
    free_fleet(fleet);
    CHECK(once.frees == 1 && last.calls == 2 && last.frees == 1 && refused.frees == 0);
}

static void stop_here(kith_event* event, void* user_data) {
    note_event(event, user_data);
    event->stop = *(const int32_t*)event->value == 15;
}

static void an_event_travels_until_it_is_stopped(void) {
    const Fleet fleet = make_fleet(NULL);
    Listener listener = {.fleet = &fleet};
    const int32_t payloads[] = {1, 15};
    OK(start_listening(&listener,
                       (kith_observer_spec){.trigger = KITH_TRIGGER_EVENT, .id = fleet.health, .callback = stop_here}));
    OK(kith_emit(fleet.world, fleet.wasp, fleet.health, &payloads[0], 4, fleet.docked_to));
    CHECK(listener.calls == 2 && listener.last.entity == fleet.earth && listener.last.origin == fleet.wasp);
    OK(kith_emit(fleet.world, fleet.wasp, fleet.health, &payloads[1], 4, fleet.docked_to));
    CHECK(listener.calls == 3);
    OK(kith_emit(fleet.world, fleet.wasp, fleet.ship, NULL, 0, 0));
    FAILS(TYPE_MISMATCH, "not 0", kith_emit(fleet.world, fleet.wasp, fleet.health, NULL, 0, 0));
    FAILS(DEAD_ENTITY, "", kith_emit(fleet.world, 0, fleet.ship, NULL, 0, 0));
    free_fleet(fleet);
}

static void entities_enter_and_leave_a_query(void) {
    const Fleet fleet = make_fleet(NULL);
    Listener entering = {.fleet = &fleet};
    Listener leaving = {.fleet = &fleet};
    kith_observer_spec spec = {
        .trigger = KITH_TRIGGER_ENTER, .query = "Ship, Health.value < 20", .callback = note_event};
    OK(start_listening(&entering, spec));
    spec.trigger = KITH_TRIGGER_LEAVE;
    OK(start_listening(&leaving, spec));
    OK(set_health(&fleet, fleet.moth, 5));
    OK(set_health(&fleet, fleet.wasp, 50));
    CHECK(entering.calls == 1 && entering.last.entity == fleet.moth && entering.last.trigger == KITH_TRIGGER_ENTER);
    CHECK(leaving.calls == 1 && leaving.last.entity == fleet.wasp);
    OK(kith_unobserve(fleet.world, entering.self));
    CHECK(entering.frees == 1);
    free_fleet(fleet);
    CHECK(leaving.frees == 1);
}

static void leave_a_run_open(kith_event* event, void* user_data) {
    const Listener* listener = user_data;
    OK(kith_query_begin(listener->query));
    OK(kith_commands_add(event->commands, listener->fleet->earth, listener->fleet->ship, 0));
}

static void a_run_that_an_observer_leaves_open_is_ended(void) {
    const Fleet fleet = make_fleet(NULL);
    Listener listener = {.fleet = &fleet, .query = make_query(fleet.world, "Health")};
    const kith_chunk* chunk = NULL;
    OK(start_listening(
        &listener,
        (kith_observer_spec){.trigger = KITH_TRIGGER_REMOVE, .id = fleet.health, .callback = leave_a_run_open}));
    OK(kith_destroy(fleet.world, fleet.wasp));
    OK(kith_query_next(listener.query, &chunk));
    CHECK(!chunk && kith_has(fleet.world, fleet.earth, fleet.ship, 0));
    OK(kith_unobserve(fleet.world, listener.self));
    OK(kith_query_free(listener.query));
    free_fleet(fleet);
}

static void close_a_cycle(kith_event* event, void* user_data) {
    note_event(event, user_data);
    OK(kith_commands_add(event->commands, event->entity, KITH_CHILD_OF, event->entity));
}

/* In C++ this goes to the error handler. The edit by query is refused, and wakes the observer as it is taken back. */
static void a_refused_command_of_an_observer_is_the_result_of_the_edit(void) {
    const Fleet fleet = make_fleet(NULL);
    Listener listener = {.fleet = &fleet};
    kith_query* edit = NULL;
    OK(start_listening(
        &listener, (kith_observer_spec){.trigger = KITH_TRIGGER_SET, .id = fleet.health, .callback = close_a_cycle}));
    FAILS(CYCLE, "Wasp", set_health(&fleet, fleet.wasp, 11));
    CHECK(health_of(&fleet, fleet.wasp) == 11);
    OK(kith_query_new_edit(fleet.world, "Ship |> set Health.value = 1", &edit));
    FAILS(CYCLE, "", kith_query_apply(edit, NULL, NULL));
    CHECK(health_of(&fleet, fleet.wasp) == 11 && health_of(&fleet, fleet.moth) == 80);
    OK(kith_query_free(edit));
    free_fleet(fleet);
}

void test_commands_and_observers(void) {
    commands_wait_for_the_end_of_a_run();
    an_observer_edits_through_its_commands();
    user_data_is_freed_once_unless_the_observer_is_refused();
    an_event_travels_until_it_is_stopped();
    entities_enter_and_leave_a_query();
    a_run_that_an_observer_leaves_open_is_ended();
    a_refused_command_of_an_observer_is_the_result_of_the_edit();
}
