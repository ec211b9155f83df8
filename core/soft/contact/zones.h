// Rigid impact zones: points whose impacts will not resolve move through the tick as one, and so cannot cross (Provot
// 1997).
#pragma once

#include "soft/contact/pairs.h"

// Sums over a zone's points, and then its motion.
typedef struct {
    double mass, pinned;
    dvec3 center, shift, rotation_vector, pinned_shift;
    dvec3 lift; // that clears it of obstacles
    dmat3 spread;
} zone_sums;

typedef struct {
    soft_body *body;
    uint32_t point, place;
    uint32_t parent; // towards the first member of its zone, which holds what follows
    bool changed;
    zone_sums sums;
} zone_member;

typedef struct {
    ARRAY(zone_member) members;
    index_array places; // of every soft point among the members
} impact_zones;

void zones_reset(impact_zones *zones, uint32_t point_count);
void zones_free(impact_zones *zones);

// Puts both features in one zone. Returns false if they were.
bool zones_join(impact_zones *zones, const feature_pair *pair);

// Moves the zones that have grown, clear of fixed obstacles, and marks their points as moved.
void zones_move(impact_zones *zones, soft_body *const *bodies, uint32_t body_count, const soft_clock *clock);
