#include "server/cli/readings.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "protocol/base/suggest.h"
#include "protocol/encoding/writer.h"
#include "simulation/operations/operation.h"

static const char AXES[] = "xyzw"; // stand for the indices 0 to 3

static const Value *parse_written(Readings *readings, Writer *out)
{
    const void *bytes = arena_copy(&readings->memory, out->bytes.items, out->bytes.count);
    const Value *value = value_parse(&readings->memory, bytes, out->bytes.count, out->format, NULL);
    array_free(&out->bytes);
    return value;
}

static const Value *read_world(Readings *readings)
{
    if (readings->world)
        return readings->world;
    const carom_world *physics = simulation_physics(readings->simulation);
    SimulationStatus status = simulation_get_status(readings->simulation);
    carom_energy energy = carom_world_energies(physics);
    Writer out = {.format = ENCODING_MESSAGEPACK};
    write_map(&out);
    write_integer(write_key(&out, "tick"), (int64_t)status.tick);
    write_real(write_key(&out, "time"), (double)status.tick / status.rate);
    write_real(write_key(&out, "energy"), energy.kinetic + energy.gravitational + energy.elastic);
    write_real(write_key(&out, "kinetic_energy"), energy.kinetic);
    write_real(write_key(&out, "gravitational_energy"), energy.gravitational);
    write_real(write_key(&out, "elastic_energy"), energy.elastic);
    write_integer(write_key(&out, "awake"), (int64_t)carom_world_stats(physics).awake);
    write_end(&out);
    return readings->world = parse_written(readings, &out);
}

// NULL if `get` is refused, as it is for too many contacts.
static const Value *read_thing(Readings *readings, carom_id id, bool with_lists)
{
    static const char *const kind_keys[] = {
        [CAROM_KIND_BODY] = "body", [CAROM_KIND_JOINT] = "joint", [CAROM_KIND_SOFT] = "soft"};
    carom_kind kind = carom_world_kind(simulation_physics(readings->simulation), id);
    with_lists &= kind == CAROM_KIND_BODY;
    array_each (const ThingReading, thing, &readings->things)
        if (thing->id == id && thing->with_lists == with_lists)
            return thing->keys;

    char message[128];
    int size = snprintf(message, sizeof message, "{\"op\":\"get\",\"%s\":%" PRIu32 ",\"defaults\":true%s}",
                        kind_keys[kind], id, with_lists ? ",\"contacts\":true,\"joints\":true" : "");
    Operation *operation = operation_read(message, (size_t)size, ENCODING_JSON, SCRIPT_ACTOR);
    Outcome outcome = {.silent = true};
    Writer out = {.format = ENCODING_MESSAGEPACK};
    operation_apply(operation, readings->simulation, &outcome);
    operation_write_reply(operation, &out);
    operation_destroy(operation);
    outcome_clear(&outcome);
    const Value *keys = value_get(parse_written(readings, &out), kind_keys[kind]);
    array_push(&readings->things, (ThingReading){id, with_lists, keys});
    return keys;
}

// NONE unless the text is a whole number below that.
static uint32_t parse_index(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    unsigned long long index = digits && !text[digits] ? strtoull(text, NULL, 10) : NONE;
    return index < NONE ? (uint32_t)index : NONE;
}

// Names may hold dots, as the copies of a `repeat` do, so the longest that fits is taken. It cuts `name` after that,
// and returns the thing's id or 0.
static carom_id cut_thing(const Simulation *simulation, char *name, char **path)
{
    for (size_t end = strlen(name); end-- > 0;) {
        if (name[end] != '.')
            continue;
        name[end] = 0;
        *path = name + end + 1;
        carom_id named = simulation_id_of(simulation, name), id = named ? named : parse_index(name);
        if (carom_world_kind(simulation_physics(simulation), id) != CAROM_KIND_NONE)
            return id;
        name[end] = '.';
    }
    return 0;
}

static const char *nearest_key(const Value *map, const char *word)
{
    Suggestion suggestion = {.word = word};
    for (uint32_t i = 0; i < map->count; i++)
        suggestion_offer(&suggestion, map->members[i].key);
    return suggestion.nearest;
}

static const Value *step_into(const Value *value, const char *step, carom_error *error)
{
    if (value->type == VALUE_ARRAY) {
        uint32_t index =
            strlen(step) == 1 && strchr(AXES, *step) ? (uint32_t)(strchr(AXES, *step) - AXES) : parse_index(step);
        if (index < value->count)
            return &value->items[index];
        if (index == NONE)
            fail(error, CAROM_ERROR_INVALID, "", "\"%s\" comes after a list, so it must be x, y, z, w or an index",
                 step);
        else
            fail(error, CAROM_ERROR_NOT_FOUND, "", "\"%s\" is past the end of a list of %" PRIu32, step, value->count);
        return NULL;
    }
    if (value->type != VALUE_MAP) {
        fail(error, CAROM_ERROR_INVALID, "", "\"%s\" comes after a single value", step);
        return NULL;
    }
    const Value *member = value_get(value, step);
    const char *nearest = member ? NULL : nearest_key(value, step);
    if (nearest)
        fail(error, CAROM_ERROR_NOT_FOUND, "", "there is no \"%s\"; did you mean \"%s\"?", step, nearest);
    else if (!member)
        fail(error, CAROM_ERROR_NOT_FOUND, "", "there is no \"%s\"", step);
    return member;
}

static const Value *follow(const Value *value, char *path, carom_error *error)
{
    for (char *step = path, *dot; value && step; step = dot ? dot + 1 : NULL) {
        dot = strchr(step, '.');
        if (dot)
            *dot = 0;
        value = step_into(value, step, error);
    }
    if (!value || value->type < VALUE_ARRAY)
        return value;
    fail(error, CAROM_ERROR_INVALID, "", "holds several values; add %s to pick one",
         value->type == VALUE_ARRAY ? ".x, .y, .z or an index such as .0" : "a dot and a key");
    return NULL;
}

static bool begins_with_key(const char *path, const char *key)
{
    return strcspn(path, ".") == strlen(key) && strncmp(path, key, strlen(key)) == 0;
}

const Value *readings_find(Readings *readings, const char *name, carom_error *error)
{
    if (!strchr(name, '.')) {
        const Value *value = value_get(read_world(readings), name);
        const char *nearest = value ? NULL : nearest_key(readings->world, name);
        if (nearest)
            fail(error, CAROM_ERROR_INVALID, "", "is no quantity of the world; did you mean \"%s\"?", nearest);
        else if (!value)
            fail(error, CAROM_ERROR_INVALID, "",
                 "is no quantity of the world; a thing's is named like ball.position.y");
        return value;
    }
    char *path = NULL;
    carom_id id = cut_thing(readings->simulation, arena_copy(&readings->memory, name, strlen(name)), &path);
    if (!id) {
        fail(error, CAROM_ERROR_NOT_FOUND, "", "does not start with the name or id of a body, joint or soft body");
        return NULL;
    }
    const Value *keys = read_thing(readings, id, begins_with_key(path, "contacts") || begins_with_key(path, "joints"));
    if (!keys)
        fail(error, CAROM_ERROR_NOT_FOUND, "", "is of a body with too many contacts or joints to list");
    return follow(keys, path, error);
}

void readings_free(Readings *readings)
{
    arena_free(&readings->memory);
    array_free(&readings->things);
    readings->world = NULL;
}
