/* The C API of kith, in C99. docs/c-api.md is its manual. These rules hold for every function:
 *
 * - One that returns a `kith_status` gives KITH_OK or the kind of failure, and `kith_error_message` says more. Unless
 *   stated, a failure changes nothing, and sets the outputs to 0. Any other function gives 0 if it fails.
 * - A pointer may be null only if it is called optional, if it is to options, if its count or size is 0, or if it is an
 *   output that needs no freeing.
 * - Strings are UTF-8, and end in a NUL. No argument is kept beyond the call, but for callbacks and their user data.
 * - A `char**` output is yours, to pass to `kith_free`. So is a handle, to pass to its own `_free`, which takes null
 *   too. Whatever else comes back is borrowed, for as long as its function says.
 * - A list is written to `(items, capacity, count)`. `count` gets the whole length, even if that is above `capacity`.
 * - An id is given as `(id, target)`: a component or tag and 0, or a relation and its target.
 * - A struct that starts with `struct_size` may gain fields. Zero it, and set that to its size. Zero means the default.
 *   No other struct ever changes.
 * - A constant keeps its number. A later library may give one that this header lacks, such as a new kind of failure.
 * - A callback must return: it may not leave by `longjmp`.
 */
#ifndef KITH_KITH_H
#define KITH_KITH_H

#include <stddef.h> /* NOLINT(modernize-deprecated-headers) */
#include <stdint.h> /* NOLINT(modernize-deprecated-headers) */

#if defined(KITH_BUILDING_C_API) && defined(_WIN32)
#define KITH_API __declspec(dllexport)
#elif defined(KITH_BUILDING_C_API)
#define KITH_API __attribute__((visibility("default")))
#else
#define KITH_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors, and the library ---- */

/** 0 is false, and anything else true. kith gives 1. */
typedef int32_t kith_bool;

typedef int32_t kith_status;
enum {
    KITH_OK = 0,
    KITH_ERROR_SYNTAX = 1,         /**< Text that is not a query, a path or JSON. */
    KITH_ERROR_UNKNOWN_NAME = 2,   /**< A name that means nothing in this world. */
    KITH_ERROR_NAME_CLASH = 3,     /**< Two siblings would have the same name. */
    KITH_ERROR_DEAD_ENTITY = 4,    /**< A null or deleted entity. */
    KITH_ERROR_CONSTRAINT = 5,     /**< An edit or a file would break a trait. */
    KITH_ERROR_CYCLE = 6,          /**< A cycle where none is allowed. */
    KITH_ERROR_TYPE_MISMATCH = 7,  /**< A value, type or size that does not fit. */
    KITH_ERROR_LOCKED = 8,         /**< An edit during iteration or in an observer, or a handle that is in use. */
    KITH_ERROR_LIMIT = 9,          /**< Input past a stated limit, or a budget used up. */
    KITH_ERROR_CANCELLED = 10,     /**< Work that a callback stopped. */
    KITH_ERROR_IO = 11,            /**< A file that could not be used. */
    KITH_ERROR_INVALID = 12,       /**< Any other request that makes no sense. */
    KITH_ERROR_ARGUMENT = 13,      /**< A null pointer, an index out of range, or an unknown constant. */
    KITH_ERROR_NOT_FOUND = 14,     /**< The entity lacks the id that was to be read. */
    KITH_ERROR_WORLD_FREED = 15,   /**< The handle's world has been freed. */
    KITH_ERROR_OUT_OF_MEMORY = 16, /**< The world is still whole. */
    KITH_ERROR_WORLD_BROKEN = 17,  /**< Memory ran out in an edit that cannot be taken back. Free the world. */
    KITH_ERROR_EXCEPTION = 18      /**< A callback threw an exception, or kith did. */
};

/** The last failure on this thread. A success leaves it alone, and so does an answer of "no" or "none". */
KITH_API kith_status kith_error_status(void);
/** Its message, with the place in the text if it has one. It is never null, and lasts until the next failure. */
KITH_API const char* kith_error_message(void);
/** Its line and its column in characters, counting from 1; or 0. */
KITH_API void kith_error_position(size_t* line, size_t* column);

/** It goes up whenever this header gains something. A library serves every header that is not newer than itself. */
#define KITH_API_VERSION 1
/** That of the library which is running. */
KITH_API int32_t kith_api_version(void);
/** The library's release, such as "0.2.0". It lasts for good. */
KITH_API const char* kith_version(void);

/** Frees what a `char**` output gave. */
KITH_API void kith_free(void* text);

/** Called once, when kith has no more use for user data. If the call that was given the data fails, it is not. */
typedef void (*kith_free_function)(void* user_data);

/* ---- Worlds ---- */

typedef struct kith_world kith_world;

typedef struct kith_world_options {
    size_t struct_size;
    /** Both or neither. `allocate` gives null if there is no memory. They must not call kith, and are called from
     * every thread that uses the world. */
    void* (*allocate)(void* user_data, size_t size, size_t alignment);
    void (*deallocate)(void* user_data, void* memory, size_t size, size_t alignment);
    void* user_data;
    /** Called in `kith_world_free`, after the last `deallocate`. */
    kith_free_function free_user_data;
} kith_world_options;

KITH_API kith_status kith_world_new(const kith_world_options* options, kith_world** world);
/** Handles that were made from it must still be freed, and refuse all else. It is refused inside its own callbacks. */
KITH_API kith_status kith_world_free(kith_world* world);
/** Checks every invariant. It is slow: use it in tests. */
KITH_API kith_status kith_world_validate(const kith_world* world);

/* ---- Entities and names ---- */

/** An entity of one world. 0 is null, and a dead one never names a live one. */
typedef uint64_t kith_entity;

/* The built-in entities, which are the same in every world. `kith_lookup` finds them too, as "kith.ChildOf". */
#define KITH_ANY UINT64_C(0xFFFF00000001) /* the wildcard, which is never alive */
#define KITH_CHILD_OF UINT64_C(0xFFFF00000002)
#define KITH_IS_A UINT64_C(0xFFFF00000003)
#define KITH_PREFAB UINT64_C(0xFFFF00000004)
#define KITH_DISABLED UINT64_C(0xFFFF00000005)
#define KITH_ORDERED UINT64_C(0xFFFF00000006)
#define KITH_DESTROYED UINT64_C(0xFFFF00000007)
#define KITH_EXCLUSIVE UINT64_C(0xFFFF00000008)
#define KITH_SYMMETRIC UINT64_C(0xFFFF00000009)
#define KITH_TRANSITIVE UINT64_C(0xFFFF0000000A)
#define KITH_REFLEXIVE UINT64_C(0xFFFF0000000B)
#define KITH_ACYCLIC UINT64_C(0xFFFF0000000C)
#define KITH_TRAVERSABLE UINT64_C(0xFFFF0000000D)
#define KITH_WITH UINT64_C(0xFFFF0000000E)
#define KITH_ONE_OF UINT64_C(0xFFFF0000000F)
#define KITH_FINAL UINT64_C(0xFFFF00000010)
#define KITH_INHERITABLE UINT64_C(0xFFFF00000011)
#define KITH_SINGLETON UINT64_C(0xFFFF00000012)
#define KITH_RELATIONSHIP UINT64_C(0xFFFF00000013)
#define KITH_TARGET UINT64_C(0xFFFF00000014)
#define KITH_CAN_TOGGLE UINT64_C(0xFFFF00000015)
#define KITH_PARTITION UINT64_C(0xFFFF00000016)
#define KITH_SPARSE UINT64_C(0xFFFF00000017)
#define KITH_SHARED UINT64_C(0xFFFF00000018)
#define KITH_CLEANUP UINT64_C(0xFFFF00000019)
#define KITH_TRACKED UINT64_C(0xFFFF0000001A)
#define KITH_TRANSIENT UINT64_C(0xFFFF0000001B)
#define KITH_ON_DELETE UINT64_C(0xFFFF0000001C)
#define KITH_ON_DELETE_TARGET UINT64_C(0xFFFF0000001D)
#define KITH_ON_INSTANTIATE UINT64_C(0xFFFF0000001E)
#define KITH_REMOVE UINT64_C(0xFFFF0000001F)
#define KITH_DELETE UINT64_C(0xFFFF00000020)
#define KITH_PANIC UINT64_C(0xFFFF00000021)
#define KITH_OVERRIDE UINT64_C(0xFFFF00000022)
#define KITH_INHERIT UINT64_C(0xFFFF00000023)
#define KITH_DONT_INHERIT UINT64_C(0xFFFF00000024)

/** Makes an entity with no name and no ids. */
KITH_API kith_status kith_spawn(kith_world* world, kith_entity* entity);
/** The entity at a path such as "Sol.Earth", made with any missing ancestors. */
KITH_API kith_status kith_entity_at(kith_world* world, const char* path, kith_entity* entity);
/** Deletes an entity, and whatever the cleanup policies add. */
KITH_API kith_status kith_destroy(kith_world* world, kith_entity entity);
/** Makes an unnamed sibling with copies of what the entity owns, and if asked of its descendants. */
KITH_API kith_status kith_clone(kith_world* world, kith_entity entity, kith_bool with_children, kith_entity* copy);
KITH_API kith_bool kith_alive(const kith_world* world, kith_entity entity);
/** Every live entity but the built-in ones. */
KITH_API kith_status kith_entities(const kith_world* world, kith_entity* entities, size_t capacity, size_t* count);

/** The entity at a path, or 0. */
KITH_API kith_entity kith_lookup(const kith_world* world, const char* path);
/** The child with exactly this name, or 0. The children of 0 are the roots. */
KITH_API kith_entity kith_child(const kith_world* world, kith_entity parent, const char* name);
/** An empty name takes the name away. */
KITH_API kith_status kith_set_name(kith_world* world, kith_entity entity, const char* name);
KITH_API kith_status kith_name(const kith_world* world, kith_entity entity, char** name);
/** Text that `kith_lookup` turns back into the entity. */
KITH_API kith_status kith_path(const kith_world* world, kith_entity entity, char** path);

/* ---- Tags, pairs and traits ---- */

/** Adds an id with its default value, unless the entity owns it. A trait is a tag or a pair on the id's own entity. */
KITH_API kith_status kith_add(kith_world* world, kith_entity entity, kith_entity id, kith_entity target);
/** Removes an id, if the entity owns it. Either half of a pair may be KITH_ANY, here and in the next two. */
KITH_API kith_status kith_remove(kith_world* world, kith_entity entity, kith_entity id, kith_entity target);
/** Whether the entity owns or inherits an id. */
KITH_API kith_bool kith_has(const kith_world* world, kith_entity entity, kith_entity id, kith_entity target);
/** As `kith_has`, without inheritance. */
KITH_API kith_bool kith_owns(const kith_world* world, kith_entity entity, kith_entity id, kith_entity target);
/** All that the entity owns, as two lists of the same length. */
KITH_API kith_status kith_ids(const kith_world* world, kith_entity entity, kith_entity* ids, kith_entity* targets,
                              size_t capacity, size_t* count);
/** Switches an owned id with the trait KITH_CAN_TOGGLE on or off. */
KITH_API kith_status kith_toggle(kith_world* world, kith_entity entity, kith_entity id, kith_bool on);
KITH_API kith_bool kith_enabled(const kith_world* world, kith_entity entity, kith_entity id);

/** As `kith_add`, but a target of 0 is refused. */
KITH_API kith_status kith_relate(kith_world* world, kith_entity source, kith_entity relation, kith_entity target);
/** One of the source's own targets, or 0. With KITH_CHILD_OF it is the parent. */
KITH_API kith_entity kith_target(const kith_world* world, kith_entity source, kith_entity relation);
KITH_API kith_status kith_targets(const kith_world* world, kith_entity source, kith_entity relation,
                                  kith_entity* targets, size_t capacity, size_t* count);
/** The entities that own `(relation, target)`. With KITH_CHILD_OF they are the children. */
KITH_API kith_status kith_sources(const kith_world* world, kith_entity target, kith_entity relation,
                                  kith_entity* sources, size_t capacity, size_t* count);
/** Makes the target KITH_ORDERED, with its sources in this order, which must list each of them once. */
KITH_API kith_status kith_set_order(kith_world* world, kith_entity target, kith_entity relation,
                                    const kith_entity* sources, size_t count);

/* ---- Types ---- */

/** How a field of the type "entity" lies in a value. Unlike a `kith_entity`, it is aligned to four bytes. */
typedef struct kith_entity_field {
    uint32_t index;      /**< The low half of the entity. */
    uint32_t generation; /**< The high half. */
} kith_entity_field;

KITH_API kith_entity_field kith_entity_to_field(kith_entity entity);
KITH_API kith_entity kith_entity_from_field(kith_entity_field field);

typedef struct kith_field_spec {
    const char* name;
    /** "bool", "i8" to "i64", "u8" to "u64", "f32", "f64", "string", "entity", or the path of a type. Or a container of
     * those: "T[3]", "list<T>", "optional<T>" or "map<K, T>". */
    const char* type;
    size_t offset;
} kith_field_spec;

typedef struct kith_constant_spec {
    const char* name;
    int64_t value;
} kith_constant_spec;

/** Makes the entity at a path a component, with its fields laid out in order as C would. `size` and the offsets are
 * those of your own struct, and are refused if kith's differ. With a size of 0 none of them is looked at. */
KITH_API kith_status kith_define_struct(kith_world* world, const char* path, const kith_field_spec* fields,
                                        size_t count, size_t size, kith_entity* component);
/** `underlying` is optional: the integer type that holds it, by default "i32". Flags combine as bits. */
KITH_API kith_status kith_define_enum(kith_world* world, const char* path, const kith_constant_spec* constants,
                                      size_t count, const char* underlying, kith_bool flags, kith_entity* component);
/** Makes a component whose values are those of a type, written as for a field. */
KITH_API kith_status kith_define_alias(kith_world* world, const char* path, const char* type, kith_entity* component);

/** A type, which lasts as long as its world, as do the names that it gives. */
typedef struct kith_type kith_type;

enum {
    KITH_TYPE_BOOL = 0, /**< One byte, which must be 0 or 1. */
    KITH_TYPE_I8 = 1,
    KITH_TYPE_I16 = 2,
    KITH_TYPE_I32 = 3,
    KITH_TYPE_I64 = 4,
    KITH_TYPE_U8 = 5,
    KITH_TYPE_U16 = 6,
    KITH_TYPE_U32 = 7,
    KITH_TYPE_U64 = 8,
    KITH_TYPE_F32 = 9,
    KITH_TYPE_F64 = 10,
    KITH_TYPE_STRING = 11,
    KITH_TYPE_ENTITY = 12,
    KITH_TYPE_ENUM = 13,
    KITH_TYPE_FLAGS = 14,
    KITH_TYPE_STRUCT = 15,
    KITH_TYPE_ARRAY = 16,
    KITH_TYPE_LIST = 17,
    KITH_TYPE_OPTIONAL = 18,
    KITH_TYPE_MAP = 19
};

typedef struct kith_type_info {
    size_t struct_size;
    size_t size;
    size_t alignment;
    /** The number of a struct's fields, an enum's constants or an array's elements. */
    size_t count;
    /** What an array or a container holds, or an enum's integer; and the key of a map. */
    const kith_type* element;
    const kith_type* key;
    /** The component that it is, or 0. */
    kith_entity entity;
    /** A KITH_TYPE_ constant. */
    int32_t kind;
    /** Whether a value is only bytes: it has no string, list, optional or map. */
    kith_bool is_plain;
} kith_type_info;

/** The type of an id's values, or null if it has none. */
KITH_API const kith_type* kith_type_of(const kith_world* world, kith_entity id, kith_entity target);
KITH_API kith_status kith_type_describe(const kith_type* type, kith_type_info* info);
KITH_API kith_status kith_type_field(const kith_type* type, size_t index, const char** name, size_t* offset,
                                     const kith_type** field_type);
KITH_API kith_status kith_type_constant(const kith_type* type, size_t index, const char** name, int64_t* value);

/* ---- Values ---- */

/** Adds an id or replaces its value, with a copy of these bytes. The type must be plain, and of this size. */
KITH_API kith_status kith_set(kith_world* world, kith_entity entity, kith_entity id, kith_entity target,
                              const void* value, size_t size);
/** Copies out the entity's own or inherited value, of a plain type. `value` may not be null, and a failure leaves
 * it alone. */
KITH_API kith_status kith_get(const kith_world* world, kith_entity entity, kith_entity id, kith_entity target,
                              void* value, size_t size);
/** Points at that value, of any type of this size, until the next structural edit. */
KITH_API kith_status kith_get_pointer(const kith_world* world, kith_entity entity, kith_entity id, kith_entity target,
                                      size_t size, const void** value);
/** The same for the entity's own value, which it marks as changed. Write only its plain fields, and do so at once. */
KITH_API kith_status kith_get_mut(kith_world* world, kith_entity entity, kith_entity id, kith_entity target,
                                  size_t size, void** value);

/** Adds the id if the entity lacks it, and writes the fields that the JSON gives. It takes a type of any kind. */
KITH_API kith_status kith_set_json(kith_world* world, kith_entity entity, kith_entity id, kith_entity target,
                                   const char* json);
KITH_API kith_status kith_get_json(const kith_world* world, kith_entity entity, kith_entity id, kith_entity target,
                                   char** json);
/** All of an entity, as a world file has it. */
KITH_API kith_status kith_entity_json(const kith_world* world, kith_entity entity, char** json);
/** A value of this type that kith has pointed at, such as one in a column or an event. */
KITH_API kith_status kith_value_json(const kith_world* world, const kith_type* type, const void* value, char** json);

enum {
    KITH_CELL_NULL = 0,
    KITH_CELL_BOOL = 1,     /**< `integer` */
    KITH_CELL_INTEGER = 2,  /**< `integer` */
    KITH_CELL_UNSIGNED = 3, /**< `integer`, cast to `uint64_t` */
    KITH_CELL_REAL = 4,     /**< `real`, which kith sets for integers too */
    KITH_CELL_STRING = 5,   /**< `string` and `length` */
    KITH_CELL_ENUM = 6,     /**< `integer`; and kith gives the name of its constant as the string */
    KITH_CELL_ENTITY = 7    /**< `entity` */
};

/** One value of a query or an index. A string that kith gives is borrowed, and need not end in a NUL. In one that you
 * give, a length of 0 means "up to the NUL": so give an empty string as null or as "". */
typedef struct kith_cell {
    /** A KITH_CELL_ constant. */
    int32_t kind;
    int64_t integer;
    double real;
    kith_entity entity;
    const char* string;
    size_t length;
} kith_cell;

/** Reads a number, bool, string, enum or entity that kith has pointed at. A string lasts as long as the pointer. */
KITH_API kith_status kith_value_cell(const kith_type* type, const void* value, kith_cell* cell);

/* ---- Prefabs ---- */

/** As `kith_entity_at`, and tags it KITH_PREFAB. */
KITH_API kith_status kith_prefab(kith_world* world, const char* path, kith_entity* prefab);
/** Makes an entity with the pair `(KITH_IS_A, base)`, and so with the base's values and parts. */
KITH_API kith_status kith_instantiate(kith_world* world, kith_entity base, kith_entity* instance);

/** It may edit the world. Anything but KITH_OK takes its edits back. */
typedef kith_status (*kith_edit_function)(kith_world* world, void* user_data);
/** Calls back, and then carries what changed in any prefab to the instances that have not overridden it. If the
 * callback fails, the result is what it returned. */
KITH_API kith_status kith_edit_prefabs(kith_world* world, kith_edit_function edit, void* user_data);
/** Gives an instance its prefab's state of an id again. `field` is optional: a path such as "at.x". */
KITH_API kith_status kith_revert(kith_world* world, kith_entity instance, kith_entity id, kith_entity target,
                                 const char* field);

/* ---- Queries ---- */

typedef struct kith_query kith_query;
/** Rows whose values are contiguous. It belongs to its query, and is empty once that has no run. */
typedef struct kith_chunk kith_chunk;

/** How much work one run may do. Zero means no limit. */
typedef struct kith_run_options {
    size_t struct_size;
    /** Rows and edges visited. */
    uint64_t steps;
    double seconds;
} kith_run_options;

KITH_API kith_status kith_query_new(kith_world* world, const char* text, kith_query** query);
/** A query that ends in `set`, `add`, `remove` or `delete`. It has no chunks: `kith_query_apply` makes its edits. */
KITH_API kith_status kith_query_new_edit(kith_world* world, const char* text, kith_query** query);
KITH_API kith_status kith_query_free(kith_query* query);

/** Gives a parameter, named without its `@`, a value for later runs. A string may be a constant's name or a path. */
KITH_API kith_status kith_query_set_parameter(kith_query* query, const char* name, const kith_cell* value);
/** Fixes a variable, named without its `$`, for later runs. A null or dead entity matches nothing. */
KITH_API kith_status kith_query_bind(kith_query* query, const char* variable, kith_entity entity);
KITH_API kith_status kith_query_unbind(kith_query* query, const char* variable);

enum {
    KITH_NAMES_OF_FIELDS = 0, /**< The terms that find an id, tags included. Negations and comparisons find none. */
    KITH_NAMES_OF_VARIABLES = 1,
    KITH_NAMES_OF_CELLS = 2, /**< What `select`, `distinct` or an aggregate leaves. There are then no fields. */
    KITH_NAMES_OF_PARAMETERS = 3
};
/** One of those names, or null past the last. It lasts as long as the query and its world. */
KITH_API const char* kith_query_name(const kith_query* query, int32_t names, size_t index);

KITH_API kith_status kith_query_count(kith_query* query, const kith_run_options* options, size_t* rows);
/** The whole answer, as `kith query --format json` prints it. */
KITH_API kith_status kith_query_json(kith_query* query, const kith_run_options* options, char** json);
/** Runs it, and gives its plan as a table. */
KITH_API kith_status kith_query_explain(kith_query* query, const kith_run_options* options, char** plan);
/** Makes all the edits of `kith_query_new_edit`, or none. */
KITH_API kith_status kith_query_apply(kith_query* query, const kith_run_options* options, size_t* rows);

/** Starts a run, which finds all its rows now, however many. The world refuses structural edits until the run ends. */
KITH_API kith_status kith_query_begin(kith_query* query);
/** The next chunk, which must be taken. After the last it gives null, and ends the run; so it does if it fails. */
KITH_API kith_status kith_query_next(kith_query* query, const kith_chunk** chunk);
/** Ends a run early, as freeing the query does. Without a run it does nothing. */
KITH_API kith_status kith_query_end(kith_query* query);

/** Returns whether to go on. */
typedef kith_bool (*kith_chunk_function)(const kith_chunk* chunk, void* user_data);
/** A run that calls back with chunks as it finds them, so its memory does not grow with the rows. */
KITH_API kith_status kith_query_each(kith_query* query, const kith_run_options* options, kith_chunk_function visit,
                                     void* user_data);

/* What a chunk points at lasts until the next chunk. */

/** The number of rows. */
KITH_API size_t kith_chunk_size(const kith_chunk* chunk);
/** The `$this` of a row, or 0 if the query has none. */
KITH_API kith_entity kith_chunk_entity(const kith_chunk* chunk, size_t row);
KITH_API kith_status kith_chunk_entities(const kith_chunk* chunk, kith_entity* entities, size_t capacity,
                                         size_t* count);
/** The entity of a variable, named without its `$`; 0 if it is unset. */
KITH_API kith_status kith_chunk_variable(const kith_chunk* chunk, size_t row, const char* variable,
                                         kith_entity* entity);
/** The id that a field found in a row, and the entity that has it; all 0 if it found none. */
KITH_API kith_status kith_chunk_field(const kith_chunk* chunk, size_t row, size_t field, kith_entity* id,
                                      kith_entity* target, kith_entity* source);
KITH_API kith_status kith_chunk_cell(const kith_chunk* chunk, size_t row, size_t index, kith_cell* cell);
/** The type of a field's column, or null if it has none. */
KITH_API const kith_type* kith_chunk_type(const kith_chunk* chunk, size_t field);
/** The values of a field, whose type must be of this size; null if an optional term found none. They are `stride` bytes
 * apart: the size, or 0 if the rows share one value. Without `stride`, a value that several rows share is refused. */
KITH_API kith_status kith_chunk_column(const kith_chunk* chunk, size_t field, size_t size, const void** values,
                                       size_t* stride);
/** The same for a term that is marked `[out]` or `[inout]`. Write only its plain fields. */
KITH_API kith_status kith_chunk_column_mut(const kith_chunk* chunk, size_t field, size_t size, void** values,
                                           size_t* stride);

/* ---- Commands ---- */

/** Edits that are recorded now and made later: the way to edit during iteration, or in an observer. */
typedef struct kith_commands kith_commands;

KITH_API kith_status kith_commands_new(kith_world* world, kith_commands** commands);
KITH_API kith_status kith_commands_free(kith_commands* commands);

/** Gives a stand-in for the entity, good in this buffer until its flush: in later commands, and in their values. */
KITH_API kith_status kith_commands_spawn(kith_commands* commands, kith_entity* stand_in);
KITH_API kith_status kith_commands_destroy(kith_commands* commands, kith_entity entity);
KITH_API kith_status kith_commands_set_name(kith_commands* commands, kith_entity entity, const char* name);
KITH_API kith_status kith_commands_add(kith_commands* commands, kith_entity entity, kith_entity id, kith_entity target);
KITH_API kith_status kith_commands_remove(kith_commands* commands, kith_entity entity, kith_entity id,
                                          kith_entity target);
KITH_API kith_status kith_commands_toggle(kith_commands* commands, kith_entity entity, kith_entity id, kith_bool on);
KITH_API kith_status kith_commands_set(kith_commands* commands, kith_entity entity, kith_entity id, kith_entity target,
                                       const void* value, size_t size);
/** It records a whole value. The fields that the JSON leaves out are as the entity has them now, or else zero. */
KITH_API kith_status kith_commands_set_json(kith_commands* commands, kith_entity entity, kith_entity id,
                                            kith_entity target, const char* json);
/** Forgets what has been recorded. */
KITH_API kith_status kith_commands_clear(kith_commands* commands);

typedef struct kith_flush_report {
    size_t struct_size;
    size_t applied;
    /** Commands that named an entity which had died by their turn. */
    size_t dropped;
    size_t refused;
    /** The entity of each spawn, in order, until the next flush. */
    const kith_entity* spawned;
    size_t spawned_count;
} kith_flush_report;

/** Makes the edits in order, and empties the buffer. A refusal does not stop the others: the first is the result, and
 * the optional report is filled in all the same. During iteration it is refused, and keeps the commands. */
KITH_API kith_status kith_commands_flush(kith_commands* commands, kith_flush_report* report);

/* ---- Observers ---- */

enum {
    KITH_TRIGGER_ADD = 0,    /**< An entity has gained the id. */
    KITH_TRIGGER_SET = 1,    /**< The id has been given a value. A write through a pointer is not a set. */
    KITH_TRIGGER_REMOVE = 2, /**< An entity is about to lose the id, also by deletion and at the world's end. */
    KITH_TRIGGER_EVENT = 3,  /**< The id was passed to `kith_emit`. */
    KITH_TRIGGER_ENTER = 4,  /**< An entity has begun to match the query. */
    KITH_TRIGGER_LEAVE = 5   /**< An entity no longer matches the query, or is about to be destroyed. */
};

/** It lasts, with what it points at, until the callback returns. */
typedef struct kith_event {
    size_t struct_size;
    /** It can be read, and refuses structural edits. */
    kith_world* world;
    /** These run before the edit that woke the observer returns. They cannot be flushed, cleared or freed. */
    kith_commands* commands;
    /** The id's value or the event's payload, with its type and size; null if there is none. */
    const void* value;
    const kith_type* type;
    size_t size;
    kith_entity entity;
    /** Never a wildcard. */
    kith_entity id;
    kith_entity target;
    /** The entity on which a travelling event was emitted; otherwise `entity`. */
    kith_entity origin;
    int32_t trigger;
    /** Set it to keep an event from travelling beyond this entity. */
    kith_bool stop;
} kith_event;

typedef void (*kith_observer_function)(kith_event* event, void* user_data);

typedef struct kith_observer_spec {
    size_t struct_size;
    kith_observer_function callback;
    void* user_data;
    /** Called once the observer has ended, which at the latest is with its world. It cannot edit the world. */
    kith_free_function free_user_data;
    /** A KITH_TRIGGER_ constant. */
    int32_t trigger;
    /** For the triggers ENTER and LEAVE, in place of the next three: a query whose terms are all of `$this`. */
    const char* query;
    /** Either may be KITH_ANY. */
    kith_entity id;
    kith_entity target;
    /** If not 0, the only entity to hear about. */
    kith_entity entity;
} kith_observer_spec;

/** Names an observer in its world. It is never 0. */
typedef uint64_t kith_observer;

KITH_API kith_status kith_observe(kith_world* world, const kith_observer_spec* spec, kith_observer* observer);
/** Ends an observer, which may be the one running, or have ended already. */
KITH_API kith_status kith_unobserve(kith_world* world, kith_observer observer);
/** Tells the observers of an event, which is a tag, with a size of 0, or a plain component. If `up` is not 0, the event
 * goes on along that relation, nearest first. */
KITH_API kith_status kith_emit(kith_world* world, kith_entity entity, kith_entity event, const void* payload,
                               size_t size, kith_entity up);

/* ---- Watches ---- */

/** Reports the rows that have entered and left a query, whatever changed them. */
typedef struct kith_watch kith_watch;

KITH_API kith_status kith_watch_new(kith_world* world, const char* text, kith_watch** watch);
KITH_API kith_status kith_watch_free(kith_watch* watch);
KITH_API kith_status kith_watch_set_parameter(kith_watch* watch, const char* name, const kith_cell* value);
KITH_API kith_status kith_watch_bind(kith_watch* watch, const char* variable, kith_entity entity);
KITH_API kith_status kith_watch_unbind(kith_watch* watch, const char* variable);
/** The name of a row's cell, or null past the last: the query's cells, or without any its variables. It lasts as long
 * as the watch and its world. */
KITH_API const char* kith_watch_name(const kith_watch* watch, size_t index);
/** Counts the rows that have entered and left since the last poll. At first, all rows enter. */
KITH_API kith_status kith_watch_poll(kith_watch* watch, const kith_run_options* options, size_t* entered, size_t* left);
/** A cell of one of those rows, which lasts until the next poll. One that left is as it was when it entered. */
KITH_API kith_status kith_watch_entered(const kith_watch* watch, size_t row, size_t index, kith_cell* cell);
KITH_API kith_status kith_watch_left(const kith_watch* watch, size_t row, size_t index, kith_cell* cell);

/* ---- Indexes ---- */

/** Finds entities without a scan. While it lives, queries use it too. */
typedef struct kith_index kith_index;

/** On a number, bool, string, enum or entity, named as in a query: "Health.value". */
KITH_API kith_status kith_index_new(kith_world* world, const char* field, kith_index** index);
/** On a component or a field that is two or three numbers. */
KITH_API kith_status kith_index_new_spatial(kith_world* world, const char* field, kith_index** index);
KITH_API kith_status kith_index_free(kith_index* index);
/** The entities with a value from `low` to `high`, both included, by value. Each is optional, for an open end. */
KITH_API kith_status kith_index_find_range(kith_index* index, const kith_cell* low, const kith_cell* high,
                                           kith_entity* entities, size_t capacity, size_t* count);
/** Those of a spatial index at a distance of `radius` or less. One on two numbers ignores `z`. */
KITH_API kith_status kith_index_within(kith_index* index, double x, double y, double z, double radius,
                                       kith_entity* entities, size_t capacity, size_t* count);
/** At most `capacity` of them, the nearest first. */
KITH_API kith_status kith_index_nearest(kith_index* index, double x, double y, double z, kith_entity* entities,
                                        size_t capacity, size_t* count);

/* ---- Files ---- */

enum { KITH_FORMAT_JSON = 0, KITH_FORMAT_BINARY = 1 };

/** Something whose name has changed since a file was saved. */
typedef struct kith_rename {
    /** For a field or a constant, the present path of its type. For an entity it is null, and the names are paths. */
    const char* type;
    const char* old_name;
    const char* name;
} kith_rename;

typedef struct kith_load_options {
    size_t struct_size;
    const kith_rename* renames;
    size_t rename_count;
    /** The most memory that the file's values may take. By default 256 MiB, plus 64 times the file's size. */
    size_t max_value_bytes;
} kith_load_options;

typedef struct kith_save_options {
    size_t struct_size;
    /** If not null, only these entities are saved, with outlines of what they refer to. */
    const kith_entity* only;
    size_t only_count;
    /** The version of your data. By default, that of the last file loaded. */
    uint32_t version;
    /** Gives each value a line of its own, in JSON. */
    kith_bool indent;
} kith_save_options;

/** Merges a file of any format into the world, wholly or not at all. `dropped` is optional: it gets a line for each
 * kind of thing that the world could not keep, or null if there is none. */
KITH_API kith_status kith_load_file(kith_world* world, const char* path, const kith_load_options* options,
                                    char** dropped);
KITH_API kith_status kith_load(kith_world* world, const void* bytes, size_t size, const kith_load_options* options,
                               char** dropped);
/** A path that ends in ".kith" gets the binary format, and any other JSON. */
KITH_API kith_status kith_save_file(const kith_world* world, const char* path, const kith_save_options* options);
/** A NUL follows the bytes, which `size` does not count. */
KITH_API kith_status kith_save(const kith_world* world, int32_t format, const kith_save_options* options, char** bytes,
                               size_t* size);
/** A number that peers in lockstep can compare. */
KITH_API kith_status kith_checksum(const kith_world* world, uint64_t* checksum);

/** A file that has been loaded, and can be loaded again when it changes. */
typedef struct kith_file kith_file;

KITH_API kith_status kith_file_open(kith_world* world, const char* path, const kith_load_options* options,
                                    kith_file** file);
/** It leaves the world as it is. */
KITH_API kith_status kith_file_free(kith_file* file);
/** Brings what the file gave up to date with it. */
KITH_API kith_status kith_file_reload(kith_file* file);
/** Reloads it if it has changed. A broken file gives its error once. */
KITH_API kith_status kith_file_poll(kith_file* file, kith_bool* reloaded);
/** Takes what the file gave out of the world. */
KITH_API kith_status kith_file_unload(kith_file* file);

/* ---- Undo and redo ---- */

typedef struct kith_history kith_history;

/** Past either limit the oldest steps are forgotten. */
typedef struct kith_history_options {
    size_t struct_size;
    /** By default 256 MiB. */
    size_t max_bytes;
    /** By default there is no limit. */
    size_t max_steps;
} kith_history_options;

KITH_API kith_status kith_history_new(kith_world* world, const kith_history_options* options, kith_history** history);
KITH_API kith_status kith_history_free(kith_history* history);
/** Makes one step of the edits since the last. Its name is optional. */
KITH_API kith_status kith_history_commit(kith_history* history, const char* name);
/** Both first take back any edits that are not committed. They are refused if there are not so many steps. */
KITH_API kith_status kith_history_undo(kith_history* history, size_t steps);
KITH_API kith_status kith_history_redo(kith_history* history, size_t steps);
/** While it is paused the world runs at full speed, and its edits are no part of any step. */
KITH_API kith_status kith_history_pause(kith_history* history);
KITH_API kith_status kith_history_resume(kith_history* history);
/** How many steps there are to undo and to redo. */
KITH_API kith_status kith_history_count(const kith_history* history, size_t* undo_steps, size_t* redo_steps);
/** The name of one of those steps. The next to be taken has the index 0. */
KITH_API kith_status kith_history_undo_name(const kith_history* history, size_t index, char** name);
KITH_API kith_status kith_history_redo_name(const kith_history* history, size_t index, char** name);

/* ---- Deltas ---- */

/** What changed in a world, with its old and its new state. It never changes, and may outlive its world. */
typedef struct kith_delta kith_delta;
/** Hears of every edit of a world. */
typedef struct kith_recorder kith_recorder;

KITH_API kith_status kith_recorder_new(kith_world* world, kith_recorder** recorder);
KITH_API kith_status kith_recorder_free(kith_recorder* recorder);
/** The net change since the start or the last call. */
KITH_API kith_status kith_recorder_take(kith_recorder* recorder, kith_delta** delta);
/** The delta between what two worlds would save. */
KITH_API kith_status kith_diff(const kith_world* before, const kith_world* after, kith_delta** delta);

KITH_API kith_status kith_delta_free(kith_delta* delta);
KITH_API kith_bool kith_delta_is_empty(const kith_delta* delta);
/** Makes the changes, or none: it refuses a world that is not in the delta's old state. */
KITH_API kith_status kith_delta_apply(const kith_delta* delta, kith_world* world);
/** The delta that takes this one back. */
KITH_API kith_status kith_delta_inverted(const kith_delta* delta, kith_delta** inverse);
/** One delta that does the first and then the next, which must start where the first ends. */
KITH_API kith_status kith_delta_then(const kith_delta* first, const kith_delta* next, kith_delta** both);
/** A NUL follows the bytes, which `size` does not count. */
KITH_API kith_status kith_delta_save(const kith_delta* delta, int32_t format, char** bytes, size_t* size);
/** As `kith_load` does, it knows the format by the content. */
KITH_API kith_status kith_delta_load(const void* bytes, size_t size, kith_delta** delta);

#ifdef __cplusplus
}
#endif

#endif
