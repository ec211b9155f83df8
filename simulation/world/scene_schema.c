#include "simulation/world/scene_schema.h"

#include "simulation/operations/operation_table.h"
#include "simulation/scene/footprint.h"
#include "simulation/scene/writing.h"

static const char *const rigid_integrators[] = {"euler", "forward_euler", "midpoint", "rk4", NULL};

static const SchemaKey corner = {.type = &real_key, VECTOR(POSITION_LIMIT)};

static bool read_bounds(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    carom_vector *bounds = target;
    if (item->type != VALUE_ARRAY || item->count != 2)
        return fail_type(in, item, "two corners, as [[x, y, z], [x, y, z]]");
    for (unsigned i = 0; i < 2; i++)
        if (!real_key.read(in, &corner, &item->items[i], &bounds[i]))
            return error_within(in->error, "[%u]", i);
    return (bounds[0].x < bounds[1].x && bounds[0].y < bounds[1].y && bounds[0].z < bounds[1].z) ||
           fail(in->error, CAROM_ERROR_INVALID, "", "must have its first corner below its second on every axis");
}

static void write_bounds(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    write_array(to->out);
    write_vector(to->out, ((const carom_vector *)source)[0]);
    write_vector(to->out, ((const carom_vector *)source)[1]);
    write_end(to->out);
}

static void describe_bounds(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    list_key.describe(json_schema, &(SchemaKey){key->name, RANGE(2, 2), .item = &corner});
}

static const KeyType bounds_key = {2 * sizeof(carom_vector), read_bounds, write_bounds, describe_bounds};

static const SchemaKey start_tick = {.type = &long_key, RANGE(0, LATEST_START_TICK)};
static const SchemaKey stored_tick = {.type = &long_key, RANGE(0, LATEST_TICK)};

static bool read_tick(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    return long_key.read(in, in->trusted ? &stored_tick : &start_tick, item, target);
}

// A saved scene must load, so its clock goes back to the latest start.
static void write_tick(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    uint64_t tick = *(const uint64_t *)source, latest = (uint64_t)LATEST_START_TICK;
    write_integer(to->out, (int64_t)(to->writing->purpose == FOR_SAVING && tick > latest ? latest : tick));
}

static void describe_tick(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    long_key.describe(json_schema, &start_tick);
}

static const KeyType tick_key = {sizeof(uint64_t), read_tick, write_tick, describe_tick};

// A world keeps all that its script will spawn, so that counts towards its size from the start.
static bool read_script(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    uint64_t before = in->reading->bytes;
    bool read = list_key.read(in, key, item, target);
    in->reading->script_bytes = in->reading->bytes - before;
    return read;
}

static void describe_script(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    list_key.describe(json_schema, key);
}

static const KeyType script_key = {sizeof(OperationItem *), read_script, NULL, describe_script};

#define AT(member) offsetof(SceneItem, member)

static const SchemaKey scene_keys[] = {
    {"$schema", &text_key, AT(json_schema), "Where an editor finds this schema.", .high = 4096},
    {"version", &whole_key, AT(version), "The format's version.", RANGE(1, SCENE_VERSION), .always = true},
    {"data", &data_key, AT(data), .help = "Any small value, kept and shown to clients."},
    {"gravity", &real_key, AT(def.gravity), "In m/s².", VECTOR(ACCELERATION_LIMIT), .always = true},
    {"wind", &real_key, AT(def.wind), "The air's velocity, which soft bodies feel, in m/s.", VECTOR(WIND_LIMIT)},
    {"rate", &real_key, AT(def.rate), "Ticks a second.", RANGE(1, 10000), .always = true},
    {"substeps", &whole_key, AT(def.substeps), "Solver substeps a tick.", RANGE(1, 256), .always = true},
    {"tick", &tick_key, AT(def.tick), "Where the clock starts, in a saved scene.", .always = true},
    {"next_id", &whole_key, AT(def.next_id), "The id that comes next, in a saved scene.", RANGE(1, ID_LIMIT + 1)},
    {"bounce_threshold", &real_key, AT(def.bounce_threshold), "Slower impacts do not bounce, in m/s.",
     RANGE(0, SPEED_LIMIT)},
    {"sleep", &boolean_key, AT(def.sleep), .help = "Resting islands stop costing time and bytes."},
    {"integrator", &choice_key, AT(def.integrator), "For rigid bodies in free flight.", .choices = rigid_integrators},
    {"budget", &long_key, AT(def.budget), "The most bounding-volume tests a tick on mesh contact.", RANGE(1, 1e15)},
    {"bounds", &bounds_key, AT(def.bounds), .help = "[min, max]: a dynamic body that leaves this box is removed."},
    {"max_spawned", &long_key, AT(max_spawned), "Past this many spawned bodies, whoever has the most loses the oldest.",
     RANGE(1, 1000000)},
    FRAGMENT_KEYS(AT(content)),
    {"script", &script_key, AT(script), "Operations, each with a time.", RANGE(0, 100000),
     LIST_OF(&map_key, .schema = &script_schema), .count_offset = AT(script_count)},
    {0},
};

static void start_scene(void *record, int variant)
{
    (void)variant;
    SceneItem *item = record;
    item->def = carom_world_defaults();
    item->version = SCENE_VERSION;
}

const Schema scene_schema = {"scene", sizeof(SceneItem), scene_keys, .start = start_scene};

// A newer scene may have keys that this release does not know, so its version is checked before them.
static bool check_version(const Value *root, carom_error *error)
{
    const Value *version = value_get(root, "version");
    if (!version || !value_is_number(version) || !(value_number(version) > SCENE_VERSION))
        return true;
    return fail(error, CAROM_ERROR_INVALID, "version",
                "is %.15g, but this release reads up to version %d; get a newer Carom", value_number(version),
                SCENE_VERSION);
}

static Buffer encode(const Value *item)
{
    Writer out = {.format = ENCODING_MESSAGEPACK};
    if (item)
        write_value(&out, item);
    return out.bytes;
}

bool scene_prepare(Scene *scene, Value *root, SceneReading reading, carom_error *error)
{
    reading.memory = &scene->memory;
    bool read = check_version(root, error) && scene_read(&reading, &scene_schema, root, &scene->item, error);
    scene->meshes = reading.meshes;
    if (read) {
        scene->source = encode(root);
        scene->script = encode(value_get(root, "script"));
        const Fragment *content = &scene->item.content;
        scene->bytes = 2 * (uint64_t)scene->source.count + reading.script_bytes +
                       ITEM_MEMORY * (content->body_count + content->joint_count + content->soft_count);
    }
    return read;
}

void scene_free(Scene *scene)
{
    arena_free(&scene->memory);
    mesh_list_free(&scene->meshes);
    array_free(&scene->source);
    array_free(&scene->script);
}
