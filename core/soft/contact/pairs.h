// Finding the pairs of features whose swept boxes meet.
#pragma once

#include "soft/state/body.h"

typedef struct {
    SoftBody *a, *b;
    SoftFeature first, second; // a point and a face, two edges, or two faces
} FeaturePair;

typedef enum {
    PAIRS_THAT_TOUCH, // a point and a face, or two edges, that share no point
    PAIRS_THAT_CROSS, // two faces, which may share points
} PairKind;

// Returns false if it can take no more, which ends the search.
typedef bool PairVisitor(void *context, const FeaturePair *pair);

// Visits the pairs whose swept boxes meet, and of which at least one feature has changed; `a` may be `b`. If the
// bodies' budgets run out first, it marks both as over budget and returns false.
bool sweep_pairs(SoftBody *a, SoftBody *b, PairKind kind, PairVisitor *visit, void *context);
