#include "dynamics/joints/motors.h"

#include "dynamics/bodies/inertia.h"

// One end of a joint, along or about its axis.
typedef struct {
    float speed, inverse_mass;
} driven_end;

static driven_end measure_end(const body_set *bodies, uint32_t body, vec3 axis, bool slides)
{
    if (body == NONE)
        return (driven_end){0};
    const body_motion *motion = &bodies->motions.items[body];
    if (slides)
        return (driven_end){vec3_dot(motion->velocity, axis), body_traits_of(bodies, body)->inverse_mass};
    vec3 response = mat3_apply(body_root_response(bodies, body, motion->rotation), axis);
    return (driven_end){vec3_dot(motion->angular_velocity, axis), vec3_length_squared(response)};
}

float motor_surge(const joint *link, const body_set *bodies, float duration)
{
    bool slides = link->kind == LINK_SLIDER;
    quat frame = quat_multiply(bodies->motions.items[link->a].rotation, link->frame_a.rotation);
    vec3 axis = quat_rotate(frame, (vec3){1, 0, 0});
    driven_end a = measure_end(bodies, link->a, axis, slides), b = measure_end(bodies, link->b, axis, slides);
    float surge =
        minf(fabsf(link->speed - (a.speed - b.speed)), link->max_force * duration * (a.inverse_mass + b.inverse_mass));
    return slides ? surge * link->frame_a.inverse_size : surge;
}
