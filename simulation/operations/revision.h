// What a `set` makes of a body, joint or soft body. It is worked out in full before anything changes.
#pragma once

#include "simulation/operations/operation_table.h"

typedef struct {
    Arena memory;
    const Entity *entity;
    const Value *patch;
    const Value *before; // the thing as a map; NULL if nothing is patched
    Label label;         // without its data
    bool redefines;      // the physics must take the definition below
    union {
        carom_body_def body; // with its present pose and velocities
        carom_joint_def joint;
    };
    size_t bytes; // written and read on the way
} Revision;

// Makes every check of the set's patch and shape but those of size. The caller frees `memory` either way.
bool revision_plan(Revision *revision, const OperationItem *item, const Application *application, const Entity *entity);

// The thing as it now stands, in the form of `before`.
const Value *revision_describe(Revision *revision, const carom_world *physics, Label label);
