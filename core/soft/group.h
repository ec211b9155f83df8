// Soft bodies that may touch each other or the same dynamic body, and so take their steps together.
#pragma once

#include "soft/contact/repulsion.h"

typedef struct {
    ARRAY(soft_body *) bodies;
    ARRAY(soft_obstacle *) obstacles; // the dynamic ones, which no other group pushes
    near_pair_array pairs;
    soft_contact_array partings; // of tangles
    soft_contact_array contacts;
} soft_group;

// Takes the substep that begins at `time`. The obstacles must stand as it begins; they keep what they are given.
void group_substep(soft_group *group, const soft_state *state, soft_obstacle *obstacles, const soft_clock *clock,
                   double time);

void group_free(soft_group *group);
