// The replay file: a world's history, which steps again anywhere.
#pragma once

#include "protocol/history/journal.h"

typedef struct {
    arena memory;
    mesh_list meshes;
    simulation *world; // at the start of the history
    journal_player player;
    bool exact;          // this build could read the state to the bit
    const char *release; // that made the file
    uint64_t ticks;
    const char *hash; // of the whole state at the end; may be NULL
} replay;

// Fills a zeroed replay, which must be closed also on failure.
bool replay_open(replay *film, const void *bytes, size_t size, const simulation_options *options, problem *why);
void replay_close(replay *film);
