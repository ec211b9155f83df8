// Holding a point of a body and pulling it to a target, with a critically damped spring of limited strength.
#include "base/error.h"
#include "dynamics/bodies/inertia.h"
#include "world/soft.h"

static const float stiffest_pull = 18;   // radians a second; less if the world ticks slowly
static const float strongest_pull = 400; // metres a second squared, on top of holding the body's weight
static const float steadying = 6;        // the rate at which a held body's spin dies away

static Grab *grab_of(carom_world *world, uint32_t holder)
{
    array_each (Grab, held, &world->grabs)
        if (held->holder == holder)
            return held;
    return NULL;
}

static void stop_pulling(carom_world *world, uint32_t body)
{
    BodySettings *settings = &world->bodies.settings.items[body];
    if (!body_has(&world->bodies, body, BODY_CHARACTER))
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
static void pull(carom_world *world, const Grab *held, float share)
{
    BodySet *bodies = &world->bodies;
    const BodyMotion *motion = &bodies->motions.items[held->body];
    BodyTraits *traits = &bodies->traits.items[held->body];
    float frequency = minf(stiffest_pull, 0.3f * (float)world->settings.rate);
    Vec3 arm = quat_rotate(motion->rotation, held->anchor);
    Vec3 error = vec3_sub(narrow(dvec3_sub(held->target, motion->center)), arm);
    Vec3 wanted = vec3_add_scaled(vec3_scale(error, frequency * frequency), velocity_at(motion, arm), -2 * frequency);
    wanted = vec3_scale(wanted, minf(1, strongest_pull / (vec3_length(wanted) + FLT_MIN)));
    wanted = vec3_add_scaled(wanted, narrow(world->settings.gravity), -traits->gravity_scale);
    Vec3 force = force_for(bodies, held->body, arm, vec3_scale(wanted, share));
    Vec3 momentum = body_angular_momentum(bodies, held->body, motion->rotation, motion->angular_velocity);

    BodySettings *settings = &bodies->settings.items[held->body];
    settings->pull_force = vec3_add(settings->pull_force, force);
    settings->pull_torque = vec3_add(
        settings->pull_torque, vec3_add_scaled(vec3_cross(arm, force), momentum, -share * minf(steadying, frequency)));
    traits->flags |= BODY_DRIVEN;
    body_redirected(world, held->body);
}

void pull_grabs(carom_world *world)
{
    array_each (const Grab, held, &world->grabs)
        stop_pulling(world, held->body);
    array_each (const Grab, held, &world->grabs) {
        float holders = 0;
        array_each (const Grab, other, &world->grabs)
            holders += other->body == held->body;
        pull(world, held, 1 / holders);
    }
}

static void let_go(carom_world *world, Grab *held)
{
    stop_pulling(world, held->body);
    *held = array_pop(&world->grabs);
}

void drop_grabs(carom_world *world, uint32_t body)
{
    for (uint32_t i = world->grabs.count; i-- > 0;)
        if (world->grabs.items[i].body == body)
            let_go(world, &world->grabs.items[i]);
}

typedef struct {
    carom_world *world;
    Grab held;
    carom_id soft; // if it is a soft body that is held
} GrabRequest;

static carom_status add_grab(void *context)
{
    const GrabRequest *request = context;
    array_reserve(&request->world->grabs, request->world->grabs.count + 1);
    SoftState *soft = &request->world->soft.state;
    array_reserve(&soft->grabs, soft->grabs.count + 1);
    carom_world_let_go(request->world, request->held.holder);
    if (request->soft) {
        grab_soft(soft, request->held.holder, request->soft, request->held.target);
        return CAROM_OK;
    }
    array_push(&request->world->grabs, request->held);
    wake_body(request->world, request->held.body);
    return CAROM_OK;
}

carom_status carom_world_grab(carom_world *world, uint32_t holder, carom_id id, carom_vector point, carom_error *error)
{
    if (!check_vector(point, MAX_POSITION, "point", error))
        return CAROM_ERROR_INVALID;
    if (carom_world_kind(world, id) == CAROM_KIND_SOFT)
        return guarded(add_grab, &(GrabRequest){world, {.target = point, .holder = holder}, id}, error);
    uint32_t body = find_body(world, id, "body", error);
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    if (!body_has(&world->bodies, body, BODY_DYNAMIC))
        return error_set(error, CAROM_ERROR_INVALID, "body", "is not dynamic, so it cannot be held");
    // A viewer sees a moving body a little late, so its point may be off the body by now.
    const BodyMotion *motion = &world->bodies.motions.items[body];
    Aabb bounds = body_shape(&world->bodies, body)->bounds;
    Vec3 anchor = quat_unrotate(motion->rotation, narrow(dvec3_sub(point, motion->center)));
    Grab held = {
        .target = point, .anchor = vec3_min(vec3_max(anchor, bounds.low), bounds.high), .holder = holder, .body = body};
    return guarded(add_grab, &(GrabRequest){world, held, 0}, error);
}

carom_status carom_world_drag(carom_world *world, uint32_t holder, carom_vector target, carom_error *error)
{
    Grab *held = grab_of(world, holder);
    SoftGrab *held_soft = soft_grab_of(&world->soft.state, holder);
    if (!held && !held_soft)
        return error_set(error, CAROM_ERROR_NOT_FOUND, "holder", "%u holds nothing; grab something first", holder);
    if (!check_vector(target, MAX_POSITION, "target", error))
        return CAROM_ERROR_INVALID;
    *(held ? &held->target : &held_soft->target) = target;
    return CAROM_OK;
}

void carom_world_let_go(carom_world *world, uint32_t holder)
{
    Grab *held = grab_of(world, holder);
    if (held)
        let_go(world, held);
    SoftGrab *held_soft = soft_grab_of(&world->soft.state, holder);
    if (held_soft)
        *held_soft = array_pop(&world->soft.state.grabs);
}
