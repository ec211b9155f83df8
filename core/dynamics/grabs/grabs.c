#include "dynamics/grabs/grabs.h"

#include "dynamics/bodies/inertia.h"

static const float stiffest_pull = 18;   // radians a second; less if the world ticks slowly
static const float strongest_pull = 400; // metres a second squared, on top of holding the body's weight
static const float steadying = 6;        // the rate at which a held body's spin dies away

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

// The force at `arm` that gives that point of the body an acceleration.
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

// Those who hold one body share the work, or together they would be too stiff.
static void pull(const BodyGraph *graph, const Grab *grab, float share, const TickSettings *tick)
{
    BodySet *bodies = graph->bodies;
    const BodyMotion *motion = &bodies->motions.items[grab->body];
    BodyTraits *traits = &bodies->traits.items[grab->body];
    float frequency = minf(stiffest_pull, 0.3f * (float)tick->rate);
    Vec3 arm = quat_rotate(motion->rotation, grab->anchor);
    Vec3 error = vec3_sub(narrow(dvec3_sub(grab->target, motion->center)), arm);
    Vec3 wanted = vec3_add_scaled(vec3_scale(error, frequency * frequency), velocity_at(motion, arm), -2 * frequency);
    wanted = vec3_scale(wanted, minf(1, strongest_pull / (vec3_length(wanted) + FLT_MIN)));
    wanted = vec3_add_scaled(wanted, tick->gravity, -traits->gravity_scale);
    Vec3 force = force_for(bodies, grab->body, arm, vec3_scale(wanted, share));
    Vec3 momentum = body_angular_momentum(bodies, grab->body, motion->rotation, motion->angular_velocity);

    BodySettings *settings = &bodies->settings.items[grab->body];
    settings->pull_force = vec3_add(settings->pull_force, force);
    settings->pull_torque = vec3_add(
        settings->pull_torque, vec3_add_scaled(vec3_cross(arm, force), momentum, -share * minf(steadying, frequency)));
    traits->flags |= BODY_DRIVEN;
    body_redirected(graph, grab->body, tick);
}

void pull_grabs(const GrabArray *grabs, const BodyGraph *graph, const TickSettings *tick)
{
    array_each (const Grab, held, grabs)
        stop_pulling(graph->bodies, held->body);
    array_each (const Grab, held, grabs) {
        float holders = 0;
        array_each (const Grab, other, grabs)
            holders += other->body == held->body;
        pull(graph, held, 1 / holders, tick);
    }
}

void let_go(GrabArray *grabs, BodySet *bodies, Grab *grab)
{
    stop_pulling(bodies, grab->body);
    *grab = array_pop(grabs);
}

void drop_grabs(GrabArray *grabs, BodySet *bodies, uint32_t body)
{
    for (uint32_t i = grabs->count; i-- > 0;)
        if (grabs->items[i].body == body)
            let_go(grabs, bodies, &grabs->items[i]);
}
