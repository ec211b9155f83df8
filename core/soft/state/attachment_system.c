#include "soft/state/attachment_system.h"

#include <assert.h>

void attachment_system_add(AttachmentSystem *system, Dvec3 arm, Dvec3 error)
{
    system->count++;
    system->arms = dvec3_add(system->arms, arm);
    system->spread = dmat3_add(system->spread, dmat3_outer(arm, arm));
    system->errors = dvec3_add(system->errors, error);
    system->moments = dvec3_add(system->moments, dvec3_cross(arm, error));
}

// The three equations for s are diagonal. Eliminating s leaves a 3 × 3 system for θ.
void attachment_system_solve(AttachmentSystem *system, Dvec3 inverse_mass, Dmat3 inverse_inertia, double gain)
{
    assert(system->count > 0 && gain > 0);
    Dvec3 alone = dvec3_scale(inverse_mass, gain), arms = system->arms;
    Dvec3 give = {alone.x / (1 + alone.x * system->count), alone.y / (1 + alone.y * system->count),
                  alone.z / (1 + alone.z * system->count)};
    Dmat3 turning = dmat3_scale(inverse_inertia, gain), spread = system->spread;
    Dvec3 columns[3];
    for (int k = 0; k < 3; k++) {
        Dvec3 axis = dvec3_axis(k);
        Dvec3 moment = dvec3_sub(dvec3_scale(axis, spread.x.x + spread.y.y + spread.z.z), dmat3_apply(spread, axis));
        moment = dvec3_sub(moment, dvec3_cross(arms, dvec3_multiply(give, dvec3_cross(axis, arms))));
        columns[k] = dvec3_add(axis, dmat3_apply(turning, moment));
    }
    Dvec3 moment = dvec3_sub(dvec3_cross(arms, dvec3_multiply(give, system->errors)), system->moments);
    system->rotation_vector =
        dmat3_apply(dmat3_inverse((Dmat3){columns[0], columns[1], columns[2]}), dmat3_apply(turning, moment));
    system->shift =
        dvec3_negate(dvec3_multiply(give, dvec3_add(system->errors, dvec3_cross(system->rotation_vector, arms))));
    system->count = 0;
}
