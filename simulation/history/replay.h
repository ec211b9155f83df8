// The replay file: a world's history, which steps again anywhere.
#pragma once

#include "simulation/history/journal.h"

typedef struct {
    Arena memory;
    MeshList meshes;
    Simulation *world; // at the start of the history
    JournalPlayer player;
    bool exact;          // this build could read the state to the bit
    const char *release; // that made the file
    uint64_t ticks;
    const char *hash; // of the whole state at the end; may be NULL
} Replay;

// Fills a zeroed replay, which must be closed also on failure.
bool replay_open(Replay *replay, const void *bytes, size_t size, const SimulationOptions *options, carom_error *error);
void replay_close(Replay *replay);
