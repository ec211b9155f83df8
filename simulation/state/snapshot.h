// A simulation's whole state at one moment, in memory.
#pragma once

#include "carom/snapshot.h"
#include "simulation/state/state.h"

// Immutable and counted by reference, so any thread may hold one.
typedef struct {
    _Atomic unsigned references;
    carom_snapshot *physics;
    EntityList entities;
    MeshList meshes;
    HoldList holds;
    PlayerTable players;
    WorldLimits limits;
    Rules rules;
    SceneSettings settings;
    double speed;
    bool paused, tick_begun;
    uint64_t tick;
    size_t bytes;            // of memory, without what it shares with the world
    uint64_t released_bytes; // as in the simulation
} Snapshot;

Snapshot *snapshot_take(const Simulation *simulation);
Snapshot *snapshot_retain(Snapshot *snapshot);
void snapshot_release(Snapshot *snapshot);
void snapshot_restore(Simulation *simulation, const Snapshot *snapshot);
