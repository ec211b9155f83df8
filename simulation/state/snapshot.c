#include "simulation/state/snapshot.h"

#include <assert.h>
#include <stdatomic.h>

#include "simulation/state/capacity.h"
#include "simulation/state/past.h"

Snapshot *snapshot_take(const Simulation *simulation)
{
    Snapshot *snapshot = heap_new(Snapshot, 1);
    atomic_init(&snapshot->references, 1);
    snapshot->physics = carom_snapshot_create(simulation->physics);
    if (!snapshot->physics)
        heap_exhausted();
    snapshot->entities = entities_copy(&simulation->entities.all);
    mesh_list_include_all(&snapshot->meshes, &simulation->library.meshes);
    snapshot->holds = holds_copy(&simulation->holds);
    snapshot->players = players_copy(&simulation->players);
    snapshot->limits = simulation->limits;
    snapshot->rules = rules_retain(simulation->rules);
    settings_assign(&snapshot->settings, &simulation->settings);
    snapshot->speed = simulation->speed;
    snapshot->paused = simulation->paused;
    snapshot->tick_begun = simulation->tick_begun;
    snapshot->released_bytes = simulation->released_bytes;
    snapshot->tick = carom_world_definition(simulation->physics).tick;
    carom_snapshot_image(snapshot->physics, &snapshot->bytes);
    snapshot->bytes +=
        sizeof *snapshot + snapshot->entities.capacity * sizeof(Entity) + snapshot->meshes.capacity * sizeof(NamedMesh);
    snapshot->bytes += players_memory(&snapshot->players) + snapshot->settings.data.capacity;
    snapshot->bytes += rules_bytes(&snapshot->rules);
    return snapshot;
}

Snapshot *snapshot_retain(Snapshot *snapshot)
{
    assert(atomic_load(&snapshot->references) > 0);
    atomic_fetch_add(&snapshot->references, 1);
    return snapshot;
}

void snapshot_release(Snapshot *snapshot)
{
    if (!snapshot || atomic_fetch_sub(&snapshot->references, 1) > 1)
        return;
    carom_snapshot_destroy(snapshot->physics);
    entity_list_free(&snapshot->entities);
    mesh_list_free(&snapshot->meshes);
    array_free(&snapshot->holds);
    array_free(&snapshot->settings.data);
    players_free(&snapshot->players);
    rules_release(snapshot->rules);
    free(snapshot);
}

void snapshot_restore(Simulation *simulation, const Snapshot *snapshot)
{
    // Within a tick it only undoes edits, which the past takes as further edits.
    if (snapshot->tick != carom_world_definition(simulation->physics).tick)
        past_drop(simulation);
    if (carom_world_restore(simulation->physics, snapshot->physics) != CAROM_OK)
        heap_exhausted();
    entities_restore(&simulation->entities, &snapshot->entities);
    MeshList meshes = {0};
    mesh_list_include_all(&meshes, &snapshot->meshes);
    library_set_meshes(&simulation->library, meshes);
    array_free(&simulation->holds);
    simulation->holds = holds_copy(&snapshot->holds);
    players_free(&simulation->players);
    simulation->players = players_copy(&snapshot->players);
    simulation->limits = snapshot->limits;
    rules_replace(simulation, rules_retain(snapshot->rules));
    settings_assign(&simulation->settings, &snapshot->settings);
    simulation->speed = snapshot->speed;
    simulation->paused = snapshot->paused;
    simulation->tick_begun = snapshot->tick_begun;
    simulation->released_bytes = snapshot->released_bytes;
    report_size(simulation);
}
