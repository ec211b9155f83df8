// How finely an island's substeps are divided.
//
// A soft constraint gives by its load over its frequency squared, and its frequency is tied to the substep. So halving
// the substep quarters every sag and stretch, whatever its cause: a mass ratio, a long chain or a very small body.
#include "dynamics/islands/islands.h"

// The strains that are let stand. A large island is allowed more, as all of it pays for its worst place.
static const float small_island_strain = 0.004f, large_island_strain = 0.02f, usual_stretch = 0.015f,
                   strain_of_an_impact = 0.04f;
static const float small_island = 64; // bodies

// The most radians that a spring or a spinning body may go through in a substep.
static const float greatest_omega_h = 0.5f;

enum { MOST_CONSTRAINT_SUBSTEPS = 1 << 19 }; // in an island and a tick, which bounds the work

// Contacts go by weight, not by their forces: where a body is wedged or crushed, those only grow with the stiffness.
static float substeps_for_weight(const Island *island, const TickSettings *tick, float share)
{
    float bodies = (float)island->bodies;
    float layers = minf(bodies, 1 + (island->top - island->bottom) * bodies / island->total_thickness);
    float column = island->total_weight * minf((layers - 1) / bodies, 1 / maxf((float)island->supported_bodies, 1));
    float strain = (island->greatest_weight + column) * island->max_inverse_mass_by_thickness *
                   base_compliance(tick, CONTACT_OMEGA_H);
    // A column of n bodies buckles when the strain at its foot nears 1/n² (after Greenhill, 1881).
    float stoutness = bodies / (layers * layers);
    return sqrtf(strain / minf(minf(small_island_strain / share, large_island_strain), 0.1f * stoutness * stoutness));
}

// Bodies of like mass share a blow, so it takes a ratio of about ten to matter.
static float substeps_for_impact(const Island *island, const TickSettings *tick)
{
    return island->speed_of_heaviest * (sqrtf(island->heaviest / island->lightest) - 3) *
           (island->max_inverse_mass_by_thickness * island->lightest) * sqrtf(base_compliance(tick, CONTACT_OMEGA_H)) /
           strain_of_an_impact;
}

// A swing or a whip loads joints far beyond their weight, so they go by the forces that they have lately borne.
static float substeps_for_stretch(const Island *island, float share)
{
    return sqrtf(maxf(island->total_stretch / (float)island->bodies / usual_stretch,
                      4 * island->worst_stretch * share * share / small_island_strain));
}

// On firm contacts, a heavy body would rebound from a light one that has no room to give way.
static bool needs_cushion(const Island *island)
{
    return island->supported_bodies > 0 && island->heaviest > 30 * island->lightest &&
           (float)island->bodies <= small_island;
}

uint8_t choose_substep_class(const Island *island, const TickSettings *tick)
{
    float share = minf(1, small_island / (float)island->bodies);
    float multiplier = island->frequency * share * tick->duration / (float)tick->substeps / greatest_omega_h;
    bool cushioned = needs_cushion(island);
    if (island->constraints > 0) {
        float for_weight =
            substeps_for_weight(island, tick, share) * (cushioned ? CONTACT_OMEGA_H / CUSHIONED_OMEGA_H : 1);
        multiplier = maxf(maxf(multiplier, substeps_for_stretch(island, share)),
                          maxf(for_weight, substeps_for_impact(island, tick)));
    }
    uint64_t work = (uint64_t)(island->constraints + island->bodies) * tick->substeps;
    uint8_t substep_class = cushioned                                     ? FIRST_CUSHIONED
                            : island->impacted && island->constraints > 1 ? FIRST_IMPACTED
                                                                          : 0;
    while ((substep_class + 1) % SUBSTEP_CLASSES_A_KIND && (float)substep_multiplier(substep_class) < multiplier &&
           work * substep_multiplier(substep_class + 1) <= MOST_CONSTRAINT_SUBSTEPS)
        substep_class++;
    return substep_class;
}
