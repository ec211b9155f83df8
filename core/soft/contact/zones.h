// Rigid impact zones: points whose impacts will not resolve move through the tick as one, and so cannot cross (Provot
// 1997).
#pragma once

#include "soft/contact/pairs.h"

// Mass-weighted sums over a zone's points, which find_motion then turns into its rigid motion.
typedef struct {
    double mass, pinned;
    Dvec3 center, shift, rotation_vector, pinned_shift;
    Dvec3 lift; // the extra shift that keeps it out of rigid bodies
    Dmat3 spread;
} ZoneSums;

typedef struct {
    SoftBody *body;
    uint32_t point, place;
    uint32_t parent; // in the union-find; only a root's `changed` and `sums` count
    bool changed;
    ZoneSums sums;
} ZoneMember;

typedef struct {
    ARRAY(ZoneMember) members;
    IndexArray places; // by point of all the bodies: its index in `members`, or NONE
} ImpactZones;

void zones_reset(ImpactZones *zones, uint32_t point_count);
void zones_free(ImpactZones *zones);

// Puts both features in one zone. Returns false if they already were.
bool zones_join(ImpactZones *zones, const FeaturePair *pair);

// Moves the zones that have grown, clear of fixed obstacles, and marks their points as moved.
void zones_move(ImpactZones *zones, SoftBody *const *bodies, uint32_t body_count, const SoftTick *tick);
