// The side of a hosted world that computes. It works in turns, each on some worker, and never two at once; between
// turns the loop may read it.
#pragma once

#include "server/stage/broadcast.h"
#include "server/stage/governor.h"
#include "server/stage/request.h"

// What all worlds share. It never changes.
typedef struct {
    const serve_options *options;
    simulation_options loading;
    carom_jobs *jobs; // may be NULL
    store *disk;      // may be NULL
} stage_setting;

typedef struct {
    const stage_setting *setting;
    const char *name;
    history *past;              // NULL before the world is made, and once it is deleted
    uint64_t generation;        // counts the worlds that it has held
    LIST(history *) retired;    // replaced, but perhaps still read by a preparation
    const uint8_t *first_scene; // a built-in world's, until its first turn loads it
    size_t first_scene_size;
    request *unfinished; // a `step` or a `rewind`
    uint64_t unfinished_ticks;
    bool asleep; // steps change nothing but the tick, until the script next runs
    governor pace;
    broadcast cast;
    outcome result;
    double fault_logged_at;
} stage;

typedef enum { TURN_TICKS, TURN_REQUESTS, TURN_CLOSE } turn_kind;

typedef struct {
    turn_kind kind;
    uint64_t ticks;           // that are owed, then that were done
    LIST(request *) requests; // each client's in order; the turn does those that it has time for
    bool preparing;           // some request of this world is being prepared
    bool interrupt;           // nobody waits for the unfinished operation any more
    bool overloaded;
    bulletin news;

    double seconds, step_seconds, request_seconds; // the last two are parts of the first
    double publish_at;                             // when the next turn should be, at the latest
} turn;

void stage_init(stage *world, const stage_setting *setting, const char *name);

// Takes `past` over, in place of any world that was there. NULL leaves none.
void stage_install(stage *world, history *past);

// Tells the broadcast that things may have moved.
void stage_note_motion(stage *world);

// After a TURN_CLOSE the stage holds nothing.
void stage_take_turn(stage *world, turn *work);
