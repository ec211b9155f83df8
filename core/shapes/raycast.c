// Rays against shapes. A convex shape is an intersection of half-spaces, infinite cylinders and spheres, and each of
// those trims the interval of the ray that is inside.
#include "base/work_meter.h"
#include "shapes/concave.h"

typedef struct {
    Dvec3 origin, direction;
    double enter, leave; // distances along the ray; the interval is empty once enter > leave
    Dvec3 normal;        // where it enters
} RaySpan;

static void trim(RaySpan *span, double enter, double leave, Dvec3 normal)
{
    if (enter > span->enter) {
        span->enter = enter;
        span->normal = normal;
    }
    span->leave = mind(span->leave, leave);
}

static void trim_by_plane(RaySpan *span, Dvec3 normal, double offset)
{
    double height = dvec3_dot(normal, span->origin) - offset, rate = dvec3_dot(normal, span->direction);
    if (rate < 0)
        trim(span, height / -rate, DBL_MAX, normal);
    else if (rate > 0 || height > 0)
        trim(span, -DBL_MAX, rate > 0 ? height / -rate : -DBL_MAX, normal);
}

static void trim_by_slab(RaySpan *span, int axis, double half)
{
    trim_by_plane(span, dvec3_axis(axis), half);
    trim_by_plane(span, dvec3_negate(dvec3_axis(axis)), half);
}

// Trims by a sphere about (0, height, 0) if `y_weight` is 1, or by an infinite cylinder along y if it is 0. The half
// chord is measured from the ray's closest point, which keeps its precision for a distant origin.
static void trim_by_round(RaySpan *span, double radius, double height, double y_weight)
{
    Dvec3 origin = {span->origin.x, (span->origin.y - height) * y_weight, span->origin.z};
    Dvec3 direction = {span->direction.x, span->direction.y * y_weight, span->direction.z};
    double rate = dvec3_length_squared(direction), nearest = rate > 0 ? -dvec3_dot(origin, direction) / rate : 0;
    double inside = radius * radius - dvec3_length_squared(dvec3_add_scaled(origin, direction, nearest));
    if (inside < 0) {
        span->leave = -DBL_MAX;
    } else if (rate > 0) {
        double half = sqrt(inside / rate);
        trim(span, nearest - half, nearest + half, dvec3_unit(dvec3_add_scaled(origin, direction, nearest - half)));
    }
}

// A ray enters a capsule where it enters the infinite cylinder. If that is past an end, it enters by that end's sphere
// or not at all.
static void trim_by_capsule(RaySpan *span, const Convex *convex)
{
    RaySpan tube = *span;
    trim_by_round(&tube, convex->radius, 0, 0);
    double height = span->origin.y + span->direction.y * maxd(tube.enter, 0);
    if (fabs(height) < convex->half.y)
        *span = tube;
    else
        trim_by_round(span, convex->radius, copysign(convex->half.y, height), 1);
}

static void trim_by_convex(RaySpan *span, const Convex *convex)
{
    switch (convex->kind) {
    case CONVEX_POINT:
        trim_by_round(span, convex->radius, 0, 1);
        break;
    case CONVEX_SEGMENT:
        trim_by_capsule(span, convex);
        break;
    case CONVEX_BOX:
        for (int axis = 0; axis < 3; axis++)
            trim_by_slab(span, axis, vec3_at(convex->half, axis));
        break;
    case CONVEX_HULL:
        work_charge(convex->hull->face_count);
        for (uint32_t i = 0; i < convex->hull->face_count; i++)
            trim_by_plane(span, widen(convex->hull->faces[i].normal), convex->hull->faces[i].offset);
        break;
    case CONVEX_CYLINDER:
        trim_by_slab(span, 1, convex->half.y);
        trim_by_round(span, convex->half.x, 0, 0);
        break;
    default:
        trim_by_plane(span, dvec3_axis(1), 0);
    }
}

bool convex_raycast(const Convex *convex, Dvec3 origin, Dvec3 direction, double limit, RayHit *hit)
{
    RaySpan span = {origin, direction, -DBL_MAX, limit, {0, 1, 0}};
    trim_by_convex(&span, convex);
    *hit = (RayHit){span.enter, narrow(span.normal), NONE};
    return span.enter >= 0 && span.enter <= span.leave;
}

typedef struct {
    const carom_shape *shape;
    Dvec3 origin, direction;
    RayHit nearest;
    bool found;
} PartsCast;

static double cast_at_part(void *context, uint32_t index)
{
    PartsCast *cast = context;
    const ShapePart *part = &cast->shape->parts[index];
    Pose place = widen_transform(part->place);
    RayHit hit;
    if (shape_raycast(part->shape, pose_unapply(place, cast->origin), dquat_unrotate(place.rotation, cast->direction),
                      cast->nearest.distance, &hit)) {
        cast->nearest = (RayHit){hit.distance, quat_rotate(part->place.rotation, hit.normal), hit.triangle};
        cast->found = true;
    }
    return cast->nearest.distance;
}

bool shape_raycast(const carom_shape *shape, Dvec3 origin, Dvec3 direction, double limit, RayHit *hit)
{
    work_charge(WORK_SHAPE);
    if (shape->category == CATEGORY_COMPOUND) {
        PartsCast cast = {shape, origin, direction, {.distance = limit}, false};
        box_tree_cast(&shape->part_tree, origin, direction, limit, cast_at_part, &cast);
        *hit = cast.nearest;
        return cast.found;
    }
    if (shape->category == CATEGORY_CONCAVE)
        return concave_raycast(shape->concave, origin, direction, limit, hit);
    return convex_raycast(&shape->solid, origin, direction, limit, hit);
}
