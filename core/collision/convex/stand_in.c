#include "collision/convex/stand_in.h"

#include "base/work_meter.h"

// b's bounding sphere, in a's frame.
typedef struct {
    Dvec3 center;
    double radius;
} Ball;

static bool take_plane(StandIn *stand_in, Dvec3 normal, double height)
{
    *stand_in = (StandIn){{.kind = CONVEX_HALF_SPACE, .size = FLT_MAX}, narrow(normal), {0, (float)height, 0}};
    return true;
}

// Whether a ball whose centre is `height` above a face, and `inset` inside its rim, can only meet that face, and has
// its shortest way out there.
static bool is_over_face(Ball ball, double height, double inset)
{
    return inset > ball.radius - mind(height, 0);
}

static bool stand_in_for_box(const Convex *box, Ball ball, bool crops, float reach, StandIn *stand_in)
{
    Dvec3 half = widen(box->half), heights = dvec3_sub(dvec3_abs(ball.center), half);
    int axis = dvec3_largest_axis(heights);
    double height = dvec3_at(heights, axis);
    if (is_over_face(ball, height, -maxd(dvec3_at(heights, (axis + 1) % 3), dvec3_at(heights, (axis + 2) % 3))))
        return take_plane(stand_in, dvec3_scale(dvec3_axis(axis), copysign(1, dvec3_at(ball.center, axis))), height);
    // If b is deep inside the box, the cut faces would offer false directions of least penetration.
    if (!crops || height < -ball.radius)
        return false;
    Dvec3 kept = dvec3_min(half, dvec3_splat(2 * (ball.radius + reach))), play = dvec3_sub(half, kept);
    Dvec3 middle = dvec3_min(dvec3_max(ball.center, dvec3_negate(play)), play);
    *stand_in = (StandIn){*box, .position = narrow(dvec3_sub(ball.center, middle))};
    stand_in->solid.half = narrow(kept);
    return true;
}

// The ball is over the face that it is highest above, if its shadow on that face is behind all the other faces.
static bool stand_in_for_hull(const Hull *hull, Ball ball, StandIn *stand_in)
{
    work_charge_loop(2 * (uint64_t)hull->face_count);
    const HullFace *top = hull->faces, *end = hull->faces + hull->face_count;
    double height = -DBL_MAX;
    for (const HullFace *face = hull->faces; face < end; face++) {
        double above = dvec3_dot(widen(face->normal), ball.center) - face->offset;
        top = above > height ? face : top;
        height = maxd(above, height);
    }
    Dvec3 normal = widen(top->normal), foot = dvec3_add_scaled(ball.center, normal, -height);
    for (const HullFace *face = hull->faces; face < end; face++) {
        double behind = face->offset - dvec3_dot(widen(face->normal), foot);
        double slant = dvec3_length(dvec3_cross(widen(face->normal), normal));
        if (face != top && !is_over_face(ball, height, behind / (slant + DBL_MIN)))
            return false;
    }
    return take_plane(stand_in, normal, height);
}

// Over a ball of radius r, a surface of radius R falls r² / 2R below its tangent plane. The plane is taken where that
// is less than floats would lose of R.
static bool stand_in_for_round(Dvec3 from_core, double radius, Ball ball, StandIn *stand_in)
{
    double distance = dvec3_length(from_core);
    return ball.radius * ball.radius < 2 * radius * radius * ROUNDING_OF_LENGTHS && distance > 0 &&
           take_plane(stand_in, dvec3_scale(from_core, 1 / distance), distance - radius);
}

static bool stand_in_for_cylinder(Vec3 half, Ball ball, StandIn *stand_in)
{
    Dvec3 flat = {ball.center.x, 0, ball.center.z};
    double past_side = dvec3_length(flat) - half.x, past_cap = fabs(ball.center.y) - half.y;
    if (is_over_face(ball, past_cap, -past_side))
        return take_plane(stand_in, (Dvec3){0, copysign(1, ball.center.y), 0}, past_cap);
    return is_over_face(ball, past_side, -past_cap) && stand_in_for_round(flat, half.x, ball, stand_in);
}

bool find_stand_in(const ShapePair *pair, float reach, StandIn *stand_in)
{
    assert(pair->a->category == CATEGORY_CONVEX);
    const Convex *a = &pair->a->solid;
    if (!is_vast(pair) && a->kind != CONVEX_BOX && a->kind < CONVEX_CYLINDER)
        return false;
    Ball ball = {center_seen_from_a(pair), pair->b->radius};
    switch (a->kind) {
    case CONVEX_HALF_SPACE:
        return take_plane(stand_in, dvec3_axis(1), ball.center.y);
    case CONVEX_BOX:
        return stand_in_for_box(a, ball, pair->a->radius > VAST_RADIUS_RATIO * (ball.radius + reach), reach, stand_in);
    case CONVEX_HULL:
        return stand_in_for_hull(a->hull, ball, stand_in);
    case CONVEX_CYLINDER:
        return stand_in_for_cylinder(a->half, ball, stand_in);
    default: {
        Dvec3 on_core = {0, clampd(ball.center.y, -a->half.y, a->half.y), 0};
        return stand_in_for_round(dvec3_sub(ball.center, on_core), a->radius, ball, stand_in);
    }
    }
}
