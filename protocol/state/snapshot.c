#include "protocol/state/snapshot.h"

#include <stdatomic.h>

snapshot *snapshot_take(const simulation *world)
{
    snapshot *state = heap_new(snapshot, 1);
    atomic_init(&state->references, 1);
    state->physics = carom_snapshot_create(world->physics);
    if (!state->physics)
        heap_exhausted();
    state->entities = entities_copy(&world->entities.all);
    mesh_list_include_all(&state->meshes, &world->shared.meshes);
    state->holds = holds_copy(&world->holds);
    state->limits = world->limits;
    state->paused = world->paused;
    state->tick = carom_world_definition(world->physics).tick;
    carom_snapshot_image(state->physics, &state->bytes);
    state->bytes +=
        sizeof *state + state->entities.capacity * sizeof(entity) + state->meshes.capacity * sizeof(named_mesh);
    return state;
}

snapshot *snapshot_retain(snapshot *state)
{
    atomic_fetch_add(&state->references, 1);
    return state;
}

void snapshot_release(snapshot *state)
{
    if (!state || atomic_fetch_sub(&state->references, 1) > 1)
        return;
    carom_snapshot_destroy(state->physics);
    entity_list_free(&state->entities);
    mesh_list_free(&state->meshes);
    list_free(&state->holds);
    free(state);
}

void snapshot_restore(simulation *world, const snapshot *state)
{
    if (carom_world_restore(world->physics, state->physics) != CAROM_OK)
        heap_exhausted();
    entities_restore(&world->entities, &state->entities);
    mesh_list meshes = {0};
    mesh_list_include_all(&meshes, &state->meshes);
    library_set_meshes(&world->shared, meshes);
    list_free(&world->holds);
    world->holds = holds_copy(&state->holds);
    world->limits = state->limits;
    world->paused = state->paused;
}
