// What a store takes from a history to stay up to date.
#pragma once

#include "simulation/history/history.h"
#include "simulation/state/snapshot.h"

// It owns all that it holds, so any thread may write and free it.
typedef struct {
    Buffer origin; // the scene of a world that the store has not seen; otherwise empty
    MeshList origin_meshes;
    bool drops_past;   // the store must drop all checkpoints and journal that it has of this world
    bool drops_future; // the store must drop those after `from`

    uint64_t from;              // the position at which `journal` starts
    Snapshot *first_checkpoint; // the state at `from`, or NULL
    Buffer journal;
    MeshList meshes;      // that the journal names
    Snapshot *checkpoint; // the state at the journal's end, or NULL
    uint64_t start;       // the history has forgotten what lies before this position

    uint32_t last_client;
} HistoryChanges;

typedef enum {
    SAVE_AS_DUE,
    SAVE_JOURNAL,    // the whole journal now, as a reply waits for it
    SAVE_EVERYTHING, // and a checkpoint
} SaveEffort;

// Returns false if nothing needs storing yet. `now` is in seconds on a steady clock. No rewind may be under way.
bool history_take_changes(History *history, double now, SaveEffort effort, HistoryChanges *changes);
void history_changes_free(HistoryChanges *changes);
