#include "dynamics/bodies/travel.h"

#include "dynamics/bodies/inertia.h"

void forecast_travel(BodySet *bodies, uint32_t body, const TickSettings *tick)
{
    const BodyMotion *motion = &bodies->motions.items[body];
    Vec3 velocity = motion->velocity;
    if ((body_traits_of(bodies, body)->flags & (BODY_DYNAMIC | BODY_CONSTRAINED)) == BODY_DYNAMIC)
        velocity = vec3_add_scaled(velocity, body_acceleration(bodies, body, tick->gravity), 0.75f * tick->duration);
    BodyTravel *travel = &bodies->travels.items[body];
    travel->ahead = vec3_scale(velocity, tick->duration);
    travel->angular_ahead =
        tick->duration * shape_rotation_bound(body_shape(bodies, body), motion->rotation, motion->angular_velocity);
}
