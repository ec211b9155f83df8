#include "simulation/history/checkpoint.h"

#include <stdio.h>

#include "simulation/history/journal.h"
#include "simulation/state/build.h"
#include "simulation/state/player_keys.h"
#include "simulation/world/load.h"
#include "simulation/world/save.h"

typedef struct {
    EncodedValue scene, serialised_state;
    WorldLimits limits;
    bool paused;
    double speed;
    struct {
        uint64_t max_spawned, budget;
        EncodedValue data;
    } settings;
    Hold *holds;
    size_t hold_count;
    PlayerTable players;
} CheckpointItem;

static const Schema hold_schema = {
    "hold",
    sizeof(Hold),
    .keys =
        KEYS({"client", &whole_key, offsetof(Hold, client), "", BITS}, {"id", &whole_key, offsetof(Hold, id), "", BITS},
             {"target", &real_key, offsetof(Hold, target), "", VECTOR(POSITION_LIMIT)}),
};

#define AT(member) offsetof(CheckpointItem, member)

#define SETTING(member) (AT(settings.member) - AT(settings))

static const Schema stored_settings_schema = {
    "settings",
    sizeof((CheckpointItem){0}.settings),
    .keys = KEYS({"max_spawned", &long_key, SETTING(max_spawned), "", RANGE(0, 1e15)},
                 {"budget", &long_key, SETTING(budget), "", RANGE(0, 1e15)},
                 {"data", &data_key, SETTING(data), .help = ""}),
};

// The keys are those of the stored format, which calls the scene `state` and the serialised state `image`.
static const Schema checkpoint_schema = {
    "checkpoint",
    sizeof(CheckpointItem),
    .keys = KEYS({"state", &bytes_key, AT(scene), "", .required = true},
                 {"image", &bytes_key, AT(serialised_state), .help = ""},
                 {"limits", &map_key, AT(limits), "", .required = true, .schema = &limits_schema},
                 {"paused", &boolean_key, AT(paused), .help = ""},
                 {"speed", &real_key, AT(speed), "", RANGE(SLOWEST_SPEED, FASTEST_SPEED)},
                 {"settings", &map_key, AT(settings), "", .always = true, .schema = &stored_settings_schema},
                 {"holds", &list_key, AT(holds), "", BITS, LIST_OF(&map_key, .schema = &hold_schema),
                  .count_offset = AT(hold_count)},
                 {"players", &players_key, AT(players), .help = ""}),
};

// The scene is written from a scratch simulation, so that the live one can step meanwhile.
Buffer checkpoint_encode(const Snapshot *snapshot, MeshList *meshes)
{
    Simulation *simulation = simulation_start(&(SimulationOptions){0});
    carom_world_def def = carom_world_defaults();
    simulation->physics = carom_world_create(&def, NULL);
    if (!simulation->physics)
        heap_exhausted();
    snapshot_restore(simulation, snapshot);
    Writer scene = {.format = ENCODING_MESSAGEPACK}, out = {.format = ENCODING_MESSAGEPACK};
    write_stored_state(simulation, meshes, &scene);
    simulation_destroy(simulation);

    CheckpointItem item = {.scene = {scene.bytes.items, scene.bytes.count},
                           .limits = snapshot->limits,
                           .paused = snapshot->paused,
                           .speed = snapshot->speed,
                           .settings = {snapshot->settings.max_spawned,
                                        snapshot->settings.budget,
                                        {snapshot->settings.data.items, snapshot->settings.data.count}},
                           .holds = snapshot->holds.items,
                           .hold_count = snapshot->holds.count,
                           .players = snapshot->players};
    item.serialised_state.bytes = carom_snapshot_image(snapshot->physics, &item.serialised_state.size);
    schema_write(&(SchemaWriter){.out = &out}, &checkpoint_schema, &item);
    array_free(&scene.bytes);
    return out.bytes;
}

Simulation *checkpoint_open_origin(EncodedValue source, MeshList *archive, const SimulationOptions *options,
                                   carom_error *error)
{
    Arena arena = {0};
    Simulation *simulation = simulation_start(options);
    Value *root = value_parse(&arena, source.bytes, source.size, ENCODING_MESSAGEPACK, error);
    bool read =
        simulation_read_origin(simulation, root, (SceneReading){.limits = options->limits, .archive = archive}, error);
    arena_free(&arena);
    if (read)
        return simulation;
    error_within(error, "scene");
    simulation_destroy(simulation);
    return NULL;
}

static bool build_from_scene(Simulation *simulation, EncodedValue bytes, MeshList *archive, carom_error *error)
{
    Arena arena = {0};
    Scene scene = {0};
    SceneReading reading = {
        .library = &simulation->library, .limits = simulation->input_limits, .archive = archive, .trusted = true};
    Value *root = value_parse(&arena, bytes.bytes, bytes.size, ENCODING_MESSAGEPACK, error);
    bool built = root && scene_prepare(&scene, root, reading, error);
    arena_free(&arena);
    built = built && simulation_build(simulation, &scene.item, FROM_CHECKPOINT, error);
    scene_free(&scene);
    return built || error_within(error, "state");
}

// The labels come from the scene, so the physics must hold just the things that they name.
static bool agrees_with_labels(const Simulation *simulation)
{
    for (carom_kind kind = CAROM_KIND_BODY; kind <= CAROM_KIND_SOFT; kind++)
        if (carom_world_ids(simulation->physics, kind, NULL, 0) != simulation->entities.counts[kind])
            return false;
    carom_id next_id = carom_world_definition(simulation->physics).next_id;
    array_each (const Entity, entity, &simulation->entities.all)
        if (entity->label.id >= next_id || carom_world_kind(simulation->physics, entity->label.id) != entity->kind)
            return false;
    return true;
}

static bool restore_exactly(Simulation *simulation, EncodedValue serialised_state, carom_error *error)
{
    if (!serialised_state.size)
        return fail(error, CAROM_ERROR_INVALID, "", "the checkpoint has no serialised state");
    Snapshot *built = snapshot_take(simulation);
    bool exact = carom_world_restore_image(simulation->physics, serialised_state.bytes, serialised_state.size, error) ==
                     CAROM_OK &&
                 (agrees_with_labels(simulation) ||
                  fail(error, CAROM_ERROR_INVALID, "", "the checkpoint's serialised state does not match its scene"));
    if (!exact)
        snapshot_restore(simulation, built);
    snapshot_release(built);
    return exact;
}

bool checkpoint_decode(Simulation *simulation, EncodedValue bytes, MeshList *archive, carom_error *inexact,
                       carom_error *error)
{
    Arena arena = {0};
    CheckpointItem item = {0};
    Value *root = value_parse(&arena, bytes.bytes, bytes.size, ENCODING_MESSAGEPACK, error);
    bool read = root && schema_read(&(SchemaReader){&arena, .error = error}, &checkpoint_schema, root, &item);
    simulation->limits = item.limits;
    simulation->paused = item.paused;
    simulation->speed = item.speed > 0 ? item.speed : 1;
    SceneItem configured = {
        .def.budget = item.settings.budget, .max_spawned = item.settings.max_spawned, .data = item.settings.data};
    settings_take(&simulation->settings, read && value_get(root, "settings") ? &configured : &simulation->origin.item);
    read = read && build_from_scene(simulation, item.scene, archive, error);
    bool exact = read && restore_exactly(simulation, item.serialised_state, inexact);
    for (size_t i = 0; exact && i < item.hold_count; i++)
        array_push(&simulation->holds, item.holds[i]);
    if (read)
        simulation->players = item.players;
    else
        players_free(&item.players);
    arena_free(&arena);
    return read || error_within(error, "checkpoint");
}

bool archive_add(MeshList *archive, const char *digest, Value *mesh, carom_error *error)
{
    NamedMesh entry = {.mesh = mesh_from_value(mesh, error)};
    if (!entry.mesh)
        return error_within(error, "meshes.%s", digest);
    (void)snprintf(entry.content.text, sizeof entry.content.text, "%s", digest);
    array_push(archive, entry);
    return true;
}
