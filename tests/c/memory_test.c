/* The user's allocator, and what happens when it runs dry. */
#include <stdlib.h>

#include "check.h"

typedef struct Heap {
    size_t bytes;
    /* Allocations left until all fail; negative for never. */
    long left;
    int frees;
} Heap;

/* C99 has no aligned allocation, so each block keeps the address from malloc just before it. */
static void* heap_allocate(void* user_data, size_t size, size_t alignment) {
    Heap* heap = user_data;
    if (heap->left == 0) return NULL;
    --heap->left;
    char* raw = malloc(size + alignment + sizeof raw);
    CHECK(raw);
    char* block = raw + sizeof raw;
    block += (alignment - (uintptr_t)block % alignment) % alignment;
    memcpy(block - sizeof raw, &raw, sizeof raw);
    heap->bytes += size;
    return block;
}

static void heap_deallocate(void* user_data, void* memory, size_t size, size_t alignment) {
    char* raw = NULL;
    CHECK((uintptr_t)memory % alignment == 0);
    memcpy(&raw, (char*)memory - sizeof raw, sizeof raw);
    free(raw);
    ((Heap*)user_data)->bytes -= size;
}

static void heap_end(void* user_data) {
    Heap* heap = user_data;
    CHECK(heap->bytes == 0);
    ++heap->frees;
}

static kith_world_options options_for(Heap* heap) {
    return (kith_world_options){sizeof(kith_world_options), heap_allocate, heap_deallocate, heap, heap_end};
}

static void a_world_gives_back_all_that_it_took(void) {
    Heap heap = {.left = -1};
    kith_world_options options = options_for(&heap);
    const Fleet fleet = make_fleet(&options);
    const size_t at_first = heap.bytes;
    kith_query* query = make_query(fleet.world, "Health");
    kith_recorder* recorder = NULL;
    kith_delta* delta = NULL;
    OK(kith_recorder_new(fleet.world, &recorder));
    for (int i = 0; i < 1000; ++i) OK(kith_clone(fleet.world, fleet.wasp, 0, NULL));
    OK(kith_recorder_take(recorder, &delta));
    CHECK(heap.bytes > at_first + 1000 * sizeof(Position));
    free_fleet(fleet);
    CHECK(heap.frees == 1);
    OK(kith_query_free(query));
    OK(kith_recorder_free(recorder));
    OK(kith_delta_free(delta));

    kith_world* world = NULL;
    options.deallocate = NULL;
    FAILS(ARGUMENT, "deallocate", kith_world_new(&options, &world));
    CHECK(heap.frees == 1);
}

static void a_world_that_cannot_be_made_keeps_nothing(void) {
    kith_world* world = NULL;
    for (long allowed = 0; !world; allowed += 1 + allowed / 8) {
        Heap heap = {.left = allowed};
        const kith_world_options options = options_for(&heap);
        const kith_status status = kith_world_new(&options, &world);
        CHECK(status == (world ? KITH_OK : KITH_ERROR_OUT_OF_MEMORY));
        OK(kith_world_free(world));
        CHECK(heap.bytes == 0 && heap.frees == (status == KITH_OK));
    }
}

typedef struct Session {
    Fleet fleet;
    kith_history* history;
    kith_commands* commands;
    kith_query* edit;
    kith_query* query;
    kith_watch* watch;
    kith_index* index;
} Session;

static void mark_the_hit(kith_event* event, void* user_data) {
    const Fleet* fleet = user_data;
    kith_commands_add(event->commands, fleet->earth, fleet->position, 0);
}

enum { STEP_COUNT = 16 };

static kith_status take_step(Session* session, int step) {
    const Fleet* fleet = &session->fleet;
    kith_world* world = fleet->world;
    const char* file =
        "{\"kith\": 1, \"entities\": [{\"name\": \"Gnat\", \"parent\": \"Moth\", \"tags\": [\"Ship\"]}]}";
    const kith_observer_spec spec = {.struct_size = sizeof spec,
                                     .trigger = KITH_TRIGGER_REMOVE,
                                     .id = fleet->health,
                                     .callback = mark_the_hit,
                                     .user_data = &session->fleet};
    switch (step) {
        case 0: return kith_observe(world, &spec, NULL);
        case 1: return kith_index_new(world, "Health.value", &session->index);
        case 2: return kith_watch_new(world, "Ship, Health.value < 50", &session->watch);
        case 3: return kith_history_new(world, NULL, &session->history);
        case 4: return kith_load(world, file, strlen(file), NULL, NULL);
        case 5: return kith_query_new_edit(world, "Ship |> set Label.rank = 1 |> remove Position", &session->edit);
        case 6: return kith_query_apply(session->edit, NULL, NULL);
        case 7: return kith_watch_poll(session->watch, NULL, NULL, NULL);
        case 8: return kith_commands_new(world, &session->commands);
        case 9: return kith_commands_destroy(session->commands, fleet->moth);
        case 10: return kith_commands_flush(session->commands, NULL);
        case 11: return kith_history_commit(session->history, NULL);
        case 12: return kith_history_undo(session->history, 1);
        case 13: return kith_index_find_range(session->index, NULL, NULL, NULL, 0, NULL);
        case 14: return kith_query_new(world, "[inout] Health, (DockedTo, $port)", &session->query);
        default: return kith_query_begin(session->query);
    }
}

/* The heap stays dry while the failure is taken back, and while the world is freed. */
static void running_out_leaves_a_world_that_is_whole_or_says_that_it_is_not(void) {
    int whole = 0;
    int broken = 0;
    kith_status status = KITH_ERROR_OUT_OF_MEMORY;
    for (long allowed = 0; status != KITH_OK; ++allowed) {
        Heap heap = {.left = -1};
        const kith_world_options options = options_for(&heap);
        Session session = {.fleet = make_fleet(&options)};
        heap.left = allowed;
        status = KITH_OK;
        for (int step = 0; step < STEP_COUNT && status == KITH_OK; ++step) status = take_step(&session, step);
        heap.left = -1;
        if (status == KITH_ERROR_WORLD_BROKEN) {
            FAILS(WORLD_BROKEN, "freed", kith_spawn(session.fleet.world, NULL));
            ++broken;
        } else if (status != KITH_OK) {
            FAILS(OUT_OF_MEMORY, "memory", status);
            OK(kith_world_validate(session.fleet.world));
            ++whole;
        }
        heap.left = 0;
        OK(kith_query_free(session.query));
        OK(kith_history_free(session.history));
        OK(kith_world_free(session.fleet.world));
        OK(kith_commands_free(session.commands));
        OK(kith_query_free(session.edit));
        OK(kith_watch_free(session.watch));
        OK(kith_index_free(session.index));
        CHECK(heap.frees == 1);
    }
    CHECK(whole > 0 && broken > 0);
}

void test_memory(void) {
    a_world_gives_back_all_that_it_took();
    a_world_that_cannot_be_made_keeps_nothing();
    running_out_leaves_a_world_that_is_whole_or_says_that_it_is_not();
}
