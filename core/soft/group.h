// Soft bodies that may touch each other or the same dynamic body, and so take their steps together.
#pragma once

#include "soft/contact/repulsion.h"

typedef struct {
    ARRAY(SoftBody *) bodies;
    ARRAY(SoftObstacle *) obstacles; // the dynamic ones, which no other group pushes
    NearPairArray pairs;
    SoftContactArray partings; // of tangles
    SoftContactArray contacts;
} SoftGroup;

// Takes the substep that begins at `time`. The obstacles must stand as it begins; they keep what they are given.
void group_substep(SoftGroup *group, const SoftState *state, SoftObstacle *obstacles, const SoftClock *clock,
                   double time);

void group_free(SoftGroup *group);
