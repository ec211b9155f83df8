// What a store takes from a history, and how it makes one again.
#pragma once

#include "simulation/history/history.h"
#include "simulation/state/snapshot.h"

// What a store must add to be up to date. It owns all that it holds, so any thread may write and free it.
typedef struct {
    Buffer origin; // the scene of a world that the store has not seen; otherwise empty
    MeshList origin_meshes;
    bool drops_past;   // nothing stored of the world's past still holds
    bool drops_future; // nor of what came after `from`

    uint64_t from; // the journal's position
    Buffer journal;
    MeshList meshes;      // that the journal names
    Snapshot *checkpoint; // at the journal's end, or NULL
    uint64_t start;       // the history has forgotten what lies before this position

    bool is_promised; // an operation waits for it
    uint32_t last_client;
} HistoryChanges;

typedef enum { SAVE_SPARINGLY, SAVE_AS_DUE, SAVE_EVERYTHING } SaveEffort;

// Returns false if nothing needs storing yet. `now` is in seconds on a steady clock.
bool history_take_changes(History *history, double now, SaveEffort effort, HistoryChanges *changes);
void history_changes_free(HistoryChanges *changes);

// A number that the store keeps with the history; 0 at first.
uint64_t *history_ticket(History *history);

typedef struct {
    uint64_t position, tick;
} CheckpointPlace;

// A world as a store holds it.
typedef struct {
    EncodedValue origin;
    MeshList meshes;
    ARRAY(CheckpointPlace) checkpoints; // at least one, in order
    EncodedValue journal;               // from the first checkpoint on

    // Only a few are needed. The bytes last until the next call.
    bool (*fetch_checkpoint)(void *context, uint64_t position, EncodedValue *bytes, carom_error *error);
    void *context;
} StoredHistory;

// Returns NULL on failure.
History *history_resume(StoredHistory *stored, const SimulationOptions *options, size_t memory, carom_error *error);
