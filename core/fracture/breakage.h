// Which bodies were hit harder than they can bear, and how their pieces move.
#pragma once

#include "dynamics/events/events.h"
#include "fracture/voronoi.h"

// A body that is about to shatter.
typedef struct {
    uint32_t body;
    Dvec3 point;    // of the impact
    double energy;  // J, that drives its pieces apart
    bool gives_way; // it was held against an impact in this tick
} Breakage;

typedef ARRAY(Breakage) BreakageArray;
typedef ARRAY(carom_body_def) BodyDefArray;

// Whether something other than its own mass holds a body against an impact. Only its strength then limits what it
// takes.
static inline bool is_held(const BodySet *bodies, uint32_t body)
{
    return !body_has(bodies, body, BODY_DYNAMIC) || bodies->adjacency.items[body].first_joint != NONE;
}

// Merges a pair's solver contact and TOI events in this tick: the place of the hardest, with the impulse of them all.
carom_event impact_of(const BodyGraph *graph, const IslandSet *island_set, const CcdPhase *ccd,
                      const TickSettings *tick, uint32_t index);

// The impulse from `other` that breaks the body in this tick. An impact may have begun in the last.
double strength_against(const BodySet *bodies, uint32_t body, uint32_t other);

// Replaces the list. Call it before any body is removed, since a removal ends other bodies' contacts too.
void find_breakages(BreakageArray *breakages, const BodyGraph *graph, const IslandSet *island_set, const CcdPhase *ccd,
                    const TickSettings *tick);

// It will be listed again in the next tick.
void put_off_breakage(BodySet *bodies, const Breakage *breakage);

// Replaces `defs` with a body for each shard. Together they have the mass and both momenta of `whole`, and `energy`
// joules more. `balance` is its own distribution of mass. The pieces are of one density, so where that is not the
// shape's they may keep less angular momentum, as they would otherwise gain energy.
void define_pieces(const carom_body_def *whole, MassProperties balance, const ShardArray *shards, double energy,
                   BodyDefArray *defs);
