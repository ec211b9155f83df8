// A journal is a run of MessagePack values: for each step a number, the hash of its motion; for each input a list; and
// for each other change between steps a map. Played on the state that it starts from, it repeats to the bit.
#pragma once

#include "simulation/history/motion_hash.h"
#include "simulation/operations/request.h"
#include "simulation/scene/limits_schema.h"
#include "simulation/world/simulation.h"

#define LAST_STORED_TICK 0x1p53 // a double holds every whole number up to here

typedef enum { RECORD_OPERATION, RECORD_LEAVE, RECORD_SETTINGS, RECORD_JOIN, RECORD_INPUT, RECORD_STEP } RecordType;

typedef struct {
    RecordType type;
    uint64_t tick;
    Actor sender;
    EncodedValue message; // an operation, with its meshes by digest
    carom_id next_id;     // before the operation; 0 in a journal of version 1
    bool in_tick;         // a hook made it after the tick had begun, before the physics
    bool ends_tick;       // a hook made it on the events of the step before it
    uint64_t budget;
    WorldLimits limits;
    Identity identity; // of a join
    Input input;
    int64_t motion_hash; // of a step
} JournalRecord;

// Adds any record but a step, at the simulation's tick.
void journal_add(Buffer *journal, const Simulation *simulation, JournalRecord record);

// Adds the step that the simulation has just made. Returns whether anything moved in it.
bool journal_add_step(Buffer *journal, const Simulation *simulation, MotionScratch *scratch);

// Reads the record at `*offset` into the arena, and moves past it.
bool journal_read(EncodedValue journal, size_t *offset, Arena *arena, JournalRecord *record, carom_error *error);

// Does what the record says. It fails only for an operation or an input, if the simulation refuses that.
bool journal_apply(const JournalRecord *record, Simulation *simulation, MeshList *archive, carom_jobs *jobs,
                   Outcome *outcome, carom_error *error);

// Starts zeroed but for its first three members; free `scratch` afterwards.
typedef struct {
    EncodedValue journal;
    size_t offset;
    MeshList *archive; // the meshes of its operations

    uint64_t steps;
    uint64_t first_difference; // the first tick that did not turn out as recorded, or 0
    MotionScratch scratch;
} JournalPlayer;

// Plays the next record. It fails only if that cannot be read.
bool journal_play(JournalPlayer *player, Simulation *simulation, carom_jobs *jobs, Outcome *outcome,
                  carom_error *error);

// Plays all the records that are left, and discards their notices and events.
bool journal_play_rest(JournalPlayer *player, Simulation *simulation, carom_jobs *jobs, carom_error *error);

// Whether the next record belongs to the step that was played last.
bool journal_tick_goes_on(const JournalPlayer *player);

// Whether the next record comes before the next tick begins.
bool journal_is_between_ticks(const JournalPlayer *player);

bool journal_has_ended(const JournalPlayer *player);
