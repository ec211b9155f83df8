// Freeing cloth that has crossed, by shortening each contour of intersection (Volino and Magnenat-Thalmann 2006).
#pragma once

#include "base/hash_table.h"
#include "soft/contact/repulsion.h"

// Where an edge of one face passes through another.
typedef struct {
    SoftSurfacePoint edge, face;
    Dvec3 gradient;  // the way to move the edge, and against it the face, to shorten the contour
    uint32_t parent; // towards the first crossing of its contour
    bool flipped;    // whether its edge is on the other side of the contour than its parent's is
} EdgeCrossing;

typedef struct {
    ARRAY(EdgeCrossing) crossings;
    HashTable places; // of the crossings, by edge and face
    uint64_t limit;  // of their count
} TangleFinder;

// Forgets the crossings of the last tick.
void tangle_finder_reset(TangleFinder *finder);

// Appends contacts that draw the two apart over the tick, and makes their points loose. The sweeps must start from
// where the points stand. Returns whether they cross.
bool untangle(TangleFinder *finder, SoftBody *a, SoftBody *b, SoftContactArray *contacts);

void tangle_finder_free(TangleFinder *finder);
