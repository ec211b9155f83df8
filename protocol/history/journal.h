// A journal is MessagePack values end to end: a number for each step, which sums up the motion of that tick, and a map
// for each thing that changed the world between steps. Played on the state that it starts from, it repeats to the bit.
#pragma once

#include "carom/body.h"
#include "protocol/operation/request.h"
#include "protocol/simulation/simulation.h"

typedef enum { RECORD_OPERATION, RECORD_LEAVE, RECORD_SETTINGS } record_type;

typedef struct {
    record_type type;
    uint64_t tick;
    actor sender;
    encoded_value message; // an operation, with its meshes by digest
    uint64_t budget;
    world_limits limits;
} journal_record;

extern const form limits_form; // world_limits

void journal_add(buffer *journal, const simulation *world, journal_record record);

// Room for summing up a step. A zeroed one is ready.
typedef LIST(carom_body_state) motion_scratch;

// Returns whether anything moved in the step that the world has just made.
bool journal_add_step(buffer *journal, const simulation *world, motion_scratch *scratch);

// Starts zeroed but for its first three members; free `scratch` afterwards.
typedef struct {
    encoded_value journal;
    size_t offset;
    mesh_list *archive; // the meshes of its operations

    uint64_t steps;
    uint64_t first_difference; // the first tick that did not turn out as recorded, or 0
    motion_scratch scratch;
} journal_player;

// Plays the next record. It fails only if that cannot be read.
bool journal_play(journal_player *player, simulation *world, carom_jobs *jobs, outcome *result, problem *why);

bool journal_has_ended(const journal_player *player);
