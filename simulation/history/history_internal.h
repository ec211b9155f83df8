// The inside of a history, for the files that record, rewind and store it.
#pragma once

#include "simulation/history/history.h"
#include "simulation/history/journal.h"
#include "simulation/history/timeline.h"

// How far a store has followed.
typedef struct {
    bool has_origin;
    bool has_past;    // what it has is of this history, and not of one before a reset
    bool jumped;      // a rewind has moved the world since
    bool has_promise; // an operation waits to be told that it is stored
    bool eventful;    // since the last checkpoint
    uint64_t position, checkpoint_position;
    double time, checkpoint_time; // seconds
    uint64_t ticket;
} StorageCursor;

struct History {
    Simulation *world;
    Timeline timeline;
    uint64_t position; // of the world in the journal: its end, unless someone is scrubbing
    uint64_t newest_tick;
    uint32_t resets;
    bool eventful; // since the last keyframe
    MotionScratch scratch;

    // The present, which a world from the past must be brought in line with before it goes on.
    bool unsettled;
    IdList clients;
    HoldList holds;
    uint64_t budget;
    uint32_t last_client;

    bool stepping, rewinding;
    uint64_t ticks_left;
    JournalPlayer player;
    Snapshot *before_rewind; // for a store to keep meanwhile

    StorageCursor stored;
};

// With no keyframe yet.
History *history_start(Simulation *simulation, size_t memory);

// Drops the ticks ahead, and journals what brings a rewound world in line with the present.
void history_settle(History *history, Outcome *outcome);

// Each call plays up to one tick. Returns whether it is finished.
bool history_rewind(History *history, Operation *operation, carom_jobs *jobs, Outcome *outcome);

uint64_t history_tick(const History *history);

// Gives a step or a rewind its reply. Returns true, as they do when finished.
bool history_finish(History *history, Operation *operation);
