// The members of an Operation, which only this folder and the history use.
#pragma once

#include "simulation/operations/operation_table.h"
#include "simulation/scene/reading.h"

struct Operation {
    Arena memory;
    Value *root;
    Actor sender;
    Role needed;
    bool is_input;
    EncodedValue seq;
    carom_error error;
    uint64_t cost; // in units of work, beyond the one that every operation costs

    bool prepared;
    bool accepted_before; // it comes from a history, so no work budget may refuse it now
    OperationItem item;
    MeshList meshes; // that it defines or uses

    bool under_way; // it is a step or a rewind that has begun and not ended
    Buffer reply;   // in MessagePack
    ConnectionChange change;
};

// In units of work: what a parsed message asks for, and what was made while it was read.
uint64_t cost_of_message(const Value *message);
uint64_t cost_of_preparing(const SceneReading *reading);
uint64_t cost_of_geometry(const carom_work_budget *budget);

// Prepares it as one that was accepted before, with its meshes given by digest.
void operation_prepare_archived(Operation *operation, Simulation *simulation, MeshList *archive);
