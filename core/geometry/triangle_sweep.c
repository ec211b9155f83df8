// Conservative advancement (Mirtich, 1996) on each corner's helix. A separating plane may be fixed to either triangle,
// and holds until a corner of the other crosses it. So sliding or spinning past takes only a step or two.
#include "geometry/triangle_sweep.h"

#include "geometry/advance.h"
#include "geometry/triangle_pair.h"

// After this many steps the search gives up and reports a touch.
enum { MAX_STEPS = 100000 };

// The search goes this far past its end, so that rounding cannot lose a touch at the very end.
static const double END_TOLERANCE = 1e-12;

// How long all the corners of `other` stay beyond a plane that is fixed to `owner`, with the unit normal `away`.
// `sense` is -1 if it is the owner that really moves.
static double time_beyond(const Screw *motion, double sense, const Triangle *owner, const Triangle *other, Dvec3 away)
{
    double plane = -DBL_MAX, time = INFINITY;
    for (int k = 0; k < 3; k++)
        plane = maxd(plane, dvec3_dot(away, dvec3_sub(owner->corners[k], other->corners[0])));
    Dvec3 axis = dvec3_unit(motion->rotation_vector);
    double exposure = dvec3_length(dvec3_cross(motion->rotation_vector, away)); // a helix bends only across its axis
    for (int k = 0; k < 3; k++) {
        double gap = dvec3_dot(away, dvec3_sub(other->corners[k], other->corners[0])) - plane;
        if (gap <= 0)
            return 0;
        Dvec3 velocity = screw_velocity_at(motion, other->corners[k]);
        double bending = exposure * dvec3_length(dvec3_cross(axis, velocity));
        time = mind(time, time_to_close(gap, -sense * dvec3_dot(away, velocity), bending));
    }
    return time;
}

// The offset gives the best plane, until the gap is so small that rounding turns it. The normals are tried next. If
// none separates the triangles, they cannot be told from touching, and the step is 0.
static double safe_step(const Screw *motion, const Triangle *still, const Triangle *moving, Dvec3 offset)
{
    Dvec3 directions[] = {offset, triangle_cross(still), triangle_cross(moving)};
    double step = 0;
    for (int i = 0; i < 3 && step == 0; i++) {
        Dvec3 away = dvec3_unit(dvec3_dot(directions[i], offset) < 0 ? dvec3_negate(directions[i]) : directions[i]);
        step = maxd(time_beyond(motion, 1, still, moving, away),
                    time_beyond(motion, -1, moving, still, dvec3_negate(away)));
    }
    return step;
}

bool triangles_touch(const TriangleSweep *span, const Triangle *still, const Triangle *moving, double *time)
{
    Triangle now = *moving;
    double at = span->start;
    for (int steps = 0; steps < MAX_STEPS && !triangles_meet(still, &now); steps++) {
        Dvec3 offset = triangles_offset(still, &now);
        double next = at + safe_step(span->motion, still, &now, offset);
        if (dvec3_length(offset) <= span->tolerance || next == at)
            break;
        if (next > span->end + END_TOLERANCE)
            return false;
        if (at == span->end)
            break;
        at = mind(next, span->end);
        Pose placement = screw_at(span->motion, at);
        for (int k = 0; k < 3; k++)
            now.corners[k] = pose_apply(placement, pose_unapply(span->placement, moving->corners[k]));
    }
    *time = at;
    return true;
}
