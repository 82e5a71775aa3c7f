/* Entities, pairs, traits, types, values and prefabs. */
#include "check.h"

static void built_in_constants_are_the_entities_of_those_names(void) {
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
    for (size_t i = 0; i < COUNT_OF(built_ins); ++i)
        CHECK(kith_lookup(world, built_ins[i].path) == built_ins[i].entity);
    CHECK(kith_api_version() == KITH_API_VERSION);
    OK(kith_world_free(world));
}

static void entities_have_names_and_die_with_their_parent(void) {
    const Fleet fleet = make_fleet(NULL);
    kith_world* world = fleet.world;
    kith_entity moon = 0;
    kith_entity copy = 0;
    OK(kith_spawn(world, &moon));
    GIVES("", kith_name(world, moon, &text));
    OK(kith_set_name(world, moon, "The.Moon"));
    OK(kith_relate(world, moon, KITH_CHILD_OF, fleet.earth));
    GIVES("Sol.Earth.The\\.Moon", kith_path(world, moon, &text));
    CHECK(kith_lookup(world, "Sol.Earth.The\\.Moon") == moon && kith_child(world, fleet.earth, "The.Moon") == moon);
    FAILS(NAME_CLASH, "Moth", kith_set_name(world, fleet.wasp, "Moth"));
    FAILS(CYCLE, "", kith_relate(world, fleet.earth, KITH_CHILD_OF, moon));
    OK(kith_clone(world, fleet.earth, 1, &copy));
    CHECK(kith_child(world, copy, "The.Moon") != 0);

    size_t before = 0;
    size_t after = 0;
    OK(kith_entities(world, NULL, 0, &before));
    OK(kith_destroy(world, fleet.earth));
    OK(kith_entities(world, NULL, 0, &after));
    CHECK(after == before - 2 && !kith_alive(world, moon) && !kith_has(world, fleet.wasp, fleet.docked_to, KITH_ANY));
    free_fleet(fleet);
}

static void pairs_keep_their_traits(void) {
    const Fleet fleet = make_fleet(NULL);
    kith_world* world = fleet.world;
    const kith_entity mars = entity_at(world, "Sol.Mars");
    OK(kith_relate(world, fleet.wasp, fleet.docked_to, mars));
    OK(kith_add(world, fleet.moth, fleet.docked_to, mars));
    CHECK(kith_target(world, fleet.wasp, fleet.docked_to) == mars);

    const kith_entity order[] = {fleet.moth, fleet.wasp};
    kith_entity found[8] = {0};
    kith_entity targets[8] = {0};
    size_t count = 0;
    OK(kith_set_order(world, mars, fleet.docked_to, order, 2));
    OK(kith_sources(world, mars, fleet.docked_to, found, 1, &count));
    CHECK(count == 2 && found[0] == fleet.moth && found[1] == 0);
    OK(kith_targets(world, fleet.wasp, fleet.docked_to, found, 8, &count));
    CHECK(count == 1 && found[0] == mars);
    OK(kith_ids(world, fleet.wasp, found, targets, 8, &count));
    CHECK(count == 4 && found[3] == fleet.docked_to && targets[3] == mars && targets[0] == 0);
    OK(kith_remove(world, fleet.wasp, fleet.docked_to, KITH_ANY));
    CHECK(!kith_owns(world, fleet.wasp, fleet.docked_to, mars));

    const kith_entity needs = entity_at(world, "Needs");
    OK(kith_add(world, needs, KITH_ON_DELETE_TARGET, KITH_PANIC));
    OK(kith_relate(world, fleet.wasp, needs, mars));
    FAILS(CONSTRAINT, "Mars", kith_destroy(world, mars));

    const kith_entity lit = entity_at(world, "Lit");
    OK(kith_add(world, lit, KITH_CAN_TOGGLE, 0));
    OK(kith_add(world, fleet.wasp, lit, 0));
    CHECK(kith_enabled(world, fleet.wasp, lit));
    OK(kith_toggle(world, fleet.wasp, lit, 0));
    CHECK(!kith_enabled(world, fleet.wasp, lit) && count_rows(world, "Lit") == 0);
    free_fleet(fleet);
}

static void values_are_bytes_or_json(void) {
    const Fleet fleet = make_fleet(NULL);
    kith_world* world = fleet.world;
    void* own = NULL;
    const void* read = NULL;
    int32_t value = 7;
    OK(kith_get_mut(world, fleet.wasp, fleet.position, 0, sizeof(Position), &own));
    ((Position*)own)->y = 5;
    OK(kith_get_pointer(world, fleet.wasp, fleet.position, 0, sizeof(Position), &read));
    CHECK(read == own);
    GIVES("{\"x\":1,\"y\":5}", kith_get_json(world, fleet.wasp, fleet.position, 0, &text));
    OK(kith_set(world, fleet.wasp, fleet.health, fleet.moth, &value, sizeof value));
    GIVES("{\"value\":7}", kith_get_json(world, fleet.wasp, fleet.health, fleet.moth, &text));
    FAILS(NOT_FOUND, "'Sol.Earth' does not have 'Health'",
          kith_get(world, fleet.earth, fleet.health, 0, &value, sizeof value));
    CHECK(value == 7);

    OK(kith_set_json(world, fleet.wasp, fleet.label, 0, "{\"text\": \"a name too long to be held in place\"}"));
    OK(kith_set_json(world, fleet.wasp, fleet.label, 0, "{\"rank\": 200}"));
    FAILS(TYPE_MISMATCH, "rank", kith_set_json(world, fleet.wasp, fleet.label, 0, "{\"rank\": 300}"));
    kith_type_info info = {.struct_size = sizeof info};
    const kith_type* field = NULL;
    const char* name = NULL;
    size_t offset = 0;
    kith_cell cell;
    OK(kith_type_describe(kith_type_of(world, fleet.label, 0), &info));
    CHECK(info.kind == KITH_TYPE_STRUCT && info.count == 2 && !info.is_plain && info.entity == fleet.label);
    OK(kith_get_pointer(world, fleet.wasp, fleet.label, 0, info.size, &read));
    OK(kith_type_field(kith_type_of(world, fleet.label, 0), 1, &name, &offset, &field));
    OK(kith_value_cell(field, (const char*)read + offset, &cell));
    CHECK(strcmp(name, "text") == 0 && is_string(cell, "a name too long to be held in place"));
    OK(kith_type_field(kith_type_of(world, fleet.label, 0), 0, NULL, NULL, &field));
    OK(kith_value_cell(field, read, &cell));
    CHECK(cell.kind == KITH_CELL_UNSIGNED && cell.integer == 200);
    GIVES("200", kith_value_json(world, field, read, &text));

    char* record = NULL;
    OK(kith_entity_json(world, fleet.moth, &record));
    CHECK(strstr(record, "\"Health\":{\"value\":80}"));
    kith_free(record);
    free_fleet(fleet);
}

static void types_have_enums_entities_and_containers(void) {
    typedef struct Orders {
        uint8_t stance;
        kith_entity_field target;
        double weights[2];
    } Orders;
    const Fleet fleet = make_fleet(NULL);
    kith_world* world = fleet.world;
    const kith_constant_spec stances[] = {{"Passive", 0}, {"Wary", 4}};
    const kith_field_spec fields[] = {{"stance", "Stance", offsetof(Orders, stance)},
                                      {"target", "entity", offsetof(Orders, target)},
                                      {"weights", "f64[2]", offsetof(Orders, weights)}};
    const Orders given = {4, kith_entity_to_field(fleet.moth), {0.5, 2}};
    kith_entity stance = 0;
    kith_entity orders = 0;
    kith_entity routes = 0;
    OK(kith_define_enum(world, "Stance", stances, 2, "u8", 0, &stance));
    OK(kith_define_struct(world, "game.Orders", fields, 3, sizeof(Orders), &orders));
    OK(kith_set(world, fleet.wasp, orders, 0, &given, sizeof given));
    GIVES("{\"stance\":\"Wary\",\"target\":\"Moth\",\"weights\":[0.5,2]}",
          kith_get_json(world, fleet.wasp, orders, 0, &text));
    CHECK(kith_entity_from_field(given.target) == fleet.moth);

    const char* name = NULL;
    int64_t value = 0;
    kith_cell cell;
    OK(kith_type_constant(kith_type_of(world, stance, 0), 1, &name, &value));
    OK(kith_value_cell(kith_type_of(world, stance, 0), &given.stance, &cell));
    CHECK(strcmp(name, "Wary") == 0 && value == 4 && cell.kind == KITH_CELL_ENUM && is_string(cell, "Wary"));

    const char* json = "{\"home\":[null,{\"x\":1,\"y\":2}]}";
    OK(kith_define_alias(world, "Routes", "map<string, list<optional<Position>>>", &routes));
    OK(kith_set_json(world, fleet.wasp, routes, 0, json));
    GIVES(json, kith_get_json(world, fleet.wasp, routes, 0, &text));
    free_fleet(fleet);
}

static void a_type_that_is_wrong_is_not_defined(void) {
    const Fleet fleet = make_fleet(NULL);
    kith_world* world = fleet.world;
    /* As if the struct held a kith_entity. Its size is right all the same. */
    const kith_field_spec misplaced[] = {{"a", "f32", 0}, {"target", "entity", 8}, {"b", "f64", 16}};
    const kith_constant_spec wide = {"Wide", 256};
    FAILS(TYPE_MISMATCH, "'target' is 4 in kith, not 8", kith_define_struct(world, "T", misplaced, 3, 24, NULL));
    FAILS(TYPE_MISMATCH, "size", kith_define_struct(world, "T", misplaced, 1, 8, NULL));
    FAILS(LIMIT, "members", kith_define_struct(world, "T", misplaced, SIZE_MAX, 0, NULL));
    FAILS(TYPE_MISMATCH, "Wide", kith_define_enum(world, "T", &wide, 1, "u8", 0, NULL));
    FAILS(TYPE_MISMATCH, "integer", kith_define_enum(world, "T", &wide, 1, "int", 0, NULL));
    FAILS(UNKNOWN_NAME, "'float'", kith_define_alias(world, "T", "float[3]", NULL));
    FAILS(UNKNOWN_NAME, "''", kith_define_alias(world, "T", "[3]", NULL));
    FAILS(UNKNOWN_NAME, "list<T>", kith_define_alias(world, "T", "u8[]", NULL));
    FAILS(UNKNOWN_NAME, "'text'", kith_define_alias(world, "T", "map<text, u8>", NULL));
    FAILS(TYPE_MISMATCH, "", kith_define_alias(world, "T", "Ship", NULL));
    FAILS(INVALID, "", kith_define_alias(world, "T", "u8[0]", NULL));
    FAILS(LIMIT, "", kith_define_alias(world, "T", "u8[99999999999999999999999]", NULL));
    char deep[200] = "u8";
    for (size_t level = 0; level < 60; ++level) memcpy(deep + 2 + 3 * level, "[1]", 4);
    FAILS(LIMIT, "deeper", kith_define_alias(world, "T", deep, NULL));
    FAILS(CONSTRAINT, "Health", kith_define_alias(world, "Health", "u8", NULL));
    CHECK(!kith_lookup(world, "T"));
    free_fleet(fleet);
}

static kith_status toughen_tanks(kith_world* world, void* fleet) {
    return set_health(fleet, kith_lookup(world, "Tank"), 150);
}

static kith_status give_up(kith_world* world, void* fleet) {
    OK(set_health(fleet, kith_lookup(world, "Tank"), 1));
    FAILS(LOCKED, "callback", kith_world_free(world));
    return KITH_ERROR_CANCELLED;
}

static void edits_of_a_prefab_reach_its_instances(void) {
    Fleet fleet = make_fleet(NULL);
    kith_world* world = fleet.world;
    kith_entity tank = 0;
    kith_entity plain = 0;
    kith_entity damaged = 0;
    OK(kith_prefab(world, "Tank", &tank));
    OK(kith_prefab(world, "Tank.Turret", NULL));
    OK(set_health(&fleet, tank, 100));
    OK(kith_instantiate(world, tank, &plain));
    OK(kith_instantiate(world, tank, &damaged));
    OK(set_health(&fleet, damaged, 5));
    CHECK(health_of(&fleet, plain) == 100 && kith_child(world, plain, "Turret") && count_rows(world, "Health") == 4);

    OK(kith_edit_prefabs(world, toughen_tanks, &fleet));
    FAILS(CANCELLED, "taken back", kith_edit_prefabs(world, give_up, &fleet));
    CHECK(health_of(&fleet, tank) == 150 && health_of(&fleet, plain) == 150 && health_of(&fleet, damaged) == 5);
    OK(kith_revert(world, damaged, fleet.health, 0, "value"));
    CHECK(health_of(&fleet, damaged) == 150);
    free_fleet(fleet);
}

void test_worlds(void) {
    built_in_constants_are_the_entities_of_those_names();
    entities_have_names_and_die_with_their_parent();
    pairs_keep_their_traits();
    values_are_bytes_or_json();
    types_have_enums_entities_and_containers();
    a_type_that_is_wrong_is_not_defined();
    edits_of_a_prefab_reach_its_instances();
}
