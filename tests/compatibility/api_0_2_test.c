/* The C API as version 0.2.0 released it. A program that was built then must run on any later library, so this file
 * never changes. It is part of the program in tests/c. */
#include "../c/check.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): two of the arguments are parts of a declaration. */
/* The function must link, and have exactly this type: C does not convert between pointers to different functions. */
#define FUNCTION(result, name, parameters)         \
    do {                                           \
        result(*const pinned) parameters = (name); \
        CHECK(pinned == (name));                   \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The member has the place and the size that it has in the released struct. */
#define MEMBER(name, member)                                                                \
    CHECK(offsetof(kith_##name, member) == offsetof(struct kith_released_##name, member) && \
          sizeof(((kith_##name*)0)->member) == sizeof(((struct kith_released_##name*)0)->member))

/* ---- The structs as they were released ---- */

struct kith_released_world_options {
    size_t struct_size;
    void* (*allocate)(void* user_data, size_t size, size_t alignment);
    void (*deallocate)(void* user_data, void* memory, size_t size, size_t alignment);
    void* user_data;
    kith_free_function free_user_data;
};
struct kith_released_entity_field {
    uint32_t index;
    uint32_t generation;
};
struct kith_released_field_spec {
    const char* name;
    const char* type;
    size_t offset;
};
struct kith_released_constant_spec {
    const char* name;
    int64_t value;
};
struct kith_released_type_info {
    size_t struct_size;
    size_t size;
    size_t alignment;
    size_t count;
    const kith_type* element;
    const kith_type* key;
    kith_entity entity;
    int32_t kind;
    kith_bool is_plain;
};
struct kith_released_cell {
    int32_t kind;
    int64_t integer;
    double real;
    kith_entity entity;
    const char* string;
    size_t length;
};
struct kith_released_run_options {
    size_t struct_size;
    uint64_t steps;
    double seconds;
};
struct kith_released_flush_report {
    size_t struct_size;
    size_t applied;
    size_t dropped;
    size_t refused;
    const kith_entity* spawned;
    size_t spawned_count;
};
struct kith_released_event {
    size_t struct_size;
    kith_world* world;
    kith_commands* commands;
    const void* value;
    const kith_type* type;
    size_t size;
    kith_entity entity;
    kith_entity id;
    kith_entity target;
    kith_entity origin;
    int32_t trigger;
    kith_bool stop;
};
struct kith_released_observer_spec {
    size_t struct_size;
    kith_observer_function callback;
    void* user_data;
    kith_free_function free_user_data;
    int32_t trigger;
    const char* query;
    kith_entity id;
    kith_entity target;
    kith_entity entity;
};
struct kith_released_rename {
    const char* type;
    const char* old_name;
    const char* name;
};
struct kith_released_load_options {
    size_t struct_size;
    const kith_rename* renames;
    size_t rename_count;
    size_t max_value_bytes;
};
struct kith_released_save_options {
    size_t struct_size;
    const kith_entity* only;
    size_t only_count;
    uint32_t version;
    kith_bool indent;
};
struct kith_released_history_options {
    size_t struct_size;
    size_t max_bytes;
    size_t max_steps;
};

static void structs_keep_their_layout(void) {
    CHECK(sizeof(kith_bool) == 4 && sizeof(kith_status) == 4 && sizeof(kith_entity) == 8 && sizeof(kith_observer) == 8);

    MEMBER(world_options, struct_size);
    MEMBER(world_options, allocate);
    MEMBER(world_options, deallocate);
    MEMBER(world_options, user_data);
    MEMBER(world_options, free_user_data);

    CHECK(sizeof(kith_entity_field) == sizeof(struct kith_released_entity_field));
    MEMBER(entity_field, index);
    MEMBER(entity_field, generation);

    CHECK(sizeof(kith_field_spec) == sizeof(struct kith_released_field_spec));
    MEMBER(field_spec, name);
    MEMBER(field_spec, type);
    MEMBER(field_spec, offset);

    CHECK(sizeof(kith_constant_spec) == sizeof(struct kith_released_constant_spec));
    MEMBER(constant_spec, name);
    MEMBER(constant_spec, value);

    MEMBER(type_info, struct_size);
    MEMBER(type_info, size);
    MEMBER(type_info, alignment);
    MEMBER(type_info, count);
    MEMBER(type_info, element);
    MEMBER(type_info, key);
    MEMBER(type_info, entity);
    MEMBER(type_info, kind);
    MEMBER(type_info, is_plain);

    CHECK(sizeof(kith_cell) == sizeof(struct kith_released_cell));
    MEMBER(cell, kind);
    MEMBER(cell, integer);
    MEMBER(cell, real);
    MEMBER(cell, entity);
    MEMBER(cell, string);
    MEMBER(cell, length);

    MEMBER(run_options, struct_size);
    MEMBER(run_options, steps);
    MEMBER(run_options, seconds);

    MEMBER(flush_report, struct_size);
    MEMBER(flush_report, applied);
    MEMBER(flush_report, dropped);
    MEMBER(flush_report, refused);
    MEMBER(flush_report, spawned);
    MEMBER(flush_report, spawned_count);

    MEMBER(event, struct_size);
    MEMBER(event, world);
    MEMBER(event, commands);
    MEMBER(event, value);
    MEMBER(event, type);
    MEMBER(event, size);
    MEMBER(event, entity);
    MEMBER(event, id);
    MEMBER(event, target);
    MEMBER(event, origin);
    MEMBER(event, trigger);
    MEMBER(event, stop);

    MEMBER(observer_spec, struct_size);
    MEMBER(observer_spec, callback);
    MEMBER(observer_spec, user_data);
    MEMBER(observer_spec, free_user_data);
    MEMBER(observer_spec, trigger);
    MEMBER(observer_spec, query);
    MEMBER(observer_spec, id);
    MEMBER(observer_spec, target);
    MEMBER(observer_spec, entity);

    CHECK(sizeof(kith_rename) == sizeof(struct kith_released_rename));
    MEMBER(rename, type);
    MEMBER(rename, old_name);
    MEMBER(rename, name);

    MEMBER(load_options, struct_size);
    MEMBER(load_options, renames);
    MEMBER(load_options, rename_count);
    MEMBER(load_options, max_value_bytes);

    MEMBER(save_options, struct_size);
    MEMBER(save_options, only);
    MEMBER(save_options, only_count);
    MEMBER(save_options, version);
    MEMBER(save_options, indent);

    MEMBER(history_options, struct_size);
    MEMBER(history_options, max_bytes);
    MEMBER(history_options, max_steps);
}

/* Once a struct has grown, the library must still take it at its released size. */
static void structs_of_the_released_size_are_taken(void) {
#define RELEASED(name) (&(kith_##name){.struct_size = sizeof(struct kith_released_##name)})
    const Fleet fleet = make_fleet(RELEASED(world_options));
    kith_query* query = make_query(fleet.world, "Ship");
    kith_commands* commands = NULL;
    kith_history* history = NULL;
    char* bytes = NULL;
    size_t size = 0;
    OK(kith_type_describe(kith_type_of(fleet.world, fleet.health, 0), RELEASED(type_info)));
    OK(kith_query_count(query, RELEASED(run_options), NULL));
    OK(kith_commands_new(fleet.world, &commands));
    OK(kith_commands_flush(commands, RELEASED(flush_report)));
    FAILS(ARGUMENT, "callback", kith_observe(fleet.world, RELEASED(observer_spec), NULL));
    OK(kith_save(fleet.world, KITH_FORMAT_JSON, RELEASED(save_options), &bytes, &size));
    OK(kith_load(fleet.world, bytes, size, RELEASED(load_options), NULL));
    OK(kith_history_new(fleet.world, RELEASED(history_options), &history));
    kith_free(bytes);
    OK(kith_history_free(history));
    OK(kith_commands_free(commands));
    OK(kith_query_free(query));
    free_fleet(fleet);
}

/* ---- Constants ---- */

static void check_counts_from_0(const int* constants, size_t count) {
    for (size_t place = 0; place < count; ++place) CHECK(constants[place] == (int)place);
}

static void constants_keep_their_numbers(void) {
    const int statuses[] = {KITH_OK,
                            KITH_ERROR_SYNTAX,
                            KITH_ERROR_UNKNOWN_NAME,
                            KITH_ERROR_NAME_CLASH,
                            KITH_ERROR_DEAD_ENTITY,
                            KITH_ERROR_CONSTRAINT,
                            KITH_ERROR_CYCLE,
                            KITH_ERROR_TYPE_MISMATCH,
                            KITH_ERROR_LOCKED,
                            KITH_ERROR_LIMIT,
                            KITH_ERROR_CANCELLED,
                            KITH_ERROR_IO,
                            KITH_ERROR_INVALID,
                            KITH_ERROR_ARGUMENT,
                            KITH_ERROR_NOT_FOUND,
                            KITH_ERROR_WORLD_FREED,
                            KITH_ERROR_OUT_OF_MEMORY,
                            KITH_ERROR_WORLD_BROKEN,
                            KITH_ERROR_EXCEPTION};
    const int kinds_of_type[] = {KITH_TYPE_BOOL,   KITH_TYPE_I8,   KITH_TYPE_I16,      KITH_TYPE_I32,
                                 KITH_TYPE_I64,    KITH_TYPE_U8,   KITH_TYPE_U16,      KITH_TYPE_U32,
                                 KITH_TYPE_U64,    KITH_TYPE_F32,  KITH_TYPE_F64,      KITH_TYPE_STRING,
                                 KITH_TYPE_ENTITY, KITH_TYPE_ENUM, KITH_TYPE_FLAGS,    KITH_TYPE_STRUCT,
                                 KITH_TYPE_ARRAY,  KITH_TYPE_LIST, KITH_TYPE_OPTIONAL, KITH_TYPE_MAP};
    const int kinds_of_cell[] = {KITH_CELL_NULL, KITH_CELL_BOOL,   KITH_CELL_INTEGER, KITH_CELL_UNSIGNED,
                                 KITH_CELL_REAL, KITH_CELL_STRING, KITH_CELL_ENUM,    KITH_CELL_ENTITY};
    const int kinds_of_name[] = {KITH_NAMES_OF_FIELDS, KITH_NAMES_OF_VARIABLES, KITH_NAMES_OF_CELLS,
                                 KITH_NAMES_OF_PARAMETERS};
    const int triggers[] = {KITH_TRIGGER_ADD,   KITH_TRIGGER_SET,   KITH_TRIGGER_REMOVE,
                            KITH_TRIGGER_EVENT, KITH_TRIGGER_ENTER, KITH_TRIGGER_LEAVE};
    const int formats[] = {KITH_FORMAT_JSON, KITH_FORMAT_BINARY};
    check_counts_from_0(statuses, COUNT_OF(statuses));
    check_counts_from_0(kinds_of_type, COUNT_OF(kinds_of_type));
    check_counts_from_0(kinds_of_cell, COUNT_OF(kinds_of_cell));
    check_counts_from_0(kinds_of_name, COUNT_OF(kinds_of_name));
    check_counts_from_0(triggers, COUNT_OF(triggers));
    check_counts_from_0(formats, COUNT_OF(formats));
#if KITH_API_VERSION >= 1
    CHECK(kith_api_version() >= KITH_API_VERSION);
#else
#error "the version must be a macro"
#endif
}

static void built_in_entities_keep_their_numbers(void) {
    const struct {
        kith_entity entity;
        const char* path;
    } built_ins[] = {{KITH_CHILD_OF, "kith.ChildOf"},
                     {KITH_IS_A, "kith.IsA"},
                     {KITH_PREFAB, "kith.Prefab"},
                     {KITH_DISABLED, "kith.Disabled"},
                     {KITH_ORDERED, "kith.Ordered"},
                     {KITH_DESTROYED, "kith.Destroyed"},
                     {KITH_EXCLUSIVE, "kith.Exclusive"},
                     {KITH_SYMMETRIC, "kith.Symmetric"},
                     {KITH_TRANSITIVE, "kith.Transitive"},
                     {KITH_REFLEXIVE, "kith.Reflexive"},
                     {KITH_ACYCLIC, "kith.Acyclic"},
                     {KITH_TRAVERSABLE, "kith.Traversable"},
                     {KITH_WITH, "kith.With"},
                     {KITH_ONE_OF, "kith.OneOf"},
                     {KITH_FINAL, "kith.Final"},
                     {KITH_INHERITABLE, "kith.Inheritable"},
                     {KITH_SINGLETON, "kith.Singleton"},
                     {KITH_RELATIONSHIP, "kith.Relationship"},
                     {KITH_TARGET, "kith.Target"},
                     {KITH_CAN_TOGGLE, "kith.CanToggle"},
                     {KITH_PARTITION, "kith.Partition"},
                     {KITH_SPARSE, "kith.Sparse"},
                     {KITH_SHARED, "kith.Shared"},
                     {KITH_CLEANUP, "kith.Cleanup"},
                     {KITH_TRACKED, "kith.Tracked"},
                     {KITH_TRANSIENT, "kith.Transient"},
                     {KITH_ON_DELETE, "kith.OnDelete"},
                     {KITH_ON_DELETE_TARGET, "kith.OnDeleteTarget"},
                     {KITH_ON_INSTANTIATE, "kith.OnInstantiate"},
                     {KITH_REMOVE, "kith.Remove"},
                     {KITH_DELETE, "kith.Delete"},
                     {KITH_PANIC, "kith.Panic"},
                     {KITH_OVERRIDE, "kith.Override"},
                     {KITH_INHERIT, "kith.Inherit"},
                     {KITH_DONT_INHERIT, "kith.DontInherit"}};
    kith_world* world = NULL;
    OK(kith_world_new(NULL, &world));
    CHECK(KITH_ANY == UINT64_C(0xFFFF00000001));
    for (size_t place = 0; place < COUNT_OF(built_ins); ++place) {
        CHECK(built_ins[place].entity == KITH_ANY + 1 + place);
        CHECK(kith_lookup(world, built_ins[place].path) == built_ins[place].entity);
    }
    OK(kith_world_free(world));
}

/* ---- Functions ---- */

static void functions_of_worlds_and_entities(void) {
    FUNCTION(kith_status, kith_error_status, (void));
    FUNCTION(const char*, kith_error_message, (void));
    FUNCTION(void, kith_error_position, (size_t*, size_t*));
    FUNCTION(int32_t, kith_api_version, (void));
    FUNCTION(const char*, kith_version, (void));
    FUNCTION(void, kith_free, (void*));
    FUNCTION(kith_status, kith_world_new, (const kith_world_options*, kith_world**));
    FUNCTION(kith_status, kith_world_free, (kith_world*));
    FUNCTION(kith_status, kith_world_validate, (const kith_world*));
    FUNCTION(kith_status, kith_spawn, (kith_world*, kith_entity*));
    FUNCTION(kith_status, kith_entity_at, (kith_world*, const char*, kith_entity*));
    FUNCTION(kith_status, kith_destroy, (kith_world*, kith_entity));
    FUNCTION(kith_status, kith_clone, (kith_world*, kith_entity, kith_bool, kith_entity*));
    FUNCTION(kith_bool, kith_alive, (const kith_world*, kith_entity));
    FUNCTION(kith_status, kith_entities, (const kith_world*, kith_entity*, size_t, size_t*));
    FUNCTION(kith_entity, kith_lookup, (const kith_world*, const char*));
    FUNCTION(kith_entity, kith_child, (const kith_world*, kith_entity, const char*));
    FUNCTION(kith_status, kith_set_name, (kith_world*, kith_entity, const char*));
    FUNCTION(kith_status, kith_name, (const kith_world*, kith_entity, char**));
    FUNCTION(kith_status, kith_path, (const kith_world*, kith_entity, char**));
    FUNCTION(kith_status, kith_add, (kith_world*, kith_entity, kith_entity, kith_entity));
    FUNCTION(kith_status, kith_remove, (kith_world*, kith_entity, kith_entity, kith_entity));
    FUNCTION(kith_bool, kith_has, (const kith_world*, kith_entity, kith_entity, kith_entity));
    FUNCTION(kith_bool, kith_owns, (const kith_world*, kith_entity, kith_entity, kith_entity));
    FUNCTION(kith_status, kith_ids, (const kith_world*, kith_entity, kith_entity*, kith_entity*, size_t, size_t*));
    FUNCTION(kith_status, kith_toggle, (kith_world*, kith_entity, kith_entity, kith_bool));
    FUNCTION(kith_bool, kith_enabled, (const kith_world*, kith_entity, kith_entity));
    FUNCTION(kith_status, kith_relate, (kith_world*, kith_entity, kith_entity, kith_entity));
    FUNCTION(kith_entity, kith_target, (const kith_world*, kith_entity, kith_entity));
    FUNCTION(kith_status, kith_targets, (const kith_world*, kith_entity, kith_entity, kith_entity*, size_t, size_t*));
    FUNCTION(kith_status, kith_sources, (const kith_world*, kith_entity, kith_entity, kith_entity*, size_t, size_t*));
    FUNCTION(kith_status, kith_set_order, (kith_world*, kith_entity, kith_entity, const kith_entity*, size_t));
}

static void functions_of_types_and_values(void) {
    FUNCTION(kith_entity_field, kith_entity_to_field, (kith_entity));
    FUNCTION(kith_entity, kith_entity_from_field, (kith_entity_field));
    FUNCTION(kith_status, kith_define_struct,
             (kith_world*, const char*, const kith_field_spec*, size_t, size_t, kith_entity*));
    FUNCTION(kith_status, kith_define_enum,
             (kith_world*, const char*, const kith_constant_spec*, size_t, const char*, kith_bool, kith_entity*));
    FUNCTION(kith_status, kith_define_alias, (kith_world*, const char*, const char*, kith_entity*));
    FUNCTION(const kith_type*, kith_type_of, (const kith_world*, kith_entity, kith_entity));
    FUNCTION(kith_status, kith_type_describe, (const kith_type*, kith_type_info*));
    FUNCTION(kith_status, kith_type_field, (const kith_type*, size_t, const char**, size_t*, const kith_type**));
    FUNCTION(kith_status, kith_type_constant, (const kith_type*, size_t, const char**, int64_t*));
    FUNCTION(kith_status, kith_set, (kith_world*, kith_entity, kith_entity, kith_entity, const void*, size_t));
    FUNCTION(kith_status, kith_get, (const kith_world*, kith_entity, kith_entity, kith_entity, void*, size_t));
    FUNCTION(kith_status, kith_get_pointer,
             (const kith_world*, kith_entity, kith_entity, kith_entity, size_t, const void**));
    FUNCTION(kith_status, kith_get_mut, (kith_world*, kith_entity, kith_entity, kith_entity, size_t, void**));
    FUNCTION(kith_status, kith_set_json, (kith_world*, kith_entity, kith_entity, kith_entity, const char*));
    FUNCTION(kith_status, kith_get_json, (const kith_world*, kith_entity, kith_entity, kith_entity, char**));
    FUNCTION(kith_status, kith_entity_json, (const kith_world*, kith_entity, char**));
    FUNCTION(kith_status, kith_value_json, (const kith_world*, const kith_type*, const void*, char**));
    FUNCTION(kith_status, kith_value_cell, (const kith_type*, const void*, kith_cell*));
    FUNCTION(kith_status, kith_prefab, (kith_world*, const char*, kith_entity*));
    FUNCTION(kith_status, kith_instantiate, (kith_world*, kith_entity, kith_entity*));
    FUNCTION(kith_status, kith_edit_prefabs, (kith_world*, kith_edit_function, void*));
    FUNCTION(kith_status, kith_revert, (kith_world*, kith_entity, kith_entity, kith_entity, const char*));
}

static void functions_of_queries(void) {
    FUNCTION(kith_status, kith_query_new, (kith_world*, const char*, kith_query**));
    FUNCTION(kith_status, kith_query_new_edit, (kith_world*, const char*, kith_query**));
    FUNCTION(kith_status, kith_query_free, (kith_query*));
    FUNCTION(kith_status, kith_query_set_parameter, (kith_query*, const char*, const kith_cell*));
    FUNCTION(kith_status, kith_query_bind, (kith_query*, const char*, kith_entity));
    FUNCTION(kith_status, kith_query_unbind, (kith_query*, const char*));
    FUNCTION(const char*, kith_query_name, (const kith_query*, int32_t, size_t));
    FUNCTION(kith_status, kith_query_count, (kith_query*, const kith_run_options*, size_t*));
    FUNCTION(kith_status, kith_query_json, (kith_query*, const kith_run_options*, char**));
    FUNCTION(kith_status, kith_query_explain, (kith_query*, const kith_run_options*, char**));
    FUNCTION(kith_status, kith_query_apply, (kith_query*, const kith_run_options*, size_t*));
    FUNCTION(kith_status, kith_query_begin, (kith_query*));
    FUNCTION(kith_status, kith_query_next, (kith_query*, const kith_chunk**));
    FUNCTION(kith_status, kith_query_end, (kith_query*));
    FUNCTION(kith_status, kith_query_each, (kith_query*, const kith_run_options*, kith_chunk_function, void*));
    FUNCTION(size_t, kith_chunk_size, (const kith_chunk*));
    FUNCTION(kith_entity, kith_chunk_entity, (const kith_chunk*, size_t));
    FUNCTION(kith_status, kith_chunk_entities, (const kith_chunk*, kith_entity*, size_t, size_t*));
    FUNCTION(kith_status, kith_chunk_variable, (const kith_chunk*, size_t, const char*, kith_entity*));
    FUNCTION(kith_status, kith_chunk_field,
             (const kith_chunk*, size_t, size_t, kith_entity*, kith_entity*, kith_entity*));
    FUNCTION(kith_status, kith_chunk_cell, (const kith_chunk*, size_t, size_t, kith_cell*));
    FUNCTION(const kith_type*, kith_chunk_type, (const kith_chunk*, size_t));
    FUNCTION(kith_status, kith_chunk_column, (const kith_chunk*, size_t, size_t, const void**, size_t*));
    FUNCTION(kith_status, kith_chunk_column_mut, (const kith_chunk*, size_t, size_t, void**, size_t*));
}

static void functions_of_commands_and_listeners(void) {
    FUNCTION(kith_status, kith_commands_new, (kith_world*, kith_commands**));
    FUNCTION(kith_status, kith_commands_free, (kith_commands*));
    FUNCTION(kith_status, kith_commands_spawn, (kith_commands*, kith_entity*));
    FUNCTION(kith_status, kith_commands_destroy, (kith_commands*, kith_entity));
    FUNCTION(kith_status, kith_commands_set_name, (kith_commands*, kith_entity, const char*));
    FUNCTION(kith_status, kith_commands_add, (kith_commands*, kith_entity, kith_entity, kith_entity));
    FUNCTION(kith_status, kith_commands_remove, (kith_commands*, kith_entity, kith_entity, kith_entity));
    FUNCTION(kith_status, kith_commands_toggle, (kith_commands*, kith_entity, kith_entity, kith_bool));
    FUNCTION(kith_status, kith_commands_set,
             (kith_commands*, kith_entity, kith_entity, kith_entity, const void*, size_t));
    FUNCTION(kith_status, kith_commands_set_json, (kith_commands*, kith_entity, kith_entity, kith_entity, const char*));
    FUNCTION(kith_status, kith_commands_clear, (kith_commands*));
    FUNCTION(kith_status, kith_commands_flush, (kith_commands*, kith_flush_report*));
    FUNCTION(kith_status, kith_observe, (kith_world*, const kith_observer_spec*, kith_observer*));
    FUNCTION(kith_status, kith_unobserve, (kith_world*, kith_observer));
    FUNCTION(kith_status, kith_emit, (kith_world*, kith_entity, kith_entity, const void*, size_t, kith_entity));
    FUNCTION(kith_status, kith_watch_new, (kith_world*, const char*, kith_watch**));
    FUNCTION(kith_status, kith_watch_free, (kith_watch*));
    FUNCTION(kith_status, kith_watch_set_parameter, (kith_watch*, const char*, const kith_cell*));
    FUNCTION(kith_status, kith_watch_bind, (kith_watch*, const char*, kith_entity));
    FUNCTION(kith_status, kith_watch_unbind, (kith_watch*, const char*));
    FUNCTION(const char*, kith_watch_name, (const kith_watch*, size_t));
    FUNCTION(kith_status, kith_watch_poll, (kith_watch*, const kith_run_options*, size_t*, size_t*));
    FUNCTION(kith_status, kith_watch_entered, (const kith_watch*, size_t, size_t, kith_cell*));
    FUNCTION(kith_status, kith_watch_left, (const kith_watch*, size_t, size_t, kith_cell*));
    FUNCTION(kith_status, kith_index_new, (kith_world*, const char*, kith_index**));
    FUNCTION(kith_status, kith_index_new_spatial, (kith_world*, const char*, kith_index**));
    FUNCTION(kith_status, kith_index_free, (kith_index*));
    FUNCTION(kith_status, kith_index_find_range,
             (kith_index*, const kith_cell*, const kith_cell*, kith_entity*, size_t, size_t*));
    FUNCTION(kith_status, kith_index_within,
             (kith_index*, double, double, double, double, kith_entity*, size_t, size_t*));
    FUNCTION(kith_status, kith_index_nearest, (kith_index*, double, double, double, kith_entity*, size_t, size_t*));
}

static void functions_of_files_and_changes(void) {
    FUNCTION(kith_status, kith_load_file, (kith_world*, const char*, const kith_load_options*, char**));
    FUNCTION(kith_status, kith_load, (kith_world*, const void*, size_t, const kith_load_options*, char**));
    FUNCTION(kith_status, kith_save_file, (const kith_world*, const char*, const kith_save_options*));
    FUNCTION(kith_status, kith_save, (const kith_world*, int32_t, const kith_save_options*, char**, size_t*));
    FUNCTION(kith_status, kith_checksum, (const kith_world*, uint64_t*));
    FUNCTION(kith_status, kith_file_open, (kith_world*, const char*, const kith_load_options*, kith_file**));
    FUNCTION(kith_status, kith_file_free, (kith_file*));
    FUNCTION(kith_status, kith_file_reload, (kith_file*));
    FUNCTION(kith_status, kith_file_poll, (kith_file*, kith_bool*));
    FUNCTION(kith_status, kith_file_unload, (kith_file*));
    FUNCTION(kith_status, kith_history_new, (kith_world*, const kith_history_options*, kith_history**));
    FUNCTION(kith_status, kith_history_free, (kith_history*));
    FUNCTION(kith_status, kith_history_commit, (kith_history*, const char*));
    FUNCTION(kith_status, kith_history_undo, (kith_history*, size_t));
    FUNCTION(kith_status, kith_history_redo, (kith_history*, size_t));
    FUNCTION(kith_status, kith_history_pause, (kith_history*));
    FUNCTION(kith_status, kith_history_resume, (kith_history*));
    FUNCTION(kith_status, kith_history_count, (const kith_history*, size_t*, size_t*));
    FUNCTION(kith_status, kith_history_undo_name, (const kith_history*, size_t, char**));
    FUNCTION(kith_status, kith_history_redo_name, (const kith_history*, size_t, char**));
    FUNCTION(kith_status, kith_recorder_new, (kith_world*, kith_recorder**));
    FUNCTION(kith_status, kith_recorder_free, (kith_recorder*));
    FUNCTION(kith_status, kith_recorder_take, (kith_recorder*, kith_delta**));
    FUNCTION(kith_status, kith_diff, (const kith_world*, const kith_world*, kith_delta**));
    FUNCTION(kith_status, kith_delta_free, (kith_delta*));
    FUNCTION(kith_bool, kith_delta_is_empty, (const kith_delta*));
    FUNCTION(kith_status, kith_delta_apply, (const kith_delta*, kith_world*));
    FUNCTION(kith_status, kith_delta_inverted, (const kith_delta*, kith_delta**));
    FUNCTION(kith_status, kith_delta_then, (const kith_delta*, const kith_delta*, kith_delta**));
    FUNCTION(kith_status, kith_delta_save, (const kith_delta*, int32_t, char**, size_t*));
    FUNCTION(kith_status, kith_delta_load, (const void*, size_t, kith_delta**));
}

static void callbacks_keep_their_types(void) {
    CHECK((kith_free_function)0 == (void (*)(void*))0);
    CHECK((kith_edit_function)0 == (kith_status(*)(kith_world*, void*))0);
    CHECK((kith_chunk_function)0 == (kith_bool(*)(const kith_chunk*, void*))0);
    CHECK((kith_observer_function)0 == (void (*)(kith_event*, void*))0);
}

void test_api_0_2(void) {
    structs_keep_their_layout();
    structs_of_the_released_size_are_taken();
    constants_keep_their_numbers();
    built_in_entities_keep_their_numbers();
    functions_of_worlds_and_entities();
    functions_of_types_and_values();
    functions_of_queries();
    functions_of_commands_and_listeners();
    functions_of_files_and_changes();
    callbacks_keep_their_types();
}
