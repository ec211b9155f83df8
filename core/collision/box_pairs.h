// Pairs of boxes, as records that the wide kernel `collide_boxes` reads and writes in rows of eight floats. Vectors are
// in world axes.
#pragma once

#include "collision/local_manifold.h"

typedef struct {
    _Alignas(32) Quat rotation_a;
    Quat rotation_b;
    Vec3 offset; // from a's centre to b's
    float margin;
    Vec3 advance; // as in a ConvexQuery
    float size;   // the lesser inner radius
    Vec3 half_a;
    float unused_a;
    Vec3 half_b;
    float unused_b;
} BoxPair;

typedef struct {
    _Alignas(32) Vec3 axis;
    float separation;
    Vec3 normal;
    int32_t count; // of the points; -1 if the boxes are near, but no face of one is over a face of the other
    ManifoldPoint points[MAX_MANIFOLD_POINTS]; // about b's centre
} BoxContact;

enum { BOX_PAIRS_A_BLOCK = 16 }; // the most lanes of any instruction set

// Both arrays must have space for whole blocks. The kernel fills what is spare in `pairs`.
typedef void BoxKernel(BoxPair *pairs, BoxContact *contacts, uint32_t count);
