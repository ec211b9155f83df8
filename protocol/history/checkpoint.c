#include "protocol/history/checkpoint.h"

#include <stdio.h>

#include "protocol/history/journal.h"
#include "protocol/simulation/load.h"
#include "protocol/simulation/save.h"
#include "protocol/state/build.h"

typedef struct {
    encoded_value state, image;
    world_limits limits;
    bool paused;
    hold *holds;
    size_t hold_count;
} checkpoint_item;

static const form hold_form = {
    "hold",
    sizeof(hold),
    .keys =
        KEYS({"client", &whole_key, offsetof(hold, client), "", BITS}, {"id", &whole_key, offsetof(hold, id), "", BITS},
             {"target", &real_key, offsetof(hold, target), "", VECTOR(FARTHEST)}),
};

#define AT(member) offsetof(checkpoint_item, member)

static const form checkpoint_form = {
    "checkpoint",
    sizeof(checkpoint_item),
    .keys = KEYS({"state", &bytes_key, AT(state), "", .required = true}, {"image", &bytes_key, AT(image), .help = ""},
                 {"limits", &map_key, AT(limits), "", .required = true, .form = &limits_form},
                 {"paused", &boolean_key, AT(paused), .help = ""},
                 {"holds", &list_key, AT(holds), "", BITS, LIST_OF(&map_key, .form = &hold_form),
                  .count_offset = AT(hold_count)}),
};

buffer checkpoint_encode(const snapshot *state, mesh_list *meshes)
{
    simulation *world = simulation_start(&(simulation_options){0});
    carom_world_def def = carom_world_defaults();
    world->physics = carom_world_create(&def, NULL);
    if (!world->physics)
        heap_exhausted();
    snapshot_restore(world, state);
    writer contents = {.format = ENCODING_MESSAGEPACK}, out = {.format = ENCODING_MESSAGEPACK};
    write_stored_state(world, meshes, &contents);
    simulation_destroy(world);

    checkpoint_item item = {.state = {contents.bytes.items, contents.bytes.count},
                            .limits = state->limits,
                            .paused = state->paused,
                            .holds = state->holds.items,
                            .hold_count = state->holds.count};
    item.image.bytes = carom_snapshot_image(state->physics, &item.image.size);
    form_write(&(form_writer){.out = &out}, &checkpoint_form, &item);
    list_free(&contents.bytes);
    return out.bytes;
}

simulation *checkpoint_open_origin(encoded_value source, mesh_list *archive, const simulation_options *options,
                                   problem *why)
{
    arena memory = {0};
    simulation *world = simulation_start(options);
    value *root = value_parse(&memory, source.bytes, source.size, ENCODING_MESSAGEPACK, why);
    bool read =
        simulation_read_origin(world, root, (scene_reading){.limits = options->limits, .archive = archive}, why);
    arena_free(&memory);
    if (read)
        return world;
    refuse_within(why, "scene");
    simulation_destroy(world);
    return NULL;
}

static bool build_state(simulation *world, encoded_value bytes, mesh_list *archive, problem *why)
{
    arena memory = {0};
    scene state = {0};
    scene_reading reading = {
        .shared = &world->shared, .limits = world->input_limits, .archive = archive, .trusted = true};
    value *root = value_parse(&memory, bytes.bytes, bytes.size, ENCODING_MESSAGEPACK, why);
    bool built = root && scene_prepare(&state, root, reading, why);
    arena_free(&memory);
    built = built && simulation_build(world, &state.item, true, why);
    scene_free(&state);
    return built || refuse_within(why, "state");
}

// The labels were made from the scene, so the image must hold just the same things.
static bool restore_exactly(simulation *world, encoded_value image)
{
    snapshot *built = snapshot_take(world);
    bool exact = image.size && carom_world_restore_image(world->physics, image.bytes, image.size, NULL) == CAROM_OK;
    for (carom_kind kind = CAROM_KIND_BODY; exact && kind <= CAROM_KIND_SOFT; kind++)
        exact = carom_world_ids(world->physics, kind, NULL, 0) == world->entities.counts[kind];
    carom_id next_id = carom_world_definition(world->physics).next_id;
    list_each (const entity, thing, &world->entities.all)
        exact = exact && thing->label.id < next_id && carom_world_kind(world->physics, thing->label.id) == thing->kind;
    if (!exact)
        snapshot_restore(world, built);
    snapshot_release(built);
    return exact;
}

bool checkpoint_decode(simulation *world, encoded_value bytes, mesh_list *archive, bool *exact, problem *why)
{
    arena memory = {0};
    checkpoint_item item = {0};
    value *root = value_parse(&memory, bytes.bytes, bytes.size, ENCODING_MESSAGEPACK, why);
    bool read = root && form_read(&(form_reader){&memory, .why = why}, &checkpoint_form, root, &item);
    world->limits = item.limits;
    world->paused = item.paused;
    read = read && build_state(world, item.state, archive, why);
    *exact = read && restore_exactly(world, item.image);
    for (size_t i = 0; *exact && i < item.hold_count; i++)
        list_push(&world->holds, item.holds[i]);
    arena_free(&memory);
    return read || refuse_within(why, "checkpoint");
}

bool archive_add(mesh_list *archive, const char *content, value *mesh, problem *why)
{
    named_mesh entry = {.mesh = mesh_from_value(mesh, why)};
    if (!entry.mesh)
        return refuse_within(why, "meshes.%s", content);
    (void)snprintf(entry.content.text, sizeof entry.content.text, "%s", content);
    list_push(archive, entry);
    return true;
}
