// A journal is MessagePack values end to end: a number for each step, which sums up the motion of that tick, and a map
// for each thing that changed the world between steps. Played on the state that it starts from, it repeats to the bit.
#pragma once

#include "simulation/history/motion_hash.h"
#include "simulation/operations/request.h"
#include "simulation/world/simulation.h"

typedef enum { RECORD_OPERATION, RECORD_LEAVE, RECORD_SETTINGS } RecordType;

typedef struct {
    RecordType type;
    uint64_t tick;
    Actor sender;
    EncodedValue message; // an operation, with its meshes by digest
    uint64_t budget;
    WorldLimits limits;
} JournalRecord;

extern const Schema limits_schema; // world_limits

void journal_add(Buffer *journal, const Simulation *simulation, JournalRecord record);

// Returns whether anything moved in the step that the world has just made.
bool journal_add_step(Buffer *journal, const Simulation *simulation, MotionScratch *scratch);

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

bool journal_has_ended(const JournalPlayer *player);
