#include "soft/state/tie_load.h"

void tie_load_add(TieLoad *load, Dvec3 arm, Dvec3 error)
{
    load->count++;
    load->arms = dvec3_add(load->arms, arm);
    load->spread = dmat3_add(load->spread, dmat3_outer(arm, arm));
    load->errors = dvec3_add(load->errors, error);
    load->moments = dvec3_add(load->moments, dvec3_cross(arm, error));
}

// Six equations, of which those for the shift are diagonal.
void tie_load_settle(TieLoad *load, Dvec3 inverse_mass, Dmat3 inverse_inertia, double pliancy)
{
    Dvec3 alone = dvec3_scale(inverse_mass, pliancy), arms = load->arms;
    Dvec3 give = {alone.x / (1 + alone.x * load->count), alone.y / (1 + alone.y * load->count),
                  alone.z / (1 + alone.z * load->count)};
    Dmat3 turning = dmat3_scale(inverse_inertia, pliancy), spread = load->spread;
    Dvec3 columns[3];
    for (int k = 0; k < 3; k++) {
        Dvec3 axis = dvec3_axis(k);
        Dvec3 moment = dvec3_sub(dvec3_scale(axis, spread.x.x + spread.y.y + spread.z.z), dmat3_apply(spread, axis));
        moment = dvec3_sub(moment, dvec3_cross(arms, dvec3_multiply(give, dvec3_cross(axis, arms))));
        columns[k] = dvec3_add(axis, dmat3_apply(turning, moment));
    }
    Dvec3 moment = dvec3_sub(dvec3_cross(arms, dvec3_multiply(give, load->errors)), load->moments);
    load->rotation_vector =
        dmat3_apply(dmat3_inverse((Dmat3){columns[0], columns[1], columns[2]}), dmat3_apply(turning, moment));
    load->shift = dvec3_negate(dvec3_multiply(give, dvec3_add(load->errors, dvec3_cross(load->rotation_vector, arms))));
    load->count = 0;
}
