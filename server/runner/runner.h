// The side of a hosted world that computes. It works in turns, each on some worker, and never two at once; between
// turns the loop may read it.
#pragma once

#include "server/base/options.h"
#include "server/replication/broadcast.h"
#include "server/runner/governor.h"
#include "server/runner/request.h"
#include "server/storage/world_writer.h"

// What all worlds share. It never changes.
typedef struct {
    const ServeOptions *options;
    SimulationOptions loading;
    carom_jobs *jobs; // may be NULL
    Store *store;     // may be NULL
} RunnerSettings;

typedef struct {
    const RunnerSettings *setting;
    const char *name;
    History *history;           // NULL before the world is made, and once it is deleted
    uint64_t generation;        // counts the worlds that it has held
    ARRAY(History *) retired;   // replaced, but perhaps still read by a preparation
    const uint8_t *first_scene; // a built-in world's, until its first turn loads it
    size_t first_scene_size;
    carom_error open_error; // if set, the store holds a world of this name that cannot be opened
    bool was_replaced;      // or deleted, by a client
    WorldWriter writer;
    Request *unfinished; // a `step` or a `rewind`
    uint64_t unfinished_ticks;
    bool asleep; // steps change nothing but the tick, until the script next runs
    Governor governor;
    Broadcast broadcast;
    Outcome result;
    double fault_logged_at;
} WorldRunner;

typedef enum { WORK_TICKS, WORK_REQUESTS, WORK_CLOSE } WorkKind;

typedef struct {
    WorkKind kind;
    uint64_t ticks;            // that are owed, then that were done
    ARRAY(Request *) requests; // each client's in order; the turn does those that it has time for
    bool preparing;            // some request of this world is being prepared
    bool interrupt;            // nobody waits for the unfinished operation any more
    bool overloaded;
    OutputBatch batch;

    double seconds, step_seconds, request_seconds; // the last two are parts of the first
    double publish_at;                             // when the next turn should be, at the latest
} WorkItem;

void runner_init(WorldRunner *runner, const RunnerSettings *setting, const char *name);

// Takes `history` over, in place of any world that was there. NULL leaves none.
void runner_install(WorldRunner *runner, History *history);

// The same for a client's new world or deletion, once that is stored.
void runner_replace(WorldRunner *runner, History *history);

// Tells the broadcast that things may have moved.
void runner_note_motion(WorldRunner *runner);

// After a TURN_CLOSE the stage holds nothing.
void runner_perform(WorldRunner *runner, WorkItem *work);
