// The side of a hosted world that computes. It runs work items, one at a time, each on some worker thread. Between work
// items it belongs to the loop thread, so it needs no locks.
#pragma once

#include <uv.h>

#include "server/base/options.h"
#include "server/replication/broadcast.h"
#include "server/runner/governor.h"
#include "server/runner/load_shedder.h"
#include "server/runner/player_rates.h"
#include "server/runner/request.h"
#include "server/runner/rules_log.h"
#include "server/storage/world_writer.h"
#include "simulation/world/blueprint.h"

// What all worlds share. It never changes.
typedef struct {
    const ServeOptions *options;
    SimulationOptions loading;
    carom_jobs *jobs; // may be NULL
    Store *store;     // may be NULL
    uv_thread_t loop_thread;
} RunnerSettings;

static inline bool is_loop_thread(const RunnerSettings *settings)
{
    uv_thread_t self = uv_thread_self();
    return uv_thread_equal(&self, &settings->loop_thread);
}

typedef struct {
    const RunnerSettings *settings;
    const char *name;
    History *history;           // NULL before the world is made, and once it is deleted
    uint64_t generation;        // counts the worlds that it has held
    ARRAY(History *) retired;   // replaced, but perhaps still read by a preparation
    const uint8_t *first_scene; // a demo's or a match's, until the first work item loads it
    size_t first_scene_size;
    Blueprint *blueprint;   // that holds a match's first scene
    carom_error open_error; // if set, the store holds a world of this name that cannot be opened
    bool was_replaced;      // or deleted, by a client
    WorldWriter writer;
    Request *unfinished;       // a `step` or a `rewind`, which takes many work items
    uint64_t unfinished_ticks; // that it has done so far
    bool asleep;               // steps change nothing but the tick, until the script next runs
    bool steps_are_brief;
    Governor governor;
    LoadShedder shedder;
    PlayerRates rates;
    Broadcast broadcast;
    Outcome outcome; // of the work item that is running
    double fault_logged_at;
    RulesLog rules_log;
} WorldRunner;

typedef enum { WORK_TICKS, WORK_REQUESTS, WORK_CLOSE } WorkKind;

typedef struct {
    // Set by the loop thread.
    WorkKind kind;
    uint64_t ticks;            // that are owed; the worker changes it to those that it did
    ARRAY(Request *) requests; // each client's in order; the worker does those that it has time for
    bool preparing;            // a background thread may be reading this world, or one that it replaced
    bool interrupt;            // nobody waits for the unfinished operation any more
    bool overloaded;
    OutputBatch batch; // the worker adds the packets

    // Set by the worker.
    double seconds, step_seconds, request_seconds; // the last two are parts of the first
    double step_processor_seconds;
    double publish_at; // the latest time for the next work item
    Blame blame;       // for steps that were too slow
} WorkItem;

void runner_init(WorldRunner *runner, const RunnerSettings *settings, const char *name);

// Takes `history` over, in place of any world that was there. NULL leaves none.
void runner_install(WorldRunner *runner, History *history);

// The same for a client's new world or deletion, once that is stored.
void runner_replace(WorldRunner *runner, History *history);

// Forgets the first scene, as if it were loaded.
void runner_drop_first_scene(WorldRunner *runner);

// Tells the broadcast that things may have moved.
void runner_note_motion(WorldRunner *runner);

// Runs a work item, on a worker thread. After WORK_CLOSE the runner holds no world.
void runner_run(WorldRunner *runner, WorkItem *work);
