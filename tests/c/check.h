/* What the tests of the C API share: checks that stop at the first failure, and a small world. */
#ifndef KITH_TESTS_CHECK_H
#define KITH_TESTS_CHECK_H

#include <kith/kith.h>
#include <stddef.h>
#include <string.h>

#define CHECK(condition) check_true((condition) != 0, #condition, __FILE__, __LINE__)
#define OK(call) check_status((call), KITH_OK, "", __FILE__, __LINE__)
/* The call must fail with KITH_ERROR_<code>, and a message that has these words. */
#define FAILS(code, words, call) check_status((call), KITH_ERROR_##code, (words), __FILE__, __LINE__)
/* The call must succeed, and give this text to `&text`. */
#define GIVES(expected, call)                             \
    do {                                                  \
        char* text = NULL;                                \
        OK(call);                                         \
        check_text(text, (expected), __FILE__, __LINE__); \
        kith_free(text);                                  \
    } while (0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

void check_true(int holds, const char* condition, const char* file, int line);
void check_status(kith_status status, kith_status expected, const char* words, const char* file, int line);
void check_text(const char* text, const char* expected, const char* file, int line);

typedef struct Position {
    float x, y;
} Position;

/* Wasp and Moth are ships, with a Health of 10 and 80, at (1, 2) and (30, 40). Wasp is docked to Sol.Earth. */
typedef struct Fleet {
    kith_world* world;
    kith_entity position, health, label, ship, docked_to;
    kith_entity earth, wasp, moth;
} Fleet;

Fleet make_fleet(const kith_world_options* options);
/* Validates the world, and frees it. */
void free_fleet(Fleet fleet);
kith_entity entity_at(kith_world* world, const char* path);
int32_t health_of(const Fleet* fleet, kith_entity entity);
kith_status set_health(const Fleet* fleet, kith_entity entity, int32_t value);
kith_query* make_query(kith_world* world, const char* text);
size_t count_rows(kith_world* world, const char* text);
int is_string(kith_cell cell, const char* expected);

void test_worlds(void);
void test_queries(void);
void test_commands_and_observers(void);
void test_changes(void);
void test_misuse(void);
void test_memory(void);
void test_api_0_2(void);

#endif
