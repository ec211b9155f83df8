// Reading and changing a body between steps.
#include "base/error.h"
#include "dynamics/bodies/inertia.h"
#include "world/world.h"

uint32_t find_body(const carom_world *world, carom_id id, const char *path, carom_error *error)
{
    uint32_t body = id_map_find(&world->ids, id, CAROM_KIND_BODY);
    if (body == NONE)
        error_set(error, CAROM_ERROR_NOT_FOUND, path, "there is no body with the id %u", id);
    return body;
}

// A character that is thrown upwards has left the ground.
static void change_velocities(carom_world *world, uint32_t body, Dvec3 velocity, Dvec3 angular_velocity)
{
    if (velocity.y > world->bodies.motions.items[body].velocity.y)
        world->bodies.traits.items[body].flags &= ~BODY_GROUND_STATE;
    set_body_velocities(&world->bodies, body, velocity, angular_velocity);
    TickSettings tick = tick_settings_of(world);
    body_redirected(&world->graph, body, &tick);
}

typedef struct {
    carom_world *world;
    uint32_t body, fields;
    const carom_body_def *values;
} BodyChange;

static carom_status change_body(void *context)
{
    const BodyChange *change = context;
    const carom_body_def *values = change->values;
    BodySet *bodies = &change->world->bodies;
    uint32_t body = change->body, fields = change->fields;
    BodySettings *settings = &bodies->settings.items[body];
    if (fields & CAROM_SET_WALK)
        memcpy(settings->walk, values->walk, sizeof settings->walk);
    settings->force = fields & CAROM_SET_FORCE ? values->force : settings->force;
    settings->torque = fields & CAROM_SET_TORQUE ? values->torque : settings->torque;
    if (fields & (CAROM_SET_FORCE | CAROM_SET_TORQUE) && body_has(bodies, body, BODY_DYNAMIC))
        bodies->traits.items[body].flags |= BODY_HAS_EXTRAS;
    TickSettings tick = tick_settings_of(change->world);
    Pose now = body_pose(bodies, body);
    if (fields & CAROM_SET_POSITION)
        bodies->traits.items[body].flags &= ~BODY_GROUND_STATE;
    if (fields & (CAROM_SET_POSITION | CAROM_SET_ROTATION))
        place_body(&change->world->graph, body,
                   (Pose){fields & CAROM_SET_POSITION ? values->pose.position : now.position,
                          fields & CAROM_SET_ROTATION ? values->pose.rotation : now.rotation},
                   &tick);
    const BodyMotion *motion = &bodies->motions.items[body];
    change_velocities(change->world, body, fields & CAROM_SET_VELOCITY ? values->velocity : widen(motion->velocity),
                      fields & CAROM_SET_ANGULAR_VELOCITY ? values->angular_velocity : widen(motion->angular_velocity));
    return CAROM_OK;
}

carom_status carom_body_set(carom_world *world, carom_id id, uint32_t fields, const carom_body_def *values,
                            carom_error *error)
{
    uint32_t body = find_body(world, id, "body", error);
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    if (!check_body_fields(values, fields, error))
        return CAROM_ERROR_INVALID;
    return guarded(change_body, &(BodyChange){world, body, fields, values}, error);
}

carom_status carom_body_impulse(carom_world *world, carom_id id, carom_vector impulse, const carom_vector *point,
                                carom_error *error)
{
    const BodySet *bodies = &world->bodies;
    uint32_t body = find_body(world, id, "body", error);
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    if (!body_has(bodies, body, BODY_DYNAMIC))
        return error_set(error, CAROM_ERROR_INVALID, "body", "is not dynamic, so no impulse moves it");
    if (!check_vector(impulse, MAX_FORCE, "impulse", error) ||
        (point && !check_vector(*point, MAX_POSITION, "point", error)))
        return CAROM_ERROR_INVALID;
    const BodyMotion *motion = &bodies->motions.items[body];
    Vec3 moment = point ? narrow(dvec3_cross(dvec3_sub(*point, motion->center), impulse)) : (Vec3){0};
    carom_body_def values = {
        .velocity = dvec3_add(widen(motion->velocity), dvec3_multiply(widen(body_inverse_mass(bodies, body)), impulse)),
        .angular_velocity = widen(vec3_add(motion->angular_velocity,
                                           mat3_apply(body_inverse_inertia(bodies, body, motion->rotation), moment)))};
    uint32_t fields = CAROM_SET_VELOCITY | CAROM_SET_ANGULAR_VELOCITY;
    if (!check_body_fields(&values, fields, NULL))
        return error_set(error, CAROM_ERROR_INVALID, "impulse", "would take the body past the speed limit of %g",
                         MAX_SPEED);
    return guarded(change_body, &(BodyChange){world, body, fields, &values}, error);
}

static carom_body_state state_of(const BodySet *bodies, uint32_t body)
{
    const BodyTraits *traits = body_traits_of(bodies, body);
    const BodySettings *settings = &bodies->settings.items[body];
    const BodyMotion *motion = &bodies->motions.items[body];
    double mass = settings->mass != 0 ? settings->mass : settings->density * body_shape(bodies, body)->mass.volume;
    return (carom_body_state){.id = traits->id,
                              .asleep = !bitset_has(&bodies->awake, body),
                              .grounded = traits->flags & (BODY_GROUNDED | BODY_ON_SOFT_GROUND),
                              .mass = traits->flags & BODY_DYNAMIC ? mass : 0,
                              .pose = body_pose(bodies, body),
                              .velocity = widen(motion->velocity),
                              .angular_velocity = widen(motion->angular_velocity)};
}

carom_status carom_body_get(const carom_world *world, carom_id id, carom_body_state *state)
{
    uint32_t body = find_body(world, id, "", NULL);
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    *state = state_of(&world->bodies, body);
    return CAROM_OK;
}

size_t carom_body_states(const carom_world *world, carom_selection selection, carom_body_state *states, size_t capacity)
{
    const BodySet *bodies = &world->bodies;
    size_t count = 0;
    if (selection == CAROM_SELECT_MOVED) {
        bitset_each (body, &world->bodies.changed)
            if (count++ < capacity)
                states[count - 1] = state_of(bodies, body);
        return count;
    }
    for (uint32_t body = 0; body < bodies->traits.count; body++)
        if (body_has(bodies, body, BODY_DYNAMIC | BODY_KINEMATIC) && count++ < capacity)
            states[count - 1] = state_of(bodies, body);
    return count;
}
