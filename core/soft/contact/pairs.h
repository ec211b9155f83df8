// Finding the pairs of features whose swept boxes meet.
#pragma once

#include "soft/state/body.h"

typedef struct {
    soft_body *a, *b;
    soft_feature first, second; // a point and a face, two edges, or two faces
} feature_pair;

typedef enum {
    PAIRS_THAT_TOUCH, // which share no point
    PAIRS_THAT_CROSS, // faces, which may
} pair_kind;

typedef void pair_visitor(void *context, const feature_pair *pair);

// Visits the pairs, of which one has changed, whose boxes meet; `a` may be `b`. Returns false if there are so many, as
// in a body crushed to a point, that it gave up.
bool sweep_pairs(soft_body *a, soft_body *b, pair_kind kind, pair_visitor *visit, void *context);
