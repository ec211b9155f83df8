// Reading and changing a body between steps.
#include "base/error.h"
#include "world/world.h"

uint32_t find_body(const carom_world *world, carom_id id, const char *path, carom_error *error)
{
    uint32_t body = id_map_find(&world->ids, id, CAROM_KIND_BODY);
    if (body == NONE)
        error_set(error, CAROM_ERROR_NOT_FOUND, path, "there is no body with the id %u", id);
    return body;
}

uint32_t find_body_to_edit(carom_world *world, carom_id id, const char *path, carom_error *error)
{
    uint32_t body = find_body(world, id, path, error);
    if (body != NONE)
        touch_body(&world->bodies, &world->contacts, body);
    return body;
}

// A character that is thrown upwards has left the ground.
void change_velocities(carom_world *world, uint32_t body, Dvec3 velocity, Dvec3 angular_velocity)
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

// A joint's end on the world is a frame in world coordinates.
static void move_world_anchors(carom_world *world, uint32_t body, Pose move)
{
    edges_each (at, &world->joints.edges, world->bodies.adjacency.items[body].first_joint) {
        if (joint_partner(&world->joints, at) != NONE)
            continue;
        carom_joint_def def = joint_definition(&world->joints, &world->bodies, at / 2);
        def.frame_b = pose_multiply(move, def.frame_b);
        def.frame_b.position =
            dvec3_min(dvec3_max(def.frame_b.position, dvec3_splat(-MAX_POSITION)), dvec3_splat(MAX_POSITION));
        refresh_joint(world, at / 2, &def);
    }
}

static Dvec3 limited_speed(Dvec3 velocity)
{
    return widen(within_speed_limit(narrow(velocity)));
}

// Moves all that is connected to a body that was itself moved from the pose `before`.
static void take_along(carom_world *world, uint32_t leader, Pose before, uint32_t fields)
{
    BodySet *bodies = &world->bodies;
    TickSettings tick = tick_settings_of(world);
    Pose move = pose_multiply(body_pose(bodies, leader), pose_relative(before, pose_identity()));
    BodyMotion lead = bodies->motions.items[leader];
    array_each (const uint32_t, body, &world->found) {
        bool moves = fields & (CAROM_SET_POSITION | CAROM_SET_ROTATION);
        if (moves)
            move_world_anchors(world, *body, move);
        if (*body == leader)
            continue;
        if (moves) {
            bodies->traits.items[*body].flags &= ~BODY_GROUND_STATE;
            place_body(&world->graph, *body, pose_multiply(move, body_pose(bodies, *body)), &tick);
        }
        const BodyMotion *motion = &bodies->motions.items[*body];
        Dvec3 velocity = dquat_rotate(move.rotation, widen(motion->velocity));
        Dvec3 angular_velocity = dquat_rotate(move.rotation, widen(motion->angular_velocity));
        if (fields & (CAROM_SET_VELOCITY | CAROM_SET_ANGULAR_VELOCITY)) {
            velocity = widen(velocity_at(&lead, narrow(dvec3_sub(motion->center, lead.center))));
            angular_velocity = widen(lead.angular_velocity);
            bodies->settings.items[*body].gait.has_stride = false;
        }
        change_velocities(world, *body, limited_speed(velocity), limited_speed(angular_velocity));
    }
}

static carom_status change_body(void *context)
{
    const BodyChange *change = context;
    const carom_body_def *values = change->values;
    BodySet *bodies = &change->world->bodies;
    uint32_t body = change->body, fields = change->fields;
    if (fields & CAROM_SET_CONNECTED)
        find_connected(change->world, body);
    BodySettings *settings = &bodies->settings.items[body];
    if (fields & CAROM_SET_WALK)
        memcpy(settings->walk, values->walk, sizeof settings->walk);
    settings->force = fields & CAROM_SET_FORCE ? values->force : settings->force;
    settings->torque = fields & CAROM_SET_TORQUE ? values->torque : settings->torque;
    if (fields & (CAROM_SET_FORCE | CAROM_SET_TORQUE) && body_has(bodies, body, BODY_DYNAMIC))
        bodies->traits.items[body].flags |= BODY_HAS_EXTRAS;
    settings->gait.has_stride &= !(fields & CAROM_SET_VELOCITY);
    TickSettings tick = tick_settings_of(change->world);
    Pose now = body_pose(bodies, body);
    if (fields & CAROM_SET_POSITION)
        bodies->traits.items[body].flags &= ~BODY_GROUND_STATE;
    if (fields & (CAROM_SET_POSITION | CAROM_SET_ROTATION))
        place_body(&change->world->graph, body,
                   (Pose){fields & CAROM_SET_POSITION ? values->pose.position : now.position,
                          fields & CAROM_SET_ROTATION ? values->pose.rotation : now.rotation},
                   &tick);
    Dvec3 velocity = widen(bodies->motions.items[body].velocity);
    Dvec3 angular_velocity = widen(bodies->motions.items[body].angular_velocity);
    if (fields & CAROM_SET_CONNECTED && fields & CAROM_SET_ROTATION) { // a machine runs on as it did, but turned
        Dquat turn = dquat_multiply(body_pose(bodies, body).rotation, dquat_inverse(now.rotation));
        velocity = limited_speed(dquat_rotate(turn, velocity));
        angular_velocity = limited_speed(dquat_rotate(turn, angular_velocity));
    }
    change_velocities(change->world, body, fields & CAROM_SET_VELOCITY ? values->velocity : velocity,
                      fields & CAROM_SET_ANGULAR_VELOCITY ? values->angular_velocity : angular_velocity);
    if (fields & CAROM_SET_CONNECTED)
        take_along(change->world, body, now, fields);
    return CAROM_OK;
}

carom_status carom_body_set(carom_world *world, carom_id id, uint32_t fields, const carom_body_def *values,
                            carom_error *error)
{
    uint32_t body = find_body_to_edit(world, id, "body", error);
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    if (!check_body_fields(values, fields, error))
        return CAROM_ERROR_INVALID;
    return guarded(change_body, &(BodyChange){world, body, fields, values}, error);
}

static carom_body_state state_of(const BodySet *bodies, uint32_t body)
{
    const BodyTraits *traits = body_traits_of(bodies, body);
    const BodySettings *settings = &bodies->settings.items[body];
    const BodyMotion *motion = &bodies->motions.items[body];
    double mass =
        settings->mass != 0 ? settings->mass : shape_kilograms_at(body_given_shape(bodies, body), settings->density);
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
