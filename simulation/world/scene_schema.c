#include "simulation/world/scene_schema.h"

#include "simulation/operations/operation_table.h"
#include "simulation/scene/footprint.h"
#include "simulation/scene/settings_schema.h"
#include "simulation/scene/writing.h"
#include "simulation/world/players_schema.h"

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

static bool is_game(const void *record)
{
    return ((const SceneItem *)record)->players.is_game;
}

static const Schema clock_schema = {
    "clock",
    sizeof(carom_clock),
    .keys = KEYS({"offset", &real_key, offsetof(carom_clock, offset), "The time is this plus tick / rate, in seconds.",
                  RANGE(-LATEST_TICK, LATEST_TICK)},
                 {"last_rate", &real_key, offsetof(carom_clock, last_rate), "Of the last tick, if it was another.",
                  RANGE(1, 10000)}),
};

#define AT(member) offsetof(SceneItem, member)

static const SchemaKey scene_keys[] = {
    {"$schema", &text_key, AT(json_schema), "Where an editor finds this schema.", .high = 4096},
    {"version", &whole_key, AT(version), "The format's version.", RANGE(1, SCENE_VERSION), .always = true},
    SETTINGS_KEYS,
    {"tick", &tick_key, AT(def.tick), "Where the clock starts, in a saved scene.", .always = true},
    {"clock", &map_key, AT(def.clock), "What a change of `rate` left behind, in a saved scene.",
     .schema = &clock_schema},
    {"next_id", &whole_key, AT(def.next_id), "The id that comes next, in a saved scene.", RANGE(1, ID_LIMIT + 1)},
    {"players", &map_key, AT(players), "Who may take part, and what they may do.", .schema = &players_settings_schema,
     .is_written = is_game, .no_default = true},
    FRAGMENT_KEYS(AT(content)),
    {"rules", &rules_key, AT(rules), .help = "Lua that runs in the tick: its source, or {\"file\": …}."},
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

static bool finish_scene(SchemaReader *in, Value *map, void *record)
{
    (void)in;
    player_settings_complete(&((SceneItem *)record)->players, map);
    return true;
}

const Schema scene_schema = {"scene", sizeof(SceneItem), scene_keys, .start = start_scene, .finish = finish_scene};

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
