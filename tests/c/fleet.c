/* The world that most tests start from, and short ways to ask it. */
#include "check.h"

kith_entity entity_at(kith_world* world, const char* path) {
    kith_entity entity = 0;
    OK(kith_entity_at(world, path, &entity));
    return entity;
}

static kith_entity make_ship(const Fleet* fleet, const char* name, int32_t health, Position position) {
    const kith_entity ship = entity_at(fleet->world, name);
    OK(kith_add(fleet->world, ship, fleet->ship, 0));
    OK(set_health(fleet, ship, health));
    OK(kith_set(fleet->world, ship, fleet->position, 0, &position, sizeof position));
    return ship;
}

Fleet make_fleet(const kith_world_options* options) {
    const kith_field_spec position[] = {{"x", "f32", offsetof(Position, x)}, {"y", "f32", offsetof(Position, y)}};
    const kith_field_spec health = {"value", "i32", 0};
    const kith_field_spec label[] = {{"rank", "u8", 0}, {"text", "string", 0}};
    Fleet fleet = {0};
    OK(kith_world_new(options, &fleet.world));
    OK(kith_define_struct(fleet.world, "Position", position, 2, sizeof(Position), &fleet.position));
    OK(kith_define_struct(fleet.world, "Health", &health, 1, sizeof(int32_t), &fleet.health));
    OK(kith_define_struct(fleet.world, "Label", label, 2, 0, &fleet.label));
    fleet.ship = entity_at(fleet.world, "Ship");
    fleet.docked_to = entity_at(fleet.world, "DockedTo");
    fleet.earth = entity_at(fleet.world, "Sol.Earth");
    fleet.wasp = make_ship(&fleet, "Wasp", 10, (Position){1, 2});
    fleet.moth = make_ship(&fleet, "Moth", 80, (Position){30, 40});
    OK(kith_add(fleet.world, fleet.docked_to, KITH_EXCLUSIVE, 0));
    OK(kith_relate(fleet.world, fleet.wasp, fleet.docked_to, fleet.earth));
    return fleet;
}

void free_fleet(Fleet fleet) {
    OK(kith_world_validate(fleet.world));
    OK(kith_world_free(fleet.world));
}

int32_t health_of(const Fleet* fleet, kith_entity entity) {
    int32_t value = 0;
    OK(kith_get(fleet->world, entity, fleet->health, 0, &value, sizeof value));
    return value;
}

kith_status set_health(const Fleet* fleet, kith_entity entity, int32_t value) {
    return kith_set(fleet->world, entity, fleet->health, 0, &value, sizeof value);
}

kith_query* make_query(kith_world* world, const char* text) {
    kith_query* query = NULL;
    OK(kith_query_new(world, text, &query));
    return query;
}

size_t count_rows(kith_world* world, const char* text) {
    kith_query* query = make_query(world, text);
    size_t rows = 0;
    OK(kith_query_count(query, NULL, &rows));
    OK(kith_query_free(query));
    return rows;
}

int is_string(kith_cell cell, const char* expected) {
    return cell.length == strlen(expected) && memcmp(cell.string, expected, cell.length) == 0;
}
