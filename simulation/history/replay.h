// The history file, which `carom replay` steps again on any machine.
#pragma once

#include "simulation/history/journal.h"

typedef struct {
    uint32_t version;
    const char *release; // that made the file; NULL if that is not known
    const char *hash;    // of the whole state at the end; may be NULL
    uint64_t ticks;
    EncodedValue scene, meshes, checkpoint, journal;
} ReplayContent;

// Fills in `version` and `meshes`, and appends the file.
void replay_write(ReplayContent content, const MeshList *meshes, Buffer *file);

typedef struct {
    Arena arena;
    ReplayContent content;
    MeshList meshes;
    Simulation *simulation; // at the start of the history
    JournalPlayer player;
    carom_error inexact; // if set, why this build could not restore the first state to the bit
} Replay;

// Fills a zeroed replay, which must be closed also on failure.
bool replay_open(Replay *replay, const void *bytes, size_t size, const SimulationOptions *options, carom_error *error);
void replay_close(Replay *replay);

// After the journal has been played: fails, with the first tick that differs and the cause, unless all went as
// recorded.
bool replay_check(const Replay *replay, carom_error *error);
