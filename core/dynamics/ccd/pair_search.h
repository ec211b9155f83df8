// The search for one pair's first impact.
#pragma once

#include "dynamics/ccd/ccd.h"

typedef struct {
    BodyPair pair;
    Meeting meeting;
    const SweptBody *a, *b;
    CollideScratch *scratch;

    ToiInput input; // from plan_pair_search
    bool hits;      // these two from run_pair_search
    double time;
} PairToi;

static inline BodyPair ordered_pair(const BodySet *bodies, uint32_t one, uint32_t other)
{
    uint32_t b = takes_side_b(bodies, one, other) ? one : other;
    return (BodyPair){bodies, one ^ other ^ b, b};
}

// For the time after `from`. `flagged` if the narrow phase left the pair to CCD. Returns false if it needs no search.
bool plan_pair_search(const CcdPhase *ccd, PairToi *search, double from, bool flagged);

// Takes a PairToi, for work_run_within.
void run_pair_search(void *search);
