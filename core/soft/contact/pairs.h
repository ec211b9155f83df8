// Finding the pairs of features whose swept boxes meet.
#pragma once

#include "soft/state/body.h"

typedef struct {
    SoftBody *a, *b;
    SoftFeature first, second; // a point and a face, two edges, or two faces
} FeaturePair;

typedef enum {
    PAIRS_THAT_TOUCH, // which share no point
    PAIRS_THAT_CROSS, // faces, which may
} PairKind;

typedef void PairVisitor(void *context, const FeaturePair *pair);

// Visits the pairs, of which one has changed, whose boxes meet; `a` may be `b`. Returns false if there are so many, as
// in a body crushed to a point, that it gave up.
bool sweep_pairs(SoftBody *a, SoftBody *b, PairKind kind, PairVisitor *visit, void *context);
