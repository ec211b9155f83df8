#include "collision/convex/solid_pair.h"

// Floats would blur a small body's contact with a plane or a vast box, so only the part of it near b is kept.
static void crop_around_b(SolidPair *solids, const ShapePair *pair, float reach)
{
    Dvec3 center = dquat_unrotate(dquat_unit(widen_rotation(pair->rotation_a)), pair->offset);
    Dvec3 middle = {center.x, 0, center.z};
    if (pair->a->solid.kind == CONVEX_BOX) {
        Dvec3 half = widen(pair->a->solid.half), kept = dvec3_min(half, dvec3_splat(2 * (pair->b->radius + reach)));
        Dvec3 play = dvec3_sub(half, kept);
        middle = dvec3_min(dvec3_max(center, dvec3_negate(play)), play);
        // Were b buried, the cut faces would offer it false ways out.
        if (dvec3_smallest(dvec3_sub(half, dvec3_abs(center))) > pair->b->radius)
            return;
        solids->cropped = pair->a->solid;
        solids->cropped.half = narrow(kept);
        solids->local.a = &solids->cropped;
    }
    solids->origin = solids->local.position = narrow(dvec3_sub(center, middle));
}

void solid_pair_begin(SolidPair *solids, const ShapePair *pair, float reach)
{
    const Convex *a = &pair->a->solid, *b = &pair->b->solid;
    bool swapped = a->kind < b->kind;
    Quat frame = swapped ? pair->rotation_b : pair->rotation_a, other = swapped ? pair->rotation_a : pair->rotation_b;
    solids->sense = swapped ? -1 : 1;
    solids->axes = mat3_from_rotation(frame);
    solids->local.a = swapped ? b : a;
    solids->local.b = swapped ? a : b;
    solids->local.hint = NULL;
    solids->local.position = mat3_apply_transposed(solids->axes, vec3_scale(narrow(pair->offset), solids->sense));
    solids->local.axes = solids->local.b->kind == CONVEX_POINT
                             ? mat3_diagonal(vec3_splat(1))
                             : mat3_from_rotation(quat_multiply(quat_inverse(frame), other));
    solids->origin = swapped ? (Vec3){0} : solids->local.position;
    bool vast = pair->a->radius > 32 * (pair->b->radius + reach);
    if (a->kind == CONVEX_HALF_SPACE || (vast && !swapped && a->kind == CONVEX_BOX))
        crop_around_b(solids, pair, reach);
}
