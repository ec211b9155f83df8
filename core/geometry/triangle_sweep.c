// Conservative advancement (Mirtich 1996) on each corner's helix. The plane between the two triangles may be held by
// either, and parts them until a corner of the other crosses it; so sliding and spinning past cost a step or two.
#include "geometry/triangle_sweep.h"

#include "geometry/advance.h"
#include "geometry/triangle_pair.h"

enum { MOST_STEPS = 100000 };     // then it counts as a touch
static const double late = 1e-12; // so that rounding cannot lose a touch at the very end

// How long all the mover's corners stay beyond the holder, along a unit direction that the holder keeps. `sense` is -1
// when the holder is the one that really moves.
static double time_beyond(const Screw *motion, double sense, const Triangle *holder, const Triangle *mover, Dvec3 away)
{
    double plane = -DBL_MAX, time = INFINITY;
    for (int k = 0; k < 3; k++)
        plane = maxd(plane, dvec3_dot(away, dvec3_sub(holder->corners[k], mover->corners[0])));
    Dvec3 axis = dvec3_unit(motion->rotation_vector);
    double exposure = dvec3_length(dvec3_cross(motion->rotation_vector, away)); // a helix bends only across its axis
    for (int k = 0; k < 3; k++) {
        double gap = dvec3_dot(away, dvec3_sub(mover->corners[k], mover->corners[0])) - plane;
        if (gap <= 0)
            return 0;
        Dvec3 velocity = screw_velocity_at(motion, mover->corners[k]);
        double bending = exposure * dvec3_length(dvec3_cross(axis, velocity));
        time = mind(time, time_to_close(gap, -sense * dvec3_dot(away, velocity), bending));
    }
    return time;
}

// The offset's direction is the best, until the gap is so small that rounding turns it; the normals come next. If
// none of them parts the triangles, they are too close to tell from touching.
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
    for (int steps = 0; steps < MOST_STEPS && !triangles_meet(still, &now); steps++) {
        Dvec3 offset = triangles_offset(still, &now);
        double next = at + safe_step(span->motion, still, &now, offset);
        if (dvec3_length(offset) <= span->tolerance || next == at)
            break;
        if (next > span->end + late)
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
