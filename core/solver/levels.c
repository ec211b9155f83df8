// How finely an island's substeps are divided.
//
// A soft constraint gives by its load over its frequency squared, and its frequency is tied to the substep. So halving
// the substep quarters every sag and stretch, whatever its cause: a mass ratio, a long chain or a very small body.
#include "solver/islands.h"

// Strains that are let stand: everywhere on average, and at the worst place of a small island.
static const float usual_strain = 0.01f, small_island_strain = 0.001f, strain_of_a_blow = 0.1f;

// Past this many bodies, one bad place counts for less and less, as the whole island would pay for it.
static const float small_island = 64;

// The most radians that a spring or a spinning body may go through in a substep.
static const float greatest_phase = 0.5f;

enum { MOST_LINK_SUBSTEPS = 1 << 19 }; // in an island and a tick, which bounds the work

uint8_t choose_level(const island *group, const tick_settings *tick)
{
    float substep = tick->duration / (float)tick->substeps, bodies = (float)group->bodies;
    float weight = minf(1, small_island / bodies);
    float divisions = group->frequency * weight * substep / greatest_phase;
    if (group->links > 0) {
        // What was measured, and what the heaviest body would do by resting on the frailest or striking it.
        float measured = maxf(group->total_strain / bodies / usual_strain,
                              group->worst_strain * weight * weight / small_island_strain);
        float resting = 2 * vec3_length(tick->gravity) * group->heaviest * group->frailest * base_compliance(tick);
        float striking = group->speed_of_heaviest * (sqrtf(group->heaviest / group->lightest) - 3) *
                         (group->frailest * group->lightest) * substep / CONSTRAINT_PHASE;
        divisions = maxf(maxf(divisions, sqrtf(maxf(measured, resting / usual_strain))), striking / strain_of_a_blow);
    }
    uint64_t work = (uint64_t)(group->links + group->bodies) * tick->substeps;
    uint8_t level = 0;
    while (level + 1 < LEVELS && (float)(1 << level) < divisions && work << (level + 1) <= MOST_LINK_SUBSTEPS)
        level++;
    return level;
}
