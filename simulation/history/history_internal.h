// The inside of a history, for the files that record, rewind and store it.
#pragma once

#include "simulation/history/history.h"
#include "simulation/history/journal.h"
#include "simulation/history/presence.h"
#include "simulation/history/timeline.h"

typedef struct {
    carom_id first, end;
} IdRange;

// How much of the history a store has been given.
typedef struct {
    bool has_origin;
    bool has_past;    // its rows are of this timeline, and not of one before a reset
    bool was_rewound; // since it was last given anything
    uint64_t position, checkpoint_position;
    double journal_time, checkpoint_time; // seconds

    // Since its last checkpoint:
    bool eventful;         // something has moved or changed
    IdRange new_pieces;    // spans the ids of the pieces of bodies that shattered
    bool needs_checkpoint; // an operation has named one of them
} StoreCursor;

// What a history needs to go back to an earlier moment exactly. Most members are the history's own at that moment.
typedef struct {
    uint64_t position, journal_end, newest_tick, change_count;
    double speed;
    bool paused, unsettled;
    HoldList holds;
    StoreCursor cursor;
    Timeline timeline; // a copy, made only if a reset or a rewind is about to cut the history's own
} Savepoint;

// A connection that has an identity.
typedef struct {
    uint32_t connection, client;
    Joining joining;
    bool wants_seat; // it has joined, or will once the history is settled
    Identity identity;
} Presence;

struct History {
    Simulation *simulation;
    Timeline timeline;
    uint64_t position; // of the simulation in the journal: its end, unless someone is scrubbing
    uint64_t newest_tick;
    uint64_t change_count;
    uint32_t resets; // the simulation's count when the timeline began
    bool eventful;   // something has moved or changed since the last keyframe
    MotionScratch scratch;

    // A rewind brings back the clients, grabs and settings of the past. The simulation is then unsettled until
    // `history_settle` has replaced them with the present ones, which are kept here.
    bool unsettled;
    IdList clients;
    ARRAY(Presence) present; // by rising connection
    HoldList holds;          // only while unsettled; an id of 0 marks one that has ended
    uint64_t budget;
    uint32_t last_client;

    bool stepping, rewinding;
    uint64_t ticks_left; // of the step
    JournalPlayer player;

    StoreCursor cursor;
    ARRAY(Savepoint) savepoints; // oldest first
};

// A history with no keyframe yet.
History *history_start(Simulation *simulation, size_t memory_cap);

// If unsettled: drops the ticks ahead, and applies and journals the present clients, grabs and settings.
void history_settle(History *history, Outcome *outcome);

// Journals a change that was just made.
void history_add_record(History *history, JournalRecord record);

// Call it before a change in the client's name.
void history_note_client(History *history, uint32_t client);

// Puts the operation in the name of its connection's player, who joins if it is time to. It fails the operation if they
// cannot.
bool presence_identify(History *history, Operation *operation, Outcome *outcome);

// Forgets a connection. Returns the client that has thereby gone, or 0 if its player has another.
uint32_t presence_end(History *history, uint32_t connection);

// The players whom the world takes to be connected, but who are not. The caller frees the list.
IdList presence_find_absent(const History *history);

// Brings in those who are connected, but whom the world lacks or takes to be away.
void presence_seat_all(History *history, Outcome *outcome);

// Each call plays up to one tick. Returns whether it is finished.
bool history_rewind(History *history, Operation *operation, carom_jobs *jobs, Outcome *outcome);

uint64_t history_tick(const History *history);

// Ends a step or a rewind, and writes its reply.
void history_finish(History *history, Operation *operation);

// Call it before cutting the timeline.
void history_preserve_savepoints(History *history);
