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

float motor_surge(const joint *constraint, const body_set *bodies, float duration)
{
    bool slides = constraint->kind == CONSTRAINT_SLIDER;
    quat frame = quat_multiply(bodies->motions.items[constraint->a].rotation, constraint->frame_a.rotation);
    vec3 axis = quat_rotate(frame, (vec3){1, 0, 0});
    driven_end a = measure_end(bodies, constraint->a, axis, slides),
               b = measure_end(bodies, constraint->b, axis, slides);
    float surge = minf(fabsf(constraint->speed - (a.speed - b.speed)),
                       constraint->max_force * duration * (a.inverse_mass + b.inverse_mass));
    return slides ? surge * constraint->frame_a.inverse_size : surge;
}
