#include "vehicle/tyre.h"

#include "vehicle/tuning.h"

enum { SLIDING_ITERATIONS = 2 };

float tyre_limit(const Tyre *tyre, float load, float slip)
{
    float sliding = clampf((slip - 1) / (FULL_SLIDE - 1), 0, 1);
    return tyre->friction * load * (1 - (1 - tyre->sliding_grip) * sliding * sliding * (3 - 2 * sliding));
}

// F = -s / (w + γ) on each axis, for the free slip s and the mobility w. While the tyre holds, γ is its compliance.
// Otherwise γ grows until |F| is the limit, so that the force opposes the slip that is left. Newton's method on 1 / |F|
// finds it, as for a trust region (Moré and Sorensen 1983).
static TyreVector force_within(float limit, TyreVector slip, TyreVector mobility, float compliance)
{
    for (int iteration = 0;; iteration++) {
        TyreVector stiffness = {1 / (mobility.along + compliance), 1 / (mobility.across + compliance)};
        TyreVector force = {-slip.along * stiffness.along, -slip.across * stiffness.across};
        // In shares of the limit, whose square is in range at any mass.
        TyreVector used = {force.along / limit, force.across / limit};
        float along = used.along * used.along, across = used.across * used.across;
        if (along + across <= 1)
            return force;
        float size = sqrtf(along + across);
        if (iteration == SLIDING_ITERATIONS)
            return (TyreVector){force.along / size, force.across / size};
        compliance += (size - 1) * (along + across) / (along * stiffness.along + across * stiffness.across);
    }
}

// Backward Euler makes the carcass F = -(s + offset) / compliance.
typedef struct {
    const TyreDemand *demand;
    float limit, compliance;
    TyreVector offset;
    float rim_mobility;
} Patch;

// With the wheel free to turn under a given braking force.
static TyreResponse roll(const Patch *patch, float braking)
{
    const TyreDemand *demand = patch->demand;
    float rim_speed = demand->rim_speed + patch->rim_mobility * (demand->drive - braking);
    TyreVector slip = {demand->velocity.along - rim_speed + patch->offset.along,
                       demand->velocity.across + patch->offset.across};
    TyreVector mobility = {demand->mobility.along + patch->rim_mobility, demand->mobility.across};
    TyreVector force =
        patch->limit > 0 ? force_within(patch->limit, slip, mobility, patch->compliance) : (TyreVector){0};
    return (TyreResponse){.force = force, .rim_speed = rim_speed - patch->rim_mobility * force.along};
}

// The brake either slips, with all its force, or holds the wheel still.
static TyreResponse roll_or_hold(const Patch *patch)
{
    const TyreDemand *demand = patch->demand;
    if (demand->rim_speed != 0) {
        TyreResponse rolling = roll(patch, copysignf(demand->brake, demand->rim_speed));
        if (rolling.rim_speed * demand->rim_speed > 0)
            return rolling;
    }
    TyreVector slip = {demand->velocity.along + patch->offset.along, demand->velocity.across + patch->offset.across};
    TyreVector force =
        patch->limit > 0 ? force_within(patch->limit, slip, demand->mobility, patch->compliance) : (TyreVector){0};
    float needed = demand->drive - force.along + demand->rim_speed / patch->rim_mobility;
    return fabsf(needed) <= demand->brake ? (TyreResponse){.force = force}
                                          : roll(patch, copysignf(demand->brake, needed));
}

TyreResponse solve_tyre(const Tyre *tyre, const TyreDemand *demand, float substep)
{
    Patch patch = {demand, tyre_limit(tyre, demand->load, demand->slip), .rim_mobility = substep / tyre->rolling_mass};
    // So little force would only underflow.
    if (patch.limit <= FLT_EPSILON * tyre->rolling_mass * STANDARD_GRAVITY) {
        patch.limit = 0;
        return roll_or_hold(&patch);
    }
    TyreVector carcass = demand->carcass;
    float used = minf(tyre_length((TyreVector){carcass.along / patch.limit, carcass.across / patch.limit}), 1);
    float speed = fabsf(demand->velocity.along), lag = tyre->damping_time / substep;
    float relaxation = tyre->stiffness * speed * tyre->peak_slip / (patch.limit * (1 + sqrtf(1 - used)));
    float kept = 1 / (1 + relaxation * substep);
    patch.compliance = 1 / (tyre->stiffness * substep * (1 + lag) * kept);
    float memory = -patch.compliance * ((1 + lag) * kept - lag);
    patch.offset = (TyreVector){memory * carcass.along, memory * carcass.across};

    TyreResponse response = roll_or_hold(&patch);
    TyreVector force = response.force;
    response.carcass = (TyreVector){(force.along + lag * carcass.along) / (1 + lag),
                                    (force.across + lag * carcass.across) / (1 + lag)};
    TyreVector slip = {demand->velocity.along + demand->mobility.along * force.along - response.rim_speed,
                       demand->velocity.across + demand->mobility.across * force.across};
    response.slip = tyre_length(slip) / (maxf(speed, tyre->creep_speed) * tyre->peak_slip);
    response.holding = tyre->stiffness * kept;
    return response;
}
