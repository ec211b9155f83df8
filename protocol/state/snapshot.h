// A simulation's whole state at one moment, in memory.
#pragma once

#include "carom/snapshot.h"
#include "protocol/state/state.h"

// Immutable and counted by reference, so any thread may hold one.
typedef struct {
    _Atomic unsigned references;
    carom_snapshot *physics;
    entity_list entities;
    mesh_list meshes;
    hold_list holds;
    world_limits limits;
    bool paused;
    uint64_t tick;
    size_t bytes; // of memory
} snapshot;

snapshot *snapshot_take(const simulation *world);
snapshot *snapshot_retain(snapshot *state);
void snapshot_release(snapshot *state);
void snapshot_restore(simulation *world, const snapshot *state);
