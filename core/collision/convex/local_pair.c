#include "collision/convex/local_pair.h"

#include "collision/convex/stand_in.h"

static Mat3 axes_of(const Convex *convex, Quat frame, Quat rotation)
{
    return convex->kind == CONVEX_POINT ? mat3_diagonal(vec3_splat(1))
                                        : mat3_from_rotation(quat_multiply(quat_inverse(frame), rotation));
}

// A rotation that takes +y to a unit vector.
static Quat rotation_from_up(Vec3 to)
{
    if (to.y >= 0)
        return quat_unit((Quat){to.z, 0, -to.x, 1 + to.y});
    return quat_unit((Quat){1 - to.y, to.x, 0, to.z}); // by way of -y, as the short way has no axis near there
}

// `position` is b's in a's frame.
static void place(LocalPair *local_pair, const Convex *a, Quat rotation_a, const ShapePair *pair, Vec3 position)
{
    const Convex *b = &pair->b->solid;
    if (a->kind >= b->kind) {
        local_pair->local = (ConvexPair){a, b, position, axes_of(b, rotation_a, pair->rotation_b), NULL};
        local_pair->axes = mat3_from_rotation(rotation_a);
        local_pair->origin = position;
        local_pair->sense = 1;
        return;
    }
    local_pair->axes = mat3_from_rotation(pair->rotation_b);
    position = mat3_apply_transposed(local_pair->axes, quat_rotate(rotation_a, vec3_negate(position)));
    local_pair->local = (ConvexPair){b, a, position, axes_of(a, pair->rotation_b, rotation_a), NULL};
    local_pair->origin = (Vec3){0};
    local_pair->sense = -1;
}

void local_pair_begin(LocalPair *local_pair, const ShapePair *pair, float reach)
{
    assert(pair->a->category == CATEGORY_CONVEX && pair->b->category == CATEGORY_CONVEX);
    StandIn stand_in;
    if (!may_have_stand_in(pair) || !find_stand_in(pair, reach, &stand_in)) {
        place(local_pair, &pair->a->solid, pair->rotation_a, pair,
              quat_unrotate(pair->rotation_a, narrow(pair->offset)));
        return;
    }
    local_pair->stand_in = stand_in.solid;
    bool turned = stand_in.normal.x != 0 || stand_in.normal.y < 0 || stand_in.normal.z != 0;
    place(local_pair, &local_pair->stand_in,
          turned ? quat_multiply(pair->rotation_a, rotation_from_up(stand_in.normal)) : pair->rotation_a, pair,
          stand_in.position);
}
