#include "collision/convex/local_pair.h"

#include "collision/convex/tuning.h"

// Floats would blur a small body's contact with a plane or a vast box. So the frame's origin is moved, in doubles, to
// near b, and the box is cut down to the part around it.
static void crop_around_b(LocalPair *local_pair, const ShapePair *pair, float reach)
{
    assert(pair->a->solid.kind == CONVEX_BOX || pair->a->solid.kind == CONVEX_HALF_SPACE);
    Dvec3 center = dquat_unrotate(dquat_unit(widen_rotation(pair->rotation_a)), pair->offset);
    Dvec3 middle = {center.x, 0, center.z};
    if (pair->a->solid.kind == CONVEX_BOX) {
        Dvec3 half = widen(pair->a->solid.half), kept = dvec3_min(half, dvec3_splat(2 * (pair->b->radius + reach)));
        Dvec3 play = dvec3_sub(half, kept);
        middle = dvec3_min(dvec3_max(center, dvec3_negate(play)), play);
        // If b is deep inside the box, the cut faces would offer false directions of least penetration.
        if (dvec3_smallest(dvec3_sub(half, dvec3_abs(center))) > pair->b->radius)
            return;
        local_pair->cropped = pair->a->solid;
        local_pair->cropped.half = narrow(kept);
        local_pair->local.a = &local_pair->cropped;
    }
    local_pair->origin = local_pair->local.position = narrow(dvec3_sub(center, middle));
}

void local_pair_begin(LocalPair *local_pair, const ShapePair *pair, float reach)
{
    assert(pair->a->category == CATEGORY_CONVEX && pair->b->category == CATEGORY_CONVEX);
    const Convex *a = &pair->a->solid, *b = &pair->b->solid;
    bool swapped = a->kind < b->kind;
    Quat frame = swapped ? pair->rotation_b : pair->rotation_a, other = swapped ? pair->rotation_a : pair->rotation_b;
    local_pair->sense = swapped ? -1 : 1;
    local_pair->axes = mat3_from_rotation(frame);
    local_pair->local.a = swapped ? b : a;
    local_pair->local.b = swapped ? a : b;
    local_pair->local.hint = NULL;
    local_pair->local.position =
        mat3_apply_transposed(local_pair->axes, vec3_scale(narrow(pair->offset), local_pair->sense));
    local_pair->local.axes = local_pair->local.b->kind == CONVEX_POINT
                                 ? mat3_diagonal(vec3_splat(1))
                                 : mat3_from_rotation(quat_multiply(quat_inverse(frame), other));
    local_pair->origin = swapped ? (Vec3){0} : local_pair->local.position;
    bool vast = pair->a->radius > CROP_RADIUS_RATIO * (pair->b->radius + reach);
    if (a->kind == CONVEX_HALF_SPACE || (vast && !swapped && a->kind == CONVEX_BOX))
        crop_around_b(local_pair, pair, reach);
}
