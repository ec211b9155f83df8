// Chooses an island's substep count.
//
// A soft constraint deforms by its load over ω², and ωh is fixed. So halving the substep h quarters every sag and
// stretch, whether its cause is a mass ratio, a long chain or a very small body. Each function below estimates by how
// much the world's substeps must be multiplied to keep one such cause within its allowed strain.
#include "dynamics/islands/islands.h"

// For the heaviest body and a column of the pile, resting on the lightest and thinnest body. It goes by weights and not
// by the contacts' forces, since in a wedged body those grow with the stiffness without end.
static float substeps_for_weight(const Island *island, const TickSettings *tick, float strictness)
{
    float bodies = (float)island->bodies;
    float layers = minf(bodies, 1 + (island->top - island->bottom) * bodies / island->total_thickness);
    float column = island->total_weight * minf((layers - 1) / bodies, 1 / maxf((float)island->supported_bodies, 1));
    float strain = (island->greatest_weight + column) * island->max_inverse_mass_by_thickness *
                   base_compliance(tick, CONTACT_OMEGA_H);
    // A column of n bodies buckles when the strain at its foot nears 1/n² (after Greenhill, 1881).
    float stoutness = bodies / (layers * layers);
    return sqrtf(strain / minf(minf(SMALL_ISLAND_STRAIN / strictness, LARGE_ISLAND_STRAIN),
                               BUCKLING_SAFETY * stoutness * stoutness));
}

// For the heaviest body M running into the lightest m at the speed v, which strains it by about v (√(M/m) - 3) / (ω
// thickness).
static float substeps_for_impact(const Island *island, const TickSettings *tick)
{
    return island->speed_of_heaviest * (sqrtf(island->heaviest / island->lightest) - IMPACT_FREE_ROOT_RATIO) *
           (island->max_inverse_mass_by_thickness * island->lightest) * sqrtf(base_compliance(tick, CONTACT_OMEGA_H)) /
           IMPACT_STRAIN;
}

// For the joints. A swing or a whip loads them far beyond their weight, so this goes by the loads of recent ticks.
static float substeps_for_stretch(const Island *island, float strictness)
{
    return sqrtf(maxf(island->total_stretch / (float)island->bodies / MEAN_JOINT_STRAIN,
                      island->worst_stretch * strictness * strictness / SMALL_ISLAND_JOINT_STRAIN));
}

// See CUSHIONED_OMEGA_H.
static bool needs_cushion(const Island *island)
{
    return island->supported_bodies > 0 && island->heaviest > CUSHIONED_MASS_RATIO * island->lightest &&
           (float)island->bodies <= SMALL_ISLAND;
}

uint8_t choose_substep_class(const Island *island, const TickSettings *tick)
{
    assert(island->bodies >= 1);
    // 1 in a small island, and falling as 1/n in a large one.
    float strictness = minf(1, SMALL_ISLAND / (float)island->bodies);
    float multiplier = island->frequency * strictness * tick->duration / (float)tick->substeps / MAX_OMEGA_H;
    bool cushioned = needs_cushion(island);
    if (island->constraints > 0) {
        float for_weight =
            substeps_for_weight(island, tick, strictness) * (cushioned ? CONTACT_OMEGA_H / CUSHIONED_OMEGA_H : 1);
        multiplier = maxf(maxf(multiplier, substeps_for_stretch(island, strictness)),
                          maxf(for_weight, substeps_for_impact(island, tick)));
    }
    uint64_t work = (uint64_t)(island->constraints + island->bodies) * tick->substeps;
    uint8_t substep_class = cushioned                                     ? FIRST_CUSHIONED
                            : island->impacted && island->constraints > 1 ? FIRST_IMPACTED
                                                                          : 0;
    while ((substep_class + 1) % SUBSTEP_CLASSES_A_KIND && (float)substep_multiplier(substep_class) < multiplier &&
           work * substep_multiplier(substep_class + 1) <= MAX_CONSTRAINT_SUBSTEPS)
        substep_class++;
    return substep_class;
}
