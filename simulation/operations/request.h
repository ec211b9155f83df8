// The inside of an operation, for the history that journals it.
#pragma once

#include "simulation/operations/operation_table.h"

struct Operation {
    Arena memory;
    Value *root;
    Actor sender;
    Role needed;
    EncodedValue seq;
    carom_error error;

    bool prepared;
    OperationItem item;
    MeshList meshes; // that it defines or uses

    bool under_way; // a step or a rewind
    Buffer reply;   // in MessagePack
    ConnectionChange change;
};

// Prepares it as one that was accepted before, with its meshes given by digest.
void operation_prepare_archived(Operation *operation, Simulation *simulation, MeshList *archive);
