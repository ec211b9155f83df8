#include "dynamics/grabs/grabs.h"

#include "dynamics/bodies/inertia.h"

#define GRAB_FREQUENCY 18.0f         // rad/s: the spring settles in about a quarter of a second
#define GRAB_MAX_OMEGA_T 0.3f        // radians a tick: the force is explicit, so a slow world needs a softer spring
#define GRAB_MAX_ACCELERATION 400.0f // m/s², on top of bearing the body's weight
#define GRAB_ANGULAR_DAMPING 6.0f    // 1/s, so that a body held off its centre does not swing for ever

Grab *grab_of(const GrabArray *grabs, uint32_t holder)
{
    array_each (Grab, grab, grabs)
        if (grab->holder == holder)
            return grab;
    return NULL;
}

static void stop_pulling(BodySet *bodies, uint32_t body)
{
    BodySettings *settings = &bodies->settings.items[body];
    if (!body_has(bodies, body, BODY_CHARACTER))
        settings->pull_force = settings->pull_torque = (Vec3){0};
}

// The force at `arm` that gives that point of the body an acceleration: K⁻¹ a, where K = M⁻¹ - [arm]× I⁻¹ [arm]×.
static Vec3 force_for(const BodySet *bodies, uint32_t body, Vec3 arm, Vec3 acceleration)
{
    Mat3 inertia = body_inverse_inertia(bodies, body, bodies->motions.items[body].rotation);
    Vec3 columns[3], inverse_mass = body_inverse_mass(bodies, body);
    float scale = body_traits_of(bodies, body)->mass;
    for (int axis = 0; axis < 3; axis++) {
        Vec3 turning = vec3_cross(mat3_apply(inertia, vec3_cross(arm, vec3_axis(axis))), arm);
        // A locked axis is taken as free, which only asks for a force that has no effect.
        float along = vec3_at(inverse_mass, axis) > 0 ? vec3_at(inverse_mass, axis) * scale : 1;
        columns[axis] = vec3_add_scaled(vec3_scale(turning, scale), vec3_axis(axis), along);
    }
    return vec3_scale(mat3_apply(mat3_inverse((Mat3){columns[0], columns[1], columns[2]}), acceleration), scale);
}

// Asks for the acceleration ω² e - 2 ω v at the held point, for its error e and its velocity v. Those who hold one body
// each take a `share`, or together they would be too stiff.
static void pull(const BodyGraph *graph, const Grab *grab, float share, const TickSettings *tick)
{
    assert(body_has(graph->bodies, grab->body, BODY_DYNAMIC));
    assert(share > 0 && share <= 1);
    BodySet *bodies = graph->bodies;
    const BodyMotion *motion = &bodies->motions.items[grab->body];
    BodyTraits *traits = &bodies->traits.items[grab->body];
    float frequency = minf(GRAB_FREQUENCY, GRAB_MAX_OMEGA_T * (float)tick->rate);
    Vec3 arm = quat_rotate(motion->rotation, grab->anchor);
    Vec3 error = vec3_sub(narrow(dvec3_sub(grab->target, motion->center)), arm);
    Vec3 wanted = vec3_add_scaled(vec3_scale(error, frequency * frequency), velocity_at(motion, arm), -2 * frequency);
    wanted = vec3_scale(wanted, minf(1, GRAB_MAX_ACCELERATION / (vec3_length(wanted) + FLT_MIN)));
    wanted = vec3_add_scaled(wanted, tick->gravity, -traits->gravity_scale);
    Vec3 force = force_for(bodies, grab->body, arm, vec3_scale(wanted, share));
    Vec3 momentum = body_angular_momentum(bodies, grab->body, motion->rotation, motion->angular_velocity);

    BodySettings *settings = &bodies->settings.items[grab->body];
    settings->pull_force = vec3_add(settings->pull_force, force);
    settings->pull_torque =
        vec3_add(settings->pull_torque,
                 vec3_add_scaled(vec3_cross(arm, force), momentum, -share * minf(GRAB_ANGULAR_DAMPING, frequency)));
    traits->flags |= BODY_HAS_EXTRAS;
    body_redirected(graph, grab->body, tick);
}

void pull_grabs(const GrabArray *grabs, const BodyGraph *graph, const TickSettings *tick)
{
    array_each (const Grab, grab, grabs)
        stop_pulling(graph->bodies, grab->body);
    array_each (const Grab, grab, grabs) {
        float holders = 0;
        array_each (const Grab, other, grabs)
            holders += other->body == grab->body;
        pull(graph, grab, 1 / holders, tick);
    }
}

void let_go(GrabArray *grabs, BodySet *bodies, Grab *grab)
{
    assert(grab >= grabs->items && grab < grabs->items + grabs->count);
    stop_pulling(bodies, grab->body);
    *grab = array_pop(grabs);
}

void drop_grabs(GrabArray *grabs, BodySet *bodies, uint32_t body)
{
    for (uint32_t i = grabs->count; i-- > 0;)
        if (grabs->items[i].body == body)
            let_go(grabs, bodies, &grabs->items[i]);
}
