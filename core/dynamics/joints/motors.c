#include "dynamics/joints/motors.h"

#include "dynamics/bodies/inertia.h"

// One end of a joint, along or about its axis.
typedef struct {
    float speed, inverse_mass;
} DrivenEnd;

static DrivenEnd measure_end(const BodySet *bodies, uint32_t body, Vec3 axis, bool slides)
{
    if (body == NONE)
        return (DrivenEnd){0};
    const BodyMotion *motion = &bodies->motions.items[body];
    if (slides)
        return (DrivenEnd){vec3_dot(motion->velocity, axis), body_traits_of(bodies, body)->inverse_mass};
    Vec3 response = mat3_apply(body_inverse_root_inertia(bodies, body, motion->rotation), axis);
    return (DrivenEnd){vec3_dot(motion->angular_velocity, axis), vec3_length_squared(response)};
}

float motor_surge(const Joint *joint, const BodySet *bodies, float duration)
{
    assert(joint->kind == CONSTRAINT_HINGE || joint->kind == CONSTRAINT_SLIDER);
    bool slides = joint->kind == CONSTRAINT_SLIDER;
    Quat frame = quat_multiply(bodies->motions.items[joint->a].rotation, joint->frame_a.rotation);
    Vec3 axis = quat_rotate(frame, (Vec3){1, 0, 0});
    DrivenEnd a = measure_end(bodies, joint->a, axis, slides), b = measure_end(bodies, joint->b, axis, slides);
    float surge = minf(fabsf(joint->speed - (a.speed - b.speed)),
                       joint->max_force * duration * (a.inverse_mass + b.inverse_mass));
    return slides ? surge * joint->frame_a.inverse_size : surge;
}
