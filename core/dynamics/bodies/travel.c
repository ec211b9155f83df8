#include "dynamics/bodies/travel.h"

#include "dynamics/bodies/definition.h"
#include "dynamics/bodies/inertia.h"

// In a tick of length T, an acceleration a moves a body by k a T². With n substeps of semi-implicit Euler, k is (n + 1)
// / 2n, which this covers from two substeps on.
#define FREE_FALL_FORECAST 0.75f

void forecast_travel(BodySet *bodies, uint32_t body, const TickSettings *tick)
{
    const BodyMotion *motion = &bodies->motions.items[body];
    Vec3 velocity = motion->velocity;
    if ((body_traits_of(bodies, body)->flags & (BODY_DYNAMIC | BODY_CONSTRAINED)) == BODY_DYNAMIC)
        velocity = vec3_add_scaled(velocity, body_acceleration(bodies, body, tick->gravity),
                                   FREE_FALL_FORECAST * tick->duration);
    BodyTravel *travel = &bodies->travels.items[body];
    travel->ahead = vec3_scale(within_speed_limit(velocity), tick->duration);
    travel->angular_ahead =
        tick->duration * shape_rotation_bound(body_shape(bodies, body), motion->rotation, motion->angular_velocity);
}
