// Rigid impact zones: points whose impacts will not resolve move through the tick as one, and so cannot cross (Provot
// 1997).
#pragma once

#include "soft/contact/pairs.h"

// Sums over a zone's points, and then its motion.
typedef struct {
    double mass, pinned;
    Dvec3 center, shift, rotation_vector, pinned_shift;
    Dvec3 lift; // that clears it of obstacles
    Dmat3 spread;
} ZoneSums;

typedef struct {
    SoftBody *body;
    uint32_t point, place;
    uint32_t parent; // towards the first member of its zone, which holds what follows
    bool changed;
    ZoneSums sums;
} ZoneMember;

typedef struct {
    ARRAY(ZoneMember) members;
    IndexArray places; // of every soft point among the members
} ImpactZones;

void zones_reset(ImpactZones *zones, uint32_t point_count);
void zones_free(ImpactZones *zones);

// Puts both features in one zone. Returns false if they were.
bool zones_join(ImpactZones *zones, const FeaturePair *pair);

// Moves the zones that have grown, clear of fixed obstacles, and marks their points as moved.
void zones_move(ImpactZones *zones, SoftBody *const *bodies, uint32_t body_count, const SoftClock *clock);
