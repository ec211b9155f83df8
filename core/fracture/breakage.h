// Which bodies were hit harder than they can bear, and how their pieces move.
#pragma once

#include "dynamics/events/events.h"
#include "fracture/voronoi.h"

// A body that is about to shatter.
typedef struct {
    uint32_t body;
    Dvec3 point;   // of the impact
    double energy; // J, that drives its pieces apart
} Breakage;

typedef ARRAY(Breakage) BreakageArray;
typedef ARRAY(carom_body_def) BodyDefArray;

// Replaces the list. Call it before any body is removed, since a removal ends other bodies' contacts too.
void find_breakages(BreakageArray *breakages, const BodyGraph *graph, const IslandSet *island_set, const CcdPhase *ccd,
                    const TickSettings *tick);

// Replaces `defs` with a body for each shard. Together they have the mass and both momenta of `whole`, whose centre of
// mass is at `center`, and `energy` joules more.
void define_pieces(const carom_body_def *whole, Dvec3 center, const ShardArray *shards, double energy,
                   BodyDefArray *defs);
