// Grabs, which other engines call mouse joints: a critically damped spring of limited strength pulls a point of a body
// to a target.
#pragma once

#include "dynamics/graph/graph.h"

typedef struct {
    Dvec3 target;
    Vec3 anchor; // from the body's centre, in its axes
    uint32_t holder, body, unused;
} Grab;

typedef ARRAY(Grab) GrabArray;

// NULL if the holder holds no rigid body.
Grab *grab_of(const GrabArray *grabs, uint32_t holder);

// Sets the forces on the held bodies for the coming tick.
void pull_grabs(const GrabArray *grabs, const BodyGraph *graph, const TickSettings *tick);

// Each removes grabs: the one given, or all on a body.
void let_go(GrabArray *grabs, BodySet *bodies, Grab *grab);
void drop_grabs(GrabArray *grabs, BodySet *bodies, uint32_t body);
