// Holds each group of bodies to the laws of conservation, where a violent tick has strayed from them.
//
// Impulses are equal and opposite, so they keep linear momentum exactly. But their arms are those of one instant, and
// in a crash they miss each other by centimetres. So a group that leans on nothing gets back its angular momentum. And
// one pass cannot settle a mechanism that is wedged in a crash, so a group that nothing drives gives up any energy
// gained.
#pragma once

#include "base/sort.h"
#include "dynamics/graph/graph.h"
#include "dynamics/islands/islands.h"

// Sums over a group's bodies. If it leans on nothing, they are relative to one of them.
typedef struct {
    Dvec3 moment, momentum, angular_momentum; // Σ m x, Σ m v, and Σ m x × v + I w
    double energy;                            // twice the kinetic
} MotionSums;

// The islands that exchanged impulses in this tick.
typedef struct {
    uint32_t traits;
    BodyMotion origin_before, origin;
    double mass, work; // twice the work of gravity and lasting forces
    MotionSums before, after;
    Dmat3 inertia; // about the origin, after the tick

    // Its bodies keep the share `kept` of their motion against the rigid one, and get the angular velocity `fix`.
    BodyMotion rigid;
    double kept;
    Dvec3 fix;
} BodyGroup;

typedef struct {
    uint32_t parent; // for union-find
    uint32_t traits, group;
    float gravity_scale; // of the first body seen
} IslandLink;

// Scratch.
typedef struct {
    ARRAY(IslandLink) links; // by island
    IndexArray members;      // solver bodies
    ARRAY(BodyGroup) groups;
} Conservation;

// Call it after continuous collision. `impacts` has a key of two bodies for each pair that it let exchange impulses.
void conserve(Conservation *conservation, const BodyGraph *graph, const IslandSet *island_set, const KeyArray *impacts,
              const TickSettings *tick);
void conservation_free(Conservation *conservation);
