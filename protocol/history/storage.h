// What a store takes from a history, and how it makes one again.
#pragma once

#include "protocol/history/history.h"
#include "protocol/state/snapshot.h"

// What a store must add to be up to date. It owns all that it holds, so any thread may write and free it.
typedef struct {
    buffer origin; // the scene of a world that the store has not seen; otherwise empty
    mesh_list origin_meshes;
    bool drops_past;   // nothing stored of the world's past still holds
    bool drops_future; // nor of what came after `from`

    uint64_t from; // the journal's position
    buffer journal;
    mesh_list meshes;     // that the journal names
    snapshot *checkpoint; // at the journal's end, or NULL
    uint64_t start;       // the history has forgotten what lies before this position

    bool is_promised; // an operation waits for it
    uint32_t last_client;
} history_changes;

typedef enum { SAVE_SPARINGLY, SAVE_AS_DUE, SAVE_EVERYTHING } save_effort;

// Returns false if nothing needs storing yet. `now` is in seconds on a steady clock.
bool history_take_changes(history *past, double now, save_effort effort, history_changes *changes);
void history_changes_free(history_changes *changes);

// A number that the store keeps with the history; 0 at first.
uint64_t *history_ticket(history *past);

typedef struct {
    uint64_t position, tick;
} checkpoint_place;

// A world as a store holds it.
typedef struct {
    encoded_value origin;
    mesh_list meshes;
    LIST(checkpoint_place) checkpoints; // at least one, in order
    encoded_value journal;              // from the first checkpoint on

    // Only a few are needed. The bytes last until the next call.
    bool (*fetch_checkpoint)(void *context, uint64_t position, encoded_value *bytes, problem *why);
    void *context;
} stored_history;

// Returns NULL on failure.
history *history_resume(stored_history *stored, const simulation_options *options, size_t memory, problem *why);
