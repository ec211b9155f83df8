// Freeing cloth that has crossed, by shortening each contour of intersection (Volino and Magnenat-Thalmann 2006).
#pragma once

#include "base/hash_table.h"
#include "soft/contact/repulsion.h"

// Where an edge of one face passes through another.
typedef struct {
    SoftSurfacePoint edge, face;
    Dvec3 gradient;  // moving the edge this way, and the face the other, shortens the contour
    uint32_t parent; // in the union-find of contours
    bool flipped;    // whether its edge is on the other side of the contour than its parent's is
} EdgeCrossing;

typedef struct {
    ARRAY(EdgeCrossing) crossings;
    HashTable places; // of the crossings, by edge and face
    uint64_t limit;   // of their count
} TangleFinder;

// Forgets the crossings of the last tick.
void tangle_finder_reset(TangleFinder *finder);

// Appends contacts that draw the two apart over the tick, and lets the points along the contours pass through each
// other. The sweeps must start from the present points. Returns whether the bodies cross.
bool untangle(TangleFinder *finder, SoftBody *a, SoftBody *b, SoftContactArray *contacts);

void tangle_finder_free(TangleFinder *finder);
