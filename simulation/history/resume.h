// Makes a history again from what a store kept.
#pragma once

#include "simulation/history/history.h"
#include "simulation/scene/mesh_list.h"

typedef struct {
    uint64_t position, tick;
} CheckpointIndex;

// A world as a store holds it.
typedef struct {
    EncodedValue origin;
    MeshList meshes;
    ARRAY(CheckpointIndex) checkpoints; // at least one, in order
    EncodedValue journal;               // from the first checkpoint on

    // Only a few checkpoints are needed. The bytes last until the next call.
    bool (*fetch_checkpoint)(void *context, uint64_t position, EncodedValue *bytes, carom_error *error);
    void *context;
} StoredHistory;

// What a resumed world could not keep. The caller must tell the operator.
typedef struct {
    carom_error loss;     // if set, why the history starts later than the stored one did
    Buffer lost_history;  // then the stored one as a history file, if it can be read; the caller frees it
    size_t skipped_parts; // of operations, which other physics left nothing to apply to
} ResumeReport;

// The world is where it was, with every client gone. Returns NULL on failure. `report` starts zeroed.
History *history_resume(StoredHistory *stored, const SimulationOptions *options, size_t memory_cap,
                        ResumeReport *report, carom_error *error);
