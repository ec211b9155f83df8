// The inside of an operation, for the history that journals it.
#pragma once

#include "protocol/operation/operation_form.h"

struct operation {
    arena memory;
    value *root;
    actor sender;
    role needed;
    encoded_value seq;
    problem why;

    bool prepared;
    operation_item item;
    mesh_list meshes; // that it defines or uses

    bool under_way; // a step or a rewind
    buffer reply;   // in MessagePack
    connection_change change;
};

// Prepares it as one that was accepted before, with its meshes given by digest.
void operation_prepare_archived(operation *request, simulation *world, mesh_list *archive);
